use crate::engine::model::{State, Watch};

/// The bodies that take their own steps, as indices in the order of their ids. A body that has been
/// despawned stays in these lists until the state is compacted.
#[derive(Clone, Default)]
pub struct Followers {
    pub all: Vec<usize>,
    /// The followers that have a radius.
    pub solids: Vec<usize>,
    /// Each target of a watch with each body that watches it, attractors included.
    watched: Vec<(usize, usize)>,
}

impl Followers {
    pub fn of(state: &State) -> Self {
        let mut followers = Self::default();
        for (index, properties) in state.all_properties().enumerate() {
            followers.enlist(state, index);
            for watch in &properties.watches {
                if let Watch::Approach(target) = *watch {
                    followers.watched.extend(state.index(target).map(|target| (target, index)));
                }
            }
        }
        followers.watched.sort_unstable();
        followers.watched.dedup();
        followers
    }

    /// Adds a body that comes after all the others, if it is a follower. It leaves watches out.
    pub fn enlist(&mut self, state: &State, index: usize) {
        let properties = state.properties(index);
        if !properties.is_attractor() {
            self.all.push(index);
            self.solids.extend((properties.radius > 0.0).then_some(index));
        }
    }

    /// The bodies that watch for their approaches to this one.
    pub fn watchers_of(&self, target: usize) -> impl Iterator<Item = usize> {
        let first = self.watched.partition_point(|pair| pair.0 < target);
        self.watched[first..].iter().take_while(move |pair| pair.0 == target).map(|pair| pair.1)
    }
}
