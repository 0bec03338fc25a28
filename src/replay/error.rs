use std::{io, path::Path};

use crate::gravity::RestoreError;

/// Why a recording, a save or a code could not be made or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ReplayError {
    /// A file could not be read or written.
    #[error("{path}: {message}")]
    #[non_exhaustive]
    Io {
        /// The file.
        path: String,
        /// What the system said.
        message: String,
    },
    /// The data is of some other kind.
    #[error("this is not a replay, a save or a replay code")]
    NotAReplay,
    /// A later release wrote it, in this format version.
    #[error("this is format version {0}, from a later release; update the game to open it")]
    TooNew(u16),
    /// A later release wrote it, with a kind of state that this release does not know.
    #[error(
        "this holds the extension {name:?} (version {version}), from a later release; update the game to open it"
    )]
    #[non_exhaustive]
    UnknownExtension {
        /// The name that the state is stored under.
        name: String,
        /// Its version in the file.
        version: u32,
    },
    /// Its end is missing, and too little is left to open.
    #[error("this is cut short; get the whole of it")]
    Cut,
    /// It was altered, or does not make sense.
    #[error("this is damaged or was altered: {0}")]
    Damaged(String),
    /// It asks for more memory or time than a stranger's file may.
    #[error("this is over the limit of {limit} {what}")]
    #[non_exhaustive]
    OverLimit {
        /// What is counted.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
    },
    /// Another game made it.
    #[error("this belongs to the game {0:?}")]
    WrongGame(String),
    /// A registered type has changed, and has no migration from the stored version.
    #[error(
        "{name:?} is stored as version {stored}, but is version {current} in this game, which has no migration from {stored}"
    )]
    #[non_exhaustive]
    TypeVersion {
        /// The name that the type is registered under.
        name: String,
        /// The version in the file.
        stored: u32,
        /// The version in the game.
        current: u32,
    },
    /// A value of a registered type could not be written or read.
    #[error(
        "{name:?} (version {version}) could not be stored or read: {cause}; if the type has changed, raise its version and add a migration"
    )]
    #[non_exhaustive]
    TypeData {
        /// The name that the type is registered under.
        name: String,
        /// The version of the value.
        version: u32,
        /// What went wrong.
        cause: String,
    },
    /// The state could not be taken from the world or put into it.
    #[error(transparent)]
    Restore(#[from] RestoreError),
    /// There is no recording to seek in or to take over from.
    #[error("there is no recording; record or play one first")]
    NoRecording,
}

impl ReplayError {
    pub(super) fn io(path: &Path, error: &io::Error) -> Self {
        Self::Io { path: path.display().to_string(), message: error.to_string() }
    }

    pub(super) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
