//! Each decomposition must multiply back to its matrix, by a plain product that shares no code with it.

use super::*;
use crate::draws::Draws;

const SHAPES: [(usize, usize); 11] =
    [(1, 1), (1, 4), (4, 1), (2, 2), (5, 3), (3, 5), (17, 17), (70, 41), (33, 60), (40, 6), (7, 50)];

fn tabulate(rows: usize, columns: usize, mut element: impl FnMut(usize, usize) -> f64) -> Matrix<f64> {
    Matrix::new(rows, columns, (0..rows * columns).map(|index| element(index % rows, index / rows)).collect())
}

fn from_rows<const N: usize>(rows: [[f64; N]; N]) -> Matrix<f64> {
    tabulate(N, N, |row, column| rows[row][column])
}

fn random(rows: usize, columns: usize) -> Matrix<f64> {
    let mut draws = Draws::new((rows * 131 + columns) as u64);
    tabulate(rows, columns, |_, _| draws.next() * 2.0 - 1.0)
}

/// Matrices of each shape: a random one, one of rank 1 whose first column is zeros, and zeros.
fn samples() -> impl Iterator<Item = Matrix<f64>> {
    SHAPES.into_iter().flat_map(|(rows, columns)| {
        let deficient = tabulate(rows, columns, |row, column| ((row + 1) * column) as f64 / 64.0);
        [random(rows, columns), deficient, tabulate(rows, columns, |_, _| 0.0)]
    })
}

fn product(a: &Matrix<f64>, b: &Matrix<f64>) -> Matrix<f64> {
    tabulate(a.rows(), b.columns(), |row, column| (0..a.columns()).map(|k| a[(row, k)] * b[(k, column)]).sum())
}

fn transpose(a: &Matrix<f64>) -> Matrix<f64> {
    tabulate(a.columns(), a.rows(), |row, column| a[(column, row)])
}

fn diagonal(rows: usize, columns: usize, values: &[f64]) -> Matrix<f64> {
    tabulate(rows, columns, |row, column| if row == column { values[row] } else { 0.0 })
}

#[track_caller]
fn assert_near(actual: &Matrix<f64>, expected: &Matrix<f64>, tolerance: f64) {
    assert_eq!((actual.rows(), actual.columns()), (expected.rows(), expected.columns()));
    for (actual, expected) in actual.values().iter().zip(expected.values()) {
        assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected}");
    }
}

#[track_caller]
fn assert_orthonormal(q: &Matrix<f64>) {
    assert_near(&product(&transpose(q), q), &Matrix::identity(q.columns(), q.columns()).unwrap(), 1e-12);
}

#[test]
fn lu_multiplies_back_and_bounds_its_multipliers() {
    for matrix in samples() {
        let (rows, columns) = (matrix.rows(), matrix.columns());
        let lu = f64::lu(matrix.clone(), Threads::ONE);
        let inner = lu.pivots.len();
        let lower = tabulate(rows, inner, |i, j| if i > j { lu.factors[(i, j)] } else { f64::from(i == j) });
        let upper = tabulate(inner, columns, |i, j| if i <= j { lu.factors[(i, j)] } else { 0.0 });
        let permutation = lu.permutation();
        assert_near(&product(&lower, &upper), &tabulate(rows, columns, |i, j| matrix[(permutation[i], j)]), 1e-12);
        assert!(lower.values().iter().all(|value| value.abs() <= 1.0));
    }
}

#[test]
fn lu_gives_determinants_and_solutions() {
    assert_eq!(f64::lu(from_rows([[0.0, 2.0], [3.0, 1.0]]), Threads::ONE).determinant(), -6.0);
    assert_eq!(f64::lu(from_rows([[0.0, 2.0], [0.0, 1.0]]), Threads::ONE).determinant(), 0.0);
    let extremes = f64::lu(diagonal(4, 4, &[1e200, -1e200, 1e-200, 1e-200]), Threads::ONE);
    assert!((extremes.determinant() + 1.0).abs() < 1e-10);
    assert!(!extremes.is_singular());
    assert!(f64::lu(from_rows([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]), Threads::ONE).is_singular());

    let (matrix, solution) = (random(40, 40), random(40, 3));
    let mut right = product(&matrix, &solution);
    f64::lu(matrix, Threads::ONE).solve(&mut right, Threads::ONE);
    assert_near(&right, &solution, 1e-10);
}

#[test]
fn cholesky_multiplies_back_or_names_the_failing_minor() {
    let tall = random(90, 70);
    let matrix = product(&transpose(&tall), &tall);
    let lower = f64::cholesky(matrix.clone(), Threads::ONE).unwrap().unwrap();
    assert_near(&product(&lower, &transpose(&lower)), &matrix, 1e-11);
    assert_eq!(f64::cholesky(diagonal(3, 3, &[1.0, -1.0, 1.0]), Threads::ONE).unwrap(), Err(2));
    let late: Vec<f64> = (0..200).map(|index| if index == 150 { 0.0 } else { 1.0 }).collect();
    assert_eq!(f64::cholesky(diagonal(200, 200, &late), Threads::ONE).unwrap(), Err(151));
}

#[test]
fn qr_multiplies_back() {
    for matrix in samples() {
        for inner in [matrix.rows().min(matrix.columns()), matrix.rows()] {
            let (q, r) = f64::qr(matrix.clone(), inner, Threads::ONE).unwrap();
            assert_orthonormal(&q);
            assert_near(&product(&q, &r), &matrix, 1e-11);
            assert!((0..r.columns()).all(|column| (column + 1..inner).all(|row| r[(row, column)] == 0.0)));
        }
    }
}

#[test]
fn qr_keeps_a_nearly_dependent_column_of_a_tall_matrix() {
    let noise = random(20_000, 2);
    let matrix = tabulate(20_000, 2, |row, column| 1.0 + 0.01 * noise[(row, column)]);
    let narrow = Matrix::new(20_000, 2, matrix.values().iter().map(|&value| value as f32).collect());
    let wide = |m: Matrix<f32>| tabulate(m.rows(), m.columns(), |row, column| m[(row, column)].into());
    let (q, r) = f32::qr(narrow, 2, Threads::ONE).unwrap();
    assert_near(&product(&wide(q), &wide(r)), &matrix, 1e-3);
}

#[test]
fn svd_multiplies_back() {
    for matrix in samples() {
        let alone = svd(matrix.clone(), Vectors::None, Vectors::None).unwrap().values;
        for vectors in [Vectors::Thin, Vectors::Full] {
            let SingularValues { values, left, right } = svd(matrix.clone(), vectors, vectors).unwrap();
            assert_orthonormal(&left);
            assert_orthonormal(&right);
            let scaled = product(&left, &diagonal(left.columns(), right.columns(), &values));
            assert_near(&product(&scaled, &transpose(&right)), &matrix, 1e-10);
            assert!(values.is_sorted_by(|first, second| first >= second));
            assert!(values.iter().zip(&alone).all(|(first, second)| (first - second).abs() < 1e-10));
        }
    }
    assert!(svd(from_rows([[f64::NAN]]), Vectors::None, Vectors::None).is_err());
    let huge = svd(diagonal(2, 2, &[3e300, -4e300]), Vectors::None, Vectors::None).unwrap();
    assert!((huge.values[0] / 4e300 - 1.0).abs() < 1e-14);
}

#[test]
fn symmetric_eigen_reads_only_the_lower_triangle() {
    for order in [1, 2, 9, 50] {
        let source = random(order, order);
        let matrix = tabulate(order, order, |i, j| source[(i.max(j), i.min(j))]);
        let lower = tabulate(order, order, |i, j| if i >= j { source[(i, j)] } else { f64::NAN });
        let (values, vectors) = symmetric_eigen(lower, true).unwrap();
        assert!(values.is_sorted());
        assert_orthonormal(&vectors);
        assert_near(&product(&matrix, &vectors), &product(&vectors, &diagonal(order, order, &values)), 1e-11);
    }
}

#[test]
fn eigenvectors_are_only_scaled_by_their_matrix() {
    let noise = random(80, 80);
    let graded = tabulate(80, 80, |i, j| noise[(i, j)] * (-0.3 * j as f64).exp());
    let jordan_block = tabulate(40, 40, |i, j| if i == j { 2.0 } else { f64::from(j == i + 1) });
    for matrix in samples().filter(|matrix| matrix.rows() == matrix.columns()).chain([graded, jordan_block]) {
        let order = matrix.rows();
        let Eigen { values, vectors } = eigen(matrix.clone()).unwrap();
        for ([re, im], vector) in values.into_iter().zip(vectors.chunks(order)) {
            let parts = tabulate(order, 2, |row, part| vector[row][part]);
            assert_near(&product(&matrix, &parts), &product(&parts, &from_rows([[re, im], [-im, re]])), 1e-10);
            assert!((parts.values().iter().map(|value| value * value).sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn a_square_root_squares_back() {
    let noise = random(25, 25);
    let shifted = tabulate(25, 25, |i, j| noise[(i, j)] + if i == j { 4.0 } else { 0.0 });
    assert_near(&square_root(product(&shifted, &shifted), f64::EPSILON).unwrap(), &shifted, 1e-11);

    let wide = random(3, 8);
    let singular = product(&transpose(&wide), &wide);
    let cycle = from_rows([[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let ones = tabulate(60, 60, |_, _| 1.0);
    for matrix in [singular, ones, cycle, from_rows([[4.0, 1.0], [0.0, 4.0]]), diagonal(3, 3, &[0.0, 0.0, 9.0])] {
        let root = square_root(matrix.clone(), f64::EPSILON).unwrap();
        assert_near(&product(&root, &root), &matrix, 1e-7);
    }
    assert!(square_root(diagonal(2, 2, &[1.0, -1.0]), f64::EPSILON).is_err());
    assert!(square_root(from_rows([[0.0, 1.0], [0.0, 0.0]]), f64::EPSILON).is_err());
}

#[test]
fn factorisations_in_blocks_multiply_back() {
    let matrix = random(300, 270);
    let (q, r) = f64::qr(matrix.clone(), 270, Threads::ONE).unwrap();
    assert_near(&product(&q, &r), &matrix, 1e-12);

    let gram = product(&transpose(&matrix), &matrix);
    let lower = f64::cholesky(gram.clone(), Threads::ONE).unwrap().unwrap();
    assert_near(&product(&lower, &transpose(&lower)), &gram, 1e-11);
    let late: Vec<f64> = (0..600).map(|index| if index == 580 { -1.0 } else { 1.0 }).collect();
    assert_eq!(f64::cholesky(diagonal(600, 600, &late), Threads::ONE).unwrap(), Err(581));

    let (square, right) = (random(270, 270), random(270, 100));
    let mut solution = right.clone();
    f64::lu(square.clone(), Threads::ONE).solve(&mut solution, Threads::ONE);
    assert_near(&product(&square, &solution), &right, 1e-9);
}

#[test]
fn bisection_finds_the_values_that_a_matrix_was_made_from() {
    let basis = |rows, columns| f64::qr(random(rows, columns), columns, Threads::ONE).unwrap().0;
    // Ascending, with a repeated value, a zero and a tiny one.
    let mut values: Vec<f64> = (0..45).map(|index| f64::from(index.min(40) - 10) * 1e50).collect();
    values[11] = 1e42;
    let (left, right) = (basis(70, 45), basis(45, 45));
    let scaled = product(&diagonal(45, 45, &values), &transpose(&right));
    let check = |actual: Vec<f64>, expected: &[f64]| {
        assert_near(&Matrix::new(45, 1, actual), &Matrix::new(45, 1, expected.to_vec()), 2e37);
    };
    check(symmetric_eigenvalues(product(&right, &scaled), f64::EPSILON, Threads::ONE).unwrap(), &values);
    check(symmetric_eigenvalues(diagonal(45, 45, &values), f64::EPSILON, Threads::ONE).unwrap(), &values);

    let mut sizes: Vec<f64> = values.iter().map(|value| value.abs()).collect();
    sizes.sort_by(|first, second| second.total_cmp(first));
    let tall = product(&left, &scaled);
    for matrix in [transpose(&tall), tall, diagonal(45, 45, &values)] {
        check(singular_values(matrix, f64::EPSILON, Threads::ONE).unwrap(), &sizes);
    }
    let identity = Matrix::identity(40, 40).unwrap();
    assert_eq!(singular_values(identity, f64::EPSILON, Threads::ONE).unwrap(), [1.0; 40]);
}
