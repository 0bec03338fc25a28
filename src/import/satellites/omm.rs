//! Orbit Mean-Elements Messages, as the JSON or the CSV of CelesTrak and Space-Track.
//!
//! The `sgp4` crate's reader wants fields that SGP4 does not use, in one spelling, and does not
//! look at those that say whether the elements are SGP4's at all.

use csv::StringRecord;
use serde_json::{Deserializer, Value};

use super::satellite::{Found, Satellite};
use crate::import::delimited;
use crate::import::draft::{Draft, ImportResult, Source};
use crate::orbit::ElementSet;
use crate::scenario::read::limits::MOST_ITEMS;
use crate::text::quoted;
use crate::units::{Epoch, WorldTime};

const REQUIRED: [&str; 8] = [
    "EPOCH",
    "MEAN_MOTION",
    "ECCENTRICITY",
    "INCLINATION",
    "RA_OF_ASC_NODE",
    "ARG_OF_PERICENTER",
    "MEAN_ANOMALY",
    "BSTAR",
];
/// Space-Track's older replies cut `EPOCH` to the second, and give the rest in this field.
const MICROSECONDS: &str = "EPOCH_MICROSECONDS";
const OPTIONAL: [&str; 6] =
    ["OBJECT_NAME", "OBJECT_ID", "NORAD_CAT_ID", "TIME_SYSTEM", "EPHEMERIS_TYPE", MICROSECONDS];
/// Fields that may be left out, with the values that make a message one for SGP4.
const SETTINGS: [(&str, &[&str]); 3] = [
    ("CENTER_NAME", &["EARTH"]),
    ("REF_FRAME", &["TEME"]),
    ("MEAN_ELEMENT_THEORY", &["SGP4", "SGP/SGP4", "SDP4"]),
];
/// A header with fewer of our fields is some other table's.
const FEWEST_HEADINGS: usize = 4;

/// The field that a key or a heading means, in any letter case and with any punctuation.
fn field(key: &str) -> Option<&'static str> {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_uppercase())
    }
    let mut all = REQUIRED.into_iter().chain(OPTIONAL).chain(SETTINGS.map(|(field, _)| field));
    all.find(|field| letters(field).eq(letters(key)))
}

enum Layout {
    /// From this byte on.
    Json(usize),
    Csv(delimited::Start),
    /// XML, or the standard's lines of `KEY = value`.
    Other,
}

fn layout(text: &str) -> Option<Layout> {
    let opens = |line: &str| {
        let rest = line.trim().trim_start_matches(['[', '{', ' ', '\t']);
        rest.len() < line.trim().len() && (rest.is_empty() || rest.starts_with('"'))
    };
    let title: usize = text.split_inclusive('\n').take_while(|it| !opens(it)).map(str::len).sum();
    if text[title..].split('"').any(|key| field(key) == Some("MEAN_MOTION")) {
        return Some(Layout::Json(title));
    }
    let known = |cells: &StringRecord| {
        let count = cells.iter().filter_map(field).count();
        if count < FEWEST_HEADINGS { 0 } else { count }
    };
    let other = || text.contains("CCSDS_OMM_VERS").then_some(Layout::Other);
    delimited::find_header(text, known).map(Layout::Csv).or_else(other)
}

pub(super) fn recognises(text: &str) -> bool {
    layout(text).is_some()
}

pub(super) fn read<'a>(source: Source<'a>, draft: &mut Draft) -> ImportResult<Vec<Found<'a>>> {
    let (mut found, mut first_rounded) = (Vec::new(), None);
    let take = |line, message: Message, fault: Option<String>| {
        if message.get("EPOCH").is_some_and(|date| date.matches(':').count() < 2) {
            first_rounded.get_or_insert(line);
        }
        let name = message.get("OBJECT_NAME").unwrap_or_default().to_owned();
        let number = message.get("NORAD_CAT_ID").or(message.get("OBJECT_ID")).unwrap_or_default();
        let number = number.parse::<u64>().map_or_else(|_| number.into(), |it| it.to_string());
        let satellite = Satellite { source, line, name, number };
        let nameless = || "it has no OBJECT_NAME and no NORAD_CAT_ID".to_owned();
        let fault = fault.or_else(|| satellite.name().is_empty().then(nameless));
        found.push((satellite, fault.map_or_else(|| message.element_set(), Err)));
    };
    match layout(source.text) {
        Some(Layout::Json(start)) => read_json(source, start, take)?,
        Some(Layout::Csv(start)) => read_csv(source, &start, take)?,
        _ => return Err(source.error(1, "this is OMM as XML or KVN; ask for JSON or CSV")),
    }
    if let Some(line) = first_rounded {
        let cause = "as when a spreadsheet rounds it; a low satellite moves 450 km in a minute";
        draft.warn(format!("{}:{line}: the EPOCH shows no seconds, {cause}", source.name));
    }
    Ok(found)
}

/// Reads objects, in lists or not. Each is parsed alone, so that it has a line.
fn read_json(
    source: Source,
    start: usize,
    mut take: impl FnMut(usize, Message, Option<String>),
) -> ImportResult {
    let (mut rest, mut in_list, mut count) = (&source.text[start..], false, 0);
    let mut line = 1 + source.text[..start].matches('\n').count();
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        if next == (if in_list { ']' } else { '[' }) {
            in_list = !in_list;
        } else if !(next.is_whitespace() || next == ',') {
            let mut values = Deserializer::from_str(rest).into_iter::<Value>();
            let object = match values.next() {
                Some(Ok(Value::Object(object))) => object,
                Some(Err(error)) => {
                    // The parser counts lines from the start of this object, not of the file.
                    let message = error.to_string();
                    let cause = message.split(" at line ").next().unwrap_or_default();
                    let line = line + error.line().saturating_sub(1);
                    return Err(source.error(line, format!("this is not JSON: {cause}")));
                }
                _ => return Err(source.error(line, "this is not a list of JSON objects")),
            };
            let fields = object.into_iter().filter_map(|(key, value)| match value {
                Value::Null => None,
                Value::String(text) => Some((field(&key)?, text)),
                other => Some((field(&key)?, other.to_string())),
            });
            let message = Message(fields.collect());
            let fault = repeated(message.0.iter().map(|(field, _)| *field));
            take(line, message, fault.map(|field| format!("it has {field} twice")));
            (length, count) = (values.byte_offset(), count + 1);
            if count > MOST_ITEMS {
                return Err(source.over_limit(line, MOST_ITEMS, "element sets"));
            }
        }
        line += rest[..length].matches('\n').count();
        rest = &rest[length..];
    }
    if in_list { Err(source.error(line, "this list is cut short: it has no ]")) } else { Ok(()) }
}

fn read_csv(
    source: Source,
    start: &delimited::Start,
    mut take: impl FnMut(usize, Message, Option<String>),
) -> ImportResult {
    let rows = delimited::records(source, start)?;
    let Some((header, rows)) = rows.split_first() else { return Ok(()) };
    let fields: Vec<_> = header.cells.iter().map(field).collect();
    if let Some(field) = REQUIRED.into_iter().find(|&field| !fields.contains(&Some(field))) {
        return Err(source.error(header.line, format!("this table of OMM has no column {field}")));
    } else if let Some(field) = repeated(fields.iter().flatten().copied()) {
        return Err(source.error(header.line, format!("two columns give the {field}")));
    }
    for row in rows {
        let (count, wanted) = (row.cells.len(), fields.len());
        let fits = count >= wanted && row.cells.iter().skip(wanted).all(str::is_empty);
        let fault = (!fits).then(|| format!("its row has {count} cells, and the header {wanted}"));
        let cells = fields.iter().zip(&row.cells);
        let message = cells.filter_map(|(&field, cell)| Some((field?, cell.to_owned()))).collect();
        take(row.line, Message(message), fault);
    }
    Ok(())
}

fn repeated<'f>(mut fields: impl Iterator<Item = &'f str>) -> Option<&'f str> {
    let mut seen = std::collections::BTreeSet::new();
    fields.find(|&field| !seen.insert(field))
}

/// A date with `hh:mm:ss` in it: its text to the end of that, the decimals of its second, and the rest.
fn split_at_decimals(date: &str) -> Option<(&str, &str, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let minutes = date.split_once(':')?.1;
    let rest = minutes.trim_start_matches(is_digit).strip_prefix(':')?.trim_start_matches(is_digit);
    let decimals = rest.strip_prefix(['.', ',']).unwrap_or(rest);
    let zone = decimals.trim_start_matches(is_digit);
    Some((&date[..date.len() - rest.len()], &decimals[..decimals.len() - zone.len()], zone))
}

/// The fields of one satellite.
struct Message(Vec<(&'static str, String)>);

impl Message {
    fn get(&self, field: &str) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(own, _)| *own == field)?;
        Some(value.trim()).filter(|value| !value.is_empty())
    }

    fn require(&self, field: &str) -> Result<&str, String> {
        self.get(field).ok_or_else(|| format!("it has no {field}"))
    }

    /// No element reaches the thousands, so a comma can only be the decimal mark.
    fn number(&self, field: &str) -> Result<f64, String> {
        let text = self.require(field)?;
        let number = text.replace(',', ".").replace('−', "-").parse();
        number.map_err(|_| format!("its {field}, {}, is not a number", quoted(text)))
    }

    fn epoch(&self) -> Result<Epoch, String> {
        let (text, scale) = (self.require("EPOCH")?, self.get("TIME_SYSTEM").unwrap_or("UTC"));
        let read = |text: &str| {
            let date = Epoch::with_warning(text)
                .or_else(|_| Epoch::with_warning(&format!("{text} {scale}")));
            date.map(|(date, _)| date).map_err(|error| format!("its EPOCH {error}"))
        };
        let (date, micros) = (read(text)?, self.microseconds()?);
        if micros == 0 {
            return Ok(date);
        }
        let Some((whole, decimals, zone)) = split_at_decimals(text) else {
            return Ok(date + WorldTime::from_attos(i128::from(micros) * 1_000_000_000_000));
        };
        // An EPOCH that has the fraction too, cut or rounded, must not get it twice.
        let shown: f64 = format!("0.{decimals}0").parse().unwrap_or(0.0);
        let last_place = libm::exp10(-(decimals.len().min(6) as f64));
        if shown != 0.0 && (shown - f64::from(micros) / 1e6).abs() >= last_place {
            return Err(format!("its EPOCH and its {MICROSECONDS} give different fractions"));
        }
        read(&format!("{whole}.{micros:06}{zone}"))
    }

    fn microseconds(&self) -> Result<u32, String> {
        let Some(text) = self.get(MICROSECONDS) else { return Ok(0) };
        let micros = text.strip_suffix(".0").unwrap_or(text).parse().ok();
        micros.filter(|&micros| micros < 1_000_000).ok_or_else(|| {
            format!("its {MICROSECONDS}, {}, is not a whole number under a million", quoted(text))
        })
    }

    fn element_set(&self) -> Result<ElementSet, String> {
        for (field, allowed) in SETTINGS {
            let is_other = |value: &&str| !allowed.iter().any(|it| it.eq_ignore_ascii_case(value));
            if let Some(value) = self.get(field).filter(is_other) {
                return Err(format!("its {field} is {}, not {}", quoted(value), allowed[0]));
            }
        }
        if let Some(kind) = self.get("EPHEMERIS_TYPE")
            && !ElementSet::is_for_sgp4(self.number("EPHEMERIS_TYPE")?)
        {
            return Err(format!("its EPHEMERIS_TYPE is {kind}, which is not SGP4's"));
        }
        let angle = |field| self.number(field).map(f64::to_radians);
        let set = ElementSet {
            epoch: self.epoch()?,
            mean_motion: self.number("MEAN_MOTION")?,
            eccentricity: self.number("ECCENTRICITY")?,
            inclination: angle("INCLINATION")?,
            node: angle("RA_OF_ASC_NODE")?,
            periapsis: angle("ARG_OF_PERICENTER")?,
            mean_anomaly: angle("MEAN_ANOMALY")?,
            bstar: self.number("BSTAR")?,
        };
        set.check().map(|()| set).map_err(|error| error.to_string())
    }
}
