//! Sunlight, the stars, and the glow and haze of the air.

use core::f32::consts::{PI, TAU};

use bevy::{
    camera::visibility::NoFrustumCulling,
    light::{CascadeShadowConfigBuilder, NotShadowCaster},
    math::DVec3,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use bevy_orrery::prelude::*;

/// Behind every body, which the scene keeps within 90,000 units of the camera.
const AWAY: f32 = 95_000.0;

/// The direction of the sun, in world axes.
const SUN: DVec3 = DVec3::new(0.47, -0.88, 0.35);

/// How much of each colour the air scatters, straight up from the ground.
const SCATTERING: Vec3 = Vec3::new(0.06, 0.17, 0.5);

const RINGS: u32 = 64;
const SPOKES: u32 = 48;

pub fn plugin(app: &mut App) {
    let after_camera = glow.after(SceneSystems::Lines).before(TransformSystems::Propagate);
    app.insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 350.0, ..default() })
        .add_systems(Startup, set_up)
        .add_systems(PostUpdate, after_camera);
}

/// A ball around the camera with the colour of the air in each direction, and the material of the stars.
#[derive(Component)]
struct Dome(Handle<StandardMaterial>);

fn set_up(
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    view: Single<&View, With<MainView>>,
    mut commands: Commands,
) {
    let (places, colors): (Vec<_>, Vec<_>) = (1..5000_u16)
        .map(|star| {
            let [a, b, c] = [12.99, 78.23, 37.72]
                .map(|it| (ops::sin(it * f32::from(star)) * 437.585).rem_euclid(1.0));
            let height = 2.0 * a - 1.0;
            let around = Vec2::from_angle(TAU * b) * (1.0 - height * height).sqrt();
            (
                around.extend(height) * 1.02 * AWAY,
                LinearRgba::gray(0.04 / (c * c + 0.03)).to_f32_array(),
            )
        })
        .unzip();
    let stars = Mesh::new(PrimitiveTopology::PointList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, places)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    let corners = (0..RINGS * SPOKES).flat_map(|this| {
        let next = this - this % SPOKES + (this + 1) % SPOKES;
        [this, next, this + SPOKES, next, next + SPOKES, this + SPOKES]
    });
    let dome = Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_indices(Indices::U32(corners.collect()));
    let unlit = StandardMaterial { unlit: true, fog_enabled: false, cull_mode: None, ..default() };
    let [starlight, sunlight] = [(); 2].map(|()| materials.add(unlit.clone()));
    let air = materials.add(StandardMaterial { alpha_mode: AlphaMode::Add, ..unlit });
    let (sun, backdrop) =
        (view.direction_to_scene(SUN).normalize(), (NoFrustumCulling, NotShadowCaster));
    let disc = Mesh::from(Sphere::new(0.012 * AWAY)).translated_by(sun * 1.01 * AWAY);
    commands.spawn((
        Mesh3d(meshes.add(stars)),
        MeshMaterial3d(starlight.clone()),
        backdrop.clone(),
    ));
    commands.spawn((Mesh3d(meshes.add(disc)), MeshMaterial3d(sunlight), backdrop.clone()));
    commands.spawn((Dome(starlight), Mesh3d(meshes.add(dome)), MeshMaterial3d(air), backdrop));
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 120.0, ..default() }
            .build(),
        Transform::default().looking_to(-sun, Vec3::Y),
    ));
}

fn glow(
    dome: Single<(&Dome, &Mesh3d)>,
    view: Single<&View, With<MainView>>,
    mut camera: Single<(&Transform, &mut DistanceFog)>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
    gravity: Res<OrbitalGravity>,
) -> Result {
    let home = gravity.find("Home").ok_or("there is no Home")?;
    let (layer, eye) = (
        home.atmosphere().ok_or("Home has no air")?.scale_height(),
        view.to_world(camera.0.translation),
    );
    // Lengths are in scale heights from here on.
    let (radius, distance) =
        ((home.radius() / layer) as f32, (eye.length().max(home.radius() + 1.0) / layer) as f32);
    let [up, sun] = [eye, SUN].map(|it| view.direction_to_scene(it).normalize());
    let (density, level) = (ops::exp(radius - distance), (PI * radius / 2.0).sqrt());
    let light = |toward: Vec3| {
        // The air along a ray, as a multiple of what is above the ground: more the nearer it is to level.
        let (rise, lowest) = (toward.dot(up), (distance * toward.cross(up).length()).max(radius));
        let ahead = density / (rise.abs() + 1.0 / level);
        let depth = if rise > 0.0 {
            ahead
        } else {
            (2.0 * level * ops::exp(radius - lowest) - ahead).max(ahead)
        };
        let day =
            (0.5 + 2.5 * (up - toward * rise.min(0.0)).normalize_or(up).dot(sun)).clamp(0.0, 1.0);
        let color = (1.0 - (-depth * SCATTERING).exp()) * Vec3::new(0.75, 0.9, 1.1) * day;
        LinearRgba::from_vec3(color)
    };
    let (horizon, (first, second)) = (ops::asin(radius / distance), up.any_orthonormal_pair());
    let (places, colors): (Vec<_>, Vec<_>) = (0..(RINGS + 1) * SPOKES)
        .map(|corner| {
            // The rings crowd toward the horizon, where the colour changes quickly.
            let share = ((corner / SPOKES) as f32 - 1.0) / (RINGS - 1) as f32;
            let angle = if share < 0.0 {
                0.9 * horizon
            } else {
                horizon + (PI - horizon) * share * share * share * share
            };
            let around = Vec2::from_angle(TAU * (corner % SPOKES) as f32 / SPOKES as f32);
            let toward =
                (first * around.x + second * around.y) * ops::sin(angle) - up * ops::cos(angle);
            (toward * AWAY, light(toward).to_f32_array())
        })
        .unzip();
    let mut mesh = meshes.get_mut(dome.1).ok_or("the dome has no mesh")?;
    mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, places);
    mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, colors);
    let night = (1.0 - 40.0 * light(up).blue).max(0.0);
    materials.get_mut(&dome.0.0).ok_or("the stars have no material")?.base_color =
        LinearRgba::gray(night).into();
    let falloff =
        FogFalloff::Exponential { density: 0.07 * density / (layer * view.scale()) as f32 };
    *camera.1 = DistanceFog { color: light(first).with_alpha(0.9).into(), falloff, ..default() };
    Ok(())
}
