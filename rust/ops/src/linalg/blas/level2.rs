//! Level 2, but for `gemv`. `storage` is 0 for a full matrix, 1 for a packed triangle and 2 for a band.
//!
//! A packed triangle is a vector of its columns. A band has a row for each diagonal, the highest first, and each
//! element stays in its column. Vectors may have any rank.

use std::borrow::Cow;

use nd4j_host::Real;
use nd4j_host::linalg::{Meaning, Storage, Strips, Structure, Structured, Sweep};
use smallvec::SmallVec;

use super::vector::dense;
use crate::linalg::host::in_precision;
use crate::prelude::*;

pub(in crate::linalg) const OPS: &[Op] = &[
    op("rust.ger", "x, y; t: alpha -> a", ger),
    op("rust.gbmv", "band, x; i: below, above; t: alpha, beta; b: transposed -> y", gbmv),
    op("rust.symv", "a, x; i: storage; t: alpha, beta; b: upper -> y", symv),
    op("rust.syr", "x, y?; i: storage; t: alpha; b: upper -> a", syr),
    op("rust.trmv", "a; i: storage; b: upper, transposed, unit -> x", trmv),
    op("rust.trsv", "a; i: storage; b: upper, transposed, unit -> x", trsv),
];

/// `a += alpha · x × yᵀ`.
fn ger(call: &Call) -> Result<Planned> {
    let (x, y) = (vector(call.numeric_input(0, "x")?, "x")?, vector(call.numeric_input(1, "y")?, "y")?);
    let alpha = call.real(0, "alpha")?;
    call.plan_given(|a| {
        a.expect_shape("a", &[x.len(), y.len()])?;
        let in_place = |a, x, y| dense(a)?.add_outer_product(alpha, dense(x)?, dense(y)?);
        let transpose = a.transpose()?;
        if let Some(outcome) = in_place(&transpose, y, x).or_else(|| in_place(a, x, y)) {
            return outcome;
        }
        a.compute([a, &x.reshape(&[x.len(), 1])?, &y.reshape(&[y.len()])?], |[a, x, y]| (x * y).mul_add(alpha, a))
    })
}

/// `y = alpha · a × x + beta · y`. The vectors' lengths give the shape of `a`.
fn gbmv(call: &Call) -> Result<Planned> {
    let (band, below, above) = (call.float_input(0, "band")?, call.size(0, "below")?, call.size(1, "above")?);
    let transposed = call.bool_or(0, false);
    plan_product(call, Meaning::Themselves, transposed, |x, y| {
        let [rows, columns] = if transposed { [x.len(), y.len()] } else { [y.len(), x.len()] };
        Stored::band(band, [rows, columns], below, above)
    })
}

/// `y = alpha · a × x + beta · y` for a symmetric `a`.
fn symv(call: &Call) -> Result<Planned> {
    let a = call.float_input(0, "a")?;
    plan_product(call, Meaning::Symmetric, false, |x, y| {
        ensure!(x.len() == y.len(), "x and y must be as long, but have shapes {:?} and {:?}", x.shape(), y.shape());
        Stored::triangle(call, a, x.len())
    })
}

/// One triangle of `a += alpha · x × xᵀ`; with `y`, of `a += alpha · (x × yᵀ + y × xᵀ)`.
fn syr(call: &Call) -> Result<Planned> {
    fn run<T: Strips>(a: &Stored, alpha: f64, x: &Tensor, y: Option<&Tensor>) -> Result {
        let (x, y) = (values::<T>(x)?, y.map(values::<T>).transpose()?);
        let dense = a.dense_as(T::DTYPE)?;
        match &y {
            Some(y) => a.over(&dense).update(alpha, &[[&x, y], [y, &x]])?,
            None => a.over(&dense).update(alpha, &[[&x, &x]])?,
        }
        a.columns.assign(&dense)
    }
    let (x, alpha) = (vector(call.float_input(0, "x")?, "x")?, call.real(0, "alpha")?);
    let y = (call.inputs.len() > 1).then(|| vector(call.float_input(1, "y")?, "y")).transpose()?;
    ensure!(y.is_none_or(|y| y.len() == x.len()), "y must be as long as x, which has shape {:?}", x.shape());
    call.plan_given(|a| {
        in_precision!(a.dtype().promote(x.dtype()), run(&Stored::triangle(call, a, x.len())?, alpha, x, y))
    })
}

/// `x = a × x` for a triangular `a`.
fn trmv(call: &Call) -> Result<Planned> {
    fn run<T: Strips>(a: &Stored, meaning: Meaning, transposed: bool, x: &Tensor) -> Result {
        x.write(&a.multiply::<T>(meaning, transposed, x)?)
    }
    let a = call.float_input(0, "a")?;
    let meaning = if call.bool_or(2, false) { Meaning::Unit } else { Meaning::Themselves };
    call.plan_given(|x| {
        let stored = Stored::triangle(call, a, vector(x, "x")?.len())?;
        in_precision!(a.dtype().promote(x.dtype()), run(&stored, meaning, call.bool_or(1, false), x))
    })
}

/// `x = a⁻¹ × x` for a triangular `a`.
fn trsv(call: &Call) -> Result<Planned> {
    fn run<T: Strips>(a: &Stored, unit: bool, transposed: bool, x: &Tensor) -> Result {
        // A band can be very long, and each rounding error is carried along all the rest of it.
        match a.structure.storage {
            Storage::Band(_) => solve::<T, f64>(a, unit, transposed, x),
            Storage::Full | Storage::Packed => solve::<T, T>(a, unit, transposed, x),
        }
    }
    fn solve<T: Sweep<V>, V: Real>(a: &Stored, unit: bool, transposed: bool, x: &Tensor) -> Result {
        let mut values: Values<V> = converted(&values::<T>(x)?);
        a.over(&*a.dense_as(T::DTYPE)?).solve::<T, V>(unit, transposed != a.transposed, &mut values)?;
        x.write(&converted::<V, T>(&values))
    }
    let a = call.float_input(0, "a")?;
    call.plan_given(|x| {
        let stored = Stored::triangle(call, a, vector(x, "x")?.len())?;
        in_precision!(a.dtype().promote(x.dtype()), run(&stored, call.bool_or(2, false), call.bool_or(1, false), x))
    })
}

/// Plans `y = alpha · a × x + beta · y`, where `matrix` makes `a` from the two vectors.
fn plan_product(
    call: &Call,
    meaning: Meaning,
    transposed: bool,
    matrix: impl FnOnce(&Tensor, &Tensor) -> Result<Stored>,
) -> Result<Planned> {
    fn run<T: Strips>(a: &Stored, how: (Meaning, bool), x: &Tensor, [alpha, beta]: [f64; 2], y: &Tensor) -> Result {
        let mut sums = a.multiply::<T>(how.0, how.1, x)?;
        if beta == 0.0 {
            sums.iter_mut().for_each(|sum| *sum = T::nearest(alpha * (*sum).into()));
        } else {
            for (sum, old) in sums.iter_mut().zip(y.to_vec::<T>()?) {
                *sum = T::nearest(alpha * (*sum).into() + beta * old.into());
            }
        }
        y.write(&sums)
    }
    let x = vector(call.float_input(1, "x")?, "x")?;
    let factors = [call.real(0, "alpha")?, call.real(1, "beta")?];
    call.plan_given(|y| {
        let a = matrix(x, vector(y, "y")?)?;
        let dtype = a.columns.dtype().promote(x.dtype()).promote(y.dtype());
        in_precision!(dtype, run(&a, (meaning, transposed), x, factors, y))
    })
}

fn vector<'a>(x: &'a Tensor, name: &str) -> Result<&'a Tensor> {
    let axes = x.shape().iter().filter(|&&length| length != 1).count();
    ensure!(axes <= 1, "{name} must be a vector, but has shape {:?}", x.shape());
    Ok(x)
}

/// A vector's elements on the host. A short one takes no allocation, which would cost as much as the routine.
type Values<T> = SmallVec<[T; 32]>;

fn converted<From: Real, To: Real>(values: &[From]) -> Values<To> {
    values.iter().map(|&value| To::nearest(value.into())).collect()
}

#[inline]
fn values<T: Real>(x: &Tensor) -> Result<Values<T>> {
    let mut values = SmallVec::new();
    if x.len() > values.capacity() {
        return x.to_vec().map(SmallVec::from_vec);
    }
    values.resize(x.len(), T::nearest(0.0));
    x.read(&mut values)?;
    Ok(values)
}

/// A matrix, or its transpose, as the host routines take it.
struct Stored {
    /// Its row-major order is that of the storage.
    columns: Tensor,
    structure: Structure,
    transposed: bool,
}

impl Stored {
    fn band(band: &Tensor, [rows, columns]: [usize; 2], below: usize, above: usize) -> Result<Stored> {
        let ([stored_rows, stored_columns], diagonals) = (band.dims("band")?, below.saturating_add(above + 1));
        ensure!(
            stored_rows >= diagonals && stored_columns >= columns,
            "band must have {diagonals} rows and {columns} columns, but has shape {:?}",
            band.shape()
        );
        // Spare rows stay if that saves a copy.
        let all = band.transpose()?.narrow(0, 0, columns)?;
        let used = if all.is_row_major() { all } else { all.narrow(1, 0, diagonals)? };
        let structure = Structure { storage: Storage::Band(used.shape()[1]), rows, columns, below, above };
        Ok(Stored { columns: used, structure, transposed: false })
    }

    /// The triangle of a matrix of this order that the call's `storage` and `upper` name.
    fn triangle(call: &Call, a: &Tensor, order: usize) -> Result<Stored> {
        let upper = call.bool_or(0, false);
        let sides = |upper: bool, width: usize| if upper { (0, width) } else { (width, 0) };
        let (columns, storage, transposed) = match call.int(0, "storage")? {
            0 => {
                let transposed = a.expect_shape("a", &[order, order])?.is_row_major();
                (a.transpose_if(!transposed)?, Storage::Full, transposed)
            }
            1 => {
                let length = nd4j_core::element_count(&[order, order + 1])? / 2;
                ensure!(a.len() == length, "packed must have {length} elements, but has shape {:?}", a.shape());
                (a.clone(), Storage::Packed, false)
            }
            2 => {
                // Every row is a diagonal, but that nd4j-native never takes more beside the main one than columns.
                let [rows, columns] = a.dims("band")?;
                let (below, above) = sides(upper, rows.saturating_sub(1).min(columns));
                return Stored::band(a, [order, order], below, above);
            }
            storage => bail!("storage must be 0 (full), 1 (packed) or 2 (band), but is {storage}"),
        };
        let (below, above) = sides(upper != transposed, order);
        Ok(Stored { columns, structure: Structure { storage, rows: order, columns: order, below, above }, transposed })
    }

    /// The columns in row-major order and of this type.
    fn dense_as(&self, dtype: DType) -> Result<Cow<'_, Tensor>> {
        if self.columns.dtype() == dtype && self.columns.is_row_major() {
            return Ok(Cow::Borrowed(&self.columns));
        }
        self.columns.row_major_as(dtype).map(Cow::Owned)
    }

    /// `dense` is a row-major form of the columns.
    fn over<'a>(&self, dense: &'a Tensor) -> Structured<'a> {
        Structured { device: dense.device(), elements: dense.view(), structure: self.structure }
    }

    fn multiply<T: Strips>(&self, meaning: Meaning, transposed: bool, x: &Tensor) -> Result<Vec<T>> {
        self.over(&*self.dense_as(T::DTYPE)?).multiply(meaning, transposed != self.transposed, &values(x)?)
    }
}
