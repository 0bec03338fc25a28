//! Files of two-line element sets, each of which may have its name on a line above.

use super::satellite::{Found, Satellite};
use crate::import::draft::{Draft, ImportResult, Source};
use crate::orbit::{ElementSet, ElementSetError};
use crate::scenario::read::limits::MOST_ITEMS;

/// A line of a set has over 40 digits. One with half as many is no name or title, however damaged.
const MANY_DIGITS: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    First,
    Second,
    /// Figures that are neither line.
    Garbled,
    Text,
}

#[derive(Clone, Copy)]
struct Line<'t> {
    number: usize,
    kind: Kind,
    text: &'t str,
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn kind(text: &str) -> Kind {
    let (mut words, is_full) = (text.split_whitespace(), digits(text) >= MANY_DIGITS);
    // A line that was cut short is known by its catalogue number.
    match (words.next(), is_full || words.next().is_some_and(|word| digits(word) >= 4)) {
        (Some("1"), true) => Kind::First,
        (Some("2"), true) => Kind::Second,
        _ if is_full => Kind::Garbled,
        _ => Kind::Text,
    }
}

/// All but blank lines and comments, without the quotes and empty cells that a spreadsheet adds.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    (1..).zip(text.lines()).filter_map(|(number, line)| {
        let line = line.trim_matches(|c: char| c.is_whitespace() || ",;\u{feff}".contains(c));
        let unquoted = line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let text = unquoted.unwrap_or(line).trim();
        let is_wanted = !text.is_empty() && !text.starts_with('#');
        is_wanted.then(|| Line { number, kind: kind(text), text })
    })
}

pub(super) fn recognises(text: &str) -> bool {
    lines(text)
        .any(|it| matches!(it.kind, Kind::First | Kind::Second) && digits(it.text) >= MANY_DIGITS)
}

pub(super) fn read<'a>(source: Source<'a>, draft: &mut Draft) -> ImportResult<Vec<Found<'a>>> {
    let (mut lines, mut found) = (lines(source.text).peekable(), Vec::new());
    let (mut name, mut may_be_title, mut first_stray) = (None::<Line>, None, None);
    let mut warn = |line: Line, what: &str| {
        draft.warn(format!("{}:{}: this line is {what}", source.name, line.number));
    };
    while let Some(line) = lines.next() {
        if found.len() > MOST_ITEMS {
            return Err(source.over_limit(line.number, MOST_ITEMS, "element sets"));
        }
        let (at, set) = match line.kind {
            Kind::Text if lines.peek().is_some_and(|next| next.kind != Kind::Text) => {
                name = Some(line);
                continue;
            }
            Kind::Text if found.is_empty() => continue,
            Kind::Text => {
                first_stray.get_or_insert(line);
                continue;
            }
            Kind::First if let Some(second) = lines.next_if(|it| it.kind == Kind::Second) => {
                if let Some(name) = name.filter(|_| found.is_empty()) {
                    let stands_apart = line.number - name.number > second.number - line.number;
                    may_be_title = Some((name, stands_apart));
                }
                match ElementSet::numbered(line.text, second.text) {
                    Err(error @ ElementSetError::BadLine { line: 2, .. }) => {
                        (second, Err(error.to_string()))
                    }
                    read => (line, read.map_err(|error| error.to_string())),
                }
            }
            Kind::First => (line, Err("this line 1 has no line 2 below it".into())),
            Kind::Second => (line, Err("this line 2 has no line 1 above it".into())),
            Kind::Garbled => {
                lines.next_if(|it| it.kind == Kind::Second);
                (line, Err("this line starts with neither \"1 \" nor \"2 \"".into()))
            }
        };
        // Space-Track numbers the line of the name 0.
        let name = name.take().map_or("", |it| it.text.strip_prefix("0 ").unwrap_or(it.text));
        let number = set.as_ref().map(|(_, number)| number.to_string()).unwrap_or_default();
        let satellite = Satellite { source, line: at.number, name: name.trim().into(), number };
        found.push((satellite, set.map(|(set, _)| set)));
    }
    if let (Some((title, stands_apart)), [(first, _), others @ ..]) = (may_be_title, &mut found[..])
        && (stands_apart || others.len() > 1)
        && others.iter().all(|(other, _)| other.name.is_empty())
    {
        first.name.clear();
        warn(title, "taken for a title, and not for the name of the first satellite");
    }
    if let Some(line) = first_stray {
        warn(line, "left out, as is any other text with no element set below it");
    }
    Ok(found)
}
