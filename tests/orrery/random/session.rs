//! A game with laws and a force of its own, which is played a turn at a time.

use core::{mem::take, time::Duration};

use bevy::{ecs::schedule::SingleThreadedExecutor, prelude::*};
use bevy_orrery::prelude::*;
use serde::{Deserialize, Serialize};

use super::edits::Push;
use super::seeds::{Outcome, require};
use crate::game::Game;

pub const LAWS: [&str; 3] = ["boost", "count", "rebound"];

/// What a player does between ticks.
#[derive(Clone, Debug)]
pub enum Action {
    Edit(Edit),
    Switch(&'static str, bool),
    /// A frame with no tick, which applies the edits so far. Among the edits of one frame the
    /// world's settings go first, so both runs of a game must divide them alike.
    Flush,
}

/// The inputs of one tick.
#[derive(Clone, Debug, Default)]
pub struct Turn {
    pub before: Vec<Action>,
    /// The edits from `TickSystems::Input` and from `TickSystems::React`.
    pub inside: [Vec<Edit>; 2],
}

/// An event without its entities, which a load may change. The state is given by its bits.
type Line = (WorldTime, EventKind, BodyId, Option<BodyId>, [[u64; 3]; 2]);

/// What game logic saw in `TickSystems::React`.
#[derive(Clone, Debug)]
pub struct Sight {
    pub tick: u64,
    pub time: WorldTime,
    pub events: Vec<Line>,
    checksum: u64,
    law_runs: u64,
}

impl Sight {
    /// Fails with the first difference. `runs` names this run and the other.
    pub fn compare(&self, other: &Self, runs: &str) -> Outcome {
        let differ = |what: &str, own: &dyn core::fmt::Debug, other: &dyn core::fmt::Debug| {
            format!("{runs} differ in the {what} of tick {}: {own:?} and {other:?}", self.tick)
        };
        require(self.tick == other.tick, || differ("number", &self.tick, &other.tick))?;
        require(self.time == other.time, || differ("end", &self.time, &other.time))?;
        require(self.law_runs == other.law_runs, || {
            differ("laws", &self.law_runs, &other.law_runs)
        })?;
        require(self.events == other.events, || {
            let same = self.events.iter().zip(&other.events).take_while(|(a, b)| a == b).count();
            let [own, other] = [self, other].map(|sight| {
                (sight.events.len(), sight.events.get(same).map(|it| (it.0, it.1, it.2, it.3)))
            });
            differ("events (their count, and the first to differ)", &own, &other)
        })?;
        require(self.checksum == other.checksum, || {
            differ("checksum", &self.checksum, &other.checksum)
        })
    }
}

#[derive(Resource, Default)]
struct Desk {
    inside: [Vec<Edit>; 2],
    sights: Vec<Sight>,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct LawRuns(u64);

fn send<const PART: usize>(mut desk: ResMut<Desk>, mut gravity: ResMut<OrbitalGravity>) {
    desk.inside[PART].drain(..).for_each(|edit| gravity.send(edit));
}

fn look(
    mut events: MessageReader<OrbitEvent>,
    (clock, gravity, runs): (Res<Clock>, Res<OrbitalGravity>, Res<LawRuns>),
    mut desk: ResMut<Desk>,
) {
    let line = |event: &OrbitEvent| {
        let state = [event.state().position, event.state().velocity];
        let bits = state.map(|vector| vector.to_array().map(f64::to_bits));
        (event.time(), event.kind(), event.body(), event.other(), bits)
    };
    desk.sights.push(Sight {
        tick: clock.tick(),
        time: gravity.time(),
        events: events.read().map(line).collect(),
        checksum: gravity.checksum(),
        law_runs: runs.0,
    });
}

fn boost(mut gravity: ResMut<OrbitalGravity>, mut runs: ResMut<LawRuns>) {
    runs.0 += 1;
    let craft = gravity.bodies().find(|body| body.motion() == Motion::Craft).map(|body| body.id());
    if let Some(craft) = craft {
        gravity.send(Edit::Impulse(craft, Aim::Orbital([1e-3, 0.0, 0.0].into())));
    }
}

#[derive(Deref, DerefMut)]
pub struct Session(Game);

impl Session {
    pub fn new() -> Self {
        let count = |step: u64| move |mut runs: ResMut<LawRuns>| runs.0 += step;
        Self(Game::with(Units::Si, |app| {
            let laws = [
                Law::new(LAWS[0], Every::WorldSeconds(170.0), boost).switched_off(),
                Law::new(LAWS[1], Every::Ticks(3), count(1000)),
                Law::new(LAWS[2], Every::Event(EventKind::Impact), count(1_000_000)),
            ];
            for law in laws {
                app.add_law(law.adds_to::<LawRuns>());
            }
            app.add_force::<Push>()
                .init_resource::<Desk>()
                .init_resource::<LawRuns>()
                .record_resource::<LawRuns>("law runs")
                .add_systems(Tick, send::<0>.in_set(TickSystems::Input))
                .add_systems(Tick, (look, send::<1>).chain().in_set(TickSystems::React));
            // Handing so few systems to other threads costs more than running them.
            for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
                schedule.set_executor(SingleThreadedExecutor::new());
            }
        }))
    }

    pub fn gravity(&self) -> &OrbitalGravity {
        self.world().resource()
    }

    pub fn act(&mut self, action: &Action) {
        match action {
            Action::Edit(edit) => self.0.gravity().send(edit.clone()),
            Action::Flush => self.frame(Duration::ZERO),
            Action::Switch(law, on) => {
                self.world_mut().resource_mut::<Laws>().switch(law, *on).unwrap()
            }
        }
    }

    /// Hands the next tick the edits that it is to make.
    pub fn brief(&mut self, turn: &Turn) {
        self.world_mut().resource_mut::<Desk>().inside = turn.inside.clone();
    }

    /// What the ticks since the last call saw.
    pub fn sights(&mut self) -> Vec<Sight> {
        take(&mut self.world_mut().resource_mut::<Desk>().sights)
    }
}
