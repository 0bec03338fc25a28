//! What an autopilot is to do and how far it has come, as plain data. The `pilot` module decides.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::engine::model::BodyId;
use crate::engine::model::surface::Site;
use crate::units::WorldTime;

/// One job for a craft's [autopilot](crate::gravity::OrbitalGravity::set_autopilot).
///
/// Give a [vessel](crate::ship::Vessel) a list of tasks, and it flies them in order with its own engines
/// and fuel, at any warp. Use tasks for ships that the computer controls, or to fly a routine part of a
/// trip for the player. Each finished task sends a `TaskDone` event. A task that fails sends `TaskFailed`,
/// and ends the list.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{pilot::Task, prelude::*};
/// fn fly_to_the_moon(gravity: &mut OrbitalGravity, ship: Entity, moon: Entity) {
///     gravity.set_autopilot(ship, [Task::Ascend(100e3, None), Task::Transfer(moon, 30e3), Task::Land]);
/// }
/// ```
///
/// Altitudes are measured from the radius of the body. `B` is the way that bodies are named, as in an
/// [`Edit`](crate::gravity::Edit). See [Autopilots](crate::manual::autopilots) in the manual.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::pilot"]
#[non_exhaustive]
pub enum Task<B = BodyId> {
    /// From the ground to a circular orbit at this altitude. The inclination, in radians, is to
    /// the planet's equator. Without one the craft goes due east.
    Ascend(f64, Option<f64>),
    /// Flies the craft's next planned manoeuvre with its own engines. An impulse becomes a firing.
    Execute,
    /// To a circular orbit at this altitude around a moon of the primary, the primary's own primary,
    /// another body that orbits that, or the primary itself.
    Transfer(B, f64),
    /// A soft landing on the primary.
    Land,
    /// A soft landing at a site on the primary.
    LandAt(Site),
    /// Comes to rest beside another craft that orbits the same primary.
    Rendezvous(B),
    /// The same, and then joins that craft.
    Dock(B),
    /// Holds a circular orbit at this altitude, to within this height, from then on.
    KeepOrbit(f64, f64),
    /// Waits.
    Coast(WorldTime),
    /// A task of the game's own.
    Own(OwnTask),
}

impl<B> Task<B> {
    /// Its name in scenario files and in messages.
    pub fn name(&self) -> &str {
        match self {
            Self::Ascend(..) => "Ascend",
            Self::Execute => "Execute",
            Self::Transfer(..) => "Transfer",
            Self::Land => "Land",
            Self::LandAt(_) => "LandAt",
            Self::Rendezvous(_) => "Rendezvous",
            Self::Dock(_) => "Dock",
            Self::KeepOrbit(..) => "KeepOrbit",
            Self::Coast(_) => "Coast",
            Self::Own(task) => &task.name,
        }
    }

    /// The other body that it names.
    pub fn target(&self) -> Option<&B> {
        match self {
            Self::Transfer(body, _) | Self::Rendezvous(body) | Self::Dock(body) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> Task<C> {
        match self {
            Self::Ascend(altitude, inclination) => Task::Ascend(altitude, inclination),
            Self::Execute => Task::Execute,
            Self::Transfer(to, altitude) => Task::Transfer(map(to), altitude),
            Self::Land => Task::Land,
            Self::LandAt(site) => Task::LandAt(site),
            Self::Rendezvous(with) => Task::Rendezvous(map(with)),
            Self::Dock(with) => Task::Dock(map(with)),
            Self::KeepOrbit(altitude, within) => Task::KeepOrbit(altitude, within),
            Self::Coast(time) => Task::Coast(time),
            Self::Own(task) => Task::Own(task),
        }
    }
}

/// A game's own [`Pilot`](crate::pilot::Pilot) as it is stored: its name and its first value.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::pilot"]
pub struct OwnTask {
    pub(crate) name: String,
    pub(crate) parameters: Vec<u8>,
}

/// Why a flight cannot be planned, or why a task has failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FlightError {
    /// The craft, or the body that it is to go to, does not exist.
    #[error("the body that it names does not exist")]
    NoBody,
    /// A number of the goal is NaN or out of range.
    #[error("the altitude or the inclination is not a number in its range")]
    BadGoal,
    /// The craft has no engine of its own.
    #[error("it has no engine of its own; give it stages")]
    NoEngine,
    /// The craft has inertia, and no torque.
    #[error("it cannot turn; give it wheels or thrusters")]
    CannotTurn,
    /// The fuel runs out before the goal is reached.
    #[error("it has too little fuel: {left:.4} of delta-v, where it needs {needed:.4} or more")]
    #[non_exhaustive]
    TooLittleFuel {
        /// The change of velocity that it takes at the least.
        needed: f64,
        /// The change of velocity that the craft has left.
        left: f64,
    },
    /// The engines cannot lift the craft, or their burn would take too much of an orbit.
    #[error("it has too little thrust")]
    TooLittleThrust,
    /// The craft is not on a closed orbit that clears its primary.
    #[error("it is not in orbit")]
    NotInOrbit,
    /// The craft does not stand on a planet or fly over one.
    #[error("it has no ground to leave or to land on")]
    NoGround,
    /// The target is no neighbour of the craft's primary.
    #[error(
        "the target is too far removed; go from body to body, by way of the planet or the star between"
    )]
    OutOfReach,
    /// The altitude is among the mountains or in the air.
    #[error("the altitude is too low; the mountains and the air end at {0:.0}")]
    TooLow(f64),
    /// The altitude is not well inside the sphere of influence.
    #[error("the altitude is too high; above {0:.0} the sphere of influence is too near")]
    TooHigh(f64),
    /// Every path that was tried hits the body with this name.
    #[error("the path would hit {0:?}")]
    Hits(String),
    /// No manoeuvre was found that reaches the goal.
    #[error("no manoeuvre was found that gets there")]
    NoWay,
    /// The plan holds no manoeuvre to fly.
    #[error("it has no manoeuvre in its plan")]
    NothingPlanned,
    /// The craft has hit the ground too fast.
    #[error("it has crashed")]
    Crashed,
    /// The craft has landed, but this far from its site.
    #[error("it has landed {0:.0} from the site")]
    Missed(f64),
    /// The task has tried as often as it may.
    #[error("it is getting no nearer, and has given up")]
    Stuck,
    /// Any other cause, as a game's own task words it.
    #[error("{0}")]
    Other(String),
}

/// What an autopilot has decided, as [`Edit::NoteProgress`](crate::gravity::Edit::NoteProgress) records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskProgress(pub(crate) Outcome);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// When it next decides, and what it must remember until then.
    Waits(WorldTime, Vec<u8>),
    Done,
    Failed(FlightError),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Autopilot {
    /// The first is under way.
    pub tasks: Vec<Task>,
    /// What that task has noted. It is empty until the task has decided once.
    pub notes: Vec<u8>,
    pub wake: WorldTime,
    /// Why the last list of tasks ended early.
    pub failure: Option<FlightError>,
}

impl Autopilot {
    pub const OFF: Self =
        Self { tasks: Vec::new(), notes: Vec::new(), wake: WorldTime::ZERO, failure: None };

    pub fn is_on(&self) -> bool {
        !self.tasks.is_empty()
    }
}
