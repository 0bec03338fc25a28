//! A craft's orientation inside a step, where its forces depend on that.

use bevy::math::{DQuat, DVec3};

use crate::engine::model::ship::{Bearings, Held, Rotor, Turning};
use crate::engine::model::{Attitude, Body, Segment};
use crate::engine::topology::{World, pose};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The most radians that a craft may turn in a step.
const ARC: f64 = 0.5;

#[derive(Clone)]
pub enum Pointing {
    Steady(Attitude),
    Rotor(Box<(Attitude, Rotor)>),
    /// With the primary's part of the bearings.
    Held(Box<(Held, Bearings)>),
}

impl Pointing {
    pub fn of(world: &World, body: &Body, segment: &Segment) -> Self {
        match body.properties.ship.turning {
            Turning::Steady => Self::Steady(pose::steady(world, body, segment.start)),
            Turning::Rotor(rotor) => Self::Rotor(Box::new((body.attitude, rotor))),
            Turning::Held(held) => {
                let primary = segment.anchor.and_then(|id| world.body(id));
                Self::Held(Box::new((held, pose::ground(world, primary, held.hold, segment.start))))
            }
        }
    }

    /// The orientation at a time, in this state relative to the primary.
    pub fn at(&self, time: WorldTime, state: StateVector) -> DQuat {
        match self {
            Self::Steady(attitude) => attitude.at(time),
            Self::Rotor(it) => it.1.axes_at(&it.0, time).orientation,
            Self::Held(it) => it.0.orientation(&bearings(it, time, state), time),
        }
    }

    /// For a hold in axes that follow a velocity, the state with that velocity and the direction.
    pub fn follows(&self, state: StateVector) -> Option<(StateVector, DVec3)> {
        let Self::Held(it) = self else { return None };
        let moving =
            it.0.hold.moving(&Bearings { state, ..it.1 }).filter(|_| it.0.frozen.is_none())?;
        Some((moving, it.0.hold.components()))
    }

    /// Fixes the axes of a hold as they are, and returns them.
    pub fn freeze(&mut self, time: WorldTime, state: StateVector) -> Option<DQuat> {
        let Self::Held(it) = self else { return None };
        it.0.frozen = Some(it.0.axes(&bearings(it, time, state)));
        it.0.frozen
    }

    /// The longest step from `start` in which the turning is smooth.
    pub fn cap(&self, start: WorldTime) -> f64 {
        match self {
            Self::Steady(attitude) => ARC / attitude.spin.length(),
            Self::Rotor(it) => {
                let (attitude, rotor) = &**it;
                let left = (rotor.until - start).span_secs().max(1e-9);
                (ARC / rotor.fastest(attitude) / rotor.inertia.wildness()).min(left)
            }
            Self::Held(it) => it.0.slew.map_or(f64::INFINITY, |slew| {
                let passed = (start - slew.since).span_secs();
                let ahead = slew.corners().map(|corner| corner - passed).into_iter();
                ahead
                    .filter(|&left| left > 1e-9 * (1.0 + passed))
                    .fold(ARC / slew.fastest(), f64::min)
            }),
        }
    }
}

fn bearings((held, ground): &(Held, Bearings), time: WorldTime, state: StateVector) -> Bearings {
    Bearings {
        state,
        toward: held.sight.map(|sight| sight.at(time)).unwrap_or_default(),
        ..*ground
    }
}
