//! A body's fuel, its plan and its watches.

use bevy::math::DVec3;

use super::{
    names::Names,
    pen::{Pen, Record, direction, list, number, quoted},
};
use crate::{
    engine::{Motion, Properties, Watch},
    orbit::{Aim, Maneuver},
    units::WorldTime,
};

/// A file has no infinity. At this specific impulse no burn changes a bit of the mass.
const NO_FUEL_ISP: f64 = 1e300;

/// Writes the plan with its times counted from `now`, and what is left of a running burn.
pub(super) fn put_plan(
    record: &mut Record,
    pen: &mut Pen,
    name: &str,
    properties: &Properties,
    now: WorldTime,
    mass: f64,
) {
    let controls = &properties.controls;
    let mut by_default = controls.clone();
    by_default.follow_mass(mass);
    if controls.dry_mass_given || by_default.dry_mass != controls.dry_mass {
        if controls.dry_mass > mass {
            pen.caveat(Some(name), "its dry mass is lowered to its mass");
        }
        let dry_mass = controls.dry_mass.min(mass);
        record.put_if(dry_mass > 0.0, "dry_mass", || number(dry_mass));
    }
    if controls.manual.is_some() {
        pen.caveat(
            Some(name),
            "the throttle that is held is left out; only planned burns are kept",
        );
    } else if controls.burn.is_some_and(|burn| burn.held.is_some()) {
        pen.caveat(Some(name), "its running burn no longer holds the direction that it had");
    }

    let has_engine =
        !properties.attracts && mass > 0.0 && (properties.is_movable() || properties.is_rider());
    let can_fly = |maneuver: &&Maneuver| match maneuver {
        Maneuver::Impulse { .. } => properties.motion() != Motion::Fixed,
        Maneuver::Burn { .. } => has_engine,
    };
    let plan: Vec<_> =
        controls.plan.iter().filter(can_fly).map(|it| maneuver(pen, name, it, now)).collect();
    if plan.len() < controls.plan.len() {
        pen.caveat(Some(name), "the manoeuvres that it cannot fly are left out");
    }
    record.put_if(!plan.is_empty(), "maneuvers", || list(plan, 3));
}

fn maneuver(pen: &mut Pen, name: &str, maneuver: &Maneuver, now: WorldTime) -> String {
    let start = maneuver.start().max(now);
    let at = start - now;
    match *maneuver {
        Maneuver::Impulse { dv, .. } => {
            format!("Impulse(at: {at}, dv: {})", aim(dv, |dv| pen.vector(dv)))
        }
        Maneuver::Burn { thrust, .. } => {
            if thrust.isp().is_infinite() {
                pen.caveat(Some(name), "an infinite specific impulse is written as 1e300");
            }
            format!(
                "Burn(at: {at}, duration: {}, thrust: {}, isp: {}, direction: {})",
                maneuver.end() - start,
                pen.length(thrust.force()),
                number(thrust.isp().min(NO_FUEL_ISP)),
                aim(thrust.direction(), direction),
            )
        }
    }
}

fn aim(aim: Aim, write: impl FnOnce(DVec3) -> String) -> String {
    let axes = match aim {
        Aim::Inertial(_) => "Inertial",
        Aim::Orbital(_) => "Orbital",
        Aim::Body(_) => "Body",
    };
    format!("{axes}{}", write(aim.components()))
}

pub(super) fn put_watches(record: &mut Record, pen: &Pen, names: &Names, properties: &Properties) {
    // A watch for a body that is gone can never report.
    let watch = |watch: &Watch| match *watch {
        Watch::Approach(target) => Some(format!("Approach({})", quoted(names.get(target)?))),
        Watch::Altitude(height) => Some(format!("Altitude({})", pen.length(height))),
    };
    let watches: Vec<_> = properties.watches.iter().filter_map(watch).collect();
    record.put_if(!watches.is_empty(), "watches", || format!("[{}]", watches.join(", ")));
}
