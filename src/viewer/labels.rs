//! Names, a dot for each body that is too small to see, and clicks on either.

use bevy::{ecs::entity::EntityHashMap, math::DVec3, prelude::*};
use bevy_egui::egui::{self, Color32, FontId};
use bevy_egui::{EguiContext, PrimaryEguiContext};

use super::layout::{DOT, Layout};
use crate::gravity::{BodyView, OrbitalGravity};
use crate::scenario::Looks;
use crate::scene::{MainView, View};

/// The heaviest bodies that are painted at all, and the most that are named.
const MOST_DOTS: usize = 4096;
const MOST_NAMES: usize = 48;
/// How far from a dot a click still hits it, in points.
const REACH: f32 = 10.0;

pub(super) type MainContext<'w, 's> =
    Single<'w, 's, &'static mut EguiContext, With<PrimaryEguiContext>>;

/// Put it on the main view's 3D camera to paint dots, names and a scale bar over its picture.
///
/// A body has the colour of its [`Looks`]. Where names would overlap, the focus keeps its own, and
/// then the heavier body. It needs the [`OrreryViewerPlugin`](super::OrreryViewerPlugin).
#[derive(Component, Clone, Copy, Debug, Reflect)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct Overlay {
    /// Whether a body that is too small to see is a dot.
    pub dots: bool,
    /// Whether bodies are named.
    pub names: bool,
    /// Whether a bar shows a length at the distance of the scene's origin.
    pub scale_bar: bool,
}

impl Default for Overlay {
    fn default() -> Self {
        Self { dots: true, names: true, scale_bar: true }
    }
}

/// Keeps a body out of every [`Overlay`] unless it is in focus: it has no dot and no name, and
/// cannot be clicked. Use it for minor bodies while the camera is far from them.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct Unlabelled;

/// The player has clicked a body, its dot or its name in an [`Overlay`].
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BodyClicked {
    /// The body's entity.
    pub entity: Entity,
}

/// A body as the eye sees it.
struct Sight<'a> {
    body: BodyView<'a>,
    color: Color32,
    scene: Vec3,
    /// From the eye, in world space, where nothing is pulled in.
    offset: DVec3,
}

impl Sight<'_> {
    /// The tangent of its angular radius.
    fn size(&self) -> f32 {
        let sine = (self.body.radius() / self.offset.length()).min(0.999);
        (sine / (1.0 - sine * sine).sqrt()) as f32
    }

    fn hides(&self, other: &Self) -> bool {
        let along = self.offset.dot(other.offset) / other.offset.length_squared();
        (0.0..1.0).contains(&along)
            && self.body.id() != other.body.id()
            && self.offset.distance(other.offset * along) < self.body.radius()
    }
}

/// The bodies to paint, most important first.
fn ranked(gravity: &OrbitalGravity, focus: Option<Entity>) -> Vec<BodyView<'_>> {
    let focus = focus.and_then(|focus| gravity.body(focus)).map(|body| body.id());
    let weight = |body: BodyView| if Some(body.id()) == focus { f64::MAX } else { body.mass() };
    let mut bodies: Vec<_> = gravity.bodies().map(|body| (weight(body), body)).collect();
    let order = |a: &(f64, BodyView), b: &(f64, BodyView)| {
        b.0.total_cmp(&a.0).then(a.1.id().cmp(&b.1.id()))
    };
    if bodies.len() > MOST_DOTS {
        bodies.select_nth_unstable_by(MOST_DOTS, order);
        bodies.truncate(MOST_DOTS);
    }
    bodies.sort_unstable_by(order);
    bodies.into_iter().map(|(_, body)| body).collect()
}

pub(super) fn paint(
    mut context: MainContext,
    camera: Single<(&Overlay, &Camera, &GlobalTransform)>,
    view: Single<&View, With<MainView>>,
    gravity: Res<OrbitalGravity>,
    bodies: Query<(&GlobalTransform, Option<&Looks>, Has<Unlabelled>)>,
    mut clicks: MessageWriter<BodyClicked>,
    mut sides: Local<EntityHashMap<usize>>,
) {
    let (context, (overlay, camera, eye)) = (&*context.get_mut(), *camera);
    let (painter, zoom) =
        (context.layer_painter(egui::LayerId::background()), context.zoom_factor());
    let Some(height) = camera.logical_viewport_size().map(|size| size.y / zoom) else { return };
    let focal_length = camera.clip_from_view().y_axis.y * height / 2.0;
    let from = view.offset_at(eye.translation());
    let sights: Vec<_> = (ranked(&gravity, view.focus()).into_iter())
        .filter_map(|body| {
            let is_focus = view.focus() == Some(body.entity());
            let (place, looks, _) =
                bodies.get(body.entity()).ok().filter(|it| is_focus || !it.2)?;
            let [red, green, blue] =
                looks.copied().unwrap_or_default().srgb().map(|part| (part * 255.0) as u8);
            let (scene, color) = (place.translation(), Color32::from_rgb(red, green, blue));
            Some(Sight { body, color, scene, offset: view.offset_at(scene) - from })
        })
        .collect();
    let discs: Vec<_> =
        sights.iter().filter(|sight| sight.size() * focal_length > DOT).take(16).collect();

    let pointer = context.pointer_interact_pos().filter(|_| !context.is_pointer_over_egui());
    let windows = context.memory(|memory| {
        let layers = memory.areas().visible_layer_ids().into_iter();
        let windows = layers.filter(|layer| layer.order == egui::Order::Middle);
        Vec::from_iter(windows.filter_map(|layer| memory.area_rect(layer.id)))
    });
    let (mut layout, last_sides) = (Layout::around(windows), core::mem::take(&mut *sides));
    let (mut dots, mut names, mut hit) = (Vec::new(), Vec::new(), None::<(f32, Entity)>);
    for sight in sights.iter().filter(|sight| !discs.iter().any(|disc| disc.hides(sight))) {
        let Ok(at) = camera.world_to_viewport(eye, sight.scene) else { continue };
        let (at, radius) = (egui::pos2(at.x, at.y) / zoom, sight.size() * focal_length);
        let (entity, name) = (sight.body.entity(), sight.body.name());
        if layout.is_crowded(at) || !context.content_rect().expand(radius).contains(at) {
            continue;
        }
        if overlay.dots {
            // The dot fades only once the globe is large enough to show on its night side.
            let opacity = ((4.0 * DOT - radius) / (3.0 * DOT)).clamp(0.0, 1.0);
            dots.push(egui::Shape::circle_filled(
                at,
                radius.max(DOT),
                sight.color.gamma_multiply(opacity),
            ));
        }
        let mut miss = pointer.map_or(f32::MAX, |pointer| pointer.distance(at));
        // A small body in front of a large one gets the click.
        miss = if miss < radius { miss.min(REACH) } else { miss };
        if overlay.names && !name.is_empty() && layout.count() < MOST_NAMES && radius < height / 2.0
        {
            let color = sight.color.lerp_to_gamma(Color32::WHITE, 0.35);
            let text = painter.layout_no_wrap(name.into(), FontId::proportional(14.0), color);
            let side = last_sides.get(&entity).copied().unwrap_or(0);
            if let Some((room, side)) = layout.place(at, radius, text.size(), side) {
                miss =
                    if pointer.is_some_and(|pointer| room.contains(pointer)) { 0.0 } else { miss };
                sides.insert(entity, side);
                names.push((room, text));
            }
        }
        if miss <= REACH && hit.is_none_or(|(least, _)| miss < least) {
            hit = Some((miss, entity));
        }
    }
    // A star is painted over its planets.
    painter.extend(dots.into_iter().rev());
    for (room, text) in names {
        let backing = room.expand2(egui::vec2(2.0, 0.0));
        painter.rect_filled(backing, 3.0, Color32::from_black_alpha(150));
        painter.galley(room.min, text, Color32::WHITE);
    }
    if let Some((miss, entity)) = hit {
        if miss < REACH {
            context.set_cursor_icon(egui::CursorIcon::PointingHand);
        }
        if context.input(|input| input.pointer.primary_clicked()) {
            clicks.write(BodyClicked { entity });
        }
    }
}
