//! The list of swarms.

use super::body;
use super::node::{Fields, Node, Read};
use crate::engine::{
    Belt, BodyId, Edit, EditError, Engine, Particles, SwarmMotion, SwarmSpec, check_particles,
};
use crate::scenario::error::advice;
use crate::text::quoted;
use crate::units::{Quantity, Units};

const FIELDS: &[&str] = &["name", "parent", "motion", "softening", "seed", "particles"];
const GROUP_FIELDS: &[&str] =
    &["count", "mass", "position", "velocity", "pole", "color", "opacity"];

#[derive(Clone, Copy)]
enum Shape {
    Belt,
    Cluster,
    Cloud,
}

const SHAPES: &[(&str, (Shape, &[&str]))] = &[
    ("Belt", (Shape::Belt, &["inner", "outer", "profile", "e", "i", "longitude", "spread"])),
    ("Cluster", (Shape::Cluster, &["radius"])),
    ("Cloud", (Shape::Cloud, &["radius", "speed"])),
];

/// Adds the swarms to an engine that has its bodies.
pub(super) fn add<'a>(nodes: Vec<Node<'a>>, engine: &mut Engine) -> Read<'a, ()> {
    for node in nodes {
        let fields = node.fields()?;
        let name = fields.name("swarm", FIELDS)?;
        spawn(&fields, &name, engine).map_err(|fault| fault.of_body(&name))?;
    }
    Ok(())
}

fn spawn<'a>(fields: &Fields<'a>, name: &str, engine: &mut Engine) -> Read<'a, ()> {
    fields.allow(FIELDS)?;
    let units = engine.view().units();
    let motion = fields.get("motion").map(motion).transpose()?.unwrap_or(SwarmMotion::Rails);
    let mut spec = SwarmSpec::<BodyId>::new(motion)
        .with_name(name)
        .with_softening(fields.quantity("softening", Quantity::Length, units)?.unwrap_or(0.0))
        .with_seed(fields.get("seed").map(whole_number).transpose()?.unwrap_or(0));
    if let Some(node) = fields.get("parent") {
        let (parent, bodies) = (node.string()?, engine.view().bodies());
        let found =
            bodies.clone().find(|body| *body.properties.name == parent).ok_or_else(|| {
                let advice = match bodies.len() {
                    0 => "there is no body".into(),
                    _ => advice(&parent, bodies.clone().map(|body| &*body.properties.name)),
                };
                node.fault(format!("has parent {}; {advice}", quoted(&parent)))
            })?;
        spec = spec.around(found.properties.id);
    }
    for node in fields.require("particles")?.items()? {
        let particles = group(node, units)?;
        check_particles(&particles).map_err(|error| node.bad(error))?;
        spec = spec.with(particles);
    }
    engine.apply(&Edit::SpawnSwarm(Box::new(spec))).map_err(|error| {
        let suspect = match error {
            EditError::OutOfRange { what: "step", .. } => fields.get("motion"),
            EditError::OutOfRange { what: "softening", .. } => fields.get("softening"),
            _ => None,
        };
        match suspect {
            Some(node) => node.bad(error),
            None => fields.at("name").fault(format!("cannot be added: {error}")),
        }
    })
}

fn motion(node: Node<'_>) -> Read<'_, SwarmMotion> {
    type Make = Option<fn(f64) -> SwarmMotion>;
    const MOTIONS: &[(&str, Make)] = &[
        ("Rails", None),
        ("Integrated", Some(|step| SwarmMotion::Integrated { step })),
        ("SelfGravitating", Some(|step| SwarmMotion::SelfGravitating { step })),
    ];
    let (Some(make), brackets) = node.choose(MOTIONS)? else {
        return node.word(&[("Rails", SwarmMotion::Rails)]);
    };
    let fields = brackets.fields().map_err(|_| node.expected("a step in brackets: (step: …)"))?;
    fields.allow(&["step"])?;
    Ok(make(fields.require("step")?.quantity(Quantity::Time, Units::Si)?))
}

fn whole_number(node: Node<'_>) -> Read<'_, u64> {
    let number = node.number()?;
    let whole = (0.0..=9e15).contains(&number) && number.fract() == 0.0;
    whole.then_some(number as u64).ok_or_else(|| node.expected("a whole number from 0 to 9e15"))
}

fn group(node: Node<'_>, units: Units) -> Read<'_, Particles> {
    let ((shape, own_fields), brackets) = node.choose(SHAPES)?;
    let fields = brackets.fields()?;
    fields.allow(&[GROUP_FIELDS, own_fields].concat())?;
    let count = usize::try_from(whole_number(fields.require("count")?)?).unwrap_or(usize::MAX);
    let radius = || fields.require("radius")?.quantity(Quantity::Length, units);
    let mass = fields.quantity("mass", Quantity::Mass, units)?.unwrap_or(0.0);
    let particles = match shape {
        Shape::Belt => Particles::belt(count, belt(&fields, units)?),
        Shape::Cluster => {
            fields.require("mass")?;
            Particles::cluster(count, radius()?, mass)
        }
        Shape::Cloud => {
            let speed = fields.quantity("speed", Quantity::Speed, units)?.unwrap_or(0.0);
            Particles::cloud(count, radius()?, speed)
        }
    };
    let centre = fields.state(units)?;
    let [red, green, blue] = body::looks(&fields)?.srgb();
    let opacity = fields.quantity("opacity", Quantity::Number, units)?.unwrap_or(1.0);
    let srgba = [red, green, blue, opacity as f32];
    let particles = particles.with_mass(mass).with_centre(centre).with_srgba(srgba);
    Ok(match fields.vector("pole", Quantity::Number, units)? {
        Some(pole) => particles.with_pole(pole),
        None => particles,
    })
}

fn belt<'a>(fields: &Fields<'a>, units: Units) -> Read<'a, Belt> {
    fields.either("profile", "inner")?;
    fields.either("profile", "outer")?;
    let length = |node: Node<'a>| node.quantity(Quantity::Length, units);
    let angle = |field| fields.quantity(field, Quantity::Angle, units);
    let point = |node: Node<'a>| {
        let [radius, density] = node.tuple().ok_or_else(|| node.expected("(radius, density)"))?;
        Ok((length(radius)?, density.number()?))
    };
    let belt = match fields.get("profile") {
        Some(list) => {
            Belt::from_profile(list.items()?.into_iter().map(point).collect::<Read<Vec<_>>>()?)
        }
        None => Belt::new(length(fields.require("inner")?)?, length(fields.require("outer")?)?),
    };
    let belt = belt
        .with_eccentricity(fields.quantity("e", Quantity::Number, units)?.unwrap_or(0.0))
        .with_inclination(angle("i")?.unwrap_or(0.0));
    Ok(match (angle("longitude")?, angle("spread")?) {
        (None, None) => belt,
        (longitude, spread) => belt.with_arc(longitude.unwrap_or(0.0), spread.unwrap_or(0.0)),
    })
}
