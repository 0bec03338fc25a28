//! A rigid body with no torque on it, in Jacobi's closed form (Landau and Lifshitz, *Mechanics*, §37).
//!
//! The axes are numbered so that the angular momentum circles the third, and the second has the
//! middle moment. Its parts are then `cn`, `sn` and `dn` of a multiple of the time. The turn about
//! the momentum itself is an elliptic integral of the third kind.

use bevy::math::{DMat3, DQuat, DVec3};

use crate::engine::numeric::elliptic::{carlson_first, carlson_third, jacobi, quarter_period};
use crate::orbit::rotation;

/// The least complementary modulus. A motion nearer to the separatrix is moved off it by rounding.
const LEAST_COMPLEMENT: f64 = 1e-30;

/// The turn that a body has made after `seconds` and its spin then, given its principal moments and
/// its first spin. All are in its own principal axes.
pub fn tumble(moments: DVec3, spin: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let momentum = moments * spin;
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| moments[a].total_cmp(&moments[b]));
    let [first, middle, last] = order.map(|axis| 1.0 / moments[axis]);
    let square = |axis: usize| momentum[order[axis]] * momentum[order[axis]];
    let (circles_last, circles_first) = (square(2) * (middle - last), square(0) * (first - middle));
    if circles_last.max(circles_first) == 0.0 {
        return (rotation(spin * seconds), spin);
    } else if circles_last < circles_first {
        order.reverse();
    }
    let [x, y, _] = order.map(|axis| DVec3::AXES[axis]);
    let axes = DMat3::from_cols(x, y, x.cross(y));
    let inverses = DVec3::from_array(order.map(|axis| 1.0 / moments[axis]));
    let (turn, momentum) = circle(inverses, axes.transpose() * momentum, seconds);
    (DQuat::from_vec4((axes * turn.xyz()).extend(turn.w)), axes * momentum / moments)
}

/// The same in numbered axes, from the inverse moments and the angular momentum.
fn circle(inverses: DVec3, start: DVec3, seconds: f64) -> (DQuat, DVec3) {
    let DVec3 { x: a, y: b, z: c } = inverses;
    let (widening, excess) = (((a - c) / (b - c)).sqrt(), (a - b) / (b - c));
    let narrow = libm::hypot(start.x, start.y / widening);
    let height = (start.z * start.z + start.y * start.y * (a - b) / (a - c)).sqrt();
    let size = DVec3::new(narrow, narrow * widening, height.copysign(start.z));
    let complement = (start.z * start.z - start.x * start.x * excess).max(0.0).sqrt() / height;
    let complement = complement.clamp(LEAST_COMPLEMENT, 1.0);
    let (rate, half_period) = (size.z * (a - c) / widening, 2.0 * quarter_period(complement));

    // Within a quarter period of zero, −3 / excess times what the third integral adds to the first.
    let third = |[sn, cn, dn]: [f64; 3]| {
        sn * sn * sn * carlson_third([cn * cn, dn * dn, 1.0, 1.0 + excess * sn * sn])
    };
    // The turn about the momentum by this angle, after the two that take it to the third axis.
    let euler = |angle: f64, [sn, cn, dn]: [f64; 3], sign: f64| {
        let momentum = size * DVec3::new(sign * cn, sign * sn, dn);
        let tilt = libm::atan2(momentum.truncate().length(), momentum.z);
        let twist = libm::atan2(sign * cn, sign * sn * widening);
        let turns = [DVec3::Z * angle, DVec3::X * tilt, DVec3::Z * twist].map(rotation);
        (turns[0] * turns[1] * turns[2], momentum)
    };

    let sign = 1.0_f64.copysign(start.x);
    let (sn, cn) = match narrow {
        0.0 => (0.0, 1.0),
        _ => (sign * start.y / size.y, start.x.abs() / size.x),
    };
    let dn = libm::hypot(cn, complement * sn);
    let argument = sn * carlson_first([cn * cn, dn * dn, 1.0]) + rate * seconds;
    let halves = (argument / half_period).round();
    let now = jacobi(libm::fma(-halves, half_period, argument), complement);
    let whole = if halves == 0.0 { 0.0 } else { 2.0 * halves * third([1.0, 0.0, complement]) };
    let lag = excess / 3.0 * (whole + third(now) - third([sn, cn, dn]));
    let angle = start.length() * (a * seconds - (a - c) * lag / rate);
    let (after, momentum) = euler(angle, now, if halves % 2.0 == 0.0 { sign } else { -sign });
    (euler(0.0, [sn, cn, dn], sign).0.conjugate() * after, momentum)
}
