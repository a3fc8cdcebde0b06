//! Copies between formats and types, with padding and folding.
//!
//! Folding pads an image, and then moves each block of positions into the channels: the position in the block is the
//! major part of the new channel's number, and the old channel the minor. Unfolding is its exact reverse.

use super::descriptor::{Format, checked_rank};
use crate::prelude::*;

choices!(
    enum Direction {
        Fold = 0,
        Unfold = 1,
    }
);

#[derive(Clone)]
pub(crate) struct Transform {
    format: Format,
    before: Dims,
    after: Dims,
    /// The block's length along each spatial axis.
    folds: Dims,
    direction: Direction,
}

impl Descriptor for Transform {
    const NAME: &str = "a transform descriptor";
}

impl Transform {
    /// The transform that only changes the format.
    pub(crate) fn to_format(format: Format, rank: usize) -> Transform {
        let (none, folds) = (Dims::from_elem(0, rank), Dims::from_elem(1, rank - 2));
        Transform { format, before: none.clone(), after: none, folds, direction: Direction::Fold }
    }

    fn result_shape(&self, source: &[usize]) -> Result<Dims> {
        let rank = self.before.len();
        ensure!(source.len() == rank, "the source has shape {source:?}, but the transform has {rank} dimensions");
        let (mut shape, block) = (Dims::from_slice(source), nd4j_core::element_count(&self.folds)?);
        let padding = self.before.iter().zip(&self.after).map(|(before, after)| before + after);
        if self.direction == Direction::Fold {
            shape.iter_mut().zip(padding).for_each(|(length, padding)| *length += padding);
            shape[2..].iter_mut().zip(&self.folds).for_each(|(length, &fold)| *length = length.div_ceil(fold));
            shape[1] = nd4j_core::element_count(&[shape[1], block])?;
        } else {
            ensure!(shape[1].is_multiple_of(block), "{} channels do not unfold into blocks of {block}", shape[1]);
            shape = self.padded_shape(source);
            shape.iter_mut().zip(padding).for_each(|(length, padding)| *length = length.saturating_sub(padding));
        }
        positive("the result's dimensions", &shape)?;
        Ok(shape)
    }

    /// The shape of the padded image that folds to `folded`.
    fn padded_shape(&self, folded: &[usize]) -> Dims {
        let spatial = folded[2..].iter().zip(&self.folds).map(|(length, fold)| length * fold);
        [folded[0], folded[1] / self.folds.iter().product::<usize>()].into_iter().chain(spatial).collect()
    }

    /// A row-major padded image as `[batch, block.., channels, positions..]`, which is the folded one's order.
    fn blocks(&self, padded: &Tensor) -> Result<Tensor> {
        let axes = self.folds.len();
        let split = padded.shape()[2..].iter().zip(&self.folds).flat_map(|(length, &fold)| [length / fold, fold]);
        let shape: Dims = padded.shape()[..2].iter().copied().chain(split).collect();
        let (within, across) = ((0..axes).map(|axis| 3 + 2 * axis), (0..axes).map(|axis| 2 + 2 * axis));
        padded.reshape(&shape)?.permute(&[0].into_iter().chain(within).chain([1]).chain(across).collect::<Dims>())
    }

    fn interior(&self, padded: &Tensor, shape: &[usize]) -> Result<Tensor> {
        (0..shape.len()).try_fold(padded.clone(), |part, axis| part.narrow(axis, self.before[axis], shape[axis]))
    }

    fn apply(&self, source: &Tensor, blend: Blend) -> Result {
        let shape = self.result_shape(source.shape())?;
        blend.output.expect_shape("the destination", &shape)?;
        if self.direction == Direction::Fold {
            let padded = source.zeros(&self.padded_shape(&shape))?;
            self.interior(&padded, source.shape())?.assign(source)?;
            return blend.assign(&self.blocks(&padded)?.reshape(&shape)?);
        }
        let padded = source.scratch(&self.padded_shape(source.shape()))?;
        let blocks = self.blocks(&padded)?;
        blocks.assign(&source.reshape(blocks.shape())?)?;
        blend.assign(&self.interior(&padded, &shape)?)
    }
}

calls!(
    fn cudnnCreateTensorTransformDescriptor(transform: New<Transform>) -> Result {
        transform.create()
    }

    fn cudnnDestroyTensorTransformDescriptor(transform: Slot<Transform>) -> Result {
        transform.destroy()
    }

    fn cudnnSetTensorTransformDescriptor(
        transform: Slot<Transform>,
        rank: usize,
        format: Format,
        before: Option<List>,
        after: Option<List>,
        folds: Option<List>,
        direction: Direction,
    ) -> Result {
        ensure!(checked_rank(rank)? >= 2, "rank must be at least 2, but is {rank}");
        let plain = Transform::to_format(format, rank);
        let or =
            |list: Option<List>, default: Dims| list.map_or(Ok(default.clone()), |list| list.counts(default.len()));
        let (before, after, folds) = (or(before, plain.before)?, or(after, plain.after)?, or(folds, plain.folds)?);
        positive("folds", &folds)?;
        transform.set(Transform { format, before, after, folds, direction })
    }

    fn cudnnGetTensorTransformDescriptor(
        transform: Transform,
        requested: usize,
        format: Get,
        before: Get,
        after: Get,
        folds: Get,
        direction: Get,
    ) -> Result {
        format.set(transform.format)?;
        before.set_first(requested, &transform.before)?;
        after.set_first(requested, &transform.after)?;
        folds.set_first(requested.saturating_sub(2), &transform.folds)?;
        direction.set(transform.direction)
    }

    fn cudnnInitTransformDest(
        transform: Transform,
        source: TensorDescriptor,
        destination: Slot<TensorDescriptor>,
        size: Out,
    ) -> Result {
        let result =
            TensorDescriptor::packed(transform.format, source.dtype, &transform.result_shape(source.shape())?)?;
        size.set(result.bytes())?;
        destination.set(result)
    }

    fn cudnnTransformTensor(_handle: Handle, alpha: Scale, x: Input, beta: Scale, y: Output) -> Result {
        y.expect_shape("y", x.shape())?;
        Blend::new(alpha, beta, &y)?.assign(&x)
    }

    fn cudnnTransformTensorEx(
        _handle: Handle,
        transform: Transform,
        alpha: Scale,
        source: Input,
        beta: Scale,
        destination: Output,
    ) -> Result {
        transform.apply(&source, Blend::new(alpha, beta, &destination)?)
    }

    fn cudnnTransformFilter(
        _handle: Handle,
        transform: Transform,
        alpha: Scale,
        source: FilterInput,
        beta: Scale,
        destination: FilterOutput,
    ) -> Result {
        transform.apply(&source, Blend::new(alpha, beta, &destination)?)
    }
);
