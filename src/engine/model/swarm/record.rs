//! A swarm as the engine keeps it.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use fearless_simd::{Level, Simd, dispatch};
use serde::Serialize;

use super::ellipses::{self, Ellipses};
use super::{BLOCKS_PER_TASK, Block, LANES, Recipe, SwarmMotion, SwarmSpec};
use crate::engine::model::BodyId;
use crate::engine::numeric::{Lanes, in_parallel};
use crate::orbit::StateVector;
use crate::text::quoted;
use crate::units::WorldTime;

/// How many steps into the past a particle's parabola is followed for drawing. One step back it is
/// exact, and four back it is off by 1% of the radius on an orbit of 64 steps.
const STEPS_RECALLED: f64 = 4.0;

#[derive(Clone, Debug, Serialize)]
pub struct SwarmProgress {
    /// The start of the step, or on rails the time of the spawn.
    pub start: WorldTime,
    /// The particles that have been promoted or removed.
    pub gone: Arc<BTreeSet<usize>>,
}

/// A swarm as the engine keeps it. Clones share its arrays.
#[derive(Clone, Debug, Serialize)]
pub struct Swarm {
    pub recipe: Arc<Recipe>,
    pub progress: SwarmProgress,
    /// Empty on rails.
    pub blocks: Arc<Vec<Block>>,
    /// Made from the recipe when first read, so files leave them out.
    #[serde(skip)]
    pub ellipses: Arc<OnceLock<Vec<Ellipses>>>,
}

/// Turns the positions of eight particles, relative to their parent, into points to draw.
pub trait Projection: Sync {
    fn project<S: Simd>(&self, simd: S, positions: Lanes<S>) -> Lanes<S>;
}

impl Swarm {
    pub fn new(recipe: Arc<Recipe>, progress: SwarmProgress, blocks: Arc<Vec<Block>>) -> Self {
        Self { recipe, progress, blocks, ellipses: Arc::default() }
    }

    pub fn id(&self) -> BodyId {
        self.recipe.id
    }

    /// How many particles it started with.
    pub fn count(&self) -> usize {
        self.spec().count()
    }

    /// The particles that have been promoted or removed.
    pub fn gone(&self) -> &BTreeSet<usize> {
        &self.progress.gone
    }

    /// The start of its step, or on rails the time of its spawn.
    pub fn start(&self) -> WorldTime {
        self.progress.start
    }

    pub fn has_recipe_of(&self, other: &Self) -> bool {
        self.recipe == other.recipe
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

    /// The length of its steps. On rails it takes none.
    pub fn step(&self) -> Option<WorldTime> {
        match self.recipe.spec.motion {
            SwarmMotion::Rails => None,
            SwarmMotion::Integrated { step } | SwarmMotion::SelfGravitating { step } => {
                Some(WorldTime::from_secs(step))
            }
        }
    }

    pub fn step_end(&self) -> Option<WorldTime> {
        Some(self.progress.start + self.step()?)
    }

    pub fn spec(&self) -> &SwarmSpec {
        &self.recipe.spec
    }

    fn ellipses(&self) -> &[Ellipses] {
        // Not inside `get_or_init`: a thread that waits for its tasks runs others meanwhile, and
        // one of those may read this swarm.
        self.ellipses.get().unwrap_or_else(|| {
            let ellipses = ellipses::lay(&self.recipe.states(), self.recipe.gm);
            self.ellipses.get_or_init(|| ellipses)
        })
    }

    /// A particle's state at a time in the swarm's step, relative to its parent.
    pub fn particle(&self, level: Level, time: WorldTime, index: usize) -> Option<StateVector> {
        let (block, lane) = (index / LANES, index % LANES);
        let seconds = (time - self.progress.start).span_secs();
        self.has(index).then(|| match self.step() {
            Some(_) => self.blocks[block].state(lane, seconds),
            None => {
                let ellipses = &self.ellipses()[block];
                dispatch!(level, simd => ellipses.state(simd, lane, seconds))
            }
        })
    }

    /// Writes a point for each particle at a recent time, and NaN for each that is gone. `points`
    /// has a place for every particle that the swarm started with.
    pub fn project(
        &self,
        level: Level,
        time: WorldTime,
        projection: &impl Projection,
        points: &mut [[f32; 3]],
    ) {
        let seconds = (time - self.progress.start).span_secs();
        let (seconds, ellipses) = match self.step() {
            Some(step) => (seconds.max(-STEPS_RECALLED * step.span_secs()), None),
            None => (seconds, Some(self.ellipses())),
        };
        in_parallel(points, BLOCKS_PER_TASK * LANES, |first, points| {
            dispatch!(level, simd => {
                for (index, points) in (first / LANES..).zip(points.chunks_mut(LANES)) {
                    let positions = match ellipses {
                        Some(ellipses) => ellipses[index].positions(simd, seconds),
                        None => self.blocks[index].positions(simd, seconds),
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
        self.progress.gone.iter().for_each(|&index| points[index] = [f32::NAN; 3]);
    }

    /// Takes over the orbits that another swarm has made from the same recipe, so that a seek does
    /// not make them again.
    pub fn inherit_ellipses(&mut self, twin: &Self) {
        if twin.ellipses.get().is_some() && self.has_recipe_of(twin) {
            self.ellipses = twin.ellipses.clone();
        }
    }
}
