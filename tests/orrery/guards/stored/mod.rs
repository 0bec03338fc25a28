//! The bytes and names of each format version, which every later release must keep.
//!
//! Nothing here depends on the engine's arithmetic, and a released fixture never changes. If a test
//! fails, see "Changing the format" in `docs/replay-format.md`.

mod edits;
mod extensions;
mod files;
mod layout;
mod type_paths;
mod values;
mod voyage;

use std::fs;

use bevy::math::DQuat;
use bevy_orrery::gravity::{
    Atmosphere, BodyMass, BodySpec, NamedForce, Oblateness, Placement, SwarmSpec,
};
use serde::de::DeserializeOwned;

use super::*;
use crate::replay::format::fixture;

fn id(number: u8) -> BodyId {
    postcard::from_bytes(&[number]).unwrap()
}

/// A value that no constructor gives, or gives only by way of arithmetic that may change.
fn parsed<T: DeserializeOwned>(text: &str) -> T {
    ron::from_str(text).unwrap()
}

/// The names of all variants of an enum, as serde has them.
fn variants<T: DeserializeOwned>() -> &'static [&'static str] {
    match ron::from_str::<T>("NoSuchVariant").map_err(|error| error.code) {
        Err(ron::Error::NoSuchEnumVariant { expected, .. }) => expected,
        _ => &[],
    }
}

fn text_of(name: &str) -> String {
    fs::read_to_string(fixture(name)).unwrap().replace("\r\n", "\n")
}

fn write_if_absent(name: &str, contents: impl AsRef<[u8]>) {
    if !fixture(name).exists() {
        fs::write(fixture(name), contents).unwrap();
    }
}
