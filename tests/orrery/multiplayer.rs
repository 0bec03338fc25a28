//! The `multiplayer` example, with bevy_ggrs and no window.

#[path = "../../examples/multiplayer/duel.rs"]
mod duel;
#[path = "../../examples/multiplayer/netcode.rs"]
mod netcode;

use core::time::Duration;
use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    env,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    process::{Command, Stdio},
    sync::{Arc, Mutex},
    time::Instant,
};

use bevy::{math::DVec3, prelude::*};
use bevy_ggrs::{
    LocalInputs, LocalPlayers, SaveWorld,
    ggrs::{self, NonBlockingSocket},
    prelude::*,
};
use bevy_orrery::{clock::run_tick, prelude::*};
use duel::{FIRE, LEFT, Players, RIGHT, Ship, THRUST, Torpedo};
use netcode::{Config, Saved};

use crate::game::Game;

/// One frame of ggrs.
const FRAME: Duration = Duration::from_nanos(16_666_667);

#[derive(Resource, Default)]
struct Log {
    mismatch: Option<i32>,
    /// The last checksum saved for each tick.
    sums: BTreeMap<u64, u64>,
    /// How many ticks had their checksum changed by a rollback.
    corrections: usize,
    events: Vec<OrbitEvent>,
    new_ticks: Vec<u64>,
}

/// The first player weaves and fires. The second turns, fires, and flies out of the arena.
fn script(players: Res<LocalPlayers>, clock: Res<Clock>, mut commands: Commands) {
    let buttons = |player| match (player, clock.tick()) {
        (0, tick) => [FIRE | THRUST, LEFT, THRUST | RIGHT, FIRE][tick as usize / 13 % 4],
        (_, ..20) => RIGHT | FIRE,
        _ => THRUST,
    };
    let inputs = players.0.iter().map(|&player| (player, buttons(player)));
    commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
}

fn start(session: Session<Config>, more: impl FnOnce(&mut App)) -> Game {
    Game::with(Units::Dimensionless, |app| {
        let note_sum = |saved: Res<Saved>, mut log: ResMut<Log>| {
            let saved = saved.0.as_ref().unwrap();
            let old = log.sums.insert(saved.tick(), saved.checksum());
            log.corrections += usize::from(old.is_some_and(|old| old != saved.checksum()));
        };
        let note_tick = |clock: Res<Clock>, mut log: ResMut<Log>| {
            log.new_ticks.extend((!clock.is_rerun()).then_some(clock.tick()));
        };
        app.add_plugins((netcode::plugin, duel::plugin))
            .insert_resource(session)
            .init_resource::<Log>()
            .add_observer(|mismatch: On<SyncTestMismatch>, mut log: ResMut<Log>| {
                log.mismatch.get_or_insert(mismatch.mismatched_frames[0]);
            })
            .add_systems(ReadInputs, script)
            .add_systems(SaveWorld, note_sum.after(SaveWorldSystems::Checksum))
            .add_systems(Tick, note_tick.in_set(TickSystems::React))
            .add_systems(Update, |mut events: MessageReader<OrbitEvent>, mut log: ResMut<Log>| {
                log.events.extend(events.read().cloned());
            });
        more(app);
    })
}

fn sync_test(ticks_back: usize, frames: u32, more: impl FnOnce(&mut App)) -> Game {
    let mut game = start(netcode::sync_test(ticks_back).unwrap(), more);
    for _ in 0..frames {
        game.frame(FRAME);
    }
    game
}

fn log(game: &Game) -> &Log {
    game.world().resource()
}

/// Puts the newest torpedo in the way of the first ship, at tick 45.
fn stage_a_hit(app: &mut App) {
    let aim = |clock: Res<Clock>, mut gravity: ResMut<OrbitalGravity>| {
        if clock.tick() == 45 {
            let mut ids = gravity.bodies().map(|body| body.id());
            let (ship, torpedo) = (ids.nth(1).unwrap(), ids.next_back().unwrap());
            drop(ids);
            let state = LocalState { position: DVec3::Y, velocity: DVec3::Y * -5.0, ..default() };
            gravity.place_in_frame(torpedo, ship, state);
        }
    };
    app.add_systems(Tick, aim.before(TickSystems::Input));
}

#[test]
fn the_sync_test_passes_with_thrust_spawns_and_despawns() {
    let mut rolled = sync_test(4, 240, stage_a_hit);
    assert_eq!(log(&rolled).mismatch, None);
    assert_eq!(rolled.clock().tick(), 240);
    assert_eq!(rolled.world().resource::<Players>().0[1].score, 1);
    let kinds: Vec<_> = log(&rolled).events.iter().map(OrbitEvent::kind).collect();
    assert!(kinds.contains(&EventKind::BurnStart) && kinds.contains(&EventKind::Impact));

    // The star, the ships and the torpedoes are all the bodies, and more have come and gone.
    let world = rolled.world_mut();
    let craft = world.query_filtered::<(), Or<(With<Ship>, With<Torpedo>)>>().iter(world).count();
    assert_eq!(rolled.gravity().bodies().len(), craft + 1);
    assert!(rolled.gravity().bodies().next_back().unwrap().id().number() > craft as u64 + 3);

    let mut straight = sync_test(0, 240, stage_a_hit);
    let sum = |game: &mut Game| Snapshot::capture(game.world_mut()).unwrap().checksum();
    assert_eq!(sum(&mut rolled), sum(&mut straight));

    // Each tick and each event is new exactly once.
    assert_eq!(log(&rolled).new_ticks, Vec::from_iter(1..=240));
    let news = |game| -> Vec<_> {
        let events = log(game).events.iter().filter(|event| !event.is_repeat());
        events.map(|event| (event.time(), event.kind(), event.body())).collect()
    };
    assert_eq!(news(&rolled), news(&straight));
    assert!(kinds.len() > 3 * news(&rolled).len());
}

#[test]
fn the_sync_test_fails_on_a_push_that_is_not_rolled_back() {
    let push_once =
        |mut runs: Local<u32>, clock: Res<Clock>, mut gravity: ResMut<OrbitalGravity>| {
            *runs += u32::from(clock.tick() == 20);
            // The sync test takes no checksum of a tick's first run.
            if clock.tick() == 20 && *runs == 2 {
                let ship = gravity.bodies().nth(1).unwrap().id();
                gravity.impulse(ship, DVec3::X * 1e-12);
            }
        };
    let game =
        sync_test(4, 30, |app| _ = app.add_systems(Tick, push_once.before(TickSystems::Input)));
    assert_eq!(log(&game).mismatch, Some(20));
}

#[test]
fn the_sync_test_fails_on_a_score_that_is_not_rolled_back() {
    let count = |mut runs: Local<u32>, mut players: ResMut<Players>| {
        *runs += 1;
        players.0[0].score = *runs;
    };
    let game = sync_test(4, 30, |app| _ = app.add_systems(Tick, count.before(TickSystems::Input)));
    assert!(log(&game).mismatch.is_some());
}

/// A link in memory. A message arrives after the receiver has asked this many times.
struct Wire {
    outgoing: Arc<Mutex<VecDeque<(u32, ggrs::Message)>>>,
    incoming: Arc<Mutex<VecDeque<(u32, ggrs::Message)>>>,
}

const DELAY: u32 = 8;
/// Only a label: nothing is sent to it.
const PEER: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(std::net::Ipv4Addr::LOCALHOST), 0);

impl NonBlockingSocket<SocketAddr> for Wire {
    fn send_to(&mut self, message: &ggrs::Message, _: &SocketAddr) {
        self.outgoing.lock().unwrap().push_back((DELAY, message.clone()));
    }

    fn receive_all_messages(&mut self) -> Vec<(SocketAddr, ggrs::Message)> {
        let mut queue = self.incoming.lock().unwrap();
        queue.iter_mut().for_each(|(wait, _)| *wait -= 1);
        core::iter::from_fn(|| queue.pop_front_if(|(wait, _)| *wait == 0))
            .map(|(_, message)| (PEER, message))
            .collect()
    }
}

#[test]
fn two_peers_that_guess_wrong_end_with_the_same_bits() {
    let queues: [Arc<Mutex<_>>; 2] = default();
    let mut peers = [0, 1].map(|own| {
        let wire = Wire { outgoing: queues[own].clone(), incoming: queues[1 - own].clone() };
        let session = (SessionBuilder::<Config>::new()
            .with_disconnect_timeout(Duration::from_secs(600)))
        .add_player(PlayerType::Local, own)
        .and_then(|builder| builder.add_player(PlayerType::Remote(PEER), 1 - own))
        .and_then(|builder| builder.start_p2p_session(wire));
        start(Session::P2P(session.unwrap()), |_| {})
    });
    for _ in 0..260 {
        peers.iter_mut().for_each(|peer| peer.frame(FRAME));
    }
    assert!(peers.iter_mut().all(|peer| peer.clock().tick() > 130));
    let [first, second] = peers.each_ref().map(log);
    assert!(first.corrections > 0 && second.corrections > 0);
    assert!(first.sums.range(..120).eq(second.sums.range(..120)));
}

#[test]
fn a_trail_outlasts_a_rollback_that_corrects_the_path() {
    let mut game = Game::new(Units::Km);
    game.clock().set_driver(bevy_orrery::clock::Driver::Game);
    game.set_warp(3000.0);
    let (_, ship) = game.earth_and_ship();
    game.world_mut().entity_mut(ship).insert(Trail::default());
    let run = |game: &mut Game, ticks| {
        (0..ticks).for_each(|_| run_tick(game.world_mut()));
        game.frame(FRAME);
        game.get::<Trail>(ship).points().len()
    };
    run(&mut game, 1);
    let length = run(&mut game, 30);
    let snapshot = Snapshot::capture(game.world_mut()).unwrap();
    run(&mut game, 3);
    snapshot.roll_back(game.world_mut()).unwrap();
    game.gravity().impulse(ship, DVec3::X * 0.01);
    assert!(length > 10 && run(&mut game, 4) > length);

    snapshot.restore(game.world_mut()).unwrap();
    assert_eq!(run(&mut game, 1), 1);
    assert!(!game.clock().is_rerun());
}

#[test]
fn ggrs_takes_its_frame_rate_from_the_clocks_step() {
    let mut game = start(netcode::sync_test(2).unwrap(), |app| {
        app.world_mut().resource_mut::<Clock>().set_step(Duration::from_millis(40)).unwrap();
    });
    (0..60).for_each(|_| game.frame(FRAME));
    assert!((24..=25).contains(&game.clock().tick()), "{} ticks in a second", game.clock().tick());
}

/// The player, the port and the peer's port of a process that is one side of a duel.
const SIDE: &str = "ORRERY_DUEL_SIDE";
/// The ticks whose checksums are compared. A peer guesses at most 8 ticks ahead.
const COMPARED: u64 = 200;

/// Plays one side, and prints the checksums of its first ticks once those are confirmed.
fn play_side(side: &str) {
    let [own, port, peer] = Vec::from_iter(side.split(' ').flat_map(str::parse::<u16>))[..] else {
        panic!("{side}")
    };
    let session = netcode::over_udp(own.into(), port, (Ipv4Addr::LOCALHOST, peer).into(), FRAME);
    let (mut game, started) = (start(session.unwrap(), |_| {}), Instant::now());
    // The other side may still need this one's input.
    let mut extra_frames = 0..100;
    while game.clock().tick() < COMPARED + 20 || extra_frames.next().is_some() {
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "stuck at tick {}",
            game.clock().tick()
        );
        game.frame(FRAME);
        std::thread::sleep(Duration::from_millis(2));
    }
    let sums = Vec::from_iter(log(&game).sums.range(..COMPARED).map(|sum| format!("{:x}", sum.1)));
    println!("\nchecksums {}", sums.join(" "));
}

#[test]
fn two_processes_play_over_udp_and_end_with_the_same_checksums() {
    if let Ok(side) = env::var(SIDE) {
        return play_side(&side);
    }
    let free = [(); 2].map(|()| UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let ports = free.map(|socket| socket.local_addr().unwrap().port());
    let sides = [0, 1].map(|own| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["two_processes_play_over_udp", "--nocapture"]).stdout(Stdio::piped());
        command.env(SIDE, format!("{own} {} {}", ports[own], ports[1 - own])).spawn().unwrap()
    });
    let [first, second] = sides.map(|side| side.wait_with_output().unwrap()).map(|output| {
        let text = String::from_utf8(output.stdout).unwrap();
        let sums = text.lines().find_map(|line| line.strip_prefix("checksums "));
        Vec::from_iter(sums.expect(&text).split(' ').map(String::from))
    });
    assert_eq!(first, second);
    assert_eq!(BTreeSet::from_iter(first).len() as u64, COMPARED);
}
