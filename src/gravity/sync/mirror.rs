//! Copies the engine's state to components, and notices where the game wrote something else.

use bevy::ecs::query::QueryData;
use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;

use crate::engine::{BodyId, Edit, Motion, ViewedBody};
use crate::gravity::body::Mirrored;
use crate::gravity::{
    Body, OrbitalGravity, Radius, Spin, WorldOrientation, WorldPosition, WorldVelocity,
};
use crate::units::WorldTime;

impl Mirrored {
    fn of(body: ViewedBody) -> Self {
        let (state, axes) = (body.absolute().value(), body.axes());
        Self {
            body: Body::new(body.properties.motion(), body.mass()),
            // A game that adds to the position in each frame must find its last write there.
            position: body.properties.goal().map_or(state.position, |goal| goal.1),
            velocity: state.velocity,
            radius: body.properties.radius,
            orientation: axes.orientation,
            spin: axes.spin,
        }
    }

    /// The optional components that these values need, where an entity lacks them.
    fn attitude(&self) -> (Option<WorldOrientation>, Option<Spin>) {
        let spins = self.spin != DVec3::ZERO;
        let turned = spins || self.orientation != DQuat::IDENTITY;
        (turned.then_some(WorldOrientation(self.orientation)), spins.then_some(Spin(self.spin)))
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Parts {
    pub body: &'static mut Body,
    pub position: &'static mut WorldPosition,
    pub velocity: &'static mut WorldVelocity,
    pub radius: &'static mut Radius,
    pub orientation: Option<&'static mut WorldOrientation>,
    pub spin: Option<&'static mut Spin>,
    mirrored: &'static mut Mirrored,
}

pub(super) type All<'w, 's> = Query<'w, 's, (Entity, Parts)>;

pub(super) type Written<'w, 's> = Query<
    'w,
    's,
    (Entity, PartsReadOnly),
    Or<(
        Changed<Body>,
        Changed<WorldPosition>,
        Changed<WorldVelocity>,
        Changed<Radius>,
        Changed<WorldOrientation>,
        Changed<Spin>,
    )>,
>;

impl PartsReadOnlyItem<'_, '_> {
    /// Adds an edit for each value that is not the one mirrored. `glide` gives the time in which a
    /// kinematic body is to reach a new position.
    pub fn differences(&self, id: BodyId, glide: impl Fn() -> WorldTime, edits: &mut Vec<Edit>) {
        let (was, body) = (self.mirrored, self.body);
        let orientation = self.orientation.map_or(was.orientation, |turn| turn.0);
        let spin = self.spin.map_or(was.spin, |spin| spin.0);
        let mut mass_and_motion = [
            (body.mass != was.body.mass).then_some(Edit::SetMass(id, body.mass)),
            (body.motion != was.body.motion).then_some(Edit::SetMotion(id, body.motion)),
        ];
        // A massive body must have mass after each edit, so it gains mass before it becomes
        // massive, and stops being massive before it loses its mass.
        if body.motion != Motion::Massive {
            mass_and_motion.reverse();
        }
        let others = [
            (self.radius.0 != was.radius).then_some(Edit::SetRadius(id, self.radius.0)),
            (self.position.0 != was.position).then(|| match body.motion {
                Motion::Kinematic if self.velocity.0 == was.velocity => {
                    Edit::Glide(id, self.position.0, glide())
                }
                _ => Edit::SetPosition(id, self.position.0),
            }),
            (self.velocity.0 != was.velocity).then_some(Edit::SetVelocity(id, self.velocity.0)),
            (orientation != was.orientation).then_some(Edit::SetOrientation(id, orientation)),
            (spin != was.spin).then_some(Edit::SetSpin(id, spin)),
        ];
        edits.extend(mass_and_motion.into_iter().chain(others).flatten());
    }
}

pub(super) fn mirror(gravity: &mut OrbitalGravity, bodies: &mut All, commands: &mut Commands) {
    let OrbitalGravity { engine, bindings, moving, .. } = gravity;
    let world = engine.view();
    if !moving.valid {
        moving.bodies.clear();
        moving.bodies.extend(bindings.iter().map(|(_, entity)| entity).enumerate());
    }
    for &(index, entity) in &moving.bodies {
        let Some(body) = world.body_at(index) else { continue };
        let Ok((_, mut parts)) = bodies.get_mut(entity) else { continue };
        let now = Mirrored::of(body);
        parts.body.set_if_neq(now.body);
        parts.position.set_if_neq(WorldPosition(now.position));
        parts.velocity.set_if_neq(WorldVelocity(now.velocity));
        parts.radius.set_if_neq(Radius(now.radius));
        let (orientation, spin) = now.attitude();
        match (&mut parts.orientation, orientation) {
            (Some(present), _) => _ = present.set_if_neq(WorldOrientation(now.orientation)),
            (None, Some(needed)) => _ = commands.entity(entity).try_insert(needed),
            (None, None) => {}
        }
        match (&mut parts.spin, spin) {
            (Some(present), _) => _ = present.set_if_neq(Spin(now.spin)),
            (None, Some(needed)) => _ = commands.entity(entity).try_insert(needed),
            (None, None) => {}
        }
        *parts.mirrored = now;
    }
    if !core::mem::replace(&mut moving.valid, true) {
        moving
            .bodies
            .retain(|&(index, _)| world.body_at(index).is_some_and(|body| !body.is_idle()));
    }
}

/// The command that makes an empty entity stand for a body.
pub(super) fn bundle(body: ViewedBody, entity: Entity) -> impl FnOnce(&mut World) + Send + use<> {
    let (now, id, name) = (Mirrored::of(body), body.properties.id, body.properties.name.clone());
    move |world| {
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        if !name.is_empty() {
            entity.insert(Name::new(name.to_string()));
        }
        let (orientation, spin) = now.attitude();
        if let Some(orientation) = orientation {
            entity.insert(orientation);
        }
        if let Some(spin) = spin {
            entity.insert(spin);
        }
        let state = (WorldPosition(now.position), WorldVelocity(now.velocity), Radius(now.radius));
        entity.insert((now.body, state, now, id));
    }
}
