//! Playing the bodies of a recording with no ECS, for ghosts and for verifying.

use super::{
    Drift, Recording, ReplayError,
    file::limits,
    game::{Cast, GameState},
    packed::Packed,
    recording::Keyframe,
    snapshot::Parts,
};
use crate::{
    clock::ClockState,
    engine::{Engine, ForceLibrary},
    gravity::{Input, Journal, Phase, RunState},
    units::WorldTime,
};

pub(super) struct Runner {
    pub recording: Recording,
    pub clock: ClockState,
    pub engine: Engine,
    /// The engine's work in the last tick.
    pub work: u64,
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
        let parts = recording.unpack(index)?;
        if !recording.trusted {
            limits::check_bodies(&parts.run.engine, &parts.game.cast)?;
        }
        let (clock, mut engine) = parts.run.start(forces)?;
        engine.work = crate::engine::Work::limited(limits::work(recording.trusted));
        let journal = Journal::Playing { entries: recording.script(index), rate: clock.rate };
        Ok(Self { recording, clock, engine, work: 0, journal, index })
    }

    /// Applies the inputs due by a phase of a tick.
    fn apply(&mut self, tick: u64, phase: Phase) {
        while let Some(input) = self.journal.next_due((tick, phase)) {
            match input {
                // A refusal shows as drift at the next keyframe.
                Input::Edit(edit) if !self.engine.work.is_spent() => _ = self.engine.apply(&edit),
                Input::Rate(rate) => self.clock.rate = rate,
                Input::Edit(_) | Input::EndAt(_) | Input::Law(_) => {}
            }
        }
    }

    /// The tick of the keyframe that ends the present segment.
    fn next_keyframe(&self) -> Option<u64> {
        Some(self.recording.segments.get(self.index + 1)?.tick)
    }

    /// Runs one tick, if there is one, and meets its keyframes. Returns the first drift there.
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
                self.engine.advance(time, |_| true);
                self.apply(tick, Phase::At(time, u32::MAX));
            }
            self.engine.advance(end, |_| true);
            self.apply(tick, Phase::React);
            self.engine.reports.clear();
            self.work = self.engine.work.done();
            limits::check_work(self.engine.work.renew())?;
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
        self.index + 1 == self.recording.segments.len()
    }

    /// Measures the engine against the keyframe just reached, and corrects it if it can.
    fn compare(&mut self) -> Result<Option<Drift>, ReplayError> {
        let (tick, run) = (
            self.clock.tick,
            RunState { clock: self.clock, engine: self.engine.view().to_state() },
        );
        let game = GameState { cast: Cast::default(), tables: Vec::new() };
        let own = Parts { game_name: self.recording.origin.game.clone(), run, game };
        let packed = Packed::of(&own, None);
        Ok(match &self.recording.segments[self.index].keyframe {
            Keyframe::Whole(stored) if stored.halves()[0] == packed.halves()[0] => None,
            Keyframe::Checksums(stored) if stored.run == packed.checksums().run => None,
            Keyframe::Checksums(_) => Some(Drift::of_run_checksum(tick)),
            Keyframe::Whole(_) => {
                *self = Self::new(self.recording.clone(), self.index, &self.engine.library)?;
                Some(Drift::of_run(
                    tick,
                    &own.run.engine,
                    &self.engine.view().to_state(),
                    &self.engine.library,
                ))
            }
        })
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
