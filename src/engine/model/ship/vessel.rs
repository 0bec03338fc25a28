//! A tree of parts, and what follows from the tree alone.

use std::collections::{BTreeMap, BTreeSet};

use bevy::math::{DMat3, DVec3};
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{Parachute, Part, RocketEngine};
use crate::engine::numeric::outer;

/// The stage of the parts that are never dropped.
pub const KEPT: u32 = u32::MAX;

/// A tank and an engine in one, for [`Vessel::staged`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Stage {
    mass: f64,
    dry_mass: f64,
    engine: RocketEngine,
}

impl Stage {
    /// Its mass when full and when empty, and its engine's thrust and specific impulse.
    pub const fn new(mass: f64, dry_mass: f64, thrust: f64, isp: f64) -> Self {
        Self { mass, dry_mass, engine: RocketEngine::new(thrust, isp) }
    }

    /// See [`RocketEngine::with_isp_at`].
    pub const fn with_isp_at(self, pressure: f64, isp: f64) -> Self {
        Self { engine: self.engine.with_isp_at(pressure, isp), ..self }
    }
}

/// The parts of a craft, in a tree: its tanks, engines, stages, wheels, wings and parachutes.
///
/// Use a vessel for a rocket that has stages or several engines, or that an autopilot is to fly. Run its
/// engines with [`set_throttle`](crate::gravity::OrbitalGravity::set_throttle). A ship with one engine and
/// one tank needs no vessel: use [`set_thrust`](crate::gravity::OrbitalGravity::set_thrust) on a plain
/// craft.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{prelude::*, ship::*};
/// fn build(commands: &mut Commands, planet: Entity) {
///     commands.spawn((
///         Body::craft().with_mass(1_000.0),
///         Vessel::staged([
///             Stage::new(40_000.0, 5_000.0, 900e3, 300.0),
///             Stage::new(9_000.0, 1_200.0, 120e3, 340.0),
///         ]),
///         Landed::on(planet, Site::from_degrees(5.0, -74.0)),
///     ));
/// }
/// ```
///
/// The craft's own mass is the payload, at the origin of its axes. The parts add to that, and all
/// fly as one body whose position is their centre of mass.
///
/// As a component, a `Vessel` gives its craft these parts, and is then taken off the entity.
/// [`BodyView::vessel`](crate::gravity::BodyView::vessel) reads them back. See
/// [Ships](crate::manual::ships) in the manual.
#[derive(Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::ship"]
pub struct Vessel {
    parts: Vec<Part>,
    stages_on_command: bool,
}

impl Vessel {
    pub(crate) const EMPTY: Self = Self { parts: Vec::new(), stages_on_command: false };

    /// A vessel of these parts. A stage that runs dry is dropped at that moment, unless no later
    /// stage has an engine.
    pub fn new(parts: impl IntoIterator<Item = Part>) -> Self {
        Self { parts: parts.into_iter().collect(), stages_on_command: false }
    }

    /// A chain of stages, the first to burn first. They are parts named `stage 1`, `stage 2` and so
    /// on, all at the origin.
    pub fn staged(stages: impl IntoIterator<Item = Stage>) -> Self {
        let stages = Vec::from_iter(stages);
        let name = |number: usize| format!("stage {number}");
        Self::new(stages.iter().zip(1..).map(|(stage, number)| {
            let part = Part::new(&name(number), stage.dry_mass)
                .in_stage(number as u32)
                .with_fuel(stage.mass - stage.dry_mass)
                .with_engine(stage.engine);
            if number < stages.len() { part.on(&name(number + 1)) } else { part }
        }))
    }

    /// Adds a part, or replaces the one with its name.
    pub fn with(mut self, part: Part) -> Self {
        match self.parts.iter_mut().find(|old| old.name() == part.name()) {
            Some(old) => *old = part,
            None => self.parts.push(part),
        }
        self
    }

    /// Sets whether an empty stage stays on until it is dropped by command. An autopilot still drops it.
    pub fn staging_on_command(self, stages_on_command: bool) -> Self {
        Self { stages_on_command, ..self }
    }

    /// Its parts.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The part with this name.
    pub fn part(&self, name: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.name() == name)
    }

    /// Whether an empty stage stays on until it is dropped by command.
    pub fn stages_on_command(&self) -> bool {
        self.stages_on_command
    }

    /// The mass of its parts, with their fuel.
    pub fn mass(&self) -> f64 {
        self.parts.iter().fold(0.0, |sum, part| sum + part.dry_mass() + part.fuel())
    }

    /// The number of the stage that is dropped next.
    pub fn next_stage(&self) -> Option<u32> {
        self.parts.iter().filter_map(Part::stage).min()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// That of its parts and its open parachutes.
    pub(crate) fn drag_area(&self) -> f64 {
        let open = self.parachutes().filter(|it| it.is_open()).map(Parachute::area);
        self.parts.iter().map(Part::drag_area).chain(open).fold(0.0, |sum, area| sum + area)
    }

    pub(crate) fn parachutes(&self) -> impl Iterator<Item = Parachute> {
        self.parts.iter().filter_map(Part::parachute)
    }

    /// The matrix that takes the direction of the wind to the wings' force at unit dynamic pressure.
    pub(crate) fn wings(&self) -> DMat3 {
        let wings = self.parts.iter().filter_map(Part::wing);
        wings.fold(DMat3::ZERO, |sum, (area, normal)| {
            sum + outer(normal, normal) * (area / normal.length_squared())
        })
    }

    /// Whether air does more to it than drag, now or later.
    pub(crate) fn uses_air(&self) -> bool {
        self.parts.iter().any(|part| {
            part.wing().is_some() || part.engine().is_some_and(|it| it.isp_in_air().is_some())
        })
    }

    pub(crate) fn has_main_engine(&self) -> bool {
        self.parts.iter().filter_map(Part::engine).any(|engine| !engine.is_thruster())
    }

    /// The place and the force of each thruster whose stage has fuel.
    pub(crate) fn thrusters_with_fuel(&self) -> Vec<(DVec3, DVec3)> {
        let thruster = |part: &Part| part.engine().filter(|engine| engine.is_thruster());
        if self.parts.iter().all(|part| thruster(part).is_none()) {
            return Vec::new();
        }
        let parts = Vec::from_iter(self.parts.iter().zip(self.stages()));
        let fuelled =
            BTreeSet::from_iter(parts.iter().filter(|it| it.0.fuel() > 0.0).map(|it| it.1));
        let parts = parts.iter().filter(|(_, stage)| fuelled.contains(stage));
        parts.filter_map(|(part, _)| Some((part.place(), thruster(part)?.force()))).collect()
    }

    pub(crate) fn mapped(self, change: impl FnMut(Part) -> Part) -> Self {
        Self { parts: self.parts.into_iter().map(change).collect(), ..self }
    }

    pub(crate) fn refuelled(self, mut fuels: impl Iterator<Item = f64>) -> Self {
        self.mapped(|part| part.with_fuel(fuels.next().unwrap_or(0.0)))
    }

    /// Folds, for each part, the parts from it up to the root. In a circle it stops after as many as
    /// there are.
    pub(crate) fn fold_upward<T: Copy>(&self, start: T, add: impl Fn(T, &Part) -> T) -> Vec<T> {
        let places = BTreeMap::from_iter(self.parts.iter().map(Part::name).zip(0..));
        let parents =
            Vec::from_iter(self.parts.iter().map(|part| places.get(part.parent()?).copied()));
        let fold = |first: usize| {
            let line = core::iter::successors(Some(first), |&at| parents[at]);
            line.take(self.parts.len()).fold(start, |sum, at| add(sum, &self.parts[at]))
        };
        (0..self.parts.len()).map(fold).collect()
    }

    /// The stage with which each part leaves, or [`KEPT`].
    pub(crate) fn stages(&self) -> Vec<u32> {
        self.fold_upward(KEPT, |least, part| least.min(part.stage().unwrap_or(KEPT)))
    }

    /// The names of the parts whose joints are cut when the next stage is dropped.
    pub(crate) fn next_joints(&self) -> Vec<String> {
        let Some(next) = self.next_stage() else { return Vec::new() };
        let counts = self.fold_upward(0, |sum, part| sum + u32::from(part.stage() == Some(next)));
        let parts = self.parts.iter().zip(counts);
        let joints = parts.filter(|(part, count)| part.stage() == Some(next) && *count == 1);
        joints.map(|(part, _)| part.name().into()).collect()
    }

    /// Whether the next stage has no fuel, and a later one has a main engine to take over.
    pub(crate) fn is_stage_spent(&self) -> bool {
        let Some(next) = self.next_stage() else { return false };
        let (own, later): (Vec<_>, Vec<_>) =
            self.parts.iter().zip(self.stages()).partition(|&(_, stage)| stage == next);
        own.iter().all(|(part, _)| part.fuel() == 0.0)
            && later.iter().any(|(part, _)| part.engine().is_some_and(|it| !it.is_thruster()))
    }

    /// Takes off the part with this name and all that is on it, as a vessel of their own.
    pub(crate) fn split_off(&mut self, name: &str) -> Self {
        let mut leaves = self.fold_upward(false, |is, part| is || part.name() == name).into_iter();
        let gone = self.parts.extract_if(.., |_| leaves.next() == Some(true));
        Self::new(gone.map(|part| if part.name() == name { part.cut_loose() } else { part }))
    }
}

/// A mass with its centre, and its inertia about that centre.
#[derive(Clone, Copy)]
pub struct Bulk {
    pub mass: f64,
    pub centre: DVec3,
    pub tensor: DMat3,
    /// Whether any of it was given moments of inertia. If not, it turns at once.
    pub resists: bool,
}

impl Bulk {
    /// The two as one rigid body, by the theorem of parallel axes.
    pub fn with(self, other: Self) -> Self {
        let (mass, gap) = (self.mass + other.mass, other.centre - self.centre);
        let share = if mass > 0.0 { other.mass / mass } else { 0.0 };
        let apart = DMat3::IDENTITY * gap.length_squared() - outer(gap, gap);
        Self {
            mass,
            centre: self.centre + gap * share,
            tensor: self.tensor + other.tensor + apart * (self.mass * share),
            resists: self.resists || other.resists,
        }
    }
}
