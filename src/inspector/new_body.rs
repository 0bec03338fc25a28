//! A body that is being made, and is not in the world yet.

use bevy::ecs::world::EntityWorldMut;
use bevy_egui::egui::Ui;

use super::form::{self, Form};
use super::place::{self, Place};
use super::search::Search;
use super::sketch::{PATH, Sketch};
use super::{InspectedSky, body, field};
use crate::engine::{BodyId, BodyMass, BodySpec, Edit, Motion};
use crate::gravity::BodyView;
use crate::orbit::{Conic, Elements, StateVector};
use crate::units::WorldScale;
use crate::{scenario::Looks, scene::OrbitLine};

/// A new craft's mass in kg, so that it can burn. In dimensionless units it has none.
const CRAFT_MASS: f64 = 1000.0;

pub(super) struct NewBody {
    name: String,
    motion: Motion,
    mass: f64,
    radius: f64,
    color: [u8; 3],
    has_line: bool,
    parent: Option<BodyId>,
    place: Place,
    search: Search,
    /// Once it is sent, the least id that it can get. A refusal leaves the form as it was.
    sent: Option<BodyId>,
}

impl NewBody {
    /// A craft in orbit around the selected body, or else the heaviest; in an empty world, a star.
    pub fn new(sky: &InspectedSky) -> Self {
        let heaviest = || sky.gravity.body(sky.survey.heaviest?);
        let parent = sky.body().filter(|body| body.gm() > 0.0).or_else(heaviest);
        let is_real = sky.gravity.units().metres().is_some();
        let (motion, mass) = match parent {
            Some(_) => (Motion::Craft, if is_real { CRAFT_MASS } else { 0.0 }),
            None => (Motion::Massive, sky.scale().map_or(1.0, WorldScale::mass)),
        };
        Self {
            name: format!("Body {}", sky.gravity.engine.view().next_id().number()),
            motion,
            mass,
            radius: 0.0,
            color: [PATH.r(), PATH.g(), PATH.b()],
            has_line: true,
            parent: parent.map(BodyView::id),
            place: first_place(sky, parent),
            search: Search::default(),
            sent: None,
        }
    }

    /// Draws the form, and returns whether it stays open.
    pub fn panel(&mut self, ui: &mut Ui, sky: &mut InspectedSky, form: &mut Form) -> bool {
        form::text_row(ui, "Name", &mut self.name);
        ui.horizontal(|ui| {
            let label = form::caption(ui, "Colour");
            ui.color_edit_button_srgb(&mut self.color).labelled_by(label);
            ui.checkbox(&mut self.has_line, "Orbit line")
                .on_hover_text("Draw its orbit in the scene.");
        });
        let picked = self.search.pick(ui, "Around", &sky.gravity, &mut self.parent);
        let parent = self.parent.and_then(|id| sky.gravity.body(id));
        if picked || (parent.is_none() && self.parent.take().is_some()) {
            self.place = first_place(sky, parent);
        }
        self.motion = form.choice(ui, "", self.motion, body::MOTIONS).unwrap_or(self.motion);
        let [mass, radius] = body::mass_and_radius(ui, form, self.mass, self.radius);
        (self.mass, self.radius) = (mass.unwrap_or(self.mass), radius.unwrap_or(self.radius));

        let mass = BodyMass::Mass(self.mass);
        let own_gm = if self.motion == Motion::Craft { 0.0 } else { mass.gm(form.units).max(0.0) };
        self.place = place::rows(ui, form, self.place, parent, own_gm).unwrap_or(self.place);
        if let Some(parent) = parent {
            let gm = parent.gm() + own_gm;
            let conic = self.place.state(gm).and_then(|state| Conic::new(state, gm));
            *sky.preview = conic.ok().map(|conic| Sketch::of_conic(&conic, parent));
        }

        let placement = self.place.placement(parent);
        let buttons = ui.horizontal(|ui| {
            let add = field::button(ui, form.live, "Add", "Spawn this body.");
            (add.clicked(), ui.button("Discard").clicked())
        });
        let (add, discard) = buttons.inner;
        if let Some(placement) = placement.filter(|_| add) {
            let spec = BodySpec::new(self.motion, mass, placement);
            let spec = spec.with_name(self.name.trim()).with_radius(self.radius);
            self.sent = Some(sky.gravity.engine.view().next_id());
            sky.gravity.send(Edit::Spawn(Box::new(spec)));
        }
        !discard
    }

    pub fn dress(&self, mut body: EntityWorldMut) {
        body.insert(Looks::new(self.color.map(|part| f32::from(part) / 255.0)));
        if self.has_line {
            body.insert(OrbitLine::default());
            #[cfg(feature = "gizmos")]
            body.insert(crate::scene::LineColor(bevy::color::Color::srgb_u8(
                self.color[0],
                self.color[1],
                self.color[2],
            )));
        }
    }

    /// The body, once it is in the world.
    pub fn arrived<'a>(&self, sky: &'a InspectedSky) -> Option<BodyView<'a>> {
        let first = self.sent?;
        let mut newer = sky.gravity.bodies().rev().take_while(|body| body.id() >= first);
        newer.find(|body| body.name() == self.name.trim())
    }
}

/// A circle that is clear of the parent's surface and well inside its sphere of influence.
fn first_place(sky: &InspectedSky, parent: Option<BodyView>) -> Place {
    let Some(parent) = parent else { return Place::State(StateVector::default()) };
    let usual = sky.scale().map_or(1.0, WorldScale::length);
    if parent.gm() == 0.0 {
        let beside = bevy::math::DVec3::X * (4.0 * parent.radius()).max(1e-3 * usual);
        return Place::State(StateVector::new(beside, Default::default()));
    }
    let sphere = sky.survey.primary(&sky.gravity, parent.id()).and_then(|outer| {
        let distance = parent.relative_to(outer)?.position.length();
        Some(distance * libm::pow(parent.gm() / outer.gm(), 0.4))
    });
    let radius = sphere.filter(|it| it.is_normal()).map_or(0.6 * usual, |sphere| 0.1 * sphere);
    Place::Elements(Elements::new(radius.max(1.5 * parent.radius()), 0.0))
}
