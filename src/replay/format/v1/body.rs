//! A body as version 1 stores it. Names and lists are borrowed for writing, and owned when read.

use std::borrow::Cow;

use bevy::math::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::engine::{
    self, Atmosphere, BodyId, BodyMass, NamedForce, Oblateness, Watch, model as live,
};
use crate::orbit::{Conic, ElementSet, Maneuver, Thrust};
use crate::units::WorldTime;

#[derive(Serialize, Deserialize)]
pub struct Body<'a> {
    #[serde(rename = "facts")]
    pub properties: Properties<'a>,
    pub attitude: Attitude,
    #[serde(rename = "leg")]
    pub segment: Segment,
}

impl<'a> From<&'a live::Body> for Body<'a> {
    fn from(live::Body { properties, attitude, segment }: &'a live::Body) -> Self {
        Self { properties: properties.into(), attitude: attitude.into(), segment: segment.into() }
    }
}

impl From<Body<'_>> for live::Body {
    fn from(Body { properties, attitude, segment }: Body) -> Self {
        Self { properties: properties.into(), attitude: attitude.into(), segment: segment.into() }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Facts")]
pub struct Properties<'a> {
    id: BodyId,
    name: Cow<'a, str>,
    mass: BodyMass,
    radius: f64,
    attracts: bool,
    drive: Drive,
    oblateness: Option<Oblateness>,
    atmosphere: Option<Atmosphere>,
    drag_area: f64,
    #[serde(deserialize_with = "read_forces")]
    pub forces: Cow<'a, [NamedForce]>,
    watches: Cow<'a, [Watch]>,
    controls: Controls<'a>,
    local_frame: Option<BodyId>,
}

/// Reads no more forces than a body may have. One takes 50 times its stored size in memory.
fn read_forces<'de, 'a, D: Deserializer<'de>>(
    reader: D,
) -> Result<Cow<'a, [NamedForce]>, D::Error> {
    struct Forces;
    impl<'de> de::Visitor<'de> for Forces {
        type Value = Vec<NamedForce>;

        fn expecting(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
            write!(f, "at most {} forces", live::limits::LONGEST_LIST)
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let all = core::iter::from_fn(|| list.next_element().transpose());
            let forces: Vec<_> =
                all.take(live::limits::LONGEST_LIST + 1).collect::<Result<_, _>>()?;
            match forces.len() {
                0..=live::limits::LONGEST_LIST => Ok(forces),
                length => Err(de::Error::invalid_length(length, &self)),
            }
        }
    }
    reader.deserialize_seq(Forces).map(Cow::Owned)
}

impl<'a> From<&'a live::Properties> for Properties<'a> {
    fn from(properties: &'a live::Properties) -> Self {
        let live::Properties {
            id,
            ref name,
            mass,
            radius,
            attracts,
            drive,
            oblateness,
            atmosphere,
            drag_area,
            ref forces,
            ref watches,
            ref controls,
            local_frame,
            system: _,
            muted: _,
            ship: _,
            surface: _,
            field: _,
            rotation: _,
            despawned: _,
        } = *properties;
        Self {
            id,
            name: Cow::Borrowed(name),
            mass,
            radius,
            attracts,
            drive: drive.into(),
            oblateness,
            atmosphere,
            drag_area,
            forces: forces.into(),
            watches: watches.into(),
            controls: controls.into(),
            local_frame,
        }
    }
}

impl From<Properties<'_>> for live::Properties {
    fn from(stored: Properties) -> Self {
        Self {
            id: stored.id,
            name: stored.name.into(),
            mass: stored.mass,
            radius: stored.radius,
            attracts: stored.attracts,
            drive: stored.drive.into(),
            oblateness: stored.oblateness,
            atmosphere: stored.atmosphere,
            drag_area: stored.drag_area,
            forces: stored.forces.into(),
            watches: stored.watches.into(),
            controls: stored.controls.into(),
            local_frame: stored.local_frame,
            system: None,
            muted: false,
            ship: live::Rare::BLANK,
            surface: live::Rare::BLANK,
            field: None,
            rotation: None,
            despawned: false,
        }
    }
}

#[derive(Serialize, Deserialize)]
enum Drive {
    Forces,
    Rails { parent: BodyId, conic: Conic, since: WorldTime },
    Fixed,
    Kinematic { goal: Option<(WorldTime, DVec3)> },
    Carried { offset: DVec3 },
    Sgp4 { parent: BodyId, set: ElementSet },
}

impl From<live::Drive> for Drive {
    fn from(drive: live::Drive) -> Self {
        match drive {
            live::Drive::Forces => Self::Forces,
            live::Drive::Rails { parent, conic, since, barycentric: _, own_gm: _ } => {
                Self::Rails { parent, conic, since }
            }
            live::Drive::Fixed => Self::Fixed,
            live::Drive::Kinematic { goal } => Self::Kinematic { goal },
            live::Drive::Carried { offset, mount: _, landed: _ } => Self::Carried { offset },
            live::Drive::Sgp4 { parent, set } => Self::Sgp4 { parent, set },
        }
    }
}

impl From<Drive> for live::Drive {
    fn from(stored: Drive) -> Self {
        match stored {
            Drive::Forces => Self::Forces,
            Drive::Rails { parent, conic, since } => {
                Self::Rails { parent, conic, since, barycentric: false, own_gm: false }
            }
            Drive::Fixed => Self::Fixed,
            Drive::Kinematic { goal } => Self::Kinematic { goal },
            Drive::Carried { offset } => Self::Carried { offset, mount: None, landed: None },
            Drive::Sgp4 { parent, set } => Self::Sgp4 { parent, set },
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Controls<'a> {
    dry_mass: f64,
    dry_mass_given: bool,
    manual: Option<Thrust>,
    plan: Cow<'a, [Maneuver]>,
    burn: Option<Burn>,
}

#[derive(Serialize, Deserialize)]
struct Burn {
    thrust: Thrust,
    since: WorldTime,
    held: Option<DVec3>,
}

impl<'a> From<&'a live::Controls> for Controls<'a> {
    fn from(controls: &'a live::Controls) -> Self {
        let live::Controls { dry_mass, dry_mass_given, manual, ref plan, burn } = *controls;
        let burn = burn.map(|live::Burn { thrust, since, held }| Burn { thrust, since, held });
        Self { dry_mass, dry_mass_given, manual, plan: plan.into(), burn }
    }
}

impl From<Controls<'_>> for live::Controls {
    fn from(Controls { dry_mass, dry_mass_given, manual, plan, burn }: Controls) -> Self {
        let burn = burn.map(|Burn { thrust, since, held }| live::Burn { thrust, since, held });
        Self { dry_mass, dry_mass_given, manual, plan: plan.into(), burn }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Attitude {
    since: WorldTime,
    orientation: DQuat,
    spin: DVec3,
}

impl From<&live::Attitude> for Attitude {
    fn from(&live::Attitude { since, orientation, spin }: &live::Attitude) -> Self {
        Self { since, orientation, spin }
    }
}

impl From<Attitude> for live::Attitude {
    fn from(Attitude { since, orientation, spin }: Attitude) -> Self {
        Self { since, orientation, spin }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Leg")]
pub struct Segment {
    start: WorldTime,
    anchor: Option<BodyId>,
    state: CompensatedState,
    step: Step,
}

impl From<&live::Segment> for Segment {
    fn from(segment: &live::Segment) -> Self {
        // Restoring computes the step again, which gives its accelerations and bounds.
        let live::Segment { start, anchor, state, step, curve: _, bounds: _ } = *segment;
        Self { start, anchor, state: state.into(), step: step.into() }
    }
}

impl From<Segment> for live::Segment {
    fn from(Segment { start, anchor, state, step }: Segment) -> Self {
        let (curve, bounds) = Default::default();
        Self { start, anchor, state: state.into(), step: step.into(), curve, bounds }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "SplitState")]
struct CompensatedState {
    position: Compensated,
    velocity: Compensated,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Split")]
struct Compensated {
    high: DVec3,
    low: Vec3,
}

impl From<engine::CompensatedState> for CompensatedState {
    fn from(engine::CompensatedState { position, velocity }: engine::CompensatedState) -> Self {
        let convert = |engine::Compensated { high, low }| Compensated { high, low };
        Self { position: convert(position), velocity: convert(velocity) }
    }
}

impl From<CompensatedState> for engine::CompensatedState {
    fn from(CompensatedState { position, velocity }: CompensatedState) -> Self {
        let convert = |Compensated { high, low }| engine::Compensated { high, low };
        Self { position: convert(position), velocity: convert(velocity) }
    }
}

#[derive(Serialize, Deserialize)]
enum Step {
    Fresh,
    Proposed(f64),
    Running { length: WorldTime, next: f64 },
}

impl From<live::Step> for Step {
    fn from(step: live::Step) -> Self {
        match step {
            live::Step::Fresh => Self::Fresh,
            live::Step::Proposed(seconds) => Self::Proposed(seconds),
            live::Step::Running { length, next } => Self::Running { length, next },
        }
    }
}

impl From<Step> for live::Step {
    fn from(stored: Step) -> Self {
        match stored {
            Step::Fresh => Self::Fresh,
            Step::Proposed(seconds) => Self::Proposed(seconds),
            Step::Running { length, next } => Self::Running { length, next },
        }
    }
}
