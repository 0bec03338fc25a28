//! Edits of what a body is, and which steps each must cut.

use super::limits;
use crate::{
    engine::{Edit, EditError, Engine, Motion, Properties, Watch, record::Drive},
    orbit::Maneuver,
    units::WorldTime,
};

pub(super) const NO_PRIMARY: EditError =
    EditError::NotPossible("it has no primary to be on rails around");
pub(super) const NO_CARRIER: EditError = EditError::NotPossible("it has no body to be attached to");
pub(super) const NO_ELEMENT_SET: EditError =
    EditError::NotPossible("it has no element set; give a craft one with Edit::FollowSgp4");

/// Refuses a manoeuvre that is over before it can happen.
fn check_timely(maneuver: &Maneuver, now: WorldTime) -> Result<(), EditError> {
    let over = maneuver.start() < now && maneuver.end() <= now;
    if over { Err(EditError::TooLate { at: maneuver.start(), now }) } else { Ok(()) }
}

impl Engine {
    pub(super) fn edit_properties(&mut self, index: usize, edit: &Edit) -> Result<(), EditError> {
        let (now, units) = (self.state.now, self.state.units);
        let mut properties = self.properties(index).clone();
        self.work.add(properties.controls.plan.len() / 4);
        match *edit {
            Edit::SetMass(_, mass) => {
                limits::mass(mass)?;
                properties.settle_mass(now, units);
                properties.mass = mass;
                properties.controls.follow_mass(mass.mass(units));
            }
            Edit::SetRadius(_, radius) => {
                limits::size("radius", radius)?;
                properties.radius = radius;
            }
            Edit::SetMotion(_, motion) => self.set_motion(index, &mut properties, motion)?,
            Edit::PutOnRails(_, parent) => {
                self.can_be_parent(index, parent)?;
                properties.drive = self.rails_from(
                    self.state_around(index, Some(parent)),
                    parent,
                    properties.pull(units),
                )?;
            }
            Edit::SetDryMass(_, mass) => {
                limits::dry_mass(mass, self.mass(index))?;
                (properties.controls.dry_mass, properties.controls.dry_mass_given) = (mass, true);
            }
            Edit::SetThrust(_, thrust) => properties.controls.manual = thrust,
            Edit::Plan(_, maneuver) => {
                check_timely(&maneuver, now)?;
                let plan = &mut properties.controls.plan;
                plan.insert(
                    plan.partition_point(|other| other.start() <= maneuver.start()),
                    maneuver,
                );
            }
            Edit::Cancel(_, maneuver) => {
                let at = properties.controls.plan.iter().position(|other| *other == maneuver);
                properties
                    .controls
                    .plan
                    .remove(at.ok_or(EditError::NotPossible("that manoeuvre is not in its plan"))?);
            }
            Edit::SetPlan(_, ref plan) => {
                plan.iter().try_for_each(|maneuver| check_timely(maneuver, now))?;
                properties.controls.plan.clone_from(plan);
                properties.controls.plan.sort_by_key(Maneuver::start);
            }
            Edit::Watch(id, watch) if !properties.watches.contains(&watch) => {
                if let Watch::Approach(target) = watch
                    && self.find(target)? == self.find(id)?
                {
                    return Err(EditError::NotPossible("a body cannot approach itself"));
                }
                properties.watches.retain(
                    |old| !matches!(old, Watch::Approach(gone) if self.find(*gone).is_err()),
                );
                properties.watches.push(watch);
            }
            Edit::Unwatch(_, watch) => properties.watches.retain(|other| *other != watch),
            Edit::SetOblateness(_, oblateness) => properties.oblateness = oblateness,
            Edit::SetAtmosphere(_, atmosphere) => properties.atmosphere = atmosphere,
            Edit::SetDragArea(_, area) => properties.drag_area = area,
            Edit::SetForce(_, ref force) => {
                let mut force = force.clone();
                self.library.revive(&mut force)?;
                match properties.forces.binary_search_by(|other| other.name().cmp(force.name())) {
                    Ok(at) => properties.forces[at] = force,
                    Err(at) => properties.forces.insert(at, force),
                }
            }
            Edit::RemoveForce(_, ref name) => {
                properties.forces.retain(|force| force.name() != name)
            }
            _ => {}
        }
        let adds_burn = matches!(
            edit,
            Edit::SetThrust(_, Some(_)) | Edit::Plan(_, Maneuver::Burn { .. }) | Edit::SetPlan(..)
        );
        if adds_burn && properties.controls.has_burns() {
            if properties.attracts && properties.rails_parent().is_some() {
                return Err(EditError::NotPossible(
                    "only a craft has an engine; spawn it as one, and then put it on rails",
                ));
            } else if properties.attracts || !(properties.is_movable() || properties.is_rider()) {
                return Err(EditError::NotPossible("only a craft has an engine"));
            } else if self.mass(index) == 0.0 {
                return Err(EditError::NotPossible("a craft needs a mass for thrust to act on"));
            }
        }
        limits::properties(&properties, units)?;
        self.replace_properties(index, properties);
        Ok(())
    }

    /// A body keeps attracting, or not, unless it becomes massive or a craft.
    fn set_motion(
        &self,
        index: usize,
        properties: &mut Properties,
        motion: Motion,
    ) -> Result<(), EditError> {
        match motion {
            _ if motion == properties.motion() => {}
            Motion::Massive => {
                properties.settle_mass(self.state.now, self.state.units);
                (properties.attracts, properties.drive) = (true, Drive::Forces);
            }
            Motion::Craft => (properties.attracts, properties.drive) = (false, Drive::Forces),
            Motion::Fixed => properties.drive = Drive::Fixed,
            Motion::Kinematic => properties.drive = Drive::Kinematic { goal: None },
            Motion::Rails => {
                let parent = self.primary(properties.id).ok_or(NO_PRIMARY)?;
                self.can_be_parent(index, parent)?;
                let state = self.state_around(index, Some(parent));
                properties.drive =
                    self.rails_from(state, parent, properties.pull(self.state.units))?;
            }
            Motion::Attached => return Err(NO_CARRIER),
            Motion::Sgp4 => return Err(NO_ELEMENT_SET),
        }
        Ok(())
    }

    /// Puts new properties in place of a body's, and cuts just the steps that they bear on.
    pub(in crate::engine) fn replace_properties(&mut self, index: usize, new: Properties) {
        let (old, units) = (self.properties(index), self.state.units);
        let resized = new.radius != old.radius;
        let reweighed = (new.mass, new.controls.burn) != (old.mass, old.controls.burn);
        let redriven = (new.drive, new.attracts) != (old.drive, old.attracts);
        let pull_changed = new.pull(units) != old.pull(units);
        let reshaped = new.oblateness != old.oblateness || (resized && new.oblateness.is_some());
        let air_changed = new.atmosphere != old.atmosphere || (resized && new.atmosphere.is_some());
        let own_path = redriven
            || new.forces != old.forces
            || (!new.attracts && new.drag_area != old.drag_area);
        let events_changed = resized || new.watches != old.watches;

        if pull_changed || (new.attracts && reshaped) {
            self.cut_all();
        } else if own_path {
            self.cut(index);
        } else if reweighed && self.local_forces(self.root(index)).is_some() {
            self.cut(self.root(index));
        }
        if air_changed {
            self.cut_dragged(index);
        }
        if events_changed {
            self.rescan();
        }
        if redriven {
            self.detach(index);
            if self.properties(index).attracts && !new.attracts {
                self.release_dependants(index);
            }
            self.set_anchor(index, new.rails_parent().filter(|_| !new.attracts));
            if new.drive == Drive::Fixed {
                self.state.bodies[index].segment.state.velocity = Default::default();
            }
        }
        let id = new.id;
        let local_frame = new.local_frame.filter(|_| !redriven);
        self.state.bodies[index].properties = Properties { local_frame, ..new };
        if redriven || pull_changed || reshaped || events_changed {
            self.work.add(self.state.bodies.len() / 16);
            self.roster.take();
        }
        if pull_changed {
            for other in 0..self.state.bodies.len() {
                if other == index || self.properties(other).rails_parent() == Some(id) {
                    self.renew_conic(other);
                }
            }
        }
        if redriven && self.properties(index).attracts {
            self.place_rails(Some(index));
        }
        self.set_alarm(index);
    }
}
