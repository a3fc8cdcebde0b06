//! Band matrices. The storage has a row for each diagonal, the highest first, and each element stays in its column.

use nd4j_host::linalg::{Triangle, solve_band};

use crate::linalg::host::read_one;
use crate::prelude::*;

pub(in crate::linalg) const OPS: &[Op] = &[
    op("rust.gbmv", "band, x; i: below, above; t: alpha, beta; b: transposed -> y", gbmv),
    op("rust.sbmv", "band, x; t: alpha, beta; b: upper -> y", sbmv),
    op("rust.tbmv", "band; b: upper, transposed, unit -> x", tbmv),
    op("rust.tbsv", "band; b: upper, transposed, unit -> x", tbsv),
];

/// `y = alpha · a × x + beta · y`. The vectors' lengths give the shape of `a`.
fn gbmv(call: &Call) -> Result<Planned> {
    let (storage, above) = (call.float_input(0, "band")?, call.size(1, "above")?);
    let diagonals = call.size(0, "below")?.saturating_add(above + 1);
    let transposed = call.bool_or(0, false);
    plan_product(call, |alpha, x, y| {
        let columns = if transposed { y.len() } else { x.len() };
        Band::new(storage, diagonals, columns, above as isize)?.add_product(alpha, transposed, x, y)
    })
}

/// `y = alpha · a × x + beta · y` for a symmetric `a`.
fn sbmv(call: &Call) -> Result<Planned> {
    let (storage, upper) = (call.float_input(0, "band")?, call.bool_or(0, false));
    plan_product(call, |alpha, x, y| {
        y.expect_shape("y", x.shape())?;
        let band = Band::triangle(storage, upper, x.len())?;
        band.add_product(alpha, false, x, y)?;
        band.without_main_diagonal()?.add_product(alpha, true, x, y)
    })
}

/// `x = a × x` for a triangular `a`.
fn tbmv(call: &Call) -> Result<Planned> {
    plan_triangular(call, |band, triangle, transposed, x| {
        let product = if triangle.unit { x.duplicate()? } else { x.zeros(x.shape())? };
        let band = if triangle.unit { band.without_main_diagonal()? } else { band };
        band.add_product(1.0, transposed, x, &product)?;
        x.assign(&product)
    })
}

/// `x = a⁻¹ × x` for a triangular `a`.
fn tbsv(call: &Call) -> Result<Planned> {
    plan_triangular(call, |band, triangle, transposed, x| {
        let mut values = x.to_vec()?;
        solve_band(&read_one(&band.storage)?, triangle, transposed, &mut values);
        x.write(&values)
    })
}

/// Has `add` add `alpha · a × x` to a copy of `beta · y`, which then replaces `y`.
fn plan_product(call: &Call, add: impl FnOnce(f64, &Tensor, &Tensor) -> Result) -> Result<Planned> {
    let (x, alpha, beta) = (call.float_input(1, "x")?, call.real(0, "alpha")?, call.real(1, "beta")?);
    call.plan_given(|y| {
        let sum = if beta == 0.0 { y.zeros(&[y.len()])? } else { map([&y.reshape(&[y.len()])?], |[y]| y * beta)? };
        add(alpha, &x.reshape(&[x.len()])?, &sum)?;
        y.assign(&sum.reshape(y.shape())?)
    })
}

fn plan_triangular(call: &Call, work: impl FnOnce(Band, Triangle, bool, &Tensor) -> Result) -> Result<Planned> {
    let storage = call.float_input(0, "band")?;
    let triangle = Triangle { upper: call.bool_or(0, false), unit: call.bool_or(2, false) };
    call.plan_given(|column| {
        let [x] = column.unstack(1)?;
        work(Band::triangle(storage, triangle.upper, x.len())?, triangle, call.bool_or(1, false), &x)
    })
}

struct Band {
    storage: Tensor,
    /// How far above the main diagonal the first row of the storage lies.
    highest: isize,
}

impl Band {
    fn new(storage: &Tensor, diagonals: usize, columns: usize, highest: isize) -> Result<Band> {
        let [stored_rows, stored_columns] = storage.dims("band")?;
        ensure!(
            stored_rows >= diagonals && stored_columns >= columns,
            "band must have {diagonals} rows and {columns} columns, but has shape {:?}",
            storage.shape()
        );
        Ok(Band { storage: storage.narrow(0, 0, diagonals)?.narrow(1, 0, columns)?, highest })
    }

    /// Every row is a diagonal, but that nd4j-native never takes more beside the main one than there are columns.
    fn triangle(storage: &Tensor, upper: bool, order: usize) -> Result<Band> {
        let [rows, columns] = storage.dims("band")?;
        let width = rows.saturating_sub(1).min(columns);
        Band::new(storage, width + 1, order, if upper { width as isize } else { 0 })
    }

    /// A triangle's other diagonals.
    fn without_main_diagonal(&self) -> Result<Band> {
        let (first, highest) = if self.highest == 0 { (1, -1) } else { (0, self.highest) };
        Ok(Band { storage: self.storage.narrow(0, first, self.storage.shape()[0] - 1)?, highest })
    }

    fn add_product(&self, alpha: f64, transposed: bool, x: &Tensor, y: &Tensor) -> Result {
        let [diagonals, columns] = self.storage.dims("band")?;
        let rows = if transposed { x.len() } else { y.len() };
        for diagonal in 0..diagonals {
            let height = self.highest - diagonal as isize;
            let (row, column) = ((-height).max(0) as usize, height.max(0) as usize);
            let length = rows.saturating_sub(row).min(columns.saturating_sub(column));
            if length == 0 {
                continue;
            }
            let (from, to) = if transposed { (row, column) } else { (column, row) };
            let elements = self.storage.select(0, diagonal)?.narrow(0, column, length)?;
            let sum = y.narrow(0, to, length)?;
            sum.compute([&sum, &elements, &x.narrow(0, from, length)?], |[sum, a, x]| sum + a * x * alpha)?;
        }
        Ok(())
    }
}
