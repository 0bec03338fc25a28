//! What the search for contacts holds on one craft, and comparing two craft by that.

use bevy::math::DVec3;

use super::outline::Outline;
use super::pair::{Findings, Goal, Pair};
use crate::engine::model::{BodyId, Segment};
use crate::engine::topology::World;
use crate::units::WorldTime;

/// The attractor that a crowd moves around, or `None` for world space.
pub type Frame = Option<BodyId>;

#[derive(Clone, Copy, Default)]
pub struct Ticket {
    /// Its id, its crowd, and which of the crowd's lists it is in.
    pub seat: Option<(BodyId, Frame, usize)>,
    pub roams: bool,
    /// When its segment, or one that it is nested in, ends. Until then it has been searched.
    pub until: WorldTime,
    /// Whether the pairs that it is in were searched for this segment, in the last slice.
    pub is_paired: bool,
    /// The number of its tube, if that has its id.
    pub tube: usize,
    pub outline: Option<Outline>,
}

/// The centre and the radius of a sphere that holds a running segment, relative to one of its anchors.
fn ball(world: &World, segment: &Segment, frame: Frame) -> (DVec3, f64) {
    let links = 1 + world.chain(segment).take_while(|link| link.anchor != frame).count();
    let bounds = world.chain(segment).take(links).map(|link| link.bounds);
    let (centre, radius) =
        bounds.fold((DVec3::ZERO, 0.0), |sum, it| (sum.0 + it.centre, sum.1 + it.radius));
    // The centres are rounded.
    (centre, radius + 1e-15 * centre.length())
}

/// Searches two craft, unless their bounds or their outlines keep them apart.
pub fn compare(
    world: &World,
    tickets: &[Ticket],
    first: usize,
    second: usize,
    found: &mut Findings,
) {
    let [a, b] = [first, second].map(|index| &world.bodies[index]);
    let frame = a.segment.anchor.filter(|_| a.segment.anchor == b.segment.anchor);
    let [own, theirs] = [a, b].map(|body| ball(world, &body.segment, frame));
    // The bounds of an isolated system's barycentre hold for a step that may end before theirs.
    let are_bounded = frame.is_some() || world.systems.is_empty();
    let reach = a.properties.radius + b.properties.radius + own.1 + theirs.1;
    if first == second || (are_bounded && own.0.distance_squared(theirs.0) > reach * reach) {
        return;
    }
    let outlines = tickets[first].outline.as_ref().zip(tickets[second].outline.as_ref());
    if a.segment.anchor != b.segment.anchor
        || outlines.is_none_or(|(own, theirs)| own.may_touch(world.simd, theirs))
    {
        search(world, tickets, [first, second], WorldTime::MAX, found);
    }
}

/// Searches two craft for as long as both have been entered, but not beyond `until`.
pub fn search(
    world: &World,
    tickets: &[Ticket],
    mut pair: [usize; 2],
    until: WorldTime,
    found: &mut Findings,
) {
    let until = until.min(tickets[pair[0]].until).min(tickets[pair[1]].until);
    pair.sort_unstable_by_key(|&index| (world.bodies[index].segment.start, index));
    if until > world.now
        && let Some(pair) = Pair::new(world, pair[1], pair[0])
    {
        pair.search(Goal::Impacts, until, found);
    }
}
