//! All of flight in one run, at two warps and through saves and replays.

use bevy_orrery::gravity::{Atmosphere, Oblateness};
use serde::{Deserialize, Serialize};

use super::*;

/// A push away from the primary that does not weaken with distance.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Sail {
    pub push: f64,
}

impl Force for Sail {
    const NAME: &str = "sail";

    fn acceleration(&self, body: &ForceInput) -> DVec3 {
        body.relative.position.normalize() * (self.push / body.mass)
    }
}

const END: f64 = 6e5;

fn game_with_sails() -> Game {
    let mut game = new_game(Units::Km);
    game.add_force::<Sail>();
    game
}

/// A ship that burns for the Moon and flies by it, a tram that does so on rails, a capsule that
/// comes down through the air and lands, a rocket on its pad, and a tug with a sail and a cargo.
fn launch(game: &mut Game) {
    game.add_force::<Sail>();
    game.gravity().set_collisions(CollisionRule::Bounce(0.2));
    game.gravity().set_relativity(true);
    let earth = game.solid_earth();
    game.world_mut().entity_mut(earth).insert(Spin(DVec3::Z * 7.292e-5));
    game.edit(Edit::SetOblateness(earth, Some(Oblateness::new(1.0826e-3, DVec3::Z))));
    game.edit(Edit::SetAtmosphere(earth, Some(Atmosphere::new(1.225e9, 8.5))));
    let around = |orbit| Orbit::from_elements(orbit).around(earth);
    let moon = Elements::new(384_400.0, 0.0).with_mean_anomaly(2.1);
    let moon = game.spawn((Name::new("Moon"), Body::massive_gm(MOON_GM), around(moon)));
    let mut craft = |name: &'static str, orbit| {
        game.spawn((Name::new(name), Body::craft().with_mass(1e3), orbit))
    };

    let ship = craft("Ship", around(Elements::new(6700.0, 0.0)));
    let tram = craft("Tram", around(Elements::from_periapsis(6700.0, 0.966)));
    let capsule =
        craft("Capsule", around(Elements::from_periapsis(6400.0, 0.5).with_mean_anomaly(-1.0)));
    let pad = Orbit::from_state(DVec3::Y * EARTH_RADIUS, DVec3::ZERO).around(earth);
    let rocket = craft("Rocket", pad);
    let tug = craft("Tug", around(Elements::new(42_164.0, 0.1)));
    let cargo = craft("Cargo", Orbit::from_state(DVec3::Z * 0.01, DVec3::ZERO).around(tug));

    let prograde = Aim::Orbital(DVec3::X);
    for edit in [
        Edit::Plan(ship, burn(1.0, 39.0, Thrust::new(50.0, 310.0, prograde))),
        Edit::Watch(ship, Watch::Approach(moon)),
        Edit::SetMotion(tram, Motion::Rails),
        Edit::Plan(tram, Maneuver::impulse(secs(5e5), Aim::Orbital(DVec3::Y * 0.1))),
        Edit::SetDragArea(capsule, 1e-4),
        Edit::Watch(capsule, Watch::Altitude(100.0)),
        Edit::Attach(rocket, earth),
        Edit::SetDryMass(rocket, 500.0),
        Edit::Plan(rocket, burn(1e5, 1e3, Thrust::new(20.0, 300.0, Aim::Body(DVec3::Y)))),
        Edit::Attach(cargo, tug),
        Edit::Plan(tug, burn(1e4, 4e5, Thrust::new(1e-4, 3000.0, prograde))),
    ] {
        game.edit(edit);
    }
    game.gravity().set_force(tug, &Sail { push: 1e-4 });
}

#[test]
fn the_mission_has_every_kind_of_event_and_the_same_bits_at_two_warps() {
    use EventKind::*;
    let (game, ()) = at_two_warps(Units::Km, END, launch);
    for kind in [
        Periapsis,
        Apoapsis,
        SoiEnter,
        SoiExit,
        ClosestApproach,
        Descent,
        Impact,
        Impulse,
        BurnStart,
        BurnEnd,
    ] {
        assert!(!game.times(kind).is_empty(), "no {kind:?}");
    }
}

#[test]
fn going_through_a_save_at_any_moment_changes_no_bit_and_no_event() {
    let (mut straight, ()) = at_two_warps(Units::Km, END, launch);
    // On events, inside burns and bounces, and in between.
    let events = straight.events().iter().map(OrbitEvent::time);
    let mut stops: Vec<_> = events.flat_map(|time| [time, time + secs(0.37)]).collect();
    stops.extend((1..=20).map(|count| secs(END / 20.0 * f64::from(count))));
    stops.sort();
    stops.dedup();

    let mut games = [game_with_sails(), game_with_sails()];
    launch(&mut games[0]);
    let mut story = Vec::new();
    for stop in stops {
        let [from, to] = &mut games;
        from.set_warp(1e8);
        from.clock().pause_at(stop);
        from.run_to_pause();
        story.extend(from.story());
        from.insert_resource(Heard::default());
        let bytes = Snapshot::capture(from.world_mut()).unwrap().to_bytes();
        Snapshot::from_bytes(&bytes).unwrap().restore(to.world_mut()).unwrap();
        games.reverse();
    }
    assert_eq!(story, straight.story());
    assert_eq!(games[0].gravity().checksum(), straight.gravity().checksum());
}

#[test]
fn a_replay_of_the_mission_with_live_input_has_its_bits_and_events() {
    let mut live = game_with_sails();
    live.set_warp(6e4);
    live.start_recording();
    launch(&mut live);
    let hand =
        live.spawn_at(Body::massive(1e18).with_motion(Motion::Kinematic), [1e5; 3], [0.0; 3]);
    live.frames(1);
    let [tug, cargo, tram] =
        ["Tug", "Cargo", "Tram"].map(|name| live.gravity().find(name).unwrap().entity());
    for frame in 0..650 {
        match frame {
            20..30 => live.world_mut().get_mut::<WorldPosition>(hand).unwrap().x += 100.0,
            50 => live.gravity().set_thrust(tug, Thrust::new(1e-3, 3e3, Aim::Body(DVec3::Z))),
            60 => live.gravity().set_thrust(tug, None),
            100 => live.gravity().set_force(tug, &Sail { push: 2e-4 }),
            150 => live.gravity().pause_at_event(tram, &[EventKind::SoiEnter]),
            200 => live.edit(Edit::Detach(cargo)),
            400 => live.edit(Edit::RemoveForce(tug, Sail::NAME.into())),
            450 => live.gravity().set_collisions(CollisionRule::Merge),
            451 => live.edit(Edit::SetVelocity(cargo, DVec3::ZERO)),
            _ => live.clock().resume(),
        }
        live.frames(1);
    }
    assert_eq!(live.only(EventKind::Merge).entity(), cargo);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mission.replay");
    live.end_recording().save(&path).unwrap();

    let mut viewer = game_with_sails();
    ReplayCommand::Play(Recording::open(&path).unwrap()).run(viewer.world_mut()).unwrap();
    viewer.run_to_pause();
    assert!(viewer.world().resource::<Replay>().first_drift().is_none());
    assert_eq!(viewer.story(), live.story());
    assert_eq!(viewer.gravity().checksum(), live.gravity().checksum());
    let [overridden] = live.troubles() else { panic!("{:?}", live.troubles()) };
    assert!(overridden.contains("planned for 10000 s is overridden"), "{overridden}");

    let stranger = ReplayCommand::Play(Recording::open(&path).unwrap());
    let error = stranger.run(new_game(Units::Km).world_mut()).unwrap_err().to_string();
    assert!(error.contains("\"sail\""), "{error}");
}

#[test]
fn a_games_force_acts_and_is_saved_with_its_parameters() {
    let (mut game, _) = at_two_warps(Units::Si, 10.0, |game| {
        let ship = game.ship(WorldPosition(DVec3::X));
        game.add_force::<Sail>();
        game.gravity().set_force(ship, &Sail { push: 2000.0 });
    });
    let (save, mut loaded) = (Snapshot::capture(game.world_mut()).unwrap(), game_with_sails());
    let error = save.restore(new_game(Units::Si).world_mut()).unwrap_err().to_string();
    assert!(error.contains("\"sail\""), "{error}");
    save.restore(loaded.world_mut()).unwrap();
    loaded.run_to(20.0, 100.0);
    let ship = loaded.gravity().find("Ship").unwrap().entity();
    assert_eq!(loaded.body_view(ship).forces()[0].get(), Some(Sail { push: 2000.0 }));
    assert_at(loaded.state(ship).position, [401.0, 0.0, 0.0], 1e-11);
}

#[test]
fn a_hundred_craft_that_burn_and_crash_change_no_bit_of_the_planets() {
    let ends = [0, 100].map(|count| {
        let mut game = new_game(Units::Km);
        Scenario::built_in("solar_system").unwrap().load(game.world_mut()).unwrap();
        game.frame(core::time::Duration::ZERO);
        let planets: Vec<_> = game.gravity().bodies().map(BodyView::entity).collect();
        let earth = game.gravity().find("Earth").unwrap().entity();
        game.gravity().set_collisions(CollisionRule::Merge);
        for number in (0..count).map(f64::from) {
            let orbit = Elements::new(6800.0 + 5.0 * number, 0.0).with_inclination(0.03 * number);
            let ship = game.ship((Orbit::from_elements(orbit).around(earth), Radius(0.1)));
            let brake = Thrust::new(0.1 * number, 300.0, Aim::Orbital(-DVec3::X));
            game.gravity().plan(ship, burn(100.0 * number, 30.0, brake));
        }
        game.run_to(1e5, 1e5);
        let crashes = game.times(EventKind::Merge).len();
        assert!(count == 0 || (10..100).contains(&crashes), "{crashes} crashes");
        planets.iter().map(|&planet| game.state(planet)).collect::<Vec<_>>()
    });
    assert!(ends[0].len() > 9);
    assert_eq!(ends[0], ends[1]);
}
