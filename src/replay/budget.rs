//! The work that playing a stranger's file may take in all. `docs/replay-format.md` lists the figures.

use super::{ReplayError, limits};
use crate::engine::Engine;

/// What any file may take: about three seconds.
const WORK_OF_ANY_FILE: u64 = 30_000_000;
/// An honest recording grows with its work. By estimate, a thousand massive bodies that fill every
/// frame take 600 for each byte.
const WORK_PER_BYTE: u64 = 2_500;
/// Twice what the governor leaves a live tick on an ordinary machine.
const WORK_OF_A_FULL_TICK: u64 = 300_000;
/// Work past a full tick counts this many times, since a live game all but never does any.
const WEIGHT_OF_EXCESS: u64 = 4;
/// What a step costs beside its pairs, such as the search for events. With few bodies that is most
/// of it: a step of the solar system takes 7 µs.
const WORK_OF_A_STEP: u64 = 60;
/// Following the distance of a pair through a step reads both paths dozens of times.
const WORK_OF_A_CLOSE_LOOK: u64 = 60;
const WORK_OF_AN_IDLE_TICK: u64 = 30;
/// The bodies that a tick passes over, and the bytes that a comparison does, in one unit of work.
const BODIES_PER_UNIT: u64 = 16;
const BYTES_PER_UNIT: u64 = 64;
/// The ticks of each frame that are free, up to a full tick each. A playback that is watched at
/// the pace of a game holds nothing up, however long it lasts.
const FREE_TICKS_PER_FRAME: u32 = 16;

pub(super) fn for_file(bytes: u64) -> u64 {
    WORK_OF_ANY_FILE.saturating_add(bytes.saturating_mul(WORK_PER_BYTE))
}

/// The work of one pass through a recording.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    spent: u64,
    limit: u64,
    free_ticks: u32,
    /// The work of the engine's steps and close looks after the last tick.
    stepping: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { spent: 0, limit, free_ticks: 0, stepping: 0 }
    }

    pub fn begin_frame(&mut self) {
        self.free_ticks = FREE_TICKS_PER_FRAME;
    }

    /// Charges the tick just run, and has the engine count from zero again.
    pub fn charge_tick(&mut self, engine: &mut Engine) -> Result<(), ReplayError> {
        let done = engine.work.done();
        limits::check_work(engine.work.renew())?;
        // An engine that was restored counts its steps from zero.
        let total = WORK_OF_A_STEP * engine.steps() + WORK_OF_A_CLOSE_LOOK * engine.close_looks();
        let stepping = total.checked_sub(self.stepping).unwrap_or(total);
        self.stepping = total;
        let bodies = engine.view().bodies().len() as u64;
        let overhead = WORK_OF_AN_IDLE_TICK + stepping + bodies / BODIES_PER_UNIT;
        let ordinary =
            if self.free_ticks > 0 { 0 } else { overhead + done.min(WORK_OF_A_FULL_TICK) };
        self.free_ticks = self.free_ticks.saturating_sub(1);
        self.charge(ordinary + WEIGHT_OF_EXCESS * done.saturating_sub(WORK_OF_A_FULL_TICK))
    }

    /// Charges comparing the world with a snapshot of this size.
    pub fn charge_comparison(&mut self, bytes: usize) -> Result<(), ReplayError> {
        self.charge(bytes as u64 / BYTES_PER_UNIT)
    }

    pub fn charge(&mut self, work: u64) -> Result<(), ReplayError> {
        self.spent = self.spent.saturating_add(work);
        limits::check(self.spent, self.limit, "pairs of bodies computed for this file")
    }
}
