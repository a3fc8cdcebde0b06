//! Convolutions as contractions in which one factor is the windows of an image. Nothing is unfolded.

use nd4j_core::fast::Convolution;
use nd4j_core::{DType, Result, View, WindowAxis};
use smallvec::{SmallVec, smallvec};

use super::contraction::{ADDEND, Axes, Axis, CODE, Contraction, LEFT, MOST_AXES, OUTPUT, RIGHT};
use super::factor::Factor;
use super::sliding;
use crate::Cuda;

/// Below this, the sizes of a window can be multiplied by each other and by a length without overflow.
const LONGEST: usize = 1 << 28;

/// The gradient for the input takes a launch for each phase of the strides.
const MOST_PHASES: usize = 64;

/// See [`nd4j_core::fast::SpatialPaths::convolve`].
pub(super) fn convolve(
    cuda: &Cuda,
    how: Convolution,
    input: &View,
    weights: &View,
    bias: Option<&View>,
    output: &View,
) -> Result<bool> {
    how.check(input, weights, output)?;
    let fitting_bias = bias.is_none_or(|bias| bias.dtype() == output.dtype() && bias.shape() == &weights.shape()[..1]);
    if !fitting_bias || !is_covered(how.window, [input, weights, output]) {
        return Ok(false);
    }
    let (x, w, y) = (input.strides(), weights.strides(), output.strides());
    let (filters, channels) = (weights.shape()[0] / how.groups, weights.shape()[1]);
    let mut sum = blank(weights, input, output)?;
    let bias_stride = bias.map_or(0, |bias| bias.strides()[0]);
    sum.addend = bias.map(View::address).transpose()?.map(|address| (address, 1.0));
    let filter = Axis::new(filters, [(LEFT, w[0]), (OUTPUT, y[1]), (ADDEND, bias_stride)]);
    let channel = Axis::new(channels, [(LEFT, w[1]), (RIGHT, x[1])]);
    let image = Axis::new(input.shape()[0], [(RIGHT, x[0]), (OUTPUT, y[0])]);
    let mut group = across_groups(how, filter, channel);
    group.strides[LEFT] = w[0].wrapping_mul(filters as isize);
    (sum.sides, sum.steps, sum.batch) = ([smallvec![filter], smallvec![image]], smallvec![channel], smallvec![group]);
    for (axis, window) in (2..).zip(how.window) {
        let slide = Slide::forward(window, output.shape()[axis]);
        let Some([mut position, mut tap]) = slide.over(&mut sum.factors[RIGHT], input, axis) else { return Ok(false) };
        (position.strides[OUTPUT], tap.strides[LEFT]) = (y[axis], w[axis]);
        sum.sides[RIGHT].push(position);
        sum.steps.push(tap);
    }
    // SAFETY: the axes are those of the checked views, and the bounds watch every coordinate that can leave the input.
    unsafe { filter_image(cuda, sum) }.map(|()| true)
}

/// Queues a contraction of weights with an image.
///
/// # Safety
/// As for [`Contraction::run`].
unsafe fn filter_image(cuda: &Cuda, sum: Contraction) -> Result {
    // SAFETY: the caller vouches for both.
    unsafe { if sliding::run(cuda, &sum)? { Ok(()) } else { sum.run(cuda) } }
}

/// See [`nd4j_core::fast::SpatialPaths::convolve_backward_weights`].
pub(super) fn backward_weights(
    cuda: &Cuda,
    how: Convolution,
    input: &View,
    gradient: &View,
    result: &View,
) -> Result<bool> {
    how.check(input, result, gradient)?;
    if !is_covered(how.window, [input, gradient, result]) {
        return Ok(false);
    }
    let (x, w, y) = (input.strides(), result.strides(), gradient.strides());
    let (filters, channels) = (result.shape()[0] / how.groups, result.shape()[1]);
    let mut sum = blank(gradient, input, result)?;
    let filter = Axis::new(filters, [(LEFT, y[1]), (OUTPUT, w[0])]);
    let channel = Axis::new(channels, [(RIGHT, x[1]), (OUTPUT, w[1])]);
    let image = Axis::new(input.shape()[0], [(LEFT, y[0]), (RIGHT, x[0])]);
    let mut group = across_groups(how, filter, channel);
    group.strides[OUTPUT] = w[0].wrapping_mul(filters as isize);
    (sum.sides, sum.steps, sum.batch) = ([smallvec![filter], smallvec![channel]], smallvec![image], smallvec![group]);
    for (axis, window) in (2..).zip(how.window) {
        let slide = Slide::forward(window, gradient.shape()[axis]);
        let Some([mut position, mut tap]) = slide.over(&mut sum.factors[RIGHT], input, axis) else { return Ok(false) };
        (position.strides[LEFT], tap.strides[OUTPUT]) = (y[axis], w[axis]);
        sum.sides[RIGHT].push(tap);
        sum.steps.push(position);
    }
    // SAFETY: the axes are those of the checked views, and the bounds watch every coordinate that can leave the input.
    unsafe { sum.run(cuda) }.map(|()| true)
}

/// See [`nd4j_core::fast::SpatialPaths::convolve_backward_input`].
///
/// Input elements that are a stride apart meet the same taps. So each such phase is a convolution of the gradient, of
/// unit stride, by some of the weights, and no product is wasted on a zero between two positions.
pub(super) fn backward_input(
    cuda: &Cuda,
    how: Convolution,
    weights: &View,
    gradient: &View,
    result: &View,
) -> Result<bool> {
    how.check(result, weights, gradient)?;
    let phase_counts = (2..).zip(how.window).map(|(axis, window)| window.stride.min(result.shape()[axis]));
    let phases: usize = phase_counts.clone().product();
    if !is_covered(how.window, [weights, gradient, result]) || phases > MOST_PHASES {
        return Ok(false);
    }
    let (x, w, y) = (result.strides(), weights.strides(), gradient.strides());
    let (filters, channels) = (weights.shape()[0] / how.groups, weights.shape()[1]);
    let filter = Axis::new(filters, [(LEFT, w[0]), (RIGHT, y[1])]);
    let channel = Axis::new(channels, [(LEFT, w[1]), (OUTPUT, x[1])]);
    let image = Axis::new(result.shape()[0], [(RIGHT, y[0]), (OUTPUT, x[0])]);
    let mut group = across_groups(how, filter, channel);
    group.strides[LEFT] = w[0].wrapping_mul(filters as isize);
    // All are planned before any runs, since a call that is declined must write nothing.
    let mut sums = SmallVec::<[Contraction; 1]>::new();
    for mut rest in 0..phases {
        let mut sum = blank(weights, gradient, result)?;
        (sum.sides, sum.steps, sum.batch) =
            ([smallvec![channel], smallvec![image]], smallvec![filter], smallvec![group]);
        for ((axis, window), count) in (2..).zip(how.window).zip(phase_counts.clone()) {
            let phase = rest % count;
            rest /= count;
            let (slide, [first_tap, tap_step]) = Slide::backward(window, phase, result.shape()[axis]);
            let Some([mut position, mut tap]) = slide.over(&mut sum.factors[RIGHT], gradient, axis) else {
                return Ok(false);
            };
            position.strides[OUTPUT] = x[axis].wrapping_mul(window.stride as isize);
            tap.strides[LEFT] = w[axis].wrapping_mul(tap_step as isize);
            sum.factors[LEFT].origin += w[axis] * first_tap as isize;
            sum.output = sum.output.wrapping_add_signed(x[axis] * phase as isize * result.dtype().size() as isize);
            sum.sides[RIGHT].push(position);
            sum.steps.push(tap);
        }
        sums.push(sum);
    }
    // SAFETY: the phases share out the result's elements, each takes only taps that the weights have, and the bounds
    // watch every coordinate that can leave the gradient.
    sums.into_iter().try_for_each(|sum| unsafe { filter_image(cuda, sum) }).map(|()| true)
}

/// Whether the kernels take these checked operands: FLOAT or DOUBLE, not empty, and of three spatial axes at most.
pub(super) fn is_covered<const N: usize>(window: &[WindowAxis], views: [&View; N]) -> bool {
    let dtype = views[0].dtype();
    let usable = |view: &&View| {
        view.dtype() == dtype && !view.is_empty() && view.shape()[2..].iter().all(|&length| length < LONGEST)
    };
    let modest = |axis: &WindowAxis| {
        [axis.size, axis.stride, axis.dilation].iter().all(|size| (1..LONGEST).contains(size)) && axis.padding < LONGEST
    };
    matches!(dtype, DType::F32 | DType::F64)
        && window.len() < MOST_AXES
        && views.iter().all(usable)
        && window.iter().all(modest)
}

/// A contraction that has its operands but no axes yet.
fn blank(left: &View, right: &View, output: &View) -> Result<Contraction> {
    Ok(Contraction {
        dtype: output.dtype(),
        factors: [Factor::of(left)?, Factor::of(right)?],
        output: output.output_address()?,
        alpha: 1.0,
        addend: None,
        sides: Default::default(),
        steps: Axes::new(),
        batch: Axes::new(),
    })
}

/// The axis that steps over a whole group of filters and of channels. That is right for all but the weights, which
/// have the channels of only one group.
fn across_groups(how: Convolution, filter: Axis, channel: Axis) -> Axis {
    let span = |axis: Axis, role: usize| axis.strides[role].wrapping_mul(axis.length as isize);
    Axis {
        length: how.groups,
        strides: std::array::from_fn(|role| span(filter, role).wrapping_add(span(channel, role))),
    }
}

/// A window on one axis: tap `k` at position `p` reads element `start + p · position_step + k · tap_step`.
struct Slide {
    start: isize,
    positions: usize,
    position_step: isize,
    taps: usize,
    tap_step: isize,
}

impl Slide {
    fn forward(window: &WindowAxis, positions: usize) -> Slide {
        Slide {
            start: -(window.padding as isize),
            positions,
            position_step: window.stride as isize,
            taps: window.size,
            tap_step: window.dilation as isize,
        }
    }

    /// How input elements `phase`, `phase + stride` and so on, of `length` in all, read the gradient. Also returns the
    /// first of the weights' taps that they meet, and the step to the next.
    fn backward(window: &WindowAxis, phase: usize, length: usize) -> (Slide, [usize; 2]) {
        let WindowAxis { size, stride, dilation, padding } = *window;
        let mut met = (0..size).filter(|tap| tap * dilation % stride == (phase + padding) % stride);
        let taps = met.clone().count();
        let first = met.next().unwrap_or(0);
        let step = met.next().map_or(0, |second| second - first);
        let slide = Slide {
            start: ((phase + padding) as isize - (first * dilation) as isize) / stride as isize,
            positions: (length - phase).div_ceil(stride),
            position_step: 1,
            taps,
            tap_step: -((step * dilation / stride) as isize),
        };
        (slide, [first, step])
    }

    /// Slides over `axis` of `image`, which is the right `factor`. Returns the axes of the positions and of the taps.
    fn over(&self, factor: &mut Factor, image: &View, axis: usize) -> Option<[Axis; 2]> {
        let travel = self.position_step * (self.positions as isize - 1);
        let reach = self.tap_step * self.taps.saturating_sub(1) as isize;
        let range = [self.start + reach.min(0), self.start + travel + reach.max(0)];
        let unit = factor.bounds.watch(self.start, range, image.shape()[axis])?;
        let stride = if image.shape()[axis] == 1 { 0 } else { image.strides()[axis] };
        factor.origin = factor.origin.wrapping_add(stride.wrapping_mul(self.start));
        let along = |length, step: isize| Axis::new(length, [(RIGHT, stride.wrapping_mul(step)), (CODE, unit * step)]);
        Some([along(self.positions, self.position_step), along(self.taps, self.tap_step)])
    }
}
