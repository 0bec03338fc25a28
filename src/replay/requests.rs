//! Carrying out [`ReplayCommand`]s, at once or from the queue of requests.

use core::{mem::take, time::Duration};
use std::path::Path;

use bevy::{platform::time::Instant, prelude::*};

use super::format::estimate_size;
use super::player::Player;
use super::recorder::{self, Recorder};
use super::resource::{self, Activity};
use super::snapshot_data::SnapshotData;
use super::{Drift, Recording, Replay, ReplayCommand, ReplayError, ReplayMode, Snapshot};
use crate::clock::{Clock, run_tick};
use crate::encoding::Encoding;

/// The real time that requested seeks may take in one frame. An ordinary one needs far less.
const SEEK_BUDGET: Duration = Duration::from_millis(50);
/// A requested save of more bytes is written off the main thread. This many take about 60 ms.
const LARGE_SAVE: usize = 1 << 20;

impl ReplayCommand {
    /// Carries the command out now. One that is refused leaves the world as it was.
    pub fn run(self, world: &mut World) -> Result<(), ReplayError> {
        Replay::check_world(world)?;
        if self.awaits_seek() {
            continue_seek(world, None);
        }
        self.begin(world)?;
        world.resource_mut::<Replay>().failure = None;
        continue_seek(world, None);
        world.resource_mut::<Replay>().failure.take().map_or(Ok(()), Err)
    }

    /// Whether it acts on the present, and so must wait until a seek has reached its target.
    fn awaits_seek(&self) -> bool {
        matches!(self, Self::Record(_) | Self::Stop | Self::TakeOver(_) | Self::Save(_))
    }

    fn begin(self, world: &mut World) -> Result<(), ReplayError> {
        Replay::check_world(world)?;
        match self {
            Self::Record(options) => {
                // Open first, so that a bad path does not end the running recording. The file is
                // replaced only later, because that recording may be writing to it.
                let file = options.open_file()?;
                resource::stop(world);
                let recorder = Recorder::start(world, options, file)?;
                record(world, recorder);
            }
            Self::Stop => {
                world.resource_mut::<Replay>().roll_on = None;
                resource::end(world)?;
            }
            Self::Play(recording) => {
                Player::check_inputs(world, &recording)?;
                let start = recording.first_tick();
                play(world, recording, start, None)?;
                world.resource_mut::<Clock>().resume();
                resource::with_player(world, resource::pause_if_finished);
            }
            Self::Seek(tick) => seek(world, tick)?,
            Self::Rewind(span) => {
                let clock = world.resource::<Clock>();
                let ticks = span.div_duration_f64(clock.step()).round() as u64;
                seek(world, seek_target(world).unwrap_or(clock.tick()).saturating_sub(ticks))?;
            }
            Self::TakeOver(options) => {
                let past = resource::with_player(world, |player, world| player.past(world));
                let (recording, since) = past.ok_or(ReplayError::NoRecording)?;
                let file = options.open_file()?;
                let recorder = Recorder::resume(recording, since, options, file)?;
                // What the game did during the playback must not enter the branch.
                crate::gravity::flush(world);
                resource::end(world)?;
                record(world, recorder);
            }
            Self::Save(path) => Recording::starting(&capture(world)?).save(path)?,
            Self::Load(path) => Snapshot::open(path)?.restore(world)?,
            Self::LoadTrusted(path) => {
                Recording::open_trusted(path)?.last_snapshot()?.restore(world)?;
            }
        }
        Ok(())
    }
}

fn capture(world: &mut World) -> Result<SnapshotData, ReplayError> {
    Replay::check_world(world)?;
    SnapshotData::capture(world, Encoding::Described)
}

/// Writes a small save at once, and starts a large one.
fn begin_save(world: &mut World, path: &Path) -> Result<(), ReplayError> {
    let data = capture(world)?;
    if estimate_size(&data.run, &data.game) <= LARGE_SAVE || !crate::disk::HAS_THREADS {
        return Recording::starting(&data).save(path);
    }
    let write = move |file: &Path| Recording::starting(&data).write_file(file);
    world.resource_mut::<Replay>().saver.start(path, write)
}

fn report_saves(world: &mut World) {
    for error in world.resource_mut::<Replay>().bypass_change_detection().saver.take_errors() {
        resource::report(world, Err(error));
    }
}

fn record(world: &mut World, recorder: Recorder) {
    recorder::listen(world);
    world.resource_mut::<Replay>().activity = Activity::Recording(Box::new(recorder));
}

/// Starts a playback from the last snapshot at or before `tick`, with the drift seen so far.
fn play(
    world: &mut World,
    recording: Recording,
    tick: u64,
    drift: Option<Drift>,
) -> Result<(), ReplayError> {
    let start = Player::prepare(world, recording, tick)?;
    resource::stop(world);
    let player = start(world);
    let mut replay = world.resource_mut::<Replay>();
    replay.first_drift = drift;
    replay.activity = Activity::Playing(Box::new(player));
    // A keyframe that is only checksums may follow at the very same tick.
    resource::with_player(world, resource::arrive)
        .unwrap_or(Ok(()))
        .inspect_err(|_| resource::stop(world))
}

fn seek(world: &mut World, tick: u64) -> Result<(), ReplayError> {
    let recording = Recording::capture(world)?;
    let tick = tick.clamp(recording.first_tick(), recording.last_tick());
    if resource::with_player(world, |player, world| player.can_run_to(world, tick)) != Some(true) {
        let replay = world.resource::<Replay>();
        let drift = replay.first_drift.clone().filter(|_| replay.mode() == ReplayMode::Playing);
        play(world, recording, tick, drift)?;
        resource::with_player(world, resource::pause_if_finished);
    }
    resource::with_player(world, |player, world| {
        player.target = Some(tick);
        player.hold_clock(world);
    });
    Ok(())
}

fn seek_target(world: &World) -> Option<u64> {
    match &world.resource::<Replay>().activity {
        Activity::Playing(player) => player.target,
        _ => None,
    }
}

/// Runs ticks toward the target of a seek, until it is reached or the deadline has passed.
fn continue_seek(world: &mut World, deadline: Option<Instant>) {
    while let Some(target) = seek_target(world) {
        if world.resource::<Clock>().tick() >= target {
            resource::with_player(world, |player, world| {
                player.target = None;
                player.hold_clock(world);
            });
            world.resource_mut::<Clock>().show_present();
        } else if deadline.is_none_or(|deadline| Instant::now() < deadline) {
            run_tick(world);
        } else {
            return;
        }
    }
}

/// Begins the requests in order, up to one that must wait for a seek that is out of time.
fn serve(world: &mut World, deadline: Option<Instant>) {
    let mut requests = take(&mut world.resource_mut::<Replay>().requests).into_iter().peekable();
    while let Some(next) = requests.peek() {
        if next.awaits_seek() {
            continue_seek(world, deadline);
            if seek_target(world).is_some() {
                world.resource_mut::<Replay>().requests.splice(..0, requests);
                return;
            }
        }
        let result = requests.next().map_or(Ok(()), |command| match command {
            ReplayCommand::Save(path) => begin_save(world, &path),
            command => command.begin(world),
        });
        resource::report(world, result);
    }
}

pub(super) fn run_requests(world: &mut World) {
    let Some(replay) = world.get_resource::<Replay>() else { return };
    if !replay.requests.is_empty() || seek_target(world).is_some() {
        let deadline = Some(Instant::now() + SEEK_BUDGET);
        serve(world, deadline);
        continue_seek(world, deadline);
    }
    resource::with_player(world, |player, _| player.budget.begin_frame());
    report_saves(world);
    let mut replay = world.resource_mut::<Replay>();
    if let Some(options) = replay.bypass_change_detection().roll_on.take()
        && replay.mode() == ReplayMode::Idle
    {
        let result = ReplayCommand::Record(options).begin(world);
        resource::report(world, result);
    }
    if let Some(Some(error)) = resource::with_recorder(world, |recorder, _| recorder.file_error()) {
        resource::report(world, Err(error));
    }
}

/// Carries out what was requested in the app's last frame, such as a save, and ends the file.
pub(super) fn finish_on_exit(world: &mut World) {
    let exits = world.get_resource::<Messages<AppExit>>().is_some_and(|exits| !exits.is_empty());
    if exits && Replay::check_world(world).is_ok() {
        serve(world, None);
        resource::stop(world);
        world.resource_mut::<Replay>().saver.finish();
        report_saves(world);
    }
}
