//! The drag of a primary's air on a craft.

use bevy::math::{DMat3, DVec3};

use crate::engine::model::{Body, Moment, Segment};
use crate::engine::numeric::first_root;
use crate::orbit::StateVector;
use crate::units::WorldTime;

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

/// The air as one step feels it. A step is either all in the air or all under the ground.
#[derive(Clone, Copy)]
pub struct Drag {
    /// Half the density at the ground times the area. It is zero under the ground.
    strength: f64,
    scale_height: f64,
    radius: f64,
    spin: DVec3,
    is_buried: bool,
}

/// The drag at one state, with its derivatives by the position and by the velocity.
pub struct Linearised {
    pub acceleration: DVec3,
    pub by_position: DMat3,
    pub by_velocity: DMat3,
}

fn outer(left: DVec3, right: DVec3) -> DMat3 {
    DMat3::from_cols(left * right.x, left * right.y, left * right.z)
}

impl Drag {
    /// The drag on this area in a step that starts at `position` from a primary, if that has air.
    pub fn new(primary: &Body, area: f64, position: DVec3) -> Option<Self> {
        let (air, radius) = (primary.properties.atmosphere?, primary.properties.radius);
        let is_buried = position.length() < radius * (1.0 - 2.0 * SKIN);
        let strength = if is_buried { 0.0 } else { 0.5 * air.density(0.0) * area };
        let (scale_height, spin) = (air.scale_height(), primary.attitude.spin);
        Some(Self { strength, scale_height, radius, spin, is_buried })
    }

    fn wind(&self, state: StateVector) -> DVec3 {
        self.spin.cross(state.position) - state.velocity
    }

    /// The acceleration over the square of the wind. The air thickens smoothly on below the ground,
    /// as far as a trial step can reach, so that a step which crosses the ground has no kink.
    fn factor(&self, position: DVec3, mass: f64) -> f64 {
        let depth = ((self.radius - position.length()) / self.scale_height).min(4.0);
        self.strength * libm::exp(depth) / mass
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
        let thinning = outer(acceleration, state.position.normalize_or_zero() / self.scale_height);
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
            (self.wind(state).length(), state.position.length() / self.scale_height);
        self.factor(state.position, mass) * wind * (wind * heights + 2.0 * state.velocity.length())
    }

    /// The error in speed that a step may make: a billionth of the wind, or else about rounding.
    pub fn speed_tolerance(&self, state: StateVector) -> f64 {
        let wind = self.wind(state).length();
        1e-9 * wind
            + 1e-13 * (state.velocity.length() + wind * state.position.length() / self.scale_height)
    }

    /// The longest step that crosses at most two scale heights of air that matters, where gravity
    /// pulls with `pull`. There is none if the drag is too violent.
    pub fn cap(&self, state: StateVector, mass: f64, pull: f64) -> f64 {
        if self.is_buried {
            return f64::INFINITY;
        } else if (self.factor(state.position, mass) * pull).sqrt() > MOST_DAMPING {
            return 0.0;
        }
        let (distance, height) = (state.position.length(), self.scale_height);
        let room = (distance - self.radius - THIN_AIR * height).max(2.0 * height);
        let rise = (state.position.dot(state.velocity) / distance).abs();
        let curve = ((state.velocity.length_squared() - rise * rise) / distance - pull).abs();
        2.0 * room / (rise + (rise * rise + 2.0 * curve * room).sqrt())
    }

    /// The length to which a running segment must be shortened because it passes through the ground.
    pub fn ground_crossing(&self, segment: &Segment) -> Option<WorldTime> {
        let (length, sign) = (segment.seconds(), if self.is_buried { 1.0 } else { -1.0 });
        let level = self.radius * (1.0 - (2.0 - sign) * SKIN);
        let state = |seconds: f64| segment.read_plain(&Moment::new(seconds, length));
        // Both rise through zero: at the ground, and where the craft is farthest past it.
        let past = |seconds: f64| sign * (state(seconds).position.length() - level);
        let turning = |seconds: f64| -sign * state(seconds).position.dot(state(seconds).velocity);
        if (past(0.0)
            + segment.state.velocity.value().length() * length
            + segment.bounds.acceleration * length * length)
            < 0.0
        {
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
}
