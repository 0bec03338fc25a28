//! Readings, sunlight and shadows.

use super::*;

#[test]
fn the_readings_of_a_craft_in_the_air_are_their_closed_forms() {
    let bodies = r#"(name: "Moon", gm: 6.5e10, radius: 2e5, motion: Rails, parent: "Home", orbit: (a: 1.2e7)),
        (name: "Lander", parent: "Moon", site: (0, 0)),
        (name: "Ship", parent: "Home", position: (0, 610000, 0), velocity: (-500, 120, 300), mass: 1000, drag_area: 2,
         hold: Horizon(1, 1, -1))"#;
    let game = start_text(&home("rotation_period: 21600, atmosphere: (1.2, 5600)", bodies));
    let it = body(&game, "Ship").readings().unwrap();
    let velocity = DVec3::new(500.0 - TAU / 21_600.0 * 6.1e5, 300.0, 120.0);
    let load = 0.6 * libm::exp(-1e4 / 5600.0) * velocity.length_squared();
    assert_at(it.surface_velocity, velocity, 1e-9);
    for (found, expected) in [
        (it.site.latitude(), 0.0),
        (it.site.longitude(), FRAC_PI_2),
        (it.altitude, 1e4),
        (it.clearance, 1e4),
        (it.surface_speed, velocity.length()),
        (it.vertical_speed, 120.0),
        (it.heading, 0.75 * PI),
        (it.pitch, libm::atan(0.5_f64.sqrt())),
        (it.dynamic_pressure, load),
        (it.g_load, load * 2.0 / 1000.0 / G0),
    ] {
        assert_near(found, expected, 1e-8);
    }
    let axis = 1.0 / (2.0 / 6.1e5 - 354_400.0 / GM);
    let eccentricity = (1.0 - 6.1e5 * 6.1e5 * 340_000.0 / (GM * axis)).sqrt();
    let anomaly = libm::acos((1.0 - 6.1e5 / axis) / eccentricity);
    let to_apoapsis =
        (PI - anomaly + eccentricity * libm::sin(anomaly)) * (axis * axis * axis / GM).sqrt();
    assert_near(it.apoapsis.unwrap().altitude, axis * (1.0 + eccentricity) - RADIUS, 1e-6);
    assert_near(it.periapsis.unwrap().altitude, axis * (1.0 - eccentricity) - RADIUS, 1e-6);
    assert_near(it.apoapsis.unwrap().time.unwrap().as_secs(), to_apoapsis, 1e-7);
    assert_eq!(it.sphere_of_influence, None);

    let it = body(&game, "Lander").readings().unwrap();
    assert_near(it.g_load, 6.5e10 / 4e10 / G0, 1e-12);
    assert_near(it.sphere_of_influence.unwrap(), 1.2e7 * libm::pow(6.5e10 / GM, 0.4), 1e-3);
}

const SUN: &str =
    r#"(name: "Sun", gm: 1e3, radius: 2.6e8, motion: Fixed, position: (-1.36e10, 0, 0))"#;

#[test]
fn the_edges_of_an_eclipse_come_at_their_exact_times() {
    for kind in ["feels: Primary", "feels: All"] {
        let ship = format!(
            r#"(name: "Ship", parent: "Home", orbit: (a: 1e6, true_anomaly: 180), {kind}, watches: [Shadow("Sun")])"#
        );
        let mut game = start_text(&home("", &format!("{SUN}, {ship}")));
        let (rate, sun) = ((GM / 1e18).sqrt(), body(&game, "Sun").id());
        // The angle from the axis of the shadow at which a circle meets a common tangent of the two.
        let edge = |star: f64| libm::asin(RADIUS / 1e6) + libm::asin((RADIUS + star) / 1.36e10);
        let (penumbra, umbra) = (edge(2.6e8), edge(-2.6e8));
        assert_eq!(body(&game, "Ship").sunlight(sun), Some(1.0));
        let mut events = fly(&mut game, (PI - edge(0.0)) / rate, 1e6);
        assert_near(body(&game, "Ship").sunlight(sun).unwrap(), 0.5, 0.01);
        events.extend(fly(&mut game, PI / rate, 1e6));
        assert_eq!(body(&game, "Ship").sunlight(sun), Some(0.0));
        events.extend(fly(&mut game, 20.0 * TAU / rate, 1e8));
        for (kind, angle) in [
            (EventKind::ShadowEnter, -penumbra),
            (EventKind::UmbraEnter, -umbra),
            (EventKind::UmbraExit, umbra),
            (EventKind::ShadowExit, penumbra),
        ] {
            assert_eq!(times(&events, kind).len(), 20);
            for (time, lap) in times(&events, kind).into_iter().zip(0..) {
                assert_near(time, (PI + angle + TAU * f64::from(lap)) / rate, 1e-6);
            }
        }
    }
}

#[test]
fn the_sun_sets_on_a_landed_craft() {
    let ship = r#"(name: "Ship", parent: "Home", site: (0, 180), watches: [Shadow("Sun")])"#;
    let mut game = start_text(&home("rotation_period: 21600", &format!("{SUN}, {ship}")));
    let events = fly(&mut game, 3.0 * 21_600.0, 1e7);
    let dusk = |star: f64| (FRAC_PI_2 - libm::asin((RADIUS + star) / 1.36e10)) / TAU * 21_600.0;
    assert_eq!(events.len(), 12);
    assert_near(times(&events, EventKind::ShadowEnter)[0], dusk(2.6e8), 1e-3);
    assert_near(times(&events, EventKind::UmbraExit)[2], 3.0 * 21_600.0 - dusk(-2.6e8), 1e-3);
}
