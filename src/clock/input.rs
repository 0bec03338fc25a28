use bevy::prelude::*;

use super::TickHooks;
use crate::plugin::Sealed;

/// A queue that hands each input to exactly one tick.
///
/// A frame may hold no tick or many, and Bevy drops messages after a while, so neither key states
/// nor messages reach [`Tick`](super::Tick) reliably. Send from `Update` and read in `Tick`:
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// struct Fire;
///
/// fn read_keys(keys: Res<ButtonInput<KeyCode>>, mut fire: ResMut<TickInput<Fire>>) {
///     if keys.just_pressed(KeyCode::Space) {
///         fire.send(Fire);
///     }
/// }
///
/// fn shoot(fire: Res<TickInput<Fire>>) {
///     for Fire in fire.iter() { /* once for each press */ }
/// }
///
/// App::new().add_tick_input::<Fire>().add_systems(Update, read_keys).add_systems(Tick, shoot);
/// ```
#[derive(Resource, Debug)]
pub struct TickInput<T: Send + Sync + 'static> {
    queued: Vec<T>,
    pub(crate) current: Vec<T>,
}

impl<T: Send + Sync + 'static> TickInput<T> {
    /// Queues an input for the next tick to start.
    pub fn send(&mut self, input: T) {
        self.queued.push(input);
    }

    /// Queues an input in place of all that wait. Use it for a state that is sent in every frame,
    /// such as a stick position, so that a pause piles up nothing.
    pub fn replace(&mut self, input: T) {
        self.queued.clear();
        self.queued.push(input);
    }

    /// This tick's inputs in the order sent. Outside a tick there are none.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + ExactSizeIterator {
        self.current.iter()
    }

    fn deliver(world: &mut World) {
        if let Some(mut input) = world.get_resource_mut::<Self>()
            && !input.queued.is_empty()
        {
            let Self { queued, current } = &mut *input;
            current.append(queued);
        }
    }

    fn discard(world: &mut World) {
        if let Some(mut input) = world.get_resource_mut::<Self>() {
            input.queued.clear();
        }
    }

    fn expire(world: &mut World) {
        if let Some(mut input) = world.get_resource_mut::<Self>() {
            input.bypass_change_detection().current.clear();
        }
    }
}

/// Adds [`TickInput`] queues to an app.
pub trait TickInputApp: Sealed {
    /// Adds the resource [`TickInput<T>`].
    fn add_tick_input<T: Send + Sync + 'static>(&mut self) -> &mut Self;
}

impl TickInputApp for App {
    fn add_tick_input<T: Send + Sync + 'static>(&mut self) -> &mut Self {
        if !self.world().contains_resource::<TickInput<T>>() {
            self.insert_resource(TickInput::<T> { queued: Vec::new(), current: Vec::new() });
            let mut hooks = self.world_mut().get_resource_or_init::<TickHooks>();
            hooks.before.insert(0, TickInput::<T>::deliver);
            hooks.after.push(TickInput::<T>::expire);
            hooks.discard.push(TickInput::<T>::discard);
        }
        self
    }
}
