//! What the pinned runs and the stored fixtures are both made of.

use bevy::math::DVec3;
use bevy_orrery::{orbit::ElementSet, prelude::*};
use serde::{Deserialize, Serialize};

use crate::element_sets::lines;

/// A force of the game's own that reads all of its input, so that a slip in any part shows.
#[derive(Serialize, Deserialize)]
pub struct Sail(pub f64);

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

pub fn secs(seconds: f64) -> WorldTime {
    WorldTime::from_secs(seconds)
}

pub fn vector(x: f64, y: f64, z: f64) -> DVec3 {
    DVec3::new(x, y, z)
}

pub fn state(position: [f64; 3], velocity: [f64; 3]) -> StateVector {
    StateVector::new(position.into(), velocity.into())
}

pub fn element_set(text: &str) -> ElementSet {
    let [first, second] = lines(text);
    ElementSet::from_tle(&first, &second).unwrap()
}

/// A rocket that flies itself through air to a locked moon with hills and a gravity field.
pub const MISSION: &str = r#"(bodies: [
    (name: "Home", gm: 3.5316e12, radius: "600 km", motion: Fixed,
     rotation: (right_ascension: [0, 900], declination: 88, meridian: [0, 1440]),
     atmosphere: (density: 1.2, scale_height: 5600, top: "70 km")),
    (name: "Moon", gm: 6.5e10, radius: "200 km", motion: Rails, parent: "Home", rotation: Locked,
     orbit: (a: "12000 km", e: 0.05, i: 6, mean_anomaly: 100), terrain: {"hills": (height: 2000, count: 30)},
     harmonics: (radius: "200 km", terms: [(2, 0, -9e-5, 0), (2, 2, 3e-5, 0), (3, 1, 2e-5, 5e-6)])),
    (name: "Ship", parent: "Home", site: (5, -74), mass: 800, drag_area: 2, radius: 1, feels: Primary,
     inertia: (800, 6000, 6000), torque: "3 kNm",
     stages: [(24000, 3500, "600 kN", 300), (5000, 700, "100 kN", 340), (1800, 350, "18 kN", 320)],
     autopilot: [Ascend(altitude: "100 km"), Transfer(to: "Moon", altitude: "30 km"), Land]),
])"#;
