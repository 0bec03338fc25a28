//! Lets bevy_ggrs drive the ticks and roll them back. None of it is particular to this game.
//!
//! To ggrs the whole world is one resource that holds a [`Snapshot`]. No entity is marked
//! `Rollback`: the game registers its state with `record_component` and `record_resource`.

use core::{net::SocketAddr, time::Duration};

use bevy::prelude::*;
use bevy_ggrs::ggrs::{DesyncDetection, UdpNonBlockingSocket};
use bevy_ggrs::{LoadWorld, SaveWorld, prelude::*};
use bevy_orrery::{
    clock::{Driver, run_tick},
    prelude::*,
};

/// Each player's input is one byte of buttons.
pub type Config = GgrsConfig<u8>;

#[derive(Resource, Clone, Default)]
pub struct Saved(pub Option<Snapshot>);

pub fn plugin(app: &mut App) {
    app.world_mut().resource_mut::<Clock>().set_driver(Driver::Game);
    app.add_plugins(GgrsPlugin::<Config>::default())
        .add_systems(First, |clock: Res<Clock>, mut rate: ResMut<RollbackFrameRate>| {
            rate.0 = frame_rate(clock.step())
        })
        .init_resource::<RollbackFrameRate>()
        .init_resource::<Saved>()
        .rollback_resource_with_clone::<Saved>()
        // The checksum covers every bit of the engine, the clock and the registered state.
        .checksum_resource::<Saved>(|saved| saved.0.as_ref().map_or(0, Snapshot::checksum))
        .add_systems(GgrsSchedule, run_tick)
        .add_systems(SaveWorld, save.before(SaveWorldSystems::Checksum))
        .add_systems(LoadWorld, load.after(LoadWorldSystems::Mapping));
}

/// Each frame of ggrs is one tick, so any other rate would make the game run fast or slow.
fn frame_rate(step: Duration) -> usize {
    (step.as_secs_f64().recip().round() as usize).max(1)
}

fn save(world: &mut World) -> Result {
    world.resource_mut::<Saved>().0 = Some(Snapshot::capture(world)?);
    Ok(())
}

fn load(world: &mut World) -> Result {
    let snapshot = world.resource::<Saved>().0.clone().ok_or("nothing was saved")?;
    Ok(snapshot.roll_back(world)?)
}

/// A session on one machine that goes back this many ticks before each new one, runs them again,
/// and triggers `SyncTestMismatch` if a checksum differs.
pub fn sync_test(ticks_back: usize) -> Result<Session<Config>> {
    let builder = SessionBuilder::<Config>::new().with_check_distance(ticks_back);
    Ok(Session::SyncTest(builder.start_synctest_session()?))
}

/// A session for player 0 or 1 of two, on a port of this machine. `step` is that of the clock.
pub fn over_udp(
    own: usize,
    port: u16,
    peer: SocketAddr,
    step: Duration,
) -> Result<Session<Config>> {
    let builder = SessionBuilder::<Config>::new()
        .with_fps(frame_rate(step))?
        .with_input_delay(2)
        .with_desync_detection_mode(DesyncDetection::On { interval: 30 })
        .add_player(PlayerType::Local, own)?
        .add_player(PlayerType::Remote(peer), 1 - own)?;
    Ok(Session::P2P(builder.start_p2p_session(UdpNonBlockingSocket::bind_to_port(port)?)?))
}
