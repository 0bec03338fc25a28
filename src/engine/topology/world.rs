use std::sync::{Mutex, OnceLock};

use bevy::prelude::{Deref, DerefMut};
use fearless_simd::Level;

use super::Roster;
use super::spheres::{self, Sphere, heaviest_first, innermost, with_a_sphere};
use crate::engine::model::{Body, BodyId, Segment, State};
use crate::engine::numeric::Compensated;
use crate::units::WorldTime;

/// A [`State`] with its topology: all that a solver or a search may read. It has nothing to do
/// with Bevy's `World`.
#[derive(Clone, Deref, DerefMut)]
pub struct World {
    #[deref]
    pub state: State,
    topology: Topology,
    /// The instruction set that kernels run on. It changes no result.
    pub simd: Level,
}

/// What follows from the state. Each part is found when it is first asked for after a change.
#[derive(Default)]
struct Topology {
    roster: OnceLock<Roster>,
    spheres: OnceLock<Vec<Sphere>>,
    /// The list of spheres of an earlier step, so that no step allocates.
    spare: Mutex<Vec<Sphere>>,
    /// Whether invalidation is put off; see [`World::begin_bulk`].
    in_bulk: bool,
}

impl Clone for Topology {
    fn clone(&self) -> Self {
        let (roster, spheres) = (self.roster.clone(), self.spheres.clone());
        Self { roster, spheres, spare: Mutex::default(), in_bulk: self.in_bulk }
    }
}

impl World {
    pub fn new(state: State) -> Self {
        let simd = Level::try_detect().unwrap_or(Level::baseline());
        Self { state, topology: Topology::default(), simd }
    }

    #[inline]
    pub fn roster(&self) -> &Roster {
        self.topology.roster.get_or_init(|| Roster::of(&self.state))
    }

    /// The state to change, with the roster as it is before the change.
    pub fn state_and_roster(&mut self) -> (&mut State, &Roster) {
        let roster = self.topology.roster.get_or_init(|| Roster::of(&self.state));
        (&mut self.state, roster)
    }

    /// The spheres of influence at the start of the shared step, heaviest first.
    pub fn spheres(&self) -> &[Sphere] {
        self.topology.spheres.get_or_init(|| {
            let spare = self.topology.spare.lock();
            let mut list = spare.map(|mut list| core::mem::take(&mut *list)).unwrap_or_default();
            spheres::find(self, &self.roster().attractors, &mut list);
            list
        })
    }

    pub fn invalidate_roster(&mut self) {
        if !self.topology.in_bulk {
            self.topology.roster.take();
        }
    }

    pub fn invalidate_spheres(&mut self) {
        if !self.topology.in_bulk
            && let Some(list) = self.topology.spheres.take()
        {
            self.topology.spare = Mutex::new(list);
        }
    }

    /// Keeps the roster and the spheres as they are now, whatever changes, until [`Self::end_bulk`].
    pub fn begin_bulk(&mut self) {
        self.spheres();
        self.topology.in_bulk = true;
    }

    pub fn end_bulk(&mut self) {
        self.topology = Topology::default();
    }

    pub fn is_in_bulk(&self) -> bool {
        self.topology.in_bulk
    }

    /// Brings the roster up to date with a body just added, without going over the others.
    pub fn enlist_last(&mut self) {
        let index = self.state.bodies.len() - 1;
        let body = &self.state.bodies[index];
        if body.properties.attracts && body.properties.rails_parent().is_some() {
            self.invalidate_roster();
        } else if let Some(roster) = self.topology.roster.get_mut() {
            roster.enlist(index, body, self.state.units);
        }
    }

    /// The segment of the first attractor. All attractors have the same start and step.
    pub fn shared_segment(&self) -> Option<&Segment> {
        let first = self.roster().attractors.first()?;
        Some(&self.bodies[first.index].segment)
    }

    /// A body's mass at a time in its step, with that of its riders.
    pub fn laden_mass(&self, index: usize, time: WorldTime) -> f64 {
        let mass = |index| self.properties(index).mass_at(time, self.units).mass(self.units);
        self.roster().riders_of(index).fold(mass(index), |sum, rider| sum + mass(rider))
    }

    /// A body's carrier, the parent of its rails, or else the body with the innermost sphere of
    /// influence around it. A body's own satellite is never its primary, so following primaries
    /// upward always ends.
    pub fn primary(&self, id: BodyId) -> Option<BodyId> {
        let primary = self.holder(id)?;
        // Spheres lead to heavier bodies, so a circle needs rails. It is cut just before them.
        let on_rails = |id| self.body(id).is_some_and(|it| it.properties.rails_parent().is_some());
        let is_free_attractor = || {
            let body = self.body(id);
            body.is_some_and(|it| {
                it.properties.is_attractor() && it.properties.rails_parent().is_none()
            })
        };
        let leads_back = || {
            let chain = core::iter::successors(Some(primary), |&id| self.holder(id));
            chain.take(self.bodies.len()).any(|other| other == id)
        };
        (!(on_rails(primary) && is_free_attractor() && leads_back())).then_some(primary)
    }

    /// [`Self::primary`], even where the answer is the body's own satellite.
    fn holder(&self, id: BodyId) -> Option<BodyId> {
        let index = self.index(id)?;
        let body = &self.bodies[index];
        if body.properties.is_rider()
            || (body.segment.bounds.keeps_primary && body.segment.length().is_some())
        {
            body.segment.anchor
        } else if let Some(parent) = body.properties.parent() {
            Some(parent)
        } else if let Some(slot) = self.roster().slot(index) {
            let (spheres, attractors) = (self.spheres(), &self.roster().attractors);
            let rank =
                spheres.binary_search_by(|other| heaviest_first(attractors, other.slot, slot));
            let parent = spheres[rank.ok()?].parent?;
            Some(self.attractor(parent).properties.id)
        } else {
            self.primary_at(self.absolute(body).position)
        }
    }

    /// The body with the innermost sphere of influence around a point.
    pub fn primary_at(&self, point: Compensated) -> Option<BodyId> {
        let offset = |slot| self.absolute(self.attractor(slot)).position.offset_from(point);
        let spheres = &self.spheres()[..with_a_sphere(self.spheres().len())];
        Some(self.attractor(innermost(spheres, offset)?).properties.id)
    }

    /// The attractor in a slot of the roster.
    pub fn attractor(&self, slot: usize) -> &Body {
        &self.bodies[self.roster().attractors[slot].index]
    }
}
