//! Changing a body's position and velocity.

use bevy::math::DVec3;

use super::attitude::rebase;
use super::carry::{attach, detach, leave_sgp4};
use super::rails::{can_be_parent, lay_rails, place_rails, renew_conic};
use super::{Change, Editor};
use crate::engine::model::{
    Drive, EditError, EventKind, Motion, Obstacle, Placement, Properties, ensure, limits,
};
use crate::engine::numeric::CompensatedState;
use crate::engine::topology::{World, assembly, pose, primaries};
use crate::orbit::{Aim, StateVector};
use crate::units::WorldTime;

/// Puts a body somewhere in world space. It leaves any carrier, and takes its riders along.
pub fn set_state(editor: &mut Editor, index: usize, state: CompensatedState) {
    detach(editor, index);
    rebase(editor, index);
    editor.cut(index);
    let lever = pose::offset(editor.world, &editor.world.bodies[index], editor.world.now);
    let state = lever.map_or(state, |(_, lever)| state - lever.into());
    let segment = &mut editor.world.bodies[index].segment;
    (segment.anchor, segment.state) = (None, state);
    follow_state(editor, index);
}

/// Adds to the state of a body that rides on nothing. Adding zero cuts no step.
pub fn nudge(editor: &mut Editor, index: usize, change: StateVector) {
    if change != StateVector::default() {
        rebase(editor, index);
        leave_sgp4(editor, index);
        editor.cut(index);
        let segment = &mut editor.world.bodies[index].segment;
        segment.state = segment.state + change.into();
        follow_state(editor, index);
    }
}

/// Brings a body's drive in line with the state that it has just been given.
fn follow_state(editor: &mut Editor, index: usize) {
    let body = &mut editor.world.bodies[index];
    match &mut body.properties.drive {
        Drive::Fixed => body.segment.state.velocity = DVec3::ZERO.into(),
        Drive::Kinematic { goal } => *goal = None,
        _ => renew_conic(editor, index),
    }
    if editor.world.properties(index).attracts {
        place_rails(editor, Some(index));
    }
}

/// Gives a body an impulse, which all that are joined to it share.
pub fn kick(editor: &mut Editor, kicked: usize, dv: Aim) -> Result<(), EditError> {
    let (index, body) = (assembly::lead(editor.world, kicked), &editor.world.bodies[kicked]);
    ensure(editor.world.properties(index).drive != Drive::Fixed, Obstacle::Fixed)?;
    let dv = match dv {
        Aim::Inertial(dv) => dv,
        _ => dv.in_world(
            editor.world.state_around(index, primaries::primary_id(editor.world, index)),
            pose::axes(editor.world, body, editor.world.now).orientation,
        ),
    };
    editor.report_liftoff(index);
    detach(editor, index);
    nudge(editor, index, StateVector::new(DVec3::ZERO, dv));
    editor.report_flight(kicked, EventKind::Impulse);
    Ok(())
}

/// The share of a relative velocity that a body takes when `mass` joins it, or `None` if
/// neither has any mass.
pub fn recoil(world: &World, index: usize, mass: f64) -> Option<f64> {
    let own = world.laden_mass(index, world.now);
    match own + mass {
        _ if !world.properties(index).is_movable() => Some(0.0),
        0.0 => None,
        // A ship moves a planet by less than its bits can show, and so must not cut its step.
        total if total == own => Some(0.0),
        total => Some(mass / total),
    }
}

/// Attaches a body to a holder, and keeps their momentum.
pub fn dock(editor: &mut Editor, index: usize, holder: usize) {
    detach(editor, index);
    let carrier = editor.world.root(holder);
    let share = recoil(editor.world, carrier, editor.world.laden_mass(index, editor.world.now))
        .unwrap_or(0.0);
    let velocity =
        editor.world.state_around(index, Some(editor.world.properties(carrier).id)).velocity;
    nudge(editor, carrier, StateVector::new(DVec3::ZERO, velocity * share));
    attach(editor, index, holder);
}

/// The state in world space that a placement gives to a body.
pub fn resolve(
    world: &World,
    properties: &Properties,
    placement: Placement,
) -> Result<CompensatedState, EditError> {
    let parent = |id| world.find(id).map(|index| &world.bodies[index]);
    let (parent, state) = match placement {
        Placement::World(state) => (None, state),
        Placement::Relative(id, state) => (Some(parent(id)?), state),
        Placement::Orbit(id, _) if id == properties.id => {
            return Err(Obstacle::OrbitsItself.into());
        }
        Placement::Orbit(id, elements) => {
            let (parent, units) = (parent(id)?, world.units);
            (
                Some(parent),
                elements.to_state(parent.properties.pull(units) + properties.pull(units))?,
            )
        }
    };
    limits::state(state)?;
    Ok(parent.map_or(state.into(), |parent| pose::absolute(world, parent) + state.into()))
}

/// A body on rails stays on them, around the parent of its placement if that can be one.
pub fn place(editor: &mut Editor, index: usize, placement: Placement) -> Result<(), EditError> {
    let (state, properties) = (
        resolve(editor.world, editor.world.properties(index), placement)?,
        editor.world.properties(index),
    );
    let parent =
        placement.parent().filter(|&parent| can_be_parent(editor.world, index, parent).is_ok());
    let parent = properties.rails_parent().map(|old| parent.unwrap_or(old));
    if parent.is_some() {
        editor.cut(index);
        editor.world.bodies[index].properties.drive = Drive::Forces;
        if editor.world.properties(index).attracts {
            editor.invalidate(Change::Attractors);
        }
    }
    set_state(editor, index, state);
    if let Some(parent) = parent {
        lay_rails(editor, index, parent);
    }
    Ok(())
}

pub fn glide(
    editor: &mut Editor,
    index: usize,
    position: DVec3,
    span: WorldTime,
) -> Result<(), EditError> {
    limits::vector("position", position)?;
    let motion = editor.world.properties(index).motion();
    ensure(motion == Motion::Kinematic, Obstacle::NotKinematic)?;
    let start = editor.world.absolute(&editor.world.bodies[index]).position;
    let velocity = if span > WorldTime::ZERO {
        (position - start.value()) / span.span_secs()
    } else {
        DVec3::ZERO
    };
    limits::vector("velocity", velocity)?;
    set_state(editor, index, CompensatedState { position: start, velocity: velocity.into() });
    editor.world.bodies[index].properties.drive =
        Drive::Kinematic { goal: Some((editor.world.now + span, position)) };
    Ok(())
}
