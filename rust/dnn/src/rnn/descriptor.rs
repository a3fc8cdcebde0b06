//! The RNN descriptor.

use crate::algorithm::Algorithm;
use crate::dropout::Dropout;
use crate::prelude::*;

/// The flag that allows padded sequences. They are always allowed here.
const PADDED_IO: i32 = 1;

choices!(
    #[derive(Default)]
    pub(super) enum Cell {
        #[default]
        Relu = 0,
        Tanh = 1,
        Lstm = 2,
        Gru = 3,
    }

    #[derive(Default)]
    pub(super) enum Biases {
        None = 0,
        Input = 1,
        #[default]
        Both = 2,
        Recurrent = 3,
    }

    #[derive(Default)]
    pub(super) enum Direction {
        #[default]
        Forwards = 0,
        Both = 1,
    }

    #[derive(Default)]
    pub(super) enum InputMode {
        #[default]
        Linear = 0,
        /// The first layer adds its input to each gate, without weights.
        Skip = 1,
    }

    #[derive(Default)]
    enum ClipMode {
        #[default]
        None = 0,
        MinMax = 1,
    }
);

arguments!(
    /// Bounds for an LSTM's state.
    #[derive(Clone, Default)]
    struct Clip {
        mode: ClipMode,
        nan: NanPropagation,
        low: f64,
        high: f64,
    }

    struct GetClip<'a> {
        mode: Get<'a>,
        nan: Get<'a>,
        low: Get<'a>,
        high: Get<'a>,
    }
);

#[derive(Clone)]
pub(crate) struct Rnn {
    algorithm: Choice<4>,
    pub(super) cell: Cell,
    pub(super) biases: Biases,
    direction: Direction,
    pub(super) input_mode: InputMode,
    pub(super) dtype: DType,
    precision: DType,
    math_type: MathType,
    /// Zero if the descriptor was set by the old call, which leaves it and the type to the input.
    pub(super) input_size: usize,
    pub(super) hidden_size: usize,
    /// The size of each direction's output: less than the hidden size if an LSTM projects it.
    pub(super) output_size: usize,
    pub(super) layers: usize,
    dropout: u64,
    flags: i32,
    clip: Clip,
}

impl Default for Rnn {
    fn default() -> Rnn {
        Rnn {
            algorithm: Choice::default(),
            cell: Cell::default(),
            biases: Biases::default(),
            direction: Direction::default(),
            input_mode: InputMode::default(),
            dtype: DType::F32,
            precision: DType::F32,
            math_type: MathType::default(),
            input_size: 0,
            hidden_size: 0,
            output_size: 0,
            layers: 0,
            dropout: 0,
            flags: 0,
            clip: Clip::default(),
        }
    }
}

impl Descriptor for Rnn {
    const NAME: &str = "an RNN descriptor";
}

impl Rnn {
    pub(super) fn directions(&self) -> usize {
        1 + self.direction as usize
    }

    /// Each direction of each layer is a pseudo-layer.
    pub(super) fn pseudo_layers(&self) -> usize {
        self.layers * self.directions()
    }

    pub(super) fn gates(&self) -> usize {
        match self.cell {
            Cell::Relu | Cell::Tanh => 1,
            Cell::Gru => 3,
            Cell::Lstm => 4,
        }
    }

    pub(super) fn projects(&self) -> bool {
        self.output_size < self.hidden_size
    }

    pub(super) fn clip(&self) -> Option<[f64; 2]> {
        (self.clip.mode == ClipMode::MinMax).then_some([self.clip.low, self.clip.high])
    }

    pub(super) fn dropout(&self) -> Result<Option<Dropout>> {
        Slot::new("the RNN's dropout", self.dropout).optional()
    }

    /// The descriptor for an input, which must agree with all that it says of that.
    pub(super) fn for_input(&self, dtype: DType, input_size: usize) -> Result<Rnn> {
        ensure!(
            self.input_size == 0 || (dtype, input_size) == (self.dtype, self.input_size),
            "the RNN takes {} features of {}, not {input_size} of {dtype}",
            self.input_size,
            self.dtype
        );
        Rnn { dtype, input_size, ..self.clone() }.complete()
    }

    /// The descriptor, if it says all that the weights depend on.
    pub(super) fn complete(self) -> Result<Rnn> {
        self.check_sizes()?;
        let Rnn { input_size, hidden_size, .. } = self;
        ensure!(input_size > 0, "the RNN has no input size: set it with cudnnSetRNNDescriptor_v8");
        ensure!(self.dtype.is_float(), "an RNN's type must be a float, but is {}", self.dtype);
        let fits = self.input_mode == InputMode::Linear || input_size == hidden_size;
        ensure!(fits, "an input without weights must have the hidden size, {hidden_size}, not {input_size}");
        nd4j_core::element_count(&[self.pseudo_layers(), self.gates(), hidden_size, input_size + 4 * hidden_size])?;
        Ok(self)
    }

    fn check_sizes(&self) -> Result {
        positive(
            "the hidden size, the projection's size and the layers",
            &[self.hidden_size, self.output_size, self.layers],
        )?;
        let fits = self.output_size == self.hidden_size || (self.cell == Cell::Lstm && self.projects());
        ensure!(fits, "a {:?} of {} units cannot project to {}", self.cell, self.hidden_size, self.output_size);
        Ok(())
    }
}

#[derive(Clone)]
struct PersistentPlan;

impl Descriptor for PersistentPlan {
    const NAME: &str = "a persistent RNN plan";
}

calls!(
    fn cudnnCreateRNNDescriptor(rnn: New<Rnn>) -> Result {
        rnn.create_with(Rnn::default())
    }

    fn cudnnDestroyRNNDescriptor(rnn: Slot<Rnn>) -> Result {
        rnn.destroy()
    }

    fn cudnnSetRNNDescriptor_v8(
        rnn: Slot<Rnn>,
        algorithm: Choice<4>,
        cell: Cell,
        biases: Biases,
        direction: Direction,
        input_mode: InputMode,
        dtype: DType,
        precision: DType,
        math_type: MathType,
        input_size: usize,
        hidden_size: usize,
        output_size: usize,
        layers: usize,
        dropout: Slot<Dropout>,
        flags: i32,
    ) -> Result {
        dropout.optional()?;
        positive("input_size", &[input_size])?;
        let value = Rnn {
            algorithm,
            cell,
            biases,
            direction,
            input_mode,
            dtype,
            precision,
            math_type,
            input_size,
            hidden_size,
            output_size,
            layers,
            dropout: dropout.handle(),
            flags,
            clip: rnn.get()?.clip,
        };
        rnn.set(value.complete()?)
    }

    fn cudnnGetRNNDescriptor_v8(
        rnn: Rnn,
        algorithm: Get,
        cell: Get,
        biases: Get,
        direction: Get,
        input_mode: Get,
        dtype: Get,
        precision: Get,
        math_type: Get,
        input_size: Get,
        hidden_size: Get,
        output_size: Get,
        layers: Get,
        dropout: Get,
        flags: Get,
    ) -> Result {
        algorithm.set(rnn.algorithm)?;
        cell.set(rnn.cell)?;
        biases.set(rnn.biases)?;
        direction.set(rnn.direction)?;
        input_mode.set(rnn.input_mode)?;
        dtype.set(rnn.dtype)?;
        precision.set(rnn.precision)?;
        math_type.set(rnn.math_type)?;
        input_size.set(rnn.input_size)?;
        hidden_size.set(rnn.hidden_size)?;
        output_size.set(rnn.output_size)?;
        layers.set(rnn.layers)?;
        dropout.set(rnn.dropout)?;
        flags.set(rnn.flags)
    }

    fn cudnnSetRNNDescriptor_v6(
        _handle: Handle,
        rnn: Slot<Rnn>,
        hidden_size: usize,
        layers: usize,
        dropout: Slot<Dropout>,
        input_mode: InputMode,
        direction: Direction,
        cell: Cell,
        algorithm: Choice<4>,
        precision: DType,
    ) -> Result {
        dropout.optional()?;
        let value = Rnn {
            algorithm,
            cell,
            direction,
            input_mode,
            dtype: precision,
            precision,
            input_size: 0,
            hidden_size,
            output_size: hidden_size,
            layers,
            dropout: dropout.handle(),
            ..rnn.get()?
        };
        value.check_sizes()?;
        rnn.set(value)
    }

    fn cudnnGetRNNDescriptor_v6(
        _handle: Handle,
        rnn: Rnn,
        hidden_size: Get,
        layers: Get,
        dropout: Get,
        input_mode: Get,
        direction: Get,
        cell: Get,
        algorithm: Get,
        precision: Get,
    ) -> Result {
        hidden_size.set(rnn.hidden_size)?;
        layers.set(rnn.layers)?;
        dropout.set(rnn.dropout)?;
        input_mode.set(rnn.input_mode)?;
        direction.set(rnn.direction)?;
        cell.set(rnn.cell)?;
        algorithm.set(rnn.algorithm)?;
        precision.set(rnn.precision)
    }

    fn cudnnSetRNNMatrixMathType(rnn: Slot<Rnn>, math_type: MathType) -> Result {
        rnn.update(|rnn| rnn.math_type = math_type)
    }

    fn cudnnGetRNNMatrixMathType(rnn: Rnn, math_type: Out) -> Result {
        math_type.set(rnn.math_type)
    }

    fn cudnnSetRNNBiasMode(rnn: Slot<Rnn>, biases: Biases) -> Result {
        rnn.update(|rnn| rnn.biases = biases)
    }

    fn cudnnGetRNNBiasMode(rnn: Rnn, biases: Out) -> Result {
        biases.set(rnn.biases)
    }

    fn cudnnSetRNNPaddingMode(rnn: Slot<Rnn>, mode: i32) -> Result {
        ensure!(mode & !PADDED_IO == 0, "mode is {mode}, which names nothing");
        rnn.update(|rnn| rnn.flags = rnn.flags & !PADDED_IO | mode)
    }

    fn cudnnGetRNNPaddingMode(rnn: Rnn, mode: Out) -> Result {
        mode.set(rnn.flags & PADDED_IO)
    }

    fn cudnnRNNSetClip_v8(rnn: Slot<Rnn>, clip: Clip) -> Result {
        ensure!(clip.low <= clip.high, "low must not be above high, but they are {} and {}", clip.low, clip.high);
        rnn.update(|rnn| rnn.clip = clip)
    }

    fn cudnnRNNGetClip_v8(rnn: Rnn, clip: GetClip) -> Result {
        clip.mode.set(rnn.clip.mode)?;
        clip.nan.set(rnn.clip.nan)?;
        clip.low.set(rnn.clip.low)?;
        clip.high.set(rnn.clip.high)
    }

    fn cudnnRNNSetClip(_handle: Handle, rnn: Slot<Rnn>, clip: Clip) -> Result {
        cudnnRNNSetClip_v8(rnn, clip)
    }

    fn cudnnRNNGetClip(_handle: Handle, rnn: Rnn, clip: GetClip) -> Result {
        cudnnRNNGetClip_v8(rnn, clip)
    }

    fn cudnnSetRNNProjectionLayers(_handle: Handle, rnn: Slot<Rnn>, output_size: usize, second_size: usize) -> Result {
        ensure!(second_size == 0, "the size of the output projection must be 0, but is {second_size}");
        let value = Rnn { output_size, ..rnn.get()? };
        value.check_sizes()?;
        rnn.set(value)
    }

    fn cudnnGetRNNProjectionLayers(_handle: Handle, rnn: Rnn, output_size: Get, second_size: Get) -> Result {
        output_size.set(rnn.output_size)?;
        second_size.set(0)
    }

    // The rest prepare cuDNN's persistent kernels. All algorithms are one here, so these only check their arguments.
    fn cudnnCreatePersistentRNNPlan(_rnn: Rnn, batch: usize, _dtype: DType, plan: New<PersistentPlan>) -> Result {
        positive("batch", &[batch])?;
        plan.create_with(PersistentPlan)
    }

    fn cudnnDestroyPersistentRNNPlan(plan: Slot<PersistentPlan>) -> Result {
        plan.destroy()
    }

    fn cudnnSetPersistentRNNPlan(rnn: Rnn, _plan: PersistentPlan) -> Result {
        rnn.check_sizes()
    }

    fn cudnnBuildRNNDynamic(_handle: Handle, rnn: Rnn, batch: usize) -> Result {
        positive("batch", &[batch])?;
        rnn.check_sizes()
    }

    fn cudnnSetRNNAlgorithmDescriptor(_handle: Handle, rnn: Rnn, _algorithm: Algorithm) -> Result {
        rnn.check_sizes()
    }
);
