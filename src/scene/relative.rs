//! Places that are given by a body and an offset, and so are precise however far out the body is.

use bevy::{ecs::system::SystemParam, math::DVec3, prelude::*};

use super::{View, sky::ShownSky};
use crate::engine::Compensated;
use crate::gravity::{Body, BodyRef, WorldPosition};

/// Keeps an entity that is no body at an offset from a body, in world axes and units.
///
/// A [`WorldPosition`] resolves only 8 m at four light years. This is as precise there as at home.
/// The plugin also writes the rounded place to the entity's `WorldPosition`, where the entity stays
/// if the body is despawned.
///
/// ```
/// # use bevy::{math::DVec3, prelude::*};
/// # use bevy_orrery::scene::RelativePosition;
/// fn mark(station: Entity, mut commands: Commands) {
///     commands.spawn(RelativePosition::new(station, DVec3::new(0.0, 0.0, 25.0)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(WorldPosition)]
#[non_exhaustive]
pub struct RelativePosition {
    /// The body's entity.
    #[entities]
    pub body: Entity,
    /// From the body's centre.
    pub offset: DVec3,
}

impl RelativePosition {
    /// The place at this offset from a body.
    pub fn new(body: Entity, offset: DVec3) -> Self {
        Self { body, offset }
    }

    pub(super) fn shown(&self, sky: &ShownSky) -> Option<Compensated> {
        shown(sky, self.body.into(), self.offset)
    }
}

fn shown(sky: &ShownSky, body: BodyRef, offset: DVec3) -> Option<Compensated> {
    let centre = sky.position(sky.gravity.body(body)?.id())?;
    offset.is_finite().then(|| centre.plus(offset, DVec3::ZERO))
}

/// Converts between a [`View`]'s scene and offsets from a body, as the body is shown in this frame.
///
/// The view's origin moves in [`SceneSystems::Origin`](super::SceneSystems::Origin), so convert after that.
#[derive(SystemParam)]
pub struct BodySpace<'w> {
    sky: ShownSky<'w>,
}

impl core::fmt::Debug for BodySpace<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("BodySpace").finish_non_exhaustive()
    }
}

impl BodySpace<'_> {
    /// Where an offset from a body is drawn, if there is such a body and the offset is finite.
    pub fn to_scene(&self, view: &View, body: impl Into<BodyRef>, offset: DVec3) -> Option<Vec3> {
        Some(view.draw(shown(&self.sky, body.into(), offset)?.offset_from(view.origin)).0)
    }

    /// The offset from a body that is drawn at a scene position, if there is such a body.
    pub fn to_offset(&self, view: &View, body: impl Into<BodyRef>, scene: Vec3) -> Option<DVec3> {
        let centre = shown(&self.sky, body.into(), DVec3::ZERO)?;
        Some(view.origin.offset_from(centre) + view.offset_at(scene))
    }
}

pub(super) fn follow_bodies(
    sky: ShownSky,
    mut entities: Query<(&RelativePosition, &mut WorldPosition), Without<Body>>,
) {
    for (relative, mut position) in &mut entities {
        if let Some(place) = relative.shown(&sky) {
            position.set_if_neq(WorldPosition(place.value()));
        }
    }
}
