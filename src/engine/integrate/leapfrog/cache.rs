//! The forces at the ends of steps: kept from one step for the next, and found ahead of time.
//!
//! Forces are used only for exactly the masses and positions that they were found for, so when
//! and on which thread they were found cannot change a bit.

use core::time::Duration;
use std::sync::{Arc, Mutex};

use bevy::{math::DVec3, platform::time::Instant};

use crate::engine::nbody::{Method, Solver};
use crate::engine::numeric::{Background, Compensated, IS_SLICED};

/// Below this many bodies the forces take under a millisecond, and are found on the spot.
const FEWEST_FOR_BACKGROUND: usize = 2048;

/// All that the forces depend on.
#[derive(Clone, PartialEq)]
pub struct Question {
    pub method: Method,
    pub softening: f64,
    pub gm: Vec<f64>,
    positions: Vec<DVec3>,
}

impl Default for Question {
    fn default() -> Self {
        Self { method: Method::Direct, softening: 0.0, gm: Vec::new(), positions: Vec::new() }
    }
}

impl Question {
    pub fn place(&mut self, positions: impl Iterator<Item = Compensated>) {
        self.positions.clear();
        self.positions.extend(positions.map(Compensated::value));
    }

    pub fn is_slow(&self) -> bool {
        self.gm.len() >= FEWEST_FOR_BACKGROUND
    }

    fn solve(&self, solver: &Mutex<Solver>, out: &mut Vec<DVec3>) {
        out.resize(self.gm.len(), DVec3::ZERO);
        // A copy of the engine, or work that is no longer wanted, may be using the buffers.
        let (mut shared, mut spare) = (solver.try_lock().ok(), Solver::default());
        let solver = shared.as_deref_mut().unwrap_or(&mut spare);
        solver.accelerations(self.method, self.softening, &self.positions, &self.gm, out);
    }

    /// Copies another question without allocating.
    fn copy(&mut self, other: &Self) {
        (self.method, self.softening) = (other.method, other.softening);
        self.gm.clone_from(&other.gm);
        self.positions.clone_from(&other.positions);
    }
}

/// Accelerations, and the time that they took.
type Answer = Background<(Vec<DVec3>, Duration)>;

#[derive(Clone, Default)]
pub struct ForceCache {
    solver: Arc<Mutex<Solver>>,
    /// The last question answered.
    known: (Question, Vec<DVec3>),
    asked: Option<(Arc<Question>, Answer)>,
    /// How long the background took over the last answer.
    pub took: Option<Duration>,
}

impl ForceCache {
    /// Starts on a question in the background, in place of any other.
    pub fn ask(&mut self, question: &Question) {
        let (question, solver) = (Arc::new(question.clone()), self.solver.clone());
        let own = question.clone();
        let (mut started, mut out, mut slices, mut buffers) =
            (None, Vec::new(), 0.., Solver::default());
        let answer = Background::spawn(move || {
            let started = *started.get_or_insert_with(Instant::now);
            if IS_SLICED {
                out.resize(own.gm.len(), DVec3::ZERO);
                let (how, bodies) =
                    ((own.method, own.softening), (&own.positions[..], &own.gm[..]));
                buffers.slice(slices.next()?, how, bodies, &mut out).then_some(())?;
            } else {
                own.solve(&solver, &mut out);
            }
            Some((core::mem::take(&mut out), started.elapsed()))
        });
        self.asked = Some((question, answer));
    }

    /// Gives the accelerations, or `None` if it is not `patient` and they are left to the background.
    pub fn answer(
        &mut self,
        question: &Question,
        out: &mut Vec<DVec3>,
        patient: bool,
    ) -> Option<()> {
        let waits = patient || !question.is_slow();
        if self.known.0 != *question {
            match self.asked.take_if(|asked| *asked.0 == *question) {
                Some((_, answer)) if waits || answer.is_ready() => {
                    let (accelerations, took) = answer.get();
                    self.known.1.clone_from(accelerations);
                    self.took = Some(*took);
                }
                None if waits => {
                    question.solve(&self.solver, &mut self.known.1);
                    self.took.take_if(|_| !question.is_slow());
                }
                Some(asked) => {
                    self.asked = Some(asked);
                    return None;
                }
                None => {
                    self.ask(question);
                    return None;
                }
            }
            self.known.0.copy(question);
        }
        out.clone_from(&self.known.1);
        Some(())
    }
}
