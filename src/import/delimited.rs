//! The header and the rows of a CSV file, with any delimiter and below any title.

use csv::{ReaderBuilder, StringRecord, Trim};

use super::draft::{ImportResult, Source};
use crate::scenario::read::limits::MOST_ITEMS;

/// The header is looked for in this many lines that are not blank, and in this many bytes of each.
const LINES_SEARCHED: usize = 100;
const HEADER_BYTES: usize = 4096;
/// As many columns as a spreadsheet can have.
const MOST_COLUMNS: usize = 16_384;

pub(super) struct Row {
    pub line: usize,
    pub cells: StringRecord,
}

impl Row {
    fn is_comment(&self) -> bool {
        self.cells.get(0).is_some_and(|cell| cell == "#" || cell.starts_with("# "))
    }
}

/// Where a header starts, and its delimiter.
pub(super) struct Start {
    pub offset: usize,
    pub line: usize,
    pub delimiter: u8,
}

pub(super) fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    (ReaderBuilder::new().has_headers(false).flexible(true).trim(Trim::All))
        .delimiter(delimiter)
        .from_reader(text.as_bytes())
}

/// The first line whose cells get the highest score, if that is above zero.
pub(super) fn find_header(text: &str, score: impl Fn(&StringRecord) -> usize) -> Option<Start> {
    let lines = (1..).zip(text.split_inclusive('\n')).scan(0, |offset, (number, line)| {
        *offset += line.len();
        Some((*offset - line.len(), number, line))
    });
    let (mut best, mut most) = (None, 0);
    for (offset, line, _) in lines.filter(|it| !it.2.trim().is_empty()).take(LINES_SEARCHED) {
        let rest = &text[offset..text.floor_char_boundary(offset + HEADER_BYTES)];
        for delimiter in *b",;\t|" {
            let Some(Ok(cells)) = reader(rest, delimiter).records().next() else { continue };
            let score = score(&cells);
            if score > most {
                (best, most) = (Some(Start { offset, line, delimiter }), score);
            }
        }
    }
    best
}

/// The header, and the rows after it but for blank ones, comments and repeats of the header.
pub(super) fn records(source: Source, start: &Start) -> ImportResult<Vec<Row>> {
    let text = &source.text[start.offset..];
    let (mut reader, mut rows) = (reader(text, start.delimiter), Vec::new());
    loop {
        let (before, mut cells) = (reader.position().clone(), StringRecord::new());
        let line = start.line + before.line() as usize - 1;
        if !reader.read_record(&mut cells).map_err(|error| source.error(line, error))? {
            break;
        }
        let raw = text.get(before.byte() as usize..reader.position().byte() as usize);
        let raw = raw.unwrap_or_default();
        // The `csv` reader skips blank lines, but gives the row the position of the first of them.
        let line = line + raw.len() - raw.trim_start_matches('\n').len();
        if raw.trim().contains('\n') && raw.matches('"').count() % 2 == 1 {
            return Err(source.error(line, "a quote opens in this row and is never closed"));
        }
        if cells.len() > MOST_COLUMNS {
            return Err(source.over_limit(line, MOST_COLUMNS, "columns"));
        }
        if cells.iter().all(str::is_empty) {
            continue;
        }
        if rows.len() > MOST_ITEMS {
            return Err(source.over_limit(line, MOST_ITEMS, "rows"));
        }
        rows.push(Row { line, cells });
    }
    let mut rows = rows.into_iter();
    let Some(header) = rows.next() else { return Ok(Vec::new()) };
    let headings = header.cells.clone();
    let below = rows.filter(|row| !row.is_comment() && row.cells != headings);
    Ok([header].into_iter().chain(below).collect())
}
