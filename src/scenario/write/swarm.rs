//! Swarms, as the recipes that they were drawn from.

use bevy::math::DVec3;

use super::{
    names::Names,
    pen::{Pen, Record, angle, color, direction, list, number, quoted},
};
use crate::{
    engine::{Belt, Particles, Shape, State, Swarm, SwarmMotion},
    units::WorldTime,
};

/// The largest seed that a file holds.
const MOST_SEED: u64 = 9_000_000_000_000_000;

pub(super) fn put_all(file: &mut Record, pen: &mut Pen, state: &State, names: &Names) {
    let swarms = state.swarms.iter().filter_map(|swarm| record(pen, state, names, swarm));
    let swarms: Vec<_> = swarms.map(|swarm| swarm.block(2)).collect();
    file.put_if(!swarms.is_empty(), "swarms", || list(swarms, 1));
}

fn record(pen: &mut Pen, state: &State, names: &Names, swarm: &Swarm) -> Option<Record> {
    let spec = &swarm.recipe.spec;
    let mut name = spec.name.to_string();
    if name.trim().is_empty() {
        name = format!("Swarm {}", swarm.id().number());
        pen.caveat(Some(&name), "the swarm had no name");
    }
    let parent = spec.parent.and_then(|id| state.body(id));
    if parent.is_some_and(|parent| !parent.properties.is_attractor()) {
        pen.caveat(Some(&name), "the swarm is left out, since its parent no longer attracts");
        return None;
    }

    let mutual = matches!(spec.motion, SwarmMotion::SelfGravitating { .. });
    let mut groups = Vec::new();
    for particles in &spec.groups {
        let is_held = parent.is_some() || (mutual && particles.mass > 0.0);
        match group(pen, particles) {
            Some(_) if matches!(particles.shape, Shape::Belt(_)) && !is_held => {
                pen.caveat(Some(&name), "a belt is left out, since its parent is gone");
            }
            Some(group) => groups.push(group),
            None => pen.caveat(Some(&name), "particles that the game gave by state are left out"),
        }
    }
    if groups.is_empty() {
        return None;
    }
    let is_new = spec.motion == SwarmMotion::Rails && swarm.progress.start == state.now;
    if !(is_new || state.now == WorldTime::ZERO) {
        pen.caveat(Some(&name), "the particles start again from their seed, not where they are");
    }
    if !swarm.progress.gone.is_empty() {
        pen.caveat(Some(&name), "the particles that were taken out are back");
    }
    if spec.seed > MOST_SEED {
        pen.caveat(Some(&name), "the seed is above 9e15, so another gives other particles");
    }

    let mut record = Record::default();
    record.put("name", quoted(&name));
    if let Some(parent) = spec.parent.and_then(|id| names.get(id)) {
        record.put("parent", quoted(parent));
    }
    let motion = match spec.motion {
        SwarmMotion::Rails => "Rails".into(),
        SwarmMotion::Integrated { step } => format!("Integrated(step: {})", number(step)),
        SwarmMotion::SelfGravitating { step } => format!("SelfGravitating(step: {})", number(step)),
    };
    record.put("motion", motion);
    record.put_if(spec.softening != 0.0, "softening", || pen.length(spec.softening));
    record.put("seed", (spec.seed % (MOST_SEED + 1)).to_string());
    record.put("particles", list(groups, 3));
    Some(record)
}

/// One group, if it was drawn from the seed.
fn group(pen: &Pen, particles: &Particles) -> Option<String> {
    let mut record = Record::default();
    record.put("count", particles.count().to_string());
    let shape = match particles.shape {
        Shape::Belt(ref orbits) => {
            belt(&mut record, pen, orbits);
            "Belt"
        }
        Shape::Cluster { radius } => {
            record.put("radius", pen.length(radius));
            "Cluster"
        }
        Shape::Cloud { radius, speed } => {
            record.put("radius", pen.length(radius));
            record.put("speed", pen.length(speed));
            "Cloud"
        }
        Shape::Given(_) | Shape::Spent => return None,
    };
    let Particles { mass, centre, pole, .. } = *particles;
    record.put_if(mass != 0.0 || shape == "Cluster", "mass", || number(mass));
    record.put_if(centre.position != DVec3::ZERO, "position", || pen.vector(centre.position));
    record.put_if(centre.velocity != DVec3::ZERO, "velocity", || pen.vector(centre.velocity));
    record.put_if(pole != DVec3::Z, "pole", || direction(pole));
    let [red, green, blue, opacity] = particles.srgba();
    record.put("color", color([red, green, blue]));
    record.put_if(opacity != 1.0, "opacity", || format!("{opacity:?}"));
    Some(format!("{shape}{}", record.block(4)))
}

fn belt(record: &mut Record, pen: &Pen, belt: &Belt) {
    if let [(inner, 1.0), (outer, 1.0)] = belt.profile[..] {
        record.put("inner", pen.length(inner));
        record.put("outer", pen.length(outer));
    } else {
        let point = |&(radius, density)| format!("({}, {})", pen.length(radius), number(density));
        record.put("profile", list(belt.profile.iter().map(point), 5));
    }
    record.put_if(belt.eccentricity != 0.0, "e", || number(belt.eccentricity));
    record.put_if(belt.inclination != 0.0, "i", || angle(belt.inclination));
    if let Some((longitude, spread)) = belt.arc {
        record.put("longitude", angle(longitude));
        record.put("spread", angle(spread));
    }
}
