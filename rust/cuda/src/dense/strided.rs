//! The operands of the fused kernels, in the form that `kernels/include/strided.cuh` reads.

use nd4j_core::{DType, Dims, Layout, Loops, View};
use smallvec::SmallVec;

use crate::launch::Kernel;

/// The fused kernels count in 32 bits, with room to step past the end. Larger arrays take the composed forms.
pub(super) const MOST_ELEMENTS: usize = 1 << 30;

/// A kernel for FLOAT and its twin for DOUBLE.
pub(super) struct Twins<P>(pub(super) [Kernel<P>; 2]);

impl<P> Twins<P> {
    pub(super) fn of(&self, dtype: DType) -> &Kernel<P> {
        &self.0[usize::from(dtype == DType::F64)]
    }
}

/// Whether the fused kernels take these views: stored, not empty, not too large, and all FLOAT or all DOUBLE.
pub(super) fn are_usable<'a>(dtype: DType, views: impl IntoIterator<Item = &'a View>) -> bool {
    let usable = |view: &View| {
        let near = view.span().is_some_and(|(low, high)| high.abs_diff(low) < MOST_ELEMENTS);
        view.dtype() == dtype && view.generator().is_none() && (1..MOST_ELEMENTS).contains(&view.len()) && near
    };
    matches!(dtype, DType::F32 | DType::F64) && views.into_iter().all(usable)
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Strided<const AXES: usize> {
    address: usize,
    strides: [i32; AXES],
}

impl<const AXES: usize> Strided<AXES> {
    pub(super) const ABSENT: Self = Strided { address: 0, strides: [0; AXES] };

    /// A view that [`are_usable`] accepts, with a stride for each of the kernel's axes.
    pub(super) fn new(view: &View, stride: impl Fn(usize) -> isize) -> Self {
        Strided { address: view.address().unwrap_or(0), strides: std::array::from_fn(|axis| stride(axis) as i32) }
    }
}

/// Loops over the `chosen` axes of `views[0]`, and over its other axes, each in its memory order.
///
/// Their operands are the views, and an absent one stays still. Returns `None` unless all broadcast to the first.
pub(super) fn split_loops(views: &[Option<&View>], chosen: impl Fn(usize) -> bool) -> Option<[Loops; 2]> {
    let (shape, still) = (views[0]?.shape(), Layout::row_major(&[]).ok()?);
    let layouts: SmallVec<[&Layout; 8]> = views.iter().map(|view| view.map_or(&still, View::layout)).collect();
    let over = |wanted: bool| {
        let mut axes: Dims = (0..shape.len()).rev().filter(|&axis| chosen(axis) == wanted).collect();
        Loops::sort_axes(shape, &layouts, &mut axes);
        Loops::over(shape, &layouts, &axes).ok()
    };
    Some([over(true)?, over(false)?])
}

/// An operand's stride in a loop that may not be there.
pub(super) fn stride_in(loops: &Loops, level: usize, operand: usize) -> isize {
    if level < loops.lengths().len() { loops.strides(level)[operand] } else { 0 }
}

/// Whether the first operand runs faster in the innermost of `loops` than in that of `others`.
pub(super) fn runs_faster(loops: &Loops, others: &Loops) -> bool {
    let step = |loops: &Loops| if loops.count() == 1 { usize::MAX } else { loops.strides(0)[0].unsigned_abs() };
    step(loops) <= step(others)
}
