//! A batch of sequences in one of cuDNN's layouts. The passes work on `[time, batch, features]`, zero where padded.

use nd4j_core::{Combine, host};

use crate::memory::Target;
use crate::prelude::*;
use crate::table::frame::Record;

choices!(
    enum Arrangement {
        TimeMajor = 0,
        /// Step after step, each with only the sequences that reach it. The longest sequence comes first.
        Packed = 1,
        BatchMajor = 2,
    }
);

#[derive(Clone)]
pub(crate) struct Sequences {
    pub(super) dtype: DType,
    arrangement: Arrangement,
    pub(super) steps: usize,
    pub(super) width: usize,
    pub(super) lengths: Vec<usize>,
    /// What an output gets where it is padded.
    fill: Option<f64>,
}

impl Descriptor for Sequences {
    const NAME: &str = "an RNN data descriptor";

    fn of_array(record: &Record) -> Result<Sequences> {
        let tensor = TensorDescriptor::of_array(record)?;
        let &[steps, batch, width] = tensor.shape() else { return Err(record.is_not("[time, batch, features]")) };
        let (dtype, arrangement) = (tensor.dtype, Arrangement::TimeMajor);
        Ok(Sequences { dtype, arrangement, steps, width, lengths: host::filled(steps, batch)?, fill: None })
    }
}

impl Sequences {
    /// The packed sequences that the old calls describe, with a tensor of `[batch, features, 1]` for each step.
    pub(super) fn of_steps(descriptors: List, steps: usize) -> Result<Sequences> {
        positive("steps", &[steps])?;
        let name = descriptors.0.name;
        let descriptors = Slot::<TensorDescriptor>::all(descriptors, steps)?;
        let first = descriptors[0].get()?;
        let (batch, width) = (first.layout.length_of(0)?, first.layout.length_of(1)?);
        let (mut lengths, mut active) = (host::zeroed(batch)?, batch);
        for (step, descriptor) in descriptors.iter().enumerate() {
            let TensorDescriptor { dtype, layout, .. } = descriptor.get()?;
            let batch = layout.length_of(0)?;
            let fits =
                dtype == first.dtype && layout.is_row_major() && batch <= active && layout.len() == batch * width;
            ensure!(
                fits,
                "{name}[{step}] is {dtype} {:?}, but must be dense {} [at most {active}, {width}]",
                layout.shape(),
                first.dtype
            );
            active = batch;
            lengths[..active].fill(step + 1);
        }
        Ok(Sequences { dtype: first.dtype, arrangement: Arrangement::Packed, steps, width, lengths, fill: None })
    }

    fn shape(&self) -> [usize; 3] {
        [self.steps, self.lengths.len(), self.width]
    }

    fn is_ragged(&self) -> bool {
        self.lengths.iter().any(|&length| length < self.steps)
    }

    /// `[time, batch, 1]`: 1 within a sequence and 0 in its padding; or `None` if there is no padding.
    pub(super) fn mask(&self, device: &'static dyn Device) -> Result<Option<Tensor>> {
        if !self.is_ragged() {
            return Ok(None);
        }
        let lengths: Vec<i64> = self.lengths.iter().map(|&length| length as i64).collect();
        let lengths = Tensor::from_slice(device, &[lengths.len(), 1], &lengths)?;
        let steps = Tensor::counter(device, &[self.steps, 1, 1])?;
        map_as(self.dtype.widened(), [&steps, &lengths], |[step, length]| step.lt(length)).map(Some)
    }

    /// Which row of `[time · batch, features]` each packed row is.
    fn packed_rows(&self, device: &'static dyn Device) -> Result<Tensor> {
        let batch = self.lengths.len();
        let reaching = |step| (0..batch).take_while(move |&example| self.lengths[example] > step);
        let rows =
            (0..self.lengths[0]).flat_map(|step| reaching(step).map(move |example| (step * batch + example) as i64));
        let rows = host::collected(rows)?;
        Tensor::vector(device, &rows)
    }

    /// The sequences that lie at a pointer.
    pub(super) fn at(self, pointer: &Target) -> Result<Batch> {
        let [steps, batch, width] = self.shape();
        let data = match self.arrangement {
            Arrangement::BatchMajor => pointer.dense(self.dtype, &[batch, steps, width])?.swap_axes(0, 1)?,
            Arrangement::Packed if self.is_ragged() => {
                pointer.dense(self.dtype, &[self.lengths.iter().sum(), width])?
            }
            _ => pointer.dense(self.dtype, &self.shape())?,
        };
        Ok(Batch { name: pointer.name, sequences: self, data })
    }
}

/// Sequences and their elements.
pub(super) struct Batch {
    name: &'static str,
    pub(super) sequences: Sequences,
    /// `[time, batch, features]`, or `[rows, features]` if they are packed and differ in length.
    pub(super) data: Tensor,
}

impl Batch {
    /// Fails unless these are the sequences of `input`, with `width` features.
    pub(super) fn check_like(&self, input: &Sequences, width: usize) -> Result {
        let own = &self.sequences;
        ensure!(
            (own.dtype, own.steps, &own.lengths, own.width) == (input.dtype, input.steps, &input.lengths, width),
            "{} must have {width} features of {} in sequences of {:?}, not {} of {} in sequences of {:?}",
            self.name,
            input.dtype,
            input.lengths,
            own.width,
            own.dtype,
            own.lengths
        );
        Ok(())
    }

    /// The elements, with zeros wherever the sequences' [`Sequences::mask`] is.
    pub(super) fn load(&self, mask: Option<&Tensor>) -> Result<Tensor> {
        let [steps, batch, width] = self.sequences.shape();
        if self.data.rank() == 3 {
            return mask.map_or(Ok(self.data.clone()), |mask| map([&self.data, mask], |[x, mask]| mask.select(x, 0.0)));
        }
        let padded = self.data.zeros(&[steps * batch, width])?;
        padded.put(Combine::Assign, &self.data, &self.sequences.packed_rows(padded.device())?, 0)?;
        padded.reshape(&[steps, batch, width])
    }

    /// Has `write` give the elements as `[time, batch, features]`, of which the padding is then replaced or dropped.
    pub(super) fn store(&self, mask: Option<&Tensor>, write: impl FnOnce(&Tensor) -> Result) -> Result {
        let [steps, batch, width] = self.sequences.shape();
        let padded =
            if self.data.rank() == 3 { self.data.clone() } else { self.data.scratch(&[steps, batch, width])? };
        write(&padded)?;
        if self.data.rank() == 3 {
            let fill = self.sequences.fill.unwrap_or(0.0);
            return mask.map_or(Ok(()), |mask| padded.compute([&padded, mask], |[y, mask]| mask.select(y, fill)));
        }
        padded.reshape(&[steps * batch, width])?.take_into(&self.sequences.packed_rows(padded.device())?, 0, &self.data)
    }
}

/// Stores a padding value for a caller, in the type of the data that it pads.
pub(crate) fn report_fill(place: Option<Memory>, dtype: DType, fill: Option<f64>) -> Result {
    place.map_or(Ok(()), |place| place.write_float(dtype, fill.unwrap_or(0.0)))
}

calls!(
    fn cudnnCreateRNNDataDescriptor(data: New<Sequences>) -> Result {
        data.create()
    }

    fn cudnnDestroyRNNDataDescriptor(data: Slot<Sequences>) -> Result {
        data.destroy()
    }

    fn cudnnSetRNNDataDescriptor(
        data: Slot<Sequences>,
        dtype: DType,
        arrangement: Arrangement,
        steps: usize,
        batch: usize,
        width: usize,
        lengths: List,
        fill: Option<Scale>,
    ) -> Result {
        positive("steps, batch and width", &[steps, batch, width])?;
        nd4j_core::element_count(&[steps, batch, width])?;
        ensure!(dtype.is_float(), "dtype must be a float, but is {dtype}");
        let lengths = lengths.counts(batch)?.to_vec();
        ensure!(lengths.iter().all(|&length| length <= steps), "lengths must be at most {steps}, but are {lengths:?}");
        let sorted = arrangement != Arrangement::Packed || lengths.is_sorted_by(|first, second| first >= second);
        ensure!(sorted, "packed sequences must have the longest first, but their lengths are {lengths:?}");
        let fill = fill.map(|fill| fill.stored_as(dtype)).transpose()?;
        data.set(Sequences { dtype, arrangement, steps, width, lengths, fill })
    }

    fn cudnnGetRNNDataDescriptor(
        data: Sequences,
        dtype: Get,
        arrangement: Get,
        steps: Get,
        batch: Get,
        width: Get,
        requested: usize,
        lengths: Get,
        fill: Option<Memory>,
    ) -> Result {
        let count = data.lengths.len();
        ensure!(requested == 0 || requested >= count, "requested must be 0 or at least {count}, but is {requested}");
        dtype.set(data.dtype)?;
        arrangement.set(data.arrangement)?;
        steps.set(data.steps)?;
        batch.set(count)?;
        width.set(data.width)?;
        lengths.set_first(requested, &data.lengths)?;
        report_fill(fill, data.dtype, data.fill)
    }
);
