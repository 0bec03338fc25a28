//! Rigid joints.

use super::*;

const PAIR: &str = r#"(bodies: [
    (name: "Station", motion: Craft, mass: 8000, inertia: (4e4, 9e4, 7e4), spin: (0.01, 0, 0.02), pole: (1, 2, 3),
     velocity: (0.1, 0, 0)),
    (name: "Ship", motion: Craft, mass: 2000, inertia: (1e3, 5e3, 5e3), spin: (0, 0.05, 0),
     position: (7, 3, -1), velocity: (-0.3, 0.1, 0.2)),
])"#;

/// The sums of mass times position, of momentum, and of angular momentum about the origin.
fn totals(game: &Game) -> [DVec3; 3] {
    ["Station", "Ship"].map(|name| body(game, name)).into_iter().fold(
        [DVec3::ZERO; 3],
        |sum, it| {
            let (StateVector { position, velocity }, turn) =
                (it.state(), DMat3::from_quat(it.orientation()));
            let own = turn * (it.inertia().unwrap().moments() * (turn.transpose() * it.spin()));
            [
                sum[0] + position * it.mass(),
                sum[1] + velocity * it.mass(),
                sum[2] + own + position.cross(velocity) * it.mass(),
            ]
        },
    )
}

#[test]
fn docking_and_undocking_keep_both_momenta_and_the_pair_tumbles_as_one() {
    let mut game = start_text(PAIR);
    let ([centre, momentum, angular], station) = (totals(&game), body(&game, "Station").id());
    let check = |game: &Game, seconds: f64| {
        let found = totals(game);
        assert_at(found[0], centre + momentum * seconds, 1e-6);
        assert_at(found[1], momentum, 1e-9);
        assert_at(found[2], angular, 1e-6);
    };
    let seat = |game: &Game| {
        let station = body(game, "Station");
        station.orientation().conjugate()
            * body(game, "Ship").relative_to(station).unwrap().position
    };
    let before = seat(&game);
    order(&mut game, |gravity, ship| gravity.dock(ship, station));
    check(&game, 0.0);
    assert_at(body(&game, "Station").state().position, DVec3::ZERO, 1e-12);
    assert_eq!(
        Vec::from_iter(body(&game, "Ship").docked().map(BodyView::name)),
        ["Station", "Ship"]
    );
    fly(&mut game, 3000.0, 1e5);
    check(&game, 3000.0);
    assert_at(seat(&game), before, 1e-10);
    assert!(game.gravity().steps() < 10);
    order(&mut game, |gravity, ship| gravity.undock(ship));
    fly(&mut game, 3100.0, 1e5);
    check(&game, 3100.0);
    assert_eq!(body(&game, "Ship").motion(), Motion::Craft);
}

fn tug_and_barge(more: &str) -> Game {
    start_text(&format!(
        r#"(bodies: [
        (name: "Barge", mass: 5000, stages: [(1500, 500, 2e3, 400)], {more}),
        (name: "Ship", parent: "Barge", motion: Attached, joined: true, position: (-6, 0, 0), mass: 500,
         stages: [(3000, 1000, 1e4, 300)]),
    ])"#
    ))
}

#[test]
fn the_engine_of_either_pushes_the_pair() {
    for (name, fuel, isp) in [("Ship", 2000.0, 300.0), ("Barge", 1000.0, 400.0)] {
        let mut game = tug_and_barge("");
        let speed = isp * G0 * libm::log(10_000.0 / (10_000.0 - fuel));
        assert_near(body(&game, name).delta_v(), speed, 1e-9);
        let id = body(&game, name).id();
        game.gravity().set_throttle(id, 1.0);
        fly(&mut game, 3000.0, 1e5);
        assert_at(body(&game, "Barge").state().velocity, [speed, 0.0, 0.0], 1e-8);
        assert_at(relative(&mut game, "Ship", "Barge").position, [-6.0, 0.0, 0.0], 1e-9);
    }
}

#[test]
fn a_plain_burn_an_impulse_and_a_hold_of_the_docked_craft_act_on_the_pair() {
    let mut game = tug_and_barge("");
    let thrust = Thrust::new(1e3, f64::INFINITY, Aim::Inertial(DVec3::Y));
    order(&mut game, |gravity, ship| {
        gravity.impulse(ship, DVec3::Z);
        gravity.set_thrust(ship, thrust);
    });
    fly(&mut game, 50.0, 1e3);
    assert_at(body(&game, "Barge").state().velocity, [0.0, 5.0, 1.0], 1e-12);
    order(&mut game, |gravity, ship| gravity.set_hold(ship, Hold::Fixed(DVec3::Z)));
    assert_at(relative(&mut game, "Ship", "Barge").position, [0.0, 0.0, -6.0], 1e-9);
    assert_eq!(body(&game, "Ship").whole_mass(), 10_000.0);
}

#[test]
fn a_loosely_attached_vessel_leaves_when_its_engine_starts() {
    let mut game = tug_and_barge("");
    let barge = body(&game, "Barge").id();
    order(&mut game, |gravity, ship| {
        gravity.send(Edit::Attach(ship, barge));
        gravity.set_throttle(ship, 1.0);
    });
    fly(&mut game, 10.0, 1e3);
    assert_eq!(body(&game, "Barge").state().velocity, DVec3::ZERO);
    assert!(body(&game, "Ship").state().velocity.x > 20.0);
}
