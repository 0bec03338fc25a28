use super::*;

fn leapfrog(seconds: f64) -> Edit {
    Edit::SetIntegrator(Integrator::Leapfrog { step: secs(seconds) })
}

/// A Plummer sphere of unit mass and scale, with G = 1, by the method of Aarseth, Hénon and Wielen.
fn plummer(count: usize) -> Engine {
    let mut seed = 7_u64;
    let mut random = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 11) as f64 / (1_u64 << 53) as f64
    };
    let mut engine = Engine::new(Units::Dimensionless);
    engine.edit(Edit::SetSoftening(0.05));
    for _ in 0..count {
        let radius = 1.0 / (libm::pow(random() * 0.999, -2.0 / 3.0) - 1.0).sqrt();
        let share = loop {
            let (share, height) = (random(), random() / 10.0);
            if height < share * share * libm::pow(1.0 - share * share, 3.5) {
                break share;
            }
        };
        let speed = share * (2.0 / (1.0 + radius * radius).sqrt()).sqrt();
        let [position, velocity] = [radius, speed].map(|length| {
            let (z, (sin, cos)) = (2.0 * random() - 1.0, libm::sincos(TAU * random()));
            let flat = (1.0 - z * z).sqrt();
            [flat * cos, flat * sin, z].map(|part| part * length)
        });
        engine.add_at(1.0 / count as f64, position, velocity);
    }
    engine
}

fn softened_energy(engine: &Engine) -> f64 {
    let states: Vec<_> =
        engine.world.bodies.iter().map(|body| engine.world.absolute(body).value()).collect();
    let (mass, softening) = (1.0 / states.len() as f64, engine.world.softening);
    let mut energy = 0.0;
    for (index, own) in states.iter().enumerate() {
        energy += mass * own.velocity.length_squared() / 2.0;
        for other in &states[..index] {
            energy -= mass * mass
                / (own.position.distance_squared(other.position) + softening * softening).sqrt();
        }
    }
    energy
}

/// How far a moon of 7,000 km is from its circle after 1,000.5 s, which is inside a step.
fn miss(step: f64) -> f64 {
    let (mut engine, _) = earth();
    let speed = (EARTH_GM / 7000.0).sqrt();
    let moon = engine.add_at(1e-9, [7000.0, 0.0, 0.0], [0.0, speed, 0.0]);
    engine.edit(leapfrog(step));
    engine.run_to(1000.5);
    assert_eq!(engine.take_troubles(), []);
    let (sin, cos) = libm::sincos(1000.5 * speed / 7000.0);
    engine.of(moon).position.distance(DVec3::new(cos, sin, 0.0) * 7000.0)
}

#[test]
fn the_error_falls_with_the_square_of_the_step() {
    // The leading error is near r·(ωh)²·ωt/6, which is 0.59 km at 20 s.
    assert!(miss(20.0) < 1.0, "{}", miss(20.0));
    near(miss(40.0) / miss(20.0), 4.0, 0.1);
}

#[test]
fn a_step_too_long_for_phobos_names_it_and_a_safe_step() {
    let phobos = |step| {
        let mut engine = Engine::new(Units::Km);
        engine.add_at(42_828.37, [0.0; 3], [0.0; 3]);
        let start = at([9376.0, 0.0, 0.0], [0.0, (42_828.37_f64 / 9376.0).sqrt(), 0.0]);
        let moon = engine.add_spec(
            BodySpec::new(Motion::Massive, BodyMass::Gm(7e-4), start).with_name("Phobos"),
        );
        engine.edit(leapfrog(step));
        engine.run_to(86_400.0);
        (engine.take_troubles(), engine.of(moon).position.length())
    };
    let (troubles, _) = phobos(6.0 * 3600.0);
    let [trouble @ Trouble::StepTooLong { safe_step: safe, .. }] = &troubles[..] else {
        panic!("{troubles:?}")
    };
    assert!(trouble.to_string().contains("\"Phobos\"") && trouble.to_string().contains("4.39e2 s"));
    let (troubles, distance) = phobos(*safe);
    assert_eq!(troubles, []);
    near(distance, 9376.0, 94.0);
}

#[test]
fn a_plummer_sphere_keeps_its_energy_over_ten_crossing_times() {
    // A crossing takes GM^(5/2) / (2|E|)^(3/2), with E = -3π/64.
    let end = 10.0 / libm::pow(3.0 * TAU / 64.0, 1.5);
    for integrator in [Integrator::Auto, Integrator::Tree { step: secs(1.0 / 32.0), theta: None }] {
        let mut engine = plummer(4096);
        engine.edit(Edit::SetIntegrator(integrator));
        let start = softened_energy(&engine);
        near(start, -3.0 * TAU / 128.0, 0.01);
        engine.run_to(end);
        near(softened_energy(&engine) / start, 1.0, 1e-3);
        let turned = (integrator == Integrator::Auto)
            .then_some(Trouble::TurnedToLeapfrog { attractors: 4096 });
        assert_eq!(engine.take_troubles(), turned.as_slice());
    }
}

#[test]
fn stops_restores_and_the_background_change_no_bit() {
    let start = || {
        let mut engine = plummer(2100);
        engine.add_at(0.0, [0.1, 0.2, 0.3], [0.3, 0.0, 0.0]);
        engine
    };
    let (mut straight, mut broken, mut stalls) = (start(), start(), 0);
    straight.run_to(0.1);
    for stop in 1..=5 {
        while broken.now() < secs(0.1 * f64::from(stop) / 5.0) {
            broken.hurry_to(0.1 * f64::from(stop) / 5.0);
            stalls += 1;
        }
        broken = if stop == 2 { broken.reloaded() } else { broken };
    }
    assert!(stalls > 5 && broken.pace().is_some());
    assert_eq!(hash(&straight.world.state), hash(&broken.world.state));
}

#[test]
fn scripted_bodies_keep_their_paths_and_craft_feel_the_crowd() {
    let (mut engine, earth) = earth();
    engine.edit(Edit::SetMotion(earth, Motion::Fixed));
    let circle = |radius| Placement::Orbit(earth, Elements::new(radius, 0.0));
    let moon = engine.add_as(Motion::Rails, 1.0, 0.0, circle(20_000.0));
    let craft = engine.add(0.0, circle(7000.0));
    engine.edit(leapfrog(100.0));
    engine.run_to(5000.0);
    close(engine.of(earth).position, [0.0; 3], 0.0);
    for (body, radius) in [(moon, 20_000.0), (craft, 7000.0)] {
        let (sin, cos) = libm::sincos(5000.0 * (EARTH_GM / radius).sqrt() / radius);
        close(engine.of(body).position, [radius * cos, radius * sin, 0.0], 1e-6);
    }
}

#[test]
fn a_fast_body_does_not_tunnel_through_one_of_a_crowd() {
    let mut engine = Engine::new(Units::Km);
    for index in 0..1000 {
        let place = [index % 10, index / 10 % 10, index / 100].map(|part| f64::from(part) * 100.0);
        engine.add_as(Motion::Massive, 1.0, 1.0, at(place, [0.0; 3]));
    }
    // It passes between all the others, and hits the one at (500, 500, 0).
    engine.add_as(Motion::Massive, 1.0, 1.0, at([550.0, 530.0, 0.0], [-50.0, -30.0, 0.0]));
    engine.edit(leapfrog(3600.0));
    engine.edit(Edit::SetCollisions(CollisionRule::Merge));
    engine.run_to(2.0);
    assert_eq!(engine.world.bodies.len(), 1000);
    near(engine.times(EventKind::Impact)[0], 1.0 - 2.0 / 3400.0_f64.sqrt(), 1e-9);
}

#[test]
fn softening_levels_off_the_pull_on_bodies_and_craft_with_either_method() {
    for (integrator, tolerance) in
        [(Integrator::Gauss, 1e-9), (Integrator::Leapfrog { step: secs(0.01) }, 1e-3)]
    {
        let mut engine = Engine::new(Units::Dimensionless);
        engine.edit(Edit::SetSoftening(4.0));
        engine.edit(Edit::SetIntegrator(integrator));
        engine.add_at(125.0, [0.0; 3], [0.0; 3]);
        // At a distance of 3 the pull is 125 × 3 / 5³, so a circle takes 2π.
        let bodies = [(1e-12, 1.0), (0.0, -1.0)].map(|(gm, side)| {
            (engine.add_at(gm, [3.0 * side, 0.0, 0.0], [0.0, 3.0 * side, 0.0]), side)
        });
        // This one falls straight through the centre.
        let diver = engine.add_at(0.0, [0.0, 0.0, 1e-4], [0.0; 3]);
        engine.run_to(TAU / 4.0);
        for (body, side) in bodies {
            close(engine.of(body).position, [0.0, 3.0 * side, 0.0], tolerance);
        }
        near(
            engine.of(diver).position.z,
            1e-4 * libm::cos(TAU / 4.0 * (125.0_f64 / 64.0).sqrt()),
            1e-10,
        );
        assert_eq!(engine.take_troubles(), []);
    }
}

#[test]
fn in_a_crowd_the_heaviest_bodies_keep_their_spheres_of_influence() {
    let mut engine = Engine::new(Units::Km);
    let sun = engine.add_at(SUN_GM, [0.0; 3], [0.0; 3]);
    let around = |parent, radius| Placement::Orbit(parent, Elements::new(radius, 0.0));
    let earth = engine.add(EARTH_GM, around(sun, AU));
    let rocks: Vec<_> =
        (0..1100).map(|n| engine.add(1.0, around(sun, AU * f64::from(2 + n)))).collect();
    let moon = engine.add(0.1, around(earth, 384_400.0));
    let probe = engine.add(0.0, around(rocks[299], 10.0));
    assert_eq!([moon, probe].map(|body| engine.view().primary(body)), [Some(earth), Some(sun)]);
}

#[test]
fn bad_settings_are_refused_and_forces_that_are_left_out_are_reported() {
    let (mut engine, _) = earth();
    let tree =
        |theta| Edit::SetIntegrator(Integrator::Tree { step: secs(1.0), theta: Some(theta) });
    for edit in [
        leapfrog(0.0),
        tree(0.0),
        tree(f64::NAN),
        Edit::SetSoftening(-1.0),
        Edit::SetSoftening(f64::NAN),
    ] {
        assert!(engine.apply(&edit).is_err(), "{edit:?}");
    }
    engine.edit(Edit::SetRelativity(true));
    engine.edit(leapfrog(1.0));
    engine.run_to(10.0);
    assert_eq!(engine.take_troubles(), [Trouble::ForcesLeftOut {}]);
}

#[test]
fn the_past_of_thousands_of_bodies_is_recalled_as_it_was_flown() {
    let mut engine = Engine::new(Units::Dimensionless);
    engine.edit(Edit::SetIntegrator(Integrator::tree(secs(0.25), None)));
    for number in (0..2100).map(f64::from) {
        engine.add_at(1e-3, [number % 13.0, number % 17.0, number % 19.0], [0.1, 0.0, 0.0]);
    }
    engine.edit(Edit::Despawn(BodyId(3)));
    engine.history.keep_since(WorldTime::ZERO);
    let (id, mut flown) = (BodyId(700), Vec::new());
    for time in [0.1, 0.3, 0.4, 0.45, 0.6, 0.8, 0.95] {
        engine.run_to(time);
        flown.push((engine.now(), engine.of(id).position));
        if time == 0.4 {
            engine.edit(Edit::Impulse(id, Aim::Inertial(DVec3::Z)));
        }
    }
    for (time, position) in flown {
        close(engine.view().recall(id, time).unwrap().position.value(), position, 1e-12);
    }
}
