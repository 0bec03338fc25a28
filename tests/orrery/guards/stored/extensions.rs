//! A save of version 2 that has a row of each extension.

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

#[test]
#[ignore = "writes the fixtures that are absent"]
fn absent_fixtures_are_written() {
    let mut game = crate::scenario::start_text(SCENARIO);
    game.run_to(5.0, 10.0);
    write_if_absent(FIXTURE, Snapshot::capture(game.world_mut()).unwrap().to_bytes());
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
