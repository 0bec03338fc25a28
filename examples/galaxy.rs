//! A thousand star systems on one clock, and one zoom from all of them to a ship at a moon.
//!
//! Run it with `cargo run --all-features --example galaxy`. Nothing here asks for systems: the plugin
//! gives each star and its planets a step of their own, because they are light years from the rest.

use core::f64::consts::TAU;

use bevy::{camera::Hdr, math::DVec3, post_process::bloom::Bloom, prelude::*};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};
use bevy_orrery::prelude::*;

const STARS: u32 = 1000;
/// Lengths are in km.
const AU: f64 = 149_597_870.7;
const LIGHT_YEAR: f64 = 9.460_730_472_580_8e12;
const SUN_GM: f64 = 1.327e11;
/// The distances from the ship at which the tour starts and ends.
const FARTHEST: f64 = 900.0 * LIGHT_YEAR;
const NEAREST: f64 = 0.09;
/// The e-folds of zoom in a second of the tour, and the seconds before it starts.
const PACE: f32 = 1.3;
const WAIT: f32 = 3.0;

#[derive(Resource)]
struct Home {
    star: Entity,
    ship: Entity,
}

/// The distance that the camera is on its way to, if it is.
#[derive(Resource)]
struct Tour(Option<f64>);

fn main() {
    App::new()
        .add_plugins((DefaultPlugins, OrreryPlugins, OrreryViewerPlugin::default()))
        .insert_resource(OrbitalGravity::new(Units::Km))
        .insert_resource(ClearColor(Color::BLACK))
        .insert_resource(GlobalAmbientLight { brightness: 150.0, ..default() })
        .insert_resource(Tour(Some(NEAREST)))
        .add_systems(Startup, (spawn_stars, spawn_home, set_up_view).chain())
        .add_systems(Update, (tour, shine))
        .add_systems(EguiPrimaryContextPass, panel)
        .run();
}

fn spawn_stars(mut commands: Commands) {
    for number in 1..STARS {
        // Multiples of irrational numbers spread evenly from 0 to 1.
        let [out, across, up, weight, size, phase] =
            [2.0, 3.0, 5.0, 7.0, 11.0, 13.0].map(|n: f64| (n.sqrt() * f64::from(number)).fract());
        let (radius, stray) = (25.0 + 330.0 * out, 2.0 * across - 1.0);
        let angle =
            TAU * f64::from(number % 2) / 2.0 + 2.2 * libm::log(radius) + stray * stray * stray;
        let (sin, cos) = libm::sincos(angle);
        let place = DVec3::new(radius * cos, radius * sin, 30.0 * (up - 0.5)) * LIGHT_YEAR;
        let color = Vec3::new(1.0, 0.62, 0.38).lerp(Vec3::new(0.62, 0.76, 1.0), weight as f32);
        let star = (Body::massive_gm(SUN_GM * (0.5 + weight)), Radius(7e5), WorldPosition(place));
        let star = commands.spawn((star, Looks::new(color.to_array()))).id();
        let mut orbit = |parent, gm, radius, axis| {
            let orbit =
                Elements::new(axis, 0.1 * across).with_mean_anomaly(TAU * phase * axis.sqrt());
            let orbit = Orbit::from_elements(orbit).around(parent);
            commands.spawn((Body::massive_gm(gm), Radius(radius), orbit)).id()
        };
        let planet = orbit(star, 4e5, 6000.0, AU * (0.8 + size));
        orbit(planet, 5e3, 1700.0, 3e5);
        orbit(star, 1e8, 7e4, AU * (4.0 + 3.0 * size));
    }
}

fn spawn_home(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let globe = meshes.add(Sphere::new(1.0).mesh().uv(192, 96));
    let mut spawn = |name: &'static str,
                     body,
                     radius,
                     srgb,
                     mesh: &Handle<Mesh>,
                     orbit: Option<(Entity, f64, f64)>| {
        let color = Color::srgb_from_array(srgb);
        let material =
            StandardMaterial { unlit: orbit.is_none(), perceptual_roughness: 0.9, ..color.into() };
        let shape = (Mesh3d(mesh.clone()), MeshMaterial3d(materials.add(material)), ScaleToRadius);
        let mut entity =
            commands.spawn((Name::new(name), body, Radius(radius), Looks::new(srgb), shape));
        if let Some((parent, axis, angle)) = orbit {
            let orbit = Orbit::from_elements(Elements::new(axis, 0.0).with_true_anomaly(angle));
            entity.insert((
                orbit.around(parent),
                OrbitLine::default(),
                LineColor(color.with_alpha(0.5)),
            ));
        }
        entity.id()
    };
    let gm = Body::massive_gm;
    let star = spawn("Sun", gm(SUN_GM), 7e5, [1.0, 0.93, 0.7], &globe, None);
    spawn("Giant", gm(1.3e8), 7e4, [0.85, 0.7, 0.5], &globe, Some((star, 5.0 * AU, 2.0)));
    let planet = spawn("Planet", gm(4e5), 6400.0, [0.3, 0.55, 0.9], &globe, Some((star, AU, 0.0)));
    let moon = spawn("Moon", gm(5e3), 1700.0, [0.65, 0.65, 0.62], &globe, Some((planet, 3e5, 1.0)));
    let hull = meshes.add(Capsule3d::new(0.35, 1.3));
    let ship =
        spawn("Ship", Body::craft(), 0.01, [0.95, 0.45, 0.25], &hull, Some((moon, 2600.0, 0.0)));
    commands.insert_resource(Home { star, ship });
}

fn set_up_view(
    mut view: Single<&mut View, With<MainView>>,
    mut gravity: ResMut<OrbitalGravity>,
    home: Res<Home>,
    mut commands: Commands,
) -> Result {
    // The camera backs off to 1,000 times this length at most.
    gravity.set_scale(WorldScale::new(2.0 * LIGHT_YEAR, 2e30));
    // It stays 40 scene units from its focus.
    view.set_scale(40.0 / FARTHEST)?;
    view.set_focus(home.ship);
    let mut camera = OrbitCamera::default();
    camera.set_angles(0.0, 0.9);
    commands.spawn((Camera3d::default(), Hdr, Bloom::NATURAL, camera, Overlay::default()));
    commands.spawn(DirectionalLight { illuminance: 4000.0, ..default() });
    Ok(())
}

/// Zooms at an even pace, and keeps the warp such that what is in view moves but does not blur.
fn tour(
    mut camera: Single<&mut OrbitCamera>,
    view: Single<&View, With<MainView>>,
    mut tour: ResMut<Tour>,
    mut clock: ResMut<Clock>,
    time: Res<Time<Real>>,
) -> Result {
    let distance = camera.distance(&view);
    if let Some(goal) = tour.0.filter(|_| time.elapsed_secs() > WAIT) {
        let (left, most) = (libm::log(goal / distance) as f32, PACE * time.delta_secs().min(0.25));
        camera.zoom_by(ops::exp(left.clamp(-1.0, 1.0) * most));
        tour.0.take_if(|_| left.abs() < 0.1);
    }
    Ok(clock.set_time_scale(TimeScale::World((distance / 100.0).clamp(30.0, 1e6)))?)
}

fn shine(
    mut light: Single<&mut Transform, With<DirectionalLight>>,
    view: Single<&View, With<MainView>>,
    gravity: Res<OrbitalGravity>,
    home: Res<Home>,
) {
    if let Some(from_star) = gravity.body(home.ship).and_then(|ship| ship.relative_to(home.star)) {
        light.look_to(view.direction_to_scene(from_star.position.normalize()), Vec3::Y);
    }
}

fn panel(
    mut contexts: EguiContexts,
    mut view: Single<&mut View, With<MainView>>,
    mut tour: ResMut<Tour>,
    (gravity, clock, home): (Res<OrbitalGravity>, Res<Clock>, Res<Home>),
) -> Result {
    let context = contexts.ctx_mut()?;
    if context.input(|input| input.smooth_scroll_delta().y != 0.0 || input.pointer.any_click()) {
        tour.0 = None;
    }
    egui::Area::new("galaxy".into()).fixed_pos([12.0, 12.0]).show(context, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        ui.horizontal(|ui| {
            for (label, goal) in [("to the ship", NEAREST), ("to all stars", FARTHEST)] {
                if ui.selectable_label(tour.0 == Some(goal), label).clicked() {
                    view.set_focus(home.ship);
                    tour.0 = Some(goal);
                }
            }
        });
        let (bodies, days) = (gravity.bodies().len(), gravity.time().as_secs() / 86_400.0);
        ui.label(format!(
            "{STARS} stars, {bodies} bodies. Day {days:.1}, at a warp of {:.0}.",
            clock.warp()
        ));
        ui.label("Drag to turn, scroll to zoom, click a star to fly there.");
    });
    Ok(())
}
