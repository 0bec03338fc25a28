//! Choosing a scenario, with the date and the help beside it.

use std::path::PathBuf;

use bevy::{prelude::*, window::FileDragAndDrop};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_orrery::prelude::*;

use crate::controls::{HELP, Pace};
use crate::dates::{self, Dates};
use crate::{host, title::Title};

pub fn plugin(app: &mut App) {
    app.init_resource::<Menu>()
        .add_systems(Update, (open_dropped, listen, quick_save))
        .add_systems(EguiPrimaryContextPass, show);
}

#[derive(Resource, Default)]
pub struct Menu {
    title: Title,
    error: Option<String>,
    /// What the last quick save or load did, and until when to show that.
    note: (&'static str, f32),
}

impl Menu {
    /// Shows why something could not be loaded, here and in the terminal, or clears the last failure.
    pub fn report(&mut self, outcome: Result<(), String>) {
        self.error = outcome.inspect_err(|error| warn!("{error}")).err();
    }
}

/// Loads a built-in scenario or a file. If that fails, the running one stays.
pub fn open(
    In(source): In<PathBuf>,
    (mut menu, mut dates): (ResMut<Menu>, ResMut<Dates>),
    mut commands: Commands,
) {
    dates.cancel();
    let name = source.to_string_lossy();
    let scenario = if Scenario::built_in_names().any(|known| known == name) {
        Scenario::built_in(&name)
    } else {
        Scenario::from_file(&source)
    };
    menu.report(scenario.map(|it| commands.load_scenario(it)).map_err(|error| error.to_string()));
}

fn open_dropped(mut drops: MessageReader<FileDragAndDrop>, mut commands: Commands) {
    for drop in drops.read() {
        if let FileDragAndDrop::DroppedFile { path_buf, .. } = drop {
            commands.run_system_cached_with(open, path_buf.clone());
        }
    }
}

fn quick_save(world: &mut World) {
    if let Some(outcome) = host::quick_save(world) {
        if matches!(outcome, Ok(host::LOADED)) {
            world.resource_mut::<Pace>().accept_loaded_warp();
        }
        let until = world.resource::<Time<Real>>().elapsed_secs() + 4.0;
        let mut menu = world.resource_mut::<Menu>();
        menu.note = (outcome.clone().unwrap_or_default(), until);
        menu.report(outcome.map(drop).map_err(|error| error.to_string()));
    }
}

fn listen(
    mut loaded: MessageReader<ScenarioLoaded>,
    mut failed: MessageReader<ScenarioError>,
    mut clicks: MessageReader<BodyClicked>,
    (names, gravity): (Query<&Name>, Res<OrbitalGravity>),
    mut menu: ResMut<Menu>,
) {
    names
        .iter_many(clicks.read().map(|click| click.entity))
        .for_each(|name| info!("Flying to {name}."));
    loaded.read().for_each(|loaded| menu.title = Title::new(&loaded.name, &gravity));
    failed.read().for_each(|error| menu.error = Some(error.to_string()));
}

fn show(
    mut contexts: EguiContexts,
    (mut menu, mut dates, gravity): (ResMut<Menu>, ResMut<Dates>, Res<OrbitalGravity>),
    (mut pace, time, replay): (ResMut<Pace>, Res<Time<Real>>, Res<Replay>),
    mut commands: Commands,
) -> Result {
    let context = contexts.ctx_mut()?;
    let window = egui::Window::new("menu").title_bar(false).fixed_pos([8.0, 8.0]).auto_sized();
    window.show(context, |ui| {
        ui.set_width(210.0);
        let title = menu.title.text(&gravity, replay.mode());
        egui::ComboBox::from_id_salt("scenario").selected_text(title).width(210.0).show_ui(
            ui,
            |ui| {
                for name in Scenario::built_in_names() {
                    if ui.selectable_label(false, name.replace('_', " ")).clicked() {
                        commands.run_system_cached_with(open, name.into());
                    }
                }
                ui.weak("or drop a file on the window");
            },
        );
        if let Some(date) = gravity.date() {
            ui.label(egui::RichText::new(dates::text(date)).monospace().size(17.0).strong());
        }
        if let Some(outcome) = dates.show(ui) {
            menu.report(outcome);
        }
        let label = if pace.is_slowing() { "Slow when zoomed in (now)" } else { "Slow when zoomed in" };
        ui.checkbox(&mut pace.follows_zoom, label).on_hover_text(
            "Lower the warp as the camera closes in, so that nothing flickers. Choosing a warp turns this off.",
        );
        if time.elapsed_secs() < menu.note.1 {
            ui.strong(menu.note.0);
        }
        if let Some(error) = &menu.error {
            ui.colored_label(egui::Color32::LIGHT_RED, error);
        }
        egui::CollapsingHeader::new("Keys").default_open(true).show_unindented(ui, |ui| {
            egui::Grid::new("keys").show(ui, |ui| {
                for (key, action) in HELP {
                    ui.strong(key);
                    ui.label(action);
                    ui.end_row();
                }
            });
        });
    });
    Ok(())
}
