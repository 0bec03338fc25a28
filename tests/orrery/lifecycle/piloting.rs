use core::f64::consts::PI;

use super::*;

const AXES: [f64; 2] = [9000.0, 12_000.0];

/// Two ships at their periapsis, at a warp that takes a tick past both apoapses.
fn two_ships() -> (Game, [Entity; 2]) {
    let mut game = Game::new(Units::Km);
    let earth = game.spawn(Body::massive_gm(EARTH_GM));
    let orbit = |axis| Orbit::from_elements(Elements::new(axis, 0.2)).around(earth);
    let ships = AXES.map(|axis| game.spawn((Body::craft(), orbit(axis))));
    game.set_warp(1e6);
    (game, ships)
}

fn assert_pauses_at_apoapses(game: &mut Game, axes: &[f64]) {
    for axis in axes {
        game.frames(3);
        assert!(game.clock().is_paused());
        let half_period = PI * (axis * axis * axis / EARTH_GM).sqrt();
        assert_near(game.gravity().time().as_secs(), half_period, 1e-5);
        game.clock().resume();
    }
    game.frames(3);
    assert!(!game.clock().is_paused());
}

#[test]
fn a_game_can_wait_for_the_events_of_two_ships() {
    let (mut game, [low, high]) = two_ships();
    game.gravity().pause_at_event(high, &[EventKind::Apoapsis]);
    game.gravity().also_pause_at_event(low, &[EventKind::Apoapsis]);
    assert_pauses_at_apoapses(&mut game, &AXES);
}

#[test]
fn a_request_to_pause_is_replaced_or_cancelled_as_asked() {
    for cancels in [false, true] {
        let (mut game, [low, high]) = two_ships();
        game.idle();
        game.gravity().pause_at_event(low, &[EventKind::Apoapsis]);
        if cancels {
            let id = game.get::<BodyId>(low);
            game.gravity().also_pause_at_event(high, &[EventKind::Apoapsis]);
            game.gravity().also_pause_at_event(id, &[]);
        } else {
            game.gravity().pause_at_event(high, &[EventKind::Apoapsis]);
        }
        assert_pauses_at_apoapses(&mut game, &AXES[1..]);
    }
}

/// Defines items, and `FROM_THE_PAGE` as their text.
macro_rules! quoted {
    ($($code:tt)*) => {
        $($code)*
        const FROM_THE_PAGE: &str = stringify!($($code)*);
    };
}

struct Throttle(f64);

quoted! {
    fn steer(throttle: Res<TickInput<Throttle>>, mut gravity: ResMut<OrbitalGravity>) {
        let Some(ship) = gravity.find("Ship").map(|ship| ship.id()) else { return };
        let engine = Thrust::new(5.0, 320.0, Aim::Orbital(DVec3::X));
        for &Throttle(level) in throttle.iter() {
            gravity.set_thrust(ship, (level > 0.0).then_some(engine.throttled(level)));
        }
    }
}

#[test]
fn the_first_game_flies_a_planned_burn_while_its_throttle_is_closed() {
    let code = |text: &str| -> String {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        lines.flat_map(str::split_whitespace).collect()
    };
    assert!(code(include_str!("../../../docs/first-game.md")).contains(&code(FROM_THE_PAGE)));

    let mut game = Game::with(Units::Km, |app| {
        app.add_tick_input::<Throttle>().add_systems(Tick, steer.in_set(TickSystems::Input));
    });
    let (_, ship) = game.earth_and_ship();
    game.world_mut().entity_mut(ship).insert(Body::craft().with_mass(9000.0));
    game.gravity().send(Edit::SetDryMass(ship, 4000.0));
    let [start, length] = [100.0, 60.0].map(WorldTime::from_secs);
    let engine = Thrust::new(5.0, 320.0, Aim::Orbital(DVec3::X));
    game.gravity().plan(ship, Maneuver::burn(start, length, engine));
    game.set_warp(10.0 / 0.016_666);
    for frame in 0..30 {
        let level = if frame == 2 { 1.0 } else { 0.0 };
        game.world_mut().resource_mut::<TickInput<Throttle>>().replace(Throttle(level));
        game.frames(1);
        assert_eq!(game.messages::<Trouble>(), []);
    }
    // Ten seconds by hand and sixty by the plan, at 5,000 N.
    let burnt = 70.0 * 5000.0 / (320.0 * 9.806_65);
    assert_near(game.gravity().body(ship).unwrap().mass(), 9000.0 - burnt, 1e-6);
}
