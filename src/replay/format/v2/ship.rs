//! Vessels, their turning and their joints; ground and air.

use std::collections::BTreeMap;

use bevy::math::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use super::{drive::properties, table::Extension};
use crate::engine::model::{ship as live, ship_limits};
use crate::engine::{
    AirProfile, BodyId, CollisionRule, Feels, FlightError, Ground, Hold, Inertia, Steering, Task,
    Vessel, Watch,
};
use crate::gravity::RunState;
use crate::orbit::{Maneuver, StateVector};
use crate::replay::ReplayError;
use crate::units::WorldTime;

/// Whether version 1 lacks a manoeuvre.
pub fn is_new_maneuver(maneuver: &Maneuver) -> bool {
    !matches!(maneuver, Maneuver::Impulse { .. } | Maneuver::Burn { .. })
}

/// Whether version 1 lacks a watch.
pub fn is_new_watch(watch: &Watch) -> bool {
    !matches!(watch, Watch::Approach(_) | Watch::Altitude(_))
}

/// Each body with any of these. One whose plan or watches hold what version 1 lacks has a row too,
/// so that the file says which version it needs.
pub struct Ships;

#[derive(Serialize, Deserialize)]
pub struct Ship {
    feels: Feels,
    vessel: Vessel,
    throttle: f64,
    steering: Steering,
    firing: Option<Firing>,
    inertia: Option<Inertia>,
    hold: Option<Hold>,
    turning: Turning,
    is_joined: bool,
    lever: DVec3,
    collisions: Option<CollisionRule>,
    landing_speed: Option<f64>,
    dropped_by: Option<BodyId>,
}

#[derive(Serialize, Deserialize)]
struct Firing {
    since: WorldTime,
    throttle: f64,
    steering: Steering,
    duty: f64,
    centre: DVec3,
}

/// A sweep's axis, angle, rate and acceleration.
type Sweep = (DVec3, f64, f64, f64);

#[derive(Serialize, Deserialize)]
enum Turning {
    Steady,
    Rotor { moments: DVec3, axes: DQuat, torque: DVec3, duty: f64, until: WorldTime },
    Held(Box<Held>),
}

#[derive(Serialize, Deserialize)]
struct Held {
    hold: Hold,
    pilot: BodyId,
    around: Option<BodyId>,
    turn: DQuat,
    slew: Option<(WorldTime, [Sweep; 2])>,
    sight: Option<(WorldTime, StateVector)>,
    frozen: Option<DQuat>,
    duty: f64,
    until: WorldTime,
}

impl From<live::Turning> for Turning {
    fn from(turning: live::Turning) -> Self {
        match turning {
            live::Turning::Steady => Self::Steady,
            live::Turning::Rotor(live::Rotor { inertia, torque, duty, until }) => {
                Self::Rotor { moments: inertia.moments, axes: inertia.axes, torque, duty, until }
            }
            live::Turning::Held(live::Held {
                hold,
                pilot,
                around,
                turn,
                slew,
                sight,
                frozen,
                duty,
                until,
            }) => {
                let sweep = |it: live::Sweep| (it.axis, it.angle, it.rate, it.acceleration);
                let slew = slew.map(|slew| (slew.since, slew.sweeps.map(sweep)));
                let sight = sight.map(|sight| (sight.time, sight.toward));
                Self::Held(Box::new(Held {
                    hold,
                    pilot,
                    around,
                    turn,
                    slew,
                    sight,
                    frozen,
                    duty,
                    until,
                }))
            }
        }
    }
}

impl From<Turning> for live::Turning {
    fn from(stored: Turning) -> Self {
        match stored {
            Turning::Steady => Self::Steady,
            Turning::Rotor { moments, axes, torque, duty, until } => Self::Rotor(live::Rotor {
                inertia: live::Principal { moments, axes },
                torque,
                duty,
                until,
            }),
            Turning::Held(held) => {
                let Held { hold, pilot, around, turn, slew, sight, frozen, duty, until } = *held;
                let sweep = |(axis, angle, rate, acceleration)| live::Sweep {
                    axis,
                    angle,
                    rate,
                    acceleration,
                };
                let slew =
                    slew.map(|(since, sweeps)| live::Slew { since, sweeps: sweeps.map(sweep) });
                let sight = sight.map(|(time, toward)| live::Sight { time, toward });
                Self::Held(live::Held {
                    hold,
                    pilot,
                    around,
                    turn,
                    slew,
                    sight,
                    frozen,
                    duty,
                    until,
                })
            }
        }
    }
}

impl From<live::Ship> for Ship {
    fn from(ship: live::Ship) -> Self {
        let live::Ship {
            autopilot: _,
            feels,
            vessel,
            throttle,
            steering,
            firing,
            inertia,
            hold,
            turning,
            is_joined,
            lever,
            collisions,
            landing_speed,
            dropped_by,
        } = ship;
        let firing = firing.map(|firing| {
            let live::Command { throttle, steering, duty } = firing.command;
            Firing { since: firing.since, throttle, steering, duty, centre: firing.centre }
        });
        Self {
            feels,
            vessel,
            throttle,
            steering,
            firing,
            inertia,
            hold,
            turning: turning.into(),
            is_joined,
            lever,
            collisions,
            landing_speed,
            dropped_by,
        }
    }
}

impl Extension for Ships {
    const NAME: &str = "ships";
    const VERSION: u32 = 1;
    type Value = Ship;

    fn capture(run: &RunState) -> BTreeMap<u64, Ship> {
        let ships = run.engine.all_properties().filter(|body| {
            !body.ship.is_blank()
                || body.controls.plan.iter().any(is_new_maneuver)
                || body.watches.iter().any(is_new_watch)
        });
        ships.map(|body| (body.id.number(), (*body.ship).clone().into())).collect()
    }

    fn restore(run: &mut RunState, key: u64, stored: Ship) -> Result<(), ReplayError> {
        let Ship {
            feels,
            vessel,
            throttle,
            steering,
            firing,
            inertia,
            hold,
            turning,
            is_joined,
            lever,
            collisions,
            landing_speed,
            dropped_by,
        } = stored;
        ship_limits::vessel(&vessel).map_err(ReplayError::damaged)?;
        let units = run.engine.units;
        let firing = firing.map(|Firing { since, throttle, steering, duty, centre }| {
            live::Firing::new(
                &vessel,
                live::Command { throttle, steering, duty },
                centre,
                (since, units),
            )
            .ok_or_else(|| ReplayError::damaged("a vessel fires without fuel"))
        });
        let (firing, turning) = (firing.transpose()?, turning.into());
        let body = properties(run, key).ok_or_else(|| ReplayError::damaged("a ship is no body"))?;
        *body.ship = live::Ship {
            autopilot: body.ship.autopilot.clone(),
            feels,
            vessel,
            throttle,
            steering,
            firing,
            inertia,
            hold,
            turning,
            is_joined,
            lever,
            collisions,
            landing_speed,
            dropped_by,
        };
        Ok(())
    }
}

/// The tasks of each autopilot, the notes of the first, when it next decides, and its last failure.
pub struct Autopilots;

impl Extension for Autopilots {
    const NAME: &str = "autopilots";
    const VERSION: u32 = 1;
    type Value = (Vec<Task>, Vec<u8>, WorldTime, Option<FlightError>);

    fn capture(run: &RunState) -> BTreeMap<u64, Self::Value> {
        let ships =
            run.engine.all_properties().filter(|body| body.ship.autopilot != live::Autopilot::OFF);
        let row = |live::Autopilot { tasks, notes, wake, failure }| (tasks, notes, wake, failure);
        ships.map(|body| (body.id.number(), row(body.ship.autopilot.clone()))).collect()
    }

    fn restore(run: &mut RunState, key: u64, value: Self::Value) -> Result<(), ReplayError> {
        let (tasks, notes, wake, failure) = value;
        let body = properties(run, key)
            .ok_or_else(|| ReplayError::damaged("an autopilot is of no body"))?;
        body.ship.autopilot = live::Autopilot { tasks, notes, wake, failure };
        Ok(())
    }
}

/// The ground and the air profile of each body that has either.
pub struct Surfaces;

impl Extension for Surfaces {
    const NAME: &str = "surfaces";
    const VERSION: u32 = 1;
    type Value = (Ground, AirProfile);

    fn capture(run: &RunState) -> BTreeMap<u64, Self::Value> {
        let planets = run.engine.all_properties().filter(|body| !body.surface.is_blank());
        planets
            .map(|it| (it.id.number(), (it.surface.ground.clone(), it.surface.air.clone())))
            .collect()
    }

    fn restore(run: &mut RunState, key: u64, value: Self::Value) -> Result<(), ReplayError> {
        let body =
            properties(run, key).ok_or_else(|| ReplayError::damaged("a ground is of no body"))?;
        let surface = &mut *body.surface;
        (surface.ground, surface.air) = value;
        Ok(())
    }
}
