//! The number in the header of a file, a code or a RON snapshot.
//!
//! Each is written with the lowest version that has all of its content, so that an earlier release
//! opens whatever it can understand and calls the rest too new.

use crate::replay::ReplayError;

/// The version of the first release.
pub const V1: u16 = 1;
/// Version 1 with extensions, with described values, and with the edits and inputs that the first
/// release lacks.
pub const V2: u16 = 2;
const LATEST: u16 = V2;

/// Checks that this release can read a version.
pub fn check(version: u16) -> Result<(), ReplayError> {
    match version {
        0 => Err(ReplayError::damaged("there is no format version 0")),
        V1..=LATEST => Ok(()),
        _ => Err(ReplayError::TooNew(version)),
    }
}

/// The version for content that may have something which version 1 lacks.
pub(super) fn needing(more_than_v1: bool) -> u16 {
    if more_than_v1 { V2 } else { V1 }
}

/// The error for a header that does not fit the content after it.
pub(super) fn mismatch(stated: u16, needed: u16) -> ReplayError {
    ReplayError::damaged(format!("it says format version {stated}, but holds version {needed}"))
}
