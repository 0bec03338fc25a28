//! SGP4's drag: series in time for an air whose density falls as a fourth power of height.
//! The names `c1` to `d4`, `xi` and `eta` are those of Spacetrack Report No. 3.

use super::mean::{J2, J3_OVER_J2, Mean, RADIUS, polynomial};

/// Under this perigee in km, and in deep space, the model keeps only the leading terms.
const LOWEST_FULL_SERIES: f64 = 220.0;

#[derive(Default)]
pub(super) struct Drag {
    /// The root of the share of the semi-major axis that is left, as a polynomial in time.
    shrink: [f64; 5],
    /// The gain in mean anomaly, likewise.
    gain: [f64; 6],
    node: f64,
    /// The fall in eccentricity: a rate, and a wave in the sine of the mean anomaly.
    rounding: [f64; 2],
    /// The angle that passes from the periapsis to the mean anomaly: a rate, and a wave.
    exchange: [f64; 2],
    eta: f64,
    /// The two waves at the epoch.
    phase: [f64; 2],
}

fn cube(x: f64) -> f64 {
    x * x * x
}

impl Drag {
    pub fn new(start: &Mean, axis: f64, bstar: f64, node_rate: f64, is_deep: bool) -> Self {
        let &Mean { motion, eccentricity: e, .. } = start;
        let (sin_i, cos_i) = libm::sincos(start.inclination);
        let (beta2, legendre) = (1.0 - e * e, 3.0 * cos_i * cos_i - 1.0);
        let perigee = (axis * (1.0 - e) - 1.0) * RADIUS;
        let floor = (perigee - 78.0).clamp(20.0, 78.0);
        let s = 1.0 + floor / RADIUS;
        let xi = 1.0 / (axis - s);
        let eta = axis * e * xi;
        let (eta2, e_eta) = (eta * eta, e * eta);
        let psi2 = (1.0 - eta2).abs();
        let depth = (120.0 - floor) / RADIUS * xi;
        let density = bstar * depth * cube(depth);
        let strength = density / (cube(psi2) * psi2.sqrt());

        let bulge = J2 * xi / psi2;
        let c1 = (strength * motion)
            * (axis * (1.0 + 1.5 * eta2 + e_eta * (4.0 + eta2))
                + 0.375 * bulge * legendre * polynomial(eta2, [8.0, 24.0, 3.0]));
        let twist = 0.75 * sin_i * sin_i * libm::cos(2.0 * start.periapsis);
        let figure = twist * (2.0 * eta2 - e_eta * (1.0 + eta2))
            - 3.0 * legendre * (1.0 - 2.0 * e_eta + eta2 * (1.5 - 0.5 * e_eta));
        let c4 = (2.0 * motion * strength * axis * beta2)
            * (eta * (2.0 + 0.5 * eta2) + e * (0.5 + 2.0 * eta2) - bulge / axis * figure);
        let leading = Self {
            shrink: [1.0, -c1, 0.0, 0.0, 0.0],
            gain: [0.0, 0.0, 1.5 * c1 * motion, 0.0, 0.0, 0.0],
            node: 3.5 * beta2 * node_rate * c1,
            rounding: [c4, 0.0],
            ..Self::default()
        };
        if is_deep || perigee < LOWEST_FULL_SERIES {
            return leading;
        }

        let c5 = 2.0 * strength * axis * beta2 * (1.0 + 2.75 * (eta2 + e_eta) + e_eta * eta2);
        let d2 = 4.0 * axis * xi * c1 * c1;
        let common = d2 * xi * c1 / 3.0;
        let d3 = (17.0 * axis + s) * common;
        let d4 = 0.5 * common * axis * xi * (221.0 * axis + 31.0 * s) * c1;
        let gain = [
            0.0,
            0.0,
            1.5 * c1,
            d2 + 2.0 * c1 * c1,
            0.25 * (3.0 * d3 + c1 * (12.0 * d2 + 10.0 * c1 * c1)),
            0.6 * d4 + 2.4 * c1 * d3 + 1.2 * d2 * d2 + 3.0 * c1 * c1 * (2.0 * d2 + c1 * c1),
        ];
        let exchange = if e > 1e-4 {
            let c3 = -2.0 * density * xi * J3_OVER_J2 * motion * sin_i / e;
            [c3 * libm::cos(start.periapsis), -2.0 / 3.0 * density / e_eta]
        } else {
            [0.0; 2]
        };
        let (sin, cos) = libm::sincos(start.anomaly);
        Self {
            shrink: [1.0, -c1, -d2, -d3, -d4],
            gain: gain.map(|term| term * motion),
            rounding: [c4, c5],
            exchange,
            eta,
            phase: [sin, cube(1.0 + eta * cos)],
            ..leading
        }
    }

    pub fn node_shift(&self, minutes: f64) -> f64 {
        self.node * minutes * minutes
    }

    /// Changes all but the node, and returns the root of the share of the axis that is left.
    pub fn apply(&self, mean: &mut Mean, minutes: f64) -> f64 {
        let wave = cube(1.0 + self.eta * libm::cos(mean.anomaly)) - self.phase[1];
        let exchanged = self.exchange[0] * minutes + self.exchange[1] * wave;
        mean.periapsis -= exchanged;
        mean.anomaly += exchanged;
        let wave = libm::sin(mean.anomaly) - self.phase[0];
        mean.eccentricity -= self.rounding[0] * minutes + self.rounding[1] * wave;
        mean.anomaly += polynomial(minutes, self.gain);
        polynomial(minutes, self.shrink)
    }
}
