//! What a body is, apart from where it is.

use std::sync::Arc;

use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::Rare;
use super::ship::{Bulk, Feels, Ship, Turning};
use super::surface::{Air, Globe, Surface};
use super::{
    Atmosphere, BodyId, BodyMass, Controls, Figure, GravityField, Motion, NamedForce, Oblateness,
    Rotation, RotationModel, SystemKind, Watch,
};
use crate::orbit::{Conic, ElementSet, Maneuver};
use crate::text::quoted;
use crate::units::{Units, WorldTime};

/// The part of a body that only an edit or an event changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Properties {
    pub id: BodyId,
    pub name: Arc<str>,
    /// Without its parts. During a burn, the mass at its start.
    pub mass: BodyMass,
    pub radius: f64,
    /// Whether its mass pulls on others. A craft's does not, whatever drives it.
    pub attracts: bool,
    pub drive: Drive,
    pub oblateness: Option<Oblateness>,
    pub atmosphere: Option<Atmosphere>,
    pub drag_area: f64,
    /// In the order of their names, which is the order of their sum.
    pub forces: Vec<NamedForce>,
    pub watches: Vec<Watch>,
    pub controls: Controls,
    /// The anchor of the local frame that it was handed to, which may be gone.
    pub local_frame: Option<BodyId>,
    /// The system that it is asked to head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<SystemKind>,
    /// Whether its apsides go unreported.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub muted: bool,
    #[serde(skip_serializing_if = "Rare::is_blank")]
    pub ship: Rare<Ship>,
    #[serde(skip_serializing_if = "Rare::is_blank")]
    pub surface: Rare<Surface>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<Arc<GravityField>>,
    /// With one, the body's `Attitude` only serves the segments of its riders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Rotation>,
    /// It is gone, and only keeps the indices of the bodies after it until [`State::compact`](super::State::compact).
    #[serde(skip)]
    pub despawned: bool,
}

/// How quickly a body on rails goes round, for [`Edit::SetRailsPace`](crate::gravity::Edit::SetRailsPace).
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
#[non_exhaustive]
pub enum RailsPace {
    /// As the `GM` of its parent and its own say.
    #[default]
    Natural,
    /// As if those two added up to this.
    Gm(f64),
    /// Once in this time.
    Period(WorldTime),
}

/// What decides a body's path. Every kind leaves a segment, so that events and drawing need not
/// know of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Drive {
    Forces,
    /// The conic has its own state at `since`.
    Rails {
        parent: BodyId,
        conic: Conic,
        since: WorldTime,
        /// The conic is around the barycentre of a multiple star, of which `parent` is the heaviest.
        #[serde(skip_serializing_if = "core::ops::Not::not")]
        barycentric: bool,
        /// The game has chosen the conic's `GM`, which then holds whatever the masses become.
        #[serde(skip_serializing_if = "core::ops::Not::not")]
        own_gm: bool,
    },
    Fixed,
    /// It keeps its velocity, until it stops at the time and place of its goal.
    Kinematic {
        goal: Option<(WorldTime, DVec3)>,
    },
    /// It rides on the anchor of its segment, at an offset in that body's axes.
    Carried {
        offset: DVec3,
        /// Another rider of that carrier, to which it was attached and with which it leaves.
        #[serde(skip_serializing_if = "Option::is_none")]
        mount: Option<BodyId>,
        /// When it came to rest there with its engine running. It lifts off once it can.
        #[serde(skip_serializing_if = "Option::is_none")]
        landed: Option<WorldTime>,
    },
    /// Each step is fitted to the model, relative to the parent.
    Sgp4 {
        parent: BodyId,
        set: ElementSet,
    },
}

impl Properties {
    pub fn new(id: BodyId, name: Arc<str>, mass: BodyMass, radius: f64, units: Units) -> Self {
        Self {
            id,
            name,
            mass,
            radius,
            attracts: false,
            drive: Drive::Forces,
            oblateness: None,
            atmosphere: None,
            drag_area: 0.0,
            forces: Vec::new(),
            watches: Vec::new(),
            controls: Controls::new(mass.mass(units)),
            local_frame: None,
            system: None,
            muted: false,
            ship: Rare::BLANK,
            surface: Rare::BLANK,
            field: None,
            rotation: None,
            despawned: false,
        }
    }

    pub fn motion(&self) -> Motion {
        match self.drive {
            Drive::Forces if self.attracts => Motion::Massive,
            Drive::Forces => Motion::Craft,
            Drive::Rails { .. } if self.is_patched() => Motion::Craft,
            Drive::Rails { .. } => Motion::Rails,
            Drive::Fixed => Motion::Fixed,
            Drive::Kinematic { .. } => Motion::Kinematic,
            Drive::Carried { .. } => Motion::Attached,
            Drive::Sgp4 { .. } => Motion::Sgp4,
        }
    }

    /// Whether it is a craft that feels its primary alone. It is on rails, which it leaves for steps
    /// while any other force acts, and its conic is renewed as each segment begins.
    #[inline]
    pub fn is_patched(&self) -> bool {
        self.ship.feels == Feels::Primary
    }

    /// Whether air and the game's forces act on it.
    #[inline]
    pub fn is_free(&self) -> bool {
        self.drive == Drive::Forces || (self.is_patched() && self.rails_parent().is_some())
    }

    /// With that of its parts and its open parachutes.
    #[inline]
    pub fn whole_drag_area(&self) -> f64 {
        self.ship.get().map_or(self.drag_area, |ship| self.drag_area + ship.vessel.drag_area())
    }

    /// Whether it is burning fuel.
    pub fn is_burning(&self) -> bool {
        self.controls.burn.is_some() || self.ship.firing.is_some()
    }

    pub fn globe(&self) -> Globe<'_> {
        Globe::new(&self.surface.ground, self.radius)
    }

    /// The radius of a sphere that holds its highest mountain.
    #[inline]
    pub fn outer_radius(&self) -> f64 {
        if self.surface.get().is_none() { self.radius } else { self.globe().outer_radius() }
    }

    pub fn air(&self, units: Units) -> Option<Air<'_>> {
        let atmosphere = self.atmosphere?;
        let square = self.radius * self.radius;
        let gravity = if square > 0.0 { self.pull(units) / square } else { 0.0 };
        Some(Air { atmosphere, profile: &self.surface.air, gravity })
    }

    /// The distance from its centre at which its air ends, if that has a top.
    #[inline]
    pub fn air_radius(&self) -> Option<f64> {
        Some(self.radius + self.surface.air.top().filter(|_| self.atmosphere.is_some())?)
    }

    pub fn is_rider(&self) -> bool {
        matches!(self.drive, Drive::Carried { .. })
    }

    /// Whether it takes the shared step of the attractors, and not steps of its own.
    pub fn is_attractor(&self) -> bool {
        self.attracts && !self.is_rider()
    }

    /// Whether a push changes its path. A craft on rails takes a new conic; a planet does not.
    pub fn is_movable(&self) -> bool {
        matches!(self.drive, Drive::Forces | Drive::Sgp4 { .. })
            || (self.rails_parent().is_some() && !self.attracts)
    }

    /// Whether it is a craft that a burn can move, if it has a mass.
    pub fn has_engine(&self) -> bool {
        !self.attracts && (self.is_movable() || self.is_rider())
    }

    pub fn rails_parent(&self) -> Option<BodyId> {
        if let Drive::Rails { parent, .. } = self.drive { Some(parent) } else { None }
    }

    /// The body that it is held to a path around, by rails or by SGP4.
    pub fn parent(&self) -> Option<BodyId> {
        if let Drive::Sgp4 { parent, .. } = self.drive { Some(parent) } else { self.rails_parent() }
    }

    /// The `GM` that the game has given its conic.
    pub fn own_gm(&self) -> Option<f64> {
        if let Drive::Rails { conic, own_gm: true, .. } = self.drive {
            Some(conic.gm())
        } else {
            None
        }
    }

    pub fn is_barycentric(&self) -> bool {
        matches!(self.drive, Drive::Rails { barycentric: true, .. })
    }

    /// The rider that it is attached to, if it is not attached to its carrier itself.
    pub fn mount(&self) -> Option<BodyId> {
        if let Drive::Carried { mount, .. } = self.drive { mount } else { None }
    }

    /// When it landed with its engine running, if it waits to lift off.
    pub fn landed(&self) -> Option<WorldTime> {
        if let Drive::Carried { landed, .. } = self.drive { landed } else { None }
    }

    pub fn element_set(&self) -> Option<ElementSet> {
        if let Drive::Sgp4 { set, .. } = self.drive { Some(set) } else { None }
    }

    pub fn watches_altitudes(&self) -> bool {
        self.watches.iter().any(|watch| matches!(watch, Watch::Altitude(_)))
    }

    /// Where a kinematic body is heading.
    pub fn goal(&self) -> Option<(WorldTime, DVec3)> {
        if let Drive::Kinematic { goal } = self.drive { goal } else { None }
    }

    /// The `GM` that others feel.
    pub fn pull(&self, units: Units) -> f64 {
        if self.attracts { self.mass.gm(units) } else { 0.0 }
    }

    /// How messages name it.
    pub fn label(&self) -> String {
        if self.name.is_empty() { self.id.to_string() } else { quoted(&self.name) }
    }

    /// Whether it pulls as a point does.
    pub fn is_point_mass(&self) -> bool {
        self.oblateness.is_none() && self.field.is_none()
    }

    pub fn rotation_model(&self) -> Option<&RotationModel> {
        if let Some(Rotation::Model(model)) = &self.rotation { Some(model) } else { None }
    }

    /// The body that it is tidally locked to.
    pub fn locked_to(&self) -> Option<BodyId> {
        if let Some(Rotation::Locked { to, .. }) = self.rotation { Some(to) } else { None }
    }

    /// Whether its orientation is that of its `Attitude`.
    #[inline]
    pub fn spins_steadily(&self) -> bool {
        self.rotation.is_none() && matches!(self.ship.turning, Turning::Steady)
    }

    pub fn figure(&self) -> Option<Figure> {
        let bulge = self.oblateness?;
        let strength = 1.5 * bulge.j2() * self.radius * self.radius;
        Some(Figure {
            strength,
            pole: bulge.pole().normalize(),
            core: self.radius * self.radius / 4.0,
        })
    }

    /// When the running burn uses up the fuel.
    fn empty_at(&self, units: Units) -> Option<WorldTime> {
        let burn = self.controls.burn?;
        let seconds =
            (self.mass.mass(units) - self.controls.dry_mass) / burn.thrust.mass_flow(units);
        Some(burn.since + WorldTime::from_secs(seconds).max(WorldTime::from_attos(1)))
    }

    /// The mass with that of its parts, at a time in the running burn if there is one.
    #[inline]
    pub fn mass_at(&self, time: WorldTime, units: Units) -> BodyMass {
        let own = self.payload_at(time, units);
        match self.ship.get().filter(|ship| !ship.vessel.is_empty()) {
            Some(ship) => BodyMass::Mass(own.mass(units) + ship.mass(time)),
            None => own,
        }
    }

    /// How its mass is spread in its own axes, from the origin that its parts are placed from.
    pub fn bulk(&self, time: WorldTime, units: Units) -> Bulk {
        self.ship.bulk(self.payload_at(time, units).mass(units), time)
    }

    /// The mass without that of its parts.
    pub fn payload_at(&self, time: WorldTime, units: Units) -> BodyMass {
        let Some(burn) = self.controls.burn.filter(|burn| time > burn.since) else {
            return self.mass;
        };
        if self.empty_at(units).is_some_and(|empty| time >= empty) {
            return BodyMass::Mass(self.controls.dry_mass);
        }
        let burnt = burn.thrust.mass_flow(units) * (time - burn.since).span_secs();
        BodyMass::Mass((self.mass.mass(units) - burnt).max(self.controls.dry_mass))
    }

    /// Books the fuel burnt so far. The body's step must be cut as well.
    pub fn settle_mass(&mut self, now: WorldTime, units: Units) {
        self.mass = self.payload_at(now, units);
        if let Some(burn) = &mut self.controls.burn {
            burn.since = now;
        }
    }

    /// When its next manoeuvre starts or ends, its fuel runs out, or its glide ends.
    pub fn next_alarm(&self, now: WorldTime, units: Units) -> Option<WorldTime> {
        let ends = self.controls.begun(now).map(Maneuver::end);
        let next = self.controls.plan.iter().map(Maneuver::start).find(|&start| start > now);
        let times =
            ends.chain(next).chain(self.empty_at(units)).chain(self.goal().map(|goal| goal.0));
        let spans = [self.ship.firing.as_ref().map(|it| it.until), Some(self.ship.turning.until())];
        let times = times.chain(spans.into_iter().flatten().filter(|&time| time < WorldTime::MAX));
        times.filter(|&time| time > now).min()
    }
}
