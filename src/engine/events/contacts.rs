//! Which craft to search for impacts on each other. It only prunes, and so changes no result.
//!
//! Craft that move around one attractor are a *crowd*. In a small crowd each new segment is compared
//! with all others. A large one is looked at in short slices of time instead. Craft of two crowds can
//! touch only if one of them *roams*: it is not sure to stay inside its attractor's sphere.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::DVec3;

use super::outline::Outline;
use super::pair::{Findings, Goal, Pair};
use super::slice::{Grid, Tube};
use crate::engine::model::{BodyId, CollisionRule, Segment};
use crate::engine::numeric::Work;
use crate::engine::topology::World;
use crate::units::WorldTime;

/// From this many flying craft with a radius, slices are quicker than comparing all.
const FEWEST_FOR_SLICES: usize = 32;
/// The length of a slice is tuned toward this many pairs tried for each craft, where the pairs cost
/// about as much as the tubes.
const PAIRS_A_CRAFT: f64 = 24.0;
/// A slice is between these shares of the time in which the crowd turns by a radian.
const TURN_SHARES: (f64, f64) = (1.0 / 512.0, 0.25);
/// A craft that leaves its tube is tried against all others. After this many, a new slice is cheaper.
const MOST_STRAYS: usize = 32;
/// A tube is this many times as wide as its craft's segment needs, so that the next mostly fits too.
const SPARE: f64 = 2.0;

/// The attractor that a crowd moves around, or `None` for world space.
pub type Frame = Option<BodyId>;

#[derive(Clone, Copy, Default)]
struct Ticket {
    /// Its id, its crowd, and which of the crowd's lists it is in.
    seat: Option<(BodyId, Frame, usize)>,
    roams: bool,
    /// When its segment, or one that it is nested in, ends. Until then it has been searched.
    until: WorldTime,
    /// Whether the pairs that it is in were searched for this segment, in the last slice.
    is_paired: bool,
    /// The number of its tube, if that has its id.
    tube: usize,
    outline: Option<Outline>,
}

/// The bits of the number of a crowd's list.
const SOLID: usize = 1;
const LANDED: usize = 2;

#[derive(Clone, Default)]
struct Crowd {
    lists: [BTreeSet<BodyId>; 4],
    /// The indices of all in the lists, or none if those have changed.
    members: Vec<usize>,
    slice: Option<Slice>,
}

#[derive(Clone, Default)]
struct Slice {
    middle: WorldTime,
    end: WorldTime,
    /// The length for the next, or zero before the first.
    seconds: f64,
    ids: Vec<BodyId>,
    tubes: Vec<Tube>,
    /// The craft whose tubes meet, both ways round.
    pairs: BTreeSet<(BodyId, BodyId)>,
    strays: usize,
}

#[derive(Clone, Default)]
pub struct Contacts {
    /// One for each body, by index.
    tickets: Vec<Ticket>,
    /// [`World::compactions`] when those indices held.
    compactions: u64,
    crowds: BTreeMap<Frame, Crowd>,
    /// Those with no radius, and those with one.
    roamers: [BTreeSet<BodyId>; 2],
    /// The crowds that need a new slice.
    due: BTreeSet<Frame>,
    /// Whether craft are being entered, as they are while contacts [are possible](Self::are_possible).
    is_on: bool,
    grid: Grid,
    met: Vec<(u32, u32)>,
}

impl Contacts {
    /// Forgets all craft, because each is about to be searched again.
    pub fn clear(&mut self) {
        *self =
            Self { grid: core::mem::take(&mut self.grid), is_on: self.is_on, ..Self::default() };
    }

    pub fn are_possible(world: &World) -> bool {
        world.collisions != CollisionRule::Ignore && !world.followers().solids.is_empty()
    }

    /// Whether contacts have become possible since this was last asked. All craft must then be entered.
    #[inline]
    pub fn have_begun(&mut self, world: &World) -> bool {
        !core::mem::replace(&mut self.is_on, Self::are_possible(world)) && self.is_on
    }

    /// Takes note that these bodies are about to be entered again.
    pub fn expire(&mut self, world: &World, indices: &[usize]) {
        if core::mem::replace(&mut self.compactions, world.compactions()) != self.compactions {
            self.crowds.values_mut().for_each(|crowd| crowd.members.clear());
            let old = core::mem::take(&mut self.tickets);
            self.tickets.resize(world.bodies.len(), Ticket::default());
            for ticket in old {
                let Some((id, frame, list)) = ticket.seat else { continue };
                match world.index(id) {
                    Some(index) => self.tickets[index] = ticket,
                    None => {
                        self.crowds.get_mut(&frame).map(|crowd| crowd.lists[list].remove(&id));
                        self.roamers[list & SOLID].remove(&id);
                    }
                }
            }
        }
        self.tickets.resize(world.bodies.len(), Ticket::default());
        indices.iter().for_each(|&index| self.tickets[index].until = WorldTime::ZERO);
    }

    /// Takes note that a crowd's slice may have ended.
    pub fn end_slice(&mut self, frame: Frame, now: WorldTime) {
        if self
            .crowds
            .get(&frame)
            .and_then(|crowd| crowd.slice.as_ref())
            .is_some_and(|slice| slice.end <= now)
        {
            self.due.insert(frame);
        }
    }

    pub fn is_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// Searches a craft's segment against the craft that have been entered, up to `until`.
    pub fn enter(
        &mut self,
        world: &World,
        index: usize,
        (until, roams): (WorldTime, bool),
        found: &mut Findings,
        work: &mut Work,
    ) {
        let (body, root) = (&world.bodies[index], &world.bodies[world.root(index)]);
        let (id, is_landed) = (body.properties.id, root.properties.attracts);
        let frame = if is_landed { body.segment.anchor } else { root.segment.anchor };
        let list =
            usize::from(body.properties.radius > 0.0) * SOLID + usize::from(is_landed) * LANDED;
        let ticket = &mut self.tickets[index];
        let old = ticket.seat.replace((id, frame, list));
        if old != ticket.seat {
            if let Some((_, frame, list)) = old
                && let Some(crowd) = self.crowds.get_mut(&frame)
            {
                crowd.lists[list].remove(&id);
                crowd.members.clear();
            }
            let crowd = self.crowds.entry(frame).or_default();
            crowd.lists[list].insert(id);
            crowd.members.clear();
        }
        if core::mem::replace(&mut ticket.roams, roams) != roams {
            let roamers = &mut self.roamers[list & SOLID];
            _ = if roams { roamers.insert(id) } else { roamers.remove(&id) };
        }
        (ticket.until, ticket.is_paired) = (until, false);
        ticket.outline = (!body.segment.is_closed()).then(|| Outline::new(body));

        let Self { tickets, crowds, roamers, due, .. } = self;
        let is_wanted = |other: usize| (list | other) & SOLID != 0;
        let mut compare = |tickets: &[Ticket], others: &mut dyn Iterator<Item = &BodyId>| {
            let others = others.filter_map(|&id| world.index(id));
            work.add(others.map(|other| compare(world, tickets, index, other, found)).count() / 4);
        };
        if roams {
            let foreign = crowds.iter().filter(|crowd| *crowd.0 != frame);
            let lists = foreign
                .flat_map(|crowd| (0..4).filter(|&it| is_wanted(it)).map(|it| &crowd.1.lists[it]));
            compare(tickets, &mut lists.flatten());
        } else if roamers.iter().any(|all| !all.is_empty()) {
            let is_foreign = |id: &&BodyId| {
                world.index(**id).and_then(|at| tickets[at].seat).is_some_and(|it| it.1 != frame)
            };
            compare(
                tickets,
                &mut (0..2)
                    .filter(|&it| is_wanted(it))
                    .flat_map(|it| &roamers[it])
                    .filter(is_foreign),
            );
        }

        let Some(Crowd { lists, slice, .. }) = crowds.get_mut(&frame) else { return };
        match slice {
            None if lists[SOLID].len() < FEWEST_FOR_SLICES => {
                let lists = (0..4)
                    .filter(|&it| is_wanted(it) && it & list & LANDED == 0)
                    .map(|it| &lists[it]);
                compare(tickets, &mut lists.flatten());
            }
            Some(slice) if slice.end > world.now && slice.strays < MOST_STRAYS => {
                slice.admit(world, tickets, index, work);
                for &(_, other) in slice.pairs.range((id, BodyId(0))..=(id, BodyId(u64::MAX))) {
                    world
                        .index(other)
                        .inspect(|&other| slice.search(world, tickets, index, other, found));
                }
                tickets[index].is_paired = true;
            }
            _ => _ = due.insert(frame),
        }
    }

    /// Begins the slices that are due, and passes each crowd to `ends` with the end of its slice.
    pub fn begin_slices(
        &mut self,
        world: &World,
        found: &mut Findings,
        work: &mut Work,
        mut ends: impl FnMut(Frame, WorldTime),
    ) {
        let Self { tickets, crowds, due, grid, met, .. } = self;
        while let Some(frame) = due.pop_first() {
            let Some(Crowd { lists, members, slice }) = crowds.get_mut(&frame) else { continue };
            if members.is_empty() {
                members.extend(lists.iter().flatten().filter_map(|&id| world.index(id)));
            }
            let members = members.iter().copied();
            if lists[SOLID].len() < FEWEST_FOR_SLICES / 2 {
                *slice = None;
                let solids = [SOLID, SOLID + LANDED].iter().flat_map(|&list| &lists[list]);
                for solid in solids.filter_map(|&id| world.index(id)) {
                    work.add(
                        members
                            .clone()
                            .map(|other| compare(world, tickets, solid, other, found))
                            .count()
                            / 4,
                    );
                }
                continue;
            }
            let slice = slice.get_or_insert_default();
            let before = core::mem::take(&mut slice.pairs);
            slice.begin(world, tickets, members, (grid, met), work);
            for &(first, second) in slice.pairs.iter().filter(|pair| pair.0 < pair.1) {
                let (Some(a), Some(b)) = (world.index(first), world.index(second)) else {
                    continue;
                };
                let is_done =
                    |index: usize| tickets[index].is_paired && tickets[index].outline.is_some();
                if !(is_done(a) && is_done(b) && before.contains(&(first, second))) {
                    slice.search(world, tickets, a, b, found);
                }
            }
            slice
                .pairs
                .iter()
                .filter_map(|pair| world.index(pair.0))
                .for_each(|index| tickets[index].is_paired = true);
            ends(frame, slice.end);
        }
    }
}

/// A craft in the frame of its crowd, at a time in its segment.
struct Course {
    place: DVec3,
    velocity: DVec3,
    /// A bound on its acceleration.
    strongest: f64,
    /// How far its middle may be from a path with these values.
    miss: f64,
}

impl Course {
    #[inline]
    fn at(world: &World, ticket: &Ticket, index: usize, time: WorldTime) -> Self {
        if let Some(outline) = &ticket.outline {
            let (place, velocity) = outline.state((time - outline.since).span_secs());
            return Self { place, velocity, strongest: outline.strongest, miss: outline.miss };
        }
        let (segment, frame) = (&world.bodies[index].segment, ticket.seat.and_then(|seat| seat.1));
        let links = 1 + world.chain(segment).take_while(|link| link.anchor != frame).count();
        let strongest = world.chain(segment).take(links).map(|link| link.bounds.acceleration).sum();
        let state = world.place(segment, frame, time).value();
        Self {
            place: state.position,
            velocity: state.velocity,
            strongest,
            miss: 1e-14 * state.position.length(),
        }
    }

    /// The tube that holds a craft of this radius for `seconds` either way, if the course is that of
    /// `offset` seconds after the middle of the slice.
    #[inline]
    fn tube(&self, radius: f64, offset: f64, seconds: f64, spare: f64) -> Tube {
        let radius = radius + spare * (self.miss + self.strongest * seconds * seconds / 2.0);
        Tube { place: self.place - self.velocity * offset, velocity: self.velocity, radius }
    }
}

impl Slice {
    fn begin(
        &mut self,
        world: &World,
        tickets: &mut [Ticket],
        members: impl Iterator<Item = usize> + Clone,
        (grid, met): (&mut Grid, &mut Vec<(u32, u32)>),
        work: &mut Work,
    ) {
        let now = world.now;
        // A sample is enough to choose a length by.
        let sample = Vec::from_iter(members.clone().take(FEWEST_FOR_SLICES).map(|index| {
            (Course::at(world, &tickets[index], index, now), world.properties(index).radius)
        }));
        let sum = |part: &dyn Fn(&Course, f64) -> f64| {
            sample.iter().map(|it| part(&it.0, it.1)).sum::<f64>()
        };
        let turn = sum(&|it, _| it.velocity.length() + (it.strongest * it.place.length()).sqrt())
            / sum(&|it, _| 2.0 * it.strongest);
        let turn = if turn.is_finite() { turn } else { f64::INFINITY };
        // Shorter tubes than they are wide would part no more craft.
        let crossing = sum(&|it, radius| radius + it.miss)
            / sum(&|it, _| it.velocity.distance(sample[0].0.velocity));
        let shortest = crossing.max(if turn.is_finite() { turn * TURN_SHARES.0 } else { 1e-3 });
        let seconds = self.seconds.max(shortest).min(turn * TURN_SHARES.1).clamp(1e-6, 1e15);

        let half = WorldTime::from_span_secs(seconds / 2.0);
        (self.middle, self.end, self.strays) = (now + half, now + half + half, 0);
        self.ids.clear();
        self.tubes.clear();
        for index in members {
            let ticket = &mut tickets[index];
            let (time, radius) =
                (self.middle.min(ticket.until), ticket.outline.as_ref().map(|it| it.radius));
            let offset = if time == self.middle { 0.0 } else { (time - self.middle).span_secs() };
            let radius = radius.unwrap_or_else(|| world.properties(index).radius);
            ticket.tube = self.tubes.len();
            self.ids.extend(ticket.seat.map(|seat| seat.0));
            self.tubes.push(Course::at(world, ticket, index, time).tube(
                radius,
                offset,
                seconds / 2.0 - offset,
                SPARE,
            ));
        }
        let tried =
            grid.pairs(world.simd, &self.tubes, seconds / 2.0, work.left().saturating_mul(32), met);
        work.add(self.tubes.len() / 2 + tried as usize / 32 + met.len());
        let both_ways = met.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        self.pairs = both_ways.map(|(a, b)| (self.ids[a as usize], self.ids[b as usize])).collect();
        let cost = (tried + 256 * met.len() as u64) as f64 / self.tubes.len() as f64;
        self.seconds = seconds * libm::cbrt(PAIRS_A_CRAFT / cost).clamp(0.5, 2.0);
    }

    /// Gives a craft a new tube, unless its new segment stays in the one that it has.
    fn admit(&mut self, world: &World, tickets: &mut [Ticket], index: usize, work: &mut Work) {
        let (ticket, properties) = (&mut tickets[index], world.properties(index));
        let end = ticket.until.min(self.end);
        let time = world.now + WorldTime::from_attos((end - world.now).as_attos() / 2);
        let [first, offset, last] =
            [world.now, time, end].map(|time| (time - self.middle).span_secs());
        let course = Course::at(world, ticket, index, time);
        let tube = |spare| course.tube(properties.radius, offset, last - offset, spare);
        if self.ids.get(ticket.tube) != Some(&properties.id) {
            ticket.tube = self.ids.len();
            self.ids.push(properties.id);
            self.tubes.push(Tube::default());
        } else if self.tubes[ticket.tube].holds(&tube(1.0), [first, last]) {
            return;
        }
        let (tube, half) = (tube(SPARE), (self.end - self.middle).span_secs());
        (self.tubes[ticket.tube], self.strays) = (tube, self.strays + 1);
        let met = self
            .tubes
            .iter()
            .zip(&self.ids)
            .filter(|(other, id)| tube.meets(other, half) && **id != properties.id);
        self.pairs.extend(met.flat_map(|(_, &id)| [(id, properties.id), (properties.id, id)]));
        work.add(self.tubes.len() / 32);
    }

    /// Searches a pair whose tubes meet: two steps to their end, and a closed form through the slice.
    fn search(
        &self,
        world: &World,
        tickets: &[Ticket],
        first: usize,
        second: usize,
        found: &mut Findings,
    ) {
        let until = match tickets[first].outline.as_ref().zip(tickets[second].outline.as_ref()) {
            Some((own, theirs)) if !own.may_touch(world.simd, theirs) => return,
            Some(_) => WorldTime::MAX,
            None => self.end,
        };
        search(world, tickets, [first, second], until, found);
    }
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
fn compare(world: &World, tickets: &[Ticket], first: usize, second: usize, found: &mut Findings) {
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
fn search(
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
