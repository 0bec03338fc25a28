//! A replay that is recorded on one CPU verifies on the others.

use bevy_orrery::prelude::*;
#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use crate::{files, game::Game, pinned::props::MISSION};

const CPUS: [&str; 3] = ["x86_64", "aarch64", "wasm32"];

/// Each scenario's name, and the world seconds to record.
const RUNS: [(&str, f64); 3] =
    [("mission", 1e5), ("solar_system_full", 3e6), ("star_cluster", 1e11)];

fn path(cpu: &str, name: &str) -> String {
    format!("{}/{cpu}-{name}.orrery", files::exchange())
}

#[test]
fn record() {
    for (name, seconds) in RUNS {
        let scenario =
            if name == "mission" { Scenario::from_ron(MISSION) } else { Scenario::built_in(name) };
        let mut game = Game::new(Units::Si);
        scenario.unwrap().load(game.world_mut()).unwrap();
        // The governor ends ticks by the speed of the machine, so each CPU records its own journal.
        game.clock().set_governor(true);
        let options = RecordOptions::default().snapshot_every(game.clock().step() * 20);
        ReplayCommand::Record(options).run(game.world_mut()).unwrap();
        game.run_to(seconds, seconds);
        let recording = Recording::capture(game.world_mut()).unwrap();
        assert!(recording.last_tick() >= 60);
        files::write(&path(std::env::consts::ARCH, name), &recording.to_bytes());
    }
}

#[test]
fn verify() {
    for cpu in CPUS.into_iter().filter(|&cpu| cpu != std::env::consts::ARCH) {
        for (name, _) in RUNS {
            let recording = Recording::from_bytes_trusted(&files::read(&path(cpu, name))).unwrap();
            assert_eq!(recording.verify(|_| {}), Ok(None), "{name} from {cpu}");
        }
    }
}
