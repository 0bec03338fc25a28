//! A map beside the cockpit, in a frame of reference of its own. Keys 1 to 4 choose the frame.
//!
//! Run it with `cargo run --all-features --example map`. The ship flies Arenstorf's orbit, which closes
//! only as seen from the frame that rotates with Earth and the Moon.

use bevy::{
    camera::{Viewport, visibility::RenderLayers},
    prelude::*,
};
use bevy_orrery::prelude::*;

const SCENARIO: &str = r##"(
    units: Dimensionless,
    time_scale: World(0.8),
    bodies: [
        (name: "Earth", mass: 0.987722529, radius: 0.0166, color: "#4f86d9", rotation_period: 0.23,
         position: (-0.012277471, 0, 0), velocity: (0, -0.012277471, 0)),
        (name: "Moon", mass: 0.012277471, radius: 0.0045,
         position: (0.987722529, 0, 0), velocity: (0, 0.987722529, 0)),
        (name: "Ship", radius: 0.0002, color: "#5aff9f",
         position: (0.994, 0, 0), velocity: (0, -1.0075851063790825, 0)),
    ],
)"##;

fn main() {
    let title = "1: inertial, 2: Moon-centred, 3: Earth-fixed, 4: rotating".into();
    let window = WindowPlugin { primary_window: Some(Window { title, ..default() }), ..default() };
    App::new()
        .add_plugins((DefaultPlugins.set(window), OrreryPlugins))
        .insert_resource(ClearColor(Color::BLACK))
        .add_observer(dress_body)
        .add_observer(dress_proxy)
        .add_systems(Startup, (load, spawn_map).chain())
        .add_systems(Update, (choose_frame, fit_map))
        .add_systems(
            PostUpdate,
            look_at_earth.after(SceneSystems::Place).before(TransformSystems::Propagate),
        )
        .run();
}

fn load(world: &mut World) -> Result {
    let sunlight = DirectionalLight { illuminance: 4000.0, ..default() };
    world.spawn((sunlight, Transform::default().looking_to(Vec3::new(-1.0, -1.0, 0.3), Vec3::Y)));
    Ok(Scenario::from_ron(SCENARIO)?.load(world)?)
}

fn frames(gravity: &OrbitalGravity) -> Option<[ReferenceFrame; 4]> {
    use ReferenceFrame::*;
    let (earth, moon) = (gravity.find("Earth")?.entity(), gravity.find("Moon")?.entity());
    Some([Inertial, BodyCentred(moon), BodyFixed(earth), Rotating(earth, moon)])
}

fn spawn_map(
    mut commands: Commands,
    gravity: Res<OrbitalGravity>,
    assets: Res<AssetServer>,
) -> Result {
    let mut view = View::default();
    view.set_scale(10.0)?;
    view.set_frame(frames(&gravity).ok_or("a body is missing")?[3])?;
    commands.spawn((
        (view, RenderLayers::layer(1), LagrangeMarks, LineColor(Color::srgb(1.0, 0.8, 0.3))),
        (Camera3d::default(), Camera { order: 1, ..default() }),
        Transform::from_xyz(0.0, 38.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z),
    ));
    // Anything else on the map's layer is drawn there too, like this sheet under it.
    commands.spawn((
        Mesh3d(assets.add(Plane3d::new(Vec3::Y, Vec2::splat(200.0)).into())),
        MeshMaterial3d(assets.add(paint(&Looks::new([0.09, 0.11, 0.2])))),
        (Transform::from_xyz(0.0, -5.0, 0.0), RenderLayers::layer(1)),
    ));
    Ok(())
}

fn paint(looks: &Looks) -> StandardMaterial {
    StandardMaterial { unlit: true, ..Color::srgb_from_array(looks.srgb()).into() }
}

/// From the cockpit, bodies have their true size and no lines.
fn dress_body(
    new: On<Appeared>,
    bodies: Query<(&Body, &Looks)>,
    mut view: Single<&mut View, With<MainView>>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let (body, looks) = bodies.get(new.entity)?;
    if body.motion() == Motion::Craft {
        view.set_scale(300.0)?;
        let lens = PerspectiveProjection { fov: 0.25, ..default() };
        commands.spawn((
            Camera3d::default(),
            Projection::from(lens),
            FloatingOrigin,
            ChildOf(new.entity),
        ));
        commands.entity(new.entity).insert(Visibility::default());
    } else {
        let ball = Mesh3d(assets.add(Sphere::new(1.0).mesh().uv(64, 32)));
        let material =
            MeshMaterial3d(assets.add(StandardMaterial { unlit: false, ..paint(looks) }));
        commands.entity(new.entity).insert((ball, material, ScaleToRadius));
    }
    Ok(())
}

/// On the map they are dots with trails.
fn dress_proxy(
    new: On<ProxyAppeared>,
    bodies: Query<(&Radius, &Looks)>,
    assets: Res<AssetServer>,
    mut commands: Commands,
) -> Result {
    let (radius, looks) = bodies.get(new.source)?;
    let dot = Mesh3d(assets.add(Sphere::new(0.16 + 20.0 * radius.0 as f32).into()));
    let trail = (Trail::new(6.0)?, LineColor(Color::srgb_from_array(looks.srgb())));
    commands.entity(new.entity).insert((dot, MeshMaterial3d(assets.add(paint(looks))), trail));
    Ok(())
}

fn choose_frame(
    keys: Res<ButtonInput<KeyCode>>,
    gravity: Res<OrbitalGravity>,
    mut map: Single<&mut View, Without<MainView>>,
) -> Result {
    let digits = [KeyCode::Digit1, KeyCode::Digit2, KeyCode::Digit3, KeyCode::Digit4];
    for (key, frame) in digits.into_iter().zip(frames(&gravity).into_iter().flatten()) {
        if keys.just_pressed(key) {
            map.set_frame(frame)?;
        }
    }
    Ok(())
}

/// Gives the map the right half of the window, and the cockpit the left.
fn fit_map(window: Single<&Window>, mut cameras: Query<(&mut Camera, Has<View>)>) {
    let physical_size = (window.physical_size() / UVec2::new(2, 1)).max(UVec2::ONE);
    for (mut camera, is_map) in &mut cameras {
        let physical_position = UVec2::X * physical_size.x * u32::from(is_map);
        camera.viewport = Some(Viewport { physical_position, physical_size, ..default() });
    }
}

fn look_at_earth(
    gravity: Res<OrbitalGravity>,
    bodies: Query<&Transform, Without<FloatingOrigin>>,
    mut eye: Single<&mut Transform, With<FloatingOrigin>>,
) {
    if let Some(earth) = gravity.find("Earth").and_then(|earth| bodies.get(earth.entity()).ok()) {
        eye.look_at(earth.translation, Vec3::Y);
    }
}
