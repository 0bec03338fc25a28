//! Saves of version 2 that together have a row of each extension.

use super::*;
use crate::game::Game;

const FIXTURE: &str = "v2.extensions.save";

/// A stack that waits on a pad with too weak an engine, and a ship on rails outside a double star.
const SCENARIO: &str = r#"(collisions: Bounce(0.0), bodies: [
    (name: "Home", motion: Fixed, gm: 3.5316e12, radius: 600e3),
    (name: "Twin", motion: Fixed, gm: 3e12, position: (0, 1e12, 0)),
    (name: "Lower", motion: Attached, parent: "Home", mass: 29000, position: (600000, 0, 0),
     maneuvers: [Burn(at: 0, duration: 250, thrust: 280e3, isp: 300, direction: Inertial(1, 0, 0))]),
    (name: "Upper", motion: Attached, parent: "Lower", mass: 1000, position: (6, 0, 0)),
    (name: "Ship", motion: Rails, parent: "Home", position: (9e12, 0, 0), velocity: (0, 1, 0)),
])"#;

const SYSTEMS_FIXTURE: &str = "v2.systems.save";

/// A planet with a system of its own, in which a moon and a buoy are on rails.
const SYSTEMS: &str = r#"(units: Km, bodies: [
    (name: "Sun", gm: 1.3e11),
    (name: "Planet", gm: 4e5, parent: "Sun", orbit: (a: 1.5e8), system: Nested),
    (name: "Moon", gm: 5e3, motion: Rails, parent: "Planet", orbit: (a: 2e5, period: 1e6)),
    (name: "Buoy", motion: Rails, parent: "Moon", mute_apsides: true, orbit: (a: 3000, e: 0.1)),
])"#;

const SHIPS_FIXTURE: &str = "v2.ships.save";

/// A rocket that climbs and slews, and a docked pair that tumbles.
const SHIPS: &str = r#"(bodies: [
    (name: "Home", motion: Fixed, gm: 3.5316e12, radius: 600e3, terrain: {"hills": (height: 900, count: 9)},
     atmosphere: (density: 1.2, scale_height: 5600, top: 7e4)),
    (name: "Rocket", parent: "Home", site: (5, 9), mass: 800, feels: Primary, throttle: 1, inertia: (8, 60, 60),
     torque: 0.5, hold: Horizon(1, 0.2, 0), stages: [(1500, 500, 98066.5, 100), (700, 200, 4e4, 340)]),
    (name: "A", parent: "Home", orbit: (a: 9e5), motion: Craft, mass: 90, inertia: (4, 9, 7), spin: (0.1, 0.2, 0.3)),
    (name: "B", parent: "A", motion: Attached, joined: true, position: (3, 4, 0), mass: 10),
])"#;

const SKY_FIXTURE: &str = "v2.sky.save";

const PILOTS_FIXTURE: &str = "v2.pilots.save";

/// A rocket that its autopilot has just launched.
const PILOTS: &str = r#"(bodies: [
    (name: "Home", motion: Fixed, gm: 6.5e10, radius: 200e3),
    (name: "Rocket", parent: "Home", site: (5, 9), mass: 800, stages: [(1500, 500, 2e4, 300)],
     autopilot: [Ascend(altitude: 2e4), Coast(time: 1e5)]),
])"#;

#[test]
#[ignore = "writes the fixtures that are absent"]
fn absent_fixtures_are_written() {
    for (name, scenario) in [
        (FIXTURE, SCENARIO),
        (SYSTEMS_FIXTURE, SYSTEMS),
        (SHIPS_FIXTURE, SHIPS),
        (PILOTS_FIXTURE, PILOTS),
        (SKY_FIXTURE, crate::sky::EVERYTHING),
    ] {
        let mut game = crate::scenario::start_text(scenario);
        game.run_to(5.0, 10.0);
        write_if_absent(name, Snapshot::capture(game.world_mut()).unwrap().to_bytes());
    }
}

#[test]
fn each_extension_is_written_as_it_was_read_and_keeps_its_meaning() {
    let bytes = fs::read(fixture(FIXTURE)).unwrap();
    assert!(Recording::from_bytes(&bytes).unwrap().to_bytes() == bytes);
    let ron = Snapshot::from_bytes(&bytes).unwrap().to_ron();
    assert!(
        ["version: 2", r#""barycentric""#, r#""riding""#].iter().all(|part| ron.contains(part))
    );

    let mut game = Game::new(Units::Si);
    Snapshot::from_ron(&ron).unwrap().restore(game.world_mut()).unwrap();
    assert!(game.gravity().find("Ship").unwrap().primary().is_none());
    game.run_to(16.0, 10.0);
    assert_eq!(game.gravity().find("Upper").unwrap().primary().unwrap().name(), "Lower");
}

#[test]
fn systems_and_closed_forms_are_written_as_they_were_read_and_keep_their_meaning() {
    let bytes = fs::read(fixture(SYSTEMS_FIXTURE)).unwrap();
    assert!(Recording::from_bytes(&bytes).unwrap().to_bytes() == bytes);
    let ron = Snapshot::from_bytes(&bytes).unwrap().to_ron();
    for name in ["closed_forms", "own_gm", "muted", "asked_systems", "systems"] {
        assert!(ron.contains(&format!("{name:?}")), "{name}");
    }

    let mut game = Game::new(Units::Si);
    Snapshot::from_ron(&ron).unwrap().restore(game.world_mut()).unwrap();
    assert_eq!(game.gravity().find("Buoy").unwrap().system().unwrap().name(), "Planet");
    game.run_to(5e5, 1e9);
    assert!(game.messages::<OrbitEvent>().is_empty());
    let moon = crate::scenario::relative(&mut game, "Moon", "Planet");
    crate::game::assert_at(moon.position, [-2e5, 0.0, 0.0], 1e-3);
}

#[test]
fn ships_and_surfaces_are_written_as_they_were_read_and_keep_their_meaning() {
    let bytes = fs::read(fixture(SHIPS_FIXTURE)).unwrap();
    assert!(Recording::from_bytes(&bytes).unwrap().to_bytes() == bytes);
    let ron = Snapshot::from_bytes(&bytes).unwrap().to_ron();
    assert!([r#""ships""#, r#""surfaces""#, "Rotor", "Held"].iter().all(|part| ron.contains(part)));

    let mut game = Game::new(Units::Si);
    Snapshot::from_ron(&ron).unwrap().restore(game.world_mut()).unwrap();
    game.run_to(10.5, 1e6);
    let staged =
        game.messages::<OrbitEvent>().into_iter().find(|it| it.kind() == EventKind::Staging);
    crate::game::assert_near(staged.unwrap().time().as_secs(), 10.0, 1e-9);
    crate::game::assert_near(
        crate::scenario::relative(&mut game, "B", "A").position.length(),
        5.0,
        1e-9,
    );
}

#[test]
fn an_autopilot_is_written_as_it_was_read_and_flies_on() {
    let bytes = fs::read(fixture(PILOTS_FIXTURE)).unwrap();
    assert!(Recording::from_bytes(&bytes).unwrap().to_bytes() == bytes);
    let ron = Snapshot::from_bytes(&bytes).unwrap().to_ron();
    assert!(ron.contains(r#""autopilots""#));

    let mut game = Game::new(Units::Si);
    Snapshot::from_ron(&ron).unwrap().restore(game.world_mut()).unwrap();
    game.run_to(2e4, 1e6);
    let altitude = crate::scenario::relative(&mut game, "Rocket", "Home").position.length() - 200e3;
    crate::game::assert_near(altitude, 2e4, 200.0);
}

#[test]
fn fields_and_rotations_are_written_as_they_were_read_and_keep_their_meaning() {
    let bytes = fs::read(fixture(SKY_FIXTURE)).unwrap();
    assert!(Recording::from_bytes(&bytes).unwrap().to_bytes() == bytes);
    let (mut stored, mut fresh) =
        (Game::new(Units::Si), crate::scenario::start_text(crate::sky::EVERYTHING));
    Snapshot::from_bytes(&bytes).unwrap().restore(stored.world_mut()).unwrap();
    [&mut stored, &mut fresh].into_iter().for_each(|game| game.run_to(1e5, 1e7));
    for name in ["Low", "Probe", "Pad", "Base"] {
        let [found, expected] = [&mut stored, &mut fresh]
            .map(|game| crate::scenario::relative(game, name, "Home").position);
        crate::game::assert_at(found, expected, 1e-3);
    }
}
