//! The integrator, softening, collisions and relativity.

use core::mem::discriminant;

use bevy_egui::egui::{Checkbox, Ui};

use super::InspectedSky;
use super::field::{self, STEP};
use super::form::Form;
use crate::engine::{CollisionRule, Integrator};
use crate::units::{Quantity, WorldTime};

/// A fixed step starts as this share of the typical orbit.
const FIRST_STEP: f64 = 1e-3;
/// An opening angle to start from when the user takes it over.
const FIRST_THETA: f64 = 0.5;
/// Beyond this many attracting bodies, one Gauss–Legendre step takes over a second.
const MOST_FOR_GAUSS: usize = 4096;

pub(super) fn panel(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    integrator(ui, sky, form);
    field::grid(ui, "softening", |ui| {
        let help = "The Plummer length, within which the pull of a body levels off. 0 is none.";
        let old = sky.gravity.softening();
        if let Some(length) = form.size(ui, "Softening", Quantity::Length, old, help) {
            sky.gravity.set_softening(length);
        }
    });
    collisions(ui, sky, form);

    let mut on = sky.gravity.relativity();
    let possible = form.live && form.units.metres().is_some();
    let help =
        "Add the first post-Newtonian terms. It needs real units, which have a speed of light.";
    let checkbox = ui.add_enabled(possible, Checkbox::new(&mut on, "Relativity"));
    if checkbox.on_hover_text(help).on_disabled_hover_text(help).changed() {
        sky.gravity.set_relativity(on);
    }
}

fn integrator(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    let old = sky.gravity.integrator();
    let period = sky.scale().map_or(1.0, |scale| scale.period(form.units));
    let (step, theta) = match old {
        Integrator::Leapfrog { step } => (step, None),
        Integrator::Tree { step, theta } => (step, theta),
        _ => (WorldTime::from_secs(period * FIRST_STEP), None),
    };
    let options = [
        (Integrator::Auto, "Auto", "Gauss for up to 256 attracting bodies, and then a leapfrog."),
        (Integrator::Gauss, "Gauss", "Order 16 with adaptive steps, over every pair."),
        (Integrator::Leapfrog { step }, "Leapfrog", "Fixed steps over every pair."),
        (Integrator::Tree { step, theta }, "Tree", "Fixed steps that take far groups as one."),
    ];
    let mut new = form.choice(ui, "Integrator", old, &options);
    if new == Some(Integrator::Gauss) && sky.survey.attractors > MOST_FOR_GAUSS {
        form.notes.error("Gauss would stall the game with this many attracting bodies");
        new = None;
    }
    let is_tree = matches!(old, Integrator::Tree { .. });
    if is_tree || matches!(old, Integrator::Leapfrog { .. }) {
        field::grid(ui, "integrator", |ui| {
            let help = "The world time of each step, such as 1 h.";
            if let Some(seconds) =
                form.size(ui, "Step length", Quantity::Time, step.as_secs(), help)
            {
                let step = WorldTime::from_secs(seconds);
                let (tree, leapfrog) =
                    (Integrator::Tree { step, theta }, Integrator::Leapfrog { step });
                new = Some(if is_tree { tree } else { leapfrog });
            }
            if let Some(theta) = is_tree.then(|| opening_angle(ui, form, theta)).flatten() {
                new = Some(Integrator::Tree { step, theta });
            }
        });
    }
    if let Some(new) = new {
        sky.gravity.set_integrator(new);
    }
}

/// Returns a new setting, in which `None` is the engine's own.
fn opening_angle(ui: &mut Ui, form: &mut Form, old: Option<f64>) -> Option<Option<f64>> {
    let help = "From 0.1 to 1.5; less is slower and more exact.";
    let mut new = None;
    match old {
        Some(theta) => {
            let field = form.field("Opening angle", Quantity::Number, theta).linear(STEP);
            new = field.labelled(ui, help, form.notes).map(Some);
        }
        None => _ = ui.label("Opening angle").on_hover_text(help),
    }
    let mut usual = old.is_none();
    if ui.add_enabled(form.live, Checkbox::new(&mut usual, "Default")).changed() {
        new = Some((!usual).then_some(FIRST_THETA));
    }
    ui.end_row();
    new
}

fn collisions(ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
    let old = sky.gravity.collisions();
    let bounce = CollisionRule::Bounce(0.5);
    let bounce = if discriminant(&old) == discriminant(&bounce) { old } else { bounce };
    let options = [
        (CollisionRule::Ignore, "Ignore", "Bodies pass through each other."),
        (CollisionRule::Report, "Report", "They pass through, and an impact is reported."),
        (CollisionRule::Merge, "Merge", "The lighter joins the heavier."),
        (bounce, "Bounce", "They rebound."),
    ];
    let mut new = form.choice(ui, "Collisions", old, &options);
    if let CollisionRule::Bounce(share) = old {
        field::grid(ui, "collisions", |ui| {
            let field = form.field("Restitution", Quantity::Number, share).linear(STEP);
            let help = "The share of their closing speed that they rebound with, from 0 to 1.";
            new = form.row(ui, field, help).map(CollisionRule::Bounce).or(new);
        });
    }
    if let Some(new) = new {
        sky.gravity.set_collisions(new);
    }
}
