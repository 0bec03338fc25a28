use core::f64::consts::TAU;
use std::{collections::BTreeMap, sync::Arc};

use bevy::math::DVec3;
use fearless_simd::Level;

use super::mutual::Mutual;
use super::verlet::{self, Field, Source};
use crate::engine::model::swarm::LANES;
use crate::engine::model::{BodyId, Drive, Swarm, SwarmSpec};
use crate::engine::numeric::Compensated;
use crate::engine::reports::Trouble;
use crate::engine::topology::World;
use crate::units::WorldTime;

/// With fewer steps to an orbit than this, its radius swings by over 5%.
const FEWEST_STEPS: f64 = 20.0;
/// The steps to an orbit that a warning proposes.
const SAFE_STEPS: f64 = 64.0;
/// A step is too long if it is so for more than [`EXCUSED`] of this many particles. A few are
/// always passing close to something.
const SAMPLED: usize = 256;
const EXCUSED: usize = 4;

/// What the steps of swarms need besides their state.
#[derive(Clone, Default)]
pub struct SwarmSolver {
    field: Field,
    pub mutual: BTreeMap<BodyId, Mutual>,
    /// The swarms whose step has been reported as too long.
    warned: Vec<BodyId>,
}

/// The work of a swarm's step. A body's pull on a particle takes a hundredth of a unit.
pub fn swarm_step_cost(world: &World, spec: &SwarmSpec) -> usize {
    let pulls = (spec.count() + 100).saturating_mul(world.roster().attractors.len() + 8);
    pulls / 100 + if spec.is_self_gravitating() { 10 * spec.count() } else { 0 }
}

impl SwarmSolver {
    /// Sets the background to work, and returns the next time to stop at: the end of a swarm's
    /// step or, if `hurried`, the instant before an end that would have to be waited for.
    pub fn begin(&mut self, world: &World, hurried: bool) -> Option<WorldTime> {
        let stops = world.swarms.iter().filter_map(|swarm| {
            let (step, end) = (swarm.step()?, swarm.step_end()?);
            if swarm.spec().is_self_gravitating() {
                let mutual = self.mutual.entry(swarm.id()).or_default();
                mutual.begin(swarm, step.span_secs());
                if hurried && mutual.is_behind() {
                    return Some((end - WorldTime::from_attos(1)).max(world.now));
                }
            }
            Some(end)
        });
        stops.min()
    }

    /// The world seconds that the slowest swarm in the background gets through in a real one.
    pub fn pace(&self, world: &World) -> Option<f64> {
        let paces = self.mutual.iter().filter_map(|(&id, mutual)| {
            Some(world.swarm(id)?.step()?.span_secs() * mutual.steps_per_second()?)
        });
        paces.reduce(f64::min)
    }

    /// Finds the bodies' pull on a swarm now, for [`Self::step`] and [`Self::warning`].
    pub fn survey(&mut self, world: &World, swarm: &Swarm) {
        let (spec, field) = (swarm.spec(), &mut self.field);
        let parent = spec.parent.and_then(|id| world.body(id));
        let origin =
            parent.map_or(Compensated::default(), |parent| world.absolute(parent).position);
        field.sources.clear();
        field.sources.extend(world.roster().attractors.iter().map(|attractor| {
            let body = &world.bodies[attractor.index];
            let (position, radius) =
                (world.absolute(body).position, body.properties.radius.max(1e-30));
            Source {
                position: position.offset_from(origin),
                gm: attractor.gm,
                core: radius * radius,
            }
        }));
        // A parent on rails counts as falling freely, so that its swarm feels only tides.
        let falls = parent.is_some_and(|parent| {
            !matches!(parent.properties.drive, Drive::Fixed | Drive::Kinematic { .. })
        });
        (field.fall, field.softening) = (DVec3::ZERO, world.softening * world.softening);
        if falls {
            field.fall = field.probe(DVec3::ZERO).0;
        }
        field.softening = spec.softening * spec.softening;
    }

    /// The warning that a swarm's step is too long, once. The swarm must just have taken one.
    pub fn warning(&mut self, swarm: &Swarm) -> Option<Trouble> {
        let step = swarm.step().filter(|_| !self.warned.contains(&swarm.id()))?;
        let (mut rates, mut sampled) = ([0.0; SAMPLED], 0);
        let sample = (0..swarm.count()).step_by(swarm.count().div_ceil(SAMPLED).max(1));
        for index in sample.filter(|index| !swarm.progress.gone.contains(index)) {
            let (block, lane) = (&swarm.blocks[index / LANES], index % LANES);
            let (pull, mut rate) = self.field.probe(block.state(lane, 0.0).position);
            if swarm.spec().is_self_gravitating() {
                // The usual rule for softened forces: resolve a fall through one softening length.
                rate += (block.acceleration(lane) - pull).length() / swarm.recipe.spec.softening;
            }
            (rates[sampled], sampled) = (rate, sampled + 1);
        }
        rates.sort_unstable_by(|a, b| b.total_cmp(a));
        let period = TAU / rates[sampled * EXCUSED / SAMPLED].sqrt();
        (step.as_secs() * FEWEST_STEPS > period).then(|| {
            self.warned.push(swarm.id());
            Trouble::SwarmStepTooLong {
                swarm: swarm.id(),
                label: swarm.label(),
                step: step.as_secs(),
                safe_step: period / SAFE_STEPS,
            }
        })
    }

    /// Moves the particles of the swarm last surveyed on by `seconds`. They are too many to copy,
    /// so this works in place.
    pub fn step(&mut self, level: Level, swarm: &mut Swarm, seconds: f64) {
        let step = |swarm: &mut Swarm, mutual: &[DVec3]| {
            let blocks = Arc::make_mut(&mut swarm.blocks);
            verlet::step(level, blocks, seconds, &self.field, mutual);
        };
        if swarm.spec().is_self_gravitating() {
            self.mutual.entry(swarm.id()).or_default().finish(swarm, seconds, step);
        } else {
            step(swarm, &[]);
        }
    }

    /// Drops the pulls that are being computed ahead for a swarm.
    pub fn invalidate(&mut self, id: BodyId) {
        self.mutual.remove(&id);
    }

    /// Drops all that is kept for a swarm that is gone.
    pub fn forget(&mut self, id: BodyId) {
        self.invalidate(id);
        self.warned.retain(|&other| other != id);
    }
}
