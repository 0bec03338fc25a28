//! The shared step of many attractors: kick-drift-kick leapfrog at a fixed step.
//!
//! The path inside a step is the cubic Hermite curve through the states at its ends. Its
//! acceleration is linear in time, so it is stored as any other step's polynomial is.

mod broad;
mod choice;
mod forecast;
mod safety;

use core::mem::take;

use bevy::math::DVec3;

pub use choice::Integrator;
pub(super) use choice::{MOST_FOR_GAUSS, Plan};

use self::forecast::{Forecast, Question};
use super::{
    BodyId, CollisionRule, Compensated, CompensatedState, Engine, apply::limits::LARGEST,
    lanes::Stages, record::Drive, segment::Step, tables::NODES,
};
use crate::units::WorldTime;

/// The lists have one item for each slot.
#[derive(Clone, Default)]
pub(super) struct Workspace {
    forecast: Forecast,
    question: Question,
    /// The accelerations at the start of the step, and at its end.
    first: Vec<DVec3>,
    last: Vec<DVec3>,
    ends: Vec<CompensatedState>,
    /// The length of the last step begun.
    seconds: f64,
    broad: broad::Tree,
    /// The bodies that a warning has named, and `None` for one about forces.
    warned: Vec<Option<BodyId>>,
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

/// The stages of the cubic that joins two states.
fn hermite(start: &CompensatedState, end: &CompensatedState, seconds: f64) -> Stages {
    let change = end.relative_to(start);
    let bend = (change.position / seconds - start.velocity.value()) / seconds;
    let mean = change.velocity / seconds;
    let (first, slope) = (bend * 6.0 - mean * 2.0, mean * 6.0 - bend * 12.0);
    let mut stages = Stages::default();
    for (stage, node) in NODES.into_iter().enumerate() {
        stages.set_stage(stage, first + slope * node);
    }
    stages
}

impl Engine {
    pub(super) fn leap_plan(&self) -> Option<Plan> {
        self.state.plan(self.roster().attractors.len())
    }

    /// Computes the shared step that starts now, unless that is done.
    pub(super) fn begin_leap(&mut self, plan: Plan) {
        self.work.add(plan.work(self.roster().attractors.len()) as usize);
        if !self.is_overworked() {
            if self.shared_segment().is_some_and(|segment| segment.length().is_none()) {
                self.leap(plan, true);
            }
            self.find_near_in_leap();
        }
    }

    /// Begins the shared step, or computes again the one that runs. If it is not `patient` and the
    /// forces are still being worked on, it changes nothing and returns false.
    pub(super) fn leap(&mut self, plan: Plan, patient: bool) -> bool {
        let Some(&shared) = self.shared_segment() else { return true };
        let mut space = take(&mut self.leapfrog);
        let step = self.solve_leap(&mut space, plan, shared.start, shared.step, patient);
        if let Some((length, next)) = step {
            let (step, seconds) = (Step::Running { length, next }, length.span_secs());
            if shared.length().is_none() {
                self.steps += 1;
                self.warn_of_leap(&mut space, seconds, shared.step == Step::Fresh);
            }
            space.seconds = seconds;
            for (slot, end) in space.ends.iter().enumerate() {
                let index = self.roster().attractors[slot].index;
                let segment = &mut self.state.bodies[index].segment;
                segment.run(step, seconds, &hermite(&segment.state, end, seconds));
            }
            self.ask_ahead(&mut space, shared.start + length, length);
        }
        self.leapfrog = space;
        step.is_some()
    }

    /// Finds the states at the end of the step, and returns its length and the seconds of the next.
    fn solve_leap(
        &mut self,
        space: &mut Workspace,
        plan: Plan,
        start: WorldTime,
        step: Step,
        patient: bool,
    ) -> Option<(WorldTime, f64)> {
        let attractors = &self.roster().attractors;
        let bodies = || attractors.iter().map(|attractor| &self.state.bodies[attractor.index]);
        let Workspace { forecast, question, first, last, ends, .. } = space;
        (question.method, question.softening) = (plan.method, self.state.softening);
        question.gm.clear();
        question.gm.extend(attractors.iter().map(|attractor| attractor.gm));
        ends.clear();
        ends.extend(bodies().map(|body| body.segment.state));
        question.place(ends.iter().map(|state| state.position));
        forecast.answer(question, first, patient)?;

        let (length, next) = match (step, plan.step) {
            (Step::Running { length, next }, _) => (length, next),
            (_, Some(length)) => (length, length.span_secs()),
            (Step::Proposed(seconds), None) => (WorldTime::from_span_secs(seconds), seconds),
            (Step::Fresh, None) => {
                let seconds = self.automatic_step(first);
                (WorldTime::from_span_secs(seconds), seconds)
            }
        };
        let length = length.max(WorldTime::from_attos(1)).min(WorldTime::MAX - start);
        let seconds = length.span_secs();
        drop_singular(first, seconds);
        self.drift_all(ends, first, start + length, seconds);
        question.place(ends.iter().map(|state| state.position));
        forecast.answer(question, last, patient)?;
        drop_singular(last, seconds);
        for (slot, body) in bodies().enumerate() {
            if body.properties.drive == Drive::Forces {
                let kick = (first[slot] + last[slot]) * (seconds / 2.0);
                ends[slot].velocity = ends[slot].velocity.plus(kick, DVec3::ZERO);
            }
        }
        self.follow_rails(ends, start + length);
        Some((length, next))
    }

    /// Moves the positions of `states` on to the end of a step.
    fn drift_all(
        &self,
        states: &mut [CompensatedState],
        pulls: &[DVec3],
        end: WorldTime,
        seconds: f64,
    ) {
        for ((state, &pull), attractor) in
            states.iter_mut().zip(pulls).zip(&self.roster().attractors)
        {
            let free = self.properties(attractor.index).drive == Drive::Forces;
            state.position = drift(state, if free { pull } else { DVec3::ZERO }, seconds);
        }
        self.follow_rails(states, end);
    }

    fn follow_rails(&self, states: &mut [CompensatedState], time: WorldTime) {
        let roster = self.roster();
        for &[slot, parent] in &roster.rails {
            if let Drive::Rails { conic, since, .. } =
                self.properties(roster.attractors[slot].index).drive
            {
                states[slot] = states[parent] + conic.state_after((time - since).as_secs()).into();
            }
        }
    }

    /// Starts on the forces at the end of the next step, whose positions are known already.
    fn ask_ahead(&self, space: &mut Workspace, start: WorldTime, length: WorldTime) {
        if self.hurried && space.question.is_slow() {
            let mut states = space.ends.clone();
            self.drift_all(&mut states, &space.last, start + length, length.span_secs());
            space.question.place(states.iter().map(|state| state.position));
            space.forecast.ask(&space.question);
        }
    }

    /// Puts the attractors at the very states that the forces of the step's end were found for.
    pub(super) fn land_leap(&mut self) {
        for slot in 0..self.leapfrog.ends.len().min(self.roster().attractors.len()) {
            let index = self.roster().attractors[slot].index;
            self.state.bodies[index].segment.state = self.leapfrog.ends[slot];
        }
    }

    /// Finds the pairs of slots whose bodies may touch in the shared step.
    pub(super) fn find_near_in_leap(&mut self) {
        let (mut tree, mut near) = (take(&mut self.leapfrog.broad), take(&mut self.massive.near));
        let bodies = || self.roster().attractors.iter().map(|a| &self.state.bodies[a.index]);
        let seconds = self
            .shared_segment()
            .and_then(|segment| segment.length())
            .unwrap_or_default()
            .span_secs();
        near.clear();
        let collide = self.state.collisions != CollisionRule::Ignore;
        if collide && bodies().any(|body| body.properties.radius > 0.0) {
            // A motion that all share brings none closer.
            let sum: DVec3 = bodies().map(|body| body.segment.state.velocity.value()).sum();
            let common = sum / bodies().len() as f64;
            let spheres = bodies().map(|body| {
                let drift = (body.segment.state.velocity.value() - common) * (seconds / 2.0);
                let bend = body.segment.bounds.acceleration * seconds * seconds / 2.0;
                (
                    body.segment.state.position.value() + drift,
                    drift.length() + bend + body.properties.radius,
                )
            });
            tree.overlaps(spheres, self.work_left(), &mut near);
        }
        self.work.add(near.len());
        (self.leapfrog.broad, self.massive.near) = (tree, near);
    }

    /// The world seconds that the background gets through in a real one, if it has a step to work on.
    pub(super) fn leap_pace(&self) -> Option<f64> {
        let took = self.leapfrog.forecast.took.filter(|_| self.leap_plan().is_some())?;
        Some(self.leapfrog.seconds / took.as_secs_f64())
    }
}
