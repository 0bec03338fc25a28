//! Measurements in a process of their own. A process has one task pool for good, so each number of
//! threads needs one.

use std::{env, process::Command};

use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};

/// The first argument of such a process.
pub const FLAG: &str = "--child";

/// Measures with these arguments, and prints the result for the process that asked.
pub type Task = fn(&[String]) -> Result;

/// Runs a task with this many threads in the compute pool, and returns what it prints.
pub fn run(task: &str, threads: usize, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new(env::current_exe()?);
    let output = command.args([FLAG, task, &threads.to_string()]).args(arguments).output()?;
    if !output.status.success() {
        return Err(String::from_utf8(output.stderr)?.into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Does what [`run`] has asked for, given the arguments after the flag.
pub fn serve(tasks: &[(&str, Task)], arguments: &[String]) -> Result {
    let [name, threads, rest @ ..] = arguments else {
        return Err("expected a task and a number of threads".into());
    };
    let threads = threads.parse()?;
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(threads).build());
    tasks.iter().find(|task| task.0 == name).ok_or("there is no such task")?.1(rest)
}
