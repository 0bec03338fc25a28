//! Spawning and despawning swarms, and taking particles out of them.

use std::sync::Arc;

use super::{
    Block, LANES, Progress, Recipe, Swarm, SwarmMotion, SwarmSpec, limits, rails, spec::Shape,
};
use crate::{
    engine::{BodyId, BodyMass, BodySpec, Edit, EditError, Engine, Motion, Placement},
    orbit::StateVector,
};

/// The work of drawing one particle from its seed.
const COST_OF_DRAWING: usize = 4;

const OPEN_ORBIT: EditError = EditError::NotPossible(
    "a particle escapes or falls straight down, but rails are ellipses; integrate the swarm instead",
);

impl Engine {
    pub(in crate::engine) fn spawn_swarm(&mut self, spec: &SwarmSpec) -> Result<(), EditError> {
        let mut recipe = self.recipe(spec)?;
        let mutual = matches!(spec.motion, SwarmMotion::SelfGravitating { .. });
        self.work.add(COST_OF_DRAWING * spec.count());
        if spec.motion != SwarmMotion::Rails {
            self.work.add(self.cost_of_step(spec.count(), mutual));
        }
        if self.is_overworked() {
            return Err(EditError::NotPossible("it is more work than a file may ask of one tick"));
        }
        let mut blocks = Vec::new();
        if spec.motion == SwarmMotion::Rails {
            // Belts are ellipses by their making, and can wait until they are looked at.
            let plain = spec.groups.iter().all(|group| {
                matches!(group.shape, Shape::Belt(_)) && group.centre == StateVector::default()
            });
            let is_closed = |&state: &StateVector| rails::ellipse(state, recipe.gm).is_some();
            if !plain && !recipe.states().iter().all(is_closed) {
                return Err(OPEN_ORBIT);
            }
        } else {
            blocks = recipe.states().chunks(LANES).map(Block::new).collect();
            for group in &mut recipe.spec.groups {
                if let Shape::Given(_) = group.shape {
                    group.shape = Shape::Spent;
                }
            }
        }
        let progress = Progress { start: self.state.now, gone: Arc::default() };
        self.state.swarms.push(Swarm::new(Arc::new(recipe), progress, Arc::new(blocks)));
        self.state.next_id += 1;
        if spec.motion != SwarmMotion::Rails {
            let index = self.state.swarms.len() - 1;
            self.step_swarm(index, 0.0);
            self.check_swarm_step(index);
        }
        Ok(())
    }

    /// Checks a new swarm against its world.
    fn recipe(&self, spec: &SwarmSpec) -> Result<Recipe, EditError> {
        limits::spec(spec)?;
        limits::room(self.state.swarms.iter().map(|swarm| &swarm.recipe.spec).chain([spec]))?;
        let mut gm = 0.0;
        if let Some(id) = spec.parent {
            let index = self.state.index(id).ok_or(EditError::UnknownBody(id))?;
            let slot = self.roster().slot(index);
            let slot = slot.ok_or(EditError::NotPossible("the parent of a swarm must attract"))?;
            gm = self.roster().attractors[slot].gm;
        }
        let mutual = matches!(spec.motion, SwarmMotion::SelfGravitating { .. });
        for group in &spec.groups {
            let fault = match group.shape {
                Shape::Belt(_) if gm == 0.0 && !(mutual && group.mass > 0.0) => {
                    "a belt needs a parent to orbit, or self-gravity and a mass"
                }
                Shape::Spent => "a restored swarm no longer has the states that it was given",
                _ => continue,
            };
            return Err(EditError::NotPossible(fault));
        }
        let gravitational_constant = self.state.units.gravitational_constant();
        Ok(Recipe {
            id: BodyId(self.state.next_id),
            spec: spec.clone(),
            gm,
            gravitational_constant,
        })
    }

    pub(in crate::engine) fn despawn_swarm(&mut self, id: BodyId) {
        self.state.swarms.retain(|swarm| swarm.id() != id);
        self.swarms.mutual.remove(&id);
        self.swarms.warned.retain(|&other| other != id);
    }

    /// Removes a particle. With a motion, a body takes its place.
    pub(in crate::engine) fn take_particle(
        &mut self,
        id: BodyId,
        index: usize,
        motion: Option<Motion>,
    ) -> Result<(), EditError> {
        let slot = self.state.swarms.binary_search_by_key(&id, Swarm::id);
        let slot = slot.map_err(|_| EditError::NotPossible("it is not a swarm"))?;
        let swarm = &self.state.swarms[slot];
        let missing = EditError::OutOfRange {
            what: "number of the particle",
            value: index as f64,
            expected: "that of one that is still in the swarm",
        };
        if !swarm.has(index) {
            return Err(missing);
        }
        if let Some(motion) = motion {
            let (spec, state) = (&swarm.recipe.spec, self.particle(swarm, index).ok_or(missing)?);
            let mut end = 0;
            let group = spec.groups.iter().find(|group| {
                end += group.count();
                index < end
            });
            let mass = BodyMass::Mass(group.map_or(0.0, |group| group.particle_mass()));
            let placement =
                spec.parent.map_or(Placement::World(state), |id| Placement::Relative(id, state));
            let name = format!("{} {index}", spec.name);
            let body = BodySpec::new(motion, mass, placement).with_name(name.trim_start());
            self.apply(&Edit::Spawn(Box::new(body)))?;
        }
        Arc::make_mut(&mut self.state.swarms[slot].progress.gone).insert(index);
        // The pulls that are being computed ahead count the particle in.
        self.swarms.mutual.remove(&id);
        Ok(())
    }

    /// Frees the swarms of a body that is about to go. Those on rails go with it.
    pub(in crate::engine) fn release_swarms(&mut self, index: usize) {
        let id = Some(self.properties(index).id);
        let (now, parent) = (self.state.now, self.absolute(&self.state.bodies[index]).value());
        self.state.swarms.retain(|swarm| swarm.recipe.spec.parent != id || swarm.step().is_some());
        for swarm in self.state.swarms.iter_mut().filter(|swarm| swarm.recipe.spec.parent == id) {
            let since = (now - swarm.progress.start).span_secs();
            let shift =
                StateVector::new(parent.position - parent.velocity * since, parent.velocity);
            Arc::make_mut(&mut swarm.blocks).iter_mut().for_each(|block| block.shift(shift));
            Arc::make_mut(&mut swarm.recipe).spec.parent = None;
            self.swarms.mutual.remove(&swarm.id());
        }
    }
}
