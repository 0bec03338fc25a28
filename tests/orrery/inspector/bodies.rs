//! Making bodies, and finding one among many.

use bevy::math::DVec3;
use bevy_orrery::gravity::{BodyMass, BodySpec, Placement};

use super::*;

#[test]
fn a_body_is_added_by_elements_and_not_before_its_button() {
    let mut desk = Desk::new();
    desk.click("Bodies");
    desk.click("New body…");
    // The node of a flat orbit must be remembered until there is a tilt.
    for (field, text) in
        [("Node", "90"), ("Inclination", "90"), ("Periapsis", "9000 km"), ("Eccentricity", "0.44")]
    {
        desk.enter(field, text);
    }
    desk.enter("Eccentricity", "-1");
    assert!(desk.shows("Sketch of the path") && desk.shows("Semi-major axis 16071 km"));
    assert_eq!(desk.game().gravity().bodies().len(), 2);

    desk.click("Add");
    let (new, earth) = (desk.game().gravity().find("Body 2").unwrap().entity(), desk.earth);
    let state = desk.game().relative(new, earth);
    assert_at(state.position, [0.0, 9000.0, 0.0], 1e-9);
    assert_at(state.velocity, [0.0, 0.0, 1.2 * (EARTH_GM / 9000.0).sqrt()], 1e-12);
    assert!(desk.shows("Body 2, relative to Earth"));

    desk.click("Rails");
    assert_eq!(desk.game().get::<Body>(new).motion(), Motion::Rails);
}

#[test]
fn a_body_is_added_by_state_and_a_refusal_keeps_the_form() {
    let mut desk = Desk::new();
    desk.click("Bodies");
    desk.click("New body…");
    desk.pick("Around", "Ship");
    desk.click("Massive");
    desk.enter("Position x", "50 m");
    desk.enter("Velocity z", "2 m/s");
    desk.enter("Mass", "0");
    desk.click("Add");
    assert!(desk.shows("above 0 for a massive body"));
    desk.enter("Mass", "3 t");
    desk.click("Add");

    let (ship, gravity) = (desk.ship, desk.game().gravity());
    let new = gravity.find("Body 2").unwrap();
    assert_eq!((new.motion(), new.mass()), (Motion::Massive, 3000.0));
    assert_at(new.relative_to(ship).unwrap().position, [0.05, 0.0, 0.0], 1e-12);
    assert_at(new.relative_to(ship).unwrap().velocity, [0.0, 0.0, 0.002], 1e-12);
}

/// Asking the engine for a primary among these would take minutes.
#[test]
fn one_of_a_hundred_thousand_attracting_bodies_is_found_and_shown() {
    let mut desk = Desk::new();
    for index in 0..100_000 {
        let state = StateVector::new(DVec3::X * (1e4 + f64::from(index)), DVec3::Y);
        let spec =
            BodySpec::<BodyId>::new(Motion::Massive, BodyMass::Mass(1.0), Placement::World(state));
        desk.game().gravity().send(Edit::Spawn(Box::new(spec.with_name(&format!("Rock {index}")))));
    }
    desk.game().frames(1);
    desk.ui.get_by_label("Bodies").click();
    desk.ui.run_steps(2);
    assert!(desk.ui.get_all_by_label("Focus").count() < 12);
    desk.ui.get_by_role(Role::TextInput).focus();
    desk.ui.event(egui::Event::Text("k 99999".into()));
    desk.ui.run_steps(2);
    assert!(desk.shows("Searching"));
    desk.wait_for("Rock 99999");
    desk.ui.get_by_label("Rock 99999").click();
    desk.wait_for("Rock 99999, relative to Earth");
    desk.ui.get_by_label("Scales").click();
    desk.ui.run_steps(2);
    desk.ui.get_by_label("The body in each space").click();
    desk.wait_for("109999 km");
}

#[test]
fn a_craft_is_given_stages_stood_on_the_ground_and_launched() {
    let mut desk = Desk::new();
    let (earth, ship) = (desk.earth, desk.ship);
    desk.game().gravity().send(Edit::SetRadius(earth, 6378.0));
    desk.click("Bodies");
    desk.click("Earth");
    desk.click("Ground and air");
    for (field, text) in [("Hills", "3 km"), ("Air density", "1.2 kg/m^3"), ("Top of air", "90 km")]
    {
        desk.enter(field, text);
    }
    assert_eq!(desk.game().gravity().body(earth).unwrap().air_profile().top(), Some(90.0));

    desk.click("Ship");
    desk.enter("Mass", "1000 kg");
    for label in [
        "Contact",
        "Stand on the ground",
        "Contact",
        "Stages and parts",
        "Add stage",
        "Add parachute",
    ] {
        desk.click(label);
    }
    assert!(desk.shows("Stage 1") && desk.shows("km/s in"));
    desk.click("Stages and parts");
    desk.click("Flight");
    desk.click("Primary");
    desk.enter("Throttle", "1");
    desk.game().run_to(30.0, 1e3);
    desk.click("Flight");
    desk.click("Instruments");
    let readings = desk.game().gravity().body(ship).unwrap().readings().unwrap();
    assert!(
        readings.clearance > 2.0
            && readings.altitude > readings.clearance
            && readings.density > 0.0
    );
    assert!(desk.shows("Climb"));
}

#[test]
fn a_planet_is_given_a_spin_and_a_gravity_field() {
    let mut desk = Desk::new();
    let earth = desk.game().gravity().find("Earth").unwrap().id();
    desk.game().world_mut().resource_mut::<Inspector>().select(earth);
    desk.click("Bodies");
    desk.enter("Radius", "6378 km");
    desk.click("Spin and gravity field");
    desk.enter("Turns in", "6 h");
    desk.enter("C22", "3e-5");
    let gravity = desk.game().gravity();
    let earth = gravity.body(earth).unwrap();
    assert_at(earth.spin(), DVec3::Z * core::f64::consts::TAU / 21_600.0, 1e-18);
    assert_eq!(earth.harmonics().unwrap().terms(), [(2, 2, 3e-5, 0.0)]);
    desk.click("Remove");
    assert!(desk.game().gravity().find("Earth").unwrap().harmonics().is_none());
}
