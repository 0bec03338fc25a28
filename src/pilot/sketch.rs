//! A quick model of a craft over one planet, in which guidance is tried before it is flown.
//!
//! It has the planet's pull as a point, its air and its terrain, the stages, and a lag in turning. A
//! flight in it takes well under a millisecond, and the real one corrects itself as it goes.

use bevy::math::{DQuat, DVec3};

use super::helm::{Decision, Helm};
use super::rehearsal::safe_altitude;
use super::rocket::Rocket;
use crate::engine::{BodyId, FlightError, Globe, Hold, Parachute, WorldView};
use crate::orbit::{StateVector, rotation};

/// The engines are throttled to this many times the planet's gravity. More saves next to nothing.
const MOST_GRAVITIES: f64 = 8.0;

/// Guidance decides about this often in the time that the engines take to give orbital speed.
const DECISIONS: f64 = 150.0;

/// A parachute that opens only on command is opened at this share of the air's scale height.
const OPENING: f64 = 0.4;

/// The craft at one moment.
#[derive(Clone, Copy)]
pub struct Flyer {
    /// From now.
    pub seconds: f64,
    pub state: StateVector,
    pub nose: DVec3,
    /// The seconds at full throttle that it has burnt from now.
    pub burnt: f64,
    pub is_landed: bool,
}

/// What guidance tells a craft.
#[derive(Clone, Copy)]
pub struct Order {
    pub direction: DVec3,
    pub throttle: f64,
    pub seconds: f64,
}

/// What a craft's instruments say.
pub struct Flight {
    pub up: DVec3,
    pub distance: f64,
    /// Of its underside over the ground.
    pub clearance: f64,
    /// Relative to the ground.
    pub velocity: DVec3,
    pub climb: f64,
    pub gravity: f64,
    /// Gravity less what its speed around the planet takes off.
    pub weight: f64,
    /// The accelerations of its engines at full throttle, and of the air.
    pub push: f64,
    pub drag: DVec3,
}

#[derive(Clone)]
pub struct Sketch<'a> {
    world: WorldView<'a>,
    pub planet: BodyId,
    pub globe: Globe<'a>,
    pub gm: f64,
    pub spin: DVec3,
    orientation: DQuat,
    pub rocket: Rocket,
    pub safe_altitude: f64,
    /// See `WorldView::turn_time`.
    pub turn_time: f64,
    radius: f64,
    drag_area: f64,
    /// The area of each packed parachute, and the height at which it opens.
    parachutes: Vec<(f64, f64)>,
    /// The height at which the autopilot opens the parachutes that do not open by themselves.
    pub opening: f64,
    pub start: Flyer,
}

impl<'a> Sketch<'a> {
    pub fn of(world: WorldView<'a>, ship: BodyId) -> Result<Self, FlightError> {
        let planet = world
            .world_below(ship)
            .and_then(|id| world.body(id))
            .filter(|it| it.properties.radius > 0.0);
        let (planet, body) = planet.zip(world.body(ship)).ok_or(FlightError::NoGround)?;
        let (properties, axes) = (planet.properties, planet.axes());
        let (id, gm, globe) = (properties.id, properties.pull(world.units()), properties.globe());
        let pressure = world.weather(id, axes.orientation * DVec3::X * globe.radius).1;
        let rocket = Rocket::of(world, ship, None, pressure)
            .limited(MOST_GRAVITIES * gm / (globe.radius * globe.radius));
        let opening = properties
            .atmosphere
            .map_or(0.0, |air| (OPENING * air.scale_height()).min(0.01 * globe.radius));
        let packed = body.properties.ship.vessel.parachutes().filter(|it| !it.is_open());
        let lead = world.assembly(ship).first().and_then(|&id| world.body(id));
        Ok(Self {
            world,
            planet: id,
            globe,
            gm,
            spin: axes.spin,
            orientation: axes.orientation,
            rocket,
            safe_altitude: safe_altitude(world, ship, properties),
            turn_time: world.turn_time(ship),
            radius: body.properties.radius,
            drag_area: world.whole_drag_area(ship),
            parachutes: packed
                .map(|it: Parachute| (it.area(), it.height().unwrap_or(opening)))
                .collect(),
            opening,
            start: Flyer {
                seconds: 0.0,
                state: world.relative(ship, id).ok_or(FlightError::NoBody)?,
                nose: body.axes().orientation * DVec3::X,
                burnt: 0.0,
                is_landed: lead.is_some_and(|lead| lead.properties.is_rider()),
            },
        })
    }

    /// The same for a craft on its way up, whose parachutes stay packed.
    pub fn without_parachutes(self) -> Self {
        Self { parachutes: Vec::new(), ..self }
    }

    /// The same with a share of the thrust.
    pub fn derated(&self, share: f64) -> Self {
        Self { rocket: self.rocket.clone().derated(share), ..self.clone() }
    }

    pub fn has_air(&self) -> bool {
        self.opening > 0.0
    }

    /// The rotation from the planet's axes to the world's, this many seconds from now.
    pub fn orientation(&self, seconds: f64) -> DQuat {
        rotation(self.spin * seconds) * self.orientation
    }

    /// The height over the ground of a craft's underside.
    pub fn clearance(&self, position: DVec3, seconds: f64) -> f64 {
        self.globe.clearance(self.orientation(seconds).conjugate() * position) - self.radius
    }

    /// The seconds between decisions under thrust.
    pub fn period(&self, push: f64) -> f64 {
        let gravity = self.gm / (self.globe.radius * self.globe.radius);
        (self.gm / self.globe.radius).sqrt() / (DECISIONS * push.max(2.0 * gravity))
    }

    /// The drag over the square of the wind, and the pressure.
    fn air(&self, flyer: &Flyer, position: DVec3, clearance: f64) -> (f64, f64) {
        if !self.has_air() {
            return (0.0, 0.0);
        }
        let (density, pressure) = self.world.weather(self.planet, position);
        let open = self.parachutes.iter().filter(|it| clearance < it.1).map(|it| it.0);
        (
            0.5 * density * (self.drag_area + open.sum::<f64>()) / self.rocket.mass(flyer.burnt),
            pressure,
        )
    }

    pub fn read(&self, flyer: &Flyer) -> Flight {
        let StateVector { position, velocity } = flyer.state;
        let (up, distance, wind) =
            (position.normalize(), position.length(), velocity - self.spin.cross(position));
        let (clearance, gravity) =
            (self.clearance(position, flyer.seconds), self.gm / (distance * distance));
        let (drag, pressure) = self.air(flyer, position, clearance);
        Flight {
            up,
            distance,
            clearance,
            velocity: wind,
            climb: wind.dot(up),
            gravity,
            weight: gravity - up.cross(velocity).length_squared() / distance,
            push: self.rocket.acceleration(flyer.burnt, pressure),
            drag: wind * (-drag * wind.length()),
        }
    }

    /// The craft after an order, by one leapfrog step with implicit drag.
    pub fn step(&self, flyer: &Flyer, flight: &Flight, order: Order) -> Flyer {
        let (span, StateVector { position, velocity }) = (order.seconds, flyer.state);
        let (seconds, burnt) = (flyer.seconds + span, flyer.burnt + order.throttle * span);
        if flyer.is_landed && flight.push * order.throttle <= flight.weight {
            let position = rotation(self.spin * span) * position;
            return Flyer {
                seconds,
                burnt,
                state: StateVector::new(position, self.spin.cross(position)),
                ..*flyer
            };
        }
        let across = flyer.nose.cross(order.direction);
        let angle = libm::atan2(across.length(), flyer.nose.dot(order.direction));
        let axis = across.normalize_or(flyer.nose.any_orthonormal_vector());
        let nose = |span: f64| {
            let left = (angle.sqrt() - span / (2.0 * self.turn_time)).max(0.0);
            rotation(axis * (angle - left * left)) * flyer.nose
        };
        let middle = position + velocity * (span / 2.0);
        let halfway = Flyer { burnt: (flyer.burnt + burnt) / 2.0, ..*flyer };
        let (drag, pressure) = self.air(&halfway, middle, flight.clearance);
        let thrust =
            nose(span / 2.0) * (order.throttle * self.rocket.acceleration(halfway.burnt, pressure));
        let (ground, pull) =
            (self.spin.cross(middle), -self.gm / (middle.length_squared() * middle.length()));
        let (before, gain) = (velocity - ground, (middle * pull + thrust) * span);
        let speed = before.length().max(gain.length().min((gain.length() / (drag * span)).sqrt()));
        let after = ground + (before + gain) / (1.0 + drag * speed * span);
        let state = StateVector::new(middle + after * (span / 2.0), after);
        Flyer { seconds, state, nose: nose(span), burnt, is_landed: false }
    }

    /// Gives the real craft an order.
    pub fn give(&self, helm: &mut Helm, order: Order) -> Decision {
        helm.fire(
            Hold::Fixed(order.direction),
            order.throttle * self.rocket.throttle(),
            order.seconds,
        )
    }
}
