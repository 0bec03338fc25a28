//! What a craft's engines can do, as a list of stages of steady thrust.

use crate::engine::{BodyId, FlightError, WorldView};
use crate::orbit::{Aim, Maneuver, Thrust};
use crate::units::WorldTime;

#[derive(Clone, Copy)]
struct Phase {
    mass: f64,
    flow: f64,
    seconds: f64,
    /// In a vacuum, and what each unit of pressure takes from that.
    thrust: f64,
    loss: f64,
    /// The throttle that all of these are for.
    throttle: f64,
}

impl Phase {
    fn delta_v(&self, seconds: f64) -> f64 {
        let burnt = self.flow * seconds / self.mass;
        self.thrust * seconds / self.mass
            * if burnt > 0.0 { -libm::log1p(-burnt) / burnt } else { 1.0 }
    }

    fn seconds_for(&self, delta_v: f64) -> f64 {
        let share = delta_v * self.flow / self.thrust;
        delta_v * self.mass / self.thrust
            * if share > 0.0 { -libm::expm1(-share) / share } else { 1.0 }
    }
}

/// Times are seconds of burning from now.
#[derive(Clone)]
pub struct Rocket {
    phases: Vec<Phase>,
    kind: Kind,
    /// The mass once all is burnt.
    last_mass: f64,
}

#[derive(Clone, Copy)]
enum Kind {
    /// The craft has no engine, and is given impulses.
    Impulses,
    Plain(Thrust),
    Vessel,
}

impl Rocket {
    /// A craft's own engines, or else `engine`. `pressure` is the most that it will meet.
    pub fn of(world: WorldView, ship: BodyId, engine: Option<Thrust>, pressure: f64) -> Self {
        let mass = world.whole_mass(ship).unwrap_or_default();
        let Some(body) = world.body(ship) else {
            return Self { phases: Vec::new(), kind: Kind::Impulses, last_mass: mass };
        };
        let (phases, kind) = if let Some(engine) = engine {
            let (units, flow) = (world.units(), engine.mass_flow(world.units()));
            let fuel = body.properties.payload_at(world.now(), units).mass(units)
                - body.properties.controls.dry_mass;
            let seconds = (fuel / flow).clamp(0.0, 1e18);
            (
                vec![Phase {
                    mass,
                    flow,
                    seconds,
                    thrust: engine.force(),
                    loss: 0.0,
                    throttle: 1.0,
                }],
                Kind::Plain(engine),
            )
        } else if body.properties.ship.vessel.has_main_engine() {
            let vacuum = world.stages(ship, 0.0);
            let in_air = if pressure > 0.0 { world.stages(ship, pressure) } else { vacuum.clone() };
            let phases = vacuum.iter().zip(in_air).map(|(stage, in_air)| {
                let (mass, seconds) = (stage.mass, stage.seconds);
                let flow = (mass - stage.end_mass) / seconds;
                // The steady thrust that gives as much, where engines stop within a stage.
                let thrust = stage.delta_v * flow / libm::log(mass / stage.end_mass);
                let loss = if pressure > 0.0 {
                    thrust * (1.0 - in_air.delta_v / stage.delta_v) / pressure
                } else {
                    0.0
                };
                Phase { mass, flow, seconds, thrust, loss, throttle: 1.0 }
            });
            (phases.collect(), Kind::Vessel)
        } else {
            (Vec::new(), Kind::Impulses)
        };
        let phases =
            Vec::from_iter(phases.into_iter().filter(|it| it.seconds > 0.0 && it.thrust > 0.0));
        Self {
            last_mass: phases.last().map_or(mass, |it| it.mass - it.flow * it.seconds),
            phases,
            kind,
        }
    }

    /// The same rocket throttled so that no stage starts with more than this acceleration.
    pub fn limited(mut self, acceleration: f64) -> Self {
        for phase in &mut self.phases {
            let share = (acceleration * phase.mass / phase.thrust).min(1.0);
            (phase.flow, phase.thrust, phase.loss) =
                (phase.flow * share, phase.thrust * share, phase.loss * share);
            (phase.seconds, phase.throttle) = (phase.seconds / share, phase.throttle * share);
        }
        self
    }

    /// The same rocket with this share of its thrust, for the same fuel.
    pub fn derated(mut self, share: f64) -> Self {
        for phase in &mut self.phases {
            (phase.flow, phase.thrust, phase.loss) =
                (phase.flow * share, phase.thrust * share, phase.loss * share);
            phase.seconds /= share;
        }
        self
    }

    /// The phases that are left after a time, with the first begun.
    fn after(&self, mut seconds: f64) -> impl Iterator<Item = Phase> {
        self.phases.iter().filter_map(move |phase| {
            let used = seconds.min(phase.seconds);
            seconds -= used;
            (used < phase.seconds).then_some(Phase {
                mass: phase.mass - phase.flow * used,
                seconds: phase.seconds - used,
                ..*phase
            })
        })
    }

    pub fn mass(&self, burnt: f64) -> f64 {
        self.after(burnt).next().map_or(self.last_mass, |phase| phase.mass)
    }

    pub fn acceleration(&self, burnt: f64, pressure: f64) -> f64 {
        self.after(burnt)
            .next()
            .map_or(0.0, |it| (it.thrust - it.loss * pressure).max(0.0) / it.mass)
    }

    /// The real throttle that this rocket's full one stands for now.
    pub fn throttle(&self) -> f64 {
        self.phases.first().map_or(1.0, |phase| phase.throttle)
    }

    /// The change of velocity that is left after a time.
    pub fn delta_v(&self, burnt: f64) -> f64 {
        match self.kind {
            Kind::Impulses => f64::INFINITY,
            _ => self.after(burnt).fold(0.0, |sum, phase| sum + phase.delta_v(phase.seconds)),
        }
    }

    /// The seconds that a change of velocity takes after a time, or that the fuel lasts.
    pub fn seconds_for(&self, burnt: f64, mut delta_v: f64) -> f64 {
        self.after(burnt).fold(0.0, |sum, phase| {
            let part = delta_v.min(phase.delta_v(phase.seconds));
            delta_v -= part;
            sum + phase.seconds_for(part)
        })
    }

    pub fn afford(&self, needed: f64) -> Result<(), FlightError> {
        let left = self.delta_v(0.0);
        if needed <= left { Ok(()) } else { Err(FlightError::TooLittleFuel { needed, left }) }
    }

    /// The manoeuvre that stands in for an impulse after a time of burning. Half of its change of
    /// velocity comes before `at`, unless it would then start before `earliest`.
    pub fn maneuver(
        &self,
        burnt: f64,
        (at, dv): (WorldTime, Aim),
        earliest: WorldTime,
    ) -> Maneuver {
        let span = |share: f64| {
            WorldTime::from_secs(self.seconds_for(burnt, dv.components().length() * share))
        };
        let (start, duration) = ((at - span(0.5)).max(earliest), span(1.0));
        match self.kind {
            Kind::Plain(engine) if duration > WorldTime::ZERO => {
                Maneuver::burn(start, duration, Thrust::new(engine.force(), engine.isp(), dv))
            }
            Kind::Vessel if duration > WorldTime::ZERO => Maneuver::fire(start, duration, dv),
            _ => Maneuver::impulse(start, dv),
        }
    }

    /// What flies a manoeuvre. An impulse of no size is one that has only been placed.
    #[cfg(feature = "inspector")]
    pub fn behind(world: WorldView, ship: BodyId, maneuver: Maneuver) -> Self {
        match maneuver {
            Maneuver::Burn { thrust, .. } => Self::of(world, ship, Some(thrust), 0.0),
            Maneuver::Impulse { dv, .. } if dv.components().length() > 0.0 => {
                Self { phases: Vec::new(), kind: Kind::Impulses, last_mass: 0.0 }
            }
            _ => Self::of(world, ship, None, 0.0),
        }
    }

    /// The impulse that a manoeuvre stands in for after a time of burning, and the time that it burns.
    #[cfg(feature = "inspector")]
    pub fn impulse(&self, burnt: f64, maneuver: Maneuver) -> ((WorldTime, Aim), f64) {
        let (at, direction, seconds) = match maneuver {
            Maneuver::Impulse { at, dv } => return ((at, dv), 0.0),
            Maneuver::Burn { at, duration, thrust } => (at, thrust.direction(), duration.as_secs()),
            Maneuver::Fire { at, duration, direction, throttle } => {
                (at, direction, duration.as_secs() * throttle)
            }
        };
        let size = self.delta_v(burnt) - self.delta_v(burnt + seconds);
        let size = if size.is_finite() { size } else { 0.0 };
        let middle = at + WorldTime::from_secs(self.seconds_for(burnt, size / 2.0));
        (
            (middle, direction.with_components(direction.components().normalize_or_zero() * size)),
            seconds,
        )
    }
}
