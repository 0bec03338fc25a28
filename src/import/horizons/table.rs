//! Finding the tables in a file, which may hold several replies of Horizons.

use super::header::{Fault, Header, Line, Object};
use super::physical::Physical;
use super::records::{self, SAME_TIME, Sample};
use crate::{import::draft::Source, orbit::StateVector, text, units::Epoch};

/// Blank lines do not count. Real tables reach the limit on the size of a file first.
const MOST_LINES: usize = 5_000_000;
const NO_TABLE: &str = "this reply of Horizons has no table between $$SOE and $$EOE; ask for a \
                        Vector Table (MAKE_EPHEM=YES, EPHEM_TYPE=VECTORS), and save all of it";

/// The states of a target relative to a centre, in km, km/s and ecliptic axes.
pub(super) struct Table<'a> {
    pub source: Source<'a>,
    pub line: usize,
    pub target: Object,
    pub centre: Object,
    pub centre_radius: Option<f64>,
    pub physical: Physical,
    /// In the order of their dates, and never empty.
    pub samples: Vec<Sample>,
}

/// What the API wraps a text in.
#[derive(serde::Deserialize)]
struct Reply {
    error: Option<String>,
    result: Option<String>,
}

impl Table<'_> {
    pub fn state_at(&self, date: Epoch) -> Option<StateVector> {
        let index = self.samples.partition_point(|sample| sample.date + SAME_TIME < date);
        let sample = self.samples.get(index).filter(|sample| sample.date <= date + SAME_TIME)?;
        let gap = (date.since_j2000() - sample.date.since_j2000()).as_secs();
        let StateVector { position, velocity } = sample.state;
        Some(StateVector::new(position + velocity * gap, velocity))
    }
}

/// Adds every table of a file to `tables`.
pub(super) fn read<'a>(source: Source<'a>, tables: &mut Vec<Table<'a>>) -> Result<(), Fault> {
    if !source.text.trim_start().starts_with('{') {
        return read_text(source, source.text, None, tables);
    }
    let mut replies = serde_json::Deserializer::from_str(source.text).into_iter();
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = source.text.len() - source.text[replies.byte_offset()..].trim_start().len();
        line += source.text[counted..start].matches('\n').count();
        counted = start;
        let Some(reply) = replies.next() else { return Ok(()) };
        let unreadable = |error: serde_json::Error| {
            (error.line(), format!("this is not the JSON of a reply of Horizons: {error}"))
        };
        match reply.map_err(unreadable)? {
            Reply { error: Some(error), .. } => {
                return Err((line, format!("Horizons replied: {}", text::escaped(error.trim()))));
            }
            Reply { result: Some(text), .. } => read_text(source, &text, Some(line), tables)?,
            _ => return Err((line, "this reply of Horizons has no `result`".into())),
        }
    }
}

/// A text from inside JSON has no lines of its own in the file, so its faults are `reported_at` one.
fn read_text<'a>(
    source: Source<'a>,
    text: &str,
    reported_at: Option<usize>,
    tables: &mut Vec<Table<'a>>,
) -> Result<(), Fault> {
    // A reply that is copied from a web page may have no-break spaces.
    let text = text.replace('\u{a0}', " ");
    let padding = |c: char| c.is_whitespace() || "\",;".contains(c);
    let lines: Vec<Line> = (1..)
        .zip(text.lines())
        .map(|(number, line)| (reported_at.unwrap_or(number), line.trim_matches(padding)))
        .filter(|(_, line)| !line.is_empty())
        .take(MOST_LINES + 1)
        .collect();
    if let Some(&(line, _)) = lines.get(MOST_LINES) {
        return Err((line, format!("this is over the limit of {MOST_LINES} lines")));
    }
    let find = |lines: &[Line], mark: &str| lines.iter().position(|line| line.1 == mark);
    let (mut rest, known) = (&lines[..], tables.len());
    while let Some(start) = find(rest, "$$SOE") {
        let (head, line, body) = (&rest[..start], rest[start].0, &rest[start + 1..]);
        check_answered(head, 1)?;
        let header = Header::read(head, line)?;
        let end = find(body, "$$EOE").filter(|&end| find(&body[..end], "$$SOE").is_none());
        let end = end.ok_or((line, "this table is cut short: it has no $$EOE".into()))?;
        let mut samples = records::read(&header, &body[..end])?;
        if samples.is_empty() {
            return Err((line, "this table has no rows".into()));
        }
        samples.sort_by_key(|sample| sample.date);
        let Header { line, target, centre, centre_radius, .. } = header;
        let physical = Physical::read(head);
        tables.push(Table { source, line, target, centre, centre_radius, physical, samples });
        rest = &body[end + 1..];
    }
    check_answered(rest, 0)?;
    if tables.len() == known { Err((reported_at.unwrap_or(1), NO_TABLE.into())) } else { Ok(()) }
}

/// Refuses a reply with no table. The lines may hold the headers of `headers` replies that have one.
fn check_answered(lines: &[Line], headers: usize) -> Result<(), Fault> {
    let starting = |mark: &'static str| lines.iter().filter(move |line| line.1.starts_with(mark));
    let causes = ["No ephemeris", "No matches", "Multiple major-bodies", "Matching small-bodies"];
    if let Some((number, line)) = causes.into_iter().flat_map(starting).next() {
        return Err((*number, format!("Horizons gave no table, but replied: {line}")));
    }
    let mut openings = ["Target body name", "API SOURCE"].into_iter();
    let surplus = openings.find_map(|mark| starting(mark).nth(headers).and(starting(mark).next()));
    surplus.map_or(Ok(()), |line| Err((line.0, NO_TABLE.into())))
}
