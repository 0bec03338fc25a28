use core::time::Duration;
use std::path::PathBuf;

use super::{RecordOptions, Recording};

/// Something for the [`Replay`](super::Replay) resource to do.
///
/// Pass it to [`Replay::request`](super::Replay::request) from any system, or [`run`](Self::run) it
/// on a world between ticks and get the result at once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ReplayCommand {
    /// Starts a new recording from the present.
    Record(RecordOptions),
    /// Ends the recording or the playback. The game goes on live from where it is.
    Stop,
    /// Plays a recording from its start, in place of the live game.
    Play(Recording),
    /// Goes to the end of this tick, or the nearest one, in playback of the current recording. A
    /// running recording ends first.
    Seek(u64),
    /// Seeks back by this much game time.
    Rewind(Duration),
    /// Goes live from this moment of a playback, and records on as a new branch.
    TakeOver(RecordOptions),
    /// Writes a [`Snapshot`](super::Snapshot) of the present to a file, which must not be that of
    /// a running recording. When requested, a save of over 1 MiB is written off the main thread:
    /// see [`Replay::is_saving`](super::Replay::is_saving).
    Save(PathBuf),
    /// Restores a save, or the end of a replay, from a file.
    Load(PathBuf),
    /// As [`Self::Load`], without the limits on files: for a file that the game wrote itself.
    LoadTrusted(PathBuf),
}
