//! The inspector, driven as a user drives it but without a window.

mod bodies;
mod newcomer;
mod plans;
mod world;

use bevy::prelude::*;
use bevy_egui::egui::{self, Key, accesskit::Role};
use bevy_orrery::{inspector::Inspector, prelude::*, replay::ReplayMode};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};

use crate::game::{AU_KM, EARTH_GM, Game, STEP, assert_at, assert_near};

const MORE: &str = "More settings and figures";

/// Earth and a ship at 7,000 km, paused, with the inspector beside them.
struct Desk {
    ui: Harness<'static, Game>,
    earth: Entity,
    ship: Entity,
}

impl Desk {
    fn new() -> Self {
        let mut game = Game::new(Units::Km);
        let (earth, ship) = game.earth_and_ship();
        game.frames(1);
        game.clock().pause();
        let show = |ui: &mut egui::Ui, game: &mut Game| Inspector::show(ui, game.world_mut());
        let ui = Harness::builder().with_size([800.0, 900.0]).build_ui_state(show, game);
        Self { ui, earth, ship }
    }

    fn game(&mut self) -> &mut Game {
        self.ui.state_mut()
    }

    /// Handles the user's input, runs one frame of the game, and shows the result.
    fn settle(&mut self) {
        self.ui.run_steps(2);
        self.game().frame(STEP);
        self.ui.run_steps(2);
    }

    fn click(&mut self, label: &str) {
        self.ui.get_by_label(label).click();
        self.settle();
    }

    fn begin_typing(&mut self, field: &str, text: &str) {
        self.ui.get_by_role_and_label(Role::SpinButton, field).click();
        self.settle();
        self.ui.event(egui::Event::Text(text.into()));
    }

    fn enter(&mut self, field: &str, text: &str) {
        self.begin_typing(field, text);
        self.ui.key_press(Key::Enter);
        self.settle();
    }

    fn drag(&mut self, from: egui::Pos2, points: f32) {
        let to = from + egui::vec2(points, 0.0);
        self.ui.hover_at(from);
        self.ui.drag_at(from);
        self.ui.hover_at(to);
        self.settle();
        self.ui.drop_at(to);
        self.settle();
    }

    fn shows(&self, text: &str) -> bool {
        self.ui.query_all_by_label_contains(text).next().is_some()
    }

    /// Picks a body from the menu with this label.
    fn pick(&mut self, menu: &str, body: &str) {
        self.ui.get_by_role_and_label(Role::ComboBox, menu).click();
        self.settle();
        self.ui.get_by_role_and_label(Role::Button, body).click();
        self.settle();
    }

    /// Draws until a text shows, as one that is computed in the background does in the end.
    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        let arrives = (0..2000).any(|_| {
            std::thread::sleep(core::time::Duration::from_millis(5));
            self.ui.step();
            self.shows(text)
        });
        assert!(arrives, "{text:?} is not in {:#?}", self.ui.root());
    }

    fn view(&mut self) -> View {
        let world = self.game().world_mut();
        world.query_filtered::<&View, With<MainView>>().single(world).unwrap().clone()
    }

    fn replay(&mut self) -> &Replay {
        self.game().world().resource()
    }

    fn ship_state(&mut self) -> StateVector {
        let (ship, earth) = (self.ship, self.earth);
        self.game().relative(ship, earth)
    }

    /// Records 400 ticks with one impulse, and returns the checksum after each tick from tick 1.
    fn record(&mut self) -> Vec<u64> {
        self.click("Replay");
        self.click("Record");
        let (ship, game) = (self.ship, self.game());
        let mut sums = vec![game.gravity().checksum()];
        game.clock().resume();
        for tick in 0..400 {
            if tick == 50 {
                game.gravity().impulse(ship, [0.0, 0.0, 0.5].into());
            }
            game.frames(1);
            sums.push(game.gravity().checksum());
        }
        game.clock().pause();
        self.settle();
        self.click("Stop");
        sums
    }
}

#[test]
fn pause_holds_the_clock_and_step_runs_one_tick() {
    let mut desk = Desk::new();
    desk.click("Resume");
    assert_eq!(desk.game().clock().tick(), 2);
    desk.click("Pause");
    desk.game().frames(5);
    assert_eq!(desk.game().clock().tick(), 2);
    desk.click("Step");
    desk.game().frames(5);
    assert_eq!(desk.game().clock().tick(), 3);
}

#[test]
fn speed_and_warp_are_set() {
    let mut desk = Desk::new();
    desk.click("Slow motion");
    desk.enter("Speed", "0.25");
    desk.enter("Warp", "3 d");
    assert_eq!(desk.game().clock().speed(), Speed::Factor(0.25));
    assert_eq!(desk.game().clock().warp(), 259_200.0);
    desk.click("Unlimited");
    assert_eq!(desk.game().clock().speed(), Speed::Unlimited);
}

#[test]
fn each_scale_changes_the_world_and_the_derived_values() {
    let mut desk = Desk::new();
    desk.click(MORE);
    desk.enter("Orbit takes", "10 s");
    assert_near(desk.game().clock().warp(), 582.8517, 1e-4);
    assert!(desk.shows("582.9") && desk.shows("1.619 h"));

    desk.enter("Orbit scale", "1 au");
    assert_near(desk.game().gravity().scale().unwrap().length(), AU_KM, 1e-6);
    assert_near(desk.view().scale() * AU_KM, 10.0, 1e-12);

    // A Gaussian year in ten seconds.
    desk.enter("Mass scale", "1 Msun");
    assert_near(desk.game().clock().warp() * 10.0 / 86_400.0, 365.2569, 1e-4);
    assert!(desk.shows("365.3 d"));

    desk.enter("Scene unit", "1000 km");
    let ship = desk.ship;
    assert_near(desk.game().get::<Transform>(ship).translation.length().into(), 7.0, 1e-5);
    desk.click("Automatic");
    assert!(desk.view().is_scale_automatic());
}

#[test]
fn a_drag_is_logarithmic() {
    let mut desk = Desk::new();
    for expected in [70_000.0, 700_000.0] {
        let field = desk.ui.get_by_role_and_label(Role::SpinButton, "Orbit scale").rect();
        desk.drag(field.left_center() + egui::vec2(2.0, 0.0), 150.0);
        assert_near(desk.game().gravity().scale().unwrap().length(), expected, 1e-3);
    }
}

#[test]
fn a_bare_number_is_in_the_unit_that_was_shown() {
    let mut desk = Desk::new();
    desk.enter("Orbit scale", "1 au");
    desk.enter("Orbit scale", "2");
    assert_near(desk.game().gravity().scale().unwrap().length(), 2.0 * AU_KM, 1e-6);
}

#[test]
fn refused_values_are_explained_and_change_nothing() {
    let mut desk = Desk::new();
    desk.click(MORE);
    let before = (desk.game().gravity().scale(), desk.game().clock().warp());
    for (field, text, cause) in [
        ("Orbit scale", "5 kg", "a length takes"),
        ("Mass scale", "-1", "edit refused"),
        ("Warp", "-1", "not negative"),
        ("Scene unit", "0", "the scene scale is"),
    ] {
        desk.enter(field, text);
        assert!(desk.shows(cause), "{field}");
    }
    assert_eq!((desk.game().gravity().scale(), desk.game().clock().warp()), before);
    desk.click("Dismiss");
    assert!(!desk.shows("the scene scale is"));
}

#[test]
fn only_a_change_makes_an_edit_and_it_makes_one() {
    let mut desk = Desk::new();
    desk.click("Replay");
    desk.click("Record");
    desk.click("Bodies");
    desk.click("Ship");
    desk.begin_typing("Periapsis", "8000");
    desk.ui.key_press(Key::Escape);
    desk.settle();
    desk.enter("Velocity y", "");
    desk.enter("Radius", "5 m");
    desk.click("Step");
    let recording = Recording::capture(desk.game().world_mut()).unwrap();
    assert_eq!(recording.input_ticks().count(), 1);
}

#[test]
fn a_body_is_focused_edited_and_deleted() {
    let mut desk = Desk::new();
    let ship = desk.ship;
    desk.click("Bodies");
    desk.ui.get_all_by_label("Focus").nth(1).unwrap().click();
    desk.settle();
    assert_eq!(desk.view().focus(), Some(ship));
    assert!(desk.shows("Ship, relative to Earth"));

    desk.enter("Mass", "2 t");
    desk.enter("Radius", "50 m");
    assert_eq!(desk.game().gravity().body(ship).unwrap().mass(), 2000.0);
    assert_eq!(desk.game().get::<Radius>(ship), Radius(0.05));

    desk.enter("Eccentricity", "0.44");
    desk.enter("True anomaly", "0");
    assert_near(desk.ship_state().position.length(), 7000.0, 1e-6);
    assert_near(desk.ship_state().velocity.length(), 1.2 * (EARTH_GM / 7000.0).sqrt(), 1e-9);

    let before = desk.ship_state();
    desk.enter("Position z", "100 km");
    assert_at(desk.ship_state().position, before.position.with_z(100.0), 1e-9);
    assert_at(desk.ship_state().velocity, before.velocity, 1e-12);

    desk.click("Delete");
    assert!(desk.game().world().get_entity(ship).is_err());
}

#[test]
fn a_long_list_lays_out_only_the_rows_in_sight_and_can_be_searched() {
    let mut desk = Desk::new();
    for index in 0..500 {
        let orbit = Orbit::circular(8000.0 + f64::from(index)).around(desk.earth);
        desk.game().spawn((Name::new(format!("Rock {index}")), Body::craft(), orbit));
    }
    desk.click("Bodies");
    assert!((5..12).contains(&desk.ui.get_all_by_label("Focus").count()));
    desk.ui.get_by_role(Role::TextInput).focus();
    desk.ui.event(egui::Event::Text("rock 499".into()));
    desk.settle();
    assert!(desk.shows("Rock 499") && !desk.shows("Ship"));
}

#[test]
fn scrubbing_goes_to_the_recorded_state_and_editing_waits_for_a_take_over() {
    let mut desk = Desk::new();
    let sums = desk.record();
    let track = desk.ui.get_by_label("Timeline").rect().shrink(3.0);
    for (share, tick) in [(0.5, 200), (0.25, 100)] {
        desk.drag(track.right_center(), (share - 1.0) * track.width());
        // A seek takes as many frames as the machine needs.
        for _ in 0..tick {
            if desk.game().clock().tick() != 1 + tick {
                desk.settle();
            }
        }
        assert_eq!(desk.game().clock().tick(), 1 + tick);
        assert_eq!(desk.game().gravity().checksum(), sums[tick as usize]);
    }
    let locked = |desk: &Desk| {
        desk.ui.get_by_role_and_label(Role::SpinButton, "Warp").accesskit_node().is_disabled()
    };
    assert!(locked(&desk));
    desk.click("Take over");
    assert_eq!(desk.replay().mode(), ReplayMode::Recording);
    assert!(!locked(&desk));
}

#[test]
fn a_pasted_code_plays_and_a_cut_one_is_refused() {
    let mut desk = Desk::new();
    let sums = desk.record();
    let code = desk.replay().recording().unwrap().to_code(bevy_orrery::replay::CodeKind::Short);
    let mut other = Desk::new();
    other.click("Replay");
    for (text, message) in [(&code[..code.len() / 2], "cut short"), (&code, "Read the code")] {
        other.ui.get_all_by_role(Role::TextInput).last().unwrap().click();
        other.settle();
        other.ui.event(egui::Event::Paste(text.into()));
        other.settle();
        assert!(other.shows(message));
    }
    other.game().frames(410);
    assert_eq!(other.game().gravity().checksum(), sums[400]);
}

#[test]
fn files_are_saved_and_loaded_and_never_replaced_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.orrery");
    let mut desk = Desk::new();
    desk.game().insert_resource(Inspector::default().with_replay_path(&path));
    let sums = desk.record();
    desk.click("Load state");
    assert!(desk.shows("game.orrery: "));

    desk.click("Save replay");
    desk.click("Save state");
    assert_eq!(Recording::open(&path).unwrap().first_tick(), 1);
    desk.click("Cancel");
    desk.click("Play file");
    desk.click("Pause");
    desk.click("Save state");
    desk.click("Replace");
    let tick = desk.game().clock().tick();

    desk.click("Step");
    desk.click("Load state");
    assert_eq!(desk.game().gravity().checksum(), sums[tick as usize - 1]);
}
