//! The checks on a state that comes from outside the engine, as from a file.

use std::collections::BTreeMap;

use super::{
    Block, Body, BodyId, CollisionRule, DEEPEST_SYSTEM, Drive, EditError, Obstacle, Properties,
    Segment, Size, State, Step, Swarm, System, SystemKind, ensure, limits, ship_limits, swarm,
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
    [bodies, systems, steps, swarms].iter().try_for_each(|check| check(state))
}

fn require(holds: bool, fault: &'static str) -> Result<(), StateError> {
    holds.then_some(()).ok_or(StateError::Inconsistent(fault))
}

fn bodies(state: &State) -> Result<(), StateError> {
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
    for body in &state.bodies {
        let Body { properties, segment, .. } = body;
        limits::body(body, state.units)
            .and_then(|()| ship_limits::body(body, state.now))
            .map_err(|error| StateError::Body(properties.label(), error))?;
        // An attractor in a system is placed as if the barycentre were the origin.
        let is_centre = |id: &BodyId| id.is_centre() && state.segment(*id).is_some();
        let own_anchor = segment.anchor.filter(|id| !(properties.is_attractor() && is_centre(id)));
        let anchor = own_anchor.map(|id| state.body(id));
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
            }
            (Drive::Rails { parent, barycentric, .. }, _) => {
                !(barycentric && properties.attracts)
                    && state.body(parent).is_some_and(|parent| parent.properties.is_attractor())
                    && own_anchor
                        == Some(parent).filter(|_| !properties.attracts || own_anchor.is_some())
            }
            (Drive::Sgp4 { parent, .. }, earth) => {
                let is_dated = state.epoch.is_some() && state.units.metres().is_some();
                require(is_dated, "a body follows SGP4 with no epoch or no real units")?;
                earth.flatten().is_some_and(|earth| earth.properties.is_attractor())
                    && segment.anchor == Some(parent)
                    && !properties.attracts
            }
            (Drive::Forces, Some(Some(primary))) => {
                primary.properties.is_attractor() && !properties.attracts
            }
            (Drive::Carried { .. }, _) | (_, Some(_)) => false,
            (_, None) => true,
        };
        require(anchored, UNHELD)?;
    }
    Ok(())
}

fn systems(state: &State) -> Result<(), StateError> {
    let sorted = state.systems.is_sorted_by(|a, b| a.head < b.head);
    require(sorted, "the systems are out of order")?;
    for system in &state.systems {
        let System { head, size: Size { extent, spread, tolerance }, figure, segment, .. } = system;
        let is_head = |head: &Body| {
            (head.properties.drive, head.segment.anchor) == (Drive::Forces, Some(system.centre()))
        };
        require(state.body(*head).is_some_and(is_head), "a system has no head")?;
        let above = state.chain(segment).take(DEEPEST_SYSTEM);
        let ends = above.take_while(|link| link.anchor.is_none_or(BodyId::is_centre)).last();
        require(ends.is_some_and(|top| top.anchor.is_none()), "a system lies in no other")?;
        let bulge = figure.map_or(0.0, |it| it.strength.abs() + it.core + it.pole.length());
        let is_sound = *extent > 0.0 && (extent + spread + bulge).is_finite() && *tolerance > 0.0;
        require(is_sound, "a system has no size")?;
        limits::segment(segment).map_err(|error| StateError::Body("a system".into(), error))?;
    }
    let centre = |segment| state.systems_around(segment).next().map(System::centre);
    let is_with_parent = |body: &Body| {
        let parent = body.properties.rails_parent().and_then(|id| state.body(id));
        let own = state.systems_around(&body.segment).next().map(System::centre);
        !body.properties.attracts || parent.is_none_or(|parent| centre(&parent.segment) == own)
    };
    let are_together = state.systems.is_empty() || state.bodies.iter().all(is_with_parent);
    require(are_together, "a body is on rails around one in another system")
}

fn steps(state: &State) -> Result<(), StateError> {
    const OUTSIDE: &str = "a step lies outside that of the massive bodies";
    let centres = state.systems.iter().map(|system| &system.segment);
    for segment in state.bodies.iter().map(|body| &body.segment).chain(centres.clone()) {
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
    }

    // The step of the attractors around each barycentre, and of those around none.
    let mut shared = BTreeMap::new();
    let attractors = state.bodies.iter().filter(|body| body.properties.is_attractor());
    for segment in attractors.map(|body| &body.segment).chain(centres) {
        if segment.anchor.is_none_or(BodyId::is_centre) {
            let first: &Segment = shared.entry(segment.anchor).or_insert(segment);
            require((segment.start, segment.step) == (first.start, first.step), OUTSIDE)?;
        } else {
            require(segment.is_endless(), OUTSIDE)?;
        }
    }
    let nests =
        |inner: &Segment, outer: &Segment| inner.start >= outer.start && inner.end() <= outer.end();
    for system in state.systems.iter().filter(|system| system.kind == SystemKind::Nested) {
        require(nests(shared[&Some(system.centre())], &system.segment), OUTSIDE)?;
    }
    for Body { properties, segment, .. } in &state.bodies {
        let centre = state.systems_around(segment).next().map(System::centre);
        let is_closed =
            segment.is_endless() && !matches!(properties.drive, Drive::Forces | Drive::Sgp4 { .. });
        let fits = is_closed || shared.get(&centre).is_none_or(|outer| nests(segment, outer));
        require(fits, OUTSIDE)?;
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
