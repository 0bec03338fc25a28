use super::*;

fn world(units: Units, rule: CollisionRule) -> Engine {
    let mut engine = Engine::new(units);
    engine.edit(Edit::SetCollisions(rule));
    engine
}

#[test]
fn a_fast_point_does_not_tunnel_through_a_small_sphere() {
    for motion in [Motion::Craft, Motion::Fixed] {
        let mut engine = Engine::new(Units::Km);
        let sphere = engine.add_as(motion, 0.0, 1.0, at([0.0; 3], [0.0; 3]));
        let point = engine.add_at(0.0, [-100.0, 0.0, 0.0], [70.0, 0.0, 0.0]);
        engine.add_at(0.0, [-100.0, 1.001, 0.0], [70.0, 0.0, 0.0]);
        engine.run_to(3600.0);
        let [impact] = &engine.reports.events[..] else { panic!("{:?}", engine.reports.events) };
        assert_eq!(
            (impact.kind, impact.body.0, impact.other.as_ref().unwrap().0),
            (EventKind::Impact, point, sphere)
        );
        near(impact.time.as_secs(), 99.0 / 70.0, 1e-13);
    }
}

#[test]
fn a_fall_ends_at_the_known_time_and_speed() {
    for (rule, gm) in
        [(CollisionRule::Report, 0.0), (CollisionRule::Merge, 0.0), (CollisionRule::Merge, 1e-9)]
    {
        let (mut engine, _) = earth();
        engine.edit(Edit::SetCollisions(rule));
        engine.add_at(gm, [20_000.0, 0.0, 0.0], [0.0; 3]);
        engine.run_to(4600.0);
        let [impact] = engine.all(EventKind::Impact)[..] else {
            panic!("{:?}", engine.reports.events)
        };
        near(impact.time.as_secs(), 4_551.409, 5e-4);
        near(impact.state.velocity.length(), 9.226_714, 5e-7);
        assert_eq!(engine.world.bodies.len(), if rule == CollisionRule::Merge { 1 } else { 2 });
    }
}

#[test]
fn ignored_and_reported_impacts_change_no_path() {
    let ends = [CollisionRule::Ignore, CollisionRule::Report].map(|rule| {
        let (mut engine, earth) = earth();
        engine.edit(Edit::SetCollisions(rule));
        let ship = engine
            .add(0.0, Placement::Orbit(earth, Elements::new(8000.0, 0.3).with_mean_anomaly(3.0)));
        engine.run_to(20_000.0);
        (engine.of(ship), engine.all(EventKind::Impact).len())
    });
    assert_eq!(ends, [(ends[0].0, 0), (ends[0].0, 3)]);
}

#[test]
fn many_bodies_that_hit_at_one_instant_all_merge() {
    let mut engine = world(Units::Dimensionless, CollisionRule::Merge);
    let centre = engine.add_as(
        Motion::Massive,
        1.0,
        1.0,
        Placement::World(StateVector::new(DVec3::ZERO, DVec3::ZERO)),
    );
    for count in 0..24 {
        let (sin, cos) = libm::sincos(f64::from(count) * TAU / 24.0);
        let outward = DVec3::new(cos, sin, 0.0);
        let start = StateVector::new(outward * 3.0, DVec3::Z * 0.03 - outward);
        engine.add_as(Motion::Massive, 0.01, 0.01, Placement::World(start));
    }
    engine.run_to(10.0);
    assert_eq!((engine.world.bodies.len(), engine.all(EventKind::Merge).len()), (1, 24));
    near(engine.mass_of(centre), 1.24, 1e-14);
    close(engine.of(centre).velocity * 1.24, DVec3::Z * 0.24 * 0.03, 1e-14);
    close(engine.of(centre).position * 1.24, DVec3::Z * 0.24 * 0.3, 1e-12);
}

#[test]
fn a_ship_that_crashes_changes_no_bit_of_the_planet() {
    let ends = [false, true].map(|crash| {
        let (mut engine, earth) = earth();
        engine.edit(Edit::SetCollisions(CollisionRule::Merge));
        engine.add(4902.8, Placement::Orbit(earth, Elements::new(384_400.0, 0.05)));
        if crash {
            engine.add_as(Motion::Craft, 1000.0, 0.1, at([20_000.0, 0.0, 0.0], [0.0; 3]));
        }
        engine.run_to(1e6);
        hash(&engine.world.bodies)
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_bounce_keeps_momentum_and_the_given_share_of_the_closing_speed() {
    let mut engine = world(Units::Si, CollisionRule::Bounce(0.5));
    let light = engine.add_as(Motion::Craft, 1.0, 1.0, at([-10.0, 0.0, 0.0], [4.0, 0.0, 0.0]));
    let heavy = engine.add_as(Motion::Craft, 3.0, 1.0, at([0.0; 3], [0.0; 3]));
    engine.run_to(100.0);
    assert_eq!(engine.times(EventKind::Impact), [2.0]);
    close(engine.of(light).velocity, [-0.5, 0.0, 0.0], 1e-14);
    close(engine.of(heavy).velocity, [1.5, 0.0, 0.0], 1e-14);
}

#[test]
fn a_bouncing_ball_comes_to_rest_without_stalling_the_run() {
    for (motion, mass) in [(Motion::Craft, 1.0), (Motion::Massive, 1e20)] {
        let (mut engine, earth) = earth();
        engine.edit(Edit::SetCollisions(CollisionRule::Bounce(0.8)));
        let ball = engine.add_as(motion, mass, 1.0, at([6380.0, 0.0, 0.0], [0.0; 3]));
        engine.run_to(1e9);
        let impacts = engine.all(EventKind::Impact);
        for pair in impacts.windows(2) {
            near(pair[1].state.velocity.length() / pair[0].state.velocity.length(), 0.8, 1e-6);
        }
        assert!(impacts.len() > 20 && engine.steps() < 500, "{} steps", engine.steps());
        assert_eq!(engine.motion_of(ball), Motion::Attached);
        near(engine.relative(ball, earth).unwrap().position.length(), 6379.0, 1e-8);
    }
}

#[test]
fn a_heap_of_bodies_settles() {
    let mut engine = world(Units::Dimensionless, CollisionRule::Bounce(0.3));
    for count in (0..8).map(f64::from) {
        let position =
            [libm::sin(count * 2.4) * count, libm::cos(count * 2.4) * count, count * 0.3];
        engine.add_as(Motion::Massive, 1.0 + count / 10.0, 0.4, at(position, [0.0; 3]));
    }
    let mut work = 0;
    engine.advance(secs(500.0), |progress| {
        work += progress.work;
        work < 2_000_000
    });
    assert_eq!(engine.now(), secs(500.0));
    let ids = (0..8).map(BodyId);
    close(ids.map(|id| engine.of(id).velocity * engine.mass_of(id)).sum(), [0.0; 3], 1e-11);
}

#[test]
fn a_craft_thrusting_into_another_ends_up_docked() {
    let mut engine = world(Units::Si, CollisionRule::Bounce(0.5));
    let tug = engine.add_as(Motion::Craft, 100.0, 1.0, at([-3.0, 0.0, 0.0], [0.0; 3]));
    engine.add_as(Motion::Craft, 50.0, 1.0, at([0.0; 3], [0.0; 3]));
    engine.edit(Edit::SetThrust(
        tug,
        Some(Thrust::new(15.0, f64::INFINITY, Aim::Inertial(DVec3::X))),
    ));
    engine.run_to(1000.0);
    near(engine.of(tug).velocity.x, 100.0, 1e-9);
    assert!(engine.steps() < 500, "{} steps", engine.steps());
}

#[test]
fn a_ship_that_lands_under_power_and_shuts_down_changes_no_bit_of_the_planet() {
    let ends = [false, true].map(|lands| {
        let (mut engine, earth) = earth();
        engine.edit(Edit::SetCollisions(CollisionRule::Bounce(0.0)));
        engine.add(4902.8, Placement::Orbit(earth, Elements::new(384_400.0, 0.05)));
        if lands {
            let ship = engine.add_as(Motion::Craft, 1e3, 0.0, at([6379.0, 0.0, 0.0], [0.0; 3]));
            engine.edit(Edit::SetThrust(ship, Some(Thrust::new(5.0, 300.0, Aim::Body(DVec3::X)))));
            engine.run_to(100.0);
            assert_eq!(engine.motion_of(ship), Motion::Attached);
            engine.edit(Edit::SetThrust(ship, None));
        }
        engine.run_to(1e6);
        hash(&&engine.world.bodies[..2])
    });
    assert_eq!(ends[0], ends[1]);
}

#[test]
fn a_body_that_has_merged_past_the_limits_on_input_can_be_stored_and_edited() {
    let mut engine = world(Units::Dimensionless, CollisionRule::Merge);
    let [kept, _] = [0.0, 1e30]
        .map(|x| engine.add_as(Motion::Massive, 1e60, 1e30, at([x, 0.0, 0.0], [0.0; 3])));
    engine.run_to(1.0);
    engine = engine.reloaded();
    engine.edit(Edit::Watch(kept, Watch::Altitude(1.0)));
    assert_eq!(engine.mass_of(kept), 2e60);
    assert!(engine.apply(&Edit::SetMass(kept, BodyMass::Mass(2e60))).is_err());
    assert!(engine.apply(&Edit::SetRadius(kept, 2e30)).is_err());
}

#[test]
fn bodies_merge_at_once_if_that_becomes_the_rule_just_as_they_touch() {
    for motion in [Motion::Rails, Motion::Massive] {
        let (mut engine, earth) = earth();
        let dive = Elements::from_periapsis(6000.0, 0.3).with_mean_anomaly(-1.0);
        engine.add_as(motion, 1e18, 200.0, Placement::Orbit(earth, dive));
        engine.advance(secs(1e4), |progress| progress.events.is_empty());
        let touch = engine.now();
        engine.edit(Edit::SetCollisions(CollisionRule::Merge));
        engine.run_to(touch.as_secs() + 1.0);
        let merges = Vec::from_iter(engine.all(EventKind::Merge).iter().map(|event| event.time));
        assert_eq!(merges, [touch + WorldTime::from_attos(1)]);
    }
}
