//! The [`Replay`] resource, and its work around each tick.

use core::{fmt, mem::take};

use bevy::prelude::*;

use super::file::saver::Saver;
use super::game::Registry;
use super::player::Player;
use super::recorder::{Bound, Recorder};
use super::{Drift, RecordOptions, Recording, ReplayCommand, ReplayError};
use crate::clock::Clock;
use crate::encoding::Encoding;
use crate::gravity::{RestoreError, RunState, adopt_replacements};

/// The resource that saves, loads, records, plays back and rewinds a run.
///
/// Pass a [`ReplayCommand`] to [`Self::request`] from any system. It runs before the next frame's ticks,
/// and [`ReplayNotice`] messages say how it went. The bodies are always stored; register the game's own
/// state with [`RecordApp`](crate::replay::RecordApp).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::prelude::*;
/// # use std::time::Duration;
/// fn start(mut replay: ResMut<Replay>) {
///     replay.request(ReplayCommand::Record(RecordOptions::default()));
/// }
///
/// /// Goes back ten seconds, and hands the controls to the player there.
/// fn try_again(mut replay: ResMut<Replay>) {
///     replay.request(ReplayCommand::Rewind(Duration::from_secs(10)));
///     replay.request(ReplayCommand::TakeOver(RecordOptions::default()));
/// }
/// ```
///
/// In playback the [`Clock`] pauses, steps and sets the speed as usual. Ticks run the game's logic
/// with the recorded inputs, but only the recorded edits reach the bodies. See
/// [Replays](crate::manual::replays) in the manual.
#[derive(Resource, Default)]
pub struct Replay {
    pub(super) activity: Activity,
    pub(super) requests: Vec<ReplayCommand>,
    /// The recording that last ended or was played.
    pub(super) last: Option<Recording>,
    pub(super) first_drift: Option<Drift>,
    /// The options with which a `keep_last` recording starts again after a load, unless something
    /// else has started by then.
    pub(super) roll_on: Option<RecordOptions>,
    /// The error that last ended a recording or a playback early.
    pub(super) failure: Option<ReplayError>,
    pub(super) saver: Saver,
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay")
            .field("mode", &self.mode())
            .field("first_drift", &self.first_drift())
            .finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(super) enum Activity {
    #[default]
    Idle,
    Recording(Box<Recorder>),
    Playing(Box<Player>),
}

/// What the [`Replay`] resource is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum ReplayMode {
    /// The game is live and not recorded.
    Idle,
    /// The game is live and recorded.
    Recording,
    /// A recording plays.
    Playing,
}

/// News from recording and playback. Each but [`Self::Finished`] is also logged.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ReplayNotice {
    /// The playback reached its end, and the clock is paused there.
    Finished,
    /// The playback did not match a snapshot.
    Drifted(Drift),
    /// A load or a new scenario ended the recording, which [`Replay::recording`] still has.
    Interrupted,
    /// A request failed, a file could not be written, or a playback could not go on.
    Failed(ReplayError),
    /// The recording has reached its [limit on memory](RecordOptions::memory_limit), and drops its
    /// oldest snapshots from now on. Its file still gets everything. This is sent once.
    Shortened,
    /// The recording's file is written more slowly than it grows, so snapshots are put off. No
    /// input is lost, but a crash would lose more than one interval. This is sent once.
    WriterBehind,
}

impl fmt::Display for ReplayNotice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("the playback has finished"),
            Self::Drifted(drift) => drift.fmt(f),
            Self::Interrupted => {
                f.write_str("the recording ended, because another state was loaded")
            }
            Self::Failed(error) => error.fmt(f),
            Self::Shortened => {
                f.write_str("the recording is at its limit on memory, and keeps only its end there")
            }
            Self::WriterBehind => {
                f.write_str("the recording's file is behind, so snapshots are taken less often")
            }
        }
    }
}

impl Replay {
    /// Queues a command, to run before the next frame's ticks or before the app exits.
    ///
    /// A long seek is spread over frames. A later seek replaces it, while a save, a take-over, a
    /// stop and a new recording wait for it.
    pub fn request(&mut self, command: ReplayCommand) {
        self.requests.push(command);
    }

    /// Whether a requested [`Save`](ReplayCommand::Save) has yet to reach the disk. Once this is
    /// false, each save is on disk or has sent a [`ReplayNotice::Failed`].
    ///
    /// Opening or writing the same file waits for the save, and so does the app's exit.
    pub fn is_saving(&self) -> bool {
        let is_save = |command: &ReplayCommand| matches!(command, ReplayCommand::Save(_));
        self.saver.is_busy() || self.requests.iter().any(is_save)
    }

    /// What it is doing.
    pub fn mode(&self) -> ReplayMode {
        match self.activity {
            Activity::Idle => ReplayMode::Idle,
            Activity::Recording(_) => ReplayMode::Recording,
            Activity::Playing(_) => ReplayMode::Playing,
        }
    }

    /// The recording that is playing or that last ended, or the running one up to its last
    /// snapshot. For that one up to now, see [`Recording::capture`].
    pub fn recording(&self) -> Option<&Recording> {
        match &self.activity {
            Activity::Idle => self.last.as_ref(),
            Activity::Recording(recorder) => Some(&recorder.recording),
            Activity::Playing(player) => Some(&player.recording),
        }
    }

    /// The earliest drift seen in this playback. Seeks keep it.
    pub fn first_drift(&self) -> Option<&Drift> {
        self.first_drift.as_ref()
    }

    /// Checks that a world is between ticks and has the plugin, once any new run in it has begun.
    pub(super) fn check_world(world: &mut World) -> Result<(), RestoreError> {
        adopt_replacements(world);
        RunState::check_world(world)?;
        let present = world.contains_resource::<Self>() && world.contains_resource::<Registry>();
        present.then_some(()).ok_or(RestoreError::NoPlugin)
    }
}

impl Recording {
    /// The running recording up to this very moment; it goes on undisturbed. If none runs, this
    /// is the one that is playing or that last ended.
    pub fn capture(world: &mut World) -> Result<Self, ReplayError> {
        Replay::check_world(world)?;
        with_recorder(world, Recorder::up_to_now).unwrap_or_else(|| {
            world.resource::<Replay>().recording().cloned().ok_or(ReplayError::NoRecording)
        })
    }
}

fn notify(world: &mut World, notice: ReplayNotice) {
    match &notice {
        ReplayNotice::Finished => {}
        ReplayNotice::Drifted(drift) => {
            let first = &mut world.resource_mut::<Replay>().into_inner().first_drift;
            // Once a game drifts it does so at every snapshot, which would flood the log.
            if first.as_ref().is_none_or(|first| drift.tick() < first.tick()) {
                warn!("{drift}");
                *first = Some(drift.clone());
            }
        }
        ReplayNotice::Interrupted | ReplayNotice::Shortened | ReplayNotice::WriterBehind => {
            warn!("{notice}")
        }
        ReplayNotice::Failed(error) => error!("replay: {error}"),
    }
    world.write_message(notice);
}

pub(super) fn report(world: &mut World, result: Result<(), ReplayError>) {
    if let Err(error) = result {
        notify(world, ReplayNotice::Failed(error));
    }
}

/// Lends out the activity, so that it can work on the world that holds it.
fn with_activity<T>(
    world: &mut World,
    work: impl FnOnce(&mut Activity, &mut World) -> T,
) -> Option<T> {
    let mut activity =
        take(&mut world.get_resource_mut::<Replay>()?.bypass_change_detection().activity);
    let result = work(&mut activity, world);
    world.get_resource_mut::<Replay>()?.bypass_change_detection().activity = activity;
    Some(result)
}

pub(super) fn with_recorder<T>(
    world: &mut World,
    work: impl FnOnce(&mut Recorder, &mut World) -> T,
) -> Option<T> {
    with_activity(world, |activity, world| match activity {
        Activity::Recording(recorder) => Some(work(recorder, world)),
        _ => None,
    })?
}

pub(super) fn with_player<T>(
    world: &mut World,
    work: impl FnOnce(&mut Player, &mut World) -> T,
) -> Option<T> {
    with_activity(world, |activity, world| match activity {
        Activity::Playing(player) => Some(work(player, world)),
        _ => None,
    })?
}

/// Ends any recording or playback, and keeps its recording.
pub(super) fn end(world: &mut World) -> Result<(), ReplayError> {
    let Some(mut replay) = world.get_resource_mut::<Replay>() else { return Ok(()) };
    let (recording, result) = match take(&mut replay.activity) {
        Activity::Idle => return Ok(()),
        Activity::Recording(recorder) => recorder.finish(world),
        Activity::Playing(player) => {
            Player::release(world);
            (player.recording, Ok(()))
        }
    };
    world.resource_mut::<Replay>().last = Some(recording);
    result
}

pub(super) fn stop(world: &mut World) {
    let result = end(world);
    report(world, result);
}

/// Ends any recording or playback, because an unrelated state is about to be restored.
pub(super) fn interrupt(world: &mut World) {
    describe_from_now_on(world);
    let again = with_recorder(world, |recorder, _| recorder.options.after_a_break());
    stop(world);
    match again {
        Some(Some(options)) => world.resource_mut::<Replay>().roll_on = Some(options),
        Some(None) => notify(world, ReplayNotice::Interrupted),
        None => {}
    }
}

/// Ends the use of the encoding that a restored file of format version 1 came in.
fn describe_from_now_on(world: &mut World) {
    if let Some(mut registry) = world.get_resource_mut::<Registry>() {
        registry.restored = Encoding::Described;
    }
}

/// Has a playback pass the keyframes of the tick just run, with a notice for each drift.
pub(super) fn arrive(player: &mut Player, world: &mut World) -> Result<(), ReplayError> {
    player.arrive(world, |world, drift| notify(world, ReplayNotice::Drifted(drift)))
}

pub(super) fn pause_if_finished(player: &mut Player, world: &mut World) {
    let mut clock = world.resource_mut::<Clock>();
    if clock.tick() == player.recording.last_tick() {
        clock.pause();
        notify(world, ReplayNotice::Finished);
    }
}

pub(super) fn before_tick(world: &mut World) {
    if world.get_resource::<Replay>().is_some_and(|replay| replay.mode() != ReplayMode::Playing) {
        describe_from_now_on(world);
    }
    let result = with_activity(world, |activity, world| match activity {
        Activity::Idle => Ok(()),
        Activity::Recording(recorder) => recorder.note_inputs(world),
        Activity::Playing(player) => {
            player.deliver_inputs(world);
            Ok(())
        }
    });
    end_on_failure(world, result.unwrap_or(Ok(())));
}

pub(super) fn after_tick(world: &mut World) {
    let result = with_activity(world, |activity, world| match activity {
        Activity::Recording(recorder) => {
            recorder.after_tick(world)?;
            for bound in recorder.take_bounds() {
                let notice = match bound {
                    Bound::Memory => ReplayNotice::Shortened,
                    Bound::Backlog => ReplayNotice::WriterBehind,
                };
                notify(world, notice);
            }
            Ok(())
        }
        Activity::Playing(player) => {
            arrive(player, world)?;
            pause_if_finished(player, world);
            Ok(())
        }
        Activity::Idle => Ok(()),
    });
    end_on_failure(world, result.unwrap_or(Ok(())));
}

/// Reports why a recording or a playback cannot go on, and ends it.
fn end_on_failure(world: &mut World, result: Result<(), ReplayError>) {
    let Err(error) = result else { return };
    if world.resource::<Replay>().mode() == ReplayMode::Playing {
        // What stopped the playback would be as bad in a live game.
        world.resource_mut::<Clock>().pause();
    }
    end(world).ok();
    world.resource_mut::<Replay>().failure = Some(error.clone());
    notify(world, ReplayNotice::Failed(error));
}
