//! The part of the world that bears on one body's future.

use std::collections::BTreeSet;

use crate::{
    engine::{Body, BodyId, CollisionRule, State, Watch},
    scene::Reference,
};

/// The body that this one rides on, or else itself.
fn carrier(body: &Body) -> BodyId {
    body.segment.anchor.filter(|_| body.properties.is_rider()).unwrap_or(body.properties.id)
}

/// A copy of `state` without the craft that can change no bit of the path of `body`, of its
/// events, or of the path of its frame.
pub(super) fn excerpt(state: &State, body: &Body, frame: Reference) -> State {
    // Any craft can pass a push on through a collision, or weigh down a planet that a force drives.
    let are_all_linked = !matches!(state.collisions, CollisionRule::Ignore | CollisionRule::Report)
        || state
            .bodies
            .iter()
            .any(|other| other.properties.attracts && !other.properties.forces.is_empty());
    if are_all_linked {
        return State { swarms: Vec::new(), ..state.clone() };
    }

    let is_needed = |other: &&Body| {
        let id = other.properties.id;
        let may_hit = state.collisions == CollisionRule::Report
            && body.properties.radius + other.properties.radius > 0.0;
        id == body.properties.id
            || frame.bodies().any(|member| member == id)
            || may_hit
            || body.properties.watches.contains(&Watch::Approach(id))
    };
    // Docked craft share their mass and their cuts, so they stay together.
    let groups: BTreeSet<_> = (state.bodies.iter().filter(is_needed))
        .flat_map(|needed| [needed.properties.id, carrier(needed)])
        .filter(|&id| state.body(id).is_some_and(|member| !member.properties.attracts))
        .collect();
    let stays = |other: &&Body| {
        other.properties.attracts
            || groups.contains(&other.properties.id)
            || groups.contains(&carrier(other))
    };
    State { bodies: state.bodies.iter().filter(stays).cloned().collect(), ..state.without_bodies() }
}
