use core::{fmt, ops, str::FromStr};

use bevy::{log::warn, reflect::Reflect};
use hifitime::TimeScale;
use serde::{Deserialize, Serialize};

use super::{WorldTime, date, utc};

const ATTOS_PER_NANO: i128 = 1_000_000_000;
const SECONDS_PER_DAY: i128 = 86_400;

/// A calendar date on the Barycentric Dynamical Time scale (TDB), which ephemerides use.
///
/// It parses from the usual spellings, such as `2024-02-01 12:00 UTC`, `1 Feb 2024 TT` and
/// `JD 2460342.0 TDB`. One with no time scale, or with two readings, is refused. UTC before 1961
/// has no exact tie to TDB: it is taken as TAI, and a warning is logged.
///
/// ```
/// # use bevy_orrery::units::{Epoch, WorldTime};
/// let start: Epoch = "2000-01-01T12:00:00 TDB".parse()?;
/// let later = start + WorldTime::from_secs(86_400.0 * 60.0);
/// assert_eq!(later.to_string(), "2000-03-01T12:00:00 TDB");
/// # Ok::<(), bevy_orrery::units::EpochError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Reflect, Serialize, Deserialize)]
pub struct Epoch(WorldTime);

impl Epoch {
    /// 2000-01-01T12:00:00 TDB.
    pub const J2000: Self = Self(WorldTime::ZERO);

    /// The time from [`Self::J2000`] to this date.
    pub fn since_j2000(self) -> WorldTime {
        self.0
    }

    /// The date at this Julian date, which is the time since noon on day 0.
    pub(crate) fn from_julian(date: WorldTime) -> Self {
        Self(date - WorldTime::from_attos(date::J2000 * ATTOS_PER_NANO))
    }

    /// What the text of this date parses as, with `scale` in the place of TDB. Like the text, it is
    /// cut to the nanosecond, and `None` outside the years 0 to 9999.
    pub(crate) fn read_on(self, scale: TimeScale) -> Option<Self> {
        let shown = self.0.as_attos().div_euclid(ATTOS_PER_NANO);
        let tdb = || Self(WorldTime::from_attos(date::to_tdb(shown, scale) * ATTOS_PER_NANO));
        date::FOUR_DIGIT_YEARS.contains(&(date::J2000 + shown)).then(tdb)
    }

    /// Whether the text of this date has a year before 1961, when UTC had no exact tie to TDB.
    pub(crate) fn is_before_utc(self) -> bool {
        utc::is_too_early(self.0.as_attos().div_euclid(ATTOS_PER_NANO))
    }

    /// Parses a date, and returns any warning about it instead of logging that.
    pub(crate) fn with_warning(text: &str) -> Result<(Self, Option<String>), EpochError> {
        let (nanos, is_rough) =
            date::read(text).map_err(|problem| EpochError { text: text.into(), problem })?;
        let warning = is_rough.then(|| format!("{text:?} {}", utc::TOO_EARLY));
        Ok((Self(WorldTime::from_attos(nanos * ATTOS_PER_NANO)), warning))
    }
}

impl ops::Add<WorldTime> for Epoch {
    type Output = Self;

    fn add(self, span: WorldTime) -> Self {
        Self(self.0 + span)
    }
}

/// A text that is not a date with its time scale.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{text:?} {problem}; write a date as \"2000-01-01T12:00:00 TDB\" (or UTC, TT, TAI)")]
pub struct EpochError {
    text: String,
    problem: date::Problem,
}

impl FromStr for Epoch {
    type Err = EpochError;

    fn from_str(text: &str) -> Result<Self, EpochError> {
        let (date, warning) = Self::with_warning(text)?;
        if let Some(warning) = warning {
            warn!("{warning}");
        }
        Ok(date)
    }
}

/// Writes the date on the proleptic Gregorian calendar. The precision is the number of decimals
/// of the second, which are cut, not rounded; by default there are as many as it takes.
impl fmt::Display for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nanos = self.0.as_attos().div_euclid(ATTOS_PER_NANO);
        let seconds = nanos.div_euclid(1_000_000_000) + SECONDS_PER_DAY / 2;
        let (year, month, day) = civil_date(seconds.div_euclid(SECONDS_PER_DAY));
        let of_day = seconds.rem_euclid(SECONDS_PER_DAY);
        let (hour, minute, second) = (of_day / 3600, of_day / 60 % 60, of_day % 60);
        let digits = format!("{:09}", nanos.rem_euclid(1_000_000_000));
        let decimals = match f.precision() {
            Some(count) => &digits[..count.min(digits.len())],
            None => digits.trim_end_matches('0'),
        };
        let point = if decimals.is_empty() { "" } else { "." };
        write!(f, "{year:04}-{month:02}-{day:02}T")?;
        write!(f, "{hour:02}:{minute:02}:{second:02}{point}{decimals} TDB")
    }
}

/// Year, month and day, `days` after 2000-01-01. A game at high warp soon leaves the range of
/// years that date crates accept.
fn civil_date(days: i128) -> (i128, usize, i128) {
    // Years that start on 1 March have their leap day last, as have 4, 100 and 400 of them.
    let mut day = days - 60;
    let mut year = 2000 + 400 * day.div_euclid(146_097);
    day = day.rem_euclid(146_097);
    for (years, length, most) in [(100, 36_524, 3), (4, 1_461, 24), (1, 365, 3)] {
        let count = (day / length).min(most);
        year += years * count;
        day -= length * count;
    }
    let mut month = 3;
    for length in [31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31] {
        if day < length {
            break;
        }
        day -= length;
        month += 1;
    }
    if month > 12 { (year + 1, month - 12, day + 1) } else { (year, month, day + 1) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_print_as_they_were_written() {
        for text in [
            "2000-01-01T12:00:00 TDB",
            "1900-02-28T23:59:59.25 TDB",
            "1900-03-01T00:00:00 TDB",
            "2024-02-29T06:30:00 TDB",
            "2400-02-29T00:00:00 TDB",
            "2099-12-31T00:00:01 TDB",
        ] {
            assert_eq!(text.parse::<Epoch>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn utc_is_converted_with_its_leap_seconds() {
        let utc: Epoch = "2020-12-31T23:58:50.816 UTC".parse().unwrap();
        let tdb: Epoch = "2021-01-01T00:00:00 TDB".parse().unwrap();
        assert!((utc.since_j2000() - tdb.since_j2000()).as_secs().abs() < 1e-3);
    }

    fn date(text: &str) -> Epoch {
        text.parse().unwrap_or_else(|error| panic!("{error}"))
    }

    #[test]
    fn other_spellings_give_the_same_date() {
        for (usual, spellings) in [
            (
                "2024-02-13T18:00:00 TDB",
                &[
                    " 2024-02-13 18:00 tdb\t",
                    "2024/2/13 6:00:00 pm TDB",
                    "2024.02.13\u{a0}18:00:00,000 (TDB)",
                    "A.D. 2024-Feb-13 18:00:00.0000 TDB",
                    "13 February 2024, 18:00 TDB",
                    "Tue, 13th of Feb 2024 at 18:00 TDB",
                    "Feb. 13, 2024 6:00 PM TDB",
                    "13.02.2024 18:00 TDB",
                    "2/13/2024 18:00 TDB",
                    "20240213T180000TDB",
                    "2024-044T18:00:00 TDB",
                    "2024年2月13日 18:00 TDB",
                    "JD 2460354.25 TDB",
                    "mjd60353,75 TDB",
                ][..],
            ),
            ("1900-01-01T00:00:00 TDB", &["1/1/1900 12:00 AM TDB", "1899-12-31 24:00 TDB"]),
            ("1858-11-17T00:00:00 TDB", &["MJD 0 TDB", "17-Nov-1858 TDB"]),
            ("0000-01-01T00:00:00 TDB", &["JD 1721059.5 TDB"]),
            ("9999-12-31T12:00:00 TDB", &["JD 5373484 TDB"]),
            ("2000-01-01T12:00:00 TDB", &["J2000", "j2000.0", "JD 2451545 TDB"]),
        ] {
            for text in spellings {
                assert_eq!(date(text).to_string(), usual, "{text}");
            }
        }
    }

    #[test]
    fn time_scales_and_offsets_name_the_same_moment() {
        // In 2024 TAI was 37 s ahead of UTC. GPS is 19 s behind TAI, and TT 32.184 s ahead.
        for text in [
            "2024-02-13T18:00:00Z",
            "2024-02-13 19:00:00+01:00",
            "2024-02-13T12:30-0530",
            "2024-02-14 03:00 GMT+9",
            "JD 2460354.25 UTC",
            "2024-02-13T18:00:37 TAI",
            "2024-02-13T18:00:18 GPS",
            "2024-02-13T18:01:09.184 TT",
        ] {
            assert_eq!(date(text), date("2024-02-13T18:00:00 UTC"), "{text}");
        }
    }

    #[test]
    fn a_date_is_read_on_a_scale_as_its_text_is_parsed() {
        // From 200 BC to AD 10200, in steps that are no whole number of nanoseconds.
        for step in -2_200..8_200 {
            let date = Epoch(WorldTime::from_attos(step * 31_556_789_123_456_789_123_456_789));
            for scale in [TimeScale::TDB, TimeScale::TT, TimeScale::UTC] {
                let text = date.to_string().replace("TDB", &scale.to_string());
                assert_eq!(date.read_on(scale), text.parse().ok(), "{text}");
            }
        }
    }

    #[test]
    fn a_leap_second_is_a_second_of_its_own() {
        let seconds = |text| date(text).since_j2000().as_secs();
        for (text, after) in [("2016-12-31 23:59:60.5 UTC", 1.5), ("2017-01-01 UTC", 2.0)] {
            assert!((seconds(text) - seconds("2016-12-31 23:59:59 UTC") - after).abs() < 1e-6);
        }
    }

    #[test]
    fn texts_that_are_no_date_are_refused_with_the_cause() {
        for (text, cause) in [
            ("2000-01-01T12:00:00", "no time scale"),
            ("01/02/2024 UTC", "may be 2024-02-01 or 2024-01-02"),
            ("01.02.2024", "ambiguous"),
            ("13/02/24 UTC", "four digits"),
            ("12024-02-13 UTC", "four digits"),
            ("JD 60353.75 TDB", "four digits"),
            ("2000-13-01T00:00:00 TDB", "not in the calendar"),
            ("2023-02-29 TDB", "not in the calendar"),
            ("2023-366 TDB", "not in the calendar"),
            ("2024-02-13 24:30 TDB", "not in the calendar"),
            ("2024-02-13 13:00 PM TDB", "not in the calendar"),
            ("2015-12-31 23:59:60 UTC", "not in the calendar"),
            ("2016-12-31 23:59:60 TT", "not in the calendar"),
            ("2024-02-13 18:00 EST", "one known time scale"),
            ("2024-02-13 18:00Z TDB", "one known time scale"),
            ("2024-02-13 18:00+01:00 TDB", "one known time scale"),
            ("2024-02-13-18:00 UTC", "one known time scale"),
            ("2024-02-13-12:00 UTC", "one known time scale"),
            ("2024-02-13.5 TDB", "one known time scale"),
            ("2000-é TDB", "not a date"),
            ("TDB", "not a date"),
            ("", "not a date"),
        ] {
            let error = text.parse::<Epoch>().expect_err(text).to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
