//! No state and no stream of edits stops world time.

use serde::{Deserialize, Serialize};

use super::*;

/// Equal masses on a spiral, with the governor on.
fn cluster(count: u32) -> (Game, Entity) {
    let mut game = new_game(Units::Dimensionless);
    game.clock().set_governor(true);
    let star = |number: u32| {
        let (sin, cos) = libm::sincos(2.4 * f64::from(number));
        let (reach, height) = (f64::from(number + 1).sqrt(), f64::from(number % 7));
        game.spawn_at(Body::massive(1.0), [reach * cos, reach * sin, height], [0.0; 3])
    };
    let last = Vec::from_iter((0..count).map(star))[0];
    game.set_warp(1.0);
    (game, last)
}

#[test]
fn a_world_whose_steps_are_found_in_the_background_starts_and_goes_on() {
    let (mut game, _) = cluster(2048);
    for _ in 0..20_000 {
        game.frame(STEP);
        if game.gravity().time() > secs(0.1) {
            return;
        }
        std::thread::sleep(core::time::Duration::from_millis(1));
    }
    panic!("time stands at {}", game.gravity().time());
}

#[test]
fn an_edit_to_an_attractor_in_every_frame_does_not_stop_time() {
    let (mut game, star) = cluster(3000);
    let mut times = vec![];
    for _ in 0..12 {
        game.gravity().impulse(star, DVec3::X * 1e-3);
        game.frame(STEP);
        times.push(game.gravity().time());
    }
    assert!(times.array_windows().all(|[before, _, after]| before < after), "{times:?}");
}

#[test]
fn a_moon_on_rails_passes_through_the_parent_that_it_cannot_push_away() {
    let game = flown(&stored("rails_bounce"), 40_000.0);
    let period = TAU * (14_000.0 * 14_000.0 * 14_000.0 / 403_500.4_f64).sqrt();
    let [first, second] = game.times(EventKind::Impact)[..] else { panic!() };
    assert_near(first, 7406.437, 1e-3);
    assert_near(second - first, period, 1e-6);
}

#[test]
fn a_heavy_craft_on_rails_rebounds_from_the_parent_that_it_pushes() {
    let mut game = started(
        r#"(units: Dimensionless, collisions: Bounce(0.5), bodies: [
            (name: "Rock", mass: 1, radius: 1),
            (name: "Ship", motion: Rails, attracts: false, mass: 9, parent: "Rock", position: (2, 0, 0), velocity: (-2, 0, 0)),
        ])"#,
    );
    let ship = game.named("Ship").id();
    game.gravity().pause_at_event(ship, &[EventKind::Impact]);
    game.run_to(9.0, 1e3);
    assert_near(game.between("Ship", "Rock").velocity.x, 0.5 * 5.0_f64.sqrt(), 1e-8);
}

#[test]
fn a_craft_collapses_onto_a_point_mass_that_has_a_force_of_the_games() {
    #[derive(Serialize, Deserialize)]
    struct Nothing;
    impl Force for Nothing {
        const NAME: &str = "nothing";

        fn acceleration(&self, _: &ForceInput) -> DVec3 {
            DVec3::ZERO
        }
    }
    let mut game = new_game(Units::Dimensionless);
    game.add_force::<Nothing>();
    let point = game.spawn(Body::massive(1.0));
    let craft = game.spawn_at(Body::craft(), [1.0, 0.0, 0.0], [0.0; 3]);
    let other = game.spawn((Body::craft(), Orbit::circular(1.0).around(point)));
    game.gravity().set_force(point, &Nothing);
    game.run_to(3.0, 1e3);
    let [trouble] = game.troubles() else { panic!("{:?}", game.troubles()) };
    assert!(
        trouble.contains("fell onto the centre") && trouble.contains("at 1.1107207"),
        "{trouble}"
    );
    assert_eq!(game.body_view(craft).motion(), Motion::Attached);
    assert_at(game.state(other).position, [libm::cos(3.0), libm::sin(3.0), 0.0], 1e-9);
}

#[test]
fn craft_that_go_one_by_one_and_all_at_once_leave_the_same_world() {
    let run = |frames_between: u64| {
        let mut game = new_game(Units::Km);
        let (earth, first) = game.earth_and_ship();
        let ship = |number| {
            game.spawn((
                Body::craft().with_mass(0.1 * f64::from(number)),
                Orbit::circular(7e3 + f64::from(number)).around(earth),
            ))
        };
        let ships: Vec<_> = (1..40).map(ship).collect();
        game.run_to(100.0, 1e4);
        for (number, &ship) in ships.iter().enumerate().rev() {
            let edits =
                [Edit::Despawn(ship), Edit::Attach(ship, first), Edit::PutOnRails(ship, earth)];
            game.gravity().send(edits[number % 3].clone());
            (0..frames_between).for_each(|_| game.frame(core::time::Duration::ZERO));
        }
        game.run_to(5000.0, 1e6);
        let gravity = game.gravity();
        (gravity.bodies().len(), gravity.checksum())
    };
    assert_eq!(run(0).0, 28);
    assert_eq!(run(0), run(1));
}

#[test]
fn a_bulge_does_not_fling_what_falls_through_its_centre() {
    let mut game = started(
        r#"(units: Km, bodies: [
            (name: "Earth", gm: 398600.4, radius: 6378),
            (name: "Moon", gm: 2e4, radius: 200, j2: 0.01, motion: Rails, parent: "Earth", position: (3000, 3000, 4700)),
        ])"#,
    );
    game.run_to(1000.0, 1e6);
    assert!(game.gravity().steps() < 3000, "{} steps", game.gravity().steps());
}

#[test]
fn a_burn_in_orbital_axes_on_a_nearly_vertical_path_takes_long_steps() {
    let mut game = started(
        r#"(units: Km, bodies: [
            (name: "Earth", gm: 398600.4),
            (name: "Ship", motion: Craft, mass: 7000, position: (7000, 0, 0), velocity: (-2, 1e-4, 0),
             maneuvers: [Burn(at: 0, duration: 100, thrust: 0.1, isp: 300, direction: Orbital(0, 1, 0))]),
        ])"#,
    );
    let momentum = |game: &Game| {
        game.named("Ship").state().position.cross(game.named("Ship").state().velocity).length()
    };
    game.run_to(100.0, 1e6);
    // A push along the normal turns the angular momentum, and keeps its size.
    assert_near(momentum(&game), 0.7, 1e-6);
    assert!(game.gravity().steps() < 500, "{} steps", game.gravity().steps());
}
