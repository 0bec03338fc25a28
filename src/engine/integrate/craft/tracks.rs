//! The attractors around one craft's step, where they are not all polynomials of one shared step.

use fearless_simd::prelude::*;

use crate::engine::integrate::track;
use crate::engine::model::{Curve, State};
use crate::engine::numeric::{CompensatedState, Lanes, Stages};
use crate::engine::topology::Sky;
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A body on rails whose going round changes the craft's pulls by less than this share sets no limit.
const STEADY: f64 = 1e-14;

#[derive(Clone, Copy, Default)]
struct Track {
    /// At the start, relative to its base.
    own: StateVector,
    /// At the start, in the frame of the sky's outermost level.
    start: CompensatedState,
    is_wanted: bool,
}

/// One track for each slot of a [`Sky`].
#[derive(Clone, Default)]
pub struct Tracks {
    tracks: Vec<Track>,
    /// Each wanted slot's displacement from its straight line, relative to its base and in all.
    bends: Vec<[Stages; 2]>,
}

impl Tracks {
    /// Reads the start, and fills `bounds` with a bound on each slot's acceleration.
    pub fn locate(&mut self, state: &State, sky: &Sky, time: WorldTime, bounds: &mut Vec<f64>) {
        self.tracks.resize(sky.attractors.len(), Track::default());
        bounds.resize(sky.attractors.len(), 0.0);
        for &slot in &sky.order {
            let segment = sky.attractors[slot].segment(state);
            let (own, base) = (segment.at(time), sky.bases[slot]);
            let start = base.map_or(own, |base| self.tracks[base].start + own);
            self.tracks[slot] = Track { own: own.value(), start, is_wanted: false };
            bounds[slot] = segment.bounds.acceleration + base.map_or(0.0, |base| bounds[base]);
        }
    }

    pub fn start(&self, slot: usize) -> &CompensatedState {
        &self.tracks[slot].start
    }

    /// The longest step that follows the attractors on rails, which are at `gaps` from a craft under
    /// this sum of pulls. The less one's going round matters, the more of it a step may span.
    pub fn cap(&self, state: &State, sky: &Sky, gaps: &[StateVector], pull: f64) -> f64 {
        let mut cap = f64::INFINITY;
        for ((attractor, track), gap) in sky.attractors.iter().zip(&self.tracks).zip(gaps) {
            if let Curve::Conic(kepler) = &attractor.segment(state).curve {
                let (radius, square) = (track.own.position.length(), gap.position.length_squared());
                let share = attractor.gm / (square * pull) * (radius / square.sqrt()).min(1.0);
                if share > STEADY {
                    let speed =
                        track.own.velocity.length_squared().max(kepler.gm() / radius).sqrt();
                    cap = cap.min(0.5 * radius / speed / share.sqrt().sqrt().sqrt());
                }
            }
        }
        cap
    }

    /// Has [`Self::find_bends`] include a slot.
    #[inline]
    pub fn want(&mut self, sky: &Sky, slot: usize) {
        let mut next = Some(slot);
        while let Some(slot) = next.filter(|&slot| !self.tracks[slot].is_wanted) {
            (self.tracks[slot].is_wanted, next) = (true, sky.bases[slot]);
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn find_bends<S: Simd>(
        &mut self,
        simd: S,
        state: &State,
        sky: &Sky,
        start: WorldTime,
        seconds: f64,
    ) {
        self.bends.resize(self.tracks.len(), Default::default());
        for &slot in &sky.order {
            if self.tracks[slot].is_wanted {
                let segment = sky.attractors[slot].segment(state);
                let own = track::bend(simd, segment, &self.tracks[slot].own, start, seconds);
                own.store(&mut self.bends[slot][0]);
                match sky.bases[slot] {
                    Some(base) => (self.bend(simd, base) + own).store(&mut self.bends[slot][1]),
                    None => own.store(&mut self.bends[slot][1]),
                }
            }
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn bend<S: Simd>(&self, simd: S, slot: usize) -> Lanes<S> {
        self.bends[slot][1].load(simd)
    }

    /// A wanted slot's acceleration in the frame of the sky's outermost level.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn acceleration<S: Simd>(
        &self,
        simd: S,
        (state, sky): (&State, &Sky),
        slot: usize,
        start: WorldTime,
        seconds: f64,
    ) -> Lanes<S> {
        let (mut sum, mut next) = (Lanes::zero(simd), Some(slot));
        while let Some(slot) = next {
            let own = (&self.tracks[slot].own, self.bends[slot][0].load(simd));
            sum = sum
                + track::acceleration(
                    simd,
                    sky.attractors[slot].segment(state),
                    own,
                    start,
                    seconds,
                );
            next = sky.bases[slot];
        }
        sum
    }
}
