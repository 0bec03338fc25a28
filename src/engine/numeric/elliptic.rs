//! Jacobi's elliptic functions and Carlson's integrals, as in chapters 19 and 22 of the NIST
//! Digital Library of Mathematical Functions.
//!
//! Each takes the complementary modulus `k′`, so that none loses digits where `k` is nearly 1.

use core::f64::consts::FRAC_PI_2;

/// Arguments that agree to this share leave an error of its square, which is rounding.
const AGREED: f64 = 1e-8;

/// More duplications than the widest range of `f64` needs.
const MOST_DUPLICATIONS: usize = 64;

/// `sn`, `cn` and `dn`, by the descending Landen transformation (DLMF 22.7.1 to 22.7.3).
pub fn jacobi(argument: f64, complement: f64) -> [f64; 3] {
    let modulus = (1.0 - complement) / (1.0 + complement);
    let lower = argument / (1.0 + modulus);
    let [sn, cn, dn] = if modulus > AGREED {
        jacobi(lower, 2.0 * complement.sqrt() / (1.0 + complement))
    } else {
        let (sin, cos) = libm::sincos(lower);
        [sin, cos, 1.0]
    };
    let shortfall = 2.0 * complement / (1.0 + complement);
    [(1.0 + modulus) * sn, cn * dn, cn * cn + shortfall * sn * sn]
        .map(|top| top / (1.0 + modulus * sn * sn))
}

/// The quarter period `K`, from the arithmetic-geometric mean (DLMF 19.8.5).
pub fn quarter_period(complement: f64) -> f64 {
    let (mut high, mut low) = (1.0, complement);
    while high - low > AGREED * high {
        (high, low) = ((high + low) / 2.0, (high * low).sqrt());
    }
    FRAC_PI_2 / ((high + low) / 2.0)
}

fn have_agreed(arguments: &[f64]) -> bool {
    arguments.iter().all(|it| (it - arguments[0]).abs() <= AGREED * arguments[0])
}

/// `R_F`, by the duplication theorem (DLMF 19.26.18).
pub fn carlson_first(mut arguments: [f64; 3]) -> f64 {
    for _ in 0..MOST_DUPLICATIONS {
        if have_agreed(&arguments) {
            break;
        }
        let [x, y, z] = arguments.map(f64::sqrt);
        arguments = arguments.map(|it| (it + x * y + y * z + z * x) / 4.0);
    }
    (3.0 / arguments.iter().sum::<f64>()).sqrt()
}

/// `R_J`, by the duplication theorem (DLMF 19.26.20). The last argument must be the largest.
pub fn carlson_third(mut arguments: [f64; 4]) -> f64 {
    let (mut sum, mut weight) = (0.0, 1.0);
    let mut excesses = [0, 1, 2].map(|at| arguments[3] - arguments[at]);
    for _ in 0..MOST_DUPLICATIONS {
        if have_agreed(&arguments) {
            break;
        }
        let [x, y, z, p] = arguments.map(f64::sqrt);
        let product = (p + x) * (p + y) * (p + z);
        let tangent = excesses.iter().product::<f64>().sqrt() / product;
        let arc = if tangent > AGREED { libm::atan(tangent) / tangent } else { 1.0 };
        sum += 6.0 * weight * arc / product;
        arguments = arguments.map(|it| (it + x * y + y * z + z * x) / 4.0);
        (weight, excesses) = (weight / 4.0, excesses.map(|it| it / 4.0));
    }
    let mean = (arguments.iter().sum::<f64>() + arguments[3]) / 5.0;
    sum + weight / (mean * mean.sqrt())
}
