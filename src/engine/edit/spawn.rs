//! Adding and removing bodies.

use bevy::math::DVec3;

use super::carry::{attach, detach};
use super::motion::resolve;
use super::rails::{rails_from, release_rails};
use super::swarm::release_swarms;
use super::{Change, Editor};
use crate::engine::model::{
    Attitude, Body, BodyId, BodySpec, Drive, EditError, Motion, Properties, Segment, limits,
};

pub const NO_PRIMARY: EditError = EditError::NotPossible("it has no primary to be on rails around");
pub const NO_CARRIER: EditError = EditError::NotPossible("it has no body to be attached to");
pub const NO_ELEMENT_SET: EditError =
    EditError::NotPossible("it has no element set; give a craft one with Edit::FollowSgp4");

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
            let parent =
                parent.or_else(|| editor.world.primary_at(state.position)).ok_or(NO_PRIMARY)?;
            let centre = editor.world.absolute(&editor.world.bodies[editor.world.find(parent)?]);
            properties.drive =
                rails_from(editor.world, (state - centre).value(), parent, properties.pull(units))?;
            if !properties.attracts {
                (anchor, state) = (Some(parent), state - centre);
            }
        }
        Motion::Attached => _ = parent.ok_or(NO_CARRIER)?,
        Motion::Sgp4 => return Err(NO_ELEMENT_SET),
    }

    if properties.attracts {
        editor.cut_all();
    }
    editor.world.next_id += 1;
    editor.world.bodies.push(Body {
        properties,
        attitude,
        segment: Segment::new(now, anchor, state),
    });
    editor.invalidate(Change::Spawned(id));
    if let (Motion::Attached, Some(carrier)) = (spec.motion, parent) {
        attach(
            editor,
            editor.world.bodies.len() - 1,
            editor.world.root(editor.world.find(carrier)?),
        );
    }
    Ok(())
}

pub fn despawn(editor: &mut Editor, index: usize) {
    editor.work.add((editor.world.bodies.len() - index) / 4);
    release_swarms(editor, index);
    detach(editor, index);
    editor.cut(index);
    release_dependants(editor, index);
    let id = editor.world.bodies.remove(index).properties.id;
    editor.invalidate(Change::Despawned(id));
}

/// Frees all that ride on this body or are on rails around it. Its step must have been cut.
pub fn release_dependants(editor: &mut Editor, index: usize) {
    for rider in editor.world.roster().riders_of(index).collect::<Vec<_>>() {
        detach(editor, rider);
    }
    release_rails(editor, index);
}
