//! The drag of a primary's air on a craft.

use bevy::math::{DMat3, DVec3};

use crate::engine::model::surface::Layer;
use crate::engine::model::{Attitude, Moment, Properties, Segment};
use crate::engine::numeric::{first_root, outer};
use crate::orbit::StateVector;
use crate::units::{Units, WorldTime};

/// Above this many scale heights the air is thinner than 1e-11 of that at the surface.
const THIN_AIR: f64 = 25.0;
/// The air ends twice this share of the radius below the ground, about a millimetre on Earth, and a
/// step ends this far past the end of the air. So no step ends within rounding of an impact, and
/// the next step is clearly on the other side.
const SKIN: f64 = 1e-10;
/// Drag that brings a fall to its terminal speed at more than this rate, in 1/s, is a runaway. On
/// Earth that speed is 0.01 mm/s, and a much lower one is lost in the rounding of the wind.
const MOST_DAMPING: f64 = 1e6;
/// A step is at most a radian of an orbit, so each of this many parts has at most one apsis.
const PARTS: u32 = 4;

/// The air as one step feels it. A step is all in one layer of the air, or all under the ground.
///
/// Over a flattened body the layers are flattened too. The *level* of a place is its distance from
/// the centre once they are stretched back into spheres.
#[derive(Clone, Copy)]
pub struct Drag {
    /// Half the density at the base of the layer times the area. It is zero under the ground.
    strength: f64,
    layer: Layer,
    /// The level of the base.
    radius: f64,
    /// The levels between which the step must stay, and the distance at which the air ends.
    bounds: (f64, f64),
    top: f64,
    /// Along the pole. Its dot product with a position adds to the distance, in squares, to give the level.
    stretch: DVec3,
    spin: DVec3,
    is_buried: bool,
}

/// The drag at one state, with its derivatives by the position and by the velocity.
pub struct Linearised {
    pub acceleration: DVec3,
    pub by_position: DMat3,
    pub by_velocity: DMat3,
}

fn level(position: DVec3, stretch: DVec3) -> f64 {
    (position.length_squared() + position.dot(stretch) * position.dot(stretch)).sqrt()
}

impl Drag {
    /// The drag on this area in a step that starts at a time and at `position` from a primary, if
    /// that has air there.
    pub fn new(
        (primary, attitude): (&Properties, &Attitude),
        (time, units): (WorldTime, Units),
        area: f64,
        position: DVec3,
    ) -> Option<Self> {
        let (air, top) = (primary.air(units)?, primary.air_radius().unwrap_or(f64::INFINITY));
        if position.length() >= top * (1.0 + SKIN) {
            return None;
        }
        let (globe, sea) = (primary.globe(), primary.radius);
        let stretch = match globe.roundness() {
            1.0 => DVec3::ZERO,
            ratio => attitude.at(time) * DVec3::Z * (1.0 / (ratio * ratio) - 1.0).sqrt(),
        };
        let (own, ground) =
            (level(position, stretch), sea + globe.relief.lowest().min(0.0) / globe.roundness());
        let (layer, is_buried) =
            (air.layer(own / (1.0 - 2.0 * SKIN) - sea), own < ground * (1.0 - 2.0 * SKIN));
        let (strength, radius) =
            (if is_buried { 0.0 } else { 0.5 * layer.density * area }, sea + layer.base);
        let bounds = match is_buried {
            true => (f64::NEG_INFINITY, ground),
            false => (if layer.base > 0.0 { radius } else { ground }, sea + layer.ceiling),
        };
        Some(Self { strength, layer, radius, bounds, top, stretch, spin: attitude.spin, is_buried })
    }

    /// The density as a share of that at the base. The air thickens smoothly on past the bounds, as
    /// far as a trial step can reach, so that a step which crosses one has no kink.
    fn thickness(&self, position: DVec3) -> f64 {
        libm::exp(
            ((self.radius - level(position, self.stretch)) / self.layer.scale_height).min(4.0),
        )
    }

    /// The density and the pressure.
    pub fn weather(&self, position: DVec3) -> (f64, f64) {
        if self.is_buried {
            return (0.0, 0.0);
        }
        let density = self.layer.density * self.thickness(position);
        (density, self.layer.pressure(density).max(0.0))
    }

    /// The velocity of the air relative to the craft.
    pub fn wind(&self, state: StateVector) -> DVec3 {
        self.spin.cross(state.position) - state.velocity
    }

    /// The acceleration over the square of the wind.
    fn factor(&self, position: DVec3, mass: f64) -> f64 {
        self.strength * self.thickness(position) / mass
    }

    pub fn acceleration(&self, state: StateVector, mass: f64) -> DVec3 {
        let wind = self.wind(state);
        wind * (self.factor(state.position, mass) * wind.length())
    }

    pub fn linearised(&self, state: StateVector, mass: f64) -> Linearised {
        let (wind, factor) = (self.wind(state), self.factor(state.position, mass));
        let acceleration = wind * (factor * wind.length());
        let by_wind =
            (DMat3::IDENTITY * wind.length() + outer(wind, wind.normalize_or_zero())) * factor;
        let [x, y, z] = DVec3::AXES.map(|axis| self.spin.cross(axis));
        let thinning =
            outer(acceleration, state.position.normalize_or_zero() / self.layer.scale_height);
        let by_position = by_wind * DMat3::from_cols(x, y, z) - thinning;
        Linearised { acceleration, by_position, by_velocity: -by_wind }
    }

    /// The rate, in 1/s, at which the drag damps a change of speed in a step of `seconds` from this
    /// state. Other forces of size `push` may speed the craft up to its terminal speed meanwhile.
    pub fn damping(&self, state: StateVector, mass: f64, push: f64, seconds: f64) -> f64 {
        let factor = self.factor(state.position, mass);
        let gained = (push * seconds).min((push / factor).sqrt());
        2.0 * factor * self.wind(state).length().max(gained)
    }

    /// An acceleration of which the drag's rounding error is a rounding. The height and the wind
    /// are small differences of large numbers.
    pub fn noise(&self, state: StateVector, mass: f64) -> f64 {
        let (wind, heights) =
            (self.wind(state).length(), state.position.length() / self.layer.scale_height);
        self.factor(state.position, mass) * wind * (wind * heights + 2.0 * state.velocity.length())
    }

    /// The error in speed that a step may make: a billionth of the wind, or else about rounding.
    pub fn speed_tolerance(&self, state: StateVector) -> f64 {
        let wind = self.wind(state).length();
        1e-9 * wind
            + 1e-13
                * (state.velocity.length()
                    + wind * state.position.length() / self.layer.scale_height)
    }

    /// The longest step that crosses at most two scale heights of air that matters, where gravity
    /// pulls with `pull`. There is none if the drag is too violent.
    pub fn cap(&self, state: StateVector, mass: f64, pull: f64) -> f64 {
        if self.is_buried {
            return f64::INFINITY;
        } else if (self.factor(state.position, mass) * pull).sqrt() > MOST_DAMPING {
            return 0.0;
        }
        let (distance, height) = (state.position.length(), self.layer.scale_height);
        let room = (level(state.position, self.stretch) - self.radius - THIN_AIR * height)
            .max(2.0 * height);
        let rise = (state.position.dot(state.velocity) / distance).abs();
        let curve = ((state.velocity.length_squared() - rise * rise) / distance - pull).abs();
        2.0 * room / (rise + (rise * rise + 2.0 * curve * room).sqrt())
    }

    /// The length to which a running segment must be shortened because it leaves its layer.
    pub fn crossing(&self, segment: &Segment) -> Option<WorldTime> {
        let limits = [
            (self.bounds.0 * (1.0 - 3.0 * SKIN), -1.0, self.stretch),
            (self.bounds.1 * (1.0 - SKIN), 1.0, self.stretch),
            (self.top * (1.0 + 2.0 * SKIN), 1.0, DVec3::ZERO),
        ];
        let limits = limits.into_iter().filter(|limit| limit.0.is_finite());
        limits.filter_map(|(limit, sign, stretch)| crossing(segment, limit, sign, stretch)).min()
    }
}

/// When a segment first passes a level, upward for a positive `sign`.
fn crossing(segment: &Segment, limit: f64, sign: f64, stretch: DVec3) -> Option<WorldTime> {
    let length = segment.seconds();
    let state = |seconds: f64| segment.read_plain(&Moment::new(seconds, length));
    // Both rise through zero: at the level, and where the craft is farthest past it.
    let past = |seconds: f64| sign * (level(state(seconds).position, stretch) - limit);
    let turning = |seconds: f64| {
        let StateVector { position, velocity } = state(seconds);
        -sign * (position.dot(velocity) + position.dot(stretch) * velocity.dot(stretch))
    };
    let travel =
        (segment.state.velocity.value().length() + segment.bounds.acceleration * length) * length;
    if past(0.0) + travel * (1.0 + stretch.length()) < 0.0 {
        return None;
    }
    (0..PARTS).find_map(|part| {
        let [from, mut to] =
            [part, part + 1].map(|part| length * f64::from(part) / f64::from(PARTS));
        if turning(from) < 0.0 && turning(to) > 0.0 {
            to = first_root((from, turning(from)), (to, turning(to)), turning);
        }
        let seconds =
            (past(to) > 0.0).then(|| first_root((from, past(from)), (to, past(to)), past))?;
        Some(WorldTime::from_span_secs(seconds).max(WorldTime::from_attos(1)))
    })
}

/// The density and the pressure of a body's air at a position relative to it.
pub fn weather(
    primary: (&Properties, &Attitude),
    moment: (WorldTime, Units),
    position: DVec3,
) -> (f64, f64) {
    Drag::new(primary, moment, 0.0, position).map_or((0.0, 0.0), |air| air.weather(position))
}
