//! Where saves, recordings and scenarios are kept: in files, or in a browser's storage.

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod browser;
mod busy;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod native;

#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) use browser::*;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub(crate) use native::*;

/// Whether a file can be written on a thread of its own.
pub(crate) const HAS_THREADS: bool = cfg!(not(target_family = "wasm"));
