//! Drag, from thin air to parachutes. Units are metres.

use super::*;

const GROUND: f64 = 6_378_137.0;

/// A pod that starts this high, falling at this speed, through air of one density at any height.
fn fall(height: f64, speed: f64, pod: &str) -> String {
    let place = format!("position: ({}, 0, 0), velocity: ({}, 0, 0)", GROUND + height, -speed);
    format!(
        r#"(bodies: [
            (name: "World", gm: 3.986004418e14, radius: {GROUND}, atmosphere: (density: 1.225, scale_height: 1e15)),
            (name: "Pod", motion: Craft, parent: "World", {place}, {pod}
        ])"#
    )
}

fn terminal_speed(height: f64, area_per_mass: f64) -> f64 {
    let gravity = EARTH_GM * 1e9 / ((GROUND + height) * (GROUND + height));
    (2.0 * gravity / (1.225 * area_per_mass)).sqrt()
}

/// The values are scipy's.
#[test]
fn a_parachute_slows_its_pod_and_never_throws_it_upward() {
    let game = flown(&stored("parachute"), 3.0);
    let StateVector { position, velocity } = game.between("Pod", "World");
    assert_near(position.x - GROUND, 2973.1086, 1e-4);
    assert_near(velocity.x, -6.736_828, 1e-6);
    assert_eq!(game.times(EventKind::Periapsis), [0.0; 0]);
}

/// Under steady gravity the speed is `u·coth(g·t/u + acoth(v₀/u))` above the terminal speed `u`,
/// and the same with `tanh` below it.
#[test]
fn a_fall_through_even_air_follows_its_closed_form_at_any_speed_and_drag() {
    for speed in [0.0, 3.0, 50.0, 300.0, 2000.0] {
        for area in [0.1, 0.5, 3.0, 20.0, 100.0, 1e4] {
            let mut game = started(&fall(3000.0, speed, &format!("mass: 1, drag_area: {area}),")));
            game.run_to(0.4, 100.0);
            let StateVector { position, velocity } = game.between("Pod", "World");
            let terminal = terminal_speed(position.x - GROUND, area);
            let decay = libm::tanh(0.5 * 1.225 * area * terminal * 0.4);
            let expected = terminal * (speed + terminal * decay) / (terminal + speed * decay);
            assert!(
                (-velocity.x / expected - 1.0).abs() < 1e-5,
                "{speed} m/s, {area} m²: {velocity}"
            );
            assert_eq!(game.troubles(), [""; 0]);
        }
    }
}

#[test]
fn a_feather_falls_a_kilometre_in_few_steps() {
    let mut game = flown(&fall(1000.0, 0.0, "mass: 1, drag_area: 100),"), 2600.0);
    let expected = 1000.0 / terminal_speed(500.0, 100.0);
    assert_near(game.times(EventKind::Impact)[0], expected, 0.05);
    assert!(game.gravity().steps() < 200, "{} steps", game.gravity().steps());
}

#[test]
fn a_light_satellite_comes_down_in_few_steps() {
    let mut game = started(&stored("light_reentry"));
    game.run_to(2e4, 1e6);
    let StateVector { position, velocity } = game.events_of(EventKind::Impact)[0].state();
    // What the ground's turn leaves of gravity, against 1.2 kg/m³ on 1 m² a kilogram.
    let spin = DVec3::Z * (TAU / 86_164.0);
    let weight =
        position * (-398_600.4 / (6378.0 * 6378.0 * 6378.0)) - spin.cross(spin.cross(position));
    let terminal = (2.0 * weight.length() / 1.2e3).sqrt();
    assert_near((velocity - spin.cross(position)).length() / terminal, 1.0, 1e-3);
    assert!(game.gravity().steps() < 4000, "{} steps", game.gravity().steps());
}

#[test]
fn there_is_no_air_under_the_ground() {
    let game = flown(&fall(5.0, 4.0, "mass: 1, drag_area: 1),"), 11.0);
    let (buried, terminal) = (11.0 - game.times(EventKind::Impact)[0], terminal_speed(0.0, 1.0));
    let expected = terminal + 0.5 * 1.225 * terminal * terminal * buried;
    assert_near(game.between("Pod", "World").velocity.x, -expected, 0.02);
}

#[test]
fn the_drag_of_an_attached_part_acts_on_the_whole() {
    let chute = r#"(name: "Chute", motion: Attached, parent: "Pod", mass: 100, drag_area: 600, position: (9, 0, 0)),"#;
    let mut game = flown(&fall(3000.0, 80.0, &format!("mass: 2000), {chute}")), 30.0);
    let falls_at = |game: &Game, area: f64| {
        let StateVector { position, velocity } = game.between("Pod", "World");
        assert_near(-velocity.x / terminal_speed(position.x - GROUND, area / 2100.0), 1.0, 1e-5);
    };
    falls_at(&game, 600.0);
    let chute = game.named("Chute").id();
    game.gravity().send(Edit::SetDragArea(chute, 2400.0));
    game.run_to(40.0, 100.0);
    falls_at(&game, 2400.0);
}

#[test]
fn drag_that_no_step_can_follow_is_taken_away_and_reported() {
    for (mass, is_runaway) in [(1e-9, false), (1e-15, true), (1e-300, true)] {
        let text = fall(500.0, 50.0, &format!("mass: {mass:e}, drag_area: 1),"));
        let mut game = started(&text.replace("atmosphere:", "rotation_period: 86164, atmosphere:"));
        game.run_to(5.0, 1e3);
        assert_eq!(game.troubles().len(), usize::from(is_runaway), "{mass:e} kg");
        assert!(game.gravity().steps() < 2000, "{mass:e} kg: {} steps", game.gravity().steps());
        let height = game.between("Pod", "World").position.length() - GROUND;
        assert_near(height, if is_runaway { 127.5 } else { 500.0 }, 0.1);
    }
}
