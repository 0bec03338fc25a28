//! Snapshots, playback, files and ghosts, on a small game with its own state and inputs.

pub mod files;
pub mod format;
mod format_kinds;
mod game_state;
mod ghosts;
mod lost_data;
mod own_types;
mod playback;
mod requests;
mod saves;
mod work;

use std::collections::BTreeMap;

use bevy::{ecs::entity::MapEntities, math::DVec3, prelude::*};
use bevy_orrery::{prelude::*, replay::Schema};
use serde::{Deserialize, Serialize};

use crate::game::Game;

#[derive(Clone, Serialize, Deserialize)]
enum Order {
    Push(DVec3),
    Launch,
    Scuttle,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Fuel(f64);

/// The probes in flight, oldest first.
#[derive(Resource, Clone, Default, Serialize, Deserialize, MapEntities)]
struct Probes(#[entities] Vec<Entity>);

/// What game logic saw in each tick.
#[derive(Resource, Default)]
struct Log(BTreeMap<u64, (u64, WorldTime, usize, u64)>);

fn obey(
    orders: Res<TickInput<Order>>,
    mut gravity: ResMut<OrbitalGravity>,
    mut probes: ResMut<Probes>,
    mut fuel: Query<&mut Fuel>,
    mut commands: Commands,
) {
    let Some(ship) = gravity.find("Ship").map(|ship| ship.entity()) else { return };
    for order in orders.iter() {
        match *order {
            Order::Push(dv) => {
                gravity.impulse(ship, dv);
                fuel.get_mut(ship).unwrap().0 -= dv.length();
            }
            Order::Launch => {
                let start = Orbit::from_state(DVec3::Z, DVec3::X * 0.1).around(ship);
                probes.0.push(
                    commands.spawn((Name::new("Probe"), Body::craft(), start, Fuel(1.0))).id(),
                );
            }
            Order::Scuttle => commands.entity(probes.0.remove(0)).despawn(),
        }
    }
}

fn log(clock: Res<Clock>, gravity: Res<OrbitalGravity>, fuel: Query<&Fuel>, mut log: ResMut<Log>) {
    let least = fuel.iter().map(|fuel| fuel.0).fold(f64::INFINITY, f64::min);
    let seen = (gravity.checksum(), clock.world_time(), fuel.iter().len(), least.to_bits());
    log.0.insert(clock.tick(), seen);
}

/// The game with nothing in it.
fn empty_game() -> Game {
    Game::with(Units::Km, |app| {
        app.name_game("Probes", "1.0")
            .record_input::<Order>("order")
            .record_component::<Fuel>("fuel")
            .record_resource::<Probes>(Schema::new("probes").with_entities())
            .init_resource::<Probes>()
            .init_resource::<Log>()
            .add_systems(Tick, (obey.in_set(TickSystems::Input), log.in_set(TickSystems::React)));
    })
}

fn new_game() -> Game {
    let mut game = empty_game();
    let (earth, ship) = game.earth_and_ship();
    game.world_mut().entity_mut(ship).insert((Fuel(100.0), Spin(DVec3::new(0.01, 0.0, 0.02))));
    game.spawn((
        Name::new("Moon"),
        Body::massive_gm(4902.8),
        Orbit::circular(384_400.0).around(earth),
    ));
    game.set_warp(3000.0);
    game
}

impl Game {
    #[track_caller]
    fn replay(&mut self, command: ReplayCommand) {
        command.run(self.world_mut()).unwrap();
    }

    fn record(&mut self) {
        self.replay(ReplayCommand::Record(RecordOptions::default()));
    }

    fn stop(&mut self) -> Recording {
        self.replay(ReplayCommand::Stop);
        self.world().resource::<Replay>().recording().unwrap().clone()
    }

    fn ticks(&mut self, count: u64) {
        (0..count).for_each(|_| bevy_orrery::clock::run_tick(self.world_mut()));
    }

    fn order(&mut self, order: Order) {
        self.world_mut().resource_mut::<TickInput<Order>>().send(order);
    }

    fn snapshot(&mut self) -> Snapshot {
        Snapshot::capture(self.world_mut()).unwrap()
    }

    fn take_log(&mut self) -> BTreeMap<u64, (u64, WorldTime, usize, u64)> {
        core::mem::take(&mut self.world_mut().resource_mut::<Log>().0)
    }

    fn play_out(&mut self, recording: Recording) {
        self.replay(ReplayCommand::Play(recording));
        while !self.clock().is_paused() {
            self.frame(crate::game::STEP * 3);
        }
    }

    fn first_drift(&self) -> Option<String> {
        self.world().resource::<Replay>().first_drift().map(ToString::to_string)
    }

    /// Plays 1,000 ticks with every kind of input, from ticks and from frames.
    fn fly_mission(&mut self) {
        for frame in 0..1000 {
            match frame {
                40 | 310 | 311 | 650 => self.order(Order::Launch),
                299 | 700 => self.order(Order::Scuttle),
                100 | 600 => self.order(Order::Push(DVec3::new(0.0, 0.05, 0.1))),
                200 => self.set_warp(20_000.0),
                300 | 450 => {
                    self.clock().pause();
                    self.frames(5);
                    let moon = self.gravity().find("Moon").unwrap().entity();
                    self.world_mut().get_mut::<WorldVelocity>(moon).unwrap().z += 0.01;
                    self.frames(5);
                    self.clock().resume();
                }
                500 => self.clock().set_time_scale(TimeScale::PerOrbit(2.0)).unwrap(),
                800 => _ = self.spawn((Body::massive(1e20), WorldPosition(DVec3::splat(1e5)))),
                900 => {
                    let soon = self.clock().world_time() + WorldTime::from_secs(0.5);
                    self.clock().pause_at(soon);
                }
                901 => self.clock().resume(),
                _ => {}
            }
            self.frames(1);
        }
    }
}

/// A recording of the mission, and the game that flew it.
pub fn mission() -> (Recording, Game) {
    let mut game = new_game();
    game.record();
    game.fly_mission();
    (game.stop(), game)
}

/// A force of the game's own: a steady acceleration.
#[derive(Serialize, Deserialize)]
struct Wind(DVec3);

impl Force for Wind {
    const NAME: &str = "wind";

    fn acceleration(&self, _: &ForceInput) -> DVec3 {
        self.0
    }
}

fn windy_game() -> Game {
    Game::with(Units::Km, |app| _ = app.add_force::<Wind>())
}

/// 400 ticks of a second each, in which a kite at rest is blown at 2 km/s² from the 100th on.
pub fn kite_flight() -> (Recording, Game) {
    let mut game = windy_game();
    let kite = game.spawn((Name::new("Kite"), Body::craft().with_mass(1.0)));
    game.clock().set_step(core::time::Duration::from_millis(20)).unwrap();
    game.set_warp(50.0);
    game.record();
    game.ticks(100);
    game.gravity().set_force(kite, &Wind(DVec3::X * 2.0));
    game.ticks(300);
    (game.stop(), game)
}
