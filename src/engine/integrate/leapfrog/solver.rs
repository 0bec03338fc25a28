use bevy::math::DVec3;

use super::Plan;
use super::cache::{ForceCache, Question};
use super::step_length::{Warnings, automatic_step};
use crate::engine::model::limits::LARGEST;
use crate::engine::model::{Step, hermite};

use crate::engine::numeric::{Compensated, CompensatedState, Stages};
use crate::engine::reports::Trouble;
use crate::engine::topology::{ROOT, World};
use crate::units::WorldTime;

/// The lists have one item for each slot.
#[derive(Clone, Default)]
pub struct Leapfrog {
    cache: ForceCache,
    question: Question,
    /// The accelerations at the start of the step, and at its end.
    first: Vec<DVec3>,
    last: Vec<DVec3>,
    ends: Vec<CompensatedState>,
    /// The length of the last step begun, or zero before the first.
    seconds: f64,
    warnings: Warnings,
}

impl Leapfrog {
    /// Finds the shared step that starts now, with any warnings about it, or computes the running
    /// one again. If it is not `patient` and the forces are still being worked on, there is none.
    pub fn leap(
        &mut self,
        world: &World,
        plan: Plan,
        patient: bool,
    ) -> Option<(Step, Vec<Trouble>)> {
        let shared = world.step_of(ROOT)?;
        let (length, next) = self.solve(world, plan, shared.start, shared.step, patient)?;
        self.seconds = length.span_secs();
        let (pulls, fresh) = ([&*self.first, &*self.last], shared.step == Step::Fresh);
        let is_new = shared.length().is_none();
        let warnings = is_new.then(|| self.warnings.about(world, pulls, self.seconds, fresh));
        Some((Step::Running { length, next }, warnings.unwrap_or_default()))
    }

    /// Finds the states at the end of the step, and returns its length and the seconds of the next.
    fn solve(
        &mut self,
        world: &World,
        plan: Plan,
        start: WorldTime,
        step: Step,
        patient: bool,
    ) -> Option<(WorldTime, f64)> {
        let attractors = &world.members(ROOT).attractors;

        let Self { cache, question, first, last, ends, .. } = self;
        (question.method, question.softening) = (plan.method, world.softening);
        question.gm.clear();
        question.gm.extend(attractors.iter().map(|attractor| attractor.gm));
        world.members(ROOT).starts(world, ends);
        question.place(ends.iter().map(|state| state.position));
        cache.answer(question, first, patient)?;

        let (length, next) = match (step, plan.step) {
            (Step::Running { length, next }, _) => (length, next),
            (_, Some(length)) => (length, length.span_secs()),
            (Step::Proposed(seconds), None) => (WorldTime::from_span_secs(seconds), seconds),
            (Step::Fresh, None) => {
                let seconds = automatic_step(world, first);
                (WorldTime::from_span_secs(seconds), seconds)
            }
        };
        let length = length.max(WorldTime::from_attos(1)).min(WorldTime::MAX - start);
        let seconds = length.span_secs();
        drop_singular(first, seconds);
        drift_all(world, ends, first, start + length, seconds);
        question.place(ends.iter().map(|state| state.position));
        cache.answer(question, last, patient)?;
        drop_singular(last, seconds);
        for (slot, &is_free) in world.members(ROOT).are_free.iter().enumerate() {
            if is_free {
                let kick = (first[slot] + last[slot]) * (seconds / 2.0);
                ends[slot].velocity = ends[slot].velocity.plus(kick, DVec3::ZERO);
            }
        }
        world.members(ROOT).follow_rails(world, ends, start + length);
        Some((length, next))
    }

    /// A slot's accelerations at the stages of the step last solved, which began at `start`.
    pub fn acceleration(&self, slot: usize, start: &CompensatedState) -> Stages {
        hermite(start, &self.ends[slot], self.seconds)
    }

    /// The very states that the forces at the end of the step were found for.
    pub fn ends(&self) -> &[CompensatedState] {
        &self.ends
    }

    /// Sets the background to work on the forces at the end of the step after the running one,
    /// whose positions are known already.
    pub fn ask_ahead(&mut self, world: &World) {
        if let Some(shared) = world.step_of(ROOT).filter(|_| self.question.is_slow()) {
            let (mut states, length) = (self.ends.clone(), shared.length().unwrap_or_default());
            drift_all(world, &mut states, &self.last, shared.end() + length, self.seconds);
            self.question.place(states.iter().map(|state| state.position));
            self.cache.ask(&self.question);
        }
    }

    /// The world seconds that the background gets through in a real one, if it has a step to work on.
    pub fn pace(&self, world: &World) -> Option<f64> {
        let took = self.cache.took.filter(|_| self.seconds > 0.0 && Plan::of(world).is_some())?;
        Some(self.seconds / took.as_secs_f64())
    }
}

fn drift(state: &CompensatedState, acceleration: DVec3, seconds: f64) -> Compensated {
    state
        .position
        .plus((state.velocity.value() + acceleration * (seconds / 2.0)) * seconds, DVec3::ZERO)
}

/// Drops each pull that would change a speed by more than any edit may in this time. Only bodies
/// all but on one point have one, and it would fling them past what a save or an `f64` holds.
fn drop_singular(pulls: &mut [DVec3], seconds: f64) {
    let most = DVec3::splat(LARGEST / seconds);
    pulls
        .iter_mut()
        .filter(|pull| !pull.abs().cmple(most).all())
        .for_each(|pull| *pull = DVec3::ZERO);
}

/// Moves the positions of `states` on to the end of a step.
fn drift_all(
    world: &World,
    states: &mut [CompensatedState],
    pulls: &[DVec3],
    end: WorldTime,
    seconds: f64,
) {
    for ((state, &pull), &free) in states.iter_mut().zip(pulls).zip(&world.members(ROOT).are_free) {
        state.position = drift(state, if free { pull } else { DVec3::ZERO }, seconds);
    }
    world.members(ROOT).follow_rails(world, states, end);
}
