//! SGP4's terms for orbits of a day or half a day, which keep step with the lumps in Earth's field.

use core::{cell::Cell, f64::consts::TAU};

use super::mean::{Mean, polynomial};

/// Earth's spin in radians a minute.
const SPIN: f64 = 4.375_269_088_011_3e-3;
/// The minutes in a step of the model's own integration.
const STEP: f64 = 720.0;

/// A term of the rate of the mean motion: a factor, and the sine of so many arguments of periapsis
/// plus so many resonant longitudes less a phase.
type Term = (f64, f64, f64, f64);

/// A point on the integration's fixed grid of times.
#[derive(Clone, Copy)]
struct Knot {
    minutes: f64,
    longitude: f64,
    motion: f64,
}

pub(super) struct Resonance {
    terms: Vec<Term>,
    /// The resonant longitude is the mean anomaly plus so many nodes from Greenwich and so many
    /// arguments of periapsis.
    multiples: (f64, f64),
    /// The rate of that longitude, less the mean motion.
    drift: f64,
    periapsis: [f64; 2],
    greenwich: f64,
    first: Knot,
    /// The knot last reached. Starting from it gives the same bits as starting from the first.
    last: Cell<Knot>,
}

impl Resonance {
    pub fn new(
        start: &Mean,
        axis: f64,
        rates: &Mean,
        periapsis_rate: f64,
        greenwich: f64,
    ) -> Option<Self> {
        let motion = start.motion;
        let (terms, multiples) = if motion > 0.003_490_658_5 && motion < 0.005_235_987_7 {
            (daily_terms(start, axis), (1.0, 1.0))
        } else if (8.26e-3..=9.24e-3).contains(&motion) && start.eccentricity >= 0.5 {
            (half_daily_terms(start, axis), (2.0, 0.0))
        } else {
            return None;
        };
        let longitude = |mean: &Mean, greenwich: f64| {
            mean.anomaly + multiples.0 * (mean.node - greenwich) + multiples.1 * mean.periapsis
        };
        let first = Knot { minutes: 0.0, longitude: longitude(start, greenwich) % TAU, motion };
        let (drift, periapsis) =
            (longitude(rates, SPIN) - motion, [start.periapsis, periapsis_rate]);
        Some(Self { terms, multiples, drift, periapsis, greenwich, first, last: Cell::new(first) })
    }

    /// Sets the mean motion and the mean anomaly.
    pub fn apply(&self, mean: &mut Mean, minutes: f64) {
        let last = self.last.get();
        let is_on_the_way = last.minutes * minutes > 0.0 && last.minutes.abs() <= minutes.abs();
        let mut knot = if is_on_the_way { last } else { self.first };
        while (minutes - knot.minutes).abs() >= STEP {
            knot = self.advance(knot, STEP.copysign(minutes));
        }
        self.last.set(knot);
        let Knot { longitude, motion, .. } = self.advance(knot, minutes - knot.minutes);
        let greenwich = (self.greenwich + SPIN * minutes) % TAU;
        mean.motion = motion;
        mean.anomaly = longitude
            - self.multiples.0 * (mean.node - greenwich)
            - self.multiples.1 * mean.periapsis;
    }

    /// One step of a Taylor series of second order.
    fn advance(&self, Knot { minutes, longitude, motion }: Knot, span: f64) -> Knot {
        let (periapsis, rate) = (polynomial(minutes, self.periapsis), motion + self.drift);
        let (mut push, mut slope) = (0.0, 0.0);
        for &(factor, periapses, longitudes, phase) in &self.terms {
            let (sin, cos) = libm::sincos(periapses * periapsis + longitudes * longitude - phase);
            push += factor * sin;
            slope += factor * longitudes * cos;
        }
        Knot {
            minutes: minutes + span,
            longitude: polynomial(span, [longitude, rate, 0.5 * push]),
            motion: polynomial(span, [motion, push, 0.5 * slope * rate]),
        }
    }
}

fn daily_terms(start: &Mean, axis: f64) -> Vec<Term> {
    let ((sin, cos), e2) =
        (libm::sincos(start.inclination), start.eccentricity * start.eccentricity);
    let second = 3.0 * start.motion * start.motion / (axis * axis);
    let (third, up) = (second / axis, 1.0 + cos);
    let f311 = 0.9375 * sin * sin * (1.0 + 3.0 * cos) - 0.75 * up;
    let (f220, f330) = (0.75 * up * up, 1.875 * up * up * up);
    let (g200, g300) = (polynomial(e2, [1.0, -2.5, 0.8125]), polynomial(e2, [1.0, -6.0, 6.60937]));
    vec![
        (third * f311 * (1.0 + 2.0 * e2) * 2.146_074_8e-6, 0.0, 1.0, 0.131_309_08),
        (2.0 * second * f220 * g200 * 1.789_167_9e-6, 0.0, 2.0, 2.0 * 2.884_319_8),
        (3.0 * third * f330 * g300 * 2.212_301_5e-7, 0.0, 3.0, 3.0 * 0.374_480_87),
    ]
}

fn half_daily_terms(start: &Mean, axis: f64) -> Vec<Term> {
    let (sin, cos) = libm::sincos(start.inclination);
    let (sin2, e) = (sin * sin, start.eccentricity);
    // The report's fits to the functions of eccentricity, below and above a limit.
    let fit = |low, below: [f64; 4], above| polynomial(e, if low { below } else { above });
    let (low, under_07) = (e <= 0.65, e < 0.7);
    let g201 = -0.306 - (e - 0.64) * 0.44;
    let g211 = fit(low, [3.616, -13.247, 16.29, 0.0], [-72.099, 331.819, -508.738, 266.724]);
    let g310 =
        fit(low, [-19.302, 117.39, -228.419, 156.591], [-346.844, 1582.851, -2415.925, 1246.113]);
    let g322 = fit(
        low,
        [-18.9068, 109.7927, -214.6334, 146.5816],
        [-342.585, 1554.908, -2366.899, 1215.972],
    );
    let g410 =
        fit(low, [-41.122, 242.694, -471.094, 313.953], [-1052.797, 4758.686, -7193.992, 3651.957]);
    let g422 = fit(
        low,
        [-146.407, 841.88, -1629.014, 1083.435],
        [-3581.69, 16178.11, -24462.77, 12422.52],
    );
    let high_520 = if e > 0.715 {
        [-5149.66, 29936.92, -54087.36, 31324.56]
    } else {
        [1464.74, -4664.75, 3763.64, 0.0]
    };
    let g520 = fit(low, [-532.114, 3017.977, -5740.032, 3708.276], high_520);
    let g521 = fit(
        under_07,
        [-822.71072, 4568.6173, -8491.4146, 5337.524],
        [-51752.104, 218913.95, -309468.16, 146349.42],
    );
    let g532 = fit(
        under_07,
        [-853.666, 4690.25, -8624.77, 5341.4],
        [-40023.88, 170470.89, -242699.48, 115605.82],
    );
    let g533 = fit(
        under_07,
        [-919.2277, 4988.61, -9064.77, 5542.21],
        [-37995.78, 161616.52, -229838.2, 109377.94],
    );

    let f220 = 0.75 * (1.0 + cos) * (1.0 + cos);
    let f321 = 1.875 * sin * polynomial(cos, [1.0, -2.0, -3.0]);
    let f322 = -1.875 * sin * polynomial(cos, [1.0, 2.0, -3.0]);
    let f522 = (9.84375 * sin)
        * (sin2 * polynomial(cos, [1.0, -2.0, -5.0])
            + 0.333_333_33 * polynomial(cos, [-2.0, 4.0, 6.0]));
    let f523 = sin
        * (4.921_875_12 * sin2 * polynomial(cos, [-2.0, -4.0, 10.0])
            + 6.562_500_12 * polynomial(cos, [1.0, 2.0, -3.0]));
    let f542 = 29.53125 * sin * polynomial(cos, [2.0, -8.0, -12.0, 8.0, 10.0]);
    let f543 = 29.53125 * sin * polynomial(cos, [-2.0, -8.0, 12.0, 8.0, -10.0]);

    let second = 3.0 * start.motion * start.motion / (axis * axis);
    let (third, fourth) = (second / axis, second / (axis * axis));
    let (q22, q32, q44) =
        (second * 1.789_167_9e-6, third * 3.739_379_2e-7, fourth * 7.363_695_3e-9);
    let (q52, q54) = (fourth / axis * 1.142_863_9e-7, fourth / axis * 2.176_580_3e-9);
    let [p22, p32, p44, p52, p54] =
        [5.768_639_6, 0.952_408_98, 1.801_499_8, 1.050_833, 4.410_889_8];
    vec![
        (q22 * f220 * g201, 2.0, 1.0, p22),
        (q22 * 1.5 * sin2 * g211, 0.0, 1.0, p22),
        (q32 * f321 * g310, 1.0, 1.0, p32),
        (q32 * f322 * g322, -1.0, 1.0, p32),
        (q44 * 70.0 * sin2 * f220 * g410, 2.0, 2.0, p44),
        (q44 * 78.75 * sin2 * sin2 * g422, 0.0, 2.0, p44),
        (q52 * f522 * g520, 1.0, 1.0, p52),
        (q52 * f523 * g532, -1.0, 1.0, p52),
        (q54 * 2.0 * f542 * g521, 1.0, 2.0, p54),
        (q54 * 2.0 * f543 * g533, -1.0, 2.0, p54),
    ]
}
