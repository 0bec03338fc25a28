//! Rigid joints between craft.

use bevy::math::{DMat3, DVec3};

use crate::engine::edit::attitude::{place_rider, rebase, set_attitude};
use crate::engine::edit::carry::detach;
use crate::engine::edit::motion::{dock, nudge};
use crate::engine::edit::{Change, Editor};
use crate::engine::model::{Drive, EditError, Obstacle, ensure};
use crate::engine::numeric::principal_axes;
use crate::engine::topology::{Assembly, World, assembly, pose};
use crate::orbit::StateVector;

/// A centre of mass that has moved by less than this share of the assembly's size has stayed.
const STAYED: f64 = 1e-13;

/// A moment below this share of the largest is that of points on one line.
const POINTLIKE: f64 = 1e-12;

/// The inertia of an assembly about its centre of mass, in world axes, and its spin.
fn spinning(world: &World, lead: usize) -> (DMat3, DVec3) {
    let axes = pose::axes(world, &world.bodies[lead], world.now);
    let turn = DMat3::from_quat(axes.orientation);
    (turn * Assembly::of(world, lead).bulk(world.now).tensor * turn.transpose(), axes.spin)
}

/// Docks a craft, with all that is joined to it, to another.
pub fn join(editor: &mut Editor, index: usize, holder: usize) -> Result<(), EditError> {
    let world = &*editor.world;
    ensure(
        !world.properties(index).attracts && !world.properties(holder).attracts,
        Obstacle::JointOfNonCraft,
    )?;
    let index = assembly::lead(world, index);
    let is_above =
        world.root(holder) == index || world.riders().stack(world, index).contains(&holder);
    ensure(!is_above, Obstacle::RidesOnItself)?;

    detach(editor, index);
    let carrier = editor.world.root(holder);
    let flies = assembly::lead(editor.world, holder) == carrier
        && editor.world.properties(carrier).is_movable();
    let mut momentum = DVec3::ZERO;
    if flies {
        [index, carrier].into_iter().for_each(|lead| rebalance(editor, lead));
        let (world, now) = (&*editor.world, editor.world.now);
        let [first, second] = [index, carrier].map(|lead| world.laden_mass(lead, now));
        let gap = world.state_around(index, Some(world.properties(carrier).id));
        let reduced = if first > 0.0 { first * (second / (first + second)) } else { 0.0 };
        let own =
            [index, carrier].map(|lead| spinning(world, lead)).map(|(tensor, spin)| tensor * spin);
        momentum = own[0] + own[1] + gap.position.cross(gap.velocity) * reduced;
    }
    let spin = pose::axes(editor.world, &editor.world.bodies[carrier], editor.world.now).spin;
    if flies {
        // Without spin, moving to the new centre of mass leaves the velocity as it is.
        set_attitude(editor, carrier, None, Some(DVec3::ZERO));
    }
    dock(editor, index, holder);
    editor.world.bodies[index].properties.ship.is_joined = true;
    editor.invalidate(Change::Seat(editor.world.properties(index).id));
    if flies {
        rebalance(editor, carrier);
        // About an axis that nothing resists, the holder's spin goes on.
        let (moments, axes) = principal_axes(spinning(editor.world, carrier).0);
        let resists = moments.cmpgt(DVec3::splat(POINTLIKE * moments.max_element()));
        let spin =
            DVec3::select(resists, axes.conjugate() * momentum / moments, axes.conjugate() * spin);
        set_attitude(editor, carrier, None, Some((axes * spin).clamp_length_max(1e30)));
    }
    editor.stir(index);
    Ok(())
}

/// Moves the segment of a flying assembly to its centre of mass. Every member keeps its place and
/// its velocity.
pub fn rebalance(editor: &mut Editor, lead: usize) {
    let (world, now) = (&*editor.world, editor.world.now);
    if !world.properties(lead).is_movable() {
        return;
    }
    let assembly = Assembly::of(world, lead);
    let (bulk, members) = (assembly.bulk(now), &assembly.members);
    let centre = if bulk.mass > 0.0 && members.len() > 1 { bulk.centre } else { members[0].place };
    let size = members.iter().map(|member| member.place.length()).fold(0.0, f64::max);
    if centre.length() <= STAYED * size {
        return;
    }
    drop(assembly);
    rebase(editor, lead);
    let axes = editor.world.bodies[lead].attitude.axes_at(now);
    let shift = axes.orientation * centre;
    nudge(editor, lead, StateVector::new(shift, axes.spin.cross(shift)));
    editor.world.bodies[lead].properties.ship.lever -= centre;
    for rider in editor.world.riders().on(editor.world, lead) {
        if let Drive::Carried { offset, .. } = &mut editor.world.bodies[rider].properties.drive {
            *offset -= centre;
        }
        place_rider(editor, rider);
    }
}
