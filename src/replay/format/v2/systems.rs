//! The systems that a game has asked for, and those that are formed.

use std::collections::BTreeMap;

use bevy::math::DVec3;
use serde::{Deserialize, Serialize};

use super::{drive::properties, table::Extension};
use crate::engine::{BodyId, SystemKind, model as live};
use crate::gravity::RunState;
use crate::replay::{ReplayError, format::v1};

/// The bodies that are asked to head a system.
pub struct AskedSystems;

impl Extension for AskedSystems {
    const NAME: &str = "asked_systems";
    const VERSION: u32 = 1;
    type Value = SystemKind;

    fn capture(run: &RunState) -> BTreeMap<u64, SystemKind> {
        run.engine
            .all_properties()
            .filter_map(|body| Some((body.id.number(), body.system?)))
            .collect()
    }

    fn restore(run: &mut RunState, key: u64, kind: SystemKind) -> Result<(), ReplayError> {
        let head = properties(run, key)
            .ok_or_else(|| ReplayError::damaged("a system's head is no body"))?;
        head.system = Some(kind);
        Ok(())
    }
}

/// Each system by its head. A member's anchor is the head's number with its highest bit set.
pub struct Systems;

#[derive(Serialize, Deserialize)]
pub struct System {
    kind: SystemKind,
    extent: f64,
    spread: f64,
    tolerance: f64,
    /// The strength, the pole and the core.
    figure: Option<(f64, DVec3, f64)>,
    barycentre: v1::Segment,
}

impl Extension for Systems {
    const NAME: &str = "systems";
    const VERSION: u32 = 1;
    type Value = System;

    fn capture(run: &RunState) -> BTreeMap<u64, System> {
        let store = |live::System { head, kind, size, figure, segment }: &live::System| {
            let live::Size { extent, spread, tolerance } = *size;
            let figure = figure.map(|live::Figure { strength, pole, core }| (strength, pole, core));
            (
                head.number(),
                System {
                    kind: *kind,
                    extent,
                    spread,
                    tolerance,
                    figure,
                    barycentre: segment.into(),
                },
            )
        };
        run.engine.systems.iter().map(store).collect()
    }

    fn restore(run: &mut RunState, key: u64, stored: System) -> Result<(), ReplayError> {
        let System { kind, extent, spread, tolerance, figure, barycentre } = stored;
        run.engine.systems.push(live::System {
            head: BodyId(key),
            kind,
            size: live::Size { extent, spread, tolerance },
            figure: figure.map(|(strength, pole, core)| live::Figure { strength, pole, core }),
            segment: barycentre.into(),
        });
        Ok(())
    }
}
