//! A gravity field as a game gives it, and in the form that the force kernel uses.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

/// The derived Legendre functions overflow at the poles soon after this degree.
pub const HIGHEST_DEGREE: usize = 1200;
/// A degree begins to fade where it pulls with this share of the whole body's pull. In ten years
/// that much moves the Moon by under a metre.
const FAINT: f64 = 1e-13;

/// The uneven part of a body's gravity, as spherical harmonics that turn with the body.
///
/// Each term is `(n, m, C, S)`: a degree from 2 to 1,200, an order from 0 to the degree, and two fully
/// normalised coefficients with geodesy's signs, as published models list them. The body's own +Z is
/// north, and longitude runs east from its own +X. Craft and attracting bodies both feel the field.
///
/// As a component it gives its body this field, and is then taken off the entity.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{gravity::Harmonics, prelude::*};
/// fn spawn_moon(mut commands: Commands) {
///     let field = Harmonics::new(1.738e6, [(2, 0, -9.088e-5, 0.0), (2, 2, 3.467e-5, 0.0)]);
///     commands.spawn((Body::massive(7.346e22), Radius(1.7374e6), field));
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
pub struct Harmonics {
    radius: f64,
    terms: Vec<(u32, u32, f64, f64)>,
}

impl Harmonics {
    /// A field whose coefficients are referred to this radius. Terms that are left out are zero.
    pub fn new(radius: f64, terms: impl IntoIterator<Item = (u32, u32, f64, f64)>) -> Self {
        Self { radius, terms: terms.into_iter().collect() }
    }

    /// The radius that the coefficients are referred to.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// Each term as `(n, m, C, S)`, in the order in which they were given.
    pub fn terms(&self) -> &[(u32, u32, f64, f64)] {
        &self.terms
    }

    /// The highest degree of its terms.
    pub fn degree(&self) -> u32 {
        self.terms.iter().map(|term| term.0).max().unwrap_or(0)
    }
}

/// The terms of one order, as `(n, C, S)` by rising degree.
#[derive(Debug, PartialEq)]
pub struct Column {
    pub order: usize,
    pub terms: Vec<(usize, f64, f64)>,
}

/// One degree that a field has terms of.
#[derive(Debug, PartialEq)]
pub struct Degree {
    pub number: usize,
    /// Its pull at the reference radius, as a share of the whole body's.
    pub strength: f64,
    /// It fades between this distance and twice that. No higher degree reaches farther.
    pub reach: f64,
}

/// [`Harmonics`] that have been checked and sorted.
#[derive(Debug, PartialEq, Serialize)]
pub struct GravityField {
    pub harmonics: Harmonics,
    /// By rising order.
    #[serde(skip)]
    pub columns: Vec<Column>,
    /// In rising order.
    #[serde(skip)]
    pub degrees: Vec<Degree>,
    /// Deeper than this the pull grows no further. The series holds outside the body only.
    #[serde(skip)]
    pub core: f64,
}

impl GravityField {
    /// The harmonics must have passed `sky_limits::harmonics`.
    pub fn new(harmonics: Harmonics) -> Self {
        let mut terms = harmonics.terms.clone();
        terms.sort_by_key(|&(n, m, ..)| (m, n));

        terms.retain(|&(n, _, cosine, sine)| n >= 2 && (cosine, sine) != (0.0, 0.0));
        let columns = Vec::from_iter(terms.chunk_by(|a, b| a.1 == b.1).map(|terms| Column {
            order: terms[0].1 as usize,
            terms: terms.iter().map(|&(n, _, cosine, sine)| (n as usize, cosine, sine)).collect(),
        }));

        terms.sort_by_key(|term| term.0);
        let (mut degrees, mut reach) = (Vec::new(), 0.0_f64);
        for terms in terms.chunk_by(|a, b| a.0 == b.0).rev() {
            let (n, power) =
                (f64::from(terms[0].0), terms.iter().map(|it| it.2 * it.2 + it.3 * it.3));
            let strength = (n + 1.0) * ((2.0 * n + 1.0) * power.sum::<f64>()).sqrt();
            reach = reach.max(harmonics.radius * libm::pow(strength / FAINT, 1.0 / n).max(1.0));
            degrees.push(Degree { number: terms[0].0 as usize, strength, reach });
        }
        degrees.reverse();
        let highest = degrees.last().map_or(2, |degree| degree.number);
        let core = harmonics.radius * (1.0 - 10.0 / highest as f64).max(0.5);
        Self { harmonics, columns, degrees, core }
    }

    /// The degrees that are felt at a distance.
    #[inline]
    pub fn degrees_at(&self, distance: f64) -> &[Degree] {
        &self.degrees[..self.degrees.partition_point(|degree| distance < 2.0 * degree.reach)]
    }

    /// Whether it is the same at every longitude.
    pub fn is_zonal(&self) -> bool {
        self.columns.last().is_none_or(|column| column.order == 0)
    }

    /// Its J2 times the square of the radius that J2 is referred to.
    pub fn bulge(&self) -> f64 {
        let term = self.harmonics.terms.iter().find(|term| (term.0, term.1) == (2, 0));
        -term.map_or(0.0, |term| term.2)
            * 5.0_f64.sqrt()
            * self.harmonics.radius
            * self.harmonics.radius
    }

    /// What it adds to an attempt at a step, in the units of [`Work`](crate::engine::Work).
    pub fn work(&self) -> usize {
        let length = |column: &Column| column.terms.last().map_or(0, |it| it.0 + 1 - column.order);
        self.columns.iter().map(length).sum::<usize>() / 4
    }
}
