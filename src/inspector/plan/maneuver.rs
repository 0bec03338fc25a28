//! The fields of one manoeuvre.

use bevy::math::DVec3;
use bevy_egui::egui::Ui;

use crate::inspector::form::Form;
use crate::inspector::{InspectedSky, field};
use crate::orbit::{Aim, Maneuver, Thrust};
use crate::units::{Quantity, WorldTime, readable};

/// What a point of drag adds to an impulse, as a share of the speed. An escape is 400 points.
const IMPULSE_STEP: f64 = 1e-3;
/// That of a chemical engine, in seconds.
const FIRST_ISP: f64 = 300.0;

pub(super) fn impulse(at: WorldTime) -> Maneuver {
    Maneuver::Impulse { at, dv: Aim::Orbital(DVec3::ZERO) }
}

pub(super) fn starting(mut maneuver: Maneuver, time: WorldTime) -> Maneuver {
    let (Maneuver::Impulse { at, .. } | Maneuver::Burn { at, .. } | Maneuver::Fire { at, .. }) =
        &mut maneuver;
    *at = time;
    maneuver
}

/// A quarter of an orbit after the end of the plan.
pub(super) fn first_time(sky: &InspectedSky) -> WorldTime {
    let last = sky.body().and_then(|body| body.plan().iter().map(Maneuver::end).max());
    last.unwrap_or(sky.gravity.time()) + WorldTime::from_secs(sky.period() / 4.0)
}

/// A burn that adds about a twentieth to the speed, in a fiftieth of an orbit. A vessel fires
/// its own engines.
pub(super) fn first_burn(sky: &InspectedSky) -> Maneuver {
    let seconds = sky.period() / 50.0;
    if let Some(stage) =
        sky.body().and_then(|body| body.stages().into_iter().find(|it| it.thrust > 0.0))
    {
        let seconds = (stage.mass * speed(sky) / 20.0 / stage.thrust).min(seconds);
        return Maneuver::fire(
            first_time(sky),
            WorldTime::from_secs(seconds),
            Aim::Orbital(DVec3::X),
        );
    }
    let force = sky.body().map_or(0.0, |body| body.mass()) * speed(sky) / 20.0 / seconds;
    let thrust = Thrust::new(force, FIRST_ISP, Aim::Orbital(DVec3::X));
    Maneuver::Burn { at: first_time(sky), duration: WorldTime::from_secs(seconds), thrust }
}

/// The selected body's speed around its primary, or else the typical one.
fn speed(sky: &InspectedSky) -> f64 {
    let own = sky.body().and_then(|body| Some(body.relative_to(sky.primary()?)?.velocity.length()));
    let typical = || sky.scale().map_or(1.0, |scale| scale.speed(sky.gravity.units()));
    own.filter(|&speed| speed > 0.0).unwrap_or_else(typical)
}

pub(super) fn summary(maneuver: Maneuver, now: WorldTime, form: &Form) -> String {
    let until = |time: WorldTime| readable::time((time - now).as_secs());
    match maneuver {
        Maneuver::Impulse { at, dv } => {
            let size = form.text(Quantity::Speed, dv.components().length());
            format!("Impulse of {size} in {}", until(at))
        }
        Maneuver::Burn { at, .. } | Maneuver::Fire { at, .. } if at <= now => {
            format!("Burn, {} left", until(maneuver.end()))
        }
        Maneuver::Burn { at, duration, .. } | Maneuver::Fire { at, duration, .. } => {
            format!("Burn of {} in {}", readable::time(duration.as_secs()), until(at))
        }
    }
}

/// Draws the fields, and returns the manoeuvre if the user has changed it.
pub(super) fn rows(
    ui: &mut Ui,
    form: &mut Form,
    sky: &InspectedSky,
    old: Maneuver,
) -> Option<Maneuver> {
    let (now, mut new) = (sky.gravity.time(), old);
    field::grid(ui, "when", |ui| {
        let wait = form.field("Starts in", Quantity::Time, (old.start() - now).as_secs());
        let wait = wait.linear(sky.period() * field::STEP / 2.0);
        if let Some(seconds) = form.row(ui, wait, "The world time from now, such as 3 d.") {
            new = starting(old, now + WorldTime::from_secs(seconds.max(0.0)));
        }
        if let Maneuver::Burn { duration, thrust, .. } = &mut new {
            engine(ui, form, duration, thrust);
        }
        if let Maneuver::Fire { duration, throttle, .. } = &mut new {
            length(ui, form, duration);
            let field = form.field("Throttle", Quantity::Number, *throttle).linear(field::STEP);
            *throttle =
                form.row(ui, field, "From 0 to 1.").map_or(*throttle, |it| it.clamp(0.0, 1.0));
        }
    });
    match &mut new {
        Maneuver::Impulse { dv, .. } => {
            *dv = aim(ui, form, *dv, Quantity::Speed, IMPULSE_STEP * speed(sky));
        }
        Maneuver::Fire { direction, .. } => {
            *direction = aim(ui, form, *direction, Quantity::Number, field::STEP)
        }
        Maneuver::Burn { thrust, .. } => {
            let direction = aim(ui, form, thrust.direction(), Quantity::Number, field::STEP);
            *thrust = Thrust::new(thrust.force(), thrust.isp(), direction);
        }
    }
    (new != old).then_some(new)
}

fn length(ui: &mut Ui, form: &mut Form, duration: &mut WorldTime) {
    let help = "How long the engine runs, unless the fuel ends first.";
    let seconds = form.size(ui, "Duration", Quantity::Time, duration.as_secs(), help);
    *duration = seconds.map_or(*duration, WorldTime::from_secs);
}

fn engine(ui: &mut Ui, form: &mut Form, duration: &mut WorldTime, thrust: &mut Thrust) {
    length(ui, form, duration);
    let force = form.size(ui, "Thrust", Quantity::Force, thrust.force(), "Such as 500 N or 2 kN.");
    let help = "The specific impulse in seconds: the higher, the less fuel it burns.";
    let isp = form.size(ui, "Isp", Quantity::Number, thrust.isp(), help);
    let (force, isp) = (force.unwrap_or(thrust.force()), isp.unwrap_or(thrust.isp()));
    *thrust = Thrust::new(force, isp, thrust.direction());
}

/// A change of axes keeps the three numbers.
fn aim(ui: &mut Ui, form: &mut Form, old: Aim, kind: Quantity, step: f64) -> Aim {
    let parts = old.components();
    let options = [
        (Aim::Orbital(parts), "Orbital", "Along and across its motion around the primary."),
        (Aim::Inertial(parts), "Inertial", "In world axes."),
        (Aim::Body(parts), "Own", "In the craft's own axes, which turn with it."),
    ];
    let mut new = form.choice(ui, "Axes", old, &options).unwrap_or(old);
    let rows = match new {
        Aim::Orbital(_) => [
            ("Prograde", "Along the velocity."),
            ("Normal", "Along the orbit's angular momentum."),
            ("Radial", "Outward, at right angles to the other two."),
        ],
        _ => ["Along x", "Along y", "Along z"].map(|name| (name, "One part of the vector.")),
    };
    let (Aim::Orbital(parts) | Aim::Inertial(parts) | Aim::Body(parts)) = &mut new;
    field::grid(ui, "aim", |ui| {
        for (index, (name, help)) in rows.into_iter().enumerate() {
            let field = form.field(name, kind, parts[index]).linear(step);
            parts[index] = form.row(ui, field, help).unwrap_or(parts[index]);
        }
    });
    new
}
