//! What a table says of itself: its kind, target, centre, plane, units, time scale and columns.

use hifitime::TimeScale;

use crate::units::ASTRONOMICAL_UNIT;

const ASK_FOR_VECTORS: &str = "ask Horizons for a Vector Table (EPHEM_TYPE=VECTORS)";

/// A line with its number, without the quotes and empty cells that a spreadsheet adds.
pub(super) type Line<'t> = (usize, &'t str);

/// A line and what is wrong at it.
pub(super) type Fault = (usize, String);

/// A target or a centre.
#[derive(Clone)]
pub(super) struct Object {
    /// As Horizons has it: `1 Ceres (A801 AA)`.
    pub label: String,
    /// As people have it: `Ceres`.
    pub name: String,
    /// The NAIF number, which small bodies go without. A spacecraft's is negative.
    pub id: Option<i64>,
}

pub(super) struct Header {
    /// The line that names the target.
    pub line: usize,
    pub target: Object,
    pub centre: Object,
    pub centre_radius: Option<f64>,
    pub equatorial: bool,
    /// The unit of length in km.
    pub length: f64,
    /// The unit of time in seconds.
    pub time: f64,
    pub time_scale: TimeScale,
    pub layout: Layout,
}

pub(super) enum Layout {
    /// A line for the date, and then lines of numbers that start with the state.
    Plain,
    /// A line for each record, with the count of its cells and the places of X to VZ.
    Csv { delimiter: char, width: usize, columns: [usize; 6] },
}

pub(super) const COMPONENTS: [&str; 6] = ["X", "Y", "Z", "VX", "VY", "VZ"];

impl Header {
    /// Reads the lines before `$$SOE`, which is at the line `end`.
    pub fn read(lines: &[Line], end: usize) -> Result<Self, Fault> {
        let field = |key| field(lines, key);
        let require = |key| {
            let advice = "save the whole reply of Horizons, with its header";
            field(key).ok_or_else(|| (end, format!("no line above gives the {key:?}; {advice}")))
        };
        check_kind(lines)?;
        let named = |key| match require(key)? {
            (line, "") => Err((line, format!("the {key:?} is empty; write one there"))),
            found => Ok(found),
        };
        let ((line, target), (_, centre)) =
            (named("Target body name")?, named("Center body name")?);
        if let Some((line, site)) = field("Center-site name")
            && !["BODY CENTER", "GEOCENTRIC"].contains(&site.to_uppercase().as_str())
        {
            let advice = "ask for the centre of a body, such as CENTER=500@399 for Earth's";
            return Err((line, format!("the states are relative to the site {site:?}; {advice}")));
        }
        let radii = field("Center radii").and_then(|(_, radii)| radii.split([' ', ',']).next());
        let (length, time) = units(require("Output units")?)?;
        let (time_scale, layout) = columns(lines, end)?;
        let plane = field("Coordinate systm").or_else(|| field("Coordinate system"));
        Ok(Self {
            line,
            target: Object::new(target),
            centre: Object::new(centre),
            centre_radius: radii.and_then(|radius| radius.parse().ok()),
            equatorial: is_equatorial(require("Reference frame")?, plane)?,
            length,
            time,
            time_scale,
            layout,
        })
    }
}

/// The value of the last line of the form `key : value {remark}`.
fn field<'t>(lines: &[Line<'t>], key: &str) -> Option<Line<'t>> {
    lines.iter().rev().find_map(|&(number, line)| {
        let (name, value) = line.split_once(':')?;
        // A target that the user gave no name has one in braces too.
        let is_remark = |&(at, _): &(usize, _)| {
            !value[..at].trim().is_empty() || value[at..].starts_with("{source")
        };
        let end = value.match_indices('{').find(is_remark).map_or(value.len(), |(at, _)| at);
        let value = value[..end].trim();
        let words = name.split_whitespace().map(str::to_lowercase);
        words.eq(key.split(' ').map(str::to_lowercase)).then_some((number, value))
    })
}

fn check_kind(lines: &[Line]) -> Result<(), Fault> {
    let Some((line, kind)) = field(lines, "Output type") else {
        let is_sky = |line: &&Line| line.1.starts_with("Date_") || line.1.contains("R.A._");
        return lines.iter().find(is_sky).map_or(Ok(()), |&(line, _)| {
            Err((line, format!("this is an observer table, of sky positions; {ASK_FOR_VECTORS}")))
        });
    };
    let problem = match kind.to_lowercase() {
        kind if kind.contains("elements") => {
            format!("this is a table of osculating elements; {ASK_FOR_VECTORS}")
        }
        kind if kind.starts_with("geometric cartesian") => return Ok(()),
        _ => format!(
            "this table is of {kind}; {ASK_FOR_VECTORS} of geometric states (VEC_CORR=NONE)"
        ),
    };
    Err((line, problem))
}

fn units((line, text): Line) -> Result<(f64, f64), Fault> {
    match text.to_uppercase().as_str() {
        "KM-S" => Ok((1.0, 1.0)),
        "KM-D" => Ok((1.0, 86_400.0)),
        "AU-D" => Ok((ASTRONOMICAL_UNIT / 1e3, 86_400.0)),
        _ => Err((line, format!("the units are {text:?}; ask for KM-S, KM-D or AU-D"))),
    }
}

/// Older tables give the frame and the plane on a line each, and newer ones both on the first.
fn is_equatorial(frame: Line, plane: Option<Line>) -> Result<bool, Fault> {
    let refuse = |(line, text): Line| {
        let advice = "ask for the ecliptic or the equator of J2000 (REF_SYSTEM=ICRF, and \
                      REF_PLANE=ECLIPTIC or FRAME)";
        Err((line, format!("the axes are {text:?}; {advice}")))
    };
    let named = frame.1.to_lowercase();
    if !(named.contains("icrf") || named.contains("j2000")) {
        return refuse(frame);
    }
    let plane = plane.unwrap_or(frame);
    match plane.1.to_lowercase() {
        text if text.contains("of date") => refuse(plane),
        text if text.starts_with("ecliptic") => Ok(false),
        text if text == "icrf" || text.starts_with("earth mean equator") => Ok(true),
        _ => refuse(plane),
    }
}

/// The time scale and the layout, from the names of the columns.
fn columns(lines: &[Line], end: usize) -> Result<(TimeScale, Layout), Fault> {
    let is_first = |line: &Line| line.1.get(..2).is_some_and(|it| it.eq_ignore_ascii_case("JD"));
    let first = (lines.iter().rposition(is_first))
        .ok_or((end, "the names of the columns, from JDTDB on, are missing above".into()))?;
    let (line, heading) = (lines[first].0, lines[first].1.to_uppercase());
    let time_scale = match heading[2..].split(|c: char| !c.is_alphabetic()).next() {
        // CT, coordinate time, is what Horizons once called TDB.
        Some("TDB" | "CT") => TimeScale::TDB,
        Some("TT") => TimeScale::TT,
        Some("UT" | "UTC") => TimeScale::UTC,
        _ => return Err((line, "the time scale is not TDB, TT or UT; ask for TDB".into())),
    };
    let no_state = || {
        let advice = "ask for the state vector (VEC_TABLE=2)";
        (line, format!("this table does not have both positions and velocities; {advice}"))
    };
    let delimiter = [';', ',', '\t'].into_iter().find(|&mark| heading.contains(mark));
    let Some(delimiter) = delimiter.filter(|_| heading.contains('X')) else {
        let names = lines[first + 1..].iter().flat_map(|(_, line)| line.split_whitespace());
        let has_state = names.take(6).map(str::to_uppercase).eq(COMPONENTS);
        return has_state.then_some((time_scale, Layout::Plain)).ok_or_else(no_state);
    };
    let names: Vec<_> = cells(&heading, delimiter).collect();
    let mut columns = [0; 6];
    for (column, wanted) in columns.iter_mut().zip(COMPONENTS) {
        *column = names.iter().position(|&name| name == wanted).ok_or_else(no_state)?;
    }
    Ok((time_scale, Layout::Csv { delimiter, width: names.len(), columns }))
}

/// Horizons puts no delimiter inside a cell, so any quotes that a spreadsheet added are dropped.
pub(super) fn cells(line: &str, delimiter: char) -> impl Iterator<Item = &str> {
    line.split(delimiter).map(|cell| cell.trim_matches(|c: char| c.is_whitespace() || c == '"'))
}

impl Object {
    fn new(label: &str) -> Self {
        let is_number = |text: &str| text.parse::<i64>().is_ok();
        let bracketed = label.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let (stem, inside) = bracketed.map_or((label, ""), |(stem, inside)| (stem.trim(), inside));
        let id = inside.parse().ok();
        let name = match stem.split_once(' ') {
            _ if id.is_some() => stem.split(" (spacecraft").next().unwrap_or(stem),
            Some((number, name)) if is_number(number) => name,
            _ if stem.is_empty() => inside,
            // `523599 (2003 RM)` and `ATLAS (C/2025 N1)` need both of their parts.
            _ => label,
        };
        let name = name.trim_matches(['{', '}']).trim();
        let name = if name.is_empty() { label } else { name };
        Self { label: label.into(), name: name.into(), id }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_get_their_usual_names() {
        for (label, name, id) in [
            ("Moon (301)", "Moon", Some(301)),
            ("Voyager 1 (spacecraft) (-31)", "Voyager 1", Some(-31)),
            ("4 Vesta (A807 FA)", "Vesta", None),
            ("433 Eros", "Eros", None),
            ("(2019 OK)", "2019 OK", None),
            ("523599 (2003 RM)", "523599 (2003 RM)", None),
            ("1P/Halley", "1P/Halley", None),
        ] {
            let object = Object::new(label);
            assert_eq!((object.name.as_str(), object.id), (name, id));
        }
    }
}
