//! The Earth that imported satellites go around.

use super::satellite::Satellite;
use crate::import::draft::{Draft, ImportResult};
use crate::import::fields;
use crate::import::solar_system::{self, EARTH};
use crate::scenario::{Record, Value};
use crate::units::Epoch;

/// Adds Earth at the origin, turned as it is on the date. An Earth from another file gets what that
/// file left out.
pub(super) fn add<'a>(first: &Satellite<'a>, date: Epoch, draft: &mut Draft<'a>) -> ImportResult {
    if !draft.has_bodies() {
        solar_system::complete(draft.add(EARTH, first.source, first.line)?, EARTH, date);
    } else if !draft.has(EARTH) {
        let message = "satellites need a body named \"Earth\", and the other files give it no \
                       place; add it to them, or import solar_system too";
        return Err(first.source.error(first.line, message));
    } else if let Some(earth) = draft.added(EARTH).filter(|earth| may_attract(earth)) {
        let added = solar_system::complete(earth, EARTH, date).join(", ");
        if !added.is_empty() {
            draft.warn(format!("for its satellites, Earth is given the real one's {added}"));
        }
    }
    Ok(())
}

/// A body that does not attract can have no bulge.
fn may_attract(body: &Record) -> bool {
    let is_passive = |motion: &Value| ["Craft", "Attached"].contains(&motion.to_string().as_str());
    !fields::get(body, "motion").is_some_and(is_passive)
        && ["gm", "mass"].iter().all(|field| fields::number(body, field) != Some(0.0))
}
