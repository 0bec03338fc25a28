//! Swarms: particles in arrays, which feel the bodies and pull on none.
//!
//! The engine stops at the end of each step of a swarm, which cuts nothing, so bodies have the
//! same bits with swarms as without.

mod belt;
mod edits;
mod limits;
mod mutual;
mod rails;
mod seed;
mod spec;
mod steps;
#[cfg(test)]
mod tests;
mod verlet;

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use bevy::tasks::{ComputeTaskPool, TaskPool};
use fearless_simd::{Simd, dispatch};
use serde::{Deserialize, Serialize};

pub use belt::Belt;
pub use spec::{Particles, SwarmSpec};

pub(crate) use spec::{Shape, SwarmMotion};
pub(super) use steps::Workspace;
pub(crate) use verlet::Block;

use super::{BodyId, Engine, State, StateError, lanes::Lanes};
use crate::{orbit::StateVector, text::quoted, units::WorldTime};

const LANES: usize = 8;
/// About 100 µs of work, so that threads finish together and tasks cost little.
const BLOCKS_PER_TASK: usize = 2048;
/// How many steps into the past a particle's parabola is followed for drawing. One step back it is
/// exact, and four back it is off by 1% of the radius on an orbit of 64 steps.
const STEPS_RECALLED: f64 = 4.0;

/// The part of a swarm that stays as it was spawned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recipe {
    pub id: BodyId,
    pub spec: SwarmSpec,
    /// The parent's at the start.
    pub gm: f64,
    pub gravitational_constant: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// The start of the step, or on rails the time of the spawn.
    pub start: WorldTime,
    /// The particles that have been promoted or removed.
    pub gone: Arc<BTreeSet<usize>>,
}

/// A swarm as the engine keeps it. Clones share its arrays.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Swarm {
    pub recipe: Arc<Recipe>,
    pub progress: Progress,
    /// Empty on rails.
    pub blocks: Arc<Vec<Block>>,
    /// Made from the recipe when first read, so files leave them out.
    #[serde(skip)]
    pub ellipses: Arc<OnceLock<Vec<rails::Ellipses>>>,
}

/// Turns the positions of eight particles, relative to their parent, into points to draw.
pub(crate) trait Projection: Sync {
    fn project<S: Simd>(&self, simd: S, positions: Lanes<S>) -> Lanes<S>;
}

/// Hands out the items in shares of a fixed size, each with the index of its first.
fn in_parallel<T: Send>(items: &mut [T], share: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    if items.len() <= share {
        return work(0, items);
    }
    let work = &work;
    ComputeTaskPool::get_or_init(TaskPool::default).scope(|scope| {
        for (number, items) in items.chunks_mut(share).enumerate() {
            scope.spawn(async move { work(number * share, items) });
        }
    });
}

impl Swarm {
    pub fn new(recipe: Arc<Recipe>, progress: Progress, blocks: Arc<Vec<Block>>) -> Self {
        Self { recipe, progress, blocks, ellipses: Arc::default() }
    }

    pub fn id(&self) -> BodyId {
        self.recipe.id
    }

    /// How many particles it started with.
    pub fn count(&self) -> usize {
        self.recipe.spec.count()
    }

    pub fn has(&self, index: usize) -> bool {
        index < self.count() && !self.progress.gone.contains(&index)
    }

    /// How messages name it.
    pub fn label(&self) -> String {
        match &*self.recipe.spec.name {
            "" => format!("swarm {}", self.id().number()),
            name => quoted(name),
        }
    }

    fn step(&self) -> Option<WorldTime> {
        match self.recipe.spec.motion {
            SwarmMotion::Rails => None,
            SwarmMotion::Integrated { step } | SwarmMotion::SelfGravitating { step } => {
                Some(WorldTime::from_secs(step))
            }
        }
    }

    fn step_end(&self) -> Option<WorldTime> {
        Some(self.progress.start + self.step()?)
    }

    fn is_self_gravitating(&self) -> bool {
        matches!(self.recipe.spec.motion, SwarmMotion::SelfGravitating { .. })
    }

    fn ellipses(&self) -> &[rails::Ellipses] {
        // Not inside `get_or_init`: a thread that waits for its tasks runs others meanwhile, and
        // one of those may read this swarm.
        self.ellipses.get().unwrap_or_else(|| {
            let ellipses = rails::lay(&self.recipe.states(), self.recipe.gm);
            self.ellipses.get_or_init(|| ellipses)
        })
    }
}

impl State {
    pub fn swarm(&self, id: BodyId) -> Option<&Swarm> {
        Some(&self.swarms[self.swarms.binary_search_by_key(&id, Swarm::id).ok()?])
    }

    /// Mixes every bit of the swarms into a hash.
    pub fn hash_swarms(&self, sum: u64) -> u64 {
        self.swarms.iter().fold(sum, |sum, swarm| super::hash(&(sum, swarm)))
    }

    pub(super) fn check_swarms(&self) -> Result<(), StateError> {
        let ids = self.swarms.iter().map(|swarm| swarm.id().0).chain([self.next_id]);
        let shared = self.swarms.iter().any(|swarm| self.body(swarm.id()).is_some());
        if shared || !ids.is_sorted_by(|a, b| a < b) {
            return Err(StateError::Inconsistent("the swarms are out of order"));
        }
        limits::room(self.swarms.iter().map(|swarm| &swarm.recipe.spec))
            .map_err(|error| StateError::Body("the world".into(), error))?;
        self.swarms.iter().try_for_each(|swarm| {
            limits::stored(swarm, self).map_err(|error| StateError::Body(swarm.label(), error))
        })
    }
}

impl Engine {
    /// A particle's present state, relative to the parent of its swarm.
    pub fn particle(&self, swarm: &Swarm, index: usize) -> Option<StateVector> {
        let (block, lane) = (index / LANES, index % LANES);
        let seconds = (self.state.now - swarm.progress.start).span_secs();
        swarm.has(index).then(|| match swarm.step() {
            Some(_) => swarm.blocks[block].state(lane, seconds),
            None => {
                let ellipses = &swarm.ellipses()[block];
                dispatch!(self.simd, simd => ellipses.state(simd, lane, seconds))
            }
        })
    }

    /// Writes a point for each particle at a recent time, and NaN for each that is gone. `points`
    /// has a place for every particle that the swarm started with.
    pub fn project_swarm(
        &self,
        swarm: &Swarm,
        time: WorldTime,
        projection: &impl Projection,
        points: &mut [[f32; 3]],
    ) {
        let (level, seconds) = (self.simd, (time - swarm.progress.start).span_secs());
        let (seconds, ellipses) = match swarm.step() {
            Some(step) => (seconds.max(-STEPS_RECALLED * step.span_secs()), None),
            None => (seconds, Some(swarm.ellipses())),
        };
        in_parallel(points, BLOCKS_PER_TASK * LANES, |first, points| {
            dispatch!(level, simd => {
                for (index, points) in (first / LANES..).zip(points.chunks_mut(LANES)) {
                    let positions = match ellipses {
                        Some(ellipses) => ellipses[index].positions(simd, seconds),
                        None => swarm.blocks[index].positions(simd, seconds),
                    };
                    let Lanes { x, y, z } = projection.project(simd, positions);
                    let mut all = [[0.0; 3]; LANES];
                    for (lane, point) in all.iter_mut().enumerate() {
                        *point = [x[lane] as f32, y[lane] as f32, z[lane] as f32];
                    }
                    match points.first_chunk_mut() {
                        Some(whole) => *whole = all,
                        None => points.copy_from_slice(&all[..points.len()]),
                    }
                }
            });
        });
        swarm.progress.gone.iter().for_each(|&index| points[index] = [f32::NAN; 3]);
    }

    /// Takes over the orbits that another engine has made from the same recipes, so that a seek
    /// does not make them again.
    pub fn inherit_rails(&mut self, other: &Self) {
        for swarm in &mut self.state.swarms {
            let twin = other.state.swarm(swarm.id()).filter(|twin| twin.ellipses.get().is_some());
            if let Some(twin) = twin.filter(|twin| twin.recipe == swarm.recipe) {
                swarm.ellipses = twin.ellipses.clone();
            }
        }
    }
}
