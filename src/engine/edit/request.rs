//! The one kind of value by which anything enters the engine.

use core::fmt::Debug;

use bevy::math::{DQuat, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use crate::engine::model::ship::{Feels, Hold, Inertia, Steering, Task, TaskProgress, Vessel};
use crate::engine::model::surface::{AirProfile, Ground, Site};
use crate::engine::model::{
    Atmosphere, BodyId, BodyMass, BodySpec, CollisionRule, Harmonics, Integrator, LocalState,
    Motion, NamedForce, Oblateness, Placement, RailsPace, RotationModel, SwarmSpec, SystemKind,
    Watch,
};
use crate::orbit::{Aim, ElementSet, Maneuver, Thrust};
use crate::units::{Epoch, Units, WorldScale, WorldTime};

/// A change to the simulated world.
///
/// Spawning, despawning and writing to a body's components all become edits, and so do shorthands such as
/// [`impulse`](crate::gravity::OrbitalGravity::impulse). For any other change, build an edit and
/// [send](crate::gravity::OrbitalGravity::send) it. Nothing else changes a run, so a replay only has to apply
/// the same edits again.
///
/// ```
/// # use bevy::{math::DVec3, prelude::*};
/// # use bevy_orrery::prelude::*;
/// fn depart(gravity: &mut OrbitalGravity, ship: Entity, moon: Entity) {
///     // Speed up along the orbit, and report each closest approach to the moon.
///     gravity.send(Edit::Impulse(ship, Aim::Orbital(DVec3::X * 3100.0)));
///     gravity.send(Edit::Watch(ship, Watch::Approach(moon)));
/// }
/// ```
///
/// An edit is queued, takes effect at the current world time, and revises nothing before that time. If it
/// cannot be applied, it changes nothing and is reported as a [`Trouble`](crate::gravity::Trouble). The
/// manual says [when the queue is applied](crate::manual::gravity#edits).
///
/// `B` is the way that bodies are named: by `Entity` in most game code, and by [`BodyId`] in
/// files and over a network. An edit that names no body needs it spelled out, as in
/// `Edit::<Entity>::SetUnits(Units::Km)`.
// Files store a variant by its place in this list, so new ones go at the end.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
// Bevy cannot look inside a `Box`, so editors show an edit by its `Debug` or its serde form.
#[reflect(opaque)]
#[reflect(Clone, Debug, PartialEq, where B: Clone + Debug + PartialEq)]
#[type_path = "bevy_orrery::gravity"]
#[non_exhaustive]
pub enum Edit<B = BodyId> {
    /// Adds a body, which gets the next [`BodyId`] and an entity.
    Spawn(Box<BodySpec<B>>),
    /// Removes a body or a swarm, and its entity.
    Despawn(B),
    /// Adds to a body's velocity.
    Impulse(B, Aim),
    /// Sets a body's position and velocity.
    Place(B, Placement<B>),
    /// Sets a body's position in world space, and keeps its velocity.
    SetPosition(B, DVec3),
    /// Sets a body's velocity in world space, and keeps its position.
    SetVelocity(B, DVec3),
    /// Sets the rotation from a body's axes to the world's.
    SetOrientation(B, DQuat),
    /// Sets a body's angular velocity, in radians a second about world axes.
    SetSpin(B, DVec3),
    /// Sets a body's mass.
    SetMass(B, BodyMass),
    /// Sets a body's radius.
    SetRadius(B, f64),
    /// Changes how a body moves, from its present state.
    SetMotion(B, Motion),
    /// Sets the units of a world that has no bodies.
    SetUnits(Units),
    /// Sets the orbit scale and the mass scale. No path changes.
    SetScale(WorldScale),
    /// Sets the date at world time zero, unless a body follows SGP4.
    SetEpoch(Option<Epoch>),
    /// Sets how the bodies that attract are moved.
    SetIntegrator(Integrator),
    /// Sets the Plummer length, within which the pull of every attracting body levels off.
    SetSoftening(f64),
    /// Turns the first post-Newtonian terms of gravity on or off.
    SetRelativity(bool),
    /// Sets what happens when bodies touch.
    SetCollisions(CollisionRule),
    /// Puts a body on rails around a parent, from its present state. A craft goes on around its
    /// primary, if that is another body.
    PutOnRails(B, B),
    /// Moves a kinematic body in a straight line to a position over a span, and stops it there.
    Glide(B, DVec3, WorldTime),
    /// Attaches a body, and all that ride on it, to a second one where they are. Their momentum
    /// is kept. If the second is attached itself, its carrier takes them until the second leaves.
    Attach(B, B),
    /// Lets a body that is attached, in a local frame or following SGP4 go, with the velocity that
    /// it has. So does an impulse, a new position or velocity, and the start of a burn.
    Detach(B),
    /// Runs a craft's engine from now on, in place of any planned burn; `None` hands back to the plan.
    SetThrust(B, Option<Thrust>),
    /// Sets the mass at which a craft has no more fuel. Until then it is a thousandth of its mass.
    SetDryMass(B, f64),
    /// Adds a manoeuvre to a body's plan.
    Plan(B, Maneuver),
    /// Takes a manoeuvre out of a body's plan. A running burn stops.
    Cancel(B, Maneuver),
    /// Replaces a body's plan. A running burn goes on if it is still in it.
    SetPlan(B, Vec<Maneuver>),
    /// Asks for a further kind of event for a body.
    Watch(B, Watch<B>),
    /// Takes back a [`Self::Watch`].
    Unwatch(B, Watch<B>),
    /// Sets a body's equatorial bulge.
    SetOblateness(B, Option<Oblateness>),
    /// Sets a body's air.
    SetAtmosphere(B, Option<Atmosphere>),
    /// Sets a craft's drag coefficient times its cross-section, in squared length units.
    SetDragArea(B, f64),
    /// Gives a body one of the game's own forces, or new parameters for it.
    SetForce(B, NamedForce),
    /// Takes the force with this name from a body.
    RemoveForce(B, String),
    /// Adds a swarm, which gets the next [`BodyId`] and an entity.
    SpawnSwarm(Box<SwarmSpec<B>>),
    /// Takes the particle with this number out of a swarm, and spawns a body with its state and
    /// mass. The body's name is the swarm's, a space and the number.
    Promote(B, usize, Motion),
    /// Takes the particle with this number out of a swarm.
    RemoveParticle(B, usize),
    /// Hands a craft to the [local frame](crate::local_frame) of a second body, until something
    /// [detaches](Self::Detach) it.
    HandOver(B, B),
    /// Sets a body's pose and both velocities in the local frame of a second body.
    PlaceInFrame(B, B, LocalState),
    /// Has a craft [follow SGP4](Motion::Sgp4) around a second body, which stands for Earth. The
    /// world needs an epoch and real units, and its axes are taken for the ecliptic's of J2000.
    FollowSgp4(B, B, Box<ElementSet>),
    /// Asks for an attracting body and its satellites to form a [system](SystemKind). `None` takes
    /// that back.
    SetSystem(B, Option<SystemKind>),
    /// Sets how quickly a body on rails goes round. Its orbit keeps its shape, and the body its place.
    /// The pace holds until the body gets another parent or leaves the rails.
    SetRailsPace(B, RailsPace),
    /// Sets whether a craft's apsides go unreported. A muted craft on rails can cost nothing at any warp.
    MuteApsides(B, bool),
    /// Sets whose gravity a craft feels.
    SetFeels(B, Feels),
    /// Gives a craft these parts in place of those that it has. Its payload keeps its mass. A craft
    /// without a landing speed gets one of 10 m/s.
    SetVessel(B, Box<Vessel>),
    /// Runs a vessel's own engines at a share from 0 to 1. Above 0 it overrides any planned firing.
    SetThrottle(B, f64),
    /// Runs a craft's wheels and thrusters by hand.
    SetSteering(B, Steering),
    /// Drops a vessel's next stage, which becomes a craft.
    DropStage(B),
    /// Drops a vessel's part with this name, and all parts on it, as one craft.
    DropPart(B, String),
    /// Opens all of a vessel's parachutes, or with `false` packs them.
    SetParachutes(B, bool),
    /// Docks a craft to a second with a rigid joint, where they are. Their momentum and their angular
    /// momentum are kept, and the engines, wheels and holds of either act on both. [`Self::Detach`] undocks it.
    Join(B, B),
    /// Sets a body's inertia. Without any, its spin is steady.
    SetInertia(B, Option<Inertia>),
    /// Has a craft keep its nose in a direction.
    SetHold(B, Option<Hold<B>>),
    /// Stands a craft at a site on a second body, with its nose upward. The height is that of its
    /// underside over the ground. A craft without a landing speed gets one of 10 m/s.
    PlaceAt(B, B, Site),
    /// Sets the speed over the ground up to which a craft lands on a body that attracts. Any faster, it
    /// crashes. With `None` the collision rule decides.
    SetLandingSpeed(B, Option<f64>),
    /// Gives a body a collision rule of its own, which comes before the world's.
    SetOwnCollisions(B, Option<CollisionRule>),
    /// Sets the shape of a body's ground.
    SetGround(B, Box<Ground>),
    /// Sets the top and the layers of a body's air.
    SetAirProfile(B, Box<AirProfile>),
    /// Gives a craft's autopilot these tasks in place of any that it has. An empty list turns it off.
    /// A craft without a landing speed gets one of 10 m/s.
    SetAutopilot(B, Vec<Task<B>>),
    /// Records what a craft's autopilot has decided. Only the plugin makes these.
    NoteProgress(B, TaskProgress),
    /// Gives an attracting body a gravity field, or with `None` takes it away.
    SetHarmonics(B, Option<Box<Harmonics>>),
    /// Has a body turn as a model says. With `None` it goes on with the spin that it has now.
    SetRotationModel(B, Option<Box<RotationModel>>),
    /// Has a body turn once in each orbit around a second, with its own +X toward that one on
    /// average and its +Z normal to the orbit. With `None` it goes on with the spin that it has now.
    SetTidalLock(B, Option<B>),
}

impl<B> Edit<B> {
    /// The same edit with its bodies named another way.
    pub(crate) fn named_by<C>(self, mut map: impl FnMut(B) -> C) -> Edit<C> {
        match self {
            Self::Spawn(spec) => Edit::Spawn(Box::new(spec.named_by(map))),
            Self::Despawn(body) => Edit::Despawn(map(body)),
            Self::Impulse(body, dv) => Edit::Impulse(map(body), dv),
            Self::Place(body, placement) => Edit::Place(map(body), placement.named_by(map)),
            Self::SetPosition(body, position) => Edit::SetPosition(map(body), position),
            Self::SetVelocity(body, velocity) => Edit::SetVelocity(map(body), velocity),
            Self::SetOrientation(body, turn) => Edit::SetOrientation(map(body), turn),
            Self::SetSpin(body, spin) => Edit::SetSpin(map(body), spin),
            Self::SetMass(body, mass) => Edit::SetMass(map(body), mass),
            Self::SetRadius(body, radius) => Edit::SetRadius(map(body), radius),
            Self::SetMotion(body, motion) => Edit::SetMotion(map(body), motion),
            Self::SetUnits(units) => Edit::SetUnits(units),
            Self::SetScale(scale) => Edit::SetScale(scale),
            Self::SetEpoch(epoch) => Edit::SetEpoch(epoch),
            Self::SetIntegrator(integrator) => Edit::SetIntegrator(integrator),
            Self::SetSoftening(length) => Edit::SetSoftening(length),
            Self::SetRelativity(on) => Edit::SetRelativity(on),
            Self::SetCollisions(rule) => Edit::SetCollisions(rule),
            Self::PutOnRails(body, parent) => Edit::PutOnRails(map(body), map(parent)),
            Self::FollowSgp4(body, earth, set) => Edit::FollowSgp4(map(body), map(earth), set),
            Self::SetSystem(body, kind) => Edit::SetSystem(map(body), kind),
            Self::SetRailsPace(body, pace) => Edit::SetRailsPace(map(body), pace),
            Self::MuteApsides(body, muted) => Edit::MuteApsides(map(body), muted),
            Self::SetFeels(body, value) => Edit::SetFeels(map(body), value),
            Self::SetVessel(body, value) => Edit::SetVessel(map(body), value),
            Self::SetThrottle(body, value) => Edit::SetThrottle(map(body), value),
            Self::SetSteering(body, value) => Edit::SetSteering(map(body), value),
            Self::DropStage(body) => Edit::DropStage(map(body)),
            Self::DropPart(body, value) => Edit::DropPart(map(body), value),
            Self::SetParachutes(body, value) => Edit::SetParachutes(map(body), value),
            Self::Join(body, other) => Edit::Join(map(body), map(other)),
            Self::SetInertia(body, value) => Edit::SetInertia(map(body), value),
            Self::SetHold(body, hold) => {
                Edit::SetHold(map(body), hold.map(|hold| hold.named_by(map)))
            }
            Self::PlaceAt(body, planet, site) => Edit::PlaceAt(map(body), map(planet), site),
            Self::SetLandingSpeed(body, value) => Edit::SetLandingSpeed(map(body), value),
            Self::SetOwnCollisions(body, value) => Edit::SetOwnCollisions(map(body), value),
            Self::SetGround(body, value) => Edit::SetGround(map(body), value),
            Self::SetAirProfile(body, value) => Edit::SetAirProfile(map(body), value),
            Self::SetAutopilot(body, tasks) => Edit::SetAutopilot(
                map(body),
                tasks.into_iter().map(|task| task.named_by(&mut map)).collect(),
            ),
            Self::NoteProgress(body, progress) => Edit::NoteProgress(map(body), progress),
            Self::SetHarmonics(body, value) => Edit::SetHarmonics(map(body), value),
            Self::SetRotationModel(body, value) => Edit::SetRotationModel(map(body), value),
            Self::SetTidalLock(body, other) => Edit::SetTidalLock(map(body), other.map(map)),
            Self::Glide(body, position, span) => Edit::Glide(map(body), position, span),
            Self::Attach(body, carrier) => Edit::Attach(map(body), map(carrier)),
            Self::Detach(body) => Edit::Detach(map(body)),
            Self::HandOver(body, anchor) => Edit::HandOver(map(body), map(anchor)),
            Self::PlaceInFrame(body, anchor, state) => {
                Edit::PlaceInFrame(map(body), map(anchor), state)
            }
            Self::SetThrust(body, thrust) => Edit::SetThrust(map(body), thrust),
            Self::SetDryMass(body, mass) => Edit::SetDryMass(map(body), mass),
            Self::Plan(body, maneuver) => Edit::Plan(map(body), maneuver),
            Self::Cancel(body, maneuver) => Edit::Cancel(map(body), maneuver),
            Self::SetPlan(body, plan) => Edit::SetPlan(map(body), plan),
            Self::Watch(body, watch) => Edit::Watch(map(body), watch.named_by(map)),
            Self::Unwatch(body, watch) => Edit::Unwatch(map(body), watch.named_by(map)),
            Self::SetOblateness(body, bulge) => Edit::SetOblateness(map(body), bulge),
            Self::SetAtmosphere(body, air) => Edit::SetAtmosphere(map(body), air),
            Self::SetDragArea(body, area) => Edit::SetDragArea(map(body), area),
            Self::SetForce(body, force) => Edit::SetForce(map(body), force),
            Self::RemoveForce(body, name) => Edit::RemoveForce(map(body), name),
            Self::SpawnSwarm(spec) => Edit::SpawnSwarm(Box::new(spec.named_by(map))),
            Self::Promote(swarm, index, motion) => Edit::Promote(map(swarm), index, motion),
            Self::RemoveParticle(swarm, index) => Edit::RemoveParticle(map(swarm), index),
        }
    }

    /// The existing body or swarm that this edit changes, if it changes one.
    pub fn body(&self) -> Option<&B> {
        match self {
            Self::Despawn(body)
            | Self::Impulse(body, _)
            | Self::Place(body, _)
            | Self::SetPosition(body, _)
            | Self::SetVelocity(body, _)
            | Self::SetOrientation(body, _)
            | Self::SetSpin(body, _)
            | Self::SetMass(body, _)
            | Self::SetRadius(body, _)
            | Self::SetMotion(body, _)
            | Self::PutOnRails(body, _)
            | Self::FollowSgp4(body, _, _)
            | Self::SetSystem(body, _)
            | Self::SetRailsPace(body, _)
            | Self::MuteApsides(body, _)
            | Self::Glide(body, _, _)
            | Self::SetAutopilot(body, _)
            | Self::NoteProgress(body, _)
            | Self::SetHarmonics(body, _)
            | Self::SetRotationModel(body, _)
            | Self::SetTidalLock(body, _)
            | Self::SetFeels(body, ..)
            | Self::SetVessel(body, ..)
            | Self::SetThrottle(body, ..)
            | Self::SetSteering(body, ..)
            | Self::DropStage(body)
            | Self::DropPart(body, ..)
            | Self::SetParachutes(body, ..)
            | Self::Join(body, ..)
            | Self::SetInertia(body, ..)
            | Self::SetHold(body, ..)
            | Self::PlaceAt(body, ..)
            | Self::SetLandingSpeed(body, ..)
            | Self::SetOwnCollisions(body, ..)
            | Self::SetGround(body, ..)
            | Self::SetAirProfile(body, ..)
            | Self::Attach(body, _)
            | Self::Detach(body)
            | Self::HandOver(body, _)
            | Self::PlaceInFrame(body, _, _)
            | Self::SetThrust(body, _)
            | Self::SetDryMass(body, _)
            | Self::Plan(body, _)
            | Self::Cancel(body, _)
            | Self::SetPlan(body, _)
            | Self::Watch(body, _)
            | Self::Unwatch(body, _)
            | Self::SetOblateness(body, _)
            | Self::SetAtmosphere(body, _)
            | Self::SetDragArea(body, _)
            | Self::SetForce(body, _)
            | Self::Promote(body, ..)
            | Self::RemoveParticle(body, _)
            | Self::RemoveForce(body, _) => Some(body),
            Self::Spawn(_)
            | Self::SpawnSwarm(_)
            | Self::SetUnits(_)
            | Self::SetScale(_)
            | Self::SetEpoch(_)
            | Self::SetIntegrator(_)
            | Self::SetSoftening(_)
            | Self::SetRelativity(_)
            | Self::SetCollisions(_) => None,
        }
    }
}
