//! The numbers that the engine accepts for ships, ground and air.

use core::f64::consts::{FRAC_PI_2, PI};
use std::collections::BTreeSet;

use bevy::math::DVec3;

use super::limits::{self, LARGEST, MASS, POSITIVE, SHARE, SIZE, require, within};
use super::ship::{Part, Steering, Task, Turning, Vessel};
use super::surface::Site;
use super::{Body, CollisionRule, EditError, Obstacle, Properties, ensure};
use crate::units::WorldTime;

/// Finding each part's stage takes up to the square of this.
const MOST_PARTS: f64 = 1024.0;

const MOST_DENSITIES: f64 = 256.0;

/// Mountains and valleys are at most this share of the radius.
const MOST_RELIEF: f64 = 0.9;

/// The search for contacts slows in proportion to the slope.
const STEEPEST: f64 = 1e4;

pub fn site(site: Site) -> Result<(), EditError> {
    let latitude = site.latitude();
    require(latitude.abs() <= FRAC_PI_2, "latitude", latitude.to_degrees(), "from -90° to 90°")?;
    limits::vector("longitude", DVec3::X * site.longitude())?;
    within("height of a site", site.height(), SIZE)
}

/// Checks what a body has of a ship and of a surface. Its terrain counts once it is revived.
pub fn properties(properties: &Properties) -> Result<(), EditError> {
    if properties.ship.get().is_some() {
        ship(properties)?;
    }
    super::sky_limits::rotation(properties)?;
    if properties.surface.get().is_some() { surface(properties) } else { Ok(()) }
}

fn surface(properties: &Properties) -> Result<(), EditError> {
    let (ground, air, globe) =
        (&properties.surface.ground, &properties.surface.air, properties.globe());
    within("flattening", ground.flattening(), (0.0, 0.5, "a number from 0 to 0.5"))?;
    ensure(ground.is_sphere() || properties.radius > 0.0, Obstacle::GroundWithoutBody)?;
    let (relief, most) = (globe.relief, MOST_RELIEF * globe.radius * globe.roundness());
    let expected = "within 0.9 of the radius, with the lowest not above the highest";
    within("highest point of the terrain", relief.highest(), (-most, most, expected))?;
    within("lowest point of the terrain", relief.lowest(), (-most, relief.highest(), expected))?;
    within("slope of the terrain", relief.slope(), (0.0, STEEPEST, "a number from 0 to 10,000"))?;

    air.top().map_or(Ok(()), |top| within("top of the air", top, POSITIVE))?;
    let count = air.densities().len() as f64;
    within("number of densities", count, (0.0, MOST_DENSITIES, "at most 256"))?;
    let mut below = (0.0, properties.atmosphere.map_or(f64::INFINITY, |air| air.density(0.0)));
    air.densities().iter().try_for_each(|&(height, density)| {
        within("height of a density", height, SIZE)?;
        within("density", density, (1e-100, MASS.1, "a positive number"))?;
        let (lower, denser) = core::mem::replace(&mut below, (height, density));
        ensure(lower < height && density < denser * (1.0 - 1e-9), Obstacle::AirOutOfOrder)
    })
}

fn ship(properties: &Properties) -> Result<(), EditError> {
    let ship = &*properties.ship;
    let is_plain = ship.vessel.is_empty()
        && ship.hold.is_none()
        && !ship.autopilot.is_on()
        && ship.landing_speed.is_none()
        && !(ship.is_joined || properties.is_patched());
    ensure(is_plain || !properties.attracts, Obstacle::NotACraft)?;
    vessel(&ship.vessel)?;
    within("throttle", ship.throttle, SHARE)?;
    steering(ship.steering)?;
    let count = ship.autopilot.tasks.len() as f64;
    within("number of tasks", count, (0.0, limits::LONGEST_LIST as f64, "at most 4096"))?;
    ship.autopilot.tasks.iter().try_for_each(|it| task(it, properties))?;
    if let Some(inertia) = ship.inertia {
        moments(inertia.moments())?;
        within("torque", inertia.torque(), MASS)?;
    }
    if let Some(hold) = ship.hold {
        limits::direction("length of the direction", hold.components())?;
        ensure(hold.target() != Some(properties.id), Obstacle::TargetsItself)?;
    }
    if let Some(CollisionRule::Bounce(restitution)) = ship.collisions {
        limits::restitution(restitution)?;
    }
    ship.landing_speed.map_or(Ok(()), |speed| within("landing speed", speed, SIZE))
}

fn task(task: &Task, properties: &Properties) -> Result<(), EditError> {
    ensure(task.target() != Some(&properties.id), Obstacle::TargetsItself)?;
    match *task {
        Task::Ascend(altitude, inclination) => {
            let inclination = inclination.unwrap_or(0.0);
            require(
                (0.0..=PI).contains(&inclination),
                "inclination",
                inclination.to_degrees(),
                "from 0° to 180°",
            )?;
            within("altitude", altitude, POSITIVE)
        }
        Task::Transfer(_, altitude) => within("altitude", altitude, POSITIVE),
        Task::KeepOrbit(altitude, margin) => within("altitude", altitude, POSITIVE).and(within(
            "margin of the orbit",
            margin,
            POSITIVE,
        )),
        Task::LandAt(place) => site(place),
        Task::Coast(time) => within("time to coast", time.as_secs(), SIZE),
        _ => Ok(()),
    }
}

fn steering(steering: Steering) -> Result<(), EditError> {
    let parts = [steering.turn(), steering.push()].map(|it| it.to_array());
    let allowed = (-1.0, 1.0, "a number from -1 to 1");
    parts.into_iter().flatten().try_for_each(|part| within("steering", part, allowed))
}

fn moments(moments: DVec3) -> Result<(), EditError> {
    let allowed = (1.0 / LARGEST, MASS.1, "a positive number from 1e-30 to 1e60");
    moments.to_array().into_iter().try_for_each(|it| within("moment of inertia", it, allowed))
}

pub fn vessel(vessel: &Vessel) -> Result<(), EditError> {
    let parts = vessel.parts();
    within("number of parts", parts.len() as f64, (0.0, MOST_PARTS, "at most 1,024"))?;
    let names = BTreeSet::from_iter(parts.iter().map(Part::name));
    ensure(names.len() == parts.len(), Obstacle::PartsShareName)?;
    let are_held = parts.iter().filter_map(Part::parent).all(|parent| names.contains(parent));
    ensure(are_held, Obstacle::PartWithoutParent)?;
    let are_rooted = vessel.fold_upward(false, |_, part| part.parent().is_none());
    ensure(!are_rooted.contains(&false), Obstacle::PartsInCircle)?;
    parts.iter().try_for_each(part)
}

fn part(part: &Part) -> Result<(), EditError> {
    ensure(!part.name().trim().is_empty(), Obstacle::PartWithoutName)?;
    within("dry mass", part.dry_mass(), POSITIVE)?;
    ensure(part.fuel() >= 0.0 || part.fuel().is_nan(), Obstacle::HeavierDry)?;
    within("mass of fuel", part.fuel(), SIZE)?;
    limits::vector("place of a part", part.place())?;
    let stage = f64::from(part.stage().unwrap_or(0));
    within("number of a stage", stage, (0.0, 1e9, "at most 1e9"))?;
    if part.inertia() != DVec3::ZERO {
        moments(part.inertia())?;
    }
    within("torque", part.torque(), SIZE)?;
    within("drag area", part.drag_area(), SIZE)?;
    if let Some((area, normal)) = part.wing() {
        within("area of a wing", area, SIZE)?;
        limits::direction("length of a wing's normal", normal)?;
    }
    if let Some(parachute) = part.parachute() {
        within("area of a parachute", parachute.area(), SIZE)?;
        within("height at which a parachute opens", parachute.height().unwrap_or(1.0), POSITIVE)?;
    }
    let Some(engine) = part.engine() else { return Ok(()) };
    within("thrust", engine.thrust(), POSITIVE)?;
    within("specific impulse", engine.isp(), POSITIVE)?;
    limits::direction("length of an engine's direction", engine.direction())?;
    engine.isp_in_air().map_or(Ok(()), |(pressure, isp)| {
        within("pressure", pressure, POSITIVE)?;
        within("specific impulse in air", isp, (0.0, engine.isp(), "at most that in a vacuum"))
    })
}

/// Checks a stored body, with what the engine itself has noted of it.
pub fn body(body: &Body, now: WorldTime) -> Result<(), EditError> {
    properties(&body.properties)?;
    let Some(ship) = body.properties.ship.get() else { return Ok(()) };
    limits::vector("centre of mass", ship.lever)?;
    within("duty of the thrusters", ship.turning.duty(), SHARE)?;
    let is_past = |time: WorldTime| (WorldTime::ZERO..=now).contains(&time);
    let mut is_sound =
        ship.turning.until() > now && (body.properties.is_rider() || !ship.is_joined);
    if let Some(firing) = &ship.firing {
        within("throttle", firing.command.throttle, SHARE)?;
        limits::vector("centre of mass", firing.centre)?;
        within("duty of the thrusters", firing.command.duty, SHARE)?;
        steering(firing.command.steering)?;
        is_sound &= is_past(firing.since) && now < firing.until;
    }
    match ship.turning {
        Turning::Steady => {}
        Turning::Rotor(rotor) => {
            limits::orientation(rotor.inertia.axes)?;
            let moments = rotor.inertia.moments;
            is_sound &= moments.is_finite() && moments.min_element() > 0.0;
            is_sound &= rotor.torque.is_finite() && is_past(body.attitude.since);
        }
        Turning::Held(held) => {
            limits::orientation(held.turn)?;
            limits::orientation(held.frozen.unwrap_or_default())?;
            limits::direction("length of the direction", held.hold.components())?;
            held.sight.map_or(Ok(()), |sight| limits::state(sight.toward))?;
            is_sound &= held.slew.is_none_or(|slew| {
                let sweeps = slew.sweeps.iter();
                is_past(slew.since)
                    && (slew.seconds() + slew.fastest()).is_finite()
                    && sweeps.into_iter().all(|it| it.axis.is_normalized() && it.acceleration > 0.0)
            });
        }
    }
    ensure(is_sound, Obstacle::DamagedShip)
}
