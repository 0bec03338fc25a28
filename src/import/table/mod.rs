//! A CSV table of bodies, as a spreadsheet saves it.

mod columns;
mod numbers;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use self::columns::{Column, Kind};
use self::numbers::Notation;
use self::rows::Sheet;
use super::delimited::Row;
use super::draft::{Draft, ImportResult, Source};
use crate::scenario::read::ORBIT_FIELDS;
use crate::scenario::{Record, Value};
use crate::text;
use crate::units::{Epoch, Quantity};

const MOTIONS: [&str; 6] = ["Massive", "Craft", "Rails", "Fixed", "Kinematic", "Attached"];
/// The names of a spreadsheet's last rows, which are no bodies.
const TOTALS: [&str; 5] = ["Total", "Totals", "Grand total", "Sum", "Average"];

pub(super) fn recognises(text: &str) -> bool {
    rows::find_header(text).is_some()
}

pub(super) fn add<'a>(sources: &[Source<'a>], draft: &mut Draft<'a>) -> ImportResult {
    sources.iter().try_for_each(|&source| add_table(source, draft))
}

fn add_table<'a>(source: Source<'a>, draft: &mut Draft<'a>) -> ImportResult {
    let sheet = Sheet::read(source, draft)?;
    let cells = || sheet.rows.iter().flat_map(|row| sheet.cells(row));
    let numeric = cells().filter(|(column, _)| column.is_numeric());
    let notation = Notation::of(sheet.delimiter, numeric.map(|(_, cell)| cell));
    let parents = cells().filter(|(column, _)| column.field == "parent");
    let parents: BTreeSet<_> = parents.map(|(_, name)| name).collect();
    let mut bodies = 0;
    for row in &sheet.rows {
        let error = |message: String| source.error(row.line, message);
        let (_, name) = (sheet.cells(row).find(|(column, _)| column.field == "name"))
            .ok_or_else(|| error("this row has no name".into()))?;
        let is_total = TOTALS.iter().any(|it| it.eq_ignore_ascii_case(name.trim_end_matches(':')));
        if (is_total || sheet.cells(row).count() == 1) && !parents.contains(name) {
            let (file, line, name) = (source.name, row.line, text::quoted(name));
            let cause = if is_total { "it sums up other rows" } else { "it has only a name" };
            draft.warn(format!("{file}:{line}: {name} is left out, as {cause}"));
            continue;
        }
        let values = values(&sheet, row, notation, source, draft).map_err(error)?;
        put(draft.add(name, source, row.line)?, values);
        bodies += 1;
    }
    if bodies == 0 {
        return Err(source.error(sheet.line, "there is no body below this header"));
    }
    let is_bare_mass = |(column, cell): (&Column, &str)| {
        column.field == "mass" && column.unit.is_empty() && !numbers::has_unit(cell)
    };
    if cells().any(is_bare_mass) {
        draft.warn(format!("{}: masses have no unit, and are read as kg", source.name));
    }
    Ok(())
}

/// Each cell of a row as a typed value, by its field.
fn values<'a>(
    sheet: &Sheet,
    row: &Row,
    notation: Notation,
    source: Source<'a>,
    draft: &mut Draft<'a>,
) -> Result<BTreeMap<&'static str, Value>, String> {
    let mut values = BTreeMap::new();
    for (column, cell) in sheet.cells(row) {
        let fault = |problem: String| format!("in the column {:?}, {problem}", column.heading);
        let value = match column.kind {
            Kind::Text if cell.contains('\n') => {
                return Err(fault("the cell runs over several lines; check its quotes".into()));
            }
            Kind::Text => Value::text(cell),
            Kind::Number(quantity) => {
                let value = numbers::read(cell, column, quantity, notation).map_err(fault)?;
                if quantity == Quantity::Angle { Value::Angle(value) } else { Value::Number(value) }
            }
            Kind::Motion => (MOTIONS.iter().find(|motion| motion.eq_ignore_ascii_case(cell)))
                .map(|&motion| Value::Ron(motion.into()))
                .ok_or_else(|| fault(format!("{cell:?} is not one of {}", MOTIONS.join(", "))))?,
            Kind::Date => {
                let full = format!("{cell} {}", column.unit);
                let (date, warning) =
                    Epoch::with_warning(full.trim()).map_err(|it| fault(it.to_string()))?;
                if let (Some(warning), None) = (warning, draft.epoch()) {
                    draft.warn(format!("{}:{}: {warning}", source.name, row.line));
                }
                match draft.offer_epoch(date, source, row.line) {
                    start if start == date => continue,
                    start => {
                        let advice = "all states must be at one epoch";
                        return Err(fault(format!("{date} is not the start, {start}; {advice}")));
                    }
                }
            }
        };
        values.insert(column.field, value);
    }
    Ok(values)
}

/// Gives a body the values of its row. Building the scenario checks that they go together.
fn put(body: &mut Record, mut values: BTreeMap<&str, Value>) {
    for field in ["mass", "gm", "motion", "radius", "parent", "j2", "rotation_period", "color"] {
        body.put(field, values.remove(field));
    }
    for (field, parts) in [("position", ["x", "y", "z"]), ("velocity", ["vx", "vy", "vz"])] {
        let is_given = parts.iter().any(|part| values.contains_key(part));
        let parts = parts.map(|part| values.remove(part).unwrap_or(Value::Number(0.0)));
        body.put_if(is_given, field, Value::Tuple(parts.into()));
    }
    let orbit: Vec<_> =
        ORBIT_FIELDS.iter().filter_map(|&it| Some((it, values.remove(it)?))).collect();
    // A central body's row is often filled with zeros.
    let is_zero = |it: &Value| matches!(it, Value::Number(n) | Value::Angle(n) if n.to_bits() == 0);
    body.put_if(!orbit.iter().all(|(_, value)| is_zero(value)), "orbit", Value::inline(orbit));
}
