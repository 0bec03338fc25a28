//! Engines, tanks and stages.

use super::*;

const THREE_STAGES: &str = r#"mass: 1000, stages: [
    (mass: 40000, dry_mass: 5000, thrust: "900 kN", isp: 300),
    (mass: 9000, dry_mass: 1200, thrust: "120 kN", isp: 340),
    (mass: 2000, dry_mass: 400, thrust: "20 kN", isp: 450)]"#;

/// The delta-v and the seconds of each of those stages.
fn expected() -> [(f64, f64); 3] {
    [
        (52_000.0, 35_000.0, 9e5, 300.0),
        (12_000.0, 7_800.0, 1.2e5, 340.0),
        (3_000.0, 1_600.0, 2e4, 450.0),
    ]
    .map(|(mass, fuel, thrust, isp)| {
        (G0 * isp * libm::log(mass / (mass - fuel)), fuel * G0 * isp / thrust)
    })
}

#[test]
fn three_stages_follow_the_rocket_equation_and_drop_as_they_run_dry() {
    let plan = "maneuvers: [Fire(at: 10, duration: 5000, direction: Inertial(0, 3, 4))]";
    let mut game = alone(&format!("{THREE_STAGES}, {plan}"));
    let [first, second, third] = expected();
    for (budget, (delta_v, seconds)) in body(&game, "Ship").stages().iter().zip(expected()) {
        assert_near(budget.delta_v / delta_v, 1.0, 1e-13);
        assert_near(budget.seconds / seconds, 1.0, 1e-13);
    }
    assert_eq!((body(&game, "Ship").mass(), body(&game, "Ship").fuel()), (52_000.0, 44_400.0));

    let events = fly(&mut game, 1000.0, 1e4);
    let (staged, ended) = (times(&events, EventKind::Staging), times(&events, EventKind::BurnEnd));
    assert_eq!(
        (staged.len(), ended.len(), times(&events, EventKind::BurnStart)),
        (2, 1, vec![10.0])
    );
    assert_near(staged[0], 10.0 + first.1, 1e-10);
    assert_near(staged[1], 10.0 + first.1 + second.1, 1e-10);
    assert_near(ended[0], 10.0 + first.1 + second.1 + third.1, 1e-10);
    let along = DVec3::new(0.0, 0.6, 0.8);
    for (name, speed, mass) in [
        ("Ship stage 1", first.0, 5000.0),
        ("Ship stage 2", first.0 + second.0, 1200.0),
        ("Ship", first.0 + second.0 + third.0, 1400.0),
    ] {
        assert_at(body(&game, name).state().velocity / speed, along, 1e-11);
        assert_eq!(body(&game, name).mass(), mass);
    }
    let staging = events.iter().find(|event| event.kind() == EventKind::Staging).unwrap();
    assert_eq!(staging.other_entity(), Some(entity(&mut game, "Ship stage 1")));
    assert_eq!(body(&game, "Ship").delta_v(), 0.0);
}

#[test]
fn a_simple_ship_is_a_few_components_and_a_throttle() {
    let mut game = Game::new(Units::Si);
    let air = (bevy_orrery::gravity::Atmosphere::new(1.2, 5600.0), AirProfile::new().with_top(7e4));
    let planet = game.spawn((Body::massive_gm(GM), Radius(RADIUS), air));
    let ship = game.spawn((
        Body::craft().with_mass(1000.0),
        Vessel::staged([Stage::new(9000.0, 1200.0, 2e5, 300.0)]),
        (Landed::on(planet, Site::from_degrees(5.0, -74.0)), Hold::UP, Feels::Primary),
    ));
    game.gravity().set_throttle(ship, 1.0);
    let events = fly(&mut game, 20.0, 100.0);
    assert_eq!(times(&events, EventKind::Liftoff), [0.0]);
    assert!(game.world().get::<Vessel>(ship).is_none());
    let mass = 10_000.0 - 20.0 * 2e5 / (300.0 * G0);
    assert_near(game.get::<Body>(ship).mass().mass(Units::Si), mass, 1e-9);
    let readings = game.gravity().body(ship).unwrap().readings().unwrap();
    assert_near(readings.site.latitude().to_degrees(), 5.0, 1e-9);
    assert!(readings.altitude > 2000.0 && !readings.is_landed);
}

#[test]
fn half_throttle_takes_twice_as_long_and_a_stage_on_command_waits() {
    let mut game = alone(&format!("{THREE_STAGES}, throttle: 0.5, stage_on_command: true"));
    let events = fly(&mut game, 300.0, 1e4);
    assert_near(times(&events, EventKind::BurnEnd)[0], 2.0 * expected()[0].1, 1e-10);
    assert!(times(&events, EventKind::Staging).is_empty());
    order(&mut game, |gravity, ship| gravity.drop_stage(ship));
    let events = fly(&mut game, 310.0, 1e4);
    assert_eq!(
        (times(&events, EventKind::Staging), times(&events, EventKind::BurnStart)),
        (vec![300.0], vec![300.0])
    );
    assert_near(body(&game, "Ship").mass(), 12_000.0 - 10.0 * 6e4 / (340.0 * G0), 1e-9);
}

#[test]
fn boosters_burn_beside_the_core_and_leave_from_their_places_with_the_momentum_kept() {
    let booster = |name: &str, y: f64| {
        let engine = RocketEngine::new(1e5, 250.0);
        Part::new(name, 500.0)
            .on("core")
            .in_stage(1)
            .at(DVec3::new(-2.0, y, 0.0))
            .with_fuel(2000.0)
            .with_engine(engine)
    };
    let core = RocketEngine::new(5e4, 350.0).lit_in_stage(1);
    let core = Part::new("core", 1000.0)
        .with_fuel(4000.0)
        .with_engine(core)
        .with_inertia(DVec3::new(1e3, 9e3, 9e3));
    let mut game = alone("mass: 500, spin: (0.3, 0, 0)");
    let vessel = Vessel::new([core, booster("left", 1.5), booster("right", -1.5)]);
    order(&mut game, |gravity, ship| gravity.send(Edit::SetVessel(ship, Box::new(vessel))));
    let budget = body(&game, "Ship").stages()[0];
    order(&mut game, |gravity, ship| gravity.set_throttle(ship, 1.0));

    let (seconds, flow) = (2000.0 * 250.0 * G0 / 1e5, 2e5 / (250.0 * G0) + 5e4 / (350.0 * G0));
    let speed = 2.5e5 / flow * libm::log(10_500.0 / (10_500.0 - flow * seconds));
    assert_near(budget.delta_v, speed, 1e-9);
    let events = fly(&mut game, seconds + 1e-9, 1e3);
    assert_eq!(times(&events, EventKind::Staging).len(), 2);
    let all = ["Ship", "Ship left", "Ship right"].map(|name| body(&game, name));
    let momentum: DVec3 = all.iter().map(|it| it.state().velocity * it.mass()).sum();
    assert_at(momentum / (10_500.0 - flow * seconds), [speed, 0.0, 0.0], 1e-6);
    let apart = all[1].relative_to(all[2]).unwrap();
    assert_near(apart.position.length(), 3.0, 1e-6);
    assert_near(apart.velocity.length(), 0.9, 1e-6);
    assert_near(all[1].relative_to(all[0]).unwrap().position.x, -2.0, 1e-6);
}

#[test]
fn a_drop_tank_is_drained_first_and_a_dropped_part_takes_its_subtree() {
    let mut game = alone(
        r#"mass: 100, throttle: 1, parts: [
        (name: "motor", dry_mass: 100, fuel: 300, engine: (thrust: 9806.65, isp: 100)),
        (name: "tank", stage: 1, dry_mass: 20, fuel: 200),
        (name: "boom", dry_mass: 5), (name: "dish", on: "boom", dry_mass: 7)]"#,
    );
    assert_near(times(&fly(&mut game, 25.0, 1e3), EventKind::Staging)[0], 20.0, 1e-12);
    assert_near(body(&game, "Ship").vessel().part("motor").unwrap().fuel(), 250.0, 1e-10);
    order(&mut game, |gravity, ship| gravity.drop_part(ship, "boom"));
    assert_eq!(
        (body(&game, "Ship boom").mass(), body(&game, "Ship").vessel().parts().len()),
        (12.0, 1)
    );
}

#[test]
fn a_rocket_that_is_too_heavy_waits_on_the_pad_until_it_has_burnt_enough() {
    let ship = r#"(name: "Ship", parent: "Home", site: (0, 0), mass: 1000, throttle: 1, stages: [(10000, 1000, 1e5, 300)])"#;
    let mut game = start_text(&home("", ship));
    let events = fly(&mut game, 60.0, 1e4);
    let light_enough = (11_000.0 - 1e5 / (GM / (RADIUS * RADIUS))) / (1e5 / (300.0 * G0));
    assert_eq!(times(&events, EventKind::Liftoff).len(), 1);
    assert_near(times(&events, EventKind::Liftoff)[0], light_enough, 1e-4);
    assert!(times(&events, EventKind::Landing).is_empty());
}

#[test]
fn a_stage_does_not_hit_its_ship_and_is_removed_when_it_crashes() {
    for rule in ["Report", "Merge", "Bounce(0.5)"] {
        let ship = r#"(name: "Ship", parent: "Home", site: (0, 0), mass: 500, radius: 3, throttle: 1,
            stages: [(1500, 1000, 1e5, 300), (3000, 500, 6e4, 340)])"#;
        let mut game =
            start_text(&home("", ship).replacen('(', &format!("(collisions: {rule}, "), 1));
        let events = fly(&mut game, 100.0, 1e4);
        let impacts =
            Vec::from_iter(events.iter().filter(|event| event.kind() == EventKind::Impact));
        assert_eq!(impacts.len(), 1, "{rule}");
        assert_eq!((impacts[0].name(), impacts[0].other_name()), ("Ship stage 1", Some("Home")));
        assert_eq!(game.gravity().bodies().len(), 2);
        assert_eq!(game.world_mut().query::<&Body>().iter(game.world()).count(), 2);
    }
}

#[test]
fn impossible_vessels_and_orders_are_refused_by_their_cause() {
    let mut game =
        start_text(&home("", r#"(name: "Ship", parent: "Home", orbit: (a: 8e5), motion: Craft)"#));
    let (ship, planet) = (body(&game, "Ship").id(), body(&game, "Home").id());
    let (a, b) = (Part::new("a", 1.0), Part::new("b", 1.0));
    let fit = |id, vessel| Edit::SetVessel(id, Box::new(vessel));
    for (edit, obstacle) in [
        (fit(ship, Vessel::new([a.clone().on("b"), b.clone().on("a")])), Obstacle::PartsInCircle),
        (fit(ship, Vessel::new([a.clone().on("a")])), Obstacle::PartsInCircle),
        (fit(ship, Vessel::new([a.clone().on("c")])), Obstacle::PartWithoutParent),
        (fit(ship, Vessel::new([a.clone(), a.clone()])), Obstacle::PartsShareName),
        (fit(ship, Vessel::staged([Stage::new(1.0, 2.0, 1.0, 1.0)])), Obstacle::HeavierDry),
        (fit(planet, Vessel::new([b])), Obstacle::NotACraft),
        (Edit::SetThrottle(ship, 1.0), Obstacle::NoMainEngine),
        (Edit::DropStage(ship), Obstacle::NoStage),
        (Edit::DropPart(ship, "a".into()), Obstacle::NoSuchPart),
        (Edit::SetParachutes(ship, true), Obstacle::NoParachute),
        (Edit::Join(ship, planet), Obstacle::JointOfNonCraft),
        (Edit::Join(ship, ship), Obstacle::RidesOnItself),
        (Edit::SetHold(ship, Some(Hold::Target(ship))), Obstacle::TargetsItself),
        (Edit::SetFeels(planet, Feels::Primary), Obstacle::NotACraft),
    ] {
        assert_eq!(refusal(&mut game, edit).obstacle(), Some(obstacle));
    }
    for (edit, words) in [
        (
            Edit::SetInertia(ship, Some(Inertia::new(DVec3::new(1.0, -2.0, 3.0)))),
            "moment of inertia is -2.0",
        ),
        (Edit::PlaceAt(ship, planet, Site::from_degrees(100.0, 0.0)), "latitude is 100.0"),
        (Edit::SetHold(ship, Some(Hold::Fixed(DVec3::ZERO))), "length of the direction"),
        (Edit::SetSteering(ship, Steering::new(DVec3::X * 2.0, DVec3::ZERO)), "steering is 2.0"),
        (
            Edit::SetGround(planet, Box::new(Ground::new().with_flattening(0.7))),
            "flattening is 0.7",
        ),
        (fit(ship, Vessel::new([a.with_fuel(f64::NAN)])), "mass of fuel is NaN"),
    ] {
        let error = refusal(&mut game, edit).to_string();
        assert!(error.contains(words), "{error}");
    }
}
