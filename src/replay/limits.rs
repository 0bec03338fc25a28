//! What a file from a stranger may ask for. `docs/replay-format.md` lists the same figures.

use super::ReplayError;
use crate::engine::{State, restore_cost};

const MIB: u64 = 1 << 20;

/// A text, or what follows the last whole block of a file.
pub const UNCHECKED_BYTES: u64 = 1024 * MIB;
/// Bodies, or recorded entities, in a snapshot that is restored.
pub const BODIES: u64 = 1_000_000;
/// Forces on all bodies, recorded values of all types, or the items of a list, in a snapshot. Two
/// stored bytes of these take up to 100 in memory.
pub const SMALL_VALUES: u64 = 4_000_000;
/// A snapshot's settings and the events of its instant, which is room for one of each body.
pub const HEAD_BYTES: u64 = 4 * MIB;
/// Attracting bodies times all bodies, which is what restoring a snapshot costs. A leapfrog's
/// sums count for as many pairs as take the same time.
pub const PAIRS: u64 = 4_000_000;
pub const TICKS_BETWEEN_SNAPSHOTS: u64 = 10_000;
/// A playback passes all of a tick's snapshots in one frame. Each stop and each take-over during a
/// pause adds one.
pub const SNAPSHOTS_AT_ONE_TICK: u64 = 32;
/// Pairs of bodies computed in one tick: about a second of work.
pub const WORK_PER_TICK: u64 = 10_000_000;

pub fn check(value: u64, limit: u64, what: &'static str) -> Result<(), ReplayError> {
    (value <= limit).then_some(()).ok_or(ReplayError::OverLimit { what, limit })
}

/// Whether a file is held to the limits. Writing enforces none of them, so trust lifts them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    Stranger,
    Trusted,
}

impl Trust {
    pub fn limit(self, limit: u64) -> u64 {
        if self == Self::Trusted { u64::MAX } else { limit }
    }

    pub fn check(self, value: u64, limit: u64, what: &'static str) -> Result<(), ReplayError> {
        check(value, self.limit(limit), what)
    }
}

pub fn check_size(bytes: usize) -> Result<(), ReplayError> {
    check(bytes as u64, UNCHECKED_BYTES, "bytes in a text")
}

pub fn check_count(count: usize) -> Result<(), ReplayError> {
    check(count as u64, BODIES, "bodies or recorded entities")
}

pub fn check_bodies(engine: &State) -> Result<(), ReplayError> {
    check_count(engine.all_properties().len())?;
    check(restore_cost(engine), PAIRS, "massive bodies times all bodies")
}

pub fn work(trust: Trust) -> Option<u64> {
    (trust == Trust::Stranger).then_some(WORK_PER_TICK)
}

pub fn check_work(overworked: bool) -> Result<(), ReplayError> {
    check(
        if overworked { u64::MAX } else { 0 },
        WORK_PER_TICK,
        "pairs of bodies computed in a tick",
    )
}

/// The memory that reading a file may still take.
pub struct Allowance {
    used: u64,
    limit: u64,
    trust: Trust,
}

impl Allowance {
    /// A real recording takes up to about 100 times its size on disk, and a large one, which is
    /// mostly floats, about twice. A file that is made to exhaust memory takes 1,000 times and more.
    pub fn for_file(bytes: u64, trust: Trust) -> Self {
        let [small, large] = [(32 * MIB, 256), (2048 * MIB, 4)]
            .map(|(base, factor)| bytes.saturating_mul(factor).saturating_add(base));
        Self { used: 0, limit: trust.limit(small.min(large)), trust }
    }

    /// The bytes that a block or a code of this size may decompress to.
    pub fn for_block(&self, compressed: usize) -> u64 {
        self.trust
            .limit((128 * MIB).max(16 * compressed as u64))
            .min(self.limit.saturating_sub(self.used))
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), ReplayError> {
        self.used = self.used.saturating_add(bytes);
        check(self.used, self.limit, "bytes of memory for a file of this size")
    }
}
