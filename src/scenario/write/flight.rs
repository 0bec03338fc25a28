//! A body's fuel, its plan and its watches.

use bevy::math::DVec3;

use super::writer::Writer;
use crate::engine::{Motion, Properties, Watch};
use crate::orbit::{Aim, Maneuver};
use crate::scenario::{Record, Value};

/// A file has no infinity. At this specific impulse no burn changes a bit of the mass.
const NO_FUEL_ISP: f64 = 1e300;

/// Writes the plan with its times counted from the present, and what is left of a running burn.
pub(super) fn put_plan(record: &mut Record, writer: &mut Writer, properties: &Properties) {
    let (controls, units) = (&properties.controls, writer.engine.view().units());
    let mass = properties.payload_at(writer.engine.now(), units).mass(units);
    let mut by_default = controls.clone();
    by_default.follow_mass(mass);
    if controls.dry_mass_given || by_default.dry_mass != controls.dry_mass {
        if controls.dry_mass > mass {
            writer.caveat("its dry mass is lowered to its mass");
        }
        let dry_mass = controls.dry_mass.min(mass);
        record.put_if(dry_mass > 0.0, "dry_mass", Value::Number(dry_mass));
    }
    if controls.manual.is_some() {
        writer.caveat("the throttle that is held is left out; only planned burns are kept");
    } else if controls.burn.is_some_and(|burn| burn.held.is_some()) {
        writer.caveat("its running burn no longer holds the direction that it had");
    }

    let has_engine = mass > 0.0 && properties.has_engine();
    let can_fly = |maneuver: &&Maneuver| match maneuver {
        Maneuver::Impulse { .. } => properties.motion() != Motion::Fixed,
        Maneuver::Burn { .. } => has_engine,
        Maneuver::Fire { .. } => {
            properties.has_engine() && properties.ship.vessel.has_main_engine()
        }
    };
    let plan: Vec<_> =
        controls.plan.iter().filter(can_fly).map(|it| maneuver(writer, it)).collect();
    if plan.len() < controls.plan.len() {
        writer.caveat("the manoeuvres that it cannot fly are left out");
    }
    record.put_if(!plan.is_empty(), "maneuvers", Value::List(plan));
}

fn maneuver(writer: &mut Writer, maneuver: &Maneuver) -> Value {
    let start = maneuver.start().max(writer.engine.now());
    let at = start - writer.engine.now();
    Value::Ron(match *maneuver {
        Maneuver::Impulse { dv, .. } => {
            format!("Impulse(at: {at}, dv: {})", aim(dv, |dv| writer.vector(dv)))
        }
        Maneuver::Fire { direction, throttle, .. } => {
            let (duration, direction) = (maneuver.end() - start, aim(direction, Value::vector));
            let throttle =
                if throttle == 1.0 { String::new() } else { format!(", throttle: {throttle:?}") };
            format!("Fire(at: {at}, duration: {duration}, direction: {direction}{throttle})")
        }
        Maneuver::Burn { thrust, .. } => {
            if thrust.isp().is_infinite() {
                writer.caveat("an infinite specific impulse is written as 1e300");
            }
            format!(
                "Burn(at: {at}, duration: {}, thrust: {}, isp: {}, direction: {})",
                maneuver.end() - start,
                writer.length(thrust.force()),
                Value::Number(thrust.isp().min(NO_FUEL_ISP)),
                aim(thrust.direction(), Value::vector),
            )
        }
    })
}

fn aim(aim: Aim, write: impl FnOnce(DVec3) -> Value) -> String {
    let axes = match aim {
        Aim::Inertial(_) => "Inertial",
        Aim::Orbital(_) => "Orbital",
        Aim::Body(_) => "Body",
    };
    format!("{axes}{}", write(aim.components()))
}

pub(super) fn put_watches(record: &mut Record, writer: &Writer, properties: &Properties) {
    // A watch for a body that is gone can never report.
    let watch = |watch: &Watch| match *watch {
        Watch::Approach(id) => Some(format!("Approach({})", Value::text(writer.name(id)?))),
        Watch::Air => Some("Air".into()),
        Watch::Shadow(id) => Some(format!("Shadow({})", Value::text(writer.name(id)?))),
        Watch::Altitude(height) => Some(format!("Altitude({})", writer.length(height))),
    };
    let watches: Vec<_> = properties.watches.iter().filter_map(watch).collect();
    record.put_if(!watches.is_empty(), "watches", Value::Ron(format!("[{}]", watches.join(", "))));
}
