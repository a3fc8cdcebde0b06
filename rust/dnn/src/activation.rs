//! Activations.

use nd4j_tensor::network::Activation;

use crate::prelude::*;

choices!(
    #[derive(Default)]
    enum Mode {
        #[default]
        Sigmoid = 0,
        Relu = 1,
        Tanh = 2,
        ClippedRelu = 3,
        Elu = 4,
        Identity = 5,
        Swish = 6,
    }
);

#[derive(Clone)]
pub(crate) struct ActivationDescriptor {
    mode: Mode,
    nan: NanPropagation,
    /// The ceiling of a clipped ReLU, or ELU's alpha.
    coefficient: f64,
    swish_beta: f64,
}

impl Default for ActivationDescriptor {
    fn default() -> ActivationDescriptor {
        ActivationDescriptor {
            mode: Mode::default(),
            nan: NanPropagation::default(),
            coefficient: 0.0,
            swish_beta: 1.0,
        }
    }
}

impl Descriptor for ActivationDescriptor {
    const NAME: &str = "an activation descriptor";
}

/// `x · sigmoid(beta · x)`.
pub(crate) fn swish(x: Expr<'_>, beta: f64) -> Expr<'_> {
    x * (x * beta).sigmoid()
}

pub(crate) fn swish_slope(x: Expr<'_>, beta: f64) -> Expr<'_> {
    let sigmoid = (x * beta).sigmoid();
    sigmoid * (x * beta).mul_add(1.0 - sigmoid, 1.0)
}

impl ActivationDescriptor {
    pub(crate) fn is_identity(&self) -> bool {
        self.mode == Mode::Identity
    }

    pub(crate) fn of<'a>(&self, x: Expr<'a>) -> Expr<'a> {
        match self.mode {
            Mode::Sigmoid => x.sigmoid(),
            Mode::Relu => self.nan.screen(x, 0.0).max(0.0),
            Mode::Tanh => x.tanh(),
            Mode::ClippedRelu => self.nan.screen(x, 0.0).clamp(0.0, self.coefficient),
            Mode::Elu => Activation::Elu { alpha: self.coefficient }.of(x),
            Mode::Identity => x,
            Mode::Swish => swish(x, self.swish_beta),
        }
    }

    /// The gradient at `x`, where the function is `y`. Only swish needs more of `x` than its sign, so the others may
    /// have run in place.
    pub(crate) fn backward<'a>(&self, x: Expr<'a>, y: Expr<'a>, dy: Expr<'a>) -> Expr<'a> {
        match self.mode {
            Mode::Sigmoid => dy * Activation::Sigmoid.slope(x, y),
            Mode::Relu => x.gt(0.0).select(dy, 0.0),
            Mode::Tanh => dy * Activation::Tanh.slope(x, y),
            Mode::ClippedRelu => x.gt(0.0).and(x.lt(self.coefficient)).select(dy, 0.0),
            Mode::Elu => dy * Activation::Elu { alpha: self.coefficient }.slope(x, y),
            Mode::Identity => dy,
            Mode::Swish => dy * swish_slope(x, self.swish_beta),
        }
    }

    fn check_alone(&self) -> Result {
        ensure!(!self.is_identity(), "the identity is only for calls that fuse an activation");
        Ok(())
    }
}

calls!(
    fn cudnnCreateActivationDescriptor(activation: New<ActivationDescriptor>) -> Result {
        activation.create()
    }

    fn cudnnDestroyActivationDescriptor(activation: Slot<ActivationDescriptor>) -> Result {
        activation.destroy()
    }

    fn cudnnSetActivationDescriptor(
        activation: Slot<ActivationDescriptor>,
        mode: Mode,
        nan: NanPropagation,
        coefficient: f64,
    ) -> Result {
        activation.update(|activation| *activation = ActivationDescriptor { mode, nan, coefficient, ..*activation })
    }

    fn cudnnGetActivationDescriptor(activation: ActivationDescriptor, mode: Get, nan: Get, coefficient: Get) -> Result {
        mode.set(activation.mode)?;
        nan.set(activation.nan)?;
        coefficient.set(activation.coefficient)
    }

    fn cudnnSetActivationDescriptorSwishBeta(activation: Slot<ActivationDescriptor>, beta: f64) -> Result {
        activation.update(|activation| activation.swish_beta = beta)
    }

    fn cudnnGetActivationDescriptorSwishBeta(activation: ActivationDescriptor, beta: Out) -> Result {
        beta.set(activation.swish_beta)
    }

    fn cudnnActivationForward(
        _handle: Handle,
        activation: ActivationDescriptor,
        alpha: Scale,
        x: Input,
        beta: Scale,
        y: Output,
    ) -> Result {
        activation.check_alone()?;
        check_alike(&[x.named(), y.named()])?;
        Blend::new(alpha, beta, &y)?.compute([&x], |[x]| activation.of(x))
    }

    fn cudnnActivationBackward(
        _handle: Handle,
        activation: ActivationDescriptor,
        alpha: Scale,
        y: Input,
        dy: Input,
        x: Input,
        beta: Scale,
        dx: Output,
    ) -> Result {
        activation.check_alone()?;
        check_alike(&[x.named(), y.named(), dy.named(), dx.named()])?;
        Blend::new(alpha, beta, &dx)?.compute([&x, &y, &dy], |[x, y, dy]| activation.backward(x, y, dy))
    }
);
