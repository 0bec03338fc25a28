//! Real data as a scenario. Each kind of file has a reader, which recognises it by its content and
//! adds its bodies to one [`Draft`] as typed values. Games find the public names under `scenario`.

mod delimited;
mod draft;
mod fields;
mod horizons;
mod moons;
mod satellites;
mod solar_system;
mod table;

use std::sync::OnceLock;

use self::draft::{Draft, Source};
use crate::scenario::{Scenario, ScenarioError, Value};
use crate::text;
use crate::units::Epoch;

type Recognises = fn(&str) -> bool;
type Add = for<'a> fn(&[Source<'a>], &mut Draft<'a>) -> Result<(), ScenarioError>;

/// In the order of reading. A file goes to the first that recognises it.
const READERS: [(Recognises, Add); 3] = [
    (horizons::recognises, horizons::add),
    (table::recognises, table::add),
    (satellites::recognises, satellites::add),
];

/// Makes a scenario from JPL Horizons vector tables, satellites' element sets and CSV tables of
/// bodies, in any mix. The kind of each file is told from its content.
///
/// ```
/// # use bevy_orrery::scenario::{Import, ScenarioError};
/// let table = "name,mass (kg),parent,a (km)\nEarth,5.972e24,,\nMoon,7.346e22,Earth,384400";
/// let imported = Import::default().with_file("moon.csv", table).finish()?;
/// assert!(imported.scenario().body_names().eq(["Earth", "Moon"]));
/// # Ok::<(), ScenarioError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Import {
    files: Vec<(String, Result<String, ScenarioError>)>,
    date: Option<Epoch>,
    solar_system: bool,
    satellites_as_craft: bool,
}

impl Import {
    /// Adds the contents of a file, whose name its errors and warnings carry.
    pub fn with_file(mut self, name: impl Into<String>, contents: impl AsRef<[u8]>) -> Self {
        let text =
            text::decode(contents.as_ref()).map(String::from).map_err(ScenarioError::of_text);
        self.files.push((name.into(), text));
        self
    }

    /// Sets the date that the scenario starts on. Without it, the data's first date is taken.
    pub fn with_date(self, date: impl Into<Option<Epoch>>) -> Self {
        Self { date: date.into(), ..self }
    }

    /// Starts from the built-in `solar_system`, [moved](Scenario::at_date) to the date of the
    /// import. The files' bodies are added to it, and may have its bodies as their parents.
    pub fn with_solar_system(self) -> Self {
        Self { solar_system: true, ..self }
    }

    /// Has satellites start from their element sets as craft, which gravity and their engines
    /// move. Without it they [follow SGP4](crate::gravity::Motion::Sgp4).
    pub fn with_satellites_as_craft(self) -> Self {
        Self { satellites_as_craft: true, ..self }
    }

    /// Reads the files, and makes one scenario in km and in the axes of the ecliptic of J2000.
    pub fn finish(&self) -> Result<Imported, ScenarioError> {
        let mut sources = READERS.map(|_| Vec::new());
        for (name, text) in &self.files {
            let text = text.as_ref().map_err(|error| error.clone().in_file(name))?;
            let kind = READERS.iter().position(|(recognises, _)| recognises(text));
            let kind = kind.ok_or_else(|| unknown_kind(text).in_file(name))?;
            sources[kind].push(Source { name, text });
        }
        let base = self.solar_system.then(|| Scenario::built_in("solar_system")).transpose()?;
        let mut draft = Draft::new(self.date, base, self.satellites_as_craft);
        for ((_, add), sources) in READERS.iter().zip(&sources) {
            add(sources, &mut draft)?;
        }
        let (file, scenario, warnings) = draft.finish()?;
        Ok(Imported { file, ron: OnceLock::new(), scenario, warnings })
    }
}

fn unknown_kind(text: &str) -> ScenarioError {
    ScenarioError::new(if text.trim().is_empty() {
        "the file is empty"
    } else {
        "this is not a JPL Horizons vector table, a file of element sets (TLE or OMM), or a CSV \
         table of bodies, whose header has `name` and another column such as `mass (kg)`"
    })
}

/// What an [`Import`] made.
#[derive(Clone, Debug)]
pub struct Imported {
    file: Value,
    /// The text of `file`, once it has been asked for.
    ron: OnceLock<String>,
    scenario: Scenario,
    warnings: Vec<String>,
}

impl Imported {
    /// The text of the scenario file.
    pub fn ron(&self) -> &str {
        self.ron.get_or_init(|| self.file.file_text(&self.warnings))
    }

    /// The scenario that the text reads as.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// All that was left out or assumed. The text opens with the same lines as comments.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
