//! Worlds on rails, whose cost should not grow with the warp.

use std::time::Instant;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{clock::run_tick, prelude::*};

use crate::game;

const ROUNDS: usize = 5;
const TICKS: u32 = 300;

/// A fixed star, 7 planets and 10 moons on rails, and muted ships on rails around them, in metres.
fn world(ships: u32, warp: f64) -> Result<(App, Vec<Entity>)> {
    let mut app = game::empty();
    let world = app.world_mut();
    world.resource_mut::<Clock>().set_time_scale(TimeScale::World(warp))?;
    let star =
        world.spawn((Body::massive_gm(1.2e18).with_motion(Motion::Fixed), Radius(2.6e8))).id();
    let mut add = |gm, radius, axis, number: u32, parent| {
        let [shape, tilt, node, phase, ..] = game::spread(number);
        let orbit = Elements::new(axis, 0.03 * shape)
            .with_inclination(0.2 * tilt)
            .with_node(6.0 * node)
            .with_mean_anomaly(6.0 * phase);
        let body = Body::massive_gm(gm).with_motion(Motion::Rails);
        (
            world.spawn((body, Radius(radius), Orbit::from_elements(orbit).around(parent))).id(),
            radius,
        )
    };
    let mut homes =
        Vec::from_iter((1..=7).map(|n| add(3.5e12, 6e5, 5e9 * f64::from(n * n + 1), n, star)));
    for number in 0..10 {
        let (axis, planet) =
            (1.2e7 * f64::from(1 + 2 * (number / 7)), homes[number as usize % 7].0);
        homes.push(add(6.5e10, 2e5, axis, 8 + number, planet));
    }
    let ship = |(number, &(home, radius))| {
        add(0.0, 0.0, radius * (1.3 + 2.0 * game::spread(number)[4]), number, home).0
    };
    let ships = Vec::from_iter((1..=ships).zip(homes.iter().cycle()).map(ship));
    let mut gravity = world.resource_mut::<OrbitalGravity>();
    ships.iter().for_each(|&ship| gravity.send(Edit::MuteApsides(ship, true)));
    game::take_edits(&mut app);
    app.update();
    Ok((app, ships))
}

/// The mean milliseconds of a tick, in the best round.
fn tick(ships: u32, warp: f64, has_edits: bool) -> Result<f64> {
    let (mut app, ships) = world(ships, warp)?;
    let mut next = ships.iter().cycle();
    let round = |_| {
        let started = Instant::now();
        for _ in 0..TICKS {
            if let Some(&ship) = next.next().filter(|_| has_edits) {
                app.world_mut().resource_mut::<OrbitalGravity>().impulse(ship, DVec3::Z);
            }
            run_tick(app.world_mut());
        }
        started.elapsed().as_secs_f64() * 1e3 / f64::from(TICKS)
    };
    Ok((0..ROUNDS).map(round).fold(f64::MAX, f64::min))
}

pub fn run() -> Result {
    println!("A star with 17 planets and moons on rails, and muted ships on rails");
    let (short, long) = (tick(100, 1e4, false)?, tick(100, 1e9, false)?);
    println!("{:<56}{short:>8.3} ms", "a tick with 100 ships, at a warp of 1e4");
    println!("{:<56}{long:>8.3} ms", "a tick with 100 ships, at a warp of 1e9");
    println!("100,000 times the span takes {:.2} times as long", long / short);
    let busy = tick(2000, 1e6, true)?;
    println!("{:<56}{busy:>8.3} ms\n", "a tick with 2,000 ships and an edit, at a warp of 1e6");
    Ok(())
}
