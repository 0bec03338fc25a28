//! What laws cost, and how stale their results are.

use core::time::Duration;

use super::{LawView, Laws};
use crate::units::WorldTime;

/// The real time over which runs are counted for a rate.
const WINDOW: Duration = Duration::from_secs(1);

/// The number of paths can grow exponentially with that of laws.
const MOST_PATHS: usize = 256;

/// The seconds between each two timestamps, summed.
pub(super) fn consistency(mut timestamps: impl Iterator<Item = WorldTime> + Clone) -> f64 {
    let mut sum = 0.0;
    while let Some(first) = timestamps.next() {
        sum += timestamps.clone().map(|other| (other - first).as_secs().abs()).sum::<f64>();
    }
    sum
}

impl LawView<'_> {
    /// How often it has run since it was added. A slow law's run counts when its result is applied.
    pub fn runs(self) -> u64 {
        self.entry().meter.runs
    }

    /// The mean real time of its recent runs, with a slow law's time in the background.
    pub fn run_time(self) -> Duration {
        self.entry().meter.run_time
    }

    /// Its runs in the last real second.
    pub fn achieved_rate(self) -> f64 {
        self.entry().meter.rate
    }

    /// How often it was due but did not run, because it was still busy or its barrier was shut.
    pub fn skipped(self) -> u64 {
        self.entry().meter.skipped
    }

    /// The world seconds between the timestamps of each two of its inputs at its last run, summed.
    ///
    /// A value's timestamp is the world time at which the law that wrote it took its own inputs.
    /// One that no law writes is always current.
    pub fn consistency(self) -> f64 {
        self.entry().meter.consistency
    }
}

/// A chain of laws, each reading what the one before writes, from a source to a sink.
#[derive(Clone, Debug)]
pub struct LawPath<'a>(Vec<LawView<'a>>);

impl<'a> LawPath<'a> {
    /// Its laws, in order. There is at least one.
    pub fn laws(&self) -> &[LawView<'a>] {
        &self.0
    }

    /// The sum of its laws' run times.
    pub fn latency(&self) -> Duration {
        self.0.iter().map(|law| law.run_time()).sum()
    }

    /// How many changes a second could pass along it, one after the other: the inverse of its
    /// latency, and infinite before any of it has run.
    pub fn interactivity_rate(&self) -> f64 {
        self.latency().as_secs_f64().recip()
    }

    /// The sum of its laws' [consistencies](LawView::consistency), in world seconds. Zero is best.
    pub fn consistency(&self) -> f64 {
        self.0.iter().map(|law| law.consistency()).sum()
    }
}

impl Laws {
    /// The paths through the laws that run, up to 256. A cycle is followed once, in its running order.
    pub fn paths(&self) -> Vec<LawPath<'_>> {
        let (order, feeds) = (&self.graph.order, &self.graph.feeds);
        let is_source =
            |&at: &usize| !order[..at].iter().any(|&law| feeds[law].contains(&order[at]));
        let sources = (0..order.len()).rev().filter(is_source);
        let (mut open, mut paths): (Vec<_>, _) = (sources.map(|at| vec![at]).collect(), Vec::new());
        while let Some(path) = open.pop().filter(|_| paths.len() < MOST_PATHS) {
            let (last, before) = (path[path.len() - 1], open.len());
            let next =
                (last + 1..order.len()).filter(|&at| feeds[order[last]].contains(&order[at]));
            open.extend(next.rev().map(|at| [&path[..], &[at]].concat()));
            if open.len() == before {
                let view = |at: usize| LawView { laws: self, index: order[at] };
                paths.push(LawPath(path.into_iter().map(view).collect()));
            }
        }
        paths
    }

    /// The slowest law on the path with the longest latency.
    pub fn bottleneck(&self) -> Option<LawView<'_>> {
        let slowest = self.paths().into_iter().max_by_key(LawPath::latency)?;
        slowest.0.into_iter().max_by_key(|law| law.run_time())
    }

    pub(super) fn measure_rates(&mut self, real: Duration) {
        let elapsed = real.saturating_sub(self.measured_at);
        if elapsed >= WINDOW {
            self.measured_at = real;
            self.entries.iter_mut().for_each(|entry| entry.meter.measure_rate(elapsed));
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::{prelude::*, time::TimePlugin};

    use super::*;
    use crate::{laws::LawsPlugin, prelude::*};

    #[derive(Resource, Default)]
    struct Value<const N: char>;

    /// The source feeds two branches, which run every 4 and 7 s, and the sink reads both every 10 s.
    #[test]
    fn a_diamond_has_the_measures_worked_out_on_paper() {
        let law = |name, period| Law::new(name, Every::WorldSeconds(period), || {});
        let mut app = App::new();
        app.add_plugins((TimePlugin, LawsPlugin))
            .init_resource::<Value<'s'>>()
            .init_resource::<Value<'l'>>()
            .init_resource::<Value<'r'>>()
            .add_law(law("sink", 10.0).reads::<Value<'l'>>().reads::<Value<'r'>>())
            .add_law(law("left", 4.0).reads::<Value<'s'>>().sets::<Value<'l'>>())
            .add_law(law("right", 7.0).reads::<Value<'s'>>().sets::<Value<'r'>>())
            .add_law(law("source", 1.0).sets::<Value<'s'>>());
        let mut clock = app.world_mut().resource_mut::<Clock>();
        clock.set_time_scale(TimeScale::World(1e6)).unwrap();
        clock.set_governor(false);
        clock.pause_at(WorldTime::from_secs(20.0));
        crate::clock::run_tick(app.world_mut());

        let mut laws = app.world_mut().resource_mut::<Laws>();
        for (entry, millis) in laws.entries.iter_mut().zip([3, 5, 20, 2]) {
            entry.meter.run_time = Duration::from_millis(millis);
        }
        let paths = laws.paths();
        let names =
            |path: &LawPath| path.laws().iter().map(|law| law.name()).collect::<Vec<_>>().join(" ");
        assert_eq!(
            paths.iter().map(names).collect::<Vec<_>>(),
            ["source left sink", "source right sink"]
        );
        // 2 + 5 + 3 ms, and 2 + 20 + 3 ms.
        assert_eq!([0, 1].map(|at| paths[at].latency().as_millis()), [10, 25]);
        assert_eq!([0, 1].map(|at| paths[at].interactivity_rate()), [100.0, 40.0]);
        // At 20 s the sink reads values made at 20 s and at 14 s.
        assert_eq!([0, 1].map(|at| paths[at].consistency()), [6.0, 6.0]);
        assert_eq!(laws.bottleneck().unwrap().name(), "right");
    }

    #[test]
    fn consistency_sums_over_all_pairs() {
        assert_eq!(consistency([1.0, 8.0, 3.0].map(WorldTime::from_secs).into_iter()), 14.0);
    }
}
