//! Bodies, forces and the integrator, with no ECS in them.
//!
//! Games reach the engine through [`OrbitalGravity`](crate::gravity::OrbitalGravity). The types
//! here are the values that pass in and out: edits, descriptions of bodies, and reports.
//!
//! The integrator takes its own steps in world time, and each step leaves a polynomial from which
//! any moment inside it is read. Bodies that attract share one step. Every other body takes its
//! own steps, nested in that one and relative to its primary.

mod advance;
mod ahead;
mod apply;
mod body;
mod compensated;
mod conserved;
mod controls;
mod craft;
mod crowd;
mod edit;
mod events;
mod forces;
mod gauss;
mod guess;
mod hierarchy;
mod history;
mod lanes;
mod leapfrog;
mod ledger;
mod local_frame;
mod massive;
mod motion;
mod read;
mod record;
mod restart;
mod segment;
mod state;
pub(crate) mod swarm;
mod tables;
#[cfg(test)]
mod tests;
mod trouble;
mod work;

use std::{cmp::Reverse, collections::BinaryHeap};

use fearless_simd::Level;

pub use body::{BodyId, BodyMass, BodySpec, Motion, Placement};
pub use edit::{Edit, EditError};
pub use events::{CollisionRule, EventKind, Watch};
pub use forces::{Atmosphere, Force, ForceInput, NamedForce, Oblateness};
pub use leapfrog::Integrator;
pub use ledger::{Conservation, Unmeasured};
pub use local_frame::LocalState;
pub use swarm::{Belt, Particles, SwarmSpec};
pub use trouble::Trouble;

pub(crate) use advance::Progress;
pub(crate) use ahead::Ahead;
pub(crate) use compensated::{Compensated, CompensatedState};
pub(crate) use events::Event;
pub(crate) use forces::ForceLibrary;
pub(crate) use lanes::Lanes;
pub(crate) use local_frame::FrameAxes;
pub(crate) use record::{Attitude, Body, Properties};
pub(crate) use segment::Segment;
pub(crate) use state::{State, StateError, hash};
pub(crate) use swarm::{Projection, Shape, Swarm, SwarmMotion};

/// The records of a [`State`], for the stored format to convert.
pub(crate) mod model {
    pub(crate) use super::{
        Attitude, Body, Compensated, CompensatedState, Properties, Segment, State, Swarm,
        apply::limits::LONGEST_LIST,
        controls::{Burn, Controls},
        events::Finding,
        record::Drive,
        segment::Step,
        swarm::{Block, Progress as SwarmProgress, Recipe},
    };
}

/// A [`State`] with everything derived from it that it takes to run on.
#[derive(Clone)]
pub(crate) struct Engine {
    state: State,
    pub library: ForceLibrary,
    simd: Level,
    roster: hierarchy::Roll,
    spheres: hierarchy::Spheres,
    /// The ends of the steps in progress, and the events found in them.
    queue: BinaryHeap<Reverse<advance::Due>>,
    alarms: controls::Alarms,
    waiting: advance::Waiting,
    massive: massive::Workspace,
    leapfrog: leapfrog::Workspace,
    /// Whether it stops short of a step that the background is still working on, instead of waiting.
    pub hurried: bool,
    /// Lent out while a step is computed.
    craft: Option<Box<craft::Workspace>>,
    swarms: swarm::Workspace,
    foresight: craft::Foresight,
    /// One for each body, by index, while any craft has a radius.
    outlines: Vec<craft::Outline>,
    history: history::History,
    ledger: ledger::Ledger,
    troubles: Vec<Trouble>,
    events: Vec<Event>,
    steps: u64,
    work: work::Work,
}

impl Default for Engine {
    fn default() -> Self {
        Self {
            state: State::default(),
            simd: Level::try_detect().unwrap_or(Level::baseline()),
            roster: hierarchy::Roll::default(),
            spheres: hierarchy::Spheres::default(),
            queue: BinaryHeap::new(),
            waiting: advance::Waiting::default(),
            massive: massive::Workspace::default(),
            leapfrog: leapfrog::Workspace::default(),
            hurried: false,
            craft: None,
            swarms: swarm::Workspace::default(),
            outlines: Vec::new(),
            foresight: craft::Foresight::default(),
            library: ForceLibrary::default(),
            alarms: controls::Alarms::default(),
            events: Vec::new(),
            history: history::History::default(),
            ledger: ledger::Ledger::default(),
            troubles: Vec::new(),
            steps: 0,
            work: work::Work::default(),
        }
    }
}
