use core::time::Duration;

/// A setting that the clock refused. The old value stays.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClockError {
    /// The speed is NaN, infinite or negative.
    #[error("the speed is {0}, but must be finite and not negative")]
    Speed(f64),
    /// The warp is NaN, infinite or negative.
    #[error("the warp is {0}, but must be finite and not negative")]
    Warp(f64),
    /// The game seconds per orbit are not a positive number.
    #[error("an orbit is to take {0} game seconds, but that must be finite and above 0")]
    OrbitSeconds(f64),
    /// The step is out of range or has a fraction of a microsecond.
    #[error("the step is {0:?}, but must be whole microseconds from 1 µs to 60 s")]
    Step(Duration),
}
