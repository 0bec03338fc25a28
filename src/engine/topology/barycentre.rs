use bevy::math::DVec3;

use super::Attractor;
use crate::engine::model::{Segment, State};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// The barycentre of the stars of a multiple star.
pub struct Barycentre<'a> {
    /// The index of the heaviest star.
    pub star: usize,
    /// The sum of the stars' `GM`s.
    pub gm: f64,
    state: &'a State,
    /// Each other star's segment and its share of the mass.
    others: Vec<(&'a Segment, f64)>,
}

impl<'a> Barycentre<'a> {
    /// The barycentre of these stars, heaviest first. There is none without a star.
    pub fn of(state: &'a State, stars: impl Iterator<Item = Attractor> + Clone) -> Option<Self> {
        let (star, gm) = (stars.clone().next()?, stars.clone().map(|star| star.gm).sum::<f64>());
        let others = stars.skip(1).map(|star| (star.segment(state), star.gm / gm)).collect();
        Some(Self { star: star.index, gm, state, others })
    }

    /// Its state relative to the heaviest star, at a time in the shared step.
    pub fn offset(&self, time: WorldTime) -> StateVector {
        let origin = &self.state.bodies[self.star].segment;
        self.others.iter().fold(StateVector::default(), |sum, &(segment, share)| {
            let gap = self.state.between(segment, origin, time).value();
            sum + StateVector::new(gap.position * share, gap.velocity * share)
        })
    }

    /// Its acceleration relative to the heaviest star.
    pub fn acceleration(&self, time: WorldTime) -> DVec3 {
        let whole = |segment| {
            self.state.chain(segment).map(|link| link.acceleration_at(time)).sum::<DVec3>()
        };
        let origin = whole(&self.state.bodies[self.star].segment);
        self.others.iter().map(|&(segment, share)| (whole(segment) - origin) * share).sum()
    }
}
