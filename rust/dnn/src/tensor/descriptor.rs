//! Tensor descriptors, with cuDNN's data types and formats.

use nd4j_core::Strides;

use crate::memory::span_bytes;
use crate::prelude::*;
use crate::table::argument::{Coded, spread, unknown_code};
use crate::table::frame::Record;

/// `CUDNN_DIM_MAX`.
pub(crate) const MOST_AXES: usize = 8;

const DATA_TYPES: [(i64, DType); 8] = [
    (0, DType::F32),
    (1, DType::F64),
    (2, DType::F16),
    (3, DType::I8),
    (4, DType::I32),
    (6, DType::U8),
    (9, DType::BF16),
    (10, DType::I64),
];

impl Coded for DType {
    fn from_code(name: &str, code: i64) -> Result<DType> {
        match DATA_TYPES.iter().find(|(known, _)| *known == code) {
            Some(&(_, dtype)) => Ok(dtype),
            None if matches!(code, 5 | 7 | 8) => unsupported("a vectorised type of 8-bit integers"),
            None => Err(unknown_code(name, code)),
        }
    }

    fn code(self) -> i64 {
        DATA_TYPES.iter().find(|(_, dtype)| *dtype == self).map_or(-1, |&(code, _)| code)
    }
}

coded_argument!(DType);

choices!(
    /// Where the channels lie in memory. The axes are batch, channels and then space in every format.
    pub(crate) enum Format {
        ChannelsFirst = 0,
        ChannelsLast = 1,
        Vectorised = 2,
    }
);

#[derive(Clone, Debug)]
pub(crate) struct TensorDescriptor {
    pub(crate) dtype: DType,
    pub(crate) layout: Layout,
    /// Whether an array stood for it. It then describes any array of its shape, whatever that one's strides.
    pub(crate) of_array: bool,
}

impl Descriptor for TensorDescriptor {
    const NAME: &str = "a tensor descriptor";

    fn of_array(record: &Record) -> Result<TensorDescriptor> {
        let array = record.array()?;
        positive(record.name, array.shape)?;
        Ok(TensorDescriptor { dtype: array.dtype, layout: array.layout()?, of_array: true })
    }
}

impl TensorDescriptor {
    /// A dense tensor in a format.
    pub(crate) fn packed(format: Format, dtype: DType, shape: &[usize]) -> Result<TensorDescriptor> {
        check_shape(shape)?;
        let layout = match format {
            Format::Vectorised => return unsupported("the format NCHW_VECT_C"),
            Format::ChannelsLast if shape.len() > 2 => {
                let last = shape.len() - 1;
                let stored: Dims = [0].into_iter().chain(2..=last).chain([1]).map(|axis| shape[axis]).collect();
                Layout::row_major(&stored)?.permute(&[0, last].into_iter().chain(1..last).collect::<Dims>())?
            }
            _ => Layout::row_major(shape)?,
        };
        TensorDescriptor { dtype, layout, of_array: false }.within_limit()
    }

    pub(crate) fn strided(dtype: DType, shape: &[usize], strides: &[usize]) -> Result<TensorDescriptor> {
        check_shape(shape)?;
        positive("the strides", strides)?;
        let strides: Strides = strides.iter().map(|&stride| stride as isize).collect();
        TensorDescriptor { dtype, layout: Layout::new(shape, &strides, 0)?, of_array: false }.within_limit()
    }

    /// Sizes and strides must fit the `int`s in which they are read back.
    fn within_limit(self) -> Result<TensorDescriptor> {
        if self.bytes() / self.dtype.size() > i32::MAX as usize {
            return unsupported("a descriptor that spans 2^31 elements or more");
        }
        Ok(self)
    }

    pub(crate) fn shape(&self) -> &[usize] {
        self.layout.shape()
    }

    pub(crate) fn bytes(&self) -> usize {
        span_bytes(self.dtype, &self.layout)
    }
}

/// Fails unless a descriptor can have this many axes.
pub(crate) fn checked_rank(rank: usize) -> Result<usize> {
    ensure!(rank > 0, "the number of dimensions must be positive, but is 0");
    if rank <= MOST_AXES { Ok(rank) } else { unsupported(format_args!("a descriptor of {rank} dimensions")) }
}

fn check_shape(shape: &[usize]) -> Result {
    checked_rank(shape.len())?;
    positive("the dimensions", shape)
}

arguments!(
    /// A number for each axis of a 4-d tensor.
    pub(crate) struct Four {
        n: usize,
        c: usize,
        h: usize,
        w: usize,
    }

    /// The places for a [`Four`].
    pub(crate) struct GetFour<'a> {
        n: Get<'a>,
        c: Get<'a>,
        h: Get<'a>,
        w: Get<'a>,
    }
);

impl Four {
    pub(crate) fn values(&self) -> [usize; 4] {
        [self.n, self.c, self.h, self.w]
    }
}

impl GetFour<'_> {
    /// `name` is for the message if there are not four values.
    pub(crate) fn set(&self, name: &str, values: &[usize]) -> Result {
        spread(name, values, &[self.n, self.c, self.h, self.w])
    }
}

calls!(
    fn cudnnCreateTensorDescriptor(tensor: New<TensorDescriptor>) -> Result {
        tensor.create()
    }

    fn cudnnDestroyTensorDescriptor(tensor: Slot<TensorDescriptor>) -> Result {
        tensor.destroy()
    }

    fn cudnnSetTensor4dDescriptor(tensor: Slot<TensorDescriptor>, format: Format, dtype: DType, shape: Four) -> Result {
        tensor.set(TensorDescriptor::packed(format, dtype, &shape.values())?)
    }

    fn cudnnSetTensor4dDescriptorEx(
        tensor: Slot<TensorDescriptor>,
        dtype: DType,
        shape: Four,
        strides: Four,
    ) -> Result {
        tensor.set(TensorDescriptor::strided(dtype, &shape.values(), &strides.values())?)
    }

    fn cudnnGetTensor4dDescriptor(tensor: TensorDescriptor, dtype: Get, shape: GetFour, strides: GetFour) -> Result {
        dtype.set(tensor.dtype)?;
        shape.set("tensor", tensor.shape())?;
        strides.set("tensor", bytemuck::cast_slice(tensor.layout.strides()))
    }

    fn cudnnSetTensorNdDescriptor(
        tensor: Slot<TensorDescriptor>,
        dtype: DType,
        rank: usize,
        shape: List,
        strides: List,
    ) -> Result {
        tensor.set(TensorDescriptor::strided(dtype, &shape.counts(checked_rank(rank)?)?, &strides.counts(rank)?)?)
    }

    fn cudnnSetTensorNdDescriptorEx(
        tensor: Slot<TensorDescriptor>,
        format: Format,
        dtype: DType,
        rank: usize,
        shape: List,
    ) -> Result {
        tensor.set(TensorDescriptor::packed(format, dtype, &shape.counts(checked_rank(rank)?)?)?)
    }

    fn cudnnGetTensorNdDescriptor(
        tensor: TensorDescriptor,
        requested: usize,
        dtype: Get,
        rank: Get,
        shape: Get,
        strides: Get,
    ) -> Result {
        dtype.set(tensor.dtype)?;
        rank.set(tensor.layout.rank())?;
        shape.set_first(requested, tensor.shape())?;
        strides.set_first(requested, tensor.layout.strides())
    }

    fn cudnnGetTensorSizeInBytes(tensor: TensorDescriptor, size: Out) -> Result {
        size.set(tensor.bytes())
    }
);
