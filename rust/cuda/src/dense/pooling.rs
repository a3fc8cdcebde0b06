//! Max and average pooling, on `kernels/pooling.cu`.

use nd4j_core::fast::Pooling;
use nd4j_core::{DType, Layout, Result, View, WindowAxis};

use super::convolution::is_covered;
use super::strided::{MOST_ELEMENTS, Strided, Twins, are_usable};
use crate::Cuda;
use crate::launch::{Grid, Kernel, Module, module};
use crate::loops::Divisor;

const THREADS: usize = 256;

/// The kernels have three spatial axes. Images with fewer get leading ones of one element.
const SPATIAL: usize = 3;
const STILL: WindowAxis = WindowAxis { size: 1, stride: 1, dilation: 1, padding: 0 };

static MODULE: Module = module!("pooling");
static FORWARD: Twins<Parameters> = Twins([Kernel::new(&MODULE, c"pool_f32"), Kernel::new(&MODULE, c"pool_f64")]);
static BACKWARD: Twins<Parameters> =
    Twins([Kernel::new(&MODULE, c"pool_backward_f32"), Kernel::new(&MODULE, c"pool_backward_f64")]);

#[derive(Clone, Copy)]
#[repr(C)]
struct Window {
    stride: Divisor,
    dilation: Divisor,
    size: u32,
    padding: u32,
    length: u32,
    positions: u32,
}

#[repr(C)]
struct Parameters {
    result: Strided<5>,
    source: Strided<5>,
    winners: Strided<5>,
    windows: [Window; SPATIAL],
    lengths: [Divisor; SPATIAL + 2],
    count: u32,
    how: u32,
}

/// A form of pooling that the kernels cover, on images of known shapes.
struct Pool {
    dtype: DType,
    windows: [Window; SPATIAL],
    how: u32,
}

impl Pool {
    fn of(how: Pooling, window: &[WindowAxis], input: &View, output: &View) -> Option<Pool> {
        let how = match how {
            Pooling::Max => 0,
            Pooling::Average { counts_padding } => 1 + u32::from(counts_padding),
            Pooling::Norm(_) => return None,
        };
        let near = |(axis, &positions): (&WindowAxis, &usize)| positions * axis.stride + axis.extent() < MOST_ELEMENTS;
        let covered = is_covered(window, [input, output])
            && are_usable(input.dtype(), [input, output])
            && window.iter().zip(&output.shape()[2..]).all(near)
            && window.iter().fold(1, |taps, axis| axis.size.saturating_mul(taps)) < MOST_ELEMENTS;
        let describe = |axis: usize| {
            let own = own_axis(input, 2 + axis).map_or(STILL, |own| window[own - 2]);
            Window {
                stride: Divisor::new(own.stride),
                dilation: Divisor::new(own.dilation),
                size: own.size as u32,
                padding: own.padding as u32,
                length: length(input, 2 + axis) as u32,
                positions: length(output, 2 + axis) as u32,
            }
        };
        covered.then(|| Pool { dtype: input.dtype(), windows: std::array::from_fn(describe), how })
    }

    /// Gives a thread to each element of `made`, which is either `winners` or the result.
    ///
    /// # Safety
    /// The views have the shapes that this was made for, as `kernel` assigns them, and are usable.
    unsafe fn run(
        &self,
        cuda: &Cuda,
        kernel: &Twins<Parameters>,
        source: &View,
        winners: Option<&View>,
        made: &View,
    ) -> Result {
        made.output_address()?;
        let channels = made.shape()[1];
        let step = |axis: usize| made.strides()[axis].unsigned_abs();
        let [inner, outer] = if step(1) < step(made.rank() - 1) { [channels, 1] } else { [1, channels] };
        let parameters = Parameters {
            result: operand(made),
            source: operand(source),
            winners: winners.map_or(Strided::ABSENT, operand),
            windows: self.windows,
            lengths: [inner, length(made, 4), length(made, 3), length(made, 2), outer].map(Divisor::new),
            count: made.len() as u32,
            how: self.how,
        };
        // SAFETY: the kernels visit only taps inside the input and positions inside the output.
        unsafe { cuda.launch(kernel.of(self.dtype), Grid::covering(made.len(), THREADS), &parameters) }
    }
}

/// The axis of `image` that is the kernels' `axis`, if it has one.
fn own_axis(image: &Layout, axis: usize) -> Option<usize> {
    if axis < 2 { Some(axis) } else { (axis + image.rank()).checked_sub(2 + SPATIAL).filter(|&own| own >= 2) }
}

fn length(image: &Layout, axis: usize) -> usize {
    own_axis(image, axis).map_or(1, |own| image.shape()[own])
}

fn operand(image: &View) -> Strided<5> {
    Strided::new(image, |axis| own_axis(image, axis).map_or(0, |own| image.strides()[own]))
}

pub(super) fn forward(cuda: &Cuda, how: Pooling, window: &[WindowAxis], input: &View, output: &View) -> Result<bool> {
    Pooling::check(window, input, output)?;
    let Some(pool) = Pool::of(how, window, input, output) else { return Ok(false) };
    // SAFETY: these are the views that it was made for.
    unsafe { pool.run(cuda, &FORWARD, input, None, output) }.map(|()| true)
}

pub(super) fn backward(
    cuda: &Cuda,
    how: Pooling,
    window: &[WindowAxis],
    input: &View,
    gradient: &View,
    result: &View,
) -> Result<bool> {
    Pooling::check(window, input, gradient)?;
    let fits = result.shape() == input.shape() && are_usable(input.dtype(), [result]);
    let Some(pool) = Pool::of(how, window, input, gradient).filter(|_| fits) else { return Ok(false) };
    // The winners lie as the input does, so that both kernels' reads are coalesced.
    let layout = Layout::new(gradient.shape(), input.strides(), 0)?.compacted()?;
    let winners = (how == Pooling::Max).then(|| View::allocate(cuda.forever()?, DType::I32, layout)).transpose()?;
    // SAFETY: the winners have the gradient's shape, and the result has the input's.
    unsafe {
        if let Some(winners) = &winners {
            pool.run(cuda, &FORWARD, input, Some(winners), winners)?;
        }
        pool.run(cuda, &BACKWARD, gradient, winners.as_ref(), result)?;
    }
    Ok(true)
}
