//! What each kind of extension implements.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};

use crate::gravity::RunState;
use crate::replay::ReplayError;

/// One version of one kind of state, as rows of a key and a value.
pub trait Extension {
    /// The stored name, which never changes.
    const NAME: &str;
    /// A released version never changes. To store something else, add another `Extension` with the
    /// same name and the next version, and have the old one capture nothing.
    const VERSION: u32;
    /// The stored form of a row. Like the types of version 1, it holds no private live type.
    type Value: Serialize + DeserializeOwned;

    /// The rows for all that differs from what version 1 restores. With none, nothing is written.
    /// The key is the number of a body or a swarm, or 0 for a setting of the whole world.
    fn capture(run: &RunState) -> BTreeMap<u64, Self::Value>;

    /// Puts a row into a run that has all of version 1. The key and the value come from a file.
    fn restore(run: &mut RunState, key: u64, value: Self::Value) -> Result<(), ReplayError>;
}
