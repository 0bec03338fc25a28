//! The iteration of the shared step, which computes again only what is still changing.
//!
//! Each body counts how far its stages have shifted over the rounds, and a strong pair is computed
//! again only when its two have shifted by enough to matter. The outer planets thus rest after
//! two rounds while the Moon takes eight. The step has converged when no pair is due.

use fearless_simd::{f64x8, prelude::*};

use super::pairs::{Pair, Pairs, Script};
use crate::engine::integrate::gauss::{self, Iterate};
use crate::engine::integrate::guess;
use crate::engine::numeric::{Lanes, Separation, Stages, lanes, larger, tables};

/// The share of the pulls on a body by which a pair's may be out of date. The error has the same
/// sign in every step, and ten times this moves the Moon by metres in a century.
const STALE: f64 = 2e-16;
/// A shift below this share of `pull × h²` is rounding.
const NOISE: f64 = 4e-16;
/// From this round on, a hundred times the noise is let pass, so that rounding cannot keep a step
/// from converging.
const PATIENT_ROUNDS: u32 = 12;

/// What the iteration holds for a member, besides its [`Iterate`].
#[derive(Clone, Copy, Default)]
struct Track {
    /// The sum of its strong pairs.
    strong: Stages,
    /// The sum of its shifts so far.
    shifted: f64,
    /// One over the sum of the pulls on it.
    lightness: f64,
    /// Whether a force on it has changed since its bend was found.
    stale: bool,
}

/// What the iteration holds for a strong pair.
#[derive(Clone, Copy, Default)]
struct Link {
    /// The second's straight line from the first's.
    line: Stages,
    /// The pull of a unit `GM` at the second on the first, as it was last computed.
    pull: Stages,
    /// How far the two may shift before that is out of date.
    slack: f64,
    /// The sum of their shifts then.
    seen: f64,
}

/// The buffers of the iteration.
#[derive(Clone, Default)]
pub struct Iteration {
    /// One for each member.
    tracks: Vec<Track>,
    /// One for each strong pair.
    links: Vec<Link>,
    /// The separations of the strong pairs being computed, and which pair each is for.
    separations: Vec<Separation>,
    due: Vec<usize>,
}

impl Iteration {
    /// Finds the stage accelerations of the step. Returns whether it converged.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn solve<S: Simd>(&mut self, simd: S, pairs: &mut Pairs, iterates: &mut [Iterate]) -> bool {
        let squared = pairs.seconds * pairs.seconds;
        let bending = lanes::scaled(simd, &tables::STAGE_POSITION, squared);
        self.guess(simd, pairs, iterates);
        // The largest shift in the last round, as a share of `pull × h²`.
        let mut shift = f64::INFINITY;
        let mut weak_is_final = false;
        for round in 0..gauss::MOST_ROUNDS {
            let patience = if round < PATIENT_ROUNDS { 1.0 } else { 100.0 };
            let refresh = !weak_is_final && (round == 0 || shift < gauss::NEARLY_SETTLED);
            if refresh {
                pairs.find_weak(simd, iterates, round == 0);
                self.tracks.iter_mut().for_each(|track| track.stale = true);
            }
            let due = self.update_strong(simd, pairs, iterates, patience);
            shift = self.bend_free(simd, pairs, iterates, &bending) / squared;
            let driven = self.bend_driven(simd, pairs, iterates, &bending) / squared;
            shift = shift.max(driven);
            if weak_is_final && !due && driven < NOISE * patience {
                // The maxima above pass over NaN.
                return iterates.iter().all(|p| p.acceleration.is_finite(simd));
            }
            weak_is_final |= refresh && round > 0 && shift < gauss::SETTLED;
        }
        false
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    fn guess<S: Simd>(&mut self, simd: S, pairs: &Pairs, iterates: &mut [Iterate]) {
        let times = lanes::row(simd, &tables::NODES) * pairs.seconds;
        let zero = Lanes::zero(simd);
        self.tracks.resize(pairs.members.len(), Track::default());
        for ((iterate, track), member) in
            iterates.iter_mut().zip(&mut self.tracks).zip(&pairs.members)
        {
            zero.store(&mut iterate.bend);
            zero.store(&mut iterate.acceleration);
            zero.store(&mut track.strong);
            (iterate.pull, iterate.end_pull, track.shifted) = (member.pull, 0.0, 0.0);
            track.lightness = 1.0 / member.pull;
        }
        let outsiders = pairs.frame.iter().flat_map(|frame| &frame.outsiders);
        for (iterate, given) in iterates[pairs.own..].iter_mut().zip(outsiders) {
            (iterate.bend, iterate.acceleration) = *given;
        }
        self.separations.resize(pairs.strong.len(), Separation::default());
        self.due.resize(pairs.strong.len(), 0);
        self.links.resize(pairs.strong.len(), Link::default());
        for (pair, link) in pairs.strong.iter().zip(&mut self.links) {
            let (a, b) = (&pairs.members[pair.first], &pairs.members[pair.second]);
            let on_first = if a.script == Script::Free { b.gm } else { 0.0 };
            let on_second = if b.script == Script::Free { a.gm } else { 0.0 };
            let share = 1.0 / (on_first + on_second);
            let bend = if pairs.core == 0.0 && b.script != Script::Given {
                guess::conic_bend(simd, on_first + on_second, &pair.gap, pairs.seconds)
            } else {
                zero
            };
            (bend * (-on_first * share)).add_to(simd, &mut iterates[pair.first].bend);
            (bend * (on_second * share)).add_to(simd, &mut iterates[pair.second].bend);

            Lanes::line(pair.gap.position, pair.gap.velocity, times).store(&mut link.line);
            zero.store(&mut link.pull);
            let square = pair.gap.position.length_squared() + pairs.core;
            let [first, second] =
                [self.tracks[pair.first].lightness, self.tracks[pair.second].lightness];
            let reach = square * square.sqrt() / larger(b.gm * first, a.gm * second);
            link.slack =
                STALE * reach + NOISE * larger(a.pull, b.pull) * pairs.seconds * pairs.seconds;
            link.seen = f64::NEG_INFINITY;
        }
    }

    /// Computes the strong pairs that are out of date, and returns whether there were any.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn update_strong<S: Simd>(
        &mut self,
        simd: S,
        pairs: &Pairs,
        iterates: &[Iterate],
        patience: f64,
    ) -> bool {
        let (mut found, tracks) = (0, &mut self.tracks[..]);
        let (separations, due) = (&mut self.separations[..], &mut self.due[..]);
        for (at, (pair, link)) in pairs.strong.iter().zip(&mut self.links).enumerate() {
            let shifted = tracks[pair.first].shifted + tracks[pair.second].shifted;
            if shifted - link.seen <= link.slack * patience {
                continue;
            }
            let bend = iterates[pair.second].bend.load(simd) - iterates[pair.first].bend.load(simd);
            separations[found].set(link.line.load(simd) + bend, pairs.core);
            (link.seen, due[found]) = (shifted, at);
            found += 1;
        }
        for (&at, separation) in due[..found].iter().zip(&*separations) {
            let (Pair { first, second, .. }, link) = (pairs.strong[at], &mut self.links[at]);
            let (a, b) = (&pairs.members[first], &pairs.members[second]);
            let pull = match a.bulges(simd, b, separation.offset.load(simd)) {
                Some(bulges) => separation.pull(simd, 1.0) + bulges,
                None => separation.pull(simd, 1.0),
            };
            let pull = pairs.fields.add(
                simd,
                pull,
                [first, second],
                separation.offset.load(simd),
                a.gm + b.gm,
            );
            let change = pull - link.pull.load(simd);
            pull.store(&mut link.pull);
            (change * b.gm).add_to(simd, &mut tracks[first].strong);
            (change * -a.gm).add_to(simd, &mut tracks[second].strong);
            (tracks[first].stale, tracks[second].stale) = (true, true);
        }
        found > 0
    }

    /// Bends the members that gravity alone moves. Returns the largest shift over the pull.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn bend_free<S: Simd>(
        &mut self,
        simd: S,
        pairs: &Pairs,
        iterates: &mut [Iterate],
        bending: &[f64x8<S>; 8],
    ) -> f64 {
        // A loop of its own, or each bend would wait for its sum to reach memory.
        for ((iterate, track), member) in
            iterates.iter_mut().zip(&mut self.tracks).zip(&pairs.members)
        {
            track.stale &= member.falls;
            if track.stale {
                (track.strong.load(simd) + iterate.weak.load(simd))
                    .store(&mut iterate.acceleration);
            }
        }
        let mut worst = 0.0;
        for (iterate, track) in iterates.iter_mut().zip(&mut self.tracks) {
            if core::mem::take(&mut track.stale) {
                let shift = iterate.rebend(bending);
                track.shifted += shift;
                worst = larger(shift * track.lightness, worst);
            }
        }
        worst
    }

    /// Bends the members under the game's forces or on rails, which are computed in every round.
    #[cfg_attr(not(unoptimised), inline(always))]
    fn bend_driven<S: Simd>(
        &mut self,
        simd: S,
        pairs: &Pairs,
        iterates: &mut [Iterate],
        bending: &[f64x8<S>; 8],
    ) -> f64 {
        let mut worst = 0.0;
        for pushed in &pairs.pushed {
            let (track, iterate) = (&self.tracks[pushed.slot], &mut iterates[pushed.slot]);
            (track.strong.load(simd) + iterate.weak.load(simd)).store(&mut iterate.sum);
            pairs.add_push(pushed, iterates);
            let iterate = &mut iterates[pushed.slot];
            iterate.acceleration = iterate.sum;
            let shift = iterate.rebend(bending);
            self.tracks[pushed.slot].shifted += shift;
            worst = larger(shift / iterate.pull, worst);
        }
        for &[slot, parent] in &pairs.rails {
            if let Script::Rails { gm, .. } = pairs.members[slot].script {
                let pull = pairs.offset(simd, slot, parent, iterates).inverse_square() * gm;
                let (carried, carrying) =
                    (iterates[parent].acceleration.load(simd), iterates[parent].pull);
                let iterate = &mut iterates[slot];
                (carried + pull).store(&mut iterate.acceleration);
                // It has its parent's acceleration, and so its parent's rounding.
                iterate.pull =
                    iterate.pull.max(carrying).max(iterate.acceleration.stage(0).length());
                let shift = iterate.rebend(bending);
                self.tracks[slot].shifted += shift;
                worst = larger(shift / iterate.pull, worst);
            }
        }
        worst
    }
}
