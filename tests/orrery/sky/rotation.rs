use bevy_orrery::gravity::TidalLock;

use super::*;

/// The figures are from SPICE with `pck00011`, a year after J2000, in ecliptic axes.
#[test]
fn bodies_turn_as_the_iaus_models_say() {
    let mut game = start(&full());
    game.run_to(365.25 * DAY, 1e9);
    for (name, meridian, pole) in [
        (
            "Moon",
            [-0.987_317_2, 0.156_822_9, -0.024_726_4],
            [-0.026_228_6, -0.007_516_7, 0.999_627_7],
        ),
        ("Mars", [-0.674_008_5, -0.677_465_4, 0.294_539], [0.446_154_7, -0.055_531_4, 0.893_231_4]),
        (
            "Phobos",
            [-0.883_797_9, -0.136_53, 0.447_505_1],
            [0.458_917_3, -0.066_764_8, 0.885_966_9],
        ),
        (
            "Triton",
            [-0.254_758_2, -0.781_585, -0.569_406],
            [0.450_004_3, -0.617_012_3, 0.645_594_3],
        ),
        (
            "Uranus",
            [0.765_252_6, -0.078_918_3, 0.638_874_3],
            [-0.211_999_6, -0.967_989, 0.134_363_2],
        ),
    ] {
        let (orientation, tolerance) =
            (body(&game, name).orientation(), if name == "Mars" { 1e-5 } else { 2e-7 });
        assert_at(orientation * DVec3::X, meridian, tolerance);
        assert_at(orientation * DVec3::Z, pole, tolerance);
    }
}

/// The figures are from ERFA's `c2t06a`, with UTC for UT1.
#[test]
fn earth_is_turned_to_within_a_second_of_time_and_its_pole_to_half_an_arcsecond() {
    let earth = body(&start(&full()), "Earth").rotation_model().unwrap().clone();
    for (date, greenwich, pole) in [
        (
            "1969-07-20 20:17 UTC",
            [-0.452_885_3, -0.818_518, 0.353_444_7],
            [-0.002_954_2, 0.397_805_6, 0.917_465],
        ),
        (
            "2024-04-08 18:17:20 UTC",
            [-0.366_817_6, 0.853_854_9, -0.369_292_1],
            [0.002_347_9, 0.397_811_7, 0.917_464_1],
        ),
    ] {
        let seconds = date.parse::<bevy_orrery::units::Epoch>().unwrap().since_j2000().as_secs();
        let mut game = Game::new(Units::Km);
        game.spawn((Name::new("Earth"), Body::massive(1.0), earth.clone().starting_after(seconds)));
        game.idle();
        assert_at(body(&game, "Earth").orientation() * DVec3::X, greenwich, TAU / DAY);
        assert_at(body(&game, "Earth").orientation() * DVec3::Z, pole, 2.4e-6);
    }
}

#[test]
fn a_models_spin_is_the_rate_of_its_orientation_and_a_new_spin_ends_it() {
    let mut game = Game::new(Units::Km);
    let model = RotationModel::new([0.3, 1e-5, 0.0], [1.0, -2e-5, 1e-12], [2.0, 1e-4, 0.0]);
    game.spawn((
        Name::new("Top"),
        Body::massive(1.0),
        model.with_term([0.5, 3e-4, 0.0], [0.1, 0.2, 0.3]),
    ));
    let [before, middle, after] = [999.0, 1000.0, 1001.0].map(|seconds| {
        fly(&mut game, seconds, 1e5);
        (body(&game, "Top").orientation(), body(&game, "Top").spin())
    });
    assert_at((after.0 * before.0.conjugate()).xyz(), middle.1, 1e-10);

    let id = body(&game, "Top").id();
    game.gravity().send(Edit::SetSpin(id, DVec3::ZERO));
    fly(&mut game, 5000.0, 1e5);
    assert!(body(&game, "Top").rotation_model().is_none());
    assert!(body(&game, "Top").orientation().abs_diff_eq(after.0, 1e-14));
}

#[test]
fn a_locked_moon_turns_evenly_and_librates_by_the_equation_of_the_centre() {
    for motion in [Body::massive_gm(5e3), Body::craft().with_motion(Motion::Rails)] {
        let mut game = Game::new(Units::Km);
        let planet = game.spawn((Name::new("Planet"), Body::massive_gm(4e5)));
        let orbit =
            Orbit::from_elements(Elements::new(1e5, 0.1).with_inclination(0.4)).around(planet);
        game.spawn((Name::new("Moon"), motion, orbit, TidalLock(planet)));
        game.idle();
        let period = body(&game, "Moon").conic().unwrap().period().unwrap();
        for turns in [0.25, 7.5, 100.8] {
            game.run_to(turns * period, 1e8);
            let (state, moon) = (relative(&mut game, "Planet", "Moon"), body(&game, "Moon"));
            let (seen, anomaly) = (moon.orientation().conjugate() * state.position, TAU * turns);
            let centre = 0.19975 * libm::sin(anomaly)
                + 0.0125 * libm::sin(2.0 * anomaly)
                + 0.00108 * libm::sin(3.0 * anomaly);
            assert_near(libm::atan2(seen.y, seen.x), centre, 2e-4);
            assert_near(seen.z, 0.0, 1e-6);
            assert_near(moon.spin().length() * period, TAU, 1e-9);
        }
        // With its planet gone it spins on from where it was.
        let (orientation, spin) = (body(&game, "Moon").orientation(), body(&game, "Moon").spin());
        game.world_mut().despawn(planet);
        game.idle();
        assert!(body(&game, "Moon").orientation().abs_diff_eq(orientation, 1e-14));
        assert_at(body(&reopened(game, false), "Moon").spin(), spin, 1e-18);
    }
}

#[test]
fn an_orbit_about_the_equator_is_tilted_from_the_parents_pole() {
    let mut game = start_text(
        r#"(units: Km, bodies: [(name: "Planet", gm: 4e5, pole: (0.6, 0, 0.8)),
            (name: "Flat", parent: "Planet", orbit: (a: 1e4, plane: Equator)),
            (name: "Polar", parent: "Planet", orbit: (a: 1e4, e: 0.5, i: 90, node: 30, periapsis: 90, plane: Equator))])"#,
    );
    let (pole, flat) = (DVec3::new(0.6, 0.0, 0.8), relative(&mut game, "Flat", "Planet"));
    assert_at(flat.position, [0.0, 1e4, 0.0], 1e-9);
    assert_at(flat.position.cross(flat.velocity).normalize(), pole, 1e-14);
    assert_at(relative(&mut game, "Polar", "Planet").position, pole * 5e3, 1e-9);
}

#[test]
fn a_rocket_flies_from_a_planet_with_a_moving_pole_and_lands_on_it_again() {
    let mut game = start_text(
        r#"(bodies: [(name: "Rock", gm: 6.5e10, radius: 2e5, motion: Fixed, terrain: {"hills": (height: 300, count: 9)},
             rotation: (right_ascension: [0, 90000], declination: 70, meridian: [0, 250]),
             harmonics: (radius: 2e5, terms: [(2, 0, -1e-4, 0), (2, 2, 3e-5, 0)])),
            (name: "Ship", parent: "Rock", site: (5, 9), mass: 800, stages: [(3000, 500, 2e4, 300)],
             autopilot: [Coast(time: 1e5), Ascend(altitude: 3e4), Coast(time: 1e4), Land])])"#,
    );
    let kinds = Vec::from_iter(fly(&mut game, 2e5, 1e6).iter().map(OrbitEvent::kind));
    assert_eq!(kinds.iter().filter(|&&kind| kind == EventKind::TaskDone).count(), 4, "{kinds:?}");
    assert!(body(&game, "Ship").readings().unwrap().is_landed);
}

#[test]
fn a_bad_rotation_is_refused_with_its_cause() {
    for (fields, cause) in [
        ("rotation: Locked", "no `parent`"),
        ("rotation: Lockd", "did you mean"),
        ("rotation: (declination: 90, meridian: [0, 360])", "right_ascension"),
        (
            "rotation: (right_ascension: [1, 2, 3, 4], declination: 90, meridian: 0)",
            "one to three numbers",
        ),
        (
            "rotation: (right_ascension: 0, declination: 90, meridian: 0), rotation_period: 5",
            "rotation_period",
        ),
        ("rotation: (right_ascension: 0, declination: 90, meridian: 0), j2: 0.1", "`harmonics`"),
        (
            "rotation: (right_ascension: 0, declination: 90, meridian: 0), inertia: (1, 2, 2)",
            "cannot be combined",
        ),
    ] {
        let message = fault(&format!(r#"(name: "A", gm: 1, radius: 1, {fields})"#));
        assert!(message.contains(cause), "{message}");
    }
}
