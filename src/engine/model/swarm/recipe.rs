//! From a swarm's description to its particles.

use bevy::math::DVec3;
use serde::Serialize;

use super::{Particles, Shape, SwarmMotion, SwarmSpec, random::Random};
use crate::engine::model::BodyId;
use crate::engine::numeric::in_parallel;
use crate::orbit::{StateVector, rotation};

/// The part of a swarm that stays as it was spawned.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recipe {
    pub id: BodyId,
    pub spec: SwarmSpec,
    /// The parent's `GM` when the swarm was spawned.
    pub gm: f64,
    pub gravitational_constant: f64,
}

impl Recipe {
    /// Every particle at the start, relative to the parent.
    pub fn states(&self) -> Vec<StateVector> {
        let mut states = vec![StateVector::default(); self.spec.count()];
        let mut rest = &mut states[..];
        for (number, group) in self.spec.groups.iter().enumerate() {
            let own;
            (own, rest) = rest.split_at_mut(group.count());
            self.draw(number, group, own);
            settle(group, own);
        }
        states
    }

    fn draw(&self, number: usize, group: &Particles, states: &mut [StateVector]) {
        // Groups that differ only in their kind of particle make up one cluster or disc.
        let is_alike = |other: &&Particles| {
            !matches!(group.shape, Shape::Given(_))
                && (&other.shape, other.centre) == (&group.shape, group.centre)
        };
        let mass: f64 = self.spec.groups.iter().filter(is_alike).map(|other| other.mass).sum();
        let own_gm = self.gravitational_constant * mass;
        let (softening, inner_gm) = match self.spec.motion {
            SwarmMotion::Rails => (0.0, 0.0),
            SwarmMotion::Integrated { .. } => (self.spec.softening, 0.0),
            SwarmMotion::SelfGravitating { .. } => (self.spec.softening, own_gm),
        };
        // The disc inside an orbit is taken for a point at its centre.
        let held_by = |axis: f64, share: f64| {
            let soft = axis / (axis * axis + softening * softening).sqrt();
            (self.gm + inner_gm * share) * (soft * soft * soft)
        };
        let weights = if let Shape::Belt(belt) = &group.shape { belt.weights() } else { vec![] };
        in_parallel(states, 4096, |first, states| {
            for (index, state) in (first..).zip(states) {
                let random = &mut Random::new(self.spec.seed, number, index);
                *state = match group.shape {
                    Shape::Belt(ref belt) => belt.draw(&weights, held_by, random),
                    Shape::Cluster { radius } => random.star(radius, own_gm),
                    Shape::Cloud { radius, speed } => {
                        StateVector::new(random.in_ball(radius), random.in_ball(speed))
                    }
                    Shape::Given(ref given) => given[index],
                    Shape::Spent => *state,
                };
            }
        });
    }
}

/// Tilts a group and moves it to its centre.
fn settle(group: &Particles, states: &mut [StateVector]) {
    let mut mean = StateVector::default();
    if let Shape::Cluster { .. } = group.shape {
        // Chance would otherwise set the whole cluster adrift.
        for state in &*states {
            mean.position += state.position / group.count as f64;
            mean.velocity += state.velocity / group.count as f64;
        }
    }
    let axis = DVec3::Z.cross(group.pole);
    let turn = rotation(axis.normalize_or(DVec3::X) * libm::atan2(axis.length(), group.pole.z));
    for state in states {
        state.position = turn * (state.position - mean.position) + group.centre.position;
        state.velocity = turn * (state.velocity - mean.velocity) + group.centre.velocity;
    }
}
