//! The constants of the Sun, the planets and the Moon, for files that do not give them.

use crate::scenario::{SOLAR_SYSTEM, read::Fields};

/// The fields of a body of the built-in `solar_system`, which is in km.
pub(super) fn body(name: &str) -> Option<Fields<'static>> {
    let bodies = Fields::of_file(SOLAR_SYSTEM).ok()?.list("bodies").ok()?;
    let mut bodies = bodies.into_iter().filter_map(|body| body.fields().ok());
    bodies.find(|body| body.at("name").string().is_ok_and(|own| own == name))
}
