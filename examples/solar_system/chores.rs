//! Long jobs that leave the frames coming, with or without threads.

use core::future::poll_fn;
use core::task::{Poll, Waker};
use core::time::Duration;
use std::sync::Mutex;

use bevy::{platform::time::Instant, prelude::*, tasks::futures_lite::future::yield_now};

/// How long all jobs together may run between two frames, where they share the one thread.
const SHARE: Duration = Duration::from_millis(10);

/// When the jobs began to run after the last frame, and those that wait for the next.
static TURN: Mutex<(Option<Instant>, Vec<Waker>)> = Mutex::new((None, Vec::new()));

pub fn plugin(app: &mut App) {
    app.add_systems(Last, || {
        let (_, waiting) = core::mem::take(&mut *TURN.lock().unwrap());
        waiting.into_iter().for_each(Waker::wake);
    });
}

/// A task calls this every millisecond or so. In a browser it then waits for a frame if one is due.
pub async fn breathe() {
    if cfg!(not(target_family = "wasm")) {
        return yield_now().await;
    }
    poll_fn(|context| {
        let (since, waiting) = &mut *TURN.lock().unwrap();
        if since.get_or_insert_with(Instant::now).elapsed() < SHARE {
            return Poll::Ready(());
        }
        waiting.push(context.waker().clone());
        Poll::Pending
    })
    .await;
}
