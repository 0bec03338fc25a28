//! Quick save and load, and a save from an older version of the game that opens by migration.
//!
//! Run it with `cargo run --all-features --example save_load`.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use bevy_orrery::{prelude::*, replay::Schema};
use serde::{Deserialize, Serialize};

const SKY: &str = r#"(
    units: Km,
    time_scale: PerOrbit(10),
    bodies: [
        (name: "Earth", gm: 398600.4418, radius: 6378),
        (name: "Miner", radius: 700, parent: "Earth", orbit: (a: 24000, e: 0.3)),
    ],
)"#;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
struct Cargo {
    ore_kg: f64,
    ice_kg: f64,
}

/// The cargo as version 1 of the game stored it.
#[derive(Component, Clone, Serialize, Deserialize)]
struct CargoV1 {
    ore_tonnes: u32,
}

/// What the last key did.
#[derive(Resource, Default)]
struct Status(String);

fn main() -> Result {
    write_old_save()?;
    let cargo = Schema::new("cargo").version(2).migrate_from(1, |old: CargoV1| Cargo {
        ore_kg: 1000.0 * f64::from(old.ore_tonnes),
        ice_kg: 0.0,
    });
    App::new()
        .add_plugins((DefaultPlugins, OrreryPlugins, EguiPlugin::default()))
        .insert_resource(ClearColor(Color::BLACK))
        .init_resource::<Status>()
        .name_game("miner", "2")
        .record_component::<Cargo>(cargo)
        .add_observer(give_looks)
        .add_systems(Startup, (|world: &mut World| start(world, Cargo::default()), spawn_camera))
        .add_systems(Update, read_keys)
        .add_systems(Tick, mine.in_set(TickSystems::React))
        .add_systems(EguiPrimaryContextPass, show_help)
        .run();
    Ok(())
}

fn slot(name: &str) -> PathBuf {
    std::env::temp_dir().join(format!("miner-{name}.orrery"))
}

fn start(world: &mut World, cargo: impl Component) -> Result {
    Scenario::from_ron(SKY)?.load(world)?;
    let miner = world.resource::<OrbitalGravity>().find("Miner").ok_or("no miner")?.entity();
    world.entity_mut(miner).insert(cargo);
    Ok(())
}

/// Runs version 1 of the game, without a window, to have one of its saves.
fn write_old_save() -> Result {
    let mut old = App::new();
    old.add_plugins(OrreryPlugins).name_game("miner", "1").record_component::<CargoV1>("cargo");
    start(old.world_mut(), CargoV1 { ore_tonnes: 42 })?;
    Ok(ReplayCommand::Save(slot("old")).run(old.world_mut())?)
}

fn read_keys(world: &mut World) {
    let keys = world.resource::<ButtonInput<KeyCode>>();
    let (command, done) = if keys.just_pressed(KeyCode::KeyS) {
        (ReplayCommand::Save(slot("quick")), format!("Saved {}", slot("quick").display()))
    } else if keys.just_pressed(KeyCode::KeyL) {
        (ReplayCommand::Load(slot("quick")), "Loaded the quick save.".into())
    } else if keys.just_pressed(KeyCode::KeyO) {
        (ReplayCommand::Load(slot("old")), "Loaded version 1's save: 42 t of ore, no ice.".into())
    } else {
        return;
    };
    let status = command.run(world).map_or_else(|error| error.to_string(), |()| done);
    world.insert_resource(Status(status));
}

fn mine(mut cargo: Single<&mut Cargo>, time: Res<Time>) {
    cargo.ore_kg += 20.0 * time.delta_secs_f64();
    cargo.ice_kg += 5.0 * time.delta_secs_f64();
}

/// Looks are not saved: a body gets them whenever a scenario or a load spawns it.
fn give_looks(
    appeared: On<Appeared>,
    names: Query<&Name>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let is_earth = names.get(appeared.entity).is_ok_and(|name| name.as_str() == "Earth");
    let color = if is_earth { Color::srgb(0.2, 0.4, 0.9) } else { Color::WHITE };
    let looks = (Mesh3d(meshes.add(Sphere::new(1.0))), MeshMaterial3d(materials.add(color)));
    commands.entity(appeared.entity).insert((looks, ScaleToRadius, OrbitLine::default()));
}

fn spawn_camera(mut commands: Commands) {
    let above = Transform::from_xyz(0.0, 30.0, 36.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), FloatingOrigin, above));
    let sunward = Transform::from_xyz(2.0, 2.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((DirectionalLight::default(), sunward));
}

fn show_help(mut contexts: EguiContexts, cargo: Single<&Cargo>, status: Res<Status>) -> Result {
    egui::Area::new("help".into()).fixed_pos([12.0, 12.0]).show(contexts.ctx_mut()?, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.visuals_mut().override_text_color = Some(egui::Color32::LIGHT_GRAY);
        ui.heading(format!("Ore: {:.0} kg\nIce: {:.0} kg", cargo.ore_kg, cargo.ice_kg));
        ui.label("S: quick save\nL: quick load\nO: load a save from version 1 of the game");
        ui.colored_label(egui::Color32::LIGHT_BLUE, &status.0);
    });
    Ok(())
}
