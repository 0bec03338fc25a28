use crate::engine::model::{Body, Figure, State};
use crate::units::Units;

/// A body that takes the shared step.
#[derive(Clone, Copy)]
pub struct Attractor {
    pub index: usize,
    /// Its own `GM` and that of all that rides on it.
    pub gm: f64,
    pub figure: Option<Figure>,
}

/// The bodies by their roles in a step, as indices in the order of their ids.
#[derive(Clone, Default)]
pub struct Roster {
    /// The bodies that share one step. A place in this list is called a *slot*.
    pub attractors: Vec<Attractor>,
    /// The bodies that take their own steps.
    pub followers: Vec<usize>,
    /// The followers that have a radius.
    pub solids: Vec<usize>,
    /// The bodies that have a watch.
    pub watchers: Vec<usize>,
    /// The slots of each attractor on rails and of its parent, parents first.
    pub rails: Vec<[usize; 2]>,
    /// Each carrier with each of its riders.
    riders: Vec<(usize, usize)>,
}

impl Roster {
    pub fn of(state: &State) -> Self {
        let mut roster = Self::default();
        for (index, body) in state.bodies.iter().enumerate() {
            roster.enlist(index, body, state.units);
            roster.riders.extend(body.properties.is_rider().then(|| (state.root(index), index)));
        }
        roster.riders.sort_unstable();
        for &(carrier, rider) in &roster.riders {
            if let Some(slot) = roster.slot(carrier) {
                roster.attractors[slot].gm += state.properties(rider).pull(state.units);
            }
        }
        let parent = |slot: usize| {
            roster
                .slot(state.index(state.properties(roster.attractors[slot].index).rails_parent()?)?)
        };
        let mut rails: Vec<_> =
            (0..roster.attractors.len()).filter_map(|slot| Some([slot, parent(slot)?])).collect();
        if !rails.is_empty() {
            let depths = state.rails_depths().unwrap_or_default();
            rails.sort_by_key(|&[slot, _]| depths.get(roster.attractors[slot].index));
        }
        Self { rails, ..roster }
    }

    pub fn slot(&self, index: usize) -> Option<usize> {
        self.attractors.binary_search_by_key(&index, |attractor| attractor.index).ok()
    }

    pub fn riders_of(&self, carrier: usize) -> impl Iterator<Item = usize> {
        let first = self.riders.partition_point(|pair| pair.0 < carrier);
        self.riders[first..].iter().take_while(move |pair| pair.0 == carrier).map(|pair| pair.1)
    }

    /// Adds a body that comes after all the others. It leaves `rails` and `riders` as they are.
    pub fn enlist(&mut self, index: usize, Body { properties, .. }: &Body, units: Units) {
        if properties.is_attractor() {
            self.attractors.push(Attractor {
                index,
                gm: properties.pull(units),
                figure: properties.figure(),
            });
        } else {
            self.followers.push(index);
            self.solids.extend((properties.radius > 0.0).then_some(index));
        }
        self.watchers.extend((!properties.watches.is_empty()).then_some(index));
    }
}
