//! Convolution as a product with a row for each output channel, and a column for each window.
//!
//! The weights are read in place, and a channels-first output is written in place, while each panel of windows is
//! copied. That wins where [`super::forward`] would transpose many weights for few windows, or leave lanes empty.

use std::ops::Range;

use nd4j_core::{Result, View};
use pulp::{Simd, WithSimd};

use super::batch::{Chunks, share_within};
use super::layouts;
use crate::gemm::kernel::{self, Addend, Left, Panel, ROW_GROUP, Registers, Starts, Target};
use crate::gemm::{blocks, even_size};
use crate::memory::Scratch;
use crate::pool::{self, Shared};
use crate::vector::Lanes;
use crate::{arrays, simd};

/// The most bytes of windows that are copied at a time.
const PANEL_BYTES: usize = 128 << 10;

/// What it takes to copy a run, counting that two threads may each do it.
const RUN_CYCLES: f64 = 5.0;

/// Output channels that repay a task's own copy of its windows.
const LEAST_TASK_CHANNELS: usize = 2 * ROW_GROUP;

/// Windows that lie side by side, and fall into one vector of a panel.
#[derive(Clone, Copy)]
struct Run {
    column: usize,
    start: isize,
    length: usize,
}

/// Some positions of an image, which make one panel.
struct Span {
    positions: Range<usize>,
    runs: Vec<Run>,
}

/// How the positions of an image are cut into panels.
pub(super) struct Spans {
    spans: Vec<Span>,
    width: usize,
}

impl Spans {
    /// `starts` gives the offset of each window of an image.
    pub(super) fn of<T: Lanes>(starts: &[isize]) -> Spans {
        let registers = Registers::of::<T>();
        let width = registers.panel_width(starts.len());
        let span = |positions: Range<usize>| {
            let mut runs: Vec<Run> = Vec::new();
            for (column, &start) in starts[positions.clone()].iter().enumerate() {
                match runs.last_mut() {
                    Some(run) if column & (registers.lanes - 1) != 0 && start == run.start + run.length as isize => {
                        run.length += 1;
                    }
                    _ => runs.push(Run { column, start, length: 1 }),
                }
            }
            Span { positions, runs }
        };
        Spans { spans: blocks(0..starts.len(), width).map(span).collect(), width }
    }

    /// The cycles that an image takes, with sums of `depth` terms.
    pub(super) fn cycles<T: Lanes>(&self, channels: usize, depth: usize) -> f64 {
        let span_cycles = |span: &Span| {
            let vectors = Registers::of::<T>().vectors(span.positions.len()) as f64;
            // A narrow panel waits for the weights, which pass once for each.
            let each_step = channels as f64 * (0.5 * vectors).max(0.6) + RUN_CYCLES * span.runs.len() as f64;
            depth as f64 * each_step + channels as f64 * vectors
        };
        self.spans.iter().map(span_cycles).sum()
    }
}

/// A convolution that is ready to take chunks.
pub(super) struct Columns<T> {
    spans: Spans,
    weights: Shared<T>,
    channel_stride: isize,
    /// For each term of a sum, its offset in an output channel's weights and in a window.
    weight_steps: Vec<isize>,
    window_steps: Vec<isize>,
    image_stride: isize,
}

impl<T: Lanes> Columns<T> {
    /// The sums run over the axes `summed` of the weights, which must outlive the result.
    pub(super) fn new(spans: Spans, chunks: &Chunks, weights: &View, summed: &[usize]) -> Result<Columns<T>> {
        Ok(Columns {
            spans,
            weights: Shared::at(weights.address()?),
            channel_stride: weights.strides()[0],
            weight_steps: layouts::offsets(weights, summed.iter().copied()),
            window_steps: layouts::offsets(&chunks.windows, summed.iter().copied()),
            image_stride: chunks.windows.strides()[0],
        })
    }

    /// Convolves the chunk that is loaded at `images` into `output`, `[images, channels, contiguous positions]`.
    /// `bias` is the address of a contiguous vector.
    pub(super) fn chunk(&self, images: usize, bias: Option<usize>, output: &View, chunks: usize) -> Result {
        let (Spans { spans, width }, channels) = (&self.spans, output.shape()[1]);
        let depth = even_size(self.window_steps.len(), PANEL_BYTES / size_of::<T>() / width, 1);
        let panels = output.shape()[0] * spans.len();
        // Each band of channels copies the windows again, so there are bands only if panels cannot even the threads out.
        let wanted = if chunks * panels < 4 * pool::threads() { pool::threads() } else { 1 };
        let height = channels.div_ceil(wanted.min(channels / LEAST_TASK_CHANNELS).max(1)).next_multiple_of(8);
        let bands = channels.div_ceil(height);
        let cycles = height.min(channels) * self.window_steps.len() * Registers::of::<T>().vectors(*width) / 2;
        let first_image = arrays::matrix::<T>(output, 1, 2)?;
        share_within(chunks, bands * panels, cycles, |tasks| {
            // A run is stored as a whole vector, which may pass the last row.
            let mut memory = Scratch::<T>::new((depth + 1) * width)?;
            let copy = memory.shared().offset(0);
            for task in tasks {
                let (row, panel) = (task / panels * height, task % panels);
                let (image, span) = ((panel / spans.len()) as isize, &spans[panel % spans.len()]);
                let windows = (images as *const T).wrapping_offset(image * self.image_stride);
                let mut target = Target {
                    first: first_image.shifted(image * output.strides()[0]).at(row, span.positions.start),
                    starts: Starts::Every(first_image.row_stride),
                    alpha: T::ONE,
                    addend: bias.map_or(Addend::Nothing, |bias| Addend::EachRow((bias as *const T).wrapping_add(row))),
                };
                for terms in blocks(0..self.window_steps.len(), depth) {
                    let steps = &self.window_steps[terms.clone()];
                    simd::arch().dispatch(CopyWindows { windows, steps, runs: &span.runs, copy, width: *width });
                    let left = Left {
                        first: self.weights.offset(row as isize * self.channel_stride),
                        rows: height.min(channels - row),
                        starts: Starts::Every(self.channel_stride),
                        steps: &self.weight_steps[terms],
                    };
                    let panel = Panel { first: copy, stride: *width as isize, columns: span.positions.len() };
                    // SAFETY: the table holds offsets in the live weights, the panel was just filled, and each task
                    // has its own channels and positions of the output.
                    unsafe { kernel::multiply(&left, &panel, &target) };
                    target = target.accumulating();
                }
            }
            Ok(())
        })
    }
}

/// Fills a row of `copy` for each step, up to a whole vector past the last run.
struct CopyWindows<'a, T> {
    windows: *const T,
    steps: &'a [isize],
    runs: &'a [Run],
    copy: *mut T,
    width: usize,
}

impl<T: Lanes> WithSimd for CopyWindows<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let whole = self.runs.iter().all(|run| run.length == T::lanes::<S>());
        for (row, &step) in self.steps.iter().enumerate() {
            for run in self.runs {
                // SAFETY: only `chunk` makes this. Its tables hold the offsets of a loaded image's windows, and its
                // copy has a spare row. What a store puts past its run, a later one overwrites or nothing needs.
                unsafe {
                    let from = self.windows.offset(run.start + step);
                    let vector = if whole { T::load::<S>(from) } else { T::load_first(simd, from, run.length) };
                    T::store::<S>(self.copy.add(row * self.width + run.column), vector);
                }
            }
        }
    }
}
