//! All that the engine needs to go on, and the checks on one that comes from outside.

use serde::{Deserialize, Serialize};

use super::{
    Body, BodyId, CollisionRule, EditError, Engine, ForceLibrary, Integrator, Swarm, apply::limits,
    events::Finding, record::Drive, segment::Step,
};
use crate::units::{Epoch, Units, WorldScale, WorldTime};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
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
    /// In the order of their ids, which come from the same count. Files hold them apart.
    #[serde(skip)]
    pub swarms: Vec<Swarm>,
}

/// Why a stored state cannot be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(crate) enum StateError {
    #[error("{0}: {1}")]
    Body(String, EditError),
    #[error("{0}")]
    Inconsistent(&'static str),
}

/// A 64-bit FNV-1a hash of a value's serialised form.
pub(crate) fn hash(value: &impl Serialize) -> u64 {
    struct Fnv(u64);
    impl postcard::ser_flavors::Flavor for Fnv {
        type Output = u64;

        fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
            Ok(())
        }

        fn finalize(self) -> postcard::Result<u64> {
            Ok(self.0)
        }
    }
    postcard::serialize_with_flavor(value, Fnv(0xcbf2_9ce4_8422_2325)).unwrap_or_default()
}

impl State {
    pub fn index(&self, id: BodyId) -> Option<usize> {
        // Until a body is despawned, its number is its index.
        let guess = usize::try_from(id.0).ok();
        guess
            .filter(|&index| self.bodies.get(index).is_some_and(|body| body.properties.id == id))
            .or_else(|| self.bodies.binary_search_by_key(&id, |body| body.properties.id).ok())
    }

    pub fn body(&self, id: BodyId) -> Option<&Body> {
        self.index(id).map(|index| &self.bodies[index])
    }

    /// For each body, the number of rails from it up to a body that is on none. `None` if rails go
    /// round in a circle.
    pub(super) fn rails_depths(&self) -> Option<Vec<usize>> {
        let parent = |index: usize| self.index(self.bodies[index].properties.rails_parent()?);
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

    /// The state without its bodies and its swarms.
    pub fn without_bodies(&self) -> Self {
        Self { bodies: Vec::new(), swarms: Vec::new(), fired: self.fired.clone(), ..*self }
    }

    /// Checks everything that the engine takes for granted.
    fn check(&self) -> Result<(), StateError> {
        let require =
            |holds: bool, fault| holds.then_some(()).ok_or(StateError::Inconsistent(fault));
        require(self.now >= WorldTime::ZERO, "the world time is negative")?;
        let ids = self.bodies.iter().map(|body| body.properties.id.0).chain([self.next_id]);
        require(
            ids.is_sorted_by(|a, b| a < b) && self.next_id < u64::MAX / 2,
            "the bodies are out of order",
        )?;
        if let Some(scale) = self.scale {
            limits::scale(scale).map_err(|error| StateError::Body("the scale".into(), error))?;
        }
        if let CollisionRule::Bounce(restitution) = self.collisions {
            limits::restitution(restitution)
                .map_err(|error| StateError::Body("the world".into(), error))?;
        }
        (self.integrator.check().and(limits::softening(self.softening)))
            .map_err(|error| StateError::Body("the world".into(), error))?;
        const UNHELD: &str = "a body is placed relative to one that cannot hold it";
        require(self.rails_depths().is_some(), UNHELD)?;
        let shared =
            self.bodies.iter().find(|body| body.properties.is_attractor()).map(|b| &b.segment);
        for body in &self.bodies {
            let Body { properties, segment, .. } = body;
            limits::body(body, self.units)
                .map_err(|error| StateError::Body(properties.label(), error))?;
            let timely = match segment.step {
                Step::Fresh => segment.start == self.now,
                Step::Proposed(seconds) => segment.start == self.now && seconds > 0.0,
                Step::Running { next, .. } => {
                    (WorldTime::ZERO..=self.now).contains(&segment.start)
                        && self.now < segment.end()
                        && next > 0.0
                }
            };
            require(timely, "a step does not hold the present")?;
            if let Some(shared) = shared {
                let fits = if properties.is_attractor() {
                    (segment.start, segment.step, segment.anchor)
                        == (shared.start, shared.step, None)
                } else {
                    segment.start >= shared.start && segment.end() <= shared.end()
                };
                require(fits, "a step lies outside that of the massive bodies")?;
            }
            let anchor = segment.anchor.map(|id| self.body(id));
            let anchored = match (properties.drive, anchor) {
                (Drive::Carried { .. }, Some(Some(carrier))) => {
                    !carrier.properties.is_rider()
                        && (carrier.properties.attracts || !properties.attracts)
                        && (carrier.segment.start..=carrier.segment.end()).contains(&segment.start)
                        && segment.end() <= carrier.segment.end()
                }
                (Drive::Rails { parent, .. }, _) => {
                    self.body(parent).is_some_and(|parent| parent.properties.is_attractor())
                        && segment.anchor == Some(parent).filter(|_| !properties.attracts)
                }
                (Drive::Sgp4 { parent, .. }, earth) => {
                    let is_dated = self.epoch.is_some() && self.units.metres().is_some();
                    require(is_dated, "a body follows SGP4 with no epoch or no real units")?;
                    earth.flatten().is_some_and(|earth| earth.properties.is_attractor())
                        && segment.anchor == Some(parent)
                        && !properties.attracts
                }
                (Drive::Forces, Some(Some(primary))) => primary.properties.is_attractor(),
                (Drive::Carried { .. }, _) | (_, Some(_)) => false,
                (_, None) => true,
            };
            require(anchored, UNHELD)?;
        }
        Ok(())
    }
}

impl Engine {
    pub fn new(units: Units) -> Self {
        Self { state: State { units, ..State::default() }, ..Self::default() }
    }

    /// An engine that goes on from `state`. The steps in progress are computed again, not cut.
    pub fn from_state(mut state: State, library: &ForceLibrary) -> Result<Self, StateError> {
        state.check()?;
        state.check_swarms()?;
        for properties in state.bodies.iter_mut().map(|body| &mut body.properties) {
            let revived = properties.forces.iter_mut().try_for_each(|force| library.revive(force));
            revived.map_err(|error| StateError::Body(properties.label(), error))?;
        }
        let mut engine = Self { state, library: library.clone(), ..Self::default() };
        engine.resume()?;
        Ok(engine)
    }

    pub fn state(&self) -> &State {
        &self.state
    }
}
