//! The records between `$$SOE` and `$$EOE`.

use bevy::math::DVec3;
use hifitime::TimeScale;

use super::header::{COMPONENTS, Fault, Header, Layout, Line, cells};
use crate::orbit::sgp4::teme::OBLIQUITY;
use crate::orbit::{StateVector, rotation};
use crate::units::{Epoch, WorldTime};

/// A millisecond: the dates of tables on different time scales agree to within this.
pub(super) const SAME_TIME: WorldTime = WorldTime::from_attos(1_000_000_000_000_000);
/// A tenth of a millisecond in attoseconds: the last digit of Horizons' calendar dates. Its Julian
/// dates are a little finer, so rounding them to this gives the time that was asked for.
const RESOLUTION: i128 = 100_000_000_000_000;

pub(super) struct Sample {
    pub date: Epoch,
    pub state: StateVector,
    /// Whether its numbers are as a spreadsheet shows them, `1.23E+08`, where Horizons has 16 digits.
    pub is_rounded: bool,
}

pub(super) fn read(header: &Header, lines: &[Line]) -> Result<Vec<Sample>, Fault> {
    let Layout::Csv { delimiter, width, columns } = header.layout else {
        let is_date =
            |line: &str| line.starts_with(|c: char| c.is_ascii_digit()) && line.contains('=');
        let records = lines.chunk_by(|_, next| !is_date(next.1));
        return records.map(|it| plain(header, it).map_err(|fault| (it[0].0, fault))).collect();
    };
    let row = |line| {
        let cells: Vec<_> = cells(line, delimiter).collect();
        if cells.len() != width {
            return Err(format!("this row has {} cells, but the header {width}", cells.len()));
        }
        sample(header, cells[0], cells[1], columns.map(|column| cells[column]))
    };
    lines.iter().map(|&(number, line)| row(line).map_err(|fault| (number, fault))).collect()
}

fn plain(header: &Header, lines: &[Line]) -> Result<Sample, String> {
    let (julian, calendar) = (lines[0].1.split_once('='))
        .ok_or("a record should start here, as `2451544.5 = A.D. 2000-Jan-01 00:00:00`")?;
    let words = lines[1..].iter().flat_map(|(_, line)| line.split([' ', '\t', '=']));
    let mut words = words.filter(|word| !word.is_empty()).peekable();
    // The labels are optional.
    let values = COMPONENTS.map(|label| {
        words.next_if(|word| word.eq_ignore_ascii_case(label));
        words.next().unwrap_or_default()
    });
    sample(header, julian.trim(), calendar.trim(), values)
}

fn sample(
    header: &Header,
    julian: &str,
    calendar: &str,
    values: [&str; 6],
) -> Result<Sample, String> {
    let mut numbers = [0.0; 6];
    for ((number, text), label) in numbers.iter_mut().zip(values).zip(COMPONENTS) {
        // Horizons groups no digits, so a comma inside a cell is a spreadsheet's decimal mark.
        let value = text.replace(',', ".").replace('−', "-").parse().ok();
        let value = value.filter(|value: &f64| value.is_finite());
        *number = value.ok_or_else(|| format!("{label} is {text:?}, which is not a number"))?;
    }
    let [position, velocity] = [0, 3].map(|at| {
        let vector = DVec3::from_slice(&numbers[at..]) * header.length;
        if header.equatorial { from_equator(vector) } else { vector }
    });
    let date = date(julian, calendar, header.time_scale)?;
    let is_rounded = values.iter().all(|text| text.trim_start_matches('-').find('E') == Some(4));
    Ok(Sample { date, state: StateVector::new(position, velocity / header.time), is_rounded })
}

/// A vector in the axes of the equator of J2000, in those of its ecliptic.
fn from_equator(vector: DVec3) -> DVec3 {
    rotation(DVec3::NEG_X * (OBLIQUITY[0] / 3600.0).to_radians()) * vector
}

fn date(julian: &str, calendar: &str, scale: TimeScale) -> Result<Epoch, String> {
    let days: WorldTime = (format!("{} d", julian.replace(',', ".")).parse())
        .map_err(|_| format!("{julian:?} is not a Julian date"))?;
    let ticks = (days.as_attos() + RESOLUTION / 2).div_euclid(RESOLUTION);
    // What a clock on the table's scale shows, held as if that scale were TDB.
    let shown = Epoch::from_julian(WorldTime::from_attos(ticks * RESOLUTION));
    if gregorian(calendar).is_some_and(|it| it + SAME_TIME < shown || shown + SAME_TIME < it) {
        let advice = "a spreadsheet may have rounded it; save the reply of Horizons as it is";
        return Err(format!("the Julian date {julian} is not {calendar:?}; {advice}"));
    }
    if scale == TimeScale::UTC && shown.is_before_utc() {
        return Err("before 1961, UT has no exact tie to TDB; ask for TDB (TIME_TYPE=TDB)".into());
    }
    shown.read_on(scale).ok_or_else(|| {
        format!("{calendar:?} is outside the years 0 to 9999 that a scenario can have")
    })
}

/// A date such as `A.D. 2000-Jan-01 00:00:00.0000`, unless it may be on the Julian calendar.
fn gregorian(calendar: &str) -> Option<Epoch> {
    let mut words = calendar.strip_prefix("A.D.")?.split_whitespace();
    let day = words.next().filter(|&day| day > "1583")?;
    format!("{day} {} TDB", words.next()?).parse().ok()
}
