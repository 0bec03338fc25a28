//! The forces among the attractors at the stages of a step.

use fearless_simd::{f64x8, prelude::*};

use super::{fields::Fields, frame::Frame};
use crate::engine::forces::LocalForces;
use crate::engine::forces::relativity::{self, Mover};
use crate::engine::integrate::gauss::{self, Iterate};
use crate::engine::model::Figure;
use crate::engine::numeric::tables::{self, Row};
use crate::engine::numeric::{CompensatedState, Lanes, Stages, inverse_cube, lanes};
use crate::engine::topology::Attractor;
use crate::orbit::StateVector;

/// A pair closer than this share of its distance from the first member needs extended precision.
const GRAIN: f64 = 1e-8;

/// The attractors as *members*, one for each slot, and the forces between them.
#[derive(Clone, Default)]
pub struct Pairs {
    pub members: Vec<Member>,
    /// How many of them belong to the group. The rest are near outsiders, whose paths are given.
    pub own: usize,
    /// The frame, if the group is a nested system.
    pub frame: Option<Frame>,
    /// The pairs that are computed in every round that moves them.
    pub strong: Vec<Pair>,
    /// The slots of each body on rails and of its parent, parents first.
    pub rails: Vec<[usize; 2]>,
    pub pushed: Vec<Pushed>,
    pub fields: Fields,
    /// `1/c²`, if relativity is on.
    pub relativity: Option<f64>,
    /// The square of the softening.
    pub core: f64,
    pub seconds: f64,
    /// Each member's stages, from the first member's straight line.
    places: Vec<Stages>,
    /// Each member's velocity and potential, for relativity.
    movers: Vec<(Stages, Row)>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub start: CompensatedState,
    /// The start relative to the first member's, which is precise enough for all but close pairs.
    pub rough: StateVector,
    /// The square of the distance below which `rough` is too coarse.
    pub grain: f64,
    pub gm: f64,
    pub radius: f64,
    /// The sum of the pulls on it at the start.
    pub pull: f64,
    /// The strongest single pull on it, and whose it is.
    strongest: (f64, usize),
    figure: Option<Figure>,
    pub script: Script,
    /// Whether gravity alone moves it.
    pub falls: bool,
}

/// What moves a member: forces, nothing, a conic around the member in another slot, or the step of
/// another group.
#[derive(Clone, Copy, PartialEq)]
pub enum Script {
    Free,
    Straight,
    Rails { parent: usize, gm: f64 },
    Given,
}

#[derive(Clone, Copy)]
pub struct Pair {
    pub first: usize,
    pub second: usize,
    /// The second relative to the first, at the start.
    pub gap: StateVector,
}

/// A member under one of the game's forces.
#[derive(Clone)]
pub struct Pushed {
    pub slot: usize,
    pub primary: Option<usize>,
    pub local: LocalForces,
}

impl Member {
    #[inline]
    pub fn new(
        start: CompensatedState,
        origin: &CompensatedState,
        attractor: &Attractor,
        radius: f64,
        script: Script,
    ) -> Self {
        let (Attractor { gm, figure, .. }, rough) = (*attractor, start.relative_to(origin));
        Self {
            start,
            rough,
            grain: rough.position.length_squared() * (GRAIN * GRAIN),
            gm,
            radius,
            pull: f64::MIN_POSITIVE,
            strongest: (0.0, usize::MAX),
            figure,
            script,
            falls: script == Script::Free,
        }
    }

    /// What the bulges of the two add to the pull on this member of a unit `GM` of another.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn bulges<S: Simd>(&self, simd: S, other: &Self, offset: Lanes<S>) -> Option<Lanes<S>> {
        match (&self.figure, &other.figure) {
            (None, None) => None,
            (Some(figure), None) | (None, Some(figure)) => Some(figure.pull(simd, offset)),
            (Some(own), Some(theirs)) => Some(own.pull(simd, offset) + theirs.pull(simd, offset)),
        }
    }

    /// The `GM` that bends the path of one of two members around the other, or zero if neither
    /// heeds the other.
    #[inline(always)]
    pub fn binding(first: usize, a: &Self, second: usize, b: &Self) -> f64 {
        match (a.script, b.script) {
            (Script::Free, _) | (_, Script::Free) => a.gm + b.gm,
            (Script::Rails { parent, gm }, _) if parent == second => gm,
            (_, Script::Rails { parent, gm }) if parent == first => gm,
            _ => 0.0,
        }
    }

    #[inline(always)]
    pub fn feel(&mut self, pull: f64, from: usize) {
        self.pull += pull;
        if pull > self.strongest.0 {
            self.strongest = (pull, from);
        }
    }
}

impl Pairs {
    /// Lists the strong pairs of a step of `seconds`, in order.
    #[inline(always)]
    pub fn sort_by_strength(&mut self, seconds: f64) {
        self.seconds = seconds;
        self.strong.clear();
        for (first, a) in self.members.iter().enumerate() {
            for (second, b) in self.members.iter().enumerate().skip(first + 1) {
                let square = b.rough.position.distance_squared(a.rough.position);
                // A body's main pull shapes its path, however slowly.
                let main = (a.strongest.1 == second || b.strongest.1 == first) && second < self.own;
                let felt = a.script == Script::Free || b.script == Script::Free;
                if felt
                    && (main || square <= a.grain || !gauss::is_weak(a.gm + b.gm, square, seconds))
                {
                    self.strong.push(Pair { first, second, gap: b.start.relative_to(&a.start) });
                }
            }
        }
    }

    /// The cap that the game's forces put on the step, and their [`LocalForces::rough_step`].
    pub fn local_limits(&self, fresh: bool) -> (f64, f64) {
        self.pushed.iter().fold((f64::INFINITY, 0.0), |(cap, rough), Pushed { local, .. }| {
            (cap.min(local.cap(StateVector::default(), 0.0, fresh)), local.rough_step().max(rough))
        })
    }

    /// The slot whose own forces most likely made the last attempt fail, if any has such forces.
    pub fn suspect(&self, iterates: &[Iterate]) -> Option<usize> {
        let excess = |slot: usize| iterates[slot].pull - self.members[slot].pull;
        self.pushed
            .iter()
            .map(|pushed| pushed.slot)
            .max_by(|&a, &b| excess(a).total_cmp(&excess(b)))
    }

    /// Which of two members that have met is to ride on the other.
    pub fn rider_and_carrier(&self, first: usize, second: usize) -> (usize, usize) {
        let (a, b) = (&self.members[first], &self.members[second]);
        let first_rides = match (a.script, b.script) {
            (Script::Free, Script::Free) => a.gm < b.gm,
            (Script::Rails { parent, .. }, _) if parent == second => true,
            (_, Script::Rails { parent, .. }) if parent == first => false,
            (script, _) => script == Script::Free,
        };
        if first_rides { (first, second) } else { (second, first) }
    }

    /// The second body from the first. Their common motion never enters it, so a tight pair stays
    /// precise however fast or far away it is.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn offset<S: Simd>(
        &self,
        simd: S,
        first: usize,
        second: usize,
        all: &[Iterate],
    ) -> Lanes<S> {
        let gap = self.members[second].start.relative_to(&self.members[first].start);
        let bend = all[second].bend.load(simd) - all[first].bend.load(simd);
        Lanes::line(gap.position, gap.velocity, lanes::row(simd, &tables::NODES) * self.seconds)
            + bend
    }

    /// False only if two members stay apart in the step that has been solved.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn may_touch<S: Simd>(
        &self,
        simd: S,
        (first, second): (usize, usize),
        all: &[Iterate],
    ) -> bool {
        /// Every moment of a step is within this share of it from a stage.
        const BETWEEN_STAGES: f64 = 0.1;
        let (a, b) = (&self.members[first], &self.members[second]);
        let size = |stage| {
            (all[first].acceleration.stage(stage) - all[second].acceleration.stage(stage))
                .abs()
                .element_sum()
        };
        // A step is too short for the acceleration to double between these stages.
        let gain = 2.0 * size(0).max(size(4)).max(size(7)) * self.seconds;
        let speed = b.rough.velocity.distance(a.rough.velocity) + gain;
        let reach = a.radius + b.radius + BETWEEN_STAGES * self.seconds * speed;
        let offset = self.offset(simd, first, second, all);
        !offset.dot(offset).simd_gt(reach * reach).all_true()
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn add_relativity<S: Simd>(
        &mut self,
        simd: S,
        iterates: &mut [Iterate],
        inverse_c_squared: f64,
    ) {
        let gaining = lanes::scaled(simd, &tables::STAGE_VELOCITY, self.seconds);
        let (count, one) = (self.members.len(), f64x8::splat(simd, 1.0));
        self.movers.clear();
        let potential = self.frame.as_ref().map(|frame| frame.tide.potential()).unwrap_or_default();
        self.movers.resize(count, (Stages::default(), potential));
        for first in 0..count {
            let mut start = Lanes::splat(simd, self.members[first].start.velocity.value());
            if let Some(frame) = &self.frame {
                start = start
                    + Lanes::splat(simd, frame.velocity)
                    + frame.acceleration.weigh_lanes(&gaining);
            }
            (start + iterates[first].acceleration.weigh_lanes(&gaining))
                .store(&mut self.movers[first].0);
            for second in first + 1..count {
                let offset = self.offset(simd, first, second, iterates);
                let inverse = one / offset.dot(offset).sqrt();
                for (on, by) in [(first, second), (second, first)] {
                    let potential = &mut self.movers[on].1;
                    (lanes::row(simd, potential) + inverse * self.members[by].gm)
                        .store_array(potential);
                }
            }
        }
        for first in 0..self.own {
            let a = self.mover(simd, first, iterates);
            for second in first + 1..count {
                let b = self.mover(simd, second, iterates);
                let offset = self.offset(simd, first, second, iterates);
                let inverse = one / offset.dot(offset).sqrt();
                let on_first = relativity::pair(offset, inverse, &a, &b);
                let on_second = relativity::pair(offset * -1.0, inverse, &b, &a);
                (on_first * (self.members[second].gm * inverse_c_squared))
                    .add_to(simd, &mut iterates[first].weak);
                (on_second * (self.members[first].gm * inverse_c_squared))
                    .add_to(simd, &mut iterates[second].weak);
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn mover<S: Simd>(&self, simd: S, slot: usize, iterates: &[Iterate]) -> Mover<S> {
        let (velocity, potential) = &self.movers[slot];
        let mut acceleration = iterates[slot].acceleration.load(simd);
        if let Some(frame) = &self.frame {
            acceleration = acceleration + frame.acceleration.load(simd);
        }
        Mover {
            velocity: velocity.load(simd),
            acceleration,
            potential: lanes::row(simd, potential),
        }
    }

    /// Adds the game's forces to a member's [`Iterate::sum`].
    pub fn add_push(&self, Pushed { slot, primary, local }: &Pushed, iterates: &mut [Iterate]) {
        let states =
            |slot: usize| iterates[slot].states(self.members[slot].start.value(), self.seconds);
        let (world, primary) = (states(*slot), primary.map(states).unwrap_or_default());
        let relative = core::array::from_fn(|stage| world[stage] - primary[stage]);
        let Iterate { sum, pull, .. } = &mut iterates[*slot];
        // Against the largest force of all rounds, one that diverged would pass for settled.
        *pull = self.members[*slot].pull;
        local.add(self.seconds, &relative, &primary, true, sum, pull);
    }

    /// Finds each [`Iterate::weak`]. The first round's is never final, so it is rough, and leaves
    /// out relativity, which needs the accelerations of an earlier one.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn find_weak<S: Simd>(&mut self, simd: S, iterates: &mut [Iterate], is_first: bool) {
        let times = lanes::row(simd, &tables::NODES) * self.seconds;
        let count = self.members.len();
        self.places.resize(count, Stages::default());
        let (members, places, iterates) =
            (&self.members[..], &mut self.places[..count], &mut iterates[..count]);
        for slot in 0..count {
            let StateVector { position, velocity } = members[slot].rough;
            (Lanes::line(position, velocity, times) + iterates[slot].bend.load(simd))
                .store(&mut places[slot]);
            // What all members feel alike is taken off in the end, so any origin serves the tide.
            let mut weak = Lanes::zero(simd);
            if let Some(frame) = &self.frame {
                weak =
                    frame.tide.pull(simd, places[slot].load(simd)) - frame.acceleration.load(simd);
            }
            weak.store(&mut iterates[slot].weak);
        }
        let oblate = members.iter().any(|member| member.figure.is_some());
        let mut strong = self.strong.as_slice();
        for (first, a) in members.iter().enumerate() {
            let (place, mut sum) = (places[first].load(simd), iterates[first].weak.load(simd));
            for (second, b) in members.iter().enumerate().skip(first + 1) {
                if let [next, rest @ ..] = strong
                    && (next.first, next.second) == (first, second)
                {
                    strong = rest;
                } else if a.script == Script::Free || b.script == Script::Free {
                    let offset = places[second].load(simd) - place;
                    let square = offset.softened_square(self.core);
                    let mut pull = offset.times(if is_first {
                        inverse_cube::rough(square)
                    } else {
                        inverse_cube::double(square)
                    });
                    if oblate && let Some(bulges) = a.bulges(simd, b, offset) {
                        pull = pull + bulges;
                    }
                    pull = self.fields.add(simd, pull, [first, second], offset, a.gm + b.gm);
                    sum = sum + pull * b.gm;
                    (pull * -a.gm).add_to(simd, &mut iterates[second].weak);
                }
            }
            sum.store(&mut iterates[first].weak);
        }
        if let Some(inverse_c_squared) = self.relativity.filter(|_| !is_first) {
            self.add_relativity(simd, iterates, inverse_c_squared);
        }
    }
}
