//! Where the orbit camera is, and which way it looks.

use bevy::prelude::*;
use bevy_egui::egui;

use super::BodyClicked;
use super::zoom::{self, DISTANCE, Zoom, ease};
use crate::gravity::OrbitalGravity;
use crate::scene::{FloatingOrigin, MainView, OriginShifted, Starlight, View};

/// The radians of turn, and the e-folds of zoom, for a point that the pointer or the wheel moves.
const TURN_PER_POINT: f32 = 0.005;
const ZOOM_PER_POINT: f32 = 0.008;
const STEEPEST: f32 = 1.55;
/// A flight ends this many radians to the side of the light, where a body shows its shape.
const OFF_NOON: f32 = 0.5;
/// A focus within this many radii of its primary has that body below it.
const LOW_ORBIT: f64 = 2.0;

/// A 3D camera that turns around the main view's [focus](View::focus), and zooms smoothly from a
/// whole solar system to the hull of a ship. Dragging turns it, the wheel zooms, and a click on a
/// body in its [`Overlay`](super::Overlay) flies there.
///
/// It stays 40 scene units from the focus and zooms by changing the scene scale, so the numbers
/// near it are small at any zoom. Close to a planet it turns with the ground, and close to a body
/// in low orbit it keeps the planet below. It needs the [`OrreryViewerPlugin`](super::OrreryViewerPlugin).
#[derive(Component, Debug)]
#[require(FloatingOrigin)]
pub struct OrbitCamera {
    zoom: Zoom,
    yaw: f32,
    pitch: f32,
    /// The axes that the angles are measured in.
    basis: Quat,
    /// What is left of the way from the last focus to this one.
    glide: Vec3,
    /// The focus and its rotation in the last frame.
    focus: Option<(Entity, Quat)>,
    /// Whether the buttons that are down were pressed over the scene.
    held: bool,
}

impl Default for OrbitCamera {
    fn default() -> Self {
        let (zoom, basis, glide, focus, held) = default();
        Self { zoom, yaw: 0.0, pitch: 0.6, basis, glide, focus, held }
    }
}

impl OrbitCamera {
    /// Flies to a body, first backing away until it is in reach.
    ///
    /// It ends `distance` world units from the centre, but never under the ground. With `None` it ends
    /// where the body fills the view or, for a body with no radius, where its surroundings show.
    /// It arrives on the side of an attracting body that a [`Starlight`] lights.
    pub fn fly_to(&mut self, body: Entity, distance: impl Into<Option<f64>>) {
        self.zoom.fly_to(body, distance.into());
    }

    /// Whether it is on its way to a body.
    pub fn is_flying(&self) -> bool {
        self.zoom.goal().is_some()
    }

    /// Multiplies its height above the focus by a factor, over the next moments. This ends a flight.
    pub fn zoom_by(&mut self, factor: f32) {
        self.zoom.add(ops::ln(factor));
    }

    /// Its distance from the focus in world units.
    pub fn distance(&self, view: &View) -> f64 {
        f64::from(DISTANCE) / view.scale()
    }

    /// Its yaw and its pitch above the focus, in radians.
    pub fn angles(&self) -> (f32, f32) {
        (self.yaw, self.pitch)
    }

    /// Sets its yaw and its pitch. Angles that are not finite are ignored.
    pub fn set_angles(&mut self, yaw: f32, pitch: f32) {
        if yaw.is_finite() && pitch.is_finite() {
            (self.yaw, self.pitch) = (yaw, pitch.clamp(-STEEPEST, STEEPEST));
        }
    }

    /// Follows the pointer of an egui context, as the plugin has it do for the primary one.
    ///
    /// A drag that starts over a panel never turns it, wherever that drag goes.
    pub fn read_pointer(&mut self, context: &egui::Context) {
        let free = !context.is_pointer_over_egui() && !context.egui_is_using_pointer();
        let (pointer, scroll, pinch) = context.input(|input| {
            (input.pointer.clone(), input.smooth_scroll_delta(), input.zoom_delta())
        });
        if pointer.any_pressed() {
            // In a slow frame the pointer may have left the panel already.
            let layer = pointer.press_origin().and_then(|origin| context.layer_id_at(origin));
            self.held = free && layer.is_none_or(|layer| layer.order == egui::Order::Background);
        } else if self.held {
            let turn = pointer.delta() * TURN_PER_POINT * self.zoom.height().min(1.0);
            self.set_angles(self.yaw - turn.x, self.pitch + turn.y);
        }
        self.held &= pointer.any_down();
        if free {
            self.zoom.add(-scroll.y * ZOOM_PER_POINT - ops::ln(pinch));
        }
    }
}

pub(super) fn travel(
    mut camera: Single<&mut OrbitCamera>,
    mut view: Single<&mut View, With<MainView>>,
    mut clicks: MessageReader<BodyClicked>,
    gravity: Res<OrbitalGravity>,
    time: Res<Time<Real>>,
) {
    if let Some(click) = clicks.read().last() {
        camera.fly_to(click.entity, None);
    }
    zoom::travel(&mut camera.zoom, &mut view, &gravity, time.delta_secs());
}

pub(super) fn aim(
    camera: Single<(&mut OrbitCamera, &mut Transform)>,
    view: Single<(Entity, &View), With<MainView>>,
    mut shifts: MessageReader<OriginShifted>,
    gravity: Res<OrbitalGravity>,
    bodies: Query<&Transform, Without<OrbitCamera>>,
    stars: Query<Entity, With<Starlight>>,
    time: Res<Time<Real>>,
) {
    let ((camera, mut transform), (main, view)) = (camera.into_inner(), *view);
    let (camera, seconds) = (camera.into_inner(), time.delta_secs());
    let shift: Vec3 =
        shifts.read().filter(|shift| shift.view == main).map(|shift| shift.scene).sum();
    let focus = view.focus().and_then(|focus| Some((focus, bodies.get(focus).ok()?.rotation)));
    // From 0 in space to 1 on the ground.
    let landing = SmoothStepCurve.sample_clamped(1.0 - camera.zoom.height());
    let mut up = Vec3::Y;
    match (core::mem::replace(&mut camera.focus, focus), focus) {
        (Some((last, was)), Some((focus, rotation))) if last == focus => {
            camera.basis = Quat::IDENTITY.slerp(rotation * was.inverse(), landing) * camera.basis;
            up = if landing > 0.0 { rotation * up } else { up };
        }
        (Some(_), Some(_)) => {
            camera.glide = (camera.glide - shift).clamp_length_max(1.5 * DISTANCE)
        }
        _ => {}
    }
    camera.glide *= 1.0 - ease(seconds, 4.0);

    if let Some(body) =
        view.focus().filter(|&focus| camera.zoom.goal() == Some(focus) && !stars.contains(focus))
        && let Some(body) = gravity.body(body).filter(|body| body.gm() > 0.0)
        && let Some(light) = (stars.iter().filter_map(|star| gravity.body(star)?.relative_to(body)))
            .map(|state| state.position)
            .min_by(|a, b| a.length().total_cmp(&b.length()))
    {
        let light = camera.basis.inverse() * view.direction_to_scene(light.normalize_or_zero());
        let yaw = Vec2::from_angle(ops::atan2(light.x, light.z) + OFF_NOON);
        let share = ease(seconds, 3.0);
        let pitch = camera.pitch.lerp(ops::asin(light.y.clamp(-1.0, 1.0)) + OFF_NOON / 2.0, share);
        camera.set_angles(camera.yaw + share * Vec2::from_angle(camera.yaw).angle_to(yaw), pitch);
    }

    let mut pitch = camera.pitch;
    if let Some(body) = view.focus().and_then(|focus| gravity.body(focus))
        && let Some(primary) = body.primary()
        && let Some(distance) = body.relative_to(primary).map(|state| state.position.length())
        && distance < LOW_ORBIT * primary.radius()
        && camera.distance(view) < distance
        && let Ok(below) = bodies.get(primary.entity())
    {
        up = (-below.translation).normalize_or(up);
        // Any lower, and the planet would come between the two.
        let horizon = -ops::acos((1.02 * primary.radius() / distance).min(1.0) as f32);
        camera.pitch += (horizon - pitch).max(0.0) * ease(seconds, 8.0);
        pitch = camera.pitch;
    }
    let upright = Quat::from_rotation_arc(camera.basis * Vec3::Y, up.normalize_or(Vec3::Y));
    camera.basis = (Quat::IDENTITY.slerp(upright, ease(seconds, 3.0)) * camera.basis).normalize();

    transform.rotation = camera.basis * Quat::from_euler(EulerRot::YXZ, camera.yaw, -pitch, 0.0);
    transform.translation = camera.glide + transform.rotation * Vec3::Z * DISTANCE;
    if landing > 0.0 {
        // Near the ground, look up until the horizon is a little above the middle of the view.
        let horizon = ops::asin(1.0 / (1.0 + camera.zoom.height()));
        transform.rotate_local_x(landing * (horizon - 0.15));
    }
}
