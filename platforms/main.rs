//! The pinned runs and an exchange of replays, for `.ci/platforms` to run on each CPU. The working
//! directory must be the project's root.

#[path = "../tests/orrery/element_sets.rs"]
mod element_sets;
mod exchange;
mod files;
#[path = "../tests/orrery/game.rs"]
#[expect(dead_code, reason = "the pinned runs use only part of it")]
mod game;
#[path = "../tests/orrery/guards/pinned/mod.rs"]
mod pinned;
#[cfg(target_family = "wasm")]
#[path = "../tests/small_stack/runs.rs"]
mod runs;
