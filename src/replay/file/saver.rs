//! Writing large saves on threads of their own.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use crate::disk;
use crate::replay::ReplayError;

/// Each holds a snapshot and its bytes in memory, so a further save waits for the oldest.
const MOST_AT_ONCE: usize = 2;

/// The number and the file of each save of this process that is under way, oldest first.
type Line = Vec<(u64, PathBuf)>;

static LINE: Mutex<Line> = Mutex::new(Vec::new());
static LINE_MOVED: Condvar = Condvar::new();

fn line() -> MutexGuard<'static, Line> {
    LINE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Waits until no save with a number below `turn` is writing to `file`.
fn wait_for_turn(turn: u64, file: &Path) {
    let is_taken = |line: &mut Line| line.iter().any(|other| other.0 < turn && other.1 == file);
    drop(LINE_MOVED.wait_while(line(), is_taken));
}

/// Waits for the saves to a file, so that whatever comes next sees them and is not undone by them.
pub(in crate::replay) fn wait_for(path: &Path) {
    if let Ok(file) = disk::resolve(path) {
        wait_for_turn(u64::MAX, &file);
    }
}

/// A place in the line, which is given up on dropping.
struct Turn(u64);

impl Turn {
    fn take(file: PathBuf) -> Self {
        let mut line = line();
        let number = line.last().map_or(0, |last| last.0 + 1);
        line.push((number, file));
        Self(number)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        line().retain(|other| other.0 != self.0);
        LINE_MOVED.notify_all();
    }
}

/// The saves of one app that are under way, oldest first.
#[derive(Default)]
pub(in crate::replay) struct Saver {
    threads: Vec<(PathBuf, JoinHandle<io::Result<()>>)>,
    errors: Vec<ReplayError>,
}

impl Saver {
    /// Calls `write` with the file on another thread, after the earlier saves to that file.
    pub fn start(
        &mut self,
        path: &Path,
        write: impl FnOnce(&Path) -> io::Result<()> + Send + 'static,
    ) -> Result<(), ReplayError> {
        let failed = |error| ReplayError::io(path, &error);
        disk::check_unclaimed(path).map_err(failed)?;
        let file = disk::resolve(path).map_err(failed)?;
        if self.threads.len() >= MOST_AT_ONCE {
            self.join_oldest();
        }
        let turn = Turn::take(file.clone());
        let thread = thread::Builder::new().name("save writer".into()).spawn(move || {
            wait_for_turn(turn.0, &file);
            let result = write(&file);
            drop(turn);
            result
        });
        self.threads.push((path.into(), thread.map_err(failed)?));
        Ok(())
    }

    pub fn is_busy(&self) -> bool {
        !self.threads.is_empty()
    }

    fn join_oldest(&mut self) {
        let (path, thread) = self.threads.remove(0);
        let result = thread.join().unwrap_or_else(|_| Err(io::Error::other("the save panicked")));
        self.errors.extend(result.err().map(|error| ReplayError::io(&path, &error)));
    }

    /// Waits until every save has ended.
    pub fn finish(&mut self) {
        while self.is_busy() {
            self.join_oldest();
        }
    }

    /// The failures of the saves that have ended, each once.
    pub fn take_errors(&mut self) -> Vec<ReplayError> {
        while self.threads.first().is_some_and(|(_, thread)| thread.is_finished()) {
            self.join_oldest();
        }
        core::mem::take(&mut self.errors)
    }
}

/// An app that is dropped must not end the process in the middle of a save.
impl Drop for Saver {
    fn drop(&mut self) {
        self.finish();
    }
}
