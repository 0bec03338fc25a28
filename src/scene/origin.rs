//! Keeps the scene's origin near the camera.

use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

use super::{MainView, View, place::Placed, sky::ShownSky};
use crate::gravity::Disappearing;

/// How far a free camera may stray by default. `f32` resolves 0.0001 units there.
const FREE_THRESHOLD: f32 = 1000.0;

/// Marks the one entity that the scene's origin stays with, usually the camera.
///
/// An `f32` is precise only near zero, so a ship that is drawn far from the origin shakes. With this
/// component on the camera, the plugin keeps the origin nearby and draws every body relative to it.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn ride_along(commands: &mut Commands, ship: Entity) {
///     let behind = Transform::from_xyz(0.0, 10.0, 50.0);
///     commands.spawn((Camera3d::default(), FloatingOrigin, behind, ChildOf(ship)));
/// }
/// ```
///
/// If this entity or an ancestor has a [`WorldPosition`](crate::gravity::WorldPosition), the origin follows
/// that position. Otherwise the entity is *free*, and the game moves it by its `Transform`. Once it has
/// passed the view's threshold, the origin moves to it, and its topmost ancestor is moved back by as much.
///
/// The entity is also the eye toward which distant things are pulled in. When the plugin despawns a body
/// that it descends from, it is left in place as a free entity. See
/// [The scene](crate::manual::scene#the-floating-origin) in the manual.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Transform)]
pub struct FloatingOrigin;

/// A view's origin has moved, other than with its frame of reference. At most one is sent for a
/// view in a frame.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct OriginShifted {
    /// The entity of the [`View`].
    pub view: Entity,
    /// The new origin less the old, in world space.
    pub world: DVec3,
    /// The same in scene space. Subtract it from scene positions that the game keeps itself.
    pub scene: Vec3,
}

/// The entity that carries the eye: the nearest ancestor with a world position, or the topmost.
#[derive(Clone, Copy)]
struct Mount {
    entity: Entity,
    /// The eye in that entity's own space.
    eye: Vec3,
}

#[derive(SystemParam)]
pub(super) struct Rig<'w, 's> {
    eyes: Query<'w, 's, Entity, With<FloatingOrigin>>,
    parents: Query<'w, 's, &'static ChildOf>,
    placed: Query<'w, 's, Placed>,
    transforms: Query<'w, 's, &'static mut Transform>,
    sky: ShownSky<'w>,
}

impl Rig<'_, '_> {
    fn mount(&self) -> Option<Mount> {
        let mut entity = self.eyes.iter().min_by_key(|entity| entity.index_u32())?;
        if self.eyes.iter().nth(1).is_some() {
            warn_once!("several entities have a FloatingOrigin; only that of {entity} counts");
        }
        let mut eye = Vec3::ZERO;
        while !self.placed.contains(entity)
            && let Ok(&ChildOf(parent)) = self.parents.get(entity)
            && self.transforms.contains(parent)
        {
            eye = self.transforms.get(entity).ok()?.transform_point(eye);
            entity = parent;
        }
        Some(Mount { entity, eye })
    }

    /// Where the eye will be drawn with the view's present origin.
    fn eye(&self, mount: Mount, view: &View) -> Option<DVec3> {
        let own = *self.transforms.get(mount.entity).ok()?;
        let drawn = match self.placed.get(mount.entity) {
            Ok(placed) => placed.transform(own, view, &self.sky)?,
            Err(_) => own,
        };
        Some(view.flatten(drawn.transform_point(mount.eye).as_dvec3()))
    }

    fn keep_up_with(&self, entity: Entity, threshold: f32, view: &mut View) {
        let position = self.placed.get(entity).ok().and_then(|placed| placed.position(&self.sky));
        if let Some(position) = position
            && view.span(position.offset_from(view.origin)).length() >= threshold.into()
        {
            view.origin = position;
        }
    }

    fn recentre(&mut self, mount: Mount, view: &mut View) {
        let threshold = view.threshold().unwrap_or(FREE_THRESHOLD);
        if let Some(eye) = self.eye(mount, view)
            && eye.is_finite()
            && eye.length() > threshold.into()
            && let Ok(mut root) = self.transforms.get_mut(mount.entity)
        {
            root.translation -= eye.as_vec3();
            view.origin = view.origin.plus(view.offset_of(eye), DVec3::ZERO);
        }
    }
}

pub(super) fn follow(
    mut views: Query<(Entity, &mut View, Has<MainView>)>,
    mut rig: Rig,
    mut shifts: MessageWriter<OriginShifted>,
) {
    for (entity, mut view, is_main) in &mut views {
        view.follow_scale(rig.sky.gravity.scale());
        view.follow_frame(&rig.sky);
        let focus = view.focus().filter(|&focus| rig.placed.contains(focus));
        view.set_focus(focus);

        let mount = is_main.then(|| rig.mount()).flatten();
        match (mount, focus) {
            (Some(mount), _) if rig.placed.contains(mount.entity) => {
                rig.keep_up_with(mount.entity, view.threshold().unwrap_or(0.0), &mut view);
            }
            (_, Some(focus)) => rig.keep_up_with(focus, 0.0, &mut view),
            (Some(mount), None) => rig.recentre(mount, &mut view),
            (None, None) => {}
        }
        // The mount is now too near the origin to be pulled in, wherever the last frame's eye was.
        let eye = match mount {
            Some(mount) => rig.eye(mount, &view),
            None => rig.transforms.get(entity).ok().map(|own| own.translation.as_dvec3()),
        };
        view.set_eye(eye.unwrap_or_default());

        let world = view.origin.offset_from(view.announced);
        if world != DVec3::ZERO {
            view.announced = view.origin;
            shifts.write(OriginShifted { view: entity, world, scene: view.span(world).as_vec3() });
        }
    }
}

/// Takes the camera off a body that is about to be despawned.
pub(super) fn rescue(
    doomed: On<Disappearing>,
    mut eyes: Query<(Entity, &mut Transform, &GlobalTransform), With<FloatingOrigin>>,
    parents: Query<&ChildOf>,
    mut commands: Commands,
) {
    for (entity, mut transform, global) in &mut eyes {
        if parents.iter_ancestors(entity).any(|ancestor| ancestor == doomed.entity) {
            transform.translation = global.translation();
            // A parent of size zero leaves no rotation to recover.
            if global.rotation().is_finite() {
                transform.rotation = global.rotation();
            }
            commands.entity(entity).try_remove::<ChildOf>();
        }
    }
}
