//! Level 2, but for `gemv`. `storage` is 0 for a full matrix, 1 for a packed triangle and 2 for a band.
//!
//! A packed triangle is a vector of its columns. A band has a row for each diagonal, the highest first, and each
//! element stays in its column. Vectors may have any rank.

use nd4j_host::Real;
use nd4j_host::linalg::{Meaning, Storage, Strips, Structure, Structured};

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
        let (mut first, mut second) = (Values::<T>::new(), Values::<T>::new());
        let x = &*first.read(x)?;
        match y.map(|y| second.read(y)).transpose()?.as_deref() {
            Some(y) => a.write(T::DTYPE, |a| a.update(alpha, &[[x, y], [y, x]])),
            None => a.write(T::DTYPE, |a| a.update(alpha, &[[x, x]])),
        }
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
        let mut room = Values::<T>::new();
        let product = room.zeros(x.len())?;
        a.multiply(meaning, transposed, x, product)?;
        x.write(product)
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
        let (mut room, mut wide_room) = (Values::<T>::new(), Values::<f64>::new());
        let (values, transposed) = (room.read(x)?, transposed != a.transposed);
        if T::DTYPE != DType::F64 && matches!(a.structure.storage, Storage::Band(_)) {
            // A band can be very long, and each rounding error is carried along all the rest of it.
            let wide = wide_room.zeros(values.len())?;
            convert(values, wide);
            a.read(T::DTYPE, |a| a.solve::<T, f64>(unit, transposed, wide))?;
            convert(wide, values);
        } else {
            a.read(T::DTYPE, |a| a.solve::<T, T>(unit, transposed, values))?;
        }
        x.write(values)
    }
    let a = call.float_input(0, "a")?;
    call.plan_given(|x| {
        let stored = Stored::triangle(call, a, vector(x, "x")?.len())?;
        in_precision!(a.dtype().promote(x.dtype()), run(&stored, call.bool_or(2, false), call.bool_or(1, false), x))
    })
}

/// Plans `y = alpha · a × x + beta · y`, where `matrix` makes `a` from the two vectors.
fn plan_product<'a>(
    call: &Call,
    meaning: Meaning,
    transposed: bool,
    matrix: impl FnOnce(&Tensor, &Tensor) -> Result<Stored<'a>>,
) -> Result<Planned> {
    fn run<T: Strips>(a: &Stored, how: (Meaning, bool), x: &Tensor, [alpha, beta]: [f64; 2], y: &Tensor) -> Result {
        let mut room = Values::<T>::new();
        let sums = room.zeros(y.len())?;
        a.multiply(how.0, how.1, x, sums)?;
        if beta == 0.0 {
            sums.iter_mut().for_each(|sum| *sum = T::nearest(alpha * (*sum).into()));
        } else {
            for (sum, old) in sums.iter_mut().zip(Values::<T>::new().read(y)?) {
                *sum = T::nearest(alpha * (*sum).into() + beta * (*old).into());
            }
        }
        y.write(sums)
    }
    let x = vector(call.float_input(1, "x")?, "x")?;
    let factors = [call.real(0, "alpha")?, call.real(1, "beta")?];
    call.plan_given(|y| {
        let a = matrix(x, vector(y, "y")?)?;
        let dtype = a.matrix.dtype().promote(x.dtype()).promote(y.dtype());
        in_precision!(dtype, run(&a, (meaning, transposed), x, factors, y))
    })
}

fn vector<'a>(x: &'a Tensor, name: &str) -> Result<&'a Tensor> {
    let axes = x.shape().iter().filter(|&&length| length != 1).count();
    ensure!(axes <= 1, "{name} must be a vector, but has shape {:?}", x.shape());
    Ok(x)
}

/// Room for a vector's elements on the host. A short one takes no allocation, which would cost as much as the routine.
struct Values<T> {
    short: [T; 32],
    long: Vec<T>,
}

impl<T: Real> Values<T> {
    #[inline]
    fn new() -> Self {
        Values { short: [T::nearest(0.0); 32], long: Vec::new() }
    }

    /// The room for this many elements. They are zero at first.
    #[inline]
    fn zeros(&mut self, length: usize) -> Result<&mut [T]> {
        if length <= self.short.len() {
            return Ok(&mut self.short[..length]);
        }
        self.long = nd4j_core::host::zeroed(length)?;
        Ok(&mut self.long)
    }

    #[inline]
    fn read(&mut self, x: &Tensor) -> Result<&mut [T]> {
        let values = self.zeros(x.len())?;
        x.read(values)?;
        Ok(values)
    }
}

fn convert<From: Real, To: Real>(values: &[From], converted: &mut [To]) {
    for (converted, &value) in converted.iter_mut().zip(values) {
        *converted = To::nearest(value.into());
    }
}

/// A matrix, or its transpose, as the host routines take it. Making a view would cost as much as a small routine.
struct Stored<'a> {
    matrix: &'a Tensor,
    /// Whether the storage is the matrix in F order, and not in C order.
    by_columns: bool,
    structure: Structure,
    transposed: bool,
}

impl<'a> Stored<'a> {
    fn band(band: &'a Tensor, [rows, columns]: [usize; 2], below: usize, above: usize) -> Result<Self> {
        let ([stored_rows, stored_columns], diagonals) = (band.dims("band")?, below.saturating_add(above + 1));
        ensure!(
            stored_rows >= diagonals && stored_columns >= columns,
            "band must have {diagonals} rows and {columns} columns, but has shape {:?}",
            band.shape()
        );
        // Spare rows stay if that saves a copy.
        let storage = Storage::Band(if band.is_column_major() { stored_rows } else { diagonals });
        let structure = Structure { storage, rows, columns, below, above };
        Ok(Stored { matrix: band, by_columns: true, structure, transposed: false })
    }

    /// The triangle of a matrix of this order that the call's `storage` and `upper` name.
    fn triangle(call: &Call, a: &'a Tensor, order: usize) -> Result<Self> {
        let upper = call.bool_or(0, false);
        let sides = |upper: bool, width: usize| if upper { (0, width) } else { (width, 0) };
        let (storage, by_columns, transposed) = match call.int(0, "storage")? {
            0 => {
                let transposed = a.expect_shape("a", &[order, order])?.is_row_major();
                (Storage::Full, !transposed, transposed)
            }
            1 => {
                let length = nd4j_core::element_count(&[order, order + 1])? / 2;
                ensure!(a.len() == length, "packed must have {length} elements, but has shape {:?}", a.shape());
                (Storage::Packed, false, false)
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
        let structure = Structure { storage, rows: order, columns: order, below, above };
        Ok(Stored { matrix: a, by_columns, structure, transposed })
    }

    /// Gives `work` the storage in this type: where it lies if it can, else a copy.
    #[inline]
    fn read(&self, dtype: DType, work: impl FnOnce(Structured) -> Result) -> Result {
        if self.is_dense_in(dtype) {
            return work(self.over(self.matrix));
        }
        work(self.over(&self.storage()?.row_major_as(dtype)?))
    }

    /// As [`Stored::read`], for work that changes the elements.
    #[inline]
    fn write(&self, dtype: DType, work: impl FnOnce(Structured) -> Result) -> Result {
        if self.is_dense_in(dtype) {
            return work(self.over(self.matrix));
        }
        let storage = self.storage()?;
        let dense = storage.row_major_as(dtype)?;
        work(self.over(&dense))?;
        storage.assign(&dense)
    }

    #[inline]
    fn is_dense_in(&self, dtype: DType) -> bool {
        let is_dense = if self.by_columns { self.matrix.is_column_major() } else { self.matrix.is_row_major() };
        is_dense && self.matrix.dtype() == dtype
    }

    /// A view whose row-major order is that of the storage.
    fn storage(&self) -> Result<Tensor> {
        let columns = self.matrix.transpose_if(self.by_columns)?;
        match self.structure.storage {
            Storage::Band(rows) => columns.narrow(0, 0, self.structure.columns)?.narrow(1, 0, rows),
            Storage::Full | Storage::Packed => Ok(columns),
        }
    }

    fn over<'b>(&self, dense: &'b Tensor) -> Structured<'b> {
        Structured { device: dense.device(), elements: dense.view(), structure: self.structure }
    }

    /// Stores the product with `x` in `y`, which holds zeros.
    fn multiply<T: Strips>(&self, meaning: Meaning, transposed: bool, x: &Tensor, y: &mut [T]) -> Result {
        let mut room = Values::new();
        let x = room.read(x)?;
        self.read(T::DTYPE, |a| a.multiply(meaning, transposed != self.transposed, x, y))
    }
}
