//! Moving blocks of an image's positions into its batch or its channels, and back.

use nd4j_core::element_count;

use super::pad::{Border, pad_into, padded_shape, widths};
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("space_to_batch", "x, paddings; i: block -> y", |call| space_to_batch(call, Blocks::square(call)?)),
    op("batch_to_space", "x, crops; i: block -> y", |call| batch_to_space(call, Blocks::square(call)?)),
    op("space_to_batch_nd", ANY_RANK, |call| space_to_batch(call, Blocks::any(call)?)),
    op("batch_to_space_nd", ANY_RANK, |call| batch_to_space(call, Blocks::any(call)?)),
    op("space_to_depth", "x; i: block, channels_last -> y", space_to_depth),
    op("depth_to_space", "x; i: block, channels_last -> y", depth_to_space),
];

const ANY_RANK: &str = "x, block?, borders?; i: block..., borders... -> y";

/// A block's length along each spatial axis, which are those after the batch, and the borders to add or crop there.
struct Blocks {
    lengths: Dims,
    /// For every axis of the array.
    borders: Vec<[usize; 2]>,
}

impl Blocks {
    fn new(x: &Tensor, block: &[i64], borders: &Tensor) -> Result<Blocks> {
        ensure!(block.iter().all(|&length| length > 0), "block must be positive, but is {block:?}");
        ensure!(x.rank() > block.len(), "x must have a batch axis and {} more, but is {x:?}", block.len());
        let lengths = lengths(block, "block")?;
        element_count(&lengths)?;
        let mut borders = widths(borders, "the paddings or crops", block.len())?;
        borders.insert(0, [0, 0]);
        borders.resize(x.rank(), [0, 0]);
        Ok(Blocks { lengths, borders })
    }

    fn square(call: &Call) -> Result<Blocks> {
        let x = call.input(0, "x")?;
        x.dims::<4>("x")?;
        Blocks::new(x, &[call.int(0, "block")?; 2], call.numeric_input(1, "the paddings or crops")?)
    }

    fn any(call: &Call) -> Result<Blocks> {
        let x = call.input(0, "x")?;
        if call.inputs.len() == 1 && !call.ints.is_empty() {
            let (block, borders) = call.ints.split_at(call.ints.len() / 3);
            return Blocks::new(x, block, &Tensor::vector(call.device, borders)?);
        }
        Blocks::new(x, &call.numeric_input(1, "block")?.to_vec()?, call.numeric_input(2, "borders")?)
    }

    fn size(&self) -> usize {
        self.lengths.iter().product()
    }

    fn has_borders(&self) -> bool {
        self.borders.iter().any(|&border| border != [0, 0])
    }

    /// Views of `space`, which has its borders, and `batch`, in which equal indices name the same element.
    fn aligned(&self, space: &Tensor, batch: &Tensor) -> Result<(Tensor, Tensor)> {
        let spatial = self.lengths.len();
        let (images, rest) = (&space.shape()[..1], &batch.shape()[1..]);
        let batch = batch.reshape(&[&self.lengths[..], images, rest].concat())?;
        // From `[offsets.., image, blocks.., others..]` to `[image, block 0, offset 0, block 1, offset 1.., others..]`.
        let pairs = (0..spatial).flat_map(|k| [spatial + 1 + k, k]);
        let order: Dims = [spatial].into_iter().chain(pairs).chain(2 * spatial + 1..batch.rank()).collect();
        let batch = batch.permute(&order)?;
        Ok((space.reshape(batch.shape())?, batch))
    }
}

/// Pads `x` with zeros, and makes an image of the elements at each offset within a block.
fn space_to_batch(call: &Call, blocks: Blocks) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let padded = padded_shape(x.shape(), &blocks.borders)?;
    let mut shape = padded.clone();
    shape[0] = shape[0].saturating_mul(blocks.size());
    for (length, block) in shape[1..].iter_mut().zip(&blocks.lengths) {
        ensure!(*length % block == 0, "blocks of {:?} do not divide the padded shape {padded:?}", blocks.lengths);
        *length /= block;
    }
    call.plan(Spec::new(x.dtype(), &shape), |y| {
        let mut space = x.clone();
        if blocks.has_borders() {
            space = x.scratch(&padded)?;
            pad_into(x, &blocks.borders, Border::Number(0.0), &space)?;
        }
        let (space, batch) = blocks.aligned(&space, y)?;
        batch.assign(&space)
    })
}

/// The reverse of `space_to_batch`: interleaves the images, and crops the borders.
fn batch_to_space(call: &Call, blocks: Blocks) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let mut whole = Dims::from_slice(x.shape());
    ensure!(
        whole[0].is_multiple_of(blocks.size()),
        "blocks of {:?} do not divide a batch of {}",
        blocks.lengths,
        whole[0]
    );
    whole[0] /= blocks.size();
    whole[1..].iter_mut().zip(&blocks.lengths).for_each(|(length, &block)| *length = length.saturating_mul(block));
    element_count(&whole)?;
    let cropped = whole.iter().zip(&blocks.borders).map(|(length, crop)| length.checked_sub(crop[0] + crop[1]));
    let too_wide = || invalid!("crops {:?} are too wide for shape {whole:?}", blocks.borders);
    let shape: Dims = cropped.collect::<Option<_>>().ok_or_else(too_wide)?;
    call.plan(Spec::new(x.dtype(), &shape), |y| {
        let space = if blocks.has_borders() { x.scratch(&whole)? } else { y.clone() };
        let (interleaved, batch) = blocks.aligned(&space, x)?;
        interleaved.assign(&batch)?;
        y.assign(&(0..y.rank()).try_fold(space, |part, axis| part.narrow(axis, blocks.borders[axis][0], shape[axis]))?)
    })
}

/// The arguments of the two ops that trade positions for channels.
struct Depth {
    block: usize,
    channels_last: bool,
}

impl Depth {
    fn new(call: &Call) -> Result<Depth> {
        let block = call.positive(0, "block")?;
        element_count(&[block, block])?;
        Ok(Depth { block, channels_last: call.int(1, "channels_last")? == 1 })
    }

    /// The view `[batch, height, width, channels]`.
    fn by_pixel(&self, images: &Tensor) -> Result<Tensor> {
        images.dims::<4>("x")?;
        if self.channels_last { Ok(images.clone()) } else { images.move_axis(1, 3) }
    }

    fn spec(&self, dtype: DType, [batch, height, width, channels]: [usize; 4]) -> Spec {
        Spec::new(
            dtype,
            &if self.channels_last { [batch, height, width, channels] } else { [batch, channels, height, width] },
        )
    }

    /// Views of `space` and `depth` in which equal indices name the same element.
    fn aligned(&self, space: &Tensor, depth: &Tensor) -> Result<(Tensor, Tensor)> {
        let (space, depth) = (self.by_pixel(space)?, self.by_pixel(depth)?);
        let ([batch, rows, columns, _], channels) = (depth.dims("x")?, space.shape()[3]);
        let depth = depth.reshape(&[batch, rows, columns, self.block, self.block, channels])?.swap_axes(2, 3)?;
        Ok((space.reshape(depth.shape())?, depth))
    }
}

/// Makes each square of `block` by `block` pixels one pixel, with all their channels one after another.
fn space_to_depth(call: &Call) -> Result<Planned> {
    let (x, depth) = (call.input(0, "x")?, Depth::new(call)?);
    let ([batch, height, width, channels], block) = (depth.by_pixel(x)?.dims("x")?, depth.block);
    ensure!(height % block == 0 && width % block == 0, "block {block} does not divide images of {height} by {width}");
    let spec = depth.spec(x.dtype(), [batch, height / block, width / block, channels.saturating_mul(block * block)]);
    call.plan_direct(spec, |y| depth.aligned(x, y).and_then(|(space, depth)| depth.assign(&space)))
}

/// The reverse of `space_to_depth`.
fn depth_to_space(call: &Call) -> Result<Planned> {
    let (x, depth) = (call.input(0, "x")?, Depth::new(call)?);
    let ([batch, height, width, channels], block) = (depth.by_pixel(x)?.dims("x")?, depth.block);
    ensure!(channels % (block * block) == 0, "the square of block {block} does not divide {channels} channels");
    let shape = [batch, height.saturating_mul(block), width.saturating_mul(block), channels / (block * block)];
    call.plan_direct(depth.spec(x.dtype(), shape), |y| {
        depth.aligned(y, x).and_then(|(space, depth)| space.assign(&depth))
    })
}
