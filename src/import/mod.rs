//! Real data as a scenario. Each kind of file has a reader, which recognises it by its content and
//! adds its bodies to one [`Draft`].

mod delimited;
mod draft;
mod horizons;
mod satellites;
mod table;

use bevy::math::DVec3;

use self::draft::Draft;
use super::{Scenario, ScenarioError};
use crate::{
    orbit::{rotation, sgp4::teme::OBLIQUITY},
    text,
    units::Epoch,
};

type Recognises = fn(&str) -> bool;
type Add = for<'a> fn(&[Source<'a>], &mut Draft<'a>) -> Result<(), ScenarioError>;

/// In the order of reading. A file goes to the first that recognises it.
const READERS: [(Recognises, Add); 3] = [
    (horizons::recognises, horizons::add),
    (table::recognises, table::add),
    (satellites::recognises, satellites::add),
];

/// A vector in the axes of the equator of J2000, in those of its ecliptic.
fn from_equator(vector: DVec3) -> DVec3 {
    rotation(DVec3::NEG_X * (OBLIQUITY[0] / 3600.0).to_radians()) * vector
}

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

/// The text of one file, with `\n` for each line break, and the name that messages call it by.
#[derive(Clone, Copy)]
struct Source<'a> {
    name: &'a str,
    text: &'a str,
}

impl Source<'_> {
    /// An error at a line, counted from 1.
    fn error(self, line: usize, message: impl ToString) -> ScenarioError {
        ScenarioError::new(message).at_line(self.name, line)
    }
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

    /// Reads the files, and writes one scenario in km and in the axes of the ecliptic of J2000.
    pub fn finish(&self) -> Result<Imported, ScenarioError> {
        let mut sources = READERS.map(|_| Vec::new());
        for (name, text) in &self.files {
            let text = text.as_ref().map_err(|error| error.clone().in_file(name))?;
            let kind = READERS.iter().position(|(recognises, _)| recognises(text));
            let kind = kind.ok_or_else(|| unknown_kind(text).in_file(name))?;
            sources[kind].push(Source { name, text });
        }
        let base = self.solar_system.then(|| Scenario::built_in("solar_system")).transpose()?;
        let mut draft = Draft::new(self.date, base);
        draft.satellites_as_craft = self.satellites_as_craft;
        for ((_, add), sources) in READERS.iter().zip(&sources) {
            add(sources, &mut draft)?;
        }
        draft.finish()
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
    ron: String,
    scenario: Scenario,
    warnings: Vec<String>,
}

impl Imported {
    /// The text of the scenario file.
    pub fn ron(&self) -> &str {
        &self.ron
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
