//! Sharing a run as a code, and keeping the planets' places.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_orrery::prelude::*;

use crate::rules::{self, Records};
use crate::{host, hud};

pub fn plugin(app: &mut App) {
    app.init_resource::<Note>()
        .add_systems(Startup, |mut records: ResMut<Records>, mut note: ResMut<Note>| {
            note.0 =
                host::option("code").map(|code| import(&mut records, Ok(code))).unwrap_or_default();
        })
        .add_systems(Update, quick_save)
        .add_systems(EguiPrimaryContextPass, show);
}

/// The outcome of the last copy, paste, save or load.
#[derive(Resource, Default)]
struct Note(String);

/// The system's clipboard. It is kept open, because on X11 what was copied goes with it.
#[cfg(not(target_family = "wasm"))]
#[derive(Default)]
struct Clipboard(Option<arboard::Clipboard>);

#[cfg(not(target_family = "wasm"))]
impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, String> {
        let clipboard = self.0.take().map_or_else(arboard::Clipboard::new, Ok);
        Ok(self.0.insert(clipboard.map_err(|error| error.to_string())?))
    }

    fn copy(&mut self, _: &egui::Ui, code: &str) -> Result<(), String> {
        self.open()?.set_text(code).map_err(|error| error.to_string())
    }

    fn paste(&mut self, ui: &mut egui::Ui) -> Option<Result<String, String>> {
        let is_asked = ui.button("Paste a rival's code").clicked();
        is_asked.then(|| self.open()?.get_text().map_err(|error| error.to_string()))
    }
}

/// A page may read the clipboard only when the player pastes.
#[cfg(target_family = "wasm")]
#[derive(Default)]
struct Clipboard;

#[cfg(target_family = "wasm")]
impl Clipboard {
    fn copy(&mut self, ui: &egui::Ui, code: &str) -> Result<(), String> {
        ui.copy_text(code.into());
        Ok(())
    }

    fn paste(&mut self, ui: &mut egui::Ui) -> Option<Result<String, String>> {
        ui.label("Ctrl+V pastes a rival's code");
        let text = |event: &egui::Event| {
            if let egui::Event::Paste(text) = event { Some(Ok(text.clone())) } else { None }
        };
        ui.input(|input| input.events.iter().find_map(text))
    }
}

fn import(records: &mut Records, code: Result<String, String>) -> String {
    let note = match code.and_then(|code| records.import(&code)) {
        Ok(()) => "The ghost starts at your next launch".into(),
        Err(error) => format!("No ghost: {error}"),
    };
    info!("{note}");
    note
}

/// What is saved is the field before a launch, so either key ends a flight.
fn quick_save(world: &mut World) -> Result {
    if world.resource::<ButtonInput<KeyCode>>().any_just_pressed([KeyCode::F5, KeyCode::F9]) {
        rules::retry(world)?;
    }
    if let Some(outcome) = host::quick_save(world) {
        world.resource_mut::<Clock>().pause();
        world.resource_mut::<Note>().0 =
            outcome.map_or_else(|error| error.to_string(), String::from);
    }
    Ok(())
}

fn show(
    mut contexts: EguiContexts,
    (mut records, mut note): (ResMut<Records>, ResMut<Note>),
    mut clipboard: Local<Clipboard>,
) -> Result {
    hud::corner(contexts.ctx_mut()?, "sharing", egui::Align2::RIGHT_TOP, |ui| {
        ui.with_layout(egui::Layout::top_down(egui::Align::Max), |ui| {
            let copy = egui::Button::new("Copy the code of my best run");
            if ui.add_enabled(records.best.is_some(), copy).clicked()
                && let Some(code) = records.export()
            {
                note.0 = match clipboard.copy(ui, &code) {
                    Ok(()) => format!("Copied {} characters", code.len()),
                    Err(error) => format!("Not copied: {error}"),
                };
            }
            if let Some(code) = clipboard.paste(ui) {
                note.0 = import(&mut records, code);
            }
            ui.label("F5 saves the planets' places, and F9 loads them");
            ui.label(&note.0);
        });
    });
    Ok(())
}
