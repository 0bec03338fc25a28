//! The inspector as someone meets it for the first time.

#[path = "../../../examples/solar_system/controls.rs"]
#[expect(dead_code, reason = "only its pace is tested")]
mod controls;
#[path = "../../../examples/solar_system/title.rs"]
mod title;

use super::*;

fn top(desk: &Desk, label: &str) -> f32 {
    desk.ui.get_by_label(label).rect().top()
}

#[test]
fn the_scales_open_on_four_numbers_and_each_takes_effect() {
    let mut desk = Desk::new();
    let fields =
        desk.ui.get_all_by_role(Role::SpinButton).map(|it| it.accesskit_node().label().unwrap());
    assert_eq!(Vec::from_iter(fields), ["Warp", "Orbit scale", "Orbit looks", "Orbit takes"]);
    assert!(!desk.shows("Physics"));
    desk.enter("Orbit looks", "25");
    let ship = desk.ship;
    assert_near(desk.game().get::<Transform>(ship).translation.length().into(), 25.0, 1e-4);
}

#[test]
fn the_ring_is_hidden_in_a_close_up_and_the_tab_says_so() {
    let mut desk = Desk::new();
    let earth = desk.earth;
    let world = desk.game().world_mut();
    world.spawn((FloatingOrigin, Transform::from_xyz(0.0, 10.0, 20.0)));
    world.query::<&mut View>().single_mut(world).unwrap().set_focus(earth);
    desk.settle();
    assert!(desk.shows("The ring in the scene"));
    desk.enter("Orbit looks", "500");
    desk.settle();
    assert!(desk.shows("Zoom out to see the ring") && !desk.shows("The ring in the scene"));
}

#[test]
fn whatever_overrides_the_warp_is_named_beside_it_and_moves_no_tab() {
    let mut desk = Desk::new();
    desk.enter("Warp", "3 d");
    let tabs = top(&desk, "Bodies");
    assert!(desk.shows("set by the warp") && !desk.shows("set by the game"));
    desk.game().clock().hold_warp(true);
    desk.settle();
    assert!(desk.shows("held at 1 s") && top(&desk, "Bodies") == tabs);
    desk.game().clock().hold_warp(false);
    desk.game().set_warp(5.0);
    desk.settle();
    assert!(desk.shows("set by the game") && top(&desk, "Bodies") == tabs);
}

#[test]
fn a_typed_value_stays_in_the_solar_system_example() {
    let start = || {
        let mut desk = Desk::new();
        let (game, earth) = (desk.ui.state_mut(), desk.earth);
        game.init_resource::<ButtonInput<KeyCode>>()
            .init_resource::<bevy_egui::input::EguiWantsInput>();
        game.add_plugins(controls::plugin).world_mut().spawn(OrbitCamera::default());
        let world = game.world_mut();
        world.query::<&mut View>().single_mut(world).unwrap().set_focus(earth);
        desk.settle();
        desk
    };
    let mut desk = start();
    desk.enter("Warp", "1 y");
    desk.settle();
    assert_eq!(desk.game().clock().asked_warp(), 31_557_600.0);

    let mut desk = start();
    desk.enter("Orbit takes", "2 s");
    desk.enter("Orbit scale", "1 au");
    desk.settle();
    assert_eq!(desk.game().clock().time_scale(), TimeScale::PerOrbit(2.0));
}

#[test]
fn the_warp_of_a_quick_load_does_not_end_the_examples_slowing() {
    let mut desk = Desk::new();
    let game = desk.ui.state_mut();
    game.init_resource::<ButtonInput<KeyCode>>()
        .init_resource::<bevy_egui::input::EguiWantsInput>();
    game.add_plugins(controls::plugin).world_mut().spawn(OrbitCamera::default());
    for (warp, is_loaded) in [(2.0, true), (3.0, false)] {
        desk.settle();
        desk.game().set_warp(warp);
        if is_loaded {
            desk.game().world_mut().resource_mut::<controls::Pace>().accept_loaded_warp();
        }
        desk.settle();
        assert_eq!(desk.game().world().resource::<controls::Pace>().follows_zoom, is_loaded);
    }
}

#[test]
fn the_examples_title_does_not_outlive_its_scenario() {
    let start = |name| crate::scenario::start(&Scenario::built_in(name).unwrap());
    let (mut own, mut other) = (start("earth_moon"), start("solar_system"));
    let title = title::Title::new("Earth and Moon", &own.gravity());
    own.frames(3);
    assert_eq!(title.text(&own.gravity(), ReplayMode::Recording), "Earth and Moon");
    assert_eq!(title.text(&other.gravity(), ReplayMode::Playing), "Replay");
    assert_eq!(title.text(&other.gravity(), ReplayMode::Recording), "Saved game");
}

#[test]
fn bodies_are_listed_below_their_primaries() {
    let mut desk = Desk::new();
    Scenario::built_in("solar_system").unwrap().load(desk.game().world_mut()).unwrap();
    let venus = desk.game().gravity().find("Venus").unwrap().entity();
    desk.game().spawn((Name::new("Probe"), Body::craft(), Orbit::circular(9000.0).around(venus)));
    desk.click("Bodies");
    let rects = ["Sun", "Venus", "Probe", "Earth", "Moon", "Mars", "Saturn"]
        .map(|it| desk.ui.get_by_label(it).rect());
    assert!(rects.map(|rect| rect.top()).is_sorted());
    let [sun, venus, probe, earth, moon, ..] = rects.map(|rect| rect.left());
    assert!(sun < venus && venus == earth && earth < moon && moon == probe);
}

#[test]
fn a_new_body_has_a_colour_and_an_orbit_line_unless_that_is_unticked() {
    for has_line in [true, false] {
        let mut desk = Desk::new();
        ["Bodies", "New body…"].into_iter().for_each(|label| desk.click(label));
        if !has_line {
            desk.click("Orbit line");
        }
        desk.click("Add");
        let new = desk.game().gravity().find("Body 2").unwrap().entity();
        assert_ne!(desk.game().get::<Looks>(new), Looks::default());
        assert_eq!(desk.game().world().get::<OrbitLine>(new).is_some(), has_line);
    }
}

#[test]
fn a_scenario_is_loaded_beside_save_and_its_name_is_filled_in() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small.orrery.ron");
    let mut desk = Desk::new();
    desk.game().insert_resource(Inspector::default().with_scenario_path(&path));
    desk.click("World");
    desk.click("Load scenario");
    assert!(desk.shows("small.orrery.ron: ") && desk.game().gravity().find("Ship").is_some());
    std::fs::write(&path, r#"(name: "Small world", bodies: [(name: "Rock", gm: 1)])"#).unwrap();
    desk.click("Load scenario");
    assert!(desk.game().gravity().find("Rock").is_some());
    desk.click("Save scenario");
    desk.click("Replace");
    let saved = std::fs::read_to_string(&path).unwrap();
    assert!(saved.contains("Small world") && saved.lines().count() > 3, "{saved}");
}

#[test]
fn a_further_window_leaves_the_games_own_corner_clear() {
    let mut desk = Desk::new();
    desk.ui.set_size(egui::vec2(1280.0, 720.0));
    desk.click("Measures");
    desk.click("Graph of laws");
    desk.settle();
    assert!(desk.ui.get_by_role_and_label(Role::Window, "Laws").rect().left() > 240.0);
}
