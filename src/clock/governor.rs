//! Lowers the warp when the machine cannot keep it, and raises it again when it can.

use core::time::Duration;

use bevy::prelude::*;

/// After a tick runs out of time, the warp is set to this share of what it reached, so that the
/// next ones fit with room to spare.
const BACK_OFF: f64 = 0.7;

/// The lowest limit, as a share of real time or of a slower warp that was asked for. Twenty cheap
/// ticks double their way back from it. A machine that is slower still ends its ticks early.
const LOWEST_SHARE: f64 = 1e-6;

/// The world seconds that a tick covers at the lowest limit: twice the unit of world time, so that
/// rounding leaves one.
const SHORTEST_TICK: f64 = 2e-18;

/// The governor changed the warp to keep the frame rate. No trajectory changes with it.
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WarpGoverned {
    /// The machine cannot keep the warp that was asked for.
    #[non_exhaustive]
    Lowered {
        /// The warp asked for, in world seconds per game second.
        asked: f64,
        /// The warp from now on.
        warp: f64,
    },
    /// The warp is again the one asked for.
    Restored,
}

/// How one tick's world time went.
pub(super) struct Outcome {
    /// The warp that the tick got to, if it ran out of time.
    pub cut_short_at: Option<f64>,
    pub cost: Duration,
    pub budget: Duration,
    /// The warp that work in the background can keep.
    pub pace: Option<f64>,
    /// The game time in a tick.
    pub step: Duration,
}

/// Moves the limit on the warp after a tick.
pub(super) fn govern(limit: &mut Option<f64>, asked: f64, tick: &Outcome) -> Option<WarpGoverned> {
    let lowest = (asked.min(1.0) * LOWEST_SHARE).max(SHORTEST_TICK / tick.step.as_secs_f64());
    // A save can hold a limit that would freeze the world, and a pace can come from a step of no
    // length. Neither says anything about this machine.
    let was_limited = limit.is_some();
    *limit = limit.filter(|&limit| limit >= lowest);
    let pace = tick.pace.filter(|&pace| pace * BACK_OFF >= lowest);

    let current = limit.unwrap_or(asked);
    // A tick that got nowhere shows no warp.
    let cut_short_at =
        tick.cut_short_at.map(|reached| if reached > 0.0 { reached } else { current });
    let behind = pace.filter(|&pace| pace < current);
    if let Some(reached) = cut_short_at.into_iter().chain(behind).reduce(f64::min) {
        let warp = (reached * BACK_OFF).max(lowest);
        let is_news = limit.replace(warp) != Some(warp);
        return is_news.then_some(WarpGoverned::Lowered { asked, warp });
    }
    let Some(held) = *limit else { return was_limited.then_some(WarpGoverned::Restored) };
    // Between half the budget and all of it the limit rests, which keeps the journal short.
    let raised = match held {
        warp if tick.cost < tick.budget / 8 => warp * 2.0,
        warp if tick.cost < tick.budget / 2 => warp * 1.1,
        warp => warp,
    };
    let raised = pace.map_or(raised, |pace| raised.min(pace * BACK_OFF).max(current));
    *limit = (raised < asked).then_some(raised);
    limit.is_none().then_some(WarpGoverned::Restored)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEP: Duration = Duration::from_micros(16_666);

    /// One tick on a machine that gets through a warp of `capacity` in the budget.
    fn tick(limit: &mut Option<f64>, asked: f64, capacity: f64) -> Option<WarpGoverned> {
        let (warp, budget) = (limit.unwrap_or(asked), Duration::from_millis(8));
        let cost = budget.mul_f64((warp / capacity).min(1.0));
        let cut_short_at = (warp > capacity).then_some(capacity);
        govern(limit, asked, &Outcome { cut_short_at, cost, budget, pace: None, step: STEP })
    }

    #[test]
    fn the_limit_settles_below_what_the_machine_can_do_and_lifts_when_it_can_do_more() {
        let mut limit = None;
        assert!(matches!(tick(&mut limit, 1e9, 1e6), Some(WarpGoverned::Lowered { .. })));
        for _ in 0..100 {
            assert_eq!(tick(&mut limit, 1e9, 1e6), None);
            assert!((0.5e6..1e6).contains(&limit.unwrap()));
        }
        let said: Vec<_> = (0..20).filter_map(|_| tick(&mut limit, 1e9, 1e11)).collect();
        assert_eq!((said, limit), (vec![WarpGoverned::Restored], None));
    }

    #[test]
    fn the_limit_rests_below_the_pace_of_the_background_although_ticks_cost_nothing() {
        let (cost, budget, mut limit) = (Duration::ZERO, Duration::from_millis(8), None);
        let idle = Outcome { cut_short_at: None, cost, budget, pace: Some(1000.0), step: STEP };
        let said: Vec<_> = (0..50).filter_map(|_| govern(&mut limit, 1e9, &idle)).collect();
        assert_eq!(said, [WarpGoverned::Lowered { asked: 1e9, warp: 700.0 }]);
        assert_eq!(limit, Some(700.0));
    }

    #[test]
    fn no_pace_and_no_run_of_slow_ticks_freezes_the_warp() {
        let (cost, budget) = (Duration::ZERO, Duration::from_millis(8));
        for bad in [0.0, -1.0, 1e-300, 1e-17, f64::NAN] {
            let mut limit = None;
            for _ in 0..5000 {
                let slow =
                    Outcome { cut_short_at: Some(bad), cost, budget, pace: Some(bad), step: STEP };
                govern(&mut limit, 1000.0, &slow);
                assert!(limit.unwrap() >= 1e-6, "{limit:?} after {bad}");
            }
            let idle = Outcome { cut_short_at: None, cost, budget, pace: Some(bad), step: STEP };
            let said: Vec<_> = (0..30).filter_map(|_| govern(&mut limit, 1000.0, &idle)).collect();
            assert_eq!((said, limit), (vec![WarpGoverned::Restored], None));
        }
    }
}
