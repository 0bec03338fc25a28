//! The refusal to write to a file that a recording holds.

use std::io::{Error, ErrorKind};

pub(super) fn error() -> Error {
    let cause = "a recording is being written to this file; stop it, or save to another";
    Error::new(ErrorKind::ResourceBusy, cause)
}
