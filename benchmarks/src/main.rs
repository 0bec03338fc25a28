//! Benchmarks of bevy_orrery. `benchmarks/run` sets up the peer and runs them all.

mod bodies;
mod bulk;
mod child;
mod contacts;
mod craft;
/// The one piece of the library's private numerics that its `nbody` module needs.
#[path = "../../src/engine"]
mod engine {
    pub mod numeric {
        #[expect(dead_code, reason = "only single precision is used")]
        pub mod inverse_cube;
    }
}
mod errors;
mod forces;
mod freighters;
mod game;
mod laws;
mod moons;
mod peer;
mod rails;
#[path = "../../tests/orrery/accuracy_reference.rs"]
mod reference;
mod replays;
mod schemes;
mod ships;
mod sky;
mod solar_system;
mod stars;
mod swarms;
mod tick;

use std::{env, process::ExitCode};

use bevy::ecs::error::Result;

type Benchmark = fn() -> Result;

const BENCHMARKS: &[(&str, Benchmark)] = &[
    ("solar_system", solar_system::run),
    ("moons", moons::run),
    ("sky", sky::run),
    ("stars", stars::run),
    ("rails", rails::run),
    ("ships", ships::run),
    ("freighters", freighters::run),
    ("errors", errors::run),
    ("forces", forces::run),
    ("tree_step", forces::tree_step),
    ("tick", tick::run),
    ("craft_tick", craft::ticks),
    ("craft_day", craft::day),
    ("contacts", contacts::craft),
    ("satellites", contacts::satellites),
    ("laws", laws::run),
    ("bodies", bodies::run),
    ("bulk", bulk::run),
    ("swarms", swarms::run),
    ("replays", replays::run),
    ("large_save", replays::large_save),
    ("schemes", schemes::run),
];

const CHILD_TASKS: &[(&str, child::Task)] = &[
    ("ticks", craft::fly_ticks),
    ("day", craft::fly_day),
    ("satellites", contacts::fly_satellites),
    ("tree", forces::fly_tree),
];

fn main() -> ExitCode {
    let asked: Vec<String> = env::args().skip(1).collect();
    if asked.first().is_some_and(|first| first == child::FLAG) {
        let flown =
            child::serve(CHILD_TASKS, &asked[1..]).inspect_err(|error| eprintln!("{error}"));
        return ExitCode::from(u8::from(flown.is_err()));
    }
    let known: Vec<&str> = BENCHMARKS.iter().map(|&(name, _)| name).collect();
    if let Some(name) = asked.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("there is no benchmark {name:?}; name any of {}, or none", known.join(", "));
        return ExitCode::from(2);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, run) in BENCHMARKS {
        if (asked.is_empty() || asked.iter().any(|other| other == name))
            && let Err(error) = run()
        {
            eprintln!("{name}: {error}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
