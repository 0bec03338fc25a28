//! A map of one craft's future, on which a player plans manoeuvres.

mod lens;
mod nodes;
mod picture;

use core::fmt;

use bevy_egui::egui::{Align, Button, Layout, Response, Sense, Ui, WidgetInfo, WidgetType};

use self::{lens::Lens, nodes::Nodes, picture::Picture};
use crate::clock::{Clock, TimeScale};
use crate::engine::{BodyId, Edit, Errand};
use crate::gravity::{BodyRef, BodyView, OrbitalGravity};
use crate::orbit::Maneuver;
use crate::pilot::chart::Chart;
use crate::units::WorldTime;

/// The real seconds that a chart stands while only time passes.
const PATIENCE: f64 = 0.25;

/// The real seconds that a warp to the next manoeuvre takes.
const WARP_SECONDS: f64 = 2.0;

/// An egui map of a craft's path, with a colour for each sphere of influence, the altitudes of its
/// apsides, and the place of a target at closest approach.
///
/// A click on the path plans a manoeuvre there. Dragging its handles sizes it, more finely with
/// Shift, and dragging its middle moves it along the path. A vessel gets firings of its own engines,
/// and any other craft impulses. A click on a body makes that the target. The wheel zooms, a drag
/// pans, and a drag with the right button tilts. While an autopilot flies the craft, its plan is
/// only shown.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_egui::{EguiContexts, egui};
/// # use bevy_orrery::{prelude::*, viewer::FlightMap};
/// fn map(mut map: Local<FlightMap>, mut contexts: EguiContexts, mut gravity: ResMut<OrbitalGravity>, mut clock: ResMut<Clock>) -> Result {
///     let ship = gravity.find("Ship").ok_or("no ship")?.id();
///     egui::Window::new("Map").show(contexts.ctx_mut()?, |ui| map.show(ui, &mut gravity, &mut clock, ship));
///     Ok(())
/// }
/// ```
#[derive(Default)]
pub struct FlightMap {
    target: Option<BodyRef>,
    /// The craft, and the restores by then.
    subject: Option<(BodyId, u64)>,
    chart: Chart,
    task: Option<Errand<Chart>>,
    /// The edits and the target, the world time and the real time at which a chart was last begun.
    asked: Option<((u64, Option<BodyId>), WorldTime, f64)>,
    lens: Lens,
    nodes: Nodes,
    /// Where a warp ends, and the time scale to go on with.
    warp: Option<(WorldTime, TimeScale)>,
}

/// What the player has asked for on a map.
pub(crate) enum Request {
    Plan(BodyId, Vec<Maneuver>),
    WarpTo(WorldTime),
    /// The warp has arrived.
    GoOn(TimeScale),
}

impl fmt::Debug for FlightMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlightMap").field("target", &self.target).finish_non_exhaustive()
    }
}

impl FlightMap {
    /// The body whose closest approach is shown.
    pub fn target(&self) -> Option<BodyRef> {
        self.target
    }

    /// Shows the closest approach to a body, or to none.
    pub fn set_target(&mut self, target: Option<impl Into<BodyRef>>) {
        self.target = target.map(Into::into);
    }

    /// Draws the map of a craft in all of the available space, and queues what the player changes.
    ///
    /// Its button to warp to the next manoeuvre has the clock pause there. If the map is still shown
    /// by then, it resumes the clock at the time scale that it had.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        gravity: &mut OrbitalGravity,
        clock: &mut Clock,
        ship: impl Into<BodyRef>,
    ) -> Response {
        let (response, request) = self.draw(ui, gravity, ship.into(), true);
        request.into_iter().for_each(|request| self.grant(request, gravity, clock));
        response
    }

    pub(crate) fn grant(
        &mut self,
        request: Request,
        gravity: &mut OrbitalGravity,
        clock: &mut Clock,
    ) {
        match request {
            Request::Plan(ship, plan) => return gravity.send(Edit::SetPlan(ship, plan)),
            Request::WarpTo(time) => {
                self.warp = Some((time, self.warp.map_or(clock.time_scale(), |warp| warp.1)));
                let warp =
                    ((time - gravity.time()).as_secs() / WARP_SECONDS).max(clock.asked_warp());
                clock.set_time_scale(TimeScale::World(warp)).ok();
                clock.pause_at(time);
            }
            Request::GoOn(scale) => _ = clock.set_time_scale(scale),
        }
        clock.resume();
    }

    pub(crate) fn draw(
        &mut self,
        ui: &mut Ui,
        gravity: &OrbitalGravity,
        ship: BodyRef,
        is_live: bool,
    ) -> (Response, Option<Request>) {
        let Some(ship) = gravity.body(ship) else {
            return (ui.label("There is no such craft."), None);
        };
        let subject = Some((ship.id(), gravity.restores));
        if self.subject != subject {
            *self = Self { subject, target: self.target, ..Self::default() };
        }
        let target = self.target.and_then(|target| gravity.body(target));
        self.refresh(gravity, ship.id(), target.map(BodyView::id), ui.input(|input| input.time));
        let may_plan = is_live && ship.tasks().is_empty();
        let mut request =
            ui.horizontal(|ui| self.buttons(ui, gravity, ship, [is_live, may_plan])).inner;

        let (response, painter) = ui
            .allocate_painter(ui.available_size().max([160.0; 2].into()), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Map"));
        painter.rect_filled(response.rect, 3.0, picture::SPACE);
        let Some(picture) = Picture::new(gravity, &self.chart, ship, target) else {
            let is_first = self.task.is_some() && ship.readings().is_none_or(|it| !it.is_landed);
            picture::caption(
                &painter,
                response.rect.center(),
                if is_first { "Charting…" } else { "It is not in flight." },
            );
            return (response, request);
        };
        self.lens.follow(
            ui,
            &response,
            (picture.focus, picture.normal(), picture.places()),
            self.nodes.is_held(),
        );
        picture.paint(&painter, &self.lens);
        let clicked = response.interact_pointer_pos().filter(|_| response.clicked());
        let plan = self.nodes.show(ui, &response, (&picture, &self.lens), may_plan);
        if let Some(body) =
            clicked.filter(|_| plan.is_none()).and_then(|at| picture.body_at(at, &self.lens))
        {
            self.set_target(Some(body).filter(|&body| Some(body) != target.map(BodyView::id)));
        }
        request = plan.map(|plan| Request::Plan(ship.id(), plan)).or(request);
        (response, request)
    }

    fn buttons(
        &mut self,
        ui: &mut Ui,
        gravity: &OrbitalGravity,
        ship: BodyView,
        [is_live, may_plan]: [bool; 2],
    ) -> Option<Request> {
        let now = gravity.time();
        let mut request = self
            .warp
            .take_if(|warp| warp.0 <= now)
            .filter(|warp| warp.0 == now)
            .map(|warp| Request::GoOn(warp.1));
        let next = ship.plan().iter().map(Maneuver::start).find(|&start| start > now);
        if ui
            .add_enabled(is_live && next.is_some(), Button::new("Warp to next"))
            .on_hover_text("Speed up until the next manoeuvre.")
            .clicked()
        {
            request = next.map(Request::WarpTo);
        }
        let rest = self.nodes.without_selected(gravity, ship).filter(|_| may_plan);
        if ui
            .add_enabled(rest.is_some(), Button::new("Remove"))
            .on_hover_text("Cancel the selected manoeuvre.")
            .clicked()
        {
            (request, self.nodes) =
                (rest.map(|plan| Request::Plan(ship.id(), plan)), Nodes::default());
        }
        if ui.button("Fit").on_hover_text("Show the whole path, from above.").clicked() {
            self.lens = Lens::default();
        }
        let hint = if may_plan {
            "Click the path to plan, or a body to target it."
        } else {
            "The plan is only shown."
        };
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.add(bevy_egui::egui::Label::new(hint).truncate())
        });
        request
    }

    /// Takes the chart if it has come, and begins another if that is out of date.
    fn refresh(
        &mut self,
        gravity: &OrbitalGravity,
        ship: BodyId,
        target: Option<BodyId>,
        real_time: f64,
    ) {
        if let Some(chart) = Errand::collect(&mut self.task) {
            self.chart = chart;
        }
        let question = (gravity.edits.count(), target);
        let is_due = self.asked.is_none_or(|(old, time, at)| {
            let is_used_up = self.chart.is_half_flown(gravity.time());
            old != question
                || (time != gravity.time() && (real_time - at >= PATIENCE || is_used_up))
        });
        if is_due && self.task.is_none() {
            self.asked = Some((question, gravity.time(), real_time));
            self.task = Some(Errand::spawn(Chart::begin(&gravity.engine, ship, target)));
        }
    }
}
