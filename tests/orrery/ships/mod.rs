//! Vessels, attitude, ground and air. Units are SI.

mod air;
mod attitude;
mod docking;
mod files;
mod ground;
mod instruments;
mod mission;
mod patched;
mod stages;

use core::f64::consts::{FRAC_PI_2, PI, TAU};

use bevy::math::{DMat3, DQuat, DVec3};
use bevy::prelude::*;
use bevy_orrery::gravity::{BodyView, EditError, Obstacle};
use bevy_orrery::{prelude::*, ship::*};

use crate::game::{Game, STEP, assert_at, assert_near};
use crate::scenario::{entity, relative, start_text};

pub const G0: f64 = 9.806_65;
pub const GM: f64 = 3.5316e12;
pub const RADIUS: f64 = 6e5;

/// A fixed planet with these further fields, and further bodies.
fn home(fields: &str, bodies: &str) -> String {
    format!(
        r#"(bodies: [(name: "Home", gm: {GM:e}, radius: {RADIUS:e}, motion: Fixed, {fields}), {bodies}])"#
    )
}

/// One craft named Ship in empty space.
fn alone(fields: &str) -> Game {
    start_text(&format!(r#"(bodies: [(name: "Ship", motion: Craft, {fields})])"#))
}

/// Runs to a time, and returns all events on the way. There must be no trouble.
#[track_caller]
pub fn fly(game: &mut Game, seconds: f64, warp: f64) -> Vec<OrbitEvent> {
    let (events, troubles) = fly_anyhow(game, seconds, warp);
    assert!(troubles.is_empty(), "{}", troubles[0]);
    events
}

pub fn fly_anyhow(game: &mut Game, seconds: f64, warp: f64) -> (Vec<OrbitEvent>, Vec<Trouble>) {
    let (mut events, mut troubles) = (game.messages(), game.messages());
    game.set_warp(warp);
    game.clock().pause_at(WorldTime::from_secs(seconds));
    while !game.clock().is_paused() {
        game.frame(STEP);
        events.extend(game.messages::<OrbitEvent>());
        troubles.extend(game.messages::<Trouble>());
    }
    game.clock().resume();
    (events, troubles)
}

/// A new game that goes on from a save of this one, stored as text or as bytes.
pub fn reopened(mut game: Game, as_text: bool) -> Game {
    let save = Snapshot::capture(game.world_mut()).unwrap();
    let save = if as_text {
        Snapshot::from_ron(&save.to_ron())
    } else {
        Snapshot::from_bytes(&save.to_bytes())
    };
    game = Game::new(Units::Si);
    save.unwrap().restore(game.world_mut()).unwrap();
    game.clock().resume();
    game
}

fn times(events: &[OrbitEvent], kind: EventKind) -> Vec<f64> {
    events.iter().filter(|event| event.kind() == kind).map(|event| event.time().as_secs()).collect()
}

pub fn body<'a>(game: &'a Game, name: &str) -> BodyView<'a> {
    game.world().resource::<OrbitalGravity>().find(name).unwrap_or_else(|| panic!("no {name}"))
}

fn nose(body: BodyView) -> DVec3 {
    body.orientation() * DVec3::X
}

/// Makes edits to the body named Ship, and has them applied.
pub fn order(game: &mut Game, edit: impl FnOnce(&mut OrbitalGravity, BodyId)) {
    let ship = body(game, "Ship").id();
    edit(&mut game.gravity(), ship);
    game.idle();
}

/// Why an edit is refused. It must change nothing.
#[track_caller]
fn refusal(game: &mut Game, edit: Edit) -> EditError {
    let before = game.gravity().checksum();
    game.gravity().send(edit);
    game.idle();
    assert_eq!(game.gravity().checksum(), before);
    match &game.messages::<Trouble>()[..] {
        [Trouble::Refused { error, .. }] => error.clone(),
        other => panic!("not one refusal: {other:?}"),
    }
}

/// Classical Runge–Kutta steps, as a reference that shares no code with the library.
fn integrate<const N: usize>(
    mut state: [f64; N],
    seconds: f64,
    steps: u32,
    rate: impl Fn(f64, [f64; N]) -> [f64; N],
) -> [f64; N] {
    let step = seconds / f64::from(steps);
    let along = |state: [f64; N], rate: [f64; N], span: f64| {
        core::array::from_fn(|at| state[at] + rate[at] * span)
    };
    for time in (0..steps).map(|count| f64::from(count) * step) {
        let first = rate(time, state);
        let second = rate(time + step / 2.0, along(state, first, step / 2.0));
        let third = rate(time + step / 2.0, along(state, second, step / 2.0));
        let fourth = rate(time + step, along(state, third, step));
        let mean = core::array::from_fn(|at| {
            (first[at] + 2.0 * (second[at] + third[at]) + fourth[at]) / 6.0
        });
        state = along(state, mean, step);
    }
    state
}

/// [`integrate`] for a position and a velocity.
fn follow(
    start: StateVector,
    seconds: f64,
    steps: u32,
    acceleration: impl Fn(f64, StateVector) -> DVec3,
) -> StateVector {
    let pack = |a: DVec3, b: DVec3| [a.x, a.y, a.z, b.x, b.y, b.z];
    let unpack =
        |it: [f64; 6]| StateVector::new(DVec3::from_slice(&it), DVec3::from_slice(&it[3..]));
    let rate = |time, it| pack(unpack(it).velocity, acceleration(time, unpack(it)));
    unpack(integrate(pack(start.position, start.velocity), seconds, steps, rate))
}

fn gravity_at(position: DVec3) -> DVec3 {
    position * (-GM / (position.length_squared() * position.length()))
}
