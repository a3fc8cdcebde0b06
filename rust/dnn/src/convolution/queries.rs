//! The choice of an algorithm, and its workspace. All algorithms are the same one here, and need no workspace.

use super::descriptor::ConvolutionDescriptor;
use super::{DATA_ALGORITHMS, FILTER_ALGORITHMS, FORWARD_ALGORITHMS};
use crate::algorithm::milliseconds;
use crate::prelude::*;
use crate::tensor::descriptor::Format;
use crate::tensor::transform::Transform;

/// The time of an algorithm that has not been run.
const NOT_TIMED: f32 = -1.0;

arguments!(
    /// Where a ranking goes. A result is six numbers: the fields of cuDNN's `AlgoPerf` structs.
    struct Ranking<'a> {
        requested: usize,
        returned: Out<'a>,
        results: Out<'a>,
    }

    struct Forward {
        x: TensorDescriptor,
        w: FilterDescriptor,
        convolution: ConvolutionDescriptor,
        y: TensorDescriptor,
    }

    struct BackwardData {
        w: FilterDescriptor,
        dy: TensorDescriptor,
        convolution: ConvolutionDescriptor,
        dx: TensorDescriptor,
    }

    struct BackwardFilter {
        x: TensorDescriptor,
        dy: TensorDescriptor,
        convolution: ConvolutionDescriptor,
        dw: FilterDescriptor,
    }
);

impl Ranking<'_> {
    fn fill(&self, algorithms: i64, convolution: &ConvolutionDescriptor, time: f32) -> Result {
        use crate::table::argument::Coded;
        positive("requested", &[self.requested])?;
        let count = self.requested.min(algorithms as usize);
        let (status, memory, deterministic, math_type) = (0.0, 0.0, 1.0, convolution.math_type.code() as f64);
        let result = |algorithm| [algorithm as f64, status, time.into(), memory, deterministic, math_type];
        self.results.set_all(&(0..count).flat_map(result).collect::<Vec<f64>>())?;
        self.returned.set(count)
    }
}

impl ConvolutionDescriptor {
    fn check_descriptors(&self, x: &TensorDescriptor, w: &FilterDescriptor, y: &TensorDescriptor) -> Result {
        let dtypes = [x.dtype, w.tensor.dtype, y.dtype];
        ensure!(dtypes == [x.dtype; 3], "the input, the filter and the output must have one type, not {dtypes:?}");
        self.checked_window(x.shape(), w.tensor.shape(), y.shape()).map(drop)
    }

    /// Zeros to time the convolution on.
    fn samples(
        &self,
        handle: Handle,
        x: &TensorDescriptor,
        w: &FilterDescriptor,
        y: &TensorDescriptor,
    ) -> Result<[Tensor; 3]> {
        self.check_descriptors(x, w, y)?;
        let zeros = |descriptor: &TensorDescriptor| {
            let tensor = Tensor::allocate(handle.device(), descriptor.dtype, descriptor.layout.compacted()?)?;
            tensor.fill(0.0).map(|()| tensor)
        };
        Ok([zeros(x)?, zeros(&w.tensor)?, zeros(y)?])
    }

    fn rank_forward(&self, [x, w, y]: [&Tensor; 3], ranking: Ranking) -> Result {
        let time = milliseconds(y.device(), || self.forward(x, w, None, Blend::overwriting(y)))?;
        ranking.fill(FORWARD_ALGORITHMS, self, time)
    }

    fn rank_backward_data(&self, [dx, w, dy]: [&Tensor; 3], ranking: Ranking) -> Result {
        let time = milliseconds(dx.device(), || self.backward_data(w, dy, Blend::overwriting(dx)))?;
        ranking.fill(DATA_ALGORITHMS, self, time)
    }

    fn rank_backward_filter(&self, [x, dw, dy]: [&Tensor; 3], ranking: Ranking) -> Result {
        let time = milliseconds(dw.device(), || self.backward_filter(x, dy, Blend::overwriting(dw)))?;
        ranking.fill(FILTER_ALGORITHMS, self, time)
    }
}

calls!(
    fn cudnnGetConvolutionForwardAlgorithmMaxCount(_handle: Handle, count: Out) -> Result {
        count.set(FORWARD_ALGORITHMS)
    }

    fn cudnnGetConvolutionForwardAlgorithm_v7(_handle: Handle, pass: Forward, ranking: Ranking) -> Result {
        pass.convolution.check_descriptors(&pass.x, &pass.w, &pass.y)?;
        ranking.fill(FORWARD_ALGORITHMS, &pass.convolution, NOT_TIMED)
    }

    fn cudnnFindConvolutionForwardAlgorithm(handle: Handle, pass: Forward, ranking: Ranking) -> Result {
        let Forward { x, w, convolution, y } = pass;
        convolution.rank_forward(convolution.samples(handle, &x, &w, &y)?.each_ref(), ranking)
    }

    fn cudnnFindConvolutionForwardAlgorithmEx(
        _handle: Handle,
        x: Input,
        w: FilterInput,
        convolution: ConvolutionDescriptor,
        y: Output,
        ranking: Ranking,
        _workspace: Space,
    ) -> Result {
        convolution.rank_forward([&x, &w, &y], ranking)
    }

    fn cudnnGetConvolutionForwardWorkspaceSize(
        _handle: Handle,
        pass: Forward,
        _algorithm: Choice<FORWARD_ALGORITHMS>,
        size: Out,
    ) -> Result {
        pass.convolution.check_descriptors(&pass.x, &pass.w, &pass.y)?;
        size.set(0)
    }

    fn cudnnGetConvolutionBackwardDataAlgorithmMaxCount(_handle: Handle, count: Out) -> Result {
        count.set(DATA_ALGORITHMS)
    }

    fn cudnnGetConvolutionBackwardDataAlgorithm_v7(_handle: Handle, pass: BackwardData, ranking: Ranking) -> Result {
        pass.convolution.check_descriptors(&pass.dx, &pass.w, &pass.dy)?;
        ranking.fill(DATA_ALGORITHMS, &pass.convolution, NOT_TIMED)
    }

    fn cudnnFindConvolutionBackwardDataAlgorithm(handle: Handle, pass: BackwardData, ranking: Ranking) -> Result {
        let BackwardData { w, dy, convolution, dx } = pass;
        convolution.rank_backward_data(convolution.samples(handle, &dx, &w, &dy)?.each_ref(), ranking)
    }

    fn cudnnFindConvolutionBackwardDataAlgorithmEx(
        _handle: Handle,
        w: FilterInput,
        dy: Input,
        convolution: ConvolutionDescriptor,
        dx: Output,
        ranking: Ranking,
        _workspace: Space,
    ) -> Result {
        convolution.rank_backward_data([&dx, &w, &dy], ranking)
    }

    fn cudnnGetConvolutionBackwardDataWorkspaceSize(
        _handle: Handle,
        pass: BackwardData,
        _algorithm: Choice<DATA_ALGORITHMS>,
        size: Out,
    ) -> Result {
        pass.convolution.check_descriptors(&pass.dx, &pass.w, &pass.dy)?;
        size.set(0)
    }

    fn cudnnGetConvolutionBackwardFilterAlgorithmMaxCount(_handle: Handle, count: Out) -> Result {
        count.set(FILTER_ALGORITHMS)
    }

    fn cudnnGetConvolutionBackwardFilterAlgorithm_v7(
        _handle: Handle,
        pass: BackwardFilter,
        ranking: Ranking,
    ) -> Result {
        pass.convolution.check_descriptors(&pass.x, &pass.dw, &pass.dy)?;
        ranking.fill(FILTER_ALGORITHMS, &pass.convolution, NOT_TIMED)
    }

    fn cudnnFindConvolutionBackwardFilterAlgorithm(handle: Handle, pass: BackwardFilter, ranking: Ranking) -> Result {
        let BackwardFilter { x, dy, convolution, dw } = pass;
        convolution.rank_backward_filter(convolution.samples(handle, &x, &dw, &dy)?.each_ref(), ranking)
    }

    fn cudnnFindConvolutionBackwardFilterAlgorithmEx(
        _handle: Handle,
        x: Input,
        dy: Input,
        convolution: ConvolutionDescriptor,
        dw: FilterOutput,
        ranking: Ranking,
        _workspace: Space,
    ) -> Result {
        convolution.rank_backward_filter([&x, &dw, &dy], ranking)
    }

    fn cudnnGetConvolutionBackwardFilterWorkspaceSize(
        _handle: Handle,
        pass: BackwardFilter,
        _algorithm: Choice<FILTER_ALGORITHMS>,
        size: Out,
    ) -> Result {
        pass.convolution.check_descriptors(&pass.x, &pass.dw, &pass.dy)?;
        size.set(0)
    }

    /// Folding only serves cuDNN's own kernels for strided gradients, so these transforms change just the format.
    fn cudnnGetFoldedConvBackwardDataDescriptors(
        _handle: Handle,
        pass: BackwardData,
        format: Format,
        folded_filter: Slot<FilterDescriptor>,
        padded_dy: Slot<TensorDescriptor>,
        folded_convolution: Slot<ConvolutionDescriptor>,
        folded_dx: Slot<TensorDescriptor>,
        filter_folding: Slot<Transform>,
        dy_padding: Slot<Transform>,
        dx_folding: Slot<Transform>,
        dx_unfolding: Slot<Transform>,
    ) -> Result {
        let BackwardData { w, dy, convolution, dx } = pass;
        convolution.check_descriptors(&dx, &w, &dy)?;
        folded_filter.set(FilterDescriptor::new(format, dx.dtype, w.tensor.shape())?)?;
        padded_dy.set(TensorDescriptor::packed(format, dx.dtype, dy.shape())?)?;
        folded_dx.set(TensorDescriptor::packed(format, dx.dtype, dx.shape())?)?;
        folded_convolution.set(convolution)?;
        let transforms = [filter_folding, dy_padding, dx_folding, dx_unfolding];
        transforms.iter().try_for_each(|transform| transform.set(Transform::to_format(format, dx.layout.rank())))
    }
);
