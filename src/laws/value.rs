//! The resources and components that laws declare, and noticing when they change.

use core::any::{TypeId, type_name};

use bevy::ecs::change_detection::Tick;
use bevy::ecs::component::ComponentId;
use bevy::ecs::resource::IsResource;
use bevy::prelude::*;
use bevy::utils::prelude::ShortName;

use crate::units::WorldTime;

#[derive(Clone, Copy)]
pub(super) struct ValueType {
    pub id: TypeId,
    pub register: fn(&mut World) -> Value,
}

/// Whether any instance changed between two of Bevy's change ticks.
type Scan = Box<dyn FnMut(&World, Tick, Tick) -> bool + Send + Sync>;

pub(super) struct Value {
    pub id: TypeId,
    pub name: String,
    /// The world time of the inputs from which a law last wrote it.
    pub timestamp: WorldTime,
    resource: Option<ComponentId>,
    scan: Scan,
    seen: Tick,
}

impl ValueType {
    pub fn of<T: Component>() -> Self {
        Self { id: TypeId::of::<T>(), register: Value::register::<T> }
    }
}

impl Value {
    fn register<T: Component>(world: &mut World) -> Self {
        let (id, marker) =
            (world.register_component::<T>(), world.register_component::<IsResource>());
        let is_resource = (world.components().get_info(id))
            .is_some_and(|info| info.required_components().iter_ids().any(|id| id == marker));
        let mut query = world.query::<Ref<T>>();
        Self {
            id: TypeId::of::<T>(),
            name: ShortName(type_name::<T>()).to_string(),
            timestamp: WorldTime::ZERO,
            resource: is_resource.then_some(id),
            scan: Box::new(move |world, seen, now| {
                query.iter(world).any(|value| value.last_changed().is_newer_than(seen, now))
            }),
            seen: world.increment_change_tick(),
        }
    }

    /// Whether it is a resource that the world lacks. To have no entity with a component is normal.
    pub fn is_missing(&self, world: &World) -> bool {
        self.resource.is_some_and(|id| !world.contains_resource_by_id(id))
    }

    /// Whether it has changed since this was last asked.
    pub fn take_change(&mut self, world: &mut World) -> bool {
        let now = world.increment_change_tick();
        (self.scan)(world, core::mem::replace(&mut self.seen, now), now)
    }

    pub fn forget_changes(&mut self, now: Tick) {
        self.seen = now;
    }
}
