use crate::engine::model::{Census, Figure, Properties, State};

/// A body that takes the shared step.
#[derive(Clone, Copy)]
pub struct Attractor {
    pub index: usize,
    /// Its own `GM` and that of all that rides on it.
    pub gm: f64,
    pub figure: Option<Figure>,
}

/// The bodies that share one step.
#[derive(Clone, Default)]
pub struct Roster {
    /// In the order of their ids. A place in this list is called a *slot*.
    pub attractors: Vec<Attractor>,
    /// The slots of each attractor on rails and of its parent, parents first.
    pub rails: Vec<[usize; 2]>,
    pub census: Census,
}

impl Roster {
    pub fn of(state: &State) -> Self {
        let mut roster = Self::default();
        (0..state.bodies.len()).for_each(|index| roster.enlist(state, index));
        for (index, rider) in state.all_properties().enumerate() {
            if rider.attracts
                && rider.is_rider()
                && let Some(slot) = roster.slot(state.root(index))
            {
                roster.attractors[slot].gm += rider.pull(state.units);
            }
        }
        let parent = |slot: usize| {
            let own = state.properties(roster.attractors[slot].index);
            roster.slot(state.index(own.rails_parent()?)?)
        };
        let mut rails: Vec<_> =
            (0..roster.attractors.len()).filter_map(|slot| Some([slot, parent(slot)?])).collect();
        if !rails.is_empty() {
            let depths = state.depths(Properties::rails_parent).unwrap_or_default();
            rails.sort_by_key(|&[slot, _]| depths.get(roster.attractors[slot].index));
        }
        Self { rails, ..roster }
    }

    pub fn slot(&self, index: usize) -> Option<usize> {
        self.attractors.binary_search_by_key(&index, |attractor| attractor.index).ok()
    }

    /// Adds a body that comes after all the others, if it is an attractor. It leaves `rails` as it is.
    pub fn enlist(&mut self, state: &State, index: usize) {
        let properties = state.properties(index);
        if properties.is_attractor() {
            let (gm, figure) = (properties.pull(state.units), properties.figure());
            self.attractors.push(Attractor { index, gm, figure });
            self.census = self.census.with(gm);
        }
    }
}
