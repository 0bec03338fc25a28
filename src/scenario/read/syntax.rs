//! What to say of a text that `ron` refuses.

use serde::Deserialize;

use crate::{scenario::error::ScenarioError, text::quoted};

pub(super) fn syntax_error(text: &str, error: &ron::error::SpannedError) -> ScenarioError {
    let ron::error::Position { line, col } = error.span.end;
    let line_start: usize =
        text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let column = text[line_start..].char_indices().nth(col.saturating_sub(1));
    let before = &text[..column.map_or(text.len(), |(offset, _)| line_start + offset)];
    let body = last_body_name(before);
    let near = body.as_ref().map_or(String::new(), |name| format!(" in or after {}", quoted(name)));
    let cause = match &error.code {
        ron::Error::SuggestRawIdentifier(word) => format!("{word} is not the name of a field"),
        ron::Error::InvalidValueForType { .. } => "a scenario has the form (bodies: […])".into(),
        ron::Error::Message(limit) => return ScenarioError::after(before, body, limit.clone()),
        ron::Error::ExceededRecursionLimit => "brackets are nested too deep".into(),
        other => other.to_string(),
    };
    let in_number = before.trim_end_matches([' ', ',']).ends_with(|c: char| c.is_ascii_digit());
    let hint = match text[before.len()..].trim_start_matches([' ', '\t']).chars().next() {
        Some('“' | '”' | '„' | '‘' | '’' | '«') => {
            "; write a text in plain \"double quotes\""
        }
        Some('\u{a0}' | '\u{202f}' | '\u{3000}' | '\u{200b}' | '\u{feff}') => {
            "; the space here is a special one, so type it again"
        }
        Some('−' | '–') => "; write a minus sign as -",
        _ if in_number => "; write a number as 1500.5, or as \"1500.5 km\"",
        _ => "",
    };
    ScenarioError::after(before, body, format!("syntax error{near}: {cause}{hint}"))
}

/// The last name in the list of bodies, in a text that cannot be parsed.
fn last_body_name(text: &str) -> Option<String> {
    let (_, bodies) = text.split_once("bodies:")?;
    let (_, value) = bodies.rsplit_once("name:")?;
    String::deserialize(&mut ron::Deserializer::from_str(value).ok()?).ok()
}
