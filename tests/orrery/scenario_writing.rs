//! Writing the running world as a scenario, and reading it back.

use bevy::{math::DVec3, prelude::*};
use bevy_orrery::{
    gravity::{BodyView, Swarm},
    prelude::*,
    scenario::{ScenarioOptions, ScenarioText},
};

use crate::{
    game::{EARTH_GM, Game, assert_at, assert_near},
    scenario::{entity, relative, start_text},
};

const EVERYTHING: &str = r##"(
    units: Km, epoch: "2031-03-04T05:06:07.25 TDB", scale: (7000.1, 5.9e24), time_scale: World(0.3),
    relativity: true, collisions: Bounce(0.25), integrator: Gauss, softening: 1e-3,
    bodies: [
        (name: "Earth \"3\"", gm: 398600.435507, radius: 6378.1366, j2: 1.08e-3, color: "#4f86d9",
         pole: (0, 0.4, 0.9), rotation_period: -86164.1, meridian: 100.147,
         atmosphere: ("1.2 kg/m^3", 8.5), position: ("1 au", 0, 0)),
        (name: "Moon", mass: 7.346e22, motion: Rails, parent: "Earth \"3\"", color: (0.1, 0.2, 0.3),
         orbit: (a: 384400, e: 0.05, i: 5)),
        (name: "Probe", motion: Craft, mass: 1000, dry_mass: 400, drag_area: "20 m^2",
         parent: "Earth \"3\"", orbit: (a: 7000, i: 51.6), forces: {"push": (by: 1e-9)},
         watches: [Approach("Moon"), Altitude(700)],
         maneuvers: [
             Burn(at: 50, duration: 200.5, thrust: "500 N", isp: 320, direction: Body(1, 0, 0)),
             Impulse(at: 400.1, dv: Orbital(0.1, 0, 0)), Impulse(at: 9000, dv: Inertial(0, 0, 0.1)),
         ]),
        (name: "Base", motion: Attached, mass: 50, parent: "Earth \"3\"", position: (6400, 0, 0)),
        (name: "Buoy", motion: Rails, mass: 5, attracts: false, parent: "Moon", orbit: (a: 3000)),
        (name: "Post", motion: Fixed, mass: 1e10, position: (1e6, 2, 3)),
        (name: "Drone", motion: Kinematic, position: (0, 1e6, 0), velocity: (1, 2, 3)),
    ],
)"##;
const EARTH: &str = "Earth \"3\"";

#[derive(serde::Serialize, serde::Deserialize)]
struct Push {
    by: f64,
}

impl Force for Push {
    const NAME: &str = "push";

    fn acceleration(&self, _: &ForceInput) -> DVec3 {
        DVec3::X * self.by
    }
}

fn start(text: &str) -> Game {
    let mut game = Game::with(Units::Si, |app| _ = app.add_force::<Push>());
    Scenario::from_ron(text).unwrap().load(game.world_mut()).unwrap();
    game
}

fn write(game: &Game, units: impl Into<Option<Units>>) -> ScenarioText {
    ScenarioText::capture(game.world(), &ScenarioOptions::default().with_units(units)).unwrap()
}

fn has_caveat(text: &ScenarioText, part: &str) -> bool {
    text.caveats().iter().any(|caveat| caveat.contains(part) && text.ron().contains(caveat))
}

#[test]
fn every_field_reads_back_in_the_middle_of_a_burn_and_the_run_goes_on_alike() {
    let mut old = start(EVERYTHING);
    old.run_to(100.0, 1000.0);
    let text = write(&old, None);
    assert_eq!(text.caveats().len(), 1, "{}", text.ron());
    assert!(has_caveat(&text, "\"Probe\": the game's own forces will see a world time"));
    let mut new = start(text.ron());

    let settings = |game: &Game| {
        let (it, clock) = (game.world().resource::<OrbitalGravity>(), game.world().resource());
        let physics = (it.relativity(), it.collisions(), it.integrator(), it.softening());
        (it.units(), it.date(), it.scale(), Clock::time_scale(clock), physics, it.bodies().len())
    };
    assert_eq!(settings(&old), settings(&new));
    let facts = |game: &Game, it: BodyView| {
        let forces = (it.oblateness().map(|bulge| bulge.j2()), it.atmosphere(), it.drag_area());
        let flight = (it.dry_mass(), it.thrust(), it.watches(), it.forces(), it.plan().len());
        let looks = game.get::<Looks>(it.entity());
        format!(
            "{:?}",
            (it.name(), it.motion(), it.mass(), it.gm(), it.radius(), forces, flight, looks)
        )
    };
    let [before, after] = [&old, &new].map(|game| game.world().resource::<OrbitalGravity>());
    for (one, other) in before.bodies().zip(after.bodies()) {
        assert_eq!(facts(&old, one), facts(&new, other));
        assert_at(other.spin(), one.spin(), 1e-19);
        for axis in DVec3::AXES {
            assert_at(other.orientation() * axis, one.orientation() * axis, 1e-14);
        }
    }
    for name in [EARTH, "Post", "Drone"] {
        assert_eq!(before.find(name).unwrap().state(), after.find(name).unwrap().state());
    }
    for (body, parent) in [("Probe", EARTH), ("Moon", EARTH), ("Buoy", "Moon")] {
        assert_eq!(relative(&mut old, body, parent), relative(&mut new, body, parent));
    }

    old.run_to(1100.0, 10_000.0);
    new.run_to(1000.0, 10_000.0);
    for body in ["Probe", "Moon", "Base", "Buoy"] {
        let expected = relative(&mut old, body, EARTH).position;
        assert_at(relative(&mut new, body, EARTH).position, expected, 1e-6);
    }
}

#[test]
fn a_world_in_au_is_written_in_km_with_its_radii_and_manoeuvres() {
    let old = start_text(
        r#"(units: Au, integrator: Tree(step: 0.1, theta: 0.4), bodies: [
            (name: "Sun", gm: "1.3e11 km^3/s^2", radius: 0.00465047, atmosphere: ("2 kg/m^3", "5 km")),
            (name: "Ship", motion: Craft, mass: 9, drag_area: "3 m^2", position: (1, 0, 0), maneuvers: [
                Impulse(at: 5, dv: Orbital("2 km/s", 0, 0)),
                Burn(at: 9, duration: 1, thrust: "7 kN", isp: 300, direction: Inertial(0, 1, 0))]),
        ])"#,
    );
    let mut new = start_text(write(&old, Units::Km).ron());
    let gravity = new.gravity();
    let (sun, ship) = (gravity.find("Sun").unwrap(), gravity.find("Ship").unwrap());
    let step = "0.1".parse().unwrap();
    assert_eq!(gravity.integrator(), Integrator::tree(step, Some(0.4)));
    assert_near(sun.radius(), 695_700.4, 0.05);
    assert_near(sun.gm(), 1.3e11, 1e-3);
    assert_near(sun.atmosphere().unwrap().density(5.0), 2e9 / core::f64::consts::E, 1e-4);
    assert_near(ship.drag_area(), 3e-6, 1e-20);
    assert_at(ship.state().position, [149_597_870.7, 0.0, 0.0], 1e-7);
    let [Maneuver::Impulse { dv, .. }, Maneuver::Burn { thrust, .. }] = ship.plan() else {
        panic!("{:?}", ship.plan());
    };
    assert_at(dv.components(), [2.0, 0.0, 0.0], 1e-14);
    assert_near(thrust.force(), 7.0, 1e-14);
    assert_eq!(thrust.direction(), Aim::Inertial(DVec3::Y));

    let options = ScenarioOptions::default().with_units(Units::Dimensionless);
    let error = ScenarioText::capture(old.world(), &options).unwrap_err();
    assert!(error.to_string().contains("no size"), "{error}");
}

#[test]
fn unnamed_and_same_named_bodies_get_names_of_their_own() {
    let mut game = Game::new(Units::Km);
    for name in ["Rock", "Rock", "", "Rock 2", " ", "Body 1", "Rock"] {
        game.spawn((Name::new(name), Body::craft()));
    }
    game.frames(1);
    let text = write(&game, None);
    let scenario = Scenario::from_ron(text.ron()).unwrap();
    let names: Vec<_> = scenario.body_names().collect();
    assert_eq!(names, ["Rock", "Rock 3", "Body 2", "Rock 2", "Body 3", "Body 1", "Rock 4"]);
    assert!(has_caveat(&text, "\"Rock 3\", \"Body 2\", \"Body 3\" and 1 more: the name is new"));
}

#[test]
fn what_a_scenario_cannot_hold_is_reported() {
    let mut game = start(EVERYTHING);
    let [probe, post] = ["Probe", "Post"].map(|name| entity(&mut game, name));
    let thrust = Thrust::new(1e-3, f64::INFINITY, Aim::Orbital(DVec3::X));
    let (at, duration) = (WorldTime::from_secs(1e5), WorldTime::from_secs(1.0));
    let mut gravity = game.gravity();
    gravity.set_thrust(probe, thrust);
    gravity.plan(probe, Maneuver::burn(at, duration, thrust));
    gravity.send(Edit::SetSpin(probe, DVec3::X));
    gravity.send(Edit::SetDragArea(post, 1.0));
    game.frames(1);
    assert!(!has_caveat(&write(&game, None), "scene scale"));
    let world = game.world_mut();
    world.query::<&mut View>().single_mut(world).unwrap().set_scale(2.0).unwrap();
    let text = write(&game, Units::Si);
    assert!(has_caveat(&text, "scene scale"));
    for part in ["throttle", "infinite", "\"Post\": its drag area", "old units"] {
        assert!(has_caveat(&text, part), "{part}: {:?}", text.caveats());
    }
    assert_at(start(text.ron()).gravity().find("Probe").unwrap().spin(), DVec3::X, 1e-15);
}

#[test]
fn seeded_swarms_read_back_with_the_same_particles_and_others_are_reported() {
    let mut old = Game::new(Units::Km);
    old.clock().pause();
    let earth = old.spawn((Name::new("Earth"), Body::massive_gm(EARTH_GM)));
    let orbits = Belt::from_profile([(8e3, 0.0), (9e3, 2.0), (1e4, 0.5)]);
    let orbits = orbits.with_eccentricity(0.1).with_inclination(0.123).with_arc(1.0, 0.2);
    let ring = Particles::belt(20, orbits).with_pole(DVec3::ONE).with_srgba([0.1, 0.2, 0.3, 0.4]);
    let far = StateVector::new(DVec3::X * 1e6, DVec3::Y);
    old.spawn(Swarm::on_rails(earth).with_seed(7).with(ring).with_name("Ring"));
    old.spawn(
        (Swarm::self_gravitating(10.0, 5.0).with_name("Dust"))
            .with(Particles::cluster(9, 100.0, 1e15).with_centre(far))
            .with(Particles::cloud(9, 10.0, 0.1).with_centre(far)),
    );
    old.frames(1);
    let text = write(&old, None);
    assert_eq!(text.caveats(), [] as [String; 0]);
    let particles = |game: &mut Game| -> Vec<_> {
        let gravity = game.gravity();
        let swarms = gravity.swarms();
        swarms
            .map(|it| (it.groups().to_vec(), Vec::from_iter(it.indices().map(|n| it.state(n)))))
            .collect()
    };
    assert_eq!(particles(&mut old).len(), 2);
    assert_eq!(particles(&mut start_text(text.ron())), particles(&mut old));

    old.spawn(Swarm::integrated(10.0).with_name("Given").with(Particles::from_states([far])));
    old.clock().resume();
    old.frames(2);
    let text = write(&old, None);
    assert!(has_caveat(&text, "\"Given\": particles that the game gave"));
    assert!(has_caveat(&text, "\"Ring\", \"Dust\": the particles start again"));
}

#[test]
fn a_file_is_replaced_whole_and_a_failure_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuned.orrery.ron");
    std::fs::write(&path, "old").unwrap();
    let text = write(&start(EVERYTHING), None);
    text.save(&path).unwrap();
    assert_eq!(std::fs::read_to_string(&path).unwrap(), text.ron());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    let error = text.save(folder.path().join("missing/tuned.ron")).unwrap_err();
    assert!(error.to_string().contains("tuned.ron"), "{error}");
}
