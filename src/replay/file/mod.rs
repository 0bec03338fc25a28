//! Recordings as files and as text. `docs/replay-format.md` describes both.

pub(super) mod blocks;
pub(super) mod code;
mod deflate;
pub(super) mod saver;
pub(super) mod writer;
