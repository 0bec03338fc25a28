//! A swarm as version 1 stores it.

use std::{borrow::Cow, collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::engine::{BodyId, SwarmSpec, model as live};
use crate::replay::format::bytes::List;
use crate::units::WorldTime;

/// `B` is the list of blocks: a `Vec` when read, and an iterator over the live ones for writing,
/// so that a million particles are not copied first.
#[derive(Serialize, Deserialize)]
pub struct Swarm<'a, B = Vec<Block>> {
    pub recipe: Recipe<'a>,
    pub progress: SwarmProgress,
    pub blocks: B,
}

impl<'a> Swarm<'a> {
    pub fn of(swarm: &'a live::Swarm) -> Swarm<'a, impl Serialize> {
        // The ellipses are made from the recipe when they are first read.
        let live::Swarm { recipe, progress, blocks, ellipses: _ } = swarm;
        let blocks = List(blocks.iter().map(Block::from));
        Swarm { recipe: (&**recipe).into(), progress: progress.into(), blocks }
    }
}

impl From<Swarm<'_>> for live::Swarm {
    fn from(Swarm { recipe, progress, blocks }: Swarm) -> Self {
        Self {
            recipe: Arc::new(recipe.into()),
            progress: progress.into(),
            blocks: Arc::new(blocks.into_iter().map(Into::into).collect()),
            ellipses: Arc::default(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Recipe<'a> {
    id: BodyId,
    spec: Cow<'a, SwarmSpec>,
    gm: f64,
    gravitational_constant: f64,
}

impl<'a> From<&'a live::Recipe> for Recipe<'a> {
    fn from(&live::Recipe { id, ref spec, gm, gravitational_constant }: &'a live::Recipe) -> Self {
        Self { id, spec: Cow::Borrowed(spec), gm, gravitational_constant }
    }
}

impl From<Recipe<'_>> for live::Recipe {
    fn from(Recipe { id, spec, gm, gravitational_constant }: Recipe) -> Self {
        Self { id, spec: spec.into_owned(), gm, gravitational_constant }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Progress")]
pub struct SwarmProgress {
    start: WorldTime,
    gone: Arc<BTreeSet<usize>>,
}

impl From<&live::SwarmProgress> for SwarmProgress {
    fn from(live::SwarmProgress { start, gone }: &live::SwarmProgress) -> Self {
        Self { start: *start, gone: gone.clone() }
    }
}

impl From<SwarmProgress> for live::SwarmProgress {
    fn from(SwarmProgress { start, gone }: SwarmProgress) -> Self {
        Self { start, gone }
    }
}

/// Eight particles: all x, all y and all z of each quantity.
#[derive(Serialize, Deserialize)]
pub struct Block {
    position: [[f64; 8]; 3],
    velocity: [[f64; 8]; 3],
    acceleration: [[f32; 8]; 3],
}

impl From<&live::Block> for Block {
    fn from(&live::Block { position, velocity, acceleration }: &live::Block) -> Self {
        Self { position, velocity, acceleration }
    }
}

impl From<Block> for live::Block {
    fn from(Block { position, velocity, acceleration }: Block) -> Self {
        Self { position, velocity, acceleration }
    }
}
