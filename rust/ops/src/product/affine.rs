//! Adding a bias, alone or to a matrix product.

use nd4j_tensor::{gemm, product_shape};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("biasadd", "x, bias; b: channelsFirst? -> z", biasadd).also(&["bias_add"]),
    op("biasadd_bp", "x, bias, dz; b: channelsFirst? -> dx, dBias", biasadd_bp).also(&["BiasAddGrad"]),
    op("xw_plus_b", "x, weights, bias; i: transposeWeights? -> z", xw_plus_b),
    op("xw_plus_b_bp", "x, weights, bias, dz; i: transposeWeights? -> dx, dWeights, dBias", xw_plus_b_bp),
    op("relu_layer", "x, weights, bias; t: floor? -> z", relu_layer),
];

/// The axis that the bias runs along: axis 1 if `channelsFirst`, else the last.
fn channel_axis(call: &Call, x: &Tensor, bias: &Tensor) -> Result<usize> {
    let channels = axis(if call.bool_or(0, false) { 1 } else { -1 }, x.rank())?;
    check_bias(bias, x.shape()[channels])?;
    Ok(channels)
}

fn check_bias(bias: &Tensor, length: usize) -> Result {
    let fits = bias.len() == length && bias.shape().contains(&length);
    ensure!(fits, "bias must be a vector of {length} elements, but has shape {:?}", bias.shape());
    Ok(())
}

fn biasadd(call: &Call) -> Result<Planned> {
    let (x, bias) = (call.numeric_input(0, "x")?, call.numeric_input(1, "bias")?);
    let channels = channel_axis(call, x, bias)?;
    call.plan_direct(Spec::like(x).with_dtype(bias.dtype()), |z| x.add_along(channels, bias, z))
}

fn biasadd_bp(call: &Call) -> Result<Planned> {
    let (x, bias) = (call.numeric_input(0, "x")?, call.numeric_input(1, "bias")?);
    let dz = call.numeric_input(2, "dz")?.expect_shape("dz", x.shape())?;
    let channels = channel_axis(call, x, bias)?;
    call.plan_many(&[Spec::like(x), Spec::like(bias)], |gradients| {
        gradients[0].assign(dz)?;
        dz.sum_across(channels, &gradients[1])
    })
}

/// `x × weights + bias`.
struct Affine<'a> {
    x: &'a Tensor,
    weights: Tensor,
    bias: &'a Tensor,
    shape: Dims,
}

impl<'a> Affine<'a> {
    fn read(call: &Call<'a>, transposed: bool) -> Result<Affine<'a>> {
        let (x, weights, bias) =
            (call.numeric_input(0, "x")?, call.numeric_input(1, "weights")?, call.numeric_input(2, "bias")?);
        x.dims::<2>("x")?;
        weights.dims::<2>("weights")?;
        let weights = weights.transpose_if(transposed)?;
        let shape = product_shape(x.shape(), weights.shape())?;
        check_bias(bias, shape[1])?;
        Ok(Affine { x, weights, bias, shape })
    }

    /// Plans the result, or the greater of it and `floor`.
    fn plan(&self, call: &Call, floor: Option<f64>) -> Result<Planned> {
        call.plan(Spec::new(self.x.dtype(), &self.shape), |z| {
            z.write_as(z.dtype().widened(), |z| {
                gemm(1.0, self.x, &self.weights, 0.0, z)?;
                z.compute([z, &self.bias.reshape(&self.shape[1..])?], |[product, bias]| {
                    let sum = product + bias;
                    floor.map_or(sum, |floor| sum.max(floor))
                })
            })
        })
    }
}

fn xw_plus_b(call: &Call) -> Result<Planned> {
    let transposed = call.int_or(0, 0) == 1;
    Affine::read(call, transposed)?.plan(call, None)
}

fn relu_layer(call: &Call) -> Result<Planned> {
    Affine::read(call, false)?.plan(call, Some(call.real_or(0, 0.0)))
}

fn xw_plus_b_bp(call: &Call) -> Result<Planned> {
    let transposed = call.int_or(0, 0) == 1;
    let Affine { x, weights, bias, shape } = Affine::read(call, transposed)?;
    let dz = call.numeric_input(3, "dz")?.expect_shape("dz", &shape)?;
    call.plan_many(&[Spec::like(x), Spec::like(&call.inputs[1]), Spec::like(bias)], |gradients| {
        let weight_gradient = gradients[1].transpose_if(transposed)?;
        gemm(1.0, dz, &weights.transpose()?, 0.0, &gradients[0])?;
        gemm(1.0, &x.transpose()?, dz, 0.0, &weight_gradient)?;
        dz.sum_across(1, &gradients[2])
    })
}
