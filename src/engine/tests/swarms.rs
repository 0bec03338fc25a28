//! Swarms against closed forms. G is 1.

use core::f64::consts::PI;
use std::sync::Arc;

use super::*;

fn body(engine: &mut Engine, mass: f64, placement: Placement) -> BodyId {
    engine.add_as(if mass > 0.0 { Motion::Massive } else { Motion::Craft }, mass, 0.0, placement)
}

fn sun() -> (Engine, BodyId) {
    let mut engine = Engine::new(Units::Dimensionless);
    let sun = body(&mut engine, 1.0, Placement::World(StateVector::default()));
    (engine, sun)
}

fn spawn(engine: &mut Engine, spec: SwarmSpec) -> BodyId {
    engine.apply(&Edit::SpawnSwarm(Box::new(spec))).unwrap();
    BodyId(engine.world.next_id - 1)
}

fn states(engine: &Engine, id: BodyId) -> Vec<StateVector> {
    let swarm = engine.world.swarm(id).unwrap();
    (0..swarm.count()).filter_map(|index| engine.view().particle(swarm, index)).collect()
}

fn belt(count: usize) -> Particles {
    Particles::belt(count, Belt::new(1.0, 2.0).with_eccentricity(0.1).with_inclination(0.2))
}

fn reloaded(state: &State) -> Result<Engine, StateError> {
    Engine::from_state(stored(state), &Default::default())
}

fn checksum(engine: &Engine) -> u64 {
    engine.world.hash_swarms(hash(&engine.world.state))
}

#[test]
fn rails_solve_keplers_equation_at_every_eccentricity() {
    for e in [0.0, 1e-9, 0.01, 0.3, 0.7, 0.9, 0.99, 0.9999, 0.999_998] {
        let (mut engine, sun) = sun();
        // From apoapsis, where the state gives the period without cancellation.
        let start =
            StateVector::new(DVec3::X * -(1.0 + e), DVec3::Y * -f64::sqrt((1.0 - e) / (1.0 + e)));
        let id = spawn(&mut engine, SwarmSpec::on_rails(sun).with(Particles::from_states([start])));
        let near_periapsis =
            (1..40).flat_map(|n| [-1.0, 1.0].map(|side| side / libm::pow(1.3, n.into())));
        let anomalies = (-999..1000).map(|n| f64::from(n) * PI / 1000.0).chain(near_periapsis);
        for anomaly in anomalies {
            let (sin, cos) = libm::sincos(anomaly);
            engine.world.now = WorldTime::from_secs(PI + anomaly - e * sin);
            let expected = DVec3::new(cos - e, (1.0 - e * e).sqrt() * sin, 0.0);
            let miss = states(&engine, id)[0].position.distance(expected);
            // The time's own rounding counts at the particle's speed.
            let speed = (2.0 / expected.length() - 1.0).sqrt();
            assert!(miss < 1e-13 * (1.0 + speed), "{miss:e} off at e = {e}, E = {anomaly}");
        }
    }
}

#[test]
fn a_seeded_belt_has_its_orbits_and_stays_on_them() {
    let (mut engine, sun) = sun();
    let profile = [(1.0, 1.0), (2.0, 1.0), (2.0, 0.0), (3.0, 0.0), (3.0, 1.0), (4.0, 1.0)];
    let shape = Belt::from_profile(profile).with_eccentricity(0.1).with_inclination(0.2);
    let particles = Particles::belt(20_000, shape).with_pole(DVec3::X);
    let id = spawn(&mut engine, SwarmSpec::on_rails(sun).with(particles));
    let conics: Vec<_> = states(&engine, id).iter().map(|&s| Conic::new(s, 1.0).unwrap()).collect();
    let mean = |of: &dyn Fn(&Conic) -> f64| conics.iter().map(of).sum::<f64>() / 20_000.0;
    let share = |inner, outer| {
        mean(&|conic| f64::from((inner..outer).contains(&conic.elements().semi_major_axis())))
    };
    // The two rings have areas of 3π and 7π.
    assert!((share(1.0, 1.5) - 0.125).abs() < 0.01 && (share(3.0, 4.0) - 0.7).abs() < 0.01);
    assert_eq!(share(2.0, 3.0), 0.0);
    let rms = |of: fn(&Conic) -> f64| mean(&|conic| of(conic) * of(conic)).sqrt();
    assert!((rms(|conic| conic.elements().eccentricity()) - 0.1).abs() < 0.002);
    assert!((rms(|conic| libm::acos(conic.normal().unwrap().x)) - 0.2).abs() < 0.004);

    engine.run_to(1000.0);
    for (conic, found) in conics.iter().zip(states(&engine, id)) {
        let expected = conic.state_after(1000.0);
        assert!(found.position.distance(expected.position) < 1e-10);
        assert!(found.velocity.distance(expected.velocity) < 1e-10);
    }
}

#[test]
fn integration_is_of_the_second_order_and_feels_the_planets() {
    let miss = |step: f64| {
        let (mut engine, sun) = sun();
        body(&mut engine, 0.01, Placement::Orbit(sun, Elements::new(3.0, 0.1)));
        let start = Elements::new(1.0, 0.2).with_inclination(0.3).to_state(1.0).unwrap();
        let craft = body(&mut engine, 0.0, Placement::Relative(sun, start));
        let spec = SwarmSpec::integrated(step).around(sun).with(Particles::from_states([start]));
        let id = spawn(&mut engine, spec);
        engine.run_to(TAU);
        states(&engine, id)[0].position.distance(engine.relative(craft, sun).unwrap().position)
    };
    let (coarse, fine) = (miss(0.004), miss(0.002));
    assert!(fine < 1e-4 && (coarse / fine - 4.0).abs() < 0.2, "{coarse:e}, then {fine:e}");
}

#[test]
fn a_particle_that_is_gone_no_longer_pulls() {
    let pair = [1.0, -1.0].map(|side| StateVector::new(DVec3::X * side, DVec3::Y * side / 2.0));
    let stray = |z| StateVector::new(DVec3::Z * z, DVec3::ZERO);
    let all = Particles::from_states([stray(1e3), pair[0], stray(2e3), pair[1]]).with_mass(4.0);
    let mut engine = Engine::new(Units::Dimensionless);
    let id = spawn(&mut engine, SwarmSpec::self_gravitating(0.002, 1e-6).with(all));
    for index in [0, 2] {
        engine.apply(&Edit::RemoveParticle(id, index)).unwrap();
    }
    engine.run_to(TAU);
    let found = states(&engine, id);
    assert!(found[0].position.distance(-DVec3::X) < 1e-4, "{found:?}");
    assert!(found[1].position.distance(DVec3::X) < 1e-4 && found[0].position.z.abs() < 1e-7);
}

#[test]
fn the_bits_depend_on_no_stop_restore_or_instruction_set_and_bodies_keep_theirs() {
    let (mut bare, sun) = sun();
    let planet = body(&mut bare, 1e-3, Placement::Orbit(sun, Elements::new(3.0, 0.1)));
    let start = |simd| {
        let mut engine = bare.clone().on(simd);
        spawn(&mut engine, SwarmSpec::on_rails(sun).with(belt(17)));
        spawn(&mut engine, SwarmSpec::integrated(0.07).around(sun).with(belt(16_385)));
        let heavy = belt(1601).with_mass(0.01);
        spawn(&mut engine, SwarmSpec::self_gravitating(0.05, 0.1).around(sun).with(heavy));
        engine
    };
    let (mut straight, mut halting) = (start(bare.world.simd), start(Level::baseline()));
    for engine in [&mut straight, &mut bare] {
        engine.run_to(1.0);
        engine.apply(&Edit::SetVelocity(planet, DVec3::Y)).unwrap();
        engine.run_to(2.0);
    }
    for stop in 1..=16 {
        halting.run_to(f64::from(stop) / 8.0);
        if stop == 8 {
            halting.apply(&Edit::SetVelocity(planet, DVec3::Y)).unwrap();
        }
        halting = reloaded(&halting.world.state).unwrap().on(Level::baseline());
    }
    assert_eq!(checksum(&halting), checksum(&straight));
    assert_eq!(states(&halting, BodyId(2)), states(&straight, BodyId(2)));
    assert_eq!(hash(&straight.world.bodies), hash(&bare.world.bodies));
}

#[test]
fn a_step_that_is_too_long_is_reported_once_with_a_safe_one() {
    let (mut engine, sun) = sun();
    let ring = Particles::belt(100, Belt::new(1.0, 1.0));
    spawn(&mut engine, SwarmSpec::integrated(0.1).around(sun).with(ring.clone()));
    spawn(&mut engine, SwarmSpec::integrated(1.0).around(sun).with(ring).with_name("Ring"));
    engine.run_to(200.0);
    let [trouble @ Trouble::SwarmStepTooLong { safe_step, .. }] = &engine.reports.troubles[..]
    else {
        panic!("{:?}", engine.reports.troubles)
    };
    assert!((safe_step - TAU / 64.0).abs() < 1e-9 && trouble.to_string().contains("\"Ring\""));
}

#[test]
fn a_swarm_outlives_its_parent_unless_it_is_on_rails() {
    let mut engine = Engine::new(Units::Dimensionless);
    let moving = StateVector::new(DVec3::X * 5.0, DVec3::Z);
    let sun = body(&mut engine, 1.0, Placement::World(moving));
    let rails = spawn(&mut engine, SwarmSpec::on_rails(sun).with(belt(3)));
    let free = spawn(&mut engine, SwarmSpec::integrated(0.1).around(sun).with(belt(3)));
    engine.run_to(0.25);
    let before = states(&engine, free)[2];
    engine.apply(&Edit::Despawn(sun)).unwrap();
    let after = states(&reloaded(&engine.world.state).unwrap(), free)[2];
    assert!(after.position.distance(before.position + DVec3::new(5.0, 0.0, 0.25)) < 1e-14);
    assert!(after.velocity.distance(before.velocity + DVec3::Z) < 1e-14);
    assert!(engine.world.swarm(rails).is_none());
}

#[test]
fn particles_on_a_point_mass_stay_finite() {
    let (mut engine, _) = sun();
    let points = [0.0, 1e-25, 1e-9].map(|x| StateVector::new(DVec3::X * x, DVec3::ZERO));
    let id = spawn(&mut engine, SwarmSpec::integrated(1.0).with(Particles::from_states(points)));
    engine.run_to(10.0);
    assert!(states(&reloaded(&engine.world.state).unwrap(), id).iter().all(StateVector::is_finite));
}

#[test]
fn bad_swarms_are_refused_and_change_nothing() {
    let (mut engine, sun) = sun();
    let rails = || SwarmSpec::on_rails(sun);
    let fast = Particles::cloud(9, 0.1, 5.0).with_centre(StateVector::new(DVec3::X, DVec3::Y));
    let cases = [
        (rails(), "number of groups"),
        (rails().with(belt(2_000_001)), "at most 2,000,000"),
        (rails().with(belt(usize::MAX)).with(belt(2)), "at most 2,000,000"),
        (rails().with(fast), "rails are ellipses"),
        (rails().with(Particles::belt(9, Belt::new(2.0, 1.0))), "must rise"),
        (rails().with(Particles::belt(9, Belt::new(1.0, f64::NAN))), "radius is NaN"),
        (rails().with(belt(9).with_pole(DVec3::ZERO)), "pole"),
        (SwarmSpec::on_rails(BodyId(7)).with(belt(9)), "no body 7"),
        (SwarmSpec::integrated(0.0).around(sun).with(belt(9)), "step"),
        (SwarmSpec::integrated(1.0).with(belt(9)), "needs a parent"),
        (SwarmSpec::self_gravitating(1.0, 0.0).around(sun).with(belt(9)), "softening"),
        (SwarmSpec::self_gravitating(1.0, 1.0).with(belt(250_001)), "at most 250,000"),
    ];
    let before = checksum(&engine);
    for (spec, cause) in cases {
        let error = engine.apply(&Edit::SpawnSwarm(Box::new(spec))).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(checksum(&engine), before);
    }
    let id = spawn(&mut engine, rails().with(belt(9)));
    // A massive body needs a mass, and the particle must then still be there.
    engine.apply(&Edit::Promote(id, 8, Motion::Massive)).unwrap_err();
    engine.apply(&Edit::Promote(id, 8, Motion::Craft)).unwrap();
    for index in [8, 9] {
        let error = engine.apply(&Edit::RemoveParticle(id, index));
        assert!(matches!(error, Err(EditError::OutOfRange { .. })));
    }
}

#[test]
fn a_damaged_swarm_is_refused_and_an_endless_one_runs_out_of_work() {
    let (mut engine, sun) = sun();
    spawn(&mut engine, SwarmSpec::integrated(1e-9).around(sun).with(belt(9)));
    let damage: [fn(&mut Swarm); 5] = [
        |swarm| Arc::make_mut(&mut swarm.recipe).spec.groups[0].count = u64::MAX,
        |swarm| Arc::make_mut(&mut swarm.recipe).id = BodyId(0),
        |swarm| Arc::make_mut(&mut swarm.blocks).truncate(1),
        |swarm| swarm.progress.gone = Arc::new([9].into()),
        |swarm| swarm.progress.start = WorldTime::from_secs(-1.0),
    ];
    for damage in damage {
        let mut state = engine.world.state.clone();
        damage(&mut state.swarms[0]);
        assert!(reloaded(&state).is_err());
    }
    engine.work = Work::limited(Some(10_000));
    engine.run_to(1e9);
    assert!(engine.work.renew() && reloaded(&engine.world.state).is_ok());
}

#[test]
fn a_step_works_in_place_unless_a_clone_holds_the_arrays() {
    let (mut engine, sun) = sun();
    let id = spawn(&mut engine, SwarmSpec::integrated(0.1).around(sun).with(belt(99)));
    let place = |engine: &Engine| engine.world.swarms[0].blocks.as_ptr();
    let first = place(&engine);
    engine.run_to(1.0);
    let (clone, then) = (engine.clone(), states(&engine, id));
    assert_eq!((place(&engine), place(&clone)), (first, first));
    engine.run_to(2.0);
    assert_eq!(states(&clone, id), then);
}

#[test]
fn a_hurried_engine_stops_short_of_the_background_and_keeps_the_bits() {
    let mut waiting = Engine::new(Units::Dimensionless);
    let stars = Particles::cluster(2000, 1.0, 1.0);
    let id = spawn(&mut waiting, SwarmSpec::self_gravitating(0.0625, 0.2).with(stars));
    let mut hurried = waiting.clone();
    waiting.run_to(0.25);
    while hurried.now() < waiting.now() {
        hurried.solvers.swarms.mutual.get_mut(&id).unwrap().took =
            core::time::Duration::from_secs(2);
        assert_eq!(hurried.pace(), Some(0.0625 / 2.0));
        hurried.hurry_to(0.25);
        let to_end = hurried.world.swarms[0].step_end().unwrap() - hurried.now();
        assert!(hurried.now() == waiting.now() || to_end.as_attos() == 1);
        std::thread::yield_now();
    }
    assert_eq!(checksum(&hurried), checksum(&waiting));
}
