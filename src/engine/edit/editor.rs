use std::collections::BTreeSet;

use bevy::math::DVec3;

use super::Alarms;
use crate::engine::conservation::DriftMeter;
use crate::engine::forces::{ForceLibrary, LocalForces, lift_off};
use crate::engine::history::History;
use crate::engine::integrate::Solvers;
use crate::engine::model::{Body, BodyId, Drive, EventKind, Segment, Step, System, SystemKind};
use crate::engine::numeric::Work;
use crate::engine::reports::{Event, Reports};
use crate::engine::topology::{Assembly, World, assembly, pose, primaries};
use crate::units::WorldTime;

/// The world, borrowed for a change together with all that the change must keep up to date.
pub struct Editor<'a> {
    pub world: &'a mut World,
    pub library: &'a ForceLibrary,
    pub dirty: &'a mut Dirty,
    pub alarms: &'a mut Alarms,
    /// When each autopilot next decides. The engine does not stop for these.
    pub wakes: &'a mut Alarms,
    pub solvers: &'a mut Solvers,
    pub history: &'a mut History,
    pub drift: &'a mut DriftMeter,
    pub reports: &'a mut Reports,
    pub work: &'a mut Work,
}

/// What has changed, as told to [`Editor::invalidate`].
#[derive(Clone, Copy)]
pub enum Change {
    /// This body's own step has been cut short.
    Cut(BodyId),
    /// The steps of the attractors have been cut, and with them those of the craft.
    SharedSteps,
    /// The step of this group, which began at this time, has ended.
    StepEnded(usize, WorldTime),
    /// Systems have been formed or dissolved.
    Systems,
    /// Which bodies attract, or the pull, the size, the rails or the riding of one that does.
    Attractors,
    /// Whether and how this body rides on another, or its mass or drag area while it does.
    Seat(BodyId),
    /// Which events are to be found, though no path has changed.
    Events,
    Integrator,
    /// This body has been added, after all the others.
    Spawned(BodyId),
    Despawned(BodyId),
    /// The particles of this swarm, or the body that they are relative to.
    Particles(BodyId),
    SwarmDespawned(BodyId),
}

/// What the scheduler must compute before time can move again.
#[derive(Clone, Default)]
pub struct Dirty {
    /// Every step that does not run, and every search.
    pub all: bool,
    /// Whether nothing has begun since all outside the isolated systems was cut.
    pub is_flat: bool,
    /// Which systems to form.
    pub systems: bool,
    /// The steps of these groups, whose last steps began at these times.
    pub ended: Vec<(usize, WorldTime)>,
    /// A dormant system is needed after all, so this copy of the engine can go no further.
    pub has_woken: bool,
    /// The steps of these bodies.
    pub bodies: Vec<BodyId>,
    /// The bodies whose steps were cut while they had tasks in the queue.
    pub cut: Vec<BodyId>,
    /// The ships that must be brought in line with their orders, and the bodies whose controls must
    /// be run. Both are empty between changes.
    pub ships: Vec<BodyId>,
    pub controls: Vec<BodyId>,
    /// The events in every step, although the steps stay as they are.
    pub events: bool,
    /// When the craft that have landed with their engines running lift off.
    pub lift_offs: bool,
    /// An edit has cut the shared step, so forces that were being found ahead are of no use.
    pub forces_ahead: bool,
}

impl Dirty {
    /// Whether any step must be begun or searched.
    #[inline]
    pub fn has_steps(&self) -> bool {
        self.all || self.events || !self.bodies.is_empty() || !self.ended.is_empty()
    }
}

impl Editor<'_> {
    /// The one place that drops what was derived from the state.
    #[inline]
    pub fn invalidate(&mut self, change: Change) {
        match change {
            Change::Cut(id) => {
                self.dirty.bodies.push(id);
                self.dirty.cut.push(id);
            }
            Change::SharedSteps => {
                let dirty = &mut *self.dirty;
                (dirty.all, dirty.systems, dirty.forces_ahead, dirty.lift_offs) =
                    (true, true, true, true);
                dirty.ended.clear();
                self.world.invalidate_groups();
            }
            Change::StepEnded(group, start) => {
                self.dirty.ended.push((group, start));
                self.world.invalidate_step(group);
            }
            Change::Systems => {
                self.world.invalidate_groups();
                self.world.invalidate_followers();
            }
            Change::Attractors => self.world.invalidate_roster(),
            Change::Seat(id) => {
                self.world.update_rider(id);
                self.dirty.lift_offs = true;
            }
            Change::Events => {
                self.dirty.events = true;
                self.world.invalidate_followers();
            }
            Change::Integrator => self.solvers.leapfrog = Default::default(),
            Change::Spawned(id) => {
                self.world.enlist_last();
                self.dirty.bodies.push(id);
            }
            Change::Despawned(id) => {
                self.history.forget(id);
                self.alarms.set(id, None);
                self.wakes.set(id, None);
                self.reports.overridden.remove(&id);
                self.reports.blamed.remove(&id);
                self.world.note_despawn();
            }
            Change::Particles(id) => self.solvers.swarms.invalidate(id),
            Change::SwarmDespawned(id) => self.solvers.swarms.forget(id),
        }
    }

    /// Ends a body's step now, and those of its riders, so that its state can be changed. Cutting
    /// an attractor cuts all but the other isolated systems.
    pub fn cut(&mut self, index: usize) {
        let body = &self.world.bodies[index];
        if body.properties.is_attractor() {
            return self.cut_with(&[index]);
        }
        // A step that has been cut had those of its riders cut with it.
        if body.segment.step == Step::Fresh {
            return self.restart(index);
        } else if body.segment.length().is_some() {
            self.invalidate(Change::Cut(body.properties.id));
        }
        self.restart(index);
        for rider in self.world.riders().on(self.world, index) {
            self.cut(rider);
        }
    }

    /// Ends every step now and dissolves every system, so that the laws of motion can be changed.
    pub fn cut_all(&mut self) {
        let heads = self.world.systems.iter().filter_map(|system| self.world.index(system.head));
        self.cut_with(&Vec::from_iter(heads));
    }

    /// Cuts all but the isolated systems, so that the attractors outside them can be changed.
    pub fn cut_outside(&mut self) {
        self.cut_with(&[]);
    }

    /// Ends the steps now, and dissolves the systems, of all but the isolated systems that hold none
    /// of these bodies. Attractors and craft are left in world space, where a change to one does
    /// not take another along.
    pub fn cut_with(&mut self, bodies: &[usize]) {
        self.drift.close_stretch(self.world);
        let world = &*self.world;
        let opened =
            bodies.iter().flat_map(|&index| world.systems_around(&world.bodies[index].segment));
        let opened = BTreeSet::from_iter(opened.map(|system| system.head));
        if !self.dirty.is_flat || !opened.is_empty() {
            self.work.add(self.world.bodies.len() / 4);
            self.dirty.has_woken |= !self.world.dormant.is_empty();
            self.flatten(|system| {
                system.kind == SystemKind::Isolated && !opened.contains(&system.head)
            });
        }
        self.dirty.is_flat = true;
        self.invalidate(Change::SharedSteps);
    }

    /// Cuts all that is not in a system which `stays`.
    fn flatten(&mut self, stays: impl Fn(&System) -> bool) {
        let (world, now) = (&*self.world, self.world.now);
        let is_spared = |index: usize| {
            let root = &world.bodies[world.root(index)];
            let steps = !root.properties.attracts && !root.segment.is_closed();
            let mut shelters = world.systems_around(&root.segment).filter(|it| stays(it));
            shelters
                .any(|system| !steps || world.is_among(system, world.root(index), &root.segment))
        };
        let cut = Vec::from_iter((0..world.bodies.len()).filter(|&index| !is_spared(index)));
        let in_world = |segment: &Segment| Segment::new(now, None, world.place(segment, None, now));
        let is_anchored = |&&index: &&usize| {
            world.properties(index).is_attractor() && world.bodies[index].segment.anchor.is_some()
        };
        let freed = Vec::from_iter(
            cut.iter()
                .filter(is_anchored)
                .map(|&index| (index, in_world(&world.bodies[index].segment))),
        );
        let mut systems = Vec::new();
        for system in &world.systems {
            if world.systems_around(&system.segment).any(&stays) {
                systems.push(system.clone());
                continue;
            }
            self.history.push(system.centre(), &system.segment);
            systems.extend(
                stays(system).then(|| System { segment: in_world(&system.segment), ..*system }),
            );
        }
        cut.iter().for_each(|&index| self.restart(index));
        freed.into_iter().for_each(|(index, segment)| self.world.bodies[index].segment = segment);
        if !core::mem::replace(&mut self.world.systems, systems).is_empty() {
            self.invalidate(Change::Systems);
        }
        for index in cut {
            if self.world.properties(index).drive == Drive::Forces {
                self.world.set_anchor(index, None);
            }
        }
    }

    fn restart(&mut self, index: usize) {
        let (now, body) = (self.world.now, &mut self.world.bodies[index]);
        self.history.push(body.properties.id, &body.segment);
        body.segment = Segment::new(now, body.segment.anchor, body.segment.at(now));
    }

    /// Adds a body that has the next id, and returns its index.
    pub fn add(&mut self, body: Body) -> usize {
        let id = body.properties.id;
        self.world.next_id += 1;
        self.world.bodies.push(body);
        self.invalidate(Change::Spawned(id));
        self.world.bodies.len() - 1
    }

    /// Takes note that a ship's engines and hold may no longer fit its state or its orders.
    #[inline]
    pub fn stir(&mut self, index: usize) {
        if assembly::is_ship(self.world, index) {
            self.dirty.ships.push(self.world.properties(index).id);
        }
    }

    /// Cuts the step of a craft with a landing speed as it enters or leaves a local frame, where it
    /// does not land.
    pub fn cut_lander(&mut self, index: usize) {
        if self.world.properties(index).ship.landing_speed.is_some() {
            self.cut(index);
        }
        self.stir(index);
    }

    /// Wakes the dormant systems that hold a body.
    #[inline]
    pub fn wake_around(&mut self, index: usize) {
        if !self.world.dormant.is_empty() {
            let around = self.world.systems_around(&self.world.bodies[index].segment);
            for head in Vec::from_iter(around.map(|system| system.head)) {
                self.dirty.has_woken |= self.world.dormant.remove(&head);
            }
        }
    }

    /// Cuts a carrier's step if what it carries bears on its path.
    pub fn cut_load(&mut self, carrier: usize) {
        let properties = self.world.properties(carrier);
        if !properties.attracts || !properties.forces.is_empty() {
            self.cut(carrier);
        }
    }

    /// Cuts the steps of the craft around this body whose forces follow a hold, those of all in its air
    /// if `air` has changed, and those under a game's force if `looks` have, which that force can see.
    pub fn cut_around(&mut self, index: usize, air: bool, looks: bool) {
        if self.world.is_in_bulk() {
            return;
        }
        let id = Some(self.world.properties(index).id);
        self.work.add(self.world.bodies.len() / 16);
        for other in 0..self.world.bodies.len() {
            let (world, body) = (&*self.world, &self.world.bodies[other]);
            let is_steered =
                || LocalForces::of(world, other, &body.segment).is_some_and(|it| it.is_steered());
            if body.segment.anchor == id
                && !body.properties.is_rider()
                && ((air && assembly::minds_air(world, other))
                    || (looks && !body.properties.forces.is_empty())
                    || (body.properties.ship.get().is_some() && is_steered()))
            {
                self.cut(other);
            }
        }
    }

    /// When the riders on a body with a rotation model or a lock are next put in their exact places.
    /// Until then their segments follow a steady spin.
    pub fn next_rebase(&self, index: usize) -> Option<WorldTime> {
        /// In radians. On Earth, a rider's segment is then off by 4 cm.
        const TURN: f64 = 0.125;
        let (world, Body { properties, attitude, .. }) = (&*self.world, &self.world.bodies[index]);
        let is_needed =
            properties.rotation.is_some() && !world.riders().on(world, index).is_empty();
        let seconds = || (TURN / attitude.spin.length()).clamp(60.0, 3600.0);
        is_needed.then(|| attitude.since + WorldTime::from_secs(seconds()))
    }

    pub fn set_alarm(&mut self, index: usize) {
        let (properties, now) = (self.world.properties(index), self.world.now);
        let soon = |time: WorldTime| time.max(now + WorldTime::from_attos(1));
        let rises = lift_off(self.world, index).map(soon);
        let plans = assembly::is_ship(self.world, index) && !properties.attracts;
        let turn = plans
            .then(|| Assembly::of(self.world, assembly::lead(self.world, index)).next_turn())
            .flatten();
        let next = properties
            .next_alarm(now, self.world.units)
            .into_iter()
            .chain(rises)
            .chain(turn)
            .chain(self.next_rebase(index).map(soon))
            .min();
        self.alarms.set(properties.id, next);
        if let Some(ship) = properties.ship.get() {
            self.wakes.set(properties.id, ship.autopilot.is_on().then_some(ship.autopilot.wake));
        }
    }

    /// Sets the alarms of the craft that wait to lift off, if an edit may have moved those times.
    pub fn time_lift_offs(&mut self) {
        if core::mem::take(&mut self.dirty.lift_offs) {
            let landed = self.world.riders().landed().filter_map(|id| self.world.index(id));
            Vec::from_iter(landed).into_iter().for_each(|index| self.set_alarm(index));
        }
    }

    /// Reports something that a craft did, relative to its primary.
    pub fn report_flight(&mut self, index: usize, kind: EventKind) {
        if !self.world.properties(index).attracts {
            let mover = assembly::lead(self.world, index);
            self.report(kind, index, primaries::primary(self.world, mover));
        }
    }

    /// Reports that a craft is about to leave its carrier, if that is a liftoff.
    pub fn report_liftoff(&mut self, index: usize) {
        let (carrier, lands) =
            (self.world.root(index), self.world.properties(index).ship.landing_speed.is_some());
        if lands && carrier != index && self.world.properties(carrier).attracts {
            self.report(EventKind::Liftoff, index, Some(carrier));
        }
    }

    /// Reports an event that happens now.
    pub fn report(&mut self, kind: EventKind, index: usize, other: Option<usize>) {
        let world = &*self.world;
        let named = |index| (world.properties(index).id, world.properties(index).name.clone());
        let touches =
            kind.is_collision() || matches!(kind, EventKind::Landing | EventKind::Liftoff);
        let ground = other.filter(|_| touches).map(|other| &world.bodies[other]);
        let spin = ground.map_or(DVec3::ZERO, |ground| pose::axes(world, ground, world.now).spin);
        let (body, other) = (named(index), other.map(named));
        let state = self.world.state_around(index, other.as_ref().map(|other| other.0));
        self.reports.events.push(Event { time: self.world.now, kind, body, other, state, spin });
    }
}
