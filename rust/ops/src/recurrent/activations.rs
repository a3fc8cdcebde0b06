//! How `lstmLayer` and its relatives name a cell's activations.

use nd4j_tensor::network::{Activation, Gates, LstmCell};

use crate::prelude::*;

/// Reads the codes of the gates', the candidate's and the state's activation from integer `first` on. The reals are the
/// bound on the state, or 0 for none, and then the parameters of those activations that have any.
pub(super) fn read_cell(call: &Call, first: usize, order: Gates<usize>) -> Result<LstmCell> {
    let clip = call.real(0, "cell_clip")?;
    ensure!(clip >= 0.0, "cell_clip must not be negative, but is {clip}");
    let mut position = 0;
    let mut parameter = || {
        position += 1;
        call.real(position, "an activation's parameter")
    };
    let mut activation = |offset, name| -> Result<Activation> {
        Ok(match call.int(first + offset, name)? {
            0 => Activation::Tanh,
            1 => Activation::Relu { threshold: 0.0 },
            2 => Activation::Sigmoid,
            3 => Activation::Affine { alpha: parameter()?, beta: parameter()? },
            4 => Activation::LeakyRelu { alpha: parameter()? },
            5 => Activation::Relu { threshold: parameter()? },
            6 => Activation::ScaledTanh { alpha: parameter()?, beta: parameter()? },
            7 => Activation::HardSigmoid,
            8 => Activation::Elu { alpha: parameter()? },
            9 => Activation::Softsign,
            10 => Activation::Softplus,
            other => bail!("{name} must be from 0 to 10, but is {other}"),
        })
    };
    Ok(LstmCell {
        order,
        gate_activation: activation(0, "gate_activation")?,
        candidate_activation: activation(1, "cell_activation")?,
        state_activation: activation(2, "output_activation")?,
        clip: (clip > 0.0).then_some([-clip, clip]),
    })
}
