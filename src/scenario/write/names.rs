//! A name of its own for each body, since a file refers to bodies by name.

use std::collections::{BTreeMap, BTreeSet};

use super::pen::Pen;
use crate::engine::{BodyId, State};

pub(super) struct Names(BTreeMap<BodyId, String>);

impl Names {
    /// The first body with a name keeps it. Others get the lowest number that makes theirs new.
    pub fn new(state: &State, pen: &mut Pen) -> Self {
        let given: BTreeSet<&str> =
            state.bodies.iter().map(|body| &*body.properties.name).collect();
        let mut counts = BTreeMap::<&str, u64>::new();
        let mut kept = BTreeSet::new();
        let names = state.bodies.iter().map(|body| {
            let (id, name) = (body.properties.id, &*body.properties.name);
            let unnamed = name.trim().is_empty();
            if !unnamed && kept.insert(name) {
                return (id, name.to_owned());
            }
            let stem = if unnamed { "Body" } else { name };
            let count = counts.entry(stem).or_insert(u64::from(!unnamed));
            let name = loop {
                *count += 1;
                let name = format!("{stem} {count}");
                if !given.contains(name.as_str()) {
                    break name;
                }
            };
            pen.caveat(Some(&name), "the name is new, in place of none or of one that was taken");
            (id, name)
        });
        Self(names.collect())
    }

    /// The name of a body, if it still exists.
    pub fn get(&self, id: BodyId) -> Option<&str> {
        self.0.get(&id).map(String::as_str)
    }
}
