//! What happens to a body at a set time: planned manoeuvres, the end of its fuel, the end of a glide.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::DVec3;
use serde::{Deserialize, Serialize};

use super::{BodyId, BodyMass, Edit, Engine, EventKind, Properties};
use crate::{
    orbit::{Maneuver, StateVector, Thrust},
    units::{Units, WorldTime},
};

/// The dry mass of a craft that is given none, as a share of its mass.
const DEFAULT_DRY_SHARE: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Controls {
    pub dry_mass: f64,
    /// If not, the dry mass follows the mass whenever the game sets that.
    pub dry_mass_given: bool,
    /// What the player has set. It overrides a planned burn.
    pub manual: Option<Thrust>,
    /// The manoeuvres that are not over, in the order of their starts.
    pub plan: Vec<Maneuver>,
    pub burn: Option<Burn>,
}

/// A run of the engine with one setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Burn {
    pub thrust: Thrust,
    pub since: WorldTime,
    /// The direction in world axes, once orbital axes have been lost.
    pub held: Option<DVec3>,
}

impl Controls {
    pub fn new(mass: f64) -> Self {
        let dry_mass = mass * DEFAULT_DRY_SHARE;
        Self { dry_mass, dry_mass_given: false, manual: None, plan: Vec::new(), burn: None }
    }

    pub fn follow_mass(&mut self, mass: f64) {
        if !self.dry_mass_given {
            self.dry_mass = mass * DEFAULT_DRY_SHARE;
        }
    }

    /// Whether the engine runs or is going to.
    pub fn has_burns(&self) -> bool {
        self.manual.is_some() || self.plan.iter().any(|step| matches!(step, Maneuver::Burn { .. }))
    }

    fn begun(&self, now: WorldTime) -> impl Iterator<Item = &Maneuver> {
        self.plan.iter().take_while(move |step| step.start() <= now)
    }
}

impl Properties {
    /// When the running burn uses up the fuel.
    fn empty_at(&self, units: Units) -> Option<WorldTime> {
        let burn = self.controls.burn?;
        let seconds =
            (self.mass.mass(units) - self.controls.dry_mass) / burn.thrust.mass_flow(units);
        Some(burn.since + WorldTime::from_secs(seconds).max(WorldTime::from_attos(1)))
    }

    /// The mass at a time in the running burn, if there is one.
    pub fn mass_at(&self, time: WorldTime, units: Units) -> BodyMass {
        let Some(burn) = self.controls.burn.filter(|burn| time > burn.since) else {
            return self.mass;
        };
        if self.empty_at(units).is_some_and(|empty| time >= empty) {
            return BodyMass::Mass(self.controls.dry_mass);
        }
        let burnt = burn.thrust.mass_flow(units) * (time - burn.since).span_secs();
        BodyMass::Mass((self.mass.mass(units) - burnt).max(self.controls.dry_mass))
    }

    /// Books the fuel burnt so far. The body's step must be cut as well.
    pub fn settle_mass(&mut self, now: WorldTime, units: Units) {
        self.mass = self.mass_at(now, units);
        if let Some(burn) = &mut self.controls.burn {
            burn.since = now;
        }
    }

    fn next_alarm(&self, now: WorldTime, units: Units) -> Option<WorldTime> {
        let ends = self.controls.begun(now).map(Maneuver::end);
        let next = self.controls.plan.iter().map(Maneuver::start).find(|&start| start > now);
        let times =
            ends.chain(next).chain(self.empty_at(units)).chain(self.goal().map(|goal| goal.0));
        times.filter(|&time| time > now).min()
    }
}

/// The next set time of each body that has one.
#[derive(Clone, Default)]
pub(super) struct Alarms {
    order: BTreeSet<(WorldTime, BodyId)>,
    times: BTreeMap<BodyId, WorldTime>,
}

impl Alarms {
    pub fn first(&self) -> Option<(WorldTime, BodyId)> {
        self.order.first().copied()
    }

    pub fn set(&mut self, id: BodyId, time: Option<WorldTime>) {
        if let Some(old) = self.times.remove(&id) {
            self.order.remove(&(old, id));
        }
        if let Some(time) = time {
            self.times.insert(id, time);
            self.order.insert((time, id));
        }
    }
}

impl Engine {
    /// Does what is due for a body now, brings its engine in line with its controls, and sets its
    /// next alarm.
    pub(super) fn run_controls(&mut self, index: usize) {
        let (now, units) = (self.state.now, self.state.units);
        if let Some((_, place)) = self.properties(index).goal().filter(|goal| goal.0 <= now) {
            self.set_state(index, StateVector::new(place, DVec3::ZERO).into());
        }
        while let Some(at) =
            { self.properties(index).controls.begun(now).position(|step| step.end() <= now) }
        {
            let Properties { id, controls, .. } = &mut self.state.bodies[index].properties;
            match controls.plan.remove(at) {
                Maneuver::Impulse { dv, .. } => {
                    let edit = Edit::Impulse(*id, dv);
                    if let Err(error) = self.kick(index, dv) {
                        self.troubles.push(self.refusal(&edit, error));
                    }
                }
                Maneuver::Burn { .. } if controls.manual.is_none() => self.set_burn(index, None),
                Maneuver::Burn { .. } => {}
            }
        }

        let properties = self.properties(index);
        let planned = properties.controls.begun(now).find_map(|step| match step {
            Maneuver::Burn { thrust, .. } => Some(*thrust),
            Maneuver::Impulse { .. } => None,
        });
        let able = !properties.attracts
            && (properties.is_movable() || properties.is_rider())
            && properties.mass_at(now, units).mass(units) > properties.controls.dry_mass;
        let wanted =
            properties.controls.manual.or(planned).filter(|thrust| able && thrust.force() > 0.0);
        self.set_burn(index, wanted);
        self.set_alarm(index);
    }

    pub(super) fn set_alarm(&mut self, index: usize) {
        let properties = self.properties(index);
        self.alarms.set(properties.id, properties.next_alarm(self.state.now, self.state.units));
    }

    fn set_burn(&mut self, index: usize, thrust: Option<Thrust>) {
        let old = self.properties(index).controls.burn.map(|burn| burn.thrust);
        if old == thrust {
            return;
        }
        if thrust.is_some() {
            self.detach(index);
        }
        if self.properties(index).is_rider() {
            self.cut_load(self.root(index));
        } else {
            self.cut(index);
        }
        let (since, properties) = (self.state.now, &mut self.state.bodies[index].properties);
        properties.settle_mass(since, self.state.units);
        properties.controls.burn = thrust.map(|thrust| Burn { thrust, since, held: None });
        if old.is_some() {
            self.renew_conic(index);
        }
        match (old, thrust) {
            (None, _) => self.report_flight(index, EventKind::BurnStart),
            (_, None) => self.report_flight(index, EventKind::BurnEnd),
            _ => {}
        }
    }
}
