//! The `GM` and the radius among a target's physical data.
//!
//! These data are written for people, two to a line, with labels that differ from body to body. Only
//! labels that state their unit, or whose block does, are taken, and only if they agree.

use super::header::Line;

/// In km³/s² and km.
pub(super) struct Physical {
    pub gm: Option<f64>,
    pub radius: Option<f64>,
}

impl Physical {
    pub fn read(lines: &[Line]) -> Self {
        let (mut gms, mut radii) = (Vec::new(), Vec::new());
        for (_, line) in lines {
            // Each piece but the first is a value and then the label of the next.
            let pieces: Vec<_> = line.split('=').collect();
            for (index, pair) in pieces.windows(2).enumerate() {
                let Some(value) = value(pair[1]) else { continue };
                let label = squeezed(pair[0]);
                let is_radius = label.ends_with("meanradiuskm")
                    || pair[0].split_whitespace().last() == Some("RAD")
                    || (index == 0 && label == "radiuskm");
                radii.extend(is_radius.then(|| value.parse::<f64>().ok()).flatten());
                let power = gm_power(pair[0]);
                gms.extend(power.and_then(|it| format!("{value}{it}").parse::<f64>().ok()));
            }
        }
        Self { gm: agreed(&gms), radius: agreed(&radii) }
    }
}

fn agreed(values: &[f64]) -> Option<f64> {
    let usable = |first: &f64| first.is_finite() && *first > 0.0;
    values.first().copied().filter(|first| usable(first) && values.iter().all(|it| it == first))
}

fn squeezed(label: &str) -> String {
    label.to_lowercase().replace(|c: char| c.is_whitespace() || "(),^\"".contains(c), "")
}

/// The number that a text starts with, unless it is one of three axes or has a factor after it.
fn value(text: &str) -> Option<&str> {
    let text = text.trim_start().trim_start_matches('~');
    let end = text.find([' ', '\t', '+']).unwrap_or(text.len());
    // A plus sign belongs to an exponent, or starts the uncertainty.
    let end =
        if text[..end].ends_with(['e', 'E']) { text.find(' ').unwrap_or(text.len()) } else { end };
    let rest = text[end..].trim_start();
    (!rest.starts_with('x') && !rest.starts_with("(10^")).then_some(&text[..end])
}

/// For a label of `GM` in km³/s², the exponent to write after its value.
fn gm_power(label: &str) -> Option<String> {
    let (before, unit) = label.rsplit_once("GM")?;
    if before.ends_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let unit = squeezed(unit);
    if unit.is_empty() {
        // A small body has a bare `GM=`: the heading of its block gives the unit.
        return Some(String::new());
    }
    let factor = ["km3/s2", "km3s-2"].iter().find_map(|known| unit.strip_suffix(known))?;
    match factor.trim_start_matches("planet").trim_start_matches('x') {
        "" => Some(String::new()),
        factor => Some(format!("e{}", factor.strip_prefix("10")?.parse::<i8>().ok()?)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> (Option<f64>, Option<f64>) {
        let Physical { gm, radius } = Physical::read(&(1..).zip(text.lines()).collect::<Vec<_>>());
        (gm, radius)
    }

    #[test]
    fn each_spelling_of_gm_and_radius_is_read() {
        for (text, gm, radius) in [
            ("GM, km^3/s^2 = 12.5   Vol. Mean Radius (km) = 30.1+-0.2", 12.5, 30.1),
            ("Vol. mean radius, km = 7   GM (km^3 s^-2)= 3.5+- 0.1", 3.5, 7.0),
            (
                "GM (10^11 km^3/s^2) = 1.25\nRadius (km) = 9 +- 1  Core radius (km) = 2",
                1.25e11,
                9.0,
            ),
            ("GM (planet) km^3/s^2 = 8\nGM 1-sigma, km^3/s^2 = 1\nMean radius (km) = 2", 8.0, 2.0),
            ("GM= 4.5E-04    RAD= .25     ROTPER= 5\nGM= 4.5E-04", 4.5e-4, 0.25),
            ("GM= 4.5E+02    RAD= 3", 450.0, 3.0),
        ] {
            assert_eq!(read(text), (Some(gm), Some(radius)), "{text}");
        }
    }

    #[test]
    fn doubtful_values_are_left() {
        for text in [
            "GM= n.a.   RAD= n.a.",
            "Comet physical (GM= km^3/s^2; RAD= km):",
            "Radius (km) = 13.1 x11.1 x9.3   GM (km^3/s^2) = 7.1 (10^-4)",
            "GM, km^3/s^2 = 1\nGM, km^3/s^2 = 2",
            "GM (m^3/s^2) = 5   Polar radius (km) = 4",
        ] {
            assert_eq!(read(text), (None, None), "{text}");
        }
    }
}
