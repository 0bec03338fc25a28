//! What a body's engine is told to do.

use bevy::math::DVec3;
use serde::Serialize;

use crate::orbit::{Maneuver, Thrust};
use crate::units::WorldTime;

/// The dry mass of a craft that is given none, as a share of its mass.
const DEFAULT_DRY_SHARE: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Controls {
    pub dry_mass: f64,
    /// Whether the game gave the dry mass. If not, it follows each mass that the game sets.
    pub dry_mass_given: bool,
    /// What the player has set. It overrides a planned burn.
    pub manual: Option<Thrust>,
    /// The manoeuvres that are not over, in the order of their starts.
    pub plan: Vec<Maneuver>,
    pub burn: Option<Burn>,
}

/// A run of the engine with one setting.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Burn {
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

    /// The manoeuvres of the plan that have started.
    pub fn begun(&self, now: WorldTime) -> impl Iterator<Item = &Maneuver> {
        self.plan.iter().take_while(move |step| step.start() <= now)
    }
}
