//! Dates as people and programs write them.
//!
//! hifitime supplies the calendar and the time scales. Its parser is not used, because that takes
//! only one spelling, and reads a leap second as the second before.

use hifitime::{Duration, TimeScale};

use super::{WorldTime, utc};

const NANOS: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * NANOS;
/// In nanoseconds: the Julian dates of J2000, of the start of the year 0 and of the end of 9999.
pub(super) const J2000: i128 = 2_451_545 * DAY;
pub(super) const FOUR_DIGIT_YEARS: core::ops::Range<i128> =
    1_721_060 * DAY - DAY / 2..5_373_485 * DAY - DAY / 2;
const MODIFIED_JULIAN_ZERO: i128 = 2_400_000 * DAY + DAY / 2;
/// In bytes. No spelling comes near it.
const LONGEST: usize = 200;

const MONTHS: &str =
    "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER";
const WEEKDAYS: &str = "MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY";

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub(super) enum Problem {
    #[error("is not a date")]
    NotADate,
    #[error("is not in the calendar")]
    NoSuchMoment,
    #[error("needs a year of four digits")]
    Year,
    #[error(
        "is ambiguous: it may be {year:04}-{other:02}-{one:02} or {year:04}-{one:02}-{other:02}"
    )]
    Ambiguous { one: u8, other: u8, year: i32 },
    // Time scales differ by over a minute, in which Earth moves 2,000 km, so none is assumed.
    #[error("has no time scale")]
    NoScale,
    #[error("does not end in one known time scale, or an offset from UTC such as +01:00")]
    UnknownScale,
}

/// The nanoseconds of TDB from J2000 to the date in `text`, and whether that date is in UTC and
/// [too early](utc::is_too_early) to be exact.
pub(super) fn read(text: &str) -> Result<(i128, bool), Problem> {
    if text.len() > LONGEST {
        return Err(Problem::NotADate);
    }
    let text = text.to_ascii_uppercase().replace(['−', '–', '‑'], "-");
    let tokens = tokens(&text);
    let mut words = Words(&tokens);
    // What a clock of the time scale shows, counted from when it showed the date of J2000.
    let (shown, leap, has_clock) = match words.0 {
        ["J", "2000"] | ["J", "2000", ".", "0"] => return Ok((0, false)),
        ["JD" | "MJD", ..] => (words.julian_date()?, false, false),
        _ => {
            let midnight = words.day()?;
            let clock = words.time_of_day()?;
            let (of_day, leap) = clock.unwrap_or_default();
            (midnight + of_day, leap, clock.is_some())
        }
    };
    let (scale, ahead) = words.zone()?;
    // In `2024-02-13-12:00` the hours are no offset.
    if ahead != 0 && !has_clock {
        return Err(Problem::UnknownScale);
    }
    let tdb = |shown| to_tdb(shown - ahead, scale);
    // Second 60 was read as 59. It is real if the next minute starts over a second after 59: a
    // whole second more at a leap second, and a tenth more at a step before 1972.
    if leap && tdb(shown + NANOS) - tdb(shown) < NANOS + NANOS / 20 {
        return Err(Problem::NoSuchMoment);
    }
    let is_rough = scale == TimeScale::UTC && utc::is_too_early(shown - ahead);
    Ok((tdb(shown) + i128::from(leap) * NANOS, is_rough))
}

/// The nanoseconds of TDB from J2000 to when a clock on `scale` is `shown` past the date of J2000.
pub(super) fn to_tdb(shown: i128, scale: TimeScale) -> i128 {
    let (shown, scale) = match utc::lag(shown) {
        Some(lag) if scale == TimeScale::UTC => (shown + lag, TimeScale::TAI),
        _ => (shown, scale),
    };
    let date = j2000(scale) + Duration::from_total_nanoseconds(shown);
    nanos(date.to_tdb_duration()) - nanos(j2000(TimeScale::TDB).to_tdb_duration())
}

fn j2000(scale: TimeScale) -> hifitime::Epoch {
    hifitime::Epoch::from_gregorian_at_noon(2000, 1, 1, scale)
}

fn nanos(span: Duration) -> i128 {
    let (centuries, nanos) = span.to_parts();
    i128::from(centuries) * i128::from(hifitime::NANOSECONDS_PER_CENTURY) + i128::from(nanos)
}

/// Runs of digits, runs of letters, and other characters one by one, without spaces and brackets.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let alike = |c: char| {
            (c.is_ascii_digit() && first.is_ascii_digit())
                || (c.is_ascii_alphabetic() && first.is_ascii_alphabetic())
        };
        let run = text.len() - text.trim_start_matches(alike).len();
        let token;
        (token, text) = text.split_at(run.max(first.len_utf8()));
        tokens.extend((!first.is_whitespace() && !"()".contains(first)).then_some(token));
    }
    tokens
}

fn is_number(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_digit())
}

/// A number of one or two digits.
fn small(token: &str) -> Result<u8, Problem> {
    token.parse().ok().filter(|_| token.len() <= 2).ok_or(Problem::NotADate)
}

/// The place, from 1, of the name in `names` that starts with these three or more letters.
fn named(names: &str, token: &str) -> Option<u8> {
    let found = (1..).zip(names.split(' ')).find(|(_, name)| name.starts_with(token));
    found.filter(|_| token.len() >= 3).map(|(number, _)| number)
}

/// The start of a day, from J2000.
fn midnight(year: i32, month: u8, day: u8) -> Result<i128, Problem> {
    let date = hifitime::Epoch::maybe_from_gregorian(year, month, day, 0, 0, 0, 0, TimeScale::TAI);
    let since =
        |date: hifitime::Epoch| nanos(date.duration) - nanos(j2000(TimeScale::TAI).duration);
    date.map(since).map_err(|_| Problem::NoSuchMoment)
}

/// The tokens that are yet to be read.
struct Words<'a>(&'a [&'a str]);

impl<'a> Words<'a> {
    fn take_if(&mut self, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (&first, rest) = self.0.split_first().filter(|(first, _)| fits(first))?;
        self.0 = rest;
        Some(first)
    }

    fn skip(&mut self, any_of: &[&str]) -> bool {
        self.take_if(|token| any_of.contains(&token)).is_some()
    }

    fn digits(&mut self) -> Result<&'a str, Problem> {
        self.take_if(is_number).ok_or(Problem::NotADate)
    }

    /// A whole number of `unit` and any decimals that follow, to the nearest nanosecond.
    fn with_decimals(&mut self, whole: &str, unit: &str) -> Result<i128, Problem> {
        let decimals = match *self.0 {
            ["." | ",", decimals, ref rest @ ..] if is_number(decimals) => {
                self.0 = rest;
                decimals
            }
            _ => "0",
        };
        let span: WorldTime =
            format!("{whole}.{decimals}{unit}").parse().map_err(|_| Problem::Year)?;
        Ok((span.as_attos() + NANOS / 2) / NANOS)
    }

    fn julian_date(&mut self) -> Result<i128, Problem> {
        let zero = if self.skip(&["MJD"]) { MODIFIED_JULIAN_ZERO } else { 0 };
        self.skip(&["JD"]);
        let days = self.digits()?;
        let date = zero + self.with_decimals(days, "d")?;
        FOUR_DIGIT_YEARS.contains(&date).then_some(date - J2000).ok_or(Problem::Year)
    }

    /// A number or a month, and what separates it from the next.
    fn part(&mut self, is_last: bool) -> Result<&'a str, Problem> {
        let part = self.take_if(|token| is_number(token) || named(MONTHS, token).is_some());
        self.skip(&["ST", "ND", "RD", "TH", "年", "月", "日"]);
        self.skip(if is_last { &[","] } else { &["-", "/", ".", ",", "OF"] });
        part.ok_or(Problem::NotADate)
    }

    /// The start of the day.
    fn day(&mut self) -> Result<i128, Problem> {
        if let ["A", ".", "D", ".", rest @ ..] = self.0 {
            self.0 = rest;
        } else if self.take_if(|token| named(WEEKDAYS, token).is_some()).is_some() {
            self.skip(&[","]);
        }
        let year = |token: &str| token.parse().ok().filter(|_| token.len() == 4);
        let parts = match *self.0 {
            [all, ref rest @ ..] if is_number(all) && all.len() == 8 => {
                self.0 = rest;
                [&all[..4], &all[4..6], &all[6..]]
            }
            [first, "-", day, ref rest @ ..] if is_number(day) && day.len() == 3 => {
                self.0 = rest;
                let year = year(first).ok_or(Problem::Year)?;
                let days = midnight(year, 1, 1)?..midnight(year + 1, 1, 1)?;
                let day = days.start + (day.parse::<i128>().unwrap_or(0) - 1) * DAY;
                return days.contains(&day).then_some(day).ok_or(Problem::NoSuchMoment);
            }
            _ => [self.part(false)?, self.part(false)?, self.part(true)?],
        };
        match (parts, year(parts[0]), year(parts[2])) {
            ([_, month, day], Some(year), _) => {
                midnight(year, named(MONTHS, month).map_or_else(|| small(month), Ok)?, small(day)?)
            }
            ([one, other, _], _, Some(year)) => match (named(MONTHS, one), named(MONTHS, other)) {
                (Some(month), _) => midnight(year, month, small(other)?),
                (_, Some(month)) => midnight(year, month, small(one)?),
                _ => {
                    let (one, other) = (small(one)?, small(other)?);
                    match (midnight(year, other, one), midnight(year, one, other)) {
                        (Ok(_), Ok(_)) if one != other => {
                            Err(Problem::Ambiguous { one, other, year })
                        }
                        (day_first, month_first) => day_first.or(month_first),
                    }
                }
            },
            _ => Err(Problem::Year),
        }
    }

    /// The time since midnight, if one is given, and whether it is in second 60, which it counts as 59.
    fn time_of_day(&mut self) -> Result<Option<(i128, bool)>, Problem> {
        let marked = self.skip(&["T", "AT"]);
        let (hour, minute, second) = match *self.0 {
            [hour, ":", ref rest @ ..] => {
                self.0 = rest;
                let minute = self.digits()?;
                (hour, minute, self.skip(&[":"]).then(|| self.digits()).transpose()?)
            }
            [all, ref rest @ ..] if marked && is_number(all) && matches!(all.len(), 4 | 6) => {
                self.0 = rest;
                (&all[..2], &all[2..4], Some(&all[4..]).filter(|second| !second.is_empty()))
            }
            _ if marked => return Err(Problem::NotADate),
            _ => return Ok(None),
        };
        let (hour, minute, whole) = (small(hour)?, small(minute)?, small(second.unwrap_or("0"))?);
        let second = second.map_or(Ok(0), |second| self.with_decimals(second, "s"))?;
        let hour = match (self.take_if(|token| ["AM", "PM"].contains(&token)), hour) {
            (None, _) => hour,
            (Some(half), 1..=12) => hour % 12 + if half == "PM" { 12 } else { 0 },
            (Some(_), _) => return Err(Problem::NoSuchMoment),
        };
        let since = (i128::from(hour) * 60 + i128::from(minute)) * 60 * NANOS + second;
        let leap = whole == 60;
        let exists = (hour < 24 || since == DAY) && minute < 60 && whole <= 60;
        exists
            .then_some(Some((since - i128::from(leap) * NANOS, leap)))
            .ok_or(Problem::NoSuchMoment)
    }

    /// The time scale, and how far the clock is ahead of it. Nothing may follow.
    fn zone(&mut self) -> Result<(TimeScale, i128), Problem> {
        const UTC: &[&str] = &["UTC", "UT", "GMT", "Z"];
        let scale = match self.0 {
            [] => return Err(Problem::NoScale),
            ["TDB"] => TimeScale::TDB,
            ["TT" | "TDT"] => TimeScale::TT,
            ["TAI"] => TimeScale::TAI,
            ["GPS" | "GPST"] => TimeScale::GPST,
            [name] if UTC.contains(name) => TimeScale::UTC,
            _ => {
                let named = self.skip(UTC);
                let ahead = self.offset().ok_or(Problem::UnknownScale)?;
                if !named {
                    self.skip(UTC);
                }
                let is_last = self.0.is_empty();
                return is_last.then_some((TimeScale::UTC, ahead)).ok_or(Problem::UnknownScale);
            }
        };
        Ok((scale, 0))
    }

    fn offset(&mut self) -> Option<i128> {
        let sign = if self.take_if(|token| ["+", "-"].contains(&token))? == "+" { 1 } else { -1 };
        let (hours, minutes) = match self.digits().ok()? {
            both if both.len() == 4 => both.split_at(2),
            hours if self.skip(&[":"]) => (hours, self.digits().ok()?),
            hours => (hours, "0"),
        };
        let (hours, minutes) = (small(hours).ok()?, small(minutes).ok()?);
        let ahead = sign * (i128::from(hours) * 60 + i128::from(minutes)) * 60 * NANOS;
        (hours <= 14 && minutes < 60).then_some(ahead)
    }
}
