//! What a body's drive holds beyond version 1.

use std::collections::BTreeMap;

use super::table::Extension;
use crate::engine::BodyId;
use crate::engine::model::Drive;
use crate::gravity::RunState;
use crate::replay::ReplayError;
use crate::units::WorldTime;

fn drive(run: &mut RunState, key: u64) -> Option<&mut Drive> {
    let index = run.engine.index(BodyId(key))?;
    Some(&mut run.engine.bodies[index].properties.drive)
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
