//! What a body holds beyond version 1.

use std::collections::BTreeMap;

use super::table::Extension;
use crate::engine::BodyId;
use crate::engine::model::{Drive, Properties};
use crate::gravity::RunState;
use crate::replay::ReplayError;
use crate::units::WorldTime;

pub(super) fn properties(run: &mut RunState, key: u64) -> Option<&mut Properties> {
    let index = run.engine.index(BodyId(key))?;
    Some(&mut run.engine.bodies[index].properties)
}

fn drive(run: &mut RunState, key: u64) -> Option<&mut Drive> {
    Some(&mut properties(run, key)?.drive)
}

/// The craft whose rails are around the barycentre of a multiple star.
pub struct Barycentric;

impl Extension for Barycentric {
    const NAME: &str = "barycentric";
    const VERSION: u32 = 1;
    type Value = ();

    fn capture(run: &RunState) -> BTreeMap<u64, ()> {
        let craft = run.engine.all_properties().filter(|body| body.is_barycentric());
        craft.map(|body| (body.id.number(), ())).collect()
    }

    fn restore(run: &mut RunState, key: u64, (): ()) -> Result<(), ReplayError> {
        let Some(Drive::Rails { barycentric, .. }) = drive(run, key) else {
            return Err(ReplayError::damaged("a body around a barycentre is not on rails"));
        };
        *barycentric = true;
        Ok(())
    }
}

/// For a rider, the other rider that it is attached to, and when it landed with its engine running.
pub struct Riding;

impl Extension for Riding {
    const NAME: &str = "riding";
    const VERSION: u32 = 1;
    type Value = (Option<BodyId>, Option<WorldTime>);

    fn capture(run: &RunState) -> BTreeMap<u64, Self::Value> {
        let rows =
            run.engine.all_properties().map(|it| (it.id.number(), (it.mount(), it.landed())));
        rows.filter(|row| row.1 != (None, None)).collect()
    }

    fn restore(run: &mut RunState, key: u64, value: Self::Value) -> Result<(), ReplayError> {
        let Some(Drive::Carried { mount, landed, .. }) = drive(run, key) else {
            return Err(ReplayError::damaged("a body that rides is not attached"));
        };
        (*mount, *landed) = value;
        Ok(())
    }
}

/// The bodies whose closed forms run until they are cut. Version 1 has the fields for those, but
/// its readers take every segment for a step.
pub struct ClosedForms;

impl Extension for ClosedForms {
    const NAME: &str = "closed_forms";
    const VERSION: u32 = 1;
    type Value = ();

    fn capture(run: &RunState) -> BTreeMap<u64, ()> {
        // The first is enough to say so.
        let first = run.engine.bodies.iter().find(|body| body.segment.is_endless());
        first.map(|body| (body.properties.id.number(), ())).into_iter().collect()
    }

    fn restore(run: &mut RunState, key: u64, (): ()) -> Result<(), ReplayError> {
        let is_closed = run.engine.body(BodyId(key)).is_some_and(|body| body.segment.is_endless());
        is_closed.then_some(()).ok_or_else(|| ReplayError::damaged("a closed form has an end"))
    }
}

/// The bodies on rails whose conics have a `GM` that the game chose.
pub struct OwnGm;

impl Extension for OwnGm {
    const NAME: &str = "own_gm";
    const VERSION: u32 = 1;
    type Value = ();

    fn capture(run: &RunState) -> BTreeMap<u64, ()> {
        let paced = run.engine.all_properties().filter(|body| body.own_gm().is_some());
        paced.map(|body| (body.id.number(), ())).collect()
    }

    fn restore(run: &mut RunState, key: u64, (): ()) -> Result<(), ReplayError> {
        let Some(Drive::Rails { own_gm, .. }) = drive(run, key) else {
            return Err(ReplayError::damaged("a body with a pace of its own is not on rails"));
        };
        *own_gm = true;
        Ok(())
    }
}

/// The bodies whose apsides go unreported.
pub struct Muted;

impl Extension for Muted {
    const NAME: &str = "muted";
    const VERSION: u32 = 1;
    type Value = ();

    fn capture(run: &RunState) -> BTreeMap<u64, ()> {
        run.engine
            .all_properties()
            .filter(|body| body.muted)
            .map(|body| (body.id.number(), ()))
            .collect()
    }

    fn restore(run: &mut RunState, key: u64, (): ()) -> Result<(), ReplayError> {
        properties(run, key)
            .ok_or_else(|| ReplayError::damaged("what is muted is no body"))?
            .muted = true;
        Ok(())
    }
}
