//! Numbers in the unit that suits their size, in a form that [`Quantity::parse`] reads back.

use super::{Quantity, Units};

/// The units to show, largest first, each with the least number of it that is shown.
fn ladder(kind: Quantity) -> &'static [(&'static str, f64)] {
    match kind {
        Quantity::Length => &[("ly", 0.5), ("au", 0.05), ("km", 1.0), ("m", 0.0)],
        Quantity::Mass => &[("Msun", 0.01), ("Mearth", 0.001), ("kg", 0.0)],
        Quantity::Time => &[("y", 2.0), ("d", 1.0), ("h", 1.0), ("min", 2.0), ("s", 0.0)],
        Quantity::Speed => &[("km/s", 1.0), ("m/s", 0.0)],
        Quantity::Force => &[("kN", 1.0), ("N", 0.0)],
        Quantity::Angle => &[("°", 0.0)],
        Quantity::Pressure => &[("kPa", 1.0), ("Pa", 0.0)],
        Quantity::Torque => &[("kNm", 1.0), ("Nm", 0.0)],
        Quantity::Inertia => &[("kg m²", 0.0)],
        Quantity::Area => &[("km²", 1.0), ("m²", 0.0)],
        Quantity::Density => &[("kg/m³", 0.0)],
        _ => &[],
    }
}

/// The unit that suits a value in world units, and the value in that unit.
pub(crate) fn unit_for(kind: Quantity, value: f64, units: Units) -> (&'static str, f64) {
    let in_unit = |&(unit, least): &(&'static str, f64)| {
        let count = value / kind.parse(&format!("1 {unit}"), units).ok()?;
        (count.abs() >= least).then_some((unit, count))
    };
    ladder(kind).iter().find_map(in_unit).unwrap_or(("", value))
}

/// A value in world units, with its unit.
pub(crate) fn quantity(kind: Quantity, value: f64, units: Units) -> String {
    match unit_for(kind, value, units) {
        (unit @ ("" | "°"), count) => format!("{}{unit}", number(count)),
        (unit, count) => format!("{} {unit}", number(count)),
    }
}

/// A span of seconds.
pub(crate) fn time(seconds: f64) -> String {
    quantity(Quantity::Time, seconds, Units::Si)
}

/// A number to four digits, or to all of its whole ones below a million.
pub(crate) fn number(value: f64) -> String {
    let trim = |text: &str| text.trim_end_matches('0').trim_end_matches('.').to_owned();
    match value.abs() {
        0.0 => "0".into(),
        f64::INFINITY => "∞".into(),
        1e3..1e6 => format!("{value:.0}"),
        size @ 1e-3..1e3 => {
            let decimals = (3.0 - libm::log10(size).floor()).max(1.0) as usize;
            trim(&format!("{value:.decimals$}"))
        }
        _ => match format!("{value:.3e}").split_once('e') {
            Some((digits, power)) => format!("{}e{power}", trim(digits)),
            None => value.to_string(),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::{Quantity::*, *};

    #[test]
    fn values_are_shown_in_a_unit_that_suits_them_and_read_back() {
        for (kind, value, units, text) in [
            (Length, 224_396_806.05, Units::Km, "1.5 au"),
            (Length, 3.844e8, Units::Si, "384400 km"),
            (Length, -0.1, Units::Km, "-100 m"),
            (Length, 0.0, Units::Au, "0 m"),
            (Length, 2.5e-7, Units::Dimensionless, "2.5e-7"),
            (Mass, 5.9722e24, Units::Km, "1 Mearth"),
            (Mass, 1e16, Units::Km, "1e16 kg"),
            (Time, 259_200.0, Units::Si, "3 d"),
            (Speed, 7.546_053, Units::Km, "7.546 km/s"),
            (Angle, core::f64::consts::FRAC_PI_2, Units::Si, "90°"),
            (Number, 999.99, Units::Si, "1000"),
        ] {
            assert_eq!(quantity(kind, value, units), text);
            assert!((kind.parse(text, units).unwrap() - value).abs() <= 1e-4 * value.abs());
        }
    }
}
