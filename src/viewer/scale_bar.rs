//! A bar of a round length, in the lower left corner.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Stroke, vec2};

use super::labels::{MainContext, Overlay};
use crate::gravity::OrbitalGravity;
use crate::scene::{MainView, View};
use crate::units::{Quantity, readable};

/// The longest bar, in points.
const LONGEST: f64 = 160.0;

/// The largest of 1, 2 or 5 times a power of ten that is not above a number.
fn round_down(number: f64) -> f64 {
    let power = libm::exp10(libm::log10(number).floor());
    [5.0, 2.0].into_iter().find(|digit| digit * power <= number).unwrap_or(1.0) * power
}

pub(super) fn paint(
    mut context: MainContext,
    camera: Single<(&Overlay, &Camera, &GlobalTransform)>,
    view: Single<&View, With<MainView>>,
    gravity: Res<OrbitalGravity>,
) {
    let (context, (overlay, camera, eye)) = (&*context.get_mut(), *camera);
    let Some(size) = camera.logical_viewport_size().filter(|_| overlay.scale_bar) else { return };
    let focal_length = camera.clip_from_view().y_axis.y * size.y / context.zoom_factor() / 2.0;
    let per_point = f64::from(eye.translation().length() / focal_length) / view.scale();
    let (unit, most) = readable::unit_for(Quantity::Length, LONGEST * per_point, gravity.units());
    if !(most.is_finite() && most > 0.0) {
        return;
    }
    let count = round_down(most);
    let start = context.content_rect().left_bottom() + vec2(16.0, -16.0);
    let end = start + vec2((LONGEST * count / most) as f32, 0.0);
    let (painter, tick) = (context.layer_painter(egui::LayerId::background()), vec2(0.0, -5.0));
    // A bright planet may be behind it.
    let backing = egui::Rect::from_min_max(start + vec2(-6.0, -24.0), end + vec2(6.0, 6.0));
    painter.rect_filled(backing, 4.0, Color32::from_black_alpha(140));
    painter.line(vec![start + tick, start, end, end + tick], Stroke::new(1.5, Color32::LIGHT_GRAY));
    let (text, font) = (format!("{} {unit}", readable::number(count)), FontId::proportional(13.0));
    painter.text(start + vec2(6.0, -4.0), Align2::LEFT_BOTTOM, text, font, Color32::LIGHT_GRAY);
}

#[cfg(test)]
mod tests {
    #[test]
    fn lengths_are_rounded_down_to_one_two_or_five() {
        assert_eq!(
            [1.0, 19.0, 20.0, 499.0, 9999.0].map(super::round_down),
            [1.0, 10.0, 20.0, 200.0, 5000.0]
        );
    }
}
