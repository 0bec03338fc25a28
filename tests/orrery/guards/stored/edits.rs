//! Every edit, with every variant of what it can carry, in an order that a world accepts.

use bevy_orrery::{orbit::ElementSet, units::Epoch};

use super::*;

pub const EARTH: u8 = 0;
pub const SHIP: u8 = 2;

pub fn turn() -> DQuat {
    DQuat::from_xyzw(0.1, -0.5, 0.7, 0.5)
}

pub fn pose() -> LocalState {
    let (position, velocity) = (vector(0.5, 0.25, 0.125), vector(1e-3, 2e-3, 3e-3));
    LocalState { position, velocity, orientation: turn(), spin: vector(0.01, 0.02, 0.03) }
}

pub fn satellite() -> ElementSet {
    parsed(
        "(epoch: (60000000000000000000), mean_motion: 15.5, eccentricity: 0.0012, \
         inclination: 0.9, node: 2.1, periapsis: 1.4, mean_anomaly: 3.5, bstar: 0.00025)",
    )
}

/// An ellipse with each kind of anomaly.
pub fn ellipses() -> [Elements; 3] {
    let ellipse = Elements::new(32_768.0, 0.25)
        .with_inclination(0.1)
        .with_node(0.2)
        .with_periapsis_argument(0.3);
    let universal = "(closest: 49152.0, eccentricity: 0.25, alpha: 0.0000152587890625, \
         inclination: 0.1, node: 0.2, periapsis_argument: 0.3, anomaly: Universal(0.6))";
    [ellipse.with_mean_anomaly(0.4), ellipse.with_true_anomaly(0.5), parsed(universal)]
}

pub fn belt() -> Belt {
    Belt::from_profile([(2e4, 1.0), (3e4, 0.5)])
        .with_eccentricity(0.01)
        .with_inclination(0.02)
        .with_arc(1.0, 0.3)
}

/// The edits, in the groups that enter a world together.
pub fn groups() -> Vec<Vec<Edit>> {
    use BodyMass::{Gm, Mass};
    let [earth, moon, ship, relay, post, drone, tower, station, riser, tool, junk, ring, dust] =
        core::array::from_fn(|number| id(number as u8));
    let spawn = |name, motion, mass, place| {
        Edit::Spawn(Box::new(BodySpec::new(motion, mass, place).with_name(name)))
    };
    let world = |position, velocity| Placement::World(state(position, velocity));
    let near = |parent, position| Placement::Relative(parent, state(position, [0.0; 3]));
    let [mean, by_angle, universal] = ellipses().map(|elements| Placement::Orbit(earth, elements));
    let planet = BodySpec::new(Motion::Massive, Gm(398_600.5), world([1.0, 2.0, 3.0], [0.0; 3]))
        .with_name("Earth")
        .with_radius(6378.0)
        .with_orientation(turn())
        .with_spin(vector(0.0, 1e-5, 7e-5));
    let thrust = |aim| Thrust::new(0.001, 300.0, aim);
    let impulse = Maneuver::impulse(secs(9e6), Aim::Inertial(vector(0.1, 0.2, 0.3)));
    let burn = Maneuver::burn(secs(8e6), secs(60.0), thrust(Aim::Body(DVec3::X)));
    let given = Particles::from_states([state([9000.0, 1.0, 2.0], [0.1, 7.0, 0.2])]);
    let far = state([1e9, 2e9, 3e9], [0.1, 0.2, 0.3]);
    let swarm = |spec: SwarmSpec| Edit::SpawnSwarm(Box::new(spec));
    vec![
        vec![Edit::SetUnits(Units::Au), Edit::SetCollisions(CollisionRule::Ignore)],
        vec![Edit::SetUnits(Units::Dimensionless), Edit::SetCollisions(CollisionRule::Merge)],
        vec![
            Edit::SetUnits(Units::Si),
            Edit::SetEpoch(None),
            Edit::SetCollisions(CollisionRule::Report),
        ],
        vec![
            Edit::SetUnits(Units::Km),
            Edit::SetEpoch(Some(Epoch::J2000 + secs(30.0))),
            Edit::SetScale(WorldScale::new(7000.0, 6e24)),
            Edit::SetIntegrator(Integrator::Gauss),
            Edit::Spawn(Box::new(planet)),
            spawn("Moon", Motion::Massive, Mass(7e22), world([4e5, 0.0, 0.0], [0.0, 1.0, 0.0])),
            spawn("Ship", Motion::Craft, Mass(1000.0), mean),
            spawn("Relay", Motion::Rails, Mass(0.0), by_angle),
            spawn("Post", Motion::Fixed, Mass(0.0), world([0.0, 9e5, 0.0], [0.0; 3])),
            spawn("Drone", Motion::Kinematic, Mass(0.0), world([0.0, 0.0, 9e5], [1.0, 0.0, 0.0])),
            spawn("Tower", Motion::Attached, Mass(5.0), near(earth, [6400.0, 0.0, 0.0])),
            spawn("Station", Motion::Craft, Mass(4e5), universal),
            spawn("Riser", Motion::Craft, Mass(800.0), near(earth, [0.0, 0.0, 3e5])),
            spawn("Tool", Motion::Craft, Mass(2.0), near(ship, [1.0, 0.0, 0.0])),
            spawn("", Motion::Craft, Mass(1.0), near(ship, [0.0, 1.0, 0.0])),
        ],
        vec![
            Edit::Impulse(ship, Aim::Orbital(vector(0.01, 0.02, 0.03))),
            Edit::Place(junk, near(moon, [5000.0, 0.0, 0.0])),
            Edit::SetPosition(junk, vector(1e5, 2e5, 3e5)),
            Edit::SetVelocity(junk, vector(0.3, 0.2, 0.1)),
            Edit::SetOrientation(ship, turn()),
            Edit::SetSpin(ship, vector(1e-4, 2e-4, 3e-4)),
            Edit::SetMass(moon, Gm(4902.8)),
            Edit::SetRadius(moon, 1737.0),
            Edit::PutOnRails(junk, earth),
            Edit::SetMotion(junk, Motion::Kinematic),
            Edit::Glide(drone, vector(1e4, 2e4, 9e5), secs(7e6)),
            Edit::Attach(tool, ship),
            Edit::SetSoftening(0.5),
            Edit::SetIntegrator(Integrator::leapfrog(secs(5.0))),
        ],
        vec![
            Edit::Detach(tool),
            Edit::SetDryMass(ship, 400.0),
            Edit::SetThrust(ship, Some(thrust(Aim::Inertial(DVec3::Y)))),
            Edit::SetThrust(ship, None),
            // From rest it has no orbital axes, so its burn holds a direction.
            Edit::Place(riser, near(earth, [0.0, 0.0, 2e5])),
            Edit::SetThrust(riser, Some(thrust(Aim::Orbital(DVec3::X)))),
            Edit::Plan(ship, impulse),
            Edit::Cancel(ship, impulse),
            Edit::SetPlan(ship, vec![burn, impulse]),
            Edit::Watch(ship, Watch::Approach(moon)),
            Edit::Watch(ship, Watch::Altitude(100.0)),
            Edit::Unwatch(ship, Watch::Altitude(200.0)),
            Edit::SetIntegrator(Integrator::tree(secs(3.0), Some(0.5))),
        ],
        vec![
            Edit::SetIntegrator(Integrator::tree(secs(4.0), None)),
            Edit::SetCollisions(CollisionRule::Bounce(0.75)),
            swarm(
                SwarmSpec::on_rails(earth)
                    .with_name("Ring")
                    .with_seed(7)
                    .with(
                        Particles::belt(5, belt())
                            .with_pole(vector(0.0, 0.6, 0.8))
                            .with_srgba([0.1, 0.2, 0.3, 0.4]),
                    )
                    .with(given.clone()),
            ),
            swarm(
                SwarmSpec::integrated(7.0)
                    .around(earth)
                    .with_softening(2.0)
                    .with(Particles::belt(2, Belt::new(4e4, 5e4)))
                    .with(given),
            ),
            swarm(
                SwarmSpec::self_gravitating(9.0, 1.5)
                    .with(Particles::cluster(3, 10.0, 1000.0).with_centre(far))
                    .with(Particles::cloud(2, 20.0, 0.01).with_mass(50.0).with_centre(far)),
            ),
            Edit::Promote(ring, 1, Motion::Craft),
            Edit::RemoveParticle(dust, 0),
        ],
        vec![
            Edit::SetIntegrator(Integrator::Auto),
            Edit::SetRelativity(true),
            Edit::SetOblateness(earth, Some(Oblateness::new(0.001, vector(0.0, 0.6, 0.8)))),
            Edit::SetOblateness(moon, None),
            Edit::SetAtmosphere(earth, Some(Atmosphere::new(1.2e9, 8.5))),
            Edit::SetAtmosphere(moon, None),
            Edit::SetDragArea(ship, 2e-6),
            Edit::SetForce(ship, NamedForce::new(&Sail(1e-6))),
            Edit::RemoveForce(tower, "sail".into()),
            Edit::FollowSgp4(station, earth, Box::new(satellite())),
            Edit::SetMotion(station, Motion::Sgp4),
            Edit::SetMotion(post, Motion::Fixed),
            Edit::HandOver(tool, ship),
            Edit::PlaceInFrame(tool, ship, pose()),
            Edit::Watch(relay, Watch::Altitude(18_800.0)),
            Edit::Despawn(id(14)),
        ],
    ]
}
