//! Flies a tour and saves each frame, if `ORRERY_FILM` names a folder. `docs/images/make` uses it.

use core::time::Duration;
use std::path::PathBuf;

use bevy::{
    ecs::schedule::SingleThreadedExecutor,
    prelude::*,
    render::view::screenshot::{Screenshot, save_to_disk},
    time::TimeUpdateStrategy,
};
use bevy_orrery::{inspector::Inspector, prelude::*};

use crate::{bodies::Painting, dates::Dates};

const FRAME: Duration = Duration::from_millis(80);
/// The frame at which each flight starts, its body, and the distance in km if not the usual one.
const TOUR: [(u32, &str, Option<f64>); 4] = [
    (12, "Saturn", Some(4e5)),
    (62, "Earth", Some(2.4e4)),
    (124, "Station", None),
    (172, "Sun", Some(2e10)),
];
const FRAMES: u32 = 255;
/// The radians short of noon at which the station is put.
const MORNING: f64 = 1.1;

pub fn plugin(app: &mut App) {
    if let Some(folder) = std::env::var_os("ORRERY_FILM") {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
            .insert_resource(Folder(folder.into()))
            .add_systems(Update, film)
            // Systems that raced would start a flight a frame apart in two films.
            .edit_schedule(Update, |it| _ = it.set_executor(SingleThreadedExecutor::new()));
    }
}

#[derive(Resource)]
struct Folder(PathBuf);

fn film(
    mut camera: Single<&mut OrbitCamera>,
    (mut inspector, mut clock): (ResMut<Inspector>, ResMut<Clock>),
    (gravity, folder, dates): (Res<OrbitalGravity>, Res<Folder>, Res<Dates>),
    unfinished: Query<(), With<Painting>>,
    (mut warm, mut frame): (Local<u32>, Local<u32>),
    mut commands: Commands,
) {
    // Shaders and surfaces come first, and the world waits for them so that each film is the same.
    *warm += 1;
    if *warm < 20 || !unfinished.is_empty() || dates.is_jumping() {
        clock.set_governor(false);
        inspector.set_open(false);
        clock.pause();
        return std::thread::sleep(Duration::from_millis(500));
    }
    clock.resume();
    for (_, name, distance) in TOUR.into_iter().filter(|flight| flight.0 == *frame) {
        gravity.find(name).inspect(|body| camera.fly_to(body.entity(), distance));
    }
    if *frame == TOUR[2].0 - 1
        && let Some((station, orbit)) = in_daylight(&gravity)
    {
        commands.entity(station).insert(orbit);
    }
    if *frame > TOUR[2].0 {
        let (yaw, pitch) = camera.angles();
        camera.set_angles(yaw - 0.015, pitch.lerp(0.5, 0.06));
    }
    if *frame < FRAMES {
        let path = folder.0.join(format!("{:03}.png", *frame));
        commands.spawn(Screenshot::primary_window()).observe(save_to_disk(path));
    } else if *frame > FRAMES + 5 {
        commands.write_message(AppExit::Success);
    }
    *frame += 1;
}

/// The station, and an orbit that has it in the morning when the camera comes.
fn in_daylight(gravity: &OrbitalGravity) -> Option<(Entity, Orbit)> {
    let [sun, earth, station] = ["Sun", "Earth", "Station"].map(|name| gravity.find(name));
    let noon = sun?.relative_to(earth?)?.position;
    let orbit = Elements::new(station?.relative_to(earth?)?.position.length(), 0.0);
    let orbit = orbit.with_true_anomaly(libm::atan2(noon.y, noon.x) - MORNING);
    Some((station?.entity(), Orbit::from_elements(orbit).around(earth?.entity())))
}
