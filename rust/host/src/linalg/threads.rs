//! Sharing work among the host's threads. It is cut by shape alone, so their number changes no result.

use std::sync::Mutex;

use faer::MatMut;
use nd4j_core::Device;

/// The multiplications in matrix products that are worth a task.
pub(super) const TASK_WORK: usize = 1 << 18;

/// The threads that may take part in a factorisation.
#[derive(Clone, Copy)]
pub struct Threads(Option<&'static dyn Device>);

impl Threads {
    /// The caller alone.
    pub const ONE: Threads = Threads(None);

    /// Those that `device` has on the host.
    pub fn of(device: &'static dyn Device) -> Threads {
        Threads(Some(device))
    }

    /// Applies `function` to each item, which takes about as long as `work` multiplications in a matrix product.
    pub fn map<Item: Send, Output: Send>(
        self,
        items: Vec<Item>,
        work: usize,
        function: impl Fn(Item) -> Output + Sync,
    ) -> Vec<Output> {
        let in_task = TASK_WORK.div_ceil(work.max(1));
        let Some(device) = self.0.filter(|_| items.len() >= 2 * in_task) else {
            return items.into_iter().map(function).collect();
        };
        let (tasks, mut items) = (items.len().div_ceil(in_task), items.into_iter());
        let groups: Vec<Mutex<(Vec<Item>, Vec<Output>)>> =
            (0..tasks).map(|_| Mutex::new((items.by_ref().take(in_task).collect(), Vec::new()))).collect();
        device.for_each_host_task(tasks, &|task| {
            let (items, outputs) = &mut *groups[task].lock().expect("only this task takes the lock");
            outputs.extend(items.drain(..).map(&function));
        });
        groups.into_iter().flat_map(|group| group.into_inner().expect("a task's panic has been passed on").1).collect()
    }

    /// Cuts `matrix` into blocks of columns, and gives `function` each one's first column number and its elements.
    /// Each column takes `work` multiplications.
    pub(super) fn for_columns<T: Send>(
        self,
        matrix: MatMut<'_, T>,
        work: usize,
        function: impl Fn(usize, MatMut<'_, T>) + Sync,
    ) {
        // Each block packs the other operand of its product again, so wide matrices get wider blocks too.
        let columns = matrix.ncols();
        let count = 1 << (columns / 8).isqrt().min(columns.saturating_mul(work) / TASK_WORK).max(1).ilog2();
        if count == 1 {
            return function(0, matrix);
        }
        let width = columns.div_ceil(count).next_multiple_of(4);
        let (mut blocks, mut rest) = (Vec::new(), matrix);
        while rest.ncols() > 0 {
            let (first, taken) = (columns - rest.ncols(), width.min(rest.ncols()));
            let (block, others) = rest.split_at_col_mut(taken);
            blocks.push((first, block));
            rest = others;
        }
        self.map(blocks, TASK_WORK, |(first, block)| function(first, block));
    }
}
