//! The RNN calls from before cuDNN 8: those with a tensor descriptor for each step, and their `Ex` forms.

use super::GradientMode;
use super::descriptor::Rnn;
use super::network::Network;
use super::sequences::{Batch, Sequences};
use crate::algorithm::Search;
use crate::prelude::*;
use crate::tensor::descriptor::Format;

arguments!(
    /// A forward pass's parameters between its input and its output.
    struct ForwardStart {
        hx: Option<Input>,
        cx: Option<Input>,
        w: FilterInput,
    }

    struct ForwardEnd {
        hy: Option<Output>,
        cy: Option<Output>,
    }

    struct Forward<'a> {
        handle: Handle<'a>,
        rnn: Rnn,
        steps: usize,
        x_descriptors: List<'a>,
        x: Source<'a>,
        start: ForwardStart,
        y_descriptors: List<'a>,
        y: Destination<'a>,
        end: ForwardEnd,
    }

    /// A pair of parameters that cuDNN keeps for a later use. They must be null.
    struct Reserved<'a> {
        _descriptor: Slot<Sequences>,
        data: Option<Source<'a>>,
    }

    struct ForwardEx<'a> {
        handle: Handle<'a>,
        rnn: Rnn,
        x_descriptor: Sequences,
        x: Source<'a>,
        start: ForwardStart,
        y_descriptor: Sequences,
        y: Destination<'a>,
        end: ForwardEnd,
        keys: Reserved<'a>,
        context: Reserved<'a>,
        attention: Reserved<'a>,
        queries: Reserved<'a>,
    }

    /// A backward pass's parameters between the gradient of its output and that of its input.
    struct BackwardStart {
        dhy: Option<Input>,
        dcy: Option<Input>,
        w: FilterInput,
        _hx: Option<Input>,
        _cx: Option<Input>,
    }

    struct BackwardEnd {
        dhx: Option<Output>,
        dcx: Option<Output>,
    }

    struct BackwardData<'a> {
        handle: Handle<'a>,
        rnn: Rnn,
        steps: usize,
        _y_descriptors: List<'a>,
        _y: Option<Source<'a>>,
        dy_descriptors: List<'a>,
        dy: Source<'a>,
        start: BackwardStart,
        dx_descriptors: List<'a>,
        dx: Destination<'a>,
        end: BackwardEnd,
    }

    struct BackwardWeights<'a> {
        handle: Handle<'a>,
        rnn: Rnn,
        steps: usize,
        x_descriptors: List<'a>,
        _x: Option<Source<'a>>,
        _hx: Option<Input>,
        _y_descriptors: List<'a>,
        _y: Option<Source<'a>>,
    }

    /// The parameters that name a matrix or a bias.
    struct LinearLayer<'a> {
        _handle: Handle<'a>,
        rnn: Rnn,
        pseudo_layer: usize,
        x: TensorDescriptor,
        w_descriptor: FilterDescriptor,
        w: Source<'a>,
        linear_layer: usize,
    }
);

fn check_unused(reserved: &[&Reserved]) -> Result {
    if reserved.iter().any(|pair| pair.data.is_some()) { unsupported("attention inside an RNN") } else { Ok(()) }
}

impl ForwardStart {
    fn run(&self, handle: Handle, rnn: &Rnn, [x, y]: [Batch; 2], end: &ForwardEnd, reserve: Option<&Space>) -> Result {
        let network = Network::new(handle, rnn, &x.sequences)?;
        let states = [[self.hx.as_deref(), self.cx.as_deref()], [end.hy.as_deref(), end.cy.as_deref()]];
        network.forward(&network.rnn.weights_in(self.w.named())?, [&x, &y], states, reserve)
    }
}

impl Forward<'_> {
    fn run(&self, reserve: Option<&Space>) -> Result {
        let x = Sequences::of_steps(self.x_descriptors, self.steps)?.at(&self.x)?;
        let y = Sequences::of_steps(self.y_descriptors, self.steps)?.at(&self.y)?;
        self.start.run(self.handle, &self.rnn, [x, y], &self.end, reserve)
    }
}

impl ForwardEx<'_> {
    fn run(self, reserve: Option<&Space>) -> Result {
        check_unused(&[&self.keys, &self.context, &self.attention, &self.queries])?;
        let sequences = [self.x_descriptor.at(&self.x)?, self.y_descriptor.at(&self.y)?];
        self.start.run(self.handle, &self.rnn, sequences, &self.end, reserve)
    }
}

impl BackwardStart {
    fn run(&self, handle: Handle, rnn: &Rnn, [dx, dy]: [Batch; 2], end: &BackwardEnd, reserve: &Space) -> Result {
        let network = Network::new(handle, rnn, &dx.sequences)?;
        let states = [[end.dhx.as_deref(), end.dcx.as_deref()], [self.dhy.as_deref(), self.dcy.as_deref()]];
        network.backward_data(&network.rnn.weights_in(self.w.named())?, [&dx, &dy], states, reserve)
    }
}

impl BackwardData<'_> {
    fn run(&self, reserve: &Space) -> Result {
        let dx = Sequences::of_steps(self.dx_descriptors, self.steps)?.at(&self.dx)?;
        let dy = Sequences::of_steps(self.dy_descriptors, self.steps)?.at(&self.dy)?;
        self.start.run(self.handle, &self.rnn, [dx, dy], &self.end, reserve)
    }
}

fn add_gradient(handle: Handle, rnn: &Rnn, x: &Sequences, dw: &FilterOutput, reserve: &Space) -> Result {
    let network = Network::new(handle, rnn, x)?;
    network.backward_weights(GradientMode::Add.blend(&network.rnn.weights_in(dw.named())?), reserve)
}

impl BackwardWeights<'_> {
    fn run(&self, dw: &FilterOutput, reserve: &Space) -> Result {
        add_gradient(self.handle, &self.rnn, &Sequences::of_steps(self.x_descriptors, self.steps)?, dw, reserve)
    }
}

impl LinearLayer<'_> {
    /// Describes the matrix (0) or the bias (1). One that the network lacks gets a null address.
    fn locate(&self, which: usize, descriptor: Slot<FilterDescriptor>, address: Out) -> Result {
        let rnn = self.rnn.for_input(self.x.dtype, self.x.layout.length_of(1)?)?;
        rnn.weights_in(("w", &self.w.described(&self.w_descriptor.tensor)?))?;
        let Some(part) = rnn.linear_layer(self.pseudo_layer, self.linear_layer)?[which] else { return address.set(0) };
        descriptor.set(FilterDescriptor::new(Format::ChannelsFirst, rnn.dtype, &[1, part.rows, part.columns])?)?;
        address.set(self.w.element_address(rnn.dtype, part.start)?)
    }
}

calls!(
    fn cudnnGetRNNParamsSize(_handle: Handle, rnn: Rnn, x: TensorDescriptor, size: Out, dtype: DType) -> Result {
        size.set(rnn.for_input(dtype, x.layout.length_of(1)?)?.weight_bytes())
    }

    fn cudnnGetRNNWorkspaceSize(handle: Handle, rnn: Rnn, steps: usize, x_descriptors: List, size: Out) -> Result {
        Network::new(handle, &rnn, &Sequences::of_steps(x_descriptors, steps)?)?;
        size.set(0)
    }

    fn cudnnGetRNNTrainingReserveSize(
        handle: Handle,
        rnn: Rnn,
        steps: usize,
        x_descriptors: List,
        size: Out,
    ) -> Result {
        size.set(Network::new(handle, &rnn, &Sequences::of_steps(x_descriptors, steps)?)?.reserve_size()?)
    }

    fn cudnnGetRNNLinLayerMatrixParams(layer: LinearLayer, matrix: Slot<FilterDescriptor>, address: Out) -> Result {
        layer.locate(0, matrix, address)
    }

    fn cudnnGetRNNLinLayerBiasParams(layer: LinearLayer, bias: Slot<FilterDescriptor>, address: Out) -> Result {
        layer.locate(1, bias, address)
    }

    fn cudnnRNNForwardInference(pass: Forward, _workspace: Space) -> Result {
        pass.run(None)
    }

    fn cudnnRNNForwardTraining(pass: Forward, _workspace: Space, reserve: Space) -> Result {
        pass.run(Some(&reserve))
    }

    fn cudnnRNNBackwardData(pass: BackwardData, _workspace: Space, reserve: Space) -> Result {
        pass.run(&reserve)
    }

    fn cudnnRNNBackwardWeights(pass: BackwardWeights, _workspace: Space, dw: FilterOutput, reserve: Space) -> Result {
        pass.run(&dw, &reserve)
    }

    fn cudnnRNNForwardInferenceEx(pass: ForwardEx, _workspace: Space) -> Result {
        pass.run(None)
    }

    fn cudnnRNNForwardTrainingEx(pass: ForwardEx, _workspace: Space, reserve: Space) -> Result {
        pass.run(Some(&reserve))
    }

    fn cudnnRNNBackwardDataEx(
        handle: Handle,
        rnn: Rnn,
        _y_descriptor: Sequences,
        _y: Option<Source>,
        dy_descriptor: Sequences,
        dy: Source,
        dcontext: Reserved,
        start: BackwardStart,
        dx_descriptor: Sequences,
        dx: Destination,
        end: BackwardEnd,
        dkeys: Reserved,
        _workspace: Space,
        reserve: Space,
    ) -> Result {
        check_unused(&[&dcontext, &dkeys])?;
        start.run(handle, &rnn, [dx_descriptor.at(&dx)?, dy_descriptor.at(&dy)?], &end, &reserve)
    }

    fn cudnnRNNBackwardWeightsEx(
        handle: Handle,
        rnn: Rnn,
        x_descriptor: Sequences,
        _x: Option<Source>,
        _hx: Option<Input>,
        _y_descriptor: Sequences,
        _y: Option<Source>,
        _workspace: Space,
        dw: FilterOutput,
        reserve: Space,
    ) -> Result {
        add_gradient(handle, &rnn, &x_descriptor, &dw, &reserve)
    }

    fn cudnnGetRNNForwardInferenceAlgorithmMaxCount(_handle: Handle, _rnn: Rnn, count: Out) -> Result {
        count.set(Search::ALGORITHMS)
    }

    fn cudnnGetRNNForwardTrainingAlgorithmMaxCount(_handle: Handle, _rnn: Rnn, count: Out) -> Result {
        count.set(Search::ALGORITHMS)
    }

    fn cudnnGetRNNBackwardDataAlgorithmMaxCount(_handle: Handle, _rnn: Rnn, count: Out) -> Result {
        count.set(Search::ALGORITHMS)
    }

    fn cudnnGetRNNBackwardWeightsAlgorithmMaxCount(_handle: Handle, _rnn: Rnn, count: Out) -> Result {
        count.set(Search::ALGORITHMS)
    }

    fn cudnnFindRNNForwardInferenceAlgorithmEx(pass: Forward, search: Search, _workspace: Space) -> Result {
        search.time(pass.handle, || pass.run(None))
    }

    fn cudnnFindRNNForwardTrainingAlgorithmEx(
        pass: Forward,
        search: Search,
        _workspace: Space,
        reserve: Space,
    ) -> Result {
        search.time(pass.handle, || pass.run(Some(&reserve)))
    }

    fn cudnnFindRNNBackwardDataAlgorithmEx(
        pass: BackwardData,
        search: Search,
        _workspace: Space,
        reserve: Space,
    ) -> Result {
        search.time(pass.handle, || pass.run(&reserve))
    }

    fn cudnnFindRNNBackwardWeightsAlgorithmEx(
        pass: BackwardWeights,
        search: Search,
        _workspace: Space,
        dw: FilterOutput,
        reserve: Space,
    ) -> Result {
        search.time(pass.handle, || pass.run(&dw, &reserve))
    }
);
