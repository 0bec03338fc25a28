//! What takes a pass over all bodies to know, kept so that a frame needs none.

use crate::engine::BodyId;
use crate::gravity::{BodyView, OrbitalGravity};
use crate::units::WorldScale;

/// Up to this many bodies a pass costs less than drawing a panel, and so does the tree of spheres
/// of influence, which is quadratic in those that attract.
const FEW: usize = 512;
/// The real seconds between passes over more bodies than that.
const PATIENCE: f64 = 1.0;

#[derive(Default)]
pub(super) struct Survey {
    /// The real time of the last pass, and the restores by then.
    taken: Option<(f64, u64)>,
    pub attractors: usize,
    /// The body with more mass than all others together.
    dominant: Option<BodyId>,
    pub heaviest: Option<BodyId>,
    /// The integrator's steps in a world second, counting each body's.
    pub step_rate: f64,
    /// The scale that would be chosen, which takes a sort.
    likely_scale: Option<WorldScale>,
}

impl Survey {
    pub fn refresh(&mut self, gravity: &OrbitalGravity, real_time: f64) {
        let is_recent =
            |(time, restores)| restores == gravity.restores && real_time - time < PATIENCE;
        if is_crowded(gravity) && self.taken.is_some_and(is_recent) {
            return;
        }
        let taken = is_crowded(gravity).then_some((real_time, gravity.restores));
        *self = Self { taken, likely_scale: gravity.scale(), ..Self::default() };
        let (mut total, mut most) = (0.0, 0.0);
        for body in gravity.engine.view().bodies() {
            let gm = body.properties.pull(gravity.units());
            self.attractors += usize::from(gm > 0.0);
            let step = Some(body.step()).filter(|step| !step.is_empty() && !body.is_closed());
            self.step_rate += step.map_or(0.0, |step| (step.end - step.start).as_secs().recip());
            total += gm;
            if gm > most {
                (most, self.heaviest) = (gm, Some(body.properties.id));
            }
        }
        self.dominant = self.heaviest.filter(|_| 2.0 * most > total);
    }

    pub fn scale(&self, gravity: &OrbitalGravity) -> Option<WorldScale> {
        gravity.engine.view().settled_scale().or(self.likely_scale)
    }

    /// Whether the engine can be asked for a primary in every frame.
    pub fn knows_primaries(&self) -> bool {
        self.attractors <= FEW
    }

    /// The body's primary. In a crowd, it is what the engine already holds it to, or else the
    /// dominant body.
    pub fn primary<'a>(&self, gravity: &'a OrbitalGravity, id: BodyId) -> Option<BodyView<'a>> {
        if self.knows_primaries() {
            return gravity.body(id)?.primary();
        }
        let held = gravity.engine.view().body(id)?.centre();
        gravity.body(held.or(self.dominant).filter(|&primary| primary != id)?)
    }
}

/// The bodies with each after its primary, and how many primaries each has. A crowd has no such order.
pub(super) fn tree(gravity: &OrbitalGravity) -> Option<Vec<(BodyId, usize)>> {
    let bodies = Some(gravity.bodies()).filter(|_| !is_crowded(gravity))?;
    let mut links =
        Vec::from_iter(bodies.map(|body| (body.primary().map(BodyView::id), body.id())));
    links.sort_unstable();
    let satellites = |primary: Option<BodyId>, depth: usize| {
        let own = links.partition_point(|link| link.0 < primary)
            ..links.partition_point(|link| link.0 <= primary);
        links[own].iter().rev().map(move |link| (link.1, depth))
    };
    let (mut open, mut all) = (Vec::from_iter(satellites(None, 0)), Vec::new());
    while let Some((id, depth)) = open.pop() {
        all.push((id, depth));
        open.extend(satellites(Some(id), depth + 1));
    }
    Some(all)
}

/// Whether there are too many bodies to go over, or to copy, in every frame.
pub(super) fn is_crowded(gravity: &OrbitalGravity) -> bool {
    gravity.bodies().len() > FEW
}
