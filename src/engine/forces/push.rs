//! What the engines and the wings of an assembly add up to.

use bevy::math::{DMat3, DQuat, DVec3};
use smallvec::SmallVec;

use crate::engine::model::ship::Output;
use crate::engine::topology::{Assembly, World};
use crate::orbit::{Aim, StateVector};

/// Directions in a body's own axes are in those of the lead.
#[derive(Clone)]
pub struct Push {
    /// The force and the direction of each burn.
    pub burns: SmallVec<[(f64, Aim); 1]>,
    /// The engines of each vessel, with the rotation from its axes.
    engines: Vec<(DQuat, Output)>,
    /// See [`Vessel::wings`](crate::engine::model::ship::Vessel::wings).
    pub wings: DMat3,
    pub flow: f64,
}

impl Push {
    pub fn of(world: &World, lead: usize) -> Self {
        let assembly = Assembly::of(world, lead);
        let (burns, engines) = Default::default();
        let mut push = Self { burns, engines, wings: DMat3::ZERO, flow: assembly.flow() };
        for member in &assembly.members {
            let properties = world.properties(member.index);
            push.burns.extend(properties.controls.burn.map(|burn| {
                let aim = match burn.held.map_or(burn.thrust.direction(), Aim::Inertial) {
                    Aim::Body(own) if member.index != lead => Aim::Body(member.turn * own),
                    aim => aim,
                };
                (burn.thrust.force(), aim)
            }));
            let Some(ship) = properties.ship.get() else { continue };
            let firing = ship.firing.as_ref().filter(|firing| firing.output.pushes());
            push.engines.extend(firing.map(|firing| (member.turn, firing.output)));
            let turn = DMat3::from_quat(member.turn);
            push.wings += turn * ship.vessel.wings() * turn.transpose();
        }
        push
    }

    /// Whether any engine pushes.
    pub fn is_on(&self) -> bool {
        !(self.burns.is_empty() && self.engines.is_empty())
    }

    pub fn has_vessel_engines(&self) -> bool {
        !self.engines.is_empty()
    }

    /// Whether the force of an engine turns with the craft.
    pub fn turns(&self) -> bool {
        self.has_vessel_engines() || self.burns.iter().any(|burn| matches!(burn.1, Aim::Body(_)))
    }

    /// The force of the vessels' own engines, in the lead's axes.
    pub fn engine_force(&self, pressure: f64) -> DVec3 {
        self.engines.iter().map(|(turn, output)| *turn * output.at(pressure)[0]).sum()
    }

    /// A bound on the force of all engines.
    pub fn greatest(&self) -> f64 {
        self.burns.iter().fold(self.engine_force(0.0).length(), |sum, burn| sum + burn.0)
    }

    /// What all engines do to a mass in a vacuum, in world axes.
    pub fn acceleration(&self, state: StateVector, orientation: DQuat, mass: f64) -> DVec3 {
        self.burns.iter().fold(orientation * self.engine_force(0.0) / mass, |sum, (force, aim)| {
            sum + aim.in_world(state, orientation).normalize_or_zero() * (force / mass)
        })
    }

    /// The force of all engines in world axes, for a craft in this state relative to its primary.
    pub fn force(&self, state: StateVector, orientation: DQuat, pressure: f64) -> DVec3 {
        self.burns.iter().fold(orientation * self.engine_force(pressure), |sum, (force, aim)| {
            sum + aim.in_world(state, orientation).normalize_or_zero() * *force
        })
    }
}
