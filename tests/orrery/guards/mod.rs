//! Guards against changes that nobody meant to make.
//!
//! [`stored`] holds the bytes and names that every later release must keep. [`pinned`] holds the
//! bits of whole runs, which a deliberate change of the arithmetic may pin again.

mod pinned;
mod stored;

use bevy::math::DVec3;
use bevy_orrery::prelude::*;
use pinned::props::*;
use serde::{Deserialize, Serialize};

/// Bevy's task pool is global, so another size takes another process.
#[test]
fn four_threads_give_the_same_pins() {
    let tests = "guards::pinned::crowds";
    let output = std::process::Command::new(std::env::current_exe().unwrap())
        .arg(tests)
        .env(pinned::THREADS, "4")
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && text.contains("a_fleet ... ok"), "{text}");
}
