//! The peers for forces, each in a process of its own.

use std::{env, process::Command};

use bevy::{math::DVec3, prelude::*};

use super::{Cluster, Outcome, nbody::Method};
use crate::peer;

/// `particular`, in the program that `PARTICULAR` names.
pub fn particular(
    cluster: &Cluster,
    method: Method,
    rounds: usize,
    threads: usize,
) -> Result<Outcome> {
    let program = env::var("PARTICULAR").map_err(|_| "benchmarks/run builds particular")?;
    let method = match method {
        Method::Direct => "direct".into(),
        Method::Tree { theta } => theta.to_string(),
    };
    let mut command = Command::new(program);
    command.args([method, rounds.to_string(), threads.to_string()]);
    ask(command.env("RAYON_NUM_THREADS", threads.to_string()), cluster)
}

/// REBOUND's tree, in the Python that `PYTHON` names. It has one thread.
pub fn rebound(cluster: &Cluster, theta: f64, rounds: usize) -> Result<Outcome> {
    ask(peer::script("tree.py").args([theta.to_string(), rounds.to_string()]), cluster)
}

fn ask(command: &mut Command, cluster: &Cluster) -> Result<Outcome> {
    let line = |(gm, DVec3 { x, y, z }): (&f64, &DVec3)| format!("{gm} {x} {y} {z}\n");
    let bodies: String = cluster.gm.iter().zip(&cluster.positions).map(line).collect();
    let text = peer::ask(command, &bodies)?;
    let numbers = text.split_whitespace().map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    match &numbers[..] {
        [seconds, rest @ ..] if rest.len() == 3 * cluster.gm.len() => {
            let accelerations: Vec<_> = rest.chunks(3).map(DVec3::from_slice).collect();
            Ok(cluster.judge(*seconds, &accelerations))
        }
        _ => Err(format!("{command:?} gave no forces").into()),
    }
}
