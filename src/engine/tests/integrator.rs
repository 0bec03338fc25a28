//! The integrator against closed forms and published orbits.

use super::*;

fn pythagorean() -> (Engine, [BodyId; 3]) {
    let mut engine = Engine::new(Units::Dimensionless);
    let ids = [(3.0, 1.0, 3.0), (4.0, -2.0, -1.0), (5.0, 1.0, -1.0)]
        .map(|(mass, x, y)| engine.add_at(mass, [x, y, 0.0], [0.0; 3]));
    (engine, ids)
}

/// The Sun, Earth, the Moon, and craft around Earth and on the way to the Moon.
fn busy_system() -> Engine {
    let mut engine = Engine::new(Units::Km);
    let sun = engine.add_at(SUN_GM, [0.0; 3], [0.0; 3]);
    let earth = engine.add(EARTH_GM, Placement::Orbit(sun, Elements::new(AU, 0.0167)));
    let moon = Elements::new(384_400.0, 0.05).with_inclination(0.09).with_mean_anomaly(2.0);
    engine.add(4902.8, Placement::Orbit(earth, moon));
    engine.add(0.0, Placement::Orbit(earth, Elements::new(7000.0, 0.01).with_inclination(1.0)));
    engine.add(0.0, Placement::Orbit(earth, Elements::from_periapsis(6700.0, 0.966)));
    engine
}

#[test]
fn the_figure_eight_closes() {
    // Chenciner and Montgomery (2000), with Simó's initial values.
    let ([x, y], [vx, vy]) = ([0.970_004_36, -0.243_087_53], [-0.932_407_37, -0.864_731_46]);
    let mut engine = Engine::new(Units::Dimensionless);
    let starts = [(1.0, -0.5), (-1.0, -0.5), (0.0, 1.0)]
        .map(|(side, share)| state([side * x, side * y, 0.0], [share * vx, share * vy, 0.0]));
    let ids = starts.map(|start| engine.add(1.0, Placement::World(start)));
    engine.run_to(6.325_913_98);
    for (id, start) in ids.into_iter().zip(starts) {
        assert!(engine.of(id).position.distance(start.position) < 1e-7);
    }
}

#[test]
fn the_pythagorean_problem_ends_in_a_binary_and_an_escape() {
    let (mut engine, [light, middle, heavy]) = pythagorean();
    let energy = engine.energy();
    engine.run_to(70.0);
    assert!((engine.energy() / energy - 1.0).abs() < 1e-8);
    assert!(
        engine.view().conic(middle, heavy).unwrap().period().is_some_and(|period| period < 2.0)
    );
    let escape = engine.of(light);
    // Szebehely and Peters (1967) have it leave into the first quadrant.
    assert!(escape.position.length() > 15.0 && escape.velocity.x > 0.0 && escape.velocity.y > 1.0);
}

#[test]
fn a_very_eccentric_orbit_keeps_its_energy() {
    for gm in [0.0, 0.25] {
        let mut engine = Engine::new(Units::Dimensionless);
        let star = engine.add_at(1.0 - gm, [0.0; 3], [0.0; 3]);
        let orbit = Elements::new(1.0, 0.9999).with_mean_anomaly(TAU / 2.0);
        let comet = engine.add(gm, Placement::Orbit(star, orbit));
        engine.run_to(100.0 * TAU);
        let size = engine.view().conic(comet, star).unwrap().elements().semi_major_axis();
        assert!((size - 1.0).abs() < 1e-9, "{size} with GM {gm}");
    }
}

#[test]
fn every_moment_inside_a_step_is_within_a_millimetre_of_the_conic() {
    let mut engine = Engine::new(Units::Km);
    let earth = engine.add_at(EARTH_GM, [0.0; 3], [0.0; 3]);
    let ship = engine.add(0.0, Placement::Orbit(earth, Elements::new(26_000.0, 0.7)));
    let conic = Conic::new(engine.of(ship), EARTH_GM).unwrap();
    for seconds in (1..2000).map(|count| f64::from(count) * 47.0) {
        engine.run_to(seconds);
        let miss = engine.of(ship) - conic.state_after(seconds);
        assert!(miss.position.length() < 1e-6 && miss.velocity.length() < 1e-8, "{miss:?}");
    }
}

#[test]
fn a_fast_flyby_of_a_small_body_is_not_stepped_over() {
    const MONTH: f64 = 30.0 * 86_400.0;
    for gm in [0.0, 1e-6] {
        // Both start where their solar orbits were a month before the pass.
        let rock = state([AU, 0.0, 0.0], [0.0, (SUN_GM / AU).sqrt(), 0.0]);
        let pass = rock + state([0.0, 0.0, 1000.0], [20.0, 0.0, 0.0]);
        let earlier = |now| Placement::World(Conic::new(now, SUN_GM).unwrap().state_after(-MONTH));
        let mut engine = Engine::new(Units::Km);
        engine.add_at(SUN_GM, [0.0; 3], [0.0; 3]);
        let (rock, probe) = (engine.add(62.6, earlier(rock)), engine.add(gm, earlier(pass)));
        let [before, after] = [-3600.0, 3600.0].map(|offset| {
            engine.run_to(MONTH + offset);
            engine.relative(probe, rock).unwrap().velocity.normalize()
        });
        let turn = before.cross(after).length();
        assert!((turn - 3.13e-4).abs() < 0.005e-4, "{turn}");
    }
}

#[test]
fn steps_stay_long_where_pulls_cancel() {
    let mut engine = Engine::new(Units::Dimensionless);
    engine.add_at(1.0, [1.0, 0.0, 0.0], [0.0, 0.5, 0.0]);
    engine.add_at(1.0, [-1.0, 0.0, 0.0], [0.0, -0.5, 0.0]);
    let craft = engine.add_at(0.0, [0.0, 0.0, 0.3], [0.0, 0.0, -0.5]);
    engine.run_to(20.0);
    let end = engine.of(craft);
    assert!((end.position.z - 0.373_894).abs() < 5e-7, "{end:?}");
    assert!((end.velocity.z + 0.406_660).abs() < 5e-7, "{end:?}");
    assert!(engine.steps() < 200, "{} steps", engine.steps());
}

#[test]
fn a_tight_pair_in_a_strong_field_keeps_its_period() {
    // The Sun pulls on this asteroid's moon 600 times as hard as the asteroid does.
    for moon_gm in [0.0, 1e-12] {
        let mut engine = Engine::new(Units::Km);
        let sun = engine.add_at(SUN_GM, [0.0; 3], [0.0; 3]);
        let rock = engine.add(1e-10, Placement::Orbit(sun, Elements::new(AU, 0.0)));
        let moon = engine.add(moon_gm, Placement::Orbit(rock, Elements::new(0.1, 0.0)));
        let period = engine.view().conic(moon, rock).unwrap().period().unwrap();
        engine.run_to(10.0 * period);
        // The solar tide alone moves it by a few millionths of its distance each orbit.
        let miss = engine.relative(moon, rock).unwrap().position.distance(DVec3::X * 0.1);
        assert!(miss < 1e-5, "{miss} with GM {moon_gm}");
    }
}

#[test]
fn with_nothing_to_pull_them_bodies_coast() {
    for gms in [&[][..], &[1.0], &[0.0, 0.0]] {
        let mut engine = Engine::new(Units::Dimensionless);
        let ids: Vec<_> =
            gms.iter().map(|&gm| engine.add_at(gm, [1.0; 3], [2.0, 0.0, 0.0])).collect();
        engine.run_to(1e6);
        assert_eq!(engine.now().as_secs(), 1e6);
        for id in ids {
            assert_eq!(engine.of(id), state([2_000_001.0, 1.0, 1.0], [2.0, 0.0, 0.0]));
        }
    }
}

#[test]
fn bodies_that_fall_onto_one_point_are_reported_and_the_rest_carry_on() {
    for (gm, start) in [(1.0, 1.0), (0.0, 1.0), (1.0, 0.0), (0.0, 0.0)] {
        let mut engine = Engine::new(Units::Dimensionless);
        let heavy = engine.add_at(2.0 - gm, [-start * gm / (2.0 - gm), 0.0, 0.0], [0.0; 3]);
        let light = engine.add_at(gm, [start, 0.0, 0.0], [0.0; 3]);
        let far = engine.add_at(0.0, [0.0, 0.0, 1000.0], [0.0, (2.0_f64 / 1000.0).sqrt(), 0.0]);
        engine.run_to(1e5);
        let troubles = engine.take_troubles();
        let [Trouble::Collapsed { time, body, onto, .. }] = troubles[..] else {
            panic!("{troubles:?}")
        };
        let distance = start * (1.0 + gm);
        let fall = TAU / 4.0 * (distance * distance * distance / 4.0).sqrt();
        assert_eq!((body, onto), (light, heavy));
        assert!((time.as_secs() - fall).abs() < 1e-9, "{time} is not {fall}");
        assert!(engine.of(light).position.length() < 1e-5);
        assert!((engine.of(far).position.length() - 1000.0).abs() < 1e-3);
    }
}

#[test]
fn craft_change_no_bit_of_the_massive_bodies() {
    let (mut with, mut without) = (busy_system(), busy_system());
    for craft in [3, 4] {
        without.apply(&Edit::Despawn(BodyId(craft))).unwrap();
    }
    with.run_to(1e5);
    with.apply(&Edit::Impulse(BodyId(3), Aim::Inertial(DVec3::Z))).unwrap();
    with.run_to(1e6);
    without.run_to(1e6);
    assert_eq!(hash(&&with.world.bodies[..3]), hash(&&without.world.bodies[..]));
}

#[test]
fn the_instruction_set_changes_no_bit() {
    for start in [busy_system(), pythagorean().0] {
        let end = if start.world.units == Units::Km { 1e6 } else { 70.0 };
        let mut plain = start.clone().on(Level::baseline());
        let mut best = start;
        plain.run_to(end);
        best.run_to(end);
        assert_eq!(hash(&plain.world.state), hash(&best.world.state));
    }
}

#[test]
fn storing_and_restoring_at_any_moment_changes_no_bit() {
    let (mut straight, mut stored) = (busy_system(), busy_system());
    straight.run_to(1e6);
    let end = straight.now();
    for count in 0.. {
        stored = stored.reloaded();
        if stored.now() == end {
            break;
        }
        // Alternate between the ends of steps and moments inside them.
        let until = end.min(stored.now() + WorldTime::from_secs(7777.7));
        stored.advance(until, |_| count % 2 == 0);
    }
    assert_eq!(hash(&stored.world.state), hash(&straight.world.state));
}

#[test]
fn pushing_a_planet_leaves_its_craft_where_they_are() {
    let mut engine = busy_system();
    engine.run_to(1000.0);
    let before = engine.of(BodyId(3));
    engine.edit(Edit::Impulse(BodyId(1), Aim::Inertial(DVec3::Z)));
    engine.edit(Edit::SetPosition(BodyId(1), DVec3::Y * AU));
    assert_eq!(engine.of(BodyId(3)), before);
}

#[test]
fn orbits_near_a_parabola_arrive_on_rails_and_integrated() {
    for motion in [Motion::Craft, Motion::Rails] {
        for eccentricity in [1.0 - 1e-9, 1.0, 1.0 + 1e-9] {
            let (mut engine, earth) = earth();
            let orbit = Placement::Orbit(earth, Elements::from_periapsis(7000.0, eccentricity));
            let ship = engine.add_as(motion, 0.0, 0.0, orbit);
            engine.run_to(1_749.169_542_6);
            close(engine.of(ship).position, [0.0, 14_000.0, 0.0], 1e-3);
        }
        let (mut engine, _) = earth();
        let ship = engine.add_as(motion, 0.0, 0.0, at([7000.0, 0.0, 0.0], [0.0, 5000.0, 0.0]));
        engine.run_to(100.0);
        close(engine.of(ship).position, [6_998.876_974, 499_998.940_252, 0.0], 1e-6);
    }
}
