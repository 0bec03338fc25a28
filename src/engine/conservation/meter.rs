use bevy::math::DVec3;

use super::totals::{self, Mass, Totals};
use crate::engine::forces::relativity;
use crate::engine::integrate::Plan;
use crate::engine::model::{BodyId, Drive};
use crate::engine::numeric::tables;
use crate::engine::topology::{Attractor, World};
use crate::units::WorldTime;

/// The sums go over all pairs, twice at each cut. For this many they take some milliseconds.
const MOST_ATTRACTORS: usize = 2000;

/// The integrator's error in what the attracting bodies should conserve, from
/// [`OrbitalGravity::conservation`](crate::gravity::OrbitalGravity::conservation).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conservation {
    energy: f64,
    momentum: DVec3,
}

impl Conservation {
    /// The energy gained, as a share of the total's size.
    pub fn energy_drift(self) -> f64 {
        self.energy
    }

    /// The length of the change in angular momentum, as a share of the total's.
    pub fn angular_momentum_drift(self) -> f64 {
        self.momentum.length()
    }
}

/// Why there is no [`Conservation`] to report.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Unmeasured {
    /// Nobody has asked for it.
    #[error("the drift is not measured until measure_conservation turns that on")]
    Off,
    /// Fewer than two bodies attract.
    #[error("fewer than two bodies attract, so nothing can drift")]
    TooFew,
    /// So many bodies attract that the sums would hold up frames.
    #[error("{0} bodies attract, and the drift is measured for at most {MOST_ATTRACTORS}")]
    TooMany(usize),
    /// This body, with this label, attracts but is fixed, kinematic or on rails.
    #[error("nothing is conserved: {1} attracts, but is fixed, kinematic or on rails")]
    Driven(BodyId, String),
    /// This body, with this label, attracts and is under one of the game's forces.
    #[error("nothing is conserved: {1} attracts, and is under one of the game's forces")]
    Pushed(BodyId, String),
    /// This body, with this label, has a gravity field. Its spin is given, and so feeds the orbits.
    #[error("nothing is conserved: {1} has a gravity field, whose turning is given")]
    Turned(BodyId, String),
}

/// Sums the drift over all stretches between cuts, since an edit changes the totals on purpose.
/// It is no part of the state, and no step reads it.
#[derive(Default)]
pub struct DriftMeter {
    on: bool,
    /// The drift of the stretches that cuts have ended.
    carried: Conservation,
    stretch: Stretch,
}

/// A copy of an engine runs ahead, where nobody asks for its drift.
impl Clone for DriftMeter {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The time since the last cut.
#[derive(Default)]
enum Stretch {
    /// No time has passed, and more edits may come.
    #[default]
    Unopened,
    Unmeasured,
    Open(Baseline),
}

struct Baseline {
    /// With the angular momentum that bulges have given up to `since`.
    totals: Totals,
    since: WorldTime,
    has_bulges: bool,
}

impl DriftMeter {
    /// Turns the meter on or off. It starts from zero whenever it comes on.
    pub fn switch(&mut self, on: bool) {
        if on != self.on {
            *self = Self { on, ..Self::default() };
        }
    }

    pub fn is_on(&self) -> bool {
        self.on
    }

    /// Whether the drift can be measured, without the cost of measuring it.
    pub fn check(&self, world: &World) -> Result<(), Unmeasured> {
        if !self.on {
            return Err(Unmeasured::Off);
        }
        let mut count = 0;
        for attractor in world.roster().attractors.iter().filter(|attractor| attractor.gm > 0.0) {
            let properties = world.properties(attractor.index);
            if properties.drive != Drive::Forces {
                return Err(Unmeasured::Driven(properties.id, properties.label()));
            } else if !properties.forces.is_empty() && has_further_forces(world) {
                return Err(Unmeasured::Pushed(properties.id, properties.label()));
            }
            if attractor.has_field && has_further_forces(world) {
                return Err(Unmeasured::Turned(properties.id, properties.label()));
            }
            count += 1;
        }
        match count {
            0..2 => Err(Unmeasured::TooFew),
            2..=MOST_ATTRACTORS => Ok(()),
            _ => Err(Unmeasured::TooMany(count)),
        }
    }

    pub fn read(&self, world: &World) -> Result<Conservation, Unmeasured> {
        self.check(world).map(|()| self.drift(world))
    }

    /// Called as time is about to move on to `until`, inside the shared step.
    #[inline]
    pub fn follow(&mut self, world: &World, until: WorldTime) {
        if !self.on {
            return;
        }
        match &self.stretch {
            Stretch::Unopened if self.check(world).is_err() => {
                self.stretch = Stretch::Unmeasured;
                return;
            }
            Stretch::Unopened => {
                let has_bulges = has_further_forces(world)
                    && world.roster().attractors.iter().any(|it| it.figure.is_some());
                let (totals, since) = (totals(world), world.now);
                self.stretch = Stretch::Open(Baseline { totals, since, has_bulges });
            }
            Stretch::Unmeasured | Stretch::Open(_) => {}
        }
        // The step's polynomials are about to go.
        if let Stretch::Open(baseline) = &self.stretch
            && baseline.has_bulges
            && (0..=world.systems.len())
                .filter_map(|group| world.step_of(group))
                .any(|step| step.end() == until)
        {
            let mut totals = baseline.totals;
            totals.momentum += twist(world, baseline.since, until);
            self.stretch = Stretch::Open(Baseline { totals, since: until, ..*baseline });
        }
    }

    /// Called before the attractors are changed.
    pub fn close_stretch(&mut self, world: &World) {
        (self.carried, self.stretch) = (self.drift(world), Stretch::Unopened);
    }

    fn drift(&self, world: &World) -> Conservation {
        let Self { carried, stretch: Stretch::Open(baseline), .. } = self else {
            return self.carried;
        };
        let (old, new) = (baseline.totals, totals(world));
        let twist = baseline.has_bulges.then(|| twist(world, baseline.since, world.now));
        let energy = (new.energy - old.energy) / old.energy_scale;
        let momentum =
            (new.momentum - old.momentum - twist.unwrap_or_default()) / old.momentum_scale;
        // Two bodies at one point have no finite energy, and must not spoil all that follows.
        if !(energy.is_finite() && momentum.is_finite()) {
            return *carried;
        }
        Conservation { energy: carried.energy + energy, momentum: carried.momentum + momentum }
    }
}

/// Leapfrog leaves out relativity, bulges and the game's forces.
fn has_further_forces(world: &World) -> bool {
    Plan::of(world).is_none()
}

fn totals(world: &World) -> Totals {
    let further = has_further_forces(world);
    let state = |index: usize| world.absolute(&world.bodies[index]);
    let attractors = world.roster().attractors.iter().filter(|attractor| attractor.gm > 0.0);
    // Offsets from one of the bodies keep their precision however far out they all are.
    let heaviest = attractors.clone().max_by(|a, b| a.gm.total_cmp(&b.gm));
    let origin = heaviest.map(|attractor| state(attractor.index)).unwrap_or_default();
    let masses: Vec<_> = attractors
        .map(|it| Mass {
            gm: it.gm,
            state: state(it.index).relative_to(&origin),
            figure: it.figure.filter(|_| further),
        })
        .collect();
    let inverse_c_squared = relativity::strength(world).filter(|_| further);
    totals::totals(&masses, origin.velocity.value(), world.softening, inverse_c_squared)
}

/// The angular momentum that bulges give between two times inside the shared steps, by the
/// integrator's own rule of quadrature.
fn twist(world: &World, from: WorldTime, to: WorldTime) -> DVec3 {
    let (span, attractors) = ((to - from).span_secs(), &world.roster().attractors);
    let (mut masses, mut sum) = (Vec::new(), DVec3::ZERO);
    for (node, weight) in tables::NODES.into_iter().zip(tables::END_VELOCITY) {
        let time = from + WorldTime::from_span_secs(node * span);
        let place = |it: &Attractor| world.place(it.segment(world), None, time);
        let origin = attractors.first().map(place).unwrap_or_default();
        masses.clear();
        masses.extend(attractors.iter().filter(|it| it.gm > 0.0).map(|it| Mass {
            gm: it.gm,
            state: place(it).relative_to(&origin),
            figure: it.figure,
        }));
        sum += totals::torque(&masses) * weight;
    }
    sum * span
}
