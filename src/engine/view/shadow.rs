//! Where one body's shadow falls on another.

use bevy::math::DVec3;

use crate::engine::forces::relativity;
use crate::engine::model::surface::Site;
use crate::engine::model::{BodyId, State};
use crate::engine::topology::pose;
use crate::orbit::StateVector;
use crate::units::Units;

/// The shadow of one body as it passes another, from [`BodyView::shadow_of`](crate::gravity::BodyView::shadow_of).
///
/// Its *axis* is the line from the star's centre through that of the body which casts it. Lengths are
/// in the plane through the shadowed body's centre, at right angles to the axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadow {
    /// How far the axis passes from the shadowed body's centre.
    pub miss: f64,
    /// The radius within which the star is wholly hidden. It is negative where that cone has ended,
    /// and a ring of the star is seen.
    pub umbra: f64,
    /// The radius within which any of the star is hidden.
    pub penumbra: f64,
    /// Where the axis meets sea level, if it does.
    pub site: Option<Site>,
}

/// Where a body is seen from an observer, given its state relative to that: where it was when its
/// light left it. Units with no speed of light have no such delay.
pub fn apparent(state: StateVector, units: Units) -> DVec3 {
    let slowness = relativity::inverse_c_squared(units).unwrap_or(0.0).sqrt();
    state.position - state.velocity * (state.position.length() * slowness)
}

impl Shadow {
    /// `None` unless the caster is on the star's side of the body.
    pub(super) fn find(state: &State, body: BodyId, caster: BodyId, star: BodyId) -> Option<Self> {
        let seen = |id| {
            let place = apparent(pose::relative(state, id, body)?, state.units);
            Some((place, state.body(id)?.properties.radius))
        };
        let ((near, size), (far, star_size)) = (seen(caster)?, seen(star)?);
        let (axis, between) = ((near - far).try_normalize()?, near.distance(far));
        let beyond = Some(-near.dot(axis)).filter(|&beyond| beyond > 0.0)?;
        let closest = near + axis * beyond;

        // The ellipsoid is a sphere once its polar axis is stretched.
        let body = state.body(body)?;
        let (globe, back) =
            (body.properties.globe(), pose::axes(state, body, state.now).orientation.conjugate());
        let stretch = DVec3::new(1.0, 1.0, 1.0 / globe.roundness());
        let (through, along) = (back * closest * stretch, (back * axis * stretch).normalize());
        let middle = through.reject_from_normalized(along);
        let depth = globe.radius * globe.radius - middle.length_squared();
        let ground = (depth > 0.0).then(|| (middle - along * depth.sqrt()) / stretch);
        Some(Self {
            miss: closest.length(),
            umbra: size - beyond * (star_size - size) / between,
            penumbra: size + beyond * (star_size + size) / between,
            site: ground.map(|ground| Site::from_up(globe.locate(ground).0)),
        })
    }
}
