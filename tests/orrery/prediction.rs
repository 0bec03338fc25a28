//! Predictions, against the flights that follow them.

use core::{f64::consts::TAU, time::Duration};
use std::sync::Mutex;

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{
    prediction::{Ending, PredictError},
    prelude::*,
};

use crate::{
    game::{EARTH_GM, Game, STEP, assert_at, assert_near},
    scene::METRES,
};

/// The seconds in an orbit of Earth with a semi-major axis of 7,000 km.
const PERIOD: f64 = 5_828.516_638;
const ENGINE: Thrust = Thrust::new(2.0, 320.0, Aim::Orbital(DVec3::X));

fn secs(seconds: f64) -> WorldTime {
    WorldTime::from_secs(seconds)
}

fn ahead(seconds: f64) -> Predict {
    Predict::new(secs(seconds))
}

fn kinds(path: &Prediction) -> Vec<EventKind> {
    path.events().iter().map(OrbitEvent::kind).collect()
}

fn maneuvers() -> [Maneuver; 2] {
    [
        Maneuver::burn(secs(2000.0), secs(60.0), ENGINE),
        Maneuver::impulse(secs(9000.0), Aim::Orbital(DVec3::new(0.01, 0.02, 0.0))),
    ]
}

/// A ship on its way past the Moon among other craft, in the middle of their steps.
fn voyage() -> (Game, Entity) {
    let mut game = Game::new(Units::Km);
    let earth = game.spawn((Body::massive_gm(EARTH_GM), Radius(6378.0)));
    let around = |radius| Orbit::circular(radius).around(earth);
    game.spawn((Body::craft(), around(7000.0)));
    let moon = game.spawn((Body::massive_gm(4902.8), Radius(1737.0), around(384_400.0)));
    let start = Orbit::from_state(DVec3::new(-8e4, 6e3, 900.0), DVec3::X).around(moon);
    let ship = game.spawn((Body::craft().with_mass(1000.0), start));
    game.spawn((Body::craft(), around(9000.0)));
    game.run_to(777.0, 1e4);
    (game, ship)
}

fn low_orbit() -> (Game, Entity) {
    let mut game = Game::new(Units::Km);
    let (_, ship) = game.earth_and_ship();
    game.insert(ship, Body::craft().with_mass(1000.0));
    game.run_to(10.0, 1e3);
    game.set_warp(1.0);
    (game, ship)
}

impl Game {
    /// Flies the whole path, and compares each of its points and events.
    #[track_caller]
    fn assert_flies(&mut self, ship: Entity, path: &Prediction) {
        let mut events = Vec::new();
        self.messages::<OrbitEvent>();
        self.set_warp(1e6);
        for point in path.points() {
            self.clock().pause_at(point.time);
            while self.clock().world_time() < point.time {
                self.clock().resume();
                self.frame(STEP);
                events.extend(self.messages::<OrbitEvent>());
            }
            let gravity = self.gravity();
            let body = gravity.body(ship).unwrap();
            let state = path.frame().map_or(body.state(), |frame| body.relative_to(frame).unwrap());
            assert_eq!((gravity.time(), state, body.mass()), (point.time, point.state, point.mass));
        }
        events.retain(|event| event.entity() == ship);
        assert_eq!(events, path.events());
    }

    /// Runs frames without ticks until this holds.
    #[track_caller]
    fn wait_until(&mut self, holds: impl Fn(&World) -> bool) {
        for _ in 0..20_000 {
            self.idle();
            if holds(self.world()) {
                return;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        panic!("the prediction never came");
    }

    /// Waits until the ship's prediction is the one of this moment.
    #[track_caller]
    pub fn renewed(&mut self, ship: Entity) -> Prediction {
        self.frame(Duration::ZERO);
        let request = self.get::<Predict>(ship);
        let path = self.gravity().predict(ship, &request).unwrap();
        self.wait_until(|world| world.get(ship) == Some(&path));
        path
    }
}

#[test]
fn a_flyby_with_planned_burns_is_flown_as_predicted() {
    let (mut game, ship) = voyage();
    game.gravity().send(Edit::SetPlan(ship, maneuvers().into()));
    game.frame(Duration::ZERO);
    let path = game.gravity().predict(ship, &ahead(2e5)).unwrap();
    use EventKind::*;
    let story: Vec<_> = kinds(&path).into_iter().filter(|&kind| kind != Apoapsis).collect();
    assert!(story.windows(3).any(|part| part == [SoiEnter, Periapsis, SoiExit]), "{story:?}");
    assert!([BurnStart, BurnEnd, Impulse].iter().all(|kind| story.contains(kind)));
    assert_eq!((path.ending(), path.end()), (Ending::Horizon, secs(200_777.0)));
    game.assert_flies(ship, &path);
}

#[test]
fn a_held_throttle_is_flown_as_predicted_until_the_fuel_is_gone() {
    let (mut game, ship) = low_orbit();
    game.gravity().send(Edit::SetDryMass(ship, 800.0));
    game.gravity().set_thrust(ship, ENGINE);
    game.run_to(50.0, 1e3);
    let path = game.gravity().predict(ship, &ahead(9e3).with_frame(PathFrame::World)).unwrap();
    let end = path.events().iter().find(|event| event.kind() == EventKind::BurnEnd).unwrap();
    assert_near(end.time().as_secs(), 10.0 + 200.0 * 320.0 * 9.806_65e-3 / 2.0, 1e-9);
    game.assert_flies(ship, &path);
}

#[test]
fn coasting_is_what_releasing_the_throttle_gives() {
    let (mut game, ship) = low_orbit();
    game.gravity().set_thrust(ship, ENGINE);
    game.insert(ship, ahead(9e3).with_coasting(true));
    game.renewed(ship);
    game.run_to(50.0, 1e3);
    let path = game.renewed(ship);
    game.gravity().set_thrust(ship, None);
    game.frame(Duration::ZERO);
    game.assert_flies(ship, &path);
}

#[test]
fn trial_manoeuvres_equal_the_same_ones_planned() {
    let (mut game, ship) = voyage();
    let trial = game.gravity().predict(ship, &ahead(2e5).with_trial(maneuvers())).unwrap();
    assert_ne!(game.gravity().predict(ship, &ahead(2e5)).unwrap(), trial);
    for maneuver in maneuvers() {
        game.gravity().plan(ship, maneuver);
    }
    game.frame(Duration::ZERO);
    assert_eq!(game.gravity().predict(ship, &ahead(2e5)).unwrap(), trial);
}

#[test]
fn predicting_changes_no_bit_of_the_run() {
    let run = |predicts: bool| {
        let (mut game, ship) = voyage();
        for n in (1..=10).map(f64::from) {
            game.run_to(n * 1500.0 * n, 1e5);
            if predicts {
                game.insert(ship, ahead(1e5 + n).with_trial(maneuvers()));
                game.renewed(ship);
            }
        }
        let steps = game.gravity().steps();
        (game.gravity().checksum(), steps)
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn craft_that_are_docked_or_watched_or_in_the_way_count() {
    let (mut game, ship) = low_orbit();
    let earth = game.gravity().find("Earth").unwrap().entity();
    let beside = |x, speed| Orbit::from_state(DVec3::X * x, DVec3::X * speed).around(ship);
    let cargo = Body::craft().with_mass(500.0).with_motion(Motion::Attached);
    game.spawn((cargo, beside(0.01, 0.0)));
    let target = game.spawn((Body::craft(), Orbit::circular(9000.0).around(earth)));
    game.gravity().send(Edit::Watch(ship, Watch::Approach(target)));
    game.gravity().send(Edit::SetPlan(ship, maneuvers().into()));
    game.run_to(20.0, 1e3);
    let path = game.gravity().predict(ship, &ahead(3e4)).unwrap();
    assert!(kinds(&path).contains(&EventKind::ClosestApproach));
    game.assert_flies(ship, &path);

    let rock = game.spawn((Body::craft().with_mass(1e4), Radius(1.0), beside(10.0, -1.0)));
    game.frame(Duration::ZERO);
    let path = game.gravity().predict(ship, &ahead(3e4)).unwrap();
    assert_eq!(path.events().last().unwrap().other_entity(), Some(rock));
    game.assert_flies(ship, &path);
}

#[test]
fn a_path_ends_at_an_impact_under_every_rule() {
    for rule in [CollisionRule::Report, CollisionRule::Merge, CollisionRule::Bounce(0.5)] {
        let mut game = Game::new(Units::Km);
        game.spawn((Body::massive_gm(EARTH_GM), Radius(6378.0)));
        let ship = game.spawn_at(Body::craft(), [20_000.0, 0.0, 0.0], [0.0; 3]);
        game.gravity().set_collisions(rule);
        game.frame(Duration::ZERO);
        let path = game.gravity().predict(ship, &ahead(1e6)).unwrap();
        let last = path.points().last().unwrap();
        assert_eq!(path.ending(), Ending::Impact);
        assert_near(last.time.as_secs(), 4551.409, 1e-3);
        assert_at(last.state.position, [6378.0, 0.0, 0.0], 1e-6);
        assert_at(last.state.velocity, [-9.226_714, 0.0, 0.0], 1e-6);
    }
}

#[test]
fn points_are_two_degrees_apart_and_the_curve_between_them_is_the_orbit() {
    let (mut game, ship) = low_orbit();
    let path = game.gravity().predict(ship, &ahead(1e6).with_orbits(2.0)).unwrap();
    assert_eq!(path.ending(), Ending::Orbits);
    assert_near((path.end() - path.start()).as_secs() / PERIOD, 2.0, 0.01);
    for pair in path.points().windows(2) {
        assert!((pair[1].time - pair[0].time).as_secs() / PERIOD * 360.0 < 2.7);
        let time = (pair[0].time.as_secs() + pair[1].time.as_secs()) / 2.0;
        let (sin, cos) = libm::sincos(TAU * time / PERIOD);
        assert_at(path.at(secs(time)).unwrap().state.position, [7e3 * cos, 7e3 * sin, 0.0], 1e-4);
    }
    assert_eq!((path.at(secs(9.0)), path.at(secs(1e5))), (None, None));
}

#[test]
fn any_horizon_takes_bounded_work_and_memory() {
    let (mut game, ship) = low_orbit();
    let forever = Predict::new(WorldTime::MAX);
    let path = game.gravity().predict(ship, &forever).unwrap();
    assert!(path.ending() == Ending::Limit && path.points().len() <= 16_384);
    // Relative to itself it leaves next to no points, so only the work ends it.
    let path = game.gravity().predict(ship, &forever.with_frame(PathFrame::Body(ship))).unwrap();
    assert!(path.ending() == Ending::Limit && path.points().len() < 16_000);
}

#[test]
fn a_prediction_is_renewed_only_when_it_is_stale() {
    let (mut game, ship) = low_orbit();
    let saved = Snapshot::capture(game.world_mut()).unwrap();
    game.insert(ship, ahead(8000.0));
    let first = game.renewed(ship);
    for _ in 0..50 {
        game.insert(ship, ahead(8000.0));
        game.frames(1);
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(game.get::<Prediction>(ship), first);

    game.run_to(1010.0, 1e4);
    assert_eq!(game.renewed(ship).end(), secs(9010.0));
    game.gravity().impulse(ship, DVec3::Z);
    game.renewed(ship);
    game.insert(ship, ahead(5e4).with_trial(maneuvers()));
    assert!(kinds(&game.renewed(ship)).contains(&EventKind::BurnStart));
    game.run_to(2100.0, 1e4);
    assert!(!kinds(&game.renewed(ship)).contains(&EventKind::BurnStart));

    saved.restore(game.world_mut()).unwrap();
    let ship = game.gravity().find("Ship").unwrap().entity();
    game.insert(ship, ahead(5e4).with_trial(maneuvers()));
    assert_eq!(game.renewed(ship).start(), secs(10.0));
    game.world_mut().entity_mut(ship).remove::<Predict>();
    game.frames(1);
    assert!(game.world().get::<Prediction>(ship).is_none());
}

#[test]
fn ticks_go_on_while_a_prediction_is_stuck() {
    static GATE: Mutex<()> = Mutex::new(());
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Gate;
    impl Force for Gate {
        const NAME: &str = "gate";

        fn acceleration(&self, body: &ForceInput) -> DVec3 {
            drop((body.time > secs(5000.0)).then(|| GATE.lock()));
            DVec3::ZERO
        }
    }
    let (mut game, ship) = low_orbit();
    game.add_force::<Gate>();
    game.gravity().set_force(ship, &Gate);
    game.insert(ship, ahead(8000.0));
    let (shut, tick) = (GATE.lock(), game.clock().tick());
    game.frames(20);
    assert_eq!(game.clock().tick(), tick + 20);
    assert!(game.world().get::<Prediction>(ship).is_none());
    drop(shut);
    game.wait_until(|world| world.get::<Prediction>(ship).is_some());
}

#[test]
fn a_bad_request_gives_an_error_until_it_is_mended() {
    let (mut game, ship) = low_orbit();
    let stranger = game.spawn(());
    assert_eq!(game.gravity().predict(stranger, &ahead(1.0)), Err(PredictError::NotABody));
    assert_eq!(game.gravity().predict(ship, &ahead(-1.0)), Err(PredictError::Horizon(secs(-1.0))));
    let none = ahead(1.0).with_orbits(0.0);
    assert_eq!(game.gravity().predict(ship, &none), Err(PredictError::Orbits(0.0)));

    let wild = Maneuver::impulse(secs(50.0), Aim::Inertial(DVec3::NAN));
    game.insert(ship, ahead(100.0).with_trial([wild]));
    game.wait_until(|world| matches!(world.get(ship), Some(PredictError::Trial(0, _))));
    game.insert(ship, ahead(100.0));
    game.renewed(ship);
    assert!(game.world().get::<PredictError>(ship).is_none());
}

#[test]
fn the_line_leaves_the_craft_along_its_velocity_at_neptune() {
    let mut game = Game::scene(100.0, METRES);
    let (_, neptune) = game.sun_and_neptune();
    let ship = game.spawn((Body::craft(), Orbit::circular(3e4).around(neptune), ahead(1e4)));
    game.view().set_focus(ship);
    game.renewed(ship);
    for _ in 0..100 {
        game.frame(STEP.mul_f64(0.7));
        let line = game.get::<PredictionLine>(ship);
        assert_eq!(line.points()[0].as_dvec3(), game.drawn(ship));
        let rate = (6_836_527.1_f64 / 27e12).sqrt();
        let (sin, cos) = libm::sincos(rate * game.clock().display_time().as_secs());
        let centre = DVec3::new(cos, 0.0, -sin) * -3e7;
        // In metres: the first 10 km are on the circle.
        let near: Vec<_> = line.points().iter().take_while(|at| at.length() < 1e4).collect();
        assert!(near.len() > 5 && near[1].length() < 100.0);
        near.iter().for_each(|at| assert_near(at.as_dvec3().distance(centre), 3e7, 0.02));
    }
}

#[test]
fn the_line_is_the_ellipse_with_its_apsides_marked_even_inside_a_long_tick() {
    let mut game = Game::scene(0.3 * PERIOD / STEP.as_secs_f64(), 1.0);
    let earth = game.spawn(Body::massive_gm(EARTH_GM));
    let orbit = Orbit::from_elements(Elements::new(7000.0, 0.6)).around(earth);
    let ship = game.spawn((Body::craft(), orbit, ahead(PERIOD)));
    game.frames(1);
    game.frame(STEP.mul_f64(1.1));
    let path = game.renewed(ship);
    assert!((path.start() - game.clock().display_time()).as_secs() > 0.2 * PERIOD);
    let line = game.get::<PredictionLine>(ship);
    assert_eq!(line.points()[0].as_dvec3(), game.drawn(ship));
    for ends in line.points().windows(2) {
        let middle = ends[0].midpoint(ends[1]).as_dvec3();
        assert_near(middle.length() + middle.distance(DVec3::X * -8400.0), 14_000.0, 10.0);
    }
    let [(low, periapsis), (high, _)] = line.marks() else { panic!("{:?}", line.marks()) };
    assert_eq!(periapsis.kind(), EventKind::Periapsis);
    assert_at(low.as_dvec3(), [2800.0, 0.0, 0.0], 0.01);
    assert_at(high.as_dvec3(), [-11_200.0, 0.0, 0.0], 0.01);
}
