use core::f64::consts::{SQRT_2, TAU};

use bevy::{
    math::{DQuat, DVec3},
    reflect::Reflect,
};
use serde::{Deserialize, Serialize};

use super::{OrbitError, StateVector, check_gm, plane, rotation, tilt, universal};

/// An eccentricity or a sine of the inclination below this is rounding noise, and the angle that
/// it would define is set to zero.
const NOISE: f64 = 1e-14;

/// The shape and tilt of an orbit, and a place on it.
///
/// The reference plane is world XY and angles count from +X. Values are checked by
/// [`Self::to_state`], and what is read from elements that it refuses means nothing.
///
/// To get elements from a state, see [`Conic::elements`](super::Conic::elements); there an equatorial
/// orbit has its node at 0, and a circular one its periapsis at the node.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub struct Elements {
    closest: f64,
    eccentricity: f64,
    /// One over the semi-major axis. It follows from the two above, except on a radial orbit.
    alpha: f64,
    inclination: f64,
    node: f64,
    periapsis_argument: f64,
    anomaly: Anomaly,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
enum Anomaly {
    Mean(f64),
    True(f64),
    /// The only kind that stays well conditioned on every conic.
    Universal(f64),
}

impl Elements {
    /// An orbit with this semi-major axis (negative on a hyperbola) and eccentricity, at periapsis.
    pub fn new(semi_major_axis: f64, eccentricity: f64) -> Self {
        Self {
            alpha: 1.0 / semi_major_axis,
            ..Self::from_periapsis(semi_major_axis * (1.0 - eccentricity), eccentricity)
        }
    }

    /// An orbit with this closest distance and eccentricity, at periapsis. It may be a parabola.
    pub fn from_periapsis(distance: f64, eccentricity: f64) -> Self {
        Self {
            closest: distance,
            eccentricity,
            alpha: (1.0 - eccentricity) / distance,
            inclination: 0.0,
            node: 0.0,
            periapsis_argument: 0.0,
            anomaly: Anomaly::True(0.0),
        }
    }

    /// Sets the tilt from the XY plane. Above π/2 the orbit is retrograde.
    pub fn with_inclination(self, inclination: f64) -> Self {
        Self { inclination, ..self }
    }

    /// Sets the longitude of the ascending node.
    pub fn with_node(self, node: f64) -> Self {
        Self { node, ..self }
    }

    /// Sets the angle from the ascending node to periapsis.
    pub fn with_periapsis_argument(self, periapsis_argument: f64) -> Self {
        Self { periapsis_argument, ..self }
    }

    /// Places the body by mean anomaly. On a parabola that is Barker's `D + D³/3`.
    pub fn with_mean_anomaly(self, angle: f64) -> Self {
        Self { anomaly: Anomaly::Mean(angle), ..self }
    }

    /// Places the body by its angle from periapsis.
    pub fn with_true_anomaly(self, angle: f64) -> Self {
        Self { anomaly: Anomaly::True(angle), ..self }
    }

    /// Reads its angles as measured from the equator of a body with this pole, and gives the same
    /// orbit in world axes. The node counts from where that equator rises through the world's XY plane.
    pub fn about_equator(self, pole: DVec3) -> Self {
        self.turned(plane(tilt(pole)))
    }

    /// The inverse of [`Self::about_equator`].
    #[cfg(feature = "inspector")]
    pub(crate) fn to_equator(self, pole: DVec3) -> Self {
        self.turned(plane(tilt(pole)).conjugate())
    }

    fn turned(self, by: DQuat) -> Self {
        let turn = by * plane((self.node, self.inclination));
        let (node, inclination) = tilt(turn * DVec3::Z);
        let start = plane((node, inclination)).conjugate() * turn * DVec3::X;
        let periapsis_argument =
            within_a_turn(self.periapsis_argument + libm::atan2(start.y, start.x));
        Self { inclination, node: within_a_turn(node), periapsis_argument, ..self }
    }

    /// The semi-major axis: negative on a hyperbola and infinite on a parabola.
    pub fn semi_major_axis(&self) -> f64 {
        1.0 / self.alpha
    }

    /// The eccentricity.
    pub fn eccentricity(&self) -> f64 {
        self.eccentricity
    }

    /// The closest distance to the centre.
    pub fn periapsis(&self) -> f64 {
        self.closest
    }

    /// The farthest distance from the centre, or `None` if the orbit is open.
    pub fn apoapsis(&self) -> Option<f64> {
        (self.alpha > 0.0).then(|| (1.0 + self.eccentricity) / self.alpha)
    }

    /// The tilt from the XY plane.
    pub fn inclination(&self) -> f64 {
        self.inclination
    }

    /// The longitude of the ascending node.
    pub fn node(&self) -> f64 {
        self.node
    }

    /// The angle from the ascending node to periapsis.
    pub fn periapsis_argument(&self) -> f64 {
        self.periapsis_argument
    }

    /// The body's angle from periapsis.
    pub fn true_anomaly(&self) -> f64 {
        if let Anomaly::True(angle) = self.anomaly {
            return angle;
        }
        let [_, u1, u2, _] = universal::functions(self.universal_anomaly(), self.alpha);
        libm::atan2(self.root_latus() * u1, self.closest - u2)
    }

    /// The mean anomaly, which is negative before periapsis.
    pub fn mean_anomaly(&self) -> f64 {
        match self.anomaly {
            Anomaly::Mean(angle) => angle,
            _ => self.time_from_periapsis() * self.mean_motion(),
        }
    }

    /// The position and velocity relative to a centre with this `GM`.
    pub fn to_state(&self, gm: f64) -> Result<StateVector, OrbitError> {
        self.check()?;
        check_gm(gm)?;
        let StateVector { position, velocity } = self.in_plane(gm);
        let axes = rotation(DVec3::Z * self.node)
            * rotation(DVec3::X * self.inclination)
            * rotation(DVec3::Z * self.periapsis_argument);
        let state = StateVector::new(axes * position, axes * velocity);
        if state.is_finite() { Ok(state) } else { Err(OrbitError::NotFinite) }
    }

    /// The state in axes that have X toward periapsis and Z along the normal.
    pub(super) fn in_plane(&self, gm: f64) -> StateVector {
        let [u0, u1, u2, _] = universal::functions(self.universal_anomaly(), self.alpha);
        let root_latus = self.root_latus();
        let distance = self.closest + self.eccentricity * u2;
        // At the centre a radial orbit turns round, and the mean of its two velocities is zero.
        let divisor = if distance == 0.0 { f64::INFINITY } else { distance };
        StateVector::new(
            DVec3::new(self.closest - u2, root_latus * u1, 0.0),
            DVec3::new(-u1, root_latus * u0, 0.0) / divisor * gm.sqrt(),
        )
    }

    /// The same orbit after `time`, which is seconds times `√GM`.
    pub(super) fn after(self, time: f64) -> Self {
        let since = self.time_from_periapsis() + time;
        self.with_universal_anomaly(universal::solve(self.closest, 0.0, self.alpha, since))
    }

    pub(super) fn with_universal_anomaly(self, chi: f64) -> Self {
        Self { anomaly: Anomaly::Universal(chi), ..self }
    }

    /// The elements at a state. `alpha` is `1/a`, `sigma` is `r·v/√GM`, and `normal` is the unit
    /// vector along the angular momentum, if there is any.
    pub(super) fn of(
        state: StateVector,
        gm: f64,
        alpha: f64,
        sigma: f64,
        normal: Option<DVec3>,
    ) -> Self {
        let (StateVector { position, velocity }, distance) = (state, state.position.length());
        let momentum = normal.map_or(0.0, |normal| position.cross(velocity).dot(normal));
        let latus = momentum * momentum / gm;
        let root = alpha.abs().sqrt();
        let (eccentricity, chi) = if alpha > 0.0 {
            let (e_sin, e_cos) = (sigma * root, 1.0 - distance * alpha);
            (libm::hypot(e_sin, e_cos).min(1.0), libm::atan2(e_sin, e_cos) / root)
        } else if alpha < 0.0 {
            let eccentricity = (1.0 - alpha * latus).sqrt();
            (eccentricity, libm::asinh(sigma * root / eccentricity) / root)
        } else {
            (1.0, sigma)
        };

        // Any plane through a radial orbit serves, so take the one with the least tilt.
        let outward = position / distance;
        let normal =
            normal.unwrap_or_else(|| outward.cross(DVec3::Z.cross(outward).normalize_or(DVec3::X)));
        let tilt = libm::hypot(normal.x, normal.y);
        let to_node =
            if tilt < NOISE { DVec3::X } else { DVec3::new(-normal.y, normal.x, 0.0) / tilt };
        let from_node = libm::atan2(outward.dot(normal.cross(to_node)), outward.dot(to_node));

        let circular = eccentricity < NOISE;
        let mut elements = Self {
            closest: latus / (1.0 + eccentricity),
            eccentricity,
            alpha,
            inclination: libm::atan2(tilt, normal.z),
            node: within_a_turn(libm::atan2(to_node.y, to_node.x)),
            periapsis_argument: 0.0,
            anomaly: Anomaly::Universal(if circular { from_node / root } else { chi }),
        };
        if !circular {
            elements.periapsis_argument = within_a_turn(from_node - elements.true_anomaly());
        }
        elements
    }

    fn check(&self) -> Result<(), OrbitError> {
        let (Anomaly::Mean(anomaly) | Anomaly::True(anomaly) | Anomaly::Universal(anomaly)) =
            self.anomaly;
        let angles = [self.inclination, self.node, self.periapsis_argument, anomaly];
        let may_be_radial = matches!(self.anomaly, Anomaly::Universal(_));
        if !angles.iter().chain(&[self.closest, self.eccentricity]).all(|x| x.is_finite()) {
            Err(OrbitError::NotFinite)
        } else if self.eccentricity < 0.0 {
            Err(OrbitError::NegativeEccentricity)
        } else if self.closest < 0.0 || (self.closest == 0.0 && !may_be_radial) {
            Err(OrbitError::Impossible)
        } else if matches!(self.anomaly, Anomaly::True(_))
            && 1.0 + self.eccentricity * libm::cos(anomaly) <= 0.0
        {
            Err(OrbitError::BeyondAsymptote)
        } else {
            Ok(())
        }
    }

    /// The square root of the semi-latus rectum.
    fn root_latus(&self) -> f64 {
        (self.closest * (1.0 + self.eccentricity)).sqrt()
    }

    /// The rate of the mean anomaly when `GM` is 1.
    fn mean_motion(&self) -> f64 {
        if self.alpha == 0.0 {
            1.0 / (SQRT_2 * self.closest * self.closest.sqrt())
        } else {
            self.alpha.abs() * self.alpha.abs().sqrt()
        }
    }

    /// The time since periapsis when `GM` is 1.
    pub(super) fn time_from_periapsis(&self) -> f64 {
        let [_, u1, _, u3] = universal::functions(self.universal_anomaly(), self.alpha);
        self.closest * u1 + u3
    }

    fn universal_anomaly(&self) -> f64 {
        match self.anomaly {
            Anomaly::Universal(chi) => chi,
            Anomaly::Mean(angle) => {
                universal::solve(self.closest, 0.0, self.alpha, angle / self.mean_motion())
            }
            Anomaly::True(angle) => {
                let half = self.closest / self.root_latus() * libm::tan(angle / 2.0);
                let root = self.alpha.abs().sqrt();
                match self.alpha {
                    alpha if alpha > 0.0 => 2.0 * libm::atan(root * half) / root,
                    alpha if alpha < 0.0 => 2.0 * libm::atanh(root * half) / root,
                    _ => 2.0 * half,
                }
            }
        }
    }
}

/// The same angle from 0 up to 2π. Noise around zero does not become a whole turn.
fn within_a_turn(angle: f64) -> f64 {
    let angle = angle.rem_euclid(TAU);
    if TAU - angle < NOISE { 0.0 } else { angle }
}
