//! The facts of the body in focus.

use core::f64::consts::TAU;

use bevy::{math::DVec3, prelude::*};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_orrery::units::{ASTRONOMICAL_UNIT, Quantity};
use bevy_orrery::{gravity::BodyView, orbit::Conic, prelude::*};

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show);
}

/// A positive number to three figures, or whole if it has more.
fn figures(value: f64) -> String {
    format!("{value:.*}", (2.0 - libm::log10(value * 1.001).floor()).clamp(0.0, 9.0) as usize)
}

/// The orbit of a body together with its moons. Its own would swing with each of their turns.
pub fn orbit(gravity: &OrbitalGravity, body: BodyView) -> Option<Conic> {
    let (own, mut gm) = (body.conic()?, body.gm());
    let mut moment = StateVector::default();
    for moon in gravity.bodies().filter(|it| it.primary().is_some_and(|it| it.id() == body.id())) {
        let StateVector { position, velocity } = moon.relative_to(body)?;
        moment = moment + StateVector::new(position * moon.gm(), velocity * moon.gm());
        gm += moon.gm();
    }
    let shift = StateVector::new(moment.position / gm, moment.velocity / gm);
    Some(Conic::new(own.state() + shift, own.gm() + gm - body.gm()).unwrap_or(own))
}

fn length(metres: f64) -> String {
    match metres {
        ..1e3 => format!("{metres:.0} m"),
        ..2e10 => format!("{:.0} km", metres / 1e3),
        _ => format!("{:.2} au", metres / ASTRONOMICAL_UNIT),
    }
}

fn time(seconds: f64) -> String {
    match seconds / 3600.0 {
        hours @ ..48.0 => format!("{hours:.2} hours"),
        hours @ ..17_532.0 => format!("{:.2} days", hours / 24.0),
        hours => format!("{:.2} years", hours / 8766.0),
    }
}

/// `unit` is the metres in the world's unit of length.
pub fn facts(body: BodyView, orbit: Option<Conic>, unit: f64) -> Vec<(String, String)> {
    let (mut all, radius, mass) = (Vec::new(), body.radius() * unit, body.mass());
    let mut add =
        |name: &str, holds: bool, value: String| all.extend(holds.then(|| (name.into(), value)));
    add("Radius", radius > 0.0, length(radius));
    let earths = Quantity::Mass.parse("1 Mearth", Units::Si).map_or(0.0, |earth| mass / earth);
    add(
        "Mass",
        mass > 0.0,
        if earths > 0.01 {
            format!("{} × Earth", figures(earths))
        } else {
            format!("{mass:.2e} kg")
        },
    );
    let gravity = body.gm() * unit / (body.radius() * body.radius());
    add("Gravity", gravity.is_normal(), format!("{} m/s²", figures(gravity)));
    add("Turns once in", body.spin() != DVec3::ZERO, time(TAU / body.spin().length()));
    if let Some((primary, conic)) = body.primary().zip(orbit) {
        let state = conic.state();
        add(&format!("From {}", primary.name()), true, length(state.position.length() * unit));
        add("Speed", true, format!("{:.2} km/s", state.velocity.length() * unit / 1e3));
        add("Orbits once in", conic.period().is_some(), time(conic.period().unwrap_or(0.0)));
        add("Eccentricity", true, format!("{:.3}", conic.elements().eccentricity()));
    }
    all
}

fn show(
    mut contexts: EguiContexts,
    view: Single<&View, With<MainView>>,
    gravity: Res<OrbitalGravity>,
) -> Result {
    let Some((body, unit)) =
        view.focus().and_then(|focus| gravity.body(focus)).zip(gravity.units().metres())
    else {
        return Ok(());
    };
    let window = egui::Window::new("card").title_bar(false).auto_sized();
    window.anchor(egui::Align2::LEFT_BOTTOM, [8.0, -48.0]).show(contexts.ctx_mut()?, |ui| {
        ui.set_width(210.0);
        ui.heading(egui::RichText::new(body.name()).strong());
        egui::Grid::new("facts").min_col_width(92.0).show(ui, |ui| {
            for (name, value) in facts(body, orbit(&gravity, body), unit) {
                ui.label(name);
                ui.strong(value);
                ui.end_row();
            }
        });
    });
    Ok(())
}
