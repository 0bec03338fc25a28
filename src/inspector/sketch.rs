//! A path around a body, as a small drawing in a panel and as a line in the scene.

use bevy::math::{DVec2, DVec3};
use bevy_egui::egui::{Color32, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, WidgetType, vec2};

use crate::engine::{BodyId, EventKind};
use crate::gravity::BodyView;
use crate::orbit::Conic;
use crate::prediction::Prediction;
use crate::units::WorldTime;

/// The segments on each side of the body. None then spans over 2° of a circle.
const SEGMENTS: i32 = 96;
const MARGIN: f32 = 8.0;
pub(super) const PATH: Color32 = Color32::from_rgb(90, 220, 200);
const MARK: Color32 = Color32::from_rgb(255, 170, 60);

#[derive(Clone)]
pub(super) struct Sketch {
    /// The body that the points are relative to, if any.
    #[cfg_attr(not(feature = "gizmos"), expect(dead_code))]
    pub centre: Option<BodyId>,
    radius: f64,
    pub points: Vec<DVec3>,
    pub body: DVec3,
    marks: Vec<DVec3>,
    /// The direction that a panel sees it from.
    normal: DVec3,
}

impl Sketch {
    /// An orbit, seen from +Z so that its tilt and its node show.
    pub fn of_conic(conic: &Conic, centre: BodyView) -> Self {
        let body = conic.state().position;
        let point = |n| body + conic.offset_along(f64::from(n) / f64::from(SEGMENTS));
        let points = (-SEGMENTS..=SEGMENTS).map(point).collect();
        let (centre, radius) = (Some(centre.id()), centre.radius());
        Self { centre, radius, points, body, marks: Vec::new(), normal: DVec3::Z }
    }

    /// A circle around a body, with a dot that has gone round it this many times.
    pub fn of_ring(centre: BodyView, radius: f64, turns: f64) -> Self {
        let point = |turns: f64| {
            let (sin, cos) = libm::sincos(core::f64::consts::TAU * turns);
            DVec3::new(cos, sin, 0.0) * radius
        };
        let points =
            (0..=2 * SEGMENTS).map(|n| point(f64::from(n) / f64::from(2 * SEGMENTS))).collect();
        let (centre, radius) = (Some(centre.id()), centre.radius());
        Self { centre, radius, points, body: point(turns), marks: Vec::new(), normal: DVec3::Z }
    }

    /// What is left of a prediction, seen square on to the orbit that it starts with.
    pub fn of_prediction(path: &Prediction, radius: f64, now: WorldTime) -> Option<Self> {
        let start = path.at(now.max(path.start()))?.state;
        let ahead = path.points().iter().filter(|point| point.time > now);
        let points = [start.position].into_iter().chain(ahead.map(|point| point.state.position));
        let marks = (path.events().iter())
            .filter(|event| matches!(event.kind(), EventKind::Impulse | EventKind::BurnStart))
            .filter(|event| event.time() >= now)
            .filter_map(|event| Some(path.at(event.time())?.state.position));
        let normal = start.position.cross(start.velocity).normalize_or(DVec3::Z);
        Some(Self {
            centre: path.frame(),
            radius,
            points: points.collect(),
            body: start.position,
            marks: marks.collect(),
            normal: normal * 1.0_f64.copysign(normal.z),
        })
    }

    pub fn show(&self, ui: &mut Ui, size: Vec2) {
        let (response, painter) = ui.allocate_painter(size, Sense::hover());
        let area = response.rect;
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Sketch of the path"));
        painter.rect_filled(area, 3.0, ui.visuals().extreme_bg_color);

        let right = DVec3::X.reject_from_normalized(self.normal).normalize_or(DVec3::Y);
        let flat = |point: DVec3| DVec2::new(point.dot(right), point.dot(right.cross(self.normal)));
        let centre = (DVec2::splat(-self.radius), DVec2::splat(self.radius));
        let (low, high) = (self.points.iter().map(|&point| flat(point)))
            .fold(centre, |(low, high), point| (low.min(point), high.max(point)));
        let room = DVec2::new(size.x.into(), size.y.into()) - 2.0 * f64::from(MARGIN);
        let zoom = (room / (high - low)).min_element();
        if !zoom.is_normal() {
            return;
        }
        let place = |point: DVec3| {
            let offset = ((flat(point) - (low + high) / 2.0) * zoom).as_vec2();
            area.center() + vec2(offset.x, offset.y)
        };
        let radius = ((self.radius * zoom) as f32).max(2.5);
        painter.circle_filled(place(DVec3::ZERO), radius, Color32::from_gray(110));
        let mut line: Vec<_> = self.points.iter().map(|&point| place(point)).collect();
        line.dedup_by(|next, kept| next.distance_sq(*kept) < 1.0);
        painter.add(Shape::line(line, Stroke::new(1.2, PATH)));
        for &mark in &self.marks {
            painter.circle_filled(place(mark), 3.0, MARK);
        }
        painter.circle_filled(place(self.body), 3.0, Color32::WHITE);
    }
}
