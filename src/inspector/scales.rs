//! The scales between world, physics and scene space, and what follows from them.

use bevy::prelude::Mut;
use bevy_egui::egui::Ui;

use super::field::{self, Field};
use super::form::{self, Form};
use super::notes::Notes;
use super::search::Search;
use super::{InspectedSky, spaces, warnings};
use crate::clock::{Clock, TimeScale};
use crate::scene::View;
use crate::units::{Quantity, Units, WorldScale, readable};

pub(super) fn panel(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form, search: &mut Search) {
    settings(ui, sky, form);
    ui.separator();
    search.pick(ui, "Body", &sky.gravity, sky.selected);
    spaces::panel(ui, sky, form);
    // The warnings come last, so that one that appears during a drag moves no field.
    warnings::list(sky).into_iter().for_each(|warning| form::warning(ui, warning));
}

fn settings(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    let (scale, units) = (sky.scale(), form.units);
    let InspectedSky { clock, gravity, view, .. } = sky;
    if scale.is_none() {
        ui.label("The orbit and mass scales are chosen once a body has mass.");
    }
    field::grid(ui, "scales", |ui| {
        if let Some(scale) = scale {
            if let Some(scale) = world_scale(ui, scale, form) {
                gravity.set_scale(scale);
            }
            orbit_time(ui, clock, scale.period(units), form.live, form.notes);
        }
        if let Some(view) = view {
            scene_scale(ui, view, units, form.notes);
        }
    });
    let Some(scale) = scale else { return };
    ui.separator();
    field::grid(ui, "derived", |ui| {
        let help = "The world time of one orbit at the orbit scale around the mass scale.";
        field::reading(ui, "Orbit period", readable::time(scale.period(units)), help);
        let help = "The warp that ticks run at.";
        field::reading(ui, "World seconds per game second", readable::number(clock.warp()), help);
        let help = "The world time that is 1 in physics space, where an orbit takes 2π.";
        field::reading(ui, "Physics time unit", readable::time(scale.time(units)), help);
        if let Some(view) = view {
            let span = readable::number(view.scale() * scale.length());
            let help = "The radius that an orbit at the orbit scale is drawn with.";
            field::reading(ui, "Scene units per orbit scale", span, help);
        }
    });
}

fn world_scale(ui: &mut Ui, scale: WorldScale, form: &mut Form) -> Option<WorldScale> {
    let help = "The radius of a typical orbit, such as 1.5 au. It is 1 in physics space, and the \
                automatic scene scale and a warp per orbit follow it. No path depends on it.";
    let length = form.size(ui, "Orbit scale", Quantity::Length, scale.length(), help);
    let help = "The mass that a typical orbit goes around, such as 1 Msun. It is 1 in physics \
                space, and with the orbit scale gives the orbit period. No path depends on it.";
    let mass = form.size(ui, "Mass scale", Quantity::Mass, scale.mass(), help);
    (length.or(mass))
        .map(|_| WorldScale::new(length.unwrap_or(scale.length()), mass.unwrap_or(scale.mass())))
}

fn orbit_time(ui: &mut Ui, clock: &mut Mut<Clock>, period: f64, live: bool, notes: &mut Notes) {
    let seconds = match clock.time_scale() {
        TimeScale::PerOrbit(seconds) => seconds,
        TimeScale::World(warp) => period / warp,
    };
    let help = "Game seconds per orbit: how long the typical orbit takes to play. Once this is \
                set, the warp follows the two scales above.";
    let field = Field::new("Orbit takes", Quantity::Time, seconds, Units::Si);
    if let Some(seconds) = field.enabled(live).labelled(ui, help, notes) {
        notes.check(clock.set_time_scale(TimeScale::PerOrbit(seconds)));
    }
    ui.label("of game time");
    ui.end_row();
}

fn scene_scale(ui: &mut Ui, view: &mut Mut<View>, units: Units, notes: &mut Notes) {
    let help = "The scene scale, as the world length that one scene unit spans, such as 100 km.";
    let field = Field::new("Scene unit", Quantity::Length, 1.0 / view.scale(), units);
    if let Some(length) = field.labelled(ui, help, notes) {
        notes.check(view.set_scale(1.0 / length));
    }
    let mut automatic = view.is_scale_automatic();
    if ui.checkbox(&mut automatic, "Automatic").on_hover_text("Follow the orbit scale.").changed() {
        let scale = (!automatic).then(|| view.scale());
        notes.check(view.set_scale(scale));
    }
    ui.end_row();
}
