//! A small game with rewind and a ghost: steer a ship to three beacons.
//!
//! Run it with `cargo run --all-features --example replay`.

use core::time::Duration;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui, input::egui_wants_any_keyboard_input};
use bevy_orrery::{
    inspector::Inspector,
    prelude::*,
    replay::{Ghost, ReplayMode},
};
use serde::{Deserialize, Serialize};

const COURSE: &str = r#"(
    units: Dimensionless,
    scale: (length: 1, mass: 1),
    time_scale: PerOrbit(8),
    bodies: [
        (name: "Planet", mass: 1, radius: 0.3),
        (name: "Ship", radius: 0.04, parent: "Planet", orbit: (a: 0.8)),
        (name: "Beacon 1", radius: 0.12, parent: "Planet", orbit: (a: 1.0, mean_anomaly: 60)),
        (name: "Beacon 2", radius: 0.12, parent: "Planet", orbit: (a: 1.25, mean_anomaly: 150)),
        (name: "Beacon 3", radius: 0.12, parent: "Planet", orbit: (a: 1.5, mean_anomaly: 270)),
    ],
)"#;
/// The change of velocity in a second of thrust.
const THRUST: f64 = 0.15;

/// The input: 1 along the ship's path, and −1 against it.
#[derive(Clone, Serialize, Deserialize)]
struct Throttle(i8);

#[derive(Component, Clone, Serialize, Deserialize)]
struct Thruster {
    setting: i8,
    /// The seconds of thrust that are left.
    fuel: f64,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Score(u32);

fn main() {
    let keys = read_keys.run_if(not(egui_wants_any_keyboard_input));
    let file = std::env::temp_dir().join("beacons.orrery");
    App::new()
        .add_plugins((DefaultPlugins, OrreryPlugins, OrreryInspectorPlugin::default()))
        .insert_resource(Inspector::default().with_replay_path(file))
        .insert_resource(ClearColor(Color::BLACK))
        .name_game("beacons", "1")
        .record_input::<Throttle>("throttle")
        .record_component::<Thruster>("thruster")
        .record_resource::<Score>("score")
        .add_observer(give_looks)
        .add_systems(Startup, (spawn_camera, start_run))
        .add_systems(Update, keys)
        .add_systems(Tick, (steer.in_set(TickSystems::Input), collect.in_set(TickSystems::React)))
        .add_systems(EguiPrimaryContextPass, show_help)
        .run();
}

/// Puts everything back at the start, with a ghost of the run before, and records.
fn start_run(world: &mut World) -> Result {
    let last_run = Recording::capture(world).ok();
    ReplayCommand::Stop.run(world)?;
    Scenario::from_ron(COURSE)?.load(world)?;
    let ship = world.resource::<OrbitalGravity>().find("Ship").ok_or("no ship")?.entity();
    world.entity_mut(ship).insert(Thruster { setting: 0, fuel: 8.0 });
    world.insert_resource(Score(0));
    world.resource_mut::<Clock>().resume();
    ReplayCommand::Record(default()).run(world)?;

    if let Ok(old) = world.query_filtered::<Entity, With<Ghost>>().single(world) {
        world.despawn(old);
    }
    if let Some(recording) = last_run {
        let mesh = Mesh3d(world.add_asset(Sphere::new(0.6)));
        let material = MeshMaterial3d::<StandardMaterial>(
            world.add_asset(paint(Color::srgba(0.4, 1.0, 0.7, 0.4))),
        );
        world.spawn((Ghost::new(recording, "Ship")?, mesh, material));
    }
    Ok(())
}

fn read_keys(
    keys: Res<ButtonInput<KeyCode>>,
    thruster: Query<&Thruster>,
    mut throttle: ResMut<TickInput<Throttle>>,
    mut replay: ResMut<Replay>,
    mut clock: ResMut<Clock>,
    mut commands: Commands,
) {
    // A frame may hold many ticks, so the input is the change, and the thruster keeps the setting.
    let held = |key| i8::from(keys.pressed(key));
    let setting = held(KeyCode::ArrowUp) - held(KeyCode::ArrowDown);
    if thruster.single().is_ok_and(|it| it.setting != setting) && !clock.is_paused() {
        throttle.replace(Throttle(setting));
    }
    if keys.just_pressed(KeyCode::KeyR) {
        replay.request(ReplayCommand::Rewind(Duration::from_secs(3)));
        clock.resume();
    } else if keys.just_pressed(KeyCode::KeyT) && replay.mode() == ReplayMode::Playing {
        replay.request(ReplayCommand::TakeOver(default()));
        clock.resume();
    } else if keys.just_pressed(KeyCode::KeyN) {
        commands.run_system_cached(start_run);
    }
}

/// Like all of the game's logic, this runs the same way live and in playback.
fn steer(
    throttle: Res<TickInput<Throttle>>,
    ship: Single<(Entity, &WorldVelocity, &mut Thruster)>,
    mut gravity: ResMut<OrbitalGravity>,
    time: Res<Time>,
) {
    let (ship, velocity, mut thruster) = ship.into_inner();
    if let Some(&Throttle(setting)) = throttle.iter().last() {
        thruster.setting = setting;
    }
    let burn = time.delta_secs_f64().min(thruster.fuel);
    if thruster.setting != 0 && burn > 0.0 {
        thruster.fuel -= burn;
        let dv = f64::from(thruster.setting) * THRUST * burn;
        gravity.impulse(ship, dv * velocity.normalize_or_zero());
    }
}

fn collect(gravity: Res<OrbitalGravity>, mut score: ResMut<Score>, mut commands: Commands) {
    let Some(ship) = gravity.find("Ship") else { return };
    for beacon in gravity.bodies().filter(|body| body.name().starts_with("Beacon")) {
        let gap = beacon.state().position.distance(ship.state().position);
        if gap < beacon.radius() + ship.radius() {
            commands.entity(beacon.entity()).despawn();
            score.0 += 1;
        }
    }
}

/// Dresses each body at the start, and a beacon again when a rewind brings it back.
fn give_looks(
    appeared: On<Appeared>,
    names: Query<&Name>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut entity = commands.entity(appeared.entity);
    let color = match names.get(appeared.entity).map(Name::as_str) {
        Ok("Planet") => Color::srgb(0.2, 0.4, 0.9),
        Ok("Ship") => {
            entity.insert(OrbitLine::default());
            Color::WHITE
        }
        _ => Color::srgb(1.0, 0.7, 0.2),
    };
    let mesh = Mesh3d(meshes.add(Sphere::new(1.0)));
    entity.insert((mesh, MeshMaterial3d(materials.add(paint(color))), ScaleToRadius));
}

fn paint(color: Color) -> StandardMaterial {
    StandardMaterial { unlit: true, ..color.into() }
}

fn spawn_camera(mut commands: Commands) {
    let above = Transform::from_xyz(0.0, 48.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
    commands.spawn((Camera3d::default(), FloatingOrigin, above));
}

fn show_help(
    mut contexts: EguiContexts,
    replay: Res<Replay>,
    score: Option<Res<Score>>,
    thruster: Query<&Thruster>,
) -> Result {
    egui::Area::new("help".into()).fixed_pos([12.0, 12.0]).show(contexts.ctx_mut()?, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.visuals_mut().override_text_color = Some(egui::Color32::LIGHT_GRAY);
        ui.heading(format!("Beacons: {} of 3", score.map_or(0, |score| score.0)));
        ui.heading(format!("Fuel: {:.1} s", thruster.single().map_or(0.0, |it| it.fuel)));
        ui.label("Steer the white ship into the orange beacons.");
        ui.label("Up, Down: speed up, slow down\nR: rewind 3 seconds\nN: race a ghost of this run");
        if replay.mode() == ReplayMode::Playing {
            ui.colored_label(egui::Color32::LIGHT_BLUE, "Playing back. T: take over from here");
        }
    });
    Ok(())
}
