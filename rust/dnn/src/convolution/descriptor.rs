//! The convolution descriptor, and the shapes that follow from it.

use nd4j_core::WindowAxis;
use smallvec::SmallVec;

use crate::prelude::*;
use crate::table::argument::{count, spread};
use crate::tensor::descriptor::{GetFour, checked_rank};

/// A window's axes. Usual ranks need no allocation.
pub(crate) type Window = SmallVec<[WindowAxis; 3]>;

choices!(
    pub(crate) enum Mode {
        /// The filter is flipped along each spatial axis.
        Convolution = 0,
        CrossCorrelation = 1,
    }
);

/// The lists have an element for each spatial axis, and are empty until the geometry is set.
#[derive(Clone)]
pub(crate) struct ConvolutionDescriptor {
    pub(crate) before: Dims,
    pub(crate) after: Dims,
    pub(crate) strides: Dims,
    pub(crate) dilations: Dims,
    pub(crate) mode: Mode,
    pub(crate) groups: usize,
    pub(crate) compute_type: DType,
    pub(crate) math_type: MathType,
    pub(crate) reorder_type: Choice<2>,
}

impl Default for ConvolutionDescriptor {
    fn default() -> ConvolutionDescriptor {
        ConvolutionDescriptor {
            before: Dims::new(),
            after: Dims::new(),
            strides: Dims::new(),
            dilations: Dims::new(),
            mode: Mode::Convolution,
            groups: 1,
            compute_type: DType::F32,
            math_type: MathType::default(),
            reorder_type: Choice::default(),
        }
    }
}

impl Descriptor for ConvolutionDescriptor {
    const NAME: &str = "a convolution descriptor";
}

/// How many windows fit along an axis of `length` elements, with `after` of padding behind it.
pub(crate) fn positions(axis: &WindowAxis, length: usize, after: usize) -> Result<usize> {
    let (padded, extent) = (axis.padding + length + after, axis.extent());
    ensure!(extent <= padded, "a window that spans {extent} elements does not fit a padded axis of {padded}");
    count("the output's length", ((padded - extent) / axis.stride + 1) as i64)
}

impl ConvolutionDescriptor {
    /// The window of a filter of this shape.
    pub(crate) fn window(&self, filter: &[usize]) -> Result<Window> {
        let axes = self.strides.len();
        ensure!(axes > 0, "the convolution's geometry has not been set");
        ensure!(filter.len() == 2 + axes, "a filter of shape {filter:?} does not fit a convolution of {axes} axes");
        let axis = |axis: usize| WindowAxis {
            size: filter[2 + axis],
            stride: self.strides[axis],
            dilation: self.dilations[axis],
            padding: self.before[axis],
        };
        Ok((0..axes).map(axis).collect())
    }

    /// The output's shape for a filter and its window.
    pub(crate) fn output_shape(&self, window: &[WindowAxis], input: &[usize], filter: &[usize]) -> Result<Dims> {
        let groups = self.groups;
        let fits = input.len() == filter.len()
            && filter[1].checked_mul(groups) == Some(input[1])
            && filter[0].is_multiple_of(groups);
        ensure!(fits, "an input of shape {input:?} does not fit a filter of shape {filter:?} in {groups} groups");
        let spatial = window.iter().zip(&input[2..]).zip(&self.after);
        let spatial = spatial.map(|((axis, &length), &after)| positions(axis, length, after));
        [Ok(input[0]), Ok(filter[0])].into_iter().chain(spatial).collect()
    }

    /// The window, if the three shapes fit each other.
    pub(crate) fn checked_window(&self, input: &[usize], filter: &[usize], output: &[usize]) -> Result<Window> {
        let window = self.window(filter)?;
        let expected = self.output_shape(&window, input, filter)?;
        ensure!(&expected[..] == output, "the output must have shape {expected:?}, but has shape {output:?}");
        Ok(window)
    }

    fn forward_shape(&self, input: &TensorDescriptor, filter: &FilterDescriptor) -> Result<Dims> {
        let filter = filter.tensor.shape();
        self.output_shape(&self.window(filter)?, input.shape(), filter)
    }
}

fn set_geometry(slot: Slot<ConvolutionDescriptor>, lists: [&[usize]; 3], mode: Mode, compute_type: DType) -> Result {
    let [padding, strides, dilations] = lists.map(Dims::from_slice);
    positive("the strides", &strides)?;
    positive("the dilations", &dilations)?;
    let (before, after, rest) = (padding.clone(), padding, slot.get()?);
    slot.set(ConvolutionDescriptor { before, after, strides, dilations, mode, compute_type, ..rest })
}

arguments!(
    /// A number for each axis of an image.
    pub(crate) struct Pair {
        vertical: usize,
        horizontal: usize,
    }

    /// The places for a [`Pair`].
    pub(crate) struct GetPair<'a> {
        vertical: Get<'a>,
        horizontal: Get<'a>,
    }
);

impl Pair {
    pub(crate) fn values(&self) -> [usize; 2] {
        [self.vertical, self.horizontal]
    }
}

impl GetPair<'_> {
    pub(crate) fn set(&self, values: &[usize]) -> Result {
        spread("the descriptor", values, &[self.vertical, self.horizontal])
    }
}

calls!(
    fn cudnnCreateConvolutionDescriptor(convolution: New<ConvolutionDescriptor>) -> Result {
        convolution.create_with(ConvolutionDescriptor::default())
    }

    fn cudnnDestroyConvolutionDescriptor(convolution: Slot<ConvolutionDescriptor>) -> Result {
        convolution.destroy()
    }

    fn cudnnSetConvolution2dDescriptor(
        convolution: Slot<ConvolutionDescriptor>,
        padding: Pair,
        strides: Pair,
        dilations: Pair,
        mode: Mode,
        compute_type: DType,
    ) -> Result {
        set_geometry(convolution, [&padding.values(), &strides.values(), &dilations.values()], mode, compute_type)
    }

    fn cudnnGetConvolution2dDescriptor(
        convolution: ConvolutionDescriptor,
        padding: GetPair,
        strides: GetPair,
        dilations: GetPair,
        mode: Get,
        compute_type: Get,
    ) -> Result {
        padding.set(&convolution.before)?;
        strides.set(&convolution.strides)?;
        dilations.set(&convolution.dilations)?;
        mode.set(convolution.mode)?;
        compute_type.set(convolution.compute_type)
    }

    fn cudnnSetConvolutionNdDescriptor(
        convolution: Slot<ConvolutionDescriptor>,
        axes: usize,
        padding: List,
        strides: List,
        dilations: List,
        mode: Mode,
        compute_type: DType,
    ) -> Result {
        positive("axes", &[axes])?;
        checked_rank(axes + 2)?;
        let [padding, strides, dilations] = [padding, strides, dilations].map(|list| list.counts(axes));
        set_geometry(convolution, [&padding?, &strides?, &dilations?], mode, compute_type)
    }

    fn cudnnGetConvolutionNdDescriptor(
        convolution: ConvolutionDescriptor,
        requested: usize,
        axes: Get,
        padding: Get,
        strides: Get,
        dilations: Get,
        mode: Get,
        compute_type: Get,
    ) -> Result {
        axes.set(convolution.strides.len())?;
        padding.set_first(requested, &convolution.before)?;
        strides.set_first(requested, &convolution.strides)?;
        dilations.set_first(requested, &convolution.dilations)?;
        mode.set(convolution.mode)?;
        compute_type.set(convolution.compute_type)
    }

    fn cudnnSetConvolutionMathType(convolution: Slot<ConvolutionDescriptor>, math_type: MathType) -> Result {
        convolution.update(|convolution| convolution.math_type = math_type)
    }

    fn cudnnGetConvolutionMathType(convolution: ConvolutionDescriptor, math_type: Out) -> Result {
        math_type.set(convolution.math_type)
    }

    fn cudnnSetConvolutionGroupCount(convolution: Slot<ConvolutionDescriptor>, groups: usize) -> Result {
        positive("groups", &[groups])?;
        convolution.update(|convolution| convolution.groups = groups)
    }

    fn cudnnGetConvolutionGroupCount(convolution: ConvolutionDescriptor, groups: Out) -> Result {
        groups.set(convolution.groups)
    }

    fn cudnnSetConvolutionReorderType(convolution: Slot<ConvolutionDescriptor>, reorder_type: Choice<2>) -> Result {
        convolution.update(|convolution| convolution.reorder_type = reorder_type)
    }

    fn cudnnGetConvolutionReorderType(convolution: ConvolutionDescriptor, reorder_type: Out) -> Result {
        reorder_type.set(convolution.reorder_type)
    }

    fn cudnnGetConvolution2dForwardOutputDim(
        convolution: ConvolutionDescriptor,
        input: TensorDescriptor,
        filter: FilterDescriptor,
        shape: GetFour,
    ) -> Result {
        shape.set("input", &convolution.forward_shape(&input, &filter)?)
    }

    fn cudnnGetConvolutionNdForwardOutputDim(
        convolution: ConvolutionDescriptor,
        input: TensorDescriptor,
        filter: FilterDescriptor,
        rank: usize,
        shape: Out,
    ) -> Result {
        ensure!(rank == input.layout.rank(), "rank is {rank}, but input has shape {:?}", input.shape());
        shape.set_all(&convolution.forward_shape(&input, &filter)?)
    }
);
