//! Gravity fields, rotation models and tidal locks.

use std::collections::BTreeMap;

use super::{drive::properties, table::Extension};
use crate::engine::model::{GravityField, Rotation, sky_limits};
use crate::engine::{BodyId, Harmonics, Properties, RotationModel};
use crate::gravity::RunState;
use crate::replay::ReplayError;

fn rows<T>(run: &RunState, value: impl Fn(&Properties) -> Option<T>) -> BTreeMap<u64, T> {
    run.engine.all_properties().filter_map(|body| Some((body.id.number(), value(body)?))).collect()
}

fn owner(run: &mut RunState, key: u64) -> Result<&mut Properties, ReplayError> {
    properties(run, key).ok_or_else(|| ReplayError::damaged("a field or a rotation is of no body"))
}

pub struct Fields;

impl Extension for Fields {
    const NAME: &str = "harmonics";
    const VERSION: u32 = 1;
    type Value = Harmonics;

    fn capture(run: &RunState) -> BTreeMap<u64, Harmonics> {
        rows(run, |body| Some(body.field.as_ref()?.harmonics.clone()))
    }

    fn restore(run: &mut RunState, key: u64, value: Harmonics) -> Result<(), ReplayError> {
        sky_limits::harmonics(&value).map_err(ReplayError::damaged)?;
        owner(run, key).map(|body| body.field = Some(GravityField::new(value).into()))
    }
}

pub struct RotationModels;

impl Extension for RotationModels {
    const NAME: &str = "rotation_models";
    const VERSION: u32 = 1;
    type Value = RotationModel;

    fn capture(run: &RunState) -> BTreeMap<u64, RotationModel> {
        rows(run, |body| body.rotation_model().cloned())
    }

    fn restore(run: &mut RunState, key: u64, value: RotationModel) -> Result<(), ReplayError> {
        owner(run, key).map(|body| body.rotation = Some(Rotation::Model(value.into())))
    }
}

pub struct TidalLocks;

impl Extension for TidalLocks {
    const NAME: &str = "tidal_locks";
    const VERSION: u32 = 1;
    type Value = BodyId;

    fn capture(run: &RunState) -> BTreeMap<u64, BodyId> {
        rows(run, Properties::locked_to)
    }

    fn restore(run: &mut RunState, key: u64, to: BodyId) -> Result<(), ReplayError> {
        let is_there = run.engine.body(to).is_some_and(|it| it.properties.is_attractor());
        if !is_there {
            return Err(ReplayError::damaged("a body is locked to none that attracts"));
        }
        owner(run, key)
            .map(|body| body.rotation = Some(Rotation::Locked { to, is_reversed: false }))
    }
}
