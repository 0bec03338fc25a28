//! A body as the engine keeps it.

use std::sync::Arc;

use bevy::math::{DQuat, DVec3};
use serde::{Deserialize, Deserializer, Serialize, de};

use super::{
    Atmosphere, BodyId, BodyMass, Motion, Oblateness, Segment, Watch, apply::limits::LONGEST_LIST,
    controls::Controls, forces::NamedForce,
};
use crate::{
    orbit::{self, Conic, ElementSet},
    text::quoted,
    units::{Units, WorldTime},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Body {
    #[serde(rename = "facts")]
    pub properties: Properties,
    pub attitude: Attitude,
    #[serde(rename = "leg")]
    pub segment: Segment,
}

impl Body {
    /// Whether it stays exactly as it is until an edit or a collision.
    pub fn is_idle(&self) -> bool {
        let controls = &self.properties.controls;
        matches!(self.properties.drive, Drive::Fixed | Drive::Kinematic { goal: None })
            && self.segment.state.velocity.value() == DVec3::ZERO
            && self.attitude.spin == DVec3::ZERO
            && (controls.plan.is_empty() && controls.burn.is_none())
    }
}

/// The part of a body that only an edit or an event changes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Properties {
    pub id: BodyId,
    pub name: Arc<str>,
    /// During a burn, the mass at its start.
    pub mass: BodyMass,
    pub radius: f64,
    /// Whether its mass pulls on others. A craft's does not, whatever drives it.
    pub attracts: bool,
    pub drive: Drive,
    pub oblateness: Option<Oblateness>,
    pub atmosphere: Option<Atmosphere>,
    pub drag_area: f64,
    /// In the order of their names, which is the order of their sum.
    #[serde(deserialize_with = "forces")]
    pub forces: Vec<NamedForce>,
    pub watches: Vec<Watch>,
    pub controls: Controls,
    /// The anchor of the local frame that it was handed to, which may be gone.
    pub local_frame: Option<BodyId>,
}

/// Reads no more forces than a body may have. One takes 50 times its stored size in memory.
fn forces<'a, D: Deserializer<'a>>(reader: D) -> Result<Vec<NamedForce>, D::Error> {
    struct List;
    impl<'a> de::Visitor<'a> for List {
        type Value = Vec<NamedForce>;

        fn expecting(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            write!(f, "at most {LONGEST_LIST} forces")
        }

        fn visit_seq<A: de::SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let all = core::iter::from_fn(|| list.next_element().transpose());
            let forces: Vec<_> = all.take(LONGEST_LIST + 1).collect::<Result<_, _>>()?;
            match forces.len() {
                0..=LONGEST_LIST => Ok(forces),
                length => Err(de::Error::invalid_length(length, &self)),
            }
        }
    }
    reader.deserialize_seq(List)
}

/// What decides a body's path. Every kind leaves the same polynomials, so that forces, events and
/// drawing need not know of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Drive {
    Forces,
    /// Each step starts from the exact conic, so that no error builds up.
    Rails {
        parent: BodyId,
        conic: Conic,
        since: WorldTime,
    },
    Fixed,
    /// It keeps its velocity, until it stops at the time and place of its goal.
    Kinematic {
        goal: Option<(WorldTime, DVec3)>,
    },
    /// It rides on the anchor of its segment, at an offset in that body's axes.
    Carried {
        offset: DVec3,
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
        }
    }

    pub fn motion(&self) -> Motion {
        match self.drive {
            Drive::Forces if self.attracts => Motion::Massive,
            Drive::Forces => Motion::Craft,
            Drive::Rails { .. } => Motion::Rails,
            Drive::Fixed => Motion::Fixed,
            Drive::Kinematic { .. } => Motion::Kinematic,
            Drive::Carried { .. } => Motion::Attached,
            Drive::Sgp4 { .. } => Motion::Sgp4,
        }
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

    pub fn rails_parent(&self) -> Option<BodyId> {
        if let Drive::Rails { parent, .. } = self.drive { Some(parent) } else { None }
    }

    /// The body that it is held to a path around, by rails or by SGP4.
    pub fn parent(&self) -> Option<BodyId> {
        if let Drive::Sgp4 { parent, .. } = self.drive { Some(parent) } else { self.rails_parent() }
    }

    pub fn element_set(&self) -> Option<ElementSet> {
        if let Drive::Sgp4 { set, .. } = self.drive { Some(set) } else { None }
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
}

/// A steady spin. The orientation is a function of time, so ticks cannot change its bits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Attitude {
    pub since: WorldTime,
    pub orientation: DQuat,
    pub spin: DVec3,
}

impl Attitude {
    pub fn at(&self, time: WorldTime) -> DQuat {
        if self.spin == DVec3::ZERO || time == self.since {
            return self.orientation;
        }
        orbit::rotation(self.spin * (time - self.since).span_secs()) * self.orientation
    }

    /// The attitude that goes on from this one at `now` with another spin.
    pub fn spun(&self, now: WorldTime, spin: DVec3) -> Self {
        Self { since: now, orientation: self.at(now).normalize(), spin }
    }
}
