//! The directions that a craft can keep its nose in.

use bevy::math::{DMat3, DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::Slew;
use crate::engine::model::BodyId;
use crate::orbit::{Aim, StateVector};
use crate::units::WorldTime;

/// The axis of a craft that a hold points, and that its engines push along unless told otherwise.
pub const NOSE: DVec3 = DVec3::X;

/// A direction for a craft to keep its nose in. The nose is the craft's own +X.
///
/// A craft with [`Inertia`](super::Inertia) turns there within its torque, and one without points
/// there at once. From then on the hold costs nothing at any warp. `B` is the way that bodies are
/// named, as in an [`Edit`](crate::gravity::Edit).
///
/// As a component it sets its craft's hold, and is then taken off the entity.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
#[non_exhaustive]
pub enum Hold<B = BodyId> {
    /// A direction as (prograde, normal, radial), in the axes of [`Aim::Orbital`].
    Orbital(DVec3),
    /// The same for the velocity relative to the ground and the air of the primary.
    Surface(DVec3),
    /// A direction as (up, east, north), where up is away from the centre of the primary.
    Horizon(DVec3),
    /// A direction in world axes.
    Fixed(DVec3),
    /// Toward a body.
    Target(B),
}

impl Hold {
    /// Along the velocity relative to the primary.
    pub const PROGRADE: Self = Self::Orbital(DVec3::X);
    /// Against the velocity relative to the primary.
    pub const RETROGRADE: Self = Self::Orbital(DVec3::NEG_X);
    /// Along the orbit's angular momentum.
    pub const NORMAL: Self = Self::Orbital(DVec3::Y);
    /// Against the orbit's angular momentum.
    pub const ANTI_NORMAL: Self = Self::Orbital(DVec3::NEG_Y);
    /// Square to the velocity in the plane of the orbit, outward.
    pub const RADIAL_OUT: Self = Self::Orbital(DVec3::Z);
    /// Square to the velocity in the plane of the orbit, inward.
    pub const RADIAL_IN: Self = Self::Orbital(DVec3::NEG_Z);
    /// Along the velocity relative to the ground.
    pub const SURFACE_PROGRADE: Self = Self::Surface(DVec3::X);
    /// Against the velocity relative to the ground.
    pub const SURFACE_RETROGRADE: Self = Self::Surface(DVec3::NEG_X);
    /// Straight up.
    pub const UP: Self = Self::Horizon(DVec3::X);

    /// A heading clockwise from north and a pitch over the horizon, in radians.
    pub fn compass(heading: f64, pitch: f64) -> Self {
        let [(east, north), (up, level)] = [heading, pitch].map(libm::sincos);
        Self::Horizon(DVec3::new(up, east * level, north * level))
    }

    /// The hold for a direction of thrust, unless that turns with the craft.
    pub(crate) fn along(aim: Aim) -> Option<Self> {
        match aim {
            Aim::Inertial(direction) => Some(Self::Fixed(direction)),
            Aim::Orbital(direction) => Some(Self::Orbital(direction)),
            Aim::Body(_) => None,
        }
    }

    /// The direction in its own axes, of any length.
    pub(crate) fn components(self) -> DVec3 {
        match self {
            Self::Orbital(it) | Self::Surface(it) | Self::Horizon(it) | Self::Fixed(it) => it,
            Self::Target(_) => DVec3::X,
        }
    }

    pub(crate) fn target(self) -> Option<BodyId> {
        if let Self::Target(target) = self { Some(target) } else { None }
    }

    /// The state whose velocity defines its axes, if one does.
    pub(crate) fn moving(self, bearings: &Bearings) -> Option<StateVector> {
        let StateVector { position, velocity } = bearings.state;
        match self {
            Self::Orbital(_) => Some(bearings.state),
            Self::Surface(_) => {
                Some(StateVector::new(position, velocity - bearings.spin.cross(position)))
            }
            _ => None,
        }
    }

    /// The rotation from its own axes to the world's.
    pub(crate) fn axes(self, bearings: &Bearings) -> DQuat {
        let orbital = |state, axis| Aim::Orbital(axis).in_world(state, DQuat::IDENTITY);
        let (first, second) = match (self, self.moving(bearings)) {
            (_, Some(state)) => (orbital(state, DVec3::X), orbital(state, DVec3::Y)),
            (Self::Horizon(_), _) => {
                let up = bearings.state.position.normalize_or(DVec3::X);
                (up, bearings.pole.cross(up))
            }
            (Self::Target(_), _) => {
                (bearings.toward.position.normalize_or(DVec3::X), orbital(bearings.state, DVec3::Y))
            }
            _ => return DQuat::IDENTITY,
        };
        let third = Some(first.cross(second)).filter(|third| third.length_squared() > 1e-24);
        let third = third.unwrap_or(first.any_orthonormal_vector());
        let second = third.cross(first).normalize();
        DQuat::from_mat3(&DMat3::from_cols(first, second, first.cross(second))).normalize()
    }
}

impl<B> Hold<B> {
    pub(crate) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> Hold<C> {
        match self {
            Self::Orbital(direction) => Hold::Orbital(direction),
            Self::Surface(direction) => Hold::Surface(direction),
            Self::Horizon(direction) => Hold::Horizon(direction),
            Self::Fixed(direction) => Hold::Fixed(direction),
            Self::Target(target) => Hold::Target(map(target)),
        }
    }
}

/// What the axes of a hold are made from, in world axes.
#[derive(Clone, Copy, Default)]
pub struct Bearings {
    /// The craft relative to its primary.
    pub state: StateVector,
    /// The primary's.
    pub spin: DVec3,
    pub pole: DVec3,
    /// The target relative to the craft.
    pub toward: StateVector,
}

/// A target as it was last seen. A step whose forces depend on the hold cannot read the target's
/// own steps, so it takes the target to keep this velocity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Sight {
    pub time: WorldTime,
    pub toward: StateVector,
}

impl Sight {
    pub fn at(&self, time: WorldTime) -> StateVector {
        let StateVector { position, velocity } = self.toward;
        StateVector::new(position + velocity * (time - self.time).span_secs(), velocity)
    }
}

/// A hold in force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Held {
    pub hold: Hold,
    /// The craft whose nose is pointed, which may be joined to this one.
    pub pilot: BodyId,
    /// The primary that the axes are those of.
    pub around: Option<BodyId>,
    /// The rotation from the craft's axes to those of the hold, once it has settled.
    pub turn: DQuat,
    pub slew: Option<Slew>,
    pub sight: Option<Sight>,
    /// The axes of the hold as they were when the velocity that defines them was lost.
    pub frozen: Option<DQuat>,
    pub duty: f64,
    pub until: WorldTime,
}

impl Held {
    pub fn axes(&self, bearings: &Bearings) -> DQuat {
        self.frozen.unwrap_or_else(|| self.hold.axes(bearings))
    }

    pub fn orientation(&self, bearings: &Bearings, time: WorldTime) -> DQuat {
        let settled = self.axes(bearings) * self.turn;
        self.slew.map_or(settled, |slew| settled * slew.at(time).0)
    }
}
