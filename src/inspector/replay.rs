//! Record, stop, play, take over and scrub.

use bevy::prelude::World;
use bevy_egui::egui::Ui;

use super::{field::button, form, notes::Notes, timeline::Timeline};
use crate::clock::Clock;
use crate::replay::{RecordOptions, Recording, Replay, ReplayCommand, ReplayMode};
use crate::units::readable;

/// Names the count of ticks, and so says that a recording runs, or why nothing can be edited.
pub(super) fn tick_label(ui: &mut Ui, mode: Option<ReplayMode>) {
    match mode {
        Some(ReplayMode::Recording) => ui
            .colored_label(form::red(ui.visuals()), "Recording tick")
            .on_hover_text("The ticks run so far. The Replay tab stops the recording."),
        Some(ReplayMode::Playing) => {
            ui.colored_label(ui.visuals().hyperlink_color, "Playback tick").on_hover_text(
                "A playback is read only. To edit, stop or take over in the Replay tab.",
            )
        }
        _ => ui.label("Tick").on_hover_text("The ticks run so far."),
    };
}

pub(super) fn panel(ui: &mut Ui, world: &mut World, timeline: &mut Timeline, notes: &mut Notes) {
    let mut command = ui.horizontal(|ui| transport(ui, world, notes)).inner;
    let (replay, clock) = (world.resource::<Replay>(), world.resource::<Clock>());
    if let Some(recording) = replay.recording() {
        let (mode, first) = (replay.mode(), recording.first_tick());
        let last = if mode == ReplayMode::Recording { clock.tick() } else { recording.last_tick() };
        let now = (mode != ReplayMode::Idle).then(|| clock.tick());
        let target = timeline.show(ui, recording, last, now);

        let played = |tick: u64| {
            let seconds = tick.saturating_sub(first) as f64 * clock.step().as_secs_f64();
            readable::time((seconds * 10.0).round() / 10.0)
        };
        ui.label(match mode {
            ReplayMode::Playing => format!("{} of {}", played(clock.tick()), played(last)),
            _ => format!("{} recorded", played(last)),
        });
        if let Some(tick) = target {
            world.resource_mut::<Clock>().pause();
            command = Some(ReplayCommand::Seek(tick));
        }
    } else {
        ui.label("Nothing is recorded yet.");
    }
    if let Some(command) = command {
        world.resource_mut::<Replay>().request(command);
    }
}

fn transport(ui: &mut Ui, world: &mut World, notes: &mut Notes) -> Option<ReplayCommand> {
    let replay = world.resource::<Replay>();
    let (mode, recorded) = (replay.mode(), replay.recording().is_some());
    let mut command = None;
    let help = "Start a new recording, in place of the last one.";
    if button(ui, mode == ReplayMode::Idle, "Record", help).clicked() {
        command = Some(ReplayCommand::Record(RecordOptions::default()));
    }
    let help = "End the recording or the playback. The game goes on from where it is.";
    if button(ui, mode != ReplayMode::Idle, "Stop", help).clicked() {
        command = Some(ReplayCommand::Stop);
    }
    let help = "Play the recording from its start, in place of the live game.";
    if button(ui, recorded, "Play", help).clicked() {
        command = notes.check(Recording::capture(world)).map(ReplayCommand::Play);
    }
    let help = "Go live from this moment of the playback, and record on from it.";
    if button(ui, mode == ReplayMode::Playing, "Take over", help).clicked() {
        command = Some(ReplayCommand::TakeOver(RecordOptions::default()));
    }
    command
}
