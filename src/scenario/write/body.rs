//! The fields of one body.

use bevy::math::DVec3;

use super::{
    attitude, flight,
    names::Names,
    pen::{Pen, Record, color, number, quoted},
};
use crate::{
    engine::{Body, BodyMass, Engine, Motion, Properties},
    scenario::{Looks, sgp4},
    units::WorldTime,
};

pub(super) fn record(
    pen: &mut Pen,
    engine: &Engine,
    names: &Names,
    body: &Body,
    looks: Option<&Looks>,
) -> Record {
    let (properties, now, units) = (&body.properties, engine.now(), engine.state().units);
    let name = names.get(properties.id).unwrap_or_default();
    let mut record = Record::default();
    record.put("name", quoted(name));

    let mass = properties.mass_at(now, units);
    let has_mass = mass.mass(units) > 0.0;
    match mass {
        BodyMass::Mass(mass) => record.put_if(has_mass, "mass", || number(mass)),
        BodyMass::Gm(gm) => record.put_if(has_mass, "gm", || pen.with_lengths(gm, 3)),
    }
    motion(&mut record, properties, has_mass);
    record.put_if(properties.radius != 0.0, "radius", || pen.length(properties.radius));
    place(&mut record, pen, engine, names, body);
    if properties.goal().is_some() {
        pen.caveat(Some(name), "it keeps its velocity, and does not stop at the end of its glide");
    }

    let bulge = forces(&mut record, pen, name, properties);
    let spin = if properties.is_rider() { DVec3::ZERO } else { body.attitude.spin };
    attitude::put(&mut record, pen, name, body.attitude.at(now), spin, bulge);
    if let Some(srgb) = looks.filter(|&looks| *looks != Looks::default()).map(Looks::srgb) {
        if !srgb.iter().all(|part| (0.0..=1.0).contains(part)) {
            pen.caveat(Some(name), "its colour is held between 0 and 1");
        }
        record.put("color", color(srgb));
    }
    own_forces(&mut record, pen, name, engine, properties);
    flight::put_plan(&mut record, pen, name, properties, now, mass.mass(units));
    flight::put_watches(&mut record, pen, names, properties);
    record
}

/// Writes only what the reader would not take for granted.
fn motion(record: &mut Record, properties: &Properties, has_mass: bool) {
    let motion = properties.motion();
    let usual = if has_mass { Motion::Massive } else { Motion::Craft };
    record.put_if(motion != usual, "motion", || format!("{motion:?}"));
    let attracts = match motion {
        Motion::Massive | Motion::Craft => properties.attracts,
        Motion::Attached | Motion::Sgp4 => false,
        Motion::Rails | Motion::Fixed | Motion::Kinematic => has_mass,
    };
    record.put_if(properties.attracts != attracts, "attracts", || properties.attracts.to_string());
}

/// The state is relative to what the engine keeps it relative to, so that no digit is lost.
fn place(record: &mut Record, pen: &Pen, engine: &Engine, names: &Names, body: &Body) {
    let parent = body.properties.rails_parent().or(body.segment.anchor);
    let relative = parent.and_then(|id| names.get(id).zip(engine.relative(body.properties.id, id)));
    if let Some((parent, _)) = relative {
        record.put("parent", quoted(parent));
    }
    if let Some(set) = body.properties.element_set() {
        return record.put("sgp4", sgp4::write(&set));
    }
    let state = relative.map_or_else(|| engine.absolute(body).value(), |(_, state)| state);
    record.put_if(state.position != DVec3::ZERO, "position", || pen.vector(state.position));
    let moves = state.velocity != DVec3::ZERO && !body.properties.is_rider();
    record.put_if(moves, "velocity", || pen.vector(state.velocity));
}

/// Writes the bulge, the air and the drag area, and returns the pole of the bulge.
fn forces(
    record: &mut Record,
    pen: &mut Pen,
    name: &str,
    properties: &Properties,
) -> Option<DVec3> {
    let mut pole = None;
    match properties.oblateness.filter(|bulge| bulge.j2() != 0.0) {
        Some(bulge) if properties.attracts && properties.radius > 0.0 => {
            record.put("j2", number(bulge.j2()));
            pole = Some(bulge.pole());
        }
        Some(_) => pen.caveat(Some(name), "its bulge is left out, for want of a pull or a radius"),
        None => {}
    }
    match properties.atmosphere {
        Some(air) if properties.attracts => {
            let density = pen.with_lengths(air.density(0.0), -3);
            let height = pen.length(air.scale_height());
            record.put("atmosphere", format!("(density: {density}, scale_height: {height})"));
        }
        Some(_) => pen.caveat(Some(name), "its air is left out, since it does not attract"),
        None => {}
    }
    if properties.drag_area != 0.0 {
        if properties.attracts {
            pen.caveat(Some(name), "its drag area is left out, since only a craft feels drag");
        } else {
            record.put("drag_area", pen.with_lengths(properties.drag_area, 2));
        }
    }
    pole
}

fn own_forces(
    record: &mut Record,
    pen: &mut Pen,
    name: &str,
    engine: &Engine,
    properties: &Properties,
) {
    let written: Vec<_> = (properties.forces.iter())
        .filter_map(|it| Some(format!("{}: {}", quoted(it.name()), engine.library.write(it)?)))
        .collect();
    if written.len() < properties.forces.len() {
        pen.caveat(Some(name), "a force of the game's own is left out, since RON cannot hold it");
    }
    if written.is_empty() {
        return;
    }
    if pen.converts() {
        pen.caveat(Some(name), "the parameters of the game's own forces keep the old units");
    }
    if engine.now() != WorldTime::ZERO {
        pen.caveat(Some(name), "the game's own forces will see a world time that starts from 0");
    }
    record.put("forces", format!("{{{}}}", written.join(", ")));
}
