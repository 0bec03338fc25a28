use core::f64::consts::TAU;

use bevy::math::DVec3;
use serde::{Deserialize, Serialize};

use super::{Relief, Terrain};

/// Each wave is this many times shorter than the one before, and lower by [`FADE`].
const SHORTER: f64 = 1.7;
const FADE: f64 = 0.55;
const WAVES: u32 = 8;

/// Rolling ground for any body, as a sum of waves. It needs no registering, and scenario files
/// know it as `hills`. The waves are regular, which shows from orbit. For a planet that looks
/// natural, implement [`Terrain`] with noise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hills {
    height: f64,
    count: f64,
    #[serde(default)]
    seed: u32,
}

impl Hills {
    /// Ground between 0 and `height`, with about `count` of its largest hills around the equator.
    pub const fn new(height: f64, count: f64) -> Self {
        Self { height, count, seed: 0 }
    }

    /// Other hills of the same size.
    pub const fn with_seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// The same hills at another height.
    pub const fn with_peak(self, height: f64) -> Self {
        Self { height, ..self }
    }

    /// The height that they stay under.
    pub fn peak(self) -> f64 {
        self.height
    }

    /// The amplitude of each wave, and how many fit around the body.
    fn waves(self) -> impl Iterator<Item = (f64, f64)> {
        // All of the amplitudes would add up to half the height.
        let first = (self.height * (1.0 - FADE) / 2.0, self.count);
        core::iter::successors(Some(first), |it| Some((it.0 * FADE, it.1 * SHORTER)))
            .take(WAVES as usize)
    }
}

impl Terrain for Hills {
    const NAME: &str = "hills";

    fn height(&self, up: DVec3) -> f64 {
        let heights = self.waves().zip(1..).map(|((amplitude, count), wave)| {
            // Multiples of irrational numbers spread the directions and the phases evenly.
            let number = f64::from(self.seed) * f64::from(WAVES) + f64::from(wave);
            let share = |root: f64| (number * root.sqrt()).fract();
            let along = (DVec3::new(share(2.0), share(3.0), share(7.0)) - 0.5).normalize();
            let (first, second) = along.any_orthonormal_pair();
            let ripple = |axis: DVec3, root| libm::sin(count * axis.dot(up) + TAU * share(root));
            amplitude * (ripple(along, 5.0) + ripple(first, 11.0) * ripple(second, 13.0)) / 2.0
        });
        self.height / 2.0 + heights.sum::<f64>()
    }

    fn relief(&self, radius: f64) -> Relief {
        let rise: f64 = self.waves().map(|(amplitude, count)| (amplitude * count).abs()).sum();
        Relief::new(0.0, self.height, rise / radius)
    }
}
