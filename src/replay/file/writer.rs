//! Appending to a file while recording, on a thread of its own where there are any.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};

use super::{blocks, saver};
use crate::disk::{GrowingFile, HAS_THREADS};
use crate::replay::ReplayError;
use crate::replay::format::{Interval, Origin, Timeline};

enum Job {
    /// The interval before, if there is one, and the interval to append.
    Append(Option<Arc<Interval>>, Arc<Interval>, Share),
    /// All that the recording started with is written, so the draft can replace the old file.
    Commit,
    DropLast(usize),
    End,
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
    file: GrowingFile,
}

impl Destination {
    pub fn open(path: &Path) -> Result<Self, ReplayError> {
        saver::wait_for(path);
        let file = GrowingFile::open(path).map_err(|error| ReplayError::io(path, &error))?;
        Ok(Self { path: path.into(), file })
    }
}

/// Who does the jobs.
enum Worker {
    Thread(mpsc::Sender<Job>, JoinHandle<()>),
    /// The caller, where there are no threads. A failure ends the file.
    Caller(Mutex<Option<Appender>>),
}

pub(in crate::replay) struct Writer {
    path: PathBuf,
    worker: Option<Worker>,
    backlog: Arc<Backlog>,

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
fn restate_version(file: &mut (impl Write + Seek), old: u16, new: u16, end: u64) -> io::Result<()> {
    if new != old {
        file.seek(SeekFrom::Start(blocks::SIGNATURE.len() as u64))?;
        file.write_all(&new.to_le_bytes())?;
        file.seek(SeekFrom::Start(end))?;
    }
    Ok(())
}

/// A file, and the ends of the blocks that it has.
struct Appender {
    file: GrowingFile,
    ends: Vec<BlockEnd>,
}

impl Appender {
    /// `version` is that of the first snapshot.
    fn new(mut file: GrowingFile, origin: &Origin, version: u16) -> io::Result<Self> {
        let (bytes, sum) = blocks::opening(origin, version)?;
        file.contents.write_all(&bytes)?;
        Ok(Self { file, ends: vec![BlockEnd { offset: bytes.len() as u64, sum, version }] })
    }

    fn perform(&mut self, job: Job) -> io::Result<()> {
        let Self { file, ends } = self;
        let last = ends[ends.len() - 1];
        // The version rises before an append and falls after a cut, so it is never too low.
        match job {
            Job::Append(previous, interval, _share) => {
                let version = last.version.max(interval.version_after(previous.as_ref()));
                restate_version(&mut file.contents, last.version, version, last.offset)?;
                let (bytes, sum) = blocks::interval(&interval, previous.as_ref(), last.sum)?;
                ends.push(BlockEnd { offset: last.offset + bytes.len() as u64, sum, version });
                file.contents.write_all(&bytes)
            }
            Job::Commit => file.commit(),
            Job::DropLast(count) => {
                ends.truncate(ends.len().saturating_sub(count).max(1));
                let BlockEnd { offset, version, .. } = ends[ends.len() - 1];
                file.truncate(offset)?;
                file.contents.seek(SeekFrom::Start(offset))?;
                restate_version(&mut file.contents, last.version, version, offset)
            }
            Job::End => file.contents.write_all(blocks::END),
        }
    }

    /// Writes until the sender is dropped, or until a write fails.
    fn serve(mut self, jobs: &mpsc::Receiver<Job>) -> io::Result<()> {
        while let Ok(job) = jobs.recv() {
            // Sync only while no job waits.
            [job].into_iter().chain(jobs.try_iter()).try_for_each(|job| self.perform(job))?;
            self.file.sync()?;
        }
        Ok(())
    }
}

fn note(outcome: &Mutex<Option<io::Error>>, error: io::Error) {
    *outcome.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
}

impl Writer {
    /// Starts a file with what a recording holds so far.
    pub fn start(to: Destination, timeline: &Timeline) -> Result<Self, ReplayError> {
        let Destination { path, file } = to;
        let failed = |error| ReplayError::io(&path, &error);
        let (origin, version) =
            (timeline.origin.clone(), timeline.intervals[0].version_after(None));
        let (begin, error) = (move || Appender::new(file, &origin, version), Arc::default());
        let worker = if HAS_THREADS {
            let ((jobs, inbox), outcome) = (mpsc::channel(), Arc::clone(&error));
            let thread = thread::Builder::new().name("replay writer".into()).spawn(move || {
                begin()
                    .and_then(|it| it.serve(&inbox))
                    .unwrap_or_else(|error| note(&outcome, error));
            });
            Worker::Thread(jobs, thread.map_err(failed)?)
        } else {
            Worker::Caller(Mutex::new(Some(begin().map_err(failed)?)))
        };
        let writer = Self { path, worker: Some(worker), backlog: Arc::default(), error };
        timeline.pairs().for_each(|(previous, interval)| writer.append(previous, interval));
        writer.send(Job::Commit);
        Ok(writer)
    }

    fn send(&self, job: Job) {
        match &self.worker {
            Some(Worker::Thread(jobs, _)) => _ = jobs.send(job),
            Some(Worker::Caller(appender)) => {
                let mut appender = appender.lock().unwrap_or_else(PoisonError::into_inner);
                let outcome =
                    appender.as_mut().map(|it| it.perform(job).and_then(|()| it.file.sync()));
                if let Some(Err(error)) = outcome {
                    *appender = None;
                    note(&self.error, error);
                }
            }
            None => {}
        }
    }

    pub fn append(&self, previous: Option<&Arc<Interval>>, interval: &Arc<Interval>) {
        let share = Share(self.backlog.clone(), interval.memory_after(previous));
        *self.backlog.bytes() += share.1;
        self.send(Job::Append(previous.cloned(), interval.clone(), share));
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
        self.send(Job::DropLast(count));
    }

    pub fn take_error(&self) -> Option<ReplayError> {
        Some(ReplayError::io(&self.path, &self.error.lock().ok()?.take()?))
    }

    /// Marks the file as whole, and waits until it is on disk.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.send(Job::End);
        self.close();
        self.take_error().map_or(Ok(()), Err)
    }

    fn close(&mut self) {
        if let Some(Worker::Thread(jobs, thread)) = self.worker.take() {
            drop(jobs);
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
