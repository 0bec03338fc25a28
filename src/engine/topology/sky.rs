//! The attractors that a craft sees: the members of its system, and those of each system around it.

use super::{Attractor, Roster};

/// The rosters of a chain of groups in one list, outermost first. A place in it is also called a *slot*.
#[derive(Default)]
pub struct Sky {
    pub attractors: Vec<Attractor>,
    /// For each slot, the slot that its segment is relative to.
    pub bases: Vec<Option<usize>>,
    /// Every slot, after its base.
    pub order: Vec<usize>,
    pub levels: Vec<Level>,
}

/// One group in a [`Sky`].
#[derive(Clone, Copy)]
pub struct Level {
    pub group: usize,
    /// The slot of its first attractor.
    pub first: usize,
    /// The slot of its barycentre, in the level before. That pulls on nothing, since its members do.
    pub centre: Option<usize>,
}

impl Sky {
    /// Adds the members of a system that is a point in the last level, or the first level.
    pub(super) fn open(&mut self, group: usize, roster: &Roster) {
        let first = self.attractors.len();
        let centre =
            self.attractors.iter().position(|it| it.system.is_some_and(|at| at + 1 == group));
        if let Some(centre) = centre {
            self.attractors[centre].gm = 0.0;
        }
        self.levels.push(Level { group, first, centre });
        self.attractors.extend(&roster.attractors);
        self.bases.resize(self.attractors.len(), centre);
        for &[slot, parent] in &roster.rails {
            self.bases[first + slot] = Some(first + parent);
        }
        self.order.extend((first..self.bases.len()).filter(|&slot| self.bases[slot] == centre));
        self.order.extend(roster.rails.iter().map(|&[slot, _]| first + slot));
    }

    /// The level of the craft's own system.
    #[inline]
    pub fn innermost(&self) -> Level {
        self.levels[self.levels.len() - 1]
    }

    /// The slot of a body in the innermost level.
    #[inline]
    pub fn slot(&self, index: usize) -> Option<usize> {
        let first = self.innermost().first;
        Some(first + self.attractors[first..].binary_search_by_key(&index, |it| it.index).ok()?)
    }

    /// Whether a slot is a system that is seen as a point.
    #[inline]
    pub fn is_closed(&self, slot: usize) -> bool {
        self.attractors[slot].system.is_some() && self.attractors[slot].gm > 0.0
    }
}
