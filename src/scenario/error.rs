//! What is wrong with a scenario, and where.

use core::{fmt, ops::Range};

use bevy::prelude::*;

use crate::text::{self, TextError, quoted};

/// Why a scenario could not be read or loaded.
///
/// It prints as `moon.orrery.ron:7:22: "Moon" has parent "Eart"; did you mean "Earth"?`. When
/// [`load_scenario`](super::ScenarioCommands::load_scenario) fails, it is logged and written as a
/// message, and the running world stays as it was.
#[derive(Message, Clone, PartialEq, Eq)]
pub struct ScenarioError {
    file: Option<String>,
    place: Option<(usize, usize)>,
    body: Option<String>,
    message: String,
}

impl ScenarioError {
    /// The name of the file, if it was given one.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line, counted from 1, if the fault is in a text.
    pub fn line(&self) -> Option<usize> {
        self.place.map(|(line, _)| line)
    }

    /// The column, counted in characters from 1, if the fault is in a text.
    pub fn column(&self) -> Option<usize> {
        self.place.map(|(_, column)| column)
    }

    /// The name of the body at fault, if there is one.
    pub fn body(&self) -> Option<&str> {
        self.body.as_deref()
    }

    pub(crate) fn new(message: impl ToString) -> Self {
        Self { file: None, place: None, body: None, message: message.to_string() }
    }

    /// An error at the place that follows the text `before`.
    pub(crate) fn after(before: &str, body: Option<String>, message: String) -> Self {
        Self { file: None, place: Some(text::place_after(before)), body, message }
    }

    pub(crate) fn of_text(error: TextError) -> Self {
        let place = match error {
            TextError::NotText { line, column } => Some((line, column)),
            TextError::TooLarge => None,
        };
        Self { place, ..Self::new(error) }
    }

    /// This error, moved to the start of a line of the file that its body was imported from.
    pub(crate) fn at_line(self, file: &str, line: usize) -> Self {
        Self { place: Some((line, 1)), ..self.in_file(file) }
    }

    /// This error with no line and column, for a scenario that was not read from a text.
    pub(crate) fn nowhere(self) -> Self {
        Self { place: None, ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.place) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some((line, column))) => write!(f, "line {line}, column {column}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// The same as `Display`, because `unwrap` and Bevy's error handler print this form.
impl fmt::Debug for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for ScenarioError {}

/// A fault in a text that is being read. Its line is worked out only if it is reported.
pub(crate) struct Fault<'a> {
    /// The slice of the text at fault.
    at: &'a str,
    body: Option<String>,
    /// A sentence without its subject, which is the body or the scenario: `has no name`.
    predicate: String,
}

impl<'a> Fault<'a> {
    pub fn new(at: &'a str, predicate: impl Into<String>) -> Self {
        Self { at, body: None, predicate: predicate.into() }
    }

    pub fn of_body(self, name: &str) -> Self {
        Self { body: Some(name.to_owned()), ..self }
    }

    /// The error for this fault, with its line and column in `text`.
    pub fn locate(self, text: &str) -> ScenarioError {
        let offset = span(self.at, text).start;
        let message = match &self.body {
            Some(name) => format!("{} {}", quoted(name), self.predicate),
            None => format!("the scenario {}", self.predicate),
        };
        ScenarioError::after(text.get(..offset).unwrap_or_default(), self.body, message)
    }
}

/// Where a slice of `text` lies in it.
pub(crate) fn span(slice: &str, text: &str) -> Range<usize> {
    let start = slice.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
    start..start.wrapping_add(slice.len())
}

/// Advice on an unknown word: the known word most like it, or else a list of the first few.
pub(crate) fn advice<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    const MOST_LISTED: usize = 24;
    /// Accepts one slip in three letters, and little that is unrelated.
    const LEAST_LIKENESS: f64 = 0.8;
    /// Comparing two words takes the product of their lengths.
    const LETTERS_COMPARED: usize = 64;

    let start = |word: &str| word.chars().take(LETTERS_COMPARED).collect::<String>().to_lowercase();
    let word = start(word);
    let nearest = (known.clone())
        .map(|name| (strsim::jaro_winkler(&word, &start(name)), name))
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    if let Some((LEAST_LIKENESS.., name)) = nearest {
        return format!("did you mean {}?", quoted(name));
    }
    let mut names: Vec<_> = known.take(MOST_LISTED + 1).map(text::escaped).collect();
    if let Some(last) = names.get_mut(MOST_LISTED) {
        *last = "…".into();
    }
    format!("the choices are {}", names.join(", "))
}
