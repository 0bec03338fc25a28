//! Many bodies: fleets, the fixed-step integrators and swarms. These share work among threads.

#[cfg(target_family = "wasm")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

/// Bodies on ellipses that fill a thick disc from `inner` to twice that.
fn disc(
    parent: BodyId,
    count: u32,
    inner: f64,
    motion: Motion,
    mass: f64,
    radius: f64,
) -> impl Iterator<Item = Edit> {
    (0..count).map(move |index| {
        let share = |stride: f64| (f64::from(index) * stride).fract();
        let elements = Elements::new(inner * (1.0 + share(0.618_034)), 0.2 * share(0.414_214))
            .with_inclination(0.1 * share(0.732_051))
            .with_node(6.0 * share(0.236_068))
            .with_mean_anomaly(6.0 * share(0.645_751));
        let spec = BodySpec::new(motion, Mass(mass), Placement::Orbit(parent, elements));
        Edit::Spawn(Box::new(spec.with_name(&format!("{motion:?} {index}")).with_radius(radius)))
    })
}

fn star() -> (Run, BodyId) {
    let mut run = Run::new(Units::Dimensionless);
    let star =
        run.add("Star", Motion::Massive, Mass(1.0), 0.05, at([3.0, 0.0, 0.0], [0.0, 0.1, 0.0]));
    (run, star)
}

#[test]
fn a_fleet() {
    let (mut run, earth, _) = Run::earth_and_moon();
    run.edits(disc(earth, 150, 8200.0, Motion::Craft, 1000.0, 60.0));
    run.edits(disc(earth, 10, 9000.0, Motion::Rails, 0.0, 0.0));
    run.edit(Edit::SetCollisions(CollisionRule::Ignore));
    run.pass(0.3 * DAY);
    let [first, second, third] = ["Craft 1", "Craft 70", "Craft 140"].map(|name| run.id(name));
    let burn = Maneuver::burn(
        secs(0.7 * DAY),
        secs(300.0),
        Thrust::new(0.5, 300.0, Aim::Orbital(DVec3::X)),
    );
    run.one_by_one(
        0.2 * DAY,
        [
            Edit::Impulse(first, Aim::Orbital(DVec3::X * 0.1)),
            Edit::Plan(second, burn),
            Edit::Despawn(first),
            Edit::Watch(third, Watch::Approach(second)),
            Edit::SetOblateness(earth, Some(Oblateness::new(1e-3, DVec3::Z))),
            Edit::SetCollisions(CollisionRule::Merge),
        ],
    );
    run.reload();
    run.predict(third, Predict::new(secs(0.2 * DAY)));
    run.one_by_one(0.4 * DAY, [Edit::SetCollisions(CollisionRule::Bounce(0.8))]);
    run.check("fleet", "Periapsis BurnEnd ClosestApproach Merge");
}

#[test]
fn each_integrator_in_turn() {
    let (mut run, star) = star();
    run.edits(disc(star, 40, 1.0, Motion::Massive, 1e-4, 0.0));
    run.edits(disc(star, 3, 0.5, Motion::Craft, 0.0, 0.0));
    run.add("Railed", Motion::Rails, Mass(1e-3), 0.0, orbit(star, 4.0, 0.1));
    let [planet, ship] = ["Massive 3", "Craft 1"].map(|name| run.id(name));
    run.edit(Edit::Watch(planet, Watch::Approach(star)));
    run.one_by_one(
        1.3,
        [
            Edit::SetIntegrator(Integrator::Gauss),
            Edit::SetIntegrator(Integrator::leapfrog(secs(0.02))),
            Edit::Impulse(planet, Aim::Inertial(DVec3::Z * 0.05)),
            Edit::SetOblateness(star, Some(Oblateness::new(1e-3, DVec3::Z))),
        ],
    );
    run.reload();
    run.predict(ship, Predict::new(secs(2.0)));
    let railed = run.id("Railed");
    run.one_by_one(
        1.3,
        [
            Edit::Despawn(railed),
            Edit::SetIntegrator(Integrator::tree(secs(0.02), Some(0.4))),
            Edit::SetSoftening(0.01),
            Edit::SetIntegrator(Integrator::leapfrog(secs(0.9))),
            Edit::SetIntegrator(Integrator::Auto),
        ],
    );
    run.check("integrators", "ForcesLeftOut StepTooLong Periapsis");
}

#[test]
fn the_automatic_integrator_across_its_threshold() {
    let (mut run, star) = star();
    run.edit(Edit::SetCollisions(CollisionRule::Ignore));
    // With a twin, no body has most of the mass, and the threshold is 256. The twin is too near
    // for the disc to be a system.
    run.add("Twin", Motion::Massive, Mass(1.0), 0.0, at([15.0, 0.0, 0.0], [0.0, 0.36, 0.0]));
    run.edits(disc(star, 254, 1.0, Motion::Massive, 1e-6, 0.008));
    run.pass(0.02);
    run.edits(disc(star, 6, 1.3, Motion::Massive, 2e-6, 0.03));
    run.pass(1.0);
    run.reload();
    run.edit(Edit::SetCollisions(CollisionRule::Merge));
    while run.game.gravity().bodies().len() > 256 {
        run.pass(0.3);
    }
    run.check("automatic", "Merge TurnedToLeapfrog");
}

#[test]
fn the_direct_sum_in_several_blocks() {
    let (mut run, star) = star();
    run.edits(disc(star, 1100, 1.0, Motion::Massive, 1e-5, 0.0015));
    run.edits([Edit::SetSoftening(0.002), Edit::SetCollisions(CollisionRule::Bounce(0.5))]);
    run.pass(0.3);
    run.reload();
    run.pass(0.3);
    run.check("direct_sum", "Impact");
}

#[test]
fn the_automatic_tree() {
    let (mut run, star) = star();
    run.edits(disc(star, 4200, 1.0, Motion::Massive, 1e-6, 0.001));
    run.pass(0.2);
    run.reload();
    run.pass(0.2);
    run.check("tree", "Impact");
}

#[test]
fn swarms_of_each_motion() {
    let (mut run, star) = star();
    let planet = run.add("Planet", Motion::Massive, Mass(1e-3), 0.01, orbit(star, 2.0, 0.05));
    let belt = Belt::from_profile([(1.0, 1.0), (1.2, 3.0), (1.5, 0.0)])
        .with_eccentricity(0.1)
        .with_inclination(0.05);
    let given = Particles::from_states([state([1.0, 0.0, 0.0], [0.0, 1.1, 0.1]); 3]);
    let far = state([30.0, 0.0, 0.0], [0.0, 0.2, 0.0]);
    let swarms = [
        SwarmSpec::on_rails(star)
            .with(Particles::belt(300, belt.clone().with_arc(1.0, 0.5)))
            .with(given.clone()),
        SwarmSpec::integrated(0.03)
            .around(star)
            .with(Particles::belt(9000, belt.clone()).with_pole(DVec3::ONE).with_mass(1e-5))
            .with(given),
        SwarmSpec::self_gravitating(0.05, 0.05)
            .with(Particles::cluster(700, 1.0, 0.1).with_centre(far)),
        SwarmSpec::self_gravitating(0.4, 0.2)
            .with(Particles::cloud(4500, 3.0, 0.01).with_mass(0.1).with_centre(far)),
        SwarmSpec::integrated(1.5)
            .around(star)
            .with_softening(0.01)
            .with(Particles::belt(20, belt)),
        SwarmSpec::on_rails(planet).with(Particles::belt(20, Belt::new(0.02, 0.03))),
    ];
    run.edits(
        (1..).zip(swarms).map(|(seed, swarm)| Edit::SpawnSwarm(Box::new(swarm.with_seed(seed)))),
    );
    let ids: Vec<_> = run.game.gravity().swarms().map(|swarm| swarm.id()).collect();
    run.pass(0.71);
    run.one_by_one(
        0.13,
        [
            Edit::Promote(ids[0], 7, Motion::Rails),
            Edit::Promote(ids[1], 8, Motion::Craft),
            Edit::Promote(ids[2], 9, Motion::Massive),
            Edit::RemoveParticle(ids[2], 10),
            Edit::Impulse(star, Aim::Inertial(DVec3::X * 0.01)),
        ],
    );
    run.reload();
    run.one_by_one(
        0.33,
        [
            Edit::SetMass(star, Mass(1.1)),
            Edit::Despawn(ids[3]),
            Edit::Despawn(planet),
            Edit::Despawn(star),
        ],
    );
    run.check("swarms", "SwarmStepTooLong");
}
