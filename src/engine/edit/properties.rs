//! Edits of what a body is, and which steps each must cut.

use super::rails::{can_be_parent, follow_primary, paced, place_rails, rails_from, renew_conic};
use super::spawn::release_dependants;
use super::{Change, Edit, Editor};
use super::{attitude::rebase, carry::detach};
use crate::engine::forces::LocalForces;
use crate::engine::model::ship::Feels;
use crate::engine::model::{
    BodyMass, Drive, EditError, GravityField, Motion, Obstacle, Properties, Watch, ensure, limits,
    ship_limits, sky_limits,
};
use crate::engine::topology::{World, primaries};
use crate::orbit::Maneuver;
use crate::units::WorldTime;

/// Refuses a manoeuvre that is over before it can happen.
fn check_timely(maneuver: &Maneuver, now: WorldTime) -> Result<(), EditError> {
    let over = maneuver.start() < now && maneuver.end() <= now;
    if over { Err(EditError::TooLate { at: maneuver.start(), now }) } else { Ok(()) }
}

pub fn edit_properties(editor: &mut Editor, index: usize, edit: &Edit) -> Result<(), EditError> {
    let (now, units) = (editor.world.now, editor.world.units);
    let mut properties = editor.world.properties(index).clone();
    editor.work.add(properties.controls.plan.len() / 4);
    match *edit {
        Edit::SetMass(_, mass) => {
            limits::mass(mass)?;
            properties.settle_mass(now, units);
            let parts = properties.ship.mass(now);
            let whole = mass.mass(units);
            limits::require(whole >= parts, "mass", whole, "at least that of the vessel's parts")?;
            properties.mass = if parts > 0.0 { BodyMass::Mass(whole - parts) } else { mass };
            properties.controls.follow_mass(whole - parts);
        }
        Edit::SetRadius(_, radius) => {
            limits::within("radius", radius, limits::SIZE)?;
            properties.radius = radius;
        }
        Edit::SetMotion(_, motion) => set_motion(editor.world, index, &mut properties, motion)?,
        Edit::PutOnRails(_, parent) => {
            can_be_parent(editor.world, index, parent)?;
            let state = editor.world.state_around(index, Some(parent));
            properties.drive = rails_from(editor.world, state, parent, properties.pull(units))?;
            unpatch(&mut properties);
        }
        Edit::SetDryMass(_, mass) => {
            limits::dry_mass(mass, properties.payload_at(now, units).mass(units))?;
            (properties.controls.dry_mass, properties.controls.dry_mass_given) = (mass, true);
        }
        Edit::SetThrust(_, thrust) => properties.controls.manual = thrust,
        Edit::Plan(_, maneuver) => {
            check_timely(&maneuver, now)?;
            let plan = &mut properties.controls.plan;
            plan.insert(plan.partition_point(|other| other.start() <= maneuver.start()), maneuver);
        }
        Edit::Cancel(_, maneuver) => {
            let at = properties.controls.plan.iter().position(|other| *other == maneuver);
            let at = at.ok_or(Obstacle::NotInPlan)?;
            properties.controls.plan.remove(at);
        }
        Edit::SetPlan(_, ref plan) => {
            plan.iter().try_for_each(|maneuver| check_timely(maneuver, now))?;
            properties.controls.plan.clone_from(plan);
            properties.controls.plan.sort_by_key(Maneuver::start);
        }
        Edit::Watch(_, watch) if !properties.watches.contains(&watch) => {
            if let Some(target) = watch.target() {
                let is_approach = matches!(watch, Watch::Approach(_));
                let obstacle =
                    if is_approach { Obstacle::ApproachesItself } else { Obstacle::TargetsItself };
                ensure(editor.world.find(target)? != index, obstacle)?;
            }
            properties
                .watches
                .retain(|old| old.target().is_none_or(|id| editor.world.find(id).is_ok()));
            properties.watches.push(watch);
        }
        Edit::Unwatch(_, watch) => properties.watches.retain(|other| *other != watch),
        Edit::SetOblateness(_, oblateness) => properties.oblateness = oblateness,
        Edit::SetHarmonics(_, ref harmonics) => {
            ensure(harmonics.is_none() || properties.attracts, Obstacle::FieldOfCraft)?;
            harmonics.as_deref().map_or(Ok(()), sky_limits::harmonics)?;
            properties.field =
                harmonics.clone().map(|harmonics| GravityField::new(*harmonics).into());
        }
        Edit::SetAtmosphere(_, atmosphere) => properties.atmosphere = atmosphere,
        Edit::SetDragArea(_, area) => properties.drag_area = area,
        Edit::SetForce(_, ref force) => {
            let mut force = force.clone();
            editor.library.revive(&mut force)?;
            match properties.forces.binary_search_by(|other| other.name().cmp(force.name())) {
                Ok(at) => properties.forces[at] = force,
                Err(at) => properties.forces.insert(at, force),
            }
        }
        Edit::RemoveForce(_, ref name) => properties.forces.retain(|force| force.name() != name),
        Edit::SetSystem(_, kind) => {
            ensure(kind.is_none() || properties.attracts, Obstacle::SystemOfCraft)?;
            if core::mem::replace(&mut properties.system, kind) != kind {
                editor.reports.unformed.remove(&properties.id);
            }
        }
        Edit::SetRailsPace(_, pace) => properties.drive = paced(editor.world, index, pace)?,
        Edit::MuteApsides(_, muted) => properties.muted = muted,
        Edit::SetFeels(_, feels) => {
            if feels == Feels::All && properties.is_patched() && properties.rails_parent().is_some()
            {
                properties.drive = Drive::Forces;
            }
            properties.ship.feels = feels;
        }
        Edit::SetGround(_, ref ground) => {
            let mut ground = (**ground).clone();
            ground.terrain.iter_mut().try_for_each(|it| editor.library.revive_terrain(it))?;
            ensure(ground.is_sphere() || properties.attracts, Obstacle::GroundWithoutBody)?;
            properties.surface.ground = ground;
        }
        Edit::SetAirProfile(_, ref profile) => properties.surface.air.clone_from(profile),
        _ => {}
    }
    let adds_burn = matches!(
        edit,
        Edit::SetThrust(_, Some(_)) | Edit::Plan(_, Maneuver::Burn { .. }) | Edit::SetPlan(..)
    );
    if adds_burn && properties.controls.has_burns() {
        let is_moon = properties.attracts && properties.rails_parent().is_some();
        ensure(!is_moon, Obstacle::NoEngineOnMoon)?;
        ensure(properties.has_engine(), Obstacle::NoEngine)?;
        ensure(editor.world.mass(index) != 0.0, Obstacle::NoMass)?;
    }
    let fires = |maneuver: &Maneuver| matches!(maneuver, Maneuver::Fire { .. });
    let adds_firing = match edit {
        Edit::Plan(_, maneuver) => fires(maneuver),
        Edit::SetPlan(_, plan) => plan.iter().any(fires),
        _ => false,
    };
    ensure(!adds_firing || properties.ship.vessel.has_main_engine(), Obstacle::NoMainEngine)?;
    limits::properties(&properties, units)?;
    ship_limits::properties(&properties)?;
    replace_properties(editor, index, properties);
    Ok(())
}

fn unpatch(properties: &mut Properties) {
    if properties.is_patched() {
        properties.ship.feels = Feels::All;
    }
}

/// A body keeps attracting, or not, unless it becomes massive or a craft.
fn set_motion(
    world: &World,
    index: usize,
    properties: &mut Properties,
    motion: Motion,
) -> Result<(), EditError> {
    match motion {
        _ if motion == properties.motion() => {}
        Motion::Massive => {
            properties.settle_mass(world.now, world.units);
            (properties.attracts, properties.drive) = (true, Drive::Forces);
            unpatch(properties);
        }
        Motion::Craft => (properties.attracts, properties.drive) = (false, Drive::Forces),
        Motion::Fixed => properties.drive = Drive::Fixed,
        Motion::Kinematic => properties.drive = Drive::Kinematic { goal: None },
        Motion::Rails => {
            let parent = primaries::primary_id(world, index).ok_or(Obstacle::NoPrimary)?;
            can_be_parent(world, index, parent)?;
            let state = world.state_around(index, Some(parent));
            properties.drive = rails_from(world, state, parent, properties.pull(world.units))?;
            unpatch(properties);
        }
        Motion::Attached => return Err(Obstacle::NoCarrier.into()),
        Motion::Sgp4 => return Err(Obstacle::NoElementSet.into()),
    }
    Ok(())
}

/// Puts new properties in place of a body's, and cuts just the steps that they bear on.
pub fn replace_properties(editor: &mut Editor, index: usize, new: Properties) {
    let (old, units) = (editor.world.properties(index), editor.world.units);
    let root = editor.world.root(index);
    let regrounded = new.surface.ground != old.surface.ground;
    let resized = new.radius != old.radius || regrounded;
    let reweighed = (new.mass, new.controls.burn) != (old.mass, old.controls.burn);
    let redriven = (new.drive, new.attracts) != (old.drive, old.attracts);
    let pull_changed = new.pull(units) != old.pull(units);
    let reshaped = new.oblateness != old.oblateness
        || (resized && new.oblateness.is_some())
        || new.field != old.field;
    let air_changed = new.atmosphere != old.atmosphere
        || new.surface.air != old.surface.air
        || (resized && new.atmosphere.is_some());
    let drag_changed = new.drag_area != old.drag_area && !editor.world.properties(root).attracts;
    let (own_path, attracts) = (
        redriven || new.forces != old.forces || new.ship.feels != old.ship.feels,
        old.attracts || new.attracts,
    );
    let has_top = new.air_radius().or(old.air_radius()).is_some();
    let events_changed = resized
        || (air_changed && (has_top || new.atmosphere.is_some() != old.atmosphere.is_some()))
        || new.watches != old.watches
        || new.muted != old.muted;

    // A system's size includes the radii of its members.
    let is_member =
        editor.world.systems_around(&editor.world.bodies[index].segment).next().is_some();
    let regroups = attracts && (redriven || new.system != old.system || (resized && is_member));
    if pull_changed || (new.attracts && reshaped) || regroups {
        let parent =
            new.rails_parent().filter(|_| new.attracts).and_then(|id| editor.world.index(id));
        editor.cut_with(&[index, parent.unwrap_or(index)]);
    } else if drag_changed {
        editor.cut(root);
    } else if own_path {
        editor.cut(index);
    } else if reweighed
        && LocalForces::of(editor.world, root, &editor.world.bodies[root].segment).is_some()
    {
        editor.cut(root);
    }
    if air_changed || (resized && attracts) {
        editor.cut_around(index, air_changed, true);
    }
    if regrounded {
        editor.reports.blamed.remove(&new.id);
    }
    if events_changed {
        editor.invalidate(Change::Events);
    }
    if redriven {
        rebase(editor, index);
        detach(editor, index);
        if editor.world.properties(index).attracts && !new.attracts {
            release_dependants(editor, index);
        }
        editor.world.set_anchor(index, new.rails_parent().filter(|_| !new.attracts));
        if let Drive::Rails { conic, .. } = new.drive
            && new.own_gm().or(editor.world.properties(index).own_gm()).is_some()
        {
            // A new pace is a new speed.
            let parent =
                new.rails_parent().filter(|_| new.attracts).and_then(|id| editor.world.body(id));
            let origin = parent.map(|parent| editor.world.absolute(parent)).unwrap_or_default();
            editor.world.bodies[index].segment.state = origin + conic.state().into();
        }
        if new.drive == Drive::Fixed {
            editor.world.bodies[index].segment.state.velocity = Default::default();
        }
    }
    let id = new.id;
    let local_frame = new.local_frame.filter(|_| !redriven);
    // Letting go of a carrier changes a ship too.
    let mut ship = editor.world.properties(index).ship.clone();
    if ship.feels != new.ship.feels {
        ship.feels = new.ship.feels;
    }
    editor.world.bodies[index].properties = Properties { local_frame, ship, ..new };
    if reweighed || redriven {
        rebase(editor, editor.world.root(index));
        editor.stir(index);
    }
    editor.invalidate(Change::Seat(id));
    if attracts && (redriven || pull_changed || reshaped || resized) {
        editor.work.add(editor.world.bodies.len() / 16);
        editor.invalidate(Change::Attractors);
    }
    if attracts && resized && !editor.dirty.all && !editor.world.is_in_bulk() {
        // Its sphere of influence reaches above its surface.
        for other in 0..editor.world.bodies.len() {
            editor.world.bodies[other].segment.bounds.keeps_primary = false;
            follow_primary(editor, other);
        }
    }
    if pull_changed {
        for other in 0..editor.world.bodies.len() {
            if other == index || editor.world.properties(other).rails_parent() == Some(id) {
                renew_conic(editor, other);
            }
        }
    }
    if redriven && editor.world.properties(index).attracts {
        place_rails(editor, Some(index));
    }
    editor.set_alarm(index);
}
