//! Frames of reference: what a view holds still.

use bevy::math::{DMat3, DQuat, DVec3};
use bevy::prelude::*;
use serde::Serialize;

use crate::engine::{BodyId, Compensated, CompensatedState, WorldView};
use crate::gravity::OrbitalGravity;
use crate::orbit::{self, StateVector};
use crate::units::WorldTime;

/// What a [`View`](super::View) holds still.
///
/// While a body that it names does not exist, the view is inertial.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum ReferenceFrame {
    /// World space. Each trail and prediction is relative to its own
    /// [`PathFrame`](super::PathFrame).
    #[default]
    Inertial,
    /// Moves with a body and keeps the world's axes.
    BodyCentred(Entity),
    /// Moves and turns with a body, so that its ground stands still.
    BodyFixed(Entity),
    /// Turns with a primary and a secondary, in that order, about their barycentre. +X points from
    /// the first to the second, and +Z along their angular momentum.
    Rotating(Entity, Entity),
}

impl ReferenceFrame {
    pub(super) fn resolve(self, gravity: &OrbitalGravity, upright: bool) -> Option<Reference> {
        let id = |entity: Entity| gravity.body(entity).map(|body| body.id());
        Some(match self {
            Self::Inertial => Reference::World,
            Self::BodyCentred(body) => Reference::Centred(id(body)?),
            Self::BodyFixed(body) => Reference::Fixed(id(body)?),
            Self::Rotating(primary, secondary) => {
                Reference::Pair { primary: id(primary)?, secondary: id(secondary)?, upright }
            }
        })
    }
}

/// A [`ReferenceFrame`] in the engine's terms, so that it also applies to a copy of the engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) enum Reference {
    #[default]
    World,
    Centred(BodyId),
    Fixed(BodyId),
    Pair {
        primary: BodyId,
        secondary: BodyId,
        /// Keeps +Z on the side of the world's, or a clockwise pair would mirror a flat scene.
        upright: bool,
    },
}

impl From<Option<BodyId>> for Reference {
    fn from(centre: Option<BodyId>) -> Self {
        centre.map_or(Self::World, Self::Centred)
    }
}

impl Reference {
    pub fn bodies(self) -> impl Iterator<Item = BodyId> {
        let bodies = match self {
            Self::World => [None, None],
            Self::Centred(id) | Self::Fixed(id) => [Some(id), None],
            Self::Pair { primary, secondary, .. } => [Some(primary), Some(secondary)],
        };
        bodies.into_iter().flatten()
    }

    /// Where the frame is at a time in the present steps or the remembered ones.
    pub fn pose(self, world: WorldView, time: WorldTime) -> Option<Pose> {
        self.pose_from(world, time, |id| world.recall(id, time))
    }

    /// Where the frame is, given the states of its bodies.
    pub fn pose_from(
        self,
        world: WorldView,
        time: WorldTime,
        state: impl Fn(BodyId) -> Option<CompensatedState>,
    ) -> Option<Pose> {
        Some(match self {
            Self::World => Pose::default(),
            Self::Centred(id) => Pose { centre: state(id)?, ..default() },
            Self::Fixed(id) => {
                let body = world.body(id)?;
                let rotation = body.orientation_at(time).normalize();
                Pose { centre: state(id)?, rotation, spin: body.spin() }
            }
            Self::Pair { primary, secondary, upright } => {
                let (first, second) = (pull(world, primary)?, pull(world, secondary)?);
                let share = if second > 0.0 { second / (first + second) } else { 0.0 };
                Pose::of_pair(state(primary)?, state(secondary)?, share, upright)
            }
        })
    }

    /// A body's state in this frame, at a time that [`Self::pose`] takes.
    pub fn state(self, world: WorldView, id: BodyId, time: WorldTime) -> Option<StateVector> {
        let state = world.recall(id, time)?;
        Some(match self {
            Self::World => state.value(),
            Self::Centred(centre) => state.relative_to(&world.recall(centre, time)?),
            _ => self.pose(world, time)?.local(&state),
        })
    }

    /// A pair's Lagrange points in world space, if both its bodies have mass.
    pub fn lagrange_points(
        self,
        world: WorldView,
        state: impl Fn(BodyId) -> Option<CompensatedState>,
    ) -> Option<[Compensated; 5]> {
        let Self::Pair { primary, secondary, .. } = self else { return None };
        let origin = state(primary)?;
        let relative = state(secondary)?.relative_to(&origin);
        let points =
            orbit::lagrange_points(pull(world, primary)?, pull(world, secondary)?, relative);
        Some(points.ok()?.map(|point| origin.position.plus(point.position, DVec3::ZERO)))
    }
}

fn pull(world: WorldView, id: BodyId) -> Option<f64> {
    Some(world.body(id)?.properties.pull(world.units()))
}

/// A frame at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub centre: CompensatedState,
    /// From its own axes to the world's.
    pub rotation: DQuat,
    /// Its angular velocity about world axes. A pair's leaves out the slow tilting of its plane.
    pub spin: DVec3,
}

impl Pose {
    /// `share` is the secondary's part of the mass.
    fn of_pair(
        primary: CompensatedState,
        secondary: CompensatedState,
        share: f64,
        upright: bool,
    ) -> Self {
        let StateVector { position, velocity } = secondary.relative_to(&primary);
        let centre = primary + StateVector::new(position * share, velocity * share).into();
        let Some(x) = position.try_normalize() else { return Self { centre, ..default() } };
        let normal = orbit::plane_normal(x, velocity);
        let z = if upright && normal.z < 0.0 { -normal } else { normal };
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize();
        Self { centre, rotation, spin: x.cross(velocity) / position.length() }
    }

    /// A state in world space as one in this frame.
    pub fn local(&self, world: &CompensatedState) -> StateVector {
        self.local_offset(world.relative_to(&self.centre))
    }

    /// The difference of two states in world space as their difference in this frame.
    pub fn local_offset(&self, offset: StateVector) -> StateVector {
        let (back, velocity) =
            (self.rotation.conjugate(), offset.velocity - self.spin.cross(offset.position));
        StateVector::new(back * offset.position, back * velocity)
    }

    /// The inverse of [`Self::local`].
    pub fn world(&self, local: StateVector) -> CompensatedState {
        let position = self.rotation * local.position;
        let velocity = self.rotation * local.velocity + self.spin.cross(position);
        self.centre + StateVector::new(position, velocity).into()
    }

    /// Where a point that rests in the frame has gone since the frame was at `earlier`.
    pub fn carry(&self, earlier: &Self, point: Compensated) -> Compensated {
        if self.rotation == earlier.rotation {
            return point + (self.centre.position - earlier.centre.position);
        }
        let local = earlier.rotation.conjugate() * point.offset_from(earlier.centre.position);
        self.centre.position.plus(self.rotation * local, DVec3::ZERO)
    }
}

/// A view's frame as of the moment shown.
#[derive(Clone, Debug, Default)]
pub(crate) struct Framing {
    pub reference: Reference,
    pub pose: Pose,
    pub lagrange_points: Option<[Compensated; 5]>,
    /// Whether the origin is yet to be moved to the centre of a newly set frame.
    pub recentre: bool,
}
