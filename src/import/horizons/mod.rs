//! Vector tables from JPL Horizons, as text or inside the JSON of its API.

mod header;
mod physical;
mod records;
mod system;

use self::{
    header::{Header, Object},
    physical::Physical,
    records::Sample,
};
use super::{Source, draft::Draft};
use crate::{
    orbit::StateVector,
    scenario::ScenarioError,
    text,
    units::{Epoch, WorldTime},
};

/// Horizons prints times to a tenth of this, so tables on different time scales agree within it.
const SAME_TIME: WorldTime = WorldTime::from_attos(1_000_000_000_000_000);
/// A message about dates names this many tables.
const MOST_NAMED: usize = 12;
/// Of those that are not blank. Real tables reach the limit on the size of a file first.
const MOST_LINES: usize = 5_000_000;
const NO_TABLE: &str = "this reply of Horizons has no table between $$SOE and $$EOE; ask for a \
                        Vector Table (MAKE_EPHEM=YES, EPHEM_TYPE=VECTORS), and save all of it";

/// The states of a target relative to a centre, in km, km/s and ecliptic axes.
struct Table<'a> {
    source: Source<'a>,
    line: usize,
    target: Object,
    centre: Object,
    centre_radius: Option<f64>,
    physical: Physical,
    /// In the order of their dates, and never empty.
    samples: Vec<Sample>,
}

/// What the API wraps a text in.
#[derive(serde::Deserialize)]
struct Reply {
    error: Option<String>,
    result: Option<String>,
}

/// A line with its number, without the quotes and empty cells that a spreadsheet adds.
type Line<'t> = (usize, &'t str);

/// A line and what is wrong at it.
type Fault = (usize, String);

pub(super) fn recognises(text: &str) -> bool {
    ["$$SOE", "Target body name", "NASA/JPL Horizons API"].iter().any(|mark| text.contains(mark))
}

pub(super) fn add<'a>(sources: &[Source<'a>], draft: &mut Draft<'a>) -> Result<(), ScenarioError> {
    let mut tables = Vec::new();
    for &source in sources {
        read(source, &mut tables).map_err(|(line, message)| source.error(line, message))?;
    }
    let Some(first) = tables.first() else { return Ok(()) };
    let at = |date| tables.iter().map(|table| table.state_at(date)).collect::<Option<Vec<_>>>();
    let found = match draft.epoch {
        Some(date) => at(date).map(|states| (date, states)),
        None => {
            let shortest = tables.iter().min_by_key(|table| table.samples.len()).unwrap_or(first);
            shortest.samples.iter().find_map(|sample| Some((sample.date, at(sample.date)?)))
        }
    };
    let (date, states) = found.ok_or_else(|| no_common_date(&tables, draft.epoch))?;
    let is_later = |table: &Table| table.samples[0].date + SAME_TIME < date;
    if draft.epoch.is_none() && tables.iter().any(is_later) {
        draft.warn(format!("the tables start on different dates; the first they share is {date}"));
    }
    for table in tables.iter().filter(|table| table.samples[0].is_rounded) {
        let (file, advice) = (table.source.name, "save the reply of Horizons as it is");
        draft.warn(format!("{file}: a spreadsheet has cut the states to three digits; {advice}"));
    }
    draft.epoch = Some(date);
    system::add(&tables, &states, draft)
}

fn no_common_date(tables: &[Table], wanted: Option<Epoch>) -> ScenarioError {
    let describe = |table: &Table| {
        let (name, file) = (&table.target.name, table.source.name);
        match (table.samples[0].date, table.samples[table.samples.len() - 1].date) {
            (first, last) if first == last => format!("{name} ({file}) is at {first}"),
            (first, last) => format!("{name} ({file}) has steps from {first} to {last}"),
        }
    };
    // However many agree with the first, one that does not is named.
    let date = wanted.unwrap_or(tables[0].samples[0].date);
    let odd = tables.iter().filter(|table| table.state_at(date).is_none());
    let first = tables.first().filter(|table| table.state_at(date).is_some());
    let named: Vec<_> = first.into_iter().chain(odd).take(MOST_NAMED).map(describe).collect();
    let problem = match wanted {
        Some(date) => format!("not every Horizons table has a state at {date}"),
        None => "the Horizons tables have no epoch in common".into(),
    };
    ScenarioError::new(format!("{problem}: {}; ask for all at one time", named.join(", ")))
}

impl Table<'_> {
    fn state_at(&self, date: Epoch) -> Option<StateVector> {
        let index = self.samples.partition_point(|sample| sample.date + SAME_TIME < date);
        let sample = self.samples.get(index).filter(|sample| sample.date <= date + SAME_TIME)?;
        let gap = (date.since_j2000() - sample.date.since_j2000()).as_secs();
        let StateVector { position, velocity } = sample.state;
        Some(StateVector::new(position + velocity * gap, velocity))
    }
}

/// Reads every table of a file, which may hold several replies one after another.
fn read<'a>(source: Source<'a>, tables: &mut Vec<Table<'a>>) -> Result<(), Fault> {
    if !source.text.trim_start().starts_with('{') {
        return read_text(source, source.text, None, tables);
    }
    for reply in serde_json::Deserializer::from_str(source.text).into_iter() {
        let unreadable = |error: serde_json::Error| {
            (error.line(), format!("this is not the JSON of a reply of Horizons: {error}"))
        };
        match reply.map_err(unreadable)? {
            Reply { error: Some(error), .. } => {
                return Err((1, format!("Horizons replied: {}", text::escaped(error.trim()))));
            }
            Reply { result: Some(text), .. } => read_text(source, &text, Some(1), tables)?,
            _ => return Err((1, "this reply of Horizons has no `result`".into())),
        }
    }
    Ok(())
}

/// A text from inside JSON has no lines of its own in the file, so all are `reported_at` one.
fn read_text<'a>(
    source: Source<'a>,
    text: &str,
    reported_at: Option<usize>,
    tables: &mut Vec<Table<'a>>,
) -> Result<(), Fault> {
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
    if tables.len() == known { Err((1, NO_TABLE.into())) } else { Ok(()) }
}

/// Refuses lines that hold a reply with no table, beside the headers of this many that have one.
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
