//! Scales that suit a body, the settings of the world, saving it, and panels on their own.

use bevy_orrery::inspector::InspectorPanel;

use super::*;

#[test]
fn fitting_the_scales_makes_a_bodys_orbit_the_typical_one_in_every_space() {
    let mut desk = Desk::new();
    desk.click(MORE);
    desk.click("The body in each space");
    desk.enter("Orbit scale", "1 au");
    desk.enter("Mass scale", "1 Msun");
    desk.enter("Warp", "1 s");
    desk.enter("Scene unit", "1 m");
    desk.pick("Body", "Ship");
    assert!(desk.shows("7000 km") && desk.shows("4.679e-5") && desk.shows("7e6"));

    desk.click("Fit to this body");
    desk.settle();
    assert_near(desk.game().gravity().scale().unwrap().length(), 7000.0, 1e-6);
    assert_near(desk.game().clock().warp(), 5828.517 / 60.0, 1e-4);
    let ship = desk.ship;
    assert_near(desk.game().get::<Transform>(ship).translation.length().into(), 10.0, 1e-4);
    assert!(desk.shows("6.283"));
}

#[test]
fn scales_that_will_look_or_run_badly_are_warned_of() {
    let mut desk = Desk::new();
    desk.click(MORE);
    desk.game().clock().step_once();
    desk.settle();
    for (field, bad, good, warning) in [
        ("Orbit takes", "0.1 s", "60 s", "6 ticks, and will flicker"),
        ("Orbit takes", "3 d", "60 s", "will look still"),
        ("Orbit takes", "1e-7 s", "60 s", "may lag"),
        ("Scene unit", "1 au", "700 km", "too few to see"),
        ("Scene unit", "1 m", "700 km", "too many to see"),
    ] {
        assert!(!desk.shows(warning));
        desk.enter(field, bad);
        assert!(desk.shows(warning), "{warning}");
        desk.enter(field, good);
    }
}

#[test]
fn settings_reach_the_world_and_are_saved_in_a_scenario() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuned.orrery.ron");
    let mut desk = Desk::new();
    desk.game().insert_resource(Inspector::default().with_scenario_path(&path));
    desk.game().spawn(Body::craft());
    desk.enter("Orbit takes", "12 s");
    for label in ["World", "Tree", "Default", "Bounce", "Relativity"] {
        desk.click(label);
    }
    for (field, text) in [
        ("Step length", "10 min"),
        ("Opening angle", "0.7"),
        ("Softening", "2 km"),
        ("Restitution", "0.25"),
    ] {
        desk.enter(field, text);
    }
    let assert_tuned = |game: &mut Game, softening: f64| {
        assert_eq!(game.clock().time_scale(), TimeScale::PerOrbit(12.0));
        let (gravity, step) = (game.gravity(), WorldTime::from_secs(600.0));
        assert_eq!(gravity.integrator(), Integrator::tree(step, Some(0.7)));
        assert_eq!(gravity.collisions(), CollisionRule::Bounce(0.25));
        assert_eq!((gravity.softening(), gravity.relativity()), (softening, true));
    };
    assert_tuned(desk.game(), 2.0);

    let saved = || crate::scenario::start_text(&std::fs::read_to_string(&path).unwrap());
    desk.click("Save scenario");
    assert!(desk.shows("\"Body 1\": the name is new"));
    assert_eq!(crate::scenario::relative(&mut saved(), "Ship", "Earth"), desk.ship_state());
    desk.click("m");
    desk.click("Save scenario");
    assert_tuned(&mut saved(), 2.0);
    desk.click("Replace");
    assert_tuned(&mut saved(), 2000.0);

    desk.click("Scales");
    assert!(desk.shows("9.714 steps, and will drift"));
}

#[test]
fn panels_work_in_a_games_own_windows_and_share_their_selection() {
    let mut desk = Desk::new();
    let show = |ui: &mut egui::Ui, game: &mut Game| {
        let panels = [InspectorPanel::Bodies, InspectorPanel::Scales];
        for (panel, x) in panels.into_iter().zip([0.0, 400.0]) {
            egui::Window::new(format!("{panel:?}")).fixed_pos([x, 0.0]).show(ui.ctx(), |ui| {
                Inspector::show_panel(ui, game.world_mut(), panel);
            });
        }
    };
    let game = core::mem::replace(desk.game(), Game(App::empty()));
    desk.ui = Harness::builder().with_size([800.0, 900.0]).build_ui_state(show, game);
    desk.click("Ship");
    assert!(desk.shows("Fit to this body") && !desk.shows("Warp"));
    let ship = desk.ship;
    let id = desk.game().get::<BodyId>(ship);
    assert_eq!(desk.game().world().resource::<Inspector>().selected(), Some(id));
    desk.enter("Orbit scale", "1 au");
    assert_near(desk.game().gravity().scale().unwrap().length(), AU_KM, 1e-6);
}
