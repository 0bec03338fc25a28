//! Sites, terrain, landings and the rules of single bodies.

use serde::{Deserialize, Serialize};

use super::*;

/// A wall along the meridian at longitude 0.3, which is 50 m wide at its foot.
#[derive(Serialize, Deserialize)]
struct Ridge {
    height: f64,
}

impl Terrain for Ridge {
    const NAME: &str = "ridge";

    fn height(&self, up: DVec3) -> f64 {
        let (sin, cos) = libm::sincos(0.3);
        self.height * (1.0 - (up.y * cos - up.x * sin).abs() * RADIUS / 25.0).max(0.0)
    }

    fn relief(&self, _: f64) -> Relief {
        Relief::new(0.0, self.height, self.height / 25.0)
    }
}

/// Gives this height east of longitude 0.1, and claims to stay under 2 km.
#[derive(Serialize, Deserialize)]
struct Liar(Option<f64>);

impl Terrain for Liar {
    const NAME: &str = "liar";

    fn height(&self, up: DVec3) -> f64 {
        if up.y > 0.1 { self.0.unwrap_or(f64::NAN) } else { 0.0 }
    }

    fn relief(&self, _: f64) -> Relief {
        Relief::new(0.0, 2000.0, 0.1)
    }
}

fn with_terrains(text: &str) -> Game {
    let mut game =
        Game::with(Units::Si, |app| _ = app.add_terrain::<Ridge>().add_terrain::<Liar>());
    Scenario::from_ron(text).unwrap().load(game.world_mut()).unwrap();
    game
}

#[test]
fn a_site_on_an_ellipsoid_is_where_geodesy_puts_it_and_reads_back() {
    let (axis, flattening) = (6_378_137.0, 1.0 / 298.257_223_563);
    for flattening in [0.0, flattening, 0.4] {
        let game = start_text(&format!(
            r#"(bodies: [(name: "Earth", gm: 4e14, radius: {axis}, flattening: {flattening}, meridian: 90)])"#
        ));
        let earth = body(&game, "Earth");
        for (latitude, longitude, height) in
            [(45.0, 10.0, 300.0), (-89.9, -170.0, 4e5), (0.0, 0.0, -50.0), (90.0, 0.0, 1e8)]
        {
            let site = Site::from_degrees(latitude, longitude).with_height(height);
            // By the radius of curvature in the prime vertical.
            let ((sin, cos), (y, x)) =
                (libm::sincos(site.latitude()), libm::sincos(site.longitude() + FRAC_PI_2));
            let square = flattening * (2.0 - flattening);
            let prime = axis / (1.0 - square * sin * sin).sqrt();
            let expected = DVec3::new(
                (prime + height) * cos * x,
                (prime + height) * cos * y,
                (prime * (1.0 - square) + height) * sin,
            );
            assert_at(earth.site_offset(site), expected, 1e-7);
            assert_at(earth.site_at(expected).up(), site.up(), 1e-14);
            assert_near(earth.site_at(expected).height(), height, 1e-7);
        }
    }
}

#[test]
fn a_craft_stands_upright_on_the_terrain_at_its_site_and_turns_with_the_planet() {
    let planet = r#"rotation_period: "6 h", flattening: 0.02, terrain: {"hills": (height: 4000, count: 40)}"#;
    let mut game = start_text(&home(
        planet,
        r#"(name: "Ship", parent: "Home", radius: 2, site: (latitude: 28.5, longitude: -80.6, height: 3))"#,
    ));
    assert!(fly(&mut game, 1e6, 1e7).is_empty());
    let (readings, site) =
        (body(&game, "Ship").readings().unwrap(), Site::from_degrees(28.5, -80.6));
    assert_at(readings.site.up(), site.up(), 1e-12);
    assert_near(readings.altitude, Hills::new(4000.0, 40.0).height(site.up()) + 5.0, 1e-7);
    assert_near(readings.clearance, 3.0, 1e-7);
    assert_near(readings.pitch, FRAC_PI_2, 1e-9);
    assert!(readings.is_landed && readings.surface_speed == 0.0);
}

#[test]
fn hills_keep_within_their_relief() {
    let hills = Hills::new(3000.0, 50.0).with_seed(7);
    let relief = hills.relief(RADIUS);
    for step in 0..20_000 {
        let site = Site::new(libm::sin(f64::from(step)) * 1.5, f64::from(step) * 0.37);
        let height = |toward: DVec3| hills.height((site.up() + toward * 1e-7).normalize());
        let rises = [site.east(), site.north()]
            .map(|toward| (height(toward) - height(DVec3::ZERO)) / (1e-7 * RADIUS));
        assert!(
            (0.0..=3000.0).contains(&height(DVec3::ZERO))
                && libm::hypot(rises[0], rises[1]) <= relief.slope()
        );
    }
}

#[test]
fn a_craft_at_2_km_a_second_does_not_pass_through_a_ridge_50_m_wide_at_any_warp() {
    // On a circle 150 m up it meets the wall, which is 200 m high, 6.25 m before its crest.
    let (distance, speed) = (RADIUS + 150.0, (GM / (RADIUS + 150.0)).sqrt());
    for (turn, kind) in [
        (0.0, "feels: All"),
        (1e-4, "feels: Primary"),
        (-2e-4, "motion: Rails, attracts: false"),
        (1e-4, "mass: 9, stages: [(2, 1, 1, 1)]"),
    ] {
        let ship = format!(r#"(name: "Ship", parent: "Home", orbit: (a: {distance}), {kind})"#);
        let text =
            home(&format!(r#"spin: (0, 0, {turn}), terrain: {{"ridge": (height: 200)}}"#), &ship);
        let expected = (0.3 - libm::asin(6.25 / RADIUS)) / (speed / distance - turn);
        let hits = [1.0, 1e3, 1e6, 1e9].map(|warp| {
            let mut game = with_terrains(&text);
            let ship = body(&game, "Ship").id();
            let predicted =
                game.gravity().predict(ship, &Predict::new(WorldTime::from_secs(90.0))).unwrap();
            fly(&mut game, 68.0, 1e3);
            let events = fly(&mut game, if warp == 1.0 { expected + 0.1 } else { 90.0 }, warp);
            let hit = events.into_iter().find(|event| event.kind() == EventKind::Impact).unwrap();
            assert_eq!(predicted.end(), hit.time());
            assert_near(hit.ground_velocity().length(), speed - turn * distance, 1e-6);
            hit.time()
        });
        assert_near(hits[0].as_secs(), expected, 1e-7);
        assert_eq!(hits, [hits[0]; 4]);
    }
}

#[test]
fn a_touch_under_the_landing_speed_is_a_landing_and_a_faster_one_a_crash() {
    let fall = |rule: &str, height: f64, more: &str| {
        let wind = TAU / 21_600.0 * (RADIUS + height);
        let ship = format!(
            r#"(name: "Ship", parent: "Home", position: ({}, 0, 0), velocity: (0, {wind}, 0), stages: [(2, 1, 1, 1)], {more})"#,
            RADIUS + height
        );
        let mut game = start_text(&home("rotation_period: 21600", &ship).replacen(
            '(',
            &format!("(collisions: {rule}, "),
            1,
        ));
        let mut events = fly(&mut game, 20.0, 1e4);
        events.retain(|event| !matches!(event.kind(), EventKind::Apoapsis | EventKind::Periapsis));
        let motion = game.gravity().find("Ship").map(BodyView::motion);
        (
            Vec::from_iter(events.iter().map(OrbitEvent::kind)),
            motion,
            events.first().map(|it| it.ground_velocity().length()),
        )
    };
    let weight = GM / (RADIUS * RADIUS) - (TAU / 21_600.0) * (TAU / 21_600.0) * RADIUS;
    for rule in ["Report", "Merge", "Bounce(0.8)"] {
        let (kinds, motion, speed) = fall(rule, 5.0, "");
        assert_eq!((kinds, motion), (vec![EventKind::Landing], Some(Motion::Attached)), "{rule}");
        assert_near(speed.unwrap(), (2.0 * weight * 5.0).sqrt(), 1e-3);
        let (kinds, motion, _) = fall(rule, 5.3, "");
        assert_eq!(
            (kinds[0], motion),
            (EventKind::Impact, (rule != "Merge").then_some(Motion::Attached))
        );
    }
    assert_eq!(fall("Report", 5.3, "landing_speed: 12").0, [EventKind::Landing]);
    assert_eq!(fall("Ignore", 5.0, "").0, []);
    assert_eq!(fall("Ignore", 5.0, "collisions: Report").0, [EventKind::Landing]);
}

#[test]
fn a_ship_can_land_on_a_planet_and_still_crash_into_another_ship() {
    let ships = r#"(name: "Ship", parent: "Home", position: (600002, 0, 0), radius: 1, mass: 5, motion: Craft),
        (name: "A", parent: "Home", orbit: (a: 8e5), radius: 5, mass: 9, motion: Craft),
        (name: "B", parent: "A", position: (0, 0, 30), velocity: (0, 0, -2), radius: 5, mass: 7, motion: Craft),
        (name: "Ghost", parent: "A", position: (0, 0, -20), velocity: (0, 0, 2), radius: 5, collisions: Ignore)"#;
    let mut game =
        start_text(&home("collisions: Bounce(0)", ships).replacen('(', "(collisions: Merge, ", 1));
    fly(&mut game, 30.0, 1e3);
    assert_eq!(
        Vec::from_iter(game.gravity().bodies().map(|it| it.name().to_owned())),
        ["Home", "Ship", "A", "Ghost"]
    );
    assert_eq!((body(&game, "Ship").motion(), body(&game, "A").mass()), (Motion::Attached, 16.0));
}

#[test]
fn a_ball_bounces_on_hills_until_it_rests_on_them() {
    let planet = r#"rotation_period: "6 h", collisions: Bounce(0.4), terrain: {"hills": (height: 2000, count: 60)}"#;
    let mut game = start_text(&home(
        planet,
        r#"(name: "Ship", parent: "Home", position: (602100, 0, 0), velocity: (0, 175, 0))"#,
    ));
    let events = fly(&mut game, 600.0, 1e5);
    assert!((3..100).contains(&times(&events, EventKind::Impact).len()));
    let readings = body(&game, "Ship").readings().unwrap();
    assert!(readings.is_landed && readings.clearance.abs() < 1e-6, "{readings:?}");
}

#[test]
fn terrain_that_gives_nan_or_leaves_its_bounds_is_named_once_and_the_run_goes_on() {
    for value in ["None", "Some(9000.0)", "Some(-1.0)"] {
        let ship = r#"(name: "Ship", parent: "Home", orbit: (a: 601000), collisions: Report)"#;
        let mut game = with_terrains(&home(&format!(r#"terrain: {{"liar": ({value})}}"#), ship));
        let (_, troubles) = fly_anyhow(&mut game, 4000.0, 1e5);
        assert!(matches!(troubles[..], [Trouble::BadTerrain { .. }]), "{troubles:?}");
        assert!(body(&game, "Ship").state().position.is_finite());
        let edit =
            Edit::PlaceAt(body(&game, "Ship").id(), body(&game, "Home").id(), Site::new(0.0, 1.0));
        assert!(refusal(&mut game, edit).to_string().contains("height of the terrain"));
    }
}

#[test]
fn a_game_without_the_terrain_refuses_its_scenario_and_its_save_by_name() {
    let text = home(
        r#"terrain: {"ridge": (height: 200)}"#,
        r#"(name: "Ship", parent: "Home", site: (0, "0.3 rad"))"#,
    );
    let mut game = with_terrains(&text);
    assert_near(body(&game, "Ship").readings().unwrap().altitude, 200.0, 1e-6);
    let (save, mut other) = (Snapshot::capture(game.world_mut()).unwrap(), Game::new(Units::Si));
    let errors = [
        save.restore(other.world_mut()).unwrap_err().to_string(),
        Scenario::from_ron(&text).unwrap().load(other.world_mut()).unwrap_err().to_string(),
    ];
    assert!(
        errors.iter().all(|error| error.contains("\"ridge\"") && error.contains("add_terrain")),
        "{errors:?}"
    );
}

#[test]
fn a_vessel_runs_its_engine_inside_a_local_frame() {
    let bodies = r#"(name: "Pad", parent: "Home", site: (10, 20)),
        (name: "Ship", parent: "Home", site: (10, 20, 50), mass: 500, stages: [(1500, 500, 3e4, 300)])"#;
    let mut game = start_text(&home("", bodies));
    let physics = |gravity: Res<OrbitalGravity>,
                   clock: Res<Clock>,
                   members: Query<(Entity, &mut LocalState)>| {
        for (entity, mut state) in members {
            let (frame, seconds) =
                (gravity.frame_of(entity).unwrap(), clock.world_delta().as_secs());
            let gain =
                (frame.acceleration(&state) + frame.engine_push(entity).unwrap().0) * seconds;
            let moved = (state.velocity + gain / 2.0) * seconds;
            (state.position, state.velocity) = (state.position + moved, state.velocity + gain);
        }
    };
    game.add_systems(Tick, physics.in_set(LocalPhysics));
    let pad = body(&game, "Pad").id();
    order(&mut game, |gravity, ship| {
        gravity.send(Edit::Detach(ship));
        gravity.hand_over(ship, pad);
        gravity.set_throttle(ship, 1.0);
    });
    fly(&mut game, 3.0, 1.0);
    let (ship, mass) = (body(&game, "Ship"), 2000.0 - 3.0 * 3e4 / (300.0 * G0));
    assert!(game.world().get::<InFrame>(ship.entity()).is_some());
    assert_near(ship.mass(), mass, 1e-9);
    assert_near(
        ship.readings().unwrap().vertical_speed,
        300.0 * G0 * libm::log(2000.0 / mass) - 3.0 * 9.81,
        0.02,
    );
}

#[cfg(feature = "render")]
#[test]
fn at_a_metre_a_unit_the_near_ground_is_drawn_where_it_is() {
    use bevy_orrery::scene::{GroundMesh, GroundOf};
    let mut game = Game::with(Units::Si, |app| {
        app.add_plugins(AssetPlugin::default())
            .init_asset::<Mesh>()
            .init_asset::<StandardMaterial>();
        app.finish();
    });
    let ground = Ground::new().with_flattening(0.003).with_terrain(&Hills::new(3000.0, 400.0));
    let planet = game.spawn((
        Body::massive_gm(4e14),
        Radius(6.4e6),
        Spin(DVec3::Z * 7e-5),
        ground,
        GroundMesh::new(default()),
    ));
    let eye = game.spawn((
        Body::craft(),
        Landed::on(planet, Site::from_degrees(40.0, 70.0).with_height(1000.0)),
        FloatingOrigin,
    ));
    game.world_mut()
        .query::<&mut View>()
        .single_mut(game.world_mut())
        .unwrap()
        .set_scale(1.0)
        .unwrap();
    game.clock().pause();
    game.frames(3);

    let mut query = game.world_mut().query_filtered::<(&Mesh3d, &Transform), With<GroundOf>>();
    let view = game.world_mut().query::<&View>().single(game.world()).unwrap().clone();
    let (mesh, transform) = query.single(game.world()).unwrap();
    let mesh = game.world().resource::<Assets<Mesh>>().get(mesh).unwrap();
    let points = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let points =
        Vec::from_iter(points.iter().map(|&point| transform.transform_point(point.into())));
    let home = game.world().resource::<OrbitalGravity>().body(planet).unwrap();
    let heights = points.iter().filter(|point| point.length() < 3e4).map(|&point| {
        let site = home.site_at(view.to_world(point) - home.state().position);
        site.height() - home.ground_height(site)
    });
    // The rest are skirts, which hang below.
    let (on, off): (Vec<f64>, Vec<f64>) = heights.partition(|height| height.abs() < 0.01);
    assert!(on.len() > 2 * off.len() && on.len() > 5000 && off.iter().all(|&height| height < 0.0));
    let nearest = points.iter().map(|point| point.length()).fold(f32::INFINITY, f32::min);
    assert!((950.0..1005.0).contains(&nearest), "{nearest}");
    assert!(points.len() < 150_000 && points.iter().all(|point| point.length() < 1e5));

    game.world_mut().despawn(eye);
    game.world_mut().entity_mut(planet).remove::<GroundMesh>();
    game.frames(2);
    assert_eq!(query.iter(game.world()).count(), 0);
}
