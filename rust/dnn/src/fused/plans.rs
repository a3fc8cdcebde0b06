//! What each of the fused ops computes. A step whose pointer or descriptor is null is left out.

use super::constant::{ACTIVATION, AFFINE, CONVOLUTION, DW, DY, NORM_MODE, PARAMETERS, SUMS, W, X, Y};
use super::{ACCUMULATION_COUNT, AVERAGE_FACTOR, Constant, Constants, EPSILON, Ops, Variants};
use crate::convolution::descriptor::ConvolutionDescriptor;
use crate::norm::update_running;
use crate::prelude::*;
use crate::tensor::arithmetic::check_broadcast;

/// A pointer's name, its label, and the label of its descriptor.
type Data = (&'static str, usize, usize);

const X_DATA: Data = ("x", 0, X);
const EQUIVALENT_SCALE: Data = ("the equivalent scale", 1, AFFINE);
const EQUIVALENT_BIAS: Data = ("the equivalent bias", 2, AFFINE);
const W_DATA: Data = ("w", 3, W);
const DW_DATA: Data = ("dw", 4, DW);
const Y_DATA: Data = ("y", 5, Y);
const DY_DATA: Data = ("dy", 6, DY);
const SUM: Data = ("the sum of y", 7, SUMS);
const SQUARES: Data = ("the sum of y's squares", 8, SUMS);
const SCALE: Data = ("the scale", 10, PARAMETERS);
const BIAS: Data = ("the bias", 11, PARAMETERS);
const SAVED_MEAN: Data = ("the saved mean", 12, PARAMETERS);
const SAVED_INVERSE_DEVIATION: Data = ("the saved inverse deviation", 13, PARAMETERS);
const RUNNING_MEAN: Data = ("the running mean", 14, PARAMETERS);
const RUNNING_VARIANCE: Data = ("the running variance", 15, PARAMETERS);

impl Constants {
    fn descriptor(&self, label: usize) -> Result<&TensorDescriptor> {
        match self.values.get(&label) {
            Some(Constant::Tensor(tensor) | Constant::Filter(FilterDescriptor { tensor, .. })) => Ok(tensor),
            _ => bail!("the constant with label {label} has not been set"),
        }
    }

    fn convolution(&self) -> Result<&ConvolutionDescriptor> {
        match self.values.get(&CONVOLUTION) {
            Some(Constant::Convolution(convolution)) => Ok(convolution),
            _ => bail!("the convolution descriptor has not been set"),
        }
    }

    /// Fails unless the pack has what its ops need.
    pub(super) fn check(&self) -> Result {
        if let Some(Constant::Code(0)) = self.values.get(&NORM_MODE) {
            return unsupported("fusing a batch norm that is per activation");
        }
        let fitting = |filter, output| {
            let [x, w, y] = [X, filter, output].map(|label| self.descriptor(label));
            self.convolution()?.checked_window(x?.shape(), w?.shape(), y?.shape()).map(drop)
        };
        match self.ops {
            Ops::ConvolutionWithStatistics => fitting(W, Y),
            Ops::FilterGradient => fitting(DW, DY),
            Ops::FinaliseTraining => self.descriptor(SUMS).and(self.descriptor(PARAMETERS)).map(drop),
            Ops::FinaliseInference => self.descriptor(PARAMETERS).map(drop),
            reserved => unsupported(format_args!("the fusion {reserved:?}")),
        }
    }

    pub(super) fn execute(&self, handle: Handle, variants: &Variants) -> Result {
        let run = Run { handle, constants: self, variants };
        match self.ops {
            Ops::ConvolutionWithStatistics => {
                let y = run.required(Y_DATA)?;
                self.convolution()?.forward(&run.activated()?, &run.required(W_DATA)?, None, Blend::overwriting(&y))?;
                sum_and_squares(&y, [run.optional(SUM)?.as_ref(), run.optional(SQUARES)?.as_ref()])
            }
            Ops::FilterGradient => {
                let (dy, dw) = (run.required(DY_DATA)?, run.required(DW_DATA)?);
                self.convolution()?.backward_filter(&run.activated()?, &dy, Blend::overwriting(&dw))
            }
            Ops::FinaliseTraining => run.finalise_training(),
            _ => run.equivalents([&run.required(RUNNING_MEAN)?, &run.required(RUNNING_VARIANCE)?]),
        }
    }
}

/// The sums of `x` and of its squares, along the axes where those that are wanted have length 1.
pub(crate) fn sum_and_squares(x: &Tensor, [sum, squares]: [Option<&Tensor>; 2]) -> Result {
    [sum, squares].iter().flatten().try_for_each(|output| check_broadcast(("a sum", output), ("its terms", x)))?;
    sum.map_or(Ok(()), |sum| x.reduce_into(Reduction::Sum, sum))?;
    squares.map_or(Ok(()), |squares| reduce_into(Reduction::Sum, [squares], [x], |[x]| [x.square()]))
}

struct Run<'a> {
    handle: Handle<'a>,
    constants: &'a Constants,
    variants: &'a Variants,
}

impl Run<'_> {
    fn optional(&self, (name, label, descriptor): Data) -> Result<Option<Tensor>> {
        let Some(&address) = self.variants.values.get(&label) else { return Ok(None) };
        self.handle.memory_at(name, address as usize).described(self.constants.descriptor(descriptor)?).map(Some)
    }

    fn required(&self, data: Data) -> Result<Tensor> {
        self.optional(data)?.ok_or_else(|| invalid!("the pointer to {} has not been set", data.0))
    }

    fn scalar(&self, label: usize) -> Result<i64> {
        self.variants
            .values
            .get(&label)
            .copied()
            .ok_or_else(|| invalid!("the scalar with label {label} has not been set"))
    }

    fn real(&self, label: usize) -> Result<f64> {
        Ok(f64::from_bits(self.scalar(label)? as u64))
    }

    /// `activation(x · scale + bias)`.
    fn activated(&self) -> Result<Tensor> {
        let (x, scale, bias) =
            (self.required(X_DATA)?, self.optional(EQUIVALENT_SCALE)?, self.optional(EQUIVALENT_BIAS)?);
        let result = x.like(x.dtype().widened())?;
        result.compute([&x, scale.as_ref().unwrap_or(&x), bias.as_ref().unwrap_or(&x)], |[x, factor, offset]| {
            let scaled = if scale.is_some() { x * factor } else { x };
            let shifted = if bias.is_some() { scaled + offset } else { scaled };
            match self.constants.values.get(&ACTIVATION) {
                Some(Constant::Activation(activation)) => activation.of(shifted),
                _ => shifted,
            }
        })?;
        Ok(result)
    }

    fn finalise_training(&self) -> Result {
        let (count, epsilon) = (self.scalar(ACCUMULATION_COUNT)? as f64, self.real(EPSILON)?);
        ensure!(count > 0.0, "the accumulation count must be positive, but is {count}");
        let (sum, squares) = (self.required(SUM)?, self.required(SQUARES)?);
        let (mean, variance) = (sum.like(DType::F64)?, sum.like(DType::F64)?);
        map_into([&mean, &variance], [&sum, &squares], |[sum, squares]| {
            [sum / count, (squares / count - (sum / count).square()).max(0.0)]
        })?;
        self.optional(SAVED_MEAN)?.map_or(Ok(()), |saved| saved.assign(&mean))?;
        if let Some(saved) = self.optional(SAVED_INVERSE_DEVIATION)? {
            saved.compute([&variance], |[variance]| 1.0 / (variance + epsilon).sqrt())?;
        }
        if let Some(running_mean) = self.optional(RUNNING_MEAN)? {
            let running = [&running_mean, &self.required(RUNNING_VARIANCE)?];
            update_running(running, [&mean, &variance], count, self.real(AVERAGE_FACTOR)?)?;
        }
        self.equivalents([&mean, &variance])
    }

    /// The scale and the bias that do a batch norm's work by themselves.
    fn equivalents(&self, [mean, variance]: [&Tensor; 2]) -> Result {
        let (wanted, epsilon) =
            ([self.optional(EQUIVALENT_SCALE)?, self.optional(EQUIVALENT_BIAS)?], self.real(EPSILON)?);
        let Some(factor) = wanted.iter().flatten().next().map(|_| self.required(SCALE)).transpose()? else {
            return Ok(());
        };
        let factor = map([&factor, variance], |[scale, variance]| scale / (variance + epsilon).sqrt())?;
        wanted[0].as_ref().map_or(Ok(()), |scale| scale.assign(&factor))?;
        wanted[1].as_ref().map_or(Ok(()), |output| {
            output.compute([&self.required(BIAS)?, mean, &factor], |[bias, mean, factor]| bias - mean * factor)
        })
    }
}
