//! How far the integrator has let energy and angular momentum drift, over all stretches between cuts.

use bevy::math::DVec3;

use super::{
    BodyId, Engine,
    conserved::{self, Mass, Totals},
    forces::relativity,
    record::Drive,
    segment::Moment,
    tables,
};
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
}

/// It is no part of the state, and nothing in a step reads it.
#[derive(Default)]
pub(super) struct Ledger {
    on: bool,
    /// The drift of the stretches that cuts have ended.
    carried: Conservation,
    stretch: Stretch,
}

/// A copy of an engine runs ahead, where nobody asks for its drift.
impl Clone for Ledger {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// The time since the last cut.
#[derive(Default)]
enum Stretch {
    /// None has passed, and more edits may come.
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

impl Engine {
    /// Turns the ledger on or off. It starts from zero whenever it comes on.
    pub fn set_ledger(&mut self, on: bool) {
        if on != self.ledger.on {
            self.ledger = Ledger { on, ..Ledger::default() };
        }
    }

    pub fn has_ledger(&self) -> bool {
        self.ledger.on
    }

    /// Whether the drift can be told, without the cost of telling it.
    pub fn check_ledger(&self) -> Result<(), Unmeasured> {
        if !self.ledger.on {
            return Err(Unmeasured::Off);
        }
        let mut count = 0;
        for attractor in self.roster().attractors.iter().filter(|attractor| attractor.gm > 0.0) {
            let properties = self.properties(attractor.index);
            if properties.drive != Drive::Forces {
                return Err(Unmeasured::Driven(properties.id, properties.label()));
            } else if !properties.forces.is_empty() && self.has_further_forces() {
                return Err(Unmeasured::Pushed(properties.id, properties.label()));
            }
            count += 1;
        }
        match count {
            0..2 => Err(Unmeasured::TooFew),
            2..=MOST_ATTRACTORS => Ok(()),
            _ => Err(Unmeasured::TooMany(count)),
        }
    }

    pub fn conservation(&self) -> Result<Conservation, Unmeasured> {
        self.check_ledger().map(|()| self.drift())
    }

    /// Called as time is about to move on to `until`, inside the shared step.
    #[inline]
    pub(super) fn keep_ledger(&mut self, until: WorldTime) {
        if !self.ledger.on {
            return;
        }
        match &self.ledger.stretch {
            Stretch::Unopened if self.check_ledger().is_err() => {
                self.ledger.stretch = Stretch::Unmeasured;
                return;
            }
            Stretch::Unopened => {
                let has_bulges = self.has_further_forces()
                    && self.roster().attractors.iter().any(|it| it.figure.is_some());
                let (totals, since) = (self.totals(), self.state.now);
                self.ledger.stretch = Stretch::Open(Baseline { totals, since, has_bulges });
            }
            Stretch::Unmeasured | Stretch::Open(_) => {}
        }
        // The step's polynomials are about to go.
        if let Stretch::Open(baseline) = &self.ledger.stretch
            && baseline.has_bulges
            && self.shared_segment().is_some_and(|segment| segment.end() == until)
        {
            let mut totals = baseline.totals;
            totals.momentum += self.twist(baseline.since, until);
            self.ledger.stretch = Stretch::Open(Baseline { totals, since: until, ..*baseline });
        }
    }

    /// Called before the attractors are changed.
    pub(super) fn close_ledger(&mut self) {
        (self.ledger.carried, self.ledger.stretch) = (self.drift(), Stretch::Unopened);
    }

    fn drift(&self) -> Conservation {
        let Ledger { carried, stretch: Stretch::Open(baseline), .. } = &self.ledger else {
            return self.ledger.carried;
        };
        let (old, new) = (baseline.totals, self.totals());
        let twist = baseline.has_bulges.then(|| self.twist(baseline.since, self.state.now));
        let energy = (new.energy - old.energy) / old.energy_scale;
        let momentum =
            (new.momentum - old.momentum - twist.unwrap_or_default()) / old.momentum_scale;
        // Two bodies at one point have no finite energy, and must not spoil all that follows.
        if !(energy.is_finite() && momentum.is_finite()) {
            return *carried;
        }
        Conservation { energy: carried.energy + energy, momentum: carried.momentum + momentum }
    }

    /// Leapfrog leaves out relativity, bulges and the game's forces.
    fn has_further_forces(&self) -> bool {
        self.leap_plan().is_none()
    }

    fn totals(&self) -> Totals {
        let further = self.has_further_forces();
        let state = |index: usize| self.absolute(&self.state.bodies[index]);
        let attractors = self.roster().attractors.iter().filter(|attractor| attractor.gm > 0.0);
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
        let inverse_c_squared = relativity::inverse_c_squared(self.state.units)
            .filter(|_| self.state.relativity && further);
        conserved::totals(&masses, origin.velocity.value(), self.state.softening, inverse_c_squared)
    }

    /// The angular momentum that bulges give between two times of the shared step, by the
    /// integrator's own rule of quadrature.
    fn twist(&self, from: WorldTime, to: WorldTime) -> DVec3 {
        let Some((shared, length)) =
            self.shared_segment().and_then(|segment| Some((segment, segment.length()?)))
        else {
            return DVec3::ZERO;
        };
        let (start, span) = ((from - shared.start).span_secs(), (to - from).span_secs());
        let (mut masses, mut sum) = (Vec::new(), DVec3::ZERO);
        for (node, weight) in tables::NODES.into_iter().zip(tables::END_VELOCITY) {
            let seconds = start + node * span;
            let moment = Moment::new(seconds, length.span_secs());
            masses.clear();
            masses.extend(self.roster().attractors.iter().filter(|it| it.gm > 0.0).map(|it| {
                let segment = &self.state.bodies[it.index].segment;
                let mut state = segment.state.relative_to(&shared.state);
                state.position += state.velocity * seconds + moment.bend(&segment.acceleration).0;
                Mass { gm: it.gm, state, figure: it.figure }
            }));
            sum += conserved::torque(&masses) * weight;
        }
        sum * span
    }
}
