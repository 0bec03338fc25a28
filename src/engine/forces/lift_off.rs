//! When a craft that stands on the ground with its engine running becomes light enough to rise.

use super::{drag::weather, push::Push, tide::pull};
use crate::engine::model::Drive;
use crate::engine::model::ship::{Bearings, NOSE};
use crate::engine::numeric::shortest_arc;
use crate::engine::topology::{Assembly, World, pose};
use crate::orbit::StateVector;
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
    let (push, roster) = (Push::of(world, index), world.roster());
    let attractor = &roster.attractors[roster.slot(world.root(index)).filter(|_| push.is_on())?];
    let (planet, stack) = (&world.bodies[attractor.index], world.riders().stack(world, index));
    let assembly = Assembly::of(world, index);
    // A craft without inertia will point where it is told as soon as it is free.
    let orders = assembly.orders().filter(|(_, hold)| hold.target().is_none());
    let orders = orders.filter(|_| assembly.inertia(WorldTime::ZERO).is_none());
    let rises = |time: WorldTime| {
        let ground = pose::axes(world, planet, time);
        let position = ground.orientation * offset;
        let (state, up) =
            (StateVector::new(position, ground.spin.cross(position)), position.normalize_or_zero());
        let mut orientation = pose::axes(world, body, time).orientation;
        if let Some((pilot, hold)) = orders {
            let axes =
                hold.axes(&Bearings { state, ..pose::ground(world, Some(planet), hold, time) });
            let (nose, wanted) =
                (orientation * pilot.turn * NOSE, axes * hold.components().normalize());
            orientation = shortest_arc(nose, wanted) * orientation;
        }
        let air = weather(
            (&planet.properties, &pose::steady(world, planet, time)),
            (time, world.units),
            position,
        );
        let mass_of =
            |&index: &usize| world.properties(index).mass_at(time, world.units).mass(world.units);
        let gravity = -pull(world, attractor, -position).dot(up);
        let weight = gravity * (1.0 + MARGIN) - state.velocity.length_squared() / position.length();
        push.force(state, orientation, air.1).dot(up)
            > weight * stack.iter().map(mass_of).sum::<f64>()
    };
    let starts = assembly.members.iter().map(|it| world.properties(it.index)).flat_map(|it| {
        [
            it.controls.burn.map(|burn| burn.since),
            it.ship.firing.as_ref().map(|firing| firing.since),
        ]
    });
    let since = starts.flatten().max()?;
    let was_lit_here = since == landed && !body.properties.ship.is_blank();
    let origin =
        if was_lit_here { since } else { since.max(landed + WorldTime::from_secs(LEAST_STAY)) };
    let ground = planet.attitude;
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
