//! A ball that shows the horizon, the compass and the velocity as the pilot would see them.

use core::f64::consts::TAU;

use bevy::math::DVec3;
use bevy_egui::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Shape, Stroke, Vec2, vec2};
use bevy_orrery::{gravity::BodyView, ship::Readings};

const RADIUS: f32 = 72.0;
const RINGS: u32 = 30;
const SPOKES: u32 = 96;

pub fn paint(painter: &Painter, centre: Pos2, ship: BodyView, readings: &Readings) -> Option<()> {
    let (planet, to_ship) = (ship.primary()?, ship.orientation().conjugate());
    let state = ship.relative_to(planet)?;
    // All of these are in the ship's axes: +X is ahead, +Y to the left and +Z overhead.
    let up = to_ship * state.position.normalize();
    let east = (to_ship * planet.orientation() * DVec3::Z)
        .cross(up)
        .normalize_or(up.any_orthonormal_vector());
    let toward = |heading: f64, pitch: f64| {
        (up.cross(east) * libm::cos(heading) + east * libm::sin(heading)) * libm::cos(pitch)
            + up * libm::sin(pitch)
    };
    let place = |it: DVec3| centre - vec2(it.y as f32, it.z as f32) * RADIUS;
    let write = |at: Pos2, text: &str, color| {
        painter.text(at, Align2::CENTER_CENTER, text, FontId::proportional(13.0), color)
    };

    painter.rect_filled(
        Align2::CENTER_CENTER.anchor_size(centre, vec2(2.0 * RADIUS + 24.0, 2.0 * RADIUS + 44.0)),
        10.0,
        Color32::from_black_alpha(200),
    );
    let mut ball = Mesh::default();
    for (ring, spoke) in (0..=RINGS).flat_map(|ring| (0..SPOKES).map(move |spoke| (ring, spoke))) {
        let (out, (sin, cos)) = (
            f64::from(ring) / f64::from(RINGS),
            libm::sincos(TAU * f64::from(spoke) / f64::from(SPOKES)),
        );
        let point = DVec3::new((1.0 - out * out).sqrt(), out * cos, out * sin);
        let sky = (0.5 + 30.0 * point.dot(up)).clamp(0.0, 1.0) as f32;
        let color =
            Color32::from_rgb(176, 112, 52).lerp_to_gamma(Color32::from_rgb(60, 150, 225), sky);
        ball.colored_vertex(
            place(point),
            Color32::BLACK.lerp_to_gamma(color, 0.45 + 0.55 * point.x as f32),
        );
        if ring > 0 {
            let [this, next] = [spoke, (spoke + 1) % SPOKES].map(|spoke| ring * SPOKES + spoke);
            ball.add_triangle(this, next, this - SPOKES);
            ball.add_triangle(next, next - SPOKES, this - SPOKES);
        }
    }
    painter.add(ball);
    let circle = |point: &dyn Fn(f64) -> DVec3, stroke: Stroke| {
        let points = Vec::from_iter((0..=72).map(|step| point(TAU * f64::from(step) / 72.0)));
        for arc in points.split(|point| point.x < 0.02) {
            painter.add(Shape::line(arc.iter().copied().map(place).collect(), stroke));
        }
    };
    let faint = Stroke::new(1.0, Color32::from_white_alpha(60));
    for step in -2..=2 {
        circle(
            &|angle| toward(angle, f64::from(step) * TAU / 12.0),
            if step == 0 { Stroke::new(2.0, Color32::WHITE) } else { faint },
        );
    }
    for (step, name) in (0..).zip(["N", "E", "S", "W"]) {
        circle(&|angle| toward(f64::from(step) * TAU / 8.0, angle), faint);
        let letters = [0.13, 0.8].map(|pitch| toward(f64::from(step) * TAU / 4.0, pitch));
        letters
            .into_iter()
            .filter(|it| it.x > 0.3)
            .for_each(|it| _ = write(place(it), name, Color32::WHITE));
    }

    let is_low = readings.altitude < 36e3;
    let velocity =
        state.velocity - if is_low { planet.spin().cross(state.position) } else { DVec3::ZERO };
    if velocity.length() > 0.5 {
        let (along, mark) =
            (to_ship * velocity.normalize(), Stroke::new(2.0, Color32::from_rgb(215, 240, 60)));
        let at = place(along * along.x.signum());
        painter.circle_stroke(at, 7.0, mark);
        // Retrograde has a cross.
        for arm in [vec2(5.0, 5.0), vec2(5.0, -5.0)].into_iter().filter(|_| along.x < 0.0) {
            painter.line_segment([at - arm, at + arm], mark);
        }
    }
    let wings = [(-24.0, 0.0), (-9.0, 0.0), (0.0, 8.0), (9.0, 0.0), (24.0, 0.0)]
        .map(|it| centre + Vec2::from(it));
    painter.add(Shape::line(wings.into(), Stroke::new(2.5, Color32::ORANGE)));
    let speed =
        format!("{} {:.0} m/s", if is_low { "Surface" } else { "Orbit" }, velocity.length());
    let angles = format!(
        "Heading {:.0}°, pitch {:.0}°",
        readings.heading.to_degrees(),
        readings.pitch.to_degrees()
    );
    write(centre - vec2(0.0, RADIUS + 11.0), &speed, Color32::WHITE);
    write(centre + vec2(0.0, RADIUS + 11.0), &angles, Color32::LIGHT_GRAY);
    Some(())
}
