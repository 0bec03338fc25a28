//! A set of attractors that share a step of their own.

use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::{BodyId, Figure, Segment};

/// Systems nest at most this deep.
pub const DEEPEST_SYSTEM: usize = 4;

/// Asks for a body and its satellites to take steps of their own, as a *system*.
///
/// All attracting bodies share one step unless they are in a system, so one quick moon slows every
/// planet. The rest of the world sees a system as one point at its barycentre. Its members are the
/// attracting bodies that are bound to its head, and they come and go as they move.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_orrery::{gravity::SystemKind, prelude::*};
/// fn nest_jupiter(mut gravity: ResMut<OrbitalGravity>) {
///     if let Some(jupiter) = gravity.find("Jupiter").map(|body| body.id()) {
///         gravity.send(Edit::SetSystem(jupiter, Some(SystemKind::Nested)));
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
#[non_exhaustive]
pub enum SystemKind {
    /// Its members feel the tides of all that is outside.
    Nested,
    /// Its members feel each other alone, so nothing outside changes a bit of their motion around
    /// the barycentre. The barycentre still falls as any body does.
    Isolated,
}

/// A system as it has been formed. Its members are the attractors anchored to its barycentre.
#[derive(Clone, Debug, Serialize)]
pub struct System {
    /// Its heaviest member.
    pub head: BodyId,
    pub kind: SystemKind,
    pub size: Size,
    /// The mean quadrupole of its members' orbits, which the outside feels as a bulge.
    pub figure: Option<Figure>,
    /// The path of its barycentre, in the step of the system around it.
    pub segment: Segment,
}

/// What decides whether a system can pass for a point.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Size {
    /// How far from the barycentre its members were expected to go when it was formed.
    pub extent: f64,
    /// The mean square of their distances, weighted by mass.
    pub spread: f64,
    /// The error that taking it for a point may cause. It is infinite for one that was asked for.
    pub tolerance: f64,
}

impl Size {
    /// A member beyond this distance has outgrown the system. A craft within it is among the members.
    pub fn leash(&self) -> f64 {
        1.25 * self.extent
    }

    /// The least radius of its sphere of influence, inside which a craft sees the members.
    pub fn least_sphere(&self) -> f64 {
        2.0 * self.extent
    }

    /// Whether a system with this `GM` may be a point to an outsider at this distance. A system
    /// that `is_formed` bears more than a new one, so that none comes and goes in each step.
    pub fn bears(&self, gm: f64, outsider: f64, distance: f64, is_formed: bool) -> bool {
        /// The outsider's own error counts for this much. A far star hardly feels the system at all.
        const REACTION: f64 = 1e-5;
        let (room, tide, slack) = if is_formed { (3.0, 0.25, 100.0) } else { (4.0, 0.125, 1.0) };
        let (nearness, weight) = (self.extent / distance, outsider / gm);
        // The pull of the quadrupole, as a share of that on the outermost member.
        let error =
            self.spread / (distance * distance) * (weight * nearness * nearness).max(REACTION);
        nearness * room < 1.0
            && weight * nearness * nearness * nearness < tide
            && error <= self.tolerance * slack
    }
}

impl System {
    /// The id by which segments name its barycentre as their anchor.
    pub fn centre(&self) -> BodyId {
        self.head.as_centre()
    }
}
