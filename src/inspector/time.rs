//! Pause, step, speed, warp and the date.

use bevy::prelude::Mut;
use bevy_egui::egui::{Button, CollapsingHeader, Label, RichText, Ui};

use super::field::{self, Field};
use super::form::Form;
use super::notes::Notes;
use super::{InspectedSky, replay};
use crate::clock::{Clock, Speed, TimeScale};
use crate::replay::ReplayMode;
use crate::units::{Quantity, Units, readable};

pub(super) fn panel(
    ui: &mut Ui,
    sky: &mut InspectedSky,
    form: &mut Form,
    mode: Option<ReplayMode>,
) {
    let InspectedSky { clock, gravity, .. } = sky;
    ui.horizontal(|ui| {
        let paused = clock.is_paused();
        let button = Button::new(if paused { "Resume" } else { "Pause" }).selected(paused);
        if ui.add(button.min_size([56.0, 0.0].into())).clicked() {
            if paused { clock.resume() } else { clock.pause() }
        }
        if field::button(ui, true, "Step", "Pause, and run one tick.").clicked() {
            clock.step_once();
        }
        let elapsed = format!("World time {}", readable::time(gravity.time().as_secs()));
        match gravity.date() {
            Some(date) => ui.strong(to_the_second(&date.to_string())).on_hover_text(elapsed),
            None => ui.strong(elapsed),
        };
    });
    field::grid(ui, "time", |ui| {
        let help = "How much world time passes in one second of the game, such as 3 d. Once you set it, it stays.";
        let warp = form.field("Warp", Quantity::Time, sky.clock.asked_warp());
        if let Some(warp) = warp.labelled(ui, help, form.notes) {
            sky.set_time_scale(TimeScale::World(warp), form.notes);
        }
        // A remark takes the place of the unit, so that nothing below it moves.
        match overriding(sky) {
            Some((remark, help)) => {
                let remark = RichText::new(remark).color(ui.visuals().warn_fg_color);
                ui.add(Label::new(remark).truncate().show_tooltip_when_elided(false))
                    .on_hover_text(help)
            }
            None => ui.label("a game second"),
        };
        ui.end_row();

        replay::tick_label(ui, mode);
        ui.strong(sky.clock.tick().to_string());
        let help = "Real time lost to pauses, stalls and slow ticks. It is never caught up.";
        let delay = readable::time(sky.clock.delay().as_secs() as f64);
        ui.label(format!("delay {delay}")).on_hover_text(help);
        ui.end_row();
    });
    let title = if sky.clock.speed() == Speed::Factor(1.0) {
        "Slow motion"
    } else {
        "Slow motion (speed is not 1)"
    };
    CollapsingHeader::new(title).id_salt("speed").show_unindented(ui, |ui| {
        field::grid(ui, "speed", |ui| speed(ui, &mut sky.clock, form.notes));
    });
}

/// What keeps the warp from being the one that was asked for: a few words, and a sentence.
fn overriding(sky: &InspectedSky) -> Option<(String, &'static str)> {
    let clock = &sky.clock;
    if clock.is_warp_held() && clock.asked_warp() != 1.0 {
        Some((
            "held at 1 s".into(),
            "The game holds the warp at real time, as contact physics needs.",
        ))
    } else if clock.warp() < clock.asked_warp() {
        let help = "The machine cannot keep the frame rate at this warp, so it is lowered for now.";
        Some((format!("only {}", readable::time(clock.warp())), help))
    } else {
        let is_replaced =
            |(scale, restores)| restores == sky.gravity.restores && scale != clock.time_scale();
        let help = "The game's own code has replaced the value that you gave.";
        sky.typed.is_some_and(is_replaced).then(|| ("set by the game".into(), help))
    }
}

fn speed(ui: &mut Ui, clock: &mut Mut<Clock>, notes: &mut Notes) {
    let (factor, mut unlimited) = match clock.speed() {
        Speed::Factor(factor) => (factor, false),
        Speed::Unlimited => (f64::INFINITY, true),
    };
    let help = "Game seconds in a real second: below 1 is slow motion. It never changes the run.";
    let field = Field::new("Speed", Quantity::Number, factor, Units::Si);
    if let Some(factor) = field.enabled(!unlimited).labelled(ui, help, notes) {
        notes.check(clock.set_speed(Speed::Factor(factor)));
    }
    let checkbox = ui.checkbox(&mut unlimited, "Unlimited");
    if checkbox.on_hover_text("Run as many ticks as fit in each frame.").changed() {
        notes.check(clock.set_speed(if unlimited { Speed::Unlimited } else { Speed::Factor(1.0) }));
    }
    ui.end_row();
}

/// A date without the fraction of a second, which would only flicker.
fn to_the_second(date: &str) -> String {
    let (time, scale) = date.split_once(' ').unwrap_or((date, ""));
    let whole = time.split_once('.').map_or(time, |(whole, _)| whole);
    format!("{} {scale}", whole.replace('T', " "))
}
