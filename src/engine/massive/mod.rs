//! The step that all attractors share.

mod field;
mod solve;

use fearless_simd::{dispatch, prelude::*};

use self::field::{Member, Pair, Pairs, Pushed, Script};
use super::{
    Engine,
    forces::relativity,
    gauss::{self, Cap, Particle},
    record::Drive,
    segment::Step,
    tables,
};
use crate::units::WorldTime;

/// The caps on a step keep two bodies that feel each other from closing to under this share of
/// their distance at its start.
const CLOSEST_SHARE: f64 = 1.0 / 8.0;

/// Buffers kept from step to step, so that none allocates.
#[derive(Clone, Default)]
pub(super) struct Workspace {
    particles: Vec<Particle>,
    pairs: Pairs,
    /// The pairs of slots that may touch in the step.
    pub near: Vec<(usize, usize)>,
}

/// The cap on a step, and the pair of slots that sets it.
type Survey = (f64, Option<(usize, usize)>);

impl Workspace {
    /// Sums the pulls at the start.
    #[inline(always)]
    fn survey(&mut self, mut cap: Cap) -> Survey {
        let mut tightest = None;
        self.near.clear();
        self.particles.resize(self.pairs.members.len(), Particle::default());
        for second in 0..self.pairs.members.len() {
            let (before, rest) = self.pairs.members.split_at_mut(second);
            let b = &mut rest[0];
            for (first, a) in before.iter_mut().enumerate() {
                let mut gap = b.rough - a.rough;
                if gap.position.length_squared() <= a.grain {
                    gap = b.start.relative_to(&a.start);
                }
                let (square, reach) = (gap.position.length_squared(), a.radius + b.radius);
                let gm = Member::binding(first, a, second, b);
                if reach > 0.0
                    && (gm == 0.0
                        || square * CLOSEST_SHARE * CLOSEST_SHARE < reach * reach + self.pairs.core)
                {
                    self.near.push((first, second));
                }
                if gm == 0.0 {
                    continue;
                }
                let inverse_square = 1.0 / (square + self.pairs.core);
                if cap.include(gm, &gap, inverse_square) {
                    tightest = Some((first, second));
                }
                a.feel(b.gm * inverse_square, second);
                b.feel(a.gm * inverse_square, first);
            }
        }
        (cap.seconds(), tightest)
    }

    /// Solves a step, and returns the length that the bodies want for the next.
    #[inline(always)]
    fn attempt<S: Simd>(&mut self, simd: S, seconds: f64) -> Option<f64> {
        self.pairs.sort_by_strength(seconds);
        if !self.pairs.solve(simd, &mut self.particles) {
            return None;
        }
        let Pairs { members, strong, .. } = &self.pairs;
        for Pair { first, second, gap } in strong {
            let bend = self.particles[*second].bend.stage(7) - self.particles[*first].bend.stage(7);
            let last = gap.position + gap.velocity * (tables::NODES[7] * seconds) + bend;
            let inverse_square = 1.0 / (last.length_squared() + self.pairs.core);
            self.particles[*first].end_pull += members[*second].gm * inverse_square;
            self.particles[*second].end_pull += members[*first].gm * inverse_square;
        }
        let mut haste = 0.0;
        for particle in &self.particles {
            haste = gauss::larger(particle.haste(), haste);
        }
        Some(gauss::wanted_step(haste, seconds))
    }
}

impl Engine {
    /// Loads the attractors into the workspace and surveys them.
    fn survey_attractors(&mut self, fresh: bool) -> Survey {
        let mut pairs = core::mem::take(&mut self.massive.pairs);
        let roster = self.roster();
        let slot = |id| roster.slot(self.state.index(id)?);
        pairs.members.clear();
        pairs.pushed.clear();
        let origin = self.shared_segment().map(|segment| segment.state).unwrap_or_default();
        for (own, attractor) in roster.attractors.iter().enumerate() {
            let body = &self.state.bodies[attractor.index];
            let script = match body.properties.drive {
                Drive::Forces => Script::Free,
                Drive::Rails { parent, conic, .. } => slot(parent)
                    .map_or(Script::Straight, |parent| Script::Rails { parent, gm: conic.gm() }),
                _ => Script::Straight,
            };
            pairs.members.push(Member::new(
                body.segment.state,
                &origin,
                attractor,
                body.properties.radius,
                script,
            ));
            if !body.properties.forces.is_empty()
                && let Some(local) = self.local_forces(attractor.index)
            {
                pairs.members[own].falls = false;
                pairs.pushed.push(Pushed {
                    slot: own,
                    primary: self.primary(body.properties.id).and_then(slot),
                    local,
                });
            }
        }
        pairs.rails.clone_from(&roster.rails);
        pairs.core = self.state.softening * self.state.softening;
        pairs.relativity =
            relativity::inverse_c_squared(self.state.units).filter(|_| self.state.relativity);
        self.massive.pairs = pairs;
        dispatch!(self.simd, _ => self.massive.survey(Cap::new(fresh)))
    }

    /// The pairs of slots that may touch in the shared step, by the radii that they have now.
    pub(super) fn near_attractors(&self) -> impl Iterator<Item = (usize, usize)> {
        self.massive.near.iter().copied()
    }

    /// Finds those pairs again, after an edit that cut no step.
    pub(super) fn resurvey_attractors(&mut self) {
        if self.leap_plan().is_some() {
            self.find_near_in_leap();
        } else if self.afford_pairs() {
            self.survey_attractors(false);
        }
    }

    /// Counts a pass over all pairs, and returns whether it may be made.
    fn afford_pairs(&mut self) -> bool {
        let count = self.roster().attractors.len();
        self.work.add(count.saturating_mul(count + 1) / 4 + 1);
        !self.is_overworked()
    }

    fn attempt_shared_step(&mut self, seconds: f64) -> Option<f64> {
        if !self.afford_pairs() {
            return None;
        }
        dispatch!(self.simd, simd => self.massive.attempt(simd, seconds))
    }

    fn keep_shared_step(&mut self, step: Step, length: WorldTime) {
        let seconds = length.span_secs();
        for slot in 0..self.massive.particles.len() {
            let index = self.roster().attractors[slot].index;
            self.state.bodies[index].segment.run(
                step,
                seconds,
                &self.massive.particles[slot].acceleration,
            );
        }
    }

    /// Computes the shared step that starts now. What makes every step fail is dealt with first.
    pub(super) fn begin_shared_step(&mut self) {
        if let Some(plan) = self.leap_plan() {
            return self.begin_leap(plan);
        }
        while let Some(step) = self.shared_segment().map(|segment| segment.step)
            && self.afford_pairs()
        {
            let fresh = step == Step::Fresh;
            let (cap, tightest) = self.survey_attractors(fresh);
            let (local_cap, rough) = self.massive.pairs.local_limits(fresh);
            let room = WorldTime::MAX - self.state.now;
            let allowed = step.allowed(cap.min(local_cap));
            if let Some((length, next)) =
                gauss::find_step(allowed, rough, room, |h| self.attempt_shared_step(h))
            {
                self.steps += 1;
                return self.keep_shared_step(Step::Running { length, next }, length);
            } else if self.is_overworked() {
                return;
            }
            let index = |slot: usize| self.roster().attractors[slot].index;
            match (self.massive.pairs.suspect(&self.massive.particles), tightest) {
                (Some(slot), _) if cap > gauss::GRAVITY_IS_TAME => {
                    let index = index(slot);
                    self.cut_all();
                    self.drop_local_forces(index);
                }
                (_, tightest) => {
                    // A lone body under gravity alone cannot fail, so there is a pair.
                    let (first, second) = tightest.unwrap_or((0, 1));
                    let (rider, carrier) = self.massive.pairs.rider_and_carrier(first, second);
                    self.collapse(index(rider), index(carrier));
                }
            }
        }
    }

    /// Computes the polynomial of the shared step in progress again. Returns whether it converged.
    pub(super) fn redo_shared_step(&mut self, step: Step, length: WorldTime) -> bool {
        if let Some(plan) = self.leap_plan() {
            return self.leap(plan, true);
        }
        self.survey_attractors(false);
        let converged = self.attempt_shared_step(length.span_secs()).is_some();
        self.keep_shared_step(step, length);
        converged
    }
}
