//! A swarm as a game describes it.

use std::sync::Arc;

use bevy::math::DVec3;
use bevy::reflect::Reflect;
use serde::{Deserialize, Serialize};

use super::Belt;
use crate::{engine::model::BodyId, orbit::StateVector};

/// How the particles of a swarm move. Steps are in world seconds.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub enum SwarmMotion {
    Rails,
    Integrated { step: f64 },
    SelfGravitating { step: f64 },
}

#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
pub enum Shape {
    Belt(Belt),
    Cluster {
        radius: f64,
    },
    Cloud {
        radius: f64,
        speed: f64,
    },
    Given(Arc<[StateVector]>),
    /// A group that was [`Self::Given`], whose states are dropped once it is integrated.
    Spent,
}

/// One group of a swarm's particles: how many, where, how heavy and of what colour.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
pub struct Particles {
    pub(crate) shape: Shape,
    pub(crate) count: u64,
    pub(crate) mass: f64,
    pub(crate) centre: StateVector,
    pub(crate) pole: DVec3,
    pub(crate) srgba: [f32; 4],
}

impl Particles {
    fn new(count: usize, shape: Shape) -> Self {
        let (centre, srgba) = (StateVector::default(), [0.8, 0.8, 0.8, 1.0]);
        Self { shape, count: count as u64, mass: 0.0, centre, pole: DVec3::Z, srgba }
    }

    /// A belt, a ring or a disc around the swarm's parent.
    pub fn belt(count: usize, belt: Belt) -> Self {
        Self::new(count, Shape::Belt(belt))
    }

    /// A Plummer sphere with this scale radius, in balance under its own mass and that of any
    /// other group with the same radius and centre.
    pub fn cluster(count: usize, radius: f64, mass: f64) -> Self {
        Self::new(count, Shape::Cluster { radius }).with_mass(mass)
    }

    /// Debris: an evenly filled ball that flies apart in all directions at up to `speed`.
    pub fn cloud(count: usize, radius: f64, speed: f64) -> Self {
        Self::new(count, Shape::Cloud { radius, speed })
    }

    /// The game's own particles, relative to the swarm's parent.
    pub fn from_states(states: impl IntoIterator<Item = StateVector>) -> Self {
        let states: Arc<[_]> = states.into_iter().collect();
        Self::new(states.len(), Shape::Given(states))
    }

    /// Sets the mass of the whole group, which its particles share equally.
    pub fn with_mass(self, mass: f64) -> Self {
        Self { mass, ..self }
    }

    /// Adds a position and a velocity to those of every particle.
    pub fn with_centre(self, centre: StateVector) -> Self {
        Self { centre, ..self }
    }

    /// Tilts the group, so that its +Z lies along `pole`.
    pub fn with_pole(self, pole: DVec3) -> Self {
        Self { pole, ..self }
    }

    /// Sets the red, green and blue in sRGB, and the opacity, from 0 to 1.
    pub fn with_srgba(self, srgba: [f32; 4]) -> Self {
        Self { srgba, ..self }
    }

    /// How many particles it starts with.
    pub fn count(&self) -> usize {
        usize::try_from(self.count).unwrap_or(usize::MAX)
    }

    /// The mass of each.
    pub fn particle_mass(&self) -> f64 {
        self.mass / self.count.max(1) as f64
    }

    /// Their colour and opacity, for `Srgba::from_f32_array`.
    pub fn srgba(&self) -> [f32; 4] {
        self.srgba
    }
}

/// A belt, a ring, a cloud or a cluster: many particles in arrays, which pull on no body.
///
/// Games know it as the component [`Swarm`](crate::gravity::Swarm). `B` is the way that bodies are
/// named, as in an [`Edit`](crate::gravity::Edit). Particles are numbered from 0 through the groups
/// in order, and keep their numbers for good.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[type_path = "bevy_orrery::gravity"]
pub struct SwarmSpec<B = BodyId> {
    pub(crate) name: Arc<str>,
    pub(crate) parent: Option<B>,
    pub(crate) groups: Vec<Particles>,
    pub(crate) motion: SwarmMotion,
    pub(crate) softening: f64,
    pub(crate) seed: u64,
}

impl<B> SwarmSpec<B> {
    pub(crate) fn new(motion: SwarmMotion) -> Self {
        Self { name: "".into(), parent: None, groups: Vec::new(), motion, softening: 0.0, seed: 0 }
    }

    /// Particles on exact ellipses around a parent. They take no steps, so any warp is free.
    pub fn on_rails(parent: impl Into<B>) -> Self {
        Self::new(SwarmMotion::Rails).around(parent)
    }

    /// Particles that feel every attracting body, in steps of this many world seconds.
    pub fn integrated(step: f64) -> Self {
        Self::new(SwarmMotion::Integrated { step })
    }

    /// Particles that feel each other as well, with this [softening](Self::with_softening).
    pub fn self_gravitating(step: f64, softening: f64) -> Self {
        Self::new(SwarmMotion::SelfGravitating { step }).with_softening(softening)
    }

    /// Adds a group of particles.
    pub fn with(mut self, particles: Particles) -> Self {
        self.groups.push(particles);
        self
    }

    /// Sets the attracting body that the particles are relative to, and go along with.
    pub fn around(self, parent: impl Into<B>) -> Self {
        Self { parent: Some(parent.into()), ..self }
    }

    /// Sets the Plummer length that softens every pull on a particle. Rails ignore it.
    pub fn with_softening(self, softening: f64) -> Self {
        Self { softening, ..self }
    }

    /// Sets the seed, which is 0 until then. It gives the same particles on every machine.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the name used in messages. An entity's `Name` takes its place.
    pub fn with_name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub(crate) fn is_self_gravitating(&self) -> bool {
        matches!(self.motion, SwarmMotion::SelfGravitating { .. })
    }

    /// How many particles it starts with.
    pub(crate) fn count(&self) -> usize {
        self.groups.iter().fold(0, |sum, group| sum.saturating_add(group.count()))
    }

    pub(crate) fn named_by<C>(self, map: impl FnOnce(B) -> C) -> SwarmSpec<C> {
        let Self { name, parent, groups, motion, softening, seed } = self;
        SwarmSpec { name, parent: parent.map(map), groups, motion, softening, seed }
    }
}
