//! A duel around a star, with rollback netcode by bevy_ggrs.
//!
//! `cargo run --all-features --example multiplayer` is a sync test for two players on one keyboard: it
//! opens no socket, and rolls back before every tick. To play over UDP, give each side its player
//! (1 or 2), its own port and the other's address: `-- 1 7000 192.0.2.2:7000`.
//!
//! `netcode.rs` joins ggrs to the plugin, and `duel.rs` has the rules. This file only shows them.

mod duel;
mod netcode;

use bevy::{camera::ScalingMode, prelude::*};
use bevy_egui::{
    EguiContexts, EguiPlugin, EguiPrimaryContextPass,
    egui::{self, Align2, Color32, FontId},
};
use bevy_ggrs::{LocalInputs, LocalPlayers, ggrs::SessionState, prelude::*};
use bevy_orrery::prelude::*;
use duel::{Kind, Players};
use netcode::Config;

const TICKS_BACK: usize = 3;
const COLORS: [[u8; 3]; 2] = [[90, 200, 255], [255, 130, 110]];
const HELP: [&str; 2] =
    ["A and D turn, W thrusts, S fires", "Left and Right turn, Up thrusts, Down fires"];
const KEYS: [[KeyCode; 4]; 2] = [
    [KeyCode::KeyA, KeyCode::KeyD, KeyCode::KeyW, KeyCode::KeyS],
    [KeyCode::ArrowLeft, KeyCode::ArrowRight, KeyCode::ArrowUp, KeyCode::ArrowDown],
];

/// What has gone wrong with the session, if anything.
#[derive(Resource, Default)]
struct Fault(Option<String>);

fn main() -> AppExit {
    let session = match session(Clock::default().step()) {
        Ok(session) => session,
        Err(error) => {
            eprintln!("{}\nusage: multiplayer [PLAYER PORT PEER]", error.to_string().trim_end());
            return AppExit::error();
        }
    };
    App::new()
        .add_plugins((DefaultPlugins, EguiPlugin::default(), OrreryPlugins))
        .add_plugins((netcode::plugin, duel::plugin))
        .insert_resource(session)
        .insert_resource(ClearColor(Color::BLACK))
        .init_resource::<Fault>()
        .add_observer(|mismatch: On<SyncTestMismatch>, mut fault: ResMut<Fault>| {
            fault.0 = Some(format!("Out of sync at tick {}", mismatch.current_frame));
        })
        .add_systems(Startup, set_the_stage)
        .add_systems(ReadInputs, read_keys)
        .add_systems(Update, (add_trails, watch_the_peer))
        .add_systems(PostUpdate, draw.after(SceneSystems::Place))
        .add_systems(EguiPrimaryContextPass, text)
        .run()
}

fn session(step: core::time::Duration) -> Result<Session<Config>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (own, port, peer) = match &arguments[..] {
        [] => return netcode::sync_test(TICKS_BACK),
        [own, port, peer] if own == "1" || own == "2" => {
            (usize::from(own == "2"), port.parse()?, peer.parse()?)
        }
        _ => return Err("give no arguments, or three of which the first is 1 or 2".into()),
    };
    netcode::over_udp(own, port, peer, step)
}

fn watch_the_peer(mut session: ResMut<Session<Config>>, mut fault: ResMut<Fault>) {
    let Session::P2P(session) = &mut *session else { return };
    for event in session.events() {
        match event {
            GgrsEvent::DesyncDetected { frame, .. } => {
                fault.0 = Some(format!("Out of sync at tick {frame}"))
            }
            GgrsEvent::Disconnected { .. } => fault.0 = Some("The other player has left".into()),
            _ => {}
        }
    }
}

fn read_keys(keys: Res<ButtonInput<KeyCode>>, players: Res<LocalPlayers>, mut commands: Commands) {
    let buttons = |player: usize| {
        let pairs =
            KEYS[player].into_iter().zip([duel::LEFT, duel::RIGHT, duel::THRUST, duel::FIRE]);
        pairs.filter(|&(key, _)| keys.pressed(key)).map(|(_, button)| button).sum()
    };
    let inputs = players.0.iter().map(|&player| (player, buttons(player)));
    commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
}

fn set_the_stage(
    mut commands: Commands,
    mut view: Single<&mut View, With<MainView>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) -> Result {
    let scaling_mode = ScalingMode::AutoMin { min_width: 44.0, min_height: 44.0 };
    let lens = Projection::from(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_3d()
    });
    commands.spawn((Camera3d::default(), lens, Transform::from_xyz(0.0, 0.0, 10.0)));
    let glow =
        StandardMaterial { base_color: Color::linear_rgb(6.0, 3.5, 0.6), unlit: true, ..default() };
    let disc = meshes.add(Circle::new(duel::STAR_RADIUS as f32));
    commands.spawn((Mesh3d(disc), MeshMaterial3d(materials.add(glow))));
    view.set_axes(SceneAxes::Flat);
    Ok(view.set_scale(1.0)?)
}

fn color(player: usize) -> Color {
    let [r, g, b] = COLORS[player];
    Color::srgb_u8(r, g, b)
}

/// A rollback may spawn a body's entity anew, so looks go on whatever lacks them.
fn add_trails(
    bare: Query<(Entity, &duel::Ship), Without<Trail>>,
    mut commands: Commands,
) -> Result {
    for (entity, ship) in &bare {
        commands
            .entity(entity)
            .insert((Trail::new(0.3)?, LineColor(color(ship.0).with_alpha(0.5))));
    }
    Ok(())
}

fn draw(
    craft: Query<(Entity, &Transform, Kind)>,
    gravity: Res<OrbitalGravity>,
    mut gizmos: Gizmos,
) {
    gizmos.circle(Vec3::ZERO, duel::ARENA as f32, Color::srgb(0.3, 0.3, 0.35)).resolution(128);
    for (entity, place, (ship, torpedo)) in &craft {
        let at = |(x, y)| place.transform_point(Vec3::new(x, y, 0.0));
        if let Some(ship) = ship {
            let outline = [(0.9, 0.0), (-0.6, 0.55), (-0.3, 0.0), (-0.6, -0.55), (0.9, 0.0)];
            gizmos.linestrip(outline.map(at), color(ship.0));
        } else if let Some(torpedo) = torpedo {
            gizmos.circle(place.translation, 0.15, color(torpedo.player)).resolution(8);
        }
        if gravity.body(entity).is_some_and(|body| body.thrust().is_some()) {
            gizmos.linestrip(
                [(-0.55, 0.22), (-1.5, 0.0), (-0.55, -0.22)].map(at),
                Color::srgb(1.0, 0.85, 0.3),
            );
        }
    }
}

fn text(
    mut contexts: EguiContexts,
    players: Res<Players>,
    session: Res<Session<Config>>,
    fault: Res<Fault>,
    clock: Res<Clock>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let (painter, screen) =
        (context.layer_painter(egui::LayerId::background()), context.content_rect().shrink(20.0));
    let write = |corner: Align2, down: f32, text: &str, size, color| {
        let at = corner.pos_in_rect(&screen) + egui::vec2(0.0, down);
        painter.text(at, corner, text, FontId::proportional(size), color);
    };
    for (player, corner) in [Align2::LEFT_TOP, Align2::RIGHT_TOP].into_iter().enumerate() {
        let [r, g, b] = COLORS[player];
        let score = format!("Player {}:  {}", player + 1, players.0[player].score);
        write(corner, 0.0, &score, 26.0, Color32::from_rgb(r, g, b));
        write(corner, 40.0, HELP[player], 16.0, Color32::LIGHT_GRAY);
    }
    let status = match &*session {
        Session::SyncTest(_) => format!(
            "Sync test: {TICKS_BACK} ticks are run again before each new one.\nIn sync at tick {}",
            clock.tick()
        ),
        Session::P2P(peers) if peers.current_state() != SessionState::Running => {
            "Waiting for the other player".into()
        }
        _ => format!("In sync at tick {}", clock.tick()),
    };
    let (status, color) =
        fault.0.as_ref().map_or((&status, Color32::GRAY), |fault| (fault, Color32::LIGHT_RED));
    write(Align2::LEFT_BOTTOM, 0.0, status, 15.0, color);
    write(
        Align2::RIGHT_BOTTOM,
        0.0,
        "A torpedo, the star or the ring\ndestroys a ship.",
        15.0,
        Color32::GRAY,
    );
    Ok(())
}
