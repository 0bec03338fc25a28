//! The cheapest conic from one moving point to another, by Lambert's problem.

use bevy::math::{DVec2, DVec3};

use crate::orbit::{Conic, Route, Sense, StateVector, lambert};

/// The rounds of Nelder and Mead's search that polish one cell of a grid.
const ROUNDS: usize = 40;

/// Two paths around one centre, by the seconds from some moment.
pub struct Ends<'a> {
    pub gm: f64,
    pub from: &'a dyn Fn(f64) -> StateVector,
    pub to: &'a dyn Fn(f64) -> StateVector,
    /// The cost, given the velocities relative to the first path as it leaves and to the second as it arrives.
    pub cost: &'a dyn Fn(DVec3, DVec3) -> f64,
    /// No leg passes nearer to the centre.
    pub safe_radius: f64,
    /// No leg leaves before this.
    pub earliest: f64,
}

#[derive(Clone, Copy)]
pub struct Leg {
    pub departure: f64,
    pub arrival: f64,
    pub route: Route,
    /// The velocity relative to the first path as it leaves, and to the second as it arrives.
    pub leaving: DVec3,
    pub arriving: DVec3,
    pub cost: f64,
}

impl Ends<'_> {
    pub fn leg(&self, departure: f64, arrival: f64, route: Route) -> Option<Leg> {
        let (start, end, flight) =
            ((self.from)(departure), (self.to)(arrival), arrival - departure);
        let [first, last] = lambert(start.position, end.position, flight, self.gm, route).ok()?;
        let conic = Conic::new(StateVector::new(start.position, first), self.gm).ok()?;
        let dips = || conic.time_to_periapsis().is_some_and(|time| time < flight);
        let least = self.safe_radius.min(start.position.length()).min(end.position.length());
        if departure < self.earliest
            || (conic.elements().periapsis() < least * (1.0 - 1e-9) && dips())
        {
            return None;
        }
        let (leaving, arriving) = (first - start.velocity, last - end.velocity);
        Some(Leg {
            departure,
            arrival,
            route,
            leaving,
            arriving,
            cost: (self.cost)(leaving, arriving),
        })
    }

    /// The cheapest leg near one, found with first steps of these seconds in departure and arrival.
    pub fn polish(&self, leg: Leg, steps: [f64; 2]) -> Leg {
        let at = |times: DVec2| (times, self.leg(times.x, times.y, leg.route));
        let cost = |corner: &(DVec2, Option<Leg>)| corner.1.map_or(f64::INFINITY, |leg| leg.cost);
        let start = DVec2::new(leg.departure, leg.arrival);
        let mut corners =
            [(start, Some(leg)), at(start + DVec2::X * steps[0]), at(start + DVec2::Y * steps[1])];
        for _ in 0..ROUNDS {
            corners.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
            let (middle, worst) = ((corners[0].0 + corners[1].0) / 2.0, corners[2].0);
            let along = |share: f64| at(middle + (middle - worst) * share);
            let mirrored = along(1.0);
            corners[2] = if cost(&mirrored) < cost(&corners[0]) {
                Some(along(2.0)).filter(|far| cost(far) < cost(&mirrored)).unwrap_or(mirrored)
            } else if cost(&mirrored) < cost(&corners[1]) {
                mirrored
            } else if let Some(near) =
                Some(along(-0.5)).filter(|near| cost(near) < cost(&corners[2]))
            {
                near
            } else {
                corners[1] = at(middle);
                at((corners[0].0 + worst) / 2.0)
            };
        }
        cheapest(corners.into_iter().filter_map(|corner| corner.1)).unwrap_or(leg)
    }
}

pub fn cheapest(legs: impl IntoIterator<Item = Leg>) -> Option<Leg> {
    legs.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
}

/// `count` even steps from `start` through a span, without its end.
pub fn steps(start: f64, span: f64, count: u32) -> impl Iterator<Item = f64> + Clone {
    (0..count).map(move |step| start + span * f64::from(step) / f64::from(count))
}

/// The seconds of half an ellipse between two distances.
pub fn hohmann_time(gm: f64, near: f64, far: f64) -> f64 {
    let axis = (near + far) / 2.0;
    core::f64::consts::PI * axis * (axis / gm).sqrt()
}

/// The route that goes round in the same sense as an orbit.
pub fn prograde(conic: &Conic) -> Route {
    Route::default().with_sense(conic.normal().map_or(Sense::Prograde, Sense::Around))
}

/// The seconds in which two orbits come back to the same geometry, or nearly. That takes their
/// synodic period, and no less than the longer orbit, whose nodes and apsides matter too.
pub fn repeat_time(first: f64, second: f64) -> f64 {
    let longer = first.max(second);
    (first * second / (first - second).abs()).clamp(longer, 12.0 * longer)
}
