//! The kinds of thing that happen along a path.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::BodyId;

/// What kind of thing happened. Events at one instant come in this order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
#[type_path = "bevy_orrery::engine::events"]
#[non_exhaustive]
pub enum EventKind {
    /// A craft is closest to its primary.
    Periapsis,
    /// A craft is farthest from its primary.
    Apoapsis,
    /// A craft leaves the sphere of influence of the other body.
    SoiExit,
    /// A craft enters the sphere of influence of the other body.
    SoiEnter,
    /// A body is closest to the target of a [`Watch::Approach`].
    ClosestApproach,
    /// A body rises through a [`Watch::Altitude`].
    Ascent,
    /// A body sinks through a [`Watch::Altitude`].
    Descent,
    /// Two bodies touch. The lighter is the event's body.
    Impact,
    /// After an impact, the lighter body has become part of the other, and is no more.
    Merge,
    /// A craft has had an impulse.
    Impulse,
    /// A craft's engine starts.
    BurnStart,
    /// A craft's engine stops, as planned, on request, or for lack of fuel.
    BurnEnd,
    /// A craft with a landing speed has left the ground of the other body.
    Liftoff,
    /// A craft has touched the ground of the other body at less than its landing speed, and stands there.
    Landing,
    /// A vessel has dropped a stage or a part, which is now the other body.
    Staging,
    /// A vessel's parachute has opened.
    Parachute,
    /// A craft with a [`Watch::Air`] sinks through the top of the other body's air.
    AirEnter,
    /// A craft with a [`Watch::Air`] rises through the top of the other body's air.
    AirExit,
    /// The other body begins to hide the star of a [`Watch::Shadow`].
    ShadowEnter,
    /// The other body hides all of the star of a [`Watch::Shadow`].
    UmbraEnter,
    /// The other body no longer hides all of the star of a [`Watch::Shadow`].
    UmbraExit,
    /// The other body no longer hides any of the star of a [`Watch::Shadow`].
    ShadowExit,
    /// A craft's autopilot has finished a task. The event's other body is the craft's primary.
    TaskDone,
    /// A craft's autopilot has given up its tasks. A `Trouble` says why.
    TaskFailed,
}

impl EventKind {
    pub(crate) fn is_collision(self) -> bool {
        matches!(self, Self::Impact | Self::Merge)
    }

    /// Whether it can add or remove a body, or set one moving that stood still.
    pub(crate) fn is_upheaval(self) -> bool {
        self.is_collision() || matches!(self, Self::Staging | Self::Landing | Self::Liftoff)
    }

    pub(crate) fn is_apsis(self) -> bool {
        matches!(self, Self::Periapsis | Self::Apoapsis)
    }

    /// Its name in the `orrery` command's output, such as `soi_enter`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Periapsis => "periapsis",
            Self::Apoapsis => "apoapsis",
            Self::SoiExit => "soi_exit",
            Self::SoiEnter => "soi_enter",
            Self::ClosestApproach => "closest_approach",
            Self::Ascent => "ascent",
            Self::Descent => "descent",
            Self::Impact => "impact",
            Self::Merge => "merge",
            Self::Impulse => "impulse",
            Self::BurnStart => "burn_start",
            Self::BurnEnd => "burn_end",
            Self::Liftoff => "liftoff",
            Self::Landing => "landing",
            Self::Staging => "staging",
            Self::Parachute => "parachute",
            Self::AirEnter => "air_enter",
            Self::AirExit => "air_exit",
            Self::ShadowEnter => "shadow_enter",
            Self::UmbraEnter => "umbra_enter",
            Self::UmbraExit => "umbra_exit",
            Self::ShadowExit => "shadow_exit",
            Self::TaskDone => "task_done",
            Self::TaskFailed => "task_failed",
        }
    }
}

/// A further kind of event to report for one body. Watching changes no path.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::events"]
#[non_exhaustive]
pub enum Watch<B = BodyId> {
    /// Each closest approach to this body.
    Approach(B),
    /// Each crossing of this height above the radius of the primary.
    Altitude(f64),
    /// Each crossing of the top of the primary's air.
    Air,
    /// Each edge of the shadows that attracting bodies cast in the light of this star.
    Shadow(B),
}

impl<B> Watch<B> {
    /// The body that it names.
    pub(crate) fn target(self) -> Option<B> {
        match self {
            Self::Approach(target) | Self::Shadow(target) => Some(target),
            Self::Altitude(_) | Self::Air => None,
        }
    }

    pub(crate) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> Watch<C> {
        match self {
            Self::Approach(target) => Watch::Approach(map(target)),
            Self::Altitude(height) => Watch::Altitude(height),
            Self::Air => Watch::Air,
            Self::Shadow(star) => Watch::Shadow(map(star)),
        }
    }
}

/// What happens when two bodies come within the sum of their radii.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::engine::events"]
#[non_exhaustive]
pub enum CollisionRule {
    /// Nothing.
    Ignore,
    /// An [`EventKind::Impact`], after which they pass through each other.
    #[default]
    Report,
    /// The lighter joins the heavier, which keeps their mass, momentum and volume.
    Merge,
    /// They rebound with this share of their closing speed, from 0 to 1. When the rebound is too
    /// small to part them, the lighter is [attached](super::Motion::Attached) to the heavier.
    Bounce(f64),
}

/// An event that the search has found on a path, without its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub kind: EventKind,
    pub body: BodyId,
    pub other: BodyId,
}
