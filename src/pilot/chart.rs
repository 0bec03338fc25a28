//! A craft's future as a map draws it: in one patch for each sphere of influence.

use core::f64::consts::TAU;

use bevy::math::DVec3;

use super::rehearsal::{Rehearsal, seconds};
use crate::engine::{BodyId, Edit, Engine, Event, EventKind, FlightError, Watch};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The radians by which the path may turn between points.
const BEND: f64 = 0.03;

/// A path that leaves for ever ends at this many times the distance at which its patch began: for
/// the first patch, and for a later one.
const ESCAPE: [f64; 2] = [30.0, 1.5];

const MOST_POINTS: usize = 6000;
const MOST_PATCHES: usize = 5;

/// The part of a path around one primary, relative to that.
pub struct Patch {
    pub primary: BodyId,
    /// Where the primary is, when the craft is nearest to it, from itself and from each body in its chain of primaries.
    pub origins: Vec<(BodyId, DVec3)>,
    /// There is at least one.
    pub points: Vec<(WorldTime, StateVector)>,
    /// The apsides and the impact, with states relative to the primary.
    pub marks: Vec<Event>,
}

/// The closest approach to the target.
#[derive(Clone, Copy)]
pub struct Approach {
    pub time: WorldTime,
    pub patch: usize,
    /// The craft and the target relative to the primary of that patch.
    pub places: [DVec3; 2],
}

#[derive(Default)]
pub struct Chart {
    pub patches: Vec<Patch>,
    pub approach: Option<Approach>,
}

impl Chart {
    /// Copies the world, and returns the work of charting a craft's path through its plan and one
    /// orbit more, as if its throttle were closed now.
    pub fn begin(
        engine: &Engine,
        ship: BodyId,
        target: Option<BodyId>,
    ) -> impl FnOnce() -> Self + use<> {
        let target = target.filter(|&target| target != ship);
        let flight = Rehearsal::new(engine, ship, target);
        move || {
            let mut chart = Self::default();
            // A path that ends in an impact, or that is too long to compute, is drawn as far as it goes.
            flight.and_then(|flight| chart.fly(flight, target)).ok();
            chart
        }
    }

    /// Whether half of its first patch has passed by a time.
    pub fn is_half_flown(&self, time: WorldTime) -> bool {
        self.patches.first().is_some_and(|patch| patch.points[patch.points.len() / 2].0 < time)
    }

    fn fly(&mut self, mut flight: Rehearsal, target: Option<BodyId>) -> Result<(), FlightError> {
        let ship = flight.ship;
        flight.report_apsides();
        target.map(|target| flight.edit(Edit::Watch(ship, Watch::Approach(target)))).transpose()?;
        let (mut turned, mut nearest, mut count) = (0.0, f64::INFINITY, 0);
        while turned < TAU && count < MOST_POINTS {
            let (primary, now) = (flight.primary()?, flight.now());
            let state = flight.state(primary)?;
            if self.patches.last().is_none_or(|patch| patch.primary != primary) {
                if self.patches.len() == MOST_PATCHES {
                    break;
                }
                self.patches.push(Patch {
                    primary,
                    origins: Vec::new(),
                    points: vec![(now, state)],
                    marks: Vec::new(),
                });
                (turned, nearest) = (0.0, f64::INFINITY);
            }
            let (number, distance) = (self.patches.len() - 1, state.position.length());
            let patch = &mut self.patches[number];
            if distance < nearest {
                let world = flight.view();
                let chain = core::iter::successors(Some(primary), |&body| world.primary(body))
                    .take(MOST_PATCHES);
                let origins =
                    chain.filter_map(|body| Some((body, world.relative(primary, body)?.position)));
                (nearest, patch.origins) = (distance, origins.collect());
            }
            let (gm, speed) = (flight.gm(primary)?, state.velocity.length());
            let next = flight.properties(ship)?.controls.plan.first().map(|it| it.start());
            let period = flight.conic(primary)?.period();
            let is_endless =
                period.or(flight.view().sphere_radius(primary)).is_none() && next.is_none();
            if is_endless && distance > ESCAPE[number.min(1)] * patch.points[0].1.position.length()
            {
                break;
            }
            // A long wait for a manoeuvre is drawn as its first orbit and its last.
            let skip = next
                .zip(period)
                .map(|(next, period)| next - seconds(period))
                .filter(|&time| time > now);
            let is_round = turned + BEND >= TAU;
            let step = BEND * (distance / speed).min((distance * distance * distance / gm).sqrt());
            patch.points.extend((patch.points[0].0 < now).then_some((now, state)));
            if is_round && next.is_some() {
                turned = 0.0;
                if let Some(time) = skip {
                    flight.fly_until(time, |event| {
                        matches!(event.kind, EventKind::SoiEnter | EventKind::SoiExit)
                    })?;
                    continue;
                }
            }
            let event =
                flight.fly_until(now + seconds(step).max(WorldTime::from_attos(1)), |_| true)?;
            let after = flight.state(primary)?;
            turned += libm::atan2(
                state.position.cross(after.position).length(),
                state.position.dot(after.position),
            );
            count += 1;
            let Some(event) = event else { continue };
            match event.kind {
                EventKind::Impulse | EventKind::BurnEnd => turned = 0.0,
                EventKind::SoiEnter | EventKind::SoiExit => patch.points.push((event.time, after)),
                EventKind::Periapsis | EventKind::Apoapsis => patch.marks.push(event),
                EventKind::Impact
                    if event.other.as_ref().is_some_and(|other| other.0 == primary) =>
                {
                    patch.points.push((event.time, after));
                    patch.marks.push(event);
                    break;
                }
                EventKind::ClosestApproach => {
                    let gap = event.state.position;
                    if self
                        .approach
                        .is_none_or(|it| gap.length() < it.places[0].distance(it.places[1]))
                    {
                        self.approach = Some(Approach {
                            time: event.time,
                            patch: number,
                            places: [after.position, after.position - gap],
                        });
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}
