//! The ways in which a command ends early.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// Prints a warning. Unlike `eprintln!`, it does not panic if standard error is closed.
pub fn warn(warning: impl Display) {
    writeln!(io::stderr(), "warning: {warning}").ok();
}

pub enum Failure {
    /// A bad file or a failed check.
    Failed(String),
    /// Arguments that make no sense for this file.
    Usage(String),
    /// The reader of the output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn of_output(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(format!("cannot write the output: {error}")),
        }
    }

    pub fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Failed(message) => (1, message),
            Self::Usage(message) => (2, message),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        // `eprintln!` would panic if standard error is closed too.
        writeln!(io::stderr(), "error: {message}").ok();
        ExitCode::from(status)
    }
}
