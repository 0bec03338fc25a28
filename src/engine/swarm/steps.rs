//! Taking the steps of swarms as world time passes.

use core::f64::consts::TAU;
use std::{collections::BTreeMap, sync::Arc};

use bevy::math::DVec3;

use super::{
    LANES, Swarm,
    mutual::Mutual,
    verlet::{self, Field, Source},
};
use crate::{
    engine::{BodyId, Compensated, Engine, Trouble, record::Drive},
    units::WorldTime,
};

/// With fewer steps to an orbit than this, its radius swings by over 5%.
const FEWEST_STEPS: f64 = 20.0;
/// The steps to an orbit that a warning proposes.
const SAFE_STEPS: f64 = 64.0;
/// A step is too long if it is so for more than [`EXCUSED`] of this many particles. A few are
/// always passing close to something.
const SAMPLED: usize = 256;
const EXCUSED: usize = 4;
const STEPS_BETWEEN_CHECKS: i128 = 64;

/// What the steps of swarms need besides their state.
#[derive(Clone, Default)]
pub(in crate::engine) struct Workspace {
    field: Field,
    pub(super) mutual: BTreeMap<BodyId, Mutual>,
    /// The swarms whose step has been reported as too long.
    pub(super) warned: Vec<BodyId>,
}

impl Engine {
    /// Sets the background to work, and returns the next time to stop at: the end of a swarm's
    /// step, or in a hurry the instant before one that would have to be waited for.
    pub(in crate::engine) fn begin_swarm_steps(&mut self) -> Option<WorldTime> {
        let stops = self.state.swarms.iter().filter_map(|swarm| {
            let (step, end) = (swarm.step()?, swarm.step_end()?);
            if swarm.is_self_gravitating() {
                let mutual = self.swarms.mutual.entry(swarm.id()).or_default();
                mutual.begin(swarm, step.span_secs());
                if self.hurried && mutual.is_behind() {
                    return Some((end - WorldTime::from_attos(1)).max(self.state.now));
                }
            }
            Some(end)
        });
        stops.min()
    }

    /// The world seconds that the slowest swarm in the background gets through in a real one.
    pub(in crate::engine) fn swarm_pace(&self) -> Option<f64> {
        let paces = self.swarms.mutual.iter().filter_map(|(&id, mutual)| {
            Some(self.state.swarm(id)?.step()?.span_secs() * mutual.steps_per_second()?)
        });
        paces.reduce(f64::min)
    }

    /// Takes the steps that end now.
    pub(in crate::engine) fn finish_swarm_steps(&mut self) {
        for index in 0..self.state.swarms.len() {
            let swarm = &self.state.swarms[index];
            let Some(step) = swarm.step().filter(|_| swarm.step_end() == Some(self.state.now))
            else {
                continue;
            };
            self.work.add(self.cost_of_step(swarm.count(), swarm.is_self_gravitating()));
            if !self.is_overworked() {
                self.step_swarm(index, step.span_secs());
                if self.state.now.as_attos() / step.as_attos() % STEPS_BETWEEN_CHECKS == 0 {
                    self.check_swarm_step(index);
                }
            }
        }
    }

    /// In units of work. A body's pull on a particle takes a hundredth of one.
    pub(super) fn cost_of_step(&self, count: usize, mutual: bool) -> usize {
        let pulls = (count + 100).saturating_mul(self.roster().attractors.len() + 8);
        pulls / 100 + if mutual { 10 * count } else { 0 }
    }

    /// Moves a swarm on by `seconds`, to the present.
    pub(super) fn step_swarm(&mut self, index: usize, seconds: f64) {
        let mut field = core::mem::take(&mut self.swarms.field);
        self.survey_field(&self.state.swarms[index], &mut field);
        let (swarm, level) = (&mut self.state.swarms[index], self.simd);
        let step = |swarm: &mut Swarm, mutual: &[DVec3]| {
            verlet::step(
                level,
                Arc::make_mut(&mut swarm.blocks).as_mut_slice(),
                seconds,
                &field,
                mutual,
            );
        };
        if swarm.is_self_gravitating() {
            self.swarms.mutual.entry(swarm.id()).or_default().finish(swarm, seconds, step);
        } else {
            step(swarm, &[]);
        }
        swarm.progress.start = self.state.now;
        self.swarms.field = field;
    }

    fn survey_field(&self, swarm: &Swarm, field: &mut Field) {
        let spec = &swarm.recipe.spec;
        let parent = spec.parent.and_then(|id| self.state.body(id));
        let origin = parent.map_or(Compensated::default(), |parent| self.absolute(parent).position);
        field.sources.clear();
        field.sources.extend(self.roster().attractors.iter().map(|attractor| {
            let body = &self.state.bodies[attractor.index];
            let (position, radius) =
                (self.absolute(body).position, body.properties.radius.max(1e-30));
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
        (field.fall, field.softening) = (DVec3::ZERO, self.state.softening * self.state.softening);
        if falls {
            field.fall = field.probe(DVec3::ZERO).0;
        }
        field.softening = spec.softening * spec.softening;
    }

    /// Reports a step that is too long, once. The swarm must just have taken one.
    pub(super) fn check_swarm_step(&mut self, index: usize) {
        let swarm = &self.state.swarms[index];
        let Some(step) = swarm.step().filter(|_| !self.swarms.warned.contains(&swarm.id())) else {
            return;
        };
        let (mut rates, mut sampled) = ([0.0; SAMPLED], 0);
        let sample = (0..swarm.count()).step_by(swarm.count().div_ceil(SAMPLED).max(1));
        for index in sample.filter(|index| !swarm.progress.gone.contains(index)) {
            let (block, lane) = (&swarm.blocks[index / LANES], index % LANES);
            let (pull, mut rate) = self.swarms.field.probe(block.state(lane, 0.0).position);
            if swarm.is_self_gravitating() {
                // The usual rule for softened forces: resolve a fall through one softening length.
                rate += (block.acceleration(lane) - pull).length() / swarm.recipe.spec.softening;
            }
            (rates[sampled], sampled) = (rate, sampled + 1);
        }
        rates.sort_unstable_by(|a, b| b.total_cmp(a));
        let period = TAU / rates[sampled * EXCUSED / SAMPLED].sqrt();
        if step.as_secs() * FEWEST_STEPS > period {
            self.swarms.warned.push(swarm.id());
            self.troubles.push(Trouble::SwarmStepTooLong {
                swarm: swarm.id(),
                label: swarm.label(),
                step: step.as_secs(),
                safe_step: period / SAFE_STEPS,
            });
        }
    }
}
