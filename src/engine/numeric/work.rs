//! Counting the engine's effort in a way that is the same on every machine.

/// The unit is one pair of bodies in one step, which takes about 100 ns.
#[derive(Clone, Default)]
pub struct Work {
    done: u64,
    /// The part of `done` that [`Self::fresh`] has reported.
    reported: u64,
    limit: Option<u64>,
}

impl Work {
    /// A count from zero. Past `limit` the engine gives up, even in the middle of beginning its
    /// steps, until [`Self::renew`].
    pub fn limited(limit: Option<u64>) -> Self {
        Self { limit, ..Self::default() }
    }

    #[inline]
    pub fn add(&mut self, pairs: usize) {
        self.done += pairs as u64;
    }

    /// The work done since this was last asked.
    pub fn fresh(&mut self) -> u64 {
        self.done - core::mem::replace(&mut self.reported, self.done)
    }

    pub fn done(&self) -> u64 {
        self.done
    }

    pub fn left(&self) -> u64 {
        self.limit.map_or(u64::MAX, |limit| limit.saturating_sub(self.done))
    }

    pub fn is_spent(&self) -> bool {
        self.limit.is_some_and(|limit| self.done > limit)
    }

    /// Counts from zero again, and returns whether the work was over the limit.
    pub fn renew(&mut self) -> bool {
        core::mem::replace(self, Self::limited(self.limit)).is_spent()
    }
}
