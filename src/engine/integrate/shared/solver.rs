use fearless_simd::{dispatch, prelude::*};

use super::iteration::Iteration;
use super::pairs::{Member, Pair, Pairs, Pushed, Script};
use crate::engine::forces::{LocalForces, relativity};
use crate::engine::integrate::gauss::{self, Cap, Failure, Iterate};
use crate::engine::model::{Drive, Step};
use crate::engine::numeric::{Stages, Work, larger, tables};
use crate::engine::topology::World;
use crate::units::WorldTime;

/// The caps on a step keep two bodies that feel each other from closing to under this share of
/// their distance at its start.
const CLOSEST_SHARE: f64 = 1.0 / 8.0;

/// Its buffers are kept from step to step, so that no step allocates.
#[derive(Clone, Default)]
pub struct SharedSolver {
    iterates: Vec<Iterate>,
    pairs: Pairs,
    iteration: Iteration,
    /// The pairs of slots that may touch in the step.
    near: Vec<(usize, usize)>,
}

/// The cap on a step, and the pair of slots that sets it.
type Survey = (f64, Option<(usize, usize)>);

impl SharedSolver {
    /// Sums the pulls at the start.
    #[inline(always)]
    fn survey(&mut self, mut cap: Cap) -> Survey {
        let mut tightest = None;
        self.near.clear();
        self.iterates.resize(self.pairs.members.len(), Iterate::default());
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
    fn solve<S: Simd>(&mut self, simd: S, seconds: f64) -> Option<f64> {
        self.pairs.sort_by_strength(seconds);
        if !self.iteration.solve(simd, &mut self.pairs, &mut self.iterates) {
            return None;
        }
        let Pairs { members, strong, .. } = &self.pairs;
        for Pair { first, second, gap } in strong {
            let bend = self.iterates[*second].bend.stage(7) - self.iterates[*first].bend.stage(7);
            let last = gap.position + gap.velocity * (tables::NODES[7] * seconds) + bend;
            let inverse_square = 1.0 / (last.length_squared() + self.pairs.core);
            self.iterates[*first].end_pull += members[*second].gm * inverse_square;
            self.iterates[*second].end_pull += members[*first].gm * inverse_square;
        }
        let mut haste = 0.0;
        for iterate in &self.iterates {
            haste = larger(iterate.haste(), haste);
        }
        Some(gauss::wanted_step(haste, seconds))
    }

    /// Loads the attractors and surveys them.
    fn load(&mut self, world: &World, fresh: bool) -> Survey {
        let (pairs, roster) = (&mut self.pairs, world.roster());
        let slot = |id| roster.slot(world.index(id)?);
        pairs.members.clear();
        pairs.pushed.clear();
        let origin = world.shared_segment().map(|segment| segment.state).unwrap_or_default();
        for (own, attractor) in roster.attractors.iter().enumerate() {
            let body = &world.bodies[attractor.index];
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
                && let Some(local) = LocalForces::of(world, attractor.index, &body.segment)
            {
                pairs.members[own].falls = false;
                pairs.pushed.push(Pushed {
                    slot: own,
                    primary: world.primary(body.properties.id).and_then(slot),
                    local,
                });
            }
        }
        pairs.rails.clone_from(&roster.rails);
        pairs.core = world.softening * world.softening;
        pairs.relativity = relativity::strength(world);
        dispatch!(world.simd, _ => self.survey(Cap::new(fresh)))
    }

    fn attempt(&mut self, world: &World, work: &mut Work, seconds: f64) -> Option<f64> {
        if !afford_pairs(world, work) {
            return None;
        }
        dispatch!(world.simd, simd => self.solve(simd, seconds))
    }

    /// Finds the step that starts now. There is none without attractors, or once `work` is spent.
    pub fn begin(&mut self, world: &World, work: &mut Work) -> Result<Option<Step>, Failure> {
        let last = world.shared_segment().map(|segment| segment.step);
        let Some(last) = last.filter(|_| afford_pairs(world, work)) else { return Ok(None) };
        let (cap, tightest) = self.load(world, last == Step::Fresh);
        let (local_cap, rough) = self.pairs.local_limits(last == Step::Fresh);
        let (allowed, room) = (last.allowed(cap.min(local_cap)), WorldTime::MAX - world.now);
        let found = gauss::find_step(allowed, rough, room, |h| self.attempt(world, work, h));
        if found.is_some() || work.is_spent() {
            return Ok(found);
        }
        let index = |slot: usize| world.roster().attractors[slot].index;
        Err(match self.pairs.suspect(&self.iterates) {
            Some(slot) if cap > gauss::GRAVITY_IS_TAME => Failure::Runaway(index(slot)),
            _ => {
                // A lone body under gravity alone cannot fail, so there is a pair.
                let (first, second) = tightest.unwrap_or((0, 1));
                let (rider, carrier) = self.pairs.rider_and_carrier(first, second);
                Failure::Collapsed { body: index(rider), onto: index(carrier) }
            }
        })
    }

    /// Computes a step in progress again. Returns whether it converged.
    pub fn redo(&mut self, world: &World, work: &mut Work, seconds: f64) -> bool {
        self.load(world, false);
        self.attempt(world, work, seconds).is_some()
    }

    /// A slot's accelerations at the stages of the step last solved.
    pub fn acceleration(&self, slot: usize) -> &Stages {
        &self.iterates[slot].acceleration
    }

    /// The pairs of slots that may touch in the step.
    pub fn near(&self) -> &[(usize, usize)] {
        &self.near
    }

    /// Finds [`Self::near`] again, after an edit that cut no step.
    pub fn resurvey(&mut self, world: &World, work: &mut Work) {
        if afford_pairs(world, work) {
            self.load(world, false);
        }
    }
}

/// Counts a pass over all pairs, and returns whether it may be made.
fn afford_pairs(world: &World, work: &mut Work) -> bool {
    let count = world.roster().attractors.len();
    work.add(count.saturating_mul(count + 1) / 4 + 1);
    !work.is_spent()
}
