use fearless_simd::dispatch;

use super::field::{Field, Surroundings};
use crate::engine::forces::{Frozen, LocalForces};
use crate::engine::integrate::closed;
use crate::engine::integrate::gauss::{self, Cap, Failure};
use crate::engine::model::{BodyId, Drive, Segment, Step};
use crate::engine::numeric::{CompensatedState, tables};
use crate::engine::topology::{Barycentre, Sky, World, primaries};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Solves the steps of one body after another.
#[derive(Clone, Default)]
pub struct CraftSolver(Field);

/// What [`CraftSolver::fly`] found.
pub struct Flight {
    /// Relative to the primary that the body has now. It runs unless there is a `failure`.
    pub segment: Segment,
    pub frozen: Frozen,
    /// How many lengths of step were tried.
    pub attempts: usize,
    pub failure: Option<Failure>,
}

/// Whether gravity alone moves a body.
#[inline]
pub fn coasts(world: &World, index: usize) -> bool {
    world.properties(index).drive == Drive::Forces
        && !world.properties(index).is_patched()
        && LocalForces::of(world, index, &world.bodies[index].segment).is_none()
}

/// The work of one attempt at a body's own step.
#[inline]
pub fn step_cost(world: &World, index: usize) -> usize {
    8 + world.sky(index, &world.bodies[index].segment).attractors.len() + world.roster().field_work
}

/// The time from the start of a body's segment to the end of the steps that it is nested in.
#[inline]
pub fn room(world: &World, index: usize, segment: &Segment) -> WorldTime {
    world.sky_end(world.sky(index, segment)) - segment.start
}

impl CraftSolver {
    /// Each attractor relative to the body that was last given, with a bound on its acceleration.
    pub fn located(&self) -> (&[StateVector], &[f64]) {
        (&self.0.gaps, &self.0.bounds)
    }

    /// Finds what is [`Self::located`] for a body under a sky: at the start of its step, or now if
    /// it follows a closed form.
    pub fn locate(&mut self, world: &World, sky: &Sky, index: usize, own: &Segment) {
        let root = &world.bodies[world.root(index)];
        let mut probe = *own;
        if own.is_closed() {
            // Only attractors count as anchors there.
            let anchor = if root.properties.attracts { own.anchor } else { root.segment.anchor };
            probe = Segment::new(world.now, anchor, world.place(own, anchor, world.now));
        }
        self.locate_in(world, &Surroundings::under(world, sky, index, &probe, None));
    }

    fn locate_in(&mut self, world: &World, around: &Surroundings) {
        dispatch!(world.simd, simd => self.0.locate(simd, around));
    }

    /// The primary at the place last located, unless that is in a system that the sky has as a point.
    #[inline]
    fn primary(&self, around: &Surroundings) -> Result<Option<BodyId>, usize> {
        let primary = primaries::primary_in_sky(around.world, around.sky, &self.0.gaps)?;
        Ok(primary.map(|index| around.world.properties(index).id))
    }

    fn attempt(&mut self, world: &World, around: &Surroundings, seconds: f64) -> Option<f64> {
        dispatch!(world.simd, simd => self.0.attempt(simd, around, seconds))
    }

    /// Sets a present or future segment of a body that [`coasts`] running, and returns how many
    /// attempts that took. It leaves a new primary and a failure to [`Self::fly`].
    pub fn coast(&mut self, world: &World, index: usize, segment: &mut Segment) -> Option<usize> {
        self.coast_if(world, index, segment, |solver, around| {
            solver.primary(around) == Ok(around.craft.anchor)
        })
    }

    /// As [`Self::coast`], where the anchor is known to be the primary.
    pub fn coast_on(
        &mut self,
        world: &World,
        index: usize,
        segment: &mut Segment,
    ) -> Option<usize> {
        self.coast_if(world, index, segment, |_, _| true)
    }

    #[inline]
    fn coast_if(
        &mut self,
        world: &World,
        index: usize,
        segment: &mut Segment,
        is_home: impl Fn(&Self, &Surroundings) -> bool,
    ) -> Option<usize> {
        let around = Surroundings::new(world, index, segment, None);
        self.locate_in(world, &around);
        if !is_home(self, &around) {
            return None;
        }
        let (cap, _) = self.0.survey(&around, Cap::new(segment.step == Step::Fresh));
        let room = world.sky_end(around.sky) - segment.start;
        let mut attempts = 0;
        let step = gauss::find_step(segment.step.allowed(cap), 0.0, room, |seconds| {
            attempts += 1;
            self.attempt(world, &around, seconds)
        })?;
        segment.run(step, self.0.acceleration());
        Some(attempts)
    }

    /// Finds the step that starts now for a craft in free flight or on rails.
    pub fn fly(&mut self, world: &World, index: usize) -> Flight {
        let (properties, mut segment) = (world.properties(index), world.bodies[index].segment);
        let offset = barycentre_offset(world, index);
        if let Drive::Rails { conic, since, .. } = properties.drive
            && !properties.is_patched()
            && closed::is_on_conic(world, index)
        {
            let state: CompensatedState = conic.state_after((world.now - since).as_secs()).into();
            segment.state =
                offset.as_ref().map_or(state, |offset| state + offset.offset(world.now).into());
        }
        let own = around_centre(segment, offset.as_ref());
        let around = Surroundings::new(world, index, &own, None);
        self.locate_in(world, &around);
        if properties.drive == Drive::Forces {
            let inside = |_| Some(world.properties(primaries::primary_on(world, &segment)?).id);
            let primary = self.primary(&around).unwrap_or_else(inside);
            if primary != segment.anchor {
                world.reanchor(&mut segment, primary);
                self.locate_in(world, &Surroundings::new(world, index, &segment, None));
            }
        }

        let own = around_centre(segment, offset.as_ref());
        let mut around = Surroundings::new(world, index, &own, LocalForces::of(world, index, &own));
        let (fresh, start) = (own.step == Step::Fresh, own.state.value());
        let (cap, tightest) = self.0.survey(&around, Cap::new(fresh));
        let frozen = around
            .local
            .as_mut()
            .map(|local| local.freeze_if_lost(start, self.0.pull))
            .unwrap_or_default();
        let local = around.local.as_ref();
        let allowed = local.map_or(cap, |local| local.cap(start, self.0.pull, fresh).min(cap));
        let (rough, mut attempts) = (local.map_or(0.0, LocalForces::rough_step), 0);
        let mut find = |room: WorldTime| {
            let step = gauss::find_step(own.step.allowed(allowed), rough, room, |seconds| {
                attempts += 1;
                self.attempt(world, &around, seconds)
            })?;
            Some(self.running(segment, step, offset.as_ref()))
        };
        // A step has one force model, so it ends where its layer of the air does.
        let found = find(world.sky_end(around.sky) - world.now).and_then(|whole| {
            let crossing = local.and_then(|local| local.drag?.crossing(&whole));
            crossing.map_or(Some(whole), &mut find)
        });
        let failure = match (found, tightest) {
            (Some(_), _) => None,
            (None, Some(slot)) if local.is_none() || cap <= gauss::GRAVITY_IS_TAME => {
                Some(Failure::Collapsed { body: index, onto: around.attractors[slot].index })
            }
            (None, _) if local.is_some() => Some(Failure::Runaway(index)),
            (None, _) => Some(Failure::Adrift(index)),
        };
        let segment = found.unwrap_or(segment);
        if offset.is_some() {
            self.locate_in(world, &Surroundings::new(world, index, &segment, None));
        }
        Flight { segment, frozen, attempts, failure }
    }

    /// Computes the polynomial of a craft's step in progress again, if that converges.
    pub fn redo(&mut self, world: &World, index: usize) -> Option<Segment> {
        let (segment, offset) = (world.bodies[index].segment, barycentre_offset(world, index));
        let own = around_centre(segment, offset.as_ref());
        let around = Surroundings::new(world, index, &own, LocalForces::of(world, index, &own));
        self.locate_in(world, &around);
        self.0.survey(&around, Cap::new(false));
        self.attempt(world, &around, segment.seconds())?;
        Some(self.running(segment, segment.step, offset.as_ref()))
    }

    /// A segment running on the step last solved, which was solved around a centre at `offset`.
    fn running(&self, mut segment: Segment, step: Step, offset: Option<&Barycentre>) -> Segment {
        let mut acceleration = *self.0.acceleration();
        segment.step = step;
        if let Some(offset) = offset {
            for (stage, node) in tables::NODES.into_iter().enumerate() {
                let time = segment.start + WorldTime::from_span_secs(node * segment.seconds());
                acceleration
                    .set_stage(stage, acceleration.stage(stage) + offset.acceleration(time));
            }
        }
        segment.run(step, &acceleration);
        segment
    }
}

/// For a craft on rails around a barycentre, that barycentre.
/// Its step is solved as if its anchor were there.
fn barycentre_offset(world: &World, index: usize) -> Option<Barycentre<'_>> {
    world.properties(index).is_barycentric().then(|| primaries::barycentre(world))?
}

/// A segment's start relative to a centre at `offset` from its anchor.
#[inline]
fn around_centre(mut segment: Segment, offset: Option<&Barycentre>) -> Segment {
    if let Some(offset) = offset {
        segment.state = segment.state - offset.offset(segment.start).into();
    }
    segment
}
