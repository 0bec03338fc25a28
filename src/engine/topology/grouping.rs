//! Which systems the attractors should form, from where they are now.
//!
//! Each attractor is a satellite of the heavier one whose tide on it is the strongest. A system is a
//! head with its nearest satellites and theirs, if every other attractor is far enough for the
//! system to pass for a point.

use bevy::math::DVec3;

use super::family::Family;
use super::{Attractor, ROOT, World, pose};
use crate::engine::model::{
    Census, DEEPEST_SYSTEM, Drive, Figure, Integrator, Obstacle, Size, SystemKind,
};
use crate::engine::numeric::{CompensatedState, Point, PointTree};
use crate::orbit::StateVector;

/// The [`Size::tolerance`] of a system that [`Integrator::Auto`] forms: rounding, in effect. Phobos
/// passes, and so do stars half a light year apart. Io does not.
const EXACT: f64 = 1e-15;
/// The same where there are too many attractors for one step, and a leapfrog would do far worse.
const BETTER_THAN_LEAPFROG: f64 = 1e-9;
/// `Auto` nests only what is this many times smaller than its distance from anything else. A looser
/// system takes steps that are hardly shorter than those around it.
const LEAST_GAP: f64 = 16.0;
/// Among this many attractors `Auto` nests multiple stars too, whose craft then have a star for a primary.
const CROWD: usize = 64;
/// `Auto` looks for systems among at most this many, which takes some tens of milliseconds.
const MOST_SEARCHED: usize = 20_000;
/// A satellite with this share of its head's mass may be a star of its own. It is one if it heads a
/// system itself, or is [`FAR_APART`] times as far out as the satellite before it.
const STELLAR: f64 = 0.02;
const FAR_APART: f64 = 100.0;
/// A bulge is left out if it pulls with less than this share of the whole, at the nearest outsider.
const FAINT_BULGE: f64 = 1e-10;
/// A moon is reported if it needs steps this many times shorter than the planets do.
const QUICK: f64 = 8.0;

/// A system to form.
pub struct Draft {
    /// The index of its head.
    pub head: usize,
    pub kind: SystemKind,
    pub size: Size,
    pub figure: Option<Figure>,
    /// Its barycentre, in the frame of the group that was searched.
    pub centre: CompensatedState,
    /// Its own members: bodies, and isolated systems that stay as they are.
    pub members: Vec<Attractor>,
    /// The draft that it is a point in.
    pub within: Option<usize>,
}

/// The outcome of a search for systems. Bodies are named by their indices.
#[derive(Default)]
pub struct Proposal {
    pub drafts: Vec<Draft>,
    /// The heads of isolated systems that must be formed anew, since another attractor is at them.
    pub disturbed: Vec<usize>,
    /// The heads of systems that were asked for and cannot be formed.
    pub refused: Vec<(usize, Obstacle)>,
    /// A moon that should be in a system, its planet, and how many times it shortens the step.
    pub quick_moon: Option<(usize, usize, f64)>,
    /// What the search took, in the units of [`Work`](crate::engine::Work).
    pub work: usize,
}

/// A body, or an isolated system. Units are numbered from the heaviest down.
struct Unit {
    attractor: Attractor,
    state: CompensatedState,
    parent: Option<usize>,
    /// Its satellites with their distances, nearest first.
    satellites: Vec<(f64, usize)>,
    /// Itself with all its satellites and theirs.
    family: Family,
    /// The draft that it heads, and the one that it is a member of.
    heads: Option<usize>,
    home: Option<usize>,
}

struct Search<'a> {
    world: &'a World,
    units: Vec<Unit>,
    tree: PointTree,
    /// The tolerance of systems that were not asked for, if any may be formed.
    automatic: Option<f64>,
    proposal: Proposal,
}

/// The systems for the attractors in a group and in its nested systems. Isolated ones stay as they are.
pub fn propose(world: &World, group: usize) -> Proposal {
    let all = world.roster();
    let is_asked = |it: &Attractor| world.properties(it.index).system.is_some();
    let is_automatic = world.integrator == Integrator::Auto && world.softening == 0.0;
    let is_worth_a_look = match world.integrator {
        _ if all.is_still || all.census.count < 3 => false,
        Integrator::Auto => all.census.count <= MOST_SEARCHED,
        Integrator::Gauss => all.census.are_few(),
        _ => false,
    };
    if !is_worth_a_look && !all.attractors.iter().any(is_asked) {
        return Proposal::default();
    }
    let tolerance = if all.census.are_few() { EXACT } else { BETTER_THAN_LEAPFROG };
    let mut search =
        Search::new(world, group, (is_automatic && is_worth_a_look).then_some(tolerance));
    for unit in (0..search.units.len()).rev() {
        search.consider(unit);
    }
    if group == ROOT && is_worth_a_look && all.census.are_few() {
        search.proposal.quick_moon = search.quick_moon();
    }
    Proposal { work: 16 * search.units.len(), ..search.proposal }
}

impl<'a> Search<'a> {
    fn new(world: &'a World, group: usize, automatic: Option<f64>) -> Self {
        let (mut attractors, mut open) = (Vec::new(), vec![group]);
        while let Some(group) = open.pop() {
            for attractor in &world.members(group).attractors {
                match attractor.system.filter(|&at| world.systems[at].kind == SystemKind::Nested) {
                    Some(system) => open.push(system + 1),
                    None => attractors.push(*attractor),
                }
            }
        }
        attractors.sort_unstable_by(|a, b| b.gm.total_cmp(&a.gm).then(a.index.cmp(&b.index)));
        let frame = world.system(group).map(|system| system.centre());
        let units = Vec::from_iter(attractors.into_iter().map(|attractor| {
            let state = world.place(attractor.segment(world), frame, world.now);
            let family = Self::alone(world, &attractor);
            Unit {
                attractor,
                state,
                parent: None,
                satellites: Vec::new(),
                family,
                heads: None,
                home: None,
            }
        }));
        let point = |(number, unit): (usize, &Unit)| Point {
            place: unit.state.position.value(),
            weight: unit.attractor.gm,
            number,
        };
        let tree = PointTree::new(units.iter().enumerate().map(point).collect());
        let mut search = Self { world, units, tree, automatic, proposal: Proposal::default() };
        search.find_parents();
        search
    }

    fn alone(world: &World, attractor: &Attractor) -> Family {
        let (gm, properties) = (attractor.gm, world.properties(attractor.index));
        let size = attractor.system.map(|system| world.systems[system].size);
        let bulge = match attractor.has_field {
            true => pose::figure(world, &world.bodies[attractor.index]),
            false => attractor.figure,
        };
        Family {
            gm,
            centre: StateVector::default(),
            extent: size.map_or(properties.radius, |size| size.extent),
            inertia: size.map_or(0.0, |size| size.spread * gm),
            bulge: bulge.map_or(DVec3::ZERO, |it| it.pole * (it.strength.max(0.0) * gm)),
            depth: attractor.system.map_or(0, |system| world.height(system + 1)),
            is_fit: matches!(properties.drive, Drive::Forces | Drive::Rails { .. })
                && properties.forces.is_empty(),
        }
    }

    fn find_parents(&mut self) {
        let numbers = self.units.iter().enumerate().map(|(unit, it)| (it.attractor.index, unit));
        let numbers = std::collections::BTreeMap::from_iter(numbers);
        for unit in 0..self.units.len() {
            let Unit { attractor, state, .. } = self.units[unit];
            let rails = self.world.properties(attractor.index).rails_parent();
            let rails = rails.and_then(|id| numbers.get(&self.world.index(id)?).copied());
            let parent = match rails {
                Some(parent) if parent < unit => Some(parent),
                _ => {
                    let tide = |gm: f64, distance: f64| gm / (distance * distance * distance);
                    let strongest = self.tree.search(
                        state.position.value(),
                        (0.0, None),
                        |best, gm, distance| gm >= attractor.gm && tide(gm, distance) > best.0,
                        |best, point, distance| {
                            if point.number < unit && tide(point.weight, distance) > best.0 {
                                *best = (tide(point.weight, distance), Some(point.number));
                            }
                        },
                    );
                    // Rails around a lighter body would lead out of any system that held one of the two.
                    for unit in rails.into_iter().flat_map(|parent| [unit, parent]) {
                        self.units[unit].family.is_fit = false;
                    }
                    strongest.1
                }
            };
            self.units[unit].parent = parent;
            if let Some(parent) = parent {
                let distance = self.gap(unit, parent).position.length();
                self.units[parent].satellites.push((distance, unit));
            }
        }
        for unit in &mut self.units {
            unit.satellites.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
    }

    fn gap(&self, unit: usize, origin: usize) -> StateVector {
        self.units[unit].state.relative_to(&self.units[origin].state)
    }

    fn drive(&self, unit: usize) -> Drive {
        self.world.properties(self.units[unit].attractor.index).drive
    }

    fn asked(&self, unit: usize) -> Option<SystemKind> {
        self.world.properties(self.units[unit].attractor.index).system
    }

    /// Sums a unit's family, and drafts the system that it should head. Its satellites are done.
    fn consider(&mut self, head: usize) {
        let (asked, Unit { attractor, family, parent, .. }) = (self.asked(head), &self.units[head]);
        let (attractor, mut family, parent) = (*attractor, *family, *parent);
        let satellites = core::mem::take(&mut self.units[head].satellites);
        let (mut chosen, mut is_open, mut before) = (None, true, f64::INFINITY);
        if attractor.system.is_some() {
            before = family.extent;
        }
        for (place, &(distance, unit)) in satellites.iter().enumerate() {
            let other = &self.units[unit].family;
            let (is_heavy, is_far) =
                (other.gm > STELLAR * family.gm, distance > FAR_APART * before);
            let signs = [is_heavy, is_far, self.asked(unit).is_some()];
            let (joined, is_bound) = family.joined(other, self.gap(unit, head));
            let is_held = matches!(self.drive(unit), Drive::Rails { .. });
            is_open &= is_held || (is_bound && signs.iter().filter(|&&sign| sign).count() < 2);
            (family, before) = (joined, distance);
            if !is_open {
                continue;
            }
            let next = satellites.get(place + 1).map(|next| next.1);
            if asked.is_some() || self.is_worth_nesting(head, &family, [next, parent]) {
                chosen = Some((place + 1, family));
            }
        }
        (self.units[head].family, self.units[head].satellites) = (family, satellites);

        if let Some(system) = attractor.system {
            let (size, gm) = (self.world.systems[system].size, attractor.gm);
            if chosen.is_some() || !self.is_clear(self.units[head].state, (size, gm), true, &[head])
            {
                self.proposal.disturbed.push(attractor.index);
            }
        } else if let Some((count, family)) = chosen
            && let Err(obstacle) = self.draft(head, count, &family)
        {
            self.proposal.refused.extend(asked.map(|_| (attractor.index, obstacle)));
        }
    }

    /// Whether `Auto` should nest a family, by the look of the nearest units outside it.
    fn is_worth_nesting(
        &self,
        head: usize,
        family: &Family,
        outsiders: [Option<usize>; 2],
    ) -> bool {
        let Some(tolerance) = self.automatic else { return false };
        let has_one_star = self.units[head].attractor.gm > 2.0 / 3.0 * family.gm;
        let is_far = |&outsider: &usize| {
            let (gm, distance) =
                (self.units[outsider].attractor.gm, self.gap(outsider, head).position.length());
            distance > LEAST_GAP * family.extent
                && family.size(tolerance).bears(family.gm, gm, distance, false)
        };
        family.is_fit
            && (has_one_star || self.world.roster().census.count > CROWD)
            && outsiders != [None; 2]
            && outsiders.iter().flatten().all(is_far)
    }

    /// Whether a system of this size and `GM` can be a point to all but its `members`, which are in order.
    fn is_clear(
        &self,
        centre: CompensatedState,
        (size, gm): (Size, f64),
        is_formed: bool,
        members: &[usize],
    ) -> bool {
        let bears = |weight, distance| size.bears(gm, weight, distance, is_formed);
        self.tree.search(
            centre.position.value(),
            true,
            |&is_clear, weight, distance| is_clear && !bears(weight, distance),
            |is_clear, point, distance| {
                *is_clear &=
                    bears(point.weight, distance) || members.binary_search(&point.number).is_ok();
            },
        )
    }

    /// Drafts the system of a head and its nearest `count` satellites, whose sums are `family`.
    fn draft(&mut self, head: usize, count: usize, family: &Family) -> Result<(), Obstacle> {
        let (inside, outside) = self.units[head].satellites.split_at(count);
        let leaves_rails = outside.iter().any(|it| matches!(self.drive(it.1), Drive::Rails { .. }));
        if !family.is_fit || self.drive(head) != Drive::Forces {
            return Err(Obstacle::SystemNotFree);
        }
        let (mut all, mut open) = (vec![head], Vec::from_iter(inside.iter().map(|it| it.1)));
        while let Some(unit) = open.pop() {
            all.push(unit);
            open.extend(self.units[unit].satellites.iter().map(|it| it.1));
        }
        all.sort_unstable();
        let (asked, centre) = (self.asked(head), self.units[head].state + family.centre.into());
        let size = family.size(self.automatic.filter(|_| asked.is_none()).unwrap_or(f64::INFINITY));
        let is_sound = size.extent > 0.0 && (size.extent + size.spread).is_finite();
        if leaves_rails || !is_sound || !self.is_clear(centre, (size, family.gm), false, &all) {
            return Err(Obstacle::SystemCrowded);
        }
        let is_point = |unit: &&Unit| unit.home.is_none() || unit.heads.is_some();
        let points = all.iter().map(|&unit| &self.units[unit]).filter(is_point);
        let census = points.map(|unit| unit.attractor.gm).fold(Census::default(), Census::with);
        if family.depth >= DEEPEST_SYSTEM || !census.are_few() {
            return Err(Obstacle::SystemTooLarge);
        }

        let strength = family.bulge.length() / family.gm;
        let neighbours = outside.first().map(|it| it.1).into_iter().chain(self.units[head].parent);
        let nearest = neighbours.map(|unit| {
            let share = libm::pow(family.gm / self.units[unit].attractor.gm, 0.4).min(0.5);
            // A craft comes as near as the edge of the sphere of influence.
            self.gap(unit, head).position.length() * share
        });
        let nearest = nearest.fold(f64::INFINITY, f64::min);
        let figure = (strength > FAINT_BULGE * nearest * nearest).then(|| Figure {
            strength,
            pole: family.bulge.normalize(),
            core: size.extent * size.extent,
        });

        let (number, mut members) = (self.proposal.drafts.len(), Vec::new());
        for &unit in &all {
            let unit = &mut self.units[unit];
            if let Some(inner) = unit.heads {
                self.proposal.drafts[inner].within.get_or_insert(number);
            }
            if *unit.home.get_or_insert(number) == number {
                members.push(unit.attractor);
            }
        }
        let unit = &mut self.units[head];
        (unit.heads, unit.family.depth) = (Some(number), unit.family.depth.max(family.depth + 1));
        let (head, kind) = (unit.attractor.index, asked.unwrap_or(SystemKind::Nested));
        self.proposal.drafts.push(Draft {
            head,
            kind,
            size,
            figure,
            centre,
            members,
            within: None,
        });
        Ok(())
    }

    /// The quickest moon in the outermost step, if two or more other planets and stars wait for it.
    fn quick_moon(&self) -> Option<(usize, usize, f64)> {
        let orbits = self.units.iter().enumerate().filter_map(|(unit, it)| {
            let parent = it.parent.filter(|_| it.home.is_none() || it.heads.is_some())?;
            let (gm, distance) =
                (self.units[parent].attractor.gm, self.gap(unit, parent).position.length());
            Some((distance * (distance / gm).sqrt(), unit, parent))
        });
        let orbits = orbits.filter(|orbit| self.units[orbit.2].home.is_none());
        let (moons, planets): (Vec<_>, Vec<_>) =
            orbits.partition(|it| self.units[it.2].parent.is_some());
        let quickest =
            |all: Vec<(f64, usize, usize)>| all.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let (has_several, (seconds, moon, planet)) = (planets.len() > 1, quickest(moons)?);
        let factor = quickest(planets)?.0 / seconds;
        let can_nest = self.asked(planet).is_none() && self.drive(planet) == Drive::Forces;
        let [moon, planet] = [moon, planet].map(|unit| self.units[unit].attractor.index);
        (has_several && can_nest && factor >= QUICK).then_some((moon, planet, factor))
    }
}
