//! Softmax. The fast algorithm is the accurate one here.

use nd4j_tensor::network::{Softmax, softmax, softmax_backward};

use crate::prelude::*;

choices!(
    enum Algorithm {
        Fast = 0,
        Accurate = 1,
        Log = 2,
    }

    enum Mode {
        /// Over all of each example.
        Instance = 0,
        /// Over the channels at each position.
        Channel = 1,
    }
);

impl Algorithm {
    fn form(self) -> Softmax {
        if self == Algorithm::Log { Softmax::Logarithms } else { Softmax::Probabilities }
    }
}

/// Has `work` compute along axis 1 of its inputs and its output, which are reshaped so that the mode's axes are that.
fn along_classes<const N: usize>(
    mode: Mode,
    inputs: [&Tensor; N],
    blend: Blend,
    work: impl FnOnce([&Tensor; N], &Tensor) -> Result,
) -> Result {
    let (batch, classes) = (blend.output.length_of(0)?, blend.output.length_of(1)?);
    if mode == Mode::Channel || batch * classes == blend.output.len() {
        return blend.write(|output| work(inputs, output));
    }
    let shape = [batch, blend.output.len() / batch];
    let inputs: Vec<Tensor> = inputs.iter().map(|input| input.reshape(&shape)).collect::<Result<_>>()?;
    blend.write(|output| output.write_reshaped(&shape, |output| work(std::array::from_fn(|k| &inputs[k]), output)))
}

calls!(
    fn cudnnSoftmaxForward(
        _handle: Handle,
        algorithm: Algorithm,
        mode: Mode,
        alpha: Scale,
        x: Input,
        beta: Scale,
        y: Output,
    ) -> Result {
        check_alike(&[x.named(), y.named()])?;
        along_classes(mode, [&x], Blend::new(alpha, beta, &y)?, |[x], y| softmax(algorithm.form(), x, 1, y))
    }

    fn cudnnSoftmaxBackward(
        _handle: Handle,
        algorithm: Algorithm,
        mode: Mode,
        alpha: Scale,
        y: Input,
        dy: Input,
        beta: Scale,
        dx: Output,
    ) -> Result {
        check_alike(&[y.named(), dy.named(), dx.named()])?;
        let blend = Blend::new(alpha, beta, &dx)?;
        along_classes(mode, [&y, &dy], blend, |[y, dy], dx| softmax_backward(algorithm.form(), y, dy, 1, dx))
    }
);
