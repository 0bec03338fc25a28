use bevy::{math::DVec3, prelude::*};

use super::{OrbitalGravity, binding::Bindings};
use crate::engine::{self, BodyId, EventKind};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Something that happened to a body, at its exact world time.
///
/// These messages are written in the order of time, in `TickSystems::Step` or when the edit that
/// caused them is applied. Game logic reads them in `TickSystems::React`, which gets each once, and
/// in the same tick whatever pauses, saves, seeks or rollbacks come between.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct OrbitEvent {
    pub(super) event: engine::Event,
    entity: Option<Entity>,
    other_entity: Option<Entity>,
    pub(super) repeat: bool,
}

/// Whether an event is one of this body's. In a collision either of the two may be named first.
pub(crate) fn concerns(event: &engine::Event, id: BodyId) -> bool {
    event.body.0 == id
        || (event.kind.is_collision() && event.other.as_ref().is_some_and(|other| other.0 == id))
}

impl OrbitalGravity {
    /// An event of the engine or of a copy, with the entities that its bodies have now.
    pub(crate) fn describe(&self, event: engine::Event) -> OrbitEvent {
        OrbitEvent::new(event, &self.bindings)
    }
}

impl OrbitEvent {
    pub(super) fn new(event: engine::Event, bindings: &Bindings) -> Self {
        let other_entity = event.other.as_ref().and_then(|other| bindings.entity(other.0));
        Self { entity: bindings.entity(event.body.0), other_entity, event, repeat: false }
    }

    /// Whether it was already sent before a [rollback](crate::replay::Snapshot::roll_back), in
    /// the same tick or nearly. Sounds and effects skip such an event; game logic must not.
    pub fn is_repeat(&self) -> bool {
        self.repeat
    }

    /// When it happened.
    pub fn time(&self) -> WorldTime {
        self.event.time
    }

    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.event.kind
    }

    /// The body that it happened to.
    pub fn body(&self) -> BodyId {
        self.event.body.0
    }

    /// That body's name.
    pub fn name(&self) -> &str {
        &self.event.body.1
    }

    /// That body's entity, which after a merge is already despawned.
    pub fn entity(&self) -> Entity {
        self.entity.unwrap_or(Entity::PLACEHOLDER)
    }

    /// The other body: the primary, the target, the owner of the sphere, or the one that was hit.
    pub fn other(&self) -> Option<BodyId> {
        self.event.other.as_ref().map(|other| other.0)
    }

    /// The other body's name.
    pub fn other_name(&self) -> Option<&str> {
        self.event.other.as_ref().map(|other| &*other.1)
    }

    /// The other body's entity.
    pub fn other_entity(&self) -> Option<Entity> {
        self.other_entity
    }

    /// The body's state relative to the other, or in world space if there is none. It is that
    /// just before an impact, and just after an impulse.
    pub fn state(&self) -> StateVector {
        self.event.state
    }

    /// At an impact, a landing or a liftoff, the body's velocity relative to the other's surface,
    /// which turns. For any other event it is the velocity of [`Self::state`].
    pub fn ground_velocity(&self) -> DVec3 {
        self.event.state.velocity - self.event.spin.cross(self.event.state.position)
    }
}
