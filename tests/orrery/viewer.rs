//! The orbit camera: its flights, and its pointer beside a panel.

use bevy::{math::DVec3, prelude::*};
use bevy_egui::egui::{self, Pos2, pos2};
use bevy_orrery::prelude::*;
use egui_kittest::Harness;

use crate::game::{AU_KM, EARTH_GM, Game, SUN_GM, assert_near};

fn drag(ui: &mut Harness<OrbitCamera>, path: [Pos2; 3]) {
    let button = |pos, pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: default(),
    };
    let [first, second, last] = path.map(egui::Event::PointerMoved);
    for event in [first, button(path[0], true), second, last, button(path[2], false)] {
        ui.event(event);
        ui.step();
    }
}

#[test]
fn a_drag_that_starts_over_a_panel_never_turns_the_camera() {
    let show = |ui: &mut egui::Ui, camera: &mut OrbitCamera| {
        let window = egui::Window::new("panel").fixed_pos([0.0, 0.0]).fixed_size([200.0, 200.0]);
        window.show(ui.ctx(), |ui| ui.allocate_space(ui.available_size()));
        camera.read_pointer(ui.ctx());
    };
    let mut ui =
        Harness::builder().with_size([800.0, 600.0]).build_ui_state(show, OrbitCamera::default());
    let start = ui.state().angles();
    drag(&mut ui, [pos2(100.0, 100.0), pos2(150.0, 120.0), pos2(500.0, 400.0)]);
    assert_eq!(ui.state().angles(), start);
    // One that starts over the scene goes on under the panel.
    drag(&mut ui, [pos2(500.0, 100.0), pos2(300.0, 100.0), pos2(100.0, 100.0)]);
    assert_near(ui.state().angles().0.into(), 400.0 * 0.005, 1e-6);
}

#[test]
fn one_smooth_zoom_runs_from_the_kuiper_belt_to_a_metre_from_a_station() {
    let mut game = Game::with(Units::Km, |app| _ = app.add_plugins(OrreryViewerPlugin::default()));
    let sun = game.spawn((Body::massive_gm(SUN_GM), Radius(695_700.0), Transform::default()));
    let orbit = Orbit::circular(AU_KM).around(sun);
    let earth =
        game.spawn((Body::massive_gm(EARTH_GM), Radius(6378.0), orbit, Transform::default()));
    let orbit = Orbit::circular(6798.0).around(earth);
    let station = game.spawn((Body::craft(), Radius(0.004), orbit, Transform::default()));
    let camera = game.spawn(OrbitCamera::default());
    game.set_warp(60.0);
    let mut fly = |body, distance: f64| {
        game.world_mut().get_mut::<OrbitCamera>(camera).unwrap().fly_to(body, distance);
        let mut track = Vec::new();
        for _ in 0..480 {
            game.frames(1);
            let world = game.world_mut();
            let scale = world.query::<&View>().single(world).unwrap().scale();
            track.push((40.0 / scale, game.get::<Transform>(camera), game.get::<Transform>(body)));
        }
        track
    };
    assert_near(fly(sun, 100.0 * AU_KM)[479].0 / AU_KM, 100.0, 0.1);
    let track = fly(station, 0.005);
    assert_near(track[479].0, 0.005, 1e-5);
    for pair in track.windows(2) {
        let [(far, before, _), (near, after, station)] = pair else { unreachable!() };
        // It only ever closes in, by at most 6 e-folds a second, and the picture never jumps.
        assert!((0.9..=1.0).contains(&(near / far)), "{far} to {near}");
        assert!(before.rotation.angle_between(after.rotation) < 0.16);
        assert_eq!(station.translation, Vec3::ZERO);
    }
    // Earth is below.
    let (below, up) = (game.get::<Transform>(earth).translation, track[479].1.up());
    assert!(below.normalize().dot(*up) < -0.7);
}

#[test]
fn a_zoom_in_the_first_frame_of_a_run_starts_from_that_runs_scale() {
    let mut game = Game::with(Units::Km, |app| _ = app.add_plugins(OrreryViewerPlugin::default()));
    let camera = game.spawn(OrbitCamera::default());
    for name in ["solar_system", "earth_moon"] {
        Scenario::built_in(name).unwrap().load(game.world_mut()).unwrap();
        let gravity = game.gravity();
        let centre = gravity.bodies().next().unwrap();
        let (centre, radius) = (centre.entity(), centre.radius());
        let world = game.world_mut();
        let mut view = world.query::<&mut View>().single_mut(world).unwrap();
        view.set_focus(centre);
        view.set_scale(None).unwrap();
        world.get_mut::<OrbitCamera>(camera).unwrap().zoom_by(2.0);
        game.frames(300);

        // It starts 40 scene units away, which is four orbit scales.
        let height = 4.0 * game.gravity().scale().unwrap().length() - radius;
        let world = game.world_mut();
        let scale = world.query::<&View>().single(world).unwrap().scale();
        assert_near((40.0 / scale - radius) / height, 2.0, 1e-3);
    }
}

#[test]
fn a_flight_arrives_on_the_lit_side() {
    for phase in [0.0, 2.0, 4.0] {
        let mut game =
            Game::with(Units::Km, |app| _ = app.add_plugins(OrreryViewerPlugin::default()));
        let light = bevy_orrery::scene::Starlight;
        let sun =
            game.spawn((Body::massive_gm(SUN_GM), Radius(695_700.0), Transform::default(), light));
        let orbit =
            Orbit::from_elements(Elements::new(AU_KM, 0.0).with_true_anomaly(phase)).around(sun);
        let earth =
            game.spawn((Body::massive_gm(EARTH_GM), Radius(6378.0), orbit, Transform::default()));
        let camera = game.spawn(OrbitCamera::default());
        game.set_warp(1.0);
        game.frames(1);
        game.world_mut().get_mut::<OrbitCamera>(camera).unwrap().fly_to(earth, None);
        game.frames(400);
        let [eye, sun] = [camera, sun].map(|entity| game.get::<Transform>(entity).translation);
        assert_near(eye.angle_between(sun).into(), 0.55, 0.1);
    }
}

#[test]
fn a_flight_ends_where_it_was_asked_to_whatever_the_orbit_scale() {
    const LIGHT_YEAR: f64 = 9.46e12;
    for orbit_scale in [AU_KM, 10.0 * LIGHT_YEAR] {
        let mut game =
            Game::with(Units::Km, |app| _ = app.add_plugins(OrreryViewerPlugin::default()));
        let earth = game.spawn(Body::massive_gm(EARTH_GM));
        let point = game.spawn((Body::craft(), Orbit::circular(7000.0).around(earth)));
        game.spawn((Body::craft(), WorldPosition(DVec3::X * LIGHT_YEAR)));
        game.world_mut()
            .resource_mut::<OrbitalGravity>()
            .set_scale(WorldScale::new(orbit_scale, 2e30));
        let camera = game.spawn(OrbitCamera::default());
        game.set_warp(1.0);
        let mut distance_after = |order: &dyn Fn(&mut OrbitCamera)| {
            order(&mut game.world_mut().get_mut::<OrbitCamera>(camera).unwrap());
            game.frames(600);
            let world = game.world_mut();
            40.0 / world.query::<&View>().single(world).unwrap().scale()
        };
        for asked in [1e5, 0.05, 30.0 * LIGHT_YEAR] {
            assert_near(distance_after(&|it| it.fly_to(point, asked)) / asked, 1.0, 0.011);
        }
        assert_near(distance_after(&|it| it.fly_to(point, None)) / 21_000.0, 1.0, 0.011);
        assert!(distance_after(&|it| it.zoom_by(1e15)) > 3.9 * LIGHT_YEAR);
    }
}

#[test]
fn when_its_focus_is_deleted_the_camera_flies_to_the_primary() {
    let mut game = Game::with(Units::Km, |app| _ = app.add_plugins(OrreryViewerPlugin::default()));
    let (earth, ship) = game.earth_and_ship();
    game.world_mut().entity_mut(earth).insert(Radius(6378.0));
    let camera = game.spawn(OrbitCamera::default());
    game.frames(1);
    game.world_mut().get_mut::<OrbitCamera>(camera).unwrap().fly_to(ship, 30.0);
    game.frames(300);
    game.world_mut().despawn(ship);
    game.frames(400);
    let world = game.world_mut();
    let view = world.query::<&View>().single(world).unwrap();
    assert_eq!(view.focus(), Some(earth));
    assert_near(40.0 / view.scale() / 6378.0, 6.0, 0.1);
}
