//! Shorthands for the edits that fly a vessel, and what can be read of one.

use bevy::math::DVec3;

use super::{BodyRef, BodyView, OrbitalGravity};
use crate::engine::{
    AirProfile, CollisionRule, Edit, Feels, Ground, Hold, Inertia, Readings, Site, StageBudget,
    Steering, Vessel,
};

impl OrbitalGravity {
    /// Queues a setting of a vessel's own engines, from 0 to 1. Above 0 it overrides a planned firing.
    ///
    /// Sending the same setting again costs nothing, so this can be called in every tick.
    pub fn set_throttle(&mut self, body: impl Into<BodyRef>, throttle: f64) {
        self.send(Edit::SetThrottle(body, throttle));
    }

    /// Queues a setting of a craft's wheels and thrusters, which holds until the next.
    pub fn set_steering(&mut self, body: impl Into<BodyRef>, steering: Steering) {
        self.send(Edit::SetSteering(body, steering));
    }

    /// Queues a direction for a craft to keep its nose in, or with `None` lets it turn freely.
    pub fn set_hold(&mut self, body: impl Into<BodyRef>, hold: impl Into<Option<Hold>>) {
        let hold = hold.into().map(|hold| hold.named_by(BodyRef::Id));
        self.send(Edit::SetHold(body.into(), hold));
    }

    /// Queues a [hold](Hold::Target) toward another body.
    pub fn point_at(&mut self, body: impl Into<BodyRef>, target: impl Into<BodyRef>) {
        self.send(Edit::<BodyRef>::SetHold(body.into(), Some(Hold::Target(target.into()))));
    }

    /// Queues dropping a vessel's next stage.
    pub fn drop_stage(&mut self, body: impl Into<BodyRef>) {
        self.send(Edit::DropStage(body));
    }

    /// Queues dropping a vessel's part with all that is on it.
    pub fn drop_part(&mut self, body: impl Into<BodyRef>, name: &str) {
        self.send(Edit::DropPart(body, name.into()));
    }

    /// Queues opening all of a vessel's parachutes.
    pub fn open_parachutes(&mut self, body: impl Into<BodyRef>) {
        self.send(Edit::SetParachutes(body, true));
    }

    /// Queues docking a craft to another with a rigid joint, where they are. See [`Edit::Join`].
    pub fn dock(&mut self, body: impl Into<BodyRef>, to: impl Into<BodyRef>) {
        self.send(Edit::<BodyRef>::Join(body.into(), to.into()));
    }

    /// Queues undocking the craft that was [docked](Self::dock) to another.
    pub fn undock(&mut self, body: impl Into<BodyRef>) {
        self.send(Edit::Detach(body));
    }

    /// Queues standing a craft at a site on a planet. See [`Edit::PlaceAt`].
    pub fn place_at(&mut self, body: impl Into<BodyRef>, planet: impl Into<BodyRef>, site: Site) {
        self.send(Edit::<BodyRef>::PlaceAt(body.into(), planet.into(), site));
    }
}

impl<'a> BodyView<'a> {
    /// Whose gravity it feels.
    pub fn feels(self) -> Feels {
        self.body.properties.ship.feels
    }

    /// Its parts, with the fuel that they hold now. A plain craft has none.
    pub fn vessel(self) -> Vessel {
        self.body.properties.ship.vessel_at(self.gravity.time())
    }

    /// Its mass with that of all craft that are docked with it, and of all that rides on those.
    pub fn whole_mass(self) -> f64 {
        self.gravity.engine.view().whole_mass(self.id()).unwrap_or_default()
    }

    /// The craft that rigid joints make one with it, itself included. The first holds the others.
    pub fn docked(self) -> impl Iterator<Item = BodyView<'a>> {
        let ids = self.gravity.engine.view().assembly(self.id());
        ids.into_iter().filter_map(|id| self.gravity.body(id))
    }

    /// Its centre of mass in its own axes, from the origin that its parts are placed from. Its
    /// position is that of this point, so draw each part at its place less this.
    pub fn centre_of_mass(self) -> DVec3 {
        self.body.properties.bulk(self.gravity.time(), self.gravity.units()).centre
    }

    /// What each of its stages can still do in a vacuum, with all that is docked to it on top.
    pub fn stages(self) -> Vec<StageBudget> {
        self.stages_at(0.0)
    }

    /// The same at an air pressure.
    pub fn stages_at(self, pressure: f64) -> Vec<StageBudget> {
        self.gravity.engine.view().stages(self.id(), pressure)
    }

    /// The change of velocity that all its [stages](Self::stages) can still give.
    pub fn delta_v(self) -> f64 {
        self.stages().iter().fold(0.0, |sum, stage| sum + stage.delta_v)
    }

    /// The throttle that its own engines run at, planned or not. It is 0 once they have no fuel.
    pub fn throttle(self) -> f64 {
        let firing = self.body.properties.ship.firing.as_ref();
        firing.filter(|firing| firing.output.is_main).map_or(0.0, |firing| firing.command.throttle)
    }

    /// The present force of all engines on it and on what is docked with it, in world axes.
    pub fn engine_force(self) -> DVec3 {
        self.gravity.engine.view().drive(self.id()).unwrap_or_default()[0]
    }

    /// The present torque of those engines, and of the wheels under its [steering](Self::steering),
    /// in world axes.
    pub fn engine_torque(self) -> DVec3 {
        self.gravity.engine.view().drive(self.id()).unwrap_or_default()[1]
    }

    /// What its wheels and thrusters have been told by hand.
    pub fn steering(self) -> Steering {
        self.body.properties.ship.steering
    }

    /// The inertia that it was given, without that of its parts.
    pub fn inertia(self) -> Option<Inertia> {
        self.body.properties.ship.inertia
    }

    /// The direction that it has been told to keep.
    pub fn hold(self) -> Option<Hold> {
        self.body.properties.ship.hold
    }

    /// Whether it keeps a hold, or the direction of a planned firing, and has finished turning there.
    pub fn is_holding(self) -> bool {
        self.docked().next().is_some_and(|lead| lead.body.properties.ship.turning.is_settled())
    }

    /// The speed over the ground up to which it lands.
    pub fn landing_speed(self) -> Option<f64> {
        self.body.properties.ship.landing_speed
    }

    /// The collision rule of its own.
    pub fn own_collisions(self) -> Option<CollisionRule> {
        self.body.properties.ship.collisions
    }

    /// All that a head-up display shows, unless it has no primary.
    pub fn readings(self) -> Option<Readings> {
        self.gravity.engine.view().readings(self.id())
    }

    /// Its latitude, longitude and height over the sea level of the body that it stands on or flies
    /// around, unless it has no primary.
    pub fn site(self) -> Option<Site> {
        let planet = self.gravity.body(self.gravity.engine.view().world_below(self.id())?)?;
        Some(planet.site_at(self.relative_to(planet)?.position))
    }

    /// The share of a star's disc that it sees past the attracting bodies, from 0 to 1.
    pub fn sunlight(self, star: impl Into<BodyRef>) -> Option<f64> {
        self.gravity.engine.view().sunlight(self.id(), self.gravity.bindings.id(star)?)
    }

    /// The radius of its own sphere of influence, if it attracts and that has an edge.
    pub fn sphere_of_influence(self) -> Option<f64> {
        self.gravity.engine.view().sphere_radius(self.id())
    }

    /// The shape of its ground.
    pub fn ground(self) -> &'a Ground {
        &self.body.properties.surface.ground
    }

    /// The top and the layers of its air.
    pub fn air_profile(self) -> &'a AirProfile {
        &self.body.properties.surface.air
    }

    /// The height of its ground over sea level, at the latitude and the longitude of a site.
    pub fn ground_height(self, site: Site) -> f64 {
        self.body.properties.globe().height(site.up())
    }

    /// The offset from its centre, in world axes, of a site whose height is over sea level.
    pub fn site_offset(self, site: Site) -> DVec3 {
        self.orientation() * self.body.properties.globe().position(site)
    }

    /// The site at an offset from its centre in world axes, with its height over sea level.
    pub fn site_at(self, offset: DVec3) -> Site {
        let (up, height) =
            self.body.properties.globe().locate(self.orientation().conjugate() * offset);
        Site::from_up(up).with_height(height)
    }
}
