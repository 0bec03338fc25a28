//! The `GM`, the mass and the radius among a target's physical data.
//!
//! These data are written for people, two to a line, with labels that differ from body to body. Only
//! values that state their unit, or whose block does, are taken, and only if they agree.

use super::header::Line;

/// In km³/s², kg and km.
pub(super) struct Physical {
    pub gm: Option<f64>,
    pub mass: Option<f64>,
    pub radius: Option<f64>,
}

/// The radii that a block may give, from the most wanted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Radius {
    Mean,
    Plain,
    Equatorial,
    /// That of a gravity field or a photosphere.
    Reference,
}

impl Physical {
    pub fn read(lines: &[Line]) -> Self {
        let (mut gms, mut masses, mut radii) = (Vec::new(), Vec::new(), Vec::new());
        for (_, line) in lines {
            // Each piece but the first is a value and then the label of the next.
            let pieces: Vec<_> = line.split('=').collect();
            for (index, pair) in pieces.windows(2).enumerate() {
                let Some(figure) = Figure::read(pair[1]) else { continue };
                let label = Label { text: pair[0], follows_value: index > 0 };
                gms.extend(label.gm_power().and_then(|power| figure.single(power)));
                masses.extend(label.mass_power(figure.unit).and_then(|power| figure.single(power)));
                radii.extend(label.radius(figure.unit).zip(figure.geometric_mean()));
            }
        }
        let best = radii.iter().map(|&(kind, _)| kind).min();
        let radii: Vec<_> = radii.iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect();
        Self { gm: agreed(&gms), mass: agreed(&masses), radius: agreed(&radii) }
    }
}

fn agreed(values: &[f64]) -> Option<f64> {
    let usable = |first: &f64| first.is_finite() && *first > 0.0;
    values.first().copied().filter(|first| usable(first) && values.iter().all(|it| it == first))
}

fn squeezed(label: &str) -> String {
    label.to_lowercase().replace(|c: char| c.is_whitespace() || "()[],;^*\"".contains(c), "")
}

/// The exponent of a [squeezed] factor such as `x10^22`, or 0 if there is no factor.
fn power_of(factor: &str) -> Option<i32> {
    match factor.trim_start_matches('x') {
        "" => Some(0),
        factor => factor.strip_prefix("10")?.parse::<i8>().ok().map(i32::from),
    }
}

/// The text before an `=`.
struct Label<'t> {
    text: &'t str,
    /// Whether the text starts with the value of the label on its left.
    follows_value: bool,
}

impl Label<'_> {
    /// What the label has before and after a word in lower case, both [squeezed].
    fn around(&self, word: &str) -> Option<(String, String)> {
        let text = self.text.to_lowercase();
        let (mut before, after) = text.rsplit_once(word)?;
        if self.follows_value {
            // That value ends at a wide gap or, where it fills its column, at its last digit.
            for gap in ["  ", "\t", "n.a."] {
                before = before.rsplit(gap).next()?;
            }
            before = before.rsplit(|c: char| c.is_ascii_digit()).next()?;
        }
        Some((squeezed(before), squeezed(after)))
    }

    /// For a label of `GM`, the power of ten that gives km³/s².
    fn gm_power(&self) -> Option<i32> {
        let (before, unit) = self.text.rsplit_once("GM")?;
        if before.ends_with(|c: char| !c.is_whitespace()) {
            return None;
        }
        let unit = squeezed(unit);
        if unit.is_empty() {
            // A small body has a bare `GM=`: the heading of its block gives the unit.
            return Some(0);
        }
        let factor = ["km3/s2", "km3s-2"].iter().find_map(|known| unit.strip_suffix(known))?;
        power_of(factor.trim_start_matches("planet"))
    }

    /// For a label of the body's mass, the power of ten that gives kg. The unit may be in the label
    /// or follow the value.
    fn mass_power(&self, value_unit: &str) -> Option<i32> {
        let (_, after) = self.around("mass").filter(|(before, _)| before.is_empty())?;
        [("kg", 0), ("g", -3)].into_iter().find_map(|(unit, power)| {
            let factor =
                after.strip_suffix(unit).or((value_unit == unit).then_some(after.as_str()))?;
            // Pluto's block has the body's name in the label.
            Some(power_of(factor.trim_start_matches("pluto"))? + power)
        })
    }

    /// For a label of the body's radius in km, which radius it is.
    fn radius(&self, value_unit: &str) -> Option<Radius> {
        if self.text.split_whitespace().last() == Some("RAD") {
            return Some(Radius::Mean);
        }
        let (before, after) = self.around("radius").or_else(|| self.around("radii"))?;
        let kind = match before.as_str() {
            mean if mean.ends_with("mean") => Radius::Mean,
            _ if after.contains("gravity") || after.contains("photosphere") => Radius::Reference,
            "" | "solar" => Radius::Plain,
            equatorial if equatorial.starts_with("equ") => Radius::Equatorial,
            _ => return None,
        };
        let remarks = ["km", "iau", "1bar", "gravity", "photosphere", "ofpluto", "re", "rp"];
        let rest = remarks.iter().fold(after.clone(), |rest, remark| rest.replace(remark, ""));
        // What may be left is the year of the IAU's report.
        let is_year = rest.len() == 4 && after.contains(&format!("iau{rest}"));
        let is_km = after.contains("km") || value_unit == "km";
        (is_km && (rest.is_empty() || is_year)).then_some(kind)
    }
}

/// A value as Horizons writes it: `606 +- 0.5`, `13.1 x11.1 x9.3` or `1.08 (10^-4)`.
struct Figure<'t> {
    /// One number, or one for each axis of a body.
    numbers: Vec<&'t str>,
    /// The power of ten that follows them.
    power: i32,
    /// The word after that, which may be a unit.
    unit: &'t str,
}

impl<'t> Figure<'t> {
    fn read(text: &'t str) -> Option<Self> {
        let (first, mut rest) = number(text.trim_start().trim_start_matches('~'))?;
        let (mut numbers, mut power) = (vec![first], 0);
        loop {
            rest = rest.trim_start();
            if let Some(factor) = rest.trim_start_matches(['(', 'x', '*', ' ']).strip_prefix("10^")
            {
                rest = factor.trim_start_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
                power = factor[..factor.len() - rest.len()].parse::<i8>().ok()?.into();
                rest = rest.trim_start_matches(')');
            } else if let Some(after) = past_uncertainty(rest) {
                rest = after;
            } else if let Some(axis) = rest.strip_prefix(['x', 'X', '×']) {
                let next;
                (next, rest) = number(axis)?;
                numbers.push(next);
            } else {
                let unit = rest.split_whitespace().next().unwrap_or_default();
                return Some(Self { numbers, power, unit });
            }
        }
    }

    /// A number times a power of ten, with one rounding.
    fn scaled(&self, number: &str, power: i32) -> Option<f64> {
        let (digits, own) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let power = i32::from(own.parse::<i16>().ok()?) + self.power + power;
        format!("{digits}e{power}").parse().ok()
    }

    fn single(&self, power: i32) -> Option<f64> {
        let [number] = self.numbers[..] else { return None };
        self.scaled(number, power)
    }

    /// Of three semi-axes, this is the radius of the sphere with the same volume.
    fn geometric_mean(&self) -> Option<f64> {
        let product = self.numbers.iter().map(|it| self.scaled(it, 0)).product::<Option<f64>>()?;
        match self.numbers.len() {
            1 => Some(product),
            2 => Some(product.sqrt()),
            3 => Some(libm::cbrt(product)),
            _ => None,
        }
    }
}

/// The number that a text starts with, and the rest. One with a comma in it is doubtful.
fn number(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let is_digit = |c: char| c.is_ascii_digit();
    let mut rest = text.trim_start_matches(|c| is_digit(c) || c == '.');
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        rest = exponent.strip_prefix(['+', '-']).unwrap_or(exponent).trim_start_matches(is_digit);
    }
    let number = &text[..text.len() - rest.len()];
    let has_comma = rest.strip_prefix(',').is_some_and(|after| after.starts_with(is_digit));
    (number.parse::<f64>().is_ok() && !has_comma).then_some((number, rest))
}

/// What follows an uncertainty such as `+- 0.5`, `(+-1)` or `(2+-4)`, if a text starts with one.
fn past_uncertainty(text: &str) -> Option<&str> {
    match text.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((inside, after)) => inside.contains("+-").then_some(after),
        None => Some(number(["+-", "+/-", "±"].iter().find_map(|it| text.strip_prefix(it))?)?.1),
    }
}
