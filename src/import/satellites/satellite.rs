//! What the readers of element sets find.

use crate::{import::draft::Source, orbit::ElementSet, text::quoted};

/// A satellite as a file gives it.
pub(super) struct Satellite<'a> {
    pub source: Source<'a>,
    pub line: usize,
    /// Empty if it has none.
    pub name: String,
    /// Its catalogue number, or else its international designator, or else nothing.
    pub number: String,
}

/// A satellite with its element set, or with what is wrong with that.
pub(super) type Found<'a> = (Satellite<'a>, Result<ElementSet, String>);

impl Satellite<'_> {
    pub fn name(&self) -> &str {
        if self.name.is_empty() { &self.number } else { &self.name }
    }

    pub fn label(&self) -> String {
        if self.name().is_empty() { "a satellite".into() } else { quoted(self.name()) }
    }

    pub fn warning(&self, predicate: &str) -> String {
        format!("{}:{}: {} {predicate}", self.source.name, self.line, self.label())
    }
}
