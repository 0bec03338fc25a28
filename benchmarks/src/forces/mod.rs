//! One evaluation of the forces in a Plummer sphere: the direct sum and the tree beside
//! `particular` and REBOUND, on one thread and two, and at growing sizes.

#[path = "../../../src/engine/nbody/mod.rs"]
#[expect(dead_code, reason = "the benchmark chooses its own threads")]
mod nbody;
mod peers;
#[path = "../../../src/engine/nbody/samples.rs"]
mod samples;

use std::time::Instant;

use bevy::{math::DVec3, prelude::*, tasks::TaskPoolBuilder};

use bevy_orrery::{clock::run_tick, prelude::*};
use nbody::{Method, Solver, Workers};
use samples::Reference;

use crate::{child, game};

/// The median error to which each tree is tuned.
const ERROR: f64 = 2e-3;
/// The contestants take turns and the best of each counts, so that other load favours none.
const TURNS: usize = 3;

struct Cluster {
    positions: Vec<DVec3>,
    gm: Vec<f64>,
    reference: Reference,
}

#[derive(Clone, Copy)]
struct Outcome {
    seconds: f64,
    median: f64,
    /// The error that 99% of the bodies stay within.
    tail: f64,
}

type Contestant<'a> = (&'a str, &'a dyn Fn() -> Result<Outcome>);

impl Cluster {
    fn new(count: usize) -> Self {
        let (positions, gm) = samples::plummer(count);
        Self { reference: Reference::new(0.0, &positions, &gm, 2000), positions, gm }
    }

    fn judge(&self, seconds: f64, accelerations: &[DVec3]) -> Outcome {
        let [median, tail] = [0.5, 0.99].map(|share| self.reference.error(accelerations, share));
        Outcome { seconds, median, tail }
    }

    fn ours(&self, method: Method, rounds: usize, threads: usize) -> Result<Outcome> {
        let pool = (threads > 1).then(|| TaskPoolBuilder::new().num_threads(threads - 1).build());
        let (workers, mut solver) = (Workers::new(pool.as_ref()), Solver::default());
        let (mut best, mut out) = (f64::MAX, vec![DVec3::ZERO; self.gm.len()]);
        for _ in 0..rounds {
            let started = Instant::now();
            solver.accelerations_by(workers, method, 0.0, &self.positions, &self.gm, &mut out);
            best = best.min(started.elapsed().as_secs_f64());
        }
        Ok(self.judge(best, &out))
    }
}

pub fn run() -> Result {
    direct()?;
    tree()?;
    sizes()
}

fn direct() -> Result {
    let (cluster, method) = (&Cluster::new(4096), Method::Direct);
    println!("Direct forces of 4,096 bodies");
    let [one, two, peer_one, peer_two] = race([
        ("bevy_orrery, 1 thread", &|| cluster.ours(method, 100, 1)),
        ("bevy_orrery, 2 threads", &|| cluster.ours(method, 100, 2)),
        ("particular, 1 thread", &|| peers::particular(cluster, method, 100, 1)),
        ("particular, 2 threads", &|| peers::particular(cluster, method, 100, 2)),
    ])?;
    conclude([one, two], [peer_one, peer_two]);
    Ok(())
}

fn tree() -> Result {
    let (cluster, tree) = (&Cluster::new(100_000), |theta| Method::Tree { theta });
    let ours = tune(|theta| cluster.ours(tree(theta), 1, 2))?;
    let particular = tune(|theta| peers::particular(cluster, tree(theta), 1, 2))?;
    let rebound = tune(|theta| peers::rebound(cluster, theta, 1))?;
    println!(
        "Tree forces of 100,000 bodies, at angles {ours:.3}, {particular:.3} and {rebound:.3}"
    );
    let [one, two, peer_one, peer_two, rebound] = race([
        ("bevy_orrery, 1 thread", &|| cluster.ours(tree(ours), 10, 1)),
        ("bevy_orrery, 2 threads", &|| cluster.ours(tree(ours), 10, 2)),
        ("particular, 1 thread", &|| peers::particular(cluster, tree(particular), 2, 1)),
        ("particular, 2 threads", &|| peers::particular(cluster, tree(particular), 2, 2)),
        ("REBOUND, 1 thread", &|| peers::rebound(cluster, rebound, 2)),
    ])?;
    conclude([one, two], [peer_one.min(rebound), peer_two.min(rebound)]);
    Ok(())
}

/// A whole tick with one tree step, beside REBOUND's forces alone.
pub fn tree_step() -> Result {
    let cluster = &Cluster::new(100_000);
    let ours = tune(|theta| cluster.ours(Method::Tree { theta }, 1, 2))?;
    let rebound = tune(|theta| peers::rebound(cluster, theta, 1))?;
    let forces = || cluster.ours(Method::Tree { theta: ours }, 10, 1);
    // With no thread in the pool, the one that runs the tick does all.
    let tick = || Ok(child::run("tree", 0, &[&ours.to_string()])?.trim().parse()?);
    println!("A tree step of 100,000 bodies on one thread");
    let [_, whole, theirs] = race([
        ("our forces", &forces),
        ("our whole tick", &|| tick().and_then(|seconds| Ok(Outcome { seconds, ..forces()? }))),
        ("REBOUND's forces", &|| peers::rebound(cluster, rebound, 2)),
    ])?;
    println!("bevy_orrery is {:.1} times as fast\n", theirs / whole);
    Ok(())
}

/// Prints the seconds of the quickest tick, in a process of its own.
pub fn fly_tree(arguments: &[String]) -> Result {
    let theta = arguments.first().ok_or("expected the opening angle")?.parse()?;
    let (mut app, (positions, gm)) = (game::empty(), samples::plummer(100_000));
    let mut clock = app.world_mut().resource_mut::<Clock>();
    let step = WorldTime::from_secs(0.01 * clock.step().as_secs_f64());
    clock.set_time_scale(TimeScale::World(0.01))?;
    let world = app.world_mut();
    world.resource_mut::<OrbitalGravity>().set_integrator(Integrator::tree(step, Some(theta)));
    world.resource_mut::<OrbitalGravity>().set_softening(1e-3);
    world.spawn_batch(
        positions.into_iter().zip(gm).map(|(at, gm)| (Body::massive_gm(gm), WorldPosition(at))),
    );
    game::take_edits(&mut app);
    let tick = |_| {
        let started = Instant::now();
        run_tick(app.world_mut());
        let seconds = started.elapsed().as_secs_f64();
        // A frame has the engine keep its steps, as drawing needs.
        app.update();
        seconds
    };
    let best = (0..10).map(tick).fold(f64::MAX, f64::min);
    let steps = app.world().resource::<OrbitalGravity>().steps();
    println!("{best}");
    if steps >= 20 { Ok(()) } else { Err(format!("20 ticks took only {steps} steps").into()) }
}

fn sizes() -> Result {
    for count in [10_000, 20_000, 100_000, 1_000_000] {
        let (cluster, method) = (Cluster::new(count), Method::auto(count));
        let rounds = 2 + 500_000 / count;
        println!("{count} bodies, {method:?}");
        race([
            ("1 thread", &|| cluster.ours(method, rounds, 1)),
            ("2 threads", &|| cluster.ours(method, rounds, 2)),
        ])?;
    }
    println!();
    Ok(())
}

/// The opening angle that gives a median error of [`ERROR`], to 2% of that where it can be had.
fn tune(run: impl Fn(f64) -> Result<Outcome>) -> Result<f64> {
    let mut theta = 0.5;
    for _ in 0..6 {
        let ratio = ERROR / run(theta)?.median;
        if (ratio - 1.0).abs() < 0.02 {
            break;
        }
        // The error goes about as the cube of the angle.
        theta *= libm::cbrt(ratio);
    }
    Ok(theta)
}

/// Prints the best outcome of each contestant, and returns its seconds.
fn race<const N: usize>(contestants: [Contestant; N]) -> Result<[f64; N]> {
    let mut best = [f64::MAX; N];
    for turn in 1..=TURNS {
        for ((name, run), best) in contestants.iter().zip(&mut best) {
            let Outcome { seconds, median, tail } = run()?;
            *best = best.min(seconds);
            if turn == TURNS {
                let time = 1000.0 * *best;
                println!("  {name:<24}{time:>9.2} ms   error: median {median:.2e}, 99% {tail:.1e}");
            }
        }
    }
    Ok(best)
}

fn conclude(ours: [f64; 2], theirs: [f64; 2]) {
    let [one, two] = [0, 1].map(|threads| theirs[threads] / ours[threads]);
    println!("bevy_orrery is {one:.2} times as fast on one thread and {two:.2} times on two");
    println!("two threads are {:.2} times as fast as one\n", ours[0] / ours[1]);
}
