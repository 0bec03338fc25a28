//! The keys: flying by hand, the autopilot, the planner, the warp, and saves.

use core::time::Duration;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{gravity::BodyView, pilot::*, prelude::*, ship::*};

use crate::host::LOADED;
use crate::{Ship, hud::Hud};

pub const KEYS: [(&str, &str); 12] = [
    ("P", "autopilot on, off"),
    ("Z  X", "full throttle, cut"),
    ("Up  Down", "throttle"),
    ("W A S D Q E", "pitch, yaw, roll"),
    ("1  2  3  4", "prograde, retro, up, normal"),
    ("Space", "drop a stage"),
    ("M", "map"),
    ("T  C", "plan transfer, capture"),
    (",  .", "less, more warp"),
    ("F5  F9", "quick save, load"),
    ("R", "rewind 10 s"),
    ("Drag, wheel", "look around, zoom"),
];

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (fly, plan, warp, save, tilt));
}

fn fly(
    ship: Single<Entity, With<Ship>>,
    (keys, time): (Res<ButtonInput<KeyCode>>, Res<Time<Real>>),
    mut gravity: ResMut<OrbitalGravity>,
) {
    let Some(body) = gravity.body(*ship) else { return };
    let axis = |more, less| f64::from(keys.pressed(more)) - f64::from(keys.pressed(less));
    let (old, was_turning) = (body.throttle(), body.steering() != Steering::NONE);
    let (nose, is_low) =
        (body.orientation() * DVec3::X, body.readings().is_some_and(|it| it.altitude < 36e3));
    let throttle = (old + 0.5 * axis(KeyCode::ArrowUp, KeyCode::ArrowDown) * time.delta_secs_f64())
        .clamp(0.0, 1.0);
    let turn = DVec3::new(
        axis(KeyCode::KeyE, KeyCode::KeyQ),
        axis(KeyCode::KeyW, KeyCode::KeyS),
        axis(KeyCode::KeyA, KeyCode::KeyD),
    );

    if throttle != old {
        gravity.set_throttle(*ship, throttle);
    }
    if turn != DVec3::ZERO || was_turning {
        gravity.set_steering(*ship, Steering::new(0.4 * turn, DVec3::ZERO));
        // Once the keys are let go, it keeps its nose where it is.
        gravity.set_hold(*ship, (turn == DVec3::ZERO).then_some(Hold::Fixed(nose)));
    }
    for key in keys.get_just_pressed() {
        match key {
            KeyCode::KeyZ => gravity.set_throttle(*ship, 1.0),
            KeyCode::KeyX => {
                gravity.stop_autopilot(*ship);
                gravity.set_throttle(*ship, 0.0);
            }
            KeyCode::Space => gravity.drop_stage(*ship),
            KeyCode::Digit1 => gravity
                .set_hold(*ship, if is_low { Hold::SURFACE_PROGRADE } else { Hold::PROGRADE }),
            KeyCode::Digit2 => gravity
                .set_hold(*ship, if is_low { Hold::SURFACE_RETROGRADE } else { Hold::RETROGRADE }),
            KeyCode::Digit3 => gravity.set_hold(*ship, Hold::UP),
            KeyCode::Digit4 => gravity.set_hold(*ship, Hold::NORMAL),
            _ => {}
        }
    }
}

fn plan(
    ship: Single<Entity, With<Ship>>,
    keys: Res<ButtonInput<KeyCode>>,
    (mut gravity, mut hud): (ResMut<OrbitalGravity>, ResMut<Hud>),
) {
    let [Some(home), Some(moon)] =
        ["Home", "Moon"].map(|name| gravity.find(name).map(BodyView::entity))
    else {
        return;
    };
    let Some(body) = gravity.body(*ship) else { return };
    let at_moon = body.primary().is_some_and(|primary| primary.entity() == moon);
    if keys.just_pressed(KeyCode::KeyP) {
        let rest = Task::Coast(WorldTime::from_secs(15.0));
        let there = [Task::Ascend(100e3, None), Task::Transfer(moon, 20e3), Task::Land, rest];
        let back = [Task::Ascend(15e3, None), Task::Transfer(home, 80e3), Task::Land];
        // It joins the mission where the ship is, and turns for home if the fuel is low.
        let is_in_orbit =
            body.readings().and_then(|it| it.periapsis).is_some_and(|it| it.altitude > 70e3);
        let done = match (at_moon, body.delta_v() > 3000.0) {
            _ if !body.tasks().is_empty() => there.len() + back.len(),
            (false, true) => usize::from(is_in_orbit),
            (true, true) => 2,
            (true, false) => 4,
            (false, false) => 6,
        };
        gravity.set_autopilot(*ship, there.into_iter().chain(back).skip(done));
        hud.picks_warp = true;
    } else if keys.any_just_pressed([KeyCode::KeyT, KeyCode::KeyC]) {
        let (target, altitude) = if at_moon { (home, 30e3) } else { (moon, 20e3) };
        let goal = if keys.just_pressed(KeyCode::KeyT) {
            Goal::transfer(target, altitude)
        } else {
            Goal::capture(moon)
        };
        match gravity.plan_flight(*ship, goal) {
            Ok(plan) => {
                gravity.adopt(*ship, &plan);
                hud.say(format!("Planned a burn of {:.0} m/s. The map shows it.", plan.delta_v()));
            }
            Err(error) => hud.say(format!("Cannot plan that: {error}.")),
        }
    }
}

/// The warp at which a flight on autopilot is good to watch.
fn pace(ship: BodyView, now: WorldTime) -> Option<f64> {
    let readings = ship.readings().filter(|it| !it.is_landed && !ship.tasks().is_empty())?;
    let to_ground =
        readings.clearance / (readings.vertical_speed.abs() + 0.02 * readings.surface_speed + 10.0);
    let warp = match ship.plan().first().map(|next| (next.start() - now).as_secs()) {
        Some(..=0.0) => to_ground.min(12.0),
        Some(wait) => wait.max(8.0),
        None => to_ground / 2.0,
    };
    // Few changes keep the recording short.
    Some(libm::exp2(libm::log2(warp.clamp(1.0, 2e4)).floor()))
}

fn warp(
    ship: Single<Entity, With<Ship>>,
    (keys, gravity): (Res<ButtonInput<KeyCode>>, Res<OrbitalGravity>),
    (mut clock, mut hud): (ResMut<Clock>, ResMut<Hud>),
) -> Result {
    let (Some(ship), mut warp) = (gravity.body(*ship), clock.asked_warp()) else { return Ok(()) };
    // The map's warp pauses the clock at a manoeuvre, and the flight goes on from there in real time.
    if clock.is_paused() {
        clock.resume();
        warp = 1.0;
    }
    if hud.picks_warp {
        warp = pace(ship, gravity.time()).unwrap_or(1.0);
        hud.picks_warp = !ship.tasks().is_empty()
            || keys.pressed(KeyCode::KeyP)
            || keys.just_released(KeyCode::KeyP);
    }
    for (key, factor) in [(KeyCode::Comma, 0.25), (KeyCode::Period, 4.0)] {
        if keys.just_pressed(key) {
            clock.pause_at(None);
            (warp, hud.picks_warp) = ((warp * factor).clamp(1.0, 1e5), false);
        }
    }
    if warp != clock.asked_warp() {
        clock.set_time_scale(TimeScale::World(warp))?;
    }
    Ok(())
}

/// Tilts the camera down as the horizon sinks, so that the planet stays in sight.
fn tilt(
    ship: Single<Entity, With<Ship>>,
    mut camera: Single<&mut OrbitCamera>,
    gravity: Res<OrbitalGravity>,
    mut last: Local<f32>,
) {
    let Some((planet, readings)) =
        gravity.body(*ship).and_then(|it| it.primary().zip(it.readings()))
    else {
        return;
    };
    let dip = ops::acos((planet.radius() / (planet.radius() + readings.clearance.max(0.0))) as f32)
        .min(0.9);
    let (yaw, pitch) = camera.angles();
    camera.set_angles(yaw, pitch + dip - core::mem::replace(&mut *last, dip));
}

fn save(world: &mut World) {
    let outcome = if world.resource::<ButtonInput<KeyCode>>().just_pressed(KeyCode::KeyR) {
        let commands =
            [ReplayCommand::Rewind(Duration::from_secs(10)), ReplayCommand::TakeOver(default())];
        commands.into_iter().try_for_each(|command| command.run(world)).map(|()| "Rewound.")
    } else {
        match crate::host::quick_save(world) {
            Some(Ok(LOADED)) => ReplayCommand::Record(default()).run(world).map(|()| LOADED),
            Some(outcome) => outcome,
            None => return,
        }
    };
    world.resource_mut::<Hud>().say(outcome.map_or_else(|error| error.to_string(), String::from));
}
