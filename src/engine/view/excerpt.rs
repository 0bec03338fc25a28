//! The part of the world that bears on one body's future.

use std::collections::{BTreeMap, BTreeSet};

use super::haunt::{Haunt, primaries_of};
use crate::engine::model::{Body, BodyId, CollisionRule, State};
use crate::engine::topology::World;

/// Where craft push each other, up to this many are all kept, since any can pass a push on.
const MOST_LINKED: usize = 64;
/// Craft are called in from this many times nearer and further than the body has been, so that a
/// spiral does not call them one by one.
const FORESIGHT: f64 = 1.5;

/// The craft that this one rides on, or else itself. Docked craft share their mass and their cuts,
/// so they stay together.
fn group(state: &State, body: &Body) -> BodyId {
    let carrier = body.segment.anchor.filter(|_| body.properties.is_rider());
    let is_craft = |&id: &BodyId| state.body(id).is_some_and(|it| !it.properties.attracts);
    carrier.filter(is_craft).unwrap_or(body.properties.id)
}

/// The rule that lets craft bear on each other the most, of those that any pair may have.
fn strictest_rule(world: &World) -> CollisionRule {
    if world.followers().has_own_rules { CollisionRule::Merge } else { world.collisions }
}

/// What a body's future has been found to depend on.
#[derive(Clone)]
pub struct Scope {
    radius: f64,
    /// The attractors and the groups of craft in the copy.
    kept: BTreeSet<BodyId>,
    /// The least and the greatest distance from each attractor whose sphere the body has been in.
    visited: BTreeMap<BodyId, (f64, f64)>,
    keeps_all: bool,
}

impl Scope {
    /// `None` if a craft cannot matter, and else its haunt, unless it matters wherever the body goes.
    fn concern(&self, world: &World, index: usize) -> Option<Option<Haunt>> {
        let is_solid = self.radius + world.properties(index).radius > 0.0;
        match strictest_rule(world) {
            _ if self.keeps_all => Some(None),
            CollisionRule::Ignore => None,
            CollisionRule::Report => is_solid.then(|| Haunt::of(world, index)),
            // One that falls on a planet moves it.
            _ => Some(Haunt::of(world, index).filter(|haunt| !haunt.falls)),
        }
    }

    /// Whether the future may be another one now that this body has been edited, added or removed.
    pub(super) fn includes(&self, world: &World, id: BodyId) -> bool {
        let is_met = |haunt: Haunt| {
            self.visited.get(&haunt.centre).is_some_and(|&range| haunt.overlaps(range))
        };
        self.kept.contains(&id)
            || world.index(id).is_some_and(|index| {
                let body = &world.bodies[index];
                body.properties.attracts
                    || self.kept.contains(&group(world, body))
                    || self.concern(world, index).is_some_and(|haunt| haunt.is_none_or(is_met))
            })
    }
}

/// A copy of the state, whose craft are flown only once the body comes near their haunts.
pub struct Excerpt {
    id: BodyId,
    state: State,
    /// The groups that are left out so far, by the centres of their haunts.
    absent: BTreeMap<BodyId, Vec<(Haunt, BodyId)>>,
    scope: Scope,
}

impl Excerpt {
    /// For the future of a body, and for the paths of the bodies in `frame`.
    pub(super) fn new(world: &World, body: &Body, frame: &[BodyId]) -> Self {
        let (id, radius) = (body.properties.id, body.properties.radius);
        let are_linked =
            !matches!(strictest_rule(world), CollisionRule::Ignore | CollisionRule::Report);
        // Any craft can weigh down a planet that a force drives.
        let keeps_all = (are_linked && world.followers().all.len() <= MOST_LINKED)
            || world.all_properties().any(|it| it.attracts && !it.forces.is_empty());
        let mut scope =
            Scope { radius, kept: BTreeSet::new(), visited: BTreeMap::new(), keeps_all };
        let targets =
            BTreeSet::from_iter(world.all_properties().filter_map(|it| it.ship.hold?.target()));
        let (mut absent, mut copied) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for (index, other) in world.bodies.iter().enumerate() {
            let (own, group) = (other.properties.id, group(world, other));
            // A stack on the ground is no group, but cannot be taken apart either.
            let mount = other.properties.mount().filter(|_| group == own);
            let is_needed = own == id
                || other.properties.attracts
                || mount.is_some()
                || frame.contains(&own)
                || targets.contains(&own)
                || body.properties.watches.iter().any(|watch| watch.target() == Some(own));
            match if is_needed { Some(None) } else { scope.concern(world, index) } {
                Some(None) => scope.kept.extend(mount.into_iter().chain([group])),
                Some(Some(haunt)) => {
                    absent.entry(haunt.centre).or_default().push((haunt, group));
                    copied.insert(group);
                }
                None => {}
            }
        }
        let state = only(world, |group| scope.kept.contains(&group) || copied.contains(&group));
        Self { id, state, absent, scope }
    }

    /// The state to fly from, with the craft that are known to be needed.
    pub fn state(&self) -> State {
        only(&self.state, |group| self.scope.kept.contains(&group))
    }

    pub fn scope(&self) -> Scope {
        let riders =
            self.state.bodies.iter().filter(|it| self.scope.kept.contains(&group(&self.state, it)));
        Scope { kept: riders.map(|it| it.properties.id).collect(), ..self.scope.clone() }
    }

    /// Notes where the body is in a flight from [`Self::state`]. Returns whether that calls in more
    /// craft, with which the flight must begin again.
    pub(super) fn visit(&mut self, world: &World) -> bool {
        let (Some(index), Scope { radius, kept, visited, .. }) =
            (world.index(self.id), &mut self.scope)
        else {
            return false;
        };
        let known = kept.len();
        for centre in primaries_of(world, index).map(|primary| world.properties(primary).id) {
            let distance = world.relative(self.id, centre).unwrap_or_default().position.length();
            let (low, high) = (distance - *radius, distance + *radius);
            let range = visited.entry(centre).or_insert((f64::INFINITY, 0.0));
            if low < range.0 || high > range.1 {
                *range = (range.0.min(low), range.1.max(high));
                let Some(absent) = self.absent.get_mut(&centre) else { continue };
                if absent.iter().any(|it| it.0.overlaps(*range)) {
                    let wider = (range.0 / FORESIGHT, range.1 * FORESIGHT);
                    kept.extend(absent.extract_if(.., |it| it.0.overlaps(wider)).map(|it| it.1));
                }
            }
        }
        kept.len() > known
    }
}

/// A copy of a state with the groups that `stays` accepts, and no swarms.
fn only(state: &State, stays: impl Fn(BodyId) -> bool) -> State {
    let bodies = state.bodies.iter().filter(|body| stays(group(state, body))).cloned().collect();
    State { bodies, systems: state.systems.clone(), ..state.without_bodies() }
}
