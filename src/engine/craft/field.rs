//! The forces on one craft at the stages of its step, read from the attractors' polynomials.

use fearless_simd::{f64x8, prelude::*};

use crate::{
    engine::{
        Body, CompensatedState, Segment,
        forces::{Figure, Local, relativity, stage_states},
        gauss::{self, Cap, Particle},
        guess,
        hierarchy::Attractor,
        lanes::{self, Lanes, Separation, Stages},
        segment::Moment,
        tables,
    },
    orbit::StateVector,
};

/// Iteration ends when a round shifts the stages by less than this share of `pull × h²`.
const CONVERGED: f64 = 2e-15;
/// An attractor is *faint* if its pull is within this share of all pulls when it is computed just
/// once, with the attractor on a straight line and the craft on its first guess.
const FAINT: f64 = 3e-14;
/// The share of the pulls by which that guess is taken to be wrong, as it is by Earth's bulge.
const GUESS_ERROR: f64 = 1e-3;

/// Buffers kept from step to step, so that none allocates.
#[derive(Clone, Default)]
pub(in crate::engine) struct Workspace {
    /// Each attractor relative to the craft, at the start of its step.
    pub(super) gaps: Vec<StateVector>,
    /// The sum of their pulls there.
    pub(super) pull: f64,
    /// The slot of the strongest.
    strongest: usize,
    particle: Particle,
    strong: Vec<Source>,
    weak: Vec<Source>,
    /// One for each attractor.
    separations: Vec<Separation>,
    /// The slots of the faint ones.
    faint: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Source {
    /// The attractor's offset from the craft's straight line.
    offset: Stages,
    gm: f64,
    figure: Option<Figure>,
}

/// The world as one craft's step sees it.
pub(super) struct Sky<'a> {
    pub bodies: &'a [Body],
    pub attractors: &'a [Attractor],
    pub craft: &'a Segment,
    /// The slot of the body whose frame the craft moves in.
    pub anchor: Option<usize>,
    /// On rails, the `GM` of the conic. The anchor is then all that the craft feels.
    pub rails: Option<f64>,
    /// `1/c²`, if relativity is on.
    pub relativity: Option<f64>,
    /// The square of the softening that it feels.
    pub core: f64,
    pub local: Option<Local>,
    /// Seconds from the start of the shared step to that of the craft's.
    pub since: f64,
    /// Seconds in the shared step.
    pub length: f64,
}

impl Sky<'_> {
    #[inline(always)]
    fn segment(&self, slot: usize) -> &Segment {
        &self.bodies[self.attractors[slot].index].segment
    }

    /// The anchor in world space at the stages, if a force asks for that.
    fn anchor_states(&self, local: &Local, seconds: f64) -> [StateVector; 8] {
        let Some(slot) = self.anchor.filter(|_| local.needs_world()) else {
            return Default::default();
        };
        let moment = |node: f64| Moment::new(self.since + node * seconds, self.length);
        tables::NODES.map(|node| self.segment(slot).read(&moment(node)).value())
    }

    /// The `GM` that the craft feels from a slot.
    #[inline(always)]
    fn gm(&self, slot: usize) -> Option<f64> {
        match self.rails {
            None => Some(self.attractors[slot].gm),
            rails => rails.filter(|_| self.anchor == Some(slot)),
        }
    }
}

#[inline(always)]
fn pull<S: Simd>(simd: S, sources: &[Source], bend: &Stages, core: f64) -> Lanes<S> {
    let mut sum = Lanes::zero(simd);
    for source in sources {
        let offset = source.offset.load(simd) - bend.load(simd);
        sum = sum + offset.times(offset.inverse_cube(core) * source.gm);
    }
    for source in sources {
        if let Some(figure) = &source.figure {
            sum = sum + figure.pull(simd, source.offset.load(simd) - bend.load(simd)) * source.gm;
        }
    }
    sum
}

/// `c²` times what relativity adds around an anchor with this `GM`.
#[inline(always)]
fn relativistic<S: Simd>(simd: S, sky: &Sky, craft: &Particle, gm: f64, seconds: f64) -> Lanes<S> {
    let StateVector { position, velocity } = sky.craft.state.value();
    let times = lanes::row(simd, &tables::NODES) * seconds;
    let offset = (Lanes::line(position, velocity, times) + craft.bend.load(simd)) * -1.0;
    let gaining = lanes::scaled(simd, &tables::STAGE_VELOCITY, seconds);
    let velocity = Lanes::splat(simd, velocity) + craft.acceleration.weigh_lanes(&gaining);
    relativity::around_primary(simd, offset, velocity, gm)
}

impl Workspace {
    /// The stage accelerations of the last attempt.
    pub(super) fn acceleration(&self) -> &Stages {
        &self.particle.acceleration
    }

    /// Finds each attractor relative to the craft at the start.
    #[inline(always)]
    pub(super) fn locate(&mut self, sky: &Sky) {
        self.gaps.clear();
        let moment = Moment::new(sky.since, sky.length);
        let (origin, origin_bend) = match sky.anchor {
            Some(slot) => (sky.segment(slot).state, moment.bend(&sky.segment(slot).acceleration)),
            None => Default::default(),
        };
        for slot in 0..sky.attractors.len() {
            let segment = sky.segment(slot);
            let (gap, bend) =
                (segment.state.relative_to(&origin), moment.bend(&segment.acceleration));
            let from_anchor = StateVector::new(
                gap.position + gap.velocity * sky.since + (bend.0 - origin_bend.0),
                gap.velocity + (bend.1 - origin_bend.1),
            );
            self.gaps.push(from_anchor - sky.craft.state.value());
        }
    }

    /// Sums the pulls at the start. Returns the cap on the step and the slot that sets it.
    pub(super) fn survey(&mut self, sky: &Sky, mut cap: Cap) -> (f64, Option<usize>) {
        let (mut strongest, mut tightest) = (0.0, None);
        self.strongest = usize::MAX;
        self.pull = f64::MIN_POSITIVE;
        for (slot, gap) in self.gaps.iter().enumerate() {
            let Some(gm) = sky.gm(slot) else { continue };
            let inverse_square = 1.0 / (gap.position.length_squared() + sky.core);
            if cap.include(gm, gap, inverse_square) {
                tightest = Some(slot);
            }
            let pull = gm * inverse_square;
            self.pull += pull;
            if pull > strongest {
                (strongest, self.strongest) = (pull, slot);
            }
        }
        (cap.seconds(), tightest)
    }

    /// Reads the attractors at the stages of a step of `seconds`, and makes the first guess. Returns
    /// what no round changes: the pull of the faint ones, less the anchor's acceleration.
    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, sky: &Sky, seconds: f64) -> Lanes<S> {
        self.strong.clear();
        self.weak.clear();
        self.faint.clear();
        self.separations.resize(self.gaps.len(), Separation::default());
        let own_times = lanes::row(simd, &tables::NODES) * seconds;
        let times = own_times + sky.since;
        let theta = times * (1.0 / sky.length);
        let bending = lanes::dense(simd, &tables::DENSE_POSITION, theta, times * times);
        let start = sky.craft.state.value();
        let line = Lanes::line(start.position, start.velocity, own_times);
        let (mut origin, mut origin_bend) = (CompensatedState::default(), Lanes::zero(simd));
        let (mut fixed, mut unsteady) = (Lanes::zero(simd), GUESS_ERROR * self.pull);
        if let Some(segment) = sky.anchor.map(|slot| sky.segment(slot)) {
            (origin, origin_bend) = (segment.state, segment.acceleration.weigh_lanes(&bending));
            unsteady += segment.bounds.acceleration;
            if sky.rails.is_none() {
                let minus = f64x8::splat(simd, -1.0);
                let weights = lanes::dense(simd, &tables::DENSE_ACCELERATION, theta, minus);
                fixed = segment.acceleration.weigh_lanes(&weights);
            }
        }
        // The anchor shapes the path relative to itself, even where another pulls harder.
        let main = sky.anchor.unwrap_or(self.strongest);
        let mut guess = Lanes::zero(simd);
        if let Some(gap) = self.gaps.get(main)
            && let Some(gm) = sky.gm(main).filter(|_| sky.core == 0.0)
        {
            guess = guess::conic_bend(simd, gm, gap, seconds) * -1.0;
        }
        guess.store(&mut self.particle.bend);
        self.particle.end_pull = 0.0;

        let faintness = seconds * seconds / (FAINT * self.pull);
        for (slot, near) in self.gaps.iter().enumerate() {
            let (Some(gm), segment) = (sky.gm(slot), sky.segment(slot)) else { continue };
            let square = near.position.length_squared() + sky.core;
            let minor = slot != main && slot != self.strongest;
            let reach = gm * faintness * (unsteady + segment.bounds.acceleration);
            if minor && reach * reach < square * square * square {
                let offset = Lanes::line(near.position, near.velocity, own_times) - guess;
                self.separations[slot].set(offset, sky.core);
                self.faint.push(slot);
                self.particle.end_pull += gm / square;
                continue;
            }
            let mut offset = Lanes::zero(simd) - line;
            if Some(slot) != sky.anchor {
                let gap = segment.state.relative_to(&origin);
                let bend = segment.acceleration.weigh_lanes(&bending) - origin_bend;
                offset = Lanes::line(gap.position, gap.velocity, times) + bend - line;
            }
            let figure = sky.attractors[slot].figure.filter(|_| sky.rails.is_none());
            let mut source = Source { offset: Stages::default(), gm, figure };
            offset.store(&mut source.offset);
            if minor && gauss::is_weak(gm, square, seconds) {
                self.weak.push(source);
            } else {
                self.strong.push(source);
            }
        }
        for &slot in &self.faint {
            fixed = fixed + self.separations[slot].pull(simd, sky.attractors[slot].gm);
        }
        for &slot in &self.faint {
            if let Attractor { gm, figure: Some(figure), .. } = &sky.attractors[slot] {
                fixed = fixed + figure.pull(simd, self.separations[slot].offset.load(simd)) * *gm;
            }
        }
        fixed
    }

    /// Finds the stage accelerations. Returns whether they converged.
    #[inline(always)]
    fn solve<S: Simd>(&mut self, simd: S, sky: &Sky, seconds: f64) -> bool {
        let fixed = self.gather(simd, sky, seconds);
        let pushed = sky.local.as_ref().map(|local| (local, sky.anchor_states(local, seconds)));
        let squared = seconds * seconds;
        let bending = lanes::scaled(simd, &tables::STAGE_POSITION, squared);
        let craft = &mut self.particle;
        craft.pull = self.pull;
        Lanes::zero(simd).store(&mut craft.acceleration);
        let (mut shift, mut weak_is_final) = (f64::INFINITY, false);
        for round in 0..gauss::MOST_ROUNDS {
            let refresh = !weak_is_final && (round == 0 || shift < gauss::NEARLY_SETTLED);
            if refresh {
                let mut weak = fixed + pull(simd, &self.weak, &craft.bend, sky.core);
                if let (Some(inverse_c_squared), Some(anchor)) = (sky.relativity, sky.anchor) {
                    let gm = sky.attractors[anchor].gm;
                    weak = weak + relativistic(simd, sky, craft, gm, seconds) * inverse_c_squared;
                }
                weak.store(&mut craft.weak);
            }
            let gravity = craft.weak.load(simd) + pull(simd, &self.strong, &craft.bend, sky.core);
            if let Some((local, anchor_states)) = &pushed {
                gravity.store(&mut craft.sum);
                let states = stage_states(sky.craft.state.value(), craft, seconds);
                local.add(seconds, &states, anchor_states, craft);
                craft.acceleration = craft.sum;
            } else {
                gravity.store(&mut craft.acceleration);
            }
            shift = craft.rebend(&bending) / craft.pull / squared;
            weak_is_final |= refresh && round > 0 && shift < gauss::SETTLED;
            if weak_is_final && shift < CONVERGED {
                return craft.acceleration.is_finite(simd);
            }
        }
        false
    }

    /// Solves a step, and returns the length that the craft wants for the next.
    #[inline(always)]
    pub(super) fn attempt<S: Simd>(&mut self, simd: S, sky: &Sky, seconds: f64) -> Option<f64> {
        if !self.solve(simd, sky, seconds) {
            return None;
        }
        let craft = &mut self.particle;
        for source in self.strong.iter().chain(&self.weak) {
            craft.end_pull += source.gm
                / (source.offset.stage(7).distance_squared(craft.bend.stage(7)) + sky.core);
        }
        Some(match sky.local {
            None => craft.wanted_smooth_step(seconds),
            Some(_) => gauss::wanted_step(craft.haste(), seconds),
        })
    }
}
