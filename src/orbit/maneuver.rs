//! Impulses and burns, and the axes that they are aimed in.

use bevy::math::{DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::StateVector;
use crate::units::{Units, WorldTime};

/// Standard gravity in m/s², by which a specific impulse in seconds is defined.
pub(crate) const STANDARD_GRAVITY: f64 = 9.806_65;

/// A vector, with the axes that it is given in.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Aim {
    /// In world axes.
    Inertial(DVec3),
    /// As (prograde, normal, radial), relative to the primary. Prograde is along the velocity,
    /// normal along the orbit's angular momentum, and radial at right angles to both, outward.
    ///
    /// At rest, prograde is straight up. In vertical flight, normal is as near to world +Z as it
    /// can be. With no primary, the axes are those of the motion around the world's origin.
    Orbital(DVec3),
    /// In the craft's own axes, which turn with its orientation.
    Body(DVec3),
}

impl Aim {
    /// The three numbers, whatever their axes.
    pub fn components(self) -> DVec3 {
        let (Self::Inertial(vector) | Self::Orbital(vector) | Self::Body(vector)) = self;
        vector
    }

    /// Other numbers in the same axes.
    pub(crate) fn with_components(mut self, components: DVec3) -> Self {
        let (Self::Inertial(vector) | Self::Orbital(vector) | Self::Body(vector)) = &mut self;
        *vector = components;
        self
    }

    /// A vector in world axes as one in the orbital axes of a state.
    pub(crate) fn orbital(vector: DVec3, state: StateVector) -> Self {
        Self::Orbital(
            DVec3::AXES
                .map(|axis| Self::Orbital(axis).in_world(state, DQuat::IDENTITY).dot(vector))
                .into(),
        )
    }

    /// The vector in world axes, for a craft in this state relative to its primary.
    pub fn in_world(self, state: StateVector, orientation: DQuat) -> DVec3 {
        match self {
            Self::Inertial(vector) => vector,
            Self::Body(vector) => orientation * vector,
            Self::Orbital(vector) => {
                let up = state.position.try_normalize().unwrap_or(DVec3::X);
                let prograde = state.velocity.try_normalize().unwrap_or(up);
                // Below this sine the angular momentum is rounding noise.
                let across = |axis: DVec3| (axis.length() > 1e-12).then(|| axis.normalize());
                let normal = across(up.cross(prograde))
                    .or_else(|| across(DVec3::Z.reject_from_normalized(prograde)))
                    .unwrap_or(DVec3::Y);
                prograde * vector.x + normal * vector.y + prograde.cross(normal) * vector.z
            }
        }
    }
}

/// What a running engine does.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub struct Thrust {
    force: f64,
    isp: f64,
    direction: Aim,
}

impl Thrust {
    /// A force in world units, a specific impulse in seconds, and a direction of any length.
    ///
    /// The force is in newtons for SI units and in kilonewtons for km. An infinite specific
    /// impulse uses no fuel. In dimensionless units the specific impulse is the exhaust speed.
    pub const fn new(force: f64, isp: f64, direction: Aim) -> Self {
        Self { force, isp, direction }
    }

    /// The same engine at this share of its force.
    pub fn throttled(self, throttle: f64) -> Self {
        Self { force: self.force * throttle, ..self }
    }

    /// The force in world units.
    pub fn force(self) -> f64 {
        self.force
    }

    /// The specific impulse in seconds.
    pub fn isp(self) -> f64 {
        self.isp
    }

    /// The direction of the force.
    pub fn direction(self) -> Aim {
        self.direction
    }

    /// The mass burnt in a second.
    pub fn mass_flow(self, units: Units) -> f64 {
        self.force / (self.isp * units.metres().map_or(1.0, |metres| STANDARD_GRAVITY / metres))
    }
}

/// An impulse or a burn, planned for a world time. It happens at exactly that time, at any warp.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Maneuver {
    /// A sudden change of velocity, which uses no fuel.
    #[non_exhaustive]
    Impulse {
        /// When it happens.
        at: WorldTime,
        /// The change.
        dv: Aim,
    },
    /// A run of the engine, which ends early if the fuel does.
    #[non_exhaustive]
    Burn {
        /// When it starts.
        at: WorldTime,
        /// How long it lasts.
        duration: WorldTime,
        /// The engine and its direction.
        thrust: Thrust,
    },
    /// A run of a vessel's own engines, through its stages, which ends early if the fuel does.
    #[non_exhaustive]
    Fire {
        /// When it starts.
        at: WorldTime,
        /// How long it lasts.
        duration: WorldTime,
        /// Where the craft points its nose. With [`Aim::Body`] it is not turned.
        direction: Aim,
        /// From 0 to 1.
        throttle: f64,
    },
}

impl Maneuver {
    /// A run of a [vessel](crate::ship::Vessel)'s own engines at full throttle from `at`. A craft
    /// with inertia begins to turn early enough to point in the direction by then.
    pub const fn fire(at: WorldTime, duration: WorldTime, direction: Aim) -> Self {
        Self::Fire { at, duration, direction, throttle: 1.0 }
    }

    /// The same firing or burn at this share of its force. An impulse stays as it is.
    pub fn throttled(mut self, share: f64) -> Self {
        match &mut self {
            Self::Fire { throttle, .. } => *throttle *= share,
            Self::Burn { thrust, .. } => *thrust = thrust.throttled(share),
            Self::Impulse { .. } => {}
        }
        self
    }

    /// The engine of a burn.
    pub(crate) fn thrust(&self) -> Option<Thrust> {
        if let Self::Burn { thrust, .. } = *self { Some(thrust) } else { None }
    }

    /// A change of velocity at one instant, which uses no fuel.
    pub const fn impulse(at: WorldTime, dv: Aim) -> Self {
        Self::Impulse { at, dv }
    }

    /// A run of the engine from `at`, which ends early if the fuel does.
    pub const fn burn(at: WorldTime, duration: WorldTime, thrust: Thrust) -> Self {
        Self::Burn { at, duration, thrust }
    }

    /// When it happens or starts.
    pub fn start(&self) -> WorldTime {
        let (Self::Impulse { at, .. } | Self::Burn { at, .. } | Self::Fire { at, .. }) = *self;
        at
    }

    /// When it is over.
    pub fn end(&self) -> WorldTime {
        match *self {
            Self::Impulse { at, .. } => at,
            Self::Burn { at, duration, .. } | Self::Fire { at, duration, .. } => at + duration,
        }
    }

    /// The burn that stands in for this impulse on a craft of this mass: it is centred on the
    /// impulse, aimed like it, and as long as the rocket equation says. A burn stays as it is.
    ///
    /// Only the force and the specific impulse of `engine` count. The longer the burn is against
    /// the orbit's period, the farther its result is from that of the impulse.
    pub fn to_burn(self, engine: Thrust, mass: f64, units: Units) -> Self {
        let Self::Impulse { at, dv } = self else { return self };
        let unlightened = dv.components().length() * mass / engine.force;
        // The change of velocity over the exhaust speed.
        let ratio = unlightened * engine.mass_flow(units) / mass;
        let seconds = unlightened * if ratio > 0.0 { -libm::expm1(-ratio) / ratio } else { 1.0 };
        Self::Burn {
            at: at - WorldTime::from_secs(seconds / 2.0),
            duration: WorldTime::from_secs(seconds),
            thrust: Thrust { direction: dv, ..engine },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn axes(position: DVec3, velocity: DVec3) -> [DVec3; 3] {
        let state = StateVector::new(position, velocity);
        DVec3::AXES.map(|axis| Aim::Orbital(axis).in_world(state, DQuat::IDENTITY))
    }

    #[test]
    fn an_impulse_becomes_a_burn_by_the_rocket_equation() {
        let dv = Aim::Orbital(DVec3::X * 2.0 * core::f64::consts::LN_2);
        let impulse = Maneuver::Impulse { at: WorldTime::from_secs(100.0), dv };
        // At an exhaust speed of 2 it takes half of the mass, at 3 a second.
        for (isp, seconds) in [(2.0, 10.0), (f64::INFINITY, 13.862_943_611)] {
            let burn = impulse.to_burn(Thrust::new(6.0, isp, dv), 60.0, Units::Dimensionless);
            assert!((burn.start().as_secs() - (100.0 - seconds / 2.0)).abs() < 1e-9);
            assert!((burn.end().as_secs() - (100.0 + seconds / 2.0)).abs() < 1e-9);
        }
    }

    #[test]
    fn orbital_axes_are_prograde_normal_and_outward() {
        assert_eq!(axes(DVec3::X * 7.0, DVec3::Y * 2.0), [DVec3::Y, DVec3::Z, DVec3::X]);
    }

    #[test]
    fn orbital_axes_are_defined_at_rest_and_in_vertical_flight() {
        assert_eq!(axes(DVec3::X, DVec3::ZERO), [DVec3::X, DVec3::Z, -DVec3::Y]);
        assert_eq!(axes(DVec3::X, -DVec3::X), [-DVec3::X, DVec3::Z, DVec3::Y]);
        assert_eq!(axes(DVec3::Z, DVec3::Z), [DVec3::Z, DVec3::Y, -DVec3::X]);
        assert_eq!(axes(DVec3::ZERO, DVec3::ZERO), [DVec3::X, DVec3::Z, -DVec3::Y]);
    }
}
