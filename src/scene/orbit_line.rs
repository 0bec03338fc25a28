//! The conic that a body is on, as a line.

use bevy::prelude::*;

use super::{Subjects, proxy::Subject, sky::ShownSky};
use crate::{engine::BodyId, orbit::Conic};

/// The segments on each side of the body. None then spans over 2.4° of a circle.
const SEGMENTS: i32 = 128;

/// Shows the two-body orbit that a body is on around its primary.
///
/// It is the path that the body would take if nothing else pulled on it. With the `gizmos`
/// feature the plugin draws it; a game can also draw [`Self::points`] itself.
#[derive(Component, Clone, Debug, Default, Reflect)]
#[reflect(Component, Default)]
pub struct OrbitLine {
    #[reflect(ignore)]
    points: Vec<Vec3>,
}

impl OrbitLine {
    /// The line in scene space as of this frame, in the direction of motion, with the body at its
    /// middle point. It is empty if the body has no primary, or stands on its primary.
    pub fn points(&self) -> &[Vec3] {
        &self.points
    }
}

/// Where on the conic a point lies, from −1 to 1. Points crowd toward the body, where a camera
/// is likely to be, so that the line leaves it along its velocity.
fn along(point: i32) -> f64 {
    let even = f64::from(point) / f64::from(SEGMENTS);
    even * even * even * (3.0 - 2.0 * even.abs())
}

fn conic(sky: &ShownSky, id: BodyId) -> Option<Conic> {
    let body = sky.engine().body(id)?;
    let carrier = body.centre().filter(|_| body.properties.is_rider());
    let primary = sky.engine().primary(id).filter(|&primary| Some(primary) != carrier)?;
    let state = sky.state(id, Some(primary), sky.moment(id))?;
    Conic::new(state, sky.engine().orbit_gm(id, primary)?).ok()
}

pub(super) fn trace(subjects: Subjects, sky: ShownSky, mut lines: Query<(Entity, &mut OrbitLine)>) {
    for (entity, mut line) in &mut lines {
        line.points.clear();
        if let Some(Subject { id, view, .. }) = subjects.of(entity)
            && let Some((conic, position)) = conic(&sky, id).zip(sky.position(id))
        {
            let body = position.offset_from(view.origin);
            let offsets = (-SEGMENTS..=SEGMENTS).map(|point| conic.offset_along(along(point)));
            let points = offsets.map(|offset| view.draw(body + offset).0);
            line.points.extend(points.filter(|point| point.is_finite()));
        }
    }
}
