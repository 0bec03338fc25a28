//! What all parts of the model share: the Earth of WGS 72, and mean elements.

/// Earth's `GM` in km³/s².
pub(crate) const GM: f64 = 398_600.8;
/// Earth's radius in km.
pub(super) const RADIUS: f64 = 6378.135;
/// The root of `GM`.
pub(super) const KE: f64 = 0.074_366_916_133_173_42;
pub(super) const J2: f64 = 0.001_082_616;
pub(super) const J3_OVER_J2: f64 = -0.000_002_538_81 / J2;
pub(super) const J4: f64 = -0.000_001_655_97;

/// Mean elements at one moment: radians, and radians a minute.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    pub motion: f64,
    pub eccentricity: f64,
    pub inclination: f64,
    pub node: f64,
    pub periapsis: f64,
    pub anomaly: f64,
}

impl Mean {
    /// These elements after changing at `rates` for a while.
    pub fn after(self, rates: &Self, minutes: f64) -> Self {
        Self {
            motion: self.motion + rates.motion * minutes,
            eccentricity: self.eccentricity + rates.eccentricity * minutes,
            inclination: self.inclination + rates.inclination * minutes,
            node: self.node + rates.node * minutes,
            periapsis: self.periapsis + rates.periapsis * minutes,
            anomaly: self.anomaly + rates.anomaly * minutes,
        }
    }
}

/// The value of a polynomial whose constant term comes first.
pub(super) fn polynomial<const N: usize>(x: f64, terms: [f64; N]) -> f64 {
    terms.into_iter().rev().fold(0.0, |sum, term| sum * x + term)
}
