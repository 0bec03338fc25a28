//! A space station run by laws: solar power through eclipses, batteries, oxygen, and boosts that
//! hold its orbit against drag. The game is in `laws.rs`; this file only shows it.
//!
//! Run it with `cargo run --all-features --example station`.

mod laws;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_orrery::prelude::*;

use crate::laws::{FULL_BATTERY, FULL_TANK, Gauges, Order, Sunlit, TargetAltitude, TargetPeriod};

/// The targets that the player can choose from, in km.
const ALTITUDES: [f64; 2] = [250.0, 2000.0];

fn main() {
    App::new()
        .add_plugins((
            DefaultPlugins,
            OrreryPlugins,
            OrreryInspectorPlugin::default(),
            laws::plugin,
        ))
        .insert_resource(ClearColor(Color::BLACK))
        .add_observer(give_looks)
        .add_systems(Startup, spawn_camera)
        .add_systems(Update, shine)
        .add_systems(EguiPrimaryContextPass, show_controls)
        .run();
}

fn spawn_camera(mut commands: Commands) {
    let eye = Transform::from_xyz(0.0, 22.0, 31.0).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((Camera3d::default(), FloatingOrigin, eye));
    commands.spawn(DirectionalLight { illuminance: 4000.0, ..default() });
}

fn give_looks(
    appeared: On<Appeared>,
    names: Query<&Name>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let mut ball = |radius, material: StandardMaterial| {
        let mesh = meshes.add(Sphere::new(radius).mesh().uv(96, 48));
        (Mesh3d(mesh), MeshMaterial3d(materials.add(material)))
    };
    let sea = StandardMaterial { reflectance: 0.0, ..Color::srgb(0.2, 0.4, 0.9).into() };
    let mut entity = commands.entity(appeared.entity);
    match names.get(appeared.entity).map(Name::as_str) {
        Ok("Earth") => entity.insert((ball(1.0, sea), ScaleToRadius)),
        Ok("Station") => {
            let paint = StandardMaterial { unlit: true, ..default() };
            entity.insert((ball(0.25, paint), OrbitLine::default()))
        }
        _ => entity.insert(()),
    };
}

/// Keeps Earth in the middle, lit from the Sun, and dims the station in its shadow.
fn shine(
    gravity: Res<OrbitalGravity>,
    sunlit: Res<Sunlit>,
    mut view: Single<&mut View, With<MainView>>,
    mut light: Single<&mut Transform, With<DirectionalLight>>,
    station: Single<&MeshMaterial3d<StandardMaterial>, With<OrbitLine>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let Some(earth) = gravity.find("Earth") else { return };
    view.set_focus(earth.entity());
    light.look_to(view.direction_to_scene(earth.state().position.normalize()), Vec3::Y);
    if let Some(mut paint) = materials.get_mut(&station.0) {
        paint.base_color = if sunlit.0 { Color::WHITE } else { Color::srgb(0.4, 0.4, 0.45) };
    }
}

fn show_controls(
    mut contexts: EguiContexts,
    (gauges, sunlit): (Res<Gauges>, Res<Sunlit>),
    (altitude, period): (Res<TargetAltitude>, Res<TargetPeriod>),
    mut orders: ResMut<TickInput<Order>>,
) -> Result {
    let window = egui::Window::new("Station").title_bar(false).auto_sized();
    window.anchor(egui::Align2::LEFT_BOTTOM, [8.0, -8.0]).show(contexts.ctx_mut()?, |ui| {
        ui.set_width(280.0);
        let light = if sunlit.0 { "in sunlight" } else { "in eclipse" };
        ui.heading(format!("{:.1} km up, {light}", gauges.altitude));
        for (name, level, full, unit) in [
            ("Battery", gauges.battery, FULL_BATTERY, "kWh"),
            ("Oxygen", gauges.oxygen, FULL_TANK, "kg"),
        ] {
            ui.add(
                egui::ProgressBar::new((level / full) as f32)
                    .text(format!("{name} {level:.1} {unit}")),
            );
        }
        ui.label(format!("Boosts so far: {:.1} m/s", 1000.0 * gauges.delta_v));

        // The sliders change copies. Only an order, which is recorded, changes the game.
        let mut slider = |mut value: f64, [low, high]: [f64; 2], unit, name| {
            let slider =
                egui::Slider::new(&mut value, low..=high).clamping(egui::SliderClamping::Edits);
            ui.add(slider.fixed_decimals(1).suffix(unit).text(name)).changed().then_some(value)
        };
        if let Some(km) = slider(altitude.0, ALTITUDES, " km", "Target altitude") {
            orders.replace(Order::Altitude(km));
        }
        let periods = ALTITUDES.map(|km| laws::period_at(km) / 60.0);
        if let Some(minutes) = slider(period.0 / 60.0, periods, " min", "Target period") {
            orders.replace(Order::Period(60.0 * minutes));
        }
        ui.label("To see the laws: Measures › Graph of laws.");
    });
    Ok(())
}
