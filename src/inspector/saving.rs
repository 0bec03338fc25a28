//! Saving the world as a scenario, and loading one.

use std::path::{Path, PathBuf};

use bevy::{ecs::message::MessageCursor, log::warn, prelude::World};
use bevy_egui::egui::Ui;

use super::field;
use super::form::{self, Form};
use crate::disk;
use crate::scenario::{Scenario, ScenarioError, ScenarioLoaded, ScenarioOptions, ScenarioText};
use crate::units::Units;

const UNITS: &[(Units, &str, &str)] = &[
    (Units::Si, "m", "Write lengths in metres."),
    (Units::Km, "km", "Write lengths in kilometres."),
    (Units::Au, "au", "Write lengths in astronomical units."),
];

pub(super) struct Saving {
    pub path: String,
    options: ScenarioOptions,
    /// Whether a save waits for the user to confirm that it may replace its file.
    doubtful: bool,
    /// What the last save had to leave out or change.
    caveats: Vec<String>,
    loaded: MessageCursor<ScenarioLoaded>,
}

impl Default for Saving {
    fn default() -> Self {
        let (options, doubtful, caveats, loaded) = Default::default();
        Self { path: "scene.orrery.ron".into(), options, doubtful, caveats, loaded }
    }
}

impl Saving {
    /// Fills in the name of each scenario that is loaded.
    pub fn collect(&mut self, world: &World) {
        if let Some(loaded) = world.get_resource().and_then(|all| self.loaded.read(all).last()) {
            self.options.name.clone_from(&loaded.name);
        }
    }

    pub fn panel(&mut self, ui: &mut Ui, world: &mut World, form: &mut Form) {
        // Saving only reads, so it works in playback too.
        form.live = true;
        form::text_row(ui, "Scenario name", &mut self.options.name);
        self.doubtful &= !form::text_row(ui, "Scenario file", &mut self.path);
        if form.units.metres().is_some() {
            let units = self.options.units.unwrap_or(form.units);
            self.options.units = form.choice(ui, "Units", units, UNITS).or(self.options.units);
        } else {
            self.options.units = None;
        }

        let path = PathBuf::from(self.path.trim());
        let (mut save, mut load) = (false, false);
        ui.horizontal(|ui| {
            if self.doubtful {
                let answer = form::ask_to_replace(ui);
                (save, self.doubtful) = (answer == Some(true), answer.is_none());
                return;
            }
            let help = "Write the bodies, the settings and the scales as they are now.";
            if field::button(ui, !path.as_os_str().is_empty(), "Save scenario", help).clicked() {
                self.doubtful = disk::exists(&path);
                save = !self.doubtful;
            }
            let help = "Start again from the file, in place of the present world.";
            load = field::button(ui, !path.as_os_str().is_empty(), "Load scenario", help).clicked();
        });
        if save && form.notes.check(self.save(world, &path)).is_some() {
            form.notes.say(format!("Saved {}", disk::describe(&path)));
        }
        let loaded = load.then(|| Scenario::from_file(&path)?.load(world));
        if loaded
            .and_then(|it| form.notes.check(it.inspect_err(|error| warn!("{error}"))))
            .is_some()
        {
            self.caveats.clear();
            form.notes.say(format!("Loaded {}", disk::describe(&path)));
        }
        self.caveats.iter().for_each(|caveat| form::warning(ui, caveat));
    }

    fn save(&mut self, world: &World, path: &Path) -> Result<(), ScenarioError> {
        self.caveats.clear();
        let text = ScenarioText::capture(world, &self.options)?;
        text.save(path)?;
        self.caveats = text.caveats().to_vec();
        Ok(())
    }
}
