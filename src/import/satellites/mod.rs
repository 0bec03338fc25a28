//! Earth satellites, from element sets in lines (TLE) or in named fields (OMM).
//!
//! A catalogue holds thousands, so one that is damaged or has decayed is left out with a warning.

mod earth;
mod lines;
mod omm;
mod satellite;

use std::collections::BTreeMap;

use self::satellite::Satellite;
use super::draft::{Draft, ImportResult, Source};
use super::solar_system::EARTH;
use crate::engine::Motion;
use crate::orbit::ElementSet;
use crate::scenario::read::limits::MOST_ITEMS;
use crate::scenario::{Value, write};
use crate::units::Epoch;

/// This many days from its epoch, a low satellite can be hundreds of km from where SGP4 puts it.
const STALE_DAYS: f64 = 30.0;

/// A satellite whose element set could be read.
type Sound<'a> = (Satellite<'a>, ElementSet);

pub(super) fn recognises(text: &str) -> bool {
    omm::recognises(text) || lines::recognises(text)
}

pub(super) fn add<'a>(sources: &[Source<'a>], draft: &mut Draft<'a>) -> ImportResult {
    let (mut sound, mut faults) = (Vec::new(), Vec::new());
    for &source in sources {
        let read = if omm::recognises(source.text) { omm::read } else { lines::read };
        let found = read(source, draft)?;
        if found.is_empty() {
            return Err(source.error(1, "there is no element set in this file"));
        }
        for (satellite, set) in found {
            if sound.len() + faults.len() == MOST_ITEMS {
                return Err(source.over_limit(satellite.line, MOST_ITEMS, "element sets"));
            }
            match set {
                Ok(set) => sound.push((satellite, set)),
                Err(cause) => faults.push((satellite, cause)),
            }
        }
    }

    let mut epochs = sound.iter().map(|(_, set)| (set.epoch(), set));
    let first = epochs.find(|(epoch, set)| set.state_at(*epoch).is_ok()).map(|(epoch, _)| epoch);
    let date = draft.epoch().or(first);
    let mut flying = Vec::new();
    for (satellite, set) in nearest_of_each(sound, date, draft) {
        let date = date.unwrap_or(set.epoch());
        match set.state_at(date) {
            Ok(_) => flying.push((satellite, set)),
            Err(error) => faults.push((satellite, format!("on {date:.0}, {error}"))),
        }
    }
    let (Some(date), Some((first, _))) = (date, flying.first()) else {
        return faults.first().map_or(Ok(()), |(satellite, cause)| {
            let others = if faults.len() > 1 { ", nor can any other satellite" } else { "" };
            let message = format!("{} cannot be imported{others}: {cause}", satellite.label());
            Err(satellite.source.error(satellite.line, message))
        });
    };
    for (satellite, cause) in &faults {
        draft.warn(satellite.warning(&format!("is left out: {cause}")));
    }
    warn_of_stale(&flying, date, draft);
    if let Some((satellite, _)) = flying.iter().find(|(_, set)| set.epoch().is_before_utc()) {
        let predicate = "has an epoch before 1961; UTC is then taken as TAI, and is seconds off";
        draft.warn(satellite.warning(predicate));
    }
    draft.offer_epoch(date, first.source, first.line);
    earth::add(first, date, draft)?;
    put(&flying, draft)
}

fn days_apart(set: &ElementSet, date: Epoch) -> f64 {
    set.minutes_to(date).abs() / 1440.0
}

/// For each satellite, in the order in which they first appear, the set nearest to the date.
fn nearest_of_each<'a>(
    all: Vec<Sound<'a>>,
    date: Option<Epoch>,
    draft: &mut Draft,
) -> Vec<Sound<'a>> {
    let Some(date) = date else { return all };
    let (mut kept, mut places) = (Vec::<(_, ElementSet, usize)>::new(), BTreeMap::new());
    for (satellite, set) in all {
        // Satellites that are yet to be launched share one number, so that alone is not enough.
        let (key, next) = ((satellite.name.clone(), satellite.number.clone()), kept.len());
        match kept.get_mut(*places.entry(key).or_insert(next)) {
            None => kept.push((satellite, set, 1)),
            Some(old) if days_apart(&set, date) < days_apart(&old.1, date) => {
                *old = (satellite, set, old.2 + 1);
            }
            Some(old) => old.2 += 1,
        }
    }
    for (satellite, _, count) in kept.iter().filter(|(.., count)| *count > 1) {
        let predicate = format!("has {count} element sets; this is nearest the start");
        draft.warn(satellite.warning(&predicate));
    }
    kept.into_iter().map(|(satellite, set, _)| (satellite, set)).collect()
}

fn warn_of_stale(satellites: &[Sound], date: Epoch, draft: &mut Draft) {
    let mut stale = satellites.iter().filter(|(_, set)| days_apart(set, date) > STALE_DAYS);
    if let Some((satellite, set)) = stale.next() {
        let others = match stale.count() {
            0 => String::new(),
            count => format!(", and {count} more over {STALE_DAYS}"),
        };
        let days = days_apart(set, date);
        draft.warn(satellite.warning(&format!(
            "starts {days:.0} days from its epoch{others}; so far off, SGP4 is a rough guess"
        )));
    }
}

fn put<'a>(satellites: &[Sound<'a>], draft: &mut Draft<'a>) -> ImportResult {
    let mut uses = BTreeMap::<_, usize>::new();
    satellites.iter().for_each(|(satellite, _)| *uses.entry(satellite.name()).or_default() += 1);
    let motion = if draft.satellites_as_craft { Motion::Craft } else { Motion::Sgp4 };
    for (satellite, set) in satellites {
        let (name, number) = (satellite.name(), &satellite.number);
        let is_repeated = !number.is_empty() && (uses[name] > 1 || draft.has(name));
        let name = if is_repeated { format!("{name} ({number})") } else { name.into() };
        let body = draft.add(&name, satellite.source, satellite.line)?;
        body.put("motion", Value::word(motion));
        body.put("parent", Value::text(EARTH));
        body.put("sgp4", write::body::element_set(set));
    }
    Ok(())
}
