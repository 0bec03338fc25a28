use core::ops::Range;
use std::collections::BTreeSet;

use bevy::math::DVec3;

use super::{Excerpt, Readings, Scope, ViewedBody, readings};
use crate::engine::forces;
use crate::engine::history::History;
use crate::engine::model::ship::{StageBudget, budgets};
use crate::engine::model::swarm::Projection;
use crate::engine::model::{Body, BodyId, CollisionRule, Integrator, State, Swarm};
use crate::engine::numeric::{CompensatedState, hash};
use crate::engine::topology::{Assembly, World, assembly, contact, pose, primaries};
use crate::orbit::{Conic, StateVector};
use crate::units::{Epoch, Units, WorldScale, WorldTime};

/// An engine as it is now, to read. Reading changes no run.
#[derive(Clone, Copy)]
pub struct WorldView<'a> {
    world: &'a World,
    history: &'a History,
}

impl<'a> WorldView<'a> {
    pub(in crate::engine) fn new(world: &'a World, history: &'a History) -> Self {
        Self { world, history }
    }

    pub fn now(self) -> WorldTime {
        self.world.now
    }

    pub fn units(self) -> Units {
        self.world.units
    }

    pub fn epoch(self) -> Option<Epoch> {
        self.world.epoch
    }

    pub fn relativity(self) -> bool {
        self.world.relativity
    }

    pub fn collisions(self) -> CollisionRule {
        self.world.collisions
    }

    pub fn integrator(self) -> Integrator {
        self.world.integrator
    }

    pub fn softening(self) -> f64 {
        self.world.softening
    }

    /// The id that the next body or swarm will get.
    pub fn next_id(self) -> BodyId {
        BodyId(self.world.next_id)
    }

    pub fn body(self, id: BodyId) -> Option<ViewedBody<'a>> {
        self.body_at(self.world.index(id)?)
    }

    /// The body with this place in [`Self::bodies`].
    pub fn body_at(self, index: usize) -> Option<ViewedBody<'a>> {
        Some(ViewedBody::new(self.world, self.world.bodies.get(index)?))
    }

    /// In the order of their ids.
    pub fn bodies(
        self,
    ) -> impl ExactSizeIterator<Item = ViewedBody<'a>> + DoubleEndedIterator + Clone {
        self.bodies_after(None)
    }

    /// The bodies whose ids are above `id`, in order.
    pub fn bodies_after(
        self,
        id: Option<BodyId>,
    ) -> impl ExactSizeIterator<Item = ViewedBody<'a>> + DoubleEndedIterator + Clone {
        let (state, all) = (&self.world.state, &self.world.bodies);
        let first = id.map_or(0, |id| all.partition_point(|body| body.properties.id <= id));
        all[first..].iter().map(|body| ViewedBody::new(state, body))
    }

    pub fn swarm(self, id: BodyId) -> Option<&'a Swarm> {
        self.world.swarm(id)
    }

    pub fn swarms(self) -> &'a [Swarm] {
        &self.world.swarms
    }

    /// A particle's present state, relative to the parent of its swarm.
    pub fn particle(self, swarm: &Swarm, index: usize) -> Option<StateVector> {
        swarm.particle(self.world.simd, self.world.now, index)
    }

    /// See [`Swarm::project`].
    pub fn project(
        self,
        swarm: &Swarm,
        time: WorldTime,
        lens: &impl Projection,
        points: &mut [[f32; 3]],
    ) {
        swarm.project(self.world.simd, time, lens, points);
    }

    pub fn primary(self, id: BodyId) -> Option<BodyId> {
        primaries::primary_id(self.world, self.world.index(id)?)
    }

    /// A body's present state relative to another.
    pub fn relative(self, id: BodyId, origin: BodyId) -> Option<StateVector> {
        pose::relative(self.world, id, origin)
    }

    /// A body's state in world space at a recent `time`, or as near to it as is remembered.
    pub fn recall(self, id: BodyId, time: WorldTime) -> Option<CompensatedState> {
        match self.world.body(id).and_then(|body| pose::offset(self.world, body, time)) {
            Some((base, offset)) => {
                Some(self.history.recall(self.world, base.properties.id, time)? + offset.into())
            }
            None => self.history.recall(self.world, id, time),
        }
    }

    pub fn shadow(self, body: BodyId, caster: BodyId, star: BodyId) -> Option<super::Shadow> {
        super::Shadow::find(self.world, body, caster, star)
    }

    pub fn sphere_radius(self, id: BodyId) -> Option<f64> {
        let index =
            self.world.index(id).filter(|&index| self.world.properties(index).is_attractor())?;
        primaries::sphere_radius(self.world, index)
    }

    /// The attractor that a body, or the craft that carries it, stands on or flies around.
    pub fn world_below(self, id: BodyId) -> Option<BodyId> {
        Some(self.world.properties(primaries::world_below(self.world, self.world.index(id)?)?).id)
    }

    pub fn readings(self, id: BodyId) -> Option<Readings> {
        Readings::of(self.world, self.world.index(id)?)
    }

    /// The share of a star's disc that a body sees.
    pub fn sunlight(self, id: BodyId, star: BodyId) -> Option<f64> {
        readings::sunlight(self.world, id, star)
    }

    /// The craft that are joined into one with this body, the lead first.
    pub fn assembly(self, id: BodyId) -> Vec<BodyId> {
        let lead = self.world.index(id).map(|index| assembly::lead(self.world, index));
        let members = lead.into_iter().flat_map(|lead| Assembly::of(self.world, lead).indices());
        members.map(|index| self.world.properties(index).id).collect()
    }

    /// The mass that a body's engines push: that of its assembly, and of all that rides on that.
    pub fn whole_mass(self, id: BodyId) -> Option<f64> {
        let (world, lead) = (self.world, assembly::lead(self.world, self.world.index(id)?));
        Some(match world.properties(lead).is_rider() {
            true => {
                world.riders().stack(world, lead).into_iter().map(|index| world.mass(index)).sum()
            }
            false => world.laden_mass(lead, world.now),
        })
    }

    /// What each stage of a vessel can still do at an air pressure.
    pub fn stages(self, id: BodyId, pressure: f64) -> Vec<StageBudget> {
        let Some((body, mass)) = self.world.body(id).zip(self.whole_mass(id)) else {
            return Vec::new();
        };
        let vessel = body.properties.ship.vessel_at(self.world.now);
        let payload = (mass - vessel.mass()).max(0.0);
        budgets(vessel, payload, pressure.max(0.0), self.world.units)
    }

    /// See [`Assembly::turn_time`].
    pub fn turn_time(self, id: BodyId) -> f64 {
        let lead = self.world.index(id).map(|index| assembly::lead(self.world, index));
        lead.map_or(0.0, |lead| Assembly::of(self.world, lead).turn_time(self.world.now))
    }

    /// The drag area of a craft with that of all that flies with it.
    pub fn whole_drag_area(self, id: BodyId) -> f64 {
        let areas = self.assembly(id).into_iter().filter_map(|id| self.world.body(id));
        areas.map(|body| body.properties.whole_drag_area()).sum()
    }

    /// The density and the pressure of a body's air at a position relative to it.
    pub fn weather(self, id: BodyId, position: DVec3) -> (f64, f64) {
        let moment = (self.world.now, self.world.units);
        let air = |it: &Body| {
            forces::weather(
                (&it.properties, &pose::steady(self.world, it, moment.0)),
                moment,
                position,
            )
        };
        self.world.body(id).map(air).unwrap_or_default()
    }

    /// A copy of the state with the attractors and these craft alone, and no swarms.
    pub fn stage_for(self, craft: &[BodyId]) -> State {
        let (world, riders) = (self.world, self.world.riders());
        let mut kept = BTreeSet::from_iter(world.roster().attractors.iter().map(|it| it.index));
        let loads = Vec::from_iter(kept.iter().flat_map(|&index| riders.on(world, index)));
        kept.extend(loads.into_iter().filter(|&rider| world.properties(rider).attracts));
        for index in craft.iter().filter_map(|&id| world.index(id)) {
            let below = |&index: &usize| world.index(world.properties(index).mount()?);
            let lowest = core::iter::successors(Some(index), below).last().unwrap_or(index);
            let root = world.root(index);
            if world.properties(root).attracts {
                kept.extend(riders.stack(world, lowest));
            } else {
                kept.extend(riders.on(world, root).into_iter().chain([root]));
            }
        }
        let bodies = kept.into_iter().map(|index| world.bodies[index].clone()).collect();
        State { bodies, systems: world.systems.clone(), ..world.without_bodies() }
    }

    /// The force of the engines of a body's assembly, and their torque with that of its wheels under
    /// the stick, in world axes.
    pub fn drive(self, id: BodyId) -> Option<[DVec3; 2]> {
        let (world, lead) = (self.world, assembly::lead(self.world, self.world.index(id)?));
        let readings = Readings::of(world, lead);
        let (pressure, primary) =
            readings.map_or((0.0, None), |it| (it.pressure, Some(it.primary)));
        let (assembly, turn) = (
            Assembly::of(world, lead),
            pose::axes(world, &world.bodies[lead], world.now).orientation,
        );
        let force =
            forces::Push::of(world, lead).force(world.state_around(lead, primary), turn, pressure);
        let wheels = world.properties(lead).ship.steering.turn() * assembly.authority(world.now).0;
        Some([force, turn * (assembly.engine_torque(world.now, pressure) + wheels)])
    }

    /// Whether an impact between two bodies leaves the first on its way. One that is gone is not.
    pub fn passes_through(self, id: BodyId, other: BodyId) -> bool {
        self.world.index(id).zip(self.world.index(other)).is_some_and(|(own, other)| {
            contact::rule(self.world, own, other) == CollisionRule::Report
                && self.world.root(own) != other
        })
    }

    /// The times of the step that a body was in at `time`, or of its oldest that is remembered.
    pub fn step_at(self, id: BodyId, time: WorldTime) -> Option<Range<WorldTime>> {
        self.history.segment_at(self.world, id, time).map(|segment| segment.piece_at(time))
    }

    /// Gravity at an offset from a body, less that body's own acceleration, in world axes.
    pub fn tide(self, anchor: BodyId, offset: DVec3) -> Option<DVec3> {
        forces::tide(self.world, anchor, offset)
    }

    /// The scale that the game has set or a tick has settled on.
    #[cfg(feature = "inspector")]
    pub fn settled_scale(self) -> Option<WorldScale> {
        self.world.scale
    }

    /// The `GM` under which one body orbits another.
    pub fn orbit_gm(self, id: BodyId, parent: BodyId) -> Option<f64> {
        let pull = |id| Some(self.world.body(id)?.properties.pull(self.world.units));
        let own = &self.world.body(id)?.properties;
        let chosen = own.own_gm().filter(|_| own.rails_parent() == Some(parent));
        chosen.or_else(|| Some(pull(id)? + pull(parent)?))
    }

    /// The two-body orbit that a body is on now, around `parent`.
    pub fn conic(self, id: BodyId, parent: BodyId) -> Option<Conic> {
        Conic::new(self.relative(id, parent)?, self.orbit_gm(id, parent)?).ok()
    }

    /// The scale in force, or else the one that would be chosen now: the heaviest body, and the
    /// median distance of the others from it. There is none without mass.
    pub fn scale(self) -> Option<WorldScale> {
        self.world.scale.or_else(|| {
            let attractors = self.world.roster().attractors.iter().rev();
            let heaviest = attractors.max_by(|a, b| a.gm.total_cmp(&b.gm))?;
            let centre = &self.world.bodies[heaviest.index];
            let origin = self.world.absolute(centre).position;
            let mut distances: Vec<f64> = (self.world.bodies.iter())
                .map(|body| self.world.absolute(body).position.offset_from(origin).length())
                .filter(|&distance| distance > 0.0)
                .collect();
            distances.sort_by(f64::total_cmp);
            let length = match distances.get(distances.len().saturating_sub(1) / 2) {
                Some(&median) => median,
                None if centre.properties.radius > 0.0 => 2.0 * centre.properties.radius,
                // A lone point offers no length, so take the orbit that lasts about a minute.
                None => libm::cbrt(100.0 * heaviest.gm),
            };
            let limit = |value: f64| value.clamp(1e-30, 1e30);
            Some(WorldScale::new(limit(length), centre.properties.mass.mass(self.world.units)))
        })
    }

    /// The bodies that are no attractors.
    pub fn followers(self) -> impl Iterator<Item = ViewedBody<'a>> {
        self.world.followers().all.iter().filter_map(move |&index| self.body_at(index))
    }

    /// World seconds in one orbit at the orbit scale.
    pub fn orbit_period(self) -> Option<f64> {
        Some(self.scale()?.period(self.world.units))
    }

    /// A hash of every bit of the bodies, the systems and the swarms.
    pub fn checksum(self) -> u64 {
        let bodies = hash(&(self.world.now, &self.world.bodies));
        self.world
            .hash_swarms(self.world.systems.iter().fold(bodies, |sum, system| hash(&(sum, system))))
    }

    /// A copy of the state, to store or to make another engine from.
    pub fn to_state(self) -> State {
        self.world.state.clone()
    }

    /// A copy of the part of the state that bears on the future of one body, seen from `frame`.
    pub fn excerpt(self, id: BodyId, frame: &[BodyId]) -> Option<Excerpt> {
        Some(Excerpt::new(self.world, self.world.body(id)?, frame))
    }

    /// See [`Excerpt::visit`].
    pub fn calls_in(self, excerpt: &mut Excerpt) -> bool {
        excerpt.visit(self.world)
    }

    /// See [`Scope::includes`].
    pub fn is_in_scope(self, scope: &Scope, id: BodyId) -> bool {
        scope.includes(self.world, id)
    }
}
