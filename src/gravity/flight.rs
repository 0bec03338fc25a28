//! Shorthands for the edits that fly a craft, and the game's own forces.

use bevy::prelude::*;

use super::{BodyRef, OrbitalGravity};
use crate::engine::{CollisionRule, Edit, EventKind, Force, NamedForce, Terrain};
use crate::orbit::{Maneuver, Thrust};
use crate::plugin::Sealed;

impl OrbitalGravity {
    /// Queues an impulse or a burn for a body's plan. See [`BodyView::plan`](super::BodyView::plan).
    pub fn plan(&mut self, body: impl Into<BodyRef>, maneuver: Maneuver) {
        self.send(Edit::Plan(body, maneuver));
    }

    /// Queues a setting of a craft's engine, which holds until the next and overrides any planned
    /// burn. `None` hands the engine back to the plan, which turns it off if no burn is due.
    ///
    /// A thrust of zero is a setting too, so send `None` while the throttle is closed.
    ///
    /// Sending the same setting again costs nothing, so this can be called in every tick.
    pub fn set_thrust(&mut self, body: impl Into<BodyRef>, thrust: impl Into<Option<Thrust>>) {
        self.send(Edit::SetThrust(body, thrust.into()));
    }

    /// Queues one of the game's own forces for a body, or new parameters for it.
    pub fn set_force(&mut self, body: impl Into<BodyRef>, force: &impl Force) {
        self.send(Edit::SetForce(body, NamedForce::new(force)));
    }

    /// Whether the first post-Newtonian terms are on.
    pub fn relativity(&self) -> bool {
        self.engine.view().relativity()
    }

    /// Queues turning the first post-Newtonian terms on or off.
    pub fn set_relativity(&mut self, on: bool) {
        self.queued.push(Edit::SetRelativity(on));
    }

    /// What happens when bodies touch.
    pub fn collisions(&self) -> CollisionRule {
        self.engine.view().collisions()
    }

    /// Queues a change of what happens when bodies touch.
    pub fn set_collisions(&mut self, rule: CollisionRule) {
        self.queued.push(Edit::SetCollisions(rule));
    }

    /// Pauses the clock at the exact time of a body's next event of one of these kinds, at any
    /// warp. It takes the place of all earlier such requests, and an empty list cancels them. To
    /// wait for several bodies, use [`Self::also_pause_at_event`].
    ///
    /// Only a craft has apsides and crosses spheres; for a planet, await a
    /// [`Watch`](crate::gravity::Watch). A playback keeps the ticks of its recording, and pauses
    /// after the one that has the event.
    pub fn pause_at_event(&mut self, body: impl Into<BodyRef>, kinds: &[EventKind]) {
        self.awaited.clear();
        self.also_pause_at_event(body, kinds);
    }

    /// As [`Self::pause_at_event`], but the requests for other bodies stay. The clock pauses once
    /// for each body, as its event comes. An empty list cancels the request for this body alone.
    pub fn also_pause_at_event(&mut self, body: impl Into<BodyRef>, kinds: &[EventKind]) {
        self.awaited.set(body.into(), kinds, &self.bindings);
    }
}

/// Registers a game's own [`Force`]s and [`Terrain`]s.
pub trait ForceApp: Sealed {
    /// Lets bodies, scenarios, saves and replays use this force.
    fn add_force<F: Force>(&mut self) -> &mut Self;

    /// Lets bodies, scenarios, saves and replays use this terrain.
    fn add_terrain<T: Terrain>(&mut self) -> &mut Self;
}

/// The registered forces and terrains. They outlast any [`OrbitalGravity`] that a game inserts.
#[derive(Resource, Clone, Default, Deref)]
pub(crate) struct Forces(crate::engine::ForceLibrary);

impl ForceApp for App {
    fn add_force<F: Force>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Forces>().0.add::<F>();
        self
    }

    fn add_terrain<T: Terrain>(&mut self) -> &mut Self {
        self.world_mut().get_resource_or_init::<Forces>().0.add_terrain::<T>();
        self
    }
}
