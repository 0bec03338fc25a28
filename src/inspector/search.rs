//! A list of bodies that can be searched, and costs a frame the same however long it is.

use bevy_egui::egui::{Button, ComboBox, PopupCloseBehavior, ScrollArea, TextEdit, Ui};

use super::{form, survey};
use crate::engine::BodyId;
use crate::gravity::{BodyView, OrbitalGravity};

/// The names compared in one frame, which take well under a millisecond.
const NAMES_PER_FRAME: usize = 8192;
const INDENT: f32 = 14.0;

#[derive(Default)]
pub(super) struct Search {
    filter: String,
    found: Vec<BodyId>,
    /// The last body compared. Ids rise and names never change, so none is compared twice.
    reached: Option<BodyId>,
    restores: u64,
}

impl Search {
    /// Draws the search field, and those rows of the list that are in sight. `row` gets the room by
    /// which to indent a body below its primary.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        gravity: &OrbitalGravity,
        rows: f32,
        mut row: impl FnMut(&mut Ui, BodyView, f32),
    ) {
        let bodies = gravity.bodies();
        let hint = format!("Search {} bodies", bodies.len());
        let field = TextEdit::singleline(&mut self.filter).hint_text(hint);
        let changed = ui.add(field.desired_width(f32::INFINITY)).changed();
        if core::mem::replace(&mut self.restores, gravity.restores) != gravity.restores || changed {
            (self.found, self.reached) = (Vec::new(), None);
        }
        let filtered = !self.filter.trim().is_empty();
        let searching = filtered && self.go_on(gravity);
        if searching {
            ui.ctx().request_repaint();
        }
        let count = if filtered { self.found.len() } else { bodies.len() };
        if filtered && count == 0 {
            ui.label(if searching { "Searching…" } else { "No body has that in its name." });
            return;
        }

        let height = ui.spacing().interact_size.y;
        let in_sight = rows * (height + ui.spacing().item_spacing.y);
        let area = ScrollArea::vertical().id_salt("bodies").auto_shrink([false, true]);
        let area = area.max_height(in_sight).min_scrolled_height(in_sight);
        let (mut stale, tree) = (false, if filtered { None } else { survey::tree(gravity) });
        area.show_rows(ui, height, count, |ui, rows| {
            for index in rows {
                let listed = || Some(gravity.engine.view().body_at(index)?.properties.id);
                let (id, depth) = match tree.as_ref().and_then(|tree| tree.get(index)) {
                    Some(&(id, depth)) => (Some(id), depth),
                    None => (if filtered { Some(self.found[index]) } else { listed() }, 0),
                };
                match id.and_then(|id| gravity.body(id)) {
                    Some(body) => {
                        _ = ui.horizontal(|ui| row(ui, body, INDENT * depth.min(6) as f32))
                    }
                    None => stale = true,
                }
            }
        });
        if stale {
            self.found.retain(|&id| gravity.body(id).is_some());
        }
    }

    /// Compares the next names, and returns whether more are left.
    fn go_on(&mut self, gravity: &OrbitalGravity) -> bool {
        let mut rest = gravity.engine.view().bodies_after(self.reached);
        let filter = self.filter.trim().to_lowercase();
        for body in rest.by_ref().take(NAMES_PER_FRAME) {
            let (id, name) = (body.properties.id, &body.properties.name);
            let name = if name.is_empty() { id.to_string() } else { name.to_lowercase() };
            self.found.extend(name.contains(&filter).then_some(id));
            self.reached = Some(id);
        }
        rest.len() > 0
    }

    /// A row with a menu that sets `chosen`. Returns whether it did.
    pub fn pick(
        &mut self,
        ui: &mut Ui,
        label: &str,
        gravity: &OrbitalGravity,
        chosen: &mut Option<BodyId>,
    ) -> bool {
        let old = *chosen;
        ui.horizontal(|ui| {
            let caption = form::caption(ui, label);
            let shown = old.and_then(|id| gravity.body(id)).map_or("Pick a body".into(), name);
            let menu = ComboBox::from_id_salt(label).selected_text(shown).truncate();
            let menu = menu.width(ui.available_width().min(200.0)).height(f32::INFINITY);
            let menu = menu.close_behavior(PopupCloseBehavior::CloseOnClickOutside);
            let menu = menu.show_ui(ui, |ui| {
                ui.set_max_width(190.0);
                self.show(ui, gravity, 10.5, |ui, body, indent| {
                    ui.add_space(indent);
                    if name_button(ui, body, old) {
                        *chosen = Some(body.id());
                        ui.close();
                    }
                });
            });
            menu.response.labelled_by(caption);
        });
        *chosen != old
    }
}

/// A body's name in a list. Returns whether it was clicked.
pub(super) fn name_button(ui: &mut Ui, body: BodyView, selected: Option<BodyId>) -> bool {
    ui.add(Button::selectable(selected == Some(body.id()), name(body)).truncate()).clicked()
}

/// What to call a body, which may have no name.
pub(super) fn name(body: BodyView) -> String {
    if body.name().is_empty() { body.id().to_string() } else { body.name().into() }
}
