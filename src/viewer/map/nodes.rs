//! A plan's manoeuvres on a map, each as the impulse that it stands for.

use bevy::math::{DQuat, DVec3};
use bevy_egui::egui::{
    Align2, Color32, CursorIcon, FontId, Pos2, Rect, Response, Sense, Stroke, Ui, Vec2, WidgetInfo,
    WidgetType, vec2,
};

use super::lens::Lens;
use super::picture::{Labels, Picture, REACH, SPACE, Spot};
use crate::gravity::{BodyView, OrbitalGravity};
use crate::orbit::{Aim, Maneuver, StateVector};
use crate::pilot::rocket::Rocket;
use crate::units::{Quantity, WorldTime};

/// What a point of drag adds, as a share of the speed, and how much less it adds with Shift.
const STEP: f64 = 2e-3;
const FINE: f64 = 0.03;

/// The points from a manoeuvre to its handles.
const ARM: f32 = 38.0;

const NODE: Color32 = Color32::from_rgb(110, 170, 255);

/// Each orbital axis: its two names and its colour.
const AXES: [([&str; 2], Color32); 3] = [
    (["Prograde", "Retrograde"], Color32::from_rgb(215, 235, 70)),
    (["Normal", "Anti-normal"], Color32::from_rgb(225, 110, 235)),
    (["Radial out", "Radial in"], Color32::from_rgb(80, 215, 235)),
];

#[derive(Default)]
pub struct Nodes {
    /// About when the selected manoeuvre is.
    selected: Option<WorldTime>,
    /// Its change of velocity in orbital axes while it is dragged, since the plan follows a frame later.
    held: Option<DVec3>,
}

struct Node {
    /// Its place in the plan.
    index: usize,
    time: WorldTime,
    change: Aim,
    rocket: Rocket,
    /// The seconds that the rocket has burnt before it.
    burnt: f64,
}

/// The manoeuvres that have yet to start.
fn coming(gravity: &OrbitalGravity, ship: BodyView) -> Vec<Node> {
    let (now, mut burnt, mut nodes) = (gravity.time(), 0.0, Vec::new());
    for (index, &maneuver) in ship.plan().iter().enumerate().filter(|it| it.1.start() > now) {
        let rocket = Rocket::behind(gravity.engine.view(), ship.id(), maneuver);
        let ((time, change), seconds) = rocket.impulse(burnt, maneuver);
        nodes.push(Node { index, time, change, rocket, burnt });
        burnt += seconds;
    }
    nodes
}

fn between([first, last]: [Spot; 2], share: f64) -> Spot {
    let time = first.time + WorldTime::from_secs(share * (last.time - first.time).as_secs());
    let state = StateVector::new(
        first.state.position.lerp(last.state.position, share),
        first.state.velocity,
    );
    Spot { time, place: first.place.lerp(last.place, share), state }
}

fn spot_at(picture: &Picture, time: WorldTime) -> Option<Spot> {
    let step = picture.steps().find(|step| step[1].time >= time)?;
    Some(between(
        step,
        ((time - step[0].time).as_secs() / (step[1].time - step[0].time).as_secs()).clamp(0.0, 1.0),
    ))
}

/// The spot of the path that is nearest to the pointer, and how near. Of several laps it takes the first.
fn spot_under(picture: &Picture, lens: &Lens, pointer: Pos2) -> Option<(Spot, f32)> {
    let near = picture.steps().map(|step| {
        let [from, to] = step.map(|spot| lens.place(spot.place));
        let share =
            ((pointer - from).dot(to - from) / from.distance_sq(to).max(1e-6)).clamp(0.0, 1.0);
        (between(step, share.into()), from.lerp(to, share).distance(pointer))
    });
    near.reduce(|best, next| if next.1 < best.1 - 0.3 { next } else { best })
}

impl Nodes {
    pub fn is_held(&self) -> bool {
        self.held.is_some()
    }

    fn selection(&self, nodes: Vec<Node>, now: WorldTime) -> Option<Node> {
        let time = self.selected.filter(|&time| time > now)?;
        nodes.into_iter().min_by_key(|node| (node.time - time).max(time - node.time))
    }

    /// The plan without the selected manoeuvre, if there is one.
    pub fn without_selected(
        &self,
        gravity: &OrbitalGravity,
        ship: BodyView,
    ) -> Option<Vec<Maneuver>> {
        let (node, mut plan) =
            (self.selection(coming(gravity, ship), gravity.time())?, ship.plan().to_vec());
        plan.remove(node.index);
        Some(plan)
    }

    /// Draws the manoeuvres, and returns the plan if the player has changed it.
    pub fn show(
        &mut self,
        ui: &Ui,
        map: &Response,
        (picture, lens): (&Picture, &Lens),
        may_plan: bool,
    ) -> Option<Vec<Maneuver>> {
        let (painter, now, mut plan) =
            (ui.painter_at(map.rect), picture.gravity.time(), picture.ship.plan().to_vec());
        let nodes = coming(picture.gravity, picture.ship);
        let (mut is_over_node, mut lines) = (false, Labels(&painter, Vec::new()));
        for (row, node) in (0_u16..).zip(&nodes) {
            let size = picture.text(Quantity::Speed, node.change.components().length());
            lines.add(
                map.rect.left_top() + vec2(0.0, 18.0 * f32::from(row)),
                format!("{size} in {}", picture.wait(node.time)),
                NODE,
            );
            let Some(at) = spot_at(picture, node.time).map(|spot| lens.place(spot.place)) else {
                continue;
            };
            painter.circle(at, 5.5, SPACE, Stroke::new(2.0, NODE));
            if map.hover_pos().is_some_and(|pointer| pointer.distance(at) < REACH) {
                is_over_node = true;
                self.selected = if map.clicked() { Some(node.time) } else { self.selected };
            }
        }
        if !may_plan {
            *self = Self::default();
            return None;
        }
        let under = map
            .hover_pos()
            .filter(|_| !is_over_node && !self.is_held())
            .and_then(|pointer| spot_under(picture, lens, pointer));
        if let Some((spot, _)) = under.filter(|under| under.1 < REACH) {
            painter.circle_stroke(lens.place(spot.place), 5.5, Stroke::new(1.0, NODE));
            if map.clicked() {
                self.selected = Some(spot.time);
                plan.push(Maneuver::impulse(spot.time, Aim::Orbital(DVec3::ZERO)));
                return Some(plan);
            }
        } else if map.clicked() && !is_over_node {
            self.selected = None;
        }

        let node = self.selection(nodes, now)?;
        let time = self.selected.filter(|_| self.is_held()).unwrap_or(node.time);
        let spot = spot_at(picture, time)?;
        let orbital = Aim::orbital(node.change.in_world(spot.state, DQuat::IDENTITY), spot.state)
            .components();
        let old = self.held.take().unwrap_or(if matches!(node.change, Aim::Orbital(_)) {
            node.change.components()
        } else {
            orbital
        });
        let (new_time, change) = self.handles(ui, map, (picture, lens), spot, old);
        let new_time = new_time.unwrap_or(time);
        self.selected = Some(new_time);
        let earliest = now + WorldTime::from_secs((new_time - now).as_secs() / 2.0);
        plan[node.index] =
            node.rocket.maneuver(node.burnt, (new_time, Aim::Orbital(change)), earliest);
        ((new_time, change) != (time, old)).then_some(plan)
    }

    /// Draws the handles at a spot, and returns the time and the change of velocity that they are dragged to.
    fn handles(
        &mut self,
        ui: &Ui,
        map: &Response,
        (picture, lens): (&Picture, &Lens),
        spot: Spot,
        mut change: DVec3,
    ) -> (Option<WorldTime>, DVec3) {
        let (painter, at) = (ui.painter_at(map.rect), lens.place(spot.place));
        let grip = |name: &str, at: Pos2| {
            let area = Rect::from_center_size(at, Vec2::splat(2.0 * REACH)).intersect(map.rect);
            let response = ui.interact(area, map.id.with(name), Sense::drag());
            response.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Slider, true, format!("{name} handle"))
            });
            response.on_hover_cursor(CursorIcon::Grab).on_hover_text(name)
        };
        // The normal points at the eye in the usual view, so the three lie evenly around the prograde one.
        let forward = Some(lens.direction(spot.state.velocity).normalized())
            .filter(|it| *it != Vec2::ZERO)
            .unwrap_or(Vec2::X);
        let outward = forward.rot90()
            * 1.0_f32.copysign(forward.rot90().dot(lens.direction(spot.state.position)));
        let step = STEP
            * spot.state.velocity.length()
            * if ui.input(|input| input.modifiers.shift) { FINE } else { 1.0 };
        let middle = grip("Time", at);
        let mut is_held = middle.dragged();
        for (axis, ((names, color), arm)) in
            AXES.into_iter().zip([forward, (outward + forward).normalized(), outward]).enumerate()
        {
            for (name, sign) in names.into_iter().zip([1.0_f32, -1.0]) {
                let (end, handle) = (at + arm * (sign * ARM), grip(name, at + arm * (sign * ARM)));
                painter.line_segment(
                    [at + arm * (sign * 8.0), end],
                    Stroke::new(1.0, color.gamma_multiply(0.6)),
                );
                painter.circle(
                    end,
                    if handle.hovered() || handle.dragged() { 8.5 } else { 7.0 },
                    color,
                    Stroke::NONE,
                );
                let letter = &["P", "N", "R"][axis];
                let text = if sign > 0.0 { letter } else { "−" };
                painter.text(end, Align2::CENTER_CENTER, text, FontId::proportional(11.0), SPACE);
                change[axis] += step * f64::from(handle.drag_delta().dot(arm));
                is_held |= handle.dragged();
            }
        }
        self.held = is_held.then_some(change);
        let pointer = middle.interact_pointer_pos().filter(|_| middle.drag_delta() != Vec2::ZERO);
        let time = pointer
            .and_then(|pointer| spot_under(picture, lens, pointer))
            .map(|under| under.0.time);
        (time.filter(|&time| time > picture.gravity.time()), change)
    }
}
