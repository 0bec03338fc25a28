//! Any sequence of edits: no panic, no NaN, and the same bits however the run is stopped and stored.

use bevy::math::DQuat;
use proptest::{prelude::*, test_runner::RngSeed};

use super::{forces::Odd, *};

fn vector() -> impl Strategy<Value = DVec3> {
    let axis = || prop_oneof![1 => Just(0.0), 4 => -2.0..2.0];
    (axis(), axis(), axis()).prop_map(DVec3::from)
}

fn edit() -> impl Strategy<Value = Edit> {
    use Motion::*;
    let motions = prop::sample::select(vec![
        Massive, Massive, Craft, Craft, Rails, Fixed, Kinematic, Attached,
    ]);
    let ids = (0..6_u64).prop_map(BodyId);
    (0..37, ids.clone(), ids, motions, vector(), vector(), 0.0..1.0).prop_map(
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

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 3000, ..ProptestConfig::default()
    })]

    #[test]
    fn stopping_and_storing_anywhere_changes_no_bit_and_no_event(
        script in prop::collection::vec((edit(), prop_oneof![Just(0.0), 0.0..1.0]), 1..50),
    ) {
        let mut straight = Engine::new(Units::Dimensionless);
        straight.library.add::<Odd>();
        straight.add_as(Motion::Massive, 1.0, 0.3, at([0.0; 3], [0.0; 3]));
        straight.add_as(Motion::Craft, 0.5, 0.1, at([2.0, 0.0, 0.0], [0.0, 0.7, 0.1]));
        let mut stored = straight.clone();
        for (edit, seconds) in &script {
            let before = hash(&straight.state);
            if straight.apply(edit).is_err() {
                prop_assert_eq!(hash(&straight.state), before, "a refused edit changed the state");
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
                stored.advance(end.min(stored.now() + secs(0.137)), |progress| stop > 8 && progress.events.is_empty());
                stored = stored.reloaded();
            }
            prop_assert_eq!(&stored.events, &straight.events);
            prop_assert_eq!(hash(&stored.state), hash(&straight.state));
            prop_assert!(straight.state.bodies.iter().all(|body| straight.of(body.properties.id).is_finite()));
        }
    }
}
