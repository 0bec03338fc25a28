//! The tree of systems, as lists of the attractors that share each step.

use std::sync::OnceLock;

use super::ephemeris::Ephemeris;
use super::outside::Outside;
use super::sky::Sky;
use super::spheres::Spheres;
use super::{Attractor, Roster};
use crate::engine::model::{BodyId, DEEPEST_SYSTEM, Segment, State};
use crate::engine::numeric::Stages;

/// The number of the group of the attractors that are in no system. That of a system's members is
/// one more than the system's place in `State::systems`.
pub const ROOT: usize = 0;

/// The attractors that share a step, with what is derived from them when it is first asked for.
#[derive(Default)]
pub(super) struct Group {
    /// `None` in a world without systems, where it is the roster of all.
    pub roster: Option<Roster>,
    /// The group in which its system is a point.
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// At the start of its step.
    pub spheres: OnceLock<Spheres>,
    /// Each slot's place at the stages of its step.
    pub places: OnceLock<Vec<Stages>>,
    /// Through its step.
    pub ephemeris: OnceLock<Ephemeris>,
    /// Through the step of its parent.
    pub outside: OnceLock<Outside>,
    /// With each number of the groups around it.
    pub skies: [OnceLock<Sky>; DEEPEST_SYSTEM + 1],
}

/// The group of what is anchored to this barycentre, or to none.
pub(super) fn number(state: &State, centre: Option<BodyId>) -> usize {
    centre.and_then(|id| state.system_index(id)).map_or(ROOT, |system| system + 1)
}

/// The group of the innermost system that holds a segment.
#[inline]
pub fn group_of(state: &State, segment: &Segment) -> usize {
    number(state, state.systems_around(segment).next().map(|system| system.head))
}

/// All groups by their numbers, given the roster of all attractors.
pub(super) fn groups(state: &State, all: &Roster) -> Vec<Group> {
    let mut groups = Vec::from_iter((0..=state.systems.len()).map(|_| Group::default()));
    if state.systems.is_empty() {
        return groups;
    }
    let mut lists = vec![Vec::new(); groups.len()];
    for attractor in &all.attractors {
        lists[group_of(state, attractor.segment(state))].push(*attractor);
    }
    let mut systems = Vec::from_iter(state.systems.iter().enumerate());
    systems.sort_by_cached_key(|(_, system)| usize::MAX - state.chain(&system.segment).count());
    for (place, system) in systems {
        let (own, parent) = (place + 1, number(state, system.segment.anchor));
        lists[own].sort_by_key(|attractor| attractor.index);
        let gm = lists[own].iter().map(|attractor| attractor.gm).sum();
        let (index, figure) = (state.index(system.head), system.figure);
        lists[parent].extend(index.map(|index| Attractor {
            index,
            gm,
            figure,
            has_field: false,
            system: Some(place),
        }));
        groups[own].parent = Some(parent);
        groups[parent].children.push(own);
    }
    lists[ROOT].sort_by_key(|attractor| attractor.index);
    for (group, list) in groups.iter_mut().zip(lists) {
        group.roster = Some(Roster::with(state, list));
    }
    groups
}
