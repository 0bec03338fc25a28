//! One body in world, physics and scene space, and the scales that suit it.

use bevy_egui::egui::{Grid, RichText, Ui};

use super::{InspectedSky, field, form::Form};
use crate::clock::TimeScale;
use crate::gravity::BodyView;
use crate::scene::View;
use crate::units::{Quantity, WorldScale, readable};

/// With no orbit to go by, the orbit scale is this many radii of the body.
const RADII: f64 = 4.0;
const FIT: &str = "Fit to this body";
const SPACES: [(&str, &str); 3] = [
    ("World", "What game code and files see."),
    ("Physics", "With G, the orbit scale and the mass scale all 1."),
    ("Scene", "Scene units around the floating origin, in Bevy's axes, and game seconds."),
];

pub(super) fn panel(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    let Some((body, scale)) = sky.body().zip(sky.scale()) else {
        return drop(ui.label("Pick a body first."));
    };
    table(ui, sky, body, scale, form);
}

pub(super) fn fit_button(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    let Some((body, scale)) = sky.body().zip(sky.scale()) else {
        field::button(ui, false, FIT, "Pick a body first.");
        return;
    };
    let fitting = fitting_scale(body, sky.primary(), scale, form);
    let centre = sky.primary().unwrap_or(body).entity();
    let help = "Make this body's orbit the typical one, and show that orbit whole, at a pace that can be watched.";
    let button = field::button(ui, form.live && fitting.is_some(), FIT, help);
    if let Some(scale) = fitting.filter(|_| button.clicked()) {
        sky.gravity.set_scale(scale);
        if let TimeScale::World(_) = sky.clock.time_scale() {
            sky.set_time_scale(TimeScale::default(), form.notes);
        }
        if let Some(view) = &mut sky.view {
            form.notes.check(view.set_scale(None));
            view.set_focus(centre);
            // The table goes on showing the body that was fitted.
            *sky.focus = Some(centre);
        }
    }
}

/// The scale at which the body's orbit has the size 1 and takes 2π.
fn fitting_scale(
    body: BodyView,
    primary: Option<BodyView>,
    old: WorldScale,
    form: &Form,
) -> Option<WorldScale> {
    let (length, gm) = match primary.and_then(|primary| body.conic_around(primary)) {
        Some(conic) if conic.period().is_some() => (conic.elements().semi_major_axis(), conic.gm()),
        Some(conic) => (conic.state().position.length(), conic.gm()),
        None if body.radius() > 0.0 => (RADII * body.radius(), body.gm()),
        None => (old.length(), body.gm()),
    };
    (gm > 0.0).then(|| WorldScale::new(length, gm / form.units.gravitational_constant()))
}

fn table(ui: &mut Ui, sky: &InspectedSky, body: BodyView, scale: WorldScale, form: &Form) {
    use Quantity::{Length, Mass, Speed, Time};
    let (view, warp, units) = (sky.view.as_deref(), sky.clock.warp(), form.units);
    let (position, primary) = (body.state().position, sky.primary());
    let state = primary.and_then(|it| body.relative_to(it)).unwrap_or_else(|| body.state());
    let period = primary.and_then(|it| body.conic_around(it)?.period());
    // The origin is at the focus as it is drawn, which is a little behind the tick.
    let drawn = view.map(|view| match view.focus().and_then(|focus| body.relative_to(focus)) {
        Some(state) => view.draw(state.position).0.as_dvec3(),
        None => view.to_scene(position).as_dvec3(),
    });
    let spanned = |length: f64| view.map(View::scale).map(|scale| scale * length);
    let (distance, speed) = (state.position.length(), state.velocity.length());

    // Each has its name, its kind, its world value, its physics unit and its scene value.
    let axis = |name, n: usize| (name, Length, position[n], scale.length(), drawn.map(|it| it[n]));
    let mut rows = vec![
        axis("x", 0),
        axis("y", 1),
        axis("z", 2),
        ("Distance", Length, distance, scale.length(), spanned(distance)),
        ("Velocity", Speed, speed, scale.speed(units), spanned(speed * warp)),
        ("Radius", Length, body.radius(), scale.length(), spanned(body.radius())),
        ("Mass", Mass, body.mass(), scale.mass(), None),
    ];
    rows.extend(period.map(|it| ("Period", Time, it, scale.time(units), Some(it / warp))));

    let grid = Grid::new("spaces").min_col_width(50.0).min_row_height(15.0).spacing([6.0, 2.0]);
    grid.striped(true).show(ui, |ui| {
        ui.label("").on_hover_text("Distance, velocity and period are relative to the primary.");
        for (space, help) in SPACES {
            // A column that followed its digits would shake.
            ui.horizontal(|ui| {
                ui.set_min_width(if space == "World" { 96.0 } else { 60.0 });
                ui.label(RichText::new(space).strong()).on_hover_text(help);
            });
        }
        ui.end_row();
        for (name, kind, value, unit, scene) in rows {
            ui.label(name);
            ui.strong(form.text(kind, value));
            ui.strong(readable::number(value / unit));
            ui.strong(match scene {
                Some(seconds) if kind == Time => readable::time(seconds),
                Some(value) => readable::number(value),
                None => String::new(),
            });
            ui.end_row();
        }
    });
}
