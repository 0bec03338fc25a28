//! The gravity fields of the members of a shared step.

use fearless_simd::prelude::*;

use crate::engine::forces::TurnedField;
use crate::engine::numeric::{Lanes, Stages};
use crate::engine::topology::{Attractor, World};
use crate::orbit::StateVector;
use crate::units::WorldTime;

/// For each slot, its field if it has one. It is empty if none has.
#[derive(Clone, Default)]
pub struct Fields(Vec<Option<Box<TurnedField>>>);

impl Fields {
    /// Takes the fields of the attractors in the slots, for a step that begins at `start`.
    pub fn load<'a>(
        &mut self,
        world: &World,
        all: impl Iterator<Item = &'a Attractor> + Clone,
        start: WorldTime,
    ) {
        self.0.clear();
        if all.clone().any(|it| it.has_field) {
            self.0.extend(all.map(|it| TurnedField::of(world, it, start).map(Box::new)));
        }
    }

    /// Each field with its slot.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &TurnedField)> {
        self.0.iter().enumerate().filter_map(|(slot, field)| Some((slot, field.as_deref()?)))
    }

    /// Turns them to the stages of a step of `seconds`.
    pub fn turn(&mut self, world: &World, seconds: f64) {
        self.0.iter_mut().flatten().for_each(|field| field.turn(world, seconds));
    }

    /// The longest step that they allow. `pair` gives the state of a second slot relative to a
    /// first, and the sum of their `GM`s if either falls toward the other.
    pub fn cap(&self, pair: impl Fn(usize, usize) -> Option<(StateVector, f64)>) -> f64 {
        let caps = self.iter().flat_map(|(slot, field)| {
            let (others, pair) = ((0..self.0.len()).filter(move |&other| other != slot), &pair);
            others.filter_map(move |other| pair(slot, other)).map(|(gap, gm)| field.cap(gap, gm))
        });
        caps.fold(f64::INFINITY, f64::min)
    }

    /// Adds what the fields of two slots do to `pull`, that of a unit `GM` at the second on the first.
    /// `offset` leads from the first to the second, and `gm` is the sum of their `GM`s.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn add<S: Simd>(
        &self,
        simd: S,
        mut pull: Lanes<S>,
        slots: [usize; 2],
        offset: Lanes<S>,
        gm: f64,
    ) -> Lanes<S> {
        for (slot, side) in [(slots[0], 1.0), (slots[1], -1.0)] {
            if let Some(Some(field)) = self.0.get(slot) {
                let mut other = Stages::default();
                (offset * side).store(&mut other);
                pull = pull - field.pull(simd, &other, gm).load(simd) * side;
            }
        }
        pull
    }
}
