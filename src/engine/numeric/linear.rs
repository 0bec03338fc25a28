/// Solves `matrix · x = vector` by Gaussian elimination with partial pivoting, and returns `x`. For
/// a singular matrix that is not finite.
pub fn solve_linear<const N: usize>(matrix: &mut [[f64; N]; N], mut vector: [f64; N]) -> [f64; N] {
    for column in 0..N {
        let size = |row: &usize| matrix[*row][column].abs();
        let pivot = (column..N).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(column);
        matrix.swap(column, pivot);
        vector.swap(column, pivot);
        let (done, below) = matrix.split_at_mut(column + 1);
        let top = &done[column][column..];
        for (index, row) in (column + 1..).zip(below) {
            let factor = row[column] / top[0];
            row[column..].iter_mut().zip(top).for_each(|(own, top)| *own -= factor * top);
            vector[index] -= factor * vector[column];
        }
    }
    for row in (0..N).rev() {
        let known: f64 = (row + 1..N).map(|column| matrix[row][column] * vector[column]).sum();
        vector[row] = (vector[row] - known) / matrix[row][row];
    }
    vector
}
