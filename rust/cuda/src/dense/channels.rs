//! The passes of a batch norm, on `kernels/channels.cu`.

use nd4j_core::fast::ChannelAffine;
use nd4j_core::{DType, Result, View};

use super::strided::{Strided, Twins, are_usable, runs_faster, split_loops, stride_in};
use super::team::Teams;
use crate::Cuda;
use crate::launch::{Grid, Kernel, Module, WARP, module};
use crate::loops::Divisor;

const THREADS: usize = 256;

/// The elements that a thread loads at once.
const RUN: usize = 8;

/// A thread sums this many elements before more threads share its channel.
const SHORTEST_SHARE: usize = 4 * RUN;

/// The blocks that keep a multiprocessor busy.
const RESIDENT_BLOCKS: usize = 8;

static MODULE: Module = module!("channels");
static SUMS: Twins<Sums> =
    Twins([Kernel::new(&MODULE, c"channel_sums_f32"), Kernel::new(&MODULE, c"channel_sums_f64")]);
static TOTALS: Twins<Sums> =
    Twins([Kernel::new(&MODULE, c"channel_totals_f32"), Kernel::new(&MODULE, c"channel_totals_f64")]);
static AFFINE: Twins<Affine> =
    Twins([Kernel::new(&MODULE, c"channel_affine_f32"), Kernel::new(&MODULE, c"channel_affine_f64")]);

#[repr(C)]
struct Sums {
    operands: [Strided<3>; 6],
    partial_sums: usize,
    inner: Divisor,
    teams: Teams,
    channels: u32,
    length: u32,
    part_length: u32,
    parts: u32,
}

#[repr(C)]
struct Affine {
    operands: [Strided<3>; 7],
    inner: Divisor,
    channels: Divisor,
    count: usize,
}

/// Operands as `[inner, channel, outer]`, from the fastest axis to the slowest.
struct Channels<const N: usize> {
    operands: [Strided<3>; N],
    inner: usize,
    count: usize,
}

impl<const N: usize> Channels<N> {
    /// The channels are the axes of the first view along which `model` has several elements.
    ///
    /// Views that are not `whole` must have the model's shape, or one element. Those that are have the first one's.
    fn of(views: [Option<&View>; N], whole: &[usize], model: &View) -> Option<Channels<N>> {
        let first = views[0]?;
        let fits = |number: usize, view: &View| {
            if whole.contains(&number) {
                view.shape() == first.shape()
            } else {
                view.shape() == model.shape() || view.len() == 1
            }
        };
        let covered = are_usable(first.dtype(), views.into_iter().flatten())
            && model.rank() == first.rank()
            && (0..N).all(|number| views[number].is_none_or(|view| fits(number, view)));
        let [channels, others] = split_loops(&views, |axis| covered && model.shape()[axis] != 1).filter(|_| covered)?;
        let inner_loops = usize::from(runs_faster(&others, &channels));
        if channels.lengths().len() > 1 || others.lengths().len() > inner_loops + 1 {
            return None;
        }
        let operand = |number: usize| {
            let strides =
                [others.strides(0)[number], channels.strides(0)[number], stride_in(&others, inner_loops, number)];
            views[number].map_or(Strided::ABSENT, |view| Strided::new(view, |axis| strides[axis]))
        };
        let inner = others.lengths()[..inner_loops].iter().product();
        Some(Channels { operands: std::array::from_fn(operand), inner, count: channels.count() })
    }
}

pub(super) fn moments(cuda: &Cuda, x: &View, mean: &View, variance: &View) -> Result<bool> {
    reduce(cuda, x, None, [Some(mean), Some(variance), None], mean)
}

pub(super) fn sums(cuda: &Cuda, x: &View, mean: &View, dy: &View, sums: [&View; 3]) -> Result<bool> {
    reduce(cuda, x, Some([dy, mean]), sums.map(Some), mean)
}

/// Stores the sums if there is a gradient and a mean, and else the moments. The results have the shape of `model`.
fn reduce(
    cuda: &Cuda,
    x: &View,
    backward: Option<[&View; 2]>,
    results: [Option<&View>; 3],
    model: &View,
) -> Result<bool> {
    let [dy, mean] = backward.map_or([None; 2], |views| views.map(Some));
    let writable = results
        .iter()
        .flatten()
        .all(|result| result.shape() == model.shape() && !result.is_broadcast() && !result.overlaps(x));
    let views = [Some(x), dy, mean, results[0], results[1], results[2]];
    let Some(channels) = Channels::of(views, &[0, 1], model).filter(|_| writable) else { return Ok(false) };
    let length = x.len() / channels.count;
    let teams = Teams::new((length / SHORTEST_SHARE).max(length.min(WARP)), channels.count, channels.inner > 1);
    let mut grid = teams.grid(channels.count);
    let wanted_parts = (cuda.multiprocessors * RESIDENT_BLOCKS).div_ceil(grid.blocks[0]);
    let part_length = length.div_ceil(wanted_parts).next_multiple_of(teams.size() * SHORTEST_SHARE);
    let parts = length.div_ceil(part_length);
    grid.blocks[1] = parts;
    let partial_sums = cuda.scratch(DType::F64, &[channels.count, parts, 3])?;
    let mut parameters = Sums {
        operands: channels.operands,
        partial_sums: partial_sums.address()?,
        inner: Divisor::new(channels.inner),
        teams,
        channels: channels.count as u32,
        length: length as u32,
        part_length: part_length as u32,
        parts: parts as u32,
    };
    // SAFETY: the axes are those of the views, and each channel and part has room for three sums.
    unsafe {
        cuda.launch(SUMS.of(x.dtype()), grid, &parameters)?;
        parameters.teams = Teams::new(parts.min(WARP), channels.count, true);
        cuda.launch(TOTALS.of(x.dtype()), parameters.teams.grid(channels.count), &parameters)?;
    }
    Ok(true)
}

pub(super) fn affine(cuda: &Cuda, affine: &ChannelAffine, y: &View) -> Result<bool> {
    let ChannelAffine { x, mean, slope, intercept, added } = *affine;
    let [added, factor] = added.map_or([None; 2], |views| views.map(Some));
    let views = [Some(y), Some(x), Some(mean), Some(slope), Some(intercept), added, factor];
    let writable = !y.is_broadcast() && !views.iter().flatten().any(|view| view.is_clobbered_by(y));
    let Some(channels) = Channels::of(views, &[0, 1, 5], mean).filter(|_| writable) else { return Ok(false) };
    let parameters = Affine {
        operands: channels.operands,
        inner: Divisor::new(channels.inner),
        channels: Divisor::new(channels.count),
        count: y.len(),
    };
    let grid = Grid::new(y.len().div_ceil(THREADS * RUN), THREADS);
    // SAFETY: the axes are those of the views.
    unsafe { cuda.launch(AFFINE.of(y.dtype()), grid, &parameters) }.map(|()| true)
}
