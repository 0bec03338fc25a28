//! Swarms, as the recipes that they were drawn from.

use bevy::math::DVec3;

use super::writer::{Writer, color};
use crate::engine::{Belt, Particles, Shape, Swarm, SwarmMotion};
use crate::scenario::{Record, Value};
use crate::units::WorldTime;

/// The largest seed that a file holds.
const MOST_SEED: u64 = 9_000_000_000_000_000;

pub(super) fn put_all(file: &mut Record, writer: &mut Writer) {
    let swarms = writer.engine.view().swarms().iter().filter_map(|swarm| record(writer, swarm));
    let swarms: Vec<_> = swarms.map(Value::Block).collect();
    file.put_if(!swarms.is_empty(), "swarms", Value::List(swarms));
}

fn record(writer: &mut Writer, swarm: &Swarm) -> Option<Record> {
    let (world, spec) = (writer.engine.view(), swarm.spec());
    let unnamed = spec.name.trim().is_empty();
    let name =
        if unnamed { format!("Swarm {}", swarm.id().number()) } else { spec.name.to_string() };
    writer.subject = Some(name.clone());
    if unnamed {
        writer.caveat("the swarm had no name");
    }
    let parent = spec.parent.and_then(|id| world.body(id));
    if parent.is_some_and(|parent| !parent.properties.is_attractor()) {
        writer.caveat("the swarm is left out, since its parent no longer attracts");
        return None;
    }

    let mut groups = Vec::new();
    for particles in &spec.groups {
        let is_held = parent.is_some() || (spec.is_self_gravitating() && particles.mass > 0.0);
        match group(writer, particles) {
            Some(_) if matches!(particles.shape, Shape::Belt(_)) && !is_held => {
                writer.caveat("a belt is left out, since its parent is gone");
            }
            Some(group) => groups.push(group),
            None => writer.caveat("particles that the game gave by state are left out"),
        }
    }
    if groups.is_empty() {
        return None;
    }
    let is_new = spec.motion == SwarmMotion::Rails && swarm.start() == world.now();
    if !(is_new || world.now() == WorldTime::ZERO) {
        writer.caveat("the particles start again from their seed, not where they are");
    }
    if !swarm.gone().is_empty() {
        writer.caveat("the particles that were taken out are back");
    }
    if spec.seed > MOST_SEED {
        writer.caveat("the seed is above 9e15, so another gives other particles");
    }

    let mut record = Record::default();
    record.put("name", Value::Text(name));
    record.put("parent", spec.parent.and_then(|id| writer.name(id)).map(Value::text));
    let motion = match spec.motion {
        SwarmMotion::Rails => "Rails".into(),
        SwarmMotion::Integrated { step } => format!("Integrated(step: {step:?})"),
        SwarmMotion::SelfGravitating { step } => format!("SelfGravitating(step: {step:?})"),
    };
    record.put("motion", Value::Ron(motion));
    record.put_if(spec.softening != 0.0, "softening", writer.length(spec.softening));
    record.put("seed", Value::Ron((spec.seed % (MOST_SEED + 1)).to_string()));
    record.put("particles", Value::List(groups));
    Some(record)
}

/// One group, if it was drawn from the seed.
fn group(writer: &Writer, particles: &Particles) -> Option<Value> {
    let mut record = Record::default();
    record.put("count", Value::Ron(particles.count().to_string()));
    let shape = match particles.shape {
        Shape::Belt(ref orbits) => {
            belt(&mut record, writer, orbits);
            "Belt"
        }
        Shape::Cluster { radius } => {
            record.put("radius", writer.length(radius));
            "Cluster"
        }
        Shape::Cloud { radius, speed } => {
            record.put("radius", writer.length(radius));
            record.put("speed", writer.length(speed));
            "Cloud"
        }
        Shape::Given(_) | Shape::Spent => return None,
    };
    let Particles { mass, centre, pole, .. } = *particles;
    record.put_if(mass != 0.0 || shape == "Cluster", "mass", Value::Number(mass));
    record.put_if(centre.position != DVec3::ZERO, "position", writer.vector(centre.position));
    record.put_if(centre.velocity != DVec3::ZERO, "velocity", writer.vector(centre.velocity));
    record.put_if(pole != DVec3::Z, "pole", Value::vector(pole));
    let [red, green, blue, opacity] = particles.srgba();
    record.put("color", color([red, green, blue]));
    record.put_if(opacity != 1.0, "opacity", Value::Ron(format!("{opacity:?}")));
    Some(Value::Variant(shape, Box::new(Value::Block(record))))
}

fn belt(record: &mut Record, writer: &Writer, belt: &Belt) {
    if let [(inner, 1.0), (outer, 1.0)] = belt.profile[..] {
        record.put("inner", writer.length(inner));
        record.put("outer", writer.length(outer));
    } else {
        let point = |&(at, density)| Value::Tuple(vec![writer.length(at), Value::Number(density)]);
        record.put("profile", Value::List(belt.profile.iter().map(point).collect()));
    }
    record.put_if(belt.eccentricity != 0.0, "e", Value::Number(belt.eccentricity));
    record.put_if(belt.inclination != 0.0, "i", Value::Angle(belt.inclination));
    if let Some((longitude, spread)) = belt.arc {
        record.put("longitude", Value::Angle(longitude));
        record.put("spread", Value::Angle(spread));
    }
}
