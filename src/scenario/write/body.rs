//! The fields of one body.

use bevy::math::DVec3;

use super::writer::{Writer, color};
use super::{attitude, flight, ship};
use crate::engine::{BodyMass, Harmonics, Motion, Properties, ViewedBody};
use crate::orbit::{Conic, ElementSet};
use crate::scenario::{Looks, Record, Value};
use crate::units::WorldTime;

pub(super) fn record(writer: &mut Writer, body: ViewedBody, looks: Option<&Looks>) -> Record {
    let (properties, units) = (body.properties, writer.engine.view().units());
    let name = writer.name(properties.id).unwrap_or_default().to_owned();
    let mut record = Record::default();
    record.put("name", Value::text(&name));
    if *writer.subject.insert(name) != *properties.name {
        writer.caveat("the name is new, in place of none or of one that was taken");
    }

    let mass = properties.payload_at(writer.engine.now(), units);
    let has_mass = mass.mass(units) > 0.0;
    match mass {
        BodyMass::Mass(mass) => record.put_if(has_mass, "mass", Value::Number(mass)),
        BodyMass::Gm(gm) => record.put_if(has_mass, "gm", writer.with_lengths(gm, 3)),
    }
    let site = ship::site(writer, body);
    let has_site = site.is_some();
    if !has_site {
        motion(&mut record, properties, has_mass);
    }
    record.put_if(properties.radius != 0.0, "radius", writer.length(properties.radius));
    if has_site {
        record.put("parent", body.holder().and_then(|id| writer.name(id)).map(Value::text));
        record.put("site", site);
    } else {
        place(&mut record, writer, body);
    }
    if properties.goal().is_some() {
        writer.caveat("it keeps its velocity, and does not stop at the end of its glide");
    }

    let bulge = forces(&mut record, writer, properties);
    if !has_site {
        attitude::put(&mut record, writer, body, bulge);
    }
    ship::put_ground(&mut record, writer, properties);
    ship::put(&mut record, writer, properties, has_site);
    if let Some(srgb) = looks.filter(|&looks| *looks != Looks::default()).map(Looks::srgb) {
        if !srgb.iter().all(|part| (0.0..=1.0).contains(part)) {
            writer.caveat("its colour is held between 0 and 1");
        }
        record.put("color", color(srgb));
    }
    own_forces(&mut record, writer, properties);
    flight::put_plan(&mut record, writer, properties);
    flight::put_watches(&mut record, writer, properties);
    record.put_if(properties.muted, "mute_apsides", Value::word(true));
    record.put("system", properties.system.filter(|_| properties.attracts).map(Value::word));
    record
}

/// Writes `motion` and `attracts`, unless they have the values that the reader assumes.
fn motion(record: &mut Record, properties: &Properties, has_mass: bool) {
    let motion = properties.motion();
    let usual = if has_mass { Motion::Massive } else { Motion::Craft };
    record.put_if(motion != usual, "motion", Value::word(motion));
    let attracts = match motion {
        Motion::Massive | Motion::Craft => properties.attracts,
        Motion::Attached | Motion::Sgp4 => false,
        Motion::Rails | Motion::Fixed | Motion::Kinematic => has_mass,
    };
    record.put_if(properties.attracts != attracts, "attracts", Value::word(properties.attracts));
}

/// The parent is the body from which the engine measures this one, so that no digit is lost.
fn place(record: &mut Record, writer: &Writer, body: ViewedBody) {
    let (engine, id) = (writer.engine, body.properties.id);
    let parent = body.holder();
    // A lock is to the `parent`, which a free body may choose.
    let is_free = matches!(body.properties.motion(), Motion::Massive | Motion::Craft);
    let parent = attitude::partner(writer, body).filter(|_| is_free).or(parent);
    let relative =
        parent.and_then(|parent| writer.name(parent).zip(engine.view().relative(id, parent)));
    record.put("parent", relative.map(|(parent, _)| Value::text(parent)));
    if let Some(set) = body.properties.element_set() {
        return record.put("sgp4", element_set(&set));
    }
    let own_gm = body.properties.own_gm().filter(|_| !body.properties.is_patched());
    if let Some(conic) = own_gm.and_then(|_| engine.view().conic(id, parent?)) {
        return record.put("orbit", own_orbit(writer, conic));
    }
    let state = relative.map_or_else(|| body.absolute().value(), |(_, state)| state);
    record.put_if(state.position != DVec3::ZERO, "position", writer.vector(state.position));
    let moves = state.velocity != DVec3::ZERO && !body.properties.is_rider();
    record.put_if(moves, "velocity", writer.vector(state.velocity));
}

/// The `orbit` field of rails that have their own `GM`.
fn own_orbit(writer: &Writer, conic: Conic) -> Value {
    let elements = conic.elements();
    Value::inline([
        ("q", writer.length(elements.periapsis())),
        ("e", Value::Number(elements.eccentricity())),
        ("i", Value::Angle(elements.inclination())),
        ("node", Value::Angle(elements.node())),
        ("periapsis", Value::Angle(elements.periapsis_argument())),
        ("true_anomaly", Value::Angle(elements.true_anomaly())),
        ("gm", writer.with_lengths(conic.gm(), 3)),
    ])
}

/// The `sgp4` field.
pub(crate) fn element_set(set: &ElementSet) -> Value {
    Value::inline([
        ("epoch", Value::Date(set.epoch)),
        ("mean_motion", Value::Number(set.mean_motion)),
        ("e", Value::Number(set.eccentricity)),
        ("i", Value::Angle(set.inclination)),
        ("node", Value::Angle(set.node)),
        ("periapsis", Value::Angle(set.periapsis)),
        ("mean_anomaly", Value::Angle(set.mean_anomaly)),
        ("bstar", Value::Number(set.bstar)),
    ])
}

/// Writes the bulge, the air and the drag area, and returns the pole of the bulge.
fn forces(record: &mut Record, writer: &mut Writer, properties: &Properties) -> Option<DVec3> {
    let mut pole = None;
    match properties.oblateness.filter(|bulge| bulge.j2() != 0.0) {
        Some(bulge) if properties.attracts && properties.radius > 0.0 => {
            record.put("j2", Value::Number(bulge.j2()));
            pole = Some(bulge.pole());
        }
        Some(_) => writer.caveat("its bulge is left out, for want of a pull or a radius"),
        None => {}
    }
    if let Some(field) = properties.field.as_ref().filter(|_| properties.attracts) {
        put_harmonics(record, writer, &field.harmonics);
    }
    match properties.atmosphere {
        Some(air) if properties.attracts => {
            let density = writer.with_lengths(air.density(0.0), -3);
            let height = writer.length(air.scale_height());
            let (mut fields, profile) = (Record::default(), &properties.surface.air);
            fields.put("density", density);
            fields.put("scale_height", height);
            fields.put("top", profile.top().map(|top| writer.length(top)));
            let layer = |&(height, density)| {
                Value::Tuple(vec![writer.length(height), writer.with_lengths(density, -3)])
                    .to_string()
            };
            let layers = Vec::from_iter(profile.densities().iter().map(layer));
            fields.put_if(
                !layers.is_empty(),
                "densities",
                Value::Ron(format!("[{}]", layers.join(", "))),
            );
            record.put("atmosphere", Value::Inline(fields));
        }
        Some(_) => writer.caveat("its air is left out, since it does not attract"),
        None => {}
    }
    if properties.drag_area != 0.0 {
        if properties.attracts {
            writer.caveat("its drag area is left out, since only a craft feels drag");
        } else {
            record.put("drag_area", writer.with_lengths(properties.drag_area, 2));
        }
    }
    pole
}

fn put_harmonics(record: &mut Record, writer: &mut Writer, harmonics: &Harmonics) {
    if harmonics.terms().iter().any(|term| (term.0, term.1) == (2, 0))
        && record.0.pop_if(|last| last.0 == "j2").is_some()
    {
        writer.caveat("its J2 is left out, since its gravity field has a bulge too");
    }
    let terms = Value::List(harmonics.terms().iter().map(Value::word).collect());
    record.put(
        "harmonics",
        Value::inline([("radius", writer.length(harmonics.radius())), ("terms", terms)]),
    );
}

fn own_forces(record: &mut Record, writer: &mut Writer, properties: &Properties) {
    let engine = writer.engine;
    let written: Vec<_> = (properties.forces.iter())
        .filter_map(|it| Some(format!("{}: {}", Value::text(it.name()), engine.library.write(it)?)))
        .collect();
    if written.len() < properties.forces.len() {
        writer.caveat("a force of the game's own is left out, since RON cannot hold it");
    }
    if written.is_empty() {
        return;
    }
    if writer.converts() {
        writer.caveat("the parameters of the game's own forces keep the old units");
    }
    if engine.now() != WorldTime::ZERO {
        writer.caveat("the game's own forces will see a world time that starts from 0");
    }
    record.put("forces", Value::Ron(format!("{{{}}}", written.join(", "))));
}
