//! Gives each body its looks.

use core::f32::consts::FRAC_PI_2;

use bevy::{
    prelude::*,
    tasks::{AsyncComputeTaskPool, Task, futures::check_ready},
};
use bevy_orrery::scene::{AtmosphereRim, Eclipses, Starlight};
use bevy_orrery::{gravity::BodyView, prelude::*};

use crate::{lines, surfaces};

pub fn plugin(app: &mut App) {
    // Bevy's sphere has its poles on Z, and a body's pole is its mesh's Y.
    let globe = Sphere::new(1.0).mesh().uv(160, 80).rotated_by(Quat::from_rotation_x(-FRAC_PI_2));
    let globe = Globe(app.world_mut().add_asset(globe));
    app.insert_resource(globe)
        .add_observer(|appeared: On<Appeared>, mut commands: Commands| {
            commands.run_system_cached_with(dress, (appeared.entity, false))
        })
        .add_systems(Update, (dress_late, start_painting, finish_painting))
        .add_systems(
            PostUpdate,
            turn_rings.after(SceneSystems::Place).before(TransformSystems::Propagate),
        );
}

#[derive(Resource)]
struct Globe(Handle<Mesh>);

/// A surface that is being made in the background. Until then the body has a plain colour.
#[derive(Component)]
pub struct Painting(Task<Image>);

#[derive(Component)]
struct Unpainted;

type Eye<'w, 's> = Single<'w, 's, &'static GlobalTransform, With<OrbitCamera>>;

#[derive(Component)]
struct Rings;

/// The colour of each body's air as sRGB and thickness, and the scale height that it is drawn with, in radii.
const AIR: [(&str, [f32; 4], f64); 8] = [
    ("Venus", [1.0, 0.93, 0.75, 1.0], 0.004),
    ("Earth", [0.42, 0.64, 1.0, 0.9], 0.004),
    ("Mars", [0.95, 0.7, 0.55, 0.35], 0.005),
    ("Jupiter", [0.85, 0.82, 0.8, 0.4], 0.002),
    ("Saturn", [0.92, 0.86, 0.7, 0.4], 0.002),
    ("Titan", [0.95, 0.68, 0.3, 1.0], 0.02),
    ("Uranus", [0.7, 0.92, 0.97, 0.8], 0.003),
    ("Neptune", [0.45, 0.62, 1.0, 0.8], 0.003),
];

/// Beyond this many bodies, lines and globes would be a slow tangle, and dots will do.
const MOST_DRESSED: usize = 200;

fn dress(
    In((entity, is_late)): In<(Entity, bool)>,
    bodies: Query<(&Name, &Looks), With<Body>>,
    (globe, gravity): (Res<Globe>, Res<OrbitalGravity>),
    (mut meshes, mut images): (ResMut<Assets<Mesh>>, ResMut<Assets<Image>>),
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let Ok(mut body) = commands.get_entity(entity) else { return };
    body.insert_if_new((Transform::default(), Visibility::default()));
    let Ok((name, looks)) = bodies.get(entity) else { return };
    if gravity.bodies().len() > MOST_DRESSED || name.as_str() == "Station" {
        return;
    }
    let color = Color::srgb_from_array(looks.srgb());
    let mut material =
        StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..color.into() };
    if name.as_str() == "Sun" {
        (material.base_color, material.unlit) = (LinearRgba::rgb(12.0, 8.0, 3.5).into(), true);
        body.insert(Starlight);
    } else {
        body.insert((LineColor(color), Unpainted, Eclipses));
        if !is_late {
            body.insert(lines::Automatic);
        }
    }
    let own = gravity.body(entity);
    let roundness = 1.0 - own.map_or(0.0, |own| own.ground().flattening() as f32);
    body.insert(Transform::from_scale(Vec3::new(1.0, roundness, 1.0)));
    body.insert((Mesh3d(globe.0.clone()), MeshMaterial3d(materials.add(material)), ScaleToRadius));

    if let Some(&(_, color, height)) = AIR.iter().find(|air| air.0 == name.as_str()) {
        body.insert(AtmosphereRim::new(
            Srgba::from_f32_array(color),
            height * own.map_or(0.0, BodyView::radius),
        ));
    }
    if name.as_str() == "Saturn" && gravity.find("Sun").is_some() {
        let base_color_texture = Some(images.add(surfaces::rings()));
        let rings = StandardMaterial {
            base_color_texture,
            unlit: true,
            cull_mode: None,
            alpha_mode: AlphaMode::Blend,
            ..default()
        };
        let plane = Plane3d::new(Vec3::Y, Vec2::splat(surfaces::RINGS_EDGE));
        body.with_child((Rings, Mesh3d(meshes.add(plane)), MeshMaterial3d(materials.add(rings))));
    }
}

/// A body that is made in the inspector gets its colour after it has appeared, and has its own lines.
fn dress_late(bodies: Query<Entity, (Added<Looks>, Without<Mesh3d>)>, mut commands: Commands) {
    bodies
        .iter()
        .take(MOST_DRESSED)
        .for_each(|body| commands.run_system_cached_with(dress, (body, true)));
}

/// Paints the focus, and any other body that is about to show as a disc.
fn start_painting(
    bodies: Query<(Entity, &Name, &LineColor, &GlobalTransform), With<Unpainted>>,
    (eye, view): (Eye, Single<&View, With<MainView>>),
    mut commands: Commands,
) {
    for (entity, name, color, place) in &bodies {
        let size = place.scale().x / place.translation().distance(eye.translation());
        if view.focus() == Some(entity) || (2e-3..0.99).contains(&size) {
            let task =
                AsyncComputeTaskPool::get().spawn(surfaces::of(name.into(), color.with_alpha(1.0)));
            commands.entity(entity).try_remove::<Unpainted>().try_insert(Painting(task));
        }
    }
}

fn finish_painting(
    mut bodies: Query<(Entity, &mut Painting, &MeshMaterial3d<StandardMaterial>)>,
    (mut images, mut materials): (ResMut<Assets<Image>>, ResMut<Assets<StandardMaterial>>),
    mut commands: Commands,
) {
    for (entity, mut painting, material) in &mut bodies {
        if let Some(image) = check_ready(&mut painting.0) {
            if let Some(mut material) = materials.get_mut(material) {
                (material.base_color, material.base_color_texture) =
                    (Color::WHITE, Some(images.add(image)));
            }
            commands.entity(entity).try_remove::<Painting>();
        }
    }
}

/// The planet's shadow is painted on the rings, so they turn to keep it away from the Sun.
fn turn_rings(
    mut rings: Query<(&ChildOf, &mut Transform), With<Rings>>,
    sun: Single<&GlobalTransform, With<Starlight>>,
    planets: Query<&Transform, Without<Rings>>,
) {
    for (parent, mut rings) in &mut rings {
        if let Ok(planet) = planets.get(parent.parent()) {
            let sunward = planet.rotation.inverse() * (sun.translation() - planet.translation);
            rings.rotation = Quat::from_rotation_y(ops::atan2(-sunward.z, sunward.x));
        }
    }
}
