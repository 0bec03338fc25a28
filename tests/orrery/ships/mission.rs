//! A launch, staging and landing, with all parts together.

use super::*;

/// A hop out of the air and down again by parachute, on a turning planet with hills and a moon.
pub const HOP: &str = r#"(bodies: [
    (name: "Home", gm: 3.5316e12, radius: "600 km", motion: Fixed, rotation_period: "6 h", flattening: 0.003,
     terrain: {"hills": (height: 1500, count: 40)},
     atmosphere: (density: 1.2, scale_height: 5600, top: "20 km", densities: [("8 km", 0.3)])),
    (name: "Moon", gm: 6.5e10, radius: "200 km", motion: Rails, parent: "Home", orbit: (a: "12000 km")),
    (name: "Ship", parent: "Home", site: (latitude: 5, longitude: -74), mass: 800, drag_area: 2, radius: 1,
     feels: Primary, inertia: (800, 6000, 6000), torque: "2 kNm", hold: Horizon(1, 0.2, 0), watches: [Air],
     stages: [(mass: 1500, dry_mass: 600, thrust: "120 kN", isp: 280, isp_in_air: ("1 atm", 240)),
              (mass: 700, dry_mass: 200, thrust: "40 kN", isp: 340)],
     parts: [(name: "chute", dry_mass: 40, at: (1.5, 0, 0), parachute: (area: 300, height: 600))],
     maneuvers: [Fire(at: 1, duration: 100, direction: Body(1, 0, 0))]),
])"#;

const END: f64 = 480.0;

fn story(events: &[OrbitEvent]) -> Vec<(EventKind, WorldTime, StateVector)> {
    events
        .iter()
        .filter(|it| it.name() == "Ship")
        .map(|it| (it.kind(), it.time(), it.state()))
        .collect()
}

#[test]
fn a_launch_staging_and_landing_has_the_same_bits_at_any_warp_and_equals_its_prediction() {
    use EventKind::*;
    for feels in ["Primary", "All"] {
        let text = HOP.replace("feels: Primary", &format!("feels: {feels}"));
        let flights = [1e6, if feels == "All" { 37.0 } else { 1.0 }].map(|warp| {
            let mut game = start_text(&text);
            game.clock().set_governor(true);
            let (mut events, _) = fly_anyhow(&mut game, END, warp);
            events.retain(|event| event.time().as_secs() > 0.0);
            (game.gravity().checksum(), story(&events))
        });
        assert_eq!(flights[0], flights[1]);
        let kinds = Vec::from_iter(
            flights[0].1.iter().map(|event| event.0).filter(|&kind| kind != Periapsis),
        );
        assert_eq!(
            kinds,
            [BurnStart, Liftoff, Staging, AirExit, BurnEnd, Apoapsis, AirEnter, Parachute, Landing]
        );

        let game = start_text(&text);
        let request = Predict::new(WorldTime::from_secs(END));
        let path = game
            .world()
            .resource::<OrbitalGravity>()
            .predict(body(&game, "Ship"), &request)
            .unwrap();
        assert_eq!(story(path.events()), flights[0].1);
        assert_eq!(path.ending(), bevy_orrery::prediction::Ending::Landing);
    }
}

#[test]
fn a_save_at_any_moment_goes_on_with_the_same_bits() {
    let mut straight = start_text(HOP);
    let events = fly(&mut straight, END, 1e6);
    let mut stops = Vec::from_iter(
        events
            .iter()
            .map(|it| it.time())
            .chain((1..60).map(|n| WorldTime::from_secs(f64::from(n * n) / 8.0))),
    );
    stops.sort();
    stops.dedup();
    let mut game = start_text(HOP);
    game.set_warp(1e6);
    for (stop, as_text) in stops.into_iter().zip([true, false].into_iter().cycle()) {
        game.clock().pause_at(stop);
        game.frames(1);
        assert_eq!(game.gravity().time(), stop);
        game = reopened(game, as_text);
    }
    fly(&mut game, END, 1e6);
    assert_eq!(game.gravity().checksum(), straight.gravity().checksum());
}

#[test]
fn a_flight_by_hand_plays_back_without_drift() {
    let mut game = start_text(&HOP.replace("Fire(at: 1,", "Fire(at: 900,"));
    ReplayCommand::Record(default()).run(game.world_mut()).unwrap();
    order(&mut game, |gravity, ship| gravity.set_throttle(ship, 0.9));
    fly(&mut game, 8.0, 60.0);
    order(&mut game, |gravity, ship| {
        gravity.set_steering(ship, Steering::new(DVec3::Z * 0.1, DVec3::ZERO))
    });
    fly(&mut game, 10.0, 60.0);
    order(&mut game, |gravity, ship| {
        gravity.set_steering(ship, Steering::NONE);
        gravity.set_hold(ship, Hold::SURFACE_PROGRADE);
        gravity.drop_stage(ship);
    });
    fly(&mut game, 200.0, 600.0);
    let recording = Recording::capture(game.world_mut()).unwrap();
    let recording = Recording::from_bytes(&recording.to_bytes()).unwrap();
    assert_eq!(recording.verify(|_| {}), Ok(None));
}
