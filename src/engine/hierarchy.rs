//! Which bodies attract, and which body each one orbits.

use core::cmp::Ordering;
use std::sync::{Mutex, OnceLock};

use bevy::math::DVec3;

use super::{Body, BodyId, Compensated, Engine, forces::Figure, leapfrog::MOST_FOR_GAUSS};
use crate::units::Units;

/// A body that takes the shared step.
#[derive(Clone, Copy)]
pub(super) struct Attractor {
    pub index: usize,
    /// Its own `GM` and that of all that rides on it.
    pub gm: f64,
    pub figure: Option<Figure>,
}

/// The bodies by their parts in a step, as indices in the order of their ids.
#[derive(Clone, Default)]
pub(super) struct Roster {
    /// A place in this list is a *slot*.
    pub attractors: Vec<Attractor>,
    /// The bodies that take their own steps.
    pub followers: Vec<usize>,
    /// The followers that have a radius.
    pub solids: Vec<usize>,
    pub watchers: Vec<usize>,
    /// The slots of each attractor on rails and of its parent, parents first.
    pub rails: Vec<[usize; 2]>,
    /// Each carrier with each of its riders.
    riders: Vec<(usize, usize)>,
}

impl Roster {
    pub fn slot(&self, index: usize) -> Option<usize> {
        self.attractors.binary_search_by_key(&index, |attractor| attractor.index).ok()
    }

    pub fn riders_of(&self, carrier: usize) -> impl Iterator<Item = usize> {
        let first = self.riders.partition_point(|pair| pair.0 < carrier);
        self.riders[first..].iter().take_while(move |pair| pair.0 == carrier).map(|pair| pair.1)
    }

    fn enlist(&mut self, index: usize, Body { properties, .. }: &Body, units: Units) {
        if properties.is_attractor() {
            self.attractors.push(Attractor {
                index,
                gm: properties.pull(units),
                figure: Figure::of(properties),
            });
        } else {
            self.followers.push(index);
            self.solids.extend((properties.radius > 0.0).then_some(index));
        }
        self.watchers.extend((!properties.watches.is_empty()).then_some(index));
    }
}

/// The roster, made when it is first asked for after a change.
#[derive(Clone, Default)]
pub(super) struct Roll {
    made: OnceLock<Roster>,
    /// See [`Engine::in_bulk`].
    pub held: bool,
}

impl Roll {
    /// Has it made again.
    pub fn take(&mut self) {
        if !self.held {
            self.made.take();
        }
    }
}

/// An attractor's sphere of influence.
#[derive(Clone, Copy)]
pub(super) struct Sphere {
    pub slot: usize,
    /// The slot of its primary.
    pub parent: Option<usize>,
    /// A slot, and the share of the distance to it that is the radius. A body that outweighs all
    /// others has no edge.
    pub edge: Option<(usize, f64)>,
}

/// The spheres, found when they are first asked for in a step.
#[derive(Default)]
pub(super) struct Spheres {
    found: OnceLock<Vec<Sphere>>,
    /// The list of an earlier step, so that none allocates.
    spare: Mutex<Vec<Sphere>>,
    held: bool,
}

impl Spheres {
    /// Has them found again.
    pub fn take(&mut self) {
        if !self.held
            && let Some(list) = self.found.take()
        {
            self.spare = Mutex::new(list);
        }
    }
}

impl Clone for Spheres {
    fn clone(&self) -> Self {
        Self { found: self.found.clone(), spare: Mutex::default(), held: self.held }
    }
}

/// A body with more than this share of the heaviest one's mass is its peer. Neither is the primary
/// of the other, or of what moves in the space between them.
const PEER: f64 = 0.5;

/// In a crowd only this many of the heaviest have a sphere, or finding all would be quadratic.
const SPHERES_IN_A_CROWD: usize = 32;

/// How many of this many attractors have a sphere that can hold anything.
fn with_a_sphere(attractors: usize) -> usize {
    if attractors > MOST_FOR_GAUSS { SPHERES_IN_A_CROWD } else { attractors }
}

/// The order of the spheres, for two slots.
fn heaviest_first(attractors: &[Attractor], a: usize, b: usize) -> Ordering {
    attractors[b].gm.total_cmp(&attractors[a].gm).then(a.cmp(&b))
}

/// The slot of the innermost of `spheres` that holds a point, given the offset of each slot from
/// that point. Parents come before their children, so one pass descends the tree.
pub(super) fn innermost(spheres: &[Sphere], offset: impl Fn(usize) -> DVec3) -> Option<usize> {
    let mut found = None;
    for sphere in spheres {
        let inside = |(other, share): (usize, f64)| {
            let centre = offset(sphere.slot);
            centre.length_squared() < centre.distance_squared(offset(other)) * share * share
        };
        if sphere.parent == found && sphere.edge.is_none_or(inside) {
            found = Some(sphere.slot);
        }
    }
    found
}

impl Engine {
    #[inline]
    pub(super) fn roster(&self) -> &Roster {
        self.roster.made.get_or_init(|| self.call_roll())
    }

    /// Makes edits to the bodies of an engine that has yet to step, with the roster and the spheres
    /// as they were before the first. One by one, each edit would go over all bodies to renew them.
    ///
    /// So no edit may build on a role that another gives: none may spawn, or move or attach a body
    /// that has had rails laid around it or riders put on it by an earlier one.
    pub fn in_bulk<T>(&mut self, edit: impl FnOnce(&mut Self) -> T) -> T {
        self.roster();
        self.spheres();
        (self.roster.held, self.spheres.held) = (true, true);
        let outcome = edit(self);
        (self.roster.held, self.spheres.held) = (false, false);
        self.roster.take();
        self.spheres.take();
        outcome
    }

    fn call_roll(&self) -> Roster {
        let (state, mut roster) = (&self.state, Roster::default());
        for (index, body) in state.bodies.iter().enumerate() {
            roster.enlist(index, body, state.units);
            roster.riders.extend(body.properties.is_rider().then(|| (self.root(index), index)));
        }
        roster.riders.sort_unstable();
        for &(carrier, rider) in &roster.riders {
            if let Some(slot) = roster.slot(carrier) {
                roster.attractors[slot].gm += self.properties(rider).pull(state.units);
            }
        }
        let parent = |slot: usize| {
            roster
                .slot(state.index(self.properties(roster.attractors[slot].index).rails_parent()?)?)
        };
        let mut rails: Vec<_> =
            (0..roster.attractors.len()).filter_map(|slot| Some([slot, parent(slot)?])).collect();
        if !rails.is_empty() {
            let depths = state.rails_depths().unwrap_or_default();
            rails.sort_by_key(|&[slot, _]| depths.get(roster.attractors[slot].index));
        }
        Roster { rails, ..roster }
    }

    /// Brings the roster up to date with a body just added, without going over the others.
    pub(super) fn enlist_last(&mut self) {
        let index = self.state.bodies.len() - 1;
        let body = &self.state.bodies[index];
        if body.properties.attracts && body.properties.rails_parent().is_some() {
            self.roster.take();
        } else if let Some(roster) = self.roster.made.get_mut() {
            roster.enlist(index, body, self.state.units);
        }
    }

    /// The spheres at the start of the shared step, heaviest first.
    pub(super) fn spheres(&self) -> &[Sphere] {
        self.spheres.found.get_or_init(|| {
            let attractors = &self.roster().attractors;
            let start =
                |slot: usize| self.state.bodies[attractors[slot].index].segment.state.position;
            let spare = self.spheres.spare.lock();
            let mut spheres = spare.map(|mut list| core::mem::take(&mut *list)).unwrap_or_default();
            spheres.clear();
            spheres.extend((0..attractors.len()).map(|slot| Sphere {
                slot,
                parent: None,
                edge: None,
            }));
            spheres.sort_unstable_by(|a, b| heaviest_first(attractors, a.slot, b.slot));
            let most = with_a_sphere(spheres.len());
            for rank in 0..spheres.len() {
                let slot = spheres[rank].slot;
                let parent = innermost(&spheres[..rank.min(most)], |other| {
                    start(other).offset_from(start(slot))
                });
                let ratio =
                    |light: usize, heavy: usize| attractors[light].gm / attractors[heavy].gm;
                let edge = if rank == 0 {
                    let next = spheres.get(1).map(|next| next.slot);
                    next.filter(|&next| ratio(next, slot) > PEER).map(|peer| (peer, 0.5))
                } else if rank >= most {
                    Some((spheres[0].slot, 0.0))
                } else {
                    // Laplace's radius, but never past halfway.
                    let heavier = parent.unwrap_or(spheres[0].slot);
                    Some((heavier, libm::pow(ratio(slot, heavier), 0.4).min(0.5)))
                };
                spheres[rank] = Sphere { slot, parent, edge };
            }
            spheres
        })
    }

    /// The body that this one rides on, is held to a path around, or else has the innermost sphere of
    /// influence around it. No chain of primaries is a circle.
    pub fn primary(&self, id: BodyId) -> Option<BodyId> {
        let primary = self.holder(id)?;
        // Spheres lead to heavier bodies, so a circle needs rails. It is cut just before them.
        let on_rails =
            |id| self.state.body(id).is_some_and(|it| it.properties.rails_parent().is_some());
        let is_free_attractor = || {
            let body = self.state.body(id);
            body.is_some_and(|it| {
                it.properties.is_attractor() && it.properties.rails_parent().is_none()
            })
        };
        let leads_back = || {
            let chain = core::iter::successors(Some(primary), |&id| self.holder(id));
            chain.take(self.state.bodies.len()).any(|other| other == id)
        };
        (!(on_rails(primary) && is_free_attractor() && leads_back())).then_some(primary)
    }

    /// [`Self::primary`], even if that is on rails around this body.
    fn holder(&self, id: BodyId) -> Option<BodyId> {
        let index = self.state.index(id)?;
        let body = &self.state.bodies[index];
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
    pub(super) fn primary_at(&self, point: Compensated) -> Option<BodyId> {
        let offset = |slot| self.absolute(self.attractor(slot)).position.offset_from(point);
        let spheres = &self.spheres()[..with_a_sphere(self.spheres().len())];
        Some(self.attractor(innermost(spheres, offset)?).properties.id)
    }

    fn attractor(&self, slot: usize) -> &Body {
        &self.state.bodies[self.roster().attractors[slot].index]
    }
}
