//! One step of Dormand and Prince's pair of orders 5 and 4. It shares no code with the library.

use bevy::math::DVec3;

use super::kepler::State;

const NODES: [f64; 7] = [0.0, 0.2, 0.3, 0.8, 8.0 / 9.0, 1.0, 1.0];
/// The last row gives the solution of order 5.
const ROWS: [&[f64]; 7] = [
    &[],
    &[0.2],
    &[3.0 / 40.0, 9.0 / 40.0],
    &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0],
    &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0],
    &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0],
    &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0],
];
/// The difference between the weights of the two orders.
const ERROR: [f64; 7] = [
    -71.0 / 57600.0,
    0.0,
    71.0 / 16695.0,
    -71.0 / 1920.0,
    17253.0 / 339_200.0,
    -22.0 / 525.0,
    1.0 / 40.0,
];

/// The state after `span` seconds, and an estimate of its error. `acceleration` is given the
/// seconds into the step.
pub fn step(start: State, span: f64, acceleration: impl Fn(f64, State) -> DVec3) -> (State, State) {
    let sum = |weights: &[f64], rates: &[(DVec3, DVec3)], mut sum: State| {
        for (weight, &(velocity, acceleration)) in weights.iter().zip(rates) {
            sum.position += velocity * (weight * span);
            sum.velocity += acceleration * (weight * span);
        }
        sum
    };
    let (mut rates, mut state) = ([(DVec3::ZERO, DVec3::ZERO); 7], start);
    for (stage, row) in ROWS.into_iter().enumerate() {
        state = sum(row, &rates, start);
        rates[stage] = (state.velocity, acceleration(NODES[stage] * span, state));
    }
    (state, sum(&ERROR, &rates, State::default()))
}

#[test]
fn the_reference_is_of_order_five_and_its_estimate_of_order_four() {
    // This spring, which is driven and damped, moves as the sine of the time.
    let force = |time, state: State| DVec3::X * libm::cos(time) - state.position - state.velocity;
    let [long, short] = [0.1, 0.05].map(|span| {
        let (end, error) = step(State { position: DVec3::ZERO, velocity: DVec3::X }, span, force);
        let miss = libm::hypot(end.position.x - libm::sin(span), end.velocity.x - libm::cos(span));
        [miss, libm::hypot(error.position.x, error.velocity.x)]
    });
    crate::game::assert_near(libm::log2(long[0] / short[0]), 6.0, 0.2);
    crate::game::assert_near(libm::log2(long[1] / short[1]), 5.0, 0.2);
}
