//! How large a typical orbit looks and how long it takes, and the scales behind that.

use bevy::{math::DVec3, prelude::Mut};
use bevy_egui::egui::{RichText, Ui};

use super::field::{self, Field};
use super::form::{self, Form};
use super::notes::Notes;
use super::search::Search;
use super::sketch::{PATH, Sketch};
use super::{InspectedSky, spaces, warnings};
use crate::clock::TimeScale;
use crate::scene::{SceneAxes, View};
use crate::units::{Quantity, Units, WorldScale, readable};

/// From nearer to its centre than this share of its radius, the ring is only a line across the sky.
const CLOSE_UP: f64 = 0.1;

pub(super) fn panel(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form, search: &mut Search) {
    let scale = sky.scale();
    *sky.preview = scale.and_then(|scale| ring(sky, scale));
    ui.label(match (scale, &sky.preview) {
        (None, _) => RichText::new("There is a typical orbit to set once a body has mass."),
        (_, None) => RichText::new("Zoom out to see the ring of the typical orbit."),
        _ => RichText::new("The ring in the scene is your game's typical orbit.").color(PATH),
    });
    scale.into_iter().for_each(|scale| typical_orbit(ui, sky, scale, form));
    ui.separator();
    search.pick(ui, "Body", &sky.gravity, sky.selected);
    spaces::fit_button(ui, sky, form);
    ui.separator();
    ui.collapsing("More settings and figures", |ui| details(ui, sky, form));
    ui.collapsing("The body in each space", |ui| spaces::panel(ui, sky, form));
    // The warnings come last, so that one that appears during a drag moves no field.
    warnings::list(sky).into_iter().for_each(|warning| form::warning(ui, warning));
}

/// The typical orbit around the body in focus, or else the heaviest, unless the eye is close to that body.
fn ring(sky: &InspectedSky, scale: WorldScale) -> Option<Sketch> {
    let focus = sky.view.as_ref().and_then(|view| sky.gravity.body(view.focus()?));
    let centre = focus.or_else(|| sky.gravity.body(sky.survey.heaviest?))?;
    let is_close_up = sky.view.as_ref().is_some_and(|view| {
        let place = if focus.is_some() { view.origin() } else { centre.state().position };
        let distance = view.to_world(view.eye.as_vec3()).distance(place);
        let has_eye = view.axes() != SceneAxes::Flat && view.eye != DVec3::ZERO;
        has_eye && distance < CLOSE_UP * scale.length()
    });
    let turns = sky.clock.display_time().as_secs() / scale.period(sky.gravity.units());
    (!is_close_up).then(|| Sketch::of_ring(centre, scale.length(), turns))
}

fn typical_orbit(ui: &mut Ui, sky: &mut InspectedSky, scale: WorldScale, form: &mut Form) {
    let period = scale.period(form.units);

    field::grid(ui, "scales", |ui| {
        let help = "The radius of a typical orbit in your game, such as 1.5 au. It sets the default zoom \
                    and how fast time runs. It changes no path.";
        if let Some(length) = form.size(ui, "Orbit scale", Quantity::Length, scale.length(), help) {
            sky.gravity.set_scale(WorldScale::new(length, scale.mass()));
        }
        if let Some(view) = &mut sky.view {
            let help = "How large that orbit is drawn: its radius in the units of Bevy's scene. \
                        Setting it zooms the whole scene.";
            let field = Field::new(
                "Orbit looks",
                Quantity::Number,
                view.scale() * scale.length(),
                form.units,
            );
            if let Some(span) = field.labelled(ui, help, form.notes) {
                form.notes.check(view.set_scale(span / scale.length()));
            }
            ui.label("scene units");
            ui.end_row();
        }
        let (seconds, remark) = match sky.clock.time_scale() {
            TimeScale::PerOrbit(seconds) => (seconds, "to play"),
            TimeScale::World(warp) => (period / warp, "set by the warp"),
        };
        let help = "How long the player waits for that orbit to go round once, as the dot on the ring \
                    does. Once you set it, it stays, and the warp follows.";
        let field = Field::new("Orbit takes", Quantity::Time, seconds, Units::Si);
        if let Some(seconds) = field.enabled(form.live).labelled(ui, help, form.notes) {
            sky.set_time_scale(TimeScale::PerOrbit(seconds), form.notes);
        }
        ui.label(remark);
        ui.end_row();
    });
}

fn details(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    let (scale, units) = (sky.scale(), form.units);
    field::grid(ui, "details", |ui| {
        if let Some(view) = &mut sky.view {
            scene_scale(ui, view, units, form.notes);
        }
        let Some(scale) = scale else { return };
        let help = "The mass that the typical orbit goes around, such as 1 Msun. With the orbit scale it \
                    gives that orbit's period, and so how fast time runs. It changes no path.";
        if let Some(mass) = form.size(ui, "Mass scale", Quantity::Mass, scale.mass(), help) {
            sky.gravity.set_scale(WorldScale::new(scale.length(), mass));
        }
        let help = "The world time that the typical orbit takes.";
        field::reading(ui, "Orbit period", readable::time(scale.period(units)), help);
        let help = "The world seconds that pass in one game second now.";
        field::reading(ui, "Warp factor", readable::number(sky.clock.warp()), help);
        let help = "The world time that is 1 in physics space, where an orbit takes 2π.";
        field::reading(ui, "Physics time", readable::time(scale.time(units)), help);
    });
}

fn scene_scale(ui: &mut Ui, view: &mut Mut<View>, units: Units, notes: &mut Notes) {
    let help =
        "The zoom again, as the length that one unit of Bevy's scene stands for, such as 100 km.";
    let field = Field::new("Scene unit", Quantity::Length, 1.0 / view.scale(), units);
    if let Some(length) = field.labelled(ui, help, notes) {
        notes.check(view.set_scale(1.0 / length));
    }
    let mut automatic = view.is_scale_automatic();
    if ui.checkbox(&mut automatic, "Automatic").on_hover_text("Zoom whenever the orbit scale changes, so that the typical orbit always looks the same.").changed() {
        let scale = (!automatic).then(|| view.scale());
        notes.check(view.set_scale(scale));
    }
    ui.end_row();
}
