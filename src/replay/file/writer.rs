//! Appending to a file while recording, on a thread of its own.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};

use super::{blocks, saver};
use crate::disk::{Claim, Draft};
use crate::replay::ReplayError;
use crate::replay::format::{Interval, Origin, Timeline};

enum Job {
    /// The interval before, if there is one, and the interval to append.
    Append(Option<Arc<Interval>>, Arc<Interval>, Share),
    /// All that the recording started with is written, so the draft can replace the old file.
    Commit,
    DropLast(usize),
    End,
    Close,
}

/// The bytes of memory that wait to be written.
#[derive(Default)]
struct Backlog {
    bytes: Mutex<usize>,
    shrank: Condvar,
}

impl Backlog {
    fn bytes(&self) -> MutexGuard<'_, usize> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One job's bytes in the backlog, until the job is done or dropped.
struct Share(Arc<Backlog>, usize);

impl Drop for Share {
    fn drop(&mut self) {
        *self.0.bytes() -= self.1;
        self.0.shrank.notify_all();
    }
}

/// A file that can be written, and whose old contents are still there.
pub(in crate::replay) struct Destination {
    path: PathBuf,
    file: File,
    /// What `file` is until it replaces the old file, with a claim on that. A pipe has none.
    draft: Option<(Draft, Claim)>,
}

impl Destination {
    pub fn open(path: &Path) -> Result<Self, ReplayError> {
        saver::wait_for(path);
        let open = || -> io::Result<Self> {
            let old = File::options().write(true).create(true).truncate(false).open(path)?;
            if !old.metadata()?.is_file() {
                return Ok(Self { path: path.into(), file: old, draft: None });
            }
            let (file, draft) = Draft::create(path)?;
            Ok(Self { path: path.into(), file, draft: Some((draft, Claim::new(&old)?)) })
        };
        open().map_err(|error| ReplayError::io(path, &error))
    }
}

pub(in crate::replay) struct Writer {
    path: PathBuf,
    jobs: mpsc::Sender<Job>,
    backlog: Arc<Backlog>,
    thread: Option<JoinHandle<()>>,
    error: Arc<Mutex<Option<io::Error>>>,
}

/// The state of the file after one of its blocks.
#[derive(Clone, Copy)]
struct BlockEnd {
    offset: u64,
    sum: u32,
    /// The lowest format version that holds all blocks so far.
    version: u16,
}

/// Rewrites the version in the header if it has changed. A pipe, which cannot seek, then fails.
fn restate_version(file: &mut File, old: u16, new: u16, end: u64) -> io::Result<()> {
    if new != old {
        file.seek(SeekFrom::Start(blocks::SIGNATURE.len() as u64))?;
        file.write_all(&new.to_le_bytes())?;
        file.seek(SeekFrom::Start(end))?;
    }
    Ok(())
}

/// Writes until told to close, or until a write fails. `version` is that of the first snapshot.
fn write(
    mut file: File,
    mut draft: Option<(Draft, Claim)>,
    origin: &Origin,
    version: u16,
    jobs: &mpsc::Receiver<Job>,
) -> io::Result<()> {
    let (bytes, sum) = blocks::opening(origin, version)?;
    file.write_all(&bytes)?;
    let mut ends = vec![BlockEnd { offset: bytes.len() as u64, sum, version }];
    let mut next = jobs.recv().ok();
    while let Some(job) = next {
        let last = ends[ends.len() - 1];
        // The version rises before an append and falls after a cut, so it is never too low.
        match job {
            Job::Append(previous, interval, _share) => {
                let version = last.version.max(interval.version_after(previous.as_ref()));
                restate_version(&mut file, last.version, version, last.offset)?;
                let (bytes, sum) = blocks::interval(&interval, previous.as_ref(), last.sum)?;
                file.write_all(&bytes)?;
                ends.push(BlockEnd { offset: last.offset + bytes.len() as u64, sum, version });
            }
            Job::Commit => {
                if let Some((draft, _claim)) = draft.take() {
                    draft.commit(&file)?;
                }
            }
            Job::DropLast(count) => {
                ends.truncate(ends.len().saturating_sub(count).max(1));
                let BlockEnd { offset, version, .. } = ends[ends.len() - 1];
                file.set_len(offset)?;
                file.seek(SeekFrom::Start(offset))?;
                restate_version(&mut file, last.version, version, offset)?;
            }
            Job::End => file.write_all(blocks::END)?,
            Job::Close => break,
        }
        next = jobs.try_recv().ok().or_else(|| {
            // Sync only while no job waits. A pipe cannot be synced, which is no fault.
            file.sync_data().ok();
            jobs.recv().ok()
        });
    }
    file.sync_data().ok();
    Ok(())
}

impl Writer {
    /// Starts a file with what a recording holds so far.
    pub fn start(to: Destination, timeline: &Timeline) -> Result<Self, ReplayError> {
        let Destination { path, file, draft } = to;
        let failed = |error| ReplayError::io(&path, &error);
        let claim = draft.is_some().then(|| Claim::new(&file)).transpose().map_err(failed)?;
        let (jobs, inbox) = mpsc::channel();
        let error = Arc::new(Mutex::new(None));
        let (origin, outcome) = (timeline.origin.clone(), error.clone());
        let version = timeline.intervals[0].version_after(None);
        let thread = thread::Builder::new().name("replay writer".into()).spawn(move || {
            let result = write(file, draft, &origin, version, &inbox);
            drop(claim);
            if let (Err(error), Ok(mut outcome)) = (result, outcome.lock()) {
                *outcome = Some(error);
            }
        });
        let thread = Some(thread.map_err(failed)?);
        let writer = Self { path, jobs, backlog: Arc::default(), thread, error };
        timeline.pairs().for_each(|(previous, interval)| writer.append(previous, interval));
        writer.jobs.send(Job::Commit).ok();
        Ok(writer)
    }

    pub fn append(&self, previous: Option<&Arc<Interval>>, interval: &Arc<Interval>) {
        let share = Share(self.backlog.clone(), interval.memory_after(previous));
        *self.backlog.bytes() += share.1;
        self.jobs.send(Job::Append(previous.cloned(), interval.clone(), share)).ok();
    }

    /// The bytes of memory that wait to be written.
    pub fn backlog(&self) -> usize {
        *self.backlog.bytes()
    }

    /// Waits until no more than this many bytes wait to be written.
    pub fn catch_up(&self, most: usize) {
        drop(self.backlog.shrank.wait_while(self.backlog.bytes(), |bytes| *bytes > most));
    }

    pub fn drop_last(&self, count: usize) {
        self.jobs.send(Job::DropLast(count)).ok();
    }

    pub fn take_error(&self) -> Option<ReplayError> {
        Some(ReplayError::io(&self.path, &self.error.lock().ok()?.take()?))
    }

    /// Marks the file as whole, and waits until it is on disk.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.jobs.send(Job::End).ok();
        self.close();
        self.take_error().map_or(Ok(()), Err)
    }

    fn close(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.jobs.send(Job::Close).ok();
            thread.join().ok();
        }
    }
}

/// An app that is dropped or panics must not end the process with blocks still in the queue.
impl Drop for Writer {
    fn drop(&mut self) {
        self.close();
    }
}
