use super::group_of;
use crate::engine::model::{CollisionRule, State};

/// The bodies that take their own steps, as indices in the order of their ids. A body that has been
/// despawned stays in these lists until the state is compacted.
#[derive(Clone, Default)]
pub struct Followers {
    pub all: Vec<usize>,
    /// The followers that have a radius.
    pub solids: Vec<usize>,
    /// Whether any attractor has a radius.
    pub has_solid_attractors: bool,
    /// Whether any body has a rule of its own under which it collides.
    pub has_own_rules: bool,
    /// Each target of a watch with each body that watches it, attractors included.
    watched: Vec<(usize, usize)>,
    /// For each group, its attractors that watch an altitude.
    high_watchers: Vec<Vec<usize>>,
}

impl Followers {
    pub fn of(state: &State) -> Self {
        let mut followers = Self::default();
        for (index, properties) in state.all_properties().enumerate() {
            followers.enlist(state, index);
            for watch in &properties.watches {
                if let Some(target) = watch.target() {
                    followers.watched.extend(state.index(target).map(|target| (target, index)));
                }
            }
            if properties.is_attractor() && properties.watches_altitudes() {
                followers.high_watchers.resize(state.systems.len() + 1, Vec::new());
                followers.high_watchers[group_of(state, &state.bodies[index].segment)].push(index);
            }
        }
        followers.watched.sort_unstable();
        followers.watched.dedup();
        followers
    }

    /// Adds a body that comes after all the others, if it is a follower. It leaves watches out.
    pub fn enlist(&mut self, state: &State, index: usize) {
        let properties = state.properties(index);
        self.has_own_rules |=
            properties.ship.collisions.is_some_and(|it| it != CollisionRule::Ignore);
        if !properties.is_attractor() {
            self.all.push(index);
            self.solids.extend((properties.radius > 0.0).then_some(index));
        } else {
            self.has_solid_attractors |= properties.radius > 0.0;
        }
    }

    /// The attractors in a group that watch an altitude.
    pub fn watching_attractors(&self, group: usize) -> &[usize] {
        self.high_watchers.get(group).map_or(&[], Vec::as_slice)
    }

    /// The bodies that have a watch that names any other.
    pub fn watchers(&self) -> impl Iterator<Item = usize> {
        std::collections::BTreeSet::from_iter(self.watched.iter().map(|pair| pair.1)).into_iter()
    }

    /// The bodies that have a watch that names this one.
    pub fn watchers_of(&self, target: usize) -> impl Iterator<Item = usize> {
        let first = self.watched.partition_point(|pair| pair.0 < target);
        self.watched[first..].iter().take_while(move |pair| pair.0 == target).map(|pair| pair.1)
    }
}
