//! What a task sees of its craft, and how it acts.

use core::fmt;

use bevy::math::DVec3;

use super::FlightPlan;
use crate::engine::{Edit, Hold};
use crate::gravity::{BodyView, OrbitalGravity};
use crate::orbit::{Aim, Maneuver};
use crate::units::WorldTime;

/// What a task has decided.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    /// It goes on, and decides again at this world time, which must be later than now.
    WakeAt(WorldTime),
    /// It is over, and the next task begins.
    Done,
}

/// A task's hold on its craft, at the exact world time of one decision.
///
/// Its edits are applied as soon as the task has decided, and are recorded like any others.
pub struct Helm<'a> {
    gravity: &'a OrbitalGravity,
    ship: BodyView<'a>,
    pub(super) edits: Vec<Edit>,
}

impl fmt::Debug for Helm<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Helm")
            .field("ship", &self.ship)
            .field("edits", &self.edits)
            .finish_non_exhaustive()
    }
}

impl<'a> Helm<'a> {
    pub(super) fn new(gravity: &'a OrbitalGravity, ship: BodyView<'a>) -> Self {
        Self { gravity, ship, edits: Vec::new() }
    }

    /// The world, to read and to [plan](OrbitalGravity::plan_flight) in.
    pub fn gravity(&self) -> &'a OrbitalGravity {
        self.gravity
    }

    /// The craft.
    pub fn ship(&self) -> BodyView<'a> {
        self.ship
    }

    /// Makes an edit. If it is refused, the task fails. A throttle or steering by hand would turn the
    /// autopilot off, so use [`Self::fire`].
    pub fn send(&mut self, edit: Edit) {
        self.edits.push(edit);
    }

    /// The decision to wait for this many world seconds.
    pub fn wait(&self, seconds: f64) -> Decision {
        Decision::WakeAt(self.gravity.time() + WorldTime::from_secs(seconds))
    }

    /// Holds a direction and runs the engines at a throttle, in place of the craft's plan, and waits.
    /// The engines run on until the next decision changes them, or for as long again.
    pub fn fire(&mut self, hold: Hold, throttle: f64, seconds: f64) -> Decision {
        let (now, ship) = (self.gravity.time(), self.ship.id());
        let firing = Maneuver::fire(now, WorldTime::from_secs(2.0 * seconds), Aim::Body(DVec3::X));
        self.send(Edit::SetHold(ship, Some(hold)));
        self.send(Edit::SetPlan(
            ship,
            Vec::from_iter((throttle > 0.0).then(|| firing.throttled(throttle))),
        ));
        self.wait(seconds)
    }

    /// Stops the engines, and empties the craft's plan.
    pub fn stop(&mut self) {
        self.send(Edit::SetPlan(self.ship.id(), Vec::new()));
    }

    /// Adds a flight plan to the craft's plan, and waits until its last manoeuvre is over.
    pub fn fly(&mut self, plan: &FlightPlan) -> Decision {
        plan.maneuvers().iter().fold(self.wait(0.0), |_, &maneuver| self.make(maneuver))
    }

    /// The same for one manoeuvre.
    pub fn make(&mut self, maneuver: Maneuver) -> Decision {
        self.send(Edit::Plan(self.ship.id(), maneuver));
        Decision::WakeAt(maneuver.end())
    }
}
