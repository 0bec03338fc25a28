//! The components that a game reads and writes.

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::binding;
use crate::engine::{BodyMass, Motion};

/// Makes an entity a body that gravity moves.
///
/// Use [`Body::massive`] for a star, a planet or a moon, which pulls on other bodies. Use [`Body::craft`]
/// for a ship or a rock, which only feels their pull and so is much cheaper. [`Motion`] lists the other
/// ways to move. For thousands of particles that need no entity each, use a
/// [`Swarm`](crate::gravity::Swarm).
///
/// ```
/// # use bevy::{math::DVec3, prelude::*};
/// # use bevy_orrery::prelude::*;
/// fn spawn(mut commands: Commands) {
///     commands.spawn((Name::new("Earth"), Body::massive(5.972e24), Radius(6.378e6)));
///     commands.spawn((
///         Name::new("Ship"),
///         Body::craft().with_mass(9000.0),
///         WorldPosition(DVec3::X * 7.0e6),
///         WorldVelocity(DVec3::Y * 7546.0),
///     ));
/// }
/// ```
///
/// A body starts from its [`WorldPosition`] and [`WorldVelocity`], or from an [`Orbit`](super::Orbit), and
/// takes its name from a `Name`. From then on the plugin updates these components after each tick, and
/// writing another value to one becomes an [`Edit`](crate::gravity::Edit). The plugin also writes the
/// entity's `Transform`, but adds no mesh.
///
/// Despawning the entity, or removing this component, removes the body. An entity that is spawned disabled
/// becomes a body once it is enabled. See [Gravity](crate::manual::gravity) in the manual.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[component(on_insert = binding::arrive, on_remove = binding::depart)]
#[reflect(Component)]
#[require(WorldPosition, WorldVelocity, Radius, Mirrored)]
pub struct Body {
    pub(super) motion: Motion,
    pub(super) mass: BodyMass,
}

impl Body {
    /// A body of any kind.
    pub const fn new(motion: Motion, mass: BodyMass) -> Self {
        Self { motion, mass }
    }

    /// A star, planet or moon: it feels gravity and exerts it.
    pub const fn massive(mass: f64) -> Self {
        Self::new(Motion::Massive, BodyMass::Mass(mass))
    }

    /// A massive body given by its `GM`.
    pub const fn massive_gm(gm: f64) -> Self {
        Self::new(Motion::Massive, BodyMass::Gm(gm))
    }

    /// A ship, a satellite or a rock: it feels gravity and exerts none.
    pub const fn craft() -> Self {
        Self::new(Motion::Craft, BodyMass::Mass(0.0))
    }

    /// The same body with another mass.
    pub const fn with_mass(self, mass: f64) -> Self {
        Self::new(self.motion, BodyMass::Mass(mass))
    }

    /// The same body with another kind of motion.
    pub const fn with_motion(self, motion: Motion) -> Self {
        Self::new(motion, self.mass)
    }

    /// How it moves.
    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// Its mass, in the form that it was given.
    pub fn mass(&self) -> BodyMass {
        self.mass
    }
}

/// The values last copied to a body's components. Writing the same again is no edit.
#[derive(Component, Clone, Copy)]
pub(super) struct Mirrored {
    pub body: Body,
    pub position: DVec3,
    pub velocity: DVec3,
    pub radius: f64,
    pub orientation: DQuat,
    pub spin: DVec3,
}

impl Default for Mirrored {
    fn default() -> Self {
        let (position, velocity, radius, orientation, spin) = default();
        Self { body: Body::craft(), position, velocity, radius, orientation, spin }
    }
}

macro_rules! value_component {
    ($(#[$attribute:meta])* $name:ident($value:ty)) => {
        #[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref, DerefMut)]
        #[derive(Reflect, Serialize, Deserialize)]
        #[reflect(Component, Default)]
        $(#[$attribute])*
        pub struct $name(pub $value);
    };
}

value_component! {
    /// A position in world space. The scene places any entity that has one, body or not.
    ///
    /// In metres it resolves 1 mm at Neptune. For more, read and edit relative to another body
    /// through [`OrbitalGravity`](super::OrbitalGravity).
    #[require(Transform)]
    WorldPosition(DVec3)
}

value_component! {
    /// A velocity in world space, in length units a second.
    WorldVelocity(DVec3)
}

value_component! {
    /// The rotation from an entity's own axes to the world's.
    ///
    /// With it the scene sets `Transform::rotation`; without it that stays the game's.
    WorldOrientation(DQuat)
}

value_component! {
    /// A body's steady angular velocity, in radians a second about world axes. Write zero to
    /// stop it.
    #[require(WorldOrientation)]
    Spin(DVec3)
}

value_component! {
    /// A body's radius in world length units.
    Radius(f64)
}
