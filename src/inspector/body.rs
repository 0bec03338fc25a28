//! The selected body's mass, radius, motion and place.

use bevy_egui::egui::{Label, RichText, Ui};

use super::form::Form;
use super::place::{self, Place};
use super::search::name;
use super::{field, figure, ground, ship};
use crate::engine::{BodyMass, Edit, Motion, SystemKind};
use crate::gravity::BodyView;
use crate::units::Quantity;

pub(super) const MOTIONS: &[(Motion, &str, &str)] = &[
    (Motion::Massive, "Massive", "Feels gravity and exerts it."),
    (Motion::Craft, "Craft", "Feels gravity and exerts none."),
    (Motion::Rails, "Rails", "Follows an exact conic around its primary."),
    (Motion::Fixed, "Fixed", "Stays where it is put."),
    (Motion::Kinematic, "Kinematic", "Feels no force, and keeps its velocity."),
];

const SYSTEMS: &[(Option<SystemKind>, &str, &str)] = &[
    (None, "Auto", "It and its moons take steps of their own only if that costs no accuracy."),
    (
        Some(SystemKind::Nested),
        "Nested",
        "It and its moons take their own steps, and feel outside tides.",
    ),
    (
        Some(SystemKind::Isolated),
        "Isolated",
        "It and its moons take their own steps, and feel each other alone.",
    ),
];

/// Draws a body, and returns the edit that the user made to it.
pub(super) fn panel(
    ui: &mut Ui,
    body: BodyView,
    primary: Option<BodyView>,
    form: &mut Form,
) -> Option<Edit> {
    let id = body.id();
    let mut edit = None;
    ui.separator();
    // What is half typed for one body must not land on the next.
    ui.push_id(id, |ui| {
        ui.horizontal(|ui| {
            if field::button(ui, form.live, "Delete", "Despawn this body.").clicked() {
                edit = Some(Edit::Despawn(id));
            }
            let relation = match body.motion() {
                Motion::Attached => "attached",
                Motion::Sgp4 => "following SGP4, relative",
                _ => "relative",
            };
            let title = match primary {
                Some(primary) => format!("{}, {relation} to {}", name(body), name(primary)),
                None => format!("{}, in world space", name(body)),
            };
            ui.add(Label::new(RichText::new(title).strong()).truncate());
        });
        if let Some(motion) = form.choice(ui, "", body.motion(), MOTIONS) {
            edit = Some(match primary {
                Some(primary) if motion == Motion::Rails => Edit::PutOnRails(id, primary.id()),
                _ => Edit::SetMotion(id, motion),
            });
        }
        if body.motion() == Motion::Massive
            && let Some(kind) = form.choice(ui, "System", body.asked_system(), SYSTEMS)
        {
            edit = Some(Edit::SetSystem(id, kind));
        }
        let [mass, radius] = mass_and_radius(ui, form, body.mass(), body.radius());
        if let Some(mass) = mass {
            edit = Some(Edit::SetMass(id, BodyMass::Mass(mass)));
        }
        if let Some(radius) = radius {
            edit = Some(Edit::SetRadius(id, radius));
        }
        let state = primary.and_then(|it| body.relative_to(it)).unwrap_or_else(|| body.state());
        if let Some(place) = place::rows(ui, form, Place::State(state), primary, body.gm()) {
            edit = place.placement(primary).map(|placement| Edit::Place(id, placement));
        }
        if body.gm() == 0.0 {
            edit = ship::sections(ui, form, body).or(edit.take());
        } else {
            ui.collapsing("Spin and gravity field", |ui| {
                edit = figure::rows(ui, form, body).or(edit.take())
            });
        }
        ui.collapsing(if body.gm() == 0.0 { "Contact" } else { "Ground and air" }, |ui| {
            let own = match body.gm() {
                0.0 => ground::site(ui, form, body),
                _ => ground::planet(ui, form, body).or(ship::inertia(ui, form, body)),
            };
            edit = ground::collisions(ui, form, body).or(own).or(edit.take());
        });
    });
    edit
}

pub(super) fn mass_and_radius(
    ui: &mut Ui,
    form: &mut Form,
    mass: f64,
    radius: f64,
) -> [Option<f64>; 2] {
    let mut new = [None; 2];
    field::grid(ui, "facts", |ui| {
        new = [
            form.size(ui, "Mass", Quantity::Mass, mass, "Its mass, such as 2 Mearth or 500 kg."),
            form.size(ui, "Radius", Quantity::Length, radius, "Its radius, such as 6378 km."),
        ];
    });
    new
}
