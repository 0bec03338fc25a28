//! How a planet turns, and the lowest terms of its gravity field.

use core::f64::consts::TAU;

use bevy::math::DVec3;
use bevy_egui::egui::Ui;

use super::{field, form::Form};
use crate::engine::{Edit, Harmonics};
use crate::gravity::BodyView;
use crate::units::Quantity;

/// The terms that can be typed here. A scenario or code can give any others.
const TERMS: [(&str, (u32, u32), &str); 4] = [
    (
        "C20",
        (2, 0),
        "The bulge at the equator: -0.000484 for Earth. It turns the planes of orbits.",
    ),
    ("C22", (2, 2), "How much longer the body is along its own X: 0.000035 for the Moon."),
    ("C30", (3, 0), "How unlike north and south are. It makes low orbits eccentric."),
    ("C40", (4, 0), "The next term of the bulge, which matters close to a giant planet."),
];

#[derive(Clone, Copy, PartialEq)]
enum Turning {
    Steady,
    Locked,
    Model,
}

/// The rows of an attracting body, and the edit that the user made.
pub(super) fn rows(ui: &mut Ui, form: &mut Form, body: BodyView) -> Option<Edit> {
    let (id, mut edits) = (body.id(), Vec::new());
    let mut options = vec![(Turning::Steady, "Steady", "It turns evenly about a fixed axis.")];
    if body.primary().or(body.locked_to()).is_some() {
        options.push((
            Turning::Locked,
            "Locked",
            "It keeps one face to its primary, as the Moon does.",
        ));
    }
    let mut turning = if body.locked_to().is_some() { Turning::Locked } else { Turning::Steady };
    if body.rotation_model().is_some() {
        options.push((Turning::Model, "Model", "Its pole and its spin follow a formula."));
        turning = Turning::Model;
    }
    edits.extend(match form.choice(ui, "Spin", turning, &options) {
        Some(Turning::Steady) => Some(Edit::SetRotationModel(id, None)),
        Some(Turning::Locked) => Some(Edit::SetTidalLock(id, body.primary().map(BodyView::id))),
        _ => None,
    });
    field::grid(ui, "figure", |ui| {
        let period = Some(TAU / body.spin().length()).filter(|period| period.is_finite());
        let help = "The time of one turn, or 0 for no spin. Setting it makes the spin steady.";
        let axis = body.spin().normalize_or(body.orientation() * DVec3::Z);
        let period = form.size(ui, "Turns in", Quantity::Time, period.unwrap_or(0.0), help);
        edits.extend(
            period.map(|it| {
                Edit::SetSpin(id, if it == 0.0 { DVec3::ZERO } else { axis * (TAU / it) })
            }),
        );

        let none = Harmonics::new(body.radius(), []);
        let harmonics = body.harmonics().unwrap_or(&none);
        for (name, (n, m), help) in TERMS {
            let (own, others): (Vec<_>, Vec<_>) =
                harmonics.terms().iter().partition(|it| (it.0, it.1) == (n, m));
            let (_, _, cosine, sine) = own.first().copied().unwrap_or_default();
            let field = form.field(name, Quantity::Number, cosine).linear(1e-6);
            edits.extend(form.row(ui, field, help).map(|cosine| {
                let terms = others.into_iter().chain([(n, m, cosine, sine)]);
                Edit::SetHarmonics(id, Some(Box::new(Harmonics::new(harmonics.radius(), terms))))
            }));
        }
    });
    if let Some(harmonics) = body.harmonics() {
        ui.horizontal(|ui| {
            ui.label(format!("A gravity field of degree {}", harmonics.degree()));
            if field::button(ui, form.live, "Remove", "Take the whole field away.").clicked() {
                edits.push(Edit::SetHarmonics(id, None));
            }
        });
    }
    edits.pop()
}
