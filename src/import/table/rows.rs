//! Finding the header of a table, and the rows below it.

use super::columns::{self, Column};
use crate::import::delimited::{self, Row, Start};
use crate::import::draft::{Draft, ImportResult, Source};

/// What people write for "no value".
const BLANKS: [&str; 7] = ["", "-", "–", "—", "n/a", "N/A", "NA"];

pub(super) struct Sheet {
    /// The line of the header.
    pub line: usize,
    pub delimiter: u8,
    columns: Vec<Option<Column>>,
    pub rows: Vec<Row>,
}

/// The first line with the most known headings. It must have `name` and at least one other.
pub(super) fn find_header(text: &str) -> Option<Start> {
    delimited::find_header(text, |cells| {
        let known: Vec<_> = cells.iter().filter_map(Column::new).collect();
        if known.iter().any(|column| column.field == "name") { known.len() - 1 } else { 0 }
    })
}

impl Sheet {
    pub fn read(source: Source, draft: &mut Draft) -> ImportResult<Self> {
        let missing = || source.error(1, "there is no header with a `name` column");
        let start = find_header(source.text).ok_or_else(missing)?;
        let mut rows = delimited::records(source, &start)?.into_iter();
        let header = rows.next().ok_or_else(missing)?;
        let (file, width) = (source.name, header.cells.len());
        if has_data(&source.text[..start.offset], start.delimiter, width) {
            let line = start.line;
            draft
                .warn(format!("{file}:{line}: this is the header; the rows above it are left out"));
        }
        let mut sheet = Self {
            line: start.line,
            delimiter: start.delimiter,
            columns: headings(source, &header, draft)?,
            rows: Vec::new(),
        };
        for row in rows {
            if sheet.take_units(&row) {
                continue;
            }
            let is_unheaded = |(at, cell): &(usize, &str)| {
                // A first column with no heading holds the numbers of the rows.
                *at > 0 && !cell.is_empty() && header.cells.get(*at).is_none_or(str::is_empty)
            };
            if let Some((_, cell)) = row.cells.iter().enumerate().find(is_unheaded) {
                let advice = "name its column or, if a cell holds the delimiter, put it in quotes";
                return Err(source.error(row.line, format!("{cell:?} has no heading; {advice}")));
            }
            if sheet.cells(&row).next().is_some() {
                sheet.rows.push(row);
            }
        }
        sheet.check_widths(source, width, draft);
        Ok(sheet)
    }

    /// Warns of the first row that ends early, and of the first whose cells may have been shifted.
    fn check_widths(&self, source: Source, header: usize, draft: &mut Draft) {
        let needed = self.columns.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let file = source.name;
        if let Some(Row { line, .. }) = self.rows.iter().find(|row| row.cells.len() < needed) {
            draft.warn(format!("{file}:{line}: rows that end early are read as blank from there"));
        }
        // A delimiter at the end of every row shifts nothing.
        let usual = self.rows.iter().map(|row| row.cells.len()).min().unwrap_or(0).max(header);
        if let Some(Row { line, .. }) = self.rows.iter().find(|row| row.cells.len() > usual) {
            let advice = "if one holds the delimiter, put it in quotes";
            draft.warn(format!("{file}:{line}: this row has more cells than the header; {advice}"));
        }
    }

    /// The cells of a row that hold a value for a known column.
    pub fn cells<'s>(&'s self, row: &'s Row) -> impl Iterator<Item = (&'s Column, &'s str)> {
        let cells = self.columns.iter().zip(&row.cells).filter(|(_, cell)| !BLANKS.contains(cell));
        cells.filter_map(|(column, cell)| Some((column.as_ref()?, cell)))
    }

    /// Takes a row just below the header as the columns' units, if its numeric cells all hold units.
    fn take_units(&mut self, row: &Row) -> bool {
        let with_unit = |column: &Column, unit| Some(Column::new(column.field)?.with_unit(unit));
        let is_unit = |(column, cell): (&Column, _)| {
            let agrees = |own: &Column| {
                column.unit.is_empty()
                    || (own.unit.eq_ignore_ascii_case(&column.unit) && own.power == column.power)
            };
            with_unit(column, cell).is_some_and(|it| it.has_known_unit() && agrees(&it))
        };
        let numeric = || self.cells(row).filter(|it| it.0.is_numeric());
        let is_body = |(column, cell): (&Column, &str)| {
            column.field == "name" && !cell.to_lowercase().contains("unit")
        };
        let has_units = || numeric().next().is_some() && numeric().all(is_unit);
        if !self.rows.is_empty() || self.cells(row).any(is_body) || !has_units() {
            return false;
        }
        for (slot, unit) in self.columns.iter_mut().zip(&row.cells) {
            if !BLANKS.contains(&unit) && slot.as_ref().is_some_and(Column::is_numeric) {
                *slot = slot.take().map(|column| column.with_unit(unit));
            }
        }
        true
    }
}

/// Whether the lines above a header of this width look like rows of a table, and not like a title.
fn has_data(title: &str, delimiter: u8, width: usize) -> bool {
    delimited::reader(title, delimiter).records().flatten().any(|cells| {
        let is_number = |cell: &str| cell.replace(',', ".").parse::<f64>().is_ok();
        let numbers = cells.iter().skip(1).filter(|cell| is_number(cell)).count();
        numbers >= if cells.len() == width { 1 } else { 2 }
    })
}

fn headings(source: Source, header: &Row, draft: &mut Draft) -> ImportResult<Vec<Option<Column>>> {
    let mut columns: Vec<Option<Column>> = Vec::new();
    for heading in &header.cells {
        let column = Column::new(heading);
        if let Some(Column { field, .. }) = column {
            if let Some(other) = columns.iter().flatten().find(|other| other.field == field) {
                let both = format!("{:?} and {heading:?}", other.heading);
                let message = format!("the columns {both} both give the {field}; rename one");
                return Err(source.error(header.line, message));
            }
        } else if !heading.is_empty() {
            let (file, advice) = (source.name, columns::advice_on(heading));
            draft.warn(format!("{file}: the column {heading:?} is left out; {advice}"));
        }
        columns.push(column);
    }
    Ok(columns)
}
