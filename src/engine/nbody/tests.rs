//! The kernels against a plain sum in `f64`.

use bevy::math::DVec3;
use bevy::tasks::{AsyncComputeTaskPool, ComputeTaskPool, TaskPool, TaskPoolBuilder, block_on};
use fearless_simd::Level;

use super::samples::{Random, Reference, plummer};
use super::{Method, Solver, Workers};

const TREE: Method = Method::Tree { theta: Method::THETA };
/// Each method with the median error that it promises.
const METHODS: [(Method, f64); 2] = [(Method::Direct, 1e-5), (TREE, 2e-3)];
const AU: f64 = 1.495_978_707e11;

fn solve_by(
    workers: Workers,
    method: Method,
    softening: f64,
    at: &[DVec3],
    gm: &[f64],
) -> Vec<DVec3> {
    let mut out = vec![DVec3::NAN; gm.len()];
    Solver::default().accelerations_by(workers, method, softening, at, gm, &mut out);
    out
}

fn solve(method: Method, softening: f64, at: &[DVec3], gm: &[f64]) -> Vec<DVec3> {
    solve_by(Workers::new(None), method, softening, at, gm)
}

/// Both methods keep their median, and no body is off by more than 100 times that.
#[track_caller]
fn assert_accurate(softening: f64, at: &[DVec3], gm: &[f64]) {
    let reference = Reference::new(softening, at, gm, 2000);
    for (method, limit) in METHODS {
        let out = solve(method, softening, at, gm);
        let [median, worst] = [0.5, 1.0].map(|share| reference.error(&out, share));
        assert!(out.iter().all(|pull| pull.is_finite()), "{method:?}");
        assert!(
            median < limit && worst < 100.0 * limit,
            "{method:?}, {} bodies: median {median:e}, worst {worst:e}",
            gm.len()
        );
    }
}

fn checksum(out: &[DVec3]) -> u64 {
    let bytes = out.iter().flat_map(|pull| pull.to_array()).flat_map(f64::to_le_bytes);
    bytes.fold(0xcbf2_9ce4_8422_2325, |sum, byte| {
        (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

/// A cluster of unequal bodies, a tenth of them with no mass.
fn uneven(count: usize) -> (Vec<DVec3>, Vec<f64>) {
    let (at, gm) = plummer(count);
    let mut random = Random(7);
    (at, gm.iter().map(|gm| gm * (random.next() - 0.1).max(0.0)).collect())
}

#[test]
fn any_count_matches_a_plain_sum() {
    for count in [1, 2, 15, 16, 17, 64, 65, 255, 256, 257, 700, 4097] {
        let (at, gm) = plummer(count);
        assert_accurate(0.0, &at, &gm);
        let (at, gm) = uneven(count);
        assert_accurate(0.05, &at, &gm);
    }
    assert_eq!(solve(TREE, 0.0, &[], &[]), []);
}

#[test]
fn the_default_angle_holds_for_a_large_cluster() {
    let (at, gm) = plummer(100_000);
    let out = solve(Method::auto(gm.len()), 0.0, &at, &gm);
    let reference = Reference::new(0.0, &at, &gm, 500);
    assert!(reference.error(&out, 0.5) < 2e-3 && reference.error(&out, 0.99) < 2e-2);
}

#[test]
fn the_buffers_are_small_and_stay_in_place() {
    let (at, gm) = plummer(30_000);
    let (mut solver, mut out) = (Solver::default(), vec![DVec3::ZERO; gm.len()]);
    let [first, second] = [(); 2].map(|()| {
        solver.accelerations(TREE, 0.0, &at, &gm, &mut out);
        let Solver { points, tree, .. } = &solver;
        let nodes = tree.nodes.capacity() * size_of_val(&tree.nodes[0]);
        // Seven rows of points, and a key for each body.
        let bytes =
            nodes + 4 * (7 * points.mass.capacity() + tree.groups.capacity()) + 8 * gm.len();
        (bytes / gm.len(), points.mass.as_ptr(), tree.nodes.as_ptr())
    });
    assert!(first.0 <= 60, "{} bytes a body", first.0);
    assert_eq!(first, second);
    assert_eq!(solver.clone().tree.nodes.capacity(), 0);
}

#[test]
fn a_smaller_angle_gives_a_smaller_error_down_to_rounding() {
    let (at, gm) = uneven(5000);
    let reference = Reference::new(0.01, &at, &gm, 500);
    let error = |theta| reference.error(&solve(Method::Tree { theta }, 0.01, &at, &gm), 0.5);
    let errors = [0.8, 0.4, 0.2, 0.1, 0.0].map(error);
    assert!(errors.is_sorted_by(|wide, narrow| *wide > 2.0 * narrow), "{errors:?}");
    assert!(errors[4] < 1e-6 && error(f64::NAN) < 1e-6 && error(-1.0) < 1e-6, "{errors:?}");
    assert!(error(f64::INFINITY) < 0.1);
}

#[test]
fn bodies_on_one_point_have_finite_forces() {
    for softening in [0.0, 0.01] {
        let (mut at, gm) = plummer(4000);
        at[..1000].fill(DVec3::new(0.3, -0.7, 0.1));
        assert_accurate(softening, &at, &gm);
        for (method, _) in METHODS {
            assert_eq!(solve(method, softening, &at[..1000], &gm[..1000]), [DVec3::ZERO; 1000]);
        }
    }
}

#[test]
fn the_depth_is_bounded_however_the_bodies_nest() {
    fn depth(solver: &Solver, index: u32) -> usize {
        let node = &solver.tree.nodes[index as usize];
        let inner = node.link.iter().zip(node.bodies).filter(|&(&link, n)| link != 0 && n == 0);
        1 + inner.map(|(&link, _)| depth(solver, link)).max().unwrap_or(0)
    }
    let mut heap = vec![DVec3::ONE; 1000];
    heap.push(DVec3::ZERO);
    let halving = core::iter::successors(Some(DVec3::ONE), |at| Some(*at * 0.5)).take(1001);
    for (at, limit) in [(heap, 5), (halving.collect(), 60)] {
        let (mut solver, mut out) = (Solver::default(), vec![DVec3::NAN; 1001]);
        solver.accelerations(TREE, 1e-3, &at, &[1.0; 1001], &mut out);
        assert!(depth(&solver, 0) <= limit, "{} levels", depth(&solver, 0));
        assert!(Reference::new(1e-3, &at, &[1.0; 1001], 1001).error(&out, 0.5) < 2e-3);
    }
}

#[test]
fn one_distant_body_costs_the_others_nothing() {
    for direction in [DVec3::X, DVec3::NEG_ONE, DVec3::new(0.3, -0.9, 0.5)] {
        for distance in [1e6, 1e10] {
            let (mut at, gm) = plummer(3000);
            at[0] = direction * distance;
            assert_accurate(0.0, &at, &gm);
        }
    }
}

#[test]
fn a_small_cluster_at_30_au_has_the_forces_that_it_has_at_the_origin() {
    let mut random = Random(30);
    let home: Vec<_> = (0..2000).map(|_| random.in_ball() * 1e6).collect();
    let away: Vec<_> = home.iter().map(|at| at + DVec3::new(18.0, -24.0, 0.1) * AU).collect();
    let gm = vec![1e5; home.len()];
    let reference = Reference::new(0.0, &home, &gm, 2000);
    for (method, limit) in METHODS {
        assert!(reference.error(&solve(method, 0.0, &away, &gm), 0.5) < limit, "{method:?}");
    }
    // With one cluster in each place, no origin is near both.
    assert_accurate(0.0, &[home, away].concat(), &gm.repeat(2));
}

#[test]
fn a_moon_far_from_the_sun_feels_its_planet() {
    let mut random = Random(9);
    let mut at: Vec<_> = (0..1000).map(|_| random.in_ball() * 40.0 * AU).collect();
    let mut gm = vec![1e9; at.len()];
    (at[1], gm[1]) = (DVec3::ZERO, 1.327e20);
    (at[0], gm[0]) = (DVec3::new(20.0, 31.0, 5.0) * AU, 8.7e11);
    at[500] = at[0] + DVec3::new(1.1e7, 1.5e7, 0.6e7);
    // A sample of two is the planet and its moon.
    let reference = Reference::new(0.0, &at, &gm, 2);
    for (method, _) in METHODS {
        let worst = reference.error(&solve(method, 0.0, &at, &gm), 1.0);
        assert!(worst < 1e-4, "{method:?}: {worst:e}");
    }
}

#[test]
fn flat_and_thin_systems_match_a_plain_sum() {
    let (at, gm) = plummer(3000);
    let disc: Vec<_> = at.iter().map(|at| at.with_z(0.0)).collect();
    let reference = Reference::new(0.05, &disc, &gm, 1000);
    assert!(reference.error(&solve(Method::Direct, 0.05, &disc, &gm), 0.5) < 1e-5);
    // Flat cells all err the same way, so a disc is less exact than a sphere.
    let median = reference.error(&solve(TREE, 0.05, &disc, &gm), 0.5);
    assert!(median < 4e-3, "{median:e}");
    let mut ring: Vec<_> = disc.iter().map(|at| at.normalize() + 0.01 * at).collect();
    let mut gm = gm;
    (ring[0], gm[0]) = (DVec3::ZERO, 1e4);
    assert_accurate(0.01, &ring[..], &gm);
}

#[test]
fn any_units_will_do() {
    let (at, gm) = uneven(600);
    for (length, mass) in [(3e19, 1e31), (1e-15, 1e-37), (1e100, 1e250), (1e-100, 1e-250)] {
        let at: Vec<_> = at.iter().map(|at| at * length).collect();
        let gm: Vec<_> = gm.iter().map(|gm| gm * mass).collect();
        assert_accurate(0.01 * length, &at, &gm);
    }
    // A change of units by powers of two changes no bit.
    let wide: Vec<_> = at.iter().map(|at| at * 1024.0).collect();
    let heavy: Vec<_> = gm.iter().map(|gm| gm * 1024.0 * 1024.0).collect();
    for (method, _) in METHODS {
        assert_eq!(solve(method, 1024.0, &wide, &heavy), solve(method, 1.0, &at, &gm));
    }
}

#[test]
fn bad_values_leave_the_other_bodies_alone() {
    let (mut at, mut gm) = plummer(600);
    let good = Reference::new(0.0, &at[..594], &gm[..594], 600);
    at[594..597].copy_from_slice(&[DVec3::NAN, DVec3::INFINITY, DVec3::MIN]);
    gm[597..].copy_from_slice(&[f64::NAN, f64::INFINITY, -1.0]);
    for (method, limit) in METHODS {
        let out = solve(method, f64::NAN, &at, &gm);
        assert!(good.error(&out, 0.5) < limit && out.iter().all(|pull| pull.is_finite()));
        assert_eq!(out[594..597], [DVec3::ZERO; 3]);
        assert_eq!(solve(method, 0.0, &at, &[0.0; 600]), [DVec3::ZERO; 600]);
        assert_eq!(solve(method, f64::INFINITY, &at, &gm), [DVec3::ZERO; 600]);
    }
}

/// Every instruction set that this CPU can run.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let all = [
        Some(best),
        Some(Level::baseline()),
        #[cfg(target_arch = "x86_64")]
        best.as_sse4_2().map(Level::Sse4_2),
        #[cfg(target_arch = "x86_64")]
        best.as_avx2().map(Level::Avx2),
    ];
    all.into_iter().flatten().collect()
}

#[test]
fn the_bits_are_the_same_on_any_threads_and_instruction_set() {
    let pools = [1, 6].map(|helpers| TaskPoolBuilder::new().num_threads(helpers).build());
    let mut workerss = vec![Workers::new(Some(&pools[0])), Workers::new(Some(&pools[1]))];
    for level in levels() {
        workerss.push(Workers::new(None));
        workerss.last_mut().unwrap().simd = level;
    }
    let mut sums = Vec::new();
    for (method, most) in [(Method::Direct, 4097), (TREE, 4097), (TREE, 60_001)] {
        for count in [1, 15, 16, 17, most] {
            let (mut at, gm) = uneven(count);
            at[0] *= 1e6;
            let sum = |&workers| checksum(&solve_by(workers, method, 1e-3, &at, &gm));
            let all: Vec<_> = workerss.iter().map(sum).collect();
            assert!(all.iter().all(|&sum| sum == all[0]), "{method:?}, {count} bodies: {all:x?}");
            sums.extend((count == most).then_some(all[0]));
        }
    }
    // These change only with the arithmetic, and old replays then drift between their snapshots.
    assert_eq!(
        sums,
        [0xa956_ce59_4144_1932, 0x898a_d215_b093_ad76, 0x0e23_6e77_c080_b337],
        "{sums:#x?}"
    );
}

#[test]
fn a_used_solver_in_a_background_task_gives_the_bits_of_a_new_one() {
    ComputeTaskPool::get_or_init(TaskPool::new);
    let task = AsyncComputeTaskPool::get_or_init(TaskPool::new).spawn(async {
        let mut solver = Solver::default();
        for count in [5000, 300, 1100, 3] {
            let (at, gm) = uneven(count);
            for (method, _) in METHODS {
                let mut out = vec![DVec3::NAN; count];
                solver.accelerations(method, 0.0, &at, &gm, &mut out);
                assert_eq!(checksum(&out), checksum(&solve(method, 0.0, &at, &gm)));
            }
        }
    });
    block_on(task);
}

#[test]
fn slices_give_the_bits_of_one_call() {
    let spread = |n: u32, root: f64| (root.sqrt() * f64::from(n)).fract();
    let positions = Vec::from_iter(
        (0..3000).map(|n| DVec3::new(spread(n, 2.0), spread(n, 3.0), spread(n, 5.0))),
    );
    let gm = Vec::from_iter((0..3000).map(|n| spread(n, 7.0)));
    for method in [Method::Direct, Method::Tree { theta: 0.6 }] {
        let (mut whole, mut sliced) = (vec![DVec3::ZERO; 3000], vec![DVec3::NAN; 3000]);
        Solver::default().accelerations(method, 0.01, &positions, &gm, &mut whole);
        let mut solver = Solver::default();
        let last = (0..)
            .find(|&number| solver.slice(number, (method, 0.01), (&positions, &gm), &mut sliced));
        assert!(last > Some(3) && whole == sliced, "{method:?} in {last:?} slices");
    }
}
