//! Dealing the slices of an array out to several, and putting them back together.

use nd4j_core::Combine;

use super::indices::{checked, length_needed, tally};
use crate::prelude::*;
use crate::shape::copying::{flat, with_rows};
use crate::shape::split::output_count;

pub(super) const OPS: &[Op] = &[
    op("dynamic_partition", "x, ids; i: count -> first_part, other_parts...", dynamic_partition),
    op("dynamic_partition_bp", "x, ids, part_gradients...; i: count -> x_gradient, ids_gradient", dynamic_partition_bp),
    op("dynamic_stitch", "indices..., parts... -> y", dynamic_stitch),
];

/// The shape of the slices of `x`, if `indices` has one element for each.
fn slice_shape<'a>(x: &'a Tensor, indices: &Tensor) -> Result<&'a [usize]> {
    let rest = x.shape().strip_prefix(indices.shape());
    rest.ok_or_else(|| {
        invalid!("shape {:?} must start with the shape of its indices, {:?}", x.shape(), indices.shape())
    })
}

/// The part that each slice of an array goes to.
struct Partition<'a> {
    ids: Tensor,
    sizes: Vec<usize>,
    slice: &'a [usize],
}

impl<'a> Partition<'a> {
    fn new(call: &Call<'a>) -> Result<Partition<'a>> {
        let (x, ids) = (call.input(0, "x")?, call.numeric_input(1, "ids")?);
        let (slice, count) = (slice_shape(x, ids)?, output_count(call.positive(0, "count")?)?);
        let ids = checked(&flat(ids)?, count)?;
        let sizes = tally(&ids, count)?.to_vec::<i64>()?.into_iter().map(|size| size as usize).collect();
        Ok(Partition { ids, sizes, slice })
    }

    /// The numbers of the slices in each part.
    fn members(&self) -> Result<Vec<Tensor>> {
        let (_, by_part) = self.ids.sort_with_indices(0, false)?;
        let mut end = 0;
        let next = |&size: &usize| {
            end += size;
            by_part.narrow(0, end - size, size)
        };
        self.sizes.iter().map(next).collect()
    }
}

/// `count` arrays, of which number `k` holds, in order, the slices of `x` whose id is `k`.
fn dynamic_partition(call: &Call) -> Result<Planned> {
    let (partition, x) = (Partition::new(call)?, &call.inputs[0]);
    let part = |&size: &usize| Spec::new(x.dtype(), &with_rows(size, partition.slice)).ordered_like(x);
    call.plan_many(&partition.sizes.iter().map(part).collect::<Vec<_>>(), |parts| {
        let slices = x.reshape(&with_rows(partition.ids.len(), partition.slice))?;
        parts.iter().zip(partition.members()?).try_for_each(|(part, members)| slices.take_into(&members, 0, part))
    })
}

/// Puts the slices of `part_gradients` where those of `x` came from. `ids_gradient` is a copy of `ids`.
fn dynamic_partition_bp(call: &Call) -> Result<Planned> {
    let (partition, x, ids) = (Partition::new(call)?, &call.inputs[0], &call.inputs[1]);
    for (part, &size) in partition.sizes.iter().enumerate() {
        let gradient = call.input(2 + part, "part_gradients")?;
        if size > 0 || !gradient.is_empty() {
            gradient.expect_shape("a part's gradient", &with_rows(size, partition.slice))?;
        }
    }
    call.plan_many(&[Spec::like(x), Spec::like(ids)], |outputs| {
        outputs[0].write_reshaped(&with_rows(ids.len(), partition.slice), |slices| {
            let mut parts = call.inputs[2..].iter().zip(partition.members()?);
            parts.try_for_each(|(gradient, members)| slices.put(Combine::Assign, gradient, &members, 0))
        })?;
        outputs[1].assign(ids)
    })
}

/// The array in which row `indices[k][i]` is `parts[k][i]`. The last part wins, and a row that none names is zero.
fn dynamic_stitch(call: &Call) -> Result<Planned> {
    let count = call.inputs.len();
    ensure!(count > 0 && count.is_multiple_of(2), "indices and parts must be as many, but there are {count} inputs");
    let (indices, parts) = call.inputs.split_at(count / 2);
    let pairs: Vec<_> = indices.iter().zip(parts).filter(|(indices, _)| !indices.is_empty()).collect();
    let (first_indices, first) = pairs.first().copied().unwrap_or((&indices[0], &parts[0]));
    let slice = slice_shape(first, first_indices)?;
    let mut rows = 0;
    for (indices, part) in &pairs {
        ensure!(slice_shape(part, indices)? == slice, "the slices of {part:?} must have shape {slice:?}");
        rows = rows.max(length_needed(indices, "indices")?);
    }
    call.plan(Spec::new(first.dtype(), &with_rows(rows, slice)), |y| {
        y.fill(0)?;
        pairs.iter().try_for_each(|(indices, part)| y.put(Combine::Assign, part, indices, 0))
    })
}
