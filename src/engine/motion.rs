//! Changing a body's state and what drives it: pushes, rails, and riding on another body.

use bevy::math::{DQuat, DVec3};

use super::{
    Attitude, BodyId, CompensatedState, EditError, Engine, EventKind, Segment, Trouble,
    record::Drive,
};
use crate::orbit::{Aim, Conic, StateVector};

impl Engine {
    /// The body that this one rides on, or else itself. Riders never carry others.
    pub(super) fn root(&self, index: usize) -> usize {
        let body = &self.state.bodies[index];
        body.segment
            .anchor
            .filter(|_| body.properties.is_rider())
            .and_then(|id| self.state.index(id))
            .unwrap_or(index)
    }

    /// Makes a segment that has not begun relative to another body.
    pub(super) fn set_anchor(&mut self, index: usize, anchor: Option<BodyId>) {
        if self.state.bodies[index].segment.anchor != anchor {
            let mut state = self.absolute(&self.state.bodies[index]);
            if let Some(anchor) = anchor.and_then(|id| self.state.body(id)) {
                state = state - self.absolute(anchor);
            }
            let segment = &mut self.state.bodies[index].segment;
            (segment.anchor, segment.state) = (anchor, state);
        }
    }

    /// Puts a body somewhere in world space. It leaves any carrier, and takes its riders along.
    pub(super) fn set_state(&mut self, index: usize, state: CompensatedState) {
        self.detach(index);
        self.cut(index);
        let segment = &mut self.state.bodies[index].segment;
        (segment.anchor, segment.state) = (None, state);
        self.follow_state(index);
    }

    /// Adds to the state of a body that rides on nothing. Adding zero cuts no step.
    pub(super) fn nudge(&mut self, index: usize, change: StateVector) {
        if change != StateVector::default() {
            self.leave_sgp4(index);
            self.cut(index);
            let segment = &mut self.state.bodies[index].segment;
            segment.state = segment.state + change.into();
            self.follow_state(index);
        }
    }

    /// Brings a body's drive in line with the state that it has just been given.
    fn follow_state(&mut self, index: usize) {
        let body = &mut self.state.bodies[index];
        match &mut body.properties.drive {
            Drive::Fixed => body.segment.state.velocity = DVec3::ZERO.into(),
            Drive::Kinematic { goal } => *goal = None,
            _ => self.renew_conic(index),
        }
        if self.properties(index).attracts {
            self.place_rails(Some(index));
        }
    }

    /// Gives a body an impulse.
    pub(super) fn kick(&mut self, index: usize, dv: Aim) -> Result<(), EditError> {
        let body = &self.state.bodies[index];
        if body.properties.drive == Drive::Fixed {
            return Err(EditError::NotPossible("a fixed body cannot be given a velocity"));
        }
        let dv = match dv {
            Aim::Inertial(dv) => dv,
            _ => dv.in_world(
                self.state_around(index, self.primary(body.properties.id)),
                body.attitude.at(self.state.now),
            ),
        };
        self.detach(index);
        self.nudge(index, StateVector::new(DVec3::ZERO, dv));
        self.report_flight(index, EventKind::Impulse);
        Ok(())
    }

    /// Refuses a parent that would put a body on rails around itself.
    pub(super) fn can_be_parent(&self, index: usize, parent: BodyId) -> Result<(), EditError> {
        let mut ancestors = core::iter::successors(Some(parent), |&id| {
            self.state.body(id)?.properties.rails_parent()
        });
        if ancestors.any(|id| id == self.properties(index).id) {
            return Err(EditError::NotPossible(
                "a body cannot be on rails around itself, even through others",
            ));
        }
        self.rails_centre(parent).map(drop)
    }

    fn rails_centre(&self, parent: BodyId) -> Result<f64, EditError> {
        let centre = &self.state.body(parent).ok_or(EditError::UnknownBody(parent))?.properties;
        let gm = centre.is_attractor().then(|| centre.pull(self.state.units));
        gm.ok_or(EditError::NotPossible("rails need a parent that attracts and is not attached"))
    }

    /// The rails through a state relative to `parent`, for a body that pulls with `own_gm`.
    pub(super) fn rails_from(
        &self,
        state: StateVector,
        parent: BodyId,
        own_gm: f64,
    ) -> Result<Drive, EditError> {
        let conic = Conic::new(state, self.rails_centre(parent)? + own_gm)?;
        Ok(Drive::Rails { parent, conic, since: self.state.now })
    }

    /// If a body whose step is cut is on rails, gives it the conic of its present state.
    pub(super) fn renew_conic(&mut self, index: usize) {
        if let Some(parent) = self.properties(index).rails_parent() {
            self.lay_rails(index, parent);
        }
    }

    /// Puts a body whose step is cut on rails. At the parent's very centre there are none, and it
    /// is left to collapse as any other body there does.
    pub(super) fn lay_rails(&mut self, index: usize, parent: BodyId) {
        let (attracts, own_gm) =
            (self.properties(index).attracts, self.properties(index).pull(self.state.units));
        let rails = self.rails_from(self.state_around(index, Some(parent)), parent, own_gm);
        self.set_anchor(index, Some(parent).filter(|_| rails.is_ok() && !attracts));
        self.state.bodies[index].properties.drive = rails.unwrap_or(Drive::Forces);
        if attracts {
            self.roster.take();
        }
    }

    /// Moves the attractors on rails to their conics, parents first. `except` stays where it is.
    pub(super) fn place_rails(&mut self, except: Option<usize>) {
        for at in 0..self.roster().rails.len() {
            let roster = self.roster();
            let [index, parent] = roster.rails[at].map(|slot| roster.attractors[slot].index);
            if let Drive::Rails { conic, since, .. } = self.properties(index).drive
                && except != Some(index)
            {
                let state = conic.state_after((self.state.now - since).as_secs());
                self.state.bodies[index].segment.state =
                    self.state.bodies[parent].segment.state + state.into();
            }
        }
    }

    /// Passes a craft on rails to its next parent, as it enters or leaves a sphere of influence.
    pub(super) fn hand_over(&mut self, index: usize, sphere: usize, entering: bool) {
        let (inner, outer) =
            (Some(self.properties(sphere).id), self.primary(self.properties(sphere).id));
        let (from, to) = if entering { (outer, inner) } else { (inner, outer) };
        let parent = self.properties(index).rails_parent();
        // Between stars of like mass there is no outer parent, so the last one stays.
        if let Some(to) = to.filter(|&to| {
            parent.is_some_and(|own| own != to) && from.is_none_or(|_| parent == from)
        }) {
            self.cut(index);
            self.lay_rails(index, to);
        }
    }

    /// The share of a relative velocity that a body takes when `mass` joins it, or `None` if
    /// neither has any mass.
    pub(super) fn recoil(&self, index: usize, mass: f64) -> Option<f64> {
        let own = self.laden_mass(index, self.state.now);
        match own + mass {
            _ if !self.properties(index).is_movable() => Some(0.0),
            0.0 => None,
            // A ship moves a planet by less than its bits can show, and so must not cut its step.
            total if total == own => Some(0.0),
            total => Some(mass / total),
        }
    }

    /// Attaches a body to a carrier that rides on nothing, and keeps their momentum.
    pub(super) fn dock(&mut self, index: usize, carrier: usize) {
        self.detach(index);
        let share = self.recoil(carrier, self.laden_mass(index, self.state.now)).unwrap_or(0.0);
        let velocity = self.state_around(index, Some(self.properties(carrier).id)).velocity;
        self.nudge(carrier, StateVector::new(DVec3::ZERO, velocity * share));
        self.attach(index, carrier);
    }

    /// Has a body that rides on nothing, and all that ride on it, ride on a carrier where they are.
    pub(super) fn attach(&mut self, index: usize, carrier: usize) {
        self.cut(index);
        self.cut_load(carrier);
        self.release_rails(index);
        let (now, carrier_id) = (self.state.now, self.properties(carrier).id);
        let Attitude { spin, .. } = self.state.bodies[carrier].attitude;
        let to_carrier = self.state.bodies[carrier].attitude.at(now).inverse();
        let group: Vec<_> = (self.roster().riders_of(index).chain([index]))
            .map(|index| (index, to_carrier * self.state_around(index, Some(carrier_id)).position))
            .collect();
        for (index, offset) in group {
            let body = &mut self.state.bodies[index];
            body.properties.drive = Drive::Carried { offset };
            body.attitude = body.attitude.spun(now, spin);
            body.segment.anchor = Some(carrier_id);
            self.place_rider(index);
        }
        self.roster.take();
    }

    /// Cuts a carrier's step if what it carries bears on its path.
    pub(super) fn cut_load(&mut self, carrier: usize) {
        let properties = self.properties(carrier);
        if !properties.attracts || !properties.forces.is_empty() {
            self.cut(carrier);
        }
    }

    /// Starts a rider's segment from its place on its carrier.
    pub(super) fn place_rider(&mut self, index: usize) {
        if let Drive::Carried { offset } = self.properties(index).drive {
            let (now, carrier) = (self.state.now, &self.state.bodies[self.root(index)]);
            let position = carrier.attitude.at(now) * offset;
            let state = StateVector::new(position, carrier.attitude.spin.cross(position));
            self.state.bodies[index].segment =
                Segment::new(now, Some(carrier.properties.id), state.into());
        }
    }

    /// Lets a body go from its carrier, its local frame or SGP4, with its velocity and spin.
    pub(super) fn detach(&mut self, index: usize) {
        self.state.bodies[index].properties.local_frame = None;
        self.leave_sgp4(index);
        if self.properties(index).is_rider() {
            if self.properties(index).attracts {
                self.cut_all();
            }
            self.cut_load(self.root(index));
            self.cut(index);
            self.set_anchor(index, None);
            self.state.bodies[index].properties.drive = Drive::Forces;
            self.roster.take();
        }
    }

    /// Lets the bodies held to a path around this one fall freely. Its step must have been cut.
    pub(super) fn release_rails(&mut self, index: usize) {
        let properties = self.properties(index);
        let has_any = properties.attracts && !self.roster.held;
        let (id, count) = (properties.id, if has_any { self.state.bodies.len() } else { 0 });
        for other in 0..count {
            if self.properties(other).parent() == Some(id) {
                self.set_anchor(other, None);
                self.state.bodies[other].properties.drive = Drive::Forces;
                self.roster.take();
            }
        }
    }

    /// Turns a body, or changes its spin, and with it all that rides on it.
    pub(super) fn set_attitude(
        &mut self,
        index: usize,
        orientation: Option<DQuat>,
        spin: Option<DVec3>,
    ) {
        let (now, body) = (self.state.now, &self.state.bodies[index]);
        let mut attitude = body.attitude.spun(now, spin.unwrap_or(body.attitude.spin));
        attitude.orientation = orientation.unwrap_or(attitude.orientation);
        let turn = attitude.orientation * body.attitude.at(now).inverse();
        let steers = |burn: super::controls::Burn| matches!(burn.thrust.direction(), Aim::Body(_));
        let stirs_air = spin.is_some() && body.properties.atmosphere.is_some();
        if body.properties.controls.burn.is_some_and(steers) || !body.properties.forces.is_empty() {
            self.cut(index);
        }
        if stirs_air {
            self.cut_dragged(index);
        }
        self.state.bodies[index].attitude = attitude;
        for rider in self.roster().riders_of(index).collect::<Vec<_>>() {
            self.cut(rider);
            let own = &mut self.state.bodies[rider].attitude;
            *own = Attitude { orientation: (turn * own.at(now)).normalize(), ..attitude };
            self.place_rider(rider);
        }
    }

    /// Cuts the steps of the craft that feel this body's air.
    pub(super) fn cut_dragged(&mut self, index: usize) {
        if self.roster.held {
            return;
        }
        let id = Some(self.properties(index).id);
        self.work.add(self.state.bodies.len() / 16);
        for other in 0..self.state.bodies.len() {
            let body = &self.state.bodies[other];
            if body.properties.drag_area > 0.0
                && body.segment.anchor == id
                && !body.properties.is_rider()
            {
                self.cut(other);
            }
        }
    }

    /// Attaches a body to one whose centre it has fallen onto, and says so.
    pub(super) fn collapse(&mut self, index: usize, onto: usize) {
        if self.properties(index).attracts {
            self.cut_all();
            self.dock(index, onto);
        } else {
            self.attach(index, onto);
        }
        let [body, onto] = [index, onto].map(|index| self.properties(index));
        let (time, labels) = (self.state.now, [body.label(), onto.label()]);
        self.troubles.push(Trouble::Collapsed { time, body: body.id, onto: onto.id, labels });
    }

    /// Takes from a body the forces that no step could follow, and says so.
    pub(super) fn drop_local_forces(&mut self, index: usize) {
        let (time, properties) = (self.state.now, &mut self.state.bodies[index].properties);
        properties.settle_mass(time, self.state.units);
        properties.forces.clear();
        properties.drag_area = 0.0;
        properties.controls.plan.retain(|step| step.start() > time);
        (properties.controls.manual, properties.controls.burn) = (None, None);
        self.troubles.push(Trouble::Runaway {
            time,
            body: properties.id,
            label: properties.label(),
        });
        self.renew_conic(index);
        self.set_alarm(index);
    }
}
