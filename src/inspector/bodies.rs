//! The tree of bodies, with the selected one or a new one under it.

use bevy::prelude::{Entity, Mut, World};
use bevy_egui::egui::{Button, Ui};

use super::form::Form;
use super::new_body::NewBody;
use super::search::{self, Search};
use super::{InspectedSky, body, field};
use crate::{gravity::BodyView, scene::View};

/// The rows in sight. The half shows that there are more.
const ROWS: f32 = 9.5;

#[derive(Default)]
pub(super) struct Bodies {
    search: Search,
    new: Option<NewBody>,
    /// The body that has just been made, and is yet to get its looks.
    made: Option<(Entity, NewBody)>,
}

impl Bodies {
    /// Gives a body that has just been made its colour and its orbit line.
    pub fn dress(&mut self, world: &mut World) {
        if let Some((entity, new)) = self.made.take()
            && let Ok(body) = world.get_entity_mut(entity)
        {
            new.dress(body);
        }
    }

    pub fn panel(&mut self, ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) {
        if let Some(new) = &mut self.new {
            if let Some(body) = new.arrived(sky) {
                let (id, entity) = (body.id(), body.entity());
                (*sky.selected, self.made) = (Some(id), self.new.take().map(|new| (entity, new)));
            } else if !new.panel(ui, sky, form) {
                self.new = None;
            }
            return;
        }
        self.search.show(ui, &sky.gravity, ROWS, |ui, body, indent| {
            if let Some(view) = &mut sky.view {
                focus_button(ui, body, view);
            }
            ui.add_space(indent);
            if search::name_button(ui, body, *sky.selected) {
                *sky.selected = Some(body.id());
            }
        });
        let help = "Make a body from its elements or its state, and see its orbit first.";
        if field::button(ui, form.live, "New body…", help).clicked() {
            self.new = Some(NewBody::new(sky));
        }
        if let Some(edit) = sky.body().and_then(|it| body::panel(ui, it, sky.primary(), form)) {
            sky.gravity.send(edit);
        }
    }
}

fn focus_button(ui: &mut Ui, body: BodyView, view: &mut Mut<View>) {
    let focused = view.focus() == Some(body.entity());
    let button = ui.add(Button::new("Focus").selected(focused));
    if button.on_hover_text("Keep this body at the scene's origin.").clicked() {
        view.set_focus((!focused).then(|| body.entity()));
    }
}
