//! Carrying out edits. Each is checked in full before it changes anything.

use std::sync::Arc;

use bevy::math::DVec3;

use super::attitude::{set_attitude, set_rotation};
use super::carry::{detach, follow_sgp4};
use super::controls::{run_controls, settle};
use super::local_frame::{enter_frame, place_in_frame};
use super::motion::{dock, glide, kick, place, set_state};
use super::properties::edit_properties;
use super::ship::outfit::edit_ship;
use super::spawn::{despawn, spawn};
use super::swarm::{despawn_swarm, spawn_swarm};
use super::{Change, Edit, Editor};
use crate::engine::forces::relativity;
use crate::engine::model::{
    Body, BodyId, BodyMass, BodySpec, CollisionRule, Drive, EditError, Motion, Obstacle, Placement,
    Rotation, Swarm, ensure, limits,
};
use crate::engine::numeric::CompensatedState;
use crate::engine::reports::Trouble;
use crate::engine::topology::{World, pose};
use crate::text::quoted;

pub fn apply(editor: &mut Editor, edit: &Edit) -> Result<(), EditError> {
    editor.work.add(1);
    editor.dirty.lift_offs = true;
    match (edit, edit.body()) {
        (Edit::SpawnSwarm(spec), _) => spawn_swarm(editor, spec)?,
        (&Edit::Promote(id, index, motion), _) => take_particle(editor, id, index, Some(motion))?,
        (&Edit::RemoveParticle(id, index), _) => take_particle(editor, id, index, None)?,
        (&Edit::Despawn(id), _) if editor.world.swarm(id).is_some() => despawn_swarm(editor, id),
        (Edit::Despawn(id), _) => despawn(editor, editor.world.find(*id)?),
        (_, Some(&id)) => {
            let index = editor.world.find(id)?;
            edit_body(editor, index, edit)?;
            run_controls(editor, index);
        }
        (_, None) => edit_world(editor, edit)?,
    }
    settle(editor);
    Ok(())
}

/// Whether an edit only repeats a setting, as a throttle that is sent in every tick does.
pub fn is_repeat(world: &World, edit: &Edit) -> bool {
    let Some(Body { properties, attitude, .. }) = edit.body().and_then(|&id| world.body(id)) else {
        return false;
    };
    match edit {
        Edit::SetThrust(_, thrust) => properties.controls.manual == *thrust,
        Edit::SetThrottle(_, throttle) => properties.ship.throttle == *throttle,
        Edit::SetSteering(_, steering) => properties.ship.steering == *steering,
        Edit::SetHold(_, hold) => properties.ship.hold == *hold,
        Edit::SetPlan(_, plan) => properties.controls.plan == *plan,
        Edit::SetForce(_, force) => properties.forces.contains(force),
        Edit::SetOrientation(_, orientation) => {
            attitude.spin == DVec3::ZERO
                && attitude.orientation == *orientation
                && !properties.ship.is_restless()
                && properties.rotation.is_none()
        }
        _ => false,
    }
}

fn edit_world(editor: &mut Editor, edit: &Edit) -> Result<(), EditError> {
    match *edit {
        Edit::Spawn(ref spec) => spawn(editor, spec)?,
        Edit::SetUnits(units) if units != editor.world.units => {
            let is_empty = editor.world.bodies.is_empty() && editor.world.swarms.is_empty();
            let is_new = is_empty && !editor.world.relativity;
            ensure(is_new, Obstacle::UnitsInUse)?;
            editor.world.units = units;
        }
        Edit::SetScale(scale) => {
            limits::scale(scale)?;
            editor.world.scale = Some(scale);
        }
        Edit::SetEpoch(epoch) if epoch != editor.world.epoch => {
            editor.work.add(editor.world.bodies.len() / 16);
            let is_free = editor.world.all_properties().all(|it| it.motion() != Motion::Sgp4);
            ensure(is_free, Obstacle::EpochInUse)?;
            editor.world.epoch = epoch;
        }
        Edit::SetRelativity(on) if on != editor.world.relativity => {
            let is_real = relativity::inverse_c_squared(editor.world.units).is_some();
            ensure(is_real, Obstacle::NoSpeedOfLight)?;
            editor.cut_all();
            editor.world.relativity = on;
        }
        Edit::SetIntegrator(integrator) if integrator != editor.world.integrator => {
            integrator.check()?;
            editor.cut_all();
            editor.world.integrator = integrator;
            editor.invalidate(Change::Integrator);
        }
        Edit::SetSoftening(length) if length != editor.world.softening => {
            limits::softening(length)?;
            editor.cut_all();
            editor.world.softening = length;
        }
        Edit::SetCollisions(rule) => {
            if let CollisionRule::Bounce(restitution) = rule {
                limits::restitution(restitution)?;
            }
            editor.world.collisions = rule;
            editor.invalidate(Change::Events);
        }
        _ => {}
    }
    Ok(())
}

fn edit_body(editor: &mut Editor, index: usize, edit: &Edit) -> Result<(), EditError> {
    let present = || pose::absolute(editor.world, &editor.world.bodies[index]);
    match *edit {
        Edit::Impulse(_, dv) => {
            limits::vector("impulse", dv.components())?;
            kick(editor, index, dv)?;
        }
        Edit::Place(_, placement) => place(editor, index, placement)?,
        Edit::SetPosition(_, position) => {
            limits::vector("position", position)?;
            set_state(editor, index, CompensatedState { position: position.into(), ..present() });
        }
        Edit::SetVelocity(_, velocity) => {
            limits::vector("velocity", velocity)?;
            let is_fixed = editor.world.properties(index).drive == Drive::Fixed;
            ensure(!is_fixed || velocity == DVec3::ZERO, Obstacle::Fixed)?;
            set_state(editor, index, CompensatedState { velocity: velocity.into(), ..present() });
        }
        Edit::Glide(_, position, span) => glide(editor, index, position, span)?,
        Edit::SetOrientation(_, orientation) => {
            set_attitude(editor, index, Some(limits::orientation(orientation)?), None);
        }
        Edit::SetSpin(_, spin) => {
            let rides = editor.world.properties(index).is_rider();
            ensure(!rides, Obstacle::TurnsWithCarrier)?;
            limits::vector("spin", spin)?;
            set_attitude(editor, index, None, Some(spin));
        }
        Edit::SetRotationModel(_, ref model) => {
            set_rotation(editor, index, model.clone().map(|model| Rotation::Model(model.into())))?;
        }
        Edit::SetTidalLock(_, to) => {
            if let Some(to) = to {
                ensure(
                    editor.world.properties(editor.world.find(to)?).is_attractor(),
                    Obstacle::LockedToCraft,
                )?;
            }
            set_rotation(editor, index, to.map(|to| Rotation::Locked { to, is_reversed: false }))?;
        }
        Edit::Attach(_, holder) => {
            let holder = editor.world.find(holder)?;
            let carrier = editor.world.root(holder);
            let is_above = || editor.world.riders().stack(editor.world, index).contains(&holder);
            let [own, other] = [index, carrier].map(|at| editor.world.properties(at).attracts);
            ensure(carrier != index && !is_above(), Obstacle::RidesOnItself)?;
            ensure(other || !own, Obstacle::AttractorOnCraft)?;
            dock(editor, index, holder);
        }
        Edit::FollowSgp4(_, earth, ref set) => follow_sgp4(editor, index, earth, **set)?,
        Edit::Detach(_) => detach(editor, index),
        Edit::HandOver(_, anchor) => enter_frame(editor, index, editor.world.find(anchor)?)?,
        Edit::PlaceInFrame(_, anchor, state) => {
            place_in_frame(editor, index, editor.world.find(anchor)?, state)?
        }
        _ => {
            if !edit_ship(editor, index, edit)? {
                edit_properties(editor, index, edit)?;
            }
        }
    }
    Ok(())
}

/// The report of a refused edit.
pub fn refusal(world: &World, edit: &Edit, error: EditError) -> Trouble {
    let body = edit.body().and_then(|&id| world.body(id));
    let swarm = edit.body().and_then(|&id| world.swarm(id));
    let label = match (edit, body) {
        _ if let Some(swarm) = swarm => swarm.label(),
        (_, Some(body)) => body.properties.label(),
        (Edit::Spawn(spec), _) if !spec.name.is_empty() => quoted(&spec.name),
        (Edit::Spawn(_), _) => "a new body".into(),
        (Edit::SpawnSwarm(spec), _) if !spec.name.is_empty() => quoted(&spec.name),
        (Edit::SpawnSwarm(_), _) => "a new swarm".into(),
        _ => "the world".into(),
    };
    Trouble::Refused { body: body.map(|body| body.properties.id), label, error }
}

/// Removes a particle. With a motion, a body takes its place.
fn take_particle(
    editor: &mut Editor,
    id: BodyId,
    index: usize,
    motion: Option<Motion>,
) -> Result<(), EditError> {
    let slot = editor.world.swarms.binary_search_by_key(&id, Swarm::id);
    let slot = slot.map_err(|_| Obstacle::NotASwarm)?;
    let swarm = &editor.world.swarms[slot];
    let missing = EditError::OutOfRange {
        what: "number of the particle",
        value: index as f64,
        expected: "that of one that is still in the swarm",
    };
    if !swarm.has(index) {
        return Err(missing);
    }
    if let Some(motion) = motion {
        let state = swarm.particle(editor.world.simd, editor.world.now, index).ok_or(missing)?;
        let (spec, mut end) = (swarm.spec(), 0);
        let group = spec.groups.iter().find(|group| {
            end += group.count();
            index < end
        });
        let mass = BodyMass::Mass(group.map_or(0.0, |group| group.particle_mass()));
        let placement =
            spec.parent.map_or(Placement::World(state), |id| Placement::Relative(id, state));
        let name = format!("{} {index}", spec.name);
        let body = BodySpec::new(motion, mass, placement).with_name(name.trim_start());
        apply(editor, &Edit::Spawn(Box::new(body)))?;
    }
    Arc::make_mut(&mut editor.world.swarms[slot].progress.gone).insert(index);
    editor.invalidate(Change::Particles(id));
    Ok(())
}
