//! Ships in scenario files and in the command's output.

use bevy_orrery::scenario::{ScenarioOptions, ScenarioText};

use super::mission::HOP;
use super::*;

#[test]
fn a_written_ship_flies_on_as_the_original_does() {
    for (at, units) in [(0.0, Units::Si), (30.0, Units::Si), (150.0, Units::Km)] {
        let text = if units == Units::Km { HOP.replace("terrain:", "//") } else { HOP.into() };
        let mut game = start_text(&text);
        if at > 0.0 {
            fly(&mut game, at, 1e4);
        }
        let written =
            ScenarioText::capture(game.world(), &ScenarioOptions::default().with_units(units))
                .unwrap();
        if at == 0.0 {
            assert_eq!(written.caveats(), [""; 0]);
            assert!(
                ["site:", "stages:", "feels: Primary", "top:", "Fire("]
                    .iter()
                    .all(|it| written.ron().contains(it))
            );
        }
        let mut copy = start_text(written.ron());
        fly(&mut game, 480.0, 1e5);
        fly(&mut copy, 480.0 - at, 1e5);
        let metres = units.metres().unwrap();
        assert_at(
            relative(&mut copy, "Ship", "Home").position * metres,
            relative(&mut game, "Ship", "Home").position,
            0.01,
        );
    }
}

#[test]
fn a_docked_pair_that_tumbles_is_written_whole() {
    let mut game = start_text(
        r#"(bodies: [(name: "A", motion: Craft, mass: 90, inertia: (4, 9, 7), spin: (0.1, 0.2, 0.3)),
        (name: "Ship", parent: "A", motion: Attached, joined: true, position: (1, 2, 0), mass: 10, inertia: (1, 1, 1))])"#,
    );
    fly(&mut game, 20.0, 1e3);
    let written = ScenarioText::capture(game.world(), &default()).unwrap();
    let mut copy = start_text(written.ron());
    fly(&mut game, 40.0, 1e3);
    fly(&mut copy, 20.0, 1e3);
    assert_at(body(&copy, "Ship").state().position, body(&game, "Ship").state().position, 1e-9);
}

#[test]
fn a_bad_field_is_refused_at_its_line_by_its_cause() {
    for (fields, words) in [
        (
            r#"site: (latitude: 100, longitude: 0)"#,
            "bad `site`: the latitude is 100.0, but must be from -90° to 90°",
        ),
        (r#"site: (0, 0), orbit: (a: 7e5)"#, "has both `site` and `orbit`"),
        (r#"site: (0, 0), motion: Massive, mass: 1"#, "only a craft has one"),
        (r#"site: (lattitude: 0, longitude: 0)"#, "did you mean \"latitude\"?"),
        (r#"stages: [(mass: 1, dry_mass: 2, thrust: 1, isp: 1)]"#, "heavier dry than full"),
        (r#"stages: [(mass: 3, dry_mass: 2, thrust: -1, isp: 1)]"#, "the thrust is -1.0"),
        (r#"stages: [(mass: 3, dry_mass: 2, thrust: 1)]"#, "needs `isp`"),
        (r#"inertia: (1, -2, 3)"#, "the moment of inertia is -2.0"),
        (r#"torque: 5"#, "without `inertia`"),
        (r#"spin: (0, 0, 1), rotation_period: 5"#, "has both `rotation_period` and `spin`"),
        (r#"feels: primary"#, "did you mean \"Primary\"?"),
        (r#"hold: Target("Hom")"#, "did you mean \"Home\"?"),
        (
            r#"parts: [(name: "a", on: "b", dry_mass: 1), (name: "b", on: "a", dry_mass: 1)]"#,
            "joined in a circle",
        ),
        (
            r#"maneuvers: [Fire(at: 1, duration: 1, direction: Orbital(1, 0, 0))]"#,
            "no engine of its own",
        ),
        (
            r#"mass: 1e20, radius: 1e4, terrain: {"hills": (height: 2e4, count: 3)}"#,
            "highest point of the terrain",
        ),
        (
            r#"mass: 1e20, atmosphere: (density: 1, scale_height: 1, top: -5)"#,
            "top of the air is -5.0",
        ),
        (
            r#"mass: 1e20, atmosphere: (density: 1, scale_height: 1, densities: [(5, 2)])"#,
            "densities fall",
        ),
    ] {
        let text = home("", &format!("\n(name: \"Ship\", parent: \"Home\", {fields})"));
        let error = Scenario::from_ron(&text).unwrap_err().to_string();
        assert!(
            error.starts_with("line 2,") && error.contains("\"Ship\"") && error.contains(words),
            "{error}"
        );
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_command_prints_further_columns_and_the_rows_of_a_ship() {
    let flight =
        crate::command_events::fly(HOP, "--for 480 --every 480 --with mass,attitude,surface");
    let lines = Vec::from_iter(flight.states.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(lines[0][8..].join(","), "mass,qx,qy,qz,qw,wx,wy,wz,latitude,longitude,altitude");
    assert_eq!((lines[1][1], &lines[1][16..]), ("Home", &[""; 3][..]));
    let ship = Vec::from_iter(lines[3][8..].iter().map(|cell| cell.parse::<f64>().unwrap()));
    assert_eq!(ship[0], 3040.0);
    assert_at(DQuat::from_slice(&ship[1..]) * DVec3::X, Site::from_degrees(5.0, -74.0).up(), 1e-12);
    assert_at(DVec3::from_slice(&ship[5..]), DVec3::Z * (TAU / 21_600.0), 1e-18);
    assert_at(DVec3::new(ship[8], ship[9], 0.0), [5.0, -74.0, 0.0], 1e-9);
    assert_eq!(["liftoff", "staging", "landing"].map(|kind| flight.all(kind).len()), [1; 3]);
    assert!((5.0..10.0).contains(&flight.all("landing")[0].speed));
}
