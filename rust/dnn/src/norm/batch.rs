//! The batch norm calls.

use super::{FusedBackward, Fusion, Gradients, Norm, Parameters, Results, Scales, Sharing};
use crate::activation::ActivationDescriptor;
use crate::prelude::*;

choices!(
    pub(crate) enum Mode {
        PerActivation = 0,
        Spatial = 1,
        SpatialPersistent = 2,
    }
);

impl Mode {
    fn sharing(self) -> Sharing {
        if self == Mode::PerActivation { Sharing::Batch } else { Sharing::Channel }
    }
}

calls!(
    fn cudnnDeriveBNTensorDescriptor(derived: Slot<TensorDescriptor>, x: TensorDescriptor, mode: Mode) -> Result {
        derived.set(mode.sharing().derive(x.dtype, x.shape())?)
    }

    fn cudnnBatchNormalizationForwardInference(
        _handle: Handle,
        mode: Mode,
        alpha: Scale,
        beta: Scale,
        x: Input,
        y: Output,
        parameters: Parameters,
        mean: Source,
        variance: Source,
        epsilon: f64,
    ) -> Result {
        let norm = Norm { sharing: mode.sharing(), x: &x, epsilon, tail: None };
        let statistics = norm.vectors(&parameters.descriptor, [&mean, &variance])?;
        norm.forward(&parameters.of(&norm)?, &statistics, Blend::new(alpha, beta, &y)?, None)
    }

    fn cudnnBatchNormalizationForwardTraining(
        _handle: Handle,
        mode: Mode,
        alpha: Scale,
        beta: Scale,
        x: Input,
        y: Output,
        parameters: Parameters,
        factor: f64,
        results: Results,
    ) -> Result {
        let norm = Norm { sharing: mode.sharing(), x: &x, epsilon: results.epsilon, tail: None };
        let statistics = results.statistics(&parameters.descriptor, factor);
        norm.train(&parameters.of(&norm)?, statistics, Blend::new(alpha, beta, &y)?, None)
    }

    fn cudnnBatchNormalizationForwardTrainingEx(
        _handle: Handle,
        mode: Mode,
        fusion: Fusion,
        alpha: Scale,
        beta: Scale,
        x: Input,
        z: Option<Input>,
        y: Output,
        parameters: Parameters,
        factor: f64,
        results: Results,
        activation: Slot<ActivationDescriptor>,
        _workspace: Space,
        reserve: Space,
    ) -> Result {
        let tail = fusion.tail(activation, z.as_deref(), &x)?;
        let norm = Norm { sharing: mode.sharing(), x: &x, epsilon: results.epsilon, tail };
        let statistics = results.statistics(&parameters.descriptor, factor);
        norm.train(&parameters.of(&norm)?, statistics, Blend::new(alpha, beta, &y)?, Some(&reserve))
    }

    fn cudnnBatchNormalizationBackward(
        _handle: Handle,
        mode: Mode,
        scales: Scales,
        x: Input,
        dy: Input,
        dx: Output,
        descriptor: TensorDescriptor,
        scale: Source,
        dscale: Destination,
        dbias: Destination,
        epsilon: f64,
        saved_mean: Option<Source>,
        saved_inverse_deviation: Option<Source>,
    ) -> Result {
        let (descriptor, dparameters, saved) = (&descriptor, [dscale, dbias], [saved_mean, saved_inverse_deviation]);
        let pass =
            Gradients { scales, dy: &dy, dx: &dx, descriptor, scale, dparameters, saved_descriptor: descriptor, saved };
        Norm { sharing: mode.sharing(), x: &x, epsilon, tail: None }.backward(pass, None)
    }

    fn cudnnBatchNormalizationBackwardEx(
        _handle: Handle,
        mode: Mode,
        fusion: Fusion,
        pass: FusedBackward,
        saved_mean: Option<Source>,
        saved_inverse_deviation: Option<Source>,
        activation: Slot<ActivationDescriptor>,
        _workspace: Space,
        reserve: Space,
    ) -> Result {
        let saved = (&pass.descriptor.clone(), [saved_mean, saved_inverse_deviation]);
        pass.run((mode.sharing(), fusion), saved, activation, &reserve)
    }

    fn cudnnGetBatchNormalizationForwardTrainingExWorkspaceSize(
        _handle: Handle,
        _mode: Mode,
        _fusion: Fusion,
        _x: TensorDescriptor,
        _z: Slot<TensorDescriptor>,
        _y: TensorDescriptor,
        _parameters: TensorDescriptor,
        _activation: Slot<ActivationDescriptor>,
        size: Out,
    ) -> Result {
        size.set(0)
    }

    fn cudnnGetBatchNormalizationBackwardExWorkspaceSize(
        _handle: Handle,
        _mode: Mode,
        _fusion: Fusion,
        _x: TensorDescriptor,
        _y: Slot<TensorDescriptor>,
        _dy: TensorDescriptor,
        _dz: Slot<TensorDescriptor>,
        _dx: TensorDescriptor,
        _parameters: TensorDescriptor,
        _activation: Slot<ActivationDescriptor>,
        size: Out,
    ) -> Result {
        size.set(0)
    }

    fn cudnnGetBatchNormalizationTrainingExReserveSpaceSize(
        _handle: Handle,
        _mode: Mode,
        fusion: Fusion,
        _activation: Slot<ActivationDescriptor>,
        x: TensorDescriptor,
        size: Out,
    ) -> Result {
        size.set(fusion.reserve_size(&x))
    }
);
