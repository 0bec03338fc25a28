//! What a heading means: a field, and perhaps a unit.

use crate::scenario::advice;
use crate::units::{Quantity, Units};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Motion,
    Date,
    Number(Quantity),
}

const ANGLE: Kind = Kind::Number(Quantity::Angle);
const LENGTH: Kind = Kind::Number(Quantity::Length);
const SPEED: Kind = Kind::Number(Quantity::Speed);

/// Each field, with its other headings in lower case and with only their letters and digits.
const FIELDS: &[(&str, Kind, &[&str])] = &[
    ("name", Kind::Text, &["body", "bodyname", "object", "planet"]),
    ("mass", Kind::Number(Quantity::Mass), &[]),
    ("gm", Kind::Number(Quantity::Gm), &["mu", "μ", "µ"]),
    ("radius", LENGTH, &["meanradius", "equatorialradius"]),
    ("parent", Kind::Text, &["primary", "centre", "center", "orbits"]),
    ("motion", Kind::Motion, &[]),
    ("x", LENGTH, &["positionx", "posx"]),
    ("y", LENGTH, &["positiony", "posy"]),
    ("z", LENGTH, &["positionz", "posz"]),
    ("vx", SPEED, &["velocityx", "velx"]),
    ("vy", SPEED, &["velocityy", "vely"]),
    ("vz", SPEED, &["velocityz", "velz"]),
    ("a", LENGTH, &["semimajoraxis", "sma"]),
    ("q", LENGTH, &["periapsisdistance", "periheliondistance"]),
    ("e", Kind::Number(Quantity::Number), &["eccentricity", "ecc"]),
    ("i", ANGLE, &["inclination", "inc", "incl"]),
    ("node", ANGLE, &["ascendingnode", "longitudeofascendingnode", "raan", "om"]),
    ("periapsis", ANGLE, &["argumentofperiapsis", "argumentofperihelion", "argp", "w"]),
    ("mean_anomaly", ANGLE, &["meananomaly", "ma"]),
    ("true_anomaly", ANGLE, &["trueanomaly", "ta"]),
    ("j2", Kind::Number(Quantity::Number), &[]),
    ("rotation_period", Kind::Number(Quantity::Time), &["rotationperiod"]),
    ("color", Kind::Text, &["colour"]),
    ("epoch", Kind::Date, &[]),
];

/// No heading of ours is longer, with its unit.
const LONGEST_HEADING: usize = 80;

pub(super) struct Column {
    pub heading: String,
    pub field: &'static str,
    pub kind: Kind,
    /// Empty if the heading has none.
    pub unit: String,
    /// The power of ten in a unit such as `10^24 kg`.
    pub power: i16,
}

impl Column {
    /// Reads `mass`, `Mass (kg)`, `mass [10^24 kg]`, `mass_kg`, `mass, kg` and the like.
    pub fn new(heading: &str) -> Option<Self> {
        if heading.len() > LONGEST_HEADING {
            return None;
        }
        let column = |name: &str, unit: &str| {
            let name = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
            let &(field, kind, _) = (FIELDS.iter())
                .find(|(field, _, others)| *field == name || others.contains(&name.as_str()))?;
            let column = Self { heading: heading.into(), field, kind, unit: "".into(), power: 0 };
            Some(column.with_unit(unit))
        };
        if let Some((name, unit)) = heading.split_once(['(', '[', '（']) {
            return column(name, unit.trim_end_matches([')', ']', '）']));
        }
        // With no brackets, only a unit that fits shows that `mass ratio` is not a mass.
        column(heading, "").or_else(|| {
            heading.match_indices([' ', '_', ',', '/']).find_map(|(at, _)| {
                let unit = heading[at + 1..].trim().trim_start_matches("in ").replace('_', "/");
                column(&heading[..at], &unit).filter(Self::has_known_unit)
            })
        })
    }

    pub fn with_unit(self, unit: &str) -> Self {
        let unit = unit.trim().trim_matches(['(', ')', '[', ']']);
        let factor = unit.trim_start_matches(['x', '×', ' ']);
        let scaled = ["10^", "1e", "1E"].iter().find_map(|ten| {
            let rest = factor.strip_prefix(ten)?;
            let unit = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
            Some((rest[..rest.len() - unit.len()].parse().ok()?, unit.trim()))
        });
        let (power, unit) = scaled.unwrap_or((0, if unit == "-" { "" } else { unit }));
        Self { unit: unit.into(), power, ..self }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Number(_))
    }

    pub fn has_known_unit(&self) -> bool {
        let Kind::Number(quantity) = self.kind else { return false };
        self.unit.starts_with(|c: char| c.is_alphabetic() || c == '°')
            && quantity.parse(&format!("1 {}", self.unit), Units::Km).is_ok()
    }
}

/// What to say of a heading that is none of ours.
pub(super) fn advice_on(heading: &str) -> String {
    let name = heading.split(['(', '[']).next().unwrap_or(heading).trim();
    advice(name, FIELDS.iter().map(|&(field, ..)| field))
}
