//! Numbers with units, as people write them: `"7.5 km/s"`, `"10y"`.

use core::{f64::consts::PI, fmt, str::FromStr};

use super::{ASTRONOMICAL_UNIT, GRAVITATIONAL_CONSTANT, Units, WorldTime};

/// Each unit's spellings, the usual one first, and its size in SI units.
type Table = &'static [(&'static [&'static str], f64)];

const LENGTHS: Table = &[
    (&["m", "metre", "metres", "meter", "meters"], 1.0),
    (&["km", "kilometre", "kilometres", "kilometer", "kilometers"], 1e3),
    (&["au"], ASTRONOMICAL_UNIT),
    (&["ly"], 9_460_730_472_580_800.0),
    (&["pc"], ASTRONOMICAL_UNIT * 648_000.0 / PI),
];
/// Earth's and the Sun's follow from the nominal `GM` of IAU 2015 resolution B3.
const MASSES: Table = &[
    (&["kg"], 1.0),
    (&["t", "tonne", "tonnes"], 1e3),
    (&["Mearth", "M_earth", "M⊕"], 3.986_004e14 / GRAVITATIONAL_CONSTANT),
    (&["Msun", "M_sun", "M☉"], 1.327_124_4e20 / GRAVITATIONAL_CONSTANT),
];
/// All are whole seconds, which the exact reading of a [`WorldTime`] relies on.
const TIMES: Table = &[
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
    (&["min", "mins", "minute", "minutes"], 60.0),
    (&["h", "hr", "hrs", "hour", "hours"], 3_600.0),
    (&["d", "day", "days"], 86_400.0),
    (&["y", "yr", "yrs", "year", "years"], 31_557_600.0),
];
const FORCES: Table = &[(&["N"], 1.0), (&["kN"], 1e3), (&["MN"], 1e6)];
const PRESSURES: Table = &[(&["Pa"], 1.0), (&["kPa"], 1e3), (&["bar"], 1e5), (&["atm"], 101_325.0)];
const TORQUES: Table =
    &[(&["Nm", "N m", "N*m", "N·m"], 1.0), (&["kNm", "kN m", "kN*m", "kN·m"], 1e3)];
const INERTIAS: Table = &[
    (&["kg m^2", "kg*m^2", "kg m2", "kg m²", "kg·m²"], 1.0),
    (&["t m^2", "t*m^2", "t m2", "t m²", "t·m²"], 1e3),
];
const ANGLES: Table =
    &[(&["deg", "°", "º", "degree", "degrees"], PI / 180.0), (&["rad", "radian", "radians"], 1.0)];

/// A kind of quantity, which decides the units that a text may use.
///
/// ```
/// # use bevy_orrery::units::{Quantity, Units};
/// assert_eq!(Quantity::Speed.parse("7546 m/s", Units::Km), Ok(7.546));
/// assert_eq!(Quantity::Length.parse("7000", Units::Km), Ok(7000.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quantity {
    /// A plain number, with no unit.
    Number,
    /// `m`, `km`, `au`, `ly` or `pc`.
    Length,
    /// `kg`, `t`, `Mearth` or `Msun`.
    Mass,
    /// `s`, `min`, `h`, `d` or `y` (365.25 d). For an exact time, parse a [`WorldTime`].
    Time,
    /// A length over a time, such as `km/s` or `au/d`.
    Speed,
    /// A length cubed over a time squared, such as `km^3/s^2`.
    Gm,
    /// `N`, `kN` or `MN`.
    Force,
    /// `deg` or `rad`. A bare angle is in degrees, and the result is in radians.
    Angle,
    /// A length squared, such as `m^2`.
    Area,
    /// A mass over a length cubed, such as `kg/m^3`.
    Density,
    /// `Pa`, `kPa`, `bar` or `atm`.
    Pressure,
    /// `Nm` or `kNm`.
    Torque,
    /// A moment of inertia: `kg m^2` or `t m^2`.
    Inertia,
}

/// A text that is not a quantity of the kind asked for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} {problem}")]
pub struct QuantityError {
    text: String,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("is not a finite number")]
    NotANumber,
    #[error("is too large")]
    TooLarge,
    #[error("has a comma, which is ambiguous; write 1.5 or 1500")]
    Comma,
    #[error("has a number in pieces; write it as 1500 or 1.5e3")]
    Pieces,
    #[error("has the unit {0:?}, but {kind} takes {units}", kind = .1, units = .1.known_units())]
    Unit(String, Quantity),
    #[error("has a unit, but the units are Dimensionless; write a bare number")]
    Dimensionless,
}

impl QuantityError {
    /// The message without the text that it is about.
    pub(crate) fn problem(&self) -> impl fmt::Display {
        &self.problem
    }
}

impl Problem {
    fn of(self, text: &str) -> QuantityError {
        QuantityError { text: text.to_owned(), problem: self }
    }
}

impl Quantity {
    /// The value of `text` in a world's units. A bare number is in those units already.
    pub fn parse(self, text: &str, units: Units) -> Result<f64, QuantityError> {
        let value = split(text).and_then(|(number, unit)| {
            let value: f64 = number.parse().map_err(|_| Problem::NotANumber)?;
            let value = self.convert(value, unit, units)?;
            value.is_finite().then_some(value).ok_or(Problem::TooLarge)
        });
        value.map_err(|problem| problem.of(text))
    }

    fn convert(self, value: f64, unit: &str, units: Units) -> Result<f64, Problem> {
        if unit.is_empty() {
            return Ok(if self == Self::Angle { value.to_radians() } else { value });
        }
        let size = self.size_of(unit).ok_or_else(|| Problem::Unit(unit.to_owned(), self))?;
        let own_size = match (self, units.metres()) {
            (Self::Number | Self::Time | Self::Angle, _) | (Self::Mass, Some(_)) => 1.0,
            (_, None) => return Err(Problem::Dimensionless),
            (Self::Length | Self::Speed | Self::Force, Some(metres)) => metres,
            (Self::Gm, Some(metres)) => metres * metres * metres,
            (Self::Area | Self::Torque | Self::Inertia, Some(metres)) => metres * metres,
            (Self::Pressure, Some(metres)) => 1.0 / metres,
            (Self::Density, Some(metres)) => 1.0 / (metres * metres * metres),
        };
        // A value in the world's own unit keeps its bits.
        Ok(if size == own_size { value } else { value * size / own_size })
    }

    /// The size of a unit in SI units.
    fn size_of(self, unit: &str) -> Option<f64> {
        let ratio = || unit.split_once('/').map(|(above, below)| (above.trim(), below.trim()));
        match self {
            // Letter case is free but for these: a lone M may be mega or miles, and mN is milli.
            _ if ["M", "mN", "mn", "Mn"].contains(&unit) => None,
            Self::Speed => {
                let (length, time) = ratio()?;
                Some(look_up(LENGTHS, length)? / look_up(TIMES, time)?)
            }
            Self::Gm => {
                let (length, time) = ratio()?;
                let length = look_up(LENGTHS, length.strip_suffix(['3', '³']).map(base)?)?;
                let time = look_up(TIMES, time.strip_suffix(['2', '²']).map(base)?)?;
                Some(length * length * length / (time * time))
            }
            Self::Area => {
                let length = look_up(LENGTHS, unit.strip_suffix(['2', '²']).map(base)?)?;
                Some(length * length)
            }
            Self::Density => {
                let (mass, length) = ratio()?;
                let length = look_up(LENGTHS, length.strip_suffix(['3', '³']).map(base)?)?;
                Some(look_up(MASSES, mass)? / (length * length * length))
            }
            _ => look_up(self.table(), unit),
        }
    }

    fn table(self) -> Table {
        match self {
            Self::Length => LENGTHS,
            Self::Mass => MASSES,
            Self::Time => TIMES,
            Self::Force => FORCES,
            Self::Angle => ANGLES,
            Self::Pressure => PRESSURES,
            Self::Torque => TORQUES,
            Self::Inertia => INERTIAS,
            Self::Number | Self::Speed | Self::Gm | Self::Area | Self::Density => &[],
        }
    }

    fn known_units(self) -> String {
        match self {
            Self::Number => "none".into(),
            Self::Speed => "m/s, km/s, au/d or another length over a time".into(),
            Self::Gm => "m^3/s^2, km^3/s^2, au^3/d^2 or the like".into(),
            Self::Area => "m^2, km^2 or another length squared".into(),
            Self::Density => "kg/m^3 or another mass over a length cubed".into(),
            _ => self.table().iter().map(|(names, _)| names[0]).collect::<Vec<_>>().join(", "),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Number => "a plain number",
            Self::Length => "a length",
            Self::Mass => "a mass",
            Self::Time => "a time",
            Self::Speed => "a speed",
            Self::Gm => "a GM",
            Self::Force => "a force",
            Self::Angle => "an angle",
            Self::Area => "an area",
            Self::Density => "a density",
            Self::Pressure => "a pressure",
            Self::Torque => "a torque",
            Self::Inertia => "a moment of inertia",
        })
    }
}

fn look_up(table: Table, unit: &str) -> Option<f64> {
    let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(unit));
    table.iter().find(|(names, _)| is_named(names)).map(|&(_, size)| size)
}

fn base(power: &str) -> &str {
    power.strip_suffix('^').unwrap_or(power)
}

/// A text's number, in the form that `f64` parses, and its unit.
fn split(text: &str) -> Result<(String, &str), Problem> {
    if text.contains(',') {
        return Err(Problem::Comma);
    }
    let text = text.trim();
    let in_number = |c: char| c.is_ascii_digit() || "+-−._eE".contains(c);
    let number = &text[..text.find(|c| !in_number(c)).unwrap_or(text.len())];
    let number = number.trim_end_matches(['e', 'E']);
    let unit = text[number.len()..].trim_start();
    let number = number.replace('_', "").replace('−', "-");
    number.parse::<f64>().map_err(|_| Problem::NotANumber)?;
    let rest = unit.trim_start_matches(['\'', '’', '×', 'x', '*', ' ']);
    if rest.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(Problem::Pieces);
    }
    Ok((number, unit))
}

/// Reads seconds, or a number with a [unit of time](Quantity::Time), as the exact decimal:
/// `"0.1"` is 10¹⁷ attoseconds, and not the `f64` nearest to that.
impl FromStr for WorldTime {
    type Err = QuantityError;

    fn from_str(text: &str) -> Result<Self, QuantityError> {
        let attos = split(text).and_then(|(number, unit)| {
            let seconds = Quantity::Time.convert(1.0, unit, Units::Si)?;
            let attos = attoseconds(number.trim_start_matches(['+', '-']), seconds as u64)
                .filter(|&attos| attos <= Self::MAX.as_attos())
                .ok_or(Problem::TooLarge)?;
            Ok(if number.starts_with('-') { -attos } else { attos })
        });
        attos.map(Self::from_attos).map_err(|problem| problem.of(text))
    }
}

/// An unsigned decimal times `seconds`, to the nearest attosecond, by long multiplication.
fn attoseconds(number: &str, seconds: u64) -> Option<i128> {
    let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let decimals = mantissa.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let mut power = i64::from(exponent.parse::<i32>().ok()?) + 18 - decimals as i64;
    let mut digits = mantissa.bytes().rev().filter(u8::is_ascii_digit).peekable();
    let (mut attos, mut carry) = (0_i128, 0);
    while digits.peek().is_some() || carry > 0 {
        carry += digits.next().map_or(0, |digit| u64::from(digit - b'0')) * seconds;
        let digit = i128::from(carry % 10);
        if power >= 0 && digit > 0 {
            let place = 10_i128.checked_pow(power.try_into().ok()?)?;
            attos = attos.checked_add(digit.checked_mul(place)?)?;
        } else if power == -1 && digit >= 5 {
            attos += 1;
        }
        (carry, power) = (carry / 10, power + 1);
    }
    Some(attos)
}

#[cfg(test)]
mod tests {
    use super::{Quantity::*, *};

    #[test]
    fn quantities_convert_to_the_units_of_the_world() {
        for (kind, text, units, expected) in [
            (Length, "1 au", Units::Km, 149_597_870.7),
            (Length, "1.5km", Units::Si, 1500.0),
            (Length, " −1_000\u{a0}m ", Units::Km, -1.0),
            (Length, "1 ly", Units::Au, 63_241.077_084_266),
            (Length, "1 pc", Units::Au, 206_264.806_247_096),
            (Mass, "2.5e3 t", Units::Au, 2.5e6),
            (Mass, "1 Msun", Units::Km, 1.988_409_870_698_051e30),
            (Speed, "1 au/d", Units::Km, 1_731.456_836_805_555_6),
            (Speed, "36 km / h", Units::Si, 10.0),
            (Gm, "3.986004418e14 m^3/s^2", Units::Km, 398_600.441_8),
            (Gm, "1 km³/s²", Units::Si, 1e9),
            (Area, "20 m^2", Units::Km, 2e-5),
            (Density, "1.225 kg/m³", Units::Km, 1.225e9),
            (Force, "2 kN", Units::Km, 2.0),
            (Time, "1y", Units::Dimensionless, 31_557_600.0),
            (Angle, "180", Units::Si, PI),
            (Angle, "90°", Units::Si, PI / 2.0),
            (Angle, "2 rad", Units::Dimensionless, 2.0),
        ] {
            let found = kind.parse(text, units).unwrap();
            assert!((found / expected - 1.0).abs() < 1e-14, "{text} is {found}");
        }
    }

    #[test]
    fn letter_case_is_free_where_it_cannot_change_the_meaning() {
        for (kind, usual, other) in [
            (Length, "2 km", "2\tKM"),
            (Length, "2 au", "2 Au"),
            (Length, "2 m", "2 Metres"),
            (Mass, "2 Msun", "2 MSUN"),
            (Time, "2 d", "2D"),
            (Speed, "2 m/s", "2 M/S"),
            (Gm, "2 km^3/s^2", "2 KM^3/S^2"),
            (Force, "2 kN", "2 KN"),
            (Angle, "2 deg", "2 Degrees"),
        ] {
            assert_eq!(kind.parse(other, Units::Km), Ok(kind.parse(usual, Units::Km).unwrap()));
        }
        assert_eq!(Force.parse("2 MN", Units::Si), Ok(2e6));
        for text in ["2 mN", "2 mn"] {
            assert!(Force.parse(text, Units::Si).is_err(), "{text}");
        }
    }

    #[test]
    fn a_value_in_the_unit_of_the_world_keeps_its_bits() {
        assert_eq!(Length.parse("0.00465047 au", Units::Au), Ok(0.004_650_47));
        assert_eq!(Gm.parse("398600.435507 km3/s2", Units::Km), Ok(398_600.435_507));
    }

    #[test]
    fn doubtful_texts_are_refused_with_the_cause() {
        for (text, cause) in [
            ("1,5 km", "ambiguous"),
            ("1,500 km", "ambiguous"),
            ("5 M", "a length takes m, km, au, ly, pc"),
            ("5 kg", "a length takes"),
            ("1 500 km", "in pieces"),
            ("1'500 km", "in pieces"),
            ("1.5 × 10^3 km", "in pieces"),
            ("1.2.3 km", "not a finite number"),
            ("NaN", "not a finite number"),
            ("inf km", "not a finite number"),
            ("", "not a finite number"),
            ("1e999", "too large"),
            ("1e300 pc", "too large"),
        ] {
            let error = Length.parse(text, Units::Km).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
        assert!(Mass.parse("1 kg", Units::Dimensionless).is_err());
    }

    #[test]
    fn times_are_exact_decimals() {
        for (text, seconds) in [
            ("0.1", "0.1"),
            ("1.1 d", "95040"),
            ("-.25min", "-15"),
            ("1e-18", "0.000000000000000001"),
            ("0.6e-18 s", "0.000000000000000001"),
            ("1e-99", "0"),
            ("0e99", "0"),
            ("1.000000000000000000000001E+9 y", "31557600000000000.0000000315576"),
        ] {
            assert_eq!(text.parse::<WorldTime>().unwrap().to_string(), seconds);
        }
        for text in ["2e19", "1e99 y", "1e99999999999", "5 m", "soon"] {
            assert!(text.parse::<WorldTime>().is_err(), "{text}");
        }
    }
}
