//! Matching a law's inputs by their timestamps.

use bevy::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::encoding::{self, Encoding};
use crate::units::WorldTime;

/// How many values of each input are kept to choose from.
const RECENT: usize = 256;

/// The value of an input that was chosen for the running law by
/// [`Law::reads_closest`](super::Law::reads_closest). It dereferences to that value.
#[derive(Resource, Debug, Deref)]
pub struct Matched<T: Resource> {
    #[deref]
    value: T,
    timestamp: WorldTime,
}

impl<T: Resource> Matched<T> {
    /// The world time of the inputs that the value was made from.
    pub fn timestamp(&self) -> WorldTime {
        self.timestamp
    }
}

/// A past value of an input. As bytes it can go into a save.
#[derive(Clone)]
pub(super) struct Sample {
    pub timestamp: WorldTime,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub(super) struct Sampler {
    read: fn(&World) -> Option<Vec<u8>>,
    /// Inserts a sample as a [`Matched`] resource.
    pub hand_over: fn(&mut World, &Sample) -> Result<(), String>,
}

impl Sampler {
    pub fn of<T: Resource + Serialize + DeserializeOwned>() -> Self {
        Self {
            read: |world| {
                let bytes = Encoding::of(world).write(world.get_resource::<T>()?);
                Some(bytes.unwrap_or_else(encoding::refusal))
            },
            hand_over: |world, sample| {
                let value = encoding::read::<T>(&sample.bytes)
                    .map_err(|cause| format!("{}: {cause}", ShortName::of::<T>()))?;
                world.insert_resource(Matched { value, timestamp: sample.timestamp });
                Ok(())
            },
        }
    }

    /// Adds the present value to a list that is in the order of timestamps.
    pub fn sample(self, world: &World, timestamp: WorldTime, recent: &mut Vec<Sample>) {
        let Some(bytes) = (self.read)(world) else { return };
        recent.retain(|sample| sample.timestamp != timestamp);
        let at = recent.partition_point(|sample| sample.timestamp < timestamp);
        recent.insert(at, Sample { timestamp, bytes });
        recent.drain(..recent.len().saturating_sub(RECENT));
    }
}

/// The index in each list of the samples that span the least time; of equal sets, the newest.
/// Only moving on from the oldest of a set can narrow it, so one sweep meets the best.
pub(super) fn closest(lists: &[&[Sample]]) -> Option<Vec<usize>> {
    let (mut at, mut best) = (vec![0; lists.len()], None);
    while (0..lists.len()).all(|list| at[list] < lists[list].len()) {
        let time = |list: usize| lists[list][at[list]].timestamp;
        let oldest = (0..lists.len()).min_by_key(|&list| time(list))?;
        let span = (0..lists.len()).map(time).max()? - time(oldest);
        if best.as_ref().is_none_or(|(least, _)| span <= *least) {
            best = Some((span, at.clone()));
        }
        at[oldest] += 1;
    }
    best.map(|(_, at)| at)
}

#[cfg(test)]
mod tests {
    use proptest::{collection::btree_set, prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..default() })]

        #[test]
        fn no_other_set_spans_less_time(times in [0, 1, 2].map(|_| btree_set(0..200_i128, 1..8))) {
            let sample = |&time| Sample { timestamp: WorldTime::from_attos(time), bytes: Vec::new() };
            let lists = times.each_ref().map(|times| times.iter().map(sample).collect::<Vec<_>>());
            let span = |a: i128, b: i128, c: i128| a.max(b).max(c) - a.min(b).min(c);
            let at = closest(&lists.each_ref().map(Vec::as_slice)).unwrap();
            let [a, b, c] = [0, 1, 2].map(|list| lists[list][at[list]].timestamp.as_attos());
            for &x in &times[0] {
                for &y in &times[1] {
                    prop_assert!(times[2].iter().all(|&z| span(a, b, c) <= span(x, y, z)));
                }
            }
        }
    }
}
