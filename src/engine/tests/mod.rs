//! Tests of the engine, and what they share. Units are km and s unless a test says otherwise.

mod collisions;
mod events;
mod fleets;
mod forces;
mod integrator;
mod leapfrog;
mod motion;
mod rails;
mod random;
mod sgp4;
mod swarms;
mod systems;
mod thrust;

use core::f64::consts::TAU;

use bevy::math::DVec3;
use fearless_simd::Level;

use super::*;
use crate::orbit::{Aim, Conic, Elements, Maneuver, StateVector, Thrust};
use crate::units::{Units, WorldTime};

pub const EARTH_GM: f64 = 398_600.441_8;
pub const SUN_GM: f64 = 132_712_440_041.279_42;
pub const AU: f64 = 149_597_870.7;

pub fn state(position: [f64; 3], velocity: [f64; 3]) -> StateVector {
    StateVector::new(position.into(), velocity.into())
}

impl Engine {
    /// Spawns a massive body, or a craft if `gm` is zero.
    fn add(&mut self, gm: f64, placement: Placement) -> BodyId {
        let motion = if gm > 0.0 { Motion::Massive } else { Motion::Craft };
        self.add_spec(BodySpec::new(motion, BodyMass::Gm(gm), placement))
    }

    fn add_spec(&mut self, spec: BodySpec) -> BodyId {
        self.apply(&Edit::Spawn(Box::new(spec))).unwrap();
        BodyId(self.world.next_id - 1)
    }

    fn add_at(&mut self, gm: f64, position: [f64; 3], velocity: [f64; 3]) -> BodyId {
        self.add(gm, Placement::World(state(position, velocity)))
    }

    /// The engine on another instruction set.
    fn on(mut self, simd: Level) -> Self {
        self.world.simd = simd;
        self
    }

    /// Runs towards a time without waiting for the background.
    fn hurry_to(&mut self, seconds: f64) {
        self.advance(Advance { hurried: true, ..secs(seconds).into() }, |_| true);
    }

    fn run_to(&mut self, seconds: f64) {
        self.run_through(secs(seconds));
    }

    fn of(&self, id: BodyId) -> StateVector {
        self.world.absolute(self.world.body(id).unwrap()).value()
    }

    #[track_caller]
    fn edit(&mut self, edit: Edit) {
        self.apply(&edit).unwrap();
    }

    /// Spawns a body of any kind, with a mass in kilograms and a radius.
    fn add_as(&mut self, motion: Motion, mass: f64, radius: f64, placement: Placement) -> BodyId {
        self.add_spec(BodySpec::new(motion, BodyMass::Mass(mass), placement).with_radius(radius))
    }

    fn relative(&self, id: BodyId, origin: BodyId) -> Option<StateVector> {
        self.view().relative(id, origin)
    }

    fn take_troubles(&mut self) -> Vec<Trouble> {
        core::mem::take(&mut self.reports.troubles)
    }

    fn mass_of(&self, id: BodyId) -> f64 {
        self.world.mass(self.world.index(id).unwrap())
    }

    fn motion_of(&self, id: BodyId) -> Motion {
        self.world.body(id).unwrap().properties.motion()
    }

    fn all(&self, kind: EventKind) -> Vec<&Event> {
        self.reports.events.iter().filter(|event| event.kind == kind).collect()
    }

    fn times(&self, kind: EventKind) -> Vec<f64> {
        self.all(kind).iter().map(|event| event.time.as_secs()).collect()
    }

    /// The engine as it is after its state has been through a file.
    fn reloaded(&self) -> Self {
        let mut copy = Self::from_state(stored(&self.world), &self.library).unwrap();
        copy.reports.events.clone_from(&self.reports.events);
        copy
    }

    /// G times the total energy.
    fn energy(&self) -> f64 {
        let (bodies, units) = (&self.world.bodies, self.world.units);
        let mut energy = 0.0;
        for (index, body) in bodies.iter().enumerate() {
            let (id, gm) = (body.properties.id, body.properties.pull(units));
            energy += gm * self.of(id).velocity.length_squared() / 2.0;
            for other in &bodies[..index] {
                let distance =
                    self.view().relative(id, other.properties.id).unwrap().position.length();
                energy -= gm * other.properties.pull(units) / distance;
            }
        }
        energy
    }
}

/// A state without the parts that a file leaves out.
fn stored(state: &State) -> State {
    let mut state = state.clone();
    for body in &mut state.bodies {
        (body.segment.curve, body.segment.bounds) = Default::default();
    }
    for system in &mut state.systems {
        (system.segment.curve, system.segment.bounds) = Default::default();
    }
    state.swarms.iter_mut().for_each(|swarm| swarm.ellipses = Default::default());
    state
}

fn at(position: [f64; 3], velocity: [f64; 3]) -> Placement {
    Placement::World(state(position, velocity))
}

fn secs(seconds: f64) -> WorldTime {
    WorldTime::from_secs(seconds)
}

/// Earth at the origin, with a radius of 6,378 km.
fn earth() -> (Engine, BodyId) {
    let mut engine = Engine::new(Units::Km);
    let earth = engine.add_at(EARTH_GM, [0.0; 3], [0.0; 3]);
    engine.edit(Edit::SetRadius(earth, 6378.0));
    (engine, earth)
}

#[track_caller]
fn near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

#[track_caller]
fn close(found: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not {expected} ± {tolerance}");
}
