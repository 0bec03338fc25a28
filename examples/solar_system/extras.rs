//! What this example adds to the built-in solar system: two belts and a station.

use core::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use bevy_orrery::prelude::*;

const AU: f64 = 149_597_870.7;

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (add_extras, fade_belts)).add_observer(build_station);
}

/// A belt, with its opacity from afar.
#[derive(Component)]
struct Faint(f32);

fn add_extras(
    mut loaded: MessageReader<ScenarioLoaded>,
    gravity: Res<OrbitalGravity>,
    mut commands: Commands,
) {
    let is_solar_system =
        loaded.read().last().is_some_and(|loaded| loaded.name.starts_with("Solar system"));
    let (Some(sun), Some(earth)) = (gravity.find("Sun"), gravity.find("Earth")) else { return };
    if !is_solar_system || gravity.units() != Units::Km || gravity.find("Station").is_some() {
        return;
    }
    for (name, count, [inner, outer], color) in [
        ("Asteroid belt", 20_000, [2.15, 3.25], [0.75, 0.66, 0.55, 0.4]),
        ("Kuiper belt", 20_000, [39.0, 47.5], [0.5, 0.62, 0.78, 0.35]),
    ] {
        let belt = Belt::new(inner * AU, outer * AU).with_eccentricity(0.06).with_inclination(0.06);
        let particles = Particles::belt(count, belt).with_srgba(color);
        commands.spawn((
            Name::new(name),
            Faint(color[3]),
            Swarm::on_rails(sun.entity()).with(particles),
        ));
    }
    let orbit = Elements::new(earth.radius() + 420.0, 0.0).with_inclination(0.9);
    let (orbit, looks) =
        (Orbit::from_elements(orbit).around(earth.entity()), Looks::new([0.85; 3]));
    commands.spawn((Name::new("Station"), Body::craft(), orbit, Radius(0.004), looks));
}

/// From near a planet, asteroids would only look like noise among the stars.
fn fade_belts(
    (camera, view): (Single<&OrbitCamera>, Single<&View, With<MainView>>),
    mut belts: Query<(&Faint, &mut Visibility, &MeshMaterial3d<StandardMaterial>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let share = ((camera.distance(&view) / AU) as f32 - 0.3).clamp(0.0, 1.0);
    for (faint, mut visibility, material) in &mut belts {
        visibility.set_if_neq(if share > 0.0 { Visibility::Inherited } else { Visibility::Hidden });
        if let Some(mut material) = materials.get_mut(material)
            && material.base_color.alpha() != faint.0 * share
        {
            material.base_color.set_alpha(faint.0 * share);
        }
    }
}

/// The parts are measured in the station's radius.
fn build_station(
    added: On<Add, Looks>,
    names: Query<&Name>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    if !names.get(added.entity).is_ok_and(|name| name.as_str() == "Station") {
        return;
    }
    // A little light of their own stands in for Earthshine.
    let [hull, steel, cells] =
        [Color::srgb(0.85, 0.85, 0.82), Color::srgb(0.45, 0.46, 0.5), Color::srgb(0.12, 0.2, 0.5)]
            .map(|color| {
                materials
                    .add(StandardMaterial { emissive: color.to_linear() * 0.06, ..color.into() })
            });
    let mut station = commands.entity(added.entity);
    station.insert((ScaleToRadius, Transform::default(), Visibility::default()));
    let mut part = |mesh: Mesh, material: &Handle<_>, place: Transform| {
        station.with_child((
            Mesh3d(meshes.add(mesh)),
            MeshMaterial3d::<StandardMaterial>(material.clone()),
            place,
        ));
    };
    let lengthwise = Quat::from_rotation_x(FRAC_PI_2);
    part(Sphere::new(0.7).into(), &hull, Transform::IDENTITY);
    part(Cuboid::new(11.0, 0.16, 0.16).into(), &steel, Transform::IDENTITY);
    part(Cylinder::new(0.28, 6.4).into(), &steel, Transform::from_rotation(lengthwise));
    for side in [-1.0, 1.0] {
        let module = Transform::from_xyz(0.0, 0.0, 1.9 * side).with_rotation(lengthwise);
        part(Capsule3d::new(0.5, 1.3).into(), &hull, module);
        for (x, z) in [2.6, 3.8, 5.0].into_iter().flat_map(|x| [0.7, 1.75, 2.8].map(|z| (x, z))) {
            for z in [z, -z] {
                part(
                    Cuboid::new(1.0, 0.02, 1.0).into(),
                    &cells,
                    Transform::from_xyz(x * side, 0.0, z),
                );
            }
        }
    }
}
