//! What the selected craft's autopilot is doing.

use bevy_egui::egui::{Label, Ui};

use crate::inspector::form::{self, Form};
use crate::inspector::{InspectedSky, field};

pub(super) fn rows(ui: &mut Ui, sky: &mut InspectedSky, form: &Form) {
    let Some(body) = sky.body() else { return };
    if let Some(error) = body.task_failure() {
        form::warning(ui, format!("The autopilot gave up: {error}."));
    }
    let (id, tasks) =
        (body.id(), Vec::from_iter(body.tasks().iter().map(|task| task.name())).join(", "));
    if !tasks.is_empty() {
        ui.horizontal(|ui| {
            if field::button(ui, form.live, "Take over", "Turn the autopilot off.").clicked() {
                sky.gravity.stop_autopilot(id);
            }
            ui.add(Label::new(format!("Autopilot: {tasks}")).truncate());
        });
    }
}
