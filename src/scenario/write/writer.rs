//! Values as RON in the file's units, and the list of what could not be written.

use std::collections::BTreeMap;

use bevy::math::DVec3;

use crate::{scenario::ScenarioError, units::Units};

/// A caveat names this many bodies, and counts the rest.
const MOST_NAMED: usize = 3;
const INDENT: &str = "    ";

pub(super) struct Pen {
    from: Units,
    to: Units,
    /// For each caveat, the first names that it concerns and the count of all.
    caveats: BTreeMap<&'static str, (Vec<String>, usize)>,
}

impl Pen {
    pub fn new(from: Units, to: Units) -> Result<Self, ScenarioError> {
        if from.metres().is_some() != to.metres().is_some() {
            let cause = "dimensionless units have no size";
            return Err(ScenarioError::new(format!(
                "{from:?} cannot be written as {to:?}: {cause}"
            )));
        }
        Ok(Self { from, to, caveats: BTreeMap::new() })
    }

    pub fn units(&self) -> Units {
        self.to
    }

    pub fn converts(&self) -> bool {
        self.from != self.to
    }

    /// A value whose unit has a length to this power in it.
    pub fn with_lengths(&self, value: f64, power: i8) -> String {
        let sizes = self.from.metres().zip(self.to.metres()).filter(|_| self.converts());
        let (from, to) = sizes.unwrap_or((1.0, 1.0));
        let (above, below) = if power < 0 { (to, from) } else { (from, to) };
        number((0..power.abs()).fold(value, |value, _| value * above / below))
    }

    /// A length, or a speed or a force, which convert as one does.
    pub fn length(&self, value: f64) -> String {
        self.with_lengths(value, 1)
    }

    /// A position or a velocity.
    pub fn vector(&self, vector: DVec3) -> String {
        format!("({})", vector.to_array().map(|part| self.length(part)).join(", "))
    }

    /// Notes what became of something that the format cannot hold, for a body or for the world.
    pub fn caveat(&mut self, name: Option<&str>, what: &'static str) {
        let (names, count) = self.caveats.entry(what).or_default();
        if let Some(name) = name.map(quoted).filter(|name| !names.contains(name)) {
            names.extend((*count < MOST_NAMED).then_some(name));
            *count += 1;
        }
    }

    pub fn caveats(&self) -> Vec<String> {
        let line = |(what, (names, count)): (&&str, &(Vec<String>, usize))| match *count {
            0 => format!("The world: {what}."),
            1..=MOST_NAMED => format!("{}: {what}.", names.join(", ")),
            _ => format!("{} and {} more: {what}.", names.join(", "), count - MOST_NAMED),
        };
        self.caveats.iter().map(line).collect()
    }
}

/// The fewest digits that read back as the same `f64`.
pub(in crate::scenario) fn number(value: f64) -> String {
    format!("{value:?}")
}

/// A vector with no unit.
pub(in crate::scenario) fn direction(vector: DVec3) -> String {
    format!("({})", vector.to_array().map(number).join(", "))
}

/// Radians, as degrees if a short number of them reads back the same.
pub(in crate::scenario) fn angle(radians: f64) -> String {
    let degrees = (radians.to_degrees() * 1e9).round() / 1e9;
    if degrees.to_radians() == radians { number(degrees) } else { format!("\"{radians:?} rad\"") }
}

/// An sRGB colour, in hexadecimal if that reads back the same.
pub(super) fn color(srgb: [f32; 3]) -> String {
    let srgb = srgb.map(|part| if part > 0.0 { part.min(1.0) } else { 0.0 });
    let bytes @ [red, green, blue] = srgb.map(|part| (part * 255.0).round() as u8);
    if bytes.map(|byte| (f64::from(byte) / 255.0) as f32) == srgb {
        format!("\"#{red:02x}{green:02x}{blue:02x}\"")
    } else {
        format!("({:?}, {:?}, {:?})", srgb[0], srgb[1], srgb[2])
    }
}

pub(in crate::scenario) fn quoted(text: &str) -> String {
    ron::to_string(text).unwrap_or_default()
}

/// The fields between a pair of brackets.
#[derive(Default)]
pub(in crate::scenario) struct Record(Vec<String>);

impl Record {
    pub fn put(&mut self, field: &str, value: impl AsRef<str>) {
        self.0.push(format!("{field}: {}", value.as_ref()));
    }

    pub fn put_if<T: AsRef<str>>(&mut self, wanted: bool, field: &str, value: impl FnOnce() -> T) {
        if wanted {
            self.put(field, value());
        }
    }

    /// With a line for each field, and the closing bracket at this depth.
    pub fn block(self, depth: usize) -> String {
        lines('(', self.0, depth, ')')
    }
}

/// With a line for each item, and the closing bracket at this depth.
pub(in crate::scenario) fn list(items: impl IntoIterator<Item = String>, depth: usize) -> String {
    lines('[', items, depth, ']')
}

fn lines(open: char, items: impl IntoIterator<Item = String>, depth: usize, close: char) -> String {
    let (mut text, margin) = (format!("{open}\n"), INDENT.repeat(depth));
    for item in items {
        text.extend([&margin, INDENT, &item, ",\n"]);
    }
    text + &format!("{margin}{close}")
}
