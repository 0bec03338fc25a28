//! The built-in scenarios, and the stored replays under today's arithmetic.

use bevy_orrery::units::Epoch;

#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

const YEAR: f64 = 365.25 * DAY;

/// Each built-in scenario, and the world seconds of a third of its run.
const SPANS: [(&str, f64); 8] = [
    ("asteroid_belt", 70.0 * DAY),
    ("earth_moon", 30.0 * DAY),
    ("figure_eight", 10.0),
    ("galaxy_collision", 1.4e6 * YEAR),
    ("saturn_rings", DAY),
    ("solar_system", YEAR),
    ("solar_system_full", 10.0 * DAY),
    ("star_cluster", 15_000.0 * YEAR),
];

fn start(scenario: Scenario) -> Run {
    let mut run = Run::new(Units::Si);
    scenario.load(run.game.world_mut()).unwrap();
    run.game.gravity().measure_conservation(true);
    run.note();
    run
}

#[test]
fn each_built_in_scenario() {
    let mut names: Vec<_> = Scenario::built_in_names().collect();
    names.sort_unstable();
    assert_eq!(names, SPANS.map(|span| span.0));
    let mut log = String::new();
    for (name, span) in SPANS {
        let mut run = start(Scenario::built_in(name).unwrap());
        (0..3).for_each(|_| run.pass(span));
        writeln!(log, "{name}\n{}{:?}", run.log, run.tally).unwrap();
    }
    check_pin("built_in_scenarios", &log);
}

#[test]
fn the_solar_system_from_an_earlier_date() {
    let date: Epoch = "1999-06-01T00:00:00 TDB".parse().unwrap();
    let mut run = start(Scenario::built_in("solar_system").unwrap().at_date(date).unwrap());
    run.pass(40.0 * DAY);
    run.reload();
    run.pass(40.0 * DAY);
    // This ends at the limit on work, and so pins how the engine counts work.
    let neptune = run.id("Neptune");
    run.predict(neptune, Predict::new(secs(4500.0 * YEAR)));
    run.check("earlier_date", "");
}

#[test]
fn a_mission_on_autopilot() {
    let mut run = start(Scenario::from_ron(MISSION).unwrap());
    [100.0, 3000.0, 1e5].into_iter().for_each(|seconds| run.pass(seconds));
    run.check("mission", "Liftoff Staging SoiEnter Landing TaskDone");
}
