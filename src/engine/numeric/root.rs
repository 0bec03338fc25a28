/// Narrows a bracket in which `f` rises from below zero to zero or above, and returns its end.
/// This is the Illinois form of false position, with a halving whenever that is slow.
pub fn first_root(mut low: (f64, f64), mut high: (f64, f64), f: impl Fn(f64) -> f64) -> f64 {
    let mut last_side = None;
    let mut width = f64::INFINITY;
    // Enough for halving alone to find a moment of the shortest step in the longest one.
    for round in 0..600 {
        if high.0 - low.0 <= 2.0 * f64::EPSILON * high.0 + 1e-19 || high.1 == 0.0 {
            break;
        }
        let mut at = low.0 + (high.0 - low.0) * (low.1 / (low.1 - high.1));
        if round % 4 == 3 && high.0 - low.0 > core::mem::replace(&mut width, high.0 - low.0) / 4.0 {
            at = f64::NAN;
        }
        if !(low.0..=high.0).contains(&at) {
            at = (low.0 + high.0) / 2.0;
        }
        at = at.max(low.0.next_up()).min(high.0.next_down());
        let value = f(at);
        let (moved, kept) = if value < 0.0 { (&mut low, &mut high) } else { (&mut high, &mut low) };
        *moved = (at, value);
        if last_side.replace(value < 0.0) == Some(value < 0.0) {
            kept.1 /= 2.0;
        }
    }
    high.0
}
