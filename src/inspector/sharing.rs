//! Files and codes.

use std::path::PathBuf;

use bevy::prelude::World;
use bevy_egui::egui::{Event, Id, Key, Modifiers, TextEdit, Ui};

use super::{clipboard::Clipboard, field::button, form, notes::Notes};
use crate::disk;
use crate::replay::{CodeKind, Recording, Replay, ReplayCommand, ReplayError, Snapshot};

const PASTE_HINT: &str = "Click here and press Ctrl+V to play a code";

type Outcome = Result<(), ReplayError>;

pub(super) struct Sharing {
    pub path: String,
    /// A save that waits for the user to confirm that it may replace its file.
    doubtful: Option<Contents>,
    code: String,
    clipboard: Clipboard,
}

impl Default for Sharing {
    fn default() -> Self {
        let (code, clipboard) = Default::default();
        Self { path: "game.orrery".into(), doubtful: None, code, clipboard }
    }
}

#[derive(Clone, Copy)]
enum Contents {
    Replay,
    State,
}

pub(super) fn panel(ui: &mut Ui, world: &mut World, sharing: &mut Sharing, notes: &mut Notes) {
    files(ui, world, sharing, notes).unwrap_or_else(|error| notes.error(error));
    ui.separator();
    codes(ui, world, sharing, notes).unwrap_or_else(|error| notes.error(error));
}

fn files(ui: &mut Ui, world: &mut World, sharing: &mut Sharing, notes: &mut Notes) -> Outcome {
    ui.horizontal(|ui| {
        let label = ui.label("File");
        let id = ui.id().with("path");
        if let Some(text) = take_paste(ui, id, &mut sharing.clipboard, notes) {
            ui.input_mut(|input| input.events.push(Event::Paste(text)));
        }
        let field = TextEdit::singleline(&mut sharing.path).id(id).desired_width(f32::INFINITY);
        if ui.add(field).labelled_by(label.id).changed() {
            sharing.doubtful = None;
        }
    });
    let path = PathBuf::from(sharing.path.trim());
    let named = !path.as_os_str().is_empty();
    let recorded = world.resource::<Replay>().recording().is_some();
    let [replay, play, state, load] = (ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        [
            (recorded, "Save replay", "Write the recording to the file."),
            (true, "Play file", "Play the file from its start, in place of the live game."),
            (true, "Save state", "Write the present moment to the file."),
            (true, "Load state", "Go on from a saved state, or from the end of a replay."),
        ]
        .map(|(enabled, text, help)| button(ui, enabled && named, text, help).clicked())
    }))
    .inner;

    let mut save = replay.then_some(Contents::Replay).or(state.then_some(Contents::State));
    if save.is_some() && disk::exists(&path) {
        sharing.doubtful = save.take();
    }
    if sharing.doubtful.is_some()
        && let Some(replace) = ui.horizontal(form::ask_to_replace).inner
    {
        save = sharing.doubtful.take().filter(|_| replace);
    }
    if let Some(contents) = save {
        match contents {
            Contents::Replay => Recording::capture(world)?.save(&path)?,
            Contents::State => Snapshot::capture(world)?.save(&path)?,
        }
        notes.say(format!("Saved {}", disk::describe(&path)));
    } else if play {
        let recording = Recording::open(&path)?;
        if recording.was_cut_short() {
            notes.error("the file was cut short, and plays up to its last whole block");
        }
        world.resource_mut::<Replay>().request(ReplayCommand::Play(recording));
    } else if load {
        world.resource_mut::<Replay>().request(ReplayCommand::Load(path));
    }
    Ok(())
}

fn codes(ui: &mut Ui, world: &mut World, sharing: &mut Sharing, notes: &mut Notes) -> Outcome {
    let recorded = world.resource::<Replay>().recording().is_some();
    let short = "For a chat. It reports drift, and cannot correct it.";
    let buttons = [
        (CodeKind::Short, "Copy short code", short),
        (CodeKind::Full, "Copy full code", "With every snapshot, as in a file."),
    ];
    let mut copy = None;
    ui.horizontal(|ui| {
        for (kind, text, help) in buttons {
            copy = button(ui, recorded, text, help).clicked().then_some(kind).or(copy);
        }
    });
    let pasted = paste_field(ui, sharing, notes);
    if let Some(kind) = copy {
        let code = Recording::capture(world)?.to_code(kind);
        notes.say(format!("Copied a code of {} characters.", code.len()));
        notes.check(sharing.clipboard.copy(&code));
        ui.copy_text(code);
    }
    if let Some(code) = pasted {
        let recording = Recording::from_code(&code)?;
        notes.say("Read the code.".into());
        world.resource_mut::<Replay>().request(ReplayCommand::Play(recording));
    }
    Ok(())
}

/// Returns a text that was pasted, or typed and entered.
///
/// A paste never enters the field, since laying out megabytes of code would stall every frame.
fn paste_field(ui: &mut Ui, sharing: &mut Sharing, notes: &mut Notes) -> Option<String> {
    let id = ui.id().with("code");
    let pasted = take_paste(ui, id, &mut sharing.clipboard, notes);
    let field = TextEdit::singleline(&mut sharing.code).id(id).hint_text(PASTE_HINT);
    let response = ui.add(field.desired_width(f32::INFINITY));
    if pasted.is_some() {
        response.surrender_focus();
    }
    let entered = response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    pasted.or_else(|| {
        (entered && !sharing.code.is_empty()).then(|| core::mem::take(&mut sharing.code))
    })
}

/// Takes what the user has just pasted into a field, from egui or else from the system.
fn take_paste(ui: &Ui, field: Id, clipboard: &mut Clipboard, notes: &mut Notes) -> Option<String> {
    if !ui.memory(|memory| memory.has_focus(field)) {
        return None;
    }
    let (event, keys) = ui.input_mut(|input| {
        let index = input.events.iter().position(|event| matches!(event, Event::Paste(_)));
        let event = index.map(|index| input.events.remove(index));
        (event, input.consume_key(Modifiers::COMMAND, Key::V))
    });
    match event {
        Some(Event::Paste(text)) => Some(text),
        _ if keys => notes.check(clipboard.paste()).flatten(),
        _ => None,
    }
}
