//! A short slice of time for one crowd of craft: their tubes, and the pairs whose tubes meet.

use std::collections::BTreeSet;

use bevy::math::DVec3;

use super::grid::{Grid, Tube};
use super::pair::Findings;
use super::ticket::{Ticket, search};
use crate::engine::model::BodyId;
use crate::engine::numeric::Work;
use crate::engine::topology::World;
use crate::units::WorldTime;

/// This many craft are enough to choose the length of a slice by.
const SAMPLE: usize = 32;
/// The length of a slice is tuned toward this many pairs tried for each craft, where the pairs cost
/// about as much as the tubes.
const PAIRS_A_CRAFT: f64 = 24.0;
/// A slice is between these shares of the time in which the crowd turns by a radian.
const TURN_SHARES: (f64, f64) = (1.0 / 512.0, 0.25);
/// A craft that leaves its tube is tried against all others. After this many, a new slice is cheaper.
const MOST_STRAYS: usize = 32;
/// A tube is this many times as wide as its craft's segment needs, so that the next mostly fits too.
const SPARE: f64 = 2.0;

#[derive(Clone, Default)]
pub struct Slice {
    middle: WorldTime,
    pub end: WorldTime,
    /// The length for the next, or zero before the first.
    seconds: f64,
    ids: Vec<BodyId>,
    tubes: Vec<Tube>,
    /// The craft whose tubes meet, both ways round.
    pub pairs: BTreeSet<(BodyId, BodyId)>,
    strays: usize,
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
    /// Whether a craft's new segment can still be taken in.
    pub fn is_open(&self, now: WorldTime) -> bool {
        self.end > now && self.strays < MOST_STRAYS
    }

    pub fn begin(
        &mut self,
        world: &World,
        tickets: &mut [Ticket],
        members: impl Iterator<Item = usize> + Clone,
        (grid, met): (&mut Grid, &mut Vec<(u32, u32)>),
        work: &mut Work,
    ) {
        let now = world.now;
        let sample = Vec::from_iter(members.clone().take(SAMPLE).map(|index| {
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
    pub fn admit(&mut self, world: &World, tickets: &mut [Ticket], index: usize, work: &mut Work) {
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
    pub fn search(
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
