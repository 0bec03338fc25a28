use crate::engine::model::{BodyId, Census, Drive, Figure, Properties, Segment, State};
use crate::engine::numeric::CompensatedState;
use crate::units::WorldTime;

/// Going over the pairs of this many bodies on rails around one star takes a fraction of a second.
const LARGEST_STILL_FAMILY: usize = 1024;

/// A body that attracts and rides on nothing, or a whole system as one point.
#[derive(Clone, Copy)]
pub struct Attractor {
    /// The body, or the head of the system.
    pub index: usize,
    /// Its own `GM` and that of all that rides on it or is in it.
    pub gm: f64,
    pub figure: Option<Figure>,
    /// Whether it is a body with a gravity field.
    pub has_field: bool,
    /// The place in `State::systems` of the system that it stands for.
    pub system: Option<usize>,
}

impl Attractor {
    #[inline(always)]
    pub fn segment<'a>(&self, state: &'a State) -> &'a Segment {
        match self.system {
            None => &state.bodies[self.index].segment,
            Some(system) => &state.systems[system].segment,
        }
    }

    #[inline(always)]
    pub fn segment_mut<'a>(&self, state: &'a mut State) -> &'a mut Segment {
        match self.system {
            None => &mut state.bodies[self.index].segment,
            Some(system) => &mut state.systems[system].segment,
        }
    }

    /// The id of the body or the barycentre.
    #[inline]
    pub fn id(&self, state: &State) -> BodyId {
        let id = state.properties(self.index).id;
        if self.system.is_some() { id.as_centre() } else { id }
    }

    /// A system has none: it is dissolved before anything can touch it.
    #[inline]
    pub fn radius(&self, state: &State) -> f64 {
        if self.system.is_some() { 0.0 } else { state.properties(self.index).outer_radius() }
    }
}

/// A list of attractors: all that there are, or those that share one step.
#[derive(Clone, Default)]
pub struct Roster {
    /// In the order of their ids. A place in this list is called a *slot*.
    pub attractors: Vec<Attractor>,
    /// The slots of each attractor on rails and of its parent, parents first.
    pub rails: Vec<[usize; 2]>,
    pub census: Census,
    /// For each slot, whether forces move it.
    pub are_free: Vec<bool>,
    /// The first slot that is not on rails, whose segment has the times of the shared step.
    leader: usize,
    /// Whether forces move none of them, so that they need no steps.
    pub is_still: bool,
    /// In the roster of all, what their gravity fields add to the work of an attempt at a step.
    pub field_work: usize,
}

impl Roster {
    /// Every attracting body, whatever system it is in.
    pub fn of(state: &State) -> Self {
        let mut all = Self::default();
        (0..state.bodies.len()).for_each(|index| all.enlist(state, index));
        for (index, rider) in state.all_properties().enumerate() {
            if rider.attracts
                && rider.is_rider()
                && let Some(slot) = all.slot(state.root(index))
            {
                all.attractors[slot].gm += rider.pull(state.units);
            }
        }
        all.link(state);
        all
    }

    /// The roster of these attractors, which must be in order.
    pub fn with(state: &State, attractors: Vec<Attractor>) -> Self {
        let census = attractors.iter().map(|it| it.gm).fold(Census::default(), Census::with);
        let mut roster = Self { attractors, census, ..Self::default() };
        roster.link(state);
        roster
    }

    /// Finds who is on rails around whom.
    fn link(&mut self, state: &State) {
        let properties = |slot: usize| state.properties(self.attractors[slot].index);
        let parent = |slot: usize| self.slot(state.index(properties(slot).rails_parent()?)?);
        let mut slots = 0..self.attractors.len();
        let mut rails: Vec<_> =
            slots.clone().filter_map(|slot| Some([slot, parent(slot)?])).collect();
        let mut pairs = 0;
        if !rails.is_empty() {
            let depths = state.depths(Properties::rails_parent).unwrap_or_default();
            rails.sort_by_key(|&[slot, _]| depths.get(self.attractors[slot].index));
            let mut families = vec![0_usize; slots.len()];
            rails.iter().rev().for_each(|&[slot, parent]| families[parent] += families[slot] + 1);
            pairs = families.iter().map(|size| size * size).sum();
        }
        let is_free = |slot| properties(slot).drive == Drive::Forces;
        let are_free = Vec::from_iter(slots.clone().map(is_free));
        let is_still = !are_free.contains(&true) && pairs <= LARGEST_STILL_FAMILY.pow(2);
        let leader = slots.find(|&slot| parent(slot).is_none()).unwrap_or(0);
        (self.rails, self.are_free, self.leader, self.is_still) =
            (rails, are_free, leader, is_still);
    }

    pub fn slot(&self, index: usize) -> Option<usize> {
        self.attractors.binary_search_by_key(&index, |attractor| attractor.index).ok()
    }

    /// Adds a body that comes after all the others, if it is an attractor. It leaves `rails` as it is.
    pub fn enlist(&mut self, state: &State, index: usize) {
        let properties = state.properties(index);
        if properties.is_attractor() {
            let (gm, figure) = (properties.pull(state.units), properties.figure());
            let has_field = properties.field.is_some();
            self.field_work += properties.field.as_ref().map_or(0, |field| field.work());
            self.attractors.push(Attractor { index, gm, figure, has_field, system: None });
            self.census = self.census.with(gm);
            self.are_free.push(properties.drive == Drive::Forces);
            self.is_still &= properties.drive != Drive::Forces;
        }
    }

    /// A segment with the start and the length of the step that these attractors share.
    #[inline]
    pub fn step<'a>(&self, state: &'a State) -> Option<&'a Segment> {
        Some(self.attractors.get(self.leader)?.segment(state))
    }

    /// Fills `starts` with each slot's state at the start of the shared step, in the frame of its system.
    pub fn starts(&self, state: &State, starts: &mut Vec<CompensatedState>) {
        starts.clear();
        starts.extend(self.attractors.iter().map(|attractor| attractor.segment(state).state));
        if let Some(step) = self.step(state) {
            self.follow_rails(state, starts, step.start);
        }
    }

    /// Puts the slots on rails where they are at a time, given the states of the others then.
    pub fn follow_rails(&self, state: &State, states: &mut [CompensatedState], time: WorldTime) {
        for &[slot, parent] in &self.rails {
            if let Some(kepler) = state.bodies[self.attractors[slot].index].kepler() {
                states[slot] = states[parent] + kepler.at(time).into();
            }
        }
    }
}
