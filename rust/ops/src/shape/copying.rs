//! What the ops that only move elements have in common.

use nd4j_tensor::other_axes;

use crate::prelude::*;

/// Plans a copy of `view` that lies in memory in the order of `model`.
#[inline]
pub(crate) fn plan_view(call: &Call, view: &Tensor, model: &Tensor) -> Result<Planned> {
    call.plan_direct(Spec::new(view.dtype(), view.shape()).ordered_like(model), |y| y.assign(view))
}

/// Copies elements in row-major order between tensors of one length, in one pass unless neither can be reshaped.
pub(crate) fn copy_reshaped(from: &Tensor, to: &Tensor) -> Result {
    match from.layout().reshape(to.shape())? {
        Some(layout) => to.assign(&from.with_layout(layout)?),
        None => to.write_reshaped(from.shape(), |to| to.assign(from)),
    }
}

/// Has `update` read and write `target` as if it had `shape`: through a view if possible, else through a copy.
pub(crate) fn update_reshaped(target: &Tensor, shape: &[usize], update: impl FnOnce(&Tensor) -> Result) -> Result {
    if let Some(layout) = target.layout().reshape(shape)? {
        return update(&target.with_layout(layout)?);
    }
    let copy = target.reshape(shape)?;
    update(&copy)?;
    copy_reshaped(&copy, target)
}

/// The view that has `axes` last, in that order, after all the others.
pub(crate) fn axes_last(x: &Tensor, axes: &[usize]) -> Result<Tensor> {
    let mut order = other_axes(x.rank(), axes);
    order.extend_from_slice(axes);
    x.permute(&order)
}

/// The elements in row-major order as a vector, for reading.
pub(crate) fn flat(x: &Tensor) -> Result<Tensor> {
    x.reshape(&[x.len()])
}

/// `call`, but an output of shape `[0]` keeps that shape even if an input is `Nd4j.empty`.
pub(crate) fn with_shaped_outputs<'a>(call: &Call<'a>) -> Call<'a> {
    Call { shapeless_inputs: &[], ..*call }
}

/// `rows` followed by the lengths `rest`.
pub(crate) fn with_rows(rows: usize, rest: &[usize]) -> Dims {
    [rows].into_iter().chain(rest.iter().copied()).collect()
}
