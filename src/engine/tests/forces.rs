use serde::{Deserialize, Serialize};

use super::*;

#[test]
fn j2_turns_the_node_at_the_first_order_rate() {
    const J2: f64 = 1.082_625_39e-3;
    for gm in [0.0, 1e-9] {
        let (mut engine, earth) = earth();
        engine.edit(Edit::SetOblateness(earth, Some(Oblateness::new(J2, DVec3::Z * 2.0))));
        let orbit = Elements::new(8000.0, 0.0)
            .with_inclination(1.0)
            .with_node(3.0)
            .with_true_anomaly(TAU / 8.0);
        let ship = engine.add(gm, Placement::Orbit(earth, orbit));
        engine.run_to(2e6);
        let ratio = 6378.0 / 8000.0;
        let rate = -1.5 * (EARTH_GM / 8000.0).sqrt() / 8000.0 * J2 * ratio * ratio * libm::cos(1.0);
        let turned = engine.view().conic(ship, earth).unwrap().elements().node() - 3.0;
        near(turned / (rate * 2e6), 1.0, 3e-3);
    }
}

#[test]
fn relativity_turns_a_periapsis_by_einsteins_angle() {
    for gm in [0.0, 1e-3] {
        let mut engine = Engine::new(Units::Km);
        engine.edit(Edit::SetRelativity(true));
        let sun = engine.add_at(SUN_GM, [0.0; 3], [0.0; 3]);
        let planet = engine.add(gm, Placement::Orbit(sun, Elements::new(5.79e7, 0.2)));
        engine.edit(Edit::Watch(planet, Watch::Approach(sun)));
        engine.run_to(1e8);
        let passes = engine.all(EventKind::ClosestApproach);
        let last = passes[passes.len() - 1].state.position;
        let each_turn = 3.0 * TAU * SUN_GM / (299_792.458 * 299_792.458 * 5.79e7 * 0.96);
        near(last.y / last.x / passes.len() as f64 / each_turn, 1.0, 1e-4);
    }
    assert!(Engine::new(Units::Dimensionless).apply(&Edit::SetRelativity(true)).is_err());
}

#[test]
fn thin_air_lowers_a_circular_orbit_at_the_known_rate() {
    let (mut engine, earth) = earth();
    let air = Atmosphere::new(1e-2 * libm::exp(400.0 / 60.0) * 0.3, 60.0);
    engine.edit(Edit::SetAtmosphere(earth, Some(air)));
    let ship = engine.add_as(
        Motion::Craft,
        1000.0,
        0.0,
        Placement::Orbit(earth, Elements::new(6778.0, 0.0)),
    );
    engine.edit(Edit::SetDragArea(ship, 2e-5));
    engine.run_to(1e5);
    // da/dt = −ρ·(area/mass)·√(GM·a), and the density rises as the orbit sinks.
    let at_first = 3e-3 * 2e-8 * (EARTH_GM * 6778.0).sqrt() * 1e5;
    let sunk = 6778.0 - engine.view().conic(ship, earth).unwrap().elements().semi_major_axis();
    near(sunk / (-60.0 * libm::log(1.0 - at_first / 60.0)), 1.0, 1e-3);
}

#[test]
fn a_capsule_from_orbit_reaches_the_ground_at_terminal_speed() {
    let (mut engine, earth) = earth();
    engine.edit(Edit::SetCollisions(CollisionRule::Merge));
    engine.edit(Edit::SetAtmosphere(earth, Some(Atmosphere::new(1.225e9, 8.5))));
    let orbit = Elements::from_periapsis(6400.0, 0.5).with_mean_anomaly(-1.0);
    let capsule = engine.add_as(Motion::Craft, 1000.0, 0.0, Placement::Orbit(earth, orbit));
    engine.edit(Edit::SetDragArea(capsule, 1e-4));
    engine.run_to(1e5);
    let terminal = (2.0 * 1000.0 * EARTH_GM / (6378.0 * 6378.0) / (1.225e9 * 1e-4)).sqrt();
    near(engine.all(EventKind::Impact)[0].state.velocity.length() / terminal, 1.0, 1e-3);
    assert!(
        engine.reports.troubles.is_empty() && engine.steps() < 5000,
        "{} steps",
        engine.steps()
    );
}

#[derive(Serialize, Deserialize)]
pub(super) enum Odd {
    Spring(f64),
    /// A push along x that starts at this time.
    Jump(f64),
    NanAfter(f64),
}

impl Force for Odd {
    const NAME: &str = "odd";

    fn acceleration(&self, body: &ForceInput) -> DVec3 {
        match *self {
            Self::Spring(stiffness) => body.world.position * (-stiffness / body.mass),
            Self::Jump(time) => DVec3::X * f64::from(u8::from(body.time.as_secs() > time)),
            Self::NanAfter(time) => DVec3::X * (time - body.time.as_secs()).sqrt() * 0.0,
        }
    }
}

fn under(force: &Odd, motion: Motion) -> (Engine, BodyId) {
    let mut engine = Engine::new(Units::Si);
    engine.library.add::<Odd>();
    let id = engine.add_as(motion, 2.0, 0.0, at([1.0, 0.0, 0.0], [0.0, 1.0, 0.0]));
    engine.edit(Edit::SetForce(id, NamedForce::new(force)));
    (engine, id)
}

#[test]
fn a_games_spring_swings_as_a_cosine_through_a_save() {
    for motion in [Motion::Craft, Motion::Massive] {
        let (mut engine, id) = under(&Odd::Spring(8.0), motion);
        engine.run_to(33.3);
        assert!(Engine::from_state(engine.world.state.clone(), &ForceLibrary::default()).is_err());
        engine = engine.reloaded();
        engine.run_to(100.0);
        close(engine.of(id).position, [libm::cos(200.0), libm::sin(200.0) / 2.0, 0.0], 1e-10);
    }
}

#[test]
fn a_jump_in_a_games_force_is_passed() {
    for motion in [Motion::Craft, Motion::Massive] {
        let (mut engine, id) = under(&Odd::Jump(5.5), motion);
        engine.run_to(10.0);
        near(engine.of(id).velocity.x, 4.5, 1e-5);
        assert!(
            engine.reports.troubles.is_empty() && engine.steps() < 200,
            "{} steps",
            engine.steps()
        );
    }
}

#[test]
fn a_force_that_turns_to_nan_is_reported_and_dropped() {
    for motion in [Motion::Craft, Motion::Massive] {
        let (mut engine, id) = under(&Odd::NanAfter(3.0), motion);
        engine.run_to(10.0);
        let [Trouble::Runaway { time, body, .. }] = engine.reports.troubles[..] else {
            panic!("{:?}", engine.reports.troubles)
        };
        assert_eq!(body, id);
        near(time.as_secs(), 3.0, 1e-6);
        close(engine.of(id).position, [1.0, 10.0, 0.0], 1e-12);
    }
}
