//! Multi-head attention. Sequences are `[batch, beam, time, features]` here, and outputs are zero where padded.
//!
//! The backward pass for the data runs the forward one again, and leaves the weights' gradient in the reserve space.

pub(crate) mod descriptor;
pub(crate) mod sequences;

use nd4j_tensor::network::{Softmax, softmax, softmax_backward};

use self::descriptor::{Attention, KEYS, OUTPUT, QUERIES, VALUES};
use self::sequences::SeqData;
use crate::dropout::Mask;
use crate::prelude::*;
use crate::rnn::GradientMode;
use crate::space::Reserve;

/// The axis of the heads in `[batch, beam, head, time, features]`.
const HEAD: usize = 2;

arguments!(
    /// For each query step, the first key step that it sees and the one past the last; and the descriptors' lengths.
    struct Windows<'a> {
        low: List<'a>,
        high: List<'a>,
        query_lengths: Option<List<'a>>,
        key_lengths: Option<List<'a>>,
    }
);

/// A pass over some of the query steps.
struct Pass<'a> {
    attention: &'a Attention,
    /// In the type to compute in.
    weights: Tensor,
    /// The queries, keys and values, zero where padded.
    inputs: [Tensor; 3],
    /// `[batch, beam, time, 1]`.
    query_mask: Tensor,
    /// `[batch, beam, 1, query steps, key steps]`.
    visible: Tensor,
    dropouts: [Mask; 2],
}

/// What the forward pass computes on its way, each `[batch, beam, head, time, features]` but the last.
struct Values {
    projected: [Tensor; 3],
    probabilities: Tensor,
    after_dropout: Tensor,
    /// `[batch, beam, time, heads · features]`.
    joined: Tensor,
}

/// A sequence as a matrix, with a row for each step of each beam of each example.
fn rows(sequence: &Tensor) -> Result<Tensor> {
    let [batch, beam, steps, features] = sequence.dims("a sequence")?;
    sequence.reshape(&[batch * beam * steps, features])
}

impl Attention {
    /// Fails unless the descriptors of the queries, keys, values and output fit this one and each other.
    fn check_sequences(&self, sequences: [&SeqData; 4]) -> Result {
        let ([batch, beam, steps, _], key_steps) = (sequences[QUERIES].shape(), sequences[KEYS].shape()[2]);
        let limits = [self.sizes.batch, self.sizes.beam, self.sizes.query_steps, self.sizes.key_steps];
        let sizes = [batch, beam, steps, key_steps];
        let fits = sizes.iter().zip(limits).all(|(&size, limit)| size <= limit);
        ensure!(fits, "the batch, the beam and the steps are {sizes:?}, but the descriptor allows {limits:?}");
        let key_beam = if self.shares_keys() { 1 } else { beam };
        let expected = [
            ("queries", [batch, beam, steps, self.inputs(QUERIES)], QUERIES),
            ("keys", [batch, key_beam, key_steps, self.inputs(KEYS)], KEYS),
            ("values", [batch, key_beam, key_steps, self.inputs(VALUES)], KEYS),
            ("output", [batch, beam, steps, self.outputs(OUTPUT)], QUERIES),
        ];
        for (data, (name, shape, partner)) in sequences.iter().zip(expected) {
            let (dtype, lengths) = (self.dtype, &sequences[partner].lengths);
            ensure!(
                (data.dtype, data.shape(), &data.lengths) == (dtype, shape, lengths),
                "the {name} must be {dtype} {shape:?} with lengths {lengths:?}, not {} {:?} with {:?}",
                data.dtype,
                data.shape(),
                data.lengths
            );
        }
        Ok(())
    }
}

impl<'a> Pass<'a> {
    fn new(
        attention: &'a Attention,
        weights: Tensor,
        sequences: [(&SeqData, Source); 3],
        windows: &Windows,
        steps: std::ops::Range<usize>,
    ) -> Result<Pass<'a>> {
        let (device, dtype) = (weights.device(), attention.dtype.widened());
        for (given, (data, _)) in [windows.query_lengths, windows.key_lengths].iter().zip(&sequences) {
            let given = given.map(|given| given.counts(data.lengths.len())).transpose()?;
            let agree = given.as_ref().is_none_or(|given| given[..] == data.lengths[..]);
            ensure!(
                agree,
                "the lengths are {:?}, but the descriptor has {:?}",
                given.unwrap_or_default(),
                data.lengths
            );
        }
        let (query_mask, key_mask) = (sequences[QUERIES].0.mask(device)?, sequences[KEYS].0.mask(device)?);
        let load = |which: usize, mask: &Tensor| {
            let (data, pointer) = &sequences[which];
            map_as(dtype, [&data.at(pointer)?, mask], |[x, mask]| mask.select(x, 0.0))
        };
        let chosen = |sequence: &Tensor| sequence.narrow(2, steps.start, steps.len());
        let inputs = [chosen(&load(QUERIES, &query_mask)?)?, load(KEYS, &key_mask)?, load(VALUES, &key_mask)?];
        let bound =
            |list: List| Tensor::from_slice(device, &[steps.len(), 1], &list.integers(steps.end)?[steps.start..]);
        let (query_mask, key_steps) = (chosen(&query_mask)?, Tensor::counter(device, &key_mask.shape()[2..3])?);
        let operands = [&query_mask, &key_mask.transpose()?, &key_steps, &bound(windows.low)?, &bound(windows.high)?];
        let visible = map_as(DType::Bool, operands, |[query, key, step, low, high]| {
            query.and(key).and(step.ge(low)).and(step.lt(high))
        })?;
        let (weights, visible) = (weights.cast(dtype)?, visible.insert_axis(HEAD)?);
        Ok(Pass { attention, weights, inputs, query_mask, visible, dropouts: Default::default() })
    }

    /// `x` times a projection's matrix, plus its bias; or `x` itself if there is no such projection.
    fn linear(&self, which: usize, x: &Tensor) -> Result<Tensor> {
        let parts = self.attention.parts().0;
        let Some(matrix) = parts[which] else { return Ok(x.clone()) };
        let result = rows(x)?.matmul(&matrix.of(&self.weights)?)?;
        parts[4 + which].map_or(Ok(()), |bias| result.add_along(1, &bias.vector_of(&self.weights)?, &result))?;
        result.reshape(&[&x.shape()[..3], &[matrix.columns]].concat())
    }

    /// The gradient of [`Pass::linear`] for `x`. Those for the weights go into their places in `gradient`.
    fn linear_backward(&self, which: usize, x: &Tensor, dy: &Tensor, gradient: &Tensor) -> Result<Tensor> {
        let parts = self.attention.parts().0;
        let Some(matrix) = parts[which] else { return Ok(dy.clone()) };
        let dy = rows(dy)?;
        gemm(1.0, &rows(x)?.transpose()?, &dy, 0.0, &matrix.of(gradient)?)?;
        parts[4 + which].map_or(Ok(()), |bias| dy.sum_across(1, &bias.vector_of(gradient)?))?;
        dy.matmul(&matrix.of(&self.weights)?.transpose()?)?.reshape(x.shape())
    }

    /// A view of `[batch, beam, time, heads · width]` as `[batch, beam, head, time, width]`.
    fn by_head(sequence: &Tensor, width: usize) -> Result<Tensor> {
        let [batch, beam, steps, features] = sequence.dims("a sequence")?;
        sequence.reshape(&[batch, beam, steps, features / width, width])?.swap_axes(HEAD, HEAD + 1)
    }

    /// An input that is not projected has one head, which all share.
    fn project(&self, which: usize) -> Result<Tensor> {
        Pass::by_head(&self.linear(which, &self.inputs[which])?, self.attention.outputs(which))
    }

    fn values(&self) -> Result<Values> {
        let projected = [self.project(QUERIES)?, self.project(KEYS)?, self.project(VALUES)?];
        let (&[batch, beam, _, steps, key_steps], heads) = (&self.visible.dims("the mask")?, self.attention.heads);
        let probabilities = self.weights.scratch(&[batch, beam, heads, steps, key_steps])?;
        gemm(self.attention.scale, &projected[QUERIES], &projected[KEYS].transpose()?, 0.0, &probabilities)?;
        let hide =
            |value: f64| probabilities.compute([&probabilities, &self.visible], |[x, seen]| seen.select(x, value));
        hide(f64::NEG_INFINITY)?;
        softmax(Softmax::Probabilities, &probabilities, HEAD + 2, &probabilities)?;
        // A query that sees no key has had NaNs.
        hide(0.0)?;
        let after_dropout = probabilities.scratch(probabilities.shape())?;
        self.dropouts[0].apply(&probabilities, &after_dropout)?;
        let joined = self.weights.scratch(&[batch, beam, steps, self.attention.inputs(OUTPUT)])?;
        gemm(1.0, &after_dropout, &projected[VALUES], 0.0, &Pass::by_head(&joined, self.attention.outputs(VALUES))?)?;
        Ok(Values { projected, probabilities, after_dropout, joined })
    }

    fn forward(&self, residuals: Option<Tensor>, output: &Tensor) -> Result {
        let result = self.linear(OUTPUT, &self.values()?.joined)?;
        self.dropouts[1].apply(&result, &result)?;
        residuals.map_or(Ok(()), |residuals| {
            result.compute([&result, &residuals], |[result, residual]| result + residual)
        })?;
        output.compute([&result, &self.query_mask], |[result, mask]| mask.select(result, 0.0))
    }

    fn backward(&self, doutput: &Tensor, dinputs: [Tensor; 3], gradient: &Tensor) -> Result {
        let Values { projected, probabilities, after_dropout, joined } = self.values()?;
        let doutput = map_as(joined.dtype(), [doutput, &self.query_mask], |[dy, mask]| mask.select(dy, 0.0))?;
        self.dropouts[1].apply(&doutput, &doutput)?;
        let djoined = self.linear_backward(OUTPUT, &joined, &doutput, gradient)?;
        let dheads = Pass::by_head(&djoined, self.attention.outputs(VALUES))?;
        let dscores = dheads.matmul(&projected[VALUES].transpose()?)?;
        self.dropouts[0].apply(&dscores, &dscores)?;
        softmax_backward(Softmax::Probabilities, &probabilities, &dscores, HEAD + 2, &dscores)?;
        dscores.compute([&dscores], |[dscore]| dscore * self.attention.scale)?;
        let factors = [
            (&dscores, &projected[KEYS]),
            (&dscores.transpose()?, &projected[QUERIES]),
            (&after_dropout.transpose()?, &dheads),
        ];
        for (which, (left, right)) in factors.into_iter().enumerate() {
            // The sum takes in the heads and the beams that shared this input.
            let [batch, beam, heads, steps, width] = projected[which].dims("a projection")?;
            let dprojected = self.weights.scratch(&[batch, beam, steps, heads * width])?;
            left.matmul(right)?.reduce_into(Reduction::Sum, &Pass::by_head(&dprojected, width)?)?;
            dinputs[which].assign(&self.linear_backward(which, &self.inputs[which], &dprojected, gradient)?)?;
        }
        Ok(())
    }
}

calls!(
    /// A negative `current` computes every step, and any other only that one. A reserve space makes it a training pass.
    fn cudnnMultiHeadAttnForward(
        handle: Handle,
        attention: Attention,
        current: i32,
        windows: Windows,
        q_descriptor: SeqData,
        queries: Source,
        residuals: Option<Source>,
        k_descriptor: SeqData,
        keys: Source,
        v_descriptor: SeqData,
        values: Source,
        o_descriptor: SeqData,
        out: Destination,
        size: Bytes,
        weights: Option<Source>,
        _workspace: SpaceSizeFirst,
        reserve: SpaceSizeFirst,
    ) -> Result {
        attention.check_sequences([&q_descriptor, &k_descriptor, &v_descriptor, &o_descriptor])?;
        let (count, trains) = (q_descriptor.shape()[2], reserve.space.is_some());
        let steps = usize::try_from(current).map_or(0..count, |step| step..step + 1);
        ensure!(steps.end <= count, "current is {current}, but the queries have {count} steps");
        ensure!(current < 0 || !trains, "current must be negative in a training pass, but is {current}");
        let fits = residuals.is_none() || attention.inputs(QUERIES) == attention.outputs(OUTPUT);
        ensure!(fits, "residuals need an output of the queries' size, not {}", attention.outputs(OUTPUT));
        let chosen = |sequence: Tensor| sequence.narrow(2, steps.start, steps.len());
        let residuals = residuals.map(|residuals| chosen(q_descriptor.at(&residuals)?)).transpose()?;
        let (out, weights) = (chosen(o_descriptor.at(&out)?)?, attention.weights(handle, size, weights.as_deref())?);
        let sequences = [(&q_descriptor, queries), (&k_descriptor, keys), (&v_descriptor, values)];
        let mut pass = Pass::new(&attention, weights, sequences, &windows, steps.clone())?;
        if trains {
            let kept = attention.cut(&mut Reserve::new(handle.device(), Some(&reserve.into())))?;
            for (which, dropout) in attention.dropouts()?.iter().enumerate() {
                pass.dropouts[which] = Mask::draw(dropout.as_ref(), &kept.masks[which])?.variant(which);
            }
        }
        pass.forward(residuals, &out)
    }

    fn cudnnMultiHeadAttnBackwardData(
        handle: Handle,
        attention: Attention,
        windows: Windows,
        o_descriptor: SeqData,
        dout: Source,
        q_descriptor: SeqData,
        dqueries: Destination,
        queries: Source,
        k_descriptor: SeqData,
        dkeys: Destination,
        keys: Source,
        v_descriptor: SeqData,
        dvalues: Destination,
        values: Source,
        size: Bytes,
        weights: Option<Source>,
        _workspace: SpaceSizeFirst,
        reserve: SpaceSizeFirst,
    ) -> Result {
        attention.check_sequences([&q_descriptor, &k_descriptor, &v_descriptor, &o_descriptor])?;
        let dinputs = [q_descriptor.at(&dqueries)?, k_descriptor.at(&dkeys)?, v_descriptor.at(&dvalues)?];
        let sequences = [(&q_descriptor, queries), (&k_descriptor, keys), (&v_descriptor, values)];
        let weights = attention.weights(handle, size, weights.as_deref())?;
        let mut pass = Pass::new(&attention, weights, sequences, &windows, 0..q_descriptor.shape()[2])?;
        let kept = attention.cut(&mut Reserve::new(handle.device(), Some(&reserve.into())))?;
        for (which, dropout) in attention.dropouts()?.iter().enumerate() {
            pass.dropouts[which] = Mask::recall(dropout.as_ref(), &kept.masks[which])?.variant(which);
        }
        pass.backward(&o_descriptor.at(&dout)?, dinputs, &kept.gradient)
    }

    fn cudnnMultiHeadAttnBackwardWeights(
        handle: Handle,
        attention: Attention,
        mode: GradientMode,
        q_descriptor: SeqData,
        _queries: Option<Source>,
        k_descriptor: SeqData,
        _keys: Option<Source>,
        v_descriptor: SeqData,
        _values: Option<Source>,
        o_descriptor: SeqData,
        _dout: Option<Source>,
        size: Bytes,
        _weights: Option<Source>,
        dweights: Option<Destination>,
        _workspace: SpaceSizeFirst,
        reserve: SpaceSizeFirst,
    ) -> Result {
        attention.check_sequences([&q_descriptor, &k_descriptor, &v_descriptor, &o_descriptor])?;
        let kept = attention.cut(&mut Reserve::new(handle.device(), Some(&reserve.into())))?;
        mode.blend(&attention.weights(handle, size, dweights.as_deref())?).assign(&kept.gradient)
    }
);
