//! The prediction for the selected body.
//!
//! It is the inspector's own, so that a game's [`Predict`] on the same entity is left alone.

use bevy_egui::egui::{Label, Ui, vec2};

use crate::engine::{self, Errand, EventKind};
use crate::gravity::OrbitEvent;
use crate::inspector::form::{self, Form};
use crate::inspector::sketch::Sketch;
use crate::inspector::survey::is_crowded;
use crate::inspector::{InspectedSky, field};
use crate::orbit::Maneuver;
use crate::prediction::{Ending, Forecast, Predict, PredictError, Prediction, Question};
use crate::units::{Quantity, WorldTime, readable};

/// The real seconds that a prediction stands while only time passes, or while the world is too
/// large to copy in every frame.
const PATIENCE: f64 = 0.25;
const MOST_EVENTS: usize = 4;
const SKETCH_HEIGHT: f32 = 116.0;
/// By default the path ends a little over one orbit after the last manoeuvre, to show it closed.
const ORBITS: f64 = 1.05;
/// Or else after this many of the present orbits, which a transfer from low orbit to a moon needs.
const MOST_ORBITS: f64 = 200.0;

#[derive(Default)]
pub(super) struct Outlook {
    /// The user's, in world seconds.
    horizon: Option<f64>,
    /// The last question: a hash of it, its world time and its real time.
    asked: Option<(u64, WorldTime, f64)>,
    task: Option<Errand<Result<Forecast, PredictError>>>,
    answer: Option<Result<Prediction, PredictError>>,
}

impl Outlook {
    /// Returns the time of an event at which the user wants a manoeuvre.
    pub fn panel(
        &mut self,
        ui: &mut Ui,
        sky: &mut InspectedSky,
        form: &mut Form,
        trial: Vec<Maneuver>,
        may_plan: bool,
    ) -> Option<WorldTime> {
        self.refresh(sky, trial, ui.input(|input| input.time));
        if self.task.is_some() {
            ui.ctx().request_repaint();
        }
        let now = sky.gravity.time();
        let path = match &self.answer {
            Some(Ok(path)) => path,
            Some(Err(error)) => {
                form::warning(ui, format!("No prediction: {error}."));
                self.horizon_row(ui, form, sky.period());
                return None;
            }
            None => {
                ui.label("Predicting…");
                return None;
            }
        };
        let radius = path.frame().and_then(|id| sky.gravity.body(id)).map_or(0.0, |it| it.radius());
        *sky.preview = Sketch::of_prediction(path, radius, now);
        if let Some(sketch) = sky.preview {
            sketch.show(ui, vec2(ui.available_width(), SKETCH_HEIGHT));
        }
        let mut wanted = None;
        for event in notable(path, now) {
            ui.horizontal(|ui| {
                let help = "Try an impulse at this moment.";
                if field::button(ui, form.live && may_plan, "+", help).clicked() {
                    wanted = Some(event.time());
                }
                let text = describe(event, now, form);
                ui.add(Label::new(text).truncate());
            });
        }
        match path.ending() {
            Ending::Impact => form::warning(ui, "The path ends in an impact."),
            Ending::Landing => _ = ui.label("The path ends in a landing."),
            Ending::Limit => _ = ui.label("The path is cut short, to save work."),
            _ => {}
        }
        self.horizon_row(ui, form, (path.end() - path.start()).as_secs());
        wanted
    }

    fn horizon_row(&mut self, ui: &mut Ui, form: &mut Form, reached: f64) {
        field::grid(ui, "horizon", |ui| {
            let shown = self.horizon.unwrap_or(reached);
            let field = form.field("Look ahead", Quantity::Time, shown).enabled(true);
            let help = "How much world time to predict.";
            self.horizon = field.labelled(ui, help, form.notes).or(self.horizon);
            let mut automatic = self.horizon.is_none();
            let help = "To one orbit after the last manoeuvre.";
            if ui.checkbox(&mut automatic, "One orbit").on_hover_text(help).changed() {
                self.horizon = (!automatic).then_some(shown);
            }
        });
    }

    fn request(&self, sky: &InspectedSky, trial: Vec<Maneuver>) -> Predict {
        let now = sky.gravity.time();
        let plan = sky.body().map_or(&[][..], |body| body.plan());
        let last = plan.iter().chain(&trial).map(Maneuver::end).max().unwrap_or(now);
        let after = |orbits: f64| last - now + WorldTime::from_secs(orbits * sky.period());
        let request = match self.horizon {
            Some(seconds) => Predict::new(WorldTime::from_secs(seconds)),
            None if sky.survey.knows_primaries() && sky.primary().is_some() => {
                Predict::new(after(MOST_ORBITS)).with_orbits(ORBITS)
            }
            None => Predict::new(after(ORBITS)),
        };
        request.with_trial(trial)
    }

    /// Takes the answer if it has come, and asks again if the question has changed.
    fn refresh(&mut self, sky: &InspectedSky, trial: Vec<Maneuver>, real_time: f64) {
        let gravity = &*sky.gravity;
        if let Some(answer) = Errand::collect(&mut self.task) {
            self.answer = Some(answer.map(|forecast| forecast.into_prediction(gravity)));
        }
        let Some(body) = sky.body().filter(|_| self.task.is_none()) else { return };
        let question = engine::hash(&(gravity.edits.count(), &trial, self.horizon));
        let is_due = self.asked.is_none_or(|(old, time, asked_at)| {
            let has_waited = real_time - asked_at >= PATIENCE;
            if old == question {
                has_waited && time != gravity.time()
            } else {
                has_waited || !is_crowded(gravity)
            }
        });
        if !is_due {
            return;
        }
        self.asked = Some((question, gravity.time(), real_time));
        let frame = sky.primary().map(|primary| primary.id());
        match Question::new(gravity, body.id(), &self.request(sky, trial), frame.into()) {
            Ok(mut question) => self.task = Some(Errand::spawn(move || question.slice())),
            Err(error) => self.answer = Some(Err(error)),
        }
    }
}

/// The first events of the last coast that has any. They are what a change to the plan moves, and
/// where the next manoeuvre is likely to go.
fn notable(path: &Prediction, now: WorldTime) -> impl Iterator<Item = &OrbitEvent> {
    let is_flown = |event: &OrbitEvent| {
        matches!(event.kind(), EventKind::Impulse | EventKind::BurnStart | EventKind::BurnEnd)
    };
    let stretches = path.events_after(now).rsplit(is_flown);
    stretches.filter(|events| !events.is_empty()).take(1).flatten().take(MOST_EVENTS)
}

fn describe(event: &OrbitEvent, now: WorldTime, form: &Form) -> String {
    let other = event.other_name().unwrap_or("its primary");
    let distance = form.text(Quantity::Length, event.state().position.length());
    let what = match event.kind() {
        EventKind::Periapsis => format!("Periapsis {distance} from {other}"),
        EventKind::Apoapsis => format!("Apoapsis {distance} from {other}"),
        EventKind::ClosestApproach => format!("Passes {distance} from {other}"),
        EventKind::SoiEnter => format!("Enters the sphere of {other}"),
        EventKind::SoiExit => format!("Leaves the sphere of {other}"),
        EventKind::Ascent => format!("Rises through {distance}"),
        EventKind::Descent => format!("Sinks through {distance}"),
        _ => format!("Hits {other}"),
    };
    format!("{what} in {}", readable::time((event.time() - now).as_secs()))
}
