//! How long a fixed step may be, and the warnings about one.

use bevy::math::DVec3;

use crate::engine::model::{BodyId, Drive};
use crate::engine::reports::Trouble;
use crate::engine::topology::{ROOT, World};

/// The radians of an orbit in a safe step: 63 steps a turn keep its energy to about 0.1%.
const SAFE_TURN: f64 = 0.1;
/// Past this, 13 steps a turn, an orbit is visibly wrong.
const UNSAFE_TURN: f64 = 0.5;
/// An orbit is looked for around this many of the heaviest bodies.
const CENTRES: usize = 32;
/// Among more bodies than that, one only counts as orbiting one that is this many times heavier.
const OUTWEIGHS: f64 = 10.0;
/// Steps in the time that a typical body of a cluster takes to fall a radian.
const CLUSTER_STEPS: f64 = 64.0;
/// More would flood the log, and say nothing new.
const MOST_WARNINGS: usize = 16;

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// Among `slots`, the quickest orbit: its slot, the slot of its centre, and its seconds a radian.
fn quickest_orbit(
    world: &World,
    slots: impl Iterator<Item = usize>,
) -> Option<(usize, usize, f64)> {
    let attractors = &world.members(ROOT).attractors;
    let (mut slots, softening) = (slots.peekable(), world.softening);
    slots.peek()?;
    let mut centres: Vec<_> = (0..attractors.len()).collect();
    let are_many = centres.len() > CENTRES;
    if are_many {
        let by_weight =
            |a: &usize, b: &usize| attractors[*b].gm.total_cmp(&attractors[*a].gm).then(a.cmp(b));
        centres.select_nth_unstable_by(CENTRES, by_weight);
        centres.truncate(CENTRES);
        centres.sort_unstable();
    }
    let body = |slot: usize| &world.bodies[attractors[slot].index];
    let mut starts = Vec::new();
    world.members(ROOT).starts(world, &mut starts);
    let mut quickest: Option<(usize, usize, f64)> = None;
    for slot in slots.filter(|&slot| body(slot).properties.drive == Drive::Forces) {
        let least = attractors[slot].gm * if are_many { OUTWEIGHS } else { 1.0 };
        let holds = |centre: usize| {
            attractors[centre].gm >= least || body(centre).properties.drive != Drive::Forces
        };
        for &centre in centres.iter().filter(|&&centre| centre != slot && holds(centre)) {
            let gap = starts[slot].relative_to(&starts[centre]);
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

/// A step that suits both the cluster as a whole and the quickest orbit in it.
pub fn automatic_step(world: &World, accelerations: &[DVec3]) -> f64 {
    let attractors = &world.members(ROOT).attractors;
    let mut starts = Vec::new();
    world.members(ROOT).starts(world, &mut starts);
    let places = || starts.iter().map(|start| start.position.value());
    let centre = DVec3::from_array(
        [0, 1, 2].map(|axis| median(places().map(|place| place[axis]).collect())),
    );
    let size = median(places().map(|place| place.distance(centre)).collect());
    let pull = median(accelerations.iter().map(|pull| pull.length()).collect());
    let cluster = (size.max(world.softening) / pull).sqrt() / CLUSTER_STEPS;
    let orbit = quickest_orbit(world, 0..attractors.len()).map_or(f64::INFINITY, |orbit| orbit.2);
    let seconds = Some(cluster.min(orbit * SAFE_TURN)).filter(|&s| s > 0.0 && s.is_finite());
    // A power of two stays the same over most edits.
    libm::ldexp(1.0, libm::ilogb(seconds.unwrap_or(1.0).clamp(1e-15, 1e15)))
}

/// The bodies that a warning has named, and `None` for the warning about forces.
#[derive(Clone, Default)]
pub struct Warnings(Vec<Option<BodyId>>);

impl Warnings {
    /// New warnings of forces that are left out, and of an orbit that a step of `seconds` cannot follow.
    /// `pulls` are the accelerations at the start and at the end of the step.
    pub fn about(
        &mut self,
        world: &World,
        pulls: [&[DVec3]; 2],
        seconds: f64,
        fresh: bool,
    ) -> Vec<Trouble> {
        let mut troubles = Vec::new();
        let attractors = &world.members(ROOT).attractors;
        let properties = |slot: usize| world.properties(attractors[slot].index);
        let has_more =
            |slot| !properties(slot).is_point_mass() || !properties(slot).forces.is_empty();
        let left_out = fresh
            && !self.0.contains(&None)
            && (world.relativity || (0..attractors.len()).any(has_more));
        // A step of a whole orbit leaves the pull as it was, so a first step looks at all bodies.
        let is_suspect = |&slot: &usize| {
            let (first, last) = (pulls[0][slot], pulls[1][slot]);
            (fresh || first.distance_squared(last) > SAFE_TURN * first.length_squared())
                && !self.0.contains(&Some(properties(slot).id))
        };
        let slots = 0..if self.0.len() < MOST_WARNINGS { attractors.len() } else { 0 };
        let orbit = quickest_orbit(world, slots.filter(is_suspect));
        if let Some((slot, centre, radian)) = orbit.filter(|orbit| seconds > UNSAFE_TURN * orbit.2)
        {
            let (body, labels) =
                (properties(slot).id, [slot, centre].map(|slot| properties(slot).label()));
            let safe = SAFE_TURN * radian;
            self.0.push(Some(body));
            troubles.push(Trouble::StepTooLong { body, labels, step: seconds, safe_step: safe });
        }
        if left_out {
            self.0.push(None);
            troubles.push(Trouble::ForcesLeftOut {});
        }
        troubles
    }
}
