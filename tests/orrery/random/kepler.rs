//! Two-body motion for the references. It shares no code with the library.

use core::f64::consts::TAU;
use core::ops::{Add, Sub};

use bevy::math::DVec3;

#[derive(Clone, Copy, Debug, Default)]
pub struct State {
    pub position: DVec3,
    pub velocity: DVec3,
}

impl Add for State {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { position: self.position + other.position, velocity: self.velocity + other.velocity }
    }
}

impl Sub for State {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { position: self.position - other.position, velocity: self.velocity - other.velocity }
    }
}

/// Stumpff's functions c₂ and c₃, from their series where the closed forms cancel.
fn stumpff(z: f64) -> (f64, f64) {
    let x = z.abs().sqrt();
    if z > 0.1 {
        let (sin, cos) = libm::sincos(x);
        ((1.0 - cos) / z, (x - sin) / (z * x))
    } else if z < -0.1 {
        ((1.0 - libm::cosh(x)) / z, (x - libm::sinh(x)) / (z * x))
    } else {
        let (mut c2, mut c3, mut n) = (1.0, 1.0, 14.0);
        while n > 2.0 {
            c2 = 1.0 - c2 * z / (n * (n - 1.0));
            c3 = 1.0 - c3 * z / (n * (n + 1.0));
            n -= 2.0;
        }
        (c2 / 2.0, c3 / 6.0)
    }
}

impl State {
    /// The least and the greatest distance on a bound orbit.
    pub fn apsides(self, gm: f64) -> (f64, f64) {
        let axis = 1.0 / (2.0 / self.position.length() - self.velocity.length_squared() / gm);
        let latus = self.position.cross(self.velocity).length_squared() / gm;
        let eccentricity = (1.0 - latus / axis).max(0.0).sqrt();
        (axis * (1.0 - eccentricity), axis * (1.0 + eccentricity))
    }

    /// The state some seconds later, by Newton's method on the universal form of Kepler's equation.
    pub fn after(self, seconds: f64, gm: f64) -> Self {
        let (start, root) = (self.position.length(), gm.sqrt());
        let alpha = 2.0 / start - self.velocity.length_squared() / gm;
        let rise = self.position.dot(self.velocity) / root;
        // The root stays between `low` and `high`. No hyperbolic anomaly here changes by 50.
        let (seconds, mut high) = if alpha > 0.0 {
            (seconds % (TAU / (root * alpha * alpha.sqrt())), TAU / alpha.sqrt())
        } else {
            (seconds, 50.0 / (-alpha).sqrt())
        };
        let (mut low, mut chi, mut last_move) = (0.0, (root * seconds / start).min(high), high);
        let mut settled = false;
        loop {
            let (c2, c3) = stumpff(alpha * chi * chi);
            let (u2, u3) = (chi * chi * c2, chi * chi * chi * c3);
            let u1 = chi - alpha * u3;
            let distance = start * (1.0 - alpha * u2) + rise * u1 + u2;
            if settled {
                let (f, g) = (1.0 - u2 / start, (start * u1 + rise * u2) / root);
                let (f_rate, g_rate) = (-root * u1 / (start * distance), 1.0 - u2 / distance);
                return Self {
                    position: self.position * f + self.velocity * g,
                    velocity: self.position * f_rate + self.velocity * g_rate,
                };
            }
            let excess = start * u1 + rise * u2 + u3 - root * seconds;
            *(if excess > 0.0 { &mut high } else { &mut low }) = chi;
            let newton = chi - excess / distance;
            settled = (newton - chi).abs() <= 1e-10 * chi || high - low <= 1e-15 * high;
            let closes_in =
                (low..=high).contains(&newton) && (newton - chi).abs() < last_move / 2.0;
            let next = if settled || closes_in { newton } else { (low + high) / 2.0 };
            (last_move, chi) = ((next - chi).abs(), next);
        }
    }
}

#[test]
fn the_reference_follows_the_closed_forms_of_an_ellipse_and_a_hyperbola() {
    // With GM = 1 and |a| = 1, at an eccentric or hyperbolic anomaly of 2.
    let (sin, cos, sinh, cosh) = (libm::sin(2.0), libm::cos(2.0), libm::sinh(2.0), libm::cosh(2.0));
    for (eccentricity, seconds, x, y) in [
        (0.6, 2.0 - 0.6 * sin + 3.0 * TAU, cos - 0.6, 0.8 * sin),
        (1.25, 1.25 * sinh - 2.0, 1.25 - cosh, 0.75 * sinh),
    ] {
        let periapsis = f64::abs(1.0 - eccentricity);
        let speed = ((1.0 + eccentricity) / periapsis).sqrt();
        let start = State { position: DVec3::X * periapsis, velocity: DVec3::Y * speed };
        crate::game::assert_at(start.after(seconds, 1.0).position, [x, y, 0.0], 1e-12);
    }
}
