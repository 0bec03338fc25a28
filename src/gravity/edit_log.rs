//! The bodies that the latest edits were of, so that what is derived from others can stand.

use std::collections::VecDeque;

use crate::engine::BodyId;

/// The edits that are remembered.
const KEPT: usize = 16_384;

#[derive(Default)]
pub(crate) struct EditLog {
    count: u64,
    /// The bodies of the last edits, back to one that was of the whole world.
    bodies: VecDeque<BodyId>,
}

impl EditLog {
    /// Notes an edit of a body, or of the world.
    pub fn note(&mut self, body: Option<BodyId>) {
        self.count += 1;
        if body.is_none() {
            self.bodies.clear();
        } else if self.bodies.len() == KEPT {
            self.bodies.pop_front();
        }
        self.bodies.extend(body);
    }

    /// How many edits have been applied.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The bodies that have been edited since there were `count` edits, if that is all that has changed.
    pub fn since(&self, count: u64) -> Option<impl Iterator<Item = BodyId>> {
        let new = usize::try_from(self.count.checked_sub(count)?).ok()?;
        Some(self.bodies.range(self.bodies.len().checked_sub(new)?..).copied())
    }
}
