//! What a pilot's instruments show.

use core::f64::consts::{PI, TAU};

use bevy::math::DVec3;

use crate::engine::forces::{LocalForces, pull, weather};
use crate::engine::model::ship::NOSE;
use crate::engine::model::surface::Site;
use crate::engine::model::{BodyId, Kepler, Segment};
use crate::engine::topology::{World, pose, primaries};
use crate::orbit::{Conic, STANDARD_GRAVITY, StateVector};
use crate::units::WorldTime;

/// The lowest or the highest point of an orbit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ApsisReading {
    /// Its height over the primary's radius.
    pub altitude: f64,
    /// When the craft next passes it. A circle has no such time, nor has a craft that has left it behind.
    pub time: Option<WorldTime>,
}

/// All that a head-up display shows, from [`BodyView::readings`](crate::gravity::BodyView::readings).
///
/// Lengths and speeds are in world units, and angles in radians.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Readings {
    /// The body that it stands on or flies around, which all the rest is relative to.
    pub primary: BodyId,
    /// Whether it stands on that body.
    pub is_landed: bool,
    /// Its latitude and longitude, and as the height its [`Self::altitude`].
    pub site: Site,
    /// The height of its centre over sea level.
    pub altitude: f64,
    /// The height of its underside over the ground.
    pub clearance: f64,
    /// Its velocity over the ground as (east, north, up).
    pub surface_velocity: DVec3,
    /// Its speed relative to the ground and the air.
    pub surface_speed: f64,
    /// Its rate of climb.
    pub vertical_speed: f64,
    /// Its speed relative to the primary's centre.
    pub orbital_speed: f64,
    /// The direction of its nose, clockwise from north, from 0 to 2π.
    pub heading: f64,
    /// The angle of its nose over the horizon.
    pub pitch: f64,
    /// The density of the air.
    pub density: f64,
    /// The pressure of the air.
    pub pressure: f64,
    /// Half the density times the square of the surface speed.
    pub dynamic_pressure: f64,
    /// The acceleration that its crew feels, in standard gravities, or in world units if those are
    /// dimensionless.
    pub g_load: f64,
    /// The lowest point of its orbit, which may be underground. There is none at the very centre.
    /// A landed craft has the apsides of a fall from where it stands, so hide both if it [`is_landed`](Self::is_landed).
    pub periapsis: Option<ApsisReading>,
    /// The highest point of its orbit, unless it escapes.
    pub apoapsis: Option<ApsisReading>,
    /// The radius of the primary's sphere of influence, unless that has no edge.
    pub sphere_of_influence: Option<f64>,
    /// The share of its star's disc that it sees, from 0 to 1. The star is the last of its chain of primaries.
    pub sunlight: f64,
}

impl Readings {
    pub(super) fn of(world: &World, index: usize) -> Option<Self> {
        let (primary, now) = (primaries::world_below(world, index)?, world.now);
        let (body, planet) = (&world.bodies[index], &world.bodies[primary]);
        let state = pose::relative(world, body.properties.id, planet.properties.id)?;
        let (ground, globe) = (pose::axes(world, planet, now), planet.properties.globe());
        let (up, altitude) = globe.locate(ground.orientation.conjugate() * state.position);
        let site = Site::from_up(up).with_height(altitude);
        let level = |vector: DVec3| {
            let vector = ground.orientation.conjugate() * vector;
            DVec3::new(vector.dot(site.east()), vector.dot(site.north()), vector.dot(up))
        };
        let is_landed = world.root(index) == primary;
        let velocity = if is_landed {
            DVec3::ZERO
        } else {
            level(state.velocity - ground.spin.cross(state.position))
        };
        let nose = level(pose::axes(world, body, now).orientation * NOSE);
        let (density, pressure) = weather(
            (&planet.properties, &pose::steady(world, planet, now)),
            (now, world.units),
            state.position,
        );
        let felt = if is_landed {
            weight(world, primary, state)
        } else {
            push(world, world.root(index), primary)
        };
        let [periapsis, apoapsis] = apsides(world, index, primary, is_landed);
        let chain =
            core::iter::successors(Some(primary), |&index| primaries::primary(world, index));
        Some(Self {
            primary: planet.properties.id,
            is_landed,
            site,
            altitude,
            clearance: altitude - globe.height(up) - body.properties.radius,
            surface_velocity: velocity,
            surface_speed: velocity.length(),
            vertical_speed: velocity.z,
            orbital_speed: state.velocity.length(),
            heading: libm::atan2(nose.x, nose.y).rem_euclid(TAU),
            pitch: libm::atan2(nose.z, nose.truncate().length()),
            density,
            pressure,
            dynamic_pressure: 0.5 * density * velocity.length_squared(),
            g_load: felt.length()
                / world.units.metres().map_or(1.0, |metres| STANDARD_GRAVITY / metres),
            periapsis,
            apoapsis,
            sphere_of_influence: primaries::sphere_radius(world, primary),
            sunlight: sunlight(world, body.properties.id, world.properties(chain.last()?).id)?,
        })
    }
}

/// What the ground pushes a landed craft with, for each unit of its mass.
fn weight(world: &World, planet: usize, state: StateVector) -> DVec3 {
    let (roster, spin) = (world.roster(), pose::axes(world, &world.bodies[planet], world.now).spin);
    let gravity =
        roster.slot(planet).map(|slot| pull(world, &roster.attractors[slot], -state.position));
    spin.cross(state.velocity) - gravity.unwrap_or_default()
}

/// The acceleration of a flying body from all but gravity.
fn push(world: &World, index: usize, primary: usize) -> DVec3 {
    let planet = &world.bodies[primary];
    let state = world.state_around(index, Some(planet.properties.id));
    let segment = Segment::new(world.now, Some(planet.properties.id), state.into());
    let forces = LocalForces::of(world, index, &segment);
    forces
        .map_or(DVec3::ZERO, |it| it.acceleration(0.0, state, world.absolute(planet).value(), true))
}

fn apsides(
    world: &World,
    index: usize,
    primary: usize,
    is_landed: bool,
) -> [Option<ApsisReading>; 2] {
    let mover = if is_landed { index } else { world.root(index) };
    let (own, planet) = (world.properties(mover), world.properties(primary));
    let gm = own.own_gm().unwrap_or(planet.pull(world.units) + own.pull(world.units));
    let Ok(conic) = Conic::new(world.state_around(mover, Some(planet.id)), gm) else {
        return [None; 2];
    };
    let kepler = Kepler::new(conic, world.now);
    let first = kepler.next_apsis(world.now).filter(|_| !is_landed);
    let coming = [first, first.and_then(|first| kepler.next_apsis(first.0))];
    let (low, high) = kepler.shell();
    [(low, true), (high, false)].map(|(distance, is_periapsis)| {
        let time = coming.into_iter().flatten().find(|it| it.1 == is_periapsis).map(|it| it.0);
        distance.is_finite().then_some(ApsisReading { altitude: distance - planet.radius, time })
    })
}

/// The share of a star's disc that a body sees past the attractors.
pub(super) fn sunlight(world: &World, id: BodyId, star: BodyId) -> Option<f64> {
    let angle = |radius: f64, place: DVec3| libm::asin((radius / place.length()).min(1.0));
    let light = pose::relative(world, star, id)?.position;
    let size = angle(world.body(star)?.properties.radius, light);
    let hidden = primaries::casters(world, [id, star]).filter_map(|caster| {
        let place = pose::relative(world, caster.id, id)?.position;
        let apart = libm::atan2(place.cross(light).length(), place.dot(light));
        (place.length_squared() < light.length_squared())
            .then(|| covered(size, angle(caster.radius, place), apart))
    });
    Some((1.0 - hidden.sum::<f64>()).clamp(0.0, 1.0))
}

/// The share of a disc that a second disc covers, given their radii and the distance of their centres.
fn covered(own: f64, other: f64, apart: f64) -> f64 {
    if apart >= own + other {
        return 0.0;
    } else if apart <= (own - other).abs() {
        return (other * other / (own * own)).min(1.0);
    }
    // The overlap is two circular segments on one chord.
    let segment = |radius: f64, opposite: f64| {
        let cos = (apart * apart + radius * radius - opposite * opposite) / (2.0 * apart * radius);
        let angle = libm::acos(cos.clamp(-1.0, 1.0));
        radius * radius * (angle - libm::sin(2.0 * angle) / 2.0)
    };
    (segment(own, other) + segment(other, own)) / (PI * own * own)
}
