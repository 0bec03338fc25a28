//! Playing a recording in the world.

use std::sync::Arc;

use bevy::prelude::*;

use super::budget::Budget;
use super::format::{Checksums, Inputs, Keyframe, Packed};
use super::game::{Registry, match_events};
use super::snapshot_data::SnapshotData;
use super::{Drift, Recording, ReplayError, limits};
use crate::clock::Clock;
use crate::encoding::Encoding;
use crate::engine::{Work, restore_cost};
use crate::gravity::{self, Journal, OrbitalGravity};

pub(super) struct Player {
    pub recording: Recording,
    /// The index of the last keyframe passed.
    index: usize,
    /// The tick that a seek is running to.
    pub target: Option<u64>,
    pub budget: Budget,
}

impl Player {
    /// Checks a recording. The result puts the world at the last snapshot at or before `tick`.
    pub fn prepare(
        world: &World,
        recording: Recording,
        tick: u64,
    ) -> Result<impl FnOnce(&mut World) -> Self + use<>, ReplayError> {
        let index = recording.start_for(tick);
        let restore = recording.unpack(index)?.prepare(world, recording.trust)?;
        Ok(move |world: &mut World| {
            restore(world);
            let player = Self { budget: recording.budget(), recording, index, target: None };
            player.cue(world);
            player
        })
    }

    /// Checks that the game has the forces that a recording needs, and can read each of its inputs.
    pub fn check_inputs(world: &World, recording: &Recording) -> Result<(), ReplayError> {
        recording.check_forces(world.resource::<gravity::Forces>())?;
        let registry = world.resource::<Registry>();
        let mut inputs = recording.intervals().iter().flat_map(|interval| &interval.inputs.game);
        inputs.try_for_each(|input| registry.check_input(input))
    }

    /// Whether running on from the present is the quickest way to a tick.
    pub fn can_run_to(&self, world: &World, tick: u64) -> bool {
        world.resource::<Clock>().tick() <= tick && self.recording.start_for(tick) <= self.index
    }

    /// Hands the gravity plugin the journal up to the next keyframe.
    fn cue(&self, world: &mut World) {
        let rate = world.resource::<Clock>().state.rate;
        let mut gravity = world.resource_mut::<OrbitalGravity>();
        gravity.journal = Journal::Playing { entries: self.recording.script(self.index), rate };
        gravity.engine.work = Work::limited(limits::work(self.recording.trust));
        self.hold_clock(world);
        if let Some(next) = self.recording.intervals().get(self.index + 1) {
            world.insert_resource(next.encoding());
        }
    }

    /// Keeps the clock from running past the end, or past the target of a seek.
    pub fn hold_clock(&self, world: &mut World) {
        world.resource_mut::<Clock>().script_end =
            Some(self.target.unwrap_or(self.recording.last_tick()));
    }

    /// Gives the world back to the game.
    pub fn release(world: &mut World) {
        world.resource_mut::<Clock>().script_end = None;
        world.insert_resource(Encoding::Described);
        let mut gravity = world.resource_mut::<OrbitalGravity>();
        gravity.journal = Journal::Off;
        gravity.engine.work = Work::limited(None);
    }

    pub fn deliver_inputs(&self, world: &mut World) {
        let tick = world.resource::<Clock>().tick().saturating_add(1);
        let all = self
            .recording
            .intervals()
            .get(self.index + 1)
            .map_or(&[][..], |next| &next.inputs.game);
        let due = &all[all.partition_point(|input| input.tick < tick)..];
        Registry::deliver_inputs(world, &due[..due.partition_point(|input| input.tick == tick)]);
    }

    /// Compares the world with each keyframe of the tick just run, and reports any drift.
    pub fn arrive(
        &mut self,
        world: &mut World,
        report: fn(&mut World, Drift),
    ) -> Result<(), ReplayError> {
        let tick = world.resource::<Clock>().tick();
        self.budget.charge_tick(&mut world.resource_mut::<OrbitalGravity>().engine)?;
        while self.recording.intervals().get(self.index + 1).is_some_and(|next| next.tick <= tick) {
            gravity::apply_edits_before_tick(world);
            self.index += 1;
            if let Some(drift) = self.compare(world, tick)? {
                report(world, drift);
            }
            self.cue(world);
        }
        Ok(())
    }

    /// A snapshot of the world in the encoding of the keyframe just reached.
    fn capture(&self, world: &mut World) -> Result<(SnapshotData, Packed), ReplayError> {
        let intervals = self.recording.intervals();
        let (previous, interval) = (intervals[self.index - 1].whole(), &intervals[self.index]);
        let mut capture = |encoding| {
            let own = SnapshotData::capture(world, encoding)?;
            let packed = own.pack(previous);
            Ok::<_, ReplayError>((own, packed))
        };
        let found = capture(interval.encoding())?;
        // A short code does not say where a branch has left a recording of format version 1.
        if let Keyframe::Checksums(stored, _) = interval.keyframe
            && found.1.checksums() != stored
            && let Ok(bare) = capture(Encoding::Bare)
            && bare.1.checksums() == stored
        {
            return Ok(bare);
        }
        Ok(found)
    }

    /// Measures the world against the keyframe just reached, and corrects it if it can.
    fn compare(&mut self, world: &mut World, tick: u64) -> Result<Option<Drift>, ReplayError> {
        let (own, packed) = self.capture(world)?;
        self.budget.charge_comparison(packed.memory_after(None))?;
        let interval = &self.recording.intervals()[self.index];
        let stored = match &interval.keyframe {
            Keyframe::Whole(stored) if *stored == packed => return Ok(None),
            Keyframe::Whole(stored) => stored,
            Keyframe::Checksums(stored, _) => {
                let mut sums = packed.checksums();
                if sums.run != stored.run {
                    return Ok(Some(Drift::of_run_checksum(tick)));
                }
                if sums.types != stored.types {
                    sums = self.checksums_with_first_types(own)?;
                }
                // A checksum over types that this game lacks, or has changed, says nothing.
                if sums.types == stored.types && sums.game != stored.game {
                    return Ok(Some(Drift::of_game_checksum(tick)));
                }
                // This is the snapshot that the code left out, and it makes seeking quick.
                Arc::make_mut(&mut self.recording.timeline.intervals[self.index]).keyframe =
                    Keyframe::Whole(packed);
                return Ok(None);
            }
        };
        let run_differs = !stored.has_same_run(&packed);
        let stored = self.recording.unpack(self.index)?;
        match_events(world, &stored.game);
        if run_differs {
            self.budget.charge(restore_cost(&stored.run.engine))?;
            let restore = stored.prepare(world, self.recording.trust)?;
            let drift =
                Drift::of_run(tick, &own.run, &stored.run, world.resource::<gravity::Forces>());
            restore(world);
            return Ok(Some(drift));
        }
        stored.check_limits(self.recording.trust)?;
        let appeared = stored.game.decode(world.resource::<Registry>())?(world);
        gravity::announce(world, appeared);
        Ok(Drift::of_game(tick, &own.game, &stored))
    }

    /// The checksums of a snapshot, without the types that the recording did not start with.
    fn checksums_with_first_types(&self, mut own: SnapshotData) -> Result<Checksums, ReplayError> {
        let types = self.recording.packed(0)?.types()?;
        own.game.tables.retain(|table| types.iter().any(|(name, _)| *name == table.name));
        Ok(own.pack(None).checksums())
    }

    /// The recording up to the last keyframe passed, and the inputs played since.
    pub fn past(&self, world: &World) -> (Recording, Inputs) {
        let tick = world.resource::<Clock>().tick();
        let mut since = Inputs::default();
        if let Some(next) = self.recording.intervals().get(self.index + 1) {
            since = next.inputs.clone();
            since.entries.retain(|entry| entry.tick <= tick);
            since.game.retain(|input| input.tick <= tick);
        }
        let mut recording = self.recording.clone();
        recording.timeline.intervals.truncate(self.index + 1);
        (recording, since)
    }
}
