//! Whole missions: the same at any warp, through saves and in replays.

use bevy_orrery::scenario::{ScenarioOptions, ScenarioText};

use super::*;

fn mission(tasks: &str) -> String {
    system(&format!(
        r#"(name: "Ship", parent: "Home", site: (latitude: 5, longitude: -74), mass: 800, drag_area: 2, radius: 1,
        feels: Primary, inertia: (800, 6000, 6000), torque: "3 kNm",
        stages: [(mass: 24000, dry_mass: 3500, thrust: "600 kN", isp: 300, isp_in_air: ("1 atm", 270)),
                 (mass: 5000, dry_mass: 700, thrust: "100 kN", isp: 340),
                 (mass: 1800, dry_mass: 350, thrust: "18 kN", isp: 320)],
        parts: [(name: "chute", dry_mass: 40, parachute: (area: 500, height: "1.5 km"))],
        autopilot: [Ascend(altitude: "100 km"), Transfer(to: "Moon", altitude: "30 km"), Land, {tasks}])"#
    ))
}

/// A world time after the landing on the moon, and the checksum then.
fn outcome() -> (f64, u64) {
    let mut game = start_text(&mission(""));
    game.clock().set_governor(true);
    finish(&mut game, 1e7);
    let end = game.gravity().time().as_secs().ceil() + 1.0;
    fly(&mut game, end, 1e7);
    (end, game.gravity().checksum())
}

#[test]
fn a_rocket_flies_to_the_moon_and_comes_home_by_parachute() {
    let back = r#"Coast(time: 60), Ascend(altitude: "20 km"), Transfer(to: "Home", altitude: "90 km"), Land"#;
    let mut game = start_text(&mission(back));
    let events = finish(&mut game, 1e6);
    let landings = Vec::from_iter(of_ship(&events, EventKind::Landing));
    assert_eq!(
        Vec::from_iter(landings.iter().map(|it| it.other_name().unwrap())),
        ["Moon", "Home"]
    );
    assert!(landings.iter().all(|it| it.ground_velocity().length() < 3.0));
    assert_eq!(
        [EventKind::TaskDone, EventKind::Parachute].map(|it| of_ship(&events, it).count()),
        [7, 1]
    );
}

#[test]
fn a_mission_has_the_same_bits_at_warps_of_1e2_and_1e7() {
    let (end, checksum) = outcome();
    let mut game = start_text(&mission(""));
    game.set_warp(1e2);
    game.clock().pause_at(WorldTime::from_secs(end));
    while !game.clock().is_paused() {
        bevy_orrery::clock::run_tick(game.world_mut());
    }
    assert_eq!(game.gravity().checksum(), checksum);
}

#[test]
fn a_save_in_any_task_goes_on_with_the_same_bits() {
    let (end, checksum) = outcome();
    let events = fly(&mut start_text(&mission("")), end, 1e7);
    let times = events.iter().map(|event| event.time()).filter(|&time| time > WorldTime::ZERO);
    let mut stops = Vec::from_iter(times.flat_map(|time| [time, time + WorldTime::from_secs(0.3)]));
    stops.sort();
    stops.dedup();
    let (mut game, mut seen) = (start_text(&mission("")), Vec::new());
    let every = (stops.len() / 60) | 1;
    for (stop, as_text) in stops.into_iter().step_by(every).zip([true, false].into_iter().cycle()) {
        fly_to(&mut game, stop);
        seen.extend(body(&game, "Ship").tasks().first().map(|task| task.name().to_owned()));
        game = reopened(game, as_text);
    }
    fly(&mut game, end, 1e7);
    seen.dedup();
    assert_eq!(seen, ["Ascend", "Transfer", "Land"]);
    assert_eq!(game.gravity().checksum(), checksum);
}

fn fly_to(game: &mut Game, time: WorldTime) {
    game.set_warp(1e7);
    game.clock().pause_at(time);
    while !game.clock().is_paused() {
        game.frames(1);
    }
}

#[test]
fn a_recorded_mission_plays_back_without_drift() {
    let mut game = start_text(&mission(""));
    ReplayCommand::Record(default()).run(game.world_mut()).unwrap();
    finish(&mut game, 3e4);
    let bytes = Recording::capture(game.world_mut()).unwrap().to_bytes();
    assert_eq!(Recording::from_bytes(&bytes).unwrap().verify(|_| {}), Ok(None));

    #[cfg(feature = "cli")]
    {
        use crate::command::{ORRERY, printed, rows};
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let csv = printed(
            std::process::Command::new(ORRERY).arg("replay").arg(file.path()).output().unwrap(),
        );
        let last = rows(&csv).into_iter().rfind(|row| row.1 == "Ship").unwrap();
        assert_eq!(last.2, body(&game, "Ship").state());
    }
}

#[test]
fn a_written_scenario_keeps_its_tasks() {
    let game = start_text(&mission(
        r#"LandAt(latitude: 30, longitude: 45), KeepOrbit(altitude: 9e4, within: 500)"#,
    ));
    let written = ScenarioText::capture(game.world(), &ScenarioOptions::default()).unwrap();
    assert_eq!(body(&start_text(written.ron()), "Ship").tasks(), body(&game, "Ship").tasks());
}

#[test]
fn a_satellite_keeps_its_orbit_for_ten_years_on_the_fuel_that_drag_takes() {
    let (gm, radius, year) = (3.986_004_418e14, 6.678e6, 365.25 * 86_400.0);
    let mut game = start_text(
        r#"(bodies: [(name: "Earth", gm: 3.986004418e14, radius: "6378 km", motion: Fixed,
            atmosphere: (density: 8e-9, scale_height: "50 km")),
        (name: "Ship", parent: "Earth", orbit: (a: "6678 km", i: 51), mass: 900, drag_area: 2,
         stages: [(mass: 700, dry_mass: 100, thrust: 50, isp: 300)],
         autopilot: [KeepOrbit(altitude: "300 km", within: "2 km")])])"#,
    );
    let before = body(&game, "Ship").mass();
    game.gravity().mute_all_apsides(true);
    for month in 1..=120 {
        fly(&mut game, f64::from(month) * year / 12.0, 1e7);
        apsides(&game).into_iter().for_each(|altitude| assert_near(altitude, 3e5, 2e3));
    }
    let drag = 0.5 * 8e-9 * libm::exp(-6.0) * gm / radius * 2.0;
    let fuel = drag * 10.0 * year / (300.0 * G0);
    assert_near(before - body(&game, "Ship").mass(), fuel, 0.03 * fuel);
}
