//! What makes a body more than a point with one engine: parts, inertia, holds and landing gear.

mod autopilot;
mod budget;
mod firing;
mod hold;
mod part;
mod rotor;
mod slew;
mod tumble;
mod vessel;

pub use autopilot::{Autopilot, FlightError, Outcome, OwnTask, Task, TaskProgress};
use bevy::math::{DMat3, DVec3};
use bevy::reflect::Reflect;
pub use budget::{StageBudget, budgets};
pub use firing::{Command, Firing, Output, Steering};
pub use hold::{Bearings, Held, Hold, NOSE, Sight};
pub use part::{Parachute, Part, RocketEngine};
pub use rotor::{Inertia, Principal, Rotor};
use serde::{Deserialize, Serialize};
pub use slew::{Slew, Sweep};
pub use vessel::{Bulk, Stage, Vessel};

use super::{BodyId, CollisionRule, rare::Blank};
use crate::units::WorldTime;

/// Whose gravity a craft feels.
///
/// As a component it sets that for its body, and is then taken off the entity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
#[non_exhaustive]
pub enum Feels {
    /// That of every body that attracts.
    #[default]
    All,
    /// That of its primary alone, with its bulge. Thrust, air and the game's forces act as usual.
    /// While nothing but a point mass acts, the craft is on a conic and costs what rails cost.
    /// Choose this where planets are fixed or on rails.
    Primary,
}

/// How a body's orientation goes on from its [`Attitude`](super::Attitude).
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[expect(clippy::large_enum_variant, reason = "it is only stored in a boxed `Ship`")]
pub enum Turning {
    Steady,
    Rotor(Rotor),
    Held(Held),
}

impl Turning {
    /// When it must be worked out anew.
    pub fn until(&self) -> WorldTime {
        match self {
            Self::Steady => WorldTime::MAX,
            Self::Rotor(Rotor { until, .. }) | Self::Held(Held { until, .. }) => *until,
        }
    }

    /// Whether it is a hold with no slew left.
    pub fn is_settled(&self) -> bool {
        matches!(self, Self::Held(Held { slew: None, .. }))
    }

    /// The share of the thrusters' torque that a hold is using.
    pub fn duty(&self) -> f64 {
        match self {
            Self::Steady => 0.0,
            Self::Rotor(Rotor { duty, .. }) | Self::Held(Held { duty, .. }) => *duty,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ship {
    pub feels: Feels,
    /// During a firing, its tanks are as they were at the start.
    pub vessel: Vessel,
    /// What the player has set. Above 0 it overrides a planned firing.
    pub throttle: f64,
    pub steering: Steering,
    pub firing: Option<Firing>,
    pub inertia: Option<Inertia>,
    pub hold: Option<Hold>,
    pub turning: Turning,
    /// Whether it is a rider with a rigid joint to its holder.
    pub is_joined: bool,
    /// With others joined to it, a body's segment is that of the centre of mass of them all. This
    /// is then its own centre of mass from there, in its own axes.
    pub lever: DVec3,
    pub collisions: Option<CollisionRule>,
    pub landing_speed: Option<f64>,
    /// The craft that it was dropped from.
    pub dropped_by: Option<BodyId>,
    pub autopilot: Autopilot,
}

impl Blank for Ship {
    #[inline(always)]
    fn blank() -> &'static Self {
        static BLANK: Ship = Ship {
            feels: Feels::All,
            vessel: Vessel::EMPTY,
            throttle: 0.0,
            steering: Steering::NONE,
            firing: None,
            inertia: None,
            hold: None,
            turning: Turning::Steady,
            is_joined: false,
            lever: DVec3::ZERO,
            collisions: None,
            landing_speed: None,
            dropped_by: None,
            autopilot: Autopilot::OFF,
        };
        &BLANK
    }
}

impl Ship {
    /// The fuel in each part at a time in the firing, if there is one.
    pub fn fuels(&self, time: WorldTime) -> impl Iterator<Item = f64> {
        self.vessel.parts().iter().enumerate().map(move |(at, part)| match &self.firing {
            Some(firing) => firing.fuel_left(at, part.fuel(), time),
            None => part.fuel(),
        })
    }

    /// The mass of the parts, with their fuel.
    pub fn mass(&self, time: WorldTime) -> f64 {
        let parts = self.vessel.parts().iter().zip(self.fuels(time));
        parts.fold(0.0, |sum, (part, fuel)| sum + part.dry_mass() + fuel)
    }

    /// The vessel with its tanks as they are at a time in the firing.
    pub fn vessel_at(&self, time: WorldTime) -> Vessel {
        self.vessel.clone().refuelled(self.fuels(time))
    }

    /// How the mass of the parts and of a payload at the origin is spread.
    pub fn bulk(&self, payload: f64, time: WorldTime) -> Bulk {
        let own = self.inertia.map(|inertia| DMat3::from_diagonal(inertia.moments()));
        let parts = self.vessel.parts().iter().zip(self.fuels(time)).map(|(part, fuel)| Bulk {
            mass: part.dry_mass() + fuel,
            centre: part.place(),
            tensor: DMat3::from_diagonal(part.inertia()),
            resists: part.inertia() != DVec3::ZERO,
        });
        let tensor = own.unwrap_or(DMat3::ZERO);
        let payload = Bulk { mass: payload, centre: DVec3::ZERO, tensor, resists: own.is_some() };
        parts.fold(payload, Bulk::with)
    }

    /// The torque of its wheels about any axis.
    pub fn wheels(&self) -> f64 {
        let own = self.inertia.map_or(0.0, Inertia::torque);
        self.vessel.parts().iter().map(Part::torque).fold(own, |sum, torque| sum + torque)
    }

    /// Whether its mass or its orientation changes in a way that its attitude does not show.
    pub fn is_restless(&self) -> bool {
        self.firing.is_some() || self.turning != Turning::Steady
    }
}
