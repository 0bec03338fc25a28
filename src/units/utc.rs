//! UTC before its leap seconds.
//!
//! From 1961 to 1971 it followed Earth's turning with a slightly longer second and with small
//! steps. hifitime takes it for TAI in those years, which is up to 10 s off.

const NANOS: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * NANOS;

/// For each span: the modified Julian date of its start, and TAI − UTC as nanoseconds on a
/// reference date, that date, and nanoseconds more for each day after it. These are the US Naval
/// Observatory's `tai-utc.dat`, as ERFA's `eraDat` gives them.
const SPANS: [(i128, i128, i128, i128); 13] = [
    (37_300, 1_422_818_000, 37_300, 1_296_000),
    (37_512, 1_372_818_000, 37_300, 1_296_000),
    (37_665, 1_845_858_000, 37_665, 1_123_200),
    (38_334, 1_945_858_000, 37_665, 1_123_200),
    (38_395, 3_240_130_000, 38_761, 1_296_000),
    (38_486, 3_340_130_000, 38_761, 1_296_000),
    (38_639, 3_440_130_000, 38_761, 1_296_000),
    (38_761, 3_540_130_000, 38_761, 1_296_000),
    (38_820, 3_640_130_000, 38_761, 1_296_000),
    (38_942, 3_740_130_000, 38_761, 1_296_000),
    (39_004, 3_840_130_000, 38_761, 1_296_000),
    (39_126, 4_313_170_000, 39_126, 2_592_000),
    (39_887, 4_213_170_000, 39_126, 2_592_000),
];
/// The modified Julian date of 1972-01-01, from which UTC is whole seconds behind TAI.
const LEAP_SECONDS_BEGIN: i128 = 41_317;

/// What to say of a UTC date that [is too early](is_too_early).
pub(crate) const TOO_EARLY: &str = "is UTC before 1961, which is taken as TAI and may be wrong by \
                                    35 s in 1900, and by more before; give it in TDB or TT";

/// The nanoseconds from noon on 2000-01-01 to a modified Julian date.
fn midnight(day: i128) -> i128 {
    (day - 51_544) * DAY - DAY / 2
}

/// Whether a clock that is `shown` nanoseconds past noon on 2000-01-01 shows a year before 1961.
pub(super) fn is_too_early(shown: i128) -> bool {
    shown < midnight(SPANS[0].0)
}

/// TAI − UTC in nanoseconds when UTC is `shown` past noon on 2000-01-01, if that is in 1961 to 1971.
pub(super) fn lag(shown: i128) -> Option<i128> {
    let &(_, lag, reference, drift) = SPANS.iter().rfind(|span| midnight(span.0) <= shown)?;
    (shown < midnight(LEAP_SECONDS_BEGIN))
        .then(|| lag + (shown - midnight(reference)) * drift / DAY)
}

/// TAI − UTC in seconds when TAI is `tai` seconds past noon on 2000-01-01, if UTC is then in 1961
/// to 1971.
pub(crate) fn lag_at_tai(tai: f64) -> Option<f64> {
    let tai = (tai * 1e9) as i128;
    let guess = lag(tai.clamp(midnight(SPANS[0].0), midnight(LEAP_SECONDS_BEGIN) - 1))?;
    lag(tai.saturating_sub(guess)).map(|lag| lag as f64 / 1e9)
}
