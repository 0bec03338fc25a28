//! What happens when two particular bodies touch.

use super::World;
use crate::engine::model::{CollisionRule, State};

/// Whether any pair has a rule other than `Ignore`.
#[inline]
pub fn are_collisions_on(world: &World) -> bool {
    world.collisions != CollisionRule::Ignore || world.followers().has_own_rules
}

/// The rule for a pair. A body's own comes before the world's. Between two own rules `Ignore` wins,
/// then that of a body which attracts, and then the one that leaves the least speed.
pub fn rule(state: &State, first: usize, second: usize) -> CollisionRule {
    let rank = |index: usize| {
        let properties = state.properties(index);
        let rule = properties.ship.collisions?;
        let severity = match rule {
            CollisionRule::Ignore => 8.0,
            CollisionRule::Merge => 3.0,
            CollisionRule::Bounce(restitution) => 2.0 - restitution,
            CollisionRule::Report => 0.0,
        };
        Some((severity + if properties.attracts { 4.0 } else { 0.0 }, rule))
    };
    let own = [first, second].into_iter().filter_map(rank).max_by(|a, b| a.0.total_cmp(&b.0));
    own.map_or(state.collisions, |own| own.1)
}

/// The speed below which a body lands on another, if it is a craft in flight that can.
pub fn landing_speed(state: &State, craft: usize, ground: usize) -> Option<f64> {
    let flying = state.properties(state.root(craft));
    let speed = state.properties(craft).ship.landing_speed.or(flying.ship.landing_speed)?;
    (state.properties(ground).is_attractor() && !flying.attracts && flying.is_movable())
        .then_some(speed)
}

/// Whether a craft meets the other body at a ground that is no sphere.
#[inline]
pub fn is_rough(state: &State, craft: usize, ground: usize) -> bool {
    let ground = state.properties(ground);
    !ground.surface.ground.is_sphere() && ground.is_attractor() && !state.properties(craft).attracts
}

/// Whether one was dropped from the other, or both from one ship. They begin inside each other, and
/// can collide only once they have been apart.
pub fn have_parted(state: &State, first: usize, second: usize) -> bool {
    let ship =
        |index: usize| state.properties(index).ship.dropped_by.and_then(|id| state.index(id));
    let family = |index: usize| state.root(ship(index).unwrap_or(index));
    ship(first).or(ship(second)).is_some()
        && family(first) == family(second)
        && !(state.properties(first).attracts || state.properties(second).attracts)
}
