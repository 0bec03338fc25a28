//! Finding where a playback has left its recording.

use core::fmt;

use super::format::{Difference, GameState, Key};
use super::game::place_of;
use super::snapshot_data::SnapshotData;
use crate::engine::{BodyId, Engine, ForceLibrary};
use crate::gravity::RunState;
use crate::text::quoted;

/// A playback did not match a snapshot of its recording.
///
/// Gravity drifts only if the recording comes from a release with other arithmetic. Game logic
/// drifts if it is not a function of its recorded state and inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    tick: u64,
    subject: String,
    body: Option<BodyId>,
    distance: Option<f64>,
    corrected: bool,
    in_game_state: bool,
}

impl Drift {
    /// The tick of the snapshot. The cause lies in the interval before it.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// The first thing that differs, in words.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// The body that it belongs to, if any.
    pub fn body(&self) -> Option<BodyId> {
        self.body
    }

    /// How far off it is, if it has a place.
    pub fn distance(&self) -> Option<f64> {
        self.distance
    }

    /// Whether the playback was put back on course, which a short code cannot do.
    pub fn corrected(&self) -> bool {
        self.corrected
    }

    /// Whether it is in recorded entities or registered types alone, while the clock and the
    /// bodies match. That is to be expected where a recording plays without its game's logic.
    pub fn in_game_state(&self) -> bool {
        self.in_game_state
    }

    fn new(tick: u64, subject: impl Into<String>) -> Self {
        let subject = subject.into();
        Self { tick, subject, body: None, distance: None, corrected: true, in_game_state: false }
    }

    fn in_game(tick: u64, subject: impl Into<String>) -> Self {
        Self { in_game_state: true, ..Self::new(tick, subject) }
    }

    pub(super) fn of_run_checksum(tick: u64) -> Self {
        Self { corrected: false, ..Self::new(tick, "the state of the bodies") }
    }

    pub(super) fn of_game_checksum(tick: u64) -> Self {
        Self { corrected: false, ..Self::in_game(tick, "the game's own state") }
    }

    /// The first difference between two runs that are known to differ.
    pub(super) fn of_run(
        tick: u64,
        own: &RunState,
        stored: &RunState,
        forces: &ForceLibrary,
    ) -> Self {
        let Difference { subject, body } = Difference::between(own, stored);
        let place = |run: &RunState| {
            let (id, engine) = (body?, Engine::from_state(run.engine.clone(), forces).ok()?);
            Some(engine.view().body(id)?.absolute().position)
        };
        let distance = place(own).zip(place(stored)).map(|(a, b)| a.offset_from(b).length());
        Self { body, distance, ..Self::new(tick, subject) }
    }

    /// The first difference in the game's state, among the types that both have at one version.
    pub(super) fn of_game(tick: u64, own: &GameState, stored: &SnapshotData) -> Option<Self> {
        let GameState { entities, tables } = &stored.game;
        if own.entities != *entities {
            return Some(Self::in_game(tick, "the set of recorded entities"));
        }
        let mut found = tables.iter().filter_map(|table| {
            let twin = own
                .tables
                .iter()
                .find(|own| (&own.name, own.version) == (&table.name, table.version))?;
            let at = (0..table.rows.len().max(twin.rows.len()))
                .find(|&at| table.rows.get(at) != twin.rows.get(at))?;
            let rows = [table.rows.get(at), twin.rows.get(at)];
            let key = rows.iter().flatten().map(|row| row.key).min()?;
            let [a, b] = rows.map(|row| place_of(table, row.filter(|row| row.key == key)?));
            let (name, distance) = (&table.name, a.zip(b).map(|(a, b)| a.distance(b)));
            let (owner, body) = match key {
                Key::Resource => ("the game".into(), None),
                Key::Body(id) => (
                    stored
                        .run
                        .engine
                        .all_properties()
                        .find(|it| it.id == id)
                        .map_or(id.to_string(), |it| it.label()),
                    Some(id),
                ),
                Key::Other(number) => match entities.name(number) {
                    Some("") | None => (format!("recorded entity {number}"), None),
                    Some(name) => (quoted(name), None),
                },
            };
            Some(Self { body, distance, ..Self::in_game(tick, format!("{name:?} of {owner}")) })
        });
        // A difference with a distance says the most.
        found.clone().find(|drift| drift.distance.is_some()).or_else(|| found.next())
    }
}

impl fmt::Display for Drift {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at tick {}, {} differs from the recording", self.tick, self.subject)?;
        // A body can be in its place and yet differ, as in the step that it has planned.
        match self.distance.filter(|&distance| distance != 0.0) {
            Some(distance) => write!(f, " by {distance:.3e} length units"),
            None => Ok(()),
        }
    }
}
