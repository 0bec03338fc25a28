use core::fmt;

use bevy::math::{DQuat, DVec3};
use bevy::prelude::*;

use super::{BodyRef, OrbitalGravity};
use crate::engine::{
    Atmosphere, BodyId, Harmonics, Motion, NamedForce, Oblateness, Properties, RotationModel,
    Shadow, SystemKind, ViewedBody, Watch,
};
use crate::orbit::{Conic, Maneuver, StateVector, Thrust};

/// One body as it is now, from [`OrbitalGravity::body`]. All values are in world units.
#[derive(Clone, Copy)]
pub struct BodyView<'a> {
    pub(super) gravity: &'a OrbitalGravity,
    pub(super) body: ViewedBody<'a>,
}

impl fmt::Debug for BodyView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyView")
            .field("id", &self.id())
            .field("name", &self.name())
            .field("motion", &self.motion())
            .field("mass", &self.mass())
            .field("state", &self.state())
            .finish_non_exhaustive()
    }
}

impl From<BodyView<'_>> for BodyRef {
    fn from(body: BodyView<'_>) -> Self {
        Self::Id(body.id())
    }
}

impl OrbitalGravity {
    /// One body, by its entity or its id.
    pub fn body(&self, body: impl Into<BodyRef>) -> Option<BodyView<'_>> {
        let body = self.engine.view().body(self.bindings.id(body)?)?;
        Some(BodyView { gravity: self, body })
    }

    /// All bodies, in the order of their creation.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyView<'_>> + DoubleEndedIterator {
        self.engine.view().bodies().map(|body| BodyView { gravity: self, body })
    }

    /// The first body with this name.
    pub fn find(&self, name: &str) -> Option<BodyView<'_>> {
        self.bodies().find(|body| body.name() == name)
    }
}

impl<'a> BodyView<'a> {
    pub(crate) fn properties(self) -> &'a Properties {
        self.body.properties
    }

    /// Its stable identity.
    pub fn id(self) -> BodyId {
        self.body.properties.id
    }

    /// Its entity.
    pub fn entity(self) -> Entity {
        self.gravity.bindings.entity(self.id()).unwrap_or(Entity::PLACEHOLDER)
    }

    /// The name that it was spawned with, which may be empty.
    pub fn name(self) -> &'a str {
        &self.body.properties.name
    }

    /// How it moves.
    pub fn motion(self) -> Motion {
        self.body.properties.motion()
    }

    /// Its mass, with that of its parts and their fuel.
    pub fn mass(self) -> f64 {
        self.body.mass().mass(self.gravity.units())
    }

    /// The mass at which it has no more fuel. For a vessel with engines, that is its mass with
    /// empty tanks.
    pub fn dry_mass(self) -> f64 {
        let Properties { controls, ship, .. } = self.body.properties;
        let fuel = ship.fuels(self.gravity.time()).sum::<f64>();
        if ship.vessel.has_main_engine() {
            self.mass() - fuel
        } else {
            controls.dry_mass + ship.vessel.mass()
        }
    }

    /// The mass that it can still burn.
    pub fn fuel(self) -> f64 {
        (self.mass() - self.dry_mass()).max(0.0)
    }

    /// What its engine is doing, planned or not, if it runs.
    pub fn thrust(self) -> Option<Thrust> {
        self.body.properties.controls.burn.map(|burn| burn.thrust)
    }

    /// Its manoeuvres that are not over yet, in the order of their starts.
    pub fn plan(self) -> &'a [Maneuver] {
        &self.body.properties.controls.plan
    }

    /// The further events that are reported for it.
    pub fn watches(self) -> &'a [Watch] {
        &self.body.properties.watches
    }

    /// Its equatorial bulge.
    pub fn oblateness(self) -> Option<Oblateness> {
        self.body.properties.oblateness
    }

    /// Its air.
    pub fn atmosphere(self) -> Option<Atmosphere> {
        self.body.properties.atmosphere
    }

    /// Its drag coefficient times its cross-section.
    pub fn drag_area(self) -> f64 {
        self.body.properties.drag_area
    }

    /// The game's own forces on it.
    pub fn forces(self) -> &'a [NamedForce] {
        &self.body.properties.forces
    }

    /// The `GM` that other bodies feel, which is zero for a craft.
    pub fn gm(self) -> f64 {
        self.body.properties.pull(self.gravity.units())
    }

    /// Its radius.
    pub fn radius(self) -> f64 {
        self.body.properties.radius
    }

    /// Its position and velocity in world space.
    pub fn state(self) -> StateVector {
        self.body.absolute().value()
    }

    /// Its position and velocity relative to another body, at full precision however far out the
    /// two are. `None` if there is no such body.
    pub fn relative_to(self, origin: impl Into<BodyRef>) -> Option<StateVector> {
        self.gravity.engine.view().relative(self.id(), self.gravity.bindings.id(origin)?)
    }

    /// The rotation from its own axes to the world's.
    pub fn orientation(self) -> DQuat {
        self.body.orientation_at(self.gravity.time())
    }

    /// Its angular velocity, in radians a second about world axes.
    pub fn spin(self) -> DVec3 {
        self.body.spin()
    }

    /// Its gravity field.
    pub fn harmonics(self) -> Option<&'a Harmonics> {
        self.body.properties.field.as_ref().map(|field| &field.harmonics)
    }

    /// The model that turns it.
    pub fn rotation_model(self) -> Option<&'a RotationModel> {
        self.body.properties.rotation_model()
    }

    /// The body that it is tidally locked to.
    pub fn locked_to(self) -> Option<BodyView<'a>> {
        self.gravity.body(self.body.properties.locked_to()?)
    }

    /// How the shadow that `caster` throws in the light of `star` passes this body now. It allows for
    /// the time that light takes. `None` unless the caster is on the star's side of this body.
    pub fn shadow_of(self, caster: impl Into<BodyRef>, star: impl Into<BodyRef>) -> Option<Shadow> {
        let bindings = &self.gravity.bindings;
        self.gravity.engine.view().shadow(self.id(), bindings.id(caster)?, bindings.id(star)?)
    }

    /// Its carrier, the parent of a planet on rails, or else the heavier body whose sphere
    /// of influence is the innermost around it. The heaviest body has none, nor have stars of like
    /// mass or what flies between them. A body's own satellite is never its primary, so following
    /// primaries upward always ends.
    pub fn primary(self) -> Option<BodyView<'a>> {
        self.gravity.body(self.gravity.engine.view().primary(self.id())?)
    }

    /// The head of the innermost [system](SystemKind) that it is in. Systems are formed as time
    /// moves, so there is none just after a load of a scenario or an edit to an attracting body.
    pub fn system(self) -> Option<BodyView<'a>> {
        self.gravity.body(self.body.system()?)
    }

    /// The kind of system that it has been asked to head.
    pub fn asked_system(self) -> Option<SystemKind> {
        self.body.properties.system
    }

    /// The `GM` that [`Edit::SetRailsPace`](super::Edit::SetRailsPace) has given its rails.
    pub fn rails_gm(self) -> Option<f64> {
        self.body.properties.own_gm()
    }

    /// Whether [`Edit::MuteApsides`](super::Edit::MuteApsides) has muted it.
    pub fn has_muted_apsides(self) -> bool {
        self.body.properties.muted
    }

    /// The other bodies whose centres are within a distance of its own, nearest first, each with
    /// its distance.
    ///
    /// The first such query after a tick or an edit sorts all bodies into a tree. Each further one
    /// looks only at those nearby.
    pub fn within(self, distance: f64) -> Vec<(BodyView<'a>, f64)> {
        let mut found = Vec::new();
        self.gravity.engine.near(self.id(), distance, |id, apart| {
            found.extend(self.gravity.body(id).map(|body| (body, apart)));
            distance
        });
        found.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.id().cmp(&b.0.id())));
        found
    }

    /// The nearest other body that `accepts` is true of, with the distance between their centres.
    /// Of equally near ones it is the oldest.
    pub fn nearest(
        self,
        mut accepts: impl FnMut(BodyView<'a>) -> bool,
    ) -> Option<(BodyView<'a>, f64)> {
        let mut found: Option<(BodyView, f64)> = None;
        self.gravity.engine.near(self.id(), f64::INFINITY, |id, apart| {
            let is_nearer = found.is_none_or(|(body, least)| (apart, id) < (least, body.id()));
            let better = self.gravity.body(id).filter(|&body| is_nearer && accepts(body));
            found = better.map(|body| (body, apart)).or(found);
            found.map_or(f64::INFINITY, |found| found.1)
        });
        found
    }

    /// The two-body orbit that it is on around its primary, which gives its elements and period.
    pub fn conic(self) -> Option<Conic> {
        self.conic_around(self.primary()?)
    }

    /// The two-body orbit that it is on around any body with mass.
    pub fn conic_around(self, parent: impl Into<BodyRef>) -> Option<Conic> {
        self.gravity.engine.view().conic(self.id(), self.gravity.bindings.id(parent)?)
    }
}
