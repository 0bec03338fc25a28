//! Asking for the drift of energy and angular momentum.

use crate::engine::{Conservation, Unmeasured};
use crate::gravity::OrbitalGravity;

impl OrbitalGravity {
    /// Starts or stops measuring [`Self::conservation`], at once. It is no edit, and changes no bit.
    ///
    /// While it is on, each edit of an attracting body costs two sums over all their pairs.
    pub fn measure_conservation(&mut self, on: bool) {
        self.engine.drift.switch(on);
    }

    /// How far the attracting bodies' energy and angular momentum have drifted since measuring
    /// began or a state was restored. What edits and collisions change is not counted.
    ///
    /// Each call sums over all their pairs.
    pub fn conservation(&self) -> Result<Conservation, Unmeasured> {
        self.engine.conservation()
    }
}
