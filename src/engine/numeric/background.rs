//! A value that is computed in the background before it is needed.
//!
//! With threads, one of them does the work at a stretch. Without, as in a browser, the work is done
//! in slices between frames.

use core::time::Duration;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use bevy::{platform::time::Instant, tasks::AsyncComputeTaskPool};

/// Whether Bevy's pools have no threads, so that long work should return after each short slice.
pub const IS_SLICED: bool = !bevy::tasks::cfg::multi_threaded!();

/// The work that waits for its next slice.
static WAITING: Mutex<VecDeque<Weak<dyn Sliced>>> = Mutex::new(VecDeque::new());

type Step<T> = Box<dyn FnMut() -> Option<T> + Send>;

struct Shared<T> {
    work: Mutex<Option<Step<T>>>,
    value: OnceLock<T>,
    /// Whether the app has a pool, and so threads or frames.
    pooled: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

trait Sliced: Send + Sync {
    /// Does one slice, and returns whether more are to come.
    fn slice(&self) -> bool;
}

impl<T: Send + Sync> Sliced for Shared<T> {
    fn slice(&self) -> bool {
        let mut work = locked(&self.work);
        if let Some(value) = work.as_mut().and_then(|step| step()) {
            // What the work held is let go before anyone sees the value.
            *work = None;
            self.value.get_or_init(|| value);
        }
        work.is_some()
    }
}

/// Gives the work that has no thread a slice each in turn, for about this long.
pub fn work_in_slices(budget: Duration) {
    let (started, next) = (Instant::now(), || locked(&WAITING).pop_front());
    while started.elapsed() < budget
        && let Some(work) = next()
    {
        if work.upgrade().is_some_and(|work| work.slice()) {
            locked(&WAITING).push_back(work);
        }
    }
}

/// Work for whichever thread gets to it first, so that waiting for it cannot hang on a pool that
/// is busy or has no threads. Clones share it, and dropping them all cancels the slices that are left.
pub struct Background<T>(Arc<Shared<T>>);

impl<T> Clone for Background<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + Sync + 'static> Background<T> {
    /// Starts work that calls `step` until it gives the value. `step` must not panic. If the app has
    /// no pool, the work is left to the first thread that asks after it.
    pub fn spawn(step: impl FnMut() -> Option<T> + Send + 'static) -> Self {
        let pool = AsyncComputeTaskPool::try_get();
        let shared = Arc::new(Shared {
            work: Mutex::new(Some(Box::new(step))),
            value: OnceLock::new(),
            pooled: pool.is_some(),
        });
        let weak = Arc::downgrade(&shared);
        match pool {
            Some(_) if IS_SLICED => {
                let mut waiting = locked(&WAITING);
                waiting.retain(|work| work.strong_count() > 0);
                waiting.push_back(weak);
            }
            Some(pool) => pool
                .spawn(async move { while weak.upgrade().is_some_and(|it| it.slice()) {} })
                .detach(),
            None => {}
        }
        Self(shared)
    }

    pub fn is_ready(&self) -> bool {
        if !self.0.pooled {
            self.get();
        } else if IS_SLICED {
            // A game that drives its ticks without frames must get on too.
            self.0.slice();
        }
        self.0.value.get().is_some()
    }

    /// Does the work, or waits for the thread that is doing it.
    pub fn get(&self) -> &T {
        while self.0.value.get().is_none() && self.0.slice() {}
        self.0.value.wait()
    }
}

/// [`Background`] work whose value is taken once.
pub struct Errand<T>(Background<Mutex<Option<T>>>);

impl<T> Clone for Errand<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: Send + 'static> Errand<T> {
    pub fn spawn(mut step: impl FnMut() -> Option<T> + Send + 'static) -> Self {
        Self(Background::spawn(move || step().map(|value| Mutex::new(Some(value)))))
    }

    pub fn is_ready(&self) -> bool {
        self.0.is_ready()
    }

    /// Waits for the value, unless a clone has taken it.
    pub fn wait(self) -> Option<T> {
        locked(self.0.get()).take()
    }

    /// Empties a slot whose errand is done, and gives the value.
    pub fn collect(slot: &mut Option<Self>) -> Option<T> {
        slot.take_if(|errand| errand.is_ready())?.wait()
    }
}
