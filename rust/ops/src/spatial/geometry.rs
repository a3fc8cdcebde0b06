//! The arguments that all sliding-window ops share, and the geometry that follows from them.

use nd4j_core::WindowAxis;

use crate::prelude::*;

/// Larger sizes, strides, paddings and dilations are refused, so that no sum or product of two overflows.
const LARGEST_ARGUMENT: i64 = i32::MAX as i64;

/// How an image is stored. The tensor layer always sees `[batch, channels, spatial..]`.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) spatial_axes: usize,
    pub(super) channels_last: bool,
}

impl Format {
    /// The format whose flag for channels last is integer argument `position`, if that is given.
    pub(super) fn read(call: &Call, spatial_axes: usize, position: usize) -> Format {
        Format { spatial_axes, channels_last: call.int_or(position, 0) != 0 }
    }

    /// A stored image as `[batch, channels, spatial..]`. `name` is for the message.
    pub(super) fn image(self, stored: &Tensor, name: &str) -> Result<Tensor> {
        let rank = 2 + self.spatial_axes;
        ensure!(stored.rank() == rank, "{name} must have rank {rank}, but has shape {:?}", stored.shape());
        if self.channels_last { stored.move_axis(rank - 1, 1) } else { Ok(stored.clone()) }
    }

    /// The shape in which an image is stored.
    pub(super) fn shape(self, batch: usize, channels: usize, spatial: &[usize]) -> Dims {
        let mut shape = Dims::from_slice(spatial);
        shape.insert(if self.channels_last { spatial.len() } else { 0 }, channels);
        shape.insert(0, batch);
        shape
    }

    /// A stored `[batch, channels, spatial..]` as the tensor layer sees it, once it is known to have that shape.
    pub(super) fn expect(
        self,
        stored: &Tensor,
        name: &str,
        [batch, channels]: [usize; 2],
        spatial: &[usize],
    ) -> Result<Tensor> {
        self.image(stored.expect_shape(name, &self.shape(batch, channels, spatial))?, name)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Padding {
    /// As the arguments give it, on both sides.
    Explicit,
    /// A position for every stride, with the windows centred on the image. Where they are too sparse to need padding,
    /// centring them leaves out its first elements.
    Same,
    /// TensorFlow's rule: as `Same`, but sparse windows start at the first element.
    SameFromStart,
    /// A position for every stride, and each window ends at its position.
    Causal,
}

/// A window, before the size of the image is known.
pub(super) struct Sliding {
    pub(super) window: Vec<WindowAxis>,
    pub(super) padding: Padding,
}

impl Sliding {
    /// Reads the sizes, strides, paddings and dilations, each for all axes, and then the padding mode.
    ///
    /// A size that is not positive is taken from `weight_sizes`, if there are weights.
    pub(super) fn read(call: &Call, axes: usize, weight_sizes: Option<&[usize]>) -> Result<Sliding> {
        let padding = match call.int(4 * axes, "paddingMode")? {
            0 => Padding::Explicit,
            1 => Padding::Same,
            2 => Padding::Causal,
            other => bail!("paddingMode must be 0 (valid), 1 (same) or 2 (causal), but is {other}"),
        };
        let read_axis = |axis: usize| {
            let [size, stride, before, dilation] = [0, 1, 2, 3].map(|group| call.ints[group * axes + axis]);
            let size = weight_sizes.filter(|_| size <= 0).map_or(size, |sizes| sizes[axis] as i64);
            window_axis(size, stride, if padding == Padding::Explicit { before } else { 0 }, dilation)
        };
        Ok(Sliding { window: (0..axes).map(read_axis).collect::<Result<_>>()?, padding })
    }

    /// Pooling and transposed convolution take the causal mode to mean `Same`.
    pub(super) fn never_causal(self) -> Sliding {
        Sliding { padding: if self.padding == Padding::Causal { Padding::Same } else { self.padding }, ..self }
    }

    /// The geometry over an image with these spatial lengths.
    pub(super) fn over(&self, lengths: &[usize]) -> Result<Geometry> {
        let mut geometry = Geometry { window: Vec::new(), positions: Dims::new(), skipped: Dims::new() };
        for (axis, &length) in self.window.iter().zip(lengths) {
            let (stride, extent, length) = (axis.stride as i64, axis.extent() as i64, length as i64);
            let one_per_stride = (length + stride - 1) / stride;
            let centred = ((one_per_stride - 1) * stride + extent - length) / 2;
            let (positions, before) = match self.padding {
                Padding::Explicit => ((length + 2 * axis.padding as i64 - extent) / stride + 1, axis.padding as i64),
                Padding::Same => (one_per_stride, centred),
                Padding::SameFromStart => (one_per_stride, centred.max(0)),
                Padding::Causal => (one_per_stride, extent - 1),
            };
            ensure!(positions >= 0, "a window of {extent} does not fit length {length} with padding {before}");
            geometry.window.push(WindowAxis { padding: before.max(0) as usize, ..*axis });
            geometry.positions.push(positions as usize);
            geometry.skipped.push((-before).clamp(0, length) as usize);
        }
        Ok(geometry)
    }

    /// The spatial lengths of the image that a transposed convolution makes from `positions`.
    pub(super) fn transposed_lengths(&self, positions: &[usize]) -> Result<Dims> {
        let length = |(axis, &positions): (&WindowAxis, &usize)| {
            let spread = positions as i128 * axis.stride as i128;
            let overhang = axis.extent() as i128 - axis.stride as i128 - 2 * axis.padding as i128;
            let length = if self.padding == Padding::Explicit { spread + overhang } else { spread };
            ensure!((0..1 << 59).contains(&length), "{axis:?} turns length {positions} into {length}");
            Ok(length as usize)
        };
        self.window.iter().zip(positions).map(length).collect()
    }
}

/// One axis of a window, from a user's integers.
pub(super) fn window_axis(size: i64, stride: i64, padding: i64, dilation: i64) -> Result<WindowAxis> {
    let checked = |value: i64, least: i64, name: &str| {
        ensure!((least..=LARGEST_ARGUMENT).contains(&value), "{name} must be from {least} to 2^31 - 1, but is {value}");
        Ok(value as usize)
    };
    Ok(WindowAxis {
        size: checked(size, 1, "the kernel size")?,
        stride: checked(stride, 1, "the stride")?,
        padding: checked(padding, 0, "the padding")?,
        dilation: checked(dilation, 1, "the dilation")?,
    })
}

/// A window over an image of a known size.
pub(super) struct Geometry {
    pub(super) window: Vec<WindowAxis>,
    pub(super) positions: Dims,
    /// The elements before the first window along each axis. See [`Padding::Same`].
    skipped: Dims,
}

impl Geometry {
    /// The part of `image` that the window slides over.
    pub(super) fn covered(&self, image: &Tensor) -> Result<Tensor> {
        let mut skips = (2..).zip(&self.skipped).filter(|(_, skipped)| **skipped > 0);
        skips.try_fold(image.clone(), |image, (axis, &skipped)| {
            image.narrow(axis, skipped, image.shape()[axis] - skipped)
        })
    }

    /// [`Geometry::covered`] for an image that is about to be written. The rest of it is cleared.
    pub(super) fn covered_result(&self, image: &Tensor) -> Result<Tensor> {
        if self.skipped.iter().any(|&skipped| skipped > 0) {
            image.fill(0.0)?;
        }
        self.covered(image)
    }
}
