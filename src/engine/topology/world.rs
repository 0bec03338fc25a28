use std::sync::{Mutex, OnceLock};

use bevy::prelude::{Deref, DerefMut};
use fearless_simd::Level;

use super::spheres::{self, Sphere, heaviest_first, innermost, peers, with_a_sphere};
use super::{Attractor, Barycentre, Followers, Riders, Roster};
use crate::engine::model::{Body, BodyId, Segment, State};
use crate::engine::numeric::CompensatedState;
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
    followers: OnceLock<Followers>,
    riders: OnceLock<Riders>,
    spheres: OnceLock<Vec<Sphere>>,
    /// The list of spheres of an earlier step, so that no step allocates.
    spare: Mutex<Vec<Sphere>>,
    /// Whether invalidation is put off; see [`World::begin_bulk`].
    in_bulk: bool,
    /// Whether the state holds bodies that have been despawned.
    has_despawned: bool,
}

/// A copy finds it all again.
impl Clone for Topology {
    fn clone(&self) -> Self {
        Self { has_despawned: self.has_despawned, ..Self::default() }
    }
}

/// What a craft on rails has its conic around.
#[derive(Clone, Copy, PartialEq)]
pub enum Centre {
    Body(BodyId),
    /// That of [`World::barycentre`].
    Barycentre,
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

    #[inline]
    pub fn followers(&self) -> &Followers {
        self.topology.followers.get_or_init(|| Followers::of(&self.state))
    }

    #[inline]
    pub fn riders(&self) -> &Riders {
        self.topology.riders.get_or_init(|| Riders::of(&self.state))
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
            spheres::find(self, self.roster(), &mut list);
            list
        })
    }

    pub fn invalidate_roster(&mut self) {
        if !self.topology.in_bulk {
            self.topology.roster.take();
        }
        self.invalidate_followers();
        self.invalidate_spheres();
    }

    pub fn invalidate_followers(&mut self) {
        self.topology.followers.take();
    }

    /// Takes note of whether and how a body rides now.
    pub fn update_rider(&mut self, id: BodyId) {
        if let Some(riders) = self.topology.riders.get_mut() {
            riders.update(&self.state, id);
        }
    }

    /// Takes note of a body just added, without going over the others.
    pub fn enlist_last(&mut self) {
        let (state, index) = (&self.state, self.state.bodies.len() - 1);
        self.topology.roster.get_mut().into_iter().for_each(|roster| roster.enlist(state, index));
        self.topology.followers.get_mut().into_iter().for_each(|all| all.enlist(state, index));
        if state.properties(index).attracts && state.properties(index).rails_parent().is_some() {
            self.invalidate_roster();
        }
    }

    /// Takes note of a body that has been marked as despawned. No index moves.
    pub fn note_despawn(&mut self) {
        self.topology.has_despawned = true;
    }

    /// Drops the bodies that have been despawned, if there are any.
    pub fn compact(&mut self) {
        if core::mem::take(&mut self.topology.has_despawned) {
            self.state.compact();
            self.invalidate_roster();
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
        self.topology = self.topology.clone();
    }

    pub fn is_in_bulk(&self) -> bool {
        self.topology.in_bulk
    }

    /// The segment of the first attractor. All attractors have the same start and step.
    pub fn shared_segment(&self) -> Option<&Segment> {
        let first = self.roster().attractors.first()?;
        Some(&self.bodies[first.index].segment)
    }

    /// A body's mass at a time in its step, with that of its riders.
    pub fn laden_mass(&self, index: usize, time: WorldTime) -> f64 {
        let own = self.properties(index);
        own.mass_at(time, self.units).mass(self.units) + self.riders().mass_on(self, own.id, time)
    }

    /// A body's drag area with that of its riders.
    #[inline]
    pub fn laden_drag_area(&self, index: usize) -> f64 {
        let own = self.properties(index);
        own.drag_area + self.riders().drag_area_on(own.id)
    }

    /// A rider's carrier, the parent of a planet on rails or of a satellite under SGP4, or else the
    /// body with the [`innermost`] sphere of influence around it. A body's own satellite is never
    /// its primary, so following primaries upward always ends.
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
            // A craft's rails are brought in line with the rule as its next step begins.
            let is_craft = !body.properties.attracts && body.properties.rails_parent().is_some();
            if is_craft && body.segment.length().is_none() {
                let centre = self.rails_centre(index, self.primary_slot(self.absolute(body)));
                if let Centre::Body(id) = centre { Some(id) } else { None }
            } else {
                Some(parent).filter(|_| !body.properties.is_barycentric())
            }
        } else if let Some(slot) = self.roster().slot(index) {
            Some(self.attractor(self.spheres()[self.rank(slot)?].parent?).properties.id)
        } else {
            self.primary_at(self.absolute(body))
        }
    }

    /// The place of a slot's sphere in [`Self::spheres`].
    fn rank(&self, slot: usize) -> Option<usize> {
        let attractors = &self.roster().attractors;
        self.spheres().binary_search_by(|other| heaviest_first(attractors, other.slot, slot)).ok()
    }

    /// The slot of the primary of a craft that has this state in world space now.
    pub fn primary_slot(&self, state: CompensatedState) -> Option<usize> {
        let gap = |slot| self.absolute(self.attractor(slot)).relative_to(&state);
        Some(innermost(&self.spheres()[..with_a_sphere(self.roster())], gap)?.slot)
    }

    /// The primary of a craft that has this state in world space now.
    pub fn primary_at(&self, state: CompensatedState) -> Option<BodyId> {
        Some(self.attractor(self.primary_slot(state)?).properties.id)
    }

    /// The heaviest attractor and its peers.
    fn stars(&self) -> impl Iterator<Item = Attractor> + Clone {
        let attractors = &self.roster().attractors;
        peers(attractors, self.spheres()).map(|slot| attractors[slot])
    }

    pub fn barycentre(&self) -> Option<Barycentre> {
        Barycentre::of(self, self.stars())
    }

    /// What a craft on rails must have its conic around now, given the slot of its primary.
    ///
    /// Outside every sphere of a multiple star that is the stars' barycentre. Among the stars,
    /// where a conic around their barycentre would be no orbit, it is the star that pulls hardest.
    /// A parent that is too light to have a sphere is kept.
    pub fn rails_centre(&self, index: usize, primary: Option<usize>) -> Centre {
        let parent = self.properties(index).rails_parent();
        let rank = || self.rank(self.roster().slot(self.index(parent?)?)?);
        let is_kept =
            !self.roster().census.are_few() && rank() >= Some(with_a_sphere(self.roster()));
        match (parent.filter(|_| is_kept), primary) {
            (Some(parent), _) => Centre::Body(parent),
            (None, Some(slot)) => Centre::Body(self.attractor(slot).properties.id),
            (None, None) => self.star_among(index).map_or(Centre::Barycentre, Centre::Body),
        }
    }

    /// The star that pulls a body hardest, if the body is nearer to the barycentre than some star is.
    fn star_among(&self, index: usize) -> Option<BodyId> {
        let Barycentre { star, offset, .. } = self.barycentre()?;
        let place = |index: usize| self.absolute(&self.bodies[index]).position;
        let (centre, own) = (place(star) + offset.at(self.now).position, place(index));
        let square = |index: usize, from| place(index).offset_from(from).length_squared();
        let distance = square(index, centre);
        self.stars().find(|star| square(star.index, centre) > distance)?;
        let pull = |star: &Attractor| star.gm / square(star.index, own);
        let strongest = self.stars().max_by(|a, b| pull(a).total_cmp(&pull(b)))?;
        Some(self.properties(strongest.index).id)
    }

    /// The attractor in a slot of the roster.
    pub fn attractor(&self, slot: usize) -> &Body {
        &self.bodies[self.roster().attractors[slot].index]
    }
}
