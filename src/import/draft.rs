//! The scenario that the readers fill: in km, and in the axes of the ecliptic of J2000.

use std::collections::BTreeMap;

use super::{Imported, Source};
use crate::{
    scenario::{
        Scenario, ScenarioError,
        write::pen::{self, Record, quoted},
    },
    text,
    units::Epoch,
};

pub(super) struct Draft<'a> {
    /// The date asked for, or else that of the first reader whose data has one.
    pub epoch: Option<Epoch>,
    pub satellites_as_craft: bool,
    /// A scenario in km that the bodies are added to.
    base: Option<Scenario>,
    bodies: Vec<Record>,
    /// The file and the line that each body came from.
    origins: BTreeMap<String, (Source<'a>, usize)>,
    warnings: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(epoch: Option<Epoch>, base: Option<Scenario>) -> Self {
        let (bodies, origins, warnings) = Default::default();
        Self { epoch, satellites_as_craft: false, base, bodies, origins, warnings }
    }

    pub fn has(&self, name: &str) -> bool {
        self.origins.contains_key(name) || self.base_has(name)
    }

    pub fn has_bodies(&self) -> bool {
        self.base.is_some() || !self.bodies.is_empty()
    }

    fn base_has(&self, name: &str) -> bool {
        self.base.iter().flat_map(Scenario::body_names).any(|known| known == name)
    }

    /// Adds a body from a line of a file, and returns it for its other fields.
    pub fn add(
        &mut self,
        name: &str,
        source: Source<'a>,
        line: usize,
    ) -> Result<&mut Record, ScenarioError> {
        if self.base_has(name) {
            let message =
                format!("{} is also in solar_system; rename or remove it", text::quoted(name));
            return Err(source.error(line, message));
        }
        if let Some((first, at)) = self.origins.insert(name.to_owned(), (source, line)) {
            let (name, file) = (text::quoted(name), first.name);
            let message = format!("{name} is also at {file}:{at}; rename or remove one");
            return Err(source.error(line, message));
        }
        let record = self.bodies.push_mut(Record::default());
        record.put("name", quoted(name));
        Ok(record)
    }

    pub fn warn(&mut self, warning: impl ToString) {
        self.warnings.push(warning.to_string().replace(char::is_control, " "));
    }

    /// Writes the text and reads it back. A fault in a body is reported where the body came from.
    pub fn finish(self) -> Result<Imported, ScenarioError> {
        let Self { epoch, base, bodies: added, origins, warnings, .. } = self;
        let (mut file, mut bodies) = match (base, epoch) {
            (Some(base), Some(date)) => base.at_date(date)?.records()?,
            (Some(base), None) => base.records()?,
            (None, _) if added.is_empty() => {
                return Err(ScenarioError::new("there is no body to import"));
            }
            (None, _) => {
                let mut file = Record::default();
                file.put("units", "Km");
                epoch.inspect(|epoch| file.put("epoch", quoted(&epoch.to_string())));
                (file, Vec::new())
            }
        };
        bodies.extend(added);
        file.put("bodies", pen::list(bodies.into_iter().map(|body| body.block(2)), 1));
        let comments: String = warnings.iter().map(|warning| format!("// {warning}\n")).collect();
        let ron = format!("{comments}{}\n", file.block(0));
        match Scenario::from_ron(&ron) {
            Ok(scenario) => Ok(Imported { ron, scenario, warnings }),
            Err(error) => Err(match error.body().and_then(|name| origins.get(name)) {
                Some((source, line)) => error.at_line(source.name, *line),
                None => error.nowhere(),
            }),
        }
    }
}
