//! The stars, the Sun's glow and its light.

use bevy::prelude::*;
use bevy_orrery::scene::{StarField, Starlight};
use bevy_orrery::{prelude::*, ship::Site};

use crate::{coasts, surfaces};

const STARS: &str = include_str!("data/stars.txt");
const DAYLIGHT: f32 = 4500.0;

pub fn plugin(app: &mut App) {
    let follow = (shine, eclipse).after(SceneSystems::Lines).before(TransformSystems::Propagate);
    app.insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 25.0, ..default() })
        .add_systems(Startup, set_up)
        .add_systems(PostUpdate, follow);
}

#[derive(Component)]
struct Glow;

fn stars() -> StarField {
    StarField::new(coasts::rows(STARS).map(|row| {
        let direction =
            Site::from_degrees(f64::from(row[1]) / 100.0, f64::from(row[0]) / 100.0).up();
        let (blue, orange) = (Color::srgb(0.72, 0.82, 1.0), Color::srgb(1.0, 0.8, 0.6));
        let redness = row[3] as f32 / 10.0;
        let color = Color::WHITE
            .mix(if redness < 0.4 { &blue } else { &orange }, (redness - 0.4).abs().min(1.0));
        (direction, row[2] as f32 / 10.0, color)
    }))
}

fn set_up(
    (mut meshes, mut images): (ResMut<Assets<Mesh>>, ResMut<Assets<Image>>),
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let unlit = StandardMaterial { unlit: true, ..default() };
    let base_color_texture = Some(images.add(surfaces::glow()));
    let glow = StandardMaterial { base_color_texture, alpha_mode: AlphaMode::Add, ..unlit };
    let (glow, square) = (materials.add(glow), meshes.add(Rectangle::new(2.0, 2.0)));
    commands.spawn((Glow, Mesh3d(square), MeshMaterial3d(glow)));
    commands.spawn(stars());
    commands.spawn(DirectionalLight::default());
}

/// A point light would not reach the planets, so sunlight is parallel and aimed at the focus.
/// Bodies for which that is the wrong direction are too far away to show a disc.
fn shine(
    sun: Query<Entity, With<Starlight>>,
    camera: Single<Entity, With<OrbitCamera>>,
    (glow, light): (Single<Entity, With<Glow>>, Single<Entity, With<DirectionalLight>>),
    mut transforms: Query<&mut Transform>,
) -> Result {
    let eye = transforms.get(*camera)?.translation;
    let sun = sun.iter().next().and_then(|sun| transforms.get(sun).ok().copied());
    let sun = sun.unwrap_or(Transform::from_xyz(-1.0, 0.45, 0.8).with_scale(Vec3::ZERO));
    transforms.get_mut(*light)?.look_to(-sun.translation, Vec3::Y);
    // It is seen from anywhere, however small the disc.
    let size = (6.0 * sun.scale.x)
        .max(0.06 * eye.distance(sun.translation) * f32::from(sun.scale.x > 0.0));
    *transforms.get_mut(*glow)? =
        sun.looking_to(sun.translation - eye, Vec3::Y).with_scale(Vec3::splat(size));
    Ok(())
}

/// Puts out the light while the camera is close to a craft in its planet's shadow. All the ground
/// that can be seen from there is on the night side too.
fn eclipse(
    (camera, view): (Single<&OrbitCamera>, Single<&View, With<MainView>>),
    gravity: Res<OrbitalGravity>,
    mut light: Single<&mut DirectionalLight>,
) {
    let shade = view.focus().and_then(|focus| {
        let craft = gravity.body(focus).filter(|body| body.gm() == 0.0)?;
        let (planet, sun) = (craft.primary()?, gravity.find("Sun")?);
        let [up, away] =
            [craft.relative_to(planet)?, planet.relative_to(sun)?].map(|state| state.position);
        let depth = (1.0 - up.reject_from(away).length() / planet.radius()) * 100.0;
        let nearness = 1.0 - 20.0 * camera.distance(&view) / planet.radius();
        (up.dot(away) > 0.0).then_some(depth.min(nearness).clamp(0.0, 1.0) as f32)
    });
    light.illuminance = DAYLIGHT * (1.0 - shade.unwrap_or(0.0));
}
