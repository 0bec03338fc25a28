//! A craft's height over a ground that turns and has terrain.

use core::cell::Cell;
use core::ops::Range;

use super::path::Path;
use super::sweep::{Gauge, Reading, time_to_cover};
use crate::engine::model::Body;
use crate::engine::model::ship::Turning;
use crate::engine::model::surface::Globe;
use crate::engine::topology::{World, pose};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A craft cannot pass through what is thicker than this share of the radius: 6 cm on Earth.
const THINNEST: f64 = 1e-8;

/// A craft touches once it is this share of the radius deep, so that rounding cannot make one that
/// stands on the ground touch it again.
const TOUCHING: f64 = 1e-11;

/// The most radians that the ground may turn in one leap.
const LEAP_TURN: f64 = 0.25;

pub struct Clearance<'a> {
    world: &'a World,
    planet: &'a Body,
    globe: Globe<'a>,
    path: Path<'a>,
    piece: Range<WorldTime>,
    /// The height over the ground at which it reads zero.
    level: f64,
    /// Bounds on the craft's acceleration, on the ground's spin, and on its angular acceleration.
    strongest: f64,
    spin: f64,
    wobble: f64,
    /// What the terrain gave, if it broke its bounds.
    pub fault: Cell<Option<f64>>,
}

impl<'a> Clearance<'a> {
    /// For the path of a craft from a planet, through a piece.
    pub fn new(
        world: &'a World,
        planet: &'a Body,
        (path, piece): (&Path<'a>, &Range<WorldTime>),
        height: f64,
    ) -> Self {
        let (spin, wildness) = match planet.properties.ship.turning {
            Turning::Rotor(rotor) => (rotor.fastest(&planet.attitude), rotor.inertia.wildness()),
            // A real moon's spin changes by a few per cent in a turn.
            _ if planet.properties.rotation.is_some() => {
                (1.1 * pose::steady(world, planet, piece.start).spin.length(), 0.1)
            }
            _ => (planet.attitude.spin.length(), 0.0),
        };
        let globe = planet.properties.globe();
        Self {
            world,
            planet,
            globe,
            path: path.from(piece.start),
            piece: piece.clone(),
            level: height - TOUCHING * globe.radius,
            strongest: path.strongest_in(piece),
            spin,
            wobble: wildness * spin * spin,
            fault: Cell::new(None),
        }
    }
}

impl Gauge for Clearance<'_> {
    fn read(&self, seconds: f64) -> Reading {
        let StateVector { position, velocity } = self.path.at(seconds);
        let time = self.piece.start + WorldTime::from_span_secs(seconds);
        let (axes, globe) = (pose::axes(self.world, self.planet, time), &self.globe);
        let (up, height) = globe.locate(axes.orientation.conjugate() * position);
        let ground = globe.checked_height(up).unwrap_or_else(|height| {
            self.fault.set(Some(height));
            globe.tamed(height)
        });
        let value = height - self.level - ground;
        let over_peaks = height - self.level - globe.relief.highest();
        let under_valleys = globe.relief.lowest() + self.level - height;
        let room = (value.abs() / globe.steepness()).max(over_peaks).max(under_valleys);

        let speed = (velocity - axes.spin.cross(position)).length();
        let whirl =
            2.0 * self.spin * speed + (self.spin * self.spin + self.wobble) * position.length();
        // The speed and the distance grow in a leap, by less than the factor allows for.
        let seconds = time_to_cover(0.99 * room, speed, 3.0 * (self.strongest + whirl));
        Reading { value, seconds: seconds.min(LEAP_TURN / self.spin) }
    }

    fn cell(&self) -> f64 {
        let (radius, seconds) =
            (self.globe.radius, (self.piece.end - self.piece.start).span_secs());
        let gained = (self.strongest * seconds).min((2.0 * self.strongest * radius).sqrt());
        THINNEST * radius / (self.path.at(0.0).velocity.length() + gained + self.spin * radius)
    }
}
