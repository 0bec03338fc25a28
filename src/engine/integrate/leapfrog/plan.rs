use std::collections::BTreeMap;

use crate::engine::model::{Census, Integrator, LEAST_THETA, State};
use crate::engine::nbody::Method;
use crate::engine::topology::{ROOT, World};
use crate::units::WorldTime;

/// The settings of a leapfrog.
#[derive(Clone, Copy)]
pub struct Plan {
    pub method: Method,
    /// `None` if the engine chooses it.
    pub step: Option<WorldTime>,
}

impl Plan {
    /// The leapfrog that moves the attractors outside all systems, if they need steps and are not
    /// left to Gauss–Legendre.
    #[inline]
    pub fn of(world: &World) -> Option<Self> {
        let roster = world.members(ROOT);
        Self::new(world.integrator, roster.census).filter(|_| !roster.is_still)
    }

    /// What [`Integrator::Auto`] uses for this many attractors, where it uses a leapfrog.
    pub fn automatic(attractors: usize) -> Self {
        Self { method: Method::auto(attractors), step: None }
    }

    fn new(integrator: Integrator, census: Census) -> Option<Self> {
        let (method, step) = match integrator {
            Integrator::Auto if !census.are_few() => return Some(Self::automatic(census.count)),
            Integrator::Auto | Integrator::Gauss => return None,
            Integrator::Leapfrog { step } => (Method::Direct, Some(step)),
            Integrator::Tree { step, theta } => {
                (Method::Tree { theta: theta.unwrap_or(Method::THETA) }, Some(step))
            }
        };
        Some(Self { method, step })
    }

    /// The work of one step, in the units of [`Work`](crate::engine::Work). The factors are from the benchmarks.
    pub fn work(self, attractors: usize) -> u64 {
        let count = attractors as u64;
        let direct = count * count / 512;
        let forces = match self.method {
            Method::Direct => direct,
            Method::Tree { theta } => {
                // A file is priced before its angle is checked.
                let finer = (Method::THETA / theta.max(LEAST_THETA)).max(1.0);
                count * (10.0 * finer * finer * finer) as u64
            }
        };
        8 + 4 * count + forces
    }
}

/// What restoring a state costs, in pairs of bodies in a Gauss–Legendre step.
pub fn restore_cost(state: &State) -> u64 {
    let mut groups = BTreeMap::<_, Census>::new();
    // The state is unchecked, so no chain of anchors is followed.
    let bodies = state.bodies.iter().filter(|it| it.properties.is_attractor());
    let bodies = bodies.map(|it| (it.segment.anchor, it.properties.pull(state.units)));
    for (anchor, gm) in bodies.chain(state.systems.iter().map(|it| (it.segment.anchor, 0.0))) {
        let census = groups.entry(anchor.filter(|id| id.is_centre())).or_default();
        *census = census.with(gm);
    }
    let attractors = state.all_properties().filter(|it| it.is_attractor()).count();
    let steps = groups.iter().map(|(centre, &census)| {
        let plan = Plan::new(state.integrator, census).filter(|_| centre.is_none());
        plan.map_or((census.count as u64).pow(2), |plan| plan.work(census.count))
    });
    let largest = groups.values().map(|census| census.count as u64).max().unwrap_or(0);
    (state.bodies.len() - attractors + state.systems.len()) as u64 * largest + steps.sum::<u64>()
}
