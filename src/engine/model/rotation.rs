//! Orientations that are given by a formula: the IAU's models, and tidal locking.

use core::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use bevy::math::{DMat3, DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{BodyId, FrameAxes};
use crate::orbit::{StateVector, plane, rotation};

/// The coefficients of 1, `t` and `t²`.
type Quadratic = [f64; 3];

/// How a body's pole and prime meridian move, in the form that the IAU gives for planets and moons.
///
/// The pole's right ascension and declination, and the angle of the meridian, are each a polynomial
/// in world time plus periodic terms. A polynomial is `[a, b, c]` for `a + b·t + c·t²`, in radians and
/// seconds. The meridian counts from where the body's equator rises through the plane of reference.
/// The model turns the body's mesh, its gravity field, its air and all that stands on it.
///
/// As a component it gives its body this model, and is then taken off the entity. Setting the
/// body's orientation or spin ends it.
///
/// ```
/// # use std::f64::consts::TAU;
/// # use bevy::prelude::*;
/// # use bevy_orrery::{gravity::RotationModel, prelude::*};
/// // A day of six hours, and an axis that leans by 20° and swings round in 1,000 days.
/// fn spawn_planet(mut commands: Commands) {
///     let (swing, day) = (-TAU / 86_400e3, TAU / 21_600.0);
///     let model = RotationModel::new([0.0, swing, 0.0], [70_f64.to_radians(), 0.0, 0.0], [0.0, day, 0.0]);
///     commands.spawn((Body::massive(5.3e22), Radius(6e5), model));
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
pub struct RotationModel {
    /// The right ascension, the declination and the meridian.
    pub(crate) angles: [Quadratic; 3],
    /// The angle of each periodic term, and its amplitude in those three.
    pub(crate) terms: Vec<(Quadratic, [f64; 3])>,
    pub(crate) axes: DQuat,
}

impl RotationModel {
    /// A model with no periodic terms, whose plane of reference is the world's XY plane.
    pub fn new(right_ascension: [f64; 3], declination: [f64; 3], meridian: [f64; 3]) -> Self {
        let angles = [right_ascension, declination, meridian];
        Self { angles, terms: Vec::new(), axes: DQuat::IDENTITY }
    }

    /// Adds a periodic term. Of the three amplitudes, the first adds to the right ascension times
    /// the sine of `angle`, the second to the declination times its cosine, and the third to the
    /// meridian times its sine.
    pub fn with_term(mut self, angle: [f64; 3], amplitudes: [f64; 3]) -> Self {
        self.terms.push((angle, amplitudes));
        self
    }

    /// Measures the pole in other axes than the world's. `axes` turns from those to the world's.
    pub fn with_axes(self, axes: DQuat) -> Self {
        Self { axes, ..self }
    }

    /// The same motion with its time counted from this many seconds later. For a model that is
    /// published for J2000, pass the seconds from then to the world's epoch.
    pub fn starting_after(self, seconds: f64) -> Self {
        self.mapped(|polynomial| {
            let (angle, rate) = evaluate(polynomial, seconds);
            [angle % TAU, rate, polynomial[2]]
        })
    }

    /// The same motion with time running backward.
    pub(crate) fn reversed(self) -> Self {
        self.mapped(|[angle, rate, gain]| [angle, -rate, gain])
    }

    fn mapped(mut self, map: impl Fn(Quadratic) -> Quadratic) -> Self {
        let of_terms = self.terms.iter_mut().map(|term| &mut term.0);
        self.angles
            .iter_mut()
            .chain(of_terms)
            .for_each(|polynomial| *polynomial = map(*polynomial));
        self
    }

    /// The orientation and the spin after this many seconds.
    pub(crate) fn axes_at(&self, seconds: f64) -> FrameAxes {
        let [mut ascension, mut declination, mut meridian] =
            self.angles.map(|polynomial| evaluate(polynomial, seconds));
        for &(angle, [first, second, third]) in &self.terms {
            let (angle, rate) = evaluate(angle, seconds);
            let (sin, cos) = libm::sincos(angle);
            ascension = (ascension.0 + first * sin, ascension.1 + first * cos * rate);
            declination = (declination.0 + second * cos, declination.1 - second * sin * rate);
            meridian = (meridian.0 + third * sin, meridian.1 + third * cos * rate);
        }
        let equator = plane((ascension.0 + FRAC_PI_2, FRAC_PI_2 - declination.0));
        let spin = DVec3::Z * ascension.1 + equator * DVec3::new(-declination.1, 0.0, meridian.1);
        let orientation = (self.axes * equator * rotation(DVec3::Z * meridian.0)).normalize();
        FrameAxes { orientation, spin: self.axes * spin }
    }
}

/// The value and the rate.
fn evaluate([value, rate, gain]: Quadratic, seconds: f64) -> (f64, f64) {
    (value + (rate + gain * seconds) * seconds, rate + 2.0 * gain * seconds)
}

/// What turns a body in place of its steady spin.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Rotation {
    Model(Arc<RotationModel>),
    Locked {
        to: BodyId,
        /// Time runs backward, so the orbit does too. No stored state has this.
        is_reversed: bool,
    },
}

impl Rotation {
    /// The same for a run that begins after this many seconds, and may run backward from there.
    pub fn restarted(&self, seconds: f64, reversed: bool) -> Self {
        match *self {
            Self::Model(ref model) => {
                let model = RotationModel::clone(model).starting_after(seconds);
                Self::Model(Arc::new(if reversed { model.reversed() } else { model }))
            }
            Self::Locked { to, is_reversed } => {
                Self::Locked { to, is_reversed: is_reversed != reversed }
            }
        }
    }
}

/// The axes of a tidally locked body, given the state of its partner relative to it.
///
/// Its +Z is normal to the orbit. Like a real moon it turns evenly, so on an eccentric orbit its
/// +X swings to either side of the partner. `None` if the two move on one line.
pub fn locked_axes(partner: StateVector, gm: f64, is_reversed: bool) -> Option<FrameAxes> {
    let StateVector { position, velocity } = partner;
    let (distance, momentum) = (position.length(), position.cross(velocity));
    let normal = momentum.try_normalize()?;
    let axis = 1.0 / (2.0 / distance - velocity.length_squared() / gm);
    let (lead, rate) = if axis > 0.0 && axis.is_finite() {
        // The eccentricity times the cosine and the sine of the eccentric anomaly.
        let (cosine, sine) = (1.0 - distance / axis, position.dot(velocity) / (gm * axis).sqrt());
        let roundness = momentum.length() / (gm * axis).sqrt();
        (sine + 2.0 * libm::atan2(sine, 1.0 + roundness - cosine), (gm / axis).sqrt() / axis)
    } else {
        (0.0, momentum.length() / (distance * distance))
    };
    let (x, z) = (
        rotation(normal * -lead) * position / distance,
        if is_reversed { -normal } else { normal },
    );
    let orientation = DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize();
    Some(FrameAxes { orientation, spin: normal * rate })
        .filter(|it| (it.orientation * it.spin).is_finite())
}
