//! The scenario that the readers fill: in km, and in the axes of the ecliptic of J2000.

use std::collections::BTreeMap;

use super::moons::{Centre, Systems};
use super::{fields, solar_system};
use crate::scenario::read::Contents;
use crate::scenario::read::limits;
use crate::scenario::{Record, Scenario, ScenarioError, Value, write};
use crate::text::quoted;
use crate::units::{Epoch, Units};

pub(super) type ImportResult<T = ()> = Result<T, ScenarioError>;

/// The text of one file, with `\n` for each line break, and the name that messages call it by.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl Source<'_> {
    /// An error at a line, counted from 1.
    pub fn error(self, line: usize, message: impl ToString) -> ScenarioError {
        ScenarioError::new(message).at_line(self.name, line)
    }

    pub fn over_limit(self, line: usize, limit: usize, items: &str) -> ScenarioError {
        self.error(line, format!("this is over the limit of {limit} {items}"))
    }
}

pub(super) struct Draft<'a> {
    /// The date asked for, or else that of the first reader whose data has one.
    epoch: Option<Epoch>,
    /// The file and the line that the date came from, unless it was asked for.
    epoch_origin: Option<(Source<'a>, usize)>,
    pub systems: Systems,
    pub satellites_as_craft: bool,
    /// A scenario in km that the bodies are added to.
    base: Option<Scenario>,
    bodies: Vec<Record>,
    /// The file and the line that each body came from, or `None` for a body of the base.
    origins: BTreeMap<String, Option<(Source<'a>, usize)>>,
    warnings: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(epoch: Option<Epoch>, base: Option<Scenario>, satellites_as_craft: bool) -> Self {
        let in_base = base.iter().flat_map(Scenario::body_names);
        let origins = in_base.map(|name| (name.to_owned(), None)).collect();
        let mut systems = Systems::default();
        if base.is_some() {
            systems.planets.extend(solar_system::SYSTEMS.map(|it| (it.into(), Centre::Barycentre)));
        }
        let (epoch_origin, bodies, warnings) = Default::default();
        Self { epoch, epoch_origin, systems, satellites_as_craft, base, bodies, origins, warnings }
    }

    pub fn epoch(&self) -> Option<Epoch> {
        self.epoch
    }

    /// Takes the date on a line of a file as the start, unless there is one, and returns the start.
    pub fn offer_epoch(&mut self, date: Epoch, source: Source<'a>, line: usize) -> Epoch {
        *self.epoch.get_or_insert_with(|| {
            self.epoch_origin = Some((source, line));
            date
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.origins.contains_key(name)
    }

    pub fn has_bodies(&self) -> bool {
        !self.origins.is_empty()
    }

    /// The fields of a body that came from a file.
    pub fn added(&mut self, name: &str) -> Option<&mut Record> {
        self.bodies.iter_mut().find(|body| fields::name(body) == name)
    }

    /// Adds a body from a line of a file, and returns it for its other fields.
    pub fn add(
        &mut self,
        name: &str,
        source: Source<'a>,
        line: usize,
    ) -> ImportResult<&mut Record> {
        if name.trim().is_empty() {
            return Err(source.error(line, "this body has no name"));
        }
        if let Some(origin) = self.origins.insert(name.to_owned(), Some((source, line))) {
            let clash = match origin {
                Some((first, at)) => format!("at {}:{at}; rename or remove one", first.name),
                None => "in solar_system; rename or remove it".into(),
            };
            return Err(source.error(line, format!("{} is also {clash}", quoted(name))));
        }
        if self.origins.len() > limits::MOST_ITEMS {
            let error = ScenarioError::after("", Some(name.into()), limits::too_long());
            return Err(error.at_line(source.name, line));
        }
        Ok(self.bodies.push_mut(Record(vec![("name", Value::text(name))])))
    }

    pub fn warn(&mut self, warning: impl ToString) {
        self.warnings.push(warning.to_string().replace(char::is_control, " "));
    }

    /// The scenario as a value and as built from that value, and the warnings. A fault in a body is
    /// reported at the file and line that the body came from, and one in the date at the date's.
    pub fn finish(self) -> ImportResult<(Value, Scenario, Vec<String>)> {
        let Self {
            epoch, epoch_origin, systems, base, bodies: added, origins, mut warnings, ..
        } = self;
        let place = |error: ScenarioError| {
            let origin = error.body().map_or(epoch_origin, |name| *origins.get(name)?);
            match origin {
                Some((source, line)) => error.at_line(source.name, line),
                None => error,
            }
        };
        let (settings, mut bodies) = match (base, epoch) {
            (Some(base), Some(date)) => {
                write::records(&base.at_date(date).map_err(place)?.contents)?
            }
            (Some(base), None) => write::records(&base.contents)?,
            (None, _) if added.is_empty() => {
                return Err(ScenarioError::new("there is no body to import"));
            }
            (None, _) => {
                let mut file = Record(vec![("units", Value::word(Units::Km))]);
                file.put("epoch", epoch.map(Value::Date));
                (file, Vec::new())
            }
        };
        bodies.extend(added);
        let build = |bodies: Vec<Record>| -> ImportResult<(Value, Contents)> {
            let mut file = settings.clone();
            file.put("bodies", Value::List(bodies.into_iter().map(Value::Block).collect()));
            let file = Value::Block(file);
            let contents = Contents::from_value(&file).map_err(place)?;
            Ok((file, contents))
        };
        if !systems.planets.is_empty() {
            let engine = |bodies: &[Record]| Ok(build(bodies.to_vec())?.1.engine);
            warnings.extend(systems.split(&mut bodies, engine)?);
        }
        let (file, contents) = build(bodies)?;
        Ok((file, Scenario { file: None, contents }, warnings))
    }
}
