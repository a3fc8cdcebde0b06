//! The RNN calls of cuDNN 8.

use super::descriptor::Rnn;
use super::network::Network;
use super::sequences::Sequences;
use crate::memory::{Pointer, Target};
use crate::prelude::*;
use crate::tensor::descriptor::Format;

choices!(
    enum ForwardMode {
        Inference = 0,
        Training = 1,
    }

    /// Whether the weights' gradient is added to the caller's, or replaces it.
    pub(crate) enum GradientMode {
        Add = 0,
        Set = 1,
    }
);

impl GradientMode {
    pub(crate) fn blend(self, output: &Tensor) -> Blend<'_> {
        Blend { alpha: 1.0, beta: if self == GradientMode::Add { 1.0 } else { 0.0 }, output }
    }
}

/// The lengths that cuDNN wants again, on the device, must be the descriptor's.
fn check_lengths(lengths: Option<List>, sequences: &Sequences) -> Result {
    let Some(lengths) = lengths else { return Ok(()) };
    let (given, expected) = (lengths.counts(sequences.lengths.len())?, &sequences.lengths);
    ensure!(given[..] == expected[..], "lengths are {given:?}, but the descriptor has {expected:?}");
    Ok(())
}

fn weights(rnn: &Rnn, size: Bytes, pointer: &Target) -> Result<Tensor> {
    pointer.sized(rnn.dtype, rnn.weight_count(), size)
}

/// A state, if its pointer is given. Only then is its descriptor needed.
fn state<const KIND: u8>(
    descriptor: &Option<TensorDescriptor>,
    pointer: Option<Pointer<KIND>>,
) -> Result<Option<Tensor>> {
    let Some(pointer) = pointer else { return Ok(None) };
    pointer.described(descriptor.as_ref().ok_or_else(|| invalid!("{} has no descriptor", pointer.name))?).map(Some)
}

calls!(
    fn cudnnGetRNNWeightSpaceSize(_handle: Handle, rnn: Rnn, size: Out) -> Result {
        size.set(rnn.complete()?.weight_bytes())
    }

    fn cudnnGetRNNTempSpaceSizes(
        handle: Handle,
        rnn: Rnn,
        mode: ForwardMode,
        x: Sequences,
        workspace_size: Get,
        reserve_size: Get,
    ) -> Result {
        let reserve = Network::new(handle, &rnn, &x)?.reserve_size()?;
        workspace_size.set(0)?;
        reserve_size.set(if mode == ForwardMode::Training { reserve } else { 0 })
    }

    /// A matrix or a bias that the network lacks gets a null address, and its descriptor is left as it is.
    fn cudnnGetRNNWeightParams(
        _handle: Handle,
        rnn: Rnn,
        pseudo_layer: usize,
        size: Bytes,
        weight_space: Source,
        linear_layer: usize,
        matrix: Slot<TensorDescriptor>,
        matrix_address: Get,
        bias: Slot<TensorDescriptor>,
        bias_address: Get,
    ) -> Result {
        let rnn = rnn.complete()?;
        weights(&rnn, size, &weight_space)?;
        let places = [(matrix, matrix_address), (bias, bias_address)];
        for (part, (descriptor, address)) in rnn.linear_layer(pseudo_layer, linear_layer)?.into_iter().zip(places) {
            address.set(part.map_or(Ok(0), |part| weight_space.element_address(rnn.dtype, part.start))?)?;
            if let Some(part) = part.filter(|_| descriptor.handle() != 0) {
                descriptor.set(TensorDescriptor::packed(
                    Format::ChannelsFirst,
                    rnn.dtype,
                    &[1, part.rows, part.columns],
                )?)?;
            }
        }
        Ok(())
    }

    fn cudnnRNNForward(
        handle: Handle,
        rnn: Rnn,
        mode: ForwardMode,
        lengths: Option<List>,
        x_descriptor: Sequences,
        x: Source,
        y_descriptor: Sequences,
        y: Destination,
        h_descriptor: Option<TensorDescriptor>,
        hx: Option<Source>,
        hy: Option<Destination>,
        c_descriptor: Option<TensorDescriptor>,
        cx: Option<Source>,
        cy: Option<Destination>,
        size: Bytes,
        weight_space: Source,
        _workspace: SpaceSizeFirst,
        reserve: SpaceSizeFirst,
    ) -> Result {
        check_lengths(lengths, &x_descriptor)?;
        let (x, y, reserve) = (x_descriptor.at(&x)?, y_descriptor.at(&y)?, reserve.into());
        let network = Network::new(handle, &rnn, &x.sequences)?;
        let states = [
            [state(&h_descriptor, hx)?, state(&c_descriptor, cx)?],
            [state(&h_descriptor, hy)?, state(&c_descriptor, cy)?],
        ];
        let states = states.each_ref().map(|pair| pair.each_ref().map(Option::as_ref));
        let reserve = (mode == ForwardMode::Training).then_some(&reserve);
        network.forward(&weights(&network.rnn, size, &weight_space)?, [&x, &y], states, reserve)
    }

    fn cudnnRNNBackwardData_v8(
        handle: Handle,
        rnn: Rnn,
        lengths: Option<List>,
        y_descriptor: Sequences,
        _y: Option<Source>,
        dy: Source,
        x_descriptor: Sequences,
        dx: Destination,
        h_descriptor: Option<TensorDescriptor>,
        _hx: Option<Source>,
        dhy: Option<Source>,
        dhx: Option<Destination>,
        c_descriptor: Option<TensorDescriptor>,
        _cx: Option<Source>,
        dcy: Option<Source>,
        dcx: Option<Destination>,
        size: Bytes,
        weight_space: Source,
        _workspace: SpaceSizeFirst,
        reserve: SpaceSizeFirst,
    ) -> Result {
        check_lengths(lengths, &x_descriptor)?;
        let (dx, dy) = (x_descriptor.at(&dx)?, y_descriptor.at(&dy)?);
        let network = Network::new(handle, &rnn, &dx.sequences)?;
        let states = [
            [state(&h_descriptor, dhx)?, state(&c_descriptor, dcx)?],
            [state(&h_descriptor, dhy)?, state(&c_descriptor, dcy)?],
        ];
        let states = states.each_ref().map(|pair| pair.each_ref().map(Option::as_ref));
        network.backward_data(&weights(&network.rnn, size, &weight_space)?, [&dx, &dy], states, &reserve.into())
    }

    fn cudnnRNNBackwardWeights_v8(
        handle: Handle,
        rnn: Rnn,
        mode: GradientMode,
        lengths: Option<List>,
        x_descriptor: Sequences,
        _x: Option<Source>,
        _hx: Option<Input>,
        _y_descriptor: Option<Sequences>,
        _y: Option<Source>,
        size: Bytes,
        dweight_space: Destination,
        _workspace: SpaceSizeFirst,
        reserve: SpaceSizeFirst,
    ) -> Result {
        check_lengths(lengths, &x_descriptor)?;
        let network = Network::new(handle, &rnn, &x_descriptor)?;
        network.backward_weights(mode.blend(&weights(&network.rnn, size, &dweight_space)?), &reserve.into())
    }
);
