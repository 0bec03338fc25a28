//! Holding a circular orbit against drag.
//!
//! The orbit is judged by the distance through one rehearsed lap, since a planet's bulge makes the
//! apsides of the momentary conic swing by many kilometres.

use core::f64::consts::{PI, TAU};

use bevy::math::{DVec2, DVec3};

use super::rehearsal::{Rehearsal, seconds};
use super::rocket::Rocket;
use crate::engine::{BodyId, FlightError};
use crate::orbit::{Aim, Maneuver};
use crate::units::WorldTime;

const SAMPLES: u32 = 12;

/// The orbit sinks from this share of the margin above its altitude to as far below, so that on
/// average it meets the air of that altitude.
const SWING: f64 = 0.5;

/// An orbit as its mean distance and the swing about that.
pub struct Lap {
    pub mean: f64,
    swing: f64,
    /// The seconds from now to its highest point.
    highest: f64,
    pub period: f64,
    speed: f64,
}

impl Lap {
    pub fn of(start: &Rehearsal, primary: BodyId) -> Result<Self, FlightError> {
        let (conic, mut trial) = (start.conic(primary)?, start.clone());
        let period = conic.period().ok_or(FlightError::NotInOrbit)?;
        let (mut mean, mut wave) = (0.0, DVec2::ZERO);
        for share in (0..SAMPLES).map(|sample| f64::from(sample) / f64::from(SAMPLES)) {
            trial.coast_to(start.now() + seconds(share * period))?;
            let (distance, (sin, cos)) =
                (trial.state(primary)?.position.length(), libm::sincos(TAU * share));
            mean += distance / f64::from(SAMPLES);
            wave += DVec2::new(cos, sin) * (2.0 * distance / f64::from(SAMPLES));
        }
        let highest = libm::atan2(wave.y, wave.x).rem_euclid(TAU) / TAU * period;
        Ok(Self { mean, swing: wave.length(), highest, period, speed: (conic.gm() / mean).sqrt() })
    }

    /// Whether two small burns can bring it to a circle of this radius.
    pub fn is_near(&self, radius: f64) -> bool {
        (self.mean - radius).abs() + self.swing < 0.02 * radius
    }

    /// How far the mean may yet sink before the orbit must be raised. It is negative if it must be mended now.
    pub fn room(&self, radius: f64, margin: f64) -> f64 {
        let is_out =
            self.mean + self.swing > radius + margin || self.swing > (1.0 - SWING) * margin;
        if is_out { -margin } else { self.mean - (radius - SWING * margin) }
    }

    /// The two burns, half a lap apart, that make it a circle at the top of its swing.
    pub fn mend(
        &self,
        start: &Rehearsal,
        radius: f64,
        margin: f64,
    ) -> Result<Vec<Maneuver>, FlightError> {
        let rocket = Rocket::of(start.view(), start.ship, None, 0.0);
        let rise = radius + SWING * margin - self.mean;
        // Burning backward wastes fuel, so a small swing is mended only as far as the rise allows.
        let swing = if self.swing > (1.0 - SWING) * margin / 2.0 {
            self.swing
        } else {
            self.swing.min(rise.abs())
        };
        let mut changes =
            [rise + swing, rise - swing].map(|it| self.speed * it / (4.0 * self.mean));
        rocket.afford(changes[0].abs() + changes[1].abs())?;
        let burning = rocket.seconds_for(0.0, changes[0].abs() + changes[1].abs());
        let (mut first, half) = (self.highest, self.period / 2.0);
        if burning > self.period / PI {
            return Err(FlightError::TooLittleThrust);
        }
        while first < burning + start.head_start() {
            first += half;
            changes.reverse();
        }
        let (mut burnt, mut plan) = (0.0, Vec::new());
        for (wait, change) in [first, first + half].into_iter().zip(changes) {
            if change.abs() > 1e-9 * self.speed {
                let impulse = (start.now() + seconds(wait), Aim::Orbital(DVec3::X * change));
                plan.push(rocket.maneuver(burnt, impulse, WorldTime::ZERO));
                burnt += rocket.seconds_for(burnt, change.abs());
            }
        }
        Ok(plan)
    }
}
