//! Systems, rails with their own pace and many stars, as a game and a scenario file use them.

use core::time::Duration;

use bevy::{ecs::system::RunSystemOnce, math::DVec3, prelude::*};
use bevy_orrery::{
    gravity::{BodyView, SystemKind},
    prediction::Ending,
    prelude::*,
    scenario::{ScenarioOptions, ScenarioText},
    scene::{BodySpace, RelativePosition},
};

use crate::game::{AU_KM, Game, SUN_GM, assert_at, assert_near};
use crate::scenario::{entity, relative, start_text};
use crate::scene::METRES;

const DAY: f64 = 86_400.0;
const YEAR: f64 = 365.25 * DAY;
const LIGHT_YEAR: f64 = 9.460_730_472_580_8e12;

/// Two stars four light years apart. The far one's planet has a moon, and that has a station.
const STARS: &str = r#"(units: Km, bodies: [
    (name: "Sun", gm: 1.327e11, radius: 695700),
    (name: "Earth", gm: 398600, radius: 6378, parent: "Sun", orbit: (a: "1 au")),
    (name: "Jupiter", gm: 1.267e8, radius: 71492, parent: "Sun", system: Nested,
     orbit: (a: "5.2 au", true_anomaly: 90)),
    (name: "Callisto", gm: 7179, radius: 2410, parent: "Jupiter", orbit: (a: 1882700)),
    (name: "Star", gm: 1.1e11, radius: 6e5, position: (3.78429218903232e13, 0, 0)),
    (name: "Planet", gm: 4e5, radius: 6000, parent: "Star", orbit: (a: "1 au")),
    (name: "Moon", gm: 5000, radius: 1700, parent: "Planet", orbit: (a: 4e5)),
])"#;

fn secs(seconds: f64) -> WorldTime {
    WorldTime::from_secs(seconds)
}

fn head(game: &mut Game, name: &str) -> Option<String> {
    game.gravity().find(name)?.system().map(|head| head.name().into())
}

fn add_ship(game: &mut Game, name: &'static str, parent: &str, orbit: Orbit) -> Entity {
    let orbit = orbit.around(entity(game, parent));
    let ship = game.spawn((Name::new(name), Body::craft().with_mass(1e3), orbit));
    game.frame(Duration::ZERO);
    ship
}

#[test]
fn systems_keep_their_bits_at_any_warp_and_through_a_save_and_a_seek() {
    let run = |warp: f64, is_interrupted: bool| {
        let mut game = start_text(STARS);
        add_ship(&mut game, "Ship", "Callisto", Orbit::circular(9000.0));
        ReplayCommand::Record(default()).run(game.world_mut()).unwrap();
        game.run_to(9.0 * DAY, warp);
        let planet = entity(&mut game, "Planet");
        game.gravity().send(Edit::SetSystem(planet, Some(SystemKind::Isolated)));
        game.run_to(20.0 * DAY, warp);
        if is_interrupted {
            let last = game.clock().tick();
            for command in [ReplayCommand::Seek(3), ReplayCommand::Seek(last)] {
                command.run(game.world_mut()).unwrap();
            }
            assert!(game.world().resource::<Replay>().first_drift().is_none());
            let bytes = Snapshot::capture(game.world_mut()).unwrap().to_bytes();
            game = Game::new(Units::Si);
            Snapshot::from_bytes(&bytes).unwrap().restore(game.world_mut()).unwrap();
        }
        game.run_to(40.0 * DAY, warp);
        let heads = ["Ship", "Earth", "Moon"].map(|name| head(&mut game, name).unwrap());
        assert_eq!(heads, ["Jupiter", "Sun", "Planet"]);
        game.gravity().checksum()
    };
    let plain = run(1e8, false);
    assert_eq!([run(3e6, false), run(7e6, true)], [plain; 2]);
}

#[test]
fn a_ship_cruises_for_forty_years_to_a_moon_of_another_star_as_predicted() {
    let (mut game, speed) = (start_text(STARS), 0.1 * LIGHT_YEAR / YEAR);
    game.run_to(40.0 * YEAR, 1e10);
    let target = relative(&mut game, "Moon", "Sun").position + DVec3::Z * 9000.0;

    let mut game = start_text(STARS);
    let start = DVec3::Z * 3.0 * AU_KM;
    let mut velocity = (target - start) / (40.0 * YEAR);
    assert_near(velocity.length() / speed, 1.0, 1e-3);
    let (sun, moon) = (entity(&mut game, "Sun"), entity(&mut game, "Moon"));
    let ship = add_ship(&mut game, "Ship", "Sun", Orbit::from_state(start, velocity));
    // The stars bend the path, so it is aimed by trial, as a player would.
    let request = Predict::new(secs(40.0 * YEAR)).with_frame(PathFrame::Body(moon));
    let aim = |_| {
        let path = game.gravity().predict(ship, &request).unwrap();
        assert_eq!(path.ending(), Ending::Horizon);
        let miss = path.points().last().unwrap().state.position - DVec3::Z * 9000.0;
        velocity -= miss / (40.0 * YEAR);
        game.insert(ship, Orbit::from_state(start, velocity).around(sun));
        game.frame(Duration::ZERO);
    };
    (0..2).for_each(aim);
    let path = game.gravity().predict(ship, &request).unwrap();

    game.run_to(40.0 * YEAR, 1e10);
    let arrival = game.relative(ship, moon);
    assert_eq!(path.points().last().unwrap().state, arrival);
    assert_at(arrival.position, [0.0, 0.0, 9000.0], 10.0);
    assert_eq!(game.gravity().body(ship).unwrap().primary().unwrap().name(), "Moon");
    let entered = path.events().iter().filter(|event| event.kind() == EventKind::SoiEnter);
    let entered = Vec::from_iter(entered.map(|event| event.other_name().unwrap()));
    assert_eq!(entered, ["Star", "Planet", "Moon"]);

    let brake = DVec3::X * (5000.0 / arrival.position.length()).sqrt() - arrival.velocity;
    game.gravity().impulse(ship, brake);
    game.run_to(40.0 * YEAR + 10.0 * DAY, 1e7);
    assert_near(game.relative(ship, moon).position.length(), 9000.0, 100.0);
}

#[test]
fn a_prediction_reaches_a_transfer_that_leaves_low_orbit_in_three_years() {
    let mut game = start_text(STARS);
    let ship = add_ship(&mut game, "Ship", "Earth", Orbit::circular(6778.0));
    game.gravity().plan(ship, Maneuver::impulse(secs(3.0 * YEAR), Aim::Orbital(DVec3::X * 3.6)));
    game.frame(Duration::ZERO);
    let path = game.gravity().predict(ship, &Predict::new(secs(3.7 * YEAR))).unwrap();
    assert_eq!((path.ending(), path.gaps().count()), (Ending::Horizon, 1));
    let exit = path.events().iter().find(|event| event.kind() == EventKind::SoiExit).unwrap();
    assert!((3.0..3.02).contains(&(exit.time().as_secs() / YEAR)));
    game.run_to(3.7 * YEAR, 1e9);
    assert_eq!(path.points().last().unwrap().state, relative(&mut game, "Ship", "Earth"));
}

#[test]
fn a_far_fleet_neither_shortens_a_prediction_nor_makes_it_stale() {
    let mut game = start_text(STARS);
    game.set_warp(1.0);
    let ship = add_ship(&mut game, "Ship", "Earth", Orbit::circular(2e5));
    game.insert(ship, Radius(0.01));
    let (request, jupiter) = (Predict::new(secs(100.0 * DAY)), entity(&mut game, "Jupiter"));
    let fleet = Vec::from_iter((0..300).map(|number| {
        let orbit = Orbit::circular(8e4 + 10.0 * f64::from(number)).around(jupiter);
        game.spawn((Body::craft(), Radius(0.01), orbit))
    }));
    game.frames(2);
    game.insert(ship, request);
    let first = game.renewed(ship);
    assert_eq!(first.ending(), Ending::Horizon);
    for &freighter in &fleet[..30] {
        game.gravity().impulse(freighter, DVec3::Z * 0.01);
        game.frames(1);
        std::thread::sleep(Duration::from_millis(2));
    }
    assert_eq!(game.get::<Prediction>(ship), first);
    game.gravity().impulse(ship, DVec3::Z * 0.01);
    assert_ne!(game.renewed(ship), first);
}

#[test]
fn a_prediction_in_slices_is_the_one_made_at_once() {
    let mut game = start_text(STARS);
    let ship = add_ship(&mut game, "Ship", "Callisto", Orbit::circular(9000.0));
    game.run_to(DAY, 1e7);
    let request = Predict::new(secs(20.0 * DAY));
    let whole = game.gravity().predict(ship, &request).unwrap();
    let (mut pending, mut slices) = (game.gravity().begin_prediction(ship, &request).unwrap(), 0);
    let sliced = loop {
        game.frames(u64::from(slices < 3));
        slices += 1;
        if let Some(result) = pending.work_for(Duration::ZERO, &game.gravity()) {
            break result.unwrap();
        }
    };
    assert!(slices > 5 && sliced == whole, "{slices} slices");
}

#[test]
fn a_place_beside_a_body_is_as_precise_four_light_years_out_as_at_home() {
    let mut game = start_text(STARS);
    let station = add_ship(&mut game, "Station", "Moon", Orbit::circular(3000.0));
    let offset = DVec3::new(0.001_234, 0.0, 0.000_5);
    let lamp = game.spawn(RelativePosition::new(station, offset));
    game.view().set_scale(METRES).unwrap();
    game.view().set_focus(station);
    game.set_warp(100.0);
    for _ in 0..20 {
        game.frame(Duration::from_millis(11));
        assert_at(game.drawn(lamp) - game.drawn(station), [1.234, 0.5, 0.0], 1e-5);
    }
    assert_at(game.get::<WorldPosition>(lamp).0, game.state(station).position, 1e3);
    let convert = move |space: BodySpace, view: Single<&View, With<MainView>>| {
        let scene = space.to_scene(&view, station, offset).unwrap();
        assert_eq!(space.to_scene(&view, lamp, offset), None);
        (scene, space.to_offset(&view, station, scene).unwrap())
    };
    let (scene, back) = game.world_mut().run_system_once(convert).unwrap();
    assert_at(scene.as_dvec3(), game.drawn(lamp), 1e-5);
    assert_at(back, offset, 1e-8);
}

#[test]
fn queries_by_distance_agree_with_measuring_to_every_body() {
    let mut game = start_text(STARS);
    let parents = ["Earth", "Moon"].map(|name| entity(&mut game, name));
    for number in 0..120 {
        let x = f64::from(number);
        let orbit = Elements::new(7000.0 + x, 0.0).with_inclination(x % 3.0).with_mean_anomaly(x);
        game.spawn((
            Body::craft(),
            Orbit::from_elements(orbit).around(parents[number as usize % 2]),
        ));
    }
    game.run_to(5000.0, 1e5);
    let gravity = game.gravity();
    for body in gravity.bodies() {
        let others = gravity.bodies().filter(|other| other.id() != body.id());
        let measure =
            |other: BodyView| (other.id(), other.relative_to(body).unwrap().position.length());
        let mut all = Vec::from_iter(others.map(measure));
        all.sort_by(|a, b| a.1.total_cmp(&b.1));
        for distance in [0.0, 3000.0, 1e6, f64::INFINITY] {
            let mut found = Vec::from_iter(body.within(distance).iter().map(|it| it.0.id()));
            let mut expected =
                Vec::from_iter(all.iter().filter(|it| it.1 <= distance).map(|it| it.0));
            [&mut found, &mut expected].into_iter().for_each(|ids| ids.sort());
            assert_eq!(found, expected);
        }
        let attracts = |other: BodyView| other.gm() > 0.0;
        let expected = all.iter().find(|it| attracts(gravity.body(it.0).unwrap())).unwrap();
        let (nearest, distance) = body.nearest(attracts).unwrap();
        assert_eq!(nearest.id(), expected.0);
        assert_near(distance / expected.1, 1.0, 1e-12);
        assert!(body.within(f64::NAN).is_empty() && body.nearest(|_| false).is_none());
    }
}

#[test]
fn the_fields_for_systems_and_rails_are_read_and_written() {
    let text = format!(
        r#"(units: Km, bodies: [
            (name: "Sun", gm: {SUN_GM}),
            (name: "Planet", gm: 4e5, parent: "Sun", orbit: (a: "1 au"), system: Isolated),
            (name: "Moon", gm: 5e3, motion: Rails, parent: "Planet",
             orbit: (a: 2e5, e: 0.1, period: "10 d")),
            (name: "Buoy", motion: Rails, parent: "Moon", mute_apsides: true,
             orbit: (a: 3000, e: 0.1, gm: 1000)),
        ])"#
    );
    let first = start_text(&text);
    let written = ScenarioText::capture(first.world(), &ScenarioOptions::default()).unwrap();
    for mut game in [start_text(written.ron()), first] {
        game.run_to(5.0 * DAY, 1e9);
        assert!(game.messages::<OrbitEvent>().is_empty());
        assert_eq!(head(&mut game, "Buoy").unwrap(), "Planet");
        assert_at(relative(&mut game, "Moon", "Planet").position, [-2.2e5, 0.0, 0.0], 1e-3);
        let gravity = game.gravity();
        let [planet, buoy] = ["Planet", "Buoy"].map(|name| gravity.find(name).unwrap());
        assert_eq!(planet.asked_system(), Some(SystemKind::Isolated));
        assert_eq!((buoy.rails_gm(), buoy.has_muted_apsides()), (Some(1000.0), true));
        assert_near(buoy.conic().unwrap().elements().semi_major_axis(), 3000.0, 1e-6);
    }
}
