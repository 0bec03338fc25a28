//! Earth satellites, from element sets in lines (TLE) or in named fields (OMM).
//!
//! A catalogue holds thousands, so one that is damaged or has decayed is left out with a warning.

mod earth;
mod lines;
mod omm;

use std::collections::BTreeMap;

use super::{Source, draft::Draft};
use crate::{
    orbit::ElementSet,
    scenario::{ScenarioError, limits::MOST_ITEMS, sgp4, write::pen},
    text::quoted,
    units::Epoch,
};

/// This many days from its epoch, a low satellite can be hundreds of km from where SGP4 puts it.
const STALE_DAYS: f64 = 30.0;

/// A satellite as a file gives it.
struct Entry<'a> {
    source: Source<'a>,
    line: usize,
    /// Empty if it has none.
    name: String,
    /// Its catalogue number, or else its international designator, or else nothing.
    number: String,
}

/// A satellite with its element set, or with what is wrong with that.
type Found<'a> = (Entry<'a>, Result<ElementSet, String>);

impl Entry<'_> {
    fn name(&self) -> &str {
        if self.name.is_empty() { &self.number } else { &self.name }
    }

    fn label(&self) -> String {
        if self.name().is_empty() { "a satellite".into() } else { quoted(self.name()) }
    }

    fn warning(&self, predicate: &str) -> String {
        format!("{}:{}: {} {predicate}", self.source.name, self.line, self.label())
    }
}

pub(super) fn recognises(text: &str) -> bool {
    omm::recognises(text) || lines::recognises(text)
}

pub(super) fn add<'a>(sources: &[Source<'a>], draft: &mut Draft<'a>) -> Result<(), ScenarioError> {
    let (mut sound, mut faults) = (Vec::new(), Vec::new());
    for &source in sources {
        let read = if omm::recognises(source.text) { omm::read } else { lines::read };
        let found = read(source, draft)?;
        if found.is_empty() {
            return Err(source.error(1, "there is no element set in this file"));
        }
        for (entry, set) in found {
            if sound.len() + faults.len() == MOST_ITEMS {
                return Err(too_many(source, entry.line));
            }
            match set {
                Ok(set) => sound.push((entry, set)),
                Err(cause) => faults.push((entry, cause)),
            }
        }
    }

    let mut epochs = sound.iter().map(|(_, set)| (set.epoch(), set));
    let first = epochs.find(|(epoch, set)| set.state_at(*epoch).is_ok()).map(|(epoch, _)| epoch);
    let date = draft.epoch.or(first);
    let mut flying = Vec::new();
    for (entry, set) in nearest_of_each(sound, date, draft) {
        let date = date.unwrap_or(set.epoch());
        match set.state_at(date) {
            Ok(_) => flying.push((entry, set)),
            Err(error) => faults.push((entry, format!("on {date:.0}, {error}"))),
        }
    }
    let (Some(date), Some((first, _))) = (date, flying.first()) else {
        return faults.first().map_or(Ok(()), |(entry, cause)| {
            let others = if faults.len() > 1 { ", nor can any other satellite" } else { "" };
            let message = format!("{} cannot be imported{others}: {cause}", entry.label());
            Err(entry.source.error(entry.line, message))
        });
    };
    for (entry, cause) in &faults {
        draft.warn(entry.warning(&format!("is left out: {cause}")));
    }
    warn_of_stale(&flying, date, draft);
    draft.epoch = Some(date);
    earth::add(first, date, draft)?;
    put(&flying, draft)
}

fn too_many(source: Source, line: usize) -> ScenarioError {
    source.error(line, format!("this is over the limit of {MOST_ITEMS} element sets"))
}

fn days_apart(set: &ElementSet, date: Epoch) -> f64 {
    set.minutes_to(date).abs() / 1440.0
}

/// For each satellite, in the order in which they first appear, the set nearest to the date.
fn nearest_of_each<'a>(
    all: Vec<(Entry<'a>, ElementSet)>,
    date: Option<Epoch>,
    draft: &mut Draft,
) -> Vec<(Entry<'a>, ElementSet)> {
    let Some(date) = date else { return all };
    let (mut kept, mut places) = (Vec::<(_, ElementSet, usize)>::new(), BTreeMap::new());
    for (entry, set) in all {
        // Satellites that are yet to be launched share one number, so that alone is not enough.
        let place = *places.entry((entry.name.clone(), entry.number.clone())).or_insert(kept.len());
        match kept.get_mut(place) {
            None => kept.push((entry, set, 1)),
            Some(old) if days_apart(&set, date) < days_apart(&old.1, date) => {
                *old = (entry, set, old.2 + 1);
            }
            Some(old) => old.2 += 1,
        }
    }
    for (entry, _, count) in kept.iter().filter(|(.., count)| *count > 1) {
        draft.warn(entry.warning(&format!("has {count} element sets; this is nearest the start")));
    }
    kept.into_iter().map(|(entry, set, _)| (entry, set)).collect()
}

fn warn_of_stale(satellites: &[(Entry, ElementSet)], date: Epoch, draft: &mut Draft) {
    let mut stale = satellites.iter().filter(|(_, set)| days_apart(set, date) > STALE_DAYS);
    if let Some((entry, set)) = stale.next() {
        let others = match stale.count() {
            0 => String::new(),
            count => format!(", and {count} more over {STALE_DAYS}"),
        };
        let days = days_apart(set, date);
        draft.warn(entry.warning(&format!(
            "starts {days:.0} days from its epoch{others}; so far off, SGP4 is a rough guess"
        )));
    }
}

fn put<'a>(
    satellites: &[(Entry<'a>, ElementSet)],
    draft: &mut Draft<'a>,
) -> Result<(), ScenarioError> {
    let mut uses = BTreeMap::<_, usize>::new();
    satellites.iter().for_each(|(entry, _)| *uses.entry(entry.name()).or_default() += 1);
    let motion = if draft.satellites_as_craft { "Craft" } else { "Sgp4" };
    for (entry, set) in satellites {
        let (name, number) = (entry.name(), &entry.number);
        let is_repeated = !number.is_empty() && (uses[name] > 1 || draft.has(name));
        let name = if is_repeated { format!("{name} ({number})") } else { name.into() };
        let body = draft.add(&name, entry.source, entry.line)?;
        body.put("motion", motion);
        body.put("parent", pen::quoted(earth::NAME));
        body.put("sgp4", sgp4::write(set));
    }
    Ok(())
}
