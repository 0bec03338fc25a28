//! A craft's way to a body that attracts, as the planner finds it.

use bevy_egui::egui::Ui;

use crate::engine::{BodyId, Task};
use crate::inspector::form::{self, Form};
use crate::inspector::{InspectedSky, field};
use crate::orbit::Maneuver;
use crate::pilot::{FlightError, FlightPlan, Goal};
use crate::units::{Quantity, readable};

/// The altitude that is offered first, as a share of the target's radius.
const FIRST_ALTITUDE: f64 = 0.2;

#[derive(Default)]
pub(super) struct Route {
    altitude: Option<f64>,
    found: Option<Result<FlightPlan, FlightError>>,
}

impl Route {
    /// Returns the manoeuvres to try, or `None` once the user has sent the craft on its way.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        sky: &mut InspectedSky,
        form: &mut Form,
        [ship, target]: [BodyId; 2],
    ) -> Option<Vec<Maneuver>> {
        let (radius, now) = (sky.gravity.body(target)?.radius(), sky.gravity.time());
        let altitude = self.altitude.get_or_insert(FIRST_ALTITUDE * radius);
        field::grid(ui, "route", |ui| {
            if let Some(new) = form.size(
                ui,
                "Arrive at",
                Quantity::Length,
                *altitude,
                "The altitude of the periapsis.",
            ) {
                (*altitude, self.found) = (new, None);
            }
        });
        let altitude = *altitude;
        self.found.take_if(|found| {
            found.as_ref().is_ok_and(|plan| plan.maneuvers().iter().any(|it| it.start() <= now))
        });
        match &self.found {
            Some(Ok(plan)) => {
                let start = plan.maneuvers().first().map_or(now, Maneuver::start);
                let [wait, flight] = [start - now, plan.arrival() - start]
                    .map(|span| readable::time(span.as_secs()));
                ui.strong(format!(
                    "Leave in {wait}, fly {flight}: {}",
                    form.text(Quantity::Speed, plan.delta_v())
                ));
            }
            Some(Err(error)) => form::warning(ui, format!("No transfer: {error}.")),
            None => {}
        }
        let plan = self.found.clone().and_then(Result::ok);
        let is_sent = ui.horizontal(|ui| {
            if ui
                .button("Find")
                .on_hover_text("Search the coming window for the cheapest way.")
                .clicked()
            {
                self.found = Some(sky.gravity.plan_flight(ship, Goal::transfer(target, altitude)));
            }
            let plans = field::button(
                ui,
                form.live && plan.is_some(),
                "Plan transfer",
                "Add it to the plan.",
            )
            .clicked();
            let has_engines = sky.body().is_some_and(|body| !body.stages().is_empty());
            let flies = field::button(
                ui,
                form.live && has_engines,
                "Fly there",
                "Have the vessel's autopilot enter a circular orbit there.",
            )
            .clicked();
            plan.iter().filter(|_| plans).for_each(|plan| sky.gravity.adopt(ship, plan));
            if flies {
                sky.gravity.set_autopilot(ship, [Task::Transfer(target, altitude)]);
            }
            plans || flies
        });
        (!is_sent.inner).then(|| plan.map_or(Vec::new(), |plan| plan.maneuvers().to_vec()))
    }
}
