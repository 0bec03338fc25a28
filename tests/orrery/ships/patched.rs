//! Craft that feel their primary alone.

use super::*;

const MOON: &str =
    r#"(name: "Moon", gm: 6.5e10, radius: 2e5, motion: Rails, parent: "Home", orbit: (a: 1.2e7))"#;

#[test]
fn a_low_orbit_around_a_moon_on_rails_is_a_conic_and_takes_no_steps() {
    let ship = r#"(name: "Ship", parent: "Moon", orbit: (a: 2.3e5, e: 0.05), mass: 10, feels: Primary, mute_apsides: true)"#;
    let mut game = start_text(&home("", &format!("{MOON}, {ship}")));
    let start = relative(&mut game, "Ship", "Moon");
    fly(&mut game, 1000.0 * TAU * (2.3e5 * 2.3e5 * 2.3e5 / 6.5e10_f64).sqrt(), 1e8);
    assert_at(relative(&mut game, "Ship", "Moon").position, start.position, 1e-4);
    assert!(game.gravity().steps() < 10);
    assert_eq!((body(&game, "Ship").motion(), body(&game, "Ship").gm()), (Motion::Craft, 0.0));
}

#[test]
fn thrust_acts_under_the_primarys_gravity_alone_and_the_conic_goes_on_from_there() {
    let ship = r#"(name: "Ship", parent: "Home", orbit: (a: 7e5), mass: 1000, feels: Primary, stages: [(2000, 500, 1e4, 300)],
        maneuvers: [Fire(at: 0, duration: 100, direction: Orbital(1, 0.2, 0), throttle: 0.5)])"#;
    let mut game = start_text(&home("", &format!("{MOON}, {ship}")));
    let burnt = follow(relative(&mut game, "Ship", "Home"), 100.0, 2000, |time, it| {
        let aim = it.velocity.normalize() + it.position.cross(it.velocity).normalize() * 0.2;
        gravity_at(it.position) + aim.normalize() * (5e3 / (3000.0 - time * 5e3 / (300.0 * G0)))
    });
    fly(&mut game, 3100.0, 1e5);
    let expected = follow(burnt, 3000.0, 20_000, |_, it| gravity_at(it.position));
    assert_at(relative(&mut game, "Ship", "Home").position, expected.position, 1e-4);
    assert!(game.gravity().steps() < 20);
}

#[test]
fn it_changes_its_primary_as_a_craft_on_rails_does_and_feels_a_bulge() {
    let ends = ["feels: Primary", "motion: Rails"].map(|kind| {
        let ship = format!(r#"(name: "Ship", parent: "Home", position: (9e6, -5e5, 0), velocity: (600, 542, 0), {kind})"#);
        let mut game = start_text(&home("", &format!("{MOON}, {ship}")));
        let events = fly(&mut game, 2e4, 1e6);
        assert_eq!([EventKind::SoiEnter, EventKind::SoiExit].map(|kind| times(&events, kind).len()), [1, 1]);
        relative(&mut game, "Ship", "Home").position
    });
    assert_at(ends[0], ends[1], 1e-4);

    let ends = ["Primary", "All"].map(|feels| {
        let mut game = start_text(&home(
            "j2: 0.01",
            &format!(r#"(name: "Ship", parent: "Home", orbit: (a: 7e5, i: 40), feels: {feels})"#),
        ));
        fly(&mut game, 2e4, 1e6);
        relative(&mut game, "Ship", "Home").position
    });
    assert_at(ends[0], ends[1], 1e-3);
}
