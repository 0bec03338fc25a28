//! The stored inputs of the journal, and the format version that each needs.
//!
//! No match here has a wildcard, so a new edit or input does not compile until it has a version.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::ship::{is_new_maneuver, is_new_watch};
use crate::engine::Edit;
use crate::gravity;
use crate::replay::format::v1;
use crate::replay::format::version::{V1, V2};
use crate::units::WorldTime;

/// The index of a variant is stored, so a new one goes at the end. Version 1 has the first four.
#[derive(Serialize, Deserialize)]
pub enum Input<'a> {
    Edit(Cow<'a, Edit>),
    Rate(v1::Rate),
    EndAt(WorldTime),
    Law(Cow<'a, [u8]>),
}

impl<'a> From<&'a gravity::Input> for Input<'a> {
    fn from(input: &'a gravity::Input) -> Self {
        match input {
            gravity::Input::Edit(edit) => Self::Edit(Cow::Borrowed(edit)),
            gravity::Input::Rate(rate) => Self::Rate((*rate).into()),
            gravity::Input::EndAt(time) => Self::EndAt(*time),
            gravity::Input::Law(change) => Self::Law(Cow::Borrowed(change)),
        }
    }
}

impl From<Input<'_>> for gravity::Input {
    fn from(stored: Input) -> Self {
        match stored {
            Input::Edit(edit) => Self::Edit(edit.into_owned()),
            Input::Rate(rate) => Self::Rate(rate.into()),
            Input::EndAt(time) => Self::EndAt(time),
            Input::Law(change) => Self::Law(change.into()),
        }
    }
}

/// The first version that has an input. Give a new one an arm with `V2`.
pub fn input_version(input: &gravity::Input) -> u16 {
    match input {
        gravity::Input::Edit(edit) => edit_version(edit),
        gravity::Input::Rate(_) | gravity::Input::EndAt(_) | gravity::Input::Law(_) => V1,
    }
}

/// The first version that has an edit. Give a new one an arm with `V2`.
fn edit_version(edit: &Edit) -> u16 {
    use Edit::*;
    match edit {
        SetForce(_, force) if force.is_described() => V2,
        Plan(_, maneuver) | Cancel(_, maneuver) if is_new_maneuver(maneuver) => V2,
        SetPlan(_, plan) if plan.iter().any(is_new_maneuver) => V2,
        Watch(_, watch) | Unwatch(_, watch) if is_new_watch(watch) => V2,
        SetSystem(..) | SetRailsPace(..) | MuteApsides(..) | SetFeels(..) | SetVessel(..)
        | SetThrottle(..) | SetSteering(..) | DropStage(..) | DropPart(..) | SetParachutes(..)
        | Join(..) | SetInertia(..) | SetHold(..) | PlaceAt(..) | SetLandingSpeed(..)
        | SetOwnCollisions(..) | SetGround(..) | SetAirProfile(..) | SetAutopilot(..)
        | NoteProgress(..) | SetHarmonics(..) | SetRotationModel(..) | SetTidalLock(..) => V2,
        Spawn(..) | Despawn(..) | Impulse(..) | Place(..) | SetPosition(..) | SetVelocity(..)
        | SetOrientation(..) | SetSpin(..) | SetMass(..) | SetRadius(..) | SetMotion(..)
        | SetUnits(..) | SetScale(..) | SetEpoch(..) | SetIntegrator(..) | SetSoftening(..)
        | SetRelativity(..) | SetCollisions(..) | PutOnRails(..) | Glide(..) | Attach(..)
        | Detach(..) | SetThrust(..) | SetDryMass(..) | Plan(..) | Cancel(..) | SetPlan(..)
        | Watch(..) | Unwatch(..) | SetOblateness(..) | SetAtmosphere(..) | SetDragArea(..)
        | SetForce(..) | RemoveForce(..) | SpawnSwarm(..) | Promote(..) | RemoveParticle(..)
        | HandOver(..) | PlaceInFrame(..) | FollowSgp4(..) => V1,
    }
}
