//! The normalisation calls: batch norm, with one descriptor for the parameters and another for the statistics.

use super::{FusedBackward, Fusion, Norm, Parameters, Results, Sharing};
use crate::activation::ActivationDescriptor;
use crate::prelude::*;

choices!(
    enum Mode {
        PerActivation = 0,
        PerChannel = 1,
    }
);

arguments!(
    /// The parameters that follow the handle in each call.
    struct Kind {
        mode: Mode,
        fusion: Fusion,
        _algorithm: Choice<2>,
    }
);

impl Mode {
    /// cuDNN has a parameter for groups, but takes only one group.
    fn sharing(self, groups: i32) -> Result<Sharing> {
        if groups != 1 {
            return unsupported(format_args!("a group count of {groups}"));
        }
        Ok(if self == Mode::PerActivation { Sharing::Batch } else { Sharing::Channel })
    }
}

calls!(
    fn cudnnDeriveNormTensorDescriptor(
        parameters: Slot<TensorDescriptor>,
        statistics: Slot<TensorDescriptor>,
        x: TensorDescriptor,
        mode: Mode,
        groups: i32,
    ) -> Result {
        let derived = mode.sharing(groups)?.derive(x.dtype, x.shape())?;
        parameters.set(derived.clone())?;
        statistics.set(derived)
    }

    fn cudnnNormalizationForwardInference(
        _handle: Handle,
        kind: Kind,
        alpha: Scale,
        beta: Scale,
        x: Input,
        parameters: Parameters,
        statistics: TensorDescriptor,
        mean: Source,
        variance: Source,
        z: Option<Input>,
        activation: Slot<ActivationDescriptor>,
        y: Output,
        epsilon: f64,
        groups: i32,
    ) -> Result {
        let tail = kind.fusion.tail(activation, z.as_deref(), &x)?;
        let norm = Norm { sharing: kind.mode.sharing(groups)?, x: &x, epsilon, tail };
        let statistics = norm.vectors(&statistics, [&mean, &variance])?;
        norm.forward(&parameters.of(&norm)?, &statistics, Blend::new(alpha, beta, &y)?, None)
    }

    fn cudnnNormalizationForwardTraining(
        _handle: Handle,
        kind: Kind,
        alpha: Scale,
        beta: Scale,
        x: Input,
        parameters: Parameters,
        factor: f64,
        statistics: TensorDescriptor,
        results: Results,
        activation: Slot<ActivationDescriptor>,
        z: Option<Input>,
        y: Output,
        _workspace: Space,
        reserve: Space,
        groups: i32,
    ) -> Result {
        let tail = kind.fusion.tail(activation, z.as_deref(), &x)?;
        let norm = Norm { sharing: kind.mode.sharing(groups)?, x: &x, epsilon: results.epsilon, tail };
        let statistics = results.statistics(&statistics, factor);
        norm.train(&parameters.of(&norm)?, statistics, Blend::new(alpha, beta, &y)?, Some(&reserve))
    }

    fn cudnnNormalizationBackward(
        _handle: Handle,
        kind: Kind,
        pass: FusedBackward,
        statistics: TensorDescriptor,
        saved_mean: Option<Source>,
        saved_inverse_deviation: Option<Source>,
        activation: Slot<ActivationDescriptor>,
        _workspace: Space,
        reserve: Space,
        groups: i32,
    ) -> Result {
        let saved = (&statistics, [saved_mean, saved_inverse_deviation]);
        pass.run((kind.mode.sharing(groups)?, kind.fusion), saved, activation, &reserve)
    }

    fn cudnnGetNormalizationForwardTrainingWorkspaceSize(
        _handle: Handle,
        kind: Kind,
        _x: TensorDescriptor,
        _z: Slot<TensorDescriptor>,
        _y: TensorDescriptor,
        _parameters: TensorDescriptor,
        _activation: Slot<ActivationDescriptor>,
        _statistics: TensorDescriptor,
        size: Out,
        groups: i32,
    ) -> Result {
        kind.mode.sharing(groups)?;
        size.set(0)
    }

    fn cudnnGetNormalizationBackwardWorkspaceSize(
        _handle: Handle,
        kind: Kind,
        _x: TensorDescriptor,
        _y: Slot<TensorDescriptor>,
        _dy: TensorDescriptor,
        _dz: Slot<TensorDescriptor>,
        _dx: TensorDescriptor,
        _parameters: TensorDescriptor,
        _activation: Slot<ActivationDescriptor>,
        _statistics: TensorDescriptor,
        size: Out,
        groups: i32,
    ) -> Result {
        kind.mode.sharing(groups)?;
        size.set(0)
    }

    fn cudnnGetNormalizationTrainingReserveSpaceSize(
        _handle: Handle,
        kind: Kind,
        _activation: Slot<ActivationDescriptor>,
        x: TensorDescriptor,
        size: Out,
        groups: i32,
    ) -> Result {
        kind.mode.sharing(groups)?;
        size.set(kind.fusion.reserve_size(&x))
    }
);
