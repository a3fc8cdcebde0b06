//! cuBLAS's matrix products. Its matrices are column-major.

use super::stream::Stream;
use crate::memory::Target;
use crate::prelude::*;

#[derive(Clone, Default)]
struct Blas {
    stream: u64,
}

impl Descriptor for Blas {
    const NAME: &str = "a cuBLAS handle";
}

choices!(
    enum Orientation {
        Plain = 0,
        Transposed = 1,
        /// For reals, this is the transpose.
        Conjugated = 2,
    }
);

/// The matrix that has `rows` and `columns` once it is oriented.
fn matrix(pointer: &Target, dtype: DType, how: Orientation, shape: [usize; 2], leading: usize) -> Result<Tensor> {
    let transposed = how != Orientation::Plain;
    let stored = if transposed { [shape[1], shape[0]] } else { shape };
    ensure!(
        leading >= stored[0],
        "the leading dimension of {} is {leading}, but it has {} rows",
        pointer.name,
        stored[0]
    );
    pointer.tensor(dtype, Layout::new(&stored, &[1, leading as isize], 0)?)?.transpose_if(transposed)
}

/// A vector as a column. A negative increment starts from the end.
fn column(pointer: &Target, dtype: DType, length: usize, increment: i32) -> Result<Tensor> {
    ensure!(increment != 0, "the increment of {} is 0", pointer.name);
    let column = pointer.tensor(dtype, Layout::new(&[length, 1], &[increment.unsigned_abs() as isize, 1], 0)?)?;
    if increment < 0 { column.flip(0) } else { Ok(column) }
}

arguments!(
    struct Gemv<'a> {
        _handle: Blas,
        orientation: Orientation,
        m: usize,
        n: usize,
        alpha: Scale<'a>,
        a: Source<'a>,
        lda: usize,
        x: Source<'a>,
        incx: i32,
        beta: Scale<'a>,
        y: Destination<'a>,
        incy: i32,
    }

    struct Gemm<'a> {
        _handle: Blas,
        a_orientation: Orientation,
        b_orientation: Orientation,
        m: usize,
        n: usize,
        k: usize,
        alpha: Scale<'a>,
        a: Source<'a>,
        lda: usize,
        b: Source<'a>,
        ldb: usize,
        beta: Scale<'a>,
        c: Destination<'a>,
        ldc: usize,
    }
);

impl Gemv<'_> {
    fn run(&self, dtype: DType) -> Result {
        let a = matrix(&self.a, dtype, Orientation::Plain, [self.m, self.n], self.lda)?;
        let a = a.transpose_if(self.orientation != Orientation::Plain)?;
        let (x, y) =
            (column(&self.x, dtype, a.shape()[1], self.incx)?, column(&self.y, dtype, a.shape()[0], self.incy)?);
        gemm(self.alpha.for_type(dtype)?, &a, &x, self.beta.for_type(dtype)?, &y)
    }
}

impl Gemm<'_> {
    fn run(&self, dtype: DType) -> Result {
        let a = matrix(&self.a, dtype, self.a_orientation, [self.m, self.k], self.lda)?;
        let b = matrix(&self.b, dtype, self.b_orientation, [self.k, self.n], self.ldb)?;
        let c = matrix(&self.c, dtype, Orientation::Plain, [self.m, self.n], self.ldc)?;
        gemm(self.alpha.for_type(dtype)?, &a, &b, self.beta.for_type(dtype)?, &c)
    }
}

calls!(
    fn cublasCreate(handle: New<Blas>) -> Result {
        handle.create_with(Blas::default())
    }

    fn cublasDestroy(handle: Slot<Blas>) -> Result {
        handle.destroy()
    }

    fn cublasSetStream(handle: Slot<Blas>, stream: Slot<Stream>) -> Result {
        stream.optional()?;
        handle.set(Blas { stream: stream.handle() })
    }

    fn cublasGetStream(handle: Blas, stream: Out) -> Result {
        stream.set(handle.stream)
    }

    fn cublasSgemv(product: Gemv) -> Result {
        product.run(DType::F32)
    }

    fn cublasDgemv(product: Gemv) -> Result {
        product.run(DType::F64)
    }

    fn cublasSgemm(product: Gemm) -> Result {
        product.run(DType::F32)
    }

    fn cublasDgemm(product: Gemm) -> Result {
        product.run(DType::F64)
    }
);
