//! The energy and angular momentum of the attractors, under the forces that the engine applies.
//!
//! The post-Newtonian parts follow from the Einstein–Infeld–Hoffmann Lagrangian. Masses are `GM`
//! throughout, so each sum is G times the quantity.

use bevy::math::DVec3;

use crate::{engine::model::Figure, orbit::StateVector};

/// A total under this share of what its parts could add up to is no yardstick for its own error.
const CANCELLED: f64 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Mass {
    pub gm: f64,
    /// Relative to any one origin.
    pub state: StateVector,
    pub figure: Option<Figure>,
}

/// In the frame of the barycentre, so that a motion of the whole hides nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub energy: f64,
    pub momentum: DVec3,
    /// What a change of each is measured against.
    pub energy_scale: f64,
    pub momentum_scale: f64,
}

/// `origin_velocity` is that of the states' origin in world space, on which relativity depends.
pub(super) fn totals(
    masses: &[Mass],
    origin_velocity: DVec3,
    softening: f64,
    inverse_c_squared: Option<f64>,
) -> Totals {
    let total: f64 = masses.iter().map(|mass| mass.gm).sum();
    let mean = |part: fn(&StateVector) -> DVec3| {
        masses.iter().map(|mass| part(&mass.state) * (mass.gm / total)).sum::<DVec3>()
    };
    let centre = StateVector::new(mean(|state| state.position), mean(|state| state.velocity));

    let (mut kinetic, mut binding, mut inertia, mut momentum) = (0.0, 0.0, 0.0, DVec3::ZERO);
    for (index, mass) in masses.iter().enumerate() {
        let StateVector { position, velocity } = mass.state - centre;
        kinetic += 0.5 * mass.gm * velocity.length_squared();
        inertia += mass.gm * position.length_squared();
        momentum += position.cross(velocity) * mass.gm;
        let depth = |other: &Mass| {
            let square = other.state.position.distance_squared(mass.state.position);
            other.gm / (square + softening * softening).sqrt()
        };
        binding += mass.gm * masses[..index].iter().map(depth).sum::<f64>();
    }
    binding -= bulges(masses).map(|(gms, figure, at)| gms * figure.potential(at)).sum::<f64>();
    let mut energy = kinetic - binding;
    if let Some(inverse_c_squared) = inverse_c_squared {
        let (more_energy, more_momentum) = post_newtonian(masses, centre, origin_velocity);
        energy += more_energy * inverse_c_squared;
        momentum += more_momentum * inverse_c_squared;
    }

    let scale = |size: f64, most: f64| if size > CANCELLED * most { size } else { most };
    let most = kinetic + binding.abs();
    Totals {
        energy,
        momentum,
        energy_scale: scale(energy.abs(), most),
        momentum_scale: scale(momentum.length(), (2.0 * inertia * most).sqrt()),
    }
}

/// The torque on the orbits from the bulges. Their poles are held fixed, so nothing takes it up.
pub(super) fn torque(masses: &[Mass]) -> DVec3 {
    bulges(masses).map(|(gms, figure, offset)| figure.torque(offset) * gms).sum()
}

/// Each bulge with each other body: the product of their `GM`s, and the offset between them.
fn bulges(masses: &[Mass]) -> impl Iterator<Item = (f64, Figure, DVec3)> {
    let oblate = masses.iter().enumerate().filter_map(|(at, own)| Some((at, own, own.figure?)));
    oblate.flat_map(|(at, own, figure)| {
        (masses[..at].iter().chain(&masses[at + 1..])).map(move |other| {
            (own.gm * other.gm, figure, other.state.position - own.state.position)
        })
    })
}

/// `c²` times what relativity adds to the energy and the angular momentum.
fn post_newtonian(masses: &[Mass], centre: StateVector, origin_velocity: DVec3) -> (f64, DVec3) {
    let (mut energy, mut momentum) = (0.0, DVec3::ZERO);
    let common = centre.velocity + origin_velocity;
    for (index, mass) in masses.iter().enumerate() {
        let (mut potential, mut dragging) = (0.0, DVec3::ZERO);
        for other in masses[..index].iter().chain(&masses[index + 1..]) {
            let offset = other.state.position - mass.state.position;
            let (inverse, w) = (offset.length_recip(), other.state.velocity + origin_velocity);
            potential += other.gm * inverse;
            dragging +=
                (w * 7.0 + offset * (offset.dot(w) * inverse * inverse)) * (other.gm * inverse);
        }
        let v = mass.state.velocity + origin_velocity;
        let square = v.length_squared();
        let own_energy = 0.375 * square * square + (1.5 * square + 0.5 * potential) * potential
            - 0.25 * v.dot(dragging);
        let own_momentum = v * (0.5 * square + 3.0 * potential) - dragging * 0.5;
        // The terms in `common` take out the motion of the barycentre, where energy weighs too.
        let weight = 0.5 * (square - potential);
        energy += mass.gm * (own_energy - common.dot(own_momentum));
        momentum +=
            (mass.state.position - centre.position).cross(own_momentum - common * weight) * mass.gm;
    }
    (energy, momentum)
}
