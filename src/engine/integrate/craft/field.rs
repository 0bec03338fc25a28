//! The forces on one craft at the stages of its step, read from the attractors' segments.

use fearless_simd::{f64x8, prelude::*};

use super::{stiff, tracks::Tracks};
use crate::engine::forces::{Drag, LocalForces, TurnedField, relativity};
use crate::engine::integrate::gauss::{self, Cap, Iterate};
use crate::engine::integrate::guess;
use crate::engine::model::{Drive, Figure, Moment, Segment};
use crate::engine::numeric::{CompensatedState, Lanes, Separation, Stages, lanes, tables};
use crate::engine::topology::{Attractor, Sky, World};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Iteration ends when a round shifts the stages by less than this share of `pull × h²`.
const CONVERGED: f64 = 2e-15;
/// An attractor is *faint* if its pull is within this share of all pulls when it is computed just
/// once, with the attractor on a straight line and the craft on its first guess.
const FAINT: f64 = 3e-14;
/// The share of the pulls by which that guess is taken to be wrong, as it is by Earth's bulge.
const GUESS_ERROR: f64 = 1e-3;

/// The forces on one craft. The buffers are kept from step to step, so that no step allocates.
#[derive(Clone, Default)]
pub struct Field {
    /// Each attractor relative to the craft, at the start of its step.
    pub gaps: Vec<StateVector>,
    /// A bound on the acceleration of each.
    pub bounds: Vec<f64>,
    tracks: Tracks,
    /// The sum of their pulls there.
    pub pull: f64,
    /// The slot of the strongest.
    strongest: usize,
    iterate: Iterate,
    strong: Vec<Source>,
    weak: Vec<Source>,
    /// One for each attractor.
    separations: Vec<Separation>,
    /// The slots of the faint ones.
    faint: Vec<usize>,
    /// The gravity fields within its reach.
    uneven: Vec<Uneven>,
}

#[derive(Clone, Copy)]
struct Source {
    /// The attractor's offset from the craft's straight line.
    offset: Stages,
    gm: f64,
    figure: Option<Figure>,
}

/// The gravity field of the attractor in a slot.
#[derive(Clone)]
struct Uneven {
    slot: usize,
    field: TurnedField,
    gm: f64,
    /// The craft's straight line from the attractor.
    line: Stages,
    /// Whether it is computed in every round.
    is_strong: bool,
}

/// Adds the pulls of the strong fields, or of the others, to `sum`.
#[cfg_attr(not(unoptimised), inline(always))]
fn add_uneven<S: Simd>(
    simd: S,
    mut sum: Lanes<S>,
    all: &[Uneven],
    strong: bool,
    bend: &Stages,
) -> Lanes<S> {
    for Uneven { field, gm, line, is_strong, .. } in all {
        if *is_strong == strong {
            let mut offset = *line;
            bend.load(simd).add_to(simd, &mut offset);
            sum = sum + field.pull(simd, &offset, *gm).load(simd) * *gm;
        }
    }
    sum
}

/// The world as one craft's step sees it.
pub struct Surroundings<'a> {
    pub world: &'a World,
    pub sky: &'a Sky,
    /// Whether the sky is one shared step, with no body on rails and no tide from outside.
    is_plain: bool,
    pub attractors: &'a [Attractor],
    pub craft: &'a Segment,
    /// The slot of the body whose frame the craft moves in.
    pub anchor: Option<usize>,
    /// On rails, the `GM` of the conic. The anchor is then all that the craft feels.
    pub rails: Option<f64>,
    /// Whether it feels the bulges of what pulls it.
    pub has_bulges: bool,
    /// `1/c²`, if relativity is on.
    pub relativity: Option<f64>,
    /// The square of the softening that it feels.
    pub core: f64,
    pub local: Option<LocalForces>,
    /// Seconds from the start of the shared step to that of the craft's.
    pub since: f64,
    /// Seconds in the shared step.
    pub length: f64,
}

impl<'a> Surroundings<'a> {
    /// The surroundings of the body with this index, in the step of `segment`.
    #[inline]
    pub fn new(
        world: &'a World,
        index: usize,
        segment: &'a Segment,
        local: Option<LocalForces>,
    ) -> Self {
        Self::under(world, world.sky(index, segment), index, segment, local)
    }

    /// The same under a given sky.
    #[inline]
    pub fn under(
        world: &'a World,
        sky: &'a Sky,
        index: usize,
        segment: &'a Segment,
        local: Option<LocalForces>,
    ) -> Self {
        let (body, group) = (&world.bodies[index], sky.innermost().group);
        let roster = world.members(group);
        let shared = roster.step(world).unwrap_or(segment);
        let rails = if let Drive::Rails { conic, .. } = body.properties.drive {
            Some(conic.gm())
        } else {
            None
        };
        Self {
            world,
            sky,
            is_plain: sky.levels.len() == 1
                && roster.rails.is_empty()
                && world.outside(group).is_none(),
            attractors: &sky.attractors,
            craft: segment,
            anchor: segment.anchor.and_then(|id| sky.slot(world.index(id)?)),
            rails,
            has_bulges: rails.is_none() || body.properties.is_patched(),
            core: if rails.is_none() { world.softening * world.softening } else { 0.0 },
            relativity: relativity::strength(world).filter(|_| rails.is_none()),
            local,
            since: (segment.start - shared.start).span_secs(),
            length: shared.length().map_or(1.0, WorldTime::span_secs),
        }
    }

    #[inline(always)]
    fn segment(&self, slot: usize) -> &Segment {
        self.attractors[slot].segment(self.world)
    }

    /// The anchor in world space at the stages, if a force asks for that.
    fn anchor_states(&self, local: &LocalForces, seconds: f64) -> [StateVector; 8] {
        let Some(slot) = self.anchor.filter(|_| local.needs_world()) else {
            return Default::default();
        };
        if !self.is_plain {
            let time = |node: f64| self.craft.start + WorldTime::from_span_secs(node * seconds);
            return tables::NODES
                .map(|node| self.world.place(self.segment(slot), None, time(node)).value());
        }
        let moment = |node: f64| Moment::new(self.since + node * seconds, self.length);
        tables::NODES.map(|node| self.segment(slot).read(&moment(node)).value())
    }

    /// The local forces and their drag, if that is stiff in a step of `seconds`.
    #[inline(always)]
    fn stiff(&self, pull: f64, seconds: f64) -> Option<(&LocalForces, Drag)> {
        let local = self.local.as_ref()?;
        Some((local, local.stiff_drag(self.craft.state.value(), pull, seconds)?))
    }

    /// The `GM` that the craft feels from a slot.
    #[inline(always)]
    fn gm(&self, slot: usize) -> Option<f64> {
        match self.rails {
            None => Some(self.attractors[slot].gm).filter(|&gm| gm > 0.0),
            rails => rails.filter(|_| self.anchor == Some(slot)),
        }
    }
}

#[cfg_attr(not(unoptimised), inline(always))]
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
#[cfg_attr(not(unoptimised), inline(always))]
fn relativistic<S: Simd>(
    simd: S,
    around: &Surroundings,
    craft: &Iterate,
    gm: f64,
    seconds: f64,
) -> Lanes<S> {
    let StateVector { position, velocity } = around.craft.state.value();
    let times = lanes::row(simd, &tables::NODES) * seconds;
    let offset = (Lanes::line(position, velocity, times) + craft.bend.load(simd)) * -1.0;
    let gaining = lanes::scaled(simd, &tables::STAGE_VELOCITY, seconds);
    let velocity = Lanes::splat(simd, velocity) + craft.acceleration.weigh_lanes(&gaining);
    relativity::around_primary(simd, offset, velocity, gm)
}

impl Field {
    /// The stage accelerations of the last attempt.
    pub fn acceleration(&self) -> &Stages {
        &self.iterate.acceleration
    }

    /// Finds each attractor relative to the craft at the start.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn locate<S: Simd>(&mut self, simd: S, around: &Surroundings) {
        if !around.is_plain {
            self.gaps.clear();
            self.tracks.locate(around.world, around.sky, around.craft.start, &mut self.bounds);
            let origin = around.anchor.map(|slot| *self.tracks.start(slot)).unwrap_or_default();
            let gap =
                |slot| self.tracks.start(slot).relative_to(&origin) - around.craft.state.value();
            return self.gaps.extend((0..around.attractors.len()).map(gap));
        }
        let ephemeris = around.world.ephemeris(around.sky.innermost().group);
        let place = (around.anchor.map(|slot| around.segment(slot)), around.craft.state.value());
        ephemeris.read(simd, &Moment::new(around.since, around.length), place, &mut self.gaps);
        self.bounds.clone_from(&ephemeris.bounds);
    }

    /// Sums the pulls at the start. Returns the cap on the step and the slot that sets it.
    pub fn survey(&mut self, around: &Surroundings, mut cap: Cap) -> (f64, Option<usize>) {
        let (mut sum, mut strongest, mut tightest) = (f64::MIN_POSITIVE, (0.0, usize::MAX), None);
        for (slot, gap) in self.gaps.iter().enumerate() {
            let Some(gm) = around.gm(slot) else { continue };
            let inverse_square = 1.0 / (gap.position.length_squared() + around.core);
            if cap.include(gm, gap, inverse_square) {
                tightest = Some(slot);
            }
            let pull = gm * inverse_square;
            sum += pull;
            if pull > strongest.0 {
                strongest = (pull, slot);
            }
        }
        (self.pull, self.strongest) = (sum, strongest.1);
        let mut seconds = cap.seconds();
        self.uneven.clear();
        for (slot, attractor) in around.attractors.iter().enumerate() {
            if attractor.has_field
                && let Some(gm) = around.gm(slot).filter(|_| around.has_bulges)
                && let Some(field) = TurnedField::of(around.world, attractor, around.craft.start)
                && field.reaches(self.gaps[slot].position)
            {
                seconds = seconds.min(field.cap(self.gaps[slot], gm));
                self.uneven.push(Uneven {
                    slot,
                    field,
                    gm,
                    line: Stages::default(),
                    is_strong: false,
                });
            }
        }
        if !around.is_plain && around.rails.is_none() {
            seconds = seconds.min(self.tracks.cap(around.world, around.sky, &self.gaps, self.pull));
        }
        if let Some(system) = around.world.system(around.sky.levels[0].group) {
            // It sees nothing outside this system, so it must not get far in one step.
            let own = around.world.place(around.craft, Some(system.centre()), around.craft.start);
            seconds = seconds.min(0.5 * system.size.extent / own.velocity.value().length());
        }
        (seconds, tightest)
    }

    /// Whether the pull of a slot with this `GM` need be computed only once; see [`FAINT`].
    #[inline(always)]
    fn is_faint(&self, around: &Surroundings, slot: usize, gm: f64, seconds: f64) -> bool {
        let unsteady =
            GUESS_ERROR * self.pull + around.anchor.map_or(0.0, |anchor| self.bounds[anchor]);
        let square = self.gaps[slot].position.length_squared() + around.core;
        let reach = gm * (seconds * seconds / (FAINT * self.pull)) * (unsteady + self.bounds[slot]);
        Some(slot) != around.anchor
            && slot != self.strongest
            && reach * reach < square * square * square
    }

    /// Reads the tracks of the attractors that are not faint. Returns the anchor's bend, and the
    /// tide from beyond the sky less the anchor's acceleration.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn read_tracks<S: Simd>(
        &mut self,
        simd: S,
        around: &Surroundings,
        path: Lanes<S>,
        seconds: f64,
    ) -> [Lanes<S>; 2] {
        let (world, sky, start) = (around.world, around.sky, around.craft.start);
        for slot in 0..self.gaps.len() {
            if around.gm(slot).is_some_and(|gm| !self.is_faint(around, slot, gm, seconds)) {
                self.tracks.want(sky, slot);
            }
        }
        self.tracks.find_bends(simd, world, sky, start, seconds);
        let Some(anchor) = around.anchor else { return [Lanes::zero(simd); 2] };
        let (bend, top) = (self.tracks.bend(simd, anchor), sky.levels[0].group);
        if around.rails.is_some() {
            return [bend, Lanes::zero(simd)];
        }
        let mut fixed = self.tracks.acceleration(simd, (world, sky), anchor, start, seconds) * -1.0;
        if let Some((system, outside)) = world.system(top).zip(world.outside(top)) {
            let StateVector { position, velocity } = self.tracks.start(anchor).value();
            let line = Lanes::line(position, velocity, lanes::row(simd, &tables::NODES) * seconds);
            fixed = fixed
                + outside
                    .tide(simd, &system.segment, start, seconds)
                    .pull(simd, line + bend + path);
        }
        [bend, fixed]
    }

    /// Reads the attractors at the stages of a step of `seconds`, and makes the first guess. Returns
    /// what no round changes: the pull of the faint ones, less the anchor's acceleration.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn gather<S: Simd>(&mut self, simd: S, around: &Surroundings, seconds: f64) -> Lanes<S> {
        self.strong.clear();
        self.weak.clear();
        self.faint.clear();
        self.separations.resize(self.gaps.len(), Separation::default());
        let own_times = lanes::row(simd, &tables::NODES) * seconds;
        let times = own_times + around.since;
        let theta = times * (1.0 / around.length);
        let bending = lanes::dense(simd, &tables::DENSE_POSITION, theta, times * times);
        let start = around.craft.state.value();
        let line = Lanes::line(start.position, start.velocity, own_times);
        let (mut origin, mut origin_bend) = (CompensatedState::default(), Lanes::zero(simd));
        let mut fixed = Lanes::zero(simd);
        if let Some(slot) = around.anchor.filter(|_| around.is_plain) {
            let segment = around.segment(slot);
            (origin, origin_bend) = (segment.state, segment.stages().weigh_lanes(&bending));
            if around.rails.is_none() {
                let minus = f64x8::splat(simd, -1.0);
                let weights = lanes::dense(simd, &tables::DENSE_ACCELERATION, theta, minus);
                fixed = segment.stages().weigh_lanes(&weights);
            }
        }
        // The anchor shapes the path relative to itself, even where another pulls harder.
        let main = around.anchor.unwrap_or(self.strongest);
        let mut guess = Lanes::zero(simd);
        if let Some(gap) = self.gaps.get(main)
            && let Some(gm) = around.gm(main).filter(|_| around.core == 0.0)
            && around.stiff(self.pull, seconds).is_none()
        {
            guess = guess::conic_bend(simd, gm, gap, seconds) * -1.0;
        }
        guess.store(&mut self.iterate.bend);
        self.iterate.end_pull = 0.0;

        if !around.is_plain {
            [origin_bend, fixed] = self.read_tracks(simd, around, line + guess, seconds);
        }
        for slot in 0..self.gaps.len() {
            let near = self.gaps[slot];
            let (Some(gm), segment) = (around.gm(slot), around.segment(slot)) else { continue };
            let square = near.position.length_squared() + around.core;
            let minor = slot != main && slot != self.strongest;
            if self.is_faint(around, slot, gm, seconds) {
                let offset = Lanes::line(near.position, near.velocity, own_times) - guess;
                self.separations[slot].set(offset, around.core);
                self.faint.push(slot);
                self.lay_field(around, slot, offset + guess, seconds, false);
                self.iterate.end_pull += gm / square;
                continue;
            }
            let mut offset = Lanes::zero(simd) - line;
            if Some(slot) != around.anchor && !around.is_plain {
                let bend = self.tracks.bend(simd, slot) - origin_bend;
                offset = Lanes::line(near.position, near.velocity, own_times) + bend;
            } else if Some(slot) != around.anchor {
                let gap = segment.state.relative_to(&origin);
                let bend = segment.stages().weigh_lanes(&bending) - origin_bend;
                offset = Lanes::line(gap.position, gap.velocity, times) + bend - line;
            }
            let figure = around.attractors[slot].figure.filter(|_| around.has_bulges);
            let mut source = Source { offset: Stages::default(), gm, figure };
            offset.store(&mut source.offset);
            let is_weak = minor && gauss::is_weak(gm, square, seconds);
            self.lay_field(around, slot, offset, seconds, !is_weak);
            if is_weak {
                self.weak.push(source);
            } else {
                self.strong.push(source);
            }
        }
        for &slot in &self.faint {
            fixed = fixed + self.separations[slot].pull(simd, around.attractors[slot].gm);
        }
        for &slot in &self.faint {
            if let Attractor { gm, figure: Some(figure), .. } = &around.attractors[slot] {
                fixed = fixed + figure.pull(simd, self.separations[slot].offset.load(simd)) * *gm;
            }
        }
        fixed
    }

    /// Readies the gravity field of a slot, if it has one, given its offset from the craft's straight line.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn lay_field<S: Simd>(
        &mut self,
        around: &Surroundings,
        slot: usize,
        offset: Lanes<S>,
        seconds: f64,
        is_strong: bool,
    ) {
        if let Some(uneven) = self.uneven.iter_mut().find(|it| it.slot == slot) {
            (offset * -1.0).store(&mut uneven.line);
            uneven.field.turn(around.world, seconds);
            uneven.is_strong = is_strong;
        }
    }

    /// Finds the stage accelerations. Returns whether they converged.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn solve<S: Simd>(&mut self, simd: S, around: &Surroundings, seconds: f64) -> bool {
        let fixed = self.gather(simd, around, seconds);
        let pushed =
            around.local.as_ref().map(|local| (local, around.anchor_states(local, seconds)));
        let (start, stiff) = (around.craft.state.value(), around.stiff(self.pull, seconds));
        let squared = seconds * seconds;
        let bending = lanes::scaled(simd, &tables::STAGE_POSITION, squared);
        let craft = &mut self.iterate;
        craft.pull = self.pull;
        Lanes::zero(simd).store(&mut craft.acceleration);
        let (mut shift, mut weak_is_final) = (f64::INFINITY, false);
        for round in 0..gauss::MOST_ROUNDS {
            let refresh = !weak_is_final && (round == 0 || shift < gauss::NEARLY_SETTLED);
            if refresh {
                let mut weak = fixed + pull(simd, &self.weak, &craft.bend, around.core);
                if let (Some(inverse_c_squared), Some(anchor)) = (around.relativity, around.anchor)
                {
                    let gm = around.attractors[anchor].gm;
                    weak =
                        weak + relativistic(simd, around, craft, gm, seconds) * inverse_c_squared;
                }
                add_uneven(simd, weak, &self.uneven, false, &craft.bend).store(&mut craft.weak);
            }
            let gravity =
                craft.weak.load(simd) + pull(simd, &self.strong, &craft.bend, around.core);
            let gravity = add_uneven(simd, gravity, &self.uneven, true, &craft.bend);
            let mut settled = CONVERGED;
            if let Some((local, anchor_states)) = &pushed {
                gravity.store(&mut craft.sum);
                // Against the largest force of all rounds, one that diverged would pass for settled.
                craft.pull = self.pull;
                let states = craft.states(start, seconds);
                local.add(
                    seconds,
                    &states,
                    anchor_states,
                    stiff.is_none(),
                    &mut craft.sum,
                    &mut craft.pull,
                );
                if let Some((local, drag)) = &stiff {
                    let largest = stiff::improve(
                        (local, drag),
                        start,
                        seconds,
                        &craft.sum,
                        &mut craft.acceleration,
                    );
                    craft.pull = craft.pull.max(largest);
                } else {
                    craft.acceleration = craft.sum;
                }
                if let Some(drag) = &local.drag {
                    let noise = drag
                        .noise(start, local.mass_after(0.0))
                        .max(drag.noise(states[7], local.mass_after(seconds)));
                    settled = (settled * (1.0 + noise / craft.pull)).min(gauss::SETTLED);
                }
            } else {
                gravity.store(&mut craft.acceleration);
            }
            shift = craft.rebend(&bending) / craft.pull / squared;
            weak_is_final |= refresh && round > 0 && shift < gauss::SETTLED;
            if weak_is_final && shift < settled {
                return craft.acceleration.is_finite(simd);
            }
        }
        false
    }

    /// Solves a step, and returns the length that the craft wants for the next.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn attempt<S: Simd>(
        &mut self,
        simd: S,
        around: &Surroundings,
        seconds: f64,
    ) -> Option<f64> {
        if !self.solve(simd, around, seconds) {
            return None;
        }
        let craft = &mut self.iterate;
        for source in self.strong.iter().chain(&self.weak) {
            craft.end_pull += source.gm
                / (source.offset.stage(7).distance_squared(craft.bend.stage(7)) + around.core);
        }
        if around.local.is_none() {
            return Some(craft.wanted_smooth_step(seconds));
        }
        let wanted = gauss::wanted_step(craft.haste(), seconds);
        Some(around.stiff(self.pull, seconds).map_or(wanted, |(_, drag)| {
            let end = craft.states(around.craft.state.value(), seconds)[7];
            wanted.min(stiff::wanted_step(&craft.acceleration, seconds, drag.speed_tolerance(end)))
        }))
    }
}
