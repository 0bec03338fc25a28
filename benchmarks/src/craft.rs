//! Craft in low orbit around Earth, inside the solar system.

use std::time::Instant;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{clock::run_tick, prelude::*};

use crate::{
    child,
    game::{self, Physics},
    peer::{self, Outcome},
};

const TICK_WARP: f64 = 1e5;
/// The day takes six frames.
const DAY_WARP: f64 = 1e6;
const DAY: f64 = 86_400.0;
/// The ways take turns and the best of each counts, so that other load on the machine favours none.
const ROUNDS: usize = 3;
/// A batch spans two days, so it holds its share of the planets' steps.
const TICKS_PER_BATCH: u32 = 100;
const BATCHES: u32 = 30;

/// The solar system with craft of this radius in km. They are 400 to 1,400 km up, in all planes,
/// with eccentricities up to 0.01.
fn fleet(physics: Physics, warp: f64, count: u32, radius: f64) -> Result<App> {
    let mut app = game::solar_system(physics, warp)?;
    let world = app.world_mut();
    let earth = world.resource::<OrbitalGravity>().find("Earth").ok_or("there is no Earth")?;
    let earth = earth.entity();
    for number in 1..=count {
        let [height, shape, tilt, node, periapsis, phase] = game::spread(number);
        let turn = std::f64::consts::TAU;
        let elements = Elements::new(6778.0 + 1000.0 * height, 0.01 * shape)
            .with_inclination(tilt * turn / 2.0)
            .with_node(node * turn)
            .with_periapsis_argument(periapsis * turn)
            .with_mean_anomaly(phase * turn);
        world.spawn((Body::craft(), Radius(radius), Orbit::from_elements(elements).around(earth)));
    }
    game::take_edits(&mut app);
    Ok(app)
}

/// The cost of a tick with 100 craft, on one thread.
pub fn ticks() -> Result {
    println!("100 craft in the full solar system at a warp of 100,000, on one thread");
    for (label, radius) in [("a tick", "0"), ("a tick, if they can collide", "0.01")] {
        let seconds: f64 = child::run("ticks", 1, &["100", radius])?.trim().parse()?;
        println!("{label:<40}{:>8.3} ms", seconds * 1e3);
    }
    println!();
    Ok(())
}

/// A day of many craft, beside IAS15 with test particles.
pub fn day() -> Result {
    let ways = [
        ("1,000 craft, one thread", 1, ["1000", "0"]),
        ("1,000 craft, two threads", 2, ["1000", "0"]),
        ("10,000 craft, one thread", 1, ["10000", "0"]),
        ("100 that can collide, one thread", 1, ["100", "0.01"]),
        ("1,000 that can collide, one thread", 1, ["1000", "0.01"]),
    ];
    let start = fleet(Physics::Newtonian, DAY_WARP, 1000, 0.0)?;
    let (mut rounds, mut side_by_side) = (Vec::new(), f64::MAX);
    for _ in 0..ROUNDS {
        let mut round = vec![peer::ias15(start.world().resource(), DAY)?];
        for (_, threads, arguments) in &ways {
            round.push(Outcome::parse(&child::run("day", *threads, arguments)?)?);
        }
        rounds.push(round);
        // Two runs at once show what a second core is worth on this machine.
        let run = || Outcome::parse(&child::run("day", 1, &["1000", "0"]).ok()?).ok();
        let both = std::thread::scope(|scope| {
            [scope.spawn(run), scope.spawn(run)].map(|it| it.join().ok()?)
        });
        let [Some(first), Some(second)] = both else { return Err("a run failed".into()) };
        side_by_side = side_by_side.min((first.seconds + second.seconds) / 4.0);
    }

    let best = |way: usize| rounds.iter().map(|round| round[way].seconds).fold(f64::MAX, f64::min);
    let [theirs, one, two] = [0, 1, 2].map(|way| &rounds[0][way].positions);
    if one != two {
        return Err("the number of threads changed the result".into());
    }
    println!("Craft in the Newtonian solar system for a day, best of {ROUNDS}");
    let labels = ["1,000 test particles in IAS15"].into_iter().chain(ways.map(|way| way.0));
    for (way, label) in labels.enumerate() {
        println!("{label:<40}{:>8.3} s{:>10} steps", best(way), rounds[0][way].steps);
    }
    let apart = one.iter().zip(theirs).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
    println!("bevy_orrery is {:.1} times as fast", best(0) / best(1));
    println!("the two are at most {:.3} m apart", 1000.0 * apart);
    println!("two threads are {:.2} times as fast as one", best(1) / best(2));
    println!("two separate runs at once do {:.2} times the work of one", best(1) / side_by_side);
    println!("ten times the craft take {:.1} times as long", best(3) / best(1));
    println!("or {:.1} times, if they can collide\n", best(5) / best(4));
    Ok(())
}

/// The fleet with the count and the radius that a process of its own is given.
fn child_fleet(physics: Physics, warp: f64, arguments: &[String]) -> Result<App> {
    let [count, radius] = arguments else {
        return Err("expected the craft and their radius".into());
    };
    let mut app = fleet(physics, warp, count.parse()?, radius.parse()?)?;
    game::keep_systems_on_one_thread(&mut app);
    Ok(app)
}

pub fn fly_ticks(arguments: &[String]) -> Result {
    let mut app = child_fleet(Physics::Full, TICK_WARP, arguments)?;
    let batch = |_| {
        let started = Instant::now();
        for _ in 0..TICKS_PER_BATCH {
            run_tick(app.world_mut());
            app.world_mut().resource_mut::<Messages<OrbitEvent>>().update();
        }
        started.elapsed().as_secs_f64() / f64::from(TICKS_PER_BATCH)
    };
    println!("{}", (0..BATCHES).map(batch).fold(f64::MAX, f64::min));
    Ok(())
}

pub fn fly_day(arguments: &[String]) -> Result {
    let mut app = child_fleet(Physics::Newtonian, DAY_WARP, arguments)?;
    let Outcome { seconds, steps, positions } = game::timed(&mut app, DAY);
    println!("{seconds} {steps}");
    positions.iter().for_each(|DVec3 { x, y, z }| println!("{x} {y} {z}"));
    Ok(())
}
