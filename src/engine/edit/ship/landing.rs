//! Standing on the ground, leaving it and coming back.

use bevy::math::{DMat3, DQuat, DVec3};

use super::staging::set_parachutes;
use crate::engine::edit::attitude::{place_rider, rebase, set_attitude};
use crate::engine::edit::carry::{attach, detach};
use crate::engine::edit::motion::{dock, nudge, set_state};
use crate::engine::edit::{Change, Editor};
use crate::engine::forces::{Push, lift_off};
use crate::engine::model::ship::Steering;
use crate::engine::model::surface::Site;
use crate::engine::model::{BodyId, Drive, EditError, Obstacle, ensure, ship_limits};
use crate::engine::reports::Trouble;
use crate::engine::topology::{Assembly, World, pose};
use crate::orbit::StateVector;
use crate::units::Units;

/// In metres a second, or in world units if those are dimensionless.
const USUAL_LANDING_SPEED: f64 = 10.0;

pub fn usual_landing_speed(units: Units) -> f64 {
    USUAL_LANDING_SPEED / units.metres().unwrap_or(1.0)
}

/// A craft against the ground of a planet, in world axes.
pub struct Footing {
    /// The height of its underside over the ground.
    pub clearance: f64,
    pub up: DVec3,
    /// At right angles to the ground.
    pub normal: DVec3,
    /// Relative to the ground.
    pub velocity: DVec3,
}

impl Footing {
    pub fn of(world: &World, craft: usize, planet: usize) -> Self {
        let ground = &world.bodies[planet];
        let (state, axes) = (
            world.state_around(craft, Some(ground.properties.id)),
            pose::axes(world, ground, world.now),
        );
        let (globe, place) =
            (ground.properties.globe(), axes.orientation.conjugate() * state.position);
        Self {
            clearance: globe.clearance(place) - world.properties(craft).radius,
            up: axes.orientation * globe.locate(place).0,
            normal: axes.orientation * globe.normal(place),
            velocity: state.velocity - axes.spin.cross(state.position),
        }
    }

    /// Whether it is on its way out, as after another impact at this instant.
    pub fn is_parting(&self) -> bool {
        self.velocity.dot(self.normal) > 1e-9 * self.velocity.length()
    }

    /// Raises a craft that has sunk in, with its carrier, to the surface.
    pub fn surface(&self, editor: &mut Editor, craft: usize) {
        let root = editor.world.root(craft);
        if self.clearance < 0.0 && editor.world.properties(root).is_movable() {
            nudge(editor, root, StateVector::new(self.up * -self.clearance, DVec3::ZERO));
        }
    }
}

/// Stands a craft at a site on a planet, with its nose up and its +Y to the east.
pub fn place_at(
    editor: &mut Editor,
    index: usize,
    planet: BodyId,
    site: Site,
) -> Result<(), EditError> {
    ship_limits::site(site)?;
    let (world, carrier) = (&*editor.world, editor.world.find(planet)?);
    let (own, ground) = (world.properties(index), &world.bodies[carrier]);
    ensure(!own.attracts, Obstacle::NotACraft)?;
    ensure(
        ground.properties.is_attractor() && ground.properties.radius > 0.0,
        Obstacle::GroundWithoutBody,
    )?;
    let globe = ground.properties.globe();
    let height = globe.checked_height(site.up()).map_err(|value| EditError::OutOfRange {
        what: "height of the terrain there",
        value,
        expected: "within its relief",
    })?;
    let place = globe.position(site.with_height(height + site.height() + own.radius));
    let axes = pose::axes(world, ground, world.now);
    let stance = DQuat::from_mat3(&DMat3::from_cols(site.up(), site.east(), site.north()));
    let position = axes.orientation * place;
    let state =
        world.absolute(ground) + StateVector::new(position, axes.spin.cross(position)).into();

    detach(editor, index);
    set_attitude(editor, index, Some((axes.orientation * stance).normalize()), None);
    set_state(editor, index, state);
    attach(editor, index, carrier);
    let (units, properties) =
        (editor.world.units, &mut editor.world.state.bodies[index].properties);
    properties.ship.landing_speed.get_or_insert(usual_landing_speed(units));
    if let Drive::Carried { offset, .. } = &mut properties.drive
        && properties.ship.lever == DVec3::ZERO
    {
        *offset = place;
    }
    place_rider(editor, index);
    Ok(())
}

/// Has a craft that touches a planet stand on it. A wreck's engines stop for good.
pub fn stand(editor: &mut Editor, craft: usize, planet: usize, is_wrecked: bool) {
    let lead = editor.world.root(craft);
    rebase(editor, lead);
    Footing::of(editor.world, craft, planet).surface(editor, craft);
    dock(editor, lead, planet);
    for index in Assembly::of(editor.world, lead).indices() {
        set_parachutes(editor, index, false, |_| true);
        if editor.world.properties(index).ship.autopilot.is_on() {
            // It would hover on until its autopilot next looks.
            let properties = &mut editor.world.bodies[index].properties;
            properties.controls.plan.clear();
            editor.dirty.controls.push(properties.id);
        }
        if is_wrecked {
            let properties = &mut editor.world.bodies[index].properties;
            (properties.controls.manual, properties.controls.plan) = Default::default();
            (properties.ship.throttle, properties.ship.steering) = (0.0, Steering::NONE);
            editor.dirty.controls.push(properties.id);
        }
    }
    mark_landed(editor, lead, Push::of(editor.world, lead).is_on());
}

/// Notes whether a craft on the ground waits to lift off.
fn mark_landed(editor: &mut Editor, lead: usize, waits: bool) {
    let (now, properties) = (editor.world.now, &mut editor.world.state.bodies[lead].properties);
    if let Drive::Carried { landed, .. } = &mut properties.drive
        && landed.is_some() != waits
    {
        *landed = waits.then_some(now);
        let change = Change::Seat(properties.id);
        editor.invalidate(change);
    }
}

/// Lets an assembly whose engines push leave its carrier. On the ground it waits until it is light enough.
pub fn rise_or_wait(editor: &mut Editor, lead: usize) {
    let (world, carrier) = (&*editor.world, editor.world.root(lead));
    if carrier == lead {
        return;
    }
    let pushes = Push::of(world, lead).is_on();
    if world.properties(carrier).attracts {
        mark_landed(editor, lead, pushes);
        if lift_off(editor.world, lead).is_some_and(|time| time <= editor.world.now) {
            editor.report_liftoff(lead);
            detach(editor, lead);
        }
    } else if pushes {
        detach(editor, lead);
    }
}

/// Opens the parachutes of an assembly that has sunk to their height over a planet.
pub fn open_parachutes(editor: &mut Editor, lead: usize, planet: usize) {
    let radii = [lead, planet].map(|index| editor.world.properties(index).radius);
    let reached = Footing::of(editor.world, lead, planet).clearance + radii[0] - 1e-9 * radii[1];
    for index in Assembly::of(editor.world, lead).indices() {
        set_parachutes(editor, index, true, |height| {
            height.is_some_and(|height| height >= reached)
        });
    }
}

/// Says once that a body's terrain has broken its bounds.
pub fn blame_terrain(editor: &mut Editor, body: BodyId, height: f64) {
    if let Some(planet) = editor.world.body(body).filter(|_| editor.reports.blamed.insert(body)) {
        let label = planet.properties.label();
        editor.reports.troubles.push(Trouble::BadTerrain { body, label, height });
    }
}
