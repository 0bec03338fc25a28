//! A body's place as a state and as orbital elements, either of which can be changed.

use bevy::math::DVec3;
use bevy_egui::egui::{Id, Ui, vec2};

use super::field::{self, STEP};
use super::form::{self, Form};
use super::search::name;
use super::sketch::Sketch;
use crate::engine::Placement;
use crate::gravity::BodyView;
use crate::orbit::{Conic, Elements, OrbitError, StateVector};
use crate::units::{Quantity, readable};

/// The side of the sketch, which is that of the third column.
const SKETCH: f32 = 104.0;
const TILTED: &str = "About the equator";

/// A place relative to a parent, in the form that it was given. A state has no memory of the node
/// of a flat orbit or the periapsis of a circle, which a user may type before the tilt.
#[derive(Clone, Copy)]
pub(super) enum Place {
    State(StateVector),
    Elements(Elements),
}

impl Place {
    pub fn placement(self, parent: Option<BodyView>) -> Option<Placement> {
        match (self, parent.map(BodyView::id)) {
            (Self::State(state), None) => Some(Placement::World(state)),
            (Self::State(state), Some(parent)) => Some(Placement::Relative(parent, state)),
            (Self::Elements(elements), parent) => Some(Placement::Orbit(parent?, elements)),
        }
    }

    pub fn state(self, gm: f64) -> Result<StateVector, OrbitError> {
        match self {
            Self::State(state) => Ok(state),
            Self::Elements(elements) => elements.to_state(gm),
        }
    }
}

/// Draws the place of a body that pulls with `own_gm`, and returns a new one that the user gave.
pub(super) fn rows(
    ui: &mut Ui,
    form: &mut Form,
    place: Place,
    parent: Option<BodyView>,
    own_gm: f64,
) -> Option<Place> {
    let gm = own_gm + parent.map_or(0.0, BodyView::gm);
    let state = place.state(gm).unwrap_or_default();
    let position = form.vector(ui, "Position", Quantity::Length, state.position);
    let velocity = form.vector(ui, "Velocity", Quantity::Speed, state.velocity);
    let moved = position.or(velocity).map(|_| {
        let velocity = velocity.unwrap_or(state.velocity);
        Place::State(StateVector::new(position.unwrap_or(state.position), velocity))
    });
    let Some((parent, conic)) = parent.zip(Conic::new(state, gm).ok()) else { return moved };

    let mut is_tilted = ui.data(|data| data.get_temp(Id::new(TILTED))).unwrap_or(false);
    let pole = parent.orientation() * DVec3::Z;
    if pole.z < 1.0 - 1e-12 {
        let help = "Measure the angles from the equator of the primary, and not from the world's XY plane.";
        ui.checkbox(&mut is_tilted, TILTED).on_hover_text(help);
        ui.data_mut(|data| data.insert_temp(Id::new(TILTED), is_tilted));
    }
    let old = if let Place::Elements(given) = place { given } else { conic.elements() };
    let old = if is_tilted { old.to_equator(pole) } else { old };
    ui.add_space(4.0);
    let new = ui.horizontal_top(|ui| {
        let new = ui.vertical(|ui| elements(ui, form, old)).inner;
        Sketch::of_conic(&conic, parent).show(ui, vec2(SKETCH, SKETCH + 18.0));
        new
    });
    if let Some(period) = conic.period() {
        let axis = form.text(Quantity::Length, old.semi_major_axis());
        ui.label(format!("Semi-major axis {axis}, period {}", readable::time(period)));
    }
    if old.periapsis() < parent.radius() {
        form::warning(ui, format!("The periapsis is inside {}.", name(parent)));
    }
    let possible = |&new: &Elements| form.notes.check(new.to_state(gm)).is_some();
    let new =
        new.inner.filter(possible).map(|new| if is_tilted { new.about_equator(pole) } else { new });
    moved.or(new.map(Place::Elements))
}

/// The orbit is given by its periapsis, which unlike the semi-major axis stays finite and
/// positive as the eccentricity is dragged through 1.
fn elements(ui: &mut Ui, form: &mut Form, old: Elements) -> Option<Elements> {
    use Quantity::{Angle, Length, Number};
    let mut rows = [
        ("Periapsis", Length, old.periapsis(), "The closest distance to the primary."),
        ("Eccentricity", Number, old.eccentricity(), "0 is a circle; from 1 it escapes."),
        ("Inclination", Angle, old.inclination(), "The tilt from the XY plane."),
        ("Node", Angle, old.node(), "The longitude of the ascending node."),
        ("Argument", Angle, old.periapsis_argument(), "From the node to periapsis."),
        ("True anomaly", Angle, old.true_anomaly(), "From periapsis to the body."),
    ];
    let mut changed = false;
    field::grid(ui, "orbit", |ui| {
        for (name, kind, value, help) in &mut rows {
            let field = form.field(name, *kind, *value);
            let field = if *kind == Length { field } else { field.linear(STEP) };
            if let Some(new) = form.row(ui, field, help) {
                (*value, changed) = (new, true);
            }
        }
    });
    let [periapsis, eccentricity, inclination, node, argument, anomaly] = rows.map(|row| row.2);
    changed.then(|| {
        Elements::from_periapsis(periapsis, eccentricity)
            .with_inclination(inclination)
            .with_node(node)
            .with_periapsis_argument(argument)
            .with_true_anomaly(anomaly)
    })
}
