use std::collections::BTreeSet;
use std::sync::{Mutex, OnceLock};

use bevy::prelude::{Deref, DerefMut};
use fearless_simd::{Level, dispatch};

use super::ephemeris::Ephemeris;
use super::group::{self, Group, ROOT, group_of};
use super::outside::Outside;
use super::spheres::{Sphere, Spheres};
use super::{Attractor, Followers, Riders, Roster, Sky};
use crate::engine::model::{BodyId, Segment, State, System, SystemKind};
use crate::engine::numeric::{CompensatedState, Stages, tables};
use crate::units::WorldTime;

/// A [`State`] with its topology: all that a solver or a search may read. It has nothing to do
/// with Bevy's `World`.
#[derive(Clone, Deref, DerefMut)]
pub struct World {
    #[deref]
    pub state: State,
    topology: Topology,
    /// The instruction set that kernels run on. It changes no result.
    pub simd: Level,
    /// Whether no body's apsides are reported. It changes no path.
    pub mutes_apsides: bool,
    /// The heads of the systems whose members stand still, in a copy that sees them only as points.
    pub dormant: BTreeSet<BodyId>,
    compactions: u64,
}

/// What follows from the state. Each part is found when it is first asked for after a change.
#[derive(Default)]
struct Topology {
    roster: OnceLock<Roster>,
    followers: OnceLock<Followers>,
    riders: OnceLock<Riders>,
    groups: OnceLock<Vec<Group>>,
    /// The spheres of an earlier step, so that no step allocates.
    spare: Mutex<Spheres>,
    /// Whether invalidation is put off; see [`World::begin_bulk`].
    in_bulk: bool,
    /// Whether the state holds bodies that have been despawned.
    has_despawned: bool,
}

/// A copy finds it all again.
impl Clone for Topology {
    fn clone(&self) -> Self {
        Self { has_despawned: self.has_despawned, ..Self::default() }
    }
}

impl World {
    pub fn new(state: State) -> Self {
        let simd = Level::try_detect().unwrap_or(Level::baseline());
        let (topology, mutes_apsides, dormant, compactions) = Default::default();
        Self { state, topology, simd, mutes_apsides, dormant, compactions }
    }

    #[inline]
    pub fn roster(&self) -> &Roster {
        self.topology.roster.get_or_init(|| Roster::of(&self.state))
    }

    #[inline]
    pub fn followers(&self) -> &Followers {
        self.topology.followers.get_or_init(|| Followers::of(&self.state))
    }

    #[inline]
    pub fn riders(&self) -> &Riders {
        self.topology.riders.get_or_init(|| Riders::of(&self.state))
    }

    #[inline]
    fn group(&self, group: usize) -> &Group {
        &self.topology.groups.get_or_init(|| group::groups(self, self.roster()))[group]
    }

    /// The attractors that share the step of a group.
    #[inline]
    pub fn members(&self, group: usize) -> &Roster {
        self.group(group).roster.as_ref().unwrap_or_else(|| self.roster())
    }

    /// The state to change, with a group's members as they are before the change.
    pub fn state_and_members(&mut self, group: usize) -> (&mut State, &Roster) {
        let Self { state, topology, .. } = self;
        let all = topology.roster.get_or_init(|| Roster::of(state));
        let groups = topology.groups.get_or_init(|| group::groups(state, all));
        (state, groups[group].roster.as_ref().unwrap_or(all))
    }

    /// The system whose members a group is.
    #[inline]
    pub fn system(&self, group: usize) -> Option<&System> {
        self.systems.get(group.checked_sub(1)?)
    }

    /// A group, and then each group around it.
    pub fn groups_around(&self, group: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(group), |&group| self.group(group).parent)
    }

    /// How deep systems nest in a system's group, counting itself.
    pub fn height(&self, group: usize) -> usize {
        1 + self.group(group).children.iter().map(|&child| self.height(child)).max().unwrap_or(0)
    }

    /// The indices of the attracting bodies in a group and in all its systems.
    pub fn bodies_in(&self, group: usize) -> Vec<usize> {
        let each = |it: &Attractor| it.system.map_or(vec![it.index], |at| self.bodies_in(at + 1));
        self.members(group).attractors.iter().flat_map(each).collect()
    }

    /// A segment with the start and the length of a group's step.
    #[inline]
    pub fn step_of(&self, group: usize) -> Option<&Segment> {
        self.members(group).step(self)
    }

    /// The step of a group that has no member on rails, for craft to read. It must run.
    #[inline]
    pub fn ephemeris(&self, group: usize) -> &Ephemeris {
        self.group(group)
            .ephemeris
            .get_or_init(|| Ephemeris::of(self, self.members(group), self.spheres(group)))
    }

    /// What a nested system feels of the rest of the world. The step around it must run.
    pub fn outside(&self, group: usize) -> Option<&Outside> {
        let system = self.system(group).filter(|system| system.kind == SystemKind::Nested)?;
        let parent = self.group(group).parent?;
        Some(self.group(group).outside.get_or_init(|| self.find_outside(system, parent)))
    }

    fn find_outside(&self, system: &System, parent: usize) -> Outside {
        let (step, frame) = (&system.segment, system.segment.anchor);
        let times =
            tables::NODES.map(|node| step.start + WorldTime::from_span_secs(node * step.seconds()));
        let stages = |place: &dyn Fn(WorldTime) -> CompensatedState| {
            let mut stages = Stages::default();
            (0..8).for_each(|stage| stages.set_stage(stage, place(times[stage]).position.value()));
            stages
        };
        let siblings = &self.members(parent).attractors;
        let places = self.group(parent).places.get_or_init(|| {
            siblings
                .iter()
                .map(|it| stages(&|time| self.place(it.segment(self), frame, time)))
                .collect()
        });
        let slot = siblings.iter().position(|it| it.id(self) == system.centre()).unwrap_or(0);
        let (own, scale) = (&places[slot], (siblings[slot].gm, system.size.extent));
        let around = self.outside(parent).zip(self.system(parent));
        dispatch!(self.simd, simd => {
            let mut outside = Outside::default();
            if let Some((outer, System { segment, .. })) = around {
                outside = Outside::new(outer.tide(simd, segment, step.start, step.seconds()));
                for source in &outer.near {
                    let theirs = stages(&|time| self.between(source.segment(self), segment, time));
                    outside.add(simd, source, [&theirs, own], scale, self.softening);
                }
            }
            for (other, (source, theirs)) in siblings.iter().zip(places).enumerate() {
                if other != slot {
                    outside.add(simd, source, [theirs, own], scale, self.softening);
                }
            }
            outside
        })
    }

    /// Whether a body that does not attract stays among the members of a system through its segment.
    /// A game's force may read the body's place in world space, which needs the steps outside.
    pub fn is_among(&self, system: &System, index: usize, segment: &Segment) -> bool {
        let own = self.step_of(group_of(self, segment)).map_or(segment.start, |step| step.start);
        let place = self.place(segment, Some(system.centre()), segment.start.max(own));
        let swing = segment.shell().map_or(0.0, |(_, farthest)| 2.0 * farthest);
        self.properties(index).forces.is_empty()
            && place.position.value().length() + swing < system.size.leash()
    }

    /// What a body that does not attract sees on a segment: its own system and those around it, up
    /// to one that it is among the members of and that has nothing near.
    #[inline]
    pub fn sky(&self, index: usize, segment: &Segment) -> &Sky {
        let group = group_of(self, segment);
        let is_secluded = |group: usize| {
            self.system(group).is_none_or(|system| {
                self.outside(group).is_none_or(|outside| outside.near.is_empty())
                    && self.is_among(system, index, segment)
            })
        };
        let outer = self.groups_around(group).position(is_secluded).unwrap_or(0);
        self.group(group).skies[outer].get_or_init(|| {
            let (mut sky, groups) = (Sky::default(), Vec::from_iter(self.groups_around(group)));
            groups[..=outer].iter().rev().for_each(|&group| sky.open(group, self.members(group)));
            sky
        })
    }

    /// When the first of the steps of the systems around a segment, or of the outermost, ends.
    #[inline]
    pub fn nest_end(&self, segment: &Segment) -> WorldTime {
        let steps =
            self.groups_around(group_of(self, segment)).filter_map(|group| self.step_of(group));
        steps.map(Segment::end).min().unwrap_or(WorldTime::MAX)
    }

    /// Whether a group's steps are left out, in a copy that has no use for them.
    #[inline]
    pub fn is_dormant(&self, group: usize) -> bool {
        self.system(group).is_some_and(|system| self.dormant.contains(&system.head))
    }

    /// How often the indices of the bodies have moved.
    pub fn compactions(&self) -> u64 {
        self.compactions
    }

    /// When the first of the steps in a sky ends.
    #[inline]
    pub fn sky_end(&self, sky: &Sky) -> WorldTime {
        let ends =
            sky.levels.iter().filter_map(|level| self.step_of(level.group)).map(Segment::end);
        ends.min().unwrap_or(WorldTime::MAX)
    }

    /// The spheres of influence in a group at the start of its step, heaviest first.
    #[inline]
    pub fn spheres(&self, group: usize) -> &[Sphere] {
        &self.found_spheres(group).list
    }

    /// Those of the [`Self::spheres`] that can hold anything.
    #[inline]
    pub fn holding_spheres(&self, group: usize) -> &[Sphere] {
        let Spheres { list, holding, .. } = self.found_spheres(group);
        &list[..*holding]
    }

    #[inline]
    fn found_spheres(&self, group: usize) -> &Spheres {
        self.group(group).spheres.get_or_init(|| {
            let spare = self.topology.spare.lock();
            let mut spheres = spare.map(|mut it| core::mem::take(&mut *it)).unwrap_or_default();
            spheres.find(self, self.members(group));
            spheres
        })
    }

    pub fn invalidate_roster(&mut self) {
        if !self.topology.in_bulk {
            self.topology.roster.take();
        }
        self.invalidate_followers();
        self.invalidate_groups();
    }

    /// Drops the tree of systems, and all that was found for any step.
    pub fn invalidate_groups(&mut self) {
        if !self.topology.in_bulk {
            self.topology.groups.take();
        }
    }

    pub fn invalidate_followers(&mut self) {
        self.topology.followers.take();
    }

    /// Takes note of whether and how a body rides now.
    pub fn update_rider(&mut self, id: BodyId) {
        if let Some(riders) = self.topology.riders.get_mut() {
            riders.update(&self.state, id);
        }
    }

    /// Takes note of a body just added, without going over the others.
    pub fn enlist_last(&mut self) {
        let (state, index) = (&self.state, self.state.bodies.len() - 1);
        self.topology.roster.get_mut().into_iter().for_each(|roster| roster.enlist(state, index));
        self.topology.followers.get_mut().into_iter().for_each(|all| all.enlist(state, index));
        if state.properties(index).attracts && state.properties(index).rails_parent().is_some() {
            self.invalidate_roster();
        } else if state.properties(index).attracts {
            self.invalidate_groups();
        }
    }

    /// Takes note of a body that has been marked as despawned. No index moves.
    pub fn note_despawn(&mut self) {
        self.topology.has_despawned = true;
    }

    /// Drops the bodies that have been despawned, if there are any.
    pub fn compact(&mut self) {
        if core::mem::take(&mut self.topology.has_despawned) {
            self.state.compact();
            self.compactions += 1;
            self.invalidate_roster();
        }
    }

    /// Drops what was found for the step of a group, which has ended.
    pub fn invalidate_step(&mut self, group: usize) {
        let Some(groups) = self.topology.groups.get_mut() else { return };
        if let Some(spheres) = groups[group].spheres.take() {
            self.topology.spare = Mutex::new(spheres);
        }
        groups[group].places.take();
        groups[group].ephemeris.take();
        for child in 0..groups[group].children.len() {
            let child = groups[group].children[child];
            groups[child].outside.take();
        }
    }

    /// Keeps the roster and the spheres as they are now, whatever changes, until [`Self::end_bulk`].
    pub fn begin_bulk(&mut self) {
        self.spheres(ROOT);
        self.topology.in_bulk = true;
    }

    pub fn end_bulk(&mut self) {
        self.topology = self.topology.clone();
    }

    pub fn is_in_bulk(&self) -> bool {
        self.topology.in_bulk
    }

    /// A body's mass at a time in its step, with that of its riders.
    pub fn laden_mass(&self, index: usize, time: WorldTime) -> f64 {
        let own = self.properties(index);
        own.mass_at(time, self.units).mass(self.units) + self.riders().mass_on(self, own.id, time)
    }

    /// A body's drag area with that of its riders.
    #[inline]
    pub fn laden_drag_area(&self, index: usize) -> f64 {
        let own = self.properties(index);
        own.whole_drag_area() + self.riders().drag_area_on(own.id)
    }
}
