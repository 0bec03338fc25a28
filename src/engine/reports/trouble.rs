use core::fmt;

use crate::engine::model::ship::{FlightError, Task};
use crate::engine::model::{BodyId, EditError, Obstacle};
use crate::orbit::ElementSetError;
use crate::units::WorldTime;

/// Something that went wrong with one body or one edit, while the rest carried on.
///
/// The plugin logs each and writes it as a message. Its `Display` names the body and the cause.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trouble {
    /// An edit was refused.
    #[non_exhaustive]
    Refused {
        /// The body that it was meant for, if that exists.
        body: Option<BodyId>,
        /// How messages name the body or the edit.
        label: String,
        /// The cause.
        error: EditError,
    },
    /// The fixed step of the [`Integrator`](crate::gravity::Integrator) is too long for a body's orbit.
    #[non_exhaustive]
    StepTooLong {
        /// The body.
        body: BodyId,
        /// How messages name it, and the body that it orbits.
        labels: [String; 2],
        /// The step in seconds.
        step: f64,
        /// The seconds of a step that would do.
        safe_step: f64,
    },
    /// A fixed-step integrator is leaving out the relativity, oblateness, gravity fields or game's
    /// forces that are set for attracting bodies.
    #[non_exhaustive]
    ForcesLeftOut {},
    /// Two point masses fell onto one point, where their pull is infinite. The lighter is now
    /// [attached](crate::gravity::Motion::Attached) to the heavier, with their momentum kept.
    #[non_exhaustive]
    Collapsed {
        /// When they met.
        time: WorldTime,
        /// The lighter body.
        body: BodyId,
        /// The heavier body.
        onto: BodyId,
        /// How messages name the two.
        labels: [String; 2],
    },
    /// The thrust, drag or game's forces on a body were NaN, or too violent for any step. All
    /// three have been taken from it, and it flies on under gravity.
    #[non_exhaustive]
    Runaway {
        /// When that was.
        time: WorldTime,
        /// The body.
        body: BodyId,
        /// How messages name it.
        label: String,
    },
    /// The step of a swarm is too long for the orbits of its particles. It goes on, inaccurately.
    #[non_exhaustive]
    SwarmStepTooLong {
        /// The swarm.
        swarm: BodyId,
        /// How messages name it.
        label: String,
        /// Its step, in seconds.
        step: f64,
        /// A step that would do, in seconds.
        safe_step: f64,
    },
    /// SGP4 has no further path for a satellite that followed it. It flies on as a craft.
    #[non_exhaustive]
    Decayed {
        /// When its path ended, to within a second.
        time: WorldTime,
        /// The satellite.
        body: BodyId,
        /// How messages name it.
        label: String,
        /// The cause.
        error: ElementSetError,
    },
    /// [`Integrator::Auto`](crate::gravity::Integrator::Auto) has turned to leapfrog, which is far
    /// less accurate, because there are too many attracting bodies.
    #[non_exhaustive]
    TurnedToLeapfrog {
        /// How many bodies attract.
        attractors: usize,
    },
    /// A craft orbits a primary that is fixed, kinematic or on rails. Other bodies pull the craft
    /// but do not move the primary to match, and the difference can wreck the orbit. It is reported
    /// once for each primary.
    #[non_exhaustive]
    FalseForce {
        /// The first craft found to feel it.
        body: BodyId,
        /// Its primary.
        primary: BodyId,
        /// How messages name the two.
        labels: [String; 2],
        /// The false force as a share of the primary's pull.
        share: f64,
    },
    /// A planned burn is not flown, because a thrust that was set by hand overrides it.
    #[non_exhaustive]
    BurnOverridden {
        /// The craft.
        body: BodyId,
        /// How messages name it.
        label: String,
        /// When the planned burn starts.
        at: WorldTime,
    },
    /// The [system](crate::gravity::SystemKind) that was asked for cannot be formed at present. Its
    /// bodies take the step of the others, which is slower and no less exact.
    #[non_exhaustive]
    NoSystem {
        /// The body that was to head it.
        body: BodyId,
        /// How messages name it.
        label: String,
        /// The cause.
        obstacle: Obstacle,
    },
    /// A moon makes the shared step at least eight times shorter than the planets need. A
    /// [system](crate::gravity::SystemKind) around its planet would be quicker. It is reported once.
    #[non_exhaustive]
    QuickMoon {
        /// The moon.
        body: BodyId,
        /// The body that should head a system.
        planet: BodyId,
        /// How messages name the two.
        labels: [String; 2],
        /// How many times shorter the step is.
        factor: f64,
    },
    /// A body's [terrain](crate::ship::Terrain) gave NaN, or broke the bounds that it states.
    /// Its heights are held to those bounds, and a craft may pass through a slope that is too steep.
    /// It is reported once.
    #[non_exhaustive]
    BadTerrain {
        /// The body with that terrain.
        body: BodyId,
        /// How messages name it.
        label: String,
        /// The height that it gave, or infinity if it was too steep.
        height: f64,
    },
    /// A craft with inertia has too little torque for its hold: none at all, or less than its own
    /// engines put on it. It is reported once for each hold.
    #[non_exhaustive]
    CannotHold {
        /// The craft.
        body: BodyId,
        /// How messages name it.
        label: String,
        /// The torque of its wheels and thrusters.
        torque: f64,
        /// The torque of its running engines.
        needed: f64,
    },
    /// An autopilot has given up a task, and with it those that were to follow.
    #[non_exhaustive]
    TaskFailed {
        /// When that was.
        time: WorldTime,
        /// The craft.
        body: BodyId,
        /// How messages name it.
        label: String,
        /// The task.
        task: Task,
        /// The cause.
        error: FlightError,
    },
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { label, error, .. } => write!(f, "{label}: edit refused: {error}"),
            Self::StepTooLong { labels: [body, centre], step, safe_step, .. } => write!(
                f,
                "a step of {step} s is too long for the orbit of {body} around {centre}; \
                 {safe_step:.2e} s is safe, or use the Gauss integrator"
            ),
            Self::TurnedToLeapfrog { attractors } => write!(
                f,
                "{attractors} bodies attract, so the automatic integrator has turned to leapfrog, \
                 which is far less accurate; make the light ones craft, or choose an integrator"
            ),
            Self::FalseForce { labels: [body, primary], share, .. } => write!(
                f,
                "{body} feels a false force of {share:.1e} of the pull of {primary}, which is fixed, \
                 kinematic or on rails and so does not fall with it; give the craft `feels: Primary`, or let \
                 its primary move freely"
            ),
            Self::BurnOverridden { label, at, .. } => write!(
                f,
                "the burn of {label} planned for {} s is overridden by the thrust that is set; set \
                 None, not a throttle of 0, to hand back to the plan",
                at.as_secs()
            ),
            Self::NoSystem { label, obstacle, .. } => {
                write!(f, "{label} and its satellites form no system for now: {obstacle}")
            }
            Self::QuickMoon { labels: [body, planet], factor, .. } => write!(
                f,
                "{body} makes the step of all attracting bodies {factor:.0} times shorter than the \
                 planets need; for speed, give {planet} `system: Nested`, or send Edit::SetSystem"
            ),
            Self::BadTerrain { label, height: f64::INFINITY, .. } => write!(
                f,
                "the terrain of {label} is steeper or higher than its relief says, so craft may pass through it"
            ),
            Self::BadTerrain { label, height, .. } => write!(
                f,
                "the terrain of {label} gave a height of {height}, which is outside its relief; \
                 its heights are held to that"
            ),
            Self::CannotHold { label, torque: 0.0, .. } => write!(
                f,
                "{label} has inertia but no torque, so it cannot turn; give it wheels or thrusters"
            ),
            Self::CannotHold { label, torque, needed, .. } => write!(
                f,
                "{label} cannot keep its hold: its engines are off its centre of mass and turn it \
                 with a torque of {needed:.3e}, but it has {torque:.3e}"
            ),
            Self::TaskFailed { time, label, task, error, .. } => write!(
                f,
                "the autopilot of {label} gave up {} at {:.0} s: {error}",
                task.name(),
                time.as_secs()
            ),
            Self::ForcesLeftOut {} => f.write_str(
                "leapfrog leaves out relativity, oblateness and a game's own forces between \
                 attracting bodies; use the Gauss integrator to keep them",
            ),
            Self::SwarmStepTooLong { label, step, safe_step, .. } => write!(
                f,
                "the step of {label}, {step:.3e} s, is too long for the orbits of its particles; \
                 {safe_step:.1e} s is safe"
            ),
            Self::Runaway { time, label, .. } => write!(
                f,
                "the thrust, drag or own forces of {label} were not finite or too violent at {} s, and are now off",
                time.as_secs()
            ),
            Self::Decayed { time, label, error, .. } => {
                write!(f, "{label} is a craft from {} s on, since {error}", time.as_secs())
            }
            Self::Collapsed { time, labels: [body, onto], .. } => write!(
                f,
                "{body} fell onto the centre of {onto} at {} s and is now attached to it",
                time.as_secs()
            ),
        }
    }
}
