//! The threads and the instruction set that do the work. Neither has any effect on a result.

use std::sync::{LazyLock, Mutex, PoisonError};

use bevy::tasks::{ComputeTaskPool, TaskPool, available_parallelism};
use fearless_simd::Level;

/// The calling thread, and `helpers` more from a pool.
#[derive(Clone, Copy)]
pub(crate) struct Workers<'a> {
    pub simd: Level,
    pool: Option<&'a TaskPool>,
    helpers: usize,
}

impl<'a> Workers<'a> {
    /// The calling thread, and all of the pool's.
    pub fn new(pool: Option<&'a TaskPool>) -> Self {
        let simd = Level::try_detect().unwrap_or(Level::baseline());
        Self { simd, pool, helpers: pool.map_or(0, TaskPool::thread_num) }
    }

    /// The calling thread and Bevy's compute pool, if there is one, up to one thread a core.
    pub fn available() -> Self {
        static CORES: LazyLock<usize> = LazyLock::new(available_parallelism);
        Self::new(ComputeTaskPool::try_get().map(|pool| &**pool)).at_most(*CORES)
    }

    /// No more than this many threads, for work that would not repay the waking of more.
    pub(super) fn at_most(self, threads: usize) -> Self {
        Self { helpers: self.helpers.min(threads.saturating_sub(1)), ..self }
    }

    pub(super) fn threads(self) -> usize {
        self.helpers + 1
    }

    /// Does all the jobs. They start in order, each on the next thread that is free.
    pub(super) fn each<J>(self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        self.each_with(&mut Vec::new(), jobs, |(), job| work(job));
    }

    /// [`Self::each`], with a scratch value for each thread.
    pub(super) fn each_with<S: Default + Send, J>(
        self,
        scratch: &mut Vec<S>,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut S, J) + Sync,
    ) {
        if scratch.len() < self.threads() {
            scratch.resize_with(self.threads(), S::default);
        }
        let (own, others) = scratch[..self.threads()].split_at_mut(1);
        let jobs = Mutex::new(jobs);
        let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = &|scratch: &mut S| {
            while let Some(job) = next() {
                work(scratch, job);
            }
        };
        match self.pool {
            Some(pool) if self.helpers > 0 => {
                pool.scope(|scope| {
                    for scratch in others {
                        scope.spawn(async move { drain(scratch) });
                    }
                    drain(&mut own[0]);
                });
            }
            _ => drain(&mut own[0]),
        }
    }
}
