//! A quantity that can be dragged or typed, and the rows that the panels are made of.
//!
//! egui's `DragValue` drags linearly, drops a text that it cannot read in silence, and writes
//! back its rounded text. Any of those would be an edit that the user did not mean.

use bevy_egui::egui::text::{CCursor, CCursorRange};
use bevy_egui::egui::text_edit::TextEditState;
use bevy_egui::egui::{
    Align2, Button, CursorIcon, Grid, Id, Key, Response, RichText, Sense, TextEdit, Ui, Vec2,
    WidgetInfo, WidgetType, Window,
};

use super::notes::Notes;
use crate::units::{Quantity, Units, readable};

/// The points of drag that multiply a value by ten.
const POINTS_PER_DECADE: f64 = 150.0;
/// The window's width in points: a quarter of a 1280-pixel screen with its frame.
pub(super) const WINDOW_WIDTH: f32 = 304.0;
/// The width of a field and of a label, so that three fit in a row.
pub(super) const COLUMN: f32 = 92.0;
/// The room between columns.
pub(super) const GAP: f32 = 6.0;
/// What one point of a linear drag adds to an eccentricity, to an angle in radians, and to a part
/// of a vector as a share of its length.
pub(super) const STEP: f64 = 0.004;

/// One value to show and change.
pub(super) struct Field<'a> {
    name: &'a str,
    kind: Quantity,
    value: f64,
    units: Units,
    /// The change for each point of a linear drag. Without it the drag is logarithmic.
    step: Option<f64>,
    enabled: bool,
}

/// The text in a field that has the keyboard.
#[derive(Clone)]
struct Draft {
    text: String,
    /// What was shown when typing began.
    shown: String,
    unit: &'static str,
    /// Whether it has yet to take the keyboard, which only a widget of this pass may do.
    fresh: bool,
}

impl<'a> Field<'a> {
    pub fn new(name: &'a str, kind: Quantity, value: f64, units: Units) -> Self {
        Self { name, kind, value, units, step: None, enabled: true }
    }

    pub fn linear(self, step: f64) -> Self {
        Self { step: Some(step), ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Draws the name and the field as two cells of a grid.
    pub fn labelled(self, ui: &mut Ui, help: &str, notes: &mut Notes) -> Option<f64> {
        ui.label(self.name).on_hover_text(help);
        self.show(ui, help, notes)
    }

    /// Draws the field. The result is a new value, in the one pass in which the user gave it.
    pub fn show(self, ui: &mut Ui, help: &str, notes: &mut Notes) -> Option<f64> {
        let id = ui.id().with(self.name);
        let draft = ui.data_mut(|data| {
            let draft = data.get_temp::<Draft>(id);
            data.remove::<Draft>(id);
            draft
        });
        let value = match draft {
            Some(draft) if self.enabled => self.typed(ui, id, draft, notes),
            _ => self.dragged(ui, id, help),
        };
        value.filter(|&value| value != self.value)
    }

    fn size(&self, ui: &Ui) -> Vec2 {
        Vec2::new(COLUMN, ui.spacing().interact_size.y)
    }

    fn dragged(&self, ui: &mut Ui, id: Id, help: &str) -> Option<f64> {
        let shown = readable::quantity(self.kind, self.value, self.units);
        let button = Button::new(&shown).sense(Sense::click_and_drag()).min_size(self.size(ui));
        let response = (ui.add_enabled(self.enabled, button))
            .on_hover_cursor(CursorIcon::ResizeHorizontal)
            .on_hover_text(format!("{help}\n\nDrag (finely with Shift), or click and type."))
            .on_disabled_hover_text(help);
        response.widget_info(|| WidgetInfo {
            current_text_value: Some(shown.clone()),
            ..WidgetInfo::labeled(WidgetType::DragValue, self.enabled, self.name)
        });
        if response.clicked() {
            let mut state = TextEditState::default();
            let all = CCursorRange::two(CCursor::new(0), CCursor::new(shown.chars().count()));
            state.cursor.set_char_range(Some(all));
            state.store(ui.ctx(), id);
            let (unit, _) = readable::unit_for(self.kind, self.value, self.units);
            let draft = Draft { text: shown.clone(), shown, unit, fresh: true };
            ui.data_mut(|data| data.insert_temp(id, draft));
            ui.ctx().request_repaint();
        }
        let fine = ui.input(|input| input.modifiers.shift);
        let points = f64::from(response.drag_delta().x) * if fine { 0.1 } else { 1.0 };
        (points != 0.0).then(|| match self.step {
            Some(step) => self.value + step * points,
            // No factor leads away from zero.
            None if self.value == 0.0 => f64::from(points > 0.0),
            None => self.value * libm::exp10(points / POINTS_PER_DECADE),
        })
    }

    fn typed(&self, ui: &mut Ui, id: Id, mut draft: Draft, notes: &mut Notes) -> Option<f64> {
        if core::mem::take(&mut draft.fresh) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let response = ui.add_sized(self.size(ui), TextEdit::singleline(&mut draft.text).id(id));
        if ui.memory(|memory| memory.has_focus(id)) {
            ui.data_mut(|data| data.insert_temp(id, draft));
            return None;
        }
        let cancelled = !response.lost_focus() || ui.input(|input| input.key_pressed(Key::Escape));
        if cancelled || draft.text == draft.shown {
            return None;
        }
        // Typing 2 over "1 au" means 2 au, whatever the world's units are.
        if Quantity::Number.parse(&draft.text, self.units).is_ok() {
            draft.text = format!("{} {}", draft.text, draft.unit);
        }
        let value = self.kind.parse(&draft.text, self.units);
        notes.check(value.map_err(|error| format!("{}: {error}", self.name)))
    }
}

/// A further window, which opens beside the inspector and so leaves a game's own corner clear.
pub(super) fn window<'a>(ui: &Ui, title: &str) -> Window<'a> {
    let corner = ui.ctx().content_rect().right_top() + Vec2::new(-WINDOW_WIDTH - 32.0, 8.0);
    Window::new(RichText::new(title).size(14.0)).pivot(Align2::RIGHT_TOP).default_pos(corner)
}

/// Lays out rows whose first columns line up from one panel to the next.
pub(super) fn grid(ui: &mut Ui, name: &str, rows: impl FnOnce(&mut Ui)) {
    Grid::new(name).min_col_width(COLUMN).spacing([GAP, 3.0]).show(ui, rows);
}

/// A row of a grid with a value that cannot be changed.
pub(super) fn reading(ui: &mut Ui, name: &str, value: String, help: &str) {
    ui.label(name).on_hover_text(help);
    ui.strong(value).on_hover_text(help);
    ui.end_row();
}

/// A button that says what it does, also when it is disabled.
pub(super) fn button(ui: &mut Ui, enabled: bool, text: &str, help: &str) -> Response {
    ui.add_enabled(enabled, Button::new(text)).on_hover_text(help).on_disabled_hover_text(help)
}
