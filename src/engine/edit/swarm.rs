//! Spawning, stepping and despawning swarms.

use std::sync::Arc;

use super::{Change, Editor};
use crate::engine::integrate::swarm_step_cost;
use crate::engine::model::swarm::{
    Block, LANES, Recipe, Shape, Swarm, SwarmMotion, SwarmProgress, SwarmSpec, ellipse, limits,
};
use crate::engine::model::{BodyId, EditError, Obstacle, ensure};
use crate::engine::topology::World;
use crate::orbit::StateVector;

/// The work of drawing one particle from its seed.
const COST_OF_DRAWING: usize = 4;

pub fn spawn_swarm(editor: &mut Editor, spec: &SwarmSpec) -> Result<(), EditError> {
    let mut recipe = recipe(editor.world, spec)?;
    editor.work.add(COST_OF_DRAWING * spec.count());
    if spec.motion != SwarmMotion::Rails {
        editor.work.add(swarm_step_cost(editor.world, spec));
    }
    ensure(!editor.work.is_spent(), Obstacle::TooMuchWork)?;
    let mut blocks = Vec::new();
    if spec.motion == SwarmMotion::Rails {
        // Belts are ellipses by their making, and can wait until they are looked at.
        let plain = spec.groups.iter().all(|group| {
            matches!(group.shape, Shape::Belt(_)) && group.centre == StateVector::default()
        });
        let is_closed = |&state: &StateVector| ellipse(state, recipe.gm).is_some();
        if !plain && !recipe.states().iter().all(is_closed) {
            return Err(Obstacle::OpenOrbit.into());
        }
    } else {
        blocks = recipe.states().chunks(LANES).map(Block::new).collect();
        for group in &mut recipe.spec.groups {
            if let Shape::Given(_) = group.shape {
                group.shape = Shape::Spent;
            }
        }
    }
    let progress = SwarmProgress { start: editor.world.now, gone: Arc::default() };
    editor.world.swarms.push(Swarm::new(Arc::new(recipe), progress, Arc::new(blocks)));
    editor.world.next_id += 1;
    if spec.motion != SwarmMotion::Rails {
        let index = editor.world.swarms.len() - 1;
        step(editor, index, 0.0);
        warn(editor, index);
    }
    Ok(())
}

/// Checks a new swarm against its world.
fn recipe(world: &World, spec: &SwarmSpec) -> Result<Recipe, EditError> {
    limits::spec(spec)?;
    limits::room(world.swarms.iter().map(|swarm| &swarm.recipe.spec).chain([spec]))?;
    let mut gm = 0.0;
    if let Some(id) = spec.parent {
        let slot = world.roster().slot(world.find(id)?).ok_or(Obstacle::SwarmAroundNonAttractor)?;
        gm = world.roster().attractors[slot].gm;
    }
    for group in &spec.groups {
        let fault = match group.shape {
            Shape::Belt(_) if gm == 0.0 && !(spec.is_self_gravitating() && group.mass > 0.0) => {
                Obstacle::BeltWithoutPull
            }
            Shape::Spent => Obstacle::StatesSpent,
            _ => continue,
        };
        return Err(fault.into());
    }
    let gravitational_constant = world.units.gravitational_constant();
    Ok(Recipe { id: BodyId(world.next_id), spec: spec.clone(), gm, gravitational_constant })
}

pub fn despawn_swarm(editor: &mut Editor, id: BodyId) {
    editor.world.swarms.retain(|swarm| swarm.id() != id);
    editor.invalidate(Change::SwarmDespawned(id));
}

/// Frees the swarms of a body that is about to go. Those on rails go with it.
pub fn release_swarms(editor: &mut Editor, index: usize) {
    let id = Some(editor.world.properties(index).id);
    let (now, parent) =
        (editor.world.now, editor.world.absolute(&editor.world.bodies[index]).value());
    editor.world.swarms.retain(|swarm| swarm.recipe.spec.parent != id || swarm.step().is_some());
    for slot in 0..editor.world.swarms.len() {
        let swarm = &mut editor.world.swarms[slot];
        if swarm.spec().parent != id {
            continue;
        }
        let since = (now - swarm.progress.start).span_secs();
        let shift = StateVector::new(parent.position - parent.velocity * since, parent.velocity);
        Arc::make_mut(&mut swarm.blocks).iter_mut().for_each(|block| block.shift(shift));
        Arc::make_mut(&mut swarm.recipe).spec.parent = None;
        let change = Change::Particles(swarm.id());
        editor.invalidate(change);
    }
}

/// Moves a swarm on by `seconds`, to the present.
pub fn step(editor: &mut Editor, index: usize, seconds: f64) {
    let (world, solver) = (&mut *editor.world, &mut editor.solvers.swarms);
    solver.survey(world, &world.swarms[index]);
    solver.step(world.simd, &mut world.swarms[index], seconds);
    world.swarms[index].progress.start = world.now;
}

/// Reports a step that is too long. The swarm must just have taken one.
pub fn warn(editor: &mut Editor, index: usize) {
    editor.reports.troubles.extend(editor.solvers.swarms.warning(&editor.world.swarms[index]));
}
