//! Householder QR, by recursion on faer's block reflections.
//!
//! faer's own QR drops a column whose remainder is under `16 · rows · ε` of its norm. In `f32` that is 2% at 10,000
//! rows, and Q × R would not give the matrix back.

use std::sync::OnceLock;

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_on_the_left_in_place_scratch as reflection_scratch,
    apply_block_householder_on_the_left_in_place_with_conj as reflect,
    apply_block_householder_transpose_on_the_left_in_place_with_conj as reflect_back, make_householder_in_place,
    upgrade_householder_factor,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::traits::RealField;
use faer::{Conj, MatMut, MatRef, Par};
use nd4j_core::Result;

use super::Threads;
use super::matrix::{Matrix, scratch};
use crate::Real;

pub(super) fn factorise<T: Real + RealField>(
    mut matrix: Matrix<T>,
    inner: usize,
    threads: Threads,
) -> Result<(Matrix<T>, Matrix<T>)> {
    let (rows, columns) = (matrix.rows(), matrix.columns());
    let steps = rows.min(columns);
    let block = recommended_block_size::<T>(rows, columns);
    let panels = (0..steps).step_by(block).map(|start| (start, block.min(steps - start)));
    let mut memory = scratch(reflection_scratch::<T>(rows, block, block))?;
    let stack = MemStack::new(&mut memory);

    let mut block_factors = Matrix::<T>::zeros(block, steps)?;
    for (start, width) in panels.clone() {
        let (mut panel, rest) = matrix.as_faer_mut().get_mut(start.., start..).split_at_col_mut(width);
        let mut factor = block_factors.as_faer_mut().submatrix_mut(0, start, width, width);
        factorise_panel(panel.rb_mut(), factor.rb_mut(), stack);
        reflect_columns(panel.rb(), factor.rb(), true, rest, threads)?;
    }

    let mut q = Matrix::identity(rows, inner)?;
    for (start, width) in panels.rev() {
        let panel = matrix.as_faer().submatrix(start, start, rows - start, width);
        let factor = block_factors.as_faer().submatrix(0, start, width, width);
        reflect_columns(panel, factor, false, q.as_faer_mut().get_mut(start.., start..), threads)?;
    }
    let mut r = Matrix::zeros(inner, columns)?;
    r.as_faer_mut().copy_from_triangular_upper(matrix.as_faer().get(..inner, ..));
    Ok((q, r))
}

/// Applies a panel's reflections to `columns`, in reverse if `back`.
fn reflect_columns<T: Real + RealField>(
    panel: MatRef<'_, T>,
    factor: MatRef<'_, T>,
    back: bool,
    columns: MatMut<'_, T>,
    threads: Threads,
) -> Result {
    if columns.ncols() == 0 {
        return Ok(());
    }
    let failure = OnceLock::new();
    threads.for_columns(columns, 2 * panel.nrows() * panel.ncols(), |_, block| {
        match scratch(reflection_scratch::<T>(panel.nrows(), panel.ncols(), block.ncols())) {
            Ok(mut memory) if back => {
                reflect_back(panel, factor, Conj::No, block, Par::Seq, MemStack::new(&mut memory))
            }
            Ok(mut memory) => reflect(panel, factor, Conj::No, block, Par::Seq, MemStack::new(&mut memory)),
            Err(error) => _ = failure.set(error),
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Leaves R in the panel's upper triangle, the reflections below it, and what joins them into a block in `factor`.
fn factorise_panel<T: Real + RealField>(mut panel: MatMut<'_, T>, mut factor: MatMut<'_, T>, stack: &mut MemStack) {
    let width = panel.ncols();
    if width == 1 {
        let (head, tail) = panel.col_mut(0).split_at_row_mut(1);
        factor[(0, 0)] = make_householder_in_place(head.get_mut(0), tail).tau;
        return;
    }
    let half = width / 2;
    let (mut left, mut right) = panel.rb_mut().split_at_col_mut(half);
    let (mut left_factor, _, _, right_factor) = factor.rb_mut().split_at_mut(half, half);
    factorise_panel(left.rb_mut(), left_factor.rb_mut(), stack);
    reflect_back(left.rb(), left_factor.rb(), Conj::No, right.rb_mut(), Par::Seq, stack);
    factorise_panel(right.get_mut(half.., ..), right_factor, stack);
    upgrade_householder_factor(factor, panel.rb(), width, 1, Par::Seq);
}
