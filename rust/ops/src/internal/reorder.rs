//! Reordering an array's elements in place, for ND4J's array factory.

use nd4j_tensor::other_axes;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("rust.sort", "i: dimensions...; b: descending? -> array", sort),
    op("rust.sort_pairs", "i: dimensions...; b: descending? -> keys, values", sort_pairs),
    op("rust.reorder", "sources; i: dimensions... -> array", reorder),
];

/// Sorts each tensor along `dimensions` of `array`, which the caller gives. No dimensions means the whole array.
///
/// As in libnd4j, a tensor that lies evenly in memory by columns is sorted in that order, and any other by rows.
fn sort(call: &Call) -> Result<Planned> {
    call.plan_given(|array| {
        let (outer, inner) = split_axes(array, call.ints)?;
        let mut shape: Dims = outer.iter().map(|&axis| array.shape()[axis]).collect();
        shape.push(array.size_along(&inner));

        let by_rows = array.permute(&[&outer[..], &inner[..]].concat())?;
        let by_columns = array.permute(&outer.iter().chain(inner.iter().rev()).copied().collect::<Dims>())?;
        let lies_by_columns =
            by_rows.layout().reshape(&shape)?.is_none() && by_columns.layout().reshape(&shape)?.is_some();
        let tensors = if lies_by_columns { by_columns } else { by_rows };
        tensors.write_reshaped(&shape, |sorted| {
            tensors.reshape(&shape)?.sort_into(outer.len(), is_descending(call), sorted)
        })
    })
}

/// Sorts each tensor along `dimensions` of `keys` stably, and moves the elements of `values` alike. The caller gives
/// both.
fn sort_pairs(call: &Call) -> Result<Planned> {
    let [keys, values] = call.outputs else { bail!("keys and values must be given as the outputs") };
    values.expect_shape("values", keys.shape())?;
    call.plan_many_direct(&[Spec::like(keys), Spec::like(values)], |_| {
        let (outer, inner) = split_axes(keys, call.ints)?;
        let shape = [keys.size_along(&outer), keys.size_along(&inner)];
        let order = [outer, inner].concat();
        let (keys, values) = (keys.permute(&order)?, values.permute(&order)?);
        let (sorted, moves) = keys.reshape(&shape)?.sort_with_indices(1, is_descending(call))?;
        values.write_reshaped(&shape, |moved| values.reshape(&shape)?.gather_into(&moves, 1, moved))?;
        keys.assign(&sorted.reshape(keys.shape())?)
    })
}

/// Replaces tensor `k` along `dimensions` of `array`, which the caller gives, by tensor `sources[k]`. No dimensions
/// means single elements.
fn reorder(call: &Call) -> Result<Planned> {
    let sources = call.integer_input(0, "sources")?;
    call.plan_given_of_any_type(|array| {
        let (outer, inner) = if call.ints.is_empty() {
            ((0..array.rank()).collect(), Dims::new())
        } else {
            split_axes(array, call.ints)?
        };
        let shape = [array.size_along(&outer), array.size_along(&inner)];
        sources.expect_shape("sources", &shape[..1])?;
        let tensors = array.permute(&[outer, inner].concat())?;
        tensors.write_reshaped(&shape, |reordered| tensors.reshape(&shape)?.take_into(sources, 0, reordered))
    })
}

fn is_descending(call: &Call) -> bool {
    call.bool_or(0, false)
}

/// The axes that count the tensors along `dimensions`, and the axes of each tensor.
fn split_axes(array: &Tensor, dimensions: &[i64]) -> Result<(Dims, Dims)> {
    let inner = axes(dimensions, array.rank())?;
    Ok((other_axes(array.rank(), &inner), inner))
}
