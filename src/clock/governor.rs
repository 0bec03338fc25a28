//! Lowers the warp when the machine cannot keep it, and raises it again when it can.

use core::time::Duration;

use bevy::prelude::*;

/// After a tick runs out of time, the warp is set to this share of what it reached, so that the
/// next ones fit with room to spare.
const BACK_OFF: f64 = 0.7;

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
}

/// Moves the limit on the warp after a tick.
pub(super) fn govern(limit: &mut Option<f64>, asked: f64, tick: &Outcome) -> Option<WarpGoverned> {
    let current = limit.unwrap_or(asked);
    // A tick that got nowhere shows no warp, and a limit of zero could never be raised.
    let cut_short_at =
        tick.cut_short_at.map(|reached| if reached > 0.0 { reached } else { current });
    let behind = tick.pace.filter(|&pace| pace < current);
    if let Some(reached) = cut_short_at.into_iter().chain(behind).reduce(f64::min) {
        let warp = reached * BACK_OFF;
        *limit = Some(warp);
        return Some(WarpGoverned::Lowered { asked, warp });
    }
    // Between half the budget and all of it the limit rests, which keeps the journal short.
    let raised = match (*limit)? {
        warp if tick.cost < tick.budget / 8 => warp * 2.0,
        warp if tick.cost < tick.budget / 2 => warp * 1.1,
        warp => warp,
    };
    let raised = tick.pace.map_or(raised, |pace| raised.min(pace * BACK_OFF).max(current));
    *limit = (raised < asked).then_some(raised);
    limit.is_none().then_some(WarpGoverned::Restored)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One tick on a machine that gets through a warp of `capacity` in the budget.
    fn tick(limit: &mut Option<f64>, asked: f64, capacity: f64) -> Option<WarpGoverned> {
        let (warp, budget) = (limit.unwrap_or(asked), Duration::from_millis(8));
        let cost = budget.mul_f64((warp / capacity).min(1.0));
        let cut_short_at = (warp > capacity).then_some(capacity);
        govern(limit, asked, &Outcome { cut_short_at, cost, budget, pace: None })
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
        let idle = Outcome { cut_short_at: None, cost, budget, pace: Some(1000.0) };
        let said: Vec<_> = (0..50).filter_map(|_| govern(&mut limit, 1e9, &idle)).collect();
        assert_eq!(said, [WarpGoverned::Lowered { asked: 1e9, warp: 700.0 }]);
        assert_eq!(limit, Some(700.0));
    }
}
