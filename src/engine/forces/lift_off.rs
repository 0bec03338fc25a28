//! When a craft that stands on the ground with its engine running becomes light enough to rise.

use super::tide::pull;
use crate::engine::model::Drive;
use crate::engine::topology::World;
use crate::orbit::{Aim, StateVector};
use crate::units::WorldTime;

/// The thrust must pass the weight by this share, so that rounding cannot set the craft down again.
const MARGIN: f64 = 1e-7;
/// The seconds that a craft stays down after landing. If a force that is left out here, such as a
/// tide, keeps it from rising, it tries again this often.
const LEAST_STAY: f64 = 0.1;
/// Time is searched in cells in which the ground turns by this many radians.
const CELL_TURN: f64 = 0.2;
/// The cells that one search covers.
const CELLS: i128 = 64;

/// When a craft that landed with its engine running lifts off, which may be the present or earlier.
/// If it is not in the cells searched, this is their end, where it must be asked again.
///
/// The cells are fixed by the stored state, so the time does not depend on when it is asked for.
pub fn lift_off(world: &World, index: usize) -> Option<WorldTime> {
    let body = &world.bodies[index];
    let Drive::Carried { offset, landed: Some(landed), .. } = body.properties.drive else {
        return None;
    };
    let (burn, roster) = (body.properties.controls.burn?, world.roster());
    let attractor = &roster.attractors[roster.slot(world.root(index))?];
    let (ground, stack) =
        (world.bodies[attractor.index].attitude, world.riders().stack(world, index));
    let rises = |time: WorldTime| {
        let position = ground.at(time) * offset;
        let (state, up) =
            (StateVector::new(position, ground.spin.cross(position)), position.normalize_or_zero());
        let aim = burn.held.map_or(burn.thrust.direction(), Aim::Inertial);
        let thrust =
            aim.in_world(state, body.attitude.at(time)).normalize_or_zero() * burn.thrust.force();
        let mass_of =
            |&index: &usize| world.properties(index).mass_at(time, world.units).mass(world.units);
        let gravity = -pull(world, attractor, -position).dot(up);
        let weight = gravity * (1.0 + MARGIN) - state.velocity.length_squared() / position.length();
        thrust.dot(up) > weight * stack.iter().map(mass_of).sum::<f64>()
    };

    let origin = burn.since.max(landed + WorldTime::from_secs(LEAST_STAY));
    let cell =
        WorldTime::from_secs((CELL_TURN / ground.spin.length()).clamp(LEAST_STAY, 1e9)).as_attos();
    let first = (world.now - origin).as_attos().max(0) / cell;
    let start = |number: i128| origin + WorldTime::from_attos(number.saturating_mul(cell));
    let Some(found) = (first..=first + CELLS).find(|&number| rises(start(number))) else {
        return Some(start(first + CELLS));
    };
    let (mut before, mut after) = (start((found - 1).max(first)), start(found));
    while after - before > WorldTime::from_attos(1) {
        let middle = before + WorldTime::from_attos((after - before).as_attos() / 2);
        *(if rises(middle) { &mut after } else { &mut before }) = middle;
    }
    Some(after)
}
