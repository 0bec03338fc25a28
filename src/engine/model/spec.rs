//! A body as a game describes it.

use core::fmt;
use std::sync::Arc;

use bevy::math::{DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::orbit::{Elements, StateVector};
use crate::units::Units;

/// The stable identity of a body: the same in every run, save and replay, unlike its `Entity`.
///
/// Bodies are numbered in the order of their creation. The plugin puts this on each body's entity.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[type_path = "bevy_orrery::engine::body"]
pub struct BodyId(pub(crate) u64);

impl BodyId {
    /// How many bodies were created before this one.
    pub fn number(self) -> u64 {
        self.0
    }

    /// The id of the barycentre of the system that this body heads. Games never see one.
    pub(crate) fn as_centre(self) -> Self {
        Self(self.0 | CENTRE)
    }

    pub(crate) fn is_centre(self) -> bool {
        self.0 & CENTRE != 0
    }

    /// The head of the system whose barycentre this is, or else this body itself.
    pub(crate) fn head(self) -> Self {
        Self(self.0 & !CENTRE)
    }
}

/// No body's number has this bit.
const CENTRE: u64 = 1 << 63;

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "body {}", self.0)
    }
}

/// How a body moves.
///
/// For real gravity, make planets `Massive` and ships `Craft`. For planets whose orbits never change, use
/// `Rails`, and give the ships among them [`Feels::Primary`](crate::ship::Feels::Primary). For an arcade
/// level, use `Fixed` or `Kinematic` planets. The [guides](crate::manual::guides) compare these choices.
///
/// A body spawned as `Rails`, `Fixed` or `Kinematic` attracts other bodies if it has mass. A body that
/// changes to one of those in flight goes on attracting, or not, as before, so a craft stays a craft. To
/// put a ship with a mass on rails, spawn it as a craft and then change its motion.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn spawn(mut commands: Commands) {
///     let sun = commands.spawn(Body::massive(1.989e30).with_motion(Motion::Fixed)).id();
///     let planet = Body::massive(5.972e24).with_motion(Motion::Rails);
///     commands.spawn((planet, Orbit::circular(1.496e11).around(sun)));
/// }
///
/// fn put_on_rails(gravity: &mut OrbitalGravity, ship: Entity) {
///     gravity.send(Edit::SetMotion(ship, Motion::Rails));
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::body"]
#[non_exhaustive]
pub enum Motion {
    /// Feels gravity and exerts it.
    Massive,
    /// Feels gravity and exerts none.
    Craft,
    /// Rides on another body and turns with it, landed or docked. Any pull of its own adds to its
    /// carrier's. A body spawned so is a craft on the parent of its placement.
    Attached,
    /// Follows an exact conic around a parent. A craft's parent is always the body whose sphere of
    /// influence holds it, and it takes a new conic from each impulse and burn.
    Rails,
    /// Stays where it is put.
    Fixed,
    /// Feels no force, and moves as the game tells it: it keeps its velocity, and glides within
    /// one tick to each position written to it.
    Kinematic,
    /// An Earth satellite that is wherever SGP4 puts it, until a push or a new state makes it a
    /// craft. Only [`Edit::FollowSgp4`](crate::gravity::Edit::FollowSgp4) gives a body this motion.
    Sgp4,
}

/// A body's mass, in one of two forms.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::body"]
#[non_exhaustive]
pub enum BodyMass {
    /// In world mass units.
    Mass(f64),
    /// Times G, in length units cubed per second squared. For real bodies this is known to many
    /// more digits than the mass.
    Gm(f64),
}

impl BodyMass {
    /// The mass in world mass units.
    pub fn mass(self, units: Units) -> f64 {
        match self {
            Self::Mass(mass) => mass,
            Self::Gm(gm) => gm / units.gravitational_constant(),
        }
    }

    /// The mass times G.
    pub fn gm(self, units: Units) -> f64 {
        match self {
            Self::Mass(mass) => mass * units.gravitational_constant(),
            Self::Gm(gm) => gm,
        }
    }
}

/// Where a body is and how it moves. `B` is the way that bodies are named, as in an
/// [`Edit`](crate::gravity::Edit).
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::body"]
#[non_exhaustive]
pub enum Placement<B = BodyId> {
    /// A state in world space.
    World(StateVector),
    /// A state relative to a parent, in world axes.
    Relative(B, StateVector),
    /// An orbit around a parent, under the `GM` of the two; a craft's counts as zero.
    Orbit(B, Elements),
}

impl<B> Placement<B> {
    pub(crate) fn parent(self) -> Option<B> {
        match self {
            Self::World(_) => None,
            Self::Relative(parent, _) | Self::Orbit(parent, _) => Some(parent),
        }
    }

    pub(crate) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> Placement<C> {
        match self {
            Self::World(state) => Placement::World(state),
            Self::Relative(parent, state) => Placement::Relative(map(parent), state),
            Self::Orbit(parent, elements) => Placement::Orbit(map(parent), elements),
        }
    }
}

/// A whole body, for [`Edit::Spawn`](crate::gravity::Edit::Spawn). Most games spawn components instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BodySpec<B = BodyId> {
    pub(crate) name: Arc<str>,
    pub(crate) motion: Motion,
    pub(crate) mass: BodyMass,
    pub(crate) radius: f64,
    pub(crate) placement: Placement<B>,
    pub(crate) orientation: DQuat,
    pub(crate) spin: DVec3,
}

impl<B> BodySpec<B> {
    /// An unnamed point with no spin.
    pub fn new(motion: Motion, mass: BodyMass, placement: Placement<B>) -> Self {
        Self {
            name: "".into(),
            motion,
            mass,
            radius: 0.0,
            placement,
            orientation: DQuat::IDENTITY,
            spin: DVec3::ZERO,
        }
    }

    /// Sets the name used in messages and output.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Sets the radius.
    pub fn with_radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Sets the rotation from the body's axes to the world's.
    pub fn with_orientation(self, orientation: DQuat) -> Self {
        Self { orientation, ..self }
    }

    /// Sets the angular velocity, in radians a second about world axes.
    pub fn with_spin(self, spin: DVec3) -> Self {
        Self { spin, ..self }
    }

    pub(crate) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> BodySpec<C> {
        let Self { name, motion, mass, radius, placement, orientation, spin } = self;
        let placement = placement.named_by(map);
        BodySpec { name, motion, mass, radius, placement, orientation, spin }
    }
}
