//! Many craft at once: steps computed ahead on other threads, and collisions among them.

use bevy::tasks::{TaskPool, TaskPoolBuilder};

use super::*;

/// Earth, the Moon and 150 craft, of which some hit Earth and some leave for the Moon's sphere.
fn fleet() -> Engine {
    let (mut engine, earth) = earth();
    engine.add(4902.8, Placement::Orbit(earth, Elements::new(60_000.0, 0.05)));
    for number in (0..150).map(f64::from) {
        let shape = if number % 10.0 == 0.0 { 0.8 } else { 0.001 * number };
        let orbit = Elements::from_periapsis(6300.0 + 10.0 * number, shape)
            .with_inclination(0.02 * number)
            .with_periapsis_argument(number)
            .with_mean_anomaly(1.0 + 0.02 * number);
        engine.add_as(Motion::Craft, 1000.0, 0.0, Placement::Orbit(earth, orbit));
    }
    engine
}

#[test]
fn threads_change_no_bit_no_event_and_no_count_of_work() {
    let run = |pool: Option<&TaskPool>| {
        let mut engine = fleet();
        let burn = Thrust::new(1.0, 300.0, Aim::Inertial(DVec3::X));
        let edits = [
            Edit::Impulse(BodyId(20), Aim::Inertial(DVec3::Z)),
            Edit::Despawn(BodyId(5)),
            Edit::Watch(BodyId(41), Watch::Altitude(500.0)),
            Edit::SetThrust(BodyId(60), Some(burn)),
            Edit::SetThrust(BodyId(60), None),
            Edit::SetRadius(BodyId(70), 300.0),
            Edit::Impulse(BodyId(1), Aim::Inertial(DVec3::Z * 0.01)),
            Edit::SetCollisions(CollisionRule::Merge),
            Edit::SetEpoch(None),
        ];
        let (mut work, mut foreseen) = (0, 0);
        for edit in edits {
            // Stopping early leaves steps computed ahead, which the edit then outdates.
            let stop = engine.steps() + 900;
            while engine.steps() < stop {
                engine.advance(Advance { pool, ..secs(1e6).into() }, |progress| {
                    work += progress.work;
                    false
                });
            }
            foreseen += engine.scheduler.prefetch.len();
            engine.edit(edit);
        }
        assert_eq!(foreseen > 500, pool.is_some(), "{foreseen} steps were waiting");
        (hash(&engine.world.state), work, engine.reports.events)
    };
    let alone = run(None);
    assert!(alone.2.iter().any(|event| event.kind == EventKind::Merge));
    for threads in [2, 7] {
        assert!(run(Some(&TaskPoolBuilder::new().num_threads(threads).build())) == alone);
    }
}

#[test]
fn craft_on_crossing_orbits_touch_wherever_in_their_steps_they_meet() {
    for number in (1..60).map(f64::from) {
        let (time, angle) = (97.0 * number, 0.05 * number);
        for (miss, impacts) in [(0.019, 1), (0.021, 0)] {
            // Both cross the x axis at `time`, this far apart.
            let (mut engine, _) = earth();
            let crossings = [
                state([7000.0, 0.0, 0.0], [0.0, 7.6, 0.0]),
                state(
                    [7000.0 + miss, 0.0, 0.0],
                    [0.0, 8.0 * libm::cos(angle), 8.0 * libm::sin(angle)],
                ),
            ];
            for crossing in crossings {
                let start = Conic::new(crossing, EARTH_GM).unwrap().state_after(-time);
                engine.add_as(Motion::Craft, 1.0, 0.01, Placement::World(start));
            }
            engine.run_to(time + 100.0);
            let times = engine.times(EventKind::Impact);
            assert_eq!(times.len(), impacts, "at {time} s");
            times.into_iter().for_each(|found| near(found, time, 0.1));
        }
    }
}

#[test]
fn a_low_orbit_stays_within_a_millimetre_of_its_conic_in_nine_steps_a_turn() {
    let (mut engine, earth) = earth();
    let ship = engine.add(0.0, Placement::Orbit(earth, Elements::new(6800.0, 0.005)));
    let conic = Conic::new(engine.of(ship), EARTH_GM).unwrap();
    for seconds in (1..=2000).map(|count| f64::from(count) * 43.2) {
        engine.run_to(seconds);
        close(engine.of(ship).position, conic.state_after(seconds).position, 1e-6);
    }
    assert!((engine.steps() as f64) < 9.0 * 86_400.0 / conic.period().unwrap());
}

#[test]
fn sprints_change_no_bit_no_event_no_past_and_no_count_of_work() {
    let run = |may_sprint: bool, pool: Option<&TaskPool>| {
        let (mut engine, earth) = earth();
        engine.add(4902.8, Placement::Orbit(earth, Elements::new(200_000.0, 0.05)));
        for number in (0..150).map(f64::from) {
            // One falls to the ground, and one goes out past the Moon.
            let (closest, shape) = match number as u8 {
                7 => (6000.0, 0.5),
                9 => (7000.0, 0.94),
                _ => (6700.0 + 10.0 * number, 0.001 * number),
            };
            let orbit = Elements::from_periapsis(closest, shape).with_inclination(0.02 * number);
            engine.add(0.0, Placement::Orbit(earth, orbit.with_mean_anomaly(1.0 + 0.02 * number)));
        }
        let kick = Maneuver::impulse(secs(31_000.0), Aim::Orbital(DVec3::X * 0.1));
        let edits = [
            Edit::Plan(BodyId(30), kick),
            Edit::Despawn(BodyId(5)),
            Edit::Watch(BodyId(41), Watch::Altitude(900.0)),
            Edit::Watch(BodyId(42), Watch::Approach(BodyId(43))),
            Edit::Impulse(BodyId(1), Aim::Inertial(DVec3::Z * 0.01)),
        ];
        engine.history.keep_since(WorldTime::ZERO);
        let (mut asked, mut past) = (0, Vec::new());
        for edit in edits {
            engine.edit(edit);
            let until = engine.now() + secs(25_000.0);
            engine.advance(Advance { may_sprint, pool, ..until.into() }, |_| {
                asked += 1;
                true
            });
            past.push(engine.history.recall(&engine.world, BodyId(80), until - secs(3000.0)));
        }
        let counts = (engine.work.done(), engine.steps(), engine.close_looks());
        ((hash(&engine.world.state), counts, past, engine.reports.events), asked)
    };
    let (plain, stops) = run(false, None);
    assert!(plain.3.iter().any(|event| event.kind == EventKind::Impact));
    for pool in [None, Some(&TaskPoolBuilder::new().num_threads(3).build())] {
        let (outcome, asked) = run(true, pool);
        assert_eq!((outcome.0, outcome.1), (plain.0, plain.1));
        assert!(outcome == plain);
        assert!(asked < stops * 3 / 4, "{asked} of {stops} stops are left");
    }
}

#[test]
fn the_broad_phase_finds_the_contacts_that_each_pair_has_alone() {
    let world = |numbers: &[u32]| {
        let (mut engine, earth) = earth();
        // The Earth holds still, so that its steps are the same whatever flies around it.
        engine.edit(Edit::SetMotion(earth, Motion::Fixed));
        for &number in numbers {
            let x = f64::from(number);
            let orbit = Elements::new(7000.0 + 2.0 * x, 0.001 * (x % 7.0))
                .with_inclination(0.9 * x % 3.0)
                .with_node(2.4 * x)
                .with_mean_anomaly(1.7 * x);
            let motion = if number % 5 == 0 { Motion::Rails } else { Motion::Craft };
            let spec = BodySpec::new(motion, BodyMass::Mass(0.0), Placement::Orbit(earth, orbit));
            engine.add_spec(spec.with_name(&number.to_string()).with_radius(20.0 + x % 9.0 * 25.0));
        }
        engine.run_to(9000.0);
        let name = |body: &(BodyId, std::sync::Arc<str>)| body.1.parse::<u32>().unwrap();
        Vec::from_iter(engine.all(EventKind::Impact).into_iter().map(|event| {
            let (a, b) = (name(&event.body), name(event.other.as_ref().unwrap()));
            (event.time, a.min(b), a.max(b))
        }))
    };
    let pairs = (0..60).flat_map(|a| (a + 1..60).map(move |b| [a, b]));
    let mut expected = Vec::from_iter(pairs.flat_map(|pair| world(&pair)));
    expected.sort_unstable();
    assert!(expected.len() > 10, "{} contacts", expected.len());
    assert_eq!(world(&Vec::from_iter(0..60)), expected);
}

#[test]
fn the_first_craft_with_a_radius_meets_those_that_are_in_mid_step() {
    for is_spawned_solid in [true, false] {
        let (mut engine, earth) = earth();
        let ship = engine.add(0.0, Placement::Orbit(earth, Elements::new(7000.0, 0.0)));
        for round in 0..2 {
            engine.run_to(engine.now().as_secs() + 3000.0);
            let start = Placement::Relative(ship, state([10.0, 0.0, 0.0], [-1.0, 0.0, 0.0]));
            let rock = engine.add_as(Motion::Craft, 1.0, f64::from(is_spawned_solid), start);
            engine.run_to(engine.now().as_secs() + 1.0);
            if !is_spawned_solid {
                engine.edit(Edit::SetRadius(rock, 1.0));
            }
            engine.run_to(engine.now().as_secs() + 20.0);
            assert_eq!(engine.times(EventKind::Impact).len(), round + 1);
            engine.edit(Edit::Despawn(rock));
        }
    }
}
