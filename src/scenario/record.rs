//! The fields of a scenario as typed values, and the RON that they print as.
//!
//! The writer and the importers fill [`Record`]s. The reader builds a scenario from a record as it
//! does from a file, with the same checks. A record and its text give the same bits.

use core::fmt;

use bevy::math::DVec3;

use crate::units::Epoch;

const INDENT: &str = "    ";

#[derive(Clone, Debug)]
pub(crate) enum Value {
    /// A bare number: in the scenario's units, or in degrees if its field is an angle.
    Number(f64),
    /// In radians.
    Angle(f64),
    Date(Epoch),
    Text(String),
    Tuple(Vec<Value>),
    /// Printed with a line for each item.
    List(Vec<Value>),
    /// Printed on one line.
    Inline(Record),
    /// Printed with a line for each field.
    Block(Record),
    /// A name and the brackets that follow it, as in `PerOrbit(60.0)`.
    Variant(&'static str, Box<Value>),
    /// A bare word such as `Km`, or any other RON that is to be printed as it stands.
    Ron(String),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    /// A flag, or a variant whose name in a file is its name in Rust.
    pub fn word(word: impl fmt::Debug) -> Self {
        Self::Ron(format!("{word:?}"))
    }

    pub fn vector(vector: DVec3) -> Self {
        Self::Tuple(vector.to_array().map(Self::Number).into())
    }

    pub fn inline(fields: impl IntoIterator<Item = (&'static str, Self)>) -> Self {
        Self::Inline(Record(fields.into_iter().collect()))
    }

    /// The RON of a value that starts on a line which is indented `depth` times.
    fn ron(&self, depth: usize) -> String {
        let item = |value: &Self| value.ron(depth + 1);
        let field = |(name, value): &(&str, Self)| format!("{name}: {}", item(value));
        let one_line = |items: Vec<String>| format!("({})", items.join(", "));
        match self {
            // `Debug` gives the fewest digits that read back as the same `f64`.
            Self::Number(number) => format!("{number:?}"),
            Self::Angle(radians) => match (radians.to_degrees() * 1e9).round() / 1e9 {
                degrees if degrees.to_radians() == *radians => format!("{degrees:?}"),
                _ => format!("\"{radians:?} rad\""),
            },
            Self::Date(date) => format!("\"{date}\""),
            Self::Text(text) => ron::to_string(text).unwrap_or_default(),
            Self::Tuple(items) => one_line(items.iter().map(item).collect()),
            Self::List(items) => format!("[{}]", lines(items.iter().map(item), depth)),
            Self::Inline(record) => one_line(record.0.iter().map(field).collect()),
            Self::Block(record) => format!("({})", lines(record.0.iter().map(field), depth)),
            Self::Variant(name, brackets) => format!("{name}{}", brackets.ron(depth)),
            Self::Ron(text) => text.clone(),
        }
    }

    /// The text of a file that holds this value, below a line for each comment.
    pub fn file_text(&self, comments: &[String]) -> String {
        let comments: String = comments.iter().map(|comment| format!("// {comment}\n")).collect();
        format!("{comments}{self}\n")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.ron(0))
    }
}

fn lines(items: impl Iterator<Item = String>, depth: usize) -> String {
    let margin = INDENT.repeat(depth);
    let items: String = items.map(|item| format!("{margin}{INDENT}{item},\n")).collect();
    format!("\n{items}{margin}")
}

/// The fields between a pair of brackets, in the order in which they are printed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Record(pub Vec<(&'static str, Value)>);

impl Record {
    /// Adds a field, unless its value is `None`.
    pub fn put(&mut self, field: &'static str, value: impl Into<Option<Value>>) {
        self.0.extend(value.into().map(|value| (field, value)));
    }

    pub fn put_if(&mut self, wanted: bool, field: &'static str, value: Value) {
        self.put(field, wanted.then_some(value));
    }
}
