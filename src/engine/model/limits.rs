//! The numbers that the engine accepts.

use bevy::math::{DQuat, DVec3};

use super::{Body, BodyMass, Drive, EditError, Obstacle, Properties, Segment, Watch, ensure};
use crate::orbit::{Conic, Maneuver, StateVector, Thrust};
use crate::units::{Units, WorldScale, WorldTime};

/// The largest length, speed or spin. The observable universe is 1e27 m across, and the sixth
/// power of a distance flown at this speed until the end of time is still finite.
pub const LARGEST: f64 = 1e30;
/// The farthest that a body can get.
const FARTHEST: f64 = 1e52;
/// The largest mass or `GM`.
const HEAVIEST: f64 = 1e60;
/// The heaviest that a body can get, by merging or when a burn turns its `GM` into a mass.
const HEAVIEST_GROWN: f64 = 1e99;

/// The most manoeuvres, watches or forces of one body.
pub const LONGEST_LIST: usize = 4096;

pub fn require(
    holds: bool,
    what: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), EditError> {
    holds.then_some(()).ok_or(EditError::OutOfRange { what, value, expected })
}

/// The least and the most that a number may be, and how a message says so.
pub type Allowed = (f64, f64, &'static str);

pub const SIZE: Allowed = (0.0, LARGEST, "a number from 0 to 1e30");
pub const POSITIVE: Allowed = (1e-30, LARGEST, "a positive number from 1e-30 to 1e30");
pub const SHARE: Allowed = (0.0, 1.0, "a number from 0 to 1");
pub const MASS: Allowed = (0.0, HEAVIEST, "a number from 0 to 1e60");
/// The `GM` of a conic or a swarm, which may be that of bodies that have merged.
pub const GROWN_GM: Allowed = (0.0, 1e120, MASS.2);

pub fn within(what: &'static str, value: f64, allowed: Allowed) -> Result<(), EditError> {
    require((allowed.0..=allowed.1).contains(&value), what, value, allowed.2)
}

fn bounded(what: &'static str, vector: DVec3, limit: f64) -> Result<(), EditError> {
    let allowed = (-limit, limit, "a number no larger than 1e30");
    vector.to_array().into_iter().try_for_each(|part| within(what, part, allowed))
}

pub fn vector(what: &'static str, vector: DVec3) -> Result<(), EditError> {
    bounded(what, vector, LARGEST)
}

pub fn state(state: StateVector) -> Result<(), EditError> {
    vector("position", state.position)?;
    vector("velocity", state.velocity)
}

/// Returns the orientation as a unit quaternion, with its bits kept if it is one already.
pub fn orientation(orientation: DQuat) -> Result<DQuat, EditError> {
    let length = orientation.length();
    require((1e-6..1e6).contains(&length), "length of the orientation", length, "near 1")?;
    Ok(if (length - 1.0).abs() < 1e-14 { orientation } else { orientation / length })
}

pub fn scale(scale: WorldScale) -> Result<(), EditError> {
    let (length, mass) = (scale.length(), scale.mass());
    let positive = "a positive number from 1e-30 to 1e30";
    require((1.0 / LARGEST..=LARGEST).contains(&length), "orbit scale", length, positive)?;
    require((1e-100..=1e120).contains(&mass), "mass scale", mass, "a positive number")
}

fn mass_within(mass: BodyMass, limit: f64) -> Result<(&'static str, f64), EditError> {
    let (what, mass) = match mass {
        BodyMass::Mass(mass) => ("mass", mass),
        BodyMass::Gm(gm) => ("GM", gm),
    };
    within(what, mass, (0.0, limit, MASS.2))?;
    Ok((what, mass))
}

/// Checks a mass that a game gives.
pub fn mass(mass: BodyMass) -> Result<(), EditError> {
    mass_within(mass, HEAVIEST).map(drop)
}

/// Checks a body's properties, whose mass and radius may have grown beyond the limits on input.
pub fn properties(properties: &Properties, units: Units) -> Result<(), EditError> {
    let (what, mass) = mass_within(properties.mass, HEAVIEST_GROWN)?;
    let pulls = properties.mass.gm(units) >= 1e-100;
    require(pulls || !properties.attracts, what, mass, "above 0 for a massive body")?;
    within("radius", properties.radius, (0.0, FARTHEST, SIZE.2))?;
    if let Some(bulge) = properties.oblateness {
        require(bulge.j2().abs() <= 1.0, "J2", bulge.j2(), "a number from -1 to 1")?;
        direction("length of the pole", bulge.pole())?;
    }
    if let Some(air) = properties.atmosphere {
        let (density, height) = (air.density(0.0), air.scale_height());
        require(height > 0.0 && height <= LARGEST, "scale height", height, "a positive number")?;
        within("density", density, MASS)?;
    }
    within("drag area", properties.drag_area, SIZE)?;
    let has_mass = mass + properties.ship.vessel.mass() > 0.0;
    require(
        properties.whole_drag_area() == 0.0 || has_mass,
        what,
        mass,
        "above 0 for drag to act on",
    )?;

    let longest =
        properties.controls.plan.len().max(properties.watches.len()).max(properties.forces.len());
    let allowed = (0.0, LONGEST_LIST as f64, "at most 4096");
    within("number of manoeuvres or watches", longest as f64, allowed)?;
    for watch in &properties.watches {
        if let Watch::Altitude(height) = *watch {
            vector("altitude", DVec3::X * height)?;
        }
    }
    properties.controls.manual.iter().try_for_each(thrust)?;
    plan(&properties.controls.plan)
}

pub fn direction(what: &'static str, vector: DVec3) -> Result<(), EditError> {
    within(what, vector.length(), (1.0 / LARGEST, LARGEST, "a positive number"))
}

pub fn softening(length: f64) -> Result<(), EditError> {
    within("softening", length, SIZE)
}

pub fn restitution(share: f64) -> Result<(), EditError> {
    within("restitution", share, SHARE)
}

pub fn dry_mass(dry_mass: f64, mass: f64) -> Result<(), EditError> {
    within("dry mass", dry_mass, (0.0_f64.next_up(), mass, "above 0 and at most the mass"))
}

fn thrust(thrust: &Thrust) -> Result<(), EditError> {
    within("thrust", thrust.force(), SIZE)?;
    require(thrust.isp() >= 1.0 / LARGEST, "specific impulse", thrust.isp(), "a positive number")?;
    direction("length of the direction", thrust.direction().components())
}

fn plan(plan: &[Maneuver]) -> Result<(), EditError> {
    ensure(plan.is_sorted_by_key(Maneuver::start), Obstacle::PlanOutOfOrder)?;
    let mut engine_free = None;
    plan.iter().try_for_each(|maneuver| match maneuver {
        Maneuver::Impulse { dv, .. } => vector("impulse", dv.components()),
        Maneuver::Burn { at, duration, .. } | Maneuver::Fire { at, duration, .. } => {
            let lasts = *duration > WorldTime::ZERO;
            require(lasts, "duration of a burn", duration.as_secs(), "above 0")?;
            let is_free = engine_free.replace(maneuver.end()).is_none_or(|free| *at >= free);
            ensure(is_free, Obstacle::BurnsOverlap)?;
            match *maneuver {
                Maneuver::Fire { direction: aim, throttle, .. } => {
                    within("throttle", throttle, SHARE)?;
                    direction("length of the direction", aim.components())
                }
                _ => maneuver.thrust().iter().try_for_each(thrust),
            }
        }
    })
}

/// Checks a stored body, which may have flown beyond the limits on input.
pub fn body(body: &Body, units: Units) -> Result<(), EditError> {
    properties(&body.properties, units)?;
    orientation(body.attitude.orientation)?;
    vector("spin", body.attitude.spin)?;
    let controls = &body.properties.controls;
    require((0.0..=1e120).contains(&controls.dry_mass), "dry mass", controls.dry_mass, "a number")?;
    if let Some(burn) = controls.burn {
        thrust(&burn.thrust)?;
        burn.held.map_or(Ok(()), |held| direction("length of the direction", held))?;
    }
    match body.properties.drive {
        Drive::Rails { conic, .. } => {
            let (state, gm) = (Conic::new(conic.state(), conic.gm())?.state(), conic.gm());
            within("GM", gm, GROWN_GM)?;
            bounded("position", state.position, FARTHEST)?;
            bounded("velocity", state.velocity, FARTHEST)?;
        }
        Drive::Carried { offset: place, .. } | Drive::Kinematic { goal: Some((_, place)) } => {
            bounded("position", place, FARTHEST)?;
        }
        Drive::Sgp4 { set, .. } => set.check()?,
        Drive::Forces | Drive::Fixed | Drive::Kinematic { goal: None } => {}
    }
    segment(&body.segment)
}

/// Checks the start of a stored segment.
pub fn segment(Segment { state, .. }: &Segment) -> Result<(), EditError> {
    for (what, part) in [("position", state.position), ("velocity", state.velocity)] {
        bounded(what, part.value(), FARTHEST)?;
        bounded(what, part.low(), FARTHEST)?;
    }
    Ok(())
}
