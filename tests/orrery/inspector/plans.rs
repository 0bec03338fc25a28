//! Planning manoeuvres and picking transfers.

use super::*;

fn planning() -> Desk {
    let mut desk = Desk::new();
    desk.click("Plan");
    desk.pick("Body", "Ship");
    desk
}

fn tap(desk: &mut Desk, at: egui::Pos2) {
    desk.ui.hover_at(at);
    desk.ui.drag_at(at);
    desk.ui.drop_at(at);
    desk.settle();
}

fn plan(desk: &mut Desk) -> Vec<Maneuver> {
    let ship = desk.ship;
    desk.game().gravity().body(ship).unwrap().plan().to_vec()
}

#[test]
fn an_impulse_is_tried_planned_edited_and_cancelled() {
    let mut desk = planning();
    let (checksum, now) = (desk.game().gravity().checksum(), desk.game().gravity().time());
    desk.click("New impulse…");
    desk.enter("Starts in", "10 min");
    // A fifth more speed makes the eccentricity 0.44, and the apoapsis 7000 × 1.44 / 0.56 km.
    desk.enter("Prograde", &format!("{} km/s", 0.2 * (EARTH_GM / 7000.0).sqrt()));
    desk.wait_for("Apoapsis 18000 km from Earth");
    assert_eq!(desk.game().gravity().checksum(), checksum);
    let ship = desk.ship;
    assert!(desk.game().world().get::<Predict>(ship).is_none());

    desk.click("Add to plan");
    desk.click("Impulse of 1.509 km/s in 10 min");
    desk.enter("Prograde", "1 km/s");
    desk.enter("Normal", "20 m/s");
    let (at, dv) = (now + WorldTime::from_secs(600.0), Aim::Orbital([1.0, 0.02, 0.0].into()));
    assert_eq!(plan(&mut desk), [Maneuver::impulse(at, dv)]);
    desk.click("Cancel");
    assert!(plan(&mut desk).is_empty() && desk.shows("New impulse…"));
}

#[test]
fn a_burn_is_planned_and_uses_fuel() {
    let mut desk = planning();
    let ship = desk.ship;
    desk.game().world_mut().entity_mut(ship).insert(Body::craft().with_mass(1000.0));
    desk.settle();
    desk.click("New burn…");
    for (field, text) in [("Duration", "100 s"), ("Thrust", "980.665 N"), ("Isp", "200")] {
        desk.enter(field, text);
    }
    desk.click("Add to plan");
    desk.game().clock().resume();
    desk.game().run_to(3000.0, 1e5);
    assert_near(desk.game().gravity().body(ship).unwrap().mass(), 950.0, 1e-9);
}

#[test]
fn a_transfer_picked_from_the_plot_meets_its_target() {
    let mut desk = planning();
    let (ship, earth) = (desk.ship, desk.earth);
    let orbit = Orbit::circular(14_000.0).around(earth);
    let depot = desk.game().spawn((Name::new("Depot"), Body::craft(), orbit));
    desk.click("Transfer…");
    desk.pick("Target", "Earth");
    assert!(desk.shows("Pick another body that orbits Earth"));
    desk.pick("Target", "Depot");
    // Hohmann's transfer takes 2.147 km/s.
    assert!(desk.shows("Bright is 2.1"));

    let plot = desk.ui.get_by_label("Launch window plot").rect();
    desk.drag(plot.lerp_inside(egui::vec2(0.6, 0.01)), 10.0);
    desk.click("Plan transfer");
    let [leave, arrive] = plan(&mut desk)[..] else { panic!("a transfer has two impulses") };
    let hohmann = core::f64::consts::PI * (10_500.0 * 10_500.0 * 10_500.0 / EARTH_GM).sqrt();
    assert_near((arrive.start() - leave.start()).as_secs(), 1.6 * hohmann, 1e-3);

    desk.game().clock().resume();
    desk.game().run_to(arrive.start().as_secs() + 1.0, 1e6);
    let miss = desk.game().relative(ship, depot);
    assert_at(miss.position, [0.0; 3], 1e-4);
    assert_at(miss.velocity, [0.0; 3], 1e-7);
}

#[test]
fn a_transfer_to_a_moon_comes_from_the_planner() {
    let mut desk = planning();
    let orbit = Orbit::circular(384_400.0).around(desk.earth);
    let moon =
        desk.game().spawn((Name::new("Moon"), Body::massive_gm(4902.8), Radius(1737.0), orbit));
    desk.click("Transfer…");
    desk.pick("Target", "Moon");
    desk.enter("Arrive at", "100 km");
    desk.click("Find");
    // Hohmann's transfer leaves with 3.03 km/s.
    assert!(desk.shows(": 3.0"));
    desk.click("Plan transfer");
    let (ship, request) = (desk.ship, Predict::new(WorldTime::from_secs(4e6)));
    let path = desk.game().gravity().predict(ship, &request).unwrap();
    let pass = path
        .events()
        .iter()
        .find(|it| it.kind() == EventKind::Periapsis && it.other_entity() == Some(moon));
    assert_near(pass.unwrap().state().position.length(), 1837.0, 1.0);
}

#[test]
fn the_plot_offers_no_path_through_the_primary() {
    let mut desk = planning();
    let earth = desk.earth;
    desk.game().world_mut().entity_mut(earth).insert(Radius(6378.0));
    let elements = Elements::new(7400.0, 0.0).with_true_anomaly(3.0);
    let orbit = Orbit::from_elements(elements).around(desk.earth);
    desk.game().spawn((Name::new("Depot"), Body::craft(), orbit));
    for across in [0.0, 0.1, 0.3] {
        desk.click("Transfer…");
        desk.pick("Target", "Depot");
        let plot = desk.ui.get_by_label("Launch window plot").rect();
        desk.drag(plot.lerp_inside(egui::vec2(across, 0.99)), 10.0);
        desk.click("Plan transfer");
        let (ship, end) = (desk.ship, plan(&mut desk)[1].end());
        let path = desk.game().gravity().predict(ship, &Predict::new(end)).unwrap();
        assert!(path.events().iter().all(|event| event.kind() != EventKind::Impact));
        desk.game().gravity().send(Edit::SetPlan(ship, Vec::new()));
        desk.settle();
    }
}

#[test]
fn a_manoeuvre_is_placed_dragged_warped_to_and_removed_on_the_map() {
    let mut desk = planning();
    desk.click("Map…");
    for _ in 0..200 {
        if !plan(&mut desk).is_empty() {
            break;
        }
        // The orbit is a circle that fills 72% of the map's height.
        let map = desk.ui.get_by_label("Map").rect();
        let top = map.center() - egui::vec2(0.0, 0.36 * map.height());
        tap(&mut desk, top);
    }
    let quarter = core::f64::consts::FRAC_PI_2 * (7000.0 * 7000.0 * 7000.0 / EARTH_GM).sqrt();
    assert_near(plan(&mut desk)[0].start().as_secs(), quarter, 20.0);

    // It goes to the left there.
    let handle = desk.ui.get_by_label("Prograde handle").rect().center();
    desk.drag(handle, -40.0);
    let [Maneuver::Impulse { at, dv, .. }] = plan(&mut desk)[..] else { panic!("not one impulse") };
    assert_at(dv.components(), [40.0 * 2e-3 * (EARTH_GM / 7000.0).sqrt(), 0.0, 0.0], 0.02);

    desk.click("Remove");
    assert_eq!(plan(&mut desk), []);
    let (ship, warp) = (desk.ship, desk.game().clock().asked_warp());
    desk.game().gravity().plan(ship, Maneuver::impulse(at, dv));
    desk.settle();
    desk.click("Warp to next");
    desk.game().frames(130);
    assert_eq!(desk.game().gravity().time(), at);
    desk.settle();
    assert!(!desk.game().clock().is_paused() && desk.game().clock().asked_warp() == warp);
}

#[test]
fn the_map_of_a_craft_that_escapes_for_ever_comes_to_an_end() {
    let mut desk = planning();
    let ship = desk.ship;
    desk.game().gravity().impulse(ship, bevy::math::DVec3::Y * 9.0);
    desk.click("Map…");
    // The path is nearly straight, so it passes close to the middle of the map.
    for step in 0..400_u16 {
        let at = desk.ui.get_by_label("Map").rect().center()
            + egui::vec2(f32::from(step % 20) * 4.0 - 40.0, 0.0);
        tap(&mut desk, at);
        if !plan(&mut desk).is_empty() {
            return;
        }
    }
    panic!("there is no path to click");
}
