//! Adding and removing bodies.

use bevy::math::DVec3;

use super::attitude::{rebase, release_locked};
use super::carry::{attach, detach, leave_stack_behind};
use super::motion::resolve;
use super::rails::{rails_from, release_rails};
use super::swarm::release_swarms;
use super::{Change, Editor};
use crate::engine::model::{
    Attitude, Body, BodyId, BodyMass, BodySpec, Drive, EditError, Motion, Obstacle, Properties,
    Segment, limits,
};
use crate::engine::topology::primaries;

pub fn spawn(editor: &mut Editor, spec: &BodySpec) -> Result<(), EditError> {
    let (id, now, units) = (BodyId(editor.world.next_id), editor.world.now, editor.world.units);
    let mut properties = Properties::new(id, spec.name.clone(), spec.mass, spec.radius, units);
    properties.attracts = match spec.motion {
        Motion::Massive => true,
        Motion::Craft | Motion::Attached | Motion::Sgp4 => false,
        Motion::Rails | Motion::Fixed | Motion::Kinematic => spec.mass.gm(units) > 0.0,
    };
    limits::mass(spec.mass)?;
    limits::within("radius", spec.radius, limits::SIZE)?;
    limits::properties(&properties, units)?;
    limits::vector("spin", spec.spin)?;
    let attitude = Attitude {
        since: now,
        orientation: limits::orientation(spec.orientation)?,
        spin: spec.spin,
    };
    let mut state = resolve(editor.world, &properties, spec.placement)?;
    let parent = spec.placement.parent();
    let mut anchor = None;
    match spec.motion {
        Motion::Massive | Motion::Craft => {}
        Motion::Fixed => (properties.drive, state.velocity) = (Drive::Fixed, DVec3::ZERO.into()),
        Motion::Kinematic => properties.drive = Drive::Kinematic { goal: None },
        Motion::Rails => {
            let around = || primaries::primary_on(editor.world, &Segment::new(now, None, state));
            let parent = parent
                .or_else(|| Some(editor.world.properties(around()?).id))
                .ok_or(Obstacle::NoPrimary)?;
            let centre = editor.world.absolute(&editor.world.bodies[editor.world.find(parent)?]);
            properties.drive =
                rails_from(editor.world, (state - centre).value(), parent, properties.pull(units))?;
            if !properties.attracts {
                (anchor, state) = (Some(parent), state - centre);
            }
        }
        Motion::Attached => _ = parent.ok_or(Obstacle::NoCarrier)?,
        Motion::Sgp4 => return Err(Obstacle::NoElementSet.into()),
    }

    if properties.attracts {
        let parent = properties.rails_parent().and_then(|id| editor.world.index(id));
        editor.cut_with(parent.as_slice());
    }
    let index =
        editor.add(Body { properties, attitude, segment: Segment::new(now, anchor, state) });
    if let (Motion::Attached, Some(carrier)) = (spec.motion, parent) {
        attach(editor, index, editor.world.find(carrier)?);
    }
    Ok(())
}

/// Removes a body. It stays in the list, marked and inert, until the state is compacted: removing
/// many one by one would move the rest each time.
pub fn despawn(editor: &mut Editor, index: usize) {
    release_swarms(editor, index);
    rebase(editor, index);
    leave_stack_behind(editor, index);
    detach(editor, index);
    editor.cut(index);
    release_dependants(editor, index);
    let (units, body) = (editor.world.units, &mut editor.world.bodies[index]);
    let Properties { id, attracts, .. } = body.properties;
    let blank = Properties::new(id, body.properties.name.clone(), BodyMass::Mass(0.0), 0.0, units);
    body.properties = Properties { drive: Drive::Fixed, despawned: true, ..blank };
    body.segment.anchor = None;
    editor.invalidate(Change::Despawned(id));
    if attracts {
        editor.invalidate(Change::Attractors);
    }
}

/// Frees all that ride on this body, are on rails around it or are locked to it. Its step must have been cut.
pub fn release_dependants(editor: &mut Editor, index: usize) {
    let mut riders = editor.world.riders().on(editor.world, index);
    // The others leave with the riders that they are attached to.
    riders.retain(|&rider| editor.world.properties(rider).mount().is_none());
    riders.into_iter().for_each(|rider| detach(editor, rider));
    release_rails(editor, index);
    release_locked(editor, index);
}
