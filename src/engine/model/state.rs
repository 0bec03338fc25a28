//! All that the engine needs to go on, and what can be read from that alone.

use bevy::math::DVec3;
use serde::Serialize;

use super::{
    Attitude, Body, BodyId, CollisionRule, Drive, EditError, Finding, Integrator, Motion,
    Properties, Segment, Swarm, System,
};
use crate::engine::numeric::{Compensated, CompensatedState, hash};
use crate::orbit::StateVector;
use crate::units::{Epoch, Units, WorldScale, WorldTime};

/// Inside the engine a body is named by its *index* in `bodies`, which holds until [`Self::compact`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct State {
    pub units: Units,
    pub epoch: Option<Epoch>,
    /// `None` until the game sets it or the first tick with mass chooses it.
    pub scale: Option<WorldScale>,
    pub relativity: bool,
    pub collisions: CollisionRule,
    pub integrator: Integrator,
    pub softening: f64,
    pub now: WorldTime,
    /// The events found on a path that have happened at this very instant, and must not again.
    pub fired: Vec<Finding>,
    pub next_id: u64,
    /// In the order of their ids.
    pub bodies: Vec<Body>,
    /// In the order of their heads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub systems: Vec<System>,
    /// In the order of their ids, which come from the same count. [`Self::hash_swarms`] hashes them.
    #[serde(skip)]
    pub swarms: Vec<Swarm>,
}

impl State {
    pub fn index(&self, id: BodyId) -> Option<usize> {
        // Until a body is despawned, its number is its index.
        let guess = usize::try_from(id.0).ok();
        guess
            .filter(|&index| self.bodies.get(index).is_some_and(|body| body.properties.id == id))
            .or_else(|| self.bodies.binary_search_by_key(&id, |body| body.properties.id).ok())
            .filter(|&index| !self.properties(index).despawned)
    }

    /// The properties of every body, in the order of their ids.
    pub fn all_properties(&self) -> impl ExactSizeIterator<Item = &Properties> {
        self.bodies.iter().map(|body| &body.properties)
    }

    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.index(id).map(|index| &self.bodies[index])
    }

    /// The place in `systems` of the one with this barycentre or this head.
    pub fn system_index(&self, id: BodyId) -> Option<usize> {
        self.systems.binary_search_by_key(&id.head(), |system| system.head).ok()
    }

    /// The segment of a body or a barycentre.
    #[inline]
    pub fn segment(&self, id: BodyId) -> Option<&Segment> {
        match id.is_centre() {
            true => Some(&self.systems[self.system_index(id)?].segment),
            false => Some(&self.body(id)?.segment),
        }
    }

    /// A segment, and then the segment of each anchor in turn.
    #[inline]
    pub fn chain<'a>(&'a self, segment: &'a Segment) -> impl Iterator<Item = &'a Segment> + Clone {
        core::iter::successors(Some(segment), |segment| self.segment(segment.anchor?))
    }

    /// The systems that hold a segment, innermost first.
    pub fn systems_around<'a>(&'a self, segment: &'a Segment) -> impl Iterator<Item = &'a System> {
        let links = if self.systems.is_empty() { 0 } else { usize::MAX };
        let centres = self.chain(segment).take(links).filter_map(|link| link.anchor);
        centres
            .filter(|id| id.is_centre())
            .filter_map(|id| Some(&self.systems[self.system_index(id)?]))
    }

    /// Drops the bodies that have been despawned, which moves the indices of those after them.
    pub fn compact(&mut self) {
        self.bodies.retain(|body| !body.properties.despawned);
    }

    /// A body and then each body that the one before is held to a path around.
    pub fn parents(&self, index: usize) -> impl Iterator<Item = usize> {
        core::iter::successors(Some(index), |&index| self.index(self.properties(index).parent()?))
    }

    /// Whether an impact can push two bodies apart. It cannot if neither yields, or if the one that
    /// yields carries the other's rails along.
    pub fn can_rebound(&self, first: usize, second: usize) -> bool {
        let (first, second) = (self.root(first), self.root(second));
        let parts = |own: usize, other: usize| {
            self.properties(own).is_movable() && self.parents(other).all(|above| above != own)
        };
        parts(first, second) || parts(second, first)
    }

    /// For each body, the number of `link`s from it up to a body that has none. `None` if the links
    /// go round in a circle.
    pub fn depths(&self, link: fn(&Properties) -> Option<BodyId>) -> Option<Vec<usize>> {
        let parent = |index: usize| self.index(link(self.properties(index))?);
        let (mut depths, mut path) = (vec![0; self.bodies.len()], Vec::new());
        for mut index in 0..self.bodies.len() {
            while let Some(next) = parent(index).filter(|_| depths[index] == 0) {
                path.push(core::mem::replace(&mut index, next));
                if path.len() > self.bodies.len() {
                    return None;
                }
            }
            for (depth, below) in (depths[index] + 1..).zip(path.drain(..).rev()) {
                depths[below] = depth;
            }
        }
        Some(depths)
    }

    /// The state without its bodies, its systems and its swarms.
    pub fn without_bodies(&self) -> Self {
        let (bodies, systems, swarms) = Default::default();
        Self { bodies, systems, swarms, fired: self.fired.clone(), ..*self }
    }

    pub fn find(&self, id: BodyId) -> Result<usize, EditError> {
        self.index(id).ok_or(EditError::UnknownBody(id))
    }

    pub fn swarm(&self, id: BodyId) -> Option<&Swarm> {
        Some(&self.swarms[self.swarms.binary_search_by_key(&id, Swarm::id).ok()?])
    }

    /// Mixes every bit of the swarms into a hash.
    pub fn hash_swarms(&self, sum: u64) -> u64 {
        self.swarms.iter().fold(sum, |sum, swarm| hash(&(sum, swarm)))
    }

    #[inline]
    pub fn properties(&self, index: usize) -> &Properties {
        &self.bodies[index].properties
    }

    pub fn mass(&self, index: usize) -> f64 {
        self.properties(index).mass_at(self.now, self.units).mass(self.units)
    }

    /// A body's present acceleration in world space, which is zero just after a cut.
    ///
    /// It is for committing events only. Time has just moved then, so every segment has its polynomial,
    /// which a segment that was stored at the very end of its step lacks until the next begins.
    pub fn acceleration(&self, index: usize) -> DVec3 {
        self.chain(&self.bodies[index].segment).map(|link| link.acceleration_at(self.now)).sum()
    }

    /// A body's present state in world space.
    pub fn absolute(&self, body: &Body) -> CompensatedState {
        self.place(&body.segment, None, self.now)
    }

    /// The state on a segment at a time, relative to one of its anchors or else in world space.
    pub fn place(
        &self,
        segment: &Segment,
        frame: Option<BodyId>,
        time: WorldTime,
    ) -> CompensatedState {
        let own = segment.at(time);
        match segment.anchor.filter(|&id| Some(id) != frame).and_then(|id| self.segment(id)) {
            Some(anchor) => self.place(anchor, frame, time) + own,
            None => own,
        }
    }

    /// The state on a segment relative to a system's barycentre, or else in world space.
    pub fn place_in(
        &self,
        segment: &Segment,
        system: Option<&System>,
        time: WorldTime,
    ) -> CompensatedState {
        match system {
            Some(system) if self.systems_around(segment).all(|other| other.head != system.head) => {
                self.between(segment, &system.segment, time)
            }
            _ => self.place(segment, system.map(System::centre), time),
        }
    }

    /// The state on one segment from that on another. The motion of a system that holds both never
    /// enters it, so it is as precise at another star as at home.
    pub fn between(&self, to: &Segment, from: &Segment, time: WorldTime) -> CompensatedState {
        let holds_both = |&id: &BodyId| self.systems_around(from).any(|other| other.centre() == id);
        let frame = self.systems_around(to).map(System::centre).find(holds_both);
        self.place(to, frame, time) - self.place(from, frame, time)
    }

    pub fn relative(&self, id: BodyId, origin: BodyId) -> Option<StateVector> {
        let body = self.body(id)?;
        if body.segment.anchor == Some(origin) {
            return Some(body.segment.at(self.now).value());
        }
        Some(self.between(&body.segment, &self.body(origin)?.segment, self.now).value())
    }

    /// A body's state relative to another, or in world space if there is none.
    pub fn state_around(&self, index: usize, origin: Option<BodyId>) -> StateVector {
        let body = &self.bodies[index];
        let relative = origin.and_then(|origin| self.relative(body.properties.id, origin));
        relative.unwrap_or_else(|| self.absolute(body).value())
    }

    /// The body that this one rides on, or else itself. Riders never carry others.
    pub fn root(&self, index: usize) -> usize {
        let body = &self.bodies[index];
        body.segment
            .anchor
            .filter(|_| body.properties.is_rider())
            .and_then(|id| self.index(id))
            .unwrap_or(index)
    }

    /// The anchor of the frame that a body is a member of.
    pub fn frame_of(&self, body: &Body) -> Option<BodyId> {
        let anchor = body.properties.local_frame?;
        (body.properties.motion() == Motion::Craft && self.index(anchor).is_some())
            .then_some(anchor)
    }

    /// The date at a world time and the world's units in a km, if it has both.
    pub fn calendar(&self, time: WorldTime) -> Option<(Epoch, f64)> {
        Some((self.epoch? + time, 1000.0 / self.units.metres()?))
    }

    /// Makes a segment that has not begun relative to another body.
    pub fn reanchor(&self, segment: &mut Segment, anchor: Option<BodyId>) {
        if segment.anchor != anchor {
            let state = match anchor.and_then(|id| self.segment(id)) {
                Some(new) => self.between(segment, new, self.now),
                None => self.place(segment, None, self.now),
            };
            (segment.anchor, segment.state) = (anchor, state);
        }
    }

    /// [`Self::reanchor`] for a body's own segment.
    pub fn set_anchor(&mut self, index: usize, anchor: Option<BodyId>) {
        if self.bodies[index].segment.anchor != anchor {
            let mut segment = self.bodies[index].segment;
            self.reanchor(&mut segment, anchor);
            self.bodies[index].segment = segment;
        }
    }

    /// The segment that starts from a rider's present place on its carrier.
    pub fn rider_segment(&self, index: usize) -> Option<Segment> {
        let Drive::Carried { offset, .. } = self.properties(index).drive else { return None };
        let carrier = &self.bodies[self.root(index)];
        let position = carrier.attitude.at(self.now) * offset;
        let state = StateVector::new(position, carrier.attitude.spin.cross(position));
        Some(Segment::new(self.now, Some(carrier.properties.id), state.into()))
    }

    /// The state at world time zero with the bodies as they are now. With `reversed`, every
    /// velocity and spin is negated.
    pub fn restarted(&self, reversed: bool) -> Self {
        let (mut state, now) = (self.clone(), self.now);
        (state.now, state.fired, state.systems) = Default::default();
        for body in &mut state.bodies {
            let anchor = body.segment.anchor.filter(|_| !body.properties.is_attractor());
            let (mut start, mut spin) =
                (self.place(&body.segment, anchor, now), body.attitude.spin);
            if reversed {
                (start.velocity, spin) = (Compensated::default() - start.velocity, -spin);
            }
            let orientation = body.attitude.at(now).normalize();
            body.segment = Segment::new(WorldTime::ZERO, anchor, start);
            body.attitude = Attitude { since: WorldTime::ZERO, orientation, spin };
            let rotation = &mut body.properties.rotation;
            *rotation = rotation.as_ref().map(|it| it.restarted(now.as_secs(), reversed));
        }
        state
    }
}
