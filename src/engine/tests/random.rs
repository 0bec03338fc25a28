//! Any sequence of edits: no panic, no NaN, and the same bits however the run is stopped and stored.

use bevy::math::DQuat;
use proptest::{prelude::*, test_runner::RngSeed};

use super::{forces::Odd, *};

fn vector() -> impl Strategy<Value = DVec3> {
    let axis = || prop_oneof![1 => Just(0.0), 4 => -2.0..2.0];
    (axis(), axis(), axis()).prop_map(DVec3::from)
}

fn ship_edit(kind: i32, [id, other]: [BodyId; 2], [a, b]: [DVec3; 2], x: f64) -> Edit {
    // Most go to the craft that each world starts with.
    let id = if id.0 % 2 == 0 { BodyId(1) } else { id };
    let stage = |thrust| Stage::new(0.1, 0.05, thrust, 5.0).with_isp_at(1.0, 4.0);
    let chute =
        Part::new("chute", 0.01).at(a / 50.0).with_parachute(Parachute::new(x).opening_at(0.2));
    let jet = Part::new("jet", 0.01).at(b / 50.0).with_fuel(0.01).with_wing(x, b + 3.0);
    let jet = jet.with_engine(RocketEngine::thruster(0.02, 5.0, a + 3.0));
    let holds = [
        Hold::PROGRADE,
        Hold::SURFACE_RETROGRADE,
        Hold::UP,
        Hold::Orbital(a),
        Hold::Fixed(a),
        Hold::Target(BodyId(2)),
    ];
    match kind {
        0 | 1 => Edit::SetVessel(
            id,
            Box::new(Vessel::staged([stage(x * 9.0), stage(0.3)]).with(chute).with(jet)),
        ),
        2 | 3 => Edit::SetThrottle(id, (1.5 * x - 0.3).clamp(0.0, 1.0)),
        4 => Edit::SetFeels(id, if x < 0.8 { Feels::Primary } else { Feels::All }),
        5 => Edit::SetSteering(
            id,
            if x < 0.5 { Steering::new(a / 2.0, b / 2.0) } else { Steering::NONE },
        ),
        6 => Edit::DropStage(id),
        7 => Edit::SetParachutes(id, x < 0.7),
        8 | 9 => Edit::Join(id, other),
        10 | 11 => Edit::SetInertia(
            other,
            (x > 0.1).then_some(Inertia::new(a.abs() + 2.0).with_torque(9.0 * x)),
        ),
        12 | 13 => Edit::SetHold(id, (x > 0.1).then_some(holds[other.0 as usize])),
        14 => Edit::PlaceAt(id, BodyId(0), Site::new(a.x / 2.0, b.x)),
        15 => Edit::SetLandingSpeed(id, Some(3.0 * x)),
        16 => Edit::SetOwnCollisions(
            other,
            Some(if x < 0.3 { CollisionRule::Merge } else { CollisionRule::Bounce(x / 2.0) }),
        ),
        17 => Edit::SetGround(
            BodyId(0),
            Box::new(Ground::new().with_flattening(x / 4.0).with_terrain(&Hills::new(0.05, 4.0))),
        ),
        18 => Edit::SetAirProfile(
            BodyId(0),
            Box::new(AirProfile::new().with_top(2.0 * x).with_densities([(0.1, 0.01)])),
        ),
        19 => Edit::Watch(id, if x < 0.5 { Watch::Shadow(other) } else { Watch::Air }),
        20 => Edit::SetAtmosphere(BodyId(0), Some(Atmosphere::new(x, 0.3))),
        _ => Edit::Plan(id, Maneuver::fire(secs(x * 10.0), secs(2.0), Aim::Orbital(a))),
    }
}

fn edit() -> impl Strategy<Value = Edit> {
    use Motion::*;
    let motions = prop::sample::select(vec![
        Massive, Massive, Craft, Craft, Rails, Fixed, Kinematic, Attached,
    ]);
    let ids = (0..6_u64).prop_map(BodyId);
    (0..64, ids.clone(), ids, motions, vector(), vector(), 0.0..1.0).prop_map(
        |(kind, id, other, motion, a, b, x)| {
            let aim = [Aim::Inertial, Aim::Orbital, Aim::Body][other.0 as usize % 3](a);
            let (start, thrust) =
                (StateVector::new(a * 2.0, b * 0.5), Thrust::new(x / 10.0, 5.0, aim));
            let placement = match other.0 {
                0 | 1 => Placement::Orbit(
                    other,
                    Elements::new(1.0 + a.length(), x * 0.9).with_mean_anomaly(b.x),
                ),
                2 => Placement::Relative(id, start),
                _ => Placement::World(start),
            };
            match kind {
                0 => Edit::Despawn(id),
                1 => Edit::Impulse(id, aim),
                2 => Edit::Place(id, placement),
                3 => Edit::SetPosition(id, a),
                4 => Edit::SetVelocity(id, a),
                5 => Edit::SetOrientation(id, DQuat::from_vec4(a.extend(x))),
                6 => Edit::SetSpin(id, a),
                7 => Edit::SetMass(id, BodyMass::Mass(x)),
                8 => Edit::SetRadius(id, x / 2.0),
                9 | 10 => Edit::SetMotion(id, motion),
                11 => Edit::PutOnRails(id, other),
                12 => Edit::Glide(id, a, secs(x)),
                13 | 14 => Edit::Attach(id, other),
                15 => Edit::Detach(id),
                16 => Edit::SetThrust(id, (x > 0.3).then_some(thrust)),
                17 => Edit::Plan(
                    id,
                    Maneuver::Burn { at: secs(x * 10.0), duration: secs(2.0), thrust },
                ),
                18 => Edit::Plan(id, Maneuver::Impulse { at: secs(x * 10.0), dv: aim }),
                19 => Edit::Watch(
                    id,
                    if x < 0.5 { Watch::Approach(other) } else { Watch::Altitude(x) },
                ),
                20 => Edit::SetOblateness(id, Some(Oblateness::new(x / 100.0, a))),
                21 => Edit::SetAtmosphere(id, Some(Atmosphere::new(x, 0.3))),
                22 => Edit::SetDragArea(id, x / 10.0),
                23 => Edit::SetForce(id, NamedForce::new(&Odd::Spring(x / 10.0))),
                24 | 25 => {
                    let rules = [
                        CollisionRule::Report,
                        CollisionRule::Merge,
                        CollisionRule::Bounce(x * 0.9),
                    ];
                    Edit::SetCollisions(rules[id.0 as usize % 3])
                }
                26 => Edit::SetDryMass(id, x),
                27 => Edit::SetPlan(id, Vec::new()),
                28 => Edit::RemoveForce(id, Odd::NAME.into()),
                29 => Edit::SetCollisions(CollisionRule::Bounce(0.0)),
                30..=32 => {
                    let kinds = [None, Some(SystemKind::Nested), Some(SystemKind::Isolated)];
                    Edit::SetSystem(id, kinds[other.0 as usize % 3])
                }
                33 => Edit::SetRailsPace(id, RailsPace::Gm(x)),
                34 => Edit::MuteApsides(id, x < 0.5),
                42.. => ship_edit(kind - 42, [id, other], [a, b], x),
                _ => {
                    let mass = BodyMass::Mass(if x < 0.2 { 0.0 } else { x });
                    Edit::Spawn(Box::new(
                        BodySpec::new(motion, mass, placement).with_radius(b.z.max(0.0) / 4.0),
                    ))
                }
            }
        },
    )
}

/// Makes each edit and then runs for its seconds: straight, and again with stops and saves.
fn play(mut straight: Engine, script: &[(Edit, f64)]) -> Result<(), TestCaseError> {
    straight.library.add::<Odd>();
    let mut stored = straight.clone();
    for (edit, seconds) in script {
        let before = hash(&straight.world.state);
        if straight.apply(edit).is_err() {
            prop_assert_eq!(
                hash(&straight.world.state),
                before,
                "a refused edit changed the state"
            );
        }
        stored.apply(edit).ok();
        stored = stored.reloaded();
        let (end, mut work) = (straight.now() + secs(*seconds), 0);
        straight.advance(end, |progress| {
            work += progress.work;
            work < 200_000
        });
        // Tight pairs of point masses are slow by nature, and say nothing here.
        prop_assume!(straight.now() == end);
        for stop in 0.. {
            if stored.now() == end {
                break;
            }
            let until = end.min(stored.now() + secs(0.137));
            stored.advance(until, |progress| stop > 8 && progress.events.is_empty());
            stored = stored.reloaded();
        }
        prop_assert_eq!(&stored.reports.events, &straight.reports.events);
        prop_assert_eq!(hash(&stored.world.state), hash(&straight.world.state));
        let mut bodies = straight.world.bodies.iter();
        prop_assert!(bodies.all(|body| straight.of(body.properties.id).is_finite()));
    }
    Ok(())
}

fn script(most: usize) -> impl Strategy<Value = Vec<(Edit, f64)>> {
    prop::collection::vec((edit(), prop_oneof![Just(0.0), 0.0..1.0]), 1..most)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 3000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stopping_and_storing_anywhere_changes_no_bit_and_no_event(script in script(50)) {
        let mut engine = Engine::new(Units::Dimensionless);
        engine.add_as(Motion::Massive, 1.0, 0.3, at([0.0; 3], [0.0; 3]));
        engine.add_as(Motion::Craft, 0.5, 0.1, at([2.0, 0.0, 0.0], [0.0, 0.7, 0.1]));
        play(engine, &script)?;
    }

    #[test]
    fn the_same_holds_among_systems_with_a_moon_that_escapes_and_a_star_that_passes(
        script in script(20),
        kinds in [any::<bool>(), any::<bool>()],
        (eccentricity, miss, speed) in (0.0..1.1, vector(), 10.0..60.0_f64),
    ) {
        let mut engine = Engine::new(Units::Dimensionless);
        let star = engine.add_as(Motion::Massive, 1.0, 0.3, at([0.0; 3], [0.0; 3]));
        let mut orbit = |motion, mass, parent, closest, shape| {
            let place = Placement::Orbit(parent, Elements::from_periapsis(closest, shape));
            engine.add_as(motion, mass, 0.002, place)
        };
        let planet = orbit(Motion::Massive, 0.01, star, 4.0, 0.05);
        orbit(Motion::Massive, 1e-5, planet, 0.04, 0.01);
        orbit(Motion::Massive, 1e-6, planet, 0.1, eccentricity);
        orbit(Motion::Craft, 0.5, planet, 0.06, eccentricity);
        let start = StateVector::new(miss * 2.0 + DVec3::Z * 60.0, DVec3::Z * -speed);
        engine.add_as(Motion::Massive, 0.4, 0.2, Placement::World(start));
        for (head, is_isolated) in [star, planet].into_iter().zip(kinds) {
            let kind = if is_isolated { SystemKind::Isolated } else { SystemKind::Nested };
            engine.edit(Edit::SetSystem(head, Some(kind)));
        }
        engine.run_to(0.01);
        prop_assert!(!engine.world.systems.is_empty());
        play(engine, &script)?;
    }
}
