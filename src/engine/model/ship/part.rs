//! The parts that a vessel is made of.

use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::NOSE;
use crate::orbit::{Aim, Thrust};
use crate::units::Units;

/// An engine on a [`Part`]. It pushes at the part's place, and burns the fuel of the part's stage.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct RocketEngine {
    thrust: f64,
    isp: f64,
    direction: DVec3,
    in_air: Option<(f64, f64)>,
    lit_in: Option<u32>,
    is_thruster: bool,
}

impl RocketEngine {
    /// A main engine, which the throttle runs. It pushes along the craft's +X.
    ///
    /// The thrust and the specific impulse are those in a vacuum, in the units of a [`Thrust`].
    pub const fn new(thrust: f64, isp: f64) -> Self {
        Self { thrust, isp, direction: NOSE, in_air: None, lit_in: None, is_thruster: false }
    }

    /// A small engine that pushes in this direction, which [`Steering`](super::Steering) and holds
    /// run.
    pub const fn thruster(thrust: f64, isp: f64, direction: DVec3) -> Self {
        Self { is_thruster: true, ..Self::new(thrust, isp).pushing(direction) }
    }

    /// The same engine with another thrust and specific impulse in a vacuum.
    pub const fn rated(self, thrust: f64, isp: f64) -> Self {
        Self { thrust, isp, ..self }
    }

    /// Sets the direction of its force, in the craft's own axes.
    pub const fn pushing(self, direction: DVec3) -> Self {
        Self { direction, ..self }
    }

    /// Sets its specific impulse at one air pressure. It burns fuel at the same rate everywhere, and
    /// its thrust falls along a straight line with the pressure.
    pub const fn with_isp_at(self, pressure: f64, isp: f64) -> Self {
        Self { in_air: Some((pressure, isp)), ..self }
    }

    /// Has it burn from this stage on, beside that stage's own engines, as a core does beside its
    /// boosters.
    pub const fn lit_in_stage(self, stage: u32) -> Self {
        Self { lit_in: Some(stage), ..self }
    }

    /// Its force in a vacuum.
    pub fn thrust(self) -> f64 {
        self.thrust
    }

    /// Its specific impulse in a vacuum.
    pub fn isp(self) -> f64 {
        self.isp
    }

    /// The direction of its force, as it was given.
    pub fn direction(self) -> DVec3 {
        self.direction
    }

    /// The pressure and the specific impulse of [`Self::with_isp_at`].
    pub fn isp_in_air(self) -> Option<(f64, f64)> {
        self.in_air
    }

    /// The stage of [`Self::lit_in_stage`].
    pub fn lit_in(self) -> Option<u32> {
        self.lit_in
    }

    /// Whether it is a [thruster](Self::thruster).
    pub fn is_thruster(self) -> bool {
        self.is_thruster
    }

    pub(crate) fn force(self) -> DVec3 {
        self.direction.normalize_or_zero() * self.thrust
    }

    /// The share of its thrust that each unit of pressure takes.
    pub(crate) fn loss(self) -> f64 {
        self.in_air.map_or(0.0, |(pressure, isp)| (1.0 - isp / self.isp) / pressure)
    }

    pub(crate) fn mass_flow(self, units: Units) -> f64 {
        Thrust::new(self.thrust, self.isp, Aim::Body(NOSE)).mass_flow(units)
    }
}

/// A parachute on a [`Part`]. It opens at once, and is packed again when its craft lands.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Parachute {
    area: f64,
    height: Option<f64>,
    is_open: bool,
}

impl Parachute {
    /// A packed parachute that opens on command. The area is its drag coefficient times its
    /// cross-section.
    pub const fn new(area: f64) -> Self {
        Self { area, height: None, is_open: false }
    }

    /// Has it also open by itself, as its craft sinks through this height over the ground of a body
    /// with air.
    pub const fn opening_at(self, height: f64) -> Self {
        Self { height: Some(height), ..self }
    }

    /// The same parachute, open or packed.
    pub const fn opened(self, is_open: bool) -> Self {
        Self { is_open, ..self }
    }

    /// Its drag area when it is open.
    pub fn area(self) -> f64 {
        self.area
    }

    /// The height of [`Self::opening_at`].
    pub fn height(self) -> Option<f64> {
        self.height
    }

    /// Whether it is open.
    pub fn is_open(self) -> bool {
        self.is_open
    }
}

/// One piece of a [`Vessel`](super::Vessel): a mass at a place, and whatever is fitted to it.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Part {
    name: String,
    parent: Option<String>,
    stage: Option<u32>,
    place: DVec3,
    dry_mass: f64,
    fuel: f64,
    inertia: DVec3,
    torque: f64,
    drag_area: f64,
    wing: Option<(f64, DVec3)>,
    engine: Option<RocketEngine>,
    parachute: Option<Parachute>,
}

impl Part {
    /// A plain mass at the origin of the craft's axes, joined to the craft itself. No two parts of
    /// a vessel may have one name.
    pub fn new(name: &str, dry_mass: f64) -> Self {
        Self { name: name.into(), dry_mass, ..Self::default() }
    }

    /// Joins it to another part, with which it leaves.
    pub fn on(self, parent: &str) -> Self {
        Self { parent: Some(parent.into()), ..self }
    }

    /// Makes it, with the parts on it, a stage. Stages burn and are dropped in the order of their
    /// numbers, and parts with one number go together.
    pub fn in_stage(self, stage: u32) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Sets its place in the craft's own axes.
    pub fn at(self, place: DVec3) -> Self {
        Self { place, ..self }
    }

    /// Makes it a tank that holds this mass of fuel.
    pub fn with_fuel(self, fuel: f64) -> Self {
        Self { fuel, ..self }
    }

    /// Sets its mass without fuel.
    pub fn with_dry_mass(self, dry_mass: f64) -> Self {
        Self { dry_mass, ..self }
    }

    /// Sets its moments of inertia about its own centre, along the craft's axes.
    pub fn with_inertia(self, inertia: DVec3) -> Self {
        Self { inertia, ..self }
    }

    /// Fits wheels that give this torque about any axis.
    pub fn with_torque(self, torque: f64) -> Self {
        Self { torque, ..self }
    }

    /// Sets its drag coefficient times its cross-section.
    pub fn with_drag_area(self, drag_area: f64) -> Self {
        Self { drag_area, ..self }
    }

    /// Fits a flat wing that faces along `normal`, in the craft's own axes. At an angle of attack
    /// `α` it pushes along that with the dynamic pressure times `area · sin α`. So `area` is the
    /// true area times the slope of the lift coefficient, which is 2π for a long, thin wing.
    pub fn with_wing(self, area: f64, normal: DVec3) -> Self {
        Self { wing: Some((area, normal)), ..self }
    }

    /// Fits an engine.
    pub fn with_engine(self, engine: RocketEngine) -> Self {
        Self { engine: Some(engine), ..self }
    }

    /// Fits a parachute.
    pub fn with_parachute(self, parachute: Parachute) -> Self {
        Self { parachute: Some(parachute), ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the part that it is on.
    pub fn parent(&self) -> Option<&str> {
        self.parent.as_deref()
    }

    /// The number of the stage that begins with it.
    pub fn stage(&self) -> Option<u32> {
        self.stage
    }

    /// Its place in the craft's own axes.
    pub fn place(&self) -> DVec3 {
        self.place
    }

    /// Its mass without fuel.
    pub fn dry_mass(&self) -> f64 {
        self.dry_mass
    }

    /// The mass of its fuel.
    pub fn fuel(&self) -> f64 {
        self.fuel
    }

    /// Its moments of inertia about its own centre.
    pub fn inertia(&self) -> DVec3 {
        self.inertia
    }

    /// The torque of its wheels.
    pub fn torque(&self) -> f64 {
        self.torque
    }

    /// Its drag area, without any parachute.
    pub fn drag_area(&self) -> f64 {
        self.drag_area
    }

    /// The area and the normal of its wing.
    pub fn wing(&self) -> Option<(f64, DVec3)> {
        self.wing
    }

    /// Its engine.
    pub fn engine(&self) -> Option<RocketEngine> {
        self.engine
    }

    /// Its parachute.
    pub fn parachute(&self) -> Option<Parachute> {
        self.parachute
    }

    /// The same part with no drag, wing or parachute, and an engine that minds no air.
    pub(crate) fn without_air(self) -> Self {
        let engine = self.engine.map(|engine| RocketEngine { in_air: None, ..engine });
        Self { drag_area: 0.0, wing: None, parachute: None, engine, ..self }
    }

    /// The same part as the root of a vessel of its own.
    pub(super) fn cut_loose(self) -> Self {
        Self { parent: None, stage: None, ..self }
    }
}
