//! The temporary arrays that kernels make for themselves, and their parts.

use std::ops::Range;

use nd4j_core::{DType, Device, Layout, Result, View};

use crate::gemm::Matrix;
use crate::vector::Lanes;
use crate::{Cpu, memory, simd};

/// An array with unspecified contents. `layout` is dense.
pub(crate) fn allocate(dtype: DType, layout: Layout) -> Result<View> {
    View::allocate(crate::device(), dtype, layout)
}

/// An array of zeros. `layout` is dense.
pub(crate) fn zeros(dtype: DType, layout: Layout) -> Result<View> {
    let view = allocate(dtype, layout)?;
    // SAFETY: the memory is new, dense, and this long.
    unsafe { memory::zero(view.address()?, view.len() * dtype.size()) };
    Ok(view)
}

/// A copy of `view` in `layout`, which has its shape.
pub(crate) fn copied(view: &View, layout: Layout) -> Result<View> {
    let copy = allocate(view.dtype(), layout)?;
    Cpu.copy(view, &copy)?;
    Ok(copy)
}

/// The part of `view` whose indices along `axis` are in `range`.
pub(crate) fn narrow(view: &View, axis: usize, range: Range<usize>) -> Result<View> {
    view.with_layout(view.slice(axis, range.start, range.len(), 1)?)
}

/// The elements in row-major order under another shape: a view if possible, else a copy.
pub(crate) fn reshaped(view: &View, shape: &[usize]) -> Result<View> {
    match view.reshape(shape)? {
        Some(layout) => view.with_layout(layout),
        None => copied(view, Layout::row_major(view.shape())?)?.with_layout(Layout::row_major(shape)?),
    }
}

/// The matrix of two axes of `view`, at index zero of the others.
pub(crate) fn matrix<T: Lanes>(view: &View, rows: usize, columns: usize) -> Result<Matrix<T>> {
    let (shape, strides) = (view.shape(), view.strides());
    Ok(Matrix::new(view.address()? as *const T, [shape[rows], shape[columns]], [strides[rows], strides[columns]]))
}

/// Adds `terms` to `totals`.
///
/// # Safety
/// Both have `length` elements and lie apart, and nothing else uses `totals`.
pub(crate) unsafe fn add<T: Lanes>(totals: *mut T, terms: *const T, length: usize) {
    // SAFETY: the caller makes the same promise.
    let (totals, terms) =
        unsafe { (std::slice::from_raw_parts_mut(totals, length), std::slice::from_raw_parts(terms, length)) };
    simd::vectorised(
        #[inline(always)]
        || totals.iter_mut().zip(terms).for_each(|(total, &term)| *total = *total + term),
    );
}
