//! Writes `Transform` from world positions.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{MainView, Proxy, RelativePosition, SceneAxes, View, sky::ShownSky};
use crate::engine::{BodyId, Compensated};
use crate::gravity::{Radius, WorldOrientation, WorldPosition};

/// Draws a mesh of radius 1 at the size of the entity's [`Radius`], at any scene scale.
///
/// It multiplies the game's own `Transform::scale`, and so scales the entity's children too.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct ScaleToRadius;

/// An entity with a place in world space.
#[derive(QueryData)]
pub(super) struct Placed {
    position: &'static WorldPosition,
    id: Option<&'static BodyId>,
    relative: Option<&'static RelativePosition>,
    orientation: Option<&'static WorldOrientation>,
    radius: Option<&'static Radius>,
    to_radius: Has<ScaleToRadius>,
}

impl PlacedItem<'_, '_> {
    /// Where it is in this frame, if that is anywhere.
    pub fn position(&self, sky: &ShownSky) -> Option<Compensated> {
        let given = || self.position.is_finite().then(|| self.position.0.into());
        self.id
            .and_then(|&id| sky.position(id))
            .or_else(|| self.relative?.shown(sky))
            .or_else(given)
    }

    /// The transform that draws it, made from the game's own.
    pub fn transform(&self, own: Transform, view: &View, sky: &ShownSky) -> Option<Transform> {
        let (translation, shrink) = view.draw(self.position(sky)?.offset_from(view.origin));
        let rotation = self.orientation.map_or(own.rotation, |given| {
            view.rotation(self.id.and_then(|&id| sky.orientation(id)).unwrap_or(given.0))
        });
        let radius = self.radius.filter(|_| self.to_radius);
        let size = (shrink * radius.map_or(1.0, |radius| radius.0 * view.scale())) as f32;
        let (translation, size) = match view.axes() {
            SceneAxes::YUp => (translation, Vec3::splat(size)),
            SceneAxes::Flat => (translation.with_z(own.translation.z), Vec3::new(size, size, 1.0)),
        };
        Some(Transform { translation, rotation, scale: own.scale * size })
            .filter(Transform::is_finite)
    }
}

/// The entities whose scale the scene has changed for this frame.
#[derive(Resource, Default)]
pub(super) struct Resized(Vec<Resize>);

struct Resize {
    entity: Entity,
    own: Vec3,
    drawn: Vec3,
}

impl Resized {
    fn write(&mut self, entity: Entity, mut transform: Mut<Transform>, drawn: Option<Transform>) {
        let Some(drawn) = drawn else {
            warn_once!("{entity} is not moved: its position, orientation or size is not finite");
            return;
        };
        if drawn.scale != transform.scale {
            self.0.push(Resize { entity, own: transform.scale, drawn: drawn.scale });
        }
        transform.set_if_neq(drawn);
    }
}

pub(super) fn place(
    view: Single<&View, With<MainView>>,
    sky: ShownSky,
    mut entities: Query<(Entity, Placed, &mut Transform), Without<Proxy>>,
    mut resized: ResMut<Resized>,
) {
    for (entity, placed, transform) in &mut entities {
        let drawn = placed.transform(*transform, &view, &sky);
        resized.write(entity, transform, drawn);
    }
}

pub(super) fn place_proxies(
    views: Query<&View>,
    sky: ShownSky,
    sources: Query<Placed>,
    mut proxies: Query<(Entity, &Proxy, Has<ScaleToRadius>, &mut Transform)>,
    mut resized: ResMut<Resized>,
) {
    for (entity, proxy, to_radius, transform) in &mut proxies {
        if let (Ok(view), Ok(mut placed)) = (views.get(proxy.view()), sources.get(proxy.source())) {
            placed.to_radius = to_radius;
            let drawn = placed.transform(*transform, view, &sky);
            resized.write(entity, transform, drawn);
        }
    }
}

/// Explains the mistake of putting a world position under a parent that would move it again.
pub(super) fn check_parents(
    children: Query<(Entity, &ChildOf), With<WorldPosition>>,
    parents: Query<&GlobalTransform>,
) {
    for (entity, &ChildOf(parent)) in &children {
        if parents.get(parent).is_ok_and(|parent| *parent != GlobalTransform::IDENTITY) {
            warn_once!(
                "{entity} has a WorldPosition, to which its parent's transform is added; \
                 remove its ChildOf, and use a RelativePosition to place it relative to a body"
            );
        }
    }
}

/// Gives the game its own scales back, so that it never sees the scene's or builds on them.
pub(super) fn restore_scales(mut resized: ResMut<Resized>, mut transforms: Query<&mut Transform>) {
    for Resize { entity, own, drawn } in resized.0.drain(..) {
        if let Ok(mut transform) = transforms.get_mut(entity)
            && transform.scale == drawn
        {
            transform.scale = own;
        }
    }
}
