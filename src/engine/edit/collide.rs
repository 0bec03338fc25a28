//! What an impact does.

use bevy::math::DVec3;

use super::motion::{dock, nudge, recoil};
use super::properties::replace_properties;
use super::ship::autopilot;
use super::ship::landing::{Footing, stand};
use super::spawn::despawn;
use super::{Change, Editor};
use crate::engine::model::ship::FlightError;
use crate::engine::model::{BodyMass, CollisionRule, Drive, EventKind, Properties};
use crate::engine::topology::contact;
use crate::orbit::StateVector;

/// A rebound that would part two bodies by less than this share of their size ends the bouncing.
/// That is 6 mm on Earth.
const SETTLED_HEIGHT: f64 = 1e-9;
/// A rebound below this share of the speeds involved is rounding noise.
const SETTLED_SPEED: f64 = 1e-12;

/// Reports that two bodies touch now, and lets them merge or bounce.
pub fn collide(editor: &mut Editor, a: usize, b: usize) {
    if editor.world.root(a) == editor.world.root(b) {
        return;
    }
    let rank = |index: usize| {
        let properties = editor.world.properties(index);
        (properties.attracts, editor.world.mass(index), properties.radius, usize::MAX - index)
    };
    let (light, heavy) = if rank(a) < rank(b) { (a, b) } else { (b, a) };
    let gap = editor.world.state_around(light, Some(editor.world.properties(heavy).id));
    let (mut gap, mut normal) = (gap, gap.position.normalize_or(DVec3::X));
    let (rule, mut sunk) = (contact::rule(editor.world, light, heavy), None);
    if let Some(speed) = contact::landing_speed(editor.world, light, heavy) {
        return touch_down(editor, [light, heavy], speed, (rule, gap));
    } else if matches!(rule, CollisionRule::Bounce(_))
        && contact::is_rough(editor.world, light, heavy)
    {
        let footing = Footing::of(editor.world, light, heavy);
        (gap.velocity, normal) = (footing.velocity, footing.normal);
        sunk = Some(footing);
    }
    // Raising it cuts its step, after which it has no acceleration to read.
    let [own, theirs] =
        [light, heavy].map(|index| editor.world.acceleration(editor.world.root(index)));
    let fall = (theirs - own).dot(normal);
    sunk.inspect(|footing| footing.surface(editor, light));
    match rule {
        // Another impact at this instant has already parted them.
        CollisionRule::Bounce(_) if gap.velocity.dot(normal) > 1e-9 * gap.velocity.length() => {}
        rule => {
            editor.report(EventKind::Impact, light, Some(heavy));
            match rule {
                CollisionRule::Merge => merge(editor, light, heavy, gap),
                CollisionRule::Bounce(restitution) => {
                    bounce(editor, light, heavy, gap, (normal, fall), restitution)
                }
                CollisionRule::Ignore | CollisionRule::Report => {}
            }
        }
    }
}

/// Lands a craft that touches a planet at up to its landing speed, and crashes a faster one.
fn touch_down(
    editor: &mut Editor,
    [craft, planet]: [usize; 2],
    speed: f64,
    (rule, gap): (CollisionRule, StateVector),
) {
    let footing = Footing::of(editor.world, craft, planet);
    if footing.is_parting() {
        return footing.surface(editor, craft);
    }
    let is_crash = footing.velocity.length() > speed;
    editor.report(
        if is_crash { EventKind::Impact } else { EventKind::Landing },
        craft,
        Some(planet),
    );
    if is_crash {
        autopilot::fail(editor, craft, FlightError::Crashed);
    }
    if is_crash && rule == CollisionRule::Merge {
        merge(editor, craft, planet, gap);
    } else if is_crash && editor.world.properties(craft).ship.dropped_by.is_some() {
        editor.report(EventKind::Merge, craft, Some(planet));
        despawn(editor, craft);
    } else {
        stand(editor, craft, planet, is_crash);
    }
}

fn merge(editor: &mut Editor, light: usize, heavy: usize, gap: StateVector) {
    editor.report(EventKind::Merge, light, Some(heavy));
    let (carrier, units) = (editor.world.root(heavy), editor.world.units);
    let (added, own) = (editor.world.mass(light), editor.world.mass(heavy));
    let share = recoil(editor.world, carrier, added).unwrap_or(0.5);
    let to_centre = if carrier == heavy { gap.position * share } else { DVec3::ZERO };
    nudge(editor, carrier, StateVector::new(to_centre, gap.velocity * share));

    let (lost, kept) = (editor.world.properties(light), editor.world.properties(heavy));
    let mass = match kept.mass {
        // A ship adds nothing that a planet's mass could hold, and so must not cut its step.
        _ if own + added == own => None,
        BodyMass::Gm(gm) if kept.attracts => {
            Some(BodyMass::Gm(gm + lost.mass_at(editor.world.now, units).gm(units)))
        }
        _ => Some(BodyMass::Mass(own - kept.ship.mass(editor.world.now) + added)),
    };
    let cube = |radius: f64| radius * radius * radius;
    let volume = cube(kept.radius) + cube(lost.radius);
    // Nor does such a ship swell the planet, whose bulge and air follow its radius.
    let same_size = volume == cube(kept.radius) || (mass.is_none() && kept.attracts);
    let radius = if same_size { kept.radius } else { libm::cbrt(volume) };
    let mut properties = kept.clone();
    if let Some(mass) = mass {
        properties.settle_mass(editor.world.now, units);
        // The wreck is no fuel.
        properties.controls.dry_mass += added;
        properties.mass = mass;
    }
    properties.radius = radius;
    replace_properties(editor, heavy, properties);
    despawn(editor, light);
}

/// `fall` is the acceleration of the two toward each other along the `normal`.
fn bounce(
    editor: &mut Editor,
    light: usize,
    heavy: usize,
    gap: StateVector,
    (normal, fall): (DVec3, f64),
    restitution: f64,
) {
    let (first, second) = (editor.world.root(light), editor.world.root(heavy));
    // The second is the one that yields less, and carries the other if they settle.
    let (first, second, normal) =
        match [first, second].map(|index| editor.world.properties(index).is_movable()) {
            _ if !editor.world.can_rebound(first, second) => return,
            [false, false] => return,
            [true, true]
                if editor.world.properties(first).attracts
                    && !editor.world.properties(second).attracts =>
            {
                (second, first, -normal)
            }
            [false, true] => (second, first, -normal),
            [true, _] => (first, second, normal),
        };
    let closing = gap.velocity.dot(normal).abs();
    let (distance, rebound) = (gap.position.length(), closing * restitution);
    let sliding = (gap.velocity.length_squared() - closing * closing).max(0.0);
    let pull = fall - sliding / distance;
    let speed =
        |index: usize| editor.world.absolute(&editor.world.bodies[index]).velocity.value().length();
    // The search over terrain cannot tell lower hops apart.
    let height =
        SETTLED_HEIGHT * if contact::is_rough(editor.world, first, second) { 100.0 } else { 1.0 };
    let settles = rebound * rebound <= 2.0 * pull * height * distance
        || rebound <= SETTLED_SPEED * (speed(first) + speed(second));

    if !settles {
        let share = recoil(editor.world, second, editor.world.laden_mass(first, editor.world.now))
            .unwrap_or(0.5);
        let change = normal * (closing + rebound);
        // A craft on rails around the other takes part in its recoil.
        let is_along = editor.world.parents(first).any(|above| above == second);
        let own_share = if is_along { 1.0 } else { 1.0 - share };
        nudge(editor, second, StateVector::new(DVec3::ZERO, change * -share));
        nudge(editor, first, StateVector::new(DVec3::ZERO, change * own_share));
    } else if editor.world.properties(second).attracts || !editor.world.properties(first).attracts {
        dock(editor, first, second);
        let (now, has_weight) = (editor.world.now, editor.world.properties(second).attracts);
        let Properties { id, drive, controls, .. } = &mut editor.world.bodies[first].properties;
        if let Drive::Carried { landed, .. } = drive
            && has_weight
            && controls.burn.is_some()
        {
            *landed = Some(now);
            let change = Change::Seat(*id);
            editor.invalidate(change);
        }
    } else {
        // A body that attracts cannot ride on one that does not, so it takes that one's motion.
        let velocity =
            editor.world.state_around(second, Some(editor.world.properties(first).id)).velocity;
        nudge(editor, first, StateVector::new(DVec3::ZERO, velocity));
        let mut properties = editor.world.properties(first).clone();
        properties.drive = Drive::Kinematic { goal: None };
        replace_properties(editor, first, properties);
    }
}
