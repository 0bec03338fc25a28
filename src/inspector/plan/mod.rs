//! The selected body's manoeuvres, and what will come of them.

mod autopilot;
mod maneuver;
mod outlook;
mod porkchop;
mod route;
mod transfer;

use bevy_egui::egui::{Button, ScrollArea, Ui};

use self::{outlook::Outlook, transfer::Transfers};
use super::{InspectedSky, field, form::Form, search::Search};
use crate::engine::{BodyId, Edit};
use crate::orbit::Maneuver;
use crate::viewer::FlightMap;

/// The rows of the plan in sight.
const ROWS: f32 = 3.5;

#[derive(Default)]
pub(super) struct Planner {
    search: Search,
    /// The body that the rest is about, and the restores by then.
    subject: Option<(BodyId, u64)>,
    open: Option<Open>,
    outlook: Outlook,
    transfers: Transfers,
    map: FlightMap,
    shows_map: bool,
}

/// The manoeuvre whose fields are shown.
#[derive(Clone, Copy)]
struct Open {
    /// As it is in the plan, or as it is tried if it is not in the plan yet.
    maneuver: Maneuver,
    is_planned: bool,
    /// What was last sent to take its place, which may yet be refused.
    sent: Option<Maneuver>,
}

impl Open {
    fn new(maneuver: Maneuver, is_planned: bool) -> Option<Self> {
        Some(Self { maneuver, is_planned, sent: None })
    }
}

impl Planner {
    pub fn panel(&mut self, ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
        self.search.pick(ui, "Body", &sky.gravity, sky.selected);
        let Some(id) = sky.body().map(|body| body.id()) else { return };
        let subject = Some((id, sky.gravity.restores));
        if self.subject != subject {
            *self = Self { subject, shows_map: self.shows_map, ..Self::default() };
        }
        self.follow_plan(sky);
        ui.push_id(id, |ui| {
            autopilot::rows(ui, sky, form);
            self.list(ui, sky, id, form);
            self.map(ui, sky, id, form);
            match self.open {
                Some(_) => self.editor(ui, sky, id, form),
                None => self.openers(ui, sky, form),
            }
            let mut trial = self.transfers.window(ui, sky, form);
            trial.extend(self.open.filter(|open| !open.is_planned).map(|open| open.maneuver));
            ui.separator();
            if let Some(at) = self.outlook.panel(ui, sky, form, trial, self.open.is_none()) {
                self.open = Open::new(maneuver::impulse(at), false);
            }
        });
    }

    fn map(&mut self, ui: &Ui, sky: &mut InspectedSky, id: BodyId, form: &Form) {
        let window = field::window(ui, "Flight map").open(&mut self.shows_map);
        window.default_size([520.0, 420.0]).collapsible(false).show(ui.ctx(), |ui| {
            if let (_, Some(request)) = self.map.draw(ui, &sky.gravity, id.into(), form.live) {
                self.map.grant(request, &mut sky.gravity, &mut sky.clock);
            }
        });
    }

    /// Keeps up with what the engine has taken, and with the passing of time.
    fn follow_plan(&mut self, sky: &InspectedSky) {
        let (Some(open), Some(body)) = (&mut self.open, sky.body()) else { return };
        if let Some(taken) = open.sent.filter(|sent| body.plan().contains(sent)) {
            self.open = Open::new(taken, true).filter(|_| open.is_planned);
        } else if open.is_planned {
            self.open = self.open.filter(|open| body.plan().contains(&open.maneuver));
        } else {
            let at = open.maneuver.start().max(sky.gravity.time());
            open.maneuver = maneuver::starting(open.maneuver, at);
        }
    }

    fn list(&mut self, ui: &mut Ui, sky: &mut InspectedSky, id: BodyId, form: &Form) {
        let (plan, now) = (sky.body().map_or(&[][..], |body| body.plan()), sky.gravity.time());
        if plan.is_empty() {
            ui.label("Nothing is planned.");
            return;
        }
        let height = ui.spacing().interact_size.y;
        let in_sight = ROWS * (height + ui.spacing().item_spacing.y);
        let area = ScrollArea::vertical().id_salt("plan").auto_shrink([false, true]);
        let area = area.max_height(in_sight).min_scrolled_height(in_sight);
        let mut cancelled = None;
        area.show_rows(ui, height, plan.len(), |ui, rows| {
            for &step in &plan[rows] {
                ui.horizontal(|ui| {
                    if field::button(ui, form.live, "Cancel", "Take it out of the plan.").clicked()
                    {
                        cancelled = Some(step);
                    }
                    let is_open = self.open.is_some_and(|it| it.is_planned && it.maneuver == step);
                    let button = Button::selectable(is_open, maneuver::summary(step, now, form));
                    if ui.add(button.truncate()).on_hover_text("Click to edit it.").clicked() {
                        self.open = Open::new(step, true).filter(|_| !is_open);
                    }
                });
            }
        });
        if let Some(step) = cancelled {
            sky.gravity.send(Edit::Cancel(id, step));
        }
    }

    fn openers(&mut self, ui: &mut Ui, sky: &InspectedSky, form: &Form) {
        ui.horizontal_wrapped(|ui| {
            let help = "Try a sudden change of velocity, and see its path before you plan it.";
            if field::button(ui, form.live, "New impulse…", help).clicked() {
                self.open = Open::new(maneuver::impulse(maneuver::first_time(sky)), false);
            }
            let help = "Try a run of the engine. Only a craft with a mass has one.";
            let has_engine = sky.body().is_some_and(|it| it.gm() == 0.0 && it.mass() > 0.0);
            if field::button(ui, form.live && has_engine, "New burn…", help).clicked() {
                self.open = Open::new(maneuver::first_burn(sky), false);
            }
            let help = "Pick a transfer to another body from a plot of launch windows.";
            self.transfers.open |= field::button(ui, form.live, "Transfer…", help).clicked();
            let help = "See the path through each sphere of influence, and drag manoeuvres on it.";
            let is_craft = sky.body().is_some_and(|body| body.gm() == 0.0);
            self.shows_map |= field::button(ui, is_craft, "Map…", help).clicked();
        });
    }

    /// A planned manoeuvre changes with its fields. A new one waits for its button.
    fn editor(&mut self, ui: &mut Ui, sky: &mut InspectedSky, id: BodyId, form: &mut Form) {
        let Some(open) = &mut self.open else { return };
        ui.separator();
        match maneuver::rows(ui, form, sky, open.maneuver) {
            Some(new) if open.is_planned => {
                let mut plan = sky.body().map_or(Vec::new(), |body| body.plan().to_vec());
                if let Some(old) = plan.iter_mut().find(|step| **step == open.maneuver) {
                    *old = new;
                }
                open.sent = Some(new);
                sky.gravity.send(Edit::SetPlan(id, plan));
            }
            Some(new) => open.maneuver = new,
            None => {}
        }
        let close = ui.horizontal(|ui| {
            if open.is_planned {
                return ui.button("Done").clicked();
            }
            let mut is_over = false;
            if field::button(ui, form.live, "Add to plan", "Have the body fly it.").clicked() {
                sky.gravity.plan(id, open.maneuver);
                open.sent = Some(open.maneuver);
                // An impulse that is due now never shows in the plan.
                is_over = open.maneuver.end() <= sky.gravity.time();
            }
            ui.button("Discard").clicked() || is_over
        });
        if close.inner {
            self.open = None;
        }
    }
}
