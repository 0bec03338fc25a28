//! The mass, the size and the shape of a body together with its satellites.

use bevy::math::DVec3;

use crate::engine::model::Size;
use crate::orbit::StateVector;

/// Sums over a head and some of its satellites.
#[derive(Clone, Copy)]
pub struct Family {
    pub gm: f64,
    /// The barycentre from the head.
    pub centre: StateVector,
    pub extent: f64,
    /// The sum of `GM` times the mean square of the distance.
    pub inertia: f64,
    /// The sum of each part's bulge strength times its `GM`, along its pole.
    pub bulge: DVec3,
    /// How deep the systems in it nest.
    pub depth: usize,
    /// Whether all may be members of a system, and are bound.
    pub is_fit: bool,
}

impl Family {
    /// With another family whose head is at `gap` from this one's, and whether that is bound.
    pub fn joined(self, other: &Self, gap: StateVector) -> (Self, bool) {
        let (gm, gap) = (self.gm + other.gm, gap + other.centre - self.centre);
        let (share, distance) = (other.gm / gm, gap.position.length());
        let axis = 1.0 / (2.0 / distance - gap.velocity.length_squared() / gm);
        let (is_bound, momentum) = (axis > 0.0, gap.position.cross(gap.velocity));
        let eccentricity = (1.0 - momentum.length_squared() / (gm * axis)).max(0.0).sqrt();
        // A comet's system is formed anew as the comet climbs.
        let farthest =
            if is_bound { (axis * (1.0 + eccentricity)).min(2.0 * distance) } else { distance };
        let mean_square =
            (axis * axis * (1.0 + 1.5 * eccentricity * eccentricity)).min(farthest * farthest);
        let inertia = self.gm * share * mean_square;
        // Over an orbit the pair is a ring, whose J2·R² is half its mean square radius.
        let ring = momentum.normalize_or_zero() * (0.75 * inertia);
        let along = |sum: DVec3, part: DVec3| sum + part * sum.dot(part).signum();
        let joined = Self {
            gm,
            centre: self.centre + StateVector::new(gap.position * share, gap.velocity * share),
            extent: (self.extent + farthest * share).max(farthest * (1.0 - share) + other.extent),
            inertia: self.inertia + other.inertia + inertia,
            bulge: along(along(self.bulge, ring), other.bulge),
            depth: self.depth.max(other.depth),
            is_fit: self.is_fit && other.is_fit,
        };
        (joined, is_bound)
    }

    pub fn size(&self, tolerance: f64) -> Size {
        Size { extent: self.extent, spread: self.inertia / self.gm, tolerance }
    }
}
