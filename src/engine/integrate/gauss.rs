//! 8-stage Gauss–Legendre collocation, of order 16, and the choice of its step.
//!
//! A step of length `h` solves `Qᵢ = q + cᵢ·h·v + h²·Σⱼ Āᵢⱼ·a(Qⱼ)` for all stages at once by
//! fixed-point iteration (Hairer, Lubich and Wanner, *Geometric Numerical Integration*, chapters
//! II.1 and VIII.6). It starts from a [guess](super::guess) and never from the last step, so the
//! result depends on the start and the length alone. The attractors and the craft each have their
//! own loop; this is what the two share.

use fearless_simd::{f64x8, prelude::*};

use crate::engine::model::Step;
use crate::engine::numeric::{Stages, larger, tables};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// A pair is weak if `GM·h²/r³` is below this. That figure is how far an error in acceleration
/// carries into the next round, so a weak pair need not be computed in every round.
const WEAK: f64 = 1e-6;
/// A round *shifts* the stages of a body. Weak forces are computed in the first round, and again
/// after one in which all shifts are below this share of `pull × h²`.
pub const NEARLY_SETTLED: f64 = 1e-6;
/// They are final if the shifts in that round are below this.
pub const SETTLED: f64 = 3e-8;
/// A step takes about eight rounds. One that takes this many is too long.
pub const MOST_ROUNDS: u32 = 24;

/// The share of its time scale τ that a step may always take.
const STEP_OVER_TAU: f64 = 0.4;
/// A smooth step may be as long as τ, while the term of degree 7 in its acceleration stays below
/// this share of the pulls. A circle then takes 0.8 radians, and its velocity is good to 1e-11.
const SMOOTH: f64 = 4e-7;
/// A step that is smooth for less than this many of the usual ones is not lengthened. On such an
/// orbit the term grows fast, and the last step says little about the next.
const LEAST_GAIN: f64 = 1.35;
/// On a straight fall τ shrinks to 0.74 of itself in one step. A step after which it is below
/// this share was too long, and is done again.
const TOO_LONG: f64 = 0.6;
/// The longest step in seconds, about 30 million years.
const LONGEST: f64 = 1e15;
/// Bodies that need a shorter step than this many seconds have fallen onto one point.
const SHORTEST: f64 = 1e-14;

/// If gravity allows a step of this many seconds, another force is to blame when none is found.
pub const GRAVITY_IS_TAME: f64 = 1e-10;

/// Why no step could be found. Bodies are named by their indices.
#[derive(Clone, Copy)]
pub enum Failure {
    /// A body has fallen onto the centre of another, where the pull is infinite.
    Collapsed { body: usize, onto: usize },
    /// The thrust, the drag or the game's forces on this body are too violent.
    Runaway(usize),
    /// Nothing pulls or pushes this body, and still no step of it is finite.
    Adrift(usize),
}

/// One body's present approximation in the iteration.
#[derive(Clone, Copy, Default)]
pub struct Iterate {
    /// The displacement from the straight line.
    pub bend: Stages,
    pub acceleration: Stages,
    /// The sum of the forces that hardly depend on the bends.
    pub weak: Stages,
    /// The next acceleration, while thrust, drag and the game's forces are added to it.
    pub sum: Stages,
    /// The sum of the magnitudes of the pulls on the body. Errors are measured against it, since
    /// the acceleration itself vanishes where pulls cancel.
    pub pull: f64,
    /// The same at the last stage, which the caller fills in after the iteration.
    pub end_pull: f64,
}

/// Whether two bodies with this `GM` in sum, this far apart, form a weak pair in a step.
#[inline(always)]
pub fn is_weak(gm: f64, distance_squared: f64, seconds: f64) -> bool {
    let reach = gm * seconds * seconds / WEAK;
    reach * reach < distance_squared * distance_squared * distance_squared
}

/// The longest step that the pairs seen so far allow, from their state at its start.
#[derive(Clone, Copy)]
pub struct Cap {
    fresh: bool,
    /// The fourth power of the highest rate, which needs no square root for each pair.
    rate: f64,
}

impl Cap {
    /// `fresh` says that no earlier step proposes a length, so the cap alone must be safe.
    pub fn new(fresh: bool) -> Self {
        Self { fresh, rate: 0.0 }
    }

    /// Takes in a pair with this `GM` in sum, and returns whether it is the tightest so far.
    ///
    /// A step may use half the time in which the pair would meet, or a fast flyby of a small body
    /// is stepped over. It may use one radian of their orbit, because a strong outside pull hides
    /// a tight pair from τ.
    #[inline(always)]
    pub fn include(&mut self, gm: f64, gap: &StateVector, inverse_square: f64) -> bool {
        let closing = if self.fresh {
            gap.velocity.length_squared() * inverse_square
        } else {
            let rate = larger(-gap.position.dot(gap.velocity), 0.0) * inverse_square;
            4.0 * rate * rate
        };
        let gm_over_square = gm * inverse_square;
        // On one point the first term is NaN, which `larger` passes over, and the second infinite.
        let rate = larger(closing * closing, gm_over_square * gm_over_square * inverse_square);
        let tightest = rate > self.rate;
        if tightest {
            self.rate = rate;
        }
        tightest
    }

    pub fn seconds(self) -> f64 {
        let share = if self.fresh { 0.2 } else { 1.0 };
        (share / self.rate.sqrt().sqrt()).min(LONGEST)
    }
}

impl Iterate {
    /// The states at the stages of a step of `seconds`, as the iteration has them so far.
    pub fn states(&self, start: StateVector, seconds: f64) -> [StateVector; 8] {
        core::array::from_fn(|stage| {
            let gained = self.acceleration.weigh(&tables::STAGE_VELOCITY.map(|row| row[stage]));
            StateVector::new(
                start.position
                    + start.velocity * (tables::NODES[stage] * seconds)
                    + self.bend.stage(stage),
                start.velocity + gained * seconds,
            )
        })
    }

    /// Finds the bend that the acceleration gives, and returns the shift of the last stage. Errors
    /// add up along the step, so that is the largest.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn rebend<S: Simd>(&mut self, bending: &[f64x8<S>; 8]) -> f64 {
        let before = self.bend.stage(7);
        // Broadcasts from memory are free, where those from registers compete with the arithmetic.
        core::hint::black_box(&self.acceleration).weigh_lanes(bending).store(&mut self.bend);
        (self.bend.stage(7) - before).abs().element_sum()
    }

    /// The pulls at the end of the step.
    #[inline(always)]
    fn last_pull(&self) -> f64 {
        larger(self.acceleration.stage(7).length(), self.end_pull)
    }

    /// `2h²/τ²` at the end of a step of length `h`.
    ///
    /// `τ² = 2P²/(|j|² + P|s|)` for jerk `j` and snap `s` is the criterion of Pham, Rein and
    /// Spiegel (2024), with the sum of the pulls `P` in place of the acceleration.
    #[inline(always)]
    pub fn haste(&self) -> f64 {
        let pull = self.last_pull();
        if pull < f64::MIN_POSITIVE {
            return 0.0;
        }
        let jerk = self.acceleration.weigh(&tables::END_JERK) * (1.0 / pull);
        let snap = self.acceleration.weigh(&tables::END_SNAP) * (1.0 / pull);
        jerk.length_squared() + snap.length()
    }

    /// As [`wanted_step`], but longer where the polynomial shows that it can be. τ is the same for
    /// a circle as for a plunge, yet a circle is as accurate in steps of twice the length.
    #[inline(always)]
    pub fn wanted_smooth_step(&self, seconds: f64) -> f64 {
        let safe = wanted_step(self.haste(), seconds);
        let highest = self.acceleration.weigh(&tables::DENSE_ACCELERATION[7]).length();
        // The eighth root settles on the same step as the seventh, and needs no `pow`.
        let smooth = seconds * (SMOOTH * self.last_pull() / highest).sqrt().sqrt().sqrt();
        // The ramp avoids a jump, across which steps would be found too long and done again.
        let ramp = safe + 3.0 * (smooth - LEAST_GAIN * safe);
        smooth.min(ramp).max(safe).min(safe / STEP_OVER_TAU)
    }
}

/// The step that a body with this [`Iterate::haste`] asks for after one of `seconds`.
#[inline(always)]
pub fn wanted_step(haste: f64, seconds: f64) -> f64 {
    STEP_OVER_TAU * seconds * (2.0 / haste).sqrt()
}

/// Tries steps from `allowed` seconds down, and none beyond `room`, until one is good.
///
/// `attempt` solves a step and returns the [`wanted_step`] after it, or `None` if it did not
/// converge. A step up to `rough` seconds need only converge.
pub fn find_step(
    mut allowed: f64,
    rough: f64,
    room: WorldTime,
    mut attempt: impl FnMut(f64) -> Option<f64>,
) -> Option<Step> {
    while allowed >= SHORTEST {
        let length = WorldTime::from_span_secs(allowed).min(room);
        let seconds = length.span_secs();
        allowed = match attempt(seconds) {
            Some(wanted) if wanted >= TOO_LONG * seconds || seconds <= rough => {
                let next = wanted.max(rough).min(2.0 * allowed).max(SHORTEST);
                return Some(Step::Running { length, next });
            }
            Some(wanted) => wanted.max(seconds / 8.0),
            None => seconds / 2.0,
        };
    }
    None
}
