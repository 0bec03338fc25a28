//! Finding the bodies near one, without going over all.

use std::sync::OnceLock;

use crate::engine::model::{BodyId, State};
use crate::engine::numeric::{Point, PointTree};

/// The tree holds rounded places. They are within this share of their distance from the origin.
const ROUNDING: f64 = 1e-15;

/// Where all bodies are at one instant. It is found when it is first asked for.
#[derive(Clone, Default)]
pub struct Neighbours(OnceLock<PointTree>);

impl Neighbours {
    /// Offers `visit` each other body that is within a distance of one. It returns the distance to
    /// look within from then on.
    pub fn search(
        &self,
        state: &State,
        id: BodyId,
        distance: f64,
        mut visit: impl FnMut(BodyId, f64) -> f64,
    ) {
        let Some(own) = state.index(id) else { return };
        let place = |index: usize| state.absolute(&state.bodies[index]).position.value();
        let point = |number| Point { place: place(number), weight: 0.0, number };
        let all = || PointTree::new((0..state.bodies.len()).map(point).collect());
        let (centre, tree) = (place(own), self.0.get_or_init(all));
        let blur = ROUNDING * centre.length();
        let is_near = |limit: f64, rough: f64| rough * (1.0 - 4.0 * ROUNDING) - blur <= limit;
        let matters = |&limit: &f64, _, rough| is_near(limit, rough);
        tree.search(centre, distance, matters, |limit, point, rough| {
            let other = state.properties(point.number).id;
            if other != id
                && is_near(*limit, rough)
                && let Some(exact) = state.relative(other, id).map(|gap| gap.position.length())
                && exact <= *limit
            {
                *limit = visit(other, exact);
            }
        });
    }
}
