//! Where a craft can be expected to stay, judged by the orbit that it is on now and by its plan.

use crate::engine::model::{BodyId, Drive, Properties};
use crate::engine::topology::{World, primaries};
use crate::orbit::{Conic, Maneuver};
use crate::units::Units;

/// Perturbations are taken to change the apsides by less than this factor.
const WANDER: f64 = 1.25;

/// A range of distances from an attractor.
#[derive(Clone, Copy)]
pub struct Haunt {
    pub centre: BodyId,
    pub nearest: f64,
    pub farthest: f64,
    /// Whether the craft may hit the attractor.
    pub falls: bool,
}

/// A body's primary, and then each primary's own.
pub fn primaries_of(world: &World, index: usize) -> impl Iterator<Item = usize> {
    core::iter::successors(Some(index), |&index| primaries::primary(world, index)).skip(1)
}

/// The most that a craft's plan changes its speed by. It is infinite if there is no telling.
fn planned_change(craft: &Properties, units: Units) -> f64 {
    let mut mass = craft.mass.mass(units);
    let change = |maneuver: &Maneuver| match *maneuver {
        Maneuver::Impulse { dv, .. } => dv.components().length(),
        Maneuver::Burn { duration, thrust, .. } => {
            let seconds = duration.as_secs();
            mass = (mass - thrust.mass_flow(units) * seconds).max(craft.controls.dry_mass);
            thrust.force() * seconds / mass
        }
        Maneuver::Fire { .. } => f64::INFINITY,
    };
    match craft.controls.manual.is_none()
        && craft.forces.is_empty()
        && craft.ship.firing.is_none()
        && !craft.ship.vessel.uses_air()
    {
        true => craft.controls.plan.iter().map(change).sum(),
        false => f64::INFINITY,
    }
}

impl Haunt {
    /// That of a body which does not attract, or `None` if it may go anywhere.
    pub fn of(world: &World, index: usize) -> Option<Self> {
        let root = world.root(index);
        let mover = if world.properties(root).attracts { index } else { root };
        let bound = Self::around_primary(world, index, mover);
        bound.or_else(|| {
            let centre = world.properties(primaries_of(world, mover).last()?).id;
            let flies = world.properties(mover).is_movable() || world.properties(mover).is_rider();
            flies.then_some(Self { centre, nearest: 0.0, farthest: f64::INFINITY, falls: true })
        })
    }

    /// The same for a craft that cannot leave its primary. `mover` is itself or the craft that it rides on.
    fn around_primary(world: &World, index: usize, mover: usize) -> Option<Self> {
        let (units, craft) = (world.units, world.properties(mover));
        let mut above = primaries_of(world, mover);
        let primary = world.properties(above.next()?);
        let (centre, gm) = (primary.id, craft.own_gm().unwrap_or(primary.pull(units)));
        let state = world.relative(craft.id, centre)?;
        let mut change = planned_change(craft, units);
        if index != mover {
            change += planned_change(world.properties(index), units);
        }
        let (nearest, farthest) = match craft.drive {
            Drive::Carried { offset, .. } if change == 0.0 => (offset.length(), offset.length()),
            _ if !craft.is_movable() => return None,
            _ => {
                let elements = Conic::new(state, gm).ok()?.elements();
                let (periapsis, apoapsis) = (elements.periapsis(), elements.apoapsis()?);
                if change == 0.0 {
                    let sinks = primary.atmosphere.is_some() && world.laden_drag_area(mover) > 0.0;
                    (if sinks { 0.0 } else { periapsis }, apoapsis)
                } else {
                    // A push adds the most energy where the craft is fastest.
                    let fastest = (2.0 * gm / primary.radius.max(periapsis / 4.0)).sqrt();
                    let binding = gm / (periapsis + apoapsis) - change * (fastest + change / 2.0);
                    (0.0, Some(gm / binding).filter(|_| binding > 0.0)?)
                }
            }
        };
        let sphere = above.next().map(|above| world.properties(above)).and_then(|above| {
            let share = libm::pow(primary.pull(units) / above.pull(units), 0.4).min(0.5);
            Some(world.relative(centre, above.id)?.position.length() * share)
        });
        let radius = world.properties(index).radius;
        sphere.is_none_or(|sphere| farthest * WANDER < sphere).then_some(Self {
            centre,
            nearest: nearest / WANDER - radius,
            farthest: farthest * WANDER + radius,
            falls: !craft.is_rider() && nearest <= 1.01 * (primary.radius + radius),
        })
    }

    pub fn overlaps(&self, (nearest, farthest): (f64, f64)) -> bool {
        self.nearest <= farthest && nearest <= self.farthest
    }
}
