use super::Alarms;
use crate::engine::conservation::DriftMeter;
use crate::engine::forces::{ForceLibrary, lift_off};
use crate::engine::history::History;
use crate::engine::integrate::Solvers;
use crate::engine::model::{BodyId, Drive, EventKind, Segment, Step};
use crate::engine::numeric::Work;
use crate::engine::reports::{Event, Reports};
use crate::engine::topology::World;
use crate::units::WorldTime;

/// The world, borrowed for a change together with all that the change must keep up to date.
pub struct Editor<'a> {
    pub world: &'a mut World,
    pub library: &'a ForceLibrary,
    pub dirty: &'a mut Dirty,
    pub alarms: &'a mut Alarms,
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
    /// The shared step has ended or been cut, and with it every other.
    SharedStep,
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
    /// The shared step, and with it every other.
    pub all: bool,
    /// The steps of these bodies.
    pub bodies: Vec<BodyId>,
    /// The bodies whose steps were cut while they had tasks in the queue.
    pub cut: Vec<BodyId>,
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
        self.all || self.events || !self.bodies.is_empty()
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
            Change::SharedStep => {
                self.dirty.all = true;
                self.world.invalidate_spheres();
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
                self.reports.overridden.remove(&id);
                self.world.note_despawn();
            }
            Change::Particles(id) => self.solvers.swarms.invalidate(id),
            Change::SwarmDespawned(id) => self.solvers.swarms.forget(id),
        }
    }

    /// Ends a body's step now, and those of its riders, so that its state can be changed. Cutting
    /// an attractor cuts all.
    pub fn cut(&mut self, index: usize) {
        let body = &self.world.bodies[index];
        if body.properties.is_attractor() {
            return self.cut_all();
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

    /// Ends every step now, so that the attractors can be changed. Craft are left in world space,
    /// where a change to their primary does not take them along.
    pub fn cut_all(&mut self) {
        self.drift.close_stretch(self.world);
        let done = self.dirty.all
            && self.world.shared_segment().is_some_and(|segment| segment.step == Step::Fresh);
        if !done {
            self.work.add(self.world.bodies.len() / 4);
            for index in 0..self.world.bodies.len() {
                self.restart(index);
            }
            for index in 0..self.world.bodies.len() {
                if self.world.properties(index).drive == Drive::Forces {
                    self.world.set_anchor(index, None);
                }
            }
        }
        (self.dirty.forces_ahead, self.dirty.lift_offs) = (true, true);
        self.invalidate(Change::SharedStep);
    }

    fn restart(&mut self, index: usize) {
        let (now, body) = (self.world.now, &mut self.world.bodies[index]);
        self.history.push(body);
        body.segment = Segment::new(now, body.segment.anchor, body.segment.at(now));
    }

    /// Cuts a carrier's step if what it carries bears on its path.
    pub fn cut_load(&mut self, carrier: usize) {
        let properties = self.world.properties(carrier);
        if !properties.attracts || !properties.forces.is_empty() {
            self.cut(carrier);
        }
    }

    /// Cuts the steps of the craft that feel this body's air.
    pub fn cut_dragged(&mut self, index: usize) {
        if self.world.is_in_bulk() {
            return;
        }
        let id = Some(self.world.properties(index).id);
        self.work.add(self.world.bodies.len() / 16);
        for other in 0..self.world.bodies.len() {
            let body = &self.world.bodies[other];
            if self.world.laden_drag_area(other) > 0.0
                && body.segment.anchor == id
                && !body.properties.is_rider()
            {
                self.cut(other);
            }
        }
    }

    pub fn set_alarm(&mut self, index: usize) {
        let (properties, now) = (self.world.properties(index), self.world.now);
        let rises =
            lift_off(self.world, index).map(|time| time.max(now + WorldTime::from_attos(1)));
        let next = properties.next_alarm(now, self.world.units).into_iter().chain(rises).min();
        self.alarms.set(properties.id, next);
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
            let primary = self
                .world
                .primary(self.world.properties(index).id)
                .and_then(|id| self.world.index(id));
            self.report(kind, index, primary);
        }
    }

    /// Reports an event that happens now.
    pub fn report(&mut self, kind: EventKind, index: usize, other: Option<usize>) {
        let world = &*self.world;
        let named = |index| (world.properties(index).id, world.properties(index).name.clone());
        let (body, other) = (named(index), other.map(named));
        let state = self.world.state_around(index, other.as_ref().map(|other| other.0));
        self.reports.events.push(Event { time: self.world.now, kind, body, other, state });
    }
}
