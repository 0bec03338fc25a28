//! Correcting one manoeuvre against rehearsals of it, by Newton's method.

use bevy::math::{DMat3, DVec3, DVec4};

use super::rehearsal::{Rehearsal, seconds};
use super::rocket::Rocket;
use crate::engine::{Edit, FlightError};
use crate::orbit::{Aim, Maneuver, StateVector, Thrust};
use crate::units::WorldTime;

const MOST_ROUNDS: usize = 20;
const MOST_HALVINGS: usize = 6;

/// The derivatives are taken over this share of the orbital speed. It is far above the error of a
/// reading inside a step.
const NUDGE: f64 = 3e-7;

/// Moving a manoeuvre by a radian of its orbit counts as much as changing it by this share.
const COST_OF_A_RADIAN: f64 = 0.3;

/// A first guess at a manoeuvre, as an impulse.
#[derive(Clone, Copy)]
pub struct Guess {
    pub at: WorldTime,
    /// In world axes.
    pub change: DVec3,
    /// The craft relative to its primary at that time.
    pub state: StateVector,
    /// Whether the time may be changed too.
    pub may_slide: bool,
    pub engine: Option<Thrust>,
}

/// A manoeuvre with what came of it.
pub struct Corrected<T> {
    pub maneuver: Maneuver,
    pub delta_v: f64,
    pub outcome: T,
}

/// What is measured of a trial, and how far that is from what is wanted.
pub trait Aimed {
    type Outcome;

    /// Flies on from the start of a manoeuvre that has been planned.
    fn fly(&self, trial: &mut Rehearsal, maneuver: Maneuver) -> Result<Self::Outcome, FlightError>;

    /// Up to three numbers that are to be zero, in axes that are fixed by the best outcome so far.
    fn residual(&self, outcome: &Self::Outcome, best: &Self::Outcome) -> DVec3;

    /// The residual that is as good as none, and the most that will do.
    fn tolerances(&self) -> (f64, f64);
}

/// Finds the manoeuvre nearest to a guess that has no residual. `before` is at any earlier time.
pub fn correct<A: Aimed>(
    before: &Rehearsal,
    guess: Guess,
    aim: &A,
) -> Result<Corrected<A::Outcome>, FlightError> {
    let rocket = Rocket::of(before.view(), before.ship, guess.engine, 0.0);
    let (size, speed) = (guess.change.length(), guess.state.velocity.length());
    rocket.afford(size)?;
    let radian = guess.state.position.length() / speed;
    let (burning, head_start) = (rocket.seconds_for(0.0, size), before.head_start());
    let slack = if guess.may_slide { 0.7 * radian } else { 0.0 };
    let mut base = before.clone();
    base.coast_to(guess.at - seconds(1.2 * burning + head_start + slack))?;
    let earliest = base.now() + seconds(head_start);

    // A burn along the path is cheaper if it turns with the path.
    let orbital = Aim::orbital(guess.change, guess.state);
    let follows = orbital.components().x.abs() > 0.8 * size && size < 0.9 * speed;
    let axes = if follows { orbital } else { Aim::Inertial(guess.change) };
    let slide =
        if guess.may_slide { radian / (COST_OF_A_RADIAN * size.max(0.01 * speed)) } else { 0.0 };
    let attempt = |it: DVec4| {
        rocket.afford(it.truncate().length())?;
        let impulse = (guess.at + seconds(it.w * slide), axes.with_components(it.truncate()));
        let (mut trial, maneuver) = (base.clone(), rocket.maneuver(0.0, impulse, earliest));
        trial.edit(Edit::Plan(trial.ship, maneuver))?;
        Ok::<_, FlightError>((maneuver, aim.fly(&mut trial, maneuver)?))
    };

    let mut unknowns = axes.components().extend(0.0);
    let (mut best, mut columns) = (attempt(unknowns)?, None);
    let mut refusal =
        if burning > 1.5 * radian { FlightError::TooLittleThrust } else { FlightError::NoWay };
    for _ in 0..MOST_ROUNDS {
        let residual = aim.residual(&best.1, &best.1);
        if residual.length() <= aim.tolerances().0 {
            break;
        }
        let is_fresh = columns.is_none();
        let slopes: [DVec3; 4] = *columns.get_or_insert_with(|| {
            DVec4::AXES.map(|axis| {
                let nudged = (axis.w == 0.0 || guess.may_slide)
                    .then(|| attempt(unknowns + axis * (NUDGE * speed)));
                nudged.and_then(Result::ok).map_or(DVec3::ZERO, |it| {
                    (aim.residual(&it.1, &best.1) - residual) / (NUDGE * speed)
                })
            })
        });
        let mut step = least_step(slopes, residual).clamp_length_max(0.25 * size + 0.05 * speed);
        let mut better = None;
        for _ in 0..if is_fresh { MOST_HALVINGS } else { 1 } {
            match attempt(unknowns + step) {
                Ok(next) if aim.residual(&next.1, &best.1).length() < residual.length() => {
                    better = Some(next)
                }
                Err(error) => refusal = error,
                Ok(_) => {}
            }
            if better.is_some() {
                break;
            }
            step /= 3.0;
        }
        // The same derivatives serve for as long as they work well.
        if better
            .as_ref()
            .is_none_or(|next| aim.residual(&next.1, &best.1).length() > residual.length() / 8.0)
        {
            columns = None;
        }
        match better {
            Some(next) => (best, unknowns) = (next, unknowns + step),
            None if is_fresh => break,
            None => {}
        }
    }
    let miss = aim.residual(&best.1, &best.1).length();
    let corrected =
        Corrected { maneuver: best.0, delta_v: unknowns.truncate().length(), outcome: best.1 };
    if miss <= aim.tolerances().1 { Ok(corrected) } else { Err(refusal) }
}

/// The shortest change of four unknowns that takes a residual to zero, given its derivative by each.
fn least_step(slopes: [DVec3; 4], residual: DVec3) -> DVec4 {
    let square = |it: DVec3| DMat3::from_cols(it * it.x, it * it.y, it * it.z);
    let scale: f64 = slopes.iter().map(|slope| slope.length_squared()).sum();
    // The damping stands in for a residual that is not used, or that nothing can change.
    let normal = slopes
        .iter()
        .fold(DMat3::IDENTITY * 1e-11, |sum, &slope| sum + square(slope) * (1.0 / scale));
    let weights = normal.inverse() * residual / scale;
    Some(-DVec4::from_array(slopes.map(|slope| slope.dot(weights))))
        .filter(|it| it.is_finite())
        .unwrap_or_default()
}
