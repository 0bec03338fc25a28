//! The pull of a swarm's particles on each other.
//!
//! Where they will be at the end of a step is known at its start, so their pull there is computed
//! in the background while world time crosses the step.

use core::time::Duration;
use std::sync::{Arc, Mutex};

use bevy::{math::DVec3, platform::time::Instant};

use crate::engine::model::swarm::{LANES, Swarm};
use crate::engine::nbody::{Method, Solver};
use crate::engine::numeric::{Background, IS_SLICED};

/// Fewer particles than this take under a millisecond, which is not worth a task.
const FEWEST_IN_BACKGROUND: usize = 1500;

/// A tick waits for pulls that take less than this, so that it can hold several steps.
const SHORT_WAIT: Duration = Duration::from_millis(6);
/// A tick that does not wait holds one step at most, and there are about this many a second.
const TICKS_PER_SECOND: f64 = 60.0;

#[derive(Default)]
struct Buffers {
    solver: Solver,
    positions: Vec<DVec3>,
    gm: Vec<f64>,
    accelerations: Vec<DVec3>,
}

/// Where buffers wait between steps.
type Shelf = Arc<Mutex<Option<Buffers>>>;

/// A result, which clones of the engine share. The last to drop it puts its buffers back.
pub struct Pulls {
    buffers: Option<Buffers>,
    shelf: Shelf,
    took: Duration,
}

impl Drop for Pulls {
    fn drop(&mut self) {
        if let Ok(mut shelf) = self.shelf.lock() {
            *shelf = self.buffers.take();
        }
    }
}

impl Pulls {
    /// The work of finding the pulls at `seconds` into the swarm's step. Call it until it gives them.
    fn compute(swarm: Swarm, seconds: f64, shelf: Shelf) -> impl FnMut() -> Option<Self> {
        let (mut begun, mut slices) = (None, 0..);
        move || {
            let (_, buffers) = begun.get_or_insert_with(|| {
                let mut buffers: Buffers =
                    shelf.lock().ok().and_then(|mut shelf| shelf.take()).unwrap_or_default();
                let started = Instant::now();
                buffers.fill(&swarm, seconds);
                (started, buffers)
            });
            let Buffers { solver, positions, gm, accelerations } = buffers;
            let (method, softening) = (Method::auto(positions.len()), swarm.recipe.spec.softening);
            if IS_SLICED {
                solver
                    .slice(slices.next()?, (method, softening), (positions, gm), accelerations)
                    .then_some(())?;
            } else {
                solver.accelerations(method, softening, positions, gm, accelerations);
            }
            let (started, mut buffers) = begun.take()?;
            buffers.spread(&swarm);
            Some(Self { buffers: Some(buffers), shelf: shelf.clone(), took: started.elapsed() })
        }
    }

    fn accelerations(&self) -> &[DVec3] {
        self.buffers.as_ref().map_or(&[], |buffers| &buffers.accelerations)
    }
}

impl Buffers {
    /// Takes the particles that are left, as they are at `seconds` into the step.
    fn fill(&mut self, swarm: &Swarm, seconds: f64) {
        let Self { positions, gm, accelerations, .. } = self;
        let (recipe, gone) = (&swarm.recipe, &swarm.progress.gone);
        positions.clear();
        gm.clear();
        let mut removed = gone.iter().peekable();
        let masses = (recipe.spec.groups.iter())
            .flat_map(|group| core::iter::repeat_n(group.particle_mass(), group.count()));
        for (index, mass) in masses.enumerate() {
            if removed.next_if_eq(&&index).is_none() {
                positions.push(swarm.blocks[index / LANES].state(index % LANES, seconds).position);
                gm.push(mass * recipe.gravitational_constant);
            }
        }
        accelerations.resize(positions.len(), DVec3::ZERO);
    }

    /// Opens a place among the accelerations for each particle that is gone.
    fn spread(&mut self, swarm: &Swarm) {
        let (accelerations, gone) = (&mut self.accelerations, &swarm.progress.gone);
        let mut living = accelerations.len();
        let mut end = swarm.count();
        accelerations.resize(end, DVec3::ZERO);
        for &index in gone.iter().rev() {
            let run = end - (index + 1);
            accelerations.copy_within(living - run..living, index + 1);
            (living, end) = (living - run, index);
        }
        gone.iter().for_each(|&index| accelerations[index] = DVec3::ZERO);
    }
}

/// The work of one self-gravitating swarm.
#[derive(Clone, Default)]
pub struct Mutual {
    ahead: Option<Background<Pulls>>,
    /// How long the last pulls took. Only the governor's choices depend on it.
    pub took: Duration,
    shelf: Shelf,
}

impl Mutual {
    /// Starts on the pulls at the end of the swarm's step, unless that is under way.
    pub fn begin(&mut self, swarm: &Swarm, seconds: f64) {
        if self.ahead.is_none() && swarm.count() >= FEWEST_IN_BACKGROUND {
            self.ahead =
                Some(Background::spawn(Pulls::compute(swarm.clone(), seconds, self.shelf.clone())));
        }
    }

    /// Whether [`Self::finish`] would have a long wait for the background.
    pub fn is_behind(&self) -> bool {
        self.took > SHORT_WAIT && self.ahead.as_ref().is_some_and(|ahead| !ahead.is_ready())
    }

    /// The steps that it can take in a real second, if ticks do not wait for them.
    pub fn steps_per_second(&self) -> Option<f64> {
        (self.took > SHORT_WAIT).then(|| TICKS_PER_SECOND.min(1.0 / self.took.as_secs_f64()))
    }

    /// Hands the pulls at the end of the swarm's step to `step`.
    pub fn finish(
        &mut self,
        swarm: &mut Swarm,
        seconds: f64,
        step: impl FnOnce(&mut Swarm, &[DVec3]),
    ) {
        if let Some(ahead) = self.ahead.take() {
            step(swarm, ahead.get().accelerations());
            self.took = ahead.get().took;
        } else {
            let work = Pulls::compute(swarm.clone(), seconds, self.shelf.clone());
            let Some(pulls) = core::iter::repeat_with(work).flatten().next() else { return };
            step(swarm, pulls.accelerations());
            self.took = pulls.took;
        }
    }
}
