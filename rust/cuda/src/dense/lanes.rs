//! Softmax and layer norms, on `kernels/lanes.cu`.

use nd4j_core::expr::{Compute, Recorder};
use nd4j_core::fast::{LayerNorm, Softmax};
use nd4j_core::{Device, Dims, Reduction, Result, View};

use super::strided::{Strided, Twins, are_usable, runs_faster, split_loops, stride_in};
use super::team::Teams;
use crate::Cuda;
use crate::launch::{Kernel, Module, module};
use crate::loops::Divisor;

/// The elements of a lane that a thread keeps in registers.
const KEPT: usize = 16;

/// A contiguous lane has at least this many threads, if it has the elements, so that they read whole sectors.
const SMALLEST_TEAM: usize = 8;

/// A few lanes that give each thread more elements than this are better shared among blocks, as reductions are.
const LONGEST_SHARE: usize = 128;

static MODULE: Module = module!("lanes");
static SOFTMAX: Twins<Parameters> = Twins([Kernel::new(&MODULE, c"softmax_f32"), Kernel::new(&MODULE, c"softmax_f64")]);
static SOFTMAX_BACKWARD: Twins<Parameters> =
    Twins([Kernel::new(&MODULE, c"softmax_backward_f32"), Kernel::new(&MODULE, c"softmax_backward_f64")]);
static LAYER_NORM: Twins<Parameters> =
    Twins([Kernel::new(&MODULE, c"layer_norm_f32"), Kernel::new(&MODULE, c"layer_norm_f64")]);
static LAYER_NORM_BACKWARD: Twins<Parameters> =
    Twins([Kernel::new(&MODULE, c"layer_norm_backward_f32"), Kernel::new(&MODULE, c"layer_norm_backward_f64")]);

#[repr(C)]
struct Parameters {
    operands: [Strided<3>; 7],
    inner_lanes: Divisor,
    teams: Teams,
    length: u32,
    count: u32,
    logarithms: u32,
}

/// A call of one of the kernels.
struct Pass<'a> {
    kernel: &'static Twins<Parameters>,
    axes: &'a [usize],
    result: &'a View,
    input: &'a View,
    gradient: Option<&'a View>,
    gain: Option<&'a View>,
    bias: Option<&'a View>,
    /// Where each lane's mean and inverse deviation go.
    statistics: Option<[&'a View; 2]>,
    logarithms: bool,
}

impl<'a> Pass<'a> {
    fn new(kernel: &'static Twins<Parameters>, input: &'a View, axes: &'a [usize], result: &'a View) -> Pass<'a> {
        Pass {
            kernel,
            axes,
            result,
            input,
            gradient: None,
            gain: None,
            bias: None,
            statistics: None,
            logarithms: false,
        }
    }

    fn run(self, cuda: &Cuda) -> Result<bool> {
        let Pass { axes, result, input, gradient, gain, bias, .. } = self;
        let [means, inverses] = self.statistics.map_or([None; 2], |statistics| statistics.map(Some));
        let views = [Some(result), Some(input), gradient, gain, bias, means, inverses];
        let covered = are_usable(result.dtype(), views.into_iter().flatten())
            && input.shape() == result.shape()
            && axes.iter().all(|&axis| axis < result.rank())
            && !result.is_broadcast()
            && !views.iter().flatten().any(|view| view.is_clobbered_by(result));
        let Some([along, across]) = split_loops(&views, |axis| axes.contains(&axis)).filter(|_| covered) else {
            return Ok(false);
        };
        let (length, count, contiguous) = (along.count(), across.count(), runs_faster(&along, &across));
        let smallest = if contiguous { length.min(SMALLEST_TEAM) } else { 1 };
        let teams = Teams::new(length.div_ceil(KEPT).max(smallest), count, contiguous);
        let grid = teams.grid(count);
        let too_few = grid.blocks[0] < cuda.multiprocessors && length / teams.size() > LONGEST_SHARE;
        if along.lengths().len() > 1 || across.lengths().len() > 2 || too_few {
            return Ok(false);
        }
        let operand = |number: usize| {
            let strides = [along.strides(0)[number], across.strides(0)[number], stride_in(&across, 1, number)];
            views[number].map_or(Strided::ABSENT, |view| Strided::new(view, |axis| strides[axis]))
        };
        let parameters = Parameters {
            operands: std::array::from_fn(operand),
            inner_lanes: Divisor::new(across.lengths()[0]),
            teams,
            length: length as u32,
            count: count as u32,
            logarithms: self.logarithms.into(),
        };
        // SAFETY: the loops stay inside the views, and each kernel's caller gives the operands that it needs.
        unsafe { cuda.launch(self.kernel.of(result.dtype()), grid, &parameters) }.map(|()| true)
    }
}

pub(super) fn softmax(cuda: &Cuda, form: Softmax, x: &View, axis: usize, y: &View) -> Result<bool> {
    Pass { logarithms: form == Softmax::Logarithms, ..Pass::new(&SOFTMAX, x, &[axis], y) }.run(cuda)
}

pub(super) fn softmax_backward(
    cuda: &Cuda,
    form: Softmax,
    y: &View,
    dy: &View,
    axis: usize,
    dx: &View,
) -> Result<bool> {
    let logarithms = form == Softmax::Logarithms;
    Pass { gradient: Some(dy), logarithms, ..Pass::new(&SOFTMAX_BACKWARD, y, &[axis], dx) }.run(cuda)
}

pub(super) fn layer_norm(cuda: &Cuda, norm: &LayerNorm, bias: Option<&View>, y: &View) -> Result<bool> {
    Pass { gain: norm.gain, bias, ..Pass::new(&LAYER_NORM, norm.x, norm.axes, y) }.run(cuda)
}

/// The parameters' gradients are sums across the lanes, so they are left to reductions.
pub(super) fn layer_norm_backward(
    cuda: &Cuda,
    norm: &LayerNorm,
    dy: &View,
    dx: &View,
    [dgain, dbias]: [Option<&View>; 2],
) -> Result<bool> {
    let LayerNorm { x, axes, gain } = *norm;
    let overlapping = |output: &View| output.overlaps(x) || output.overlaps(dy);
    if [Some(dx), dgain, dbias].into_iter().flatten().any(overlapping) {
        return Ok(false);
    }
    let kept: Dims = (0..x.rank()).map(|axis| if axes.contains(&axis) { 1 } else { x.shape()[axis] }).collect();
    let (mean, inverse) = (cuda.scratch(dx.dtype(), &kept)?, cuda.scratch(dx.dtype(), &kept)?);
    let statistics = dgain.and(Some([&mean, &inverse]));
    if !(Pass { gradient: Some(dy), gain, statistics, ..Pass::new(&LAYER_NORM_BACKWARD, x, axes, dx) }).run(cuda)? {
        return Ok(false);
    }
    if let Some(dgain) = dgain {
        let recorder = Recorder::new(Compute::covering([x.dtype()]));
        let term = {
            let [dy, x, mean, inverse] = [0, 1, 2, 3].map(|input| recorder.input(input));
            dy * ((x - mean) * inverse)
        };
        cuda.reduce(Reduction::Sum, &recorder.finish(&[term]), x.shape(), &[dy, x, &mean, &inverse], &[dgain])?;
    }
    if let Some(dbias) = dbias {
        let recorder = Recorder::new(Compute::covering([x.dtype()]));
        cuda.reduce(Reduction::Sum, &recorder.finish(&[recorder.input(0)]), x.shape(), &[dy], &[dbias])?;
    }
    Ok(true)
}
