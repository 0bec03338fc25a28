//! How long a fixed step may be, and the warnings about one.

use bevy::math::DVec3;

use super::Workspace;
use crate::engine::{Engine, Trouble, record::Drive};

/// The radians of an orbit in a safe step: 63 steps a turn keep its energy to about 0.1%.
const SAFE_TURN: f64 = 0.1;
/// Past this, 13 steps a turn, an orbit is visibly wrong.
const UNSAFE_TURN: f64 = 0.5;
/// An orbit is looked for around this many of the heaviest bodies.
const CENTRES: usize = 32;
/// In a crowd, a body only counts as orbiting one that is this many times heavier.
const OUTWEIGHS: f64 = 10.0;
/// Steps in the time that a typical body of a crowd takes to fall a radian.
const CROWD_STEPS: f64 = 64.0;
/// More would flood the log, and say nothing new.
const MOST_WARNINGS: usize = 16;

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

impl Engine {
    /// Of some slots, the one on the quickest orbit, with that of its centre and its seconds a radian.
    fn quickest_orbit(&self, slots: impl Iterator<Item = usize>) -> Option<(usize, usize, f64)> {
        let attractors = &self.roster().attractors;
        let (mut slots, softening) = (slots.peekable(), self.state.softening);
        slots.peek()?;
        let mut centres: Vec<_> = (0..attractors.len()).collect();
        let is_crowd = centres.len() > CENTRES;
        if is_crowd {
            let by_weight = |a: &usize, b: &usize| {
                attractors[*b].gm.total_cmp(&attractors[*a].gm).then(a.cmp(b))
            };
            centres.select_nth_unstable_by(CENTRES, by_weight);
            centres.truncate(CENTRES);
            centres.sort_unstable();
        }
        let body = |slot: usize| &self.state.bodies[attractors[slot].index];
        let mut quickest: Option<(usize, usize, f64)> = None;
        for slot in slots.filter(|&slot| body(slot).properties.drive == Drive::Forces) {
            let least = attractors[slot].gm * if is_crowd { OUTWEIGHS } else { 1.0 };
            let holds = |centre: usize| {
                attractors[centre].gm >= least || body(centre).properties.drive != Drive::Forces
            };
            for &centre in centres.iter().filter(|&&centre| centre != slot && holds(centre)) {
                let gap = body(slot).segment.state.relative_to(&body(centre).segment.state);
                let gm = attractors[slot].gm + attractors[centre].gm;
                let distance = (gap.position.length_squared() + softening * softening).sqrt();
                let seconds = distance * (distance / gm).sqrt();
                let is_bound = gap.velocity.length_squared() * distance < 2.0 * gm;
                if is_bound && seconds > 0.0 && quickest.is_none_or(|(.., best)| seconds < best) {
                    quickest = Some((slot, centre, seconds));
                }
            }
        }
        quickest
    }

    /// A step that suits both the crowd as a whole and the quickest orbit in it.
    pub(super) fn automatic_step(&self, accelerations: &[DVec3]) -> f64 {
        let attractors = &self.roster().attractors;
        let places =
            || attractors.iter().map(|a| self.state.bodies[a.index].segment.state.position.value());
        let centre = DVec3::from_array(
            [0, 1, 2].map(|axis| median(places().map(|place| place[axis]).collect())),
        );
        let size = median(places().map(|place| place.distance(centre)).collect());
        let pull = median(accelerations.iter().map(|pull| pull.length()).collect());
        let crowd = (size.max(self.state.softening) / pull).sqrt() / CROWD_STEPS;
        let orbit = self.quickest_orbit(0..attractors.len()).map_or(f64::INFINITY, |orbit| orbit.2);
        let seconds = Some(crowd.min(orbit * SAFE_TURN)).filter(|&s| s > 0.0 && s.is_finite());
        // A power of two stays the same over most edits.
        libm::ldexp(1.0, libm::ilogb(seconds.unwrap_or(1.0).clamp(1e-15, 1e15)))
    }

    /// Warns of forces that are left out, and of an orbit that a step of `seconds` cannot follow.
    pub(super) fn warn_of_leap(&mut self, space: &mut Workspace, seconds: f64, fresh: bool) {
        let attractors = &self.roster().attractors;
        let properties = |slot: usize| self.properties(attractors[slot].index);
        let has_more =
            |slot| properties(slot).oblateness.is_some() || !properties(slot).forces.is_empty();
        let left_out = fresh
            && !space.warned.contains(&None)
            && (self.state.relativity || (0..attractors.len()).any(has_more));
        // A step of a whole orbit leaves the pull as it was, so a first step looks at all bodies.
        let is_suspect = |&slot: &usize| {
            let (first, last) = (space.first[slot], space.last[slot]);
            (fresh || first.distance_squared(last) > SAFE_TURN * first.length_squared())
                && !space.warned.contains(&Some(properties(slot).id))
        };
        let slots = 0..if space.warned.len() < MOST_WARNINGS { attractors.len() } else { 0 };
        let orbit = self.quickest_orbit(slots.filter(is_suspect));
        if let Some((slot, centre, radian)) = orbit.filter(|orbit| seconds > UNSAFE_TURN * orbit.2)
        {
            let (body, labels) =
                (properties(slot).id, [slot, centre].map(|slot| properties(slot).label()));
            let safe = SAFE_TURN * radian;
            space.warned.push(Some(body));
            self.troubles.push(Trouble::StepTooLong {
                body,
                labels,
                step: seconds,
                safe_step: safe,
            });
        }
        if left_out {
            space.warned.push(None);
            self.troubles.push(Trouble::ForcesLeftOut {});
        }
    }
}
