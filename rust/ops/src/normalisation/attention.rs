//! Dot-product attention. Sequences are `[batch, features, time]`, or `[batch, heads, features, time]`.
//!
//! `mask` is `[batch, key_time]`, with 0 for the keys to ignore. `scaled` divides the scores by the root of the keys'
//! size. The `weights` are `[batch, heads?, key_time, query_time]`.

use nd4j_tensor::gemm;
use nd4j_tensor::network::{Softmax, softmax, softmax_backward};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("dot_product_attention", "queries, keys, values, mask?; i: scaled, with_weights -> outputs...", single),
    op(
        "dot_product_attention_bp",
        "queries, keys, values, dy, mask?; i: scaled -> dqueries, dkeys, dvalues",
        single_bp,
    ),
    op(
        "multi_head_dot_product_attention",
        "queries, keys, values, wq, wk, wv, wo, mask?; i: scaled, with_weights -> outputs...",
        multi_head,
    ),
    op(
        "multi_head_dot_product_attention_bp",
        "queries, keys, values, wq, wk, wv, wo, dy, mask?; i: scaled -> dqueries, dkeys, dvalues, dwq, dwk, dwv, dwo",
        multi_head_bp,
    ),
];

/// What an ignored key's score loses: enough for a weight of zero, but finite, so that a row of them gives no NaN.
const MASK_PENALTY: f64 = 1e9;

/// Queries, keys and values whose shapes agree.
struct Attention<'a> {
    queries: &'a Tensor,
    keys: &'a Tensor,
    values: &'a Tensor,
    mask: Option<&'a Tensor>,
    scaled: bool,
}

impl<'a> Attention<'a> {
    /// Checks all but the sizes of the features, which projections may change.
    fn read(call: &Call<'a>, mask_position: usize) -> Result<Attention<'a>> {
        let queries = call.float_input(0, "queries")?;
        let (keys, values) = (call.float_input(1, "keys")?, call.float_input(2, "values")?);
        let rank = queries.rank();
        ensure!(matches!(rank, 3 | 4), "queries must have rank 3 or 4, but has shape {:?}", queries.shape());
        let leads_alike =
            |other: &Tensor| other.rank() == rank && other.shape()[..rank - 2] == queries.shape()[..rank - 2];
        ensure!(
            leads_alike(keys) && leads_alike(values) && keys.shape()[rank - 1] == values.shape()[rank - 1],
            "queries {:?}, keys {:?} and values {:?} must agree in batch and heads, and the last two in time",
            queries.shape(),
            keys.shape(),
            values.shape()
        );
        let mask = call.optional_input(mask_position);
        if let Some(mask) = mask {
            let shape = [keys.shape()[0], keys.shape()[rank - 1]];
            let fits = mask.rank() == 2 && mask.check_broadcast(&shape).is_ok();
            ensure!(fits, "mask must broadcast to shape {shape:?}, but has shape {:?}", mask.shape());
        }
        Ok(Attention { queries, keys, values, mask, scaled: call.int(0, "scaled")? != 0 })
    }

    /// Like `read`, for sequences that are compared as they are.
    fn read_unprojected(call: &Call<'a>, mask_position: usize) -> Result<Attention<'a>> {
        let attention = Attention::read(call, mask_position)?;
        let (queries, keys) = (features(attention.queries), features(attention.keys));
        ensure!(queries == keys, "queries have {queries} features, but keys have {keys}");
        Ok(attention)
    }

    /// The shape of the queries with `length` in place of their features.
    fn per_query(&self, length: usize) -> Dims {
        let mut shape = Dims::from_slice(self.queries.shape());
        shape[self.queries.rank() - 2] = length;
        shape
    }

    fn scale(&self) -> f64 {
        if self.scaled { 1.0 / (features(self.keys).max(1) as f64).sqrt() } else { 1.0 }
    }

    /// Room for scores, `[.., query_time, key_time]`, so that each softmax runs over adjacent elements.
    fn score_matrix(&self) -> Result<Tensor> {
        let mut shape = self.per_query(time(self.keys));
        shape.swap(self.keys.rank() - 2, self.keys.rank() - 1);
        Tensor::uninitialised(self.keys.device(), self.values.dtype().widened(), &shape)
    }

    /// The weights, as `[.., query_time, key_time]`.
    fn weights(&self) -> Result<Tensor> {
        let scores = self.score_matrix()?;
        gemm(self.scale(), &self.queries.transpose()?, self.keys, 0.0, &scores)?;
        if let Some(mask) = self.mask {
            let mask = (2..scores.rank()).try_fold(mask.cast(scores.dtype())?, |mask, _| mask.insert_axis(1))?;
            scores.compute([&scores, &mask], |[score, mask]| (mask - 1.0).mul_add(MASK_PENALTY, score))?;
        }
        softmax(Softmax::Probabilities, &scores, scores.rank() - 1, &scores)?;
        Ok(scores)
    }

    /// Writes `y`, and returns the weights.
    fn forward(&self, y: &Tensor) -> Result<Tensor> {
        let weights = self.weights()?;
        gemm(1.0, self.values, &weights.transpose()?, 0.0, y)?;
        Ok(weights)
    }

    /// Writes the gradients of the queries, the keys and the values.
    fn backward(&self, weights: &Tensor, dy: &Tensor, gradients: &[Tensor]) -> Result {
        gemm(1.0, dy, weights, 0.0, &gradients[2])?;
        let scores = self.score_matrix()?;
        gemm(1.0, &dy.transpose()?, self.values, 0.0, &scores)?;
        softmax_backward(Softmax::Probabilities, weights, &scores, scores.rank() - 1, &scores)?;
        gemm(self.scale(), self.keys, &scores.transpose()?, 0.0, &gradients[0])?;
        gemm(self.scale(), self.queries, &scores, 0.0, &gradients[1])
    }
}

fn features(sequence: &Tensor) -> usize {
    sequence.shape()[sequence.rank() - 2]
}

fn time(sequence: &Tensor) -> usize {
    sequence.shape()[sequence.rank() - 1]
}

/// Plans the output and, if `with_weights`, the weights, which `work` returns as [`Attention::weights`] does.
fn plan_forward(
    call: &Call,
    [output, weights]: [&[usize]; 2],
    work: impl FnOnce(&Tensor) -> Result<Tensor>,
) -> Result<Planned> {
    let specs = [output, weights].map(|shape| Spec::new(call.inputs[2].dtype(), shape));
    let count = if call.int(1, "with_weights")? != 0 { 2 } else { 1 };
    call.plan_many(&specs[..count], |outputs| {
        let weights = work(&outputs[0])?;
        outputs.get(1).map_or(Ok(()), |output| output.assign(&weights.transpose()?))
    })
}

fn single(call: &Call) -> Result<Planned> {
    let attention = Attention::read_unprojected(call, 3)?;
    let (output, weights) =
        (attention.per_query(features(attention.values)), attention.per_query(time(attention.keys)));
    plan_forward(call, [&output, &weights], |y| attention.forward(y))
}

fn single_bp(call: &Call) -> Result<Planned> {
    let attention = Attention::read_unprojected(call, 4)?;
    let dy = call.float_input(3, "dy")?.expect_shape("dy", &attention.per_query(features(attention.values)))?;
    let specs = [attention.queries, attention.keys, attention.values].map(Spec::like);
    call.plan_many(&specs, |gradients| attention.backward(&attention.weights()?, dy, gradients))
}

/// Attention on projections. `wq`, `wk` and `wv` are `[heads, size, features]`, and `wo` is `[heads · size, outputs]`.
struct MultiHead<'a> {
    inputs: Attention<'a>,
    projections: [&'a Tensor; 3],
    joining: &'a Tensor,
}

impl<'a> MultiHead<'a> {
    fn read(call: &Call<'a>, mask_position: usize) -> Result<MultiHead<'a>> {
        let inputs = Attention::read(call, mask_position)?;
        inputs.queries.dims::<3>("queries")?;
        let [wq, wk, wv] = [call.float_input(3, "wq")?, call.float_input(4, "wk")?, call.float_input(5, "wv")?];
        let ([heads, key_size, _], [_, value_size, _]) = (wk.dims("wk")?, wv.dims("wv")?);
        wq.expect_shape("wq", &[heads, key_size, features(inputs.queries)])?;
        wk.expect_shape("wk", &[heads, key_size, features(inputs.keys)])?;
        wv.expect_shape("wv", &[heads, value_size, features(inputs.values)])?;
        let wo = call.float_input(6, "wo")?;
        let [_, outputs] = wo.dims("wo")?;
        let joining = wo.expect_shape("wo", &[heads * value_size, outputs])?;
        Ok(MultiHead { inputs, projections: [wq, wk, wv], joining })
    }

    /// The queries, keys and values as [`rows`].
    fn input_rows(&self) -> Result<[Tensor; 3]> {
        Ok([rows(self.inputs.queries)?, rows(self.inputs.keys)?, rows(self.inputs.values)?])
    }

    /// The view `[batch, heads, size, time]` of the rows of a projection of input number `input`.
    fn split_heads(&self, projected: &Tensor, input: usize, time: usize) -> Result<Tensor> {
        let [heads, size, _] = self.projections[input].dims("a projection")?;
        projected.reshape(&[self.inputs.queries.shape()[0], time, heads, size])?.permute(&[0, 2, 3, 1])
    }

    /// The queries, keys and values of each head, from their projections' rows.
    fn heads(&self, projected: &[Tensor]) -> Result<Vec<Tensor>> {
        let times = [time(self.inputs.queries), time(self.inputs.keys), time(self.inputs.values)];
        (0..3).map(|input| self.split_heads(&projected[input], input, times[input])).collect()
    }

    fn project(&self, inputs: &[Tensor; 3]) -> Result<Vec<Tensor>> {
        inputs.iter().zip(self.projections).map(|(rows, weights)| rows.matmul(&matrix(weights)?.transpose()?)).collect()
    }

    fn attention<'b>(&'b self, heads: &'b [Tensor]) -> Attention<'b> {
        Attention { queries: &heads[0], keys: &heads[1], values: &heads[2], ..self.inputs }
    }

    /// The rows of the heads' joined results, and the weights.
    fn attend(&self, heads: &[Tensor]) -> Result<(Tensor, Tensor)> {
        let [batch, _, steps] = self.inputs.queries.dims("queries")?;
        let joined = heads[2].scratch(&[batch * steps, self.joining.shape()[0]])?;
        let weights = self.attention(heads).forward(&self.split_heads(&joined, 2, steps)?)?;
        Ok((joined, weights))
    }
}

/// `[batch, features, time]` as `[batch · time, features]`, in FLOAT at least, so that one product projects it all.
fn rows(sequence: &Tensor) -> Result<Tensor> {
    let [batch, features, time] = sequence.dims("a sequence")?;
    sequence.transpose()?.row_major_as(sequence.dtype().widened())?.reshape(&[batch * time, features])
}

/// Overwrites a sequence whose [`rows`] are `left × right`.
fn write_rows(sequence: &Tensor, left: &Tensor, right: &Tensor) -> Result {
    let shape = [left.shape()[0], features(sequence)];
    sequence.transpose()?.write_reshaped(&shape, |rows| gemm(1.0, left, right, 0.0, rows))
}

/// The weights of a projection as `[heads · size, features]`.
fn matrix(weights: &Tensor) -> Result<Tensor> {
    let [heads, size, features] = weights.dims("a projection")?;
    weights.reshape(&[heads * size, features])
}

fn multi_head(call: &Call) -> Result<Planned> {
    let layer = MultiHead::read(call, 7)?;
    let [batch, _, steps] = layer.inputs.queries.dims("queries")?;
    let weights = [batch, layer.projections[0].shape()[0], time(layer.inputs.keys), steps];
    plan_forward(call, [&layer.inputs.per_query(layer.joining.shape()[1]), &weights], |y| {
        let (joined, weights) = layer.attend(&layer.heads(&layer.project(&layer.input_rows()?)?)?)?;
        write_rows(y, &joined, layer.joining)?;
        Ok(weights)
    })
}

fn multi_head_bp(call: &Call) -> Result<Planned> {
    let layer = MultiHead::read(call, 8)?;
    let dy = call.float_input(7, "dy")?.expect_shape("dy", &layer.inputs.per_query(layer.joining.shape()[1]))?;
    let specs: Vec<Spec> = call.inputs[..7].iter().map(Spec::like).collect();
    call.plan_many(&specs, |gradients| {
        let inputs = layer.input_rows()?;
        let projected = layer.project(&inputs)?;
        let heads = layer.heads(&projected)?;
        let (joined, weights) = layer.attend(&heads)?;

        let dy_rows = rows(dy)?;
        gemm(1.0, &joined.transpose()?, &dy_rows, 0.0, &gradients[6])?;
        let djoined = layer.split_heads(&dy_rows.matmul(&layer.joining.transpose()?)?, 2, time(dy))?;
        let dprojected: Vec<Tensor> = projected.iter().map(|rows| rows.scratch(rows.shape())).collect::<Result<_>>()?;
        layer.attention(&heads).backward(&weights, &djoined, &layer.heads(&dprojected)?)?;
        for (input, gradient) in dprojected.iter().enumerate() {
            let projection = matrix(layer.projections[input])?;
            write_rows(&gradients[input], gradient, &projection)?;
            gradients[3 + input].write_reshaped(projection.shape(), |dprojection| {
                gemm(1.0, &gradient.transpose()?, &inputs[input], 0.0, dprojection)
            })?;
        }
        Ok(())
    })
}
