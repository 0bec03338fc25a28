//! Where on the screen a map has each place.

use bevy::math::{DQuat, DVec2, DVec3};
use bevy_egui::egui::{PointerButton, Pos2, Response, Ui, Vec2, vec2};

use crate::engine::BodyId;
use crate::gravity::BodyView;
use crate::orbit::rotation;

/// The share of the map that the path fills.
const FILL: f64 = 0.72;

/// The e-folds of zoom and the radians of tilt for a point that the wheel or the pointer moves.
const PER_POINT: f64 = 0.006;

/// Nothing is drawn further off than this many points, where `f32` still places a line well.
const FARTHEST: f64 = 1e6;

/// A parallel projection of places relative to the focus. It fits the path until the player moves it.
#[derive(Default)]
pub struct Lens {
    focus: Option<BodyId>,
    /// From world axes to right, up and toward the eye.
    turn: DQuat,
    /// The place in the middle, in those axes, and the points for a unit of length.
    middle: DVec2,
    pub zoom: f64,
    centre: Pos2,
    is_moved: bool,
}

impl Lens {
    pub fn direction(&self, world: DVec3) -> Vec2 {
        let turned = (self.turn * world.normalize_or_zero()).as_vec3();
        vec2(turned.x, -turned.y)
    }

    pub fn place(&self, world: DVec3) -> Pos2 {
        let offset =
            (((self.turn * world).truncate() - self.middle) * self.zoom).clamp_length_max(FARTHEST);
        self.centre + vec2(offset.x as f32, -offset.y as f32)
    }

    /// Follows the pointer, or else fits the places around a focus, seen along a normal, unless it is to keep still.
    pub fn follow(
        &mut self,
        ui: &Ui,
        response: &Response,
        (focus, normal, places): (BodyView, DVec3, impl Iterator<Item = DVec3>),
        keeps_still: bool,
    ) {
        let flat = |points: Vec2| DVec2::new(points.x.into(), (-points.y).into());
        self.centre = response.rect.center();
        if self.focus != Some(focus.id()) && (!keeps_still || self.focus.is_none()) {
            let normal = normal * 1.0_f64.copysign(normal.z);
            let turn = DQuat::from_vec4(normal.cross(DVec3::Z).extend(1.0 + normal.z)).normalize();
            *self = Self { focus: Some(focus.id()), turn, centre: self.centre, ..Self::default() };
        }
        if !self.is_moved && (!keeps_still || self.zoom == 0.0) {
            let globe = DVec2::splat(focus.radius());
            let places = places.map(|place| (self.turn * place).truncate());
            let (low, high) =
                places.fold((-globe, globe), |(low, high), it| (low.min(it), high.max(it)));
            let zoom = FILL * (flat(response.rect.size()).abs() / (high - low)).min_element();
            (self.middle, self.zoom) =
                ((low + high) / 2.0, if zoom.is_normal() { zoom } else { 1.0 });
        }
        let drag = flat(response.drag_delta());
        if response.dragged_by(PointerButton::Primary) {
            (self.middle, self.is_moved) = (self.middle - drag / self.zoom, true);
        } else if response.dragged() {
            self.turn = (rotation(drag.perp().extend(0.0) * PER_POINT) * self.turn).normalize();
        }
        if let Some(pointer) = response.hover_pos() {
            let scroll = ui.input_mut(|input| core::mem::take(&mut input.smooth_scroll_delta).y);
            let (zoom, aside) =
                (self.zoom * libm::exp(PER_POINT * f64::from(scroll)), flat(pointer - self.centre));
            if scroll != 0.0 && zoom.is_normal() {
                self.middle += aside / self.zoom - aside / zoom;
                (self.zoom, self.is_moved) = (zoom, true);
            }
        }
    }
}
