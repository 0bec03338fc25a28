//! Running the autopilots that are due, and a game's own tasks.

use std::collections::BTreeMap;

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::helm::{Decision, Helm};
use super::tasks;
use crate::encoding::{self, Encoding};
use crate::engine::{BodyId, Edit, FlightError, Outcome, OwnTask, Task, TaskProgress};
use crate::gravity::{BodyRef, BodyView, OrbitalGravity, Stamp};
use crate::plugin::Sealed;
use crate::units::WorldTime;

/// A task decides again no sooner than this, so that world time keeps moving: a microsecond.
const SHORTEST_WAIT: WorldTime = WorldTime::from_attos(1_000_000_000_000);

/// The most decisions of one craft at one instant, which is more than it can have tasks.
const MOST_TURNS: usize = 5000;

/// A task of the game's own for an autopilot.
///
/// The value is the task's memory: it is stored after each decision, and saved with the craft. Register
/// the type with [`add_pilot`](PilotApp::add_pilot), and make a [`Task`] of it with [`Task::own`]. A replay
/// needs none of its code.
///
/// ```
/// # use bevy_orrery::{pilot::*, ship::Hold};
/// /// Climbs straight up to an altitude.
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Hop(f64);
///
/// impl Pilot for Hop {
///     const NAME: &str = "hop";
///
///     fn decide(&mut self, helm: &mut Helm) -> Result<Decision, FlightError> {
///         if helm.ship().readings().ok_or(FlightError::NoGround)?.altitude < self.0 {
///             return Ok(helm.fire(Hold::UP, 1.0, 0.5));
///         }
///         helm.stop();
///         Ok(Decision::Done)
///     }
/// }
/// ```
pub trait Pilot: Serialize + DeserializeOwned + 'static {
    /// The name in saves and messages. It must never change, and nor must the fields of the type.
    const NAME: &'static str;

    /// Acts on the craft, and says when to decide again. It must depend on `self` and `helm` alone,
    /// or the flight will not be the same at every warp.
    fn decide(&mut self, helm: &mut Helm) -> Result<Decision, FlightError>;
}

impl<B> Task<B> {
    /// A task of the game's own.
    pub fn own<P: Pilot>(pilot: &P) -> Self {
        let parameters = Encoding::Described.write(pilot).unwrap_or_else(encoding::refusal);
        Self::Own(OwnTask { name: P::NAME.into(), parameters })
    }
}

/// Makes one decision from stored memory, and returns it with the new memory.
type Decide = fn(&[u8], &mut Helm) -> Result<(Decision, Vec<u8>), FlightError>;

#[derive(Resource, Default)]
pub(super) struct OwnPilots(BTreeMap<&'static str, Decide>);

/// Registers a game's own [`Pilot`]s.
pub trait PilotApp: Sealed {
    /// Lets autopilots fly this task.
    fn add_pilot<P: Pilot>(&mut self) -> &mut Self;
}

impl PilotApp for App {
    fn add_pilot<P: Pilot>(&mut self) -> &mut Self {
        let decide: Decide = |memory, helm| {
            let mut pilot: P = encoding::read(memory).map_err(FlightError::Other)?;
            Ok((
                pilot.decide(helm)?,
                Encoding::Described.write(&pilot).map_err(FlightError::Other)?,
            ))
        };
        self.world_mut().get_resource_or_init::<OwnPilots>().0.insert(P::NAME, decide);
        self
    }
}

impl OrbitalGravity {
    /// Queues a list of tasks for a vessel's autopilot, in place of any that it has.
    ///
    /// The autopilot owns the craft's plan and its hold. It stops when the list is done, when a task
    /// fails, and when the player opens the throttle or steers.
    pub fn set_autopilot<B: Into<BodyRef>>(
        &mut self,
        body: B,
        tasks: impl IntoIterator<Item = Task<B>>,
    ) {
        self.send(Edit::SetAutopilot(body, tasks.into_iter().collect()));
    }

    /// Queues turning a craft's autopilot off, and with it the manoeuvres that it has planned.
    pub fn stop_autopilot(&mut self, body: impl Into<BodyRef>) {
        self.send(Edit::SetAutopilot(body, Vec::new()));
    }
}

impl<'a> BodyView<'a> {
    /// The tasks that its autopilot has yet to finish. The first is under way.
    pub fn tasks(self) -> &'a [Task] {
        &self.properties().ship.autopilot.tasks
    }

    /// Why its autopilot gave up its last list of tasks, if it did.
    pub fn task_failure(self) -> Option<&'a FlightError> {
        self.properties().ship.autopilot.failure.as_ref()
    }
}

fn decide(helm: &mut Helm, own: Option<&OwnPilots>) -> Result<Outcome, FlightError> {
    let autopilot = &helm.ship().properties().ship.autopilot;
    let (decision, notes) = match autopilot.tasks.first().ok_or(FlightError::NoBody)? {
        Task::Own(OwnTask { name, parameters }) => {
            let unknown =
                || FlightError::Other("only its own game has that task, through add_pilot".into());
            let decide = own.and_then(|own| own.0.get(&**name)).ok_or_else(unknown)?;
            decide(if autopilot.notes.is_empty() { parameters } else { &autopilot.notes }, helm)?
        }
        task => tasks::decide(task, &autopilot.notes, helm)?,
    };
    Ok(match decision {
        Decision::WakeAt(time) => {
            Outcome::Waits(time.max(helm.gravity().time() + SHORTEST_WAIT), notes)
        }
        Decision::Done => Outcome::Done,
    })
}

/// The edits of one decision, of which the last records it.
fn edits(world: &World, id: BodyId) -> Option<Vec<Edit>> {
    let gravity = world.get_resource::<OrbitalGravity>()?;
    let mut helm = Helm::new(gravity, gravity.body(id)?);
    let outcome = decide(&mut helm, world.get_resource()).unwrap_or_else(|error| {
        helm.edits.clear();
        Outcome::Failed(error)
    });
    helm.send(Edit::NoteProgress(id, TaskProgress(outcome)));
    Some(helm.edits)
}

/// Has each autopilot that is due decide, in the order of their times and then of their craft.
pub(super) fn run(world: &mut World, stamp: Stamp) {
    // A task that only hands its craft new tasks would never let time move.
    let mut turns = BTreeMap::<BodyId, usize>::new();
    while let Some(gravity) = world.get_resource::<OrbitalGravity>()
        && let Some((_, id)) = gravity.engine.next_wake().filter(|wake| wake.0 <= gravity.time())
        && let Some(mut edits) = edits(world, id)
    {
        let fail = |error| Edit::NoteProgress(id, TaskProgress(Outcome::Failed(error)));
        let turn = turns.entry(id).or_default();
        *turn += 1;
        if *turn > MOST_TURNS {
            edits = vec![fail(FlightError::Stuck)];
        }
        let mut gravity = world.resource_mut::<OrbitalGravity>();
        if let Err(error) = edits.into_iter().try_for_each(|edit| gravity.apply_now(stamp, edit)) {
            // It has no task left to fail if one of its own edits has turned it off.
            gravity.apply_now(stamp, fail(FlightError::Other(error.to_string()))).ok();
        }
    }
}
