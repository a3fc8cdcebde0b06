//! Counts the tasks that each kind of work would offer to 64 cores, on a machine with any number.

use std::cell::RefCell;

use nd4j_core::expr::{Compute, Recorder};
use nd4j_core::fast::{Convolution, NetworkPaths, Pooling, Softmax, SpatialPaths};
use nd4j_core::{DType, Device, Layout, Reduction, Result, View, WindowAxis};

use crate::{Cpu, arrays};

const CORES: usize = 64;

thread_local! {
    /// During a census, for the caller and each task that is running: the widths of the jobs that it has posted.
    static WIDTHS: RefCell<Vec<Vec<usize>>> = const { RefCell::new(Vec::new()) };
}

/// The thread count to plan for, if this thread is taking a census.
pub(super) fn threads() -> Option<usize> {
    WIDTHS.with_borrow(|widths| (!widths.is_empty()).then_some(CORES))
}

/// Runs a job on this thread. Its width is the number of tasks that could run at once, those of nested jobs included.
pub(super) fn run(count: usize, task: &dyn Fn(usize)) {
    let width = (0..count).map(|index| widths(|| task(index)).into_iter().max().unwrap_or(1)).sum();
    WIDTHS.with_borrow_mut(|widths| widths.last_mut().unwrap().push(width));
}

fn widths(work: impl FnOnce()) -> Vec<usize> {
    WIDTHS.with_borrow_mut(|widths| widths.push(Vec::new()));
    work();
    WIDTHS.with_borrow_mut(|widths| widths.pop().unwrap())
}

fn floats(shape: &[usize]) -> View {
    arrays::zeros(DType::F32, Layout::row_major(shape).unwrap()).unwrap()
}

/// The tasks in the widest job of `work`. They are printed as a row of the table in docs/performance.md.
fn tasks<T>(what: &str, work: impl FnOnce() -> Result<T>) -> usize {
    let widest = widths(|| drop(work().unwrap())).into_iter().max().unwrap_or(1);
    println!("| {what} | {widest} |");
    widest
}

fn assert_wide<T>(what: &str, work: impl FnOnce() -> Result<T>) {
    assert!(tasks(what, work) >= CORES, "{what} has too few tasks for {CORES} cores");
}

#[test]
fn streaming_work_has_a_task_for_each_of_64_cores() {
    let shape = [2048, 2048];
    let (x, y, recorder) = (floats(&shape), floats(&shape), Recorder::new(Compute::F32));
    let program = recorder.finish(&[recorder.input(0) + 1.0]);
    assert_wide("Scalar add, 2048 × 2048", || Cpu.map(&program, &[&x], &[&y]));
    assert_wide("Transposed copy", || Cpu.copy(&x.with_layout(x.permute(&[1, 0])?)?, &y));
    let sum = |kept: [usize; 2]| Cpu.reduce(Reduction::Sum, &program, &shape, &[&x], &[&floats(&kept)]);
    assert_wide("Sum of all", || sum([1, 1]));
    assert_wide("Sum over axis 1", || sum([2048, 1]));
    // One thread joins these tasks' totals, so each takes 128 rows at least.
    assert!(tasks("Sum over axis 0", || sum([1, 2048])) >= 2048 / 128);
    assert_wide("Softmax", || Cpu.softmax(Softmax::Probabilities, &x, 1, &y));
    assert_wide("Sort of each row", || Cpu.sort(&x, 1, false, Some(&y), None));
}

#[test]
fn products_have_a_task_for_each_of_64_cores() {
    for [rows, depth, columns] in [[384, 384, 384], [1, 4096, 4096], [16, 1 << 17, 16]] {
        let (a, b, output) = (floats(&[rows, depth]), floats(&[depth, columns]), floats(&[rows, columns]));
        assert_wide(&format!("Product, {rows} × {depth} × {columns}"), || Cpu.gemm(1.0, &a, &b, 0.0, &output));
    }
}

#[test]
fn windows_have_a_task_for_each_of_64_cores() {
    let axis = |size, stride| WindowAxis { size, stride, dilation: 1, padding: (size - 1) / 2 };
    for (batch, channels, side, size) in [(16, 32, 32, 3), (1, 256, 32, 1)] {
        let window = [axis(size, 1); 2];
        let how = Convolution { window: &window, groups: 1 };
        let [x, y] = [(); 2].map(|()| floats(&[batch, channels, side, side]));
        let w = floats(&[channels, channels, size, size]);
        let what = |pass| format!("{size} × {size} convolution of {:?}, {pass}", x.shape());
        assert_wide(&what("forward"), || Cpu.convolve(how, &x, &w, None, &y));
        assert_wide(&what("input gradient"), || Cpu.convolve_backward_input(how, &w, &y, &x));
        assert_wide(&what("weight gradient"), || Cpu.convolve_backward_weights(how, &x, &y, &w));
    }
    let (x, y) = (floats(&[32, 64, 56, 56]), floats(&[32, 64, 28, 28]));
    assert_wide("Max pooling of [32, 64, 56, 56]", || Cpu.pool(Pooling::Max, &[axis(2, 2); 2], &x, &y));
}
