//! The attention descriptor, and where each projection lies in the weights.
//!
//! The matrices of the queries, keys, values and output come first, each row-major `[inputs, outputs]` with the heads
//! side by side. Any biases follow in the same order.

use crate::dropout::Dropout;
use crate::prelude::*;
use crate::rnn::Part;
use crate::space::Reserve;
use crate::table::argument::spread;

/// The bit of the mode that gives each beam keys and values of its own.
const ONE_TO_ONE: i32 = 1;
const WITH_BIASES: i32 = 2;

/// The positions of the projections in lists of them.
pub(super) const QUERIES: usize = 0;
pub(super) const KEYS: usize = 1;
pub(super) const VALUES: usize = 2;
pub(super) const OUTPUT: usize = 3;

arguments!(
    #[derive(Clone)]
    pub(super) struct Sizes {
        query_size: usize,
        key_size: usize,
        value_size: usize,
        query_projection: usize,
        key_projection: usize,
        value_projection: usize,
        output_projection: usize,
        pub(super) query_steps: usize,
        pub(super) key_steps: usize,
        pub(super) batch: usize,
        pub(super) beam: usize,
    }
);

#[derive(Clone)]
pub(super) struct Attention {
    mode: i32,
    pub(super) heads: usize,
    pub(super) scale: f64,
    pub(super) dtype: DType,
    compute_type: DType,
    math_type: MathType,
    /// Of the softmax's result, and of the output.
    dropouts: [u64; 2],
    pub(super) sizes: Sizes,
}

impl Descriptor for Attention {
    const NAME: &str = "an attention descriptor";
}

/// What the reserve space holds: each dropout's mask, and the weights' gradient once the data's has been taken.
pub(super) struct Kept {
    pub(super) masks: [Tensor; 2],
    pub(super) gradient: Tensor,
}

impl Attention {
    pub(super) fn shares_keys(&self) -> bool {
        self.mode & ONE_TO_ONE == 0
    }

    /// The size of each head's projection, or of the output's. Zero means that there is none.
    fn projection(&self, which: usize) -> usize {
        let sizes = &self.sizes;
        [sizes.query_projection, sizes.key_projection, sizes.value_projection, sizes.output_projection][which]
    }

    /// The number of features before a projection.
    pub(super) fn inputs(&self, which: usize) -> usize {
        let Sizes { query_size, key_size, value_size, .. } = self.sizes;
        if which == OUTPUT { self.heads * self.outputs(VALUES) } else { [query_size, key_size, value_size][which] }
    }

    /// The number of features after a projection, for each head unless it is the output's.
    pub(super) fn outputs(&self, which: usize) -> usize {
        if self.projection(which) > 0 { self.projection(which) } else { self.inputs(which) }
    }

    /// The four matrices and the four biases, and the number of weights in all.
    pub(super) fn parts(&self) -> ([Option<Part>; 8], usize) {
        let mut end = 0;
        let parts = std::array::from_fn(|kind| {
            let which = kind % 4;
            let rows = if kind < 4 { self.inputs(which) } else { usize::from(self.mode & WITH_BIASES != 0) };
            Part::next(&mut end, rows, self.projection(which) * if which == OUTPUT { 1 } else { self.heads })
        });
        (parts, end)
    }

    /// All the weights, or their gradient, as a vector. Without projections, the pointer may be null.
    pub(super) fn weights(
        &self,
        handle: Handle,
        size: Bytes,
        pointer: Option<&crate::memory::Target>,
    ) -> Result<Tensor> {
        match (self.parts().1, pointer) {
            (0, _) => Tensor::uninitialised(handle.device(), self.dtype, &[0]),
            (count, Some(pointer)) => pointer.sized(self.dtype, count, size),
            (_, None) => bail!("the weights or their gradient are null"),
        }
    }

    pub(super) fn dropouts(&self) -> Result<[Option<Dropout>; 2]> {
        let [first, second] = self.dropouts.map(|handle| Slot::new("the attention's dropout", handle).optional());
        Ok([first?, second?])
    }

    pub(super) fn cut(&self, reserve: &mut Reserve) -> Result<Kept> {
        let masks = [Dropout::cut(reserve)?, Dropout::cut(reserve)?];
        Ok(Kept { masks, gradient: reserve.take(self.dtype.widened(), &[self.parts().1])? })
    }

    fn check(&self) -> Result {
        let Sizes { query_size, key_size, value_size, query_steps, key_steps, batch, beam, .. } = self.sizes;
        ensure!(self.mode & !(ONE_TO_ONE | WITH_BIASES) == 0, "mode is {}, which names nothing", self.mode);
        ensure!(self.scale >= 0.0, "scale must not be negative, but is {}", self.scale);
        ensure!(self.dtype.is_float(), "dtype must be a float, but is {}", self.dtype);
        positive(
            "heads and the sizes",
            &[self.heads, query_size, key_size, value_size, query_steps, key_steps, batch, beam],
        )?;
        let (queries, keys) = (self.outputs(QUERIES), self.outputs(KEYS));
        ensure!(queries == keys, "queries of {queries} features cannot be compared with keys of {keys}");
        let widest =
            (QUERIES..=OUTPUT).map(|which| self.projection(which)).chain([query_size, key_size, value_size]).max();
        nd4j_core::element_count(&[self.heads, widest.unwrap_or(1), widest.unwrap_or(1)]).map(drop)
    }
}

calls!(
    fn cudnnCreateAttnDescriptor(attention: New<Attention>) -> Result {
        attention.create()
    }

    fn cudnnDestroyAttnDescriptor(attention: Slot<Attention>) -> Result {
        attention.destroy()
    }

    fn cudnnSetAttnDescriptor(
        attention: Slot<Attention>,
        mode: i32,
        heads: usize,
        scale: f64,
        dtype: DType,
        compute_type: DType,
        math_type: MathType,
        softmax_dropout: Slot<Dropout>,
        output_dropout: Slot<Dropout>,
        sizes: Sizes,
    ) -> Result {
        let dropouts = [softmax_dropout.handle(), output_dropout.handle()];
        let value = Attention { mode, heads, scale, dtype, compute_type, math_type, dropouts, sizes };
        value.check()?;
        value.dropouts()?;
        attention.set(value)
    }

    fn cudnnGetAttnDescriptor(
        attention: Attention,
        mode: Get,
        heads: Get,
        scale: Get,
        dtype: Get,
        compute_type: Get,
        math_type: Get,
        softmax_dropout: Get,
        output_dropout: Get,
        query_size: Get,
        key_size: Get,
        value_size: Get,
        query_projection: Get,
        key_projection: Get,
        value_projection: Get,
        output_projection: Get,
        query_steps: Get,
        key_steps: Get,
        batch: Get,
        beam: Get,
    ) -> Result {
        mode.set(attention.mode)?;
        heads.set(attention.heads)?;
        scale.set(attention.scale)?;
        dtype.set(attention.dtype)?;
        compute_type.set(attention.compute_type)?;
        math_type.set(attention.math_type)?;
        spread("attention", &attention.dropouts, &[softmax_dropout, output_dropout])?;
        let inputs = [QUERIES, KEYS, VALUES].map(|which| attention.inputs(which));
        spread("attention", &inputs, &[query_size, key_size, value_size])?;
        let projections = [QUERIES, KEYS, VALUES, OUTPUT].map(|which| attention.projection(which));
        spread("attention", &projections, &[query_projection, key_projection, value_projection, output_projection])?;
        let sizes = attention.sizes;
        let limits = [sizes.query_steps, sizes.key_steps, sizes.batch, sizes.beam];
        spread("attention", &limits, &[query_steps, key_steps, batch, beam])
    }

    fn cudnnGetMultiHeadAttnBuffers(
        handle: Handle,
        attention: Attention,
        weight_size: Out,
        workspace_size: Out,
        reserve_size: Get,
    ) -> Result {
        weight_size.set(attention.parts().1 * attention.dtype.size())?;
        workspace_size.set(0)?;
        reserve_size.set(Reserve::measure(handle.device(), |reserve| attention.cut(reserve))?)
    }

    /// A matrix is `[heads, outputs, inputs]`, and a bias `[heads, outputs, 1]`, with one head for the output's. One
    /// that is not there gets a null address.
    fn cudnnGetMultiHeadAttnWeights(
        handle: Handle,
        attention: Attention,
        kind: usize,
        size: Bytes,
        weights: Option<Source>,
        descriptor: Slot<TensorDescriptor>,
        address: Get,
    ) -> Result {
        let part = *attention.parts().0.get(kind).ok_or_else(|| invalid!("kind is {kind}, which names nothing"))?;
        attention.weights(handle, size, weights.as_deref())?;
        let (Some(part), Some(weights)) = (part, weights) else { return address.set(0) };
        let outputs = attention.outputs(kind % 4);
        let (shape, head_stride) = if kind == OUTPUT {
            let inputs = attention.outputs(VALUES);
            ([attention.heads, outputs, inputs], inputs * outputs)
        } else {
            ([part.columns / outputs, outputs, part.rows], outputs)
        };
        descriptor.set(TensorDescriptor::strided(attention.dtype, &shape, &[head_stride, 1, part.columns])?)?;
        address.set(weights.element_address(attention.dtype, part.start)?)
    }
);
