//! The bodies, the path and the marks of a map.

use bevy::math::DVec3;
use bevy_egui::egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};

use super::lens::Lens;
use crate::engine::{BodyId, EventKind};
use crate::gravity::{BodyView, OrbitalGravity};
use crate::orbit::StateVector;
use crate::pilot::chart::{Chart, Patch};
use crate::units::{Quantity, WorldTime, readable};

pub const SPACE: Color32 = Color32::from_rgb(8, 10, 20);

/// One for each sphere of influence, in the order of their bodies.
const COLORS: [Color32; 5] = [
    Color32::from_rgb(90, 220, 200),
    Color32::from_rgb(255, 170, 60),
    Color32::from_rgb(200, 140, 255),
    Color32::from_rgb(150, 220, 90),
    Color32::from_rgb(255, 120, 150),
];

/// Only this many attracting bodies are looked through for the moons of the focus.
const MOST_BODIES: usize = 256;

/// The points within which the pointer is on something.
pub const REACH: f32 = 9.0;

/// One moment of the path.
#[derive(Clone, Copy)]
pub struct Spot {
    pub time: WorldTime,
    /// Relative to the focus.
    pub place: DVec3,
    /// Relative to its primary then.
    pub state: StateVector,
}

/// A chart as it stands now, around the outermost of its primaries.
pub struct Picture<'a> {
    pub gravity: &'a OrbitalGravity,
    pub ship: BodyView<'a>,
    pub focus: BodyView<'a>,
    chart: &'a Chart,
    target: Option<BodyView<'a>>,
    /// Those that go round the focus.
    bodies: Vec<BodyView<'a>>,
}

pub fn caption(painter: &Painter, at: Pos2, text: &str) {
    painter.text(at, Align2::CENTER_CENTER, text, FontId::proportional(14.0), Color32::GRAY);
}

/// Writes texts beside their places, as far as there is room.
pub struct Labels<'a>(pub &'a Painter, pub Vec<Rect>);

impl Labels<'_> {
    pub fn add(&mut self, at: Pos2, text: String, color: Color32) {
        let (text, bounds) =
            (self.0.layout_no_wrap(text, FontId::proportional(12.0), color), self.0.clip_rect());
        let corners =
            [Align2::LEFT_BOTTOM, Align2::LEFT_TOP, Align2::RIGHT_BOTTOM, Align2::RIGHT_TOP];
        let areas = corners
            .map(|corner| corner.anchor_size(at - corner.to_sign() * vec2(8.0, 5.0), text.size()));
        let is_free = |area: &Rect| {
            bounds.contains_rect(*area) && self.1.iter().all(|other| !other.intersects(*area))
        };
        if let Some(area) = areas.into_iter().find(is_free) {
            self.0.rect_filled(area.expand(1.5), 2.0, SPACE.gamma_multiply(0.75));
            self.0.galley(area.min, text, color);
            self.1.push(area.expand(2.0));
        }
    }
}

impl<'a> Picture<'a> {
    pub fn new(
        gravity: &'a OrbitalGravity,
        chart: &'a Chart,
        ship: BodyView<'a>,
        target: Option<BodyView<'a>>,
    ) -> Option<Self> {
        let focus =
            gravity.body(chart.patches.iter().min_by_key(|patch| patch.origins.len())?.primary)?;
        let attractors = gravity.bodies().filter(|body| body.gm() > 0.0).take(MOST_BODIES);
        let others = attractors.chain(target.filter(|target| target.gm() == 0.0));
        let bodies =
            others.filter(|body| body.primary().is_some_and(|it| it.id() == focus.id())).collect();
        Some(Self { gravity, ship, focus, chart, target, bodies })
    }

    fn offset(&self, body: BodyId) -> DVec3 {
        self.gravity
            .body(body)
            .and_then(|it| it.relative_to(self.focus))
            .unwrap_or_default()
            .position
    }

    /// Where a patch's primary is drawn: where it is now for the first, and else where it will be.
    fn origin(&self, patch: &Patch) -> DVec3 {
        let then = patch.origins.iter().find(|it| it.0 == self.focus.id());
        then.filter(|_| patch.points[0].0 > self.gravity.time())
            .map_or(self.offset(patch.primary), |it| it.1)
    }

    fn color(&self, body: BodyId) -> Color32 {
        let attractors = self.gravity.bodies().filter(|it| it.gm() > 0.0).take(MOST_BODIES);
        COLORS[attractors.take_while(|it| it.id() != body).count() % COLORS.len()]
    }

    /// The spots of a patch that are still to come, after the craft's present one if it is on that patch.
    fn ahead(&self, patch: &'a Patch) -> impl Iterator<Item = Spot> {
        let (origin, now) = (self.origin(patch), self.gravity.time());
        let coming = &patch.points[patch.points.partition_point(|point| point.0 <= now)..];
        let present = self
            .ship
            .relative_to(patch.primary)
            .filter(|_| !coming.is_empty() && patch.points[0].0 <= now);
        let points = present.map(|state| (now, state)).into_iter().chain(coming.iter().copied());
        points.map(move |(time, state)| Spot { time, place: origin + state.position, state })
    }

    /// The path as pairs of neighbouring spots, in order of time.
    pub fn steps(&self) -> impl Iterator<Item = [Spot; 2]> {
        self.chart
            .patches
            .iter()
            .flat_map(|patch| self.ahead(patch).zip(self.ahead(patch).skip(1)).map(Into::into))
    }

    pub fn places(&self) -> impl Iterator<Item = DVec3> {
        self.steps().map(|step| step[1].place).chain([self.offset(self.ship.id())])
    }

    /// That of the first orbit around the focus.
    pub fn normal(&self) -> DVec3 {
        let patch = self.chart.patches.iter().find(|patch| patch.primary == self.focus.id());
        patch.map_or(DVec3::Z, |it| {
            it.points[0].1.position.cross(it.points[0].1.velocity).normalize_or(DVec3::Z)
        })
    }

    pub fn body_at(&self, pointer: Pos2, lens: &Lens) -> Option<BodyId> {
        let gap = |body: &BodyView| {
            lens.place(self.offset(body.id())).distance(pointer)
                - (body.radius() * lens.zoom) as f32
        };
        self.bodies.iter().find(|body| gap(body) < REACH).map(|body| body.id())
    }

    pub fn text(&self, kind: Quantity, value: f64) -> String {
        readable::quantity(kind, value, self.gravity.units())
    }

    pub fn wait(&self, time: WorldTime) -> String {
        readable::time((time - self.gravity.time()).as_secs())
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens) {
        let points = |length: f64| ((length * lens.zoom) as f32).min(1e5);
        let ring = |at: Pos2, radius: f32, fill: Color32, stroke: Stroke| {
            let corner = |n: u8| {
                at + radius
                    * bevy_egui::egui::Vec2::angled(f32::from(n) * core::f32::consts::TAU / 180.0)
            };
            let shape = if radius < 40.0 {
                Shape::circle_filled(at, radius, fill)
            } else {
                Shape::convex_polygon((0..180).map(corner).collect(), fill, Stroke::NONE)
            };
            painter.add(shape);
            painter.circle_stroke(at, radius, stroke);
        };
        let globe = |body: BodyView, place: DVec3, strength: f32| {
            let (at, color) = (lens.place(place), self.color(body.id()));
            if let Some(sphere) = body.sphere_of_influence() {
                ring(
                    at,
                    points(sphere),
                    color.gamma_multiply(0.03 * strength),
                    Stroke::new(1.0, color.gamma_multiply(0.25 * strength)),
                );
            }
            ring(
                at,
                points(body.radius()).max(3.0),
                SPACE.lerp_to_gamma(color, 0.4 * strength),
                Stroke::NONE,
            );
        };
        let line = |places: &mut dyn Iterator<Item = DVec3>, stroke: Stroke| {
            let mut line = Vec::from_iter(places.map(|place| lens.place(place)));
            line.dedup_by(|next, kept| next.distance_sq(*kept) < 0.5);
            painter.add(Shape::line(line, stroke));
        };
        globe(self.focus, DVec3::ZERO, 1.0);
        for &body in &self.bodies {
            let place = self.offset(body.id());
            if let Some(conic) = body.conic_around(self.focus) {
                line(
                    &mut (-96..=96).map(|n| place + conic.offset_along(f64::from(n) / 96.0)),
                    Stroke::new(1.0, Color32::from_gray(55)),
                );
            }
            globe(body, place, 1.0);
        }
        let mut labels = Labels(painter, Vec::new());
        for patch in &self.chart.patches {
            if let Some(primary) = self
                .gravity
                .body(patch.primary)
                .filter(|it| self.origin(patch) != self.offset(it.id()))
            {
                globe(primary, self.origin(patch), 0.7);
            }
            line(
                &mut self.ahead(patch).map(|spot| spot.place),
                Stroke::new(1.6, self.color(patch.primary)),
            );
        }
        // The last marks are those that a change of the plan moves, so they get the room first.
        self.chart.patches.iter().rev().for_each(|patch| self.mark(patch, lens, &mut labels));
        if let Some((approach, target)) =
            self.chart.approach.zip(self.target).filter(|it| it.0.time > self.gravity.time())
            && self.chart.patches[approach.patch].primary != target.id()
        {
            let ends = approach
                .places
                .map(|place| lens.place(self.origin(&self.chart.patches[approach.patch]) + place));
            painter.extend(Shape::dashed_line(
                &ends.map(|end| painter.clip_rect().expand(2e3).clamp(end)),
                Stroke::new(1.0, Color32::GOLD),
                4.0,
                4.0,
            ));
            painter.circle_stroke(
                ends[1],
                points(target.radius()).max(4.0),
                Stroke::new(1.5, Color32::GOLD),
            );
            let gap = self.text(Quantity::Length, approach.places[0].distance(approach.places[1]));
            labels.add(
                ends[1],
                format!("{} in {}, {gap} away", target.name(), self.wait(approach.time)),
                Color32::GOLD,
            );
        }
        for body in self.bodies.iter().chain([&self.focus]) {
            let is_target = self.target.is_some_and(|target| target.id() == body.id());
            labels.add(
                lens.place(self.offset(body.id())),
                body.name().into(),
                if is_target { Color32::GOLD } else { Color32::GRAY },
            );
        }
        painter.circle(
            lens.place(self.offset(self.ship.id())),
            4.0,
            Color32::WHITE,
            Stroke::new(1.0, SPACE),
        );
    }

    /// Marks a patch's last periapsis, apoapsis and impact.
    fn mark(&self, patch: &Patch, lens: &Lens, labels: &mut Labels) {
        let radius = self.gravity.body(patch.primary).map_or(0.0, BodyView::radius);
        for (kind, name) in [
            (EventKind::Impact, "Impact"),
            (EventKind::Periapsis, "Periapsis"),
            (EventKind::Apoapsis, "Apoapsis"),
        ] {
            let Some(event) =
                patch.marks.iter().rfind(|it| it.kind == kind && it.time > self.gravity.time())
            else {
                continue;
            };
            let (at, is_impact) =
                (lens.place(self.origin(patch) + event.state.position), kind == EventKind::Impact);
            let color = if is_impact { Color32::LIGHT_RED } else { self.color(patch.primary) };
            let altitude = self.text(Quantity::Length, event.state.position.length() - radius);
            labels.0.circle_filled(at, 3.0, color);
            labels.add(
                at,
                if is_impact {
                    format!("{name} in {}", self.wait(event.time))
                } else {
                    format!("{name} {altitude}")
                },
                color,
            );
        }
    }
}
