//! Names as the command prints them: in quotes, in a list, and in a cell of CSV.

#[path = "../../text/quote.rs"]
mod quote;

use std::borrow::Cow;

pub use quote::quoted;

/// Longer lists are cut to this many names.
const MOST_NAMES: usize = 20;

/// The number of names, and the first of them.
pub fn list(names: impl ExactSizeIterator<Item = String>) -> String {
    let count = names.len();
    let shown = names.take(MOST_NAMES).collect::<Vec<_>>().join(", ");
    match count {
        0 => "0".into(),
        1..=MOST_NAMES => format!("{count} ({shown})"),
        _ => format!("{count} ({shown}, ...)"),
    }
}

/// A name as a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula, and quotes
/// mark it as text where it could pass for a number, a date or a truth value.
pub fn cell(name: &str) -> Cow<'_, str> {
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_value = name.parse::<f64>().is_ok()
        || ["true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word))
        || (name.starts_with(|c: char| c.is_ascii_digit()) && !name.contains(char::is_alphabetic));
    let text = if is_formula { Cow::Owned(format!("'{name}")) } else { Cow::Borrowed(name) };
    if is_value || text.contains([',', ';', '"', '\t', '\r', '\n']) || text.trim() != text {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text
    }
}
