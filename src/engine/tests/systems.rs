//! Systems with steps of their own, against the same bodies in one shared step.

use bevy::tasks::{TaskPool, TaskPoolBuilder};

use super::*;

const DAY: f64 = 86_400.0;
const LIGHT_YEAR: f64 = 9.460_730_472_580_8e12;
const JUPITER_GM: f64 = 126_686_531.9;

/// A star with two planets, of which the outer has two moons.
#[derive(Clone, Copy)]
struct Family {
    star: BodyId,
    giant: BodyId,
    moons: [BodyId; 2],
}

impl Engine {
    fn add_family(&mut self, position: [f64; 3], velocity: [f64; 3]) -> Family {
        let star = self.add_at(SUN_GM, position, velocity);
        self.add(EARTH_GM, Placement::Orbit(star, Elements::new(AU, 0.02)));
        let giant = self.add(JUPITER_GM, Placement::Orbit(star, Elements::new(5.2 * AU, 0.05)));
        let moons = [(5959.9, 421_800.0), (9887.8, 1_070_400.0)].map(|(gm, axis)| {
            self.add(gm, Placement::Orbit(giant, Elements::new(axis, 0.004).with_inclination(0.1)))
        });
        Family { star, giant, moons }
    }

    /// The head of the innermost system that a body is in.
    fn head(&self, id: BodyId) -> Option<BodyId> {
        self.view().body(id)?.system()
    }

    /// A copy whose attractors all share one step.
    fn flat(&self) -> Self {
        let mut flat = self.clone();
        flat.edit(Edit::SetIntegrator(Integrator::Gauss));
        let heads = self.world.all_properties().filter(|it| it.system.is_some());
        heads.for_each(|head| flat.edit(Edit::SetSystem(head.id, None)));
        flat
    }
}

fn family(kind: Option<SystemKind>) -> (Engine, Family) {
    let mut engine = Engine::new(Units::Km);
    let family = engine.add_family([0.0; 3], [0.0; 3]);
    engine.edit(Edit::SetSystem(family.giant, kind));
    (engine, family)
}

#[track_caller]
fn agree([one, other]: [&Engine; 2], body: BodyId, origin: BodyId, tolerance: f64) {
    let [found, expected] = [one, other].map(|it| it.relative(body, origin).unwrap().position);
    close(found, expected, tolerance);
}

/// Runs to `end` straight, and again with stops and saves, and returns the first run.
#[track_caller]
fn run_both_ways(start: &Engine, end: f64) -> Engine {
    let (mut straight, mut stored) = (start.clone(), start.clone());
    straight.run_to(end);
    for part in 1..=37 {
        stored.run_to(if part == 37 { end } else { end * f64::from(part) / 37.0 });
        stored = stored.reloaded();
    }
    assert!(stored.reports.events == straight.reports.events);
    assert_eq!(hash(&stored.world.state), hash(&straight.world.state));
    straight
}

#[test]
fn nested_moons_and_a_craft_among_them_follow_the_paths_of_one_shared_step() {
    for relativity in [false, true] {
        let (mut start, Family { star, giant, moons }) = family(Some(SystemKind::Nested));
        start.edit(Edit::SetRelativity(relativity));
        start.edit(Edit::SetOblateness(giant, Some(Oblateness::new(0.0147, DVec3::Z))));
        start.edit(Edit::SetRadius(giant, 71_492.0));
        let ship = start.add(0.0, Placement::Orbit(giant, Elements::new(700_000.0, 0.05)));
        let (nested, mut flat) = (run_both_ways(&start, 100.0 * DAY), start.flat());
        flat.run_to(100.0 * DAY);
        assert_eq!(
            [moons[0], ship, star].map(|id| nested.head(id)),
            [Some(giant), Some(giant), None]
        );
        assert_eq!(flat.head(giant), None);
        for body in [moons[0], moons[1], ship] {
            agree([&nested, &flat], body, giant, 1e-3);
        }
        agree([&nested, &flat], giant, star, 0.01);
    }
}

#[test]
fn nothing_outside_changes_a_bit_inside_an_isolated_system() {
    let run = |is_disturbed: bool| {
        let (mut engine, Family { star, giant, moons }) = family(Some(SystemKind::Isolated));
        for day in 1..=20 {
            engine.run_to(f64::from(day) * DAY);
            if is_disturbed {
                engine.edit(Edit::Impulse(star, Aim::Inertial(DVec3::Z)));
                engine
                    .add(1e6, Placement::Orbit(star, Elements::new(f64::from(9 + day) * AU, 0.0)));
            }
        }
        (moons.map(|moon| engine.relative(moon, giant)), engine.of(giant))
    };
    let (calm, disturbed) = (run(false), run(true));
    assert_eq!(calm.0, disturbed.0);
    assert!(calm.1.position.distance(disturbed.1.position) > 100.0);
}

#[test]
fn stars_light_years_apart_each_move_as_if_alone() {
    let (mut alone, home) = family(None);
    let mut galaxy = Engine::new(Units::Km);
    let families = Vec::from_iter((0..60).map(f64::from).map(|number| {
        let place = [number % 4.0, (number / 4.0).floor() % 4.0, (number / 16.0).floor()];
        galaxy.add_family(place.map(|axis| 4.0 * LIGHT_YEAR * axis), [number % 7.0, 20.0, 0.0])
    }));
    alone.run_to(20.0 * DAY);
    galaxy.run_to(20.0 * DAY);
    let expected = alone.relative(home.moons[0], home.star).unwrap().position;
    for Family { star, giant, moons } in families {
        close(galaxy.relative(moons[0], star).unwrap().position, expected, 0.01);
        let primaries = [moons[0], giant, star].map(|id| galaxy.view().primary(id));
        assert_eq!(primaries, [Some(giant), Some(star), None]);
    }
    assert!(
        !galaxy.take_troubles().iter().any(|it| matches!(it, Trouble::TurnedToLeapfrog { .. }))
    );
}

#[test]
fn a_moon_that_escapes_leaves_its_system() {
    let (mut start, Family { star, giant, moons: [stays, leaves] }) =
        family(Some(SystemKind::Nested));
    // It is still bound to the planet, until the star's tide takes it.
    start.edit(Edit::Impulse(leaves, Aim::Orbital(DVec3::X * 4.42)));
    let mut early = start.clone();
    early.run_to(DAY);
    assert_eq!(early.head(leaves), Some(giant));
    let (nested, mut flat) = (run_both_ways(&start, 2500.0 * DAY), start.flat());
    flat.run_to(2500.0 * DAY);
    assert_eq!([stays, leaves].map(|id| nested.head(id)), [Some(giant), None]);
    assert_eq!(nested.view().primary(leaves), Some(star));
    agree([&nested, &flat], stays, giant, 1.0);
    // On its way out the moon makes the system large, so taking that for a point costs more.
    agree([&nested, &flat], leaves, star, 1000.0);
}

#[test]
fn a_star_that_passes_through_dissolves_a_system_which_then_forms_again() {
    let (mut start, Family { star, giant, moons }) = family(None);
    start.edit(Edit::SetSystem(star, Some(SystemKind::Nested)));
    let intruder = start.add_at(0.1 * SUN_GM, [-100.0 * AU, 0.0, 3.0 * AU], [3000.0, 0.0, 0.0]);
    let (mut engine, passage) = (start.clone(), 100.0 * AU / 3000.0);
    for (share, head) in [(0.1, Some(star)), (1.0, None), (8.0, Some(star))] {
        engine.run_to(share * passage);
        assert_eq!([giant, intruder].map(|id| engine.head(id)), [head, None], "at {share}");
    }
    let (nested, mut flat) = (run_both_ways(&start, 8.0 * passage), start.flat());
    flat.run_to(8.0 * passage);
    agree([&nested, &flat], moons[0], giant, 0.01);
    // The intruder moves the planet by some 500,000 km.
    agree([&nested, &flat], giant, star, 1.0);
}

#[test]
fn a_craft_flies_through_a_system_as_it_does_through_the_shared_step() {
    let (mut start, Family { star, giant, .. }) = family(Some(SystemKind::Nested));
    let approach = state([-7e7, 4e6, 1e5], [20.0, 0.0, 0.0]);
    let ship = start.add(0.0, Placement::Relative(giant, approach));
    let (nested, mut flat) = (run_both_ways(&start, 80.0 * DAY), start.flat());
    flat.run_to(80.0 * DAY);
    for kind in [EventKind::SoiEnter, EventKind::SoiExit] {
        let ([found], [expected]) = (&nested.times(kind)[..], &flat.times(kind)[..]) else {
            panic!("{:?}", nested.reports.events);
        };
        // A system's sphere is that of its whole mass, around its barycentre.
        near(*found, *expected, 600.0);
    }
    agree([&nested, &flat], ship, star, 0.1);
}

#[test]
fn threads_change_no_bit_of_sibling_systems() {
    let run = |pool: Option<&TaskPool>| {
        let mut engine = Engine::new(Units::Km);
        let families =
            [0.0, 3.0, 7.0].map(|x| engine.add_family([x * LIGHT_YEAR, 0.0, 0.0], [0.0; 3]));
        let [first, second, third] = families;
        engine.add(0.0, Placement::Orbit(second.giant, Elements::new(700_000.0, 0.1)));
        let edits = [
            Edit::SetSystem(first.giant, Some(SystemKind::Nested)),
            Edit::SetSystem(second.star, Some(SystemKind::Isolated)),
            Edit::Impulse(third.moons[0], Aim::Inertial(DVec3::Z)),
            Edit::SetRadius(first.moons[0], 500_000.0),
            Edit::SetCollisions(CollisionRule::Merge),
            Edit::SetEpoch(None),
        ];
        let mut foreseen = 0;
        for edit in edits {
            // Stopping early leaves steps computed ahead, which the edit then outdates.
            let stop = engine.steps() + 300;
            while engine.steps() < stop {
                engine.advance(Advance { pool, ..secs(1e9).into() }, |_| false);
            }
            foreseen += engine.scheduler.siblings.len();
            engine.edit(edit);
        }
        assert_eq!(foreseen > 100, pool.is_some(), "{foreseen} steps were waiting");
        (hash(&engine.world.state), engine.work.done(), engine.reports.events)
    };
    let alone = run(None);
    assert!(alone.2.iter().any(|event| event.kind == EventKind::Merge));
    for threads in [2, 7] {
        assert!(run(Some(&TaskPoolBuilder::new().num_threads(threads).build())) == alone);
    }
}

#[test]
fn a_quick_moon_is_reported_once_with_the_planet_to_nest() {
    for (kind, reports) in [(None, 1), (Some(SystemKind::Nested), 0)] {
        let (mut engine, Family { star, giant, moons }) = family(kind);
        for day in [100.0, 200.0] {
            engine.run_to(day * DAY);
            engine.edit(Edit::Impulse(star, Aim::Inertial(DVec3::Z * 1e-3)));
        }
        let troubles = engine.take_troubles();
        assert_eq!(troubles.len(), reports, "{troubles:?}");
        for trouble in troubles {
            assert!(trouble.to_string().contains("`system: Nested`"));
            let Trouble::QuickMoon { body, planet, factor, .. } = trouble else {
                panic!("{trouble}")
            };
            assert_eq!((body, planet), (moons[0], giant));
            // A year over Io's month.
            near(factor, 365.25 / 1.769, 10.0);
        }
    }
}

#[test]
fn a_system_that_cannot_be_formed_says_why_once_and_the_world_goes_on() {
    let (start, Family { giant, moons, .. }) = family(Some(SystemKind::Nested));
    let neighbour = Placement::Relative(giant, state([2e6, 0.0, 0.0], [0.0, 16.0, 0.0]));
    let spawn = BodySpec::new(Motion::Massive, BodyMass::Gm(2.0 * JUPITER_GM), neighbour);
    let cases = [
        (Edit::SetMotion(giant, Motion::Kinematic), Obstacle::SystemNotFree),
        (Edit::Spawn(Box::new(spawn)), Obstacle::SystemCrowded),
    ];
    for (edit, expected) in cases {
        let mut engine = start.clone();
        engine.edit(edit);
        engine.run_to(3600.0);
        let causes = engine.take_troubles().into_iter().filter_map(|trouble| match trouble {
            Trouble::NoSystem { body, obstacle, .. } => Some((body, obstacle)),
            _ => None,
        });
        assert_eq!(Vec::from_iter(causes), [(giant, expected)]);
        assert_eq!(engine.head(moons[0]), None);
    }
    let mut engine = start.clone();
    let ship = engine.add(0.0, Placement::Orbit(giant, Elements::new(7e5, 0.0)));
    let refusal = engine.apply(&Edit::SetSystem(ship, Some(SystemKind::Nested))).unwrap_err();
    assert_eq!(refusal.obstacle(), Some(Obstacle::SystemOfCraft));
}

#[test]
fn a_failure_outside_a_system_dissolves_it_before_its_step_begins() {
    let (mut engine, Family { giant, moons, .. }) = family(Some(SystemKind::Nested));
    for _ in 0..2 {
        engine.add_at(1.0, [30.0 * AU, 0.0, 0.0], [0.0; 3]);
    }
    engine.run_to(DAY);
    assert!(engine.take_troubles().iter().any(|it| matches!(it, Trouble::Collapsed { .. })));
    assert_eq!(engine.head(moons[0]), Some(giant));
}
