//! Vector tables from JPL Horizons, as text or inside the JSON of its API.

mod header;
mod physical;
mod records;
mod system;
mod table;

use self::{records::SAME_TIME, table::Table};
use super::draft::{Draft, ImportResult, Source};
use crate::{scenario::ScenarioError, units::Epoch};

/// A message about dates names this many tables.
const MOST_NAMED: usize = 12;

pub(super) fn recognises(text: &str) -> bool {
    ["$$SOE", "Target body name", "NASA/JPL Horizons API"].iter().any(|mark| text.contains(mark))
}

pub(super) fn add<'a>(sources: &[Source<'a>], draft: &mut Draft<'a>) -> ImportResult {
    let mut tables = Vec::new();
    for &source in sources {
        table::read(source, &mut tables).map_err(|(line, message)| source.error(line, message))?;
    }
    let Some(first) = tables.first() else { return Ok(()) };
    let at = |date| tables.iter().map(|table| table.state_at(date)).collect::<Option<Vec<_>>>();
    let found = match draft.epoch() {
        Some(date) => at(date).map(|states| (date, states)),
        None => {
            let shortest = tables.iter().min_by_key(|table| table.samples.len()).unwrap_or(first);
            shortest.samples.iter().find_map(|sample| Some((sample.date, at(sample.date)?)))
        }
    };
    let (date, states) = found.ok_or_else(|| no_common_date(&tables, draft.epoch()))?;
    let is_later = |table: &Table| table.samples[0].date + SAME_TIME < date;
    if draft.epoch().is_none() && tables.iter().any(is_later) {
        draft.warn(format!("the tables start on different dates; the first they share is {date}"));
    }
    for table in tables.iter().filter(|table| table.samples[0].is_rounded) {
        let (file, advice) = (table.source.name, "save the reply of Horizons as it is");
        draft.warn(format!("{file}: a spreadsheet has cut the states to three digits; {advice}"));
    }
    draft.offer_epoch(date, first.source, first.line);
    system::add(&tables, &states, date, draft)
}

fn no_common_date(tables: &[Table], wanted: Option<Epoch>) -> ScenarioError {
    let describe = |table: &Table| {
        let (name, file) = (&table.target.name, table.source.name);
        match (table.samples[0].date, table.samples[table.samples.len() - 1].date) {
            (first, last) if first == last => format!("{name} ({file}) is at {first}"),
            (first, last) => format!("{name} ({file}) has steps from {first} to {last}"),
        }
    };
    // The first table stands for all that have this date, so that the others fit in the message.
    let date = wanted.unwrap_or(tables[0].samples[0].date);
    let odd = tables.iter().filter(|table| table.state_at(date).is_none());
    let culprit = odd.clone().next().unwrap_or(&tables[0]);
    let first = tables.first().filter(|table| table.state_at(date).is_some());
    let named: Vec<_> = first.into_iter().chain(odd).take(MOST_NAMED).map(describe).collect();
    let problem = match wanted {
        Some(date) => format!("not every Horizons table has a state at {date}"),
        None => "the Horizons tables have no epoch in common".into(),
    };
    let message = format!("{problem}: {}; ask for all at one time", named.join(", "));
    culprit.source.error(culprit.line, message)
}
