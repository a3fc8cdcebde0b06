//! Cutting a product's output into tasks.

use super::blocked::Blocking;
use super::cost::{PACKING, reading_cycles};
use super::kernel::ROW_GROUP;
use super::{Product, TASK_CYCLES};
use crate::pool;
use crate::vector::Lanes;

/// The part of a task by which one thread ends later than another, since threads start late and caches differ.
const LATENESS: f64 = 0.25;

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

        let (left, right) =
            (reading_cycles::<T>(product.a.column_stride), reading_cycles::<T>(product.b.column_stride));
        let right = if blocking.packs_right { right.max(PACKING) } else { right };
        let arithmetic = cycles as f64 / (rows * columns) as f64 / product.b.rows as f64;
        let mut best = ((true, f64::INFINITY), Tasks { height: rows, width: columns });
        for count in [1, 2, 4].map(|turns| (turns * threads).min(cycles / TASK_CYCLES).max(1)) {
            for across in 1..=count.min(panels) {
                let even = rows.div_ceil(count / across);
                let height = even.next_multiple_of(if even > 16 * ROW_GROUP { ROW_GROUP } else { 2 });
                let width = panels.div_ceil(across) * blocking.width;
                let tasks = rows.div_ceil(height) * columns.div_ceil(width);
                let turns = tasks.div_ceil(threads) as f64;
                let (tall, wide) = (height as f64, width.min(columns) as f64);
                let passes = width.min(columns).div_ceil(blocking.columns) as f64;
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
