use bevy::math::{DMat3, DQuat, DVec3};

use crate::orbit::rotation;

/// Each sweep squares what is left off the diagonal, so this many leave nothing.
const SWEEPS: usize = 8;

/// The eigenvalues of a symmetric matrix, and the rotation that takes the coordinate axes to their
/// eigenvectors, by Jacobi's rotations. A diagonal matrix keeps its bits.
pub fn principal_axes(mut matrix: DMat3) -> (DVec3, DQuat) {
    let mut axes = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
        let [first, second, across] = [matrix.col(i)[i], matrix.col(j)[j], matrix.col(i)[j]];
        if across.abs() > f64::EPSILON * (first.abs() + second.abs()) / 16.0 {
            let angle = libm::atan(2.0 * across / (first - second)) / 2.0;
            let turn = rotation(DVec3::AXES[axis] * angle);
            matrix = DMat3::from_quat(turn.conjugate()) * matrix * DMat3::from_quat(turn);
            axes = (axes * turn).normalize();
        }
    }
    (DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z), axes)
}

/// The matrix `left · rightᵀ`.
pub fn outer(left: DVec3, right: DVec3) -> DMat3 {
    DMat3::from_cols(left * right.x, left * right.y, left * right.z)
}
