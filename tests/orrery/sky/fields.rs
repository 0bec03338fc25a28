use super::*;

/// A body of the full solar system alone, with its field, these further fields, and a craft.
fn alone(name: &str, fields: &str, craft: &str) -> Game {
    let field = body(&start(&full()), name).harmonics().unwrap().clone();
    let (radius, terms) = (field.radius(), field.terms());
    start_text(&format!(
        r#"(units: Km, bodies: [(name: "{name}", harmonics: (radius: {radius}, terms: {terms:?}), {fields}),
            (name: "Ship", parent: "{name}", {craft})])"#
    ))
}

/// The reference is SciPy's DOP853 at a tolerance of 1e-12, with the forces of SHTOOLS.
#[test]
fn a_low_lunar_orbit_wanders_as_an_independent_integration_says() {
    let mut game =
        alone("Moon", r#"gm: 4902.8, rotation_period: "27.32 d""#, "orbit: (a: 1838, i: 80)");
    for (days, eccentricity, place) in [
        (5.0, 0.006_197_12, [1431.4996, 199.0538, 1140.6901]),
        (10.0, 0.012_677_61, [513.0809, 312.3927, 1734.9288]),
        (15.0, 0.019_596_74, [-730.7854, 309.5016, 1643.6546]),
        (20.0, 0.010_157_68, [-1633.4757, 220.9776, 770.1865]),
    ] {
        fly(&mut game, days * DAY, 1e7);
        let conic = body(&game, "Ship").conic().unwrap();
        assert_near(conic.elements().eccentricity(), eccentricity, 1e-7);
        assert_at(conic.state().position, place, 0.005);
    }
}

#[test]
fn a_sun_synchronous_orbit_keeps_its_local_time() {
    let mut game = start(&full());
    let earth = body(&game, "Earth");
    let (pole, gm, earth) = (earth.orientation() * DVec3::Z, earth.gm(), earth.entity());
    // The inclination at which J2 turns the node once a year, for the mean axis of this start.
    let (axis, j2, radius): (f64, _, f64) = (7078.0, 1.0826e-3, 6378.1363);
    let mean = axis - 1.5 * j2 * radius * radius / axis;
    let fastest = 1.5 * (gm / mean).sqrt() / mean * j2 * (radius / mean) * (radius / mean);
    let inclination = libm::acos(-TAU / (365.2422 * DAY) / fastest);
    let elements = Elements::new(axis, 0.0).with_inclination(inclination).about_equator(pole);
    game.spawn((Name::new("Ship"), Body::craft(), Orbit::from_elements(elements).around(earth)));
    game.idle();
    let minutes = |game: &mut Game| {
        let (ship, sun) =
            (relative(game, "Ship", "Earth"), relative(game, "Sun", "Earth").position);
        let node = pole.cross(ship.position.cross(ship.velocity));
        libm::atan2(sun.cross(node).dot(pole), sun.dot(node)) / TAU * 1440.0
    };
    let first = minutes(&mut game);
    // The true Sun runs up to 17 minutes from the mean one, and is back after a year.
    for (days, tolerance) in [(91.0, 25.0), (182.0, 25.0), (274.0, 25.0), (365.2422, 5.0)] {
        game.run_to(days * DAY, 1e8);
        assert_near(minutes(&mut game), first, tolerance);
    }
}

#[test]
fn the_term_of_degree_2_is_j2_for_craft_and_moons() {
    let [plain, uneven] = ["j2: 0.01", &format!("harmonics: (6e4, [(2, 0, {}, 0)])", -0.01 / 5_f64.sqrt())].map(|bulge| {
        let mut game = start_text(&format!(
            r#"(units: Km, bodies: [(name: "Giant", gm: 4e7, radius: 6e4, pole: (0.3, 0.1, 1), {bulge}),
                (name: "Moon", gm: 4e4, parent: "Giant", orbit: (a: 4e5, e: 0.1, i: 30)),
                (name: "Ship", parent: "Giant", orbit: (a: 9e4, e: 0.2, i: 70))])"#
        ));
        fly(&mut game, 10.0 * DAY, 1e7);
        ["Giant", "Moon", "Ship"].map(|name| body(&game, name).state().position)
    });
    plain.into_iter().zip(uneven).for_each(|(expected, found)| assert_at(found, expected, 1e-3));
}

/// The pull of J3 is even in the offset, so the sign of its reaction is easy to get wrong.
#[test]
fn a_field_acts_alike_in_either_order_of_the_bodies_and_keeps_momentum() {
    let bodies = [
        r#"(name: "Pear", gm: 100, rotation_period: 9000, harmonics: (300, [(3, 0, 0.01, 0), (3, 2, 0.004, -0.002)]))"#,
        r#"(name: "Moon", gm: 30, position: (900, 0, 200), velocity: (0, 0.33, 0.1))"#,
    ];
    let [one, other] = [bodies, [bodies[1], bodies[0]]].map(|bodies| {
        let mut game = start_text(&format!("(units: Km, bodies: [{}])", bodies.join(", ")));
        fly(&mut game, DAY, 1e6);
        let momentum: DVec3 = game.gravity().bodies().map(|it| it.state().velocity * it.gm()).sum();
        assert_at(momentum, [0.0, 9.9, 3.0], 1e-11);
        relative(&mut game, "Moon", "Pear").position
    });
    assert_at(one, other, 1e-6);
}

#[test]
fn turning_a_body_turns_its_field_at_once() {
    let mut game = start_text(
        r#"(units: Km, bodies: [(name: "Rock", gm: 100, motion: Fixed), (name: "Ship", position: (900, 0, 0))])"#,
    );
    let rock = entity(&mut game, "Rock");
    game.world_mut().entity_mut(rock).insert(Harmonics::new(300.0, [(2, 2, 0.01, 0.0)]));
    let gained = |game: &mut Game, until| {
        let before = body(game, "Ship").state().velocity.x;
        fly(game, until, 1.0);
        (before - body(game, "Ship").state().velocity.x) / (0.1 * 100.0 / 810_000.0) - 1.0
    };
    // Over the long axis the term adds 3·√15/2·C·(R/r)² of the pull, and over the short one takes it.
    let share = 1.5 * 15_f64.sqrt() * 0.01 / 9.0;
    assert_near(gained(&mut game, 0.1), share, 1e-7);
    let (id, turn) = (body(&game, "Rock").id(), bevy_orrery::orbit::rotation(DVec3::Z * TAU / 4.0));
    game.gravity().send(Edit::SetOrientation(id, turn));
    assert_near(gained(&mut game, 0.2), -share, 1e-7);
}

#[test]
fn a_bad_field_is_refused_with_its_cause_and_a_tables_first_rows_are_not() {
    let planet = |terms: &str, more: &str| {
        format!(r#"(name: "A", gm: 1, radius: 1, {more} harmonics: (radius: 1, terms: [{terms}]))"#)
    };
    for (terms, more, cause) in [
        ("(2, 3, 0.1, 0)", "", "at most its degree"),
        ("(2.5, 0, 0.1, 0)", "", "a whole number"),
        ("(2, -1, 0.1, 0)", "", "a whole number"),
        ("(2, 0, 0.1)", "", "(n, m, C, S)"),
        ("(1, 0, 0.1, 0)", "", "begins at degree 2"),
        ("(2, 0, 0.1, 0.1)", "", "order 0"),
        ("(2, 0, 1082.6, 0)", "", "from -1 to 1"),
        ("(5000, 0, 0.1, 0)", "", "at most 1,200"),
        ("(2, 2, 0.1, 0), (2, 2, 0, 0.1)", "", "the same degree and order"),
        ("(2, 0, 0.1, 0)", "j2: 0.1,", "the same bulge"),
        ("(2, 0, 0.1, 0)", "motion: Craft,", "only a body that attracts"),
    ] {
        let message = fault(&planet(terms, more));
        assert!(message.contains(cause), "{message}");
    }
    let listed = planet("(0, 0, 1, 0), (1, 0, 0, 0), (1, 1, 0.0, 0.0), (2, 0, -1e-3, 0)", "");
    assert_eq!(
        body(&start_text(&format!("(bodies: [{listed}])")), "A").harmonics().unwrap().degree(),
        2
    );
}
