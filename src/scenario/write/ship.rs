//! A body's parts, its turning, its ground and its site.

use bevy::math::DVec3;

use super::writer::Writer;
use crate::engine::{
    Feels, Hold, Part, Properties, RocketEngine, Site, Stage, Steering, Task, Vessel, ViewedBody,
};
use crate::scenario::read::NAMED_HOLDS;
use crate::scenario::{Record, Value};

/// A craft within this many radians of upright, and this share of the radius under the ground, is at a site.
const UPRIGHT: f64 = 1e-9;

/// The `site` of a craft that stands on a planet just as one with that field does.
pub(super) fn site(writer: &Writer, body: ViewedBody) -> Option<Value> {
    let world = writer.engine.view();
    let planet = world.body(body.holder()?).filter(|it| it.properties.is_attractor())?;
    let stands = body.properties.is_rider() && body.properties.ship.landing_speed.is_some();
    let readings = stands.then(|| world.readings(body.properties.id))??;
    let (site, turn): (Site, _) =
        (readings.site, planet.axes().orientation.conjugate() * body.axes().orientation);
    let is_upright =
        (turn * DVec3::X).distance(site.up()) + (turn * DVec3::Y).distance(site.east()) < UPRIGHT;
    let least = UPRIGHT * planet.properties.radius;
    let mut record = Record::default();
    record.put("latitude", Value::Angle(site.latitude()));
    record.put("longitude", Value::Angle(site.longitude()));
    record.put_if(
        readings.clearance > least * UPRIGHT.sqrt(),
        "height",
        writer.length(readings.clearance),
    );
    (is_upright && readings.clearance > -least).then_some(Value::Inline(record))
}

pub(super) fn put_ground(record: &mut Record, writer: &mut Writer, properties: &Properties) {
    let ground = &properties.surface.ground;
    if !ground.is_sphere() && !properties.attracts {
        return writer.caveat("its ground is left out, since it does not attract");
    }
    record.put_if(ground.flattening() != 0.0, "flattening", Value::Number(ground.flattening()));
    let Some(terrain) = ground.terrain() else { return };
    match writer.engine.library.write_terrain(terrain).filter(|_| !writer.converts()) {
        Some(text) => record
            .put("terrain", Value::Ron(format!("{{{}: {text}}}", Value::text(terrain.name())))),
        None => writer.caveat("its terrain is left out, since it cannot be written in these units"),
    }
}

/// Writes all of a ship but its site. With `has_site`, the reader gives it a landing speed.
pub(super) fn put(
    record: &mut Record,
    writer: &mut Writer,
    properties: &Properties,
    has_site: bool,
) {
    let Some(ship) = properties.ship.get() else { return };
    record.put_if(ship.feels != Feels::All, "feels", Value::word(ship.feels));
    record.put_if(ship.is_joined, "joined", Value::word(true));
    put_vessel(record, writer, &ship.vessel_at(writer.engine.now()));
    let throttles = ship.throttle > 0.0 && ship.vessel.has_main_engine();
    record.put_if(throttles, "throttle", Value::Number(ship.throttle));
    if let Some(inertia) = ship.inertia {
        record.put("inertia", moments(writer, inertia.moments()));
        record.put_if(inertia.torque() > 0.0, "torque", writer.with_lengths(inertia.torque(), 2));
    }
    record.put("hold", ship.hold.and_then(|it| hold(writer, it)));
    record.put("collisions", ship.collisions.map(Value::word));
    let tasks = Vec::from_iter(ship.autopilot.tasks.iter().map_while(|it| task(writer, it)));
    record.put_if(!tasks.is_empty(), "autopilot", Value::Ron(format!("[{}]", tasks.join(", "))));
    if tasks.len() < ship.autopilot.tasks.len() {
        writer.caveat(
            "its tasks are left out from the first that is the game's own, or whose target is gone",
        );
    }
    if !ship.autopilot.notes.is_empty() {
        writer.caveat("its autopilot begins its present task afresh");
    }
    let usual = (has_site || !ship.vessel.is_empty() || !tasks.is_empty())
        .then(|| crate::engine::usual_landing_speed(writer.engine.view().units()));
    match ship.landing_speed {
        None if usual.is_some() => {
            writer.caveat("it has a landing speed, as every vessel in a file does")
        }
        speed => record
            .put("landing_speed", speed.filter(|_| speed != usual).map(|it| writer.length(it))),
    }
    if ship.steering != Steering::NONE {
        writer.caveat("the steering that is held is left out");
    }
    if ship.dropped_by.is_some() {
        writer.caveat(
            "it is no longer a dropped stage, so it can hit its ship and stays after a crash",
        );
    }
}

fn moments(writer: &Writer, moments: DVec3) -> Value {
    Value::Tuple(moments.to_array().map(|moment| writer.with_lengths(moment, 2)).into())
}

fn hold(writer: &Writer, hold: Hold) -> Option<Value> {
    let named = NAMED_HOLDS.iter().find(|named| named.1 == hold).map(|named| named.0.to_owned());
    let axes = match hold {
        Hold::Target(id) => {
            return Some(Value::Ron(format!("Target({})", Value::text(writer.name(id)?))));
        }
        Hold::Orbital(_) => "Orbital",
        Hold::Surface(_) => "Surface",
        Hold::Horizon(_) => "Horizon",
        Hold::Fixed(_) => "Fixed",
    };
    Some(Value::Ron(named.unwrap_or_else(|| format!("{axes}{}", Value::vector(hold.components())))))
}

fn task(writer: &Writer, task: &Task) -> Option<String> {
    let (length, body) = (|it| writer.length(it), |id| writer.name(id).map(Value::text));
    let arguments = match *task {
        Task::Own(_) => return None,
        Task::Execute | Task::Land => return Some(task.name().into()),
        Task::Ascend(altitude, None) => format!("altitude: {}", length(altitude)),
        Task::Ascend(altitude, Some(tilt)) => {
            format!("altitude: {}, inclination: {}", length(altitude), Value::Angle(tilt))
        }
        Task::Transfer(to, altitude) => {
            format!("to: {}, altitude: {}", body(to)?, length(altitude))
        }
        Task::LandAt(site) => format!(
            "latitude: {}, longitude: {}",
            Value::Angle(site.latitude()),
            Value::Angle(site.longitude())
        ),
        Task::Rendezvous(with) | Task::Dock(with) => format!("with: {}", body(with)?),
        Task::KeepOrbit(altitude, within) => {
            format!("altitude: {}, within: {}", length(altitude), length(within))
        }
        Task::Coast(time) => format!("time: {time}"),
    };
    Some(format!("{}({arguments})", task.name()))
}

fn put_vessel(record: &mut Record, writer: &Writer, vessel: &Vessel) {
    let stage = |part: &Part| {
        let engine = part.engine()?;
        let stage = Stage::new(
            part.dry_mass() + part.fuel(),
            part.dry_mass(),
            engine.thrust(),
            engine.isp(),
        );
        Some(engine.isp_in_air().map_or(stage, |(pressure, isp)| stage.with_isp_at(pressure, isp)))
    };
    // The parts that `stages` would make again, bit for bit.
    let chain = Vessel::staged(vessel.parts().iter().map_while(stage));
    let count = if vessel.parts().starts_with(chain.parts()) { chain.parts().len() } else { 0 };
    let (stages, parts) = vessel.parts().split_at(count);
    let stages = stages.iter().map(|part| {
        let mut record = Record::default();
        record.put("mass", Value::Number(part.dry_mass() + part.fuel()));
        record.put("dry_mass", Value::Number(part.dry_mass()));
        part.engine().into_iter().for_each(|engine| put_engine(&mut record, writer, engine));
        Value::Inline(record)
    });
    record.put_if(count > 0, "stages", Value::List(stages.collect()));
    record.put_if(
        !parts.is_empty(),
        "parts",
        Value::List(parts.iter().map(|it| part(writer, it)).collect()),
    );
    record.put_if(
        vessel.stages_on_command() && !vessel.is_empty(),
        "stage_on_command",
        Value::word(true),
    );
}

fn put_engine(record: &mut Record, writer: &Writer, engine: RocketEngine) {
    record.put("thrust", writer.length(engine.thrust()));
    record.put("isp", Value::Number(engine.isp()));
    record.put_if(engine.direction() != DVec3::X, "direction", Value::vector(engine.direction()));
    let in_air = |(pressure, isp)| {
        Value::inline([
            ("pressure", writer.with_lengths(pressure, -1)),
            ("isp", Value::Number(isp)),
        ])
    };
    record.put("isp_in_air", engine.isp_in_air().map(in_air));
    record.put("lit_in_stage", engine.lit_in().map(Value::word));
}

fn part(writer: &Writer, part: &Part) -> Value {
    let mut record = Record::default();
    record.put("name", Value::text(part.name()));
    record.put("on", part.parent().map(Value::text));
    record.put("stage", part.stage().map(Value::word));
    record.put_if(part.place() != DVec3::ZERO, "at", writer.vector(part.place()));
    record.put("dry_mass", Value::Number(part.dry_mass()));
    record.put_if(part.fuel() != 0.0, "fuel", Value::Number(part.fuel()));
    record.put_if(part.inertia() != DVec3::ZERO, "inertia", moments(writer, part.inertia()));
    record.put_if(part.torque() != 0.0, "torque", writer.with_lengths(part.torque(), 2));
    record.put_if(part.drag_area() != 0.0, "drag_area", writer.with_lengths(part.drag_area(), 2));
    let wing = |(area, normal)| {
        Value::inline([("area", writer.with_lengths(area, 2)), ("normal", Value::vector(normal))])
    };
    record.put("wing", part.wing().map(wing));
    if let Some(engine) = part.engine() {
        let mut fields = Record::default();
        put_engine(&mut fields, writer, engine);
        record.put(if engine.is_thruster() { "thruster" } else { "engine" }, Value::Inline(fields));
    }
    if let Some(parachute) = part.parachute() {
        let mut fields = Record::default();
        fields.put("area", writer.with_lengths(parachute.area(), 2));
        fields.put("height", parachute.height().map(|height| writer.length(height)));
        fields.put_if(parachute.is_open(), "open", Value::word(true));
        record.put("parachute", Value::Inline(fields));
    }
    Value::Inline(record)
}
