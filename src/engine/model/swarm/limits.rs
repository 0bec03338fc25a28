//! The swarms that the engine accepts.

use super::{Belt, Particles, Shape, SwarmMotion, SwarmSpec};
use crate::engine::model::limits::{self, MASS, POSITIVE, SHARE, SIZE, within};
use crate::engine::model::{EditError, Obstacle, ensure};

/// In all swarms of a world, which keeps a snapshot to about 120 MB. Particles from the game's own
/// data count twice, because a recording also holds the edit that brought them.
const MOST_PARTICLES: usize = 2_000_000;
/// In one swarm. A step of more would pass the work that a file may ask of a tick.
const MOST_SELF_GRAVITATING: usize = 250_000;
/// The swarms of a world, the groups of a swarm, or the radii of a profile.
const LONGEST_LIST: usize = 256;

fn belt(belt: &Belt) -> Result<(), EditError> {
    let radii = belt.profile.len() as f64;
    within("number of radii", radii, (2.0, LONGEST_LIST as f64, "from 2 to 256"))?;
    for &(radius, density) in &belt.profile {
        within("radius", radius, POSITIVE)?;
        within("density", density, SIZE)?;
    }
    let rises = belt.profile.is_sorted_by(|a, b| a.0 <= b.0);
    ensure(rises, Obstacle::BeltOutOfOrder)?;
    let is_filled = belt.profile.iter().any(|&(_, density)| density != 0.0);
    ensure(is_filled, Obstacle::EmptyBelt)?;
    within("eccentricity", belt.eccentricity, SHARE)?;
    within("inclination", belt.inclination, SIZE)?;
    let (longitude, spread) = belt.arc.unwrap_or_default();
    within("longitude", longitude.abs(), SIZE)?;
    within("spread", spread, SIZE)
}

/// Checks all that does not depend on the swarm or the world.
pub fn particles(group: &Particles) -> Result<(), EditError> {
    within("mass", group.mass, MASS)?;
    within("length of the pole", group.pole.length(), POSITIVE)?;
    limits::state(group.centre)?;
    group.srgba.iter().try_for_each(|&part| within("colour or opacity", part.into(), SHARE))?;
    match group.shape {
        Shape::Belt(ref shape) => belt(shape),
        Shape::Cluster { radius } => within("radius", radius, POSITIVE),
        Shape::Cloud { radius, speed } => {
            within("radius", radius, SIZE).and(within("speed", speed, SIZE))
        }
        Shape::Given(ref states) if states.len() != group.count() => {
            Err(Obstacle::MiscountedParticles.into())
        }
        Shape::Given(ref states) => states.iter().copied().try_for_each(limits::state),
        Shape::Spent => Ok(()),
    }
}

pub fn spec(spec: &SwarmSpec) -> Result<(), EditError> {
    let groups = spec.groups.len() as f64;
    within("number of groups", groups, (1.0, LONGEST_LIST as f64, "from 1 to 256"))?;
    spec.groups.iter().try_for_each(particles)?;
    within("softening", spec.softening, SIZE)?;
    let step = |step| within("step", step, (1e-9, 1e18, "from 1e-9 to 1e18 seconds"));
    match spec.motion {
        SwarmMotion::Rails if spec.parent.is_none() => Err(Obstacle::SwarmWithoutParent.into()),
        SwarmMotion::Rails => Ok(()),
        SwarmMotion::Integrated { step: seconds } => step(seconds),
        SwarmMotion::SelfGravitating { step: seconds } => {
            let range = (0.0, MOST_SELF_GRAVITATING as f64, "at most 250,000");
            within("number of self-gravitating particles", spec.count() as f64, range)?;
            step(seconds).and(within("softening", spec.softening, POSITIVE))
        }
    }
}

/// Checks that one world can hold all of these.
pub fn room<'a>(specs: impl Iterator<Item = &'a SwarmSpec> + Clone) -> Result<(), EditError> {
    let count = specs.clone().count() as f64;
    within("number of swarms", count, (0.0, LONGEST_LIST as f64, "at most 256"))?;
    let particles = specs.flat_map(|spec| &spec.groups).map(|group| match group.shape {
        Shape::Given(_) | Shape::Spent => 2.0 * group.count as f64,
        _ => group.count as f64,
    });
    let expected = "at most 2,000,000, with those given as states counted twice";
    let allowed = (0.0, MOST_PARTICLES as f64, expected);
    within("number of particles in all swarms", particles.sum(), allowed)
}
