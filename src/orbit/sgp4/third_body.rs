//! SGP4's terms for the pull of the Sun and the Moon on a satellite in deep space.

use core::f64::consts::{PI, TAU};

use bevy::math::DVec3;

use super::mean::Mean;

/// The sine and cosine of the obliquity of the ecliptic.
const OBLIQUITY: (f64, f64) = (0.397_854_16, 0.917_448_67);
/// Within these 3° of the equator the node is given no steady rate.
const EQUATORIAL: f64 = 5.235_987_7e-2;
/// Under this inclination the periodic terms are added in Lyddane's way, which divides by no sine.
const LYDDANE: f64 = 0.2;

/// The orbit of the Sun or the Moon about Earth. A pair is a sine and a cosine.
struct Orbit {
    inclination: (f64, f64),
    node: f64,
    periapsis: (f64, f64),
    anomaly: f64,
    motion: f64,
    eccentricity: f64,
    strength: f64,
}

impl Orbit {
    /// `day` counts from 1900 January 0.5.
    fn sun(day: f64) -> Self {
        Self {
            inclination: OBLIQUITY,
            node: 0.0,
            periapsis: (-0.980_884_58, 0.194_590_5),
            anomaly: (6.256_583_7 + 0.017_201_977 * day) % TAU,
            motion: 1.194_59e-5,
            eccentricity: 0.016_75,
            strength: 2.986_479_7e-6,
        }
    }

    fn moon(day: f64) -> Self {
        let ecliptic_node = (4.523_602 - 9.242_202_9e-4 * day) % TAU;
        let (sin, cos) = libm::sincos(ecliptic_node);
        let cos_i = 0.913_751_64 - 0.035_680_96 * cos;
        let sin_i = (1.0 - cos_i * cos_i).sqrt();
        let node = libm::asin(0.089_683_511 * sin / sin_i);
        let (sin_node, cos_node) = libm::sincos(node);
        let perigee = 5.835_151_4 + 0.001_944_368 * day;
        let arc =
            libm::atan2(OBLIQUITY.0 * sin / sin_i, cos_node * cos + OBLIQUITY.1 * sin_node * sin);
        Self {
            inclination: (sin_i, cos_i),
            node,
            periapsis: libm::sincos(perigee + arc - ecliptic_node),
            anomaly: (4.719_967_2 + 0.229_971_5 * day - perigee) % TAU,
            motion: 1.583_521_8e-4,
            eccentricity: 0.0549,
            strength: 4.796_806_5e-7,
        }
    }

    /// The directions to its periapsis and to 90° past that, in the axes of a satellite's orbit:
    /// to the node, to 90° past it, and along the normal.
    fn seen_from(&self, satellite: &Mean) -> [DVec3; 2] {
        let (sin_h, cos_h) = libm::sincos(satellite.node - self.node);
        let (sin_i, cos_i) = libm::sincos(satellite.inclination);
        let (sin, cos) = self.periapsis;
        [(cos, sin), (-sin, cos)].map(|(x, y)| {
            let (y, z) = (y * self.inclination.1, y * self.inclination.0);
            let (x, y) = (x * cos_h + y * sin_h, y * cos_h - x * sin_h);
            DVec3::new(x, cos_i * y + sin_i * z, cos_i * z - sin_i * y)
        })
    }
}

/// One body's periodic terms.
struct Tide {
    orbit: Orbit,
    /// For the eccentricity, inclination, mean anomaly, periapsis and node: the factors of three
    /// waves in the body's true anomaly. The last two are mixed as in [`SunAndMoon::apply`].
    factors: [DVec3; 5],
}

impl Tide {
    /// Also adds the body's steady effects to `rates`.
    fn new(orbit: Orbit, start: &Mean, rates: &mut Mean) -> Self {
        let e2 = start.eccentricity * start.eccentricity;
        let (beta, (sin_w, cos_w)) = ((1.0 - e2).sqrt(), libm::sincos(start.periapsis));
        let scale = orbit.strength / start.motion;
        // Each effect is a bilinear form in two directions to the body.
        let effects = |a: DVec3, b: DVec3| {
            let turned = |v: DVec3| (v.x * cos_w + v.y * sin_w, v.y * cos_w - v.x * sin_w);
            let ((ap, aq), (bp, bq)) = (turned(a), turned(b));
            let apsidal = 12.0 * ap * bp - 3.0 * aq * bq;
            let flat = 6.0 * (a.x * b.x + a.y * b.y);
            let tilt = 3.0 * scale / beta * b.z;
            [
                -15.0 * start.eccentricity * scale * beta * ap * bq,
                tilt * (a.x + e2 * (4.0 * ap * cos_w + aq * sin_w)),
                -scale * (flat + (1.0 + e2) * apsidal),
                scale * beta * apsidal,
                tilt * (a.y + e2 * (4.0 * ap * sin_w - aq * cos_w)),
            ]
        };
        let [p, q] = orbit.seen_from(start);
        let (pp, pq, qp, qq) = (effects(p, p), effects(p, q), effects(q, p), effects(q, q));
        // The parts that do not depend on the body's direction.
        let even = [0.0, 0.0, scale * (14.0 + 6.0 * e2), -6.0 * scale * beta, 0.0];
        let steady: [f64; 5] = core::array::from_fn(|k| orbit.motion * (pp[k] + qq[k] + even[k]));

        let (sin_i, cos_i) = libm::sincos(start.inclination);
        let is_inclined = (EQUATORIAL..=PI - EQUATORIAL).contains(&start.inclination);
        let node = if is_inclined { steady[4] / sin_i } else { 0.0 };
        rates.eccentricity += steady[0];
        rates.inclination += steady[1];
        rates.anomaly += steady[2];
        rates.periapsis += steady[3] - cos_i * node;
        rates.node += node;
        let factors = core::array::from_fn(|k| {
            let yearly = 3.0 * orbit.eccentricity * even[k];
            DVec3::new(2.0 * (pq[k] + qp[k]), 2.0 * (qq[k] - pp[k]), yearly)
        });
        Self { orbit, factors }
    }

    fn at(&self, minutes: f64) -> [f64; 5] {
        let anomaly = self.orbit.anomaly + self.orbit.motion * minutes;
        let (sin, cos) = libm::sincos(anomaly + 2.0 * self.orbit.eccentricity * libm::sin(anomaly));
        let waves = DVec3::new(0.5 * sin * sin - 0.25, -0.5 * sin * cos, sin);
        self.factors.map(|factors| factors.dot(waves))
    }
}

pub(super) struct SunAndMoon([Tide; 2]);

impl SunAndMoon {
    /// The terms for an epoch in UTC days from J2000, and `rates` with their steady part added.
    pub fn new(start: &Mean, days: f64, mut rates: Mean) -> (Self, Mean) {
        let day = days + 36_525.0;
        let tides = [Orbit::sun(day), Orbit::moon(day)].map(|it| Tide::new(it, start, &mut rates));
        (Self(tides), rates)
    }

    /// Adds the periodic terms.
    pub fn apply(&self, mean: &mut Mean, minutes: f64) {
        let [sun, moon] = self.0.each_ref().map(|tide| tide.at(minutes));
        let [eccentricity, tilt, anomaly, periapsis, swing] =
            core::array::from_fn(|k| sun[k] + moon[k]);
        mean.eccentricity += eccentricity;
        mean.inclination += tilt;
        mean.anomaly += anomaly;
        let (sin_i, cos_i) = libm::sincos(mean.inclination);
        let (node_shift, lyddane) = if mean.inclination >= LYDDANE {
            (swing / sin_i, 0.0)
        } else {
            let node = mean.node.rem_euclid(TAU);
            (libm::atan2(swing, sin_i + tilt * cos_i), tilt * node * sin_i)
        };
        mean.node += node_shift;
        mean.periapsis += periapsis - cos_i * node_shift - lyddane;
    }
}
