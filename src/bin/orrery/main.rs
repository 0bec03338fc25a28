//! `orrery`: runs the plugin with no window, and prints CSV.

mod columns;
mod events;
mod failure;
mod headless;
mod import;
mod info;
mod log;
mod names;
mod progress;
mod replay;
mod run;
mod source;
mod table;
mod verify;

use std::process::ExitCode;

use clap::Parser;

/// Runs bevy_orrery scenarios and replays with no window or GPU.
#[derive(Parser)]
#[command(name = "orrery", version)]
enum Command {
    /// Simulate a scenario, and print the states of its bodies as CSV.
    Run(run::Options),
    /// Play a recording, and print the states of its bodies as CSV.
    Replay(replay::Options),
    /// Simulate a recording again, and check it against each of its snapshots.
    Verify(source::ReplayFile),
    /// Describe a scenario, a replay, a save or a replay code.
    Info(info::Options),
    /// Print a scenario made from JPL Horizons vectors, element sets or a table of bodies.
    Import(import::Options),
}

fn main() -> ExitCode {
    log::print_date_warnings();
    let outcome = match Command::parse() {
        Command::Run(options) => run::run(options),
        Command::Replay(options) => replay::replay(options),
        Command::Verify(file) => verify::verify(&file),
        Command::Info(options) => info::info(&options),
        Command::Import(options) => import::import(&options),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
