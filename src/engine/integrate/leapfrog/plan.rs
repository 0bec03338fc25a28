use crate::engine::model::{Census, Integrator, LEAST_THETA, State};
use crate::engine::nbody::Method;
use crate::engine::topology::World;
use crate::units::WorldTime;

/// The settings of a leapfrog.
#[derive(Clone, Copy)]
pub struct Plan {
    pub method: Method,
    /// `None` if the engine chooses it.
    pub step: Option<WorldTime>,
}

impl Plan {
    /// The leapfrog that moves a world's attractors, or `None` for Gauss–Legendre.
    #[inline]
    pub fn of(world: &World) -> Option<Self> {
        Self::new(world.integrator, world.roster().census)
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
    let pulls =
        state.all_properties().filter(|it| it.is_attractor()).map(|it| it.pull(state.units));
    let census = pulls.fold(Census::default(), Census::with);
    let attractors = census.count;
    let (own, others) = (attractors as u64, (state.bodies.len() - attractors) as u64);
    others * own
        + Plan::new(state.integrator, census).map_or(own * own, |plan| plan.work(attractors))
}
