use super::Attractor;
use crate::engine::model::{Segment, State};
use crate::engine::numeric::Stages;
use crate::orbit::StateVector;

/// The barycentre of the stars of a multiple star.
pub struct Barycentre {
    /// The index of the heaviest star.
    pub star: usize,
    /// The sum of the stars' `GM`s.
    pub gm: f64,
    /// The barycentre's path in the shared step, relative to the heaviest star.
    pub offset: Segment,
}

impl Barycentre {
    /// The barycentre of these stars, heaviest first. There is none without a star.
    pub fn of(state: &State, stars: impl Iterator<Item = Attractor> + Clone) -> Option<Self> {
        let star = stars.clone().next()?.index;
        let (origin, gm) = (&state.bodies[star].segment, stars.clone().map(|star| star.gm).sum());
        let (mut start, mut acceleration) = (StateVector::default(), Stages::default());
        for other in stars.skip(1) {
            let (segment, share) = (&state.bodies[other.index].segment, other.gm / gm);
            let gap = segment.state.relative_to(&origin.state);
            start = start + StateVector::new(gap.position * share, gap.velocity * share);
            for stage in 0..8 {
                let own = segment.acceleration.stage(stage) - origin.acceleration.stage(stage);
                acceleration.set_stage(stage, acceleration.stage(stage) + own * share);
            }
        }
        Some(Self { star, gm, offset: Segment { state: start.into(), acceleration, ..*origin } })
    }
}
