//! Playing the bodies of a recording with no ECS, for ghosts and for verifying.

use super::budget::Budget;
use super::format::{GameState, Keyframe, Packed};
use super::{Drift, Recording, ReplayError, limits};
use crate::clock::ClockState;
use crate::engine::{Engine, ForceLibrary, Work, restore_cost};
use crate::gravity::{Input, Journal, Phase, RunState};
use crate::units::WorldTime;

pub(super) struct Runner {
    pub recording: Recording,
    pub clock: ClockState,
    pub engine: Engine,
    /// The engine's work in the last tick.
    pub work: u64,
    pub budget: Budget,
    journal: Journal,
    /// The index of the last keyframe passed.
    index: usize,
}

impl Runner {
    /// A runner at the keyframe with this index, which must be whole.
    pub fn new(
        recording: Recording,
        index: usize,
        forces: &ForceLibrary,
    ) -> Result<Self, ReplayError> {
        let data = recording.unpack(index)?;
        data.check_limits(recording.trust)?;
        let (clock, mut engine) = data.run.start(forces)?;
        engine.work = Work::limited(limits::work(recording.trust));
        let journal = Journal::Playing { entries: recording.script(index), rate: clock.rate };
        Ok(Self { budget: recording.budget(), recording, clock, engine, work: 0, journal, index })
    }

    /// Applies the inputs due by a phase of a tick.
    fn apply(&mut self, tick: u64, phase: Phase) {
        while let Some(input) = self.journal.next_due((tick, phase)) {
            match input {
                // A refusal shows as drift at the next keyframe.
                Input::Edit(edit) if !self.engine.work.is_spent() => {
                    _ = self.engine.apply_in_batch(&edit)
                }
                Input::Rate(rate) => self.clock.rate = rate,
                Input::Edit(_) | Input::EndAt(_) | Input::Law(_) => {}
            }
        }
        self.engine.end_batch();
    }

    /// The tick of the keyframe that ends the present interval.
    fn next_keyframe(&self) -> Option<u64> {
        Some(self.recording.intervals().get(self.index + 1)?.tick)
    }

    /// Runs the next tick, if there is one, and returns the first drift from that tick's keyframes.
    pub fn tick(&mut self) -> Result<Option<Drift>, ReplayError> {
        if self.next_keyframe().is_some_and(|next| next > self.clock.tick) {
            let tick = self.clock.tick + 1;
            self.apply(tick, Phase::Before);
            self.clock.count_tick();
            self.apply(tick, Phase::Input);
            self.engine.settle_scale();
            let end = self.engine.now() + self.clock.rate.span(self.engine.view().orbit_period());
            let end = end.min(self.journal.early_end(tick).unwrap_or(WorldTime::MAX));
            while let Some(time) = self.journal.next_stop(tick).filter(|&time| time <= end) {
                self.engine.run_through(time);
                self.apply(tick, Phase::At(time, u32::MAX));
            }
            self.engine.run_through(end);
            self.apply(tick, Phase::React);
            self.engine.reports.clear();
            self.work = self.engine.work.done();
            self.budget.charge_tick(&mut self.engine)?;
        }
        let mut drift = None;
        while self.next_keyframe().is_some_and(|next| next <= self.clock.tick) {
            self.apply(self.clock.tick.saturating_add(1), Phase::Before);
            self.index += 1;
            self.journal = Journal::Playing {
                entries: self.recording.script(self.index),
                rate: self.clock.rate,
            };
            drift = drift.or(self.compare()?);
        }
        Ok(drift)
    }

    pub fn is_finished(&self) -> bool {
        self.index + 1 == self.recording.intervals().len()
    }

    /// Measures the engine against the keyframe just reached, and corrects it if it can.
    fn compare(&mut self) -> Result<Option<Drift>, ReplayError> {
        let own = self.run_state();
        let (tick, packed) = (own.clock.tick, Packed::of(&own, &GameState::default(), None));
        self.budget.charge_comparison(packed.memory_after(None))?;
        Ok(match &self.recording.intervals()[self.index].keyframe {
            Keyframe::Whole(stored) if stored.has_same_run(&packed) => None,
            Keyframe::Checksums(stored, _) if stored.run == packed.checksums().run => None,
            Keyframe::Checksums(..) => Some(Drift::of_run_checksum(tick)),
            Keyframe::Whole(_) => {
                let corrected =
                    Self::new(self.recording.clone(), self.index, &self.engine.library)?;
                *self = Self { budget: self.budget, ..corrected };
                let stored = self.run_state();
                self.budget.charge(restore_cost(&stored.engine))?;
                Some(Drift::of_run(tick, &own, &stored, &self.engine.library))
            }
        })
    }

    fn run_state(&self) -> RunState {
        RunState { clock: self.clock, engine: self.engine.view().to_state() }
    }
}

impl Recording {
    /// Simulates the bodies again, and returns the first drift from a snapshot, if there is one.
    ///
    /// It needs no app, and so leaves out the game's own state, and fails on its own forces.
    /// `progress` is given each tick.
    pub fn verify(&self, mut progress: impl FnMut(u64)) -> Result<Option<Drift>, ReplayError> {
        let forces = ForceLibrary::default();
        self.check_forces(&forces)?;
        let mut runner = Runner::new(self.clone(), 0, &forces)?;
        while !runner.is_finished() {
            if let Some(drift) = runner.tick()? {
                return Ok(Some(drift));
            }
            progress(runner.clock.tick);
        }
        Ok(None)
    }
}
