//! Cutting a product's output into tasks.

use super::blocked::Blocking;
use super::kernel::ROW_GROUP;
use super::{Product, TASK_CYCLES};
use crate::pool;
use crate::vector::Lanes;

/// Cycles for each element of an operand that a task reads as it lies, that it packs, and that it must transpose.
const READING: f32 = 0.08;
const PACKING: f32 = 0.5;
const TRANSPOSING: f32 = 0.6;

/// The part of a task by which one thread ends later than another, since threads start late and caches differ.
const LATENESS: f32 = 0.25;

/// The rows and columns of the output in each task.
#[derive(Clone, Copy)]
pub(super) struct Tasks {
    pub(super) height: usize,
    pub(super) width: usize,
}

impl Tasks {
    /// The cut that ends soonest, of those with a task for each thread if there are any. More tasks even the threads
    /// out, but each reads its own rows and columns.
    pub(super) fn of<T: Lanes>(product: &Product<T>, blocking: &Blocking, cycles: usize) -> Tasks {
        let (rows, columns, threads) = (product.output.rows, product.output.columns, pool::threads());
        let panels = columns.div_ceil(blocking.width);
        let each = |stride: isize| if stride == 1 { READING } else { TRANSPOSING * size_of::<T>() as f32 / 4.0 };
        let (left, right) = (each(product.a.column_stride), each(product.b.column_stride));
        let right = if blocking.packs_right { right.max(PACKING) } else { right };
        let arithmetic = cycles as f32 / (rows * columns) as f32 / product.b.rows as f32;
        let mut best = ((true, f32::INFINITY), Tasks { height: rows, width: columns });
        for count in [1, 2, 4].map(|turns| (turns * threads).min(cycles / TASK_CYCLES).max(1)) {
            for across in 1..=count.min(panels) {
                let even = rows.div_ceil(count / across);
                let height = even.next_multiple_of(if even > 16 * ROW_GROUP { ROW_GROUP } else { 2 });
                let width = panels.div_ceil(across) * blocking.width;
                let tasks = rows.div_ceil(height) * columns.div_ceil(width);
                let turns = tasks.div_ceil(threads) as f32;
                let (tall, wide) = (height as f32, width.min(columns) as f32);
                let passes = width.min(columns).div_ceil(blocking.columns) as f32;
                let time = (turns + LATENESS) * (tall * wide * arithmetic + tall * left * passes + wide * right);
                let rank = (tasks < threads, time);
                if rank < best.0 {
                    best = (rank, Tasks { height, width });
                }
            }
        }
        best.1
    }
}
