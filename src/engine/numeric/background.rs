//! A value that is computed in the background before it is needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bevy::tasks::AsyncComputeTaskPool;

struct Shared<T> {
    work: Mutex<Option<Box<dyn FnOnce() -> T + Send>>>,
    value: OnceLock<T>,
    /// Whether a pool has been given the work.
    pooled: bool,
}

/// Work for whichever thread gets to it first, so that waiting for it cannot hang on a pool that
/// is busy or has no threads. Clones share it, and dropping them all before it starts cancels it.
pub struct Background<T>(Arc<Shared<T>>);

impl<T> Clone for Background<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + Sync + 'static> Background<T> {
    /// Starts the work, which must not panic. If the app has no pool, the work is left to the
    /// first thread that asks after it.
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let pool = AsyncComputeTaskPool::try_get();
        let shared = Arc::new(Shared {
            work: Mutex::new(Some(Box::new(work))),
            value: OnceLock::new(),
            pooled: pool.is_some(),
        });
        let weak = Arc::downgrade(&shared);
        let task = async move {
            if let Some(shared) = weak.upgrade() {
                Self(shared).work();
            }
        };
        if let Some(pool) = pool {
            pool.spawn(task).detach();
        }
        Self(shared)
    }

    fn work(&self) {
        let work = self.0.work.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(work) = work {
            self.0.value.get_or_init(work);
        }
    }

    pub fn is_ready(&self) -> bool {
        if !self.0.pooled {
            self.work();
        }
        self.0.value.get().is_some()
    }

    /// Does the work, or waits for the thread that is doing it.
    pub fn get(&self) -> &T {
        self.work();
        self.0.value.wait()
    }
}
