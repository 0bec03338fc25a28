use bevy::{math::DVec3, prelude::*};

use crate::engine::{EditError, Obstacle, Placement};
use crate::orbit::{Elements, StateVector};

/// Places a body relative to a parent, at its spawn or whenever it is inserted later.
///
/// Use it to start a body in orbit without working out a velocity. It also keeps full precision far from the
/// world's origin, where a `WorldPosition` is coarse.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// fn spawn(mut commands: Commands) {
///     let earth = commands.spawn(Body::massive(5.972e24)).id();
///     // The radius is from Earth's centre, so this is 400 km up.
///     commands.spawn((Body::craft(), Orbit::circular(6.778e6).around(earth)));
///
///     let tilted_ellipse = Elements::new(2.66e7, 0.74).with_inclination(1.1);
///     commands.spawn((Body::craft(), Orbit::from_elements(tilted_ellipse).around(earth)));
/// }
/// ```
///
/// The plugin removes this component once it has placed the body. It does not hold the body to that orbit:
/// for that, use [`Motion::Rails`](crate::gravity::Motion::Rails). For the orbit that a body is on now, see
/// [`BodyView::conic`](super::BodyView::conic).
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
pub struct Orbit {
    start: Start,
    parent: Option<Entity>,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
enum Start {
    Elements(Elements),
    State(StateVector),
}

impl Orbit {
    /// A circle of this radius in the XY plane, anticlockwise from +X.
    pub fn circular(radius: f64) -> Self {
        Self::from_elements(Elements::new(radius, 0.0))
    }

    /// Any orbit, and a place on it.
    pub fn from_elements(elements: Elements) -> Self {
        Self { start: Start::Elements(elements), parent: None }
    }

    /// A position and a velocity relative to the parent, which keep their full precision.
    pub fn from_state(position: DVec3, velocity: DVec3) -> Self {
        Self { start: Start::State(StateVector::new(position, velocity)), parent: None }
    }

    /// Sets the parent, which may be spawned in the same frame.
    pub fn around(self, parent: Entity) -> Self {
        Self { parent: Some(parent), ..self }
    }

    pub(super) fn parent(&self) -> Option<Entity> {
        self.parent
    }

    pub(super) fn placement<B: From<Entity>>(&self) -> Result<Placement<B>, EditError> {
        match (self.parent, self.start) {
            (Some(parent), Start::Elements(orbit)) => Ok(Placement::Orbit(parent.into(), orbit)),
            (Some(parent), Start::State(state)) => Ok(Placement::Relative(parent.into(), state)),
            (None, Start::State(state)) => Ok(Placement::World(state)),
            (None, Start::Elements(_)) => Err(Obstacle::NoParent.into()),
        }
    }
}
