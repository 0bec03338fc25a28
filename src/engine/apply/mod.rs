//! Carrying out edits. Each is checked in full before it changes anything.

pub(super) mod limits;
mod properties;

use bevy::math::DVec3;

use super::{
    Attitude, Body, BodyId, BodySpec, CollisionRule, CompensatedState, Edit, EditError, Engine,
    Motion, Placement, Properties, Segment, Trouble, forces::relativity, record::Drive,
};
use crate::{orbit::StateVector, text::quoted, units::WorldTime};

impl Engine {
    pub fn apply(&mut self, edit: &Edit) -> Result<(), EditError> {
        self.work.add(1);
        match (edit, edit.body()) {
            (Edit::SpawnSwarm(spec), _) => self.spawn_swarm(spec)?,
            (&Edit::Promote(id, index, motion), _) => {
                self.take_particle(id, index, Some(motion))?
            }
            (&Edit::RemoveParticle(id, index), _) => self.take_particle(id, index, None)?,
            (&Edit::Despawn(id), _) if self.state.swarm(id).is_some() => self.despawn_swarm(id),
            (Edit::Despawn(id), _) => self.despawn(self.find(*id)?),
            (_, Some(&id)) => {
                let index = self.find(id)?;
                self.edit_body(index, edit)?;
                self.run_controls(index);
            }
            (_, None) => self.edit_world(edit)?,
        }
        Ok(())
    }

    /// Whether an edit only repeats a setting, as a throttle that is sent in every tick does.
    pub fn is_repeat(&self, edit: &Edit) -> bool {
        let Some(Body { properties, attitude, .. }) =
            edit.body().and_then(|&id| self.state.body(id))
        else {
            return false;
        };
        match edit {
            Edit::SetThrust(_, thrust) => properties.controls.manual == *thrust,
            Edit::SetPlan(_, plan) => properties.controls.plan == *plan,
            Edit::SetForce(_, force) => properties.forces.contains(force),
            Edit::SetOrientation(_, orientation) => {
                attitude.spin == DVec3::ZERO && attitude.orientation == *orientation
            }
            _ => false,
        }
    }

    fn edit_world(&mut self, edit: &Edit) -> Result<(), EditError> {
        match *edit {
            Edit::Spawn(ref spec) => self.spawn(spec)?,
            Edit::SetUnits(units) if units != self.state.units => {
                let is_empty = self.state.bodies.is_empty() && self.state.swarms.is_empty();
                if !is_empty || self.state.relativity {
                    return Err(EditError::NotPossible(
                        "set the units before the first body, and before relativity",
                    ));
                }
                self.state.units = units;
            }
            Edit::SetScale(scale) => {
                limits::scale(scale)?;
                self.state.scale = Some(scale);
            }
            Edit::SetEpoch(epoch) if epoch != self.state.epoch => {
                self.work.add(self.state.bodies.len() / 16);
                if self.state.bodies.iter().any(|body| body.properties.motion() == Motion::Sgp4) {
                    return Err(EditError::NotPossible(
                        "the epoch cannot change while a body follows SGP4",
                    ));
                }
                self.state.epoch = epoch;
            }
            Edit::SetRelativity(on) if on != self.state.relativity => {
                relativity::inverse_c_squared(self.state.units).ok_or(EditError::NotPossible(
                    "relativity needs real units, which have a speed of light",
                ))?;
                self.cut_all();
                self.state.relativity = on;
            }
            Edit::SetIntegrator(integrator) if integrator != self.state.integrator => {
                integrator.check()?;
                self.cut_all();
                self.state.integrator = integrator;
                self.leapfrog = Default::default();
            }
            Edit::SetSoftening(length) if length != self.state.softening => {
                limits::softening(length)?;
                self.cut_all();
                self.state.softening = length;
            }
            Edit::SetCollisions(rule) => {
                if let CollisionRule::Bounce(restitution) = rule {
                    limits::restitution(restitution)?;
                }
                self.state.collisions = rule;
                self.rescan();
            }
            _ => {}
        }
        Ok(())
    }

    fn edit_body(&mut self, index: usize, edit: &Edit) -> Result<(), EditError> {
        let present = || self.absolute(&self.state.bodies[index]);
        match *edit {
            Edit::Impulse(_, dv) => {
                limits::vector("impulse", dv.components())?;
                self.kick(index, dv)?;
            }
            Edit::Place(_, placement) => self.place(index, placement)?,
            Edit::SetPosition(_, position) => {
                limits::vector("position", position)?;
                self.set_state(index, CompensatedState { position: position.into(), ..present() });
            }
            Edit::SetVelocity(_, velocity) => {
                limits::vector("velocity", velocity)?;
                if self.properties(index).drive == Drive::Fixed && velocity != DVec3::ZERO {
                    return Err(EditError::NotPossible("a fixed body cannot be given a velocity"));
                }
                self.set_state(index, CompensatedState { velocity: velocity.into(), ..present() });
            }
            Edit::Glide(_, position, span) => self.glide(index, position, span)?,
            Edit::SetOrientation(_, orientation) => {
                self.set_attitude(index, Some(limits::orientation(orientation)?), None);
            }
            Edit::SetSpin(..) if self.properties(index).is_rider() => {
                return Err(EditError::NotPossible("an attached body turns with its carrier"));
            }
            Edit::SetSpin(_, spin) => {
                limits::vector("spin", spin)?;
                self.set_attitude(index, None, Some(spin));
            }
            Edit::Attach(_, carrier) => {
                let carrier = self.root(self.find(carrier)?);
                if carrier == index {
                    return Err(EditError::NotPossible(
                        "a body cannot be attached to itself, or to what rides on it",
                    ));
                } else if self.properties(index).attracts && !self.properties(carrier).attracts {
                    return Err(EditError::NotPossible(
                        "a body that attracts cannot be attached to a craft",
                    ));
                }
                self.dock(index, carrier);
            }
            Edit::FollowSgp4(_, earth, ref set) => self.follow_sgp4(index, earth, **set)?,
            Edit::Detach(_) => self.detach(index),
            Edit::HandOver(_, anchor) => self.enter_frame(index, self.find(anchor)?)?,
            Edit::PlaceInFrame(_, anchor, state) => {
                self.place_in_frame(index, self.find(anchor)?, state)?
            }
            _ => self.edit_properties(index, edit)?,
        }
        Ok(())
    }

    /// The report of a refused edit.
    pub fn refusal(&self, edit: &Edit, error: EditError) -> Trouble {
        let body = edit.body().and_then(|&id| self.state.body(id));
        let swarm = edit.body().and_then(|&id| self.state.swarm(id));
        let label = match (edit, body) {
            _ if let Some(swarm) = swarm => swarm.label(),
            (_, Some(body)) => body.properties.label(),
            (Edit::Spawn(spec), _) if !spec.name.is_empty() => quoted(&spec.name),
            (Edit::Spawn(_), _) => "a new body".into(),
            (Edit::SpawnSwarm(spec), _) if !spec.name.is_empty() => quoted(&spec.name),
            (Edit::SpawnSwarm(_), _) => "a new swarm".into(),
            _ => "the world".into(),
        };
        Trouble::Refused { body: body.map(|body| body.properties.id), label, error }
    }

    fn find(&self, id: BodyId) -> Result<usize, EditError> {
        self.state.index(id).ok_or(EditError::UnknownBody(id))
    }

    /// The state in world space that a placement gives to a body.
    fn resolve(
        &self,
        properties: &Properties,
        placement: Placement,
    ) -> Result<CompensatedState, EditError> {
        let parent = |id| self.find(id).map(|index| &self.state.bodies[index]);
        let (parent, state) = match placement {
            Placement::World(state) => (None, state),
            Placement::Relative(id, state) => (Some(parent(id)?), state),
            Placement::Orbit(id, _) if id == properties.id => {
                return Err(EditError::NotPossible("a body cannot orbit itself"));
            }
            Placement::Orbit(id, elements) => {
                let (parent, units) = (parent(id)?, self.state.units);
                (
                    Some(parent),
                    elements.to_state(parent.properties.pull(units) + properties.pull(units))?,
                )
            }
        };
        limits::state(state)?;
        Ok(parent.map_or(state.into(), |parent| self.absolute(parent) + state.into()))
    }

    /// A body on rails stays on them, around the parent of its placement if that can be one.
    fn place(&mut self, index: usize, placement: Placement) -> Result<(), EditError> {
        let (state, properties) =
            (self.resolve(self.properties(index), placement)?, self.properties(index));
        let parent = placement.parent().filter(|&parent| self.can_be_parent(index, parent).is_ok());
        let parent = properties.rails_parent().map(|old| parent.unwrap_or(old));
        if parent.is_some() {
            self.cut(index);
            self.state.bodies[index].properties.drive = Drive::Forces;
            self.roster.take();
        }
        self.set_state(index, state);
        if let Some(parent) = parent {
            self.lay_rails(index, parent);
        }
        Ok(())
    }

    fn glide(&mut self, index: usize, position: DVec3, span: WorldTime) -> Result<(), EditError> {
        limits::vector("position", position)?;
        if self.properties(index).motion() != Motion::Kinematic {
            return Err(EditError::NotPossible("only a kinematic body can glide"));
        }
        let start = self.absolute(&self.state.bodies[index]).position;
        let velocity = if span > WorldTime::ZERO {
            (position - start.value()) / span.span_secs()
        } else {
            DVec3::ZERO
        };
        limits::vector("velocity", velocity)?;
        self.set_state(index, CompensatedState { position: start, velocity: velocity.into() });
        self.state.bodies[index].properties.drive =
            Drive::Kinematic { goal: Some((self.state.now + span, position)) };
        Ok(())
    }

    fn spawn(&mut self, spec: &BodySpec) -> Result<(), EditError> {
        let (id, now, units) = (BodyId(self.state.next_id), self.state.now, self.state.units);
        let mut properties = Properties::new(id, spec.name.clone(), spec.mass, spec.radius, units);
        properties.attracts = match spec.motion {
            Motion::Massive => true,
            Motion::Craft | Motion::Attached | Motion::Sgp4 => false,
            Motion::Rails | Motion::Fixed | Motion::Kinematic => spec.mass.gm(units) > 0.0,
        };
        limits::mass(spec.mass)?;
        limits::size("radius", spec.radius)?;
        limits::properties(&properties, units)?;
        limits::vector("spin", spec.spin)?;
        let attitude = Attitude {
            since: now,
            orientation: limits::orientation(spec.orientation)?,
            spin: spec.spin,
        };
        let mut state = self.resolve(&properties, spec.placement)?;
        let parent = spec.placement.parent();
        let mut anchor = None;
        match spec.motion {
            Motion::Massive | Motion::Craft => {}
            Motion::Fixed => {
                (properties.drive, state.velocity) = (Drive::Fixed, DVec3::ZERO.into())
            }
            Motion::Kinematic => properties.drive = Drive::Kinematic { goal: None },
            Motion::Rails => {
                let parent = parent
                    .or_else(|| self.primary_at(state.position))
                    .ok_or(properties::NO_PRIMARY)?;
                let centre = self.absolute(&self.state.bodies[self.find(parent)?]);
                properties.drive =
                    self.rails_from((state - centre).value(), parent, properties.pull(units))?;
                if !properties.attracts {
                    (anchor, state) = (Some(parent), state - centre);
                }
            }
            Motion::Attached => _ = parent.ok_or(properties::NO_CARRIER)?,
            Motion::Sgp4 => return Err(properties::NO_ELEMENT_SET),
        }

        if properties.attracts {
            self.cut_all();
        }
        self.state.next_id += 1;
        self.state.bodies.push(Body {
            properties,
            attitude,
            segment: Segment::new(now, anchor, state),
        });
        self.enlist_last();
        self.await_first_step(id);
        if let (Motion::Attached, Some(carrier)) = (spec.motion, parent) {
            self.attach(self.state.bodies.len() - 1, self.root(self.find(carrier)?));
        }
        Ok(())
    }

    pub(super) fn despawn(&mut self, index: usize) {
        self.work.add((self.state.bodies.len() - index) / 4);
        self.release_swarms(index);
        self.detach(index);
        self.cut(index);
        self.release_dependants(index);
        let id = self.state.bodies.remove(index).properties.id;
        self.history.forget(id);
        self.alarms.set(id, None);
        self.roster.take();
    }

    /// Frees all that ride on this body or are on rails around it. Its step must have been cut.
    fn release_dependants(&mut self, index: usize) {
        for rider in self.roster().riders_of(index).collect::<Vec<_>>() {
            self.detach(rider);
        }
        self.release_rails(index);
    }

    /// A body's state relative to another, or in world space if there is none.
    pub(super) fn state_around(&self, index: usize, origin: Option<BodyId>) -> StateVector {
        let body = &self.state.bodies[index];
        let relative = origin.and_then(|origin| self.relative(body.properties.id, origin));
        relative.unwrap_or_else(|| self.absolute(body).value())
    }
}
