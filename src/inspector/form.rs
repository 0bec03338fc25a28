//! The rows that a panel edits the world through.

use bevy::math::DVec3;
use bevy_egui::egui::{Button, Color32, Id, Label, TextEdit, Ui, Visuals};

use super::field::{self, COLUMN, Field};
use super::notes::Notes;
use crate::units::{Quantity, Units, readable};

/// What every row needs to know.
pub(super) struct Form<'a> {
    pub units: Units,
    /// Whether edits are taken, which they are not in playback.
    pub live: bool,
    pub notes: &'a mut Notes,
}

impl Form<'_> {
    pub fn field<'n>(&self, name: &'n str, kind: Quantity, value: f64) -> Field<'n> {
        Field::new(name, kind, value, self.units).enabled(self.live)
    }

    pub fn text(&self, kind: Quantity, value: f64) -> String {
        readable::quantity(kind, value, self.units)
    }

    /// A whole row of a grid, for a field.
    pub fn row(&mut self, ui: &mut Ui, field: Field, help: &str) -> Option<f64> {
        let value = field.labelled(ui, help, self.notes);
        ui.end_row();
        value
    }

    /// A whole row of a grid, for a quantity that is dragged by factors.
    pub fn size(
        &mut self,
        ui: &mut Ui,
        name: &str,
        kind: Quantity,
        value: f64,
        help: &str,
    ) -> Option<f64> {
        self.row(ui, self.field(name, kind, value), help)
    }

    /// Three fields side by side under their name and their length.
    pub fn vector(&mut self, ui: &mut Ui, name: &str, kind: Quantity, old: DVec3) -> Option<DVec3> {
        ui.label(format!("{name} ({})", self.text(kind, old.length())));
        let step = field::STEP * if old == DVec3::ZERO { 1.0 } else { old.length() };
        let mut new = None;
        field::grid(ui, name, |ui| {
            for (index, axis) in ["x", "y", "z"].into_iter().enumerate() {
                let name = format!("{name} {axis}");
                let field = self.field(&name, kind, old[index]).linear(step);
                if let Some(value) = field.show(ui, &format!("{name}, in world axes."), self.notes)
                {
                    new.get_or_insert(old)[index] = value;
                }
            }
        });
        new
    }

    /// A line of options, each with its text and its help. Returns one that was newly picked.
    pub fn choice<T: Copy + PartialEq>(
        &self,
        ui: &mut Ui,
        name: &str,
        chosen: T,
        options: &[(T, &str, &str)],
    ) -> Option<T> {
        let mut picked = None;
        ui.horizontal(|ui| {
            if !name.is_empty() {
                caption(ui, name);
            }
            ui.spacing_mut().item_spacing.x = 2.0;
            for &(option, text, help) in options {
                let button =
                    ui.add_enabled(self.live, Button::new(text).selected(option == chosen));
                if button.on_hover_text(help).on_disabled_hover_text(help).clicked() {
                    picked = Some(option);
                }
            }
        });
        picked.filter(|&picked| picked != chosen)
    }
}

/// A name outside a grid, after which the row goes on at a grid's second column.
pub(super) fn caption(ui: &mut Ui, name: &str) -> Id {
    let label = ui.add(Label::new(name).extend());
    let gap = COLUMN + field::GAP - ui.spacing().item_spacing.x - label.rect.width();
    ui.add_space(gap.max(0.0));
    label.id
}

/// A line of text to type. Returns whether it changed.
pub(super) fn text_row(ui: &mut Ui, name: &str, text: &mut String) -> bool {
    let row = ui.horizontal(|ui| {
        let label = caption(ui, name);
        let field = TextEdit::singleline(text).id_salt(name).desired_width(f32::INFINITY);
        ui.add(field).labelled_by(label).changed()
    });
    row.inner
}

pub(super) fn warning(ui: &mut Ui, text: impl Into<String>) {
    ui.colored_label(ui.visuals().warn_fg_color, text.into());
}

/// The colour of a fault. egui's own pure red is hard to read on its dark panels.
pub(super) fn red(visuals: &Visuals) -> Color32 {
    if visuals.dark_mode { Color32::LIGHT_RED } else { visuals.error_fg_color }
}

/// Asks whether to replace a file, and returns the answer once the user has given one.
pub(super) fn ask_to_replace(ui: &mut Ui) -> Option<bool> {
    warning(ui, "That file exists.");
    let [replace, cancel] = ["Replace", "Cancel"].map(|text| ui.button(text).clicked());
    (replace || cancel).then_some(replace)
}
