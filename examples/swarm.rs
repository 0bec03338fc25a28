//! Belts, rings, a star cluster and two colliding galaxies.
//!
//! Run it with `cargo run --all-features --example swarm`, and add a scenario's name to start there.

use bevy::{camera::Hdr, post_process::bloom::Bloom, prelude::*};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_orrery::prelude::*;

/// Each scenario, with the camera's height above its plane in radians, and whether it is of stars.
const SCENARIOS: [(&str, f32, bool); 4] = [
    ("asteroid_belt", 0.85, false),
    ("saturn_rings", 0.42, false),
    ("star_cluster", 0.4, true),
    ("galaxy_collision", 1.1, true),
];
/// No body is drawn smaller than this radius in scene units.
const DOT: f32 = 0.07;

/// The index of the scenario on show.
#[derive(Resource, Deref, DerefMut)]
struct Showing(usize);

fn main() {
    let asked = std::env::args().nth(1).unwrap_or_default();
    let first = SCENARIOS.iter().position(|&(name, ..)| name == asked).unwrap_or(0);
    App::new()
        .add_plugins((DefaultPlugins, OrreryPlugins, OrreryViewerPlugin::default()))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 15.0, ..default() })
        .insert_resource(Showing(first))
        .add_observer(dress)
        .add_systems(Startup, set_up)
        .add_systems(Update, load.run_if(resource_changed::<Showing>))
        .add_systems(Update, size_bodies)
        .add_systems(EguiPrimaryContextPass, panel)
        .run();
}

fn set_up(mut commands: Commands) {
    commands.spawn((Camera3d::default(), Hdr, Bloom::NATURAL, OrbitCamera::default()));
    let sunlight = Transform::from_xyz(-1.0, 0.45, 0.8).looking_at(Vec3::ZERO, Vec3::Y);
    commands.spawn((DirectionalLight { illuminance: 3000.0, ..default() }, sunlight));
}

fn load(world: &mut World) -> Result {
    let (name, pitch, of_stars) = SCENARIOS[world.resource::<Showing>().0];
    Scenario::built_in(name)?.load(world)?;
    let first = world.resource::<OrbitalGravity>().bodies().next().map(|body| body.entity());
    let mut view = world.query_filtered::<&mut View, With<MainView>>().single_mut(world)?;
    view.set_scale(None)?;
    view.set_origin(default())?;
    view.set_focus(first.filter(|_| !of_stars));
    let mut camera = world.query::<&mut OrbitCamera>().single_mut(world)?;
    *camera = OrbitCamera::default();
    camera.set_angles(0.0, pitch);
    Ok(())
}

/// The plugin draws swarms by itself. Stars only get a material that adds up their light.
fn dress(
    appeared: On<Appeared>,
    entities: Query<(&Name, Option<&Looks>)>,
    showing: Res<Showing>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let Ok((name, looks)) = entities.get(appeared.entity) else { return };
    let (mut entity, of_stars) = (commands.entity(appeared.entity), SCENARIOS[showing.0].2);
    if let Some(looks) = looks {
        let color = Color::srgb_from_array(looks.srgb());
        let shines = of_stars || name.as_str() == "Sun";
        let material = StandardMaterial {
            base_color: if shines {
                (color.to_linear() * 30.0).with_alpha(1.0).into()
            } else {
                color
            },
            unlit: shines,
            perceptual_roughness: 1.0,
            ..default()
        };
        let globe = meshes.add(Sphere::new(1.0).mesh().uv(96, 48));
        entity.insert((Mesh3d(globe), MeshMaterial3d(materials.add(material))));
        if !shines {
            entity.insert((OrbitLine::default(), LineColor(color)));
        }
    } else if of_stars {
        let light = StandardMaterial { unlit: true, alpha_mode: AlphaMode::Add, ..default() };
        entity.insert(MeshMaterial3d(materials.add(light)));
    }
}

fn size_bodies(view: Single<&View, With<MainView>>, mut bodies: Query<(&Radius, &mut Transform)>) {
    for (radius, mut transform) in &mut bodies {
        transform.scale = Vec3::splat(DOT.max((radius.0 * view.scale()) as f32));
    }
}

fn panel(
    mut contexts: EguiContexts,
    mut showing: ResMut<Showing>,
    mut clock: ResMut<Clock>,
    gravity: Res<OrbitalGravity>,
) -> Result {
    let (mut paused, mut factor) = (clock.is_paused(), None);
    egui::Area::new("swarms".into()).fixed_pos([12.0, 12.0]).show(contexts.ctx_mut()?, |ui| {
        ui.horizontal(|ui| {
            for (index, (name, ..)) in SCENARIOS.iter().enumerate() {
                if ui.selectable_label(showing.0 == index, name.replace('_', " ")).clicked() {
                    showing.0 = index;
                }
            }
            ui.separator();
            ui.toggle_value(&mut paused, "pause");
            for (label, change) in [("slower", 0.5), ("faster", 2.0)] {
                if ui.button(label).clicked() {
                    factor = Some(change);
                }
            }
        });
        let particles: usize = gravity.swarms().map(|swarm| swarm.count()).sum();
        ui.label(format!("{particles} particles. Drag to turn, scroll to zoom."));
    });
    match (paused, clock.is_paused()) {
        (true, false) => clock.pause(),
        (false, true) => clock.resume(),
        _ => {}
    }
    if let Some(factor) = factor {
        let warp = (clock.warp() * factor).clamp(1.0, 1e16);
        clock.set_time_scale(TimeScale::World(warp))?;
    }
    Ok(())
}
