//! Putting bodies on rails, and keeping their conics in line with their states.

use super::{Change, Editor};
use crate::engine::forces::LocalForces;
use crate::engine::model::{BodyId, Drive, EditError, Obstacle, RailsPace, ensure, limits};
use crate::engine::topology::primaries::{self, Centre};
use crate::engine::topology::{Barycentre, ROOT, World, assembly, group_of};
use crate::orbit::{Conic, StateVector};

/// Refuses a parent that would put a body on rails around itself.
pub fn can_be_parent(world: &World, index: usize, parent: BodyId) -> Result<(), EditError> {
    let mut ancestors =
        core::iter::successors(Some(parent), |&id| world.body(id)?.properties.rails_parent());
    let is_circle = ancestors.any(|id| id == world.properties(index).id);
    ensure(!is_circle, Obstacle::RailsInCircle)?;
    rails_centre(world, parent).map(drop)
}

fn rails_centre(world: &World, parent: BodyId) -> Result<f64, EditError> {
    let centre = world.properties(world.find(parent)?);
    let gm = centre.is_attractor().then(|| centre.pull(world.units));
    gm.ok_or(Obstacle::RailsAroundNonAttractor.into())
}

/// The rails through a state relative to `parent`, for a body that pulls with `own_gm`.
pub fn rails_from(
    world: &World,
    state: StateVector,
    parent: BodyId,
    own_gm: f64,
) -> Result<Drive, EditError> {
    let conic = Conic::new(state, rails_centre(world, parent)? + own_gm)?;
    Ok(Drive::Rails { parent, conic, since: world.now, barycentric: false, own_gm: false })
}

/// A body's rails with the same shape and the same place on them, at another pace.
pub fn paced(world: &World, index: usize, pace: RailsPace) -> Result<Drive, EditError> {
    let properties = world.properties(index);
    let Drive::Rails { parent, conic, barycentric: false, .. } = properties.drive else {
        return Err(Obstacle::NotOnRails.into());
    };
    let present = Conic::new(world.state_around(index, Some(parent)), conic.gm())?;
    let gm = match pace {
        RailsPace::Natural => rails_centre(world, parent)? + properties.pull(world.units),
        RailsPace::Gm(gm) => gm,
        RailsPace::Period(period) => {
            limits::within("period", period.as_secs(), limits::POSITIVE)?;
            let quicker = present.period().ok_or(Obstacle::NoPeriod)? / period.as_secs();
            present.gm() * quicker * quicker
        }
    };
    limits::within("GM", gm, (1e-100, limits::MASS.1, "a positive number up to 1e60"))?;
    let StateVector { position, velocity } = present.state();
    let conic = Conic::new(StateVector::new(position, velocity * (gm / present.gm()).sqrt()), gm)?;
    limits::state(conic.state())?;
    Ok(Drive::Rails {
        parent,
        conic,
        since: world.now,
        barycentric: false,
        own_gm: pace != RailsPace::Natural,
    })
}

/// If a body whose step is cut is on rails, gives it the conic of its present state.
pub fn renew_conic(editor: &mut Editor, index: usize) {
    if let Some(parent) = editor.world.properties(index).rails_parent() {
        lay_rails(editor, index, parent);
    }
}

/// Puts a body whose step is cut on rails. At the parent's very centre there are none, and it
/// is left to collapse as any other body there does.
pub fn lay_rails(editor: &mut Editor, index: usize, parent: BodyId) {
    let (attracts, own_gm) = (
        editor.world.properties(index).attracts,
        editor.world.properties(index).pull(editor.world.units),
    );
    if attracts {
        editor.cut_with(editor.world.index(parent).as_slice());
    }
    let (properties, state) =
        (editor.world.properties(index), editor.world.state_around(index, Some(parent)));
    let rails = match properties.own_gm().filter(|_| properties.rails_parent() == Some(parent)) {
        Some(gm) => {
            let since = editor.world.now;
            let rails =
                |conic| Drive::Rails { parent, conic, since, barycentric: false, own_gm: true };
            Conic::new(state, gm).map(rails).map_err(EditError::from)
        }
        None => rails_from(editor.world, state, parent, own_gm),
    };
    editor.world.set_anchor(index, Some(parent).filter(|_| rails.is_ok() && !attracts));
    editor.world.bodies[index].properties.drive = rails.unwrap_or(Drive::Forces);
    if attracts {
        editor.invalidate(Change::Attractors);
    }
}

/// Gives a craft that feels its primary alone, and is about to begin a segment, the conic of its
/// present state.
pub fn patch_conic(editor: &mut Editor, index: usize) {
    let (world, body) = (&*editor.world, &editor.world.bodies[index]);
    let primary = || Some(world.properties(primaries::primary_on(world, &body.segment)?).id);
    if let Some(parent) =
        body.properties.rails_parent().or_else(primary).filter(|_| body.properties.is_free())
    {
        lay_rails(editor, index, parent);
    }
}

/// Whether a craft on rails has its conic around this centre.
fn is_around(world: &World, index: usize, centre: Centre) -> bool {
    let Drive::Rails { parent, conic, barycentric, .. } = world.properties(index).drive else {
        return false;
    };
    let is_same = |it: Barycentre| (world.properties(it.star).id, it.gm) == (parent, conic.gm());
    match centre {
        Centre::Body(id) => !barycentric && id == parent,
        Centre::Barycentre => barycentric && primaries::barycentre(world).is_some_and(is_same),
    }
}

/// Gives a craft on rails that is about to begin a step the conic that its primary asks for.
pub fn settle_rails(editor: &mut Editor, index: usize, primary: Option<usize>) {
    let centre = primaries::rails_centre(editor.world, index, primary);
    if is_around(editor.world, index, centre) {
        return;
    }
    match centre {
        Centre::Body(parent) => lay_rails(editor, index, parent),
        Centre::Barycentre => {
            let world = &mut *editor.world;
            let Some(centre) = primaries::barycentre(world) else { return };
            let (parent, gm, since) = (world.properties(centre.star).id, centre.gm, world.now);
            let state = world.state_around(index, Some(parent)) - centre.offset(since);
            if let Ok(conic) = Conic::new(state, gm) {
                world.set_anchor(index, Some(parent));
                let drive = Drive::Rails { parent, conic, since, barycentric: true, own_gm: false };
                world.bodies[index].properties.drive = drive;
            }
        }
    }
}

/// Asks who a craft's primary is now, and cuts its step if that was computed for another one: on
/// rails, in air, under thrust in orbital axes, under a force of the game's, or in another system.
pub fn follow_primary(editor: &mut Editor, index: usize) {
    let (world, body) = (&*editor.world, &editor.world.bodies[index]);
    let (properties, primary) = (&body.properties, || primaries::primary_on(world, &body.segment));
    let follows = |forces: LocalForces| forces.is_orbital() || forces.is_steered();
    let is_stale = match properties.drive {
        _ if properties.attracts || body.segment.length().is_none() => false,
        Drive::Rails { .. } => {
            !is_around(world, index, primaries::rails_centre(world, index, primary()))
        }
        Drive::Forces => {
            let minds = !properties.forces.is_empty()
                || assembly::minds_air(world, index)
                || LocalForces::of(world, index, &body.segment).is_some_and(follows);
            let group = |primary: usize| group_of(world, &world.bodies[primary].segment);
            (minds && primary().map(|it| world.properties(it).id) != body.segment.anchor)
                || (!world.systems.is_empty() && primary().map_or(ROOT, group) != group(index))
        }
        _ => false,
    };
    if is_stale {
        editor.cut(index);
    }
}

/// Lets the bodies held to a path around this one fall freely. Its step must have been cut.
pub fn release_rails(editor: &mut Editor, index: usize) {
    let properties = editor.world.properties(index);
    let has_any = properties.attracts && !editor.world.is_in_bulk();
    let (id, count) = (properties.id, if has_any { editor.world.bodies.len() } else { 0 });
    for other in 0..count {
        if editor.world.properties(other).parent() == Some(id) {
            editor.world.set_anchor(other, None);
            editor.world.bodies[other].properties.drive = Drive::Forces;
            if editor.world.properties(other).attracts {
                editor.invalidate(Change::Attractors);
            }
        }
    }
}

/// Moves the attractors on rails that have been cut to their conics, parents first. `except` stays where it is.
pub fn place_rails(editor: &mut Editor, except: Option<usize>) {
    let (state, roster) = editor.world.state_and_members(ROOT);
    for slots in &roster.rails {
        let [index, parent] = slots.map(|slot| roster.attractors[slot].index);
        if let Some(kepler) = state.bodies[index].kepler().filter(|_| except != Some(index)) {
            let own = kepler.at(state.now);
            state.bodies[index].segment.state = state.bodies[parent].segment.state + own.into();
        }
    }
}
