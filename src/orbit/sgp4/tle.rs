//! The two-line format, read by the `sgp4` crate.

use core::ops::Range;

use sgp4::chrono::{Duration, SubsecRound};

use super::{ElementSet, ElementSetError};

const LENGTH: usize = 69;
/// The columns of line 1 with the epoch's whole day of the year.
const DAY: Range<usize> = 20..23;
/// Sets that are made around New Year may count on into January. A later day is damage.
const LAST_DAY: i64 = 366 + 31;

impl ElementSet {
    /// Reads the two lines of an element set, with their checksums.
    pub fn from_tle(first: &str, second: &str) -> Result<Self, ElementSetError> {
        Self::numbered(first, second).map(|(set, _)| set)
    }

    /// The same, with the satellite's catalogue number.
    pub(crate) fn numbered(first: &str, second: &str) -> Result<(Self, u64), ElementSetError> {
        let (mut first, mut second) = (columns(1, first)?, columns(2, second)?);
        // Old sets have blanks that the crate refuses, or passes over where they stand for zeros
        // after a decimal point. None of the fillers adds to the checksum.
        fill(&mut first, Some(7..8), b'U');
        fill(&mut first, [50..51, 59..60], b'+');
        fill(&mut first, [18..20, 45..50, 51..52, 54..59, 60..61, 62..63, 67..68], b'0');
        fill(&mut second, [26..33, 67..68], b'0');
        let later = take_day(&mut first)?;
        let read = sgp4::Elements::from_tle(None, &first, &second).map_err(|error| {
            // The crate tells the line and the cause only in its message.
            let message = error.to_string();
            let (line, text) = if message.contains("line 1") { (1, &first) } else { (2, &second) };
            let number = String::from_utf8_lossy(&text[2..7]);
            bad(
                line,
                match message.trim_start_matches("TLE parse error: ") {
                    cause if cause.contains("Alpha-5") => format!(
                        "has the catalogue number {number:?}; that takes five digits, or a capital \
                     other than I and O and then four"
                    ),
                    cause if cause.contains("mismatch") => {
                        format!("has the catalogue number {number:?}, which is not that of line 1")
                    }
                    cause => format!("cannot be read: {cause}"),
                },
            )
        })?;
        if !Self::is_for_sgp4(read.ephemeris_type.into()) {
            return Err(bad(1, format!("has type {}, which is not SGP4's", read.ephemeris_type)));
        }
        // Eight decimals of a day are whole microseconds.
        let date = format!("{:?} UTC", (read.datetime + later).round_subsecs(6));
        let set = Self {
            epoch: date.parse().map_err(|error| bad(1, format!("has a bad epoch: {error}")))?,
            mean_motion: read.mean_motion,
            eccentricity: read.eccentricity,
            inclination: read.inclination.to_radians(),
            node: read.right_ascension.to_radians(),
            periapsis: read.argument_of_perigee.to_radians(),
            mean_anomaly: read.mean_anomaly.to_radians(),
            // The crate scales the digits with `powi`, whose last bit depends on the platform.
            bstar: format!("{:.5e}", read.drag_term).parse().unwrap_or(read.drag_term),
        };
        set.check().map(|()| (set, read.norad_id))
    }

    /// Whether sets of this ephemeris type were fitted with SGP4. Type 4, SGP4-XP, looks the same
    /// but has other meanings for its fields.
    pub(crate) fn is_for_sgp4(ephemeris_type: f64) -> bool {
        [0.0, 1.0, 2.0, 3.0].contains(&ephemeris_type)
    }
}

/// Moves the epoch of line 1 to the first day of its year, and returns how much later it was. The
/// crate refuses day 0, which is 31 December, and days past the end of the year.
fn take_day(first: &mut [u8]) -> Result<Duration, ElementSetError> {
    let day = String::from_utf8_lossy(&first[DAY]).trim_start().parse::<u16>().map(i64::from);
    match (day, first[DAY.end]) {
        (Ok(day @ ..=LAST_DAY), b'.') => {
            first[DAY].copy_from_slice(b"001");
            first[LENGTH - 1] = b'0' + checksum(first);
            Ok(Duration::days(day - 1))
        }
        (Ok(day), b'.') => {
            Err(bad(1, format!("cannot be read: its epoch is on day {day} of a year")))
        }
        _ => Ok(Duration::zero()),
    }
}

/// The last digit of the sum of a line's other digits, in which a minus sign counts as 1.
fn checksum(line: &[u8]) -> u8 {
    line[..LENGTH - 1].iter().fold(0, |sum, &column| match column {
        b'0'..=b'9' => (sum + column - b'0') % 10,
        b'-' => (sum + 1) % 10,
        _ => sum,
    })
}

fn fill(line: &mut [u8], fields: impl IntoIterator<Item = Range<usize>>, filler: u8) {
    for column in fields.into_iter().flatten() {
        if line[column] == b' ' {
            line[column] = filler;
        }
    }
}

fn bad(line: usize, problem: String) -> ElementSetError {
    ElementSetError::BadLine { line, problem }
}

/// The columns of a line whose checksum holds. Notes after them are dropped.
fn columns(line: usize, text: &str) -> Result<Vec<u8>, ElementSetError> {
    let mut characters: Vec<_> =
        text.trim().chars().map(|it| if it.is_whitespace() { ' ' } else { it }).collect();
    if characters.get(LENGTH) == Some(&' ') {
        characters.truncate(LENGTH);
    }
    if let Some(stray) = characters.iter().find(|it| !it.is_ascii()) {
        return Err(bad(line, format!("has the character {stray:?}, which is not ASCII")));
    }
    if characters.len() != LENGTH {
        let count = characters.len();
        return Err(bad(line, format!("has {count} characters, not {LENGTH}; every space counts")));
    }
    let columns: Vec<_> = characters.iter().map(|&it| it as u8).collect();
    let (sum, given) = (checksum(&columns), characters[LENGTH - 1]);
    if given.to_digit(10) != Some(sum.into()) {
        return Err(bad(line, format!("has the checksum {given:?}, but its digits give {sum}")));
    }
    Ok(columns)
}
