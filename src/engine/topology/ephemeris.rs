//! The running step of a group with one attractor in each SIMD lane, so that a craft reads eight at once.

use bevy::math::DVec3;
use fearless_simd::{f64x8, prelude::*};

use super::{Roster, spheres::Sphere};
use crate::engine::model::{Moment, Segment, State};
use crate::engine::numeric::tables::Row;
use crate::engine::numeric::{Compensated, Lanes, Stages};
use crate::orbit::StateVector;

/// Eight slots. Each [`Stages`] here holds one vector for each of them.
#[derive(Clone, Default)]
struct Block {
    /// The high and the low part.
    position: [Stages; 2],
    velocity: [Stages; 2],
    /// The acceleration at each stage.
    stages: [Stages; 8],
}

/// The polynomials of a group that has no member on rails.
pub struct Ephemeris {
    blocks: Vec<Block>,
    /// A bound on the acceleration of each slot.
    pub bounds: Vec<f64>,
    /// For each slot, a distance that its surface and the edge of its sphere stay within.
    pub berths: Vec<f64>,
}

/// As [`Compensated::offset_from`].
#[cfg_attr(not(unoptimised), inline(always))]
fn offset<S: Simd>(simd: S, [high, low]: &[Stages; 2], origin: Compensated) -> Lanes<S> {
    (high.load(simd) - Lanes::splat(simd, origin.high))
        + (low.load(simd) - Lanes::splat(simd, origin.low()))
}

/// As [`Stages::weigh`], in the same order.
#[cfg_attr(not(unoptimised), inline(always))]
fn weigh<S: Simd>(simd: S, stages: &[Stages; 8], weights: &Row) -> Lanes<S> {
    let mut halves = [Lanes::zero(simd); 4];
    for j in 0..4 {
        halves[j] = stages[j].load(simd) * weights[j] + stages[j + 4].load(simd) * weights[j + 4];
    }
    (halves[0] + halves[2]) + (halves[1] + halves[3])
}

impl Ephemeris {
    pub fn of(state: &State, roster: &Roster, spheres: &[Sphere]) -> Self {
        let mut blocks = vec![Block::default(); roster.attractors.len().div_ceil(8)];
        let segments = roster.attractors.iter().map(|attractor| attractor.segment(state));
        for (slot, segment) in segments.clone().enumerate() {
            let (Block { position, velocity, stages }, lane) = (&mut blocks[slot / 8], slot % 8);
            for (parts, own) in
                [(position, segment.state.position), (velocity, segment.state.velocity)]
            {
                parts[0].set_stage(lane, own.high);
                parts[1].set_stage(lane, own.low());
            }
            for (stage, all) in stages.iter_mut().enumerate() {
                all.set_stage(lane, segment.stages().stage(stage));
            }
        }
        let mut berths = vec![f64::INFINITY; roster.attractors.len()];
        for Sphere { slot, edge, .. } in spheres {
            let own = &roster.attractors[*slot];
            let sphere = edge.map_or(0.0, |edge| {
                let [a, b] =
                    [own, &roster.attractors[edge.heavier]].map(|it| it.segment(state).bounds);
                edge.share * (a.centre.distance(b.centre) + a.radius + b.radius) + edge.least
            });
            if own.system.is_none() {
                berths[*slot] = 1.01 * (sphere + own.radius(state));
            }
        }
        Self {
            blocks,
            bounds: segments.map(|segment| segment.bounds.acceleration).collect(),
            berths,
        }
    }

    /// Fills `gaps` with each slot's state at a moment, relative to a place that is given from `anchor`.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn read<S: Simd>(
        &self,
        simd: S,
        moment: &Moment,
        (anchor, place): (Option<&Segment>, StateVector),
        gaps: &mut Vec<StateVector>,
    ) {
        let (origin, (bent, gained)) = match anchor {
            Some(anchor) => (anchor.state, moment.bend(anchor.stages())),
            None => (Default::default(), (DVec3::ZERO, DVec3::ZERO)),
        };
        let (seconds, mut found) = (f64x8::splat(simd, moment.seconds), [Stages::default(); 2]);
        gaps.resize(self.bounds.len(), StateVector::default());
        for (block, gaps) in self.blocks.iter().zip(gaps.chunks_mut(8)) {
            let velocity = offset(simd, &block.velocity, origin.velocity);
            let line = offset(simd, &block.position, origin.position) + velocity.times(seconds);
            let bend = weigh(simd, &block.stages, &moment.position).times(seconds * seconds);
            let gain = weigh(simd, &block.stages, &moment.velocity).times(seconds);
            (line + (bend - Lanes::splat(simd, bent)) - Lanes::splat(simd, place.position))
                .store(&mut found[0]);
            (velocity + (gain - Lanes::splat(simd, gained)) - Lanes::splat(simd, place.velocity))
                .store(&mut found[1]);
            for (lane, gap) in gaps.iter_mut().enumerate() {
                *gap = StateVector::new(found[0].stage(lane), found[1].stage(lane));
            }
        }
    }
}
