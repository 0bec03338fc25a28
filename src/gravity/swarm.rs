//! Swarms as entities.

use core::fmt;

use bevy::ecs::component::{ComponentId, Immutable, RequiredComponentsRegistrator, StorageType};
use bevy::ecs::lifecycle::ComponentHook;
use bevy::prelude::*;

use super::{Body, BodyRef, BodyView, Disappearing, OrbitalGravity, binding::PendingSpawns};
use crate::engine::{self, BodyId, Engine, Particles, SwarmSpec};
use crate::orbit::StateVector;

/// Makes an entity a swarm: a belt, a ring, a cloud or a cluster of particles.
///
/// Use a swarm for up to millions of small things that need no entity each. Particles pull on no body, hit
/// nothing and raise no events, so they cost far less than bodies. When the player reaches one, turn it
/// into a body with [`Edit::Promote`](crate::gravity::Edit::Promote).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn spawn(mut commands: Commands) {
///     let saturn = commands.spawn((Body::massive(5.683e26), Radius(6.03e7))).id();
///     let ring = Particles::belt(500_000, Belt::new(9.2e7, 1.18e8));
///     commands.spawn((Name::new("B ring"), Swarm::on_rails(saturn).with(ring)));
/// }
/// ```
///
/// The component is the recipe, and [`OrbitalGravity::swarm`] reads the particles. The swarm takes
/// its name from a `Name`. Inserting another recipe starts a new swarm in its place, and despawning
/// the entity removes it. See [`SwarmSpec`] for the ways to make one, and [Swarms](crate::manual::swarms) in
/// the manual.
pub type Swarm = SwarmSpec<BodyRef>;

impl Component for Swarm {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Immutable;

    fn on_insert() -> Option<ComponentHook> {
        Some(|mut world, context| {
            if let Some(mut pending) = world.get_resource_mut::<PendingSpawns>() {
                pending.swarms.push(context.entity);
            }
        })
    }

    fn on_discard() -> Option<ComponentHook> {
        Some(|mut world, context| {
            let gravity = world.get_resource::<OrbitalGravity>();
            if gravity.is_some_and(|gravity| gravity.swarm(context.entity).is_some())
                && let Some(mut pending) = world.get_resource_mut::<PendingSpawns>()
            {
                pending.departures.push(context.entity);
            }
        })
    }

    fn register_required_components(_: ComponentId, required: &mut RequiredComponentsRegistrator) {
        required.register_required(Transform::default);
    }
}

/// One swarm as it is now, from [`OrbitalGravity::swarm`]. All values are in world units.
#[derive(Clone, Copy)]
pub struct SwarmView<'a> {
    gravity: &'a OrbitalGravity,
    pub(crate) swarm: &'a engine::Swarm,
}

impl fmt::Debug for SwarmView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SwarmView")
            .field("id", &self.id())
            .field("name", &self.name())
            .field("count", &self.count())
            .finish_non_exhaustive()
    }
}

impl From<SwarmView<'_>> for BodyRef {
    fn from(swarm: SwarmView<'_>) -> Self {
        Self::Id(swarm.id())
    }
}

impl OrbitalGravity {
    /// One swarm, by its entity or its id.
    pub fn swarm(&self, swarm: impl Into<BodyRef>) -> Option<SwarmView<'_>> {
        let swarm = self.engine.view().swarm(self.bindings.id(swarm)?)?;
        Some(SwarmView { gravity: self, swarm })
    }

    /// All swarms, in the order of their creation.
    pub fn swarms(&self) -> impl ExactSizeIterator<Item = SwarmView<'_>> + DoubleEndedIterator {
        self.engine.view().swarms().iter().map(|swarm| SwarmView { gravity: self, swarm })
    }
}

impl<'a> SwarmView<'a> {
    /// Its stable identity, from the same count as those of bodies.
    pub fn id(self) -> BodyId {
        self.swarm.id()
    }

    /// Its entity.
    pub fn entity(self) -> Entity {
        self.gravity.bindings.swarms.get(&self.id()).copied().unwrap_or(Entity::PLACEHOLDER)
    }

    /// The name that it was spawned with, which may be empty.
    pub fn name(self) -> &'a str {
        &self.swarm.spec().name
    }

    /// The body that it goes along with.
    pub fn parent(self) -> Option<BodyView<'a>> {
        self.gravity.body(self.swarm.spec().parent?)
    }

    /// Its groups of particles, in the order of their numbers.
    pub fn groups(self) -> &'a [Particles] {
        &self.swarm.spec().groups
    }

    /// How many particles are in it.
    pub fn count(self) -> usize {
        self.swarm.count() - self.swarm.gone().len()
    }

    /// The numbers of the particles that are in it, rising.
    pub fn indices(self) -> impl Iterator<Item = usize> + 'a {
        let mut gone = self.swarm.gone().iter().peekable();
        (0..self.swarm.count()).filter(move |index| gone.next_if_eq(&index).is_none())
    }

    /// A particle's position and velocity in world space, if it is in the swarm.
    pub fn state(self, index: usize) -> Option<StateVector> {
        Some(self.absolute(index)?.value())
    }

    /// A particle's position and velocity relative to a body, at full precision however far out
    /// the two are. `None` if either does not exist.
    pub fn relative_to(self, index: usize, origin: impl Into<BodyRef>) -> Option<StateVector> {
        let (engine, origin) = (&self.gravity.engine, self.gravity.body(origin)?);
        if self.swarm.spec().parent == Some(origin.id()) {
            return engine.view().particle(self.swarm, index);
        }
        Some((self.absolute(index)? - origin.body.absolute()).value())
    }

    fn absolute(self, index: usize) -> Option<engine::CompensatedState> {
        let own = self.gravity.engine.view().particle(self.swarm, index)?.into();
        Some(self.parent().map_or(own, |parent| parent.body.absolute() + own))
    }
}

/// The command that makes an empty entity stand for a swarm.
pub(super) fn bundle(swarm: &engine::Swarm, entity: Entity) -> impl FnOnce(&mut World) + use<> {
    let spec = swarm.spec().clone().named_by(BodyRef::Id);
    move |world| {
        let Ok(mut target) = world.get_entity_mut(entity) else { return };
        if !spec.name.is_empty() {
            target.insert(Name::new(spec.name.to_string()));
        }
        target.insert(spec);
        world.resource_mut::<PendingSpawns>().swarms.pop_if(|last| *last == entity);
    }
}

/// Before a restore, despawns the entities of all swarms except those that the engine `next` has too.
pub(super) fn dismiss(world: &mut World, next: Option<&Engine>) {
    let stays = |swarm: &SwarmView| {
        let twin = next.and_then(|next| next.view().swarm(swarm.id()));
        twin.is_some_and(|twin| twin.has_recipe_of(swarm.swarm))
            && world.get::<Swarm>(swarm.entity()).is_some()
    };
    let stale: Vec<_> = (world.resource::<OrbitalGravity>().swarms())
        .filter(|swarm| !stays(swarm))
        .map(|swarm| (swarm.id(), swarm.entity()))
        .collect();
    for (id, entity) in stale {
        world.resource_mut::<OrbitalGravity>().bindings.unbind(id);
        if world.get::<Swarm>(entity).is_some() && world.get::<Body>(entity).is_none() {
            Disappearing::despawn(world, entity);
        }
    }
}
