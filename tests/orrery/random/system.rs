//! A fixed planet with moons on rails, and the rule for the primary, as the references know them.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::{dice::Dice, kepler::State};

/// A step may pass the edge of a sphere by this share of its radius, and no deeper dip is missed.
const OVERSHOOT: f64 = 1e-7;
/// A path that could turn back within this share of a sphere's radius from its edge is a graze.
const GRAZE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, Default)]
pub struct Attractor {
    /// Its place in the list, which is before that of its moons. The planet, at 0, names itself.
    pub parent: usize,
    pub gm: f64,
    pub radius: f64,
    /// Relative to the parent, at time zero.
    pub start: State,
    pub spin: DVec3,
    /// The density at the ground, and the scale height.
    pub air: Option<(f64, f64)>,
}

/// What follows from an attractor's place in the tree.
#[derive(Clone, Copy, Default)]
struct Derived {
    depth: usize,
    /// The `GM` of its conic.
    gm: f64,
    /// Laplace's radius over the distance to the parent.
    share: f64,
    /// A bound on its acceleration in world space.
    acceleration: f64,
}

pub struct System {
    pub bodies: Vec<Attractor>,
    derived: Vec<Derived>,
}

/// Where a craft stands among the spheres.
pub struct Survey {
    /// The seconds in which it cannot pass into a sphere and out again, or the reverse.
    pub safe_step: f64,
    pub grazes: bool,
}

/// The time to cover a distance from this speed at this acceleration.
fn time_to_cover(distance: f64, speed: f64, acceleration: f64) -> f64 {
    ((speed * speed + 2.0 * acceleration * distance).sqrt() - speed) / acceleration
}

impl System {
    pub fn new(planet: Attractor) -> Self {
        Self { bodies: vec![planet], derived: vec![Derived::default()] }
    }

    pub fn add(&mut self, moon: Attractor) {
        let (parent, above) = (self.bodies[moon.parent], self.derived[moon.parent]);
        let gm = parent.gm + moon.gm;
        let (closest, _) = moon.start.apsides(gm);
        self.bodies.push(moon);
        self.derived.push(Derived {
            depth: above.depth + 1,
            gm,
            share: libm::pow(moon.gm / parent.gm, 0.4).min(0.5),
            acceleration: above.acceleration + gm / (closest * closest),
        });
    }

    /// A state at this offset from a parent, on an orbit with an eccentricity of up to about 0.4.
    pub fn orbit(&self, dice: &mut Dice, parent: usize, gm: f64, position: DVec3) -> State {
        let circular = ((self.bodies[parent].gm + gm) / position.length()).sqrt();
        let heading = dice.across(position) + position.normalize() * dice.between(-0.15, 0.15);
        State { position, velocity: heading * circular * dice.between(0.85, 1.15) }
    }

    /// The period of the quickest moon.
    pub fn shortest_period(&self) -> f64 {
        let periods = self.bodies.iter().zip(&self.derived).skip(1).map(|(moon, derived)| {
            let (closest, farthest) = moon.start.apsides(derived.gm);
            let axis = (closest + farthest) / 2.0;
            TAU * axis * (axis / derived.gm).sqrt()
        });
        periods.fold(f64::INFINITY, f64::min)
    }

    /// The state of each attractor in world space.
    pub fn states(&self, time: f64) -> Vec<State> {
        let mut states = vec![State::default(); self.bodies.len()];
        for (index, body) in self.bodies.iter().enumerate().skip(1) {
            states[index] = states[body.parent] + body.start.after(time, self.derived[index].gm);
        }
        states
    }

    /// The radius of a moon's sphere of influence.
    pub fn sphere(&self, index: usize, states: &[State]) -> f64 {
        let body = &self.bodies[index];
        let distance = states[index].position.distance(states[body.parent].position);
        (distance * self.derived[index].share).max(1.3 * body.radius)
    }

    /// A bit for each sphere that holds a point. The planet's is endless.
    pub fn held_by(&self, states: &[State], point: DVec3) -> u32 {
        let holds =
            |&index: &usize| point.distance(states[index].position) < self.sphere(index, states);
        (1..states.len()).filter(holds).fold(1, |bits, index| bits | (1 << index))
    }

    /// The deepest of these spheres, and the heaviest of those that are equally deep.
    pub fn primary(&self, held_by: u32) -> usize {
        let holders = (0..self.bodies.len()).filter(|index| held_by & (1 << index) != 0);
        // Positive numbers are in the order of their bits.
        holders.max_by_key(|&at| (self.derived[at].depth, self.bodies[at].gm.to_bits())).unwrap()
    }

    /// `acceleration` is a bound on the craft's, relative to the attractor `frame`.
    pub fn survey(
        &self,
        states: &[State],
        craft: State,
        frame: usize,
        acceleration: f64,
    ) -> Survey {
        let mut survey = Survey { safe_step: f64::INFINITY, grazes: false };
        for (index, body) in self.bodies.iter().enumerate().skip(1) {
            let (own, orbit) = (&self.derived[index], states[index] - states[body.parent]);
            let State { position, velocity } = craft - states[index];
            let (distance, speed) = (position.length(), velocity.length());
            let rise = position.dot(velocity) / distance;
            let frames = own.acceleration + self.derived[frame].acceleration;
            let bound = acceleration
                + own.share * own.acceleration
                + if index == frame { 0.0 } else { frames };
            // A sphere is the union of Laplace's, which breathes, and one of a fixed size.
            let reach = orbit.position.length();
            let laplace =
                (own.share * reach, own.share * orbit.position.dot(orbit.velocity) / reach);
            let outer = laplace.0.max(1.3 * body.radius);
            for (radius, growth) in [laplace, (1.3 * body.radius, 0.0)] {
                // The smaller of the two does not overtake the larger from this far behind.
                if radius < 0.3 * outer {
                    continue;
                }
                let (gap, rate) = (distance - radius, rise - growth);
                let (room, curve) =
                    (gap.abs() + OVERSHOOT * radius, bound + speed * speed / distance);
                let step = if gap > 0.0 {
                    time_to_cover(room, -rate, bound)
                } else {
                    time_to_cover(room, rate, curve).max(time_to_cover(room, speed - growth, bound))
                };
                survey.safe_step = survey.safe_step.min(step);
                let near = GRAZE * radius;
                survey.grazes |=
                    radius == outer && gap.abs() < near && rate * rate < 2.0 * curve * near;
            }
        }
        survey
    }
}

/// The first of `span` seconds at which `has_crossed` holds. It must hold at the end.
pub fn first_crossing(span: f64, has_crossed: impl Fn(f64) -> bool) -> f64 {
    let (mut before, mut after) = (0.0, span);
    while after - before > 1e-9 + 1e-14 * span {
        let middle = (before + after) / 2.0;
        *(if has_crossed(middle) { &mut after } else { &mut before }) = middle;
    }
    after
}
