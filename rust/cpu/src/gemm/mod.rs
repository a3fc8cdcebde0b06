//! Matrix products: checks the operands, picks the cheapest way to multiply them, and splits the work.
//!
//! The order in which each element is summed depends on shapes and strides alone, never on the threads.

mod blocked;
mod cost;
mod dot;
pub(crate) mod kernel;
mod matrix;
mod packed;
mod tasks;
#[cfg(test)]
mod tests;

use std::ops::Range;

use nd4j_core::operands::{check_product, leading_axes};
use nd4j_core::{DType, Layout, Loops, Result, View};

use self::blocked::Blocking;
pub(crate) use self::blocked::depth_block;
use self::cost::Method;
pub(crate) use self::cost::reading_cycles;
pub(crate) use self::matrix::{Matrix, blocks, even_size};
pub(crate) use self::packed::{Packed, rows_of};
use self::tasks::Tasks;
use crate::memory::Scratch;
use crate::pool;
use crate::vector::Lanes;

/// Cycles of work that are worth a task of their own.
pub(crate) const TASK_CYCLES: usize = 12_000;

/// An output of up to this many elements is too small to share out, so a long sum is cut into parts instead.
const SMALL_OUTPUT: usize = 64 * 64;

/// The least length of such a part, and the most parts.
const PART_DEPTH: usize = 2048;
const MOST_PARTS: usize = 64;

/// The sizes of operands that are copied for all tasks at once. A smaller one is better copied into each core's cache.
const SHARED_BYTES: Range<usize> = 512 << 10..64 << 20;

/// Rows of such a copy that go together: whole cache lines of a column-major source.
const COPIED_ROWS: usize = 16;

/// See [`nd4j_core::Device::gemm`].
pub(crate) fn gemm(alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
    check_product(a, b, output, [DType::F32, DType::F64])?;
    match output.dtype() {
        DType::F32 => batched::<f32>(alpha, a, b, beta, output),
        _ => batched::<f64>(alpha, a, b, beta, output),
    }
}

fn batched<T: Lanes>(alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result {
    let mut first = Product {
        alpha: T::from_f64(alpha),
        a: first_matrix(a, a.address()?),
        b: first_matrix(b, b.address()?),
        beta: T::from_f64(beta),
        output: first_matrix(output, output.output_address()?),
    };
    if a.rank() == 2 && b.rank() == 2 && output.rank() == 2 {
        // SAFETY: views lie inside their memory, and the shapes agree.
        return unsafe { first.run() };
    }
    let (batch, a_batch, b_batch) = (leading_axes(output)?, leading_axes(a)?, leading_axes(b)?);
    let mut loops = Loops::plan(batch.shape(), &[&batch, &a_batch, &b_batch])?;
    if output.is_empty() {
        return Ok(());
    }
    // Matrices that follow one another, and share their right operand, are one taller matrix.
    let rows = first.a.rows as isize;
    if let [output_stride, a_stride, 0] = *loops.strides(0)
        && (rows == 1 || (output_stride == rows * first.output.row_stride && a_stride == rows * first.a.row_stride))
    {
        let count = loops.remove(0).0;
        for (matrix, stride) in [(&mut first.output, output_stride), (&mut first.a, a_stride)] {
            (matrix.rows, matrix.row_stride) = (matrix.rows * count, stride / rows);
        }
    }
    pool::try_for_each_range(loops.count(), TASK_CYCLES / first.cheapest().2.max(1), |mut turns| {
        turns.try_for_each(|turn| {
            let offsets = loops.offsets(turn);
            let (output, a, b) =
                (first.output.shifted(offsets[0]), first.a.shifted(offsets[1]), first.b.shifted(offsets[2]));
            // SAFETY: views lie inside their memory, the shapes agree, and each turn has its own output matrix.
            unsafe { Product { a, b, output, ..first }.run() }
        })
    })
}

#[inline]
fn first_matrix<T: Lanes>(layout: &Layout, address: usize) -> Matrix<T> {
    let (row, column) = (layout.rank() - 2, layout.rank() - 1);
    let (shape, strides) = (layout.shape(), layout.strides());
    Matrix::new(address as *const T, [shape[row], shape[column]], [strides[row], strides[column]])
}

/// `output = alpha · a × b + beta · output`. The output is not read if `beta` is zero.
#[derive(Clone, Copy)]
pub(crate) struct Product<T> {
    pub(crate) alpha: T,
    pub(crate) a: Matrix<T>,
    pub(crate) b: Matrix<T>,
    pub(crate) beta: T,
    pub(crate) output: Matrix<T>,
}

impl<T: Lanes> Product<T> {
    /// Computes the product, on several threads if it is large.
    ///
    /// # Safety
    /// The shapes agree, `a` and `b` can be read, and the output can be written and is not used elsewhere.
    pub(crate) unsafe fn run(&self) -> Result {
        let (outputs, depth) = (self.output.rows * self.output.columns, self.b.rows);
        // SAFETY: the caller makes the same promise.
        unsafe {
            if outputs == 0 || depth == 0 {
                self.sum_parts(&[]);
                Ok(())
            } else if outputs <= SMALL_OUTPUT && depth >= 2 * PART_DEPTH {
                self.in_parts()
            } else {
                self.whole()
            }
        }
    }

    /// Multiplies parts of the inner axis separately, which also keeps the rounding error of a long sum small.
    ///
    /// # Safety
    /// As for [`Product::run`].
    unsafe fn in_parts(&self) -> Result {
        let (rows, columns, depth) = (self.output.rows, self.output.columns, self.b.rows);
        let size = depth.div_ceil((depth / PART_DEPTH).min(MOST_PARTS));
        let count = depth.div_ceil(size);
        let mut sums = Scratch::<T>::new(count * rows * columns)?;
        let first = Matrix::row_major(sums.shared().offset(0), rows, columns);
        pool::try_for_each_range(count, TASK_CYCLES * count / self.cheapest().2.max(1), |mut parts| {
            parts.try_for_each(|part| {
                let inner = part * size..depth.min((part + 1) * size);
                let (a, b) = (self.a.part(0..rows, inner.clone()), self.b.part(inner, 0..columns));
                let output = first.shifted((part * rows * columns) as isize);
                // SAFETY: the caller vouches for `a` and `b`, and each part has its own matrix of sums.
                unsafe { Product { alpha: self.alpha, a, b, beta: T::ZERO, output }.whole() }
            })
        })?;
        // SAFETY: the caller vouches for the output.
        unsafe { self.sum_parts(&sums) };
        Ok(())
    }

    /// Stores the sum of the row-major matrices in `parts`, plus `beta` times the output.
    ///
    /// # Safety
    /// The output can be written, and is not used elsewhere.
    unsafe fn sum_parts(&self, parts: &[T]) {
        let Matrix { rows, columns, .. } = self.output;
        for index in 0..rows * columns {
            let sum = parts.iter().skip(index).step_by(rows * columns).fold(T::ZERO, |sum, &part| sum + part);
            let element = self.output.at(index / columns, index % columns);
            // SAFETY: the index is inside the output, for which the caller vouches.
            unsafe { *element = if self.beta == T::ZERO { sum } else { sum + self.beta * *element } };
        }
    }

    /// # Safety
    /// As for [`Product::run`].
    unsafe fn whole(&self) -> Result {
        let (product, method, cycles) = self.cheapest();
        // SAFETY: this is the caller's product or its transpose, and `cheapest` gives dots contiguous columns.
        unsafe { if method == Method::Dots { product.by_dots(cycles) } else { product.by_blocks(cycles) } }
    }

    /// # Safety
    /// As for [`Product::run`]. The columns of `b` are contiguous.
    unsafe fn by_dots(mut self, cycles: usize) -> Result {
        let Matrix { rows, columns, .. } = self.output;
        // SAFETY: the caller vouches for `a`, and the copy lives to the end of this function.
        let _left = (self.a.column_stride != 1).then(|| unsafe { self.give_left_contiguous_rows() }).transpose()?;
        let groups = columns.div_ceil(dot::COLUMNS);
        pool::for_each_range(groups, TASK_CYCLES * groups / cycles.max(1), |groups| {
            let columns = groups.start * dot::COLUMNS..columns.min(groups.end * dot::COLUMNS);
            // SAFETY: the rows of `a` are contiguous by now, and each task writes its own columns.
            unsafe { dot::multiply(&self.part(0..rows, columns)) };
        });
        Ok(())
    }

    /// # Safety
    /// As for [`Product::run`].
    unsafe fn by_blocks(mut self, cycles: usize) -> Result {
        let blocking = Blocking::of(&self);
        if cycles < 2 * TASK_CYCLES {
            // SAFETY: the caller makes the same promise.
            return unsafe { blocking.multiply(&self, None) };
        }
        let Matrix { rows, columns, .. } = self.output;
        let Tasks { height, width } = Tasks::of(&self, &blocking, cycles);
        // What several tasks would each transpose is transposed once for all.
        let shared = |matrix: &Matrix<T>, users: usize| {
            matrix.column_stride != 1
                && users > 2
                && SHARED_BYTES.contains(&(matrix.rows * matrix.columns * size_of::<T>()))
        };
        let (down, across) = (rows.div_ceil(height), columns.div_ceil(width));
        // SAFETY: the caller vouches for `a` and `b`, and the copy of `a` lives to the end of this function.
        let (_left, right) = unsafe {
            let left = shared(&self.a, across * width.div_ceil(blocking.columns))
                .then(|| self.give_left_contiguous_rows())
                .transpose()?;
            (left, shared(&self.b, down).then(|| Packed::new(&self.b)).transpose()?)
        };
        pool::try_for_each_task(down * across, |task| {
            let (row, column) = (task / across * height, task % across * width);
            let part = self.part(row..rows.min(row + height), column..columns.min(column + width));
            // SAFETY: each task writes its own part of the caller's output, which starts with a panel.
            unsafe { blocking.multiply(&part, right.as_ref().map(|right| right.skipping(column))) }
        })
    }

    /// Points `a` at a row-major copy, and returns its memory.
    ///
    /// # Safety
    /// `a` can be read, and is not used once the memory is dropped.
    unsafe fn give_left_contiguous_rows(&mut self) -> Result<Scratch<T>> {
        let Matrix { rows, columns, .. } = self.a;
        // An odd number of cache lines keeps neighbouring rows in different cache sets.
        let line = 64 / size_of::<T>();
        let stride = (columns.div_ceil(line) | 1) * line;
        let mut memory = Scratch::new(rows * stride)?;
        let copy = Matrix::new(memory.shared().offset(0), [rows, columns], [stride as isize, 1]);
        pool::for_each_range(rows.div_ceil(COPIED_ROWS), TASK_CYCLES * 2 / (COPIED_ROWS * columns), |groups| {
            for rows in blocks(groups.start * COPIED_ROWS..rows.min(groups.end * COPIED_ROWS), 4 * COPIED_ROWS) {
                // SAFETY: the caller vouches for `a`, and each task fills its own rows of the copy.
                unsafe { self.a.part(rows.clone(), 0..columns).copy_to(&copy.part(rows, 0..columns)) };
            }
        });
        self.a = copy;
        Ok(memory)
    }

    #[inline]
    fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Product<T> {
        let depth = self.b.rows;
        Product {
            a: self.a.part(rows.clone(), 0..depth),
            b: self.b.part(0..depth, columns.clone()),
            output: self.output.part(rows, columns),
            ..*self
        }
    }
}
