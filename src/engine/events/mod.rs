//! Things that happen along a path, found on the step polynomials at their exact times.

mod collide;
mod profile;
mod scan;

use std::sync::Arc;

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

pub(super) use self::scan::Findings;
use super::{BodyId, Engine};
use crate::{orbit::StateVector, units::WorldTime};

/// What kind of thing happened. Events at one instant come in this order.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Reflect, Serialize, Deserialize,
)]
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
}

impl EventKind {
    pub(crate) fn is_collision(self) -> bool {
        matches!(self, Self::Impact | Self::Merge)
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
        }
    }
}

/// A further kind of event to report for one body. Watching changes no path.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Watch<B = BodyId> {
    /// Each closest approach to this body.
    Approach(B),
    /// Each crossing of this height above the radius of the primary.
    Altitude(f64),
}

impl<B> Watch<B> {
    pub(super) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> Watch<C> {
        match self {
            Self::Approach(target) => Watch::Approach(map(target)),
            Self::Altitude(height) => Watch::Altitude(height),
        }
    }
}

/// What happens when two bodies come within the sum of their radii.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Event {
    pub time: WorldTime,
    pub kind: EventKind,
    pub body: (BodyId, Arc<str>),
    pub other: Option<(BodyId, Arc<str>)>,
    /// Of the body relative to the other, or in world space if there is none.
    pub state: StateVector,
}

/// An event that a scan has found, without its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub kind: EventKind,
    pub body: BodyId,
    pub other: BodyId,
}

impl Engine {
    /// Lets a found event happen, now that its time has come.
    pub(super) fn commit(&mut self, finding: Finding) {
        let Finding { kind, body, other } = finding;
        let (Some(index), Some(other_index)) = (self.state.index(body), self.state.index(other))
        else {
            return;
        };
        self.state.fired.push(finding);
        match kind {
            // A step across the edge of a sphere is searched around the bodies on both sides.
            EventKind::Periapsis | EventKind::Apoapsis | EventKind::Ascent | EventKind::Descent
                if self.primary(body) != Some(other) => {}
            EventKind::Impact => self.collide(index, other_index),
            _ => self.report(kind, index, Some(other_index)),
        }
        if matches!(kind, EventKind::SoiEnter | EventKind::SoiExit) {
            self.hand_over(index, other_index, kind == EventKind::SoiEnter);
        }
    }

    /// Reports something that a craft did, relative to its primary.
    pub(super) fn report_flight(&mut self, index: usize, kind: EventKind) {
        if !self.properties(index).attracts {
            let primary =
                self.primary(self.properties(index).id).and_then(|id| self.state.index(id));
            self.report(kind, index, primary);
        }
    }

    fn report(&mut self, kind: EventKind, index: usize, other: Option<usize>) {
        let named = |index| (self.properties(index).id, self.properties(index).name.clone());
        let (body, other) = (named(index), other.map(named));
        let state = self.state_around(index, other.as_ref().map(|other| other.0));
        self.events.push(Event { time: self.state.now, kind, body, other, state });
    }
}
