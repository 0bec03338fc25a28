//! The window in which a transfer is picked.

use bevy_egui::egui::Ui;

use super::porkchop::{self, Pick};
use super::route;
use crate::engine::{BodyId, Edit};
use crate::inspector::form::{self, Form};
use crate::inspector::search::{Search, name};
use crate::inspector::{InspectedSky, field};
use crate::orbit::{Conic, LaunchWindow, Maneuver, Route, Transfer, TransferError};
use crate::pilot::leg::{Ends, hohmann_time, repeat_time};
use crate::units::{Quantity, WorldTime, readable};

/// Departures and flight times. Their 2,400 transfers fit in a frame.
const GRID: [usize; 2] = [60, 40];
const WIDTH: f32 = 400.0;
/// The real seconds that a plot stands after an edit or the passing of time has outdated it.
const PATIENCE: f64 = 1.0;

#[derive(Default)]
pub(super) struct Transfers {
    pub open: bool,
    search: Search,
    target: Option<BodyId>,
    /// In seconds: the latest departure from now, the shortest flight and the longest.
    spans: Option<[f64; 3]>,
    /// Whether to leave out the second impulse.
    flyby: bool,
    plot: Option<Plot>,
    /// The user's. Without one, the cheapest is taken.
    pick: Option<Pick>,
    route: route::Route,
}

struct Plot {
    window: Result<LaunchWindow, TransferError>,
    /// The departures and flight times whose paths go through the primary, in order.
    blocked: Vec<(WorldTime, WorldTime)>,
    start: WorldTime,
    edits: u64,
    real_time: f64,
}

impl Transfers {
    /// Draws the window if it is open, and returns the manoeuvres to try.
    pub fn window(&mut self, ui: &Ui, sky: &mut InspectedSky, form: &mut Form) -> Vec<Maneuver> {
        let (mut open, mut trial) = (self.open, Vec::new());
        let window = field::window(ui, "Launch windows");
        let window = window.id(ui.id().with("transfer")).open(&mut open).collapsible(false);
        window.auto_sized().show(ui.ctx(), |ui| {
            ui.set_width(WIDTH);
            match self.contents(ui, sky, form) {
                Ok(maneuvers) => trial = maneuvers,
                Err(cause) => _ = ui.label(cause),
            }
        });
        self.open &= open;
        trial
    }

    fn contents(
        &mut self,
        ui: &mut Ui,
        sky: &mut InspectedSky,
        form: &mut Form,
    ) -> Result<Vec<Maneuver>, String> {
        if self.search.pick(ui, "Target", &sky.gravity, &mut self.target) {
            (self.spans, self.plot, self.pick, self.route) = Default::default();
        }
        let [ship, target] = [*sky.selected, self.target].map(|id| sky.gravity.body(id?));
        if let Some((ship, target)) =
            ship.zip(target).filter(|it| it.0.gm() == 0.0 && it.1.gm() > 0.0)
            && sky.primary().is_some_and(|primary| primary.id() != target.id())
        {
            let trial = self.route.show(ui, sky, form, [ship.id(), target.id()]);
            if trial.is_none() {
                (self.open, self.route) = Default::default();
            }
            return Ok(trial.unwrap_or_default());
        }
        let (id, [orbit, target]) = self.orbits(sky)?;
        let spans = self.span_rows(ui, form, &orbit, &target);
        let (now, real_time) = (sky.gravity.time(), ui.input(|input| input.time));
        let edits = sky.gravity.edits.count();
        self.plot.take_if(|plot| {
            let is_old = plot.edits != edits || (now - plot.start).as_secs() > spans[0] / 8.0;
            is_old && real_time - plot.real_time >= PATIENCE
        });
        let [latest, shortest, longest] = spans.map(WorldTime::from_secs);
        let radius = sky.primary().map_or(0.0, |primary| primary.radius());
        let plot = self.plot.get_or_insert_with(|| {
            let (departures, flights) = (now..=now + latest, shortest..=longest);
            let route = Route::default();
            let window = LaunchWindow::new(&orbit, &target, now, departures, flights, GRID, route);
            let blocked = window
                .as_ref()
                .map_or(Vec::new(), |it| blocked(it, [&orbit, &target], now, radius));
            Plot { window, blocked, start: now, edits, real_time }
        });
        let window = plot.window.as_ref().map_err(|error| format!("No transfer: {error}."))?;

        self.pick.take_if(|pick| pick.departure < now);
        let chart = porkchop::Chart {
            window,
            start: plot.start,
            spans,
            now,
            flyby: self.flyby,
            blocked: &plot.blocked,
        };
        self.pick = chart.show(ui, form, self.pick).or(self.pick);
        let Pick { departure, flight } =
            self.pick.or_else(|| chart.cheapest()).ok_or("Every departure has passed.")?;
        let transfer = Transfer::lambert(&orbit, &target, now, departure, flight, Route::default())
            .map_err(|error| format!("No transfer: {error}."))?;
        let mut maneuvers = transfer.maneuvers().to_vec();
        maneuvers.truncate(if self.flyby { 1 } else { 2 });
        Ok(self.offer(ui, sky, form, id, &transfer, maneuvers))
    }

    /// The selected body, and its orbit and the target's around its primary.
    fn orbits(&self, sky: &InspectedSky) -> Result<(BodyId, [Conic; 2]), String> {
        let body = sky.body().ok_or("No body is selected.")?;
        let centre = sky.primary().ok_or_else(|| format!("{} orbits nothing.", name(body)))?;
        let advice = || format!("Pick another body that orbits {}.", name(centre));
        let target = (self.target.and_then(|id| sky.gravity.body(id)))
            .filter(|target| target.id() != body.id())
            .ok_or_else(advice)?;
        if sky.survey.primary(&sky.gravity, target.id()).is_none_or(|it| it.id() != centre.id()) {
            return Err(advice());
        }
        let orbits = body.conic_around(centre).zip(target.conic_around(centre));
        Ok((body.id(), orbits.ok_or_else(advice)?.into()))
    }

    fn span_rows(&mut self, ui: &mut Ui, form: &mut Form, orbit: &Conic, to: &Conic) -> [f64; 3] {
        let spans = self.spans.get_or_insert_with(|| first_spans(orbit, to));
        let rows = [
            ("Leave within", "The latest departure to try, from now."),
            ("Shortest flight", "The least flight time to try."),
            ("Longest flight", "The most flight time to try."),
        ];
        field::grid(ui, "spans", |ui| {
            for (span, (name, help)) in spans.iter_mut().zip(rows) {
                if let Some(seconds) = form.size(ui, name, Quantity::Time, *span, help) {
                    (*span, self.plot) = (seconds, None);
                }
            }
        });
        *spans
    }

    /// Describes the picked transfer, and returns its manoeuvres unless the user plans them.
    fn offer(
        &mut self,
        ui: &mut Ui,
        sky: &mut InspectedSky,
        form: &Form,
        id: BodyId,
        transfer: &Transfer,
        maneuvers: Vec<Maneuver>,
    ) -> Vec<Maneuver> {
        let wait = readable::time((transfer.departure() - sky.gravity.time()).as_secs());
        let flight = readable::time((transfer.arrival() - transfer.departure()).as_secs());
        let sizes = maneuvers.iter().filter_map(|maneuver| match maneuver {
            Maneuver::Impulse { dv, .. } => {
                Some(form.text(Quantity::Speed, dv.components().length()))
            }
            _ => None,
        });
        ui.strong(format!("Leave in {wait}, fly {flight}: {}", Vec::from_iter(sizes).join(" + ")));
        let target = self.target.and_then(|id| sky.gravity.body(id));
        if target.is_some_and(|target| target.gm() > 0.0) {
            ui.label(
                "It aims at the target's centre and ignores its pull, so adjust it afterwards.",
            );
        }
        let mut plan = sky.body().map_or(Vec::new(), |body| body.plan().to_vec());
        if !plan.is_empty() {
            form::warning(ui, "The plot leaves out what is planned already.");
        }
        let planned = ui.horizontal(|ui| {
            let button = field::button(ui, form.live, "Plan transfer", "Add it to the plan.");
            let help = "Drop the pick, and take the least delta-v.";
            if field::button(ui, self.pick.is_some(), "Cheapest", help).clicked() {
                self.pick = None;
            }
            let help = "Leave out the impulse that matches the target's velocity.";
            ui.checkbox(&mut self.flyby, "Flyby").on_hover_text(help);
            button.clicked()
        });
        if !planned.inner {
            return maneuvers;
        }
        // One edit, so that both impulses are taken or neither.
        plan.extend(maneuvers);
        sky.gravity.send(Edit::SetPlan(id, plan));
        self.open = false;
        Vec::new()
    }
}

/// The departures and flight times of a window whose paths go through the primary, in order.
fn blocked(
    window: &LaunchWindow,
    [from, to]: [&Conic; 2],
    now: WorldTime,
    radius: f64,
) -> Vec<(WorldTime, WorldTime)> {
    let ends = Ends {
        gm: from.gm(),
        from: &|seconds| from.state_after(seconds),
        to: &|seconds| to.state_after(seconds),
        cost: &|_, _| 0.0,
        safe_radius: radius,
        earliest: 0.0,
    };
    let cells = window.cells().map(|cell| (cell.departure, cell.flight));
    let mut blocked = Vec::from_iter(cells.filter(|&(departure, flight)| {
        let [leave, arrive] = [departure - now, departure + flight - now].map(WorldTime::as_secs);
        ends.leg(leave, arrive, Route::default()).is_none()
    }));
    blocked.sort();
    blocked
}

/// Departures over the time in which the geometry repeats, and flights on both sides of Hohmann's.
fn first_spans(orbit: &Conic, target: &Conic) -> [f64; 3] {
    let radius = |conic: &Conic| match conic.period() {
        Some(_) => conic.elements().semi_major_axis(),
        None => conic.state().position.length(),
    };
    let (gm, near, far) = (orbit.gm(), radius(orbit), radius(target));
    let [own, other] = [near, far].map(|radius| 2.0 * hohmann_time(gm, radius, radius));
    let hohmann = hohmann_time(gm, near, far);
    [1.2 * repeat_time(own, other), 0.4 * hohmann, 1.6 * hohmann]
}
