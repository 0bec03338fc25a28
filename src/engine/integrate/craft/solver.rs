use bevy::math::DVec3;
use fearless_simd::dispatch;

use super::field::{Field, Surroundings};
use crate::engine::forces::LocalForces;
use crate::engine::integrate::gauss::{self, Cap, Failure};
use crate::engine::model::{Drive, Segment, Step};
use crate::engine::numeric::tables;
use crate::engine::topology::{World, innermost};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// Solves the steps of one body after another.
#[derive(Clone, Default)]
pub struct CraftSolver(Field);

/// What [`CraftSolver::fly`] found.
pub struct Flight {
    /// Relative to the primary that the body has now. It runs unless there is a `failure`.
    pub segment: Segment,
    /// The direction that its burn must hold from now on, if that has just lost its orbital axes.
    pub held: Option<DVec3>,
    /// How many lengths of step were tried.
    pub attempts: usize,
    pub failure: Option<Failure>,
}

/// Whether gravity alone moves a body.
#[inline]
pub fn coasts(world: &World, index: usize) -> bool {
    world.properties(index).drive == Drive::Forces
        && LocalForces::of(world, index, &world.bodies[index].segment).is_none()
}

/// The work of one attempt at a body's own step.
pub fn step_cost(world: &World) -> usize {
    8 + world.roster().attractors.len()
}

/// The time up to the end of the step that a body's own step is nested in.
pub fn room(world: &World, index: usize) -> WorldTime {
    let carrier = Some(world.root(index)).filter(|&root| root != index);
    let outer = carrier.map(|root| &world.bodies[root].segment).or_else(|| world.shared_segment());
    outer.map_or(WorldTime::MAX, Segment::end) - world.now
}

impl CraftSolver {
    /// Each attractor relative to the body that was last given, at the start of that body's step.
    pub fn gaps(&self) -> &[StateVector] {
        &self.0.gaps
    }

    /// Finds the [`Self::gaps`] of a body on its present segment, whatever moves it.
    pub fn locate(&mut self, world: &World, index: usize) {
        let segment = &world.bodies[index].segment;
        self.locate_in(world, &Surroundings::new(world, index, segment, None));
        // Only attractors count as anchors there, so a carrier craft was taken for the origin.
        let carrier = &world.bodies[world.root(index)];
        if world.root(index) != index && !carrier.properties.attracts {
            let anchor = carrier.segment.anchor.and_then(|id| world.body(id));
            let above = anchor.map(|body| body.segment.at(segment.start)).unwrap_or_default();
            let origin = (carrier.segment.at(segment.start) + above).value();
            self.0.gaps.iter_mut().for_each(|gap| *gap = *gap - origin);
        }
    }

    fn locate_in(&mut self, world: &World, around: &Surroundings) {
        dispatch!(world.simd, _ => self.0.locate(around));
    }

    /// The slot of the primary at the place last located.
    pub fn primary(&self, world: &World) -> Option<usize> {
        Some(innermost(world.spheres(), |slot| self.0.gaps[slot])?.slot)
    }

    fn attempt(&mut self, world: &World, around: &Surroundings, seconds: f64) -> Option<f64> {
        dispatch!(world.simd, simd => self.0.attempt(simd, around, seconds))
    }

    /// Sets a present or future segment of a body that [`coasts`] running, and returns how many
    /// attempts that took. It leaves a new primary and a failure to [`Self::fly`].
    pub fn coast(&mut self, world: &World, index: usize, segment: &mut Segment) -> Option<usize> {
        let around = Surroundings::new(world, index, segment, None);
        self.locate_in(world, &around);
        if self.primary(world) != around.anchor {
            return None;
        }
        let (cap, _) = self.0.survey(&around, Cap::new(segment.step == Step::Fresh));
        let room = world.shared_segment().map_or(WorldTime::MAX, Segment::end) - segment.start;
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
            && properties.controls.burn.is_none()
        {
            let state = conic.state_after((world.now - since).as_secs()).into();
            segment.state = offset.as_ref().map_or(state, |offset| offset.at(world.now) + state);
        }
        self.locate_in(
            world,
            &Surroundings::new(world, index, &around_centre(segment, offset.as_ref()), None),
        );
        if properties.drive == Drive::Forces {
            let primary = self.primary(world).map(|slot| world.attractor(slot).properties.id);
            if primary != segment.anchor {
                world.reanchor(&mut segment, primary);
                self.locate_in(world, &Surroundings::new(world, index, &segment, None));
            }
        }

        let own = around_centre(segment, offset.as_ref());
        let mut around = Surroundings::new(world, index, &own, LocalForces::of(world, index, &own));
        let (fresh, start) = (own.step == Step::Fresh, own.state.value());
        let (cap, tightest) = self.0.survey(&around, Cap::new(fresh));
        let held = around.local.as_mut().and_then(|local| local.hold_if_lost(start, self.0.pull));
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
        // A step has one force model, so it ends where the air does.
        let found = find(room(world, index)).and_then(|whole| {
            let crossing = local.and_then(|local| local.drag?.ground_crossing(&whole));
            crossing.map_or(Some(whole), &mut find)
        });
        let failure = match (found, tightest) {
            (Some(_), _) => None,
            (None, Some(slot)) if local.is_none() || cap <= gauss::GRAVITY_IS_TAME => {
                Some(Failure::Collapsed {
                    body: index,
                    onto: world.roster().attractors[slot].index,
                })
            }
            (None, _) if local.is_some() => Some(Failure::Runaway(index)),
            (None, _) => Some(Failure::Adrift(index)),
        };
        let segment = found.unwrap_or(segment);
        if offset.is_some() {
            self.locate_in(world, &Surroundings::new(world, index, &segment, None));
        }
        Flight { segment, held, attempts, failure }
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
    fn running(&self, mut segment: Segment, step: Step, offset: Option<&Segment>) -> Segment {
        let mut acceleration = *self.0.acceleration();
        segment.step = step;
        if let Some(offset) = offset {
            for (stage, node) in tables::NODES.into_iter().enumerate() {
                let time = segment.start + WorldTime::from_span_secs(node * segment.seconds());
                acceleration
                    .set_stage(stage, acceleration.stage(stage) + offset.acceleration_at(time));
            }
        }
        segment.run(step, &acceleration);
        segment
    }
}

/// For a craft on rails around a barycentre, the barycentre's path relative to the craft's anchor.
/// Its step is solved as if the anchor were there.
fn barycentre_offset(world: &World, index: usize) -> Option<Segment> {
    world.properties(index).is_barycentric().then(|| Some(world.barycentre()?.offset))?
}

/// A segment's start relative to a centre at `offset` from its anchor.
#[inline]
fn around_centre(mut segment: Segment, offset: Option<&Segment>) -> Segment {
    if let Some(offset) = offset {
        segment.state = segment.state - offset.at(segment.start);
    }
    segment
}
