//! The top and the layers of air, parachutes, wings, and engines in air.

use serde::{Deserialize, Serialize};

use super::*;

const AIR: &str = "atmosphere: (density: 1.2, scale_height: 5600, top: 70000)";
const LAYERED: &str = "atmosphere: (density: 1.2, scale_height: 4000, top: 70000, densities: [(10000, 0.4), (25000, 0.02)])";

fn height(position: DVec3) -> f64 {
    position.length() - RADIUS
}

fn layered(height: f64) -> f64 {
    match height {
        ..1e4 => 1.2 * libm::pow(0.4 / 1.2, height / 1e4),
        ..2.5e4 => 0.4 * libm::pow(0.05, (height - 1e4) / 1.5e4),
        ..7e4 => 0.02 * libm::exp((2.5e4 - height) / 4000.0),
        _ => 0.0,
    }
}

#[test]
fn a_parachute_opens_at_its_height_and_brings_its_craft_down_at_terminal_speed() {
    let planet = format!(r#"{AIR}, terrain: {{"hills": (height: 1500, count: 30)}}"#);
    let ship = r#"(name: "Ship", parent: "Home", position: (612000, 0, 0), mass: 950, drag_area: 2, feels: Primary,
        parts: [(name: "chute", dry_mass: 50, parachute: (area: 398, height: 2000))])"#;
    let mut game = start_text(&home(&planet, ship));
    let events = fly(&mut game, 600.0, 1e6);
    let find = |kind| events.iter().find(|event| event.kind() == kind).unwrap();
    let ground = body(&game, "Home").ground_height(Site::default());
    assert_near(height(find(EventKind::Parachute).state().position), ground + 2000.0, 1e-4);

    let (density, weight) =
        (1.2 * libm::exp(-ground / 5600.0), gravity_at(DVec3::X * (RADIUS + ground)).length());
    let terminal = (2.0 * 1000.0 * weight / (density * 400.0)).sqrt();
    // The air thickens as it sinks, so it lags a little behind its terminal speed.
    let lag = terminal * terminal / (4.0 * weight) * (1.0 / 5600.0 - 2.0 / RADIUS);
    assert_near(find(EventKind::Landing).ground_velocity().length() / terminal, 1.0 + lag, 1e-6);
    assert!(!body(&game, "Ship").vessel().parts()[0].parachute().unwrap().is_open());
}

#[test]
fn an_entry_through_layers_follows_an_independent_integration_and_reports_the_top() {
    for feels in ["All", "Primary"] {
        let ship = format!(
            r#"(name: "Ship", parent: "Home", position: (680000, 0, 0), velocity: (-300, 2100, 100), mass: 1000,
            drag_area: 1.5, feels: {feels}, watches: [Air])"#
        );
        let mut game = start_text(&home(&format!("rotation_period: 21600, {LAYERED}"), &ship));
        let expected = follow(relative(&mut game, "Ship", "Home"), 250.0, 250_000, |_, it| {
            let wind = DVec3::Z.cross(it.position) * (TAU / 21_600.0) - it.velocity;
            gravity_at(it.position)
                + wind * (wind.length() * 0.5 * layered(height(it.position)) * 1.5 / 1000.0)
        });
        let events = fly(&mut game, 250.0, 1e5);
        assert!(height(expected.position) < 1e4);
        assert_at(relative(&mut game, "Ship", "Home").position, expected.position, 1e-3);
        let entries =
            Vec::from_iter(events.iter().filter(|event| event.kind() == EventKind::AirEnter));
        assert_eq!(entries.len(), 1);
        assert_near(height(entries[0].state().position), 7e4, 1e-6);
    }
}

#[test]
fn above_the_top_there_is_no_drag_and_each_dip_is_felt_whoever_watches() {
    let fly_with = |orbit: &str, more: &str| {
        let mut game = start_text(&home(
            AIR,
            &format!(
                r#"(name: "Ship", parent: "Home", orbit: ({orbit}), mass: 1000, feels: Primary, {more})"#
            ),
        ));
        let events = fly(&mut game, 1.2e4, 1e6);
        (relative(&mut game, "Ship", "Home"), game.gravity().steps(), events)
    };
    let (dragged, plain) = (fly_with("a: 671000", "drag_area: 50"), fly_with("a: 671000", ""));
    assert_eq!((dragged.0, dragged.1), (plain.0, plain.1));

    let orbit = "q: 660000, e: 0.2, true_anomaly: 180";
    let (watched, unwatched) =
        (fly_with(orbit, "drag_area: 1, watches: [Air]"), fly_with(orbit, "drag_area: 1"));
    assert_eq!(watched.0, unwatched.0);
    assert!(watched.0.position.distance(fly_with(orbit, "").0.position) > 1e4);
    let counts = [EventKind::AirEnter, EventKind::AirExit, EventKind::Periapsis]
        .map(|kind| times(&watched.2, kind).len());
    assert_eq!(counts, [5; 3]);
    assert!(times(&unwatched.2, EventKind::AirEnter).is_empty());
}

#[test]
fn pressure_is_the_weight_of_the_air_above_and_takes_thrust_from_an_engine() {
    let ship = r#"(name: "Ship", parent: "Home", site: (0, 0, 3000), mass: 1000, throttle: 1,
        stages: [(mass: 4000, dry_mass: 1000, thrust: 1e5, isp: 300, isp_in_air: ("1 atm", 240))])"#;
    let mut game = start_text(&home(LAYERED, ship));
    let column =
        |from: f64| integrate([0.0], 7e4 - from, 7000, |up, _| [layered(from + up)])[0] * 9.81;
    assert_near(body(&game, "Ship").readings().unwrap().pressure / column(3000.0), 1.0, 1e-6);

    let mut game2 = start_text(&home(AIR, ship));
    let expected = follow(relative(&mut game, "Ship", "Home"), 60.0, 6000, |time, it| {
        let pressure = 1.2 * libm::exp(-height(it.position) / 5600.0) * 9.81 * 5600.0;
        gravity_at(it.position)
            + DVec3::X
                * (1e5 * (1.0 - 0.2 * pressure / 101_325.0) / (5000.0 - time * 1e5 / (300.0 * G0)))
    });
    fly(&mut game2, 60.0, 1e3);
    assert_at(relative(&mut game2, "Ship", "Home").position, expected.position, 1e-6);
}

#[test]
fn a_wing_lifts_a_glider_as_an_independent_integration_says() {
    let ship = r#"(name: "Ship", parent: "Home", position: (603000, 0, 0), velocity: (0, 60, 0), mass: 380, drag_area: 0.3,
        meridian: 90, parts: [(name: "wing", dry_mass: 20, wing: (area: 70, normal: (0.05, 1, 0)))])"#;
    let mut game = start_text(&home(AIR, ship));
    let normal = DVec3::new(-1.0, 0.05, 0.0).normalize();
    let expected = follow(relative(&mut game, "Ship", "Home"), 60.0, 30_000, |_, it| {
        let flux = 0.6 * libm::exp(-height(it.position) / 5600.0) * it.velocity.length() / 400.0;
        gravity_at(it.position)
            - (it.velocity * 0.3 + normal * (70.0 * normal.dot(it.velocity))) * flux
    });
    fly(&mut game, 60.0, 1e3);
    assert!(height(expected.position) > 2500.0);
    assert_at(relative(&mut game, "Ship", "Home").position, expected.position, 1e-4);
}

/// The library's own drag, as a game would write it.
#[derive(Serialize, Deserialize)]
struct OwnDrag(f64);

impl Force for OwnDrag {
    const NAME: &str = "own_drag";

    fn acceleration(&self, body: &ForceInput) -> DVec3 {
        let primary = body.primary.unwrap();
        assert_eq!((primary.radius, primary.gm), (RADIUS, GM));
        let wind = primary.spin.cross(body.relative.position) - body.relative.velocity;
        wind * (0.5 * primary.density * wind.length() * self.0 / body.mass)
    }
}

#[test]
fn a_games_force_sees_the_size_the_spin_and_the_air_of_its_primary() {
    let ends = ["drag_area: 2", r#"forces: {"own_drag": (2.0)}"#].map(|drag| {
        let ship = format!(r#"(name: "Ship", parent: "Home", position: (630000, 0, 0), velocity: (0, 900, 0), mass: 1000, feels: Primary, {drag})"#);
        let mut game = Game::with(Units::Si, |app| _ = app.add_force::<OwnDrag>());
        Scenario::from_ron(&home(&format!("rotation_period: 21600, {AIR}"), &ship)).unwrap().load(game.world_mut()).unwrap();
        fly(&mut game, 100.0, 1e3);
        relative(&mut game, "Ship", "Home").position
    });
    assert_at(ends[0], ends[1], 1e-3);
}
