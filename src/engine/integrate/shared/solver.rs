use fearless_simd::{dispatch, prelude::*};

use super::iteration::Iteration;
use super::pairs::{Member, Pair, Pairs, Pushed, Script};
use crate::engine::forces::{LocalForces, relativity};
use crate::engine::integrate::gauss::{self, Cap, Failure, Iterate};
use crate::engine::model::{Drive, Moment, Step, SystemKind};
use crate::engine::numeric::{CompensatedState, Lanes, Stages, Work, larger, tables};
use crate::engine::topology::{ROOT, World, primaries};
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
    starts: Vec<CompensatedState>,
}

/// Where a step of a group begins.
#[derive(Clone, Copy)]
pub struct SharedStart<'a> {
    pub group: usize,
    pub time: WorldTime,
    /// What is known of its length.
    pub step: Step,
    /// The state of each slot, if they are not those that the world has.
    pub states: Option<&'a [CompensatedState]>,
}

impl SharedStart<'_> {
    /// The start that a group has in the world, unless it has no members.
    pub fn of(world: &World, group: usize) -> Option<Self> {
        let segment = world.step_of(group)?;
        Some(Self { group, time: segment.start, step: segment.step, states: None })
    }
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
                    && second < self.pairs.own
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
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        start: SharedStart,
        seconds: f64,
    ) -> Option<f64> {
        if let Some(frame) = &mut self.pairs.frame {
            frame.read(simd, world, start.group, start.time, seconds);
        }
        self.pairs.fields.turn(world, seconds);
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
        let own = &mut self.iterates[..self.pairs.own];
        let (mut haste, mut smooth) = (0.0, f64::INFINITY);
        for iterate in &*own {
            if start.group == ROOT {
                haste = larger(iterate.haste(), haste);
            } else {
                // Moons are mostly on circles, and a system holds no force but gravity.
                smooth = smooth.min(iterate.wanted_smooth_step(seconds));
            }
        }
        if start.group != ROOT {
            // The barycentre's acceleration is the business of the step around this one.
            let (mut sum, mut total) = (Lanes::zero(simd), 0.0);
            for (iterate, member) in own.iter().zip(members) {
                (sum, total) =
                    (sum + iterate.acceleration.load(simd) * member.gm, total + member.gm);
            }
            for iterate in own {
                (sum * (-1.0 / total)).add_to(simd, &mut iterate.acceleration);
            }
        }
        Some(gauss::wanted_step(haste, seconds).min(smooth))
    }

    /// Loads the attractors and surveys them.
    fn load(&mut self, world: &World, start: SharedStart) -> Survey {
        let (pairs, roster) = (&mut self.pairs, world.members(start.group));
        if start.states.is_none() {
            roster.starts(world, &mut self.starts);
        }
        let states = start.states.unwrap_or(&self.starts);
        pairs.members.clear();
        pairs.pushed.clear();
        for (own, (attractor, &state)) in roster.attractors.iter().zip(states).enumerate() {
            let body = &world.bodies[attractor.index];
            let script = match body.properties.drive {
                Drive::Forces => Script::Free,
                Drive::Rails { parent, conic, .. } => {
                    (world.index(parent).and_then(|at| roster.slot(at)))
                        .map_or(Script::Straight, |parent| Script::Rails { parent, gm: conic.gm() })
                }
                _ => Script::Straight,
            };
            pairs.members.push(Member::new(
                state,
                &states[0],
                attractor,
                attractor.radius(world),
                script,
            ));
            if !body.properties.forces.is_empty()
                && let Some(local) = LocalForces::of(world, attractor.index, &body.segment)
            {
                pairs.members[own].falls = false;
                let primary =
                    primaries::primary(world, attractor.index).and_then(|at| roster.slot(at));
                pairs.pushed.push(Pushed { slot: own, primary, local });
            }
        }
        pairs.own = pairs.members.len();
        match world.system(start.group).zip(world.outside(start.group)) {
            Some((system, outside)) => {
                pairs.frame.get_or_insert_default();
                let centre = &system.segment;
                dispatch!(world.simd, _ => {
                    let moment = Moment::new((start.time - centre.start).span_secs(), centre.seconds());
                    let origin = centre.read(&moment);
                    for source in &outside.near {
                        let theirs = source.segment(world);
                        let state = match theirs.anchor == centre.anchor && !theirs.is_closed() {
                            true => theirs.read(&moment) - origin,
                            false => world.between(theirs, centre, start.time),
                        };
                        pairs.members.push(Member::new(state, &states[0], source, 0.0, Script::Given));
                    }
                });
            }
            None => pairs.frame = None,
        }
        let near = world.outside(start.group).map_or(&[][..], |outside| &outside.near);
        pairs.fields.load(world, roster.attractors.iter().chain(near), start.time);
        pairs.rails.clone_from(&roster.rails);
        pairs.core = world.softening * world.softening;
        pairs.relativity = relativity::strength(world);
        dispatch!(world.simd, _ => self.survey(Cap::new(start.step == Step::Fresh)))
    }

    fn attempt(
        &mut self,
        world: &World,
        start: SharedStart,
        work: &mut Work,
        seconds: f64,
    ) -> Option<f64> {
        work.add(
            world.roster().field_work
                * self.pairs.fields.iter().next().map_or(0, |_| self.pairs.members.len()),
        );
        if !afford_pairs(self.pairs.members.len(), work) {
            return None;
        }
        dispatch!(world.simd, simd => self.solve(simd, world, start, seconds))
    }

    /// Finds a step. There is none once `work` is spent, nor ahead of the world where a locked body has a field.
    pub fn begin(
        &mut self,
        world: &World,
        start: SharedStart,
        work: &mut Work,
    ) -> Result<Option<Step>, Failure> {
        let attractors = &world.members(start.group).attractors;
        if !afford_pairs(attractors.len(), work) {
            return Ok(None);
        }
        let (cap, tightest) = self.load(world, start);
        let (local_cap, rough) = self.pairs.local_limits(start.step == Step::Fresh);
        let around = world.system(start.group).filter(|system| system.kind == SystemKind::Nested);
        let room = around.map_or(WorldTime::MAX, |system| system.segment.end()) - start.time;
        let Pairs { members, fields, .. } = &self.pairs;
        if start.states.is_some() && fields.iter().any(|(_, field)| field.is_locked(world)) {
            return Ok(None);
        }
        let field_cap = fields.cap(|first, second| {
            let (a, b) = (&members[first], &members[second]);
            (a.script == Script::Free || b.script == Script::Free)
                .then(|| (b.start.relative_to(&a.start), a.gm + b.gm))
        });
        let allowed = start.step.allowed(cap.min(local_cap).min(field_cap));
        let found = gauss::find_step(allowed, rough, room, |h| self.attempt(world, start, work, h));
        if found.is_some() && !self.near.is_empty() {
            self.near.retain(|&pair| dispatch!(world.simd, simd => self.pairs.may_touch(simd, pair, &self.iterates)));
        }
        if found.is_some() || work.is_spent() {
            return Ok(found);
        }
        let near = world.outside(start.group).map_or(&[][..], |outside| &outside.near);
        let index = |slot: usize| {
            attractors.get(slot).unwrap_or_else(|| &near[slot - attractors.len()]).index
        };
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
    pub fn redo(
        &mut self,
        world: &World,
        start: SharedStart,
        work: &mut Work,
        seconds: f64,
    ) -> bool {
        self.load(world, start);
        self.attempt(world, start, work, seconds).is_some()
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
    pub fn resurvey(&mut self, world: &World, start: SharedStart, work: &mut Work) {
        self.near.clear();
        if afford_pairs(world.members(start.group).attractors.len(), work) {
            self.load(world, start);
        }
    }
}

/// Counts a pass over all pairs of so many members, and returns whether it may be made.
fn afford_pairs(count: usize, work: &mut Work) -> bool {
    work.add(count.saturating_mul(count + 1) / 4 + 1);
    !work.is_spent()
}
