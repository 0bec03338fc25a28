//! What each stage of a vessel can still do.

use bevy::math::DVec3;

use super::{Command, Firing, Vessel};
use crate::units::{Units, WorldTime};

/// What one stage can still do at full throttle, from
/// [`BodyView::stages`](crate::gravity::BodyView::stages).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct StageBudget {
    /// Its number, or `None` for the parts that are never dropped.
    pub stage: Option<u32>,
    /// The change of velocity that its fuel gives.
    pub delta_v: f64,
    /// The seconds that its fuel lasts.
    pub seconds: f64,
    /// The force of the engines as it starts.
    pub thrust: f64,
    /// The mass of the whole craft as it starts.
    pub mass: f64,
    /// The mass of the whole craft as it ends, before it is dropped.
    pub end_mass: f64,
}

/// The budget of each stage in turn, under a payload and at an air pressure, by the rocket equation.
pub fn budgets(mut vessel: Vessel, payload: f64, pressure: f64, units: Units) -> Vec<StageBudget> {
    let (full, mut budgets) = (Command { throttle: 1.0, ..Command::default() }, Vec::new());
    while !vessel.is_empty() {
        let (stage, mass) = (vessel.next_stage(), payload + vessel.mass());
        let mut budget = StageBudget { stage, mass, end_mass: mass, ..StageBudget::default() };
        // Each firing ends with one more stage dry.
        for _ in 0..vessel.parts().len() {
            let firing = Firing::new(&vessel, full, DVec3::ZERO, (WorldTime::ZERO, units));
            let Some(firing) = firing.filter(|_| !vessel.is_stage_spent()) else { break };
            let (thrust, seconds) =
                (firing.output.at(pressure)[0].length(), firing.until.as_secs());
            let fuels = vessel.parts().iter().enumerate();
            let fuels = fuels.map(|(at, part)| firing.fuel_left(at, part.fuel(), firing.until));
            vessel = vessel.clone().refuelled(fuels);
            let burnt = firing.output.flow * seconds;
            budget.end_mass = payload + vessel.mass();
            budget.delta_v += thrust / firing.output.flow * libm::log1p(burnt / budget.end_mass);
            budget.thrust = if budget.seconds == 0.0 { thrust } else { budget.thrust };
            budget.seconds += seconds;
        }
        budgets.extend((stage.is_some() || vessel.has_main_engine()).then_some(budget));
        let joints = vessel.next_joints();
        if joints.is_empty() {
            break;
        }
        joints.iter().for_each(|joint| drop(vessel.split_off(joint)));
    }
    budgets
}
