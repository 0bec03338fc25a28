//! Craft with rigid joints between them, as the one body that they fly as.
//!
//! The *lead* is the craft that the others are joined to, directly or through each other.

use bevy::math::{DMat3, DQuat, DVec3};
use smallvec::SmallVec;

use super::{World, pose};
use crate::engine::model::ship::{Bulk, Hold, Principal};
use crate::engine::model::{Drive, State};
use crate::orbit::Maneuver;
use crate::units::WorldTime;

/// A torque below this share of force times lever is the rounding of one that is zero.
const BALANCED: f64 = 1e-12;

/// A turn for a planned firing begins this many times `√(inertia / torque)` before it. Half a turn
/// takes 3.5 of those, and more about an axis that is not a principal one.
pub const HEAD_START: f64 = 8.0;

/// The lead of the assembly that a body is in, which is itself unless it is joined to another.
pub fn lead(state: &State, mut index: usize) -> usize {
    while state.properties(index).ship.is_joined
        && let Some(id) = state.properties(index).mount().or(state.bodies[index].segment.anchor)
        && let Some(holder) = state.index(id).filter(|&it| !state.properties(it).attracts)
        && state.properties(index).is_rider()
    {
        index = holder;
    }
    index
}

/// One craft of an assembly.
#[derive(Clone, Copy)]
pub struct Member {
    pub index: usize,
    /// The rotation from its axes to the lead's.
    pub turn: DQuat,
    /// Its centre of mass from the lead's segment, in the lead's axes.
    pub place: DVec3,
}

pub struct Assembly<'a> {
    world: &'a World,
    /// The lead is the first.
    pub members: SmallVec<[Member; 2]>,
}

impl<'a> Assembly<'a> {
    pub fn of(world: &'a World, first: usize) -> Self {
        let (own, root) = (world.properties(first), world.root(first));
        let mut members = SmallVec::new();
        members.push(Member { index: first, turn: DQuat::IDENTITY, place: own.ship.lever });
        let seat = |index: usize| match world.properties(index).drive {
            Drive::Carried { offset, .. } => {
                (pose::seat_turn(&world.bodies[index], &world.bodies[root]), offset)
            }
            _ => (DQuat::IDENTITY, DVec3::ZERO),
        };
        let joined: Vec<usize> = match own.is_rider() {
            true => world.riders().stack(world, first).split_off(1),
            false => world.riders().joined_on(own.id).filter_map(|id| world.index(id)).collect(),
        };
        for index in joined.into_iter().filter(|&index| lead(world, index) == first) {
            let ((turn, offset), (base, origin)) = (seat(index), seat(first));
            let turn = base.conjugate() * turn;
            let place =
                base.conjugate() * (offset - origin) + turn * world.properties(index).ship.lever;
            members.push(Member { index, turn, place });
        }
        Self { world, members }
    }

    pub fn indices(&self) -> SmallVec<[usize; 2]> {
        self.members.iter().map(|member| member.index).collect()
    }

    /// How its mass is spread, from the lead's segment and in the lead's axes.
    pub fn bulk(&self, time: WorldTime) -> Bulk {
        let bulks = self.members.iter().map(|member| {
            let own = self.world.properties(member.index).bulk(time, self.world.units);
            let turn = DMat3::from_quat(member.turn);
            Bulk { centre: member.place, tensor: turn * own.tensor * turn.transpose(), ..own }
        });
        let none = Bulk { mass: 0.0, centre: DVec3::ZERO, tensor: DMat3::ZERO, resists: false };
        bulks.fold(none, Bulk::with)
    }

    /// Its inertia, unless it has been given none.
    pub fn inertia(&self, time: WorldTime) -> Option<Principal> {
        let bulk = self.bulk(time);
        bulk.resists.then(|| Principal::of(bulk.tensor))
    }

    /// For each member, the origin that its parts are placed from, relative to the centre of mass of all.
    fn origins(&self, time: WorldTime) -> impl Iterator<Item = (&Member, DVec3)> {
        let centre = self.bulk(time).centre;
        self.members.iter().map(move |member| {
            let own = self.world.properties(member.index).bulk(time, self.world.units).centre;
            (member, member.place - centre - member.turn * own)
        })
    }

    /// The torque of its running engines about the centre of mass, in the lead's axes.
    pub fn engine_torque(&self, time: WorldTime, pressure: f64) -> DVec3 {
        let (mut torque, mut scale) = (DVec3::ZERO, 0.0);
        for (member, origin) in self.origins(time) {
            if let Some(firing) = &self.world.properties(member.index).ship.firing {
                let [force, moment] = firing.output.at(pressure).map(|load| member.turn * load);
                torque += moment + origin.cross(force);
                scale +=
                    moment.length() + (origin.length() + member.place.length()) * force.length();
            }
        }
        if torque.length() > BALANCED * scale { torque } else { DVec3::ZERO }
    }

    /// The torque that its wheels give about any axis, and the least that its thrusters with fuel do.
    pub fn authority(&self, time: WorldTime) -> (f64, f64) {
        let (mut wheels, mut senses) = (0.0, [DVec3::ZERO; 2]);
        for (member, origin) in self.origins(time) {
            let ship = &self.world.properties(member.index).ship;
            wheels += ship.wheels();
            for (place, force) in ship.vessel.thrusters_with_fuel() {
                let torque = (origin + member.turn * place).cross(member.turn * force);
                senses = [senses[0] + torque.max(DVec3::ZERO), senses[1] - torque.min(DVec3::ZERO)];
            }
        }
        (wheels, senses[0].min(senses[1]).min_element())
    }

    /// The mass that it burns in a second.
    pub fn flow(&self) -> f64 {
        let flows = self.members.iter().map(|member| {
            let (properties, units) = (self.world.properties(member.index), self.world.units);
            properties.controls.burn.map_or(0.0, |burn| burn.thrust.mass_flow(units))
                + properties.ship.firing.as_ref().map_or(0.0, |firing| firing.output.flow)
        });
        flows.sum()
    }

    /// Whether burning fuel can move its centre of mass or change its inertia.
    pub fn is_spread(&self) -> bool {
        let parts = self.world.properties(self.members[0].index).ship.vessel.parts();
        self.members.len() > 1 || parts.iter().any(|part| part.place() != DVec3::ZERO)
    }

    /// The heights at which its packed parachutes open by themselves, each once.
    pub fn parachute_heights(&self) -> Vec<f64> {
        let all = self
            .members
            .iter()
            .flat_map(|it| self.world.properties(it.index).ship.vessel.parachutes());
        let mut heights =
            Vec::from_iter(all.filter(|it| !it.is_open()).filter_map(|it| it.height()));
        heights.sort_by(f64::total_cmp);
        heights.dedup();
        heights
    }

    /// `√(inertia / torque)`, which is half the seconds that a turn by a radian takes. It is 0 without
    /// inertia, and infinite without torque.
    pub fn turn_time(&self, time: WorldTime) -> f64 {
        self.inertia(time).map_or(0.0, |inertia| {
            let (wheels, thrusters) = self.authority(time);
            (inertia.moments.max_element() / (wheels + thrusters)).sqrt()
        })
    }

    /// For each member that has planned a firing in a direction, that hold and when it is to begin.
    fn planned_holds(&self) -> impl Iterator<Item = (Member, Hold, WorldTime)> {
        self.members.iter().filter_map(|&member| {
            let properties = self.world.properties(member.index);
            let mut plan =
                properties.controls.plan.iter().filter(|_| properties.ship.throttle == 0.0);
            let (at, direction) = plan.find_map(|maneuver| match *maneuver {
                Maneuver::Fire { at, direction, .. } => Some((at, direction)),
                _ => None,
            })?;
            // The masses are those last booked, so that the time does not depend on when it is asked for.

            let turn = Some(self.turn_time(WorldTime::ZERO))
                .filter(|turn| turn.is_finite())
                .unwrap_or(0.0);
            Some((
                member,
                Hold::along(direction)?,
                at - WorldTime::from_secs((HEAD_START * turn).min(1e9)),
            ))
        })
    }

    /// When it next begins to turn for a planned firing.
    pub fn next_turn(&self) -> Option<WorldTime> {
        self.planned_holds().map(|it| it.2).filter(|&time| time > self.world.now).min()
    }

    /// The hold that it is to keep now, and the member whose nose that points. A planned firing
    /// comes first, and then a member whose engines run.
    pub fn orders(&self) -> Option<(Member, Hold)> {
        let planned = self.planned_holds().find(|it| it.2 <= self.world.now).map(|it| (it.0, it.1));
        planned.or_else(|| {
            let ship = |member: &Member| &self.world.properties(member.index).ship;
            let is_there =
                |hold: &Hold| hold.target().is_none_or(|id| self.world.index(id).is_some());
            let holds =
                self.members.iter().filter_map(|it| Some((*it, ship(it).hold.filter(is_there)?)));
            holds.min_by_key(|(member, _)| ship(member).throttle == 0.0)
        })
    }
}

/// Whether a body may have parts, inertia, a hold or others joined to it. It is a quick test.
#[inline]
pub fn is_ship(world: &World, index: usize) -> bool {
    let properties = world.properties(index);
    properties.ship.get().is_some() || world.riders().has_joined(properties.id)
}

/// Whether air can change the path of a craft.
#[inline]
pub fn minds_air(world: &World, index: usize) -> bool {
    let uses_air = |member: &Member| world.properties(member.index).ship.vessel.uses_air();
    world.laden_drag_area(index) > 0.0
        || (is_ship(world, index) && Assembly::of(world, index).members.iter().any(uses_air))
}
