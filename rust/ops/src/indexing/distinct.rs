//! Ops that find equal elements, by sorting.

use nd4j_core::{Combine, ScanOrder, Scanned};

use super::indices::tally_into;
use super::mask::{compact, count_true, true_before, true_positions};
use crate::prelude::*;
use crate::shape::copying::flat;

pub(super) const OPS: &[Op] = &[
    op("unique", "x -> values, indices", |call| unique(call, false)),
    op("unique_with_counts", "x -> values, indices, counts", |call| unique(call, true)),
    op("listdiff", "x, removed -> values, indices", list_difference),
    op("firas_sparse", "pairs; i: keys... -> y", firas_sparse),
];

/// For each element of a vector, the position of the first one that equals it.
fn first_occurrences(vector: &Tensor) -> Result<Tensor> {
    /// Up to this length, one pass over all pairs costs less than the dozen passes below.
    const ALL_PAIRS: usize = 48;
    if (1..=ALL_PAIRS).contains(&vector.len()) {
        let (column, firsts) = (vector.insert_axis(1)?, vector.like(DType::I64)?);
        let own = Tensor::counter(vector.device(), column.shape())?;
        // NaN equals nothing, not even itself, and so is its own first.
        let matches = map_as(DType::Bool, [&column, vector], |[this, other]| this.eq(other))?;
        let operands = [&matches, &own, &vector.coordinate(0)?];
        reduce_into(Reduction::Min, [&firsts.insert_axis(1)?], operands, |[same, own, other]| {
            [same.select(other, own)]
        })?;
        return Ok(firsts);
    }
    let (sorted, order) = vector.sort_with_indices(0, false)?;
    let Some(steps) = vector.len().checked_sub(1) else { return Ok(order) };
    // The sort is stable, so each run of equal elements starts with the first of them.
    let starts = Tensor::full(vector.device(), DType::I64, order.shape(), 1)?;
    let neighbours = [&sorted.narrow(0, 0, steps)?, &sorted.narrow(0, 1, steps)?];
    starts.narrow(0, 1, steps)?.compute(neighbours, |[this, next]| this.ne(next))?;
    let leaders = compact(&order, &starts, count_true(&starts)?)?;
    starts.select(0, 0)?.fill(0)?;
    let runs = order.like(DType::I64)?;
    starts.scan_into(Scanned::Sum, ScanOrder::Inclusive, 0, &runs)?;
    let firsts = order.like(DType::I64)?;
    firsts.put(Combine::Assign, &leaders.take(&runs, 0)?, &order, 0)?;
    Ok(firsts)
}

/// For each element of `x`, its first position in `table`, or a number past the table if it is not there.
fn look_up(x: &Tensor, table: &Tensor) -> Result<Tensor> {
    let both = x.scratch(&[table.len() + x.len()])?;
    both.narrow(0, 0, table.len())?.assign(&flat(table)?)?;
    both.narrow(0, table.len(), x.len())?.assign(&flat(x)?)?;
    first_occurrences(&both)?.narrow(0, table.len(), x.len())?.reshape(x.shape())
}

/// The distinct `values` of `x` as they first appear, each element's index among them, and how often each occurs.
fn unique(call: &Call, with_counts: bool) -> Result<Planned> {
    let x = flat(call.numeric_input(0, "x")?)?;
    let firsts = first_occurrences(&x)?;
    let is_first = map_as(DType::Bool, [&firsts, &firsts.coordinate(0)?], |[first, own]| first.eq(own))?;
    let count = count_true(&is_first)?;
    let specs = [Spec::new(x.dtype(), &[count]), Spec::new(DType::I64, x.shape()), Spec::new(DType::I64, &[count])];
    call.plan_many(&specs[..2 + usize::from(with_counts)], |outputs| {
        outputs[0].assign(&compact(&x, &is_first, count)?)?;
        true_before(&is_first)?.take_into(&firsts, 0, &outputs[1])?;
        outputs.get(2).map_or(Ok(()), |counts| tally_into(&outputs[1], None, counts))
    })
}

/// The elements of the vector `x` that are not in `removed`, and their indices.
fn list_difference(call: &Call) -> Result<Planned> {
    let (x, removed) = (call.numeric_input(0, "x")?, call.numeric_input(1, "removed")?);
    x.dims::<1>("x")?;
    ensure!(removed.dtype() == x.dtype(), "removed must have type {}, but is {}", x.dtype(), removed.dtype());
    let kept = map_as(DType::Bool, [&look_up(x, removed)?], |[place]| place.ge(removed.len() as i64))?;
    let count = count_true(&kept)?;
    call.plan_many(&[Spec::new(x.dtype(), &[count]), Spec::new(DType::I64, &[count])], |outputs| {
        outputs[1].assign(&true_positions(&kept, count)?)?;
        x.take_into(&outputs[1], 0, &outputs[0])
    })
}

/// A matrix with a column for each of `keys`, from rows of (key, value) pairs. Values with one key add up.
///
/// A negative key ends its row.
fn firas_sparse(call: &Call) -> Result<Planned> {
    let pairs = call.numeric_input(0, "pairs")?;
    let [rows, width] = pairs.dims("pairs")?;
    let columns = call.ints.len();
    call.plan(Spec::new(pairs.dtype(), &[rows, columns]), |y| {
        let (keys, values) = (pairs.slice(1, 0, width / 2, 2)?.cast(DType::I64)?, pairs.slice(1, 1, width / 2, 2)?);
        let live = map([&keys], |[key]| key.ge(0))?;
        live.scan_into(Scanned::Product, ScanOrder::Inclusive, 1, &live)?;
        let places = look_up(&keys, &Tensor::from_slice(call.device, &[columns], call.ints)?)?;
        let places = map([&live, &places], |[live, place]| live.select(place, 0))?;
        let unknown = count_true(&map([&places], |[place]| place.ge(columns as i64))?)?;
        ensure!(unknown == 0, "{unknown} keys in pairs are not among {:?}", call.ints);
        y.fill(0)?;
        y.scatter(Combine::Add, &map([&live, &values], |[live, value]| live.select(value, 0))?, &places, 1)
    })
}
