//! The keys, and a warp that suits the zoom.

use core::f64::consts::TAU;

use bevy::prelude::*;
use bevy_egui::input::egui_wants_any_keyboard_input;
use bevy_orrery::prelude::*;

pub const HELP: [(&str, &str); 9] = [
    ("Click", "fly to a body"),
    ("Drag", "turn"),
    ("Wheel, Up, Down", "zoom"),
    ("Left, Right", "next body"),
    ("S", "the station"),
    ("H", "whole system"),
    ("Space", "pause"),
    ("Comma, Period", "slower, faster"),
    ("F5, F9", "quick save, load"),
];

/// The least real seconds that an orbit as large as the view may take.
const CALM: f64 = 60.0;

pub fn plugin(app: &mut App) {
    app.insert_resource(Pace { follows_zoom: true, slowed: None, seen: None }).add_systems(
        Update,
        ((fly, control_time).run_if(not(egui_wants_any_keyboard_input)), pace),
    );
}

#[derive(Resource)]
pub struct Pace {
    pub follows_zoom: bool,
    /// The time scale that was asked for and its warp, while a lower one is in its place.
    slowed: Option<(TimeScale, f64)>,
    /// The time scale as this left it in the last frame.
    seen: Option<TimeScale>,
}

impl Pace {
    pub fn is_slowing(&self) -> bool {
        self.slowed.is_some()
    }

    /// A save brings its own warp, which is not to be taken for a choice of the player's.
    pub fn accept_loaded_warp(&mut self) {
        self.seen = None;
    }
}

fn fly(
    mut camera: Single<&mut OrbitCamera>,
    view: Single<&View, With<MainView>>,
    (keys, gravity, time): (Res<ButtonInput<KeyCode>>, Res<OrbitalGravity>, Res<Time>),
) {
    let held = |key| f32::from(keys.pressed(key));
    camera.zoom_by(ops::exp(
        3.0 * time.delta_secs() * (held(KeyCode::ArrowDown) - held(KeyCode::ArrowUp)),
    ));
    let bodies = || gravity.bodies().map(|body| body.entity());
    let beyond_focus = |&body: &Entity| Some(body) != view.focus();
    let (body, distance) = match keys.get_just_pressed().next() {
        Some(KeyCode::ArrowRight) => {
            (bodies().skip_while(beyond_focus).nth(1).or(bodies().next()), None)
        }
        Some(KeyCode::ArrowLeft) => {
            (bodies().take_while(beyond_focus).last().or(bodies().next_back()), None)
        }
        Some(KeyCode::KeyS) => (gravity.find("Station").map(|body| body.entity()), None),
        Some(KeyCode::KeyH) => {
            let farthest =
                gravity.bodies().map(|body| body.state().position.length()).fold(0.0, f64::max);
            (bodies().next(), Some(4.0 * farthest))
        }
        _ => return,
    };
    if let Some(body) = body {
        camera.fly_to(body, distance);
    }
}

fn control_time(keys: Res<ButtonInput<KeyCode>>, mut clock: ResMut<Clock>) -> Result {
    if keys.just_pressed(KeyCode::Space) {
        if clock.is_paused() { clock.resume() } else { clock.pause() }
    }
    for (key, factor) in [(KeyCode::Comma, 0.25), (KeyCode::Period, 4.0)] {
        if keys.just_pressed(key) {
            let warp = (clock.warp() * factor).clamp(1e-3, 1e16);
            clock.set_time_scale(TimeScale::World(warp))?;
        }
    }
    Ok(())
}

/// At a year a minute, a planet that fills the view would only flicker.
fn pace(
    mut pace: ResMut<Pace>,
    mut clock: ResMut<Clock>,
    mut loaded: MessageReader<ScenarioLoaded>,
    (camera, view): (Single<&OrbitCamera>, Single<&View, With<MainView>>),
    gravity: Res<OrbitalGravity>,
) -> Result {
    let is_new = loaded.read().count() > 0;
    if is_new || pace.seen.is_some_and(|seen| seen != clock.time_scale()) {
        // A warp that the player has chosen stays.
        (pace.slowed, pace.follows_zoom) = (None, pace.follows_zoom && is_new);
    }
    let (asked, warp) = pace.slowed.unwrap_or((clock.time_scale(), clock.asked_warp()));
    let focus = view.focus().and_then(|focus| gravity.body(focus)).filter(|_| pace.follows_zoom);
    let periods = core::iter::successors(focus, |body| body.primary()).filter_map(|body| {
        let radius = focus?.relative_to(body)?.position.length().max(camera.distance(&view));
        Some(TAU * radius * (radius / body.gm()).sqrt())
    });
    let calm = periods.fold(f64::MAX, f64::min) / CALM;
    if calm >= warp {
        if pace.slowed.take().is_some() {
            clock.set_time_scale(asked)?;
        }
    } else if (calm / clock.asked_warp() - 1.0).abs() > 0.02 {
        clock.set_time_scale(TimeScale::World(calm))?;
        pace.slowed = Some((asked, warp));
    }
    pace.seen = Some(clock.time_scale());
    Ok(())
}
