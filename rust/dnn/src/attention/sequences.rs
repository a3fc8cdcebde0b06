//! The descriptor of attention's sequences, whose four axes can lie in memory in any order that ends with the features.

use crate::memory::Target;
use crate::prelude::*;
use crate::rnn::sequences::report_fill;

/// cuDNN's numbers for the axes.
const TIME: usize = 0;
const BATCH: usize = 1;
const BEAM: usize = 2;
const FEATURES: usize = 3;

#[derive(Clone)]
pub(super) struct SeqData {
    pub(super) dtype: DType,
    /// The length of each axis, by its number.
    sizes: Dims,
    /// The axes from the outermost in memory to the innermost.
    axes: Dims,
    /// For each beam of each example.
    pub(super) lengths: Vec<usize>,
}

impl Descriptor for SeqData {
    const NAME: &str = "a sequence data descriptor";
}

impl SeqData {
    /// `[batch, beam, time, features]`.
    pub(super) fn shape(&self) -> [usize; 4] {
        [BATCH, BEAM, TIME, FEATURES].map(|axis| self.sizes[axis])
    }

    /// The sequences at a pointer, with the axes of [`SeqData::shape`].
    pub(super) fn at(&self, pointer: &Target) -> Result<Tensor> {
        let stored: Dims = self.axes.iter().map(|&axis| self.sizes[axis]).collect();
        let positions =
            [BATCH, BEAM, TIME, FEATURES].map(|axis| self.axes.iter().take_while(|&&other| other != axis).count());
        pointer.dense(self.dtype, &stored)?.permute(&positions)
    }

    /// `[batch, beam, time, 1]`: true within a sequence.
    pub(super) fn mask(&self, device: &'static dyn Device) -> Result<Tensor> {
        let [batch, beam, steps, _] = self.shape();
        let lengths: Vec<i64> = self.lengths.iter().map(|&length| length as i64).collect();
        let (lengths, steps) =
            (Tensor::from_slice(device, &[batch, beam, 1, 1], &lengths)?, Tensor::counter(device, &[steps, 1])?);
        map_as(DType::Bool, [&steps, &lengths], |[step, length]| step.lt(length))
    }
}

calls!(
    fn cudnnCreateSeqDataDescriptor(data: New<SeqData>) -> Result {
        data.create()
    }

    fn cudnnDestroySeqDataDescriptor(data: Slot<SeqData>) -> Result {
        data.destroy()
    }

    fn cudnnSetSeqDataDescriptor(
        data: Slot<SeqData>,
        dtype: DType,
        rank: usize,
        sizes: List,
        axes: List,
        length_count: Bytes,
        lengths: List,
        fill: Option<Memory>,
    ) -> Result {
        data.peek()?;
        if rank != 4 || fill.is_some() {
            return unsupported("sequence data with a padding value, or without four dimensions,");
        }
        ensure!(dtype.is_float(), "dtype must be a float, but is {dtype}");
        let (sizes, axes) = (sizes.counts(rank)?, axes.counts(rank)?);
        positive("sizes", &sizes)?;
        nd4j_core::element_count(&sizes)?;
        let ordered = (0..rank).all(|axis| axes.contains(&axis)) && axes[3] == FEATURES;
        ensure!(ordered, "axes must name each axis, with the features last, but are {axes:?}");
        let (count, steps) = (sizes[BATCH] * sizes[BEAM], sizes[TIME]);
        ensure!(length_count.0 == count, "length_count must be {count}, but is {}", length_count.0);
        let lengths = lengths.counts(count)?.to_vec();
        ensure!(lengths.iter().all(|&length| length <= steps), "lengths must be at most {steps}, but are {lengths:?}");
        data.set(SeqData { dtype, sizes, axes, lengths })
    }

    fn cudnnGetSeqDataDescriptor(
        data: SeqData,
        dtype: Get,
        rank: Get,
        requested: usize,
        sizes: Get,
        axes: Get,
        length_count: Get,
        requested_lengths: Bytes,
        lengths: Get,
        fill: Option<Memory>,
    ) -> Result {
        dtype.set(data.dtype)?;
        rank.set(data.axes.len())?;
        sizes.set_first(requested, &data.sizes)?;
        axes.set_first(requested, &data.axes)?;
        length_count.set(data.lengths.len())?;
        lengths.set_first(requested_lengths.0, &data.lengths)?;
        report_fill(fill, data.dtype, None)
    }
);
