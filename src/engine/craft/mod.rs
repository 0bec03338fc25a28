//! The steps of a body that takes no part in the shared one, and is nested in it.

mod field;
mod foresight;
mod outline;
mod sgp4;

use bevy::math::DVec3;
use fearless_simd::dispatch;

use self::field::Sky;
pub(super) use self::{field::Workspace, foresight::Foresight, outline::Outline};
use super::{
    Engine, Segment,
    forces::{Local, relativity},
    gauss::{self, Cap},
    hierarchy,
    lanes::Stages,
    record::Drive,
    segment::Step,
    tables,
};
use crate::{orbit, units::WorldTime};

/// The radians that a carrier may turn in one step of a rider.
const RIDER_TURN: f64 = 0.4;
/// A rider's shortest step in seconds. On anything that spins faster it is placed exactly at the
/// start of each step, and is not drawn right in between.
const SHORTEST_RIDE: f64 = 1e-3;

impl Engine {
    fn sky(&self, index: usize) -> Sky<'_> {
        self.sky_from(index, &self.state.bodies[index].segment, self.local_forces(index))
    }

    #[inline]
    fn sky_from<'a>(&'a self, index: usize, segment: &'a Segment, local: Option<Local>) -> Sky<'a> {
        let (body, roster) = (&self.state.bodies[index], self.roster());
        let shared = self.shared_segment().unwrap_or(segment);
        let rails = if let Drive::Rails { conic, .. } = body.properties.drive {
            Some(conic.gm())
        } else {
            None
        };
        Sky {
            bodies: &self.state.bodies,
            attractors: &roster.attractors,
            craft: segment,
            anchor: segment.anchor.and_then(|id| roster.slot(self.state.index(id)?)),
            rails,
            core: if rails.is_none() { self.state.softening * self.state.softening } else { 0.0 },
            relativity: relativity::inverse_c_squared(self.state.units)
                .filter(|_| self.state.relativity && rails.is_none()),
            local,
            since: (segment.start - shared.start).span_secs(),
            length: shared.length().map_or(1.0, WorldTime::span_secs),
        }
    }

    /// Computes the step that a body starts now, unless it runs already. Either way the workspace
    /// is left with the attractors as they are from the body at the start of that step.
    pub(super) fn begin_own_step(&mut self, index: usize) {
        let mut space = self.craft.take().unwrap_or_default();
        let mut segment = self.state.bodies[index].segment;
        if segment.length().is_some() {
            self.work.add(8 + self.roster().attractors.len());
            self.locate(&mut space, index);
        } else if self.coasts(index)
            && let Some(attempts) = self.coast(&mut space, index, &mut segment)
        {
            self.state.bodies[index].segment = segment;
            self.count_own_step(attempts);
        } else if self.begin_sgp4_step(index) {
            self.count_own_step(1);
            self.locate(&mut space, index);
        } else {
            self.count_own_step(1);
            while self.properties(index).is_movable() && !self.fly(&mut space, index) {}
            if !self.properties(index).is_movable() {
                self.begin_scripted_step(index);
                self.locate(&mut space, index);
            }
        }
        self.craft = Some(space);
    }

    fn count_own_step(&mut self, attempts: usize) {
        self.steps += 1;
        self.work.add(attempts * (8 + self.roster().attractors.len()));
    }

    /// Whether gravity alone moves a body.
    fn coasts(&self, index: usize) -> bool {
        self.properties(index).drive == Drive::Forces && self.local_forces(index).is_none()
    }

    /// Sets a segment of a coasting body running, and returns how many attempts that took. It leaves
    /// to [`Self::fly`] all that would change the engine: a new primary, and a failure.
    fn coast(&self, space: &mut Workspace, index: usize, segment: &mut Segment) -> Option<usize> {
        let sky = self.sky_from(index, segment, None);
        dispatch!(self.simd, _ => space.locate(&sky));
        if hierarchy::innermost(self.spheres(), |slot| space.gaps[slot].position) != sky.anchor {
            return None;
        }
        let (cap, _) = space.survey(&sky, Cap::new(segment.step == Step::Fresh));
        let room = self.shared_segment().map_or(WorldTime::MAX, Segment::end) - segment.start;
        let mut attempts = 0;
        let (length, next) = gauss::find_step(segment.step.allowed(cap), 0.0, room, |seconds| {
            attempts += 1;
            self.attempt_own_step(space, &sky, seconds)
        })?;
        segment.run(Step::Running { length, next }, length.span_secs(), space.acceleration());
        Some(attempts)
    }

    /// The attractors as they are from the body last given to [`Self::begin_own_step`].
    pub(super) fn gaps(&self) -> &[orbit::StateVector] {
        self.craft.as_ref().map_or(&[], |space| &space.gaps)
    }

    fn locate(&self, space: &mut Workspace, index: usize) {
        let sky = self.sky(index);
        dispatch!(self.simd, _ => space.locate(&sky));
        // The sky knows only attractors as anchors, so it has taken a carrier craft for the origin.
        let carrier = &self.state.bodies[self.root(index)];
        if self.root(index) != index && !carrier.properties.attracts {
            let start = self.state.bodies[index].segment.start;
            let anchor = carrier.segment.anchor.and_then(|id| self.state.body(id));
            let origin = (carrier.segment.at(start)
                + anchor.map(|body| body.segment.at(start)).unwrap_or_default())
            .value();
            space.gaps.iter_mut().for_each(|gap| *gap = *gap - origin);
        }
    }

    /// The time up to the end of the step that this body's is nested in.
    fn room(&self, index: usize) -> WorldTime {
        let carrier = Some(self.root(index)).filter(|&root| root != index);
        let outer =
            carrier.map(|root| &self.state.bodies[root].segment).or_else(|| self.shared_segment());
        outer.map_or(WorldTime::MAX, Segment::end) - self.state.now
    }

    /// Begins a step under forces, relative to the primary that the body has now. If none can be
    /// found, it deals with the cause and returns false.
    fn fly(&mut self, space: &mut Workspace, index: usize) -> bool {
        let (now, body) = (self.state.now, &mut self.state.bodies[index]);
        if let Drive::Rails { conic, since, .. } = body.properties.drive
            && body.properties.controls.burn.is_none()
        {
            body.segment.state = conic.state_after((now - since).as_secs()).into();
        }
        self.locate(space, index);
        if self.properties(index).drive == Drive::Forces {
            let primary = hierarchy::innermost(self.spheres(), |slot| space.gaps[slot].position)
                .map(|slot| self.properties(self.roster().attractors[slot].index).id);
            if primary != self.state.bodies[index].segment.anchor {
                self.set_anchor(index, primary);
                self.locate(space, index);
            }
        }

        let mut sky = self.sky(index);
        let (step, start) = (sky.craft.step, sky.craft.state.value());
        let (cap, tightest) = space.survey(&sky, Cap::new(step == Step::Fresh));
        if let Some(held) =
            sky.local.as_ref().and_then(|local| local.direction_to_hold(start, space.pull))
        {
            if let Some(burn) = &mut self.state.bodies[index].properties.controls.burn {
                burn.held = Some(held);
            }
            sky = self.sky(index);
        }
        let local = sky.local.as_ref();
        let allowed = step.allowed(
            local.map_or(cap, |local| local.cap(start, space.pull, step == Step::Fresh).min(cap)),
        );
        let rough = local.map_or(0.0, |local| local.rough_step());
        let mut attempts = 0;
        let found = gauss::find_step(allowed, rough, self.room(index), |seconds| {
            attempts += 1;
            self.attempt_own_step(space, &sky, seconds)
        });
        let (pushed, pairs) = (local.is_some(), sky.attractors.len());
        self.work.add((attempts.max(1) - 1) * (8 + pairs));
        match (found, tightest) {
            (Some((length, next)), _) => {
                let segment = &mut self.state.bodies[index].segment;
                segment.run(
                    Step::Running { length, next },
                    length.span_secs(),
                    space.acceleration(),
                );
            }
            (None, Some(slot)) if !pushed || cap <= gauss::GRAVITY_IS_TAME => {
                self.collapse(index, self.roster().attractors[slot].index);
            }
            (None, _) if pushed => self.drop_local_forces(index),
            (None, _) => {
                self.state.bodies[index].properties.drive = Drive::Kinematic { goal: None }
            }
        }
        found.is_some()
    }

    fn attempt_own_step(&self, space: &mut Workspace, sky: &Sky, seconds: f64) -> Option<f64> {
        dispatch!(self.simd, simd => space.attempt(simd, sky, seconds))
    }

    /// Begins the step of a body that feels no force: it stays, coasts, or turns with a carrier.
    fn begin_scripted_step(&mut self, index: usize) {
        self.place_rider(index);
        let turning = (RIDER_TURN / self.carrier_spin(index).length()).max(SHORTEST_RIDE);
        let length = self.room(index).min(WorldTime::from_span_secs(turning));
        self.run_scripted_step(index, Step::Running { length, next: length.span_secs() }, length);
    }

    /// The spin that moves a body around its carrier.
    fn carrier_spin(&self, index: usize) -> DVec3 {
        match self.properties(index).drive {
            Drive::Carried { offset } if offset != DVec3::ZERO => {
                self.state.bodies[self.root(index)].attitude.spin
            }
            _ => DVec3::ZERO,
        }
    }

    fn run_scripted_step(&mut self, index: usize, step: Step, length: WorldTime) {
        let (spin, seconds) = (self.carrier_spin(index), length.span_secs());
        let segment = &mut self.state.bodies[index].segment;
        let mut acceleration = Stages::default();
        if spin != DVec3::ZERO {
            for (stage, node) in tables::NODES.into_iter().enumerate() {
                let position =
                    orbit::rotation(spin * (node * seconds)) * segment.state.position.value();
                acceleration.set_stage(stage, spin.cross(spin.cross(position)));
            }
        }
        segment.run(step, seconds, &acceleration);
    }

    /// Computes the polynomial of a body's step in progress again. Returns whether it converged.
    pub(super) fn redo_own_step(&mut self, index: usize) -> bool {
        let segment = &self.state.bodies[index].segment;
        let (step, length) = (segment.step, segment.length().unwrap_or_default());
        if let Some(set) = self.properties(index).element_set() {
            return self.redo_sgp4_step(index, &set, length);
        } else if !self.properties(index).is_movable() {
            self.run_scripted_step(index, step, length);
            return true;
        }
        let mut space = self.craft.take().unwrap_or_default();
        self.locate(&mut space, index);
        let sky = self.sky(index);
        space.survey(&sky, Cap::new(false));
        let converged = self.attempt_own_step(&mut space, &sky, length.span_secs()).is_some();
        self.state.bodies[index].segment.run(step, length.span_secs(), space.acceleration());
        self.craft = Some(space);
        converged
    }
}
