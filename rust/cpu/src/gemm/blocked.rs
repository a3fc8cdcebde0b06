//! A product cut into blocks that fit the caches, on one thread.

use std::mem::MaybeUninit;

use nd4j_core::Result;

use super::Product;
use super::kernel::{self, Addend, MOST_DEPTH, Panel, ROW_GROUP, Registers, Starts, Target};
use super::matrix::{Matrix, blocks, even_size};
use super::packed::{Panels, rows_of};
use crate::memory::Scratch;
use crate::vector::Lanes;

/// Bytes of the right operand that stay in the second-level cache while the rows pass.
const RIGHT_BLOCK: usize = 384 << 10;

/// Rows of the left operand that stay in cache while the panels pass.
const LEFT_ROWS: usize = 2 * ROW_GROUP;

/// Rows of an output that is staged because its own rows are not contiguous.
const STAGED_ROWS: usize = 8 * ROW_GROUP;

/// Up to this many rows use each element of the right operand too seldom to repay packing it.
const FEW_ROWS: usize = 8;

/// Rows of an unpacked right operand that are read side by side: as many streams as a prefetcher follows.
const STREAMS: usize = 16;

/// A right operand that spans no more bytes than this stays in the first-level cache as it lies.
const CACHED_IN_PLACE: usize = 32 << 10;

/// Rows that start on cache lines, and no further apart than this, are read as fast in place as from a panel.
const COMPACT_ROW: usize = 1024;

/// Working memory for small products, which an allocation would slow down.
#[repr(align(64))]
struct StackMemory(MaybeUninit<[u8; 16 << 10]>);

/// The length of the parts in which a sum of `depth` terms is taken, so that a panel's part stays in cache.
pub(crate) fn depth_block<T>(depth: usize) -> usize {
    even_size(depth, MOST_DEPTH * size_of::<f32>() / size_of::<T>(), 1)
}

/// How a product is cut. It is chosen for the whole product, so the order of each sum does not depend on the tasks.
#[derive(Clone, Copy)]
pub(super) struct Blocking {
    /// Columns in a panel.
    pub(super) width: usize,
    /// Columns in a block.
    pub(super) columns: usize,
    depth: usize,
    lanes: usize,
    pub(super) packs_right: bool,
}

impl Blocking {
    pub(super) fn of<T: Lanes>(product: &Product<T>) -> Blocking {
        let Product { a, b, .. } = product;
        let registers = Registers::of::<T>();
        let width = registers.panel_width(b.columns);
        let cached = b.rows * b.row_stride.unsigned_abs() * size_of::<T>() <= CACHED_IN_PLACE;
        let spacing = b.row_stride.unsigned_abs() * size_of::<T>();
        let compact = spacing <= COMPACT_ROW && (b.at(0, 0) as usize | spacing).is_multiple_of(64);
        let packs_right = b.column_stride != 1 || (a.rows > FEW_ROWS && !cached && !compact);
        let streamed = b.column_stride == 1 && a.rows <= FEW_ROWS && !cached && b.columns > width;
        let depth = if streamed { STREAMS } else { depth_block::<T>(b.rows) };
        let columns = if b.columns * depth * size_of::<T>() <= RIGHT_BLOCK {
            b.columns
        } else {
            even_size(b.columns, RIGHT_BLOCK / size_of::<T>() / depth, width)
        };
        Blocking { width, columns, depth, lanes: registers.lanes, packs_right }
    }

    /// Computes `product`, which is the one that this blocking was chosen for, or some of its rows and panels.
    ///
    /// # Safety
    /// As for [`Product::run`]. `packed`, if given, starts with the product's right operand, in this blocking's width.
    pub(super) unsafe fn multiply<T: Lanes>(&self, product: &Product<T>, packed: Option<Panels<T>>) -> Result {
        let Product { a, output, .. } = product;
        let columns = self.columns.min(output.columns);
        let staged = output.column_stride != 1;
        let rows = if staged { even_size(output.rows, STAGED_ROWS, 1) } else { output.rows };
        let packed_here = if self.packs_right && packed.is_none() { columns } else { 1 };
        let right_length = Panels::<T>::length(self.depth, packed_here, self.width);
        let staged_length = if staged { rows * columns } else { 0 };
        let left_length = if a.column_stride == 1 { 0 } else { rows.min(LEFT_ROWS) * self.depth };
        let length = right_length + staged_length + left_length;

        let mut stack = StackMemory(MaybeUninit::uninit());
        let mut heap =
            (length * size_of::<T>() > size_of::<StackMemory>()).then(|| Scratch::new(length)).transpose()?;
        let right: *mut T = heap.as_mut().map_or(stack.0.as_mut_ptr().cast(), |heap| heap.shared().offset(0));
        let (stage, left) = (right.wrapping_add(right_length), right.wrapping_add(right_length + staged_length));

        for columns in blocks(0..output.columns, columns) {
            let packed = packed.map(|packed| packed.skipping(columns.start));
            for rows in blocks(0..output.rows, rows) {
                let part = product.part(rows, columns.clone());
                let stage = Matrix::row_major(stage, part.output.rows, part.output.columns);
                // SAFETY: the part is the caller's, and the working memory was measured for a block of this size.
                unsafe {
                    if !staged {
                        self.block(&part, packed, left, right);
                        continue;
                    }
                    if part.beta != T::ZERO {
                        part.output.copy_to(&stage);
                    }
                    self.block(&Product { output: stage, ..part }, packed, left, right);
                    stage.copy_to(&part.output);
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for [`Product::run`]. The output has contiguous rows, and the memory is what `multiply` measures.
    unsafe fn block<T: Lanes>(
        &self,
        product: &Product<T>,
        ready: Option<Panels<T>>,
        left_memory: *mut T,
        right_memory: *mut T,
    ) {
        let Product { alpha, a, b, beta, output } = *product;
        // The kernel reads whole vectors, so a panel with a ragged edge is packed even when the others are not.
        let in_place = match (self.packs_right || ready.is_some(), b.columns & (self.lanes - 1)) {
            (true, _) => 0,
            (false, 0) => b.columns,
            (false, _) => b.columns / self.width * self.width,
        };
        let mut addend = if beta == T::ZERO { Addend::Nothing } else { Addend::Output(beta) };
        for depth in blocks(0..b.rows, self.depth) {
            let (packed, first_row) = ready.map(|ready| (ready, depth.start)).unwrap_or_else(|| {
                let packed = Panels::at(right_memory, depth.len(), b.columns - in_place, self.width);
                // SAFETY: the panels have room for these columns, and belong to this call.
                unsafe { packed.fill(0, 0, &b.part(depth.clone(), in_place..b.columns)) };
                (packed, 0)
            });
            for rows in blocks(0..a.rows, LEFT_ROWS) {
                let mut left = a.part(rows.clone(), depth.clone());
                if left.column_stride != 1 {
                    let copy = Matrix::row_major(left_memory, left.rows, left.columns);
                    // SAFETY: there is room for `LEFT_ROWS` rows of this depth whenever `a` is strided.
                    unsafe { left.copy_to(&copy) };
                    left = copy;
                }
                let left = rows_of(&left);
                let target =
                    Target { first: output.at(rows.start, 0), starts: Starts::Every(output.row_stride), alpha, addend };
                for columns in blocks(0..in_place, self.width) {
                    let panel =
                        Panel { first: b.at(depth.start, columns.start), stride: b.row_stride, columns: columns.len() };
                    // SAFETY: these columns of `b` are whole vectors, and the rest is inside the caller's matrices.
                    unsafe { kernel::multiply(&left, &panel, &target.skipping(columns.start)) };
                }
                // SAFETY: the panels are filled, and the rest is inside the caller's matrices.
                unsafe { packed.multiply(&left, first_row, 0..b.columns - in_place, &target.skipping(in_place)) };
            }
            addend = Addend::Output(T::ONE);
        }
    }
}
