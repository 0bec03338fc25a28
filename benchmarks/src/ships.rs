//! What a hold, a tumble and a landed ship add to a tick at a high warp.

use std::time::Instant;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{clock::run_tick, prelude::*, ship::*};

use crate::game::{self, Physics};

const ROUNDS: usize = 40;
const TICKS: u32 = 200;

type Outfit = fn(&mut World, Entity, Entity);

fn rocket() -> impl Bundle {
    let stages =
        Vessel::staged([Stage::new(4e4, 5e3, 900.0, 300.0), Stage::new(9e3, 1.2e3, 120.0, 340.0)]);
    (stages, Inertia::new(DVec3::new(0.1, 1.0, 1.1)).with_torque(0.02))
}

const CASES: &[(&str, Outfit)] = &[
    ("a plain craft in low orbit", |_, _, _| {}),
    ("the same as a rocket that holds prograde", |world, _, ship| {
        world.entity_mut(ship).insert((rocket(), Hold::PROGRADE));
    }),
    ("the same as a rocket that tumbles", |world, _, ship| {
        world.entity_mut(ship).insert((rocket(), Spin(DVec3::new(0.1, 0.2, 0.3))));
    }),
    ("the plain craft, and a landed rocket", |world, earth, _| land(world, earth)),
    ("the same on a planet with hills", |world, earth, _| {
        world.entity_mut(earth).insert(Ground::new().with_terrain(&Hills::new(5.0, 60.0)));
        land(world, earth);
    }),
];

fn land(world: &mut World, earth: Entity) {
    world.spawn((
        Body::craft().with_mass(1e3),
        rocket(),
        Landed::on(earth, Site::from_degrees(28.5, -80.6)),
    ));
}

fn world(outfit: Outfit) -> Result<App> {
    let mut app = game::solar_system(Physics::Full, 1e6)?;
    let world = app.world_mut();
    let earth = world.resource::<OrbitalGravity>().find("Earth").ok_or("no Earth")?.entity();
    let orbit = Orbit::from_elements(Elements::new(6778.0, 0.001).with_inclination(0.9));
    let ship = world.spawn((Body::craft().with_mass(1e3), orbit.around(earth))).id();
    outfit(world, earth, ship);
    game::take_edits(&mut app);
    game::keep_systems_on_one_thread(&mut app);
    Ok(app)
}

pub fn run() -> Result {
    println!("A tick of the solar system at a warp of 1e6, with");
    let mut apps =
        CASES.iter().map(|case| Ok((world(case.1)?, f64::MAX))).collect::<Result<Vec<_>>>()?;
    for _ in 0..ROUNDS {
        for (app, best) in &mut apps {
            let started = Instant::now();
            (0..TICKS).for_each(|_| run_tick(app.world_mut()));
            *best = best.min(started.elapsed().as_secs_f64() * 1e6 / f64::from(TICKS));
        }
    }
    for ((name, _), (_, micros)) in CASES.iter().zip(&apps) {
        println!("{name:<48}{micros:>8.2} µs {:>+7.1}%", (micros / apps[0].1 - 1.0) * 100.0);
    }
    println!();
    Ok(())
}
