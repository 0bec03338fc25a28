//! Going to another date: the field, the notable dates, and the jump that is under way.

use core::time::Duration;
use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use bevy::tasks::{AsyncComputeTaskPool, Task, futures::check_ready};
use bevy_egui::egui;
use bevy_orrery::{prelude::*, units::Epoch};

use crate::{chores::breathe, menu::Menu};

pub const SOLAR_SYSTEM: &str = "solar_system_full";

/// What happened, when in UTC, and the body to look at.
const NOTABLE: [(&str, &str, &str); 5] = [
    ("Apollo 11 lands", "1969-07-20 20:17", "Moon"),
    ("Shadows on Jupiter", "2015-01-24 06:12", "Jupiter"),
    ("Eclipse over America", "2024-04-08 18:17:20", "Earth"),
    ("Eclipse of the Moon", "2025-03-14 06:00", "Moon"),
    ("Eclipse over Egypt", "2027-08-02 10:07", "Earth"),
];

pub fn plugin(app: &mut App) {
    app.init_resource::<Dates>().add_systems(PreUpdate, arrive);
}

#[derive(Resource, Default)]
pub struct Dates {
    typed: String,
    is_utc_assumed: bool,
    jump: Option<Jump>,
    /// The body to fly to once the new date has loaded.
    pub sight: Option<&'static str>,
}

struct Jump {
    task: Task<Result<Scenario, ScenarioError>>,
    progress: Arc<Mutex<f32>>,
    sight: Option<&'static str>,
}

impl Dates {
    pub fn is_jumping(&self) -> bool {
        self.jump.is_some()
    }

    pub fn cancel(&mut self) {
        self.jump = None;
    }

    /// Sets out for the date in a text, which is taken as UTC if it names no time scale.
    pub fn go_to(&mut self, text: &str, sight: Option<&'static str>) -> Result<(), String> {
        // A link can hold a text of any length, and no date is this long.
        let text = &text[..text.floor_char_boundary(100)];
        let in_utc = format!("{text} UTC").parse::<Epoch>().ok();
        let given = text.parse::<Epoch>();
        (self.typed, self.is_utc_assumed) = (text.into(), given.is_err() && in_utc.is_some());
        if self.is_utc_assumed {
            info!("{text:?} names no time scale, so it is taken as UTC");
        }
        let date = given.or_else(|error| in_utc.ok_or(error)).map_err(|error| error.to_string())?;
        let jump = Scenario::built_in(SOLAR_SYSTEM).and_then(|scenario| scenario.jump_to(date));
        let mut jump = jump.map_err(|error| error.to_string())?;
        let progress = Arc::new(Mutex::new(0.0));
        let shown = progress.clone();
        let task = AsyncComputeTaskPool::get().spawn(async move {
            loop {
                if let Some(scenario) = jump.advance(Duration::from_millis(2))? {
                    return Ok(scenario);
                }
                *shown.lock().unwrap() = jump.progress();
                breathe().await;
            }
        });
        self.jump = Some(Jump { task, progress, sight });
        Ok(())
    }

    /// Draws the field and its buttons. The result is that of a jump that the player has asked for.
    pub fn show(&mut self, ui: &mut egui::Ui) -> Option<Result<(), String>> {
        let mut asked = None;
        ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut self.typed).hint_text("1999-08-11 11:03");
            let field = ui.add(field.desired_width(166.0));
            let is_entered = field.lost_focus() && ui.input(|it| it.key_pressed(egui::Key::Enter));
            if ui.button("Go").on_hover_text("Any date from 1900 to 2100.").clicked() || is_entered
            {
                asked = Some((self.typed.trim().to_owned(), None));
            }
        });
        ui.horizontal(|ui| {
            if ui.button("Now").clicked() {
                asked = hifitime::Epoch::now().ok().map(|now| (in_utc(now), None));
            }
            egui::ComboBox::from_id_salt("notable")
                .selected_text("Notable dates")
                .width(166.0)
                .show_ui(ui, |ui| {
                    for (name, date, sight) in NOTABLE {
                        if ui.selectable_label(false, format!("{}  {name}", &date[..4])).clicked() {
                            asked = Some((format!("{date} UTC"), Some(sight)));
                        }
                    }
                });
        });
        if self.is_utc_assumed {
            ui.label("No time scale was given, so that date is taken as UTC.");
        }
        if let Some(progress) = self.jump.as_ref().map(|jump| *jump.progress.lock().unwrap()) {
            ui.horizontal(|ui| {
                ui.add(egui::ProgressBar::new(progress).desired_width(150.0).show_percentage());
                if ui.button("Cancel").clicked() {
                    self.cancel();
                }
            });
        }
        asked.map(|(text, sight)| self.go_to(&text, sight))
    }
}

fn in_utc(date: hifitime::Epoch) -> String {
    let (year, month, day, hour, minute, ..) = date.to_gregorian_utc();
    format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02} UTC")
}

/// A world's date to the minute.
pub fn text(date: Epoch) -> String {
    // Half a second more keeps a whole minute from showing as the one before.
    in_utc(hifitime::Epoch::from_tdb_seconds(date.since_j2000().as_secs().clamp(-1e12, 1e12) + 0.5))
}

/// Starts the new date, paused.
fn arrive(world: &mut World) {
    let mut dates = world.resource_mut::<Dates>();
    let Some(outcome) = dates.jump.as_mut().and_then(|jump| check_ready(&mut jump.task)) else {
        return;
    };
    let sight = dates.jump.take().and_then(|jump| jump.sight);
    let outcome = outcome.and_then(|scenario| scenario.load(world));
    if outcome.is_ok() {
        info!(
            "Arrived on {}.",
            world.resource::<OrbitalGravity>().date().map(text).unwrap_or_default()
        );
        world.resource_mut::<Clock>().pause();
        let sight = sight.or_else(|| eclipsed(world.resource()));
        world.resource_mut::<Dates>().sight = sight;
    }
    world.resource_mut::<Menu>().report(outcome.map_err(|error| error.to_string()));
}

/// Earth or the Moon, if either is in the other's shadow.
fn eclipsed(gravity: &OrbitalGravity) -> Option<&'static str> {
    let is_shaded = |&[body, caster]: &[&str; 2]| {
        let [body, caster, sun] = [body, caster, "Sun"].map(|name| gravity.find(name));
        let shadow = || Some((body?.shadow_of(caster?, sun?)?, body?.radius()));
        shadow().is_some_and(|(shadow, radius)| shadow.miss < shadow.penumbra + radius)
    };
    [["Earth", "Moon"], ["Moon", "Earth"]].into_iter().find(is_shaded).map(|pair| pair[0])
}
