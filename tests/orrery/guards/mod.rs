//! Guards against changes that nobody meant to make.
//!
//! [`stored`] holds the bytes and names that every later release must keep. [`pinned`] holds the
//! bits of whole runs, which a deliberate change of the arithmetic may pin again.

mod pinned;
mod stored;

use bevy::math::DVec3;
use bevy_orrery::{orbit::ElementSet, prelude::*};
use serde::{Deserialize, Serialize};

use crate::import::satellites::lines;

/// A force of the game's own that reads all of its input, so that a slip in any part shows.
#[derive(Serialize, Deserialize)]
struct Sail(f64);

impl Force for Sail {
    const NAME: &str = "sail";

    fn acceleration(&self, body: &ForceInput) -> DVec3 {
        let direction = body.orientation * DVec3::X
            + body.relative.position.normalize_or_zero()
            + body.world.velocity * 0.01
            + DVec3::Z * libm::sin(body.time.as_secs() / 1000.0);
        direction * (self.0 / body.mass)
    }

    fn longest_step(&self) -> f64 {
        900.0
    }
}

fn secs(seconds: f64) -> WorldTime {
    WorldTime::from_secs(seconds)
}

fn vector(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

fn state(position: [f64; 3], velocity: [f64; 3]) -> StateVector {
    StateVector::new(position.into(), velocity.into())
}

fn element_set(text: &str) -> ElementSet {
    let [first, second] = lines(text);
    ElementSet::from_tle(&first, &second).unwrap()
}
