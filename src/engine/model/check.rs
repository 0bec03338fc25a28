//! The checks on a state that comes from outside the engine, as from a file.

use super::{
    Block, Body, CollisionRule, Drive, EditError, Obstacle, Properties, State, Step, Swarm, ensure,
    limits, swarm,
};
use crate::units::WorldTime;

/// Why a stored state cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StateError {
    #[error("{0}: {1}")]
    Body(String, EditError),
    #[error("{0}")]
    Inconsistent(&'static str),
}

/// Checks everything that the engine takes for granted.
pub fn check(state: &State) -> Result<(), StateError> {
    bodies(state).and_then(|()| swarms(state))
}

fn bodies(state: &State) -> Result<(), StateError> {
    let require = |holds: bool, fault| holds.then_some(()).ok_or(StateError::Inconsistent(fault));
    require(state.now >= WorldTime::ZERO, "the world time is negative")?;
    let ids = state.bodies.iter().map(|body| body.properties.id.0).chain([state.next_id]);
    require(
        ids.is_sorted_by(|a, b| a < b) && state.next_id < u64::MAX / 2,
        "the bodies are out of order",
    )?;
    if let Some(scale) = state.scale {
        limits::scale(scale).map_err(|error| StateError::Body("the scale".into(), error))?;
    }
    if let CollisionRule::Bounce(restitution) = state.collisions {
        limits::restitution(restitution)
            .map_err(|error| StateError::Body("the world".into(), error))?;
    }
    (state.integrator.check().and(limits::softening(state.softening)))
        .map_err(|error| StateError::Body("the world".into(), error))?;
    const UNHELD: &str = "a body is placed relative to one that cannot hold it";
    require(state.depths(Properties::rails_parent).is_some(), UNHELD)?;
    require(state.depths(Properties::mount).is_some(), UNHELD)?;
    let shared =
        state.bodies.iter().find(|body| body.properties.is_attractor()).map(|b| &b.segment);
    for body in &state.bodies {
        let Body { properties, segment, .. } = body;
        limits::body(body, state.units)
            .map_err(|error| StateError::Body(properties.label(), error))?;
        let timely = match segment.step {
            Step::Fresh => segment.start == state.now,
            Step::Proposed(seconds) => segment.start == state.now && seconds > 0.0,
            Step::Running { next, .. } => {
                (WorldTime::ZERO..=state.now).contains(&segment.start)
                    && state.now < segment.end()
                    && next > 0.0
            }
        };
        require(timely, "a step does not hold the present")?;
        if let Some(shared) = shared {
            let fits = if properties.is_attractor() {
                (segment.start, segment.step, segment.anchor) == (shared.start, shared.step, None)
            } else {
                segment.start >= shared.start && segment.end() <= shared.end()
            };
            require(fits, "a step lies outside that of the massive bodies")?;
        }
        let anchor = segment.anchor.map(|id| state.body(id));
        let anchored = match (properties.drive, anchor) {
            (Drive::Carried { mount, landed, .. }, Some(Some(carrier))) => {
                let holds = |mount: &Body| {
                    mount.properties.is_rider()
                        && mount.segment.anchor == segment.anchor
                        && (mount.properties.attracts || !properties.attracts)
                };
                mount.is_none_or(|id| state.body(id).is_some_and(holds))
                    && landed.is_none_or(|time| (WorldTime::ZERO..=state.now).contains(&time))
                    && !carrier.properties.is_rider()
                    && (carrier.properties.attracts || !properties.attracts)
                    && (carrier.segment.start..=carrier.segment.end()).contains(&segment.start)
                    && segment.end() <= carrier.segment.end()
            }
            (Drive::Rails { parent, barycentric, .. }, _) => {
                !(barycentric && properties.attracts)
                    && state.body(parent).is_some_and(|parent| parent.properties.is_attractor())
                    && segment.anchor == Some(parent).filter(|_| !properties.attracts)
            }
            (Drive::Sgp4 { parent, .. }, earth) => {
                let is_dated = state.epoch.is_some() && state.units.metres().is_some();
                require(is_dated, "a body follows SGP4 with no epoch or no real units")?;
                earth.flatten().is_some_and(|earth| earth.properties.is_attractor())
                    && segment.anchor == Some(parent)
                    && !properties.attracts
            }
            (Drive::Forces, Some(Some(primary))) => primary.properties.is_attractor(),
            (Drive::Carried { .. }, _) | (_, Some(_)) => false,
            (_, None) => true,
        };
        require(anchored, UNHELD)?;
    }
    Ok(())
}

fn swarms(state: &State) -> Result<(), StateError> {
    let ids = state.swarms.iter().map(|swarm| swarm.id().0).chain([state.next_id]);
    let shared = state.swarms.iter().any(|swarm| state.body(swarm.id()).is_some());
    if shared || !ids.is_sorted_by(|a, b| a < b) {
        return Err(StateError::Inconsistent("the swarms are out of order"));
    }
    swarm::limits::room(state.swarms.iter().map(|swarm| &swarm.recipe.spec))
        .map_err(|error| StateError::Body("the world".into(), error))?;
    state.swarms.iter().try_for_each(|swarm| {
        stored_swarm(swarm, state).map_err(|error| StateError::Body(swarm.label(), error))
    })
}

/// Checks a stored swarm, before anything is made from its recipe.
fn stored_swarm(swarm: &Swarm, state: &State) -> Result<(), EditError> {
    let Swarm { recipe, progress, blocks, .. } = swarm;
    swarm::limits::spec(&recipe.spec)?;
    limits::within("GM", recipe.gm, limits::GROWN_GM)?;
    let (timely, length) = match swarm.step_end() {
        Some(end) => (state.now <= end, swarm.count().div_ceil(swarm::LANES)),
        None => (true, 0),
    };
    let sound = timely
        && (WorldTime::ZERO..=state.now).contains(&progress.start)
        && recipe.gravitational_constant == state.units.gravitational_constant()
        && recipe.spec.parent.is_none_or(|parent| state.body(parent).is_some())
        && progress.gone.last().is_none_or(|&index| index < swarm.count())
        && blocks.len() == length
        && blocks.iter().all(Block::is_sound);
    ensure(sound, Obstacle::DamagedSwarm)
}
