//! A fleet that flies between planets on autopilot, at a high warp.

use std::{f64::consts::TAU, time::Instant};

use bevy::prelude::*;
use bevy_orrery::{clock::run_tick, pilot::Task, prelude::*, ship::*};

use crate::game;

const FREIGHTERS: u32 = 2000;
const WARP: f64 = 1e6;
const YEARS: f64 = 4.0;

/// Planets like Venus, the Earth and Mars, in km. A voyage takes from 150 to 260 days.
const PLANETS: &str = r#"(units: Km, bodies: [
    (name: "Sun", gm: 1.327e11, radius: 7e5, motion: Fixed),
    (name: "Inner", gm: 3.25e5, radius: 6050, motion: Rails, parent: "Sun", orbit: (a: 1.08e8, e: 0.007, i: 3.4, mean_anomaly: 250)),
    (name: "Middle", gm: 3.99e5, radius: 6380, motion: Rails, parent: "Sun", orbit: (a: 1.5e8, e: 0.017)),
    (name: "Outer", gm: 4.28e4, radius: 3400, motion: Rails, parent: "Sun", orbit: (a: 2.28e8, e: 0.09, i: 1.8, node: 50, mean_anomaly: 80)),
])"#;

pub fn run() -> Result {
    let mut app = game::empty();
    let world = app.world_mut();
    Scenario::from_ron(PLANETS)?.load(world)?;
    world.resource_mut::<Clock>().set_time_scale(TimeScale::World(WARP))?;
    world.resource_mut::<OrbitalGravity>().mute_all_apsides(true);
    let find = |name| {
        world.resource::<OrbitalGravity>().find(name).map(|it| it.entity()).ok_or("no planet")
    };
    let [inner, middle, outer] = [find("Inner")?, find("Middle")?, find("Outer")?];
    for number in 0..FREIGHTERS {
        let (from, to) = [(middle, outer), (outer, middle), (middle, inner), (inner, middle)]
            [number as usize % 4];
        let [size, tilt, node, place, wait, _] = game::spread(number);
        let elements = Elements::new(7000.0 + 2000.0 * size, 0.0)
            .with_inclination(0.2 * tilt)
            .with_node(TAU * node);
        let orbit = Orbit::from_elements(elements.with_mean_anomaly(TAU * place)).around(from);
        let engines = Vessel::staged([Stage::new(9e4, 1e4, 1500.0, 2000.0)]);
        let ship = world.spawn((Body::craft().with_mass(1e4), engines, Feels::Primary, orbit)).id();
        // They are loaded over the first year, and then go there and back twice.
        let loading = Task::Coast(WorldTime::from_secs(3e7 * wait));
        let voyages =
            [to, from, to, from].map(|planet| Task::Transfer(planet, 1000.0 + 1000.0 * size));
        world
            .resource_mut::<OrbitalGravity>()
            .set_autopilot(ship, [loading].into_iter().chain(voyages));
    }
    game::take_edits(&mut app);
    game::keep_systems_on_one_thread(&mut app);

    let (step, mut ticks) = (app.world().resource::<Clock>().step().as_secs_f64(), Vec::new());
    for _ in 0..(YEARS * 365.25 * 86_400.0 / WARP / step) as u32 {
        let started = Instant::now();
        run_tick(app.world_mut());
        ticks.push(started.elapsed().as_secs_f64());
    }
    ticks.sort_by(f64::total_cmp);
    let ships = Vec::from_iter(
        app.world().resource::<OrbitalGravity>().bodies().filter(|body| body.gm() == 0.0),
    );
    let failures = Vec::from_iter(ships.iter().filter_map(|ship| ship.task_failure()));
    let voyages: usize = ships
        .iter()
        .filter(|it| it.task_failure().is_none())
        .map(|it| 4 - it.tasks().len().min(4))
        .sum();
    println!("{FREIGHTERS} freighters on autopilot for {YEARS} years, at a warp of {WARP:e}");
    println!("voyages finished {voyages}, lists failed {}", failures.len());
    failures.iter().take(3).for_each(|error| println!("  {error}"));
    let at = |share: f64| ticks[((ticks.len() - 1) as f64 * share) as usize];
    let mean = ticks.iter().sum::<f64>() / ticks.len() as f64;
    for (name, seconds) in [("mean", mean), ("99th percentile", at(0.99)), ("longest", at(1.0))] {
        println!(
            "{name:<18}{:>9.2} ms, {:>6.1}% of the tick's length",
            seconds * 1e3,
            100.0 * seconds / step
        );
    }
    println!();
    Ok(())
}
