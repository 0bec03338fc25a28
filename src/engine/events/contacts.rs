//! Which craft to search for impacts on each other. It only prunes, and so changes no result.
//!
//! Craft that move around one attractor are a *crowd*. In a small crowd each new segment is compared
//! with all others. A large one is looked at in short slices of time instead. Craft of two crowds can
//! touch only if one of them *roams*: it is not sure to stay inside its attractor's sphere.

use std::collections::{BTreeMap, BTreeSet};

use super::grid::Grid;
use super::outline::Outline;
use super::pair::Findings;
use super::slice::Slice;
use super::ticket::{Frame, Ticket, compare};
use crate::engine::model::BodyId;
use crate::engine::numeric::Work;
use crate::engine::topology::World;
use crate::engine::topology::contact;
use crate::units::WorldTime;

/// From this many flying craft with a radius, slices are quicker than comparing all.
const FEWEST_FOR_SLICES: usize = 32;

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
        contact::are_collisions_on(world) && !world.followers().solids.is_empty()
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
            Some(slice) if slice.is_open(world.now) => {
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
