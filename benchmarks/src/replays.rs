//! What replays cost: bytes, time in a tick, and time to seek.

use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{clock::run_tick, prelude::*, replay::CodeKind};

use crate::game;

const TEN_MINUTES: u64 = 36_000;
const HOUR: u64 = 6 * TEN_MINUTES;
/// The ticks from one snapshot to the next.
const INTERVAL: u64 = 300;

pub fn run() -> Result {
    println!("The solar system at its own time scale");
    let mut app = solar_system()?;
    println!("{:<44}{:>10} characters", "ten minutes and 100 impulses as a short code", code()?);
    hour(&mut app, 1)?;
    share_of_a_tick(&mut app, 400)?;

    println!("\nEarth and 999 satellites at a warp of 100");
    let mut app = satellites()?;
    hour(&mut app, 24)?;
    share_of_a_tick(&mut app, 40)?;
    println!();
    Ok(())
}

/// How long a requested save of a million integrated particles holds the main thread.
pub fn large_save() -> Result {
    const AU_KM: f64 = 149_597_870.7;
    const MOST: Duration = Duration::from_millis(150);

    let mut app = solar_system()?;
    let sun = app.world().resource::<OrbitalGravity>().find("Sun").ok_or("no Sun")?.entity();
    let belt = Belt::new(2.1 * AU_KM, 3.3 * AU_KM).with_eccentricity(0.15).with_inclination(0.15);
    let belt = Particles::belt(1_000_000, belt);
    app.world_mut().spawn(Swarm::integrated(86_400.0).around(sun).with(belt));
    run_tick(app.world_mut());
    app.update();

    let path = env::temp_dir().join(format!("orrery-benchmark-{}.save", process::id()));
    app.world_mut().resource_mut::<Replay>().request(ReplayCommand::Save(path.clone()));
    let (asked, mut longest) = (Instant::now(), Duration::ZERO);
    while app.world().resource::<Replay>().is_saving() {
        let started = Instant::now();
        app.update();
        longest = longest.max(started.elapsed());
        thread::sleep(Duration::from_millis(16));
    }
    println!("A save of a million integrated particles");
    println!("{:<44}{:>10.2} ms", "the longest frame", longest.as_secs_f64() * 1e3);
    println!("{:<44}{:>10.2} s", "until it is on disk", asked.elapsed().as_secs_f64());
    println!("{:<44}{:>10.2} MB\n", "its size", fs::metadata(&path)?.len() as f64 / 1e6);
    let loaded = ReplayCommand::Load(path.clone()).run(app.world_mut());
    fs::remove_file(path)?;
    loaded?;
    if longest > MOST {
        return Err(format!("a frame took over {MOST:?}").into());
    }
    Ok(())
}

fn solar_system() -> Result<App> {
    let mut app = game::empty();
    Scenario::built_in("solar_system")?.newtonian().load(app.world_mut())?;
    Ok(app)
}

/// Every satellite begins a new step in every interval, which is the worst case for size.
fn satellites() -> Result<App> {
    let mut app = game::empty();
    let world = app.world_mut();
    let earth = world.spawn((Name::new("Earth"), Body::massive(5.972e24))).id();
    for number in 0..999 {
        let elements =
            Elements::new(7e6 + 1e3 * f64::from(number), 0.01).with_inclination(number.into());
        let orbit = Orbit::from_elements(elements).around(earth);
        world.spawn((Name::new(format!("Satellite {number}")), Body::craft(), orbit));
    }
    world.resource_mut::<Clock>().set_time_scale(TimeScale::World(100.0))?;
    Ok(app)
}

fn code() -> Result<usize> {
    let mut app = solar_system()?;
    let world = app.world_mut();
    let moon = world.resource::<OrbitalGravity>().find("Moon").ok_or("there is no Moon")?.id();
    ReplayCommand::Record(default()).run(world)?;
    for tick in 0..TEN_MINUTES {
        if tick % (TEN_MINUTES / 100) == 0 {
            // Every bit of these is significant, so they do not compress.
            let dv = [1.0, 2.0, 3.0].map(|axis| 1e-4 * libm::sin(axis * (tick + 1) as f64));
            world.resource_mut::<OrbitalGravity>().impulse(moon, DVec3::from(dv));
        }
        run_tick(world);
    }
    Ok(Recording::capture(world)?.to_code(CodeKind::Short).len())
}

/// Records an hour, and seeks in one of every `stride` intervals of its file.
fn hour(app: &mut App, stride: usize) -> Result {
    let world = app.world_mut();
    ReplayCommand::Record(default()).run(world)?;
    (0..HOUR).for_each(|_| run_tick(world));
    let recording = Recording::capture(world)?;
    let file = recording.to_bytes();
    println!("{:<44}{:>10.2} MB", "an hour on disk", file.len() as f64 / 1e6);
    println!("{:<44}{:>10.2} MB", "an hour in memory", recording.memory() as f64 / 1e6);

    ReplayCommand::Play(Recording::from_bytes(&file)?).run(world)?;
    // The tick before a snapshot is the farthest from one. Going back makes each seek restore.
    let targets: Vec<_> = (1..=HOUR / INTERVAL).rev().step_by(stride).collect();
    let mut best = vec![f64::MAX; targets.len()];
    for _ in 0..3 {
        for (target, best) in targets.iter().zip(&mut best) {
            let started = Instant::now();
            ReplayCommand::Seek(target * INTERVAL - 1).run(world)?;
            *best = best.min(started.elapsed().as_secs_f64());
        }
    }
    let worst = best.into_iter().fold(0.0, f64::max);
    println!("{:<44}{:>10.2} ms", "the worst seek", worst * 1e3);
    Ok(ReplayCommand::Stop.run(world)?)
}

/// The three ways take turns on the same ticks, and the best of each counts, so that other load on
/// the machine favours none. Each turn is two intervals, with their snapshots.
fn share_of_a_tick(app: &mut App, rounds: u32) -> Result {
    let world = app.world_mut();
    let path = env::temp_dir().join(format!("orrery-benchmark-{}.replay", process::id()));
    let ways = [
        ("a tick", ReplayCommand::Stop),
        ("a tick, recorded in memory", ReplayCommand::Record(default())),
        (
            "a tick, recorded to a file",
            ReplayCommand::Record(RecordOptions::default().to_file(&path)),
        ),
    ];
    let (start, mut best) = (Snapshot::capture(world)?, [f64::MAX; 3]);
    for _ in 0..rounds {
        for ((_, command), best) in ways.iter().zip(&mut best) {
            start.restore(world)?;
            command.clone().run(world)?;
            // This lets the file's first blocks be written, and warms the caches.
            (0..INTERVAL).for_each(|_| run_tick(world));
            let started = Instant::now();
            (0..2 * INTERVAL).for_each(|_| run_tick(world));
            *best = best.min(started.elapsed().as_secs_f64() / (2 * INTERVAL) as f64);
            ReplayCommand::Stop.run(world)?;
        }
    }
    for ((label, _), seconds) in ways.iter().zip(best) {
        let more = 100.0 * (seconds / best[0] - 1.0);
        println!("{label:<44}{:>10.2} µs {more:>+6.1}%", seconds * 1e6);
    }
    Ok(fs::remove_file(path)?)
}
