//! Numbers as a spreadsheet shows them, with either decimal mark and with grouped digits.

use super::columns::Column;
use crate::units::{Quantity, Units};

/// Marks that only ever group digits.
const GROUPING: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// What the numbers of a table show of a point, and of a comma.
#[derive(Clone, Copy, Default)]
pub(super) struct Notation([Use; 2]);

#[derive(Clone, Copy, Default)]
struct Use {
    decimal: bool,
    grouping: bool,
}

/// What a number shows of the decimal mark.
enum Evidence {
    Nothing,
    Mark(char),
    /// As in `1,500`.
    Ambiguous,
}

impl Notation {
    pub fn of<'c>(delimiter: u8, cells: impl Iterator<Item = &'c str>) -> Self {
        let (mut uses, mut any_comma) = ([Use::default(); 2], false);
        for parts @ [_, digits, _] in cells.map(split) {
            any_comma |= digits.contains(',');
            if let Evidence::Mark(mark) = evidence(parts) {
                let (own, other) = if mark == '.' { (0, 1) } else { (1, 0) };
                uses[own].decimal |= digits.contains(mark);
                uses[other].grouping |= digits.contains(['.', ','][other]);
            }
        }
        // Semicolons are the delimiter of countries that group digits with points.
        let is_english = if delimiter == b',' { !uses[1].decimal } else { !any_comma };
        uses[0].decimal |= is_english && delimiter != b';';
        Self(uses)
    }

    /// The decimal mark of an ambiguous number, if the table uses its mark in one way only.
    fn decimal_mark(self, digits: &str) -> Option<char> {
        let (own, other) = if digits.contains('.') { (0, 1) } else { (1, 0) };
        let Use { decimal, grouping } = self.0[own];
        (decimal != grouping).then_some(['.', ','][if decimal { own } else { other }])
    }
}

/// A cell's sign, its digits with their marks, and its exponent and unit.
fn split(cell: &str) -> [&str; 3] {
    let unsigned = cell.trim_start_matches(['+', '-', '−']);
    let in_digits = |c: char| c.is_ascii_digit() || ".,".contains(c) || GROUPING.contains(&c);
    let end = unsigned.find(|c| !in_digits(c)).unwrap_or(unsigned.len());
    let digits = unsigned[..end].trim_end();
    [&cell[..cell.len() - unsigned.len()], digits, &unsigned[digits.len()..]]
}

/// The exponent that a text starts with, as `e24` or `× 10^24`, and the rest.
fn exponent(text: &str) -> Option<(i32, &str)> {
    let typed =
        || text.trim_start().strip_prefix(['x', '×', '*'])?.trim_start().strip_prefix("10^");
    let number = text.strip_prefix(['e', 'E']).or_else(typed)?;
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
    Some((number[..number.len() - rest.len()].parse().ok()?, rest))
}

pub(super) fn has_unit(cell: &str) -> bool {
    let [_, _, rest] = split(cell);
    !exponent(rest).map_or(rest, |(_, unit)| unit).is_empty()
}

fn evidence([_, digits, rest]: [&str; 3]) -> Evidence {
    let Some(at) = digits.rfind(['.', ',']) else { return Evidence::Nothing };
    let (whole, decimals) = (&digits[..at], &digits[at + 1..]);
    let (mark, other) = if digits[at..].starts_with('.') { ('.', ',') } else { (',', '.') };
    let could_group = decimals.len() == 3
        && (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && exponent(rest).is_none();
    match () {
        _ if whole.contains(mark) => Evidence::Mark(other),
        _ if could_group => Evidence::Ambiguous,
        _ => Evidence::Mark(mark),
    }
}

/// The digits with a decimal point and no grouping, if the groups are of three.
fn plain(digits: &str, mark: char) -> Option<String> {
    let (whole, decimals) = digits.split_once(mark).unwrap_or((digits, ""));
    let groups: Vec<_> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let grouped = (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|it| it.len() == 3);
    let sound = (groups.len() == 1 || grouped) && decimals.bytes().all(|it| it.is_ascii_digit());
    (sound && digits.len() > usize::from(digits.contains(mark)))
        .then(|| format!("0{}.{decimals}0", groups.concat()))
}

/// A cell's value in km, kg, seconds or radians. Its own unit goes before that of its column.
pub(super) fn read(
    cell: &str,
    column: &Column,
    quantity: Quantity,
    notation: Notation,
) -> Result<f64, String> {
    let parts @ [sign, digits, rest] = split(cell);
    let mark = match (evidence(parts), notation.decimal_mark(digits)) {
        (Evidence::Nothing, _) => '.',
        (Evidence::Mark(mark), _) => mark,
        // A cell with a unit is text, which the spreadsheet did not write in its own notation.
        (Evidence::Ambiguous, Some(mark)) if !has_unit(cell) => mark,
        (Evidence::Ambiguous, Some('.')) if digits.contains('.') => '.',
        (Evidence::Ambiguous, _) => {
            let whole = digits.replace(['.', ','], "");
            let advice = format!("write {sign}{whole}, or {sign}{digits}0 for the fraction");
            return Err(format!("{cell:?} is ambiguous; {advice}"));
        }
    };
    let digits = plain(digits, mark).ok_or_else(|| format!("{cell:?} is not a number"))?;
    let (power, unit) = exponent(rest).unwrap_or((0, rest));
    let (power, unit) = match unit.trim() {
        "" => (power.saturating_add(column.power.into()), column.unit.as_str()),
        own => (power, own),
    };
    let value = (quantity.parse(&format!("{sign}{digits}e{power} {unit}"), Units::Km))
        .map_err(|error| format!("{cell:?} {}", error.problem()))?;
    // One example alone would be taken for the answer, and JPL's tables of small bodies are in au.
    let [one, other] = match quantity {
        Quantity::Length if column.field == "radius" => ["km", "m"],
        Quantity::Length => ["km", "au"],
        Quantity::Speed => ["km/s", "au/d"],
        Quantity::Gm => ["km^3/s^2", "m^3/s^2"],
        Quantity::Time => ["h", "d"],
        _ => return Ok(value),
    };
    if unit.is_empty() && value != 0.0 {
        let heading = &column.heading;
        let examples = format!("\"{heading} ({one})\" or \"{heading} ({other})\"");
        return Err(format!("{cell:?} has no unit; head it as in {examples}, whichever it is in"));
    }
    Ok(value)
}
