//! Reducing the rows of an array that share a segment number.

use nd4j_core::{Combine, Scalar};

use super::indices::{checked, extremes, tally};
use super::ranking::is_ascending;
use crate::inspection::limits::greatest;
use crate::prelude::*;
use crate::shape::copying::{flat, with_rows};

use Fold::{Max, Mean, Min, Product, SqrtN, Sum};
use Ids::{Sorted, Unsorted};

const SORTED: &str = "x, ids -> y";
const SORTED_BP: &str = "x, ids, gradient -> x_gradient, ids_gradient";
const UNSORTED: &str = "x, ids, segments?; i: segments? -> y";
const UNSORTED_BP: &str = "x, ids, gradient; i: segments? -> x_gradient, ids_gradient";

pub(super) const OPS: &[Op] = &[
    op("segment_max", SORTED, |call| forward(call, Sorted, Max)),
    op("segment_mean", SORTED, |call| forward(call, Sorted, Mean)),
    op("segment_min", SORTED, |call| forward(call, Sorted, Min)),
    op("segment_prod", SORTED, |call| forward(call, Sorted, Product)),
    op("segment_sum", SORTED, |call| forward(call, Sorted, Sum)),
    op("segment_max_bp", SORTED_BP, |call| backward(call, Sorted, Max)),
    op("segment_mean_bp", SORTED_BP, |call| backward(call, Sorted, Mean)),
    op("segment_min_bp", SORTED_BP, |call| backward(call, Sorted, Min)),
    op("segment_prod_bp", SORTED_BP, |call| backward(call, Sorted, Product)),
    op("segment_sum_bp", SORTED_BP, |call| backward(call, Sorted, Sum)),
    op("unsorted_segment_max", UNSORTED, |call| forward(call, Unsorted, Max)),
    op("unsorted_segment_mean", UNSORTED, |call| forward(call, Unsorted, Mean)),
    op("unsorted_segment_min", UNSORTED, |call| forward(call, Unsorted, Min)),
    op("unsorted_segment_prod", UNSORTED, |call| forward(call, Unsorted, Product)),
    op("unsorted_segment_sqrt_n", UNSORTED, |call| forward(call, Unsorted, SqrtN)),
    op("unsorted_segment_sum", UNSORTED, |call| forward(call, Unsorted, Sum)),
    op("unsorted_segment_max_bp", UNSORTED_BP, |call| backward(call, Unsorted, Max)),
    op("unsorted_segment_mean_bp", UNSORTED_BP, |call| backward(call, Unsorted, Mean)),
    op("unsorted_segment_min_bp", UNSORTED_BP, |call| backward(call, Unsorted, Min)),
    op("unsorted_segment_prod_bp", UNSORTED_BP, |call| backward(call, Unsorted, Product)),
    op("unsorted_segment_sqrt_n_bp", UNSORTED_BP, |call| backward(call, Unsorted, SqrtN)),
    op("unsorted_segment_sum_bp", UNSORTED_BP, |call| backward(call, Unsorted, Sum)),
];

#[derive(Clone, Copy, PartialEq)]
enum Ids {
    /// They ascend, and the last one says how many segments there are.
    Sorted,
    Unsorted,
}

#[derive(Clone, Copy, PartialEq)]
enum Fold {
    Sum,
    Mean,
    /// The sum over the square root of the count.
    SqrtN,
    Product,
    Min,
    Max,
}

/// The segment of each row of an array.
struct Segments {
    ids: Tensor,
    count: usize,
}

impl Segments {
    fn new(ids: &Tensor, count: usize) -> Result<Segments> {
        Ok(Segments { ids: checked(&flat(ids)?, count)?, count })
    }

    /// Overwrites `y` with each segment's sum, product, minimum or maximum, or with `vacant` if it has no rows.
    fn combine_into(&self, how: Combine, x: &Tensor, vacant: Scalar, y: &Tensor) -> Result {
        y.fill(vacant)?;
        if matches!(how, Combine::Min | Combine::Max) {
            // `vacant` must not compete, so each segment starts from one of its own rows.
            y.put(Combine::Assign, x, &self.ids, 0)?;
        }
        y.put(how, x, &self.ids, 0)
    }

    fn combined(&self, how: Combine, x: &Tensor) -> Result<Tensor> {
        let y = x.scratch(&with_rows(self.count, &x.shape()[1..]))?;
        self.combine_into(how, x, i64::from(how == Combine::Multiply).into(), &y)?;
        Ok(y)
    }

    /// Whether a segment has so many rows that a running FLOAT total would drift.
    fn has_long(&self) -> Result<bool> {
        const LONG: usize = 4096;
        if self.ids.len() <= LONG {
            return Ok(false);
        }
        Ok(extremes(&tally(&self.ids, self.count)?)?.is_some_and(|(_, most)| most > LONG as i64))
    }

    /// Each segment's sum, in DOUBLE. The rows are widened a million elements at a time.
    fn precise_sums(&self, x: &Tensor) -> Result<Tensor> {
        let sums = Tensor::uninitialised(x.device(), DType::F64, &with_rows(self.count, &x.shape()[1..]))?;
        sums.fill(0)?;
        let rows = self.ids.len();
        let step = rows.div_ceil(x.len().div_ceil(1 << 20).max(1)).max(1);
        for start in (0..rows).step_by(step) {
            let length = step.min(rows - start);
            let part = x.narrow(0, start, length)?.cast(DType::F64)?;
            sums.put(Combine::Add, &part, &self.ids.narrow(0, start, length)?, 0)?;
        }
        Ok(sums)
    }

    /// For each row, the row of `values` that belongs to its segment.
    fn spread(&self, values: &Tensor) -> Result<Tensor> {
        values.take(&self.ids, 0)
    }

    /// Overwrites `y` with `sums` over each segment's number of rows, or over its square root.
    fn scale_into(&self, fold: Fold, sums: &Tensor, y: &Tensor) -> Result {
        let column = with_rows(self.count, &Dims::from_elem(1, y.rank() - 1));
        let counts = tally(&self.ids, self.count)?.cast(DType::F64)?.reshape(&column)?;
        y.compute([sums, &counts], |[sum, count]| sum / if fold == SqrtN { count.max(1).sqrt() } else { count.max(1) })
    }
}

/// `x`, as a vector if it is a scalar, and `ids`, which has an element for each of its rows.
fn operands<'a>(call: &Call<'a>) -> Result<(Tensor, &'a Tensor)> {
    let (x, ids) = (call.numeric_input(0, "x")?, call.numeric_input(1, "ids")?);
    let x = if x.rank() == 0 { flat(x)? } else { x.clone() };
    ensure!(ids.len() == x.shape()[0], "ids {ids:?} must have an element for each row of x, {x:?}");
    Ok((x, ids))
}

/// Row `k` of `y` folds the rows of `x` whose id is `k`.
///
/// A segment without rows gives 1 for a product and 0 for the rest, except that the unsorted minimum and maximum give
/// the type's greatest value and its negative.
fn forward(call: &Call, order: Ids, fold: Fold) -> Result<Planned> {
    let (x, ids) = operands(call)?;
    let count = match (order, call.inputs.get(2)) {
        (Sorted, _) => extremes(ids)?.map_or(0, |(_, last)| last.saturating_add(1)),
        (Unsorted, Some(count)) => count.item("segments")?,
        (Unsorted, None) => call.int(0, "segments")?,
    };
    let count = length(count, "the number of segments")?;
    call.plan(Spec::new(x.dtype(), &with_rows(count, &x.shape()[1..])).ordered_like(&x), |y| {
        let segments = Segments::new(ids, count)?;
        ensure!(order == Unsorted || is_ascending(&segments.ids, false)?, "ids must be in ascending order");
        let (how, vacant) = match (fold, order) {
            (Mean | SqrtN, _) if !x.dtype().is_float() || segments.has_long()? => {
                return segments.scale_into(fold, &segments.precise_sums(&x)?, y);
            }
            (Mean | SqrtN, _) => {
                return segments.scale_into(fold, &segments.combined(Combine::Add, &x.cast(x.dtype().widened())?)?, y);
            }
            (Sum, _) if x.dtype().is_float() && segments.has_long()? => return y.assign(&segments.precise_sums(&x)?),
            (Sum, _) => (Combine::Add, 0.into()),
            (Product, _) => (Combine::Multiply, 1.into()),
            (Min, Sorted) => (Combine::Min, 0.into()),
            (Max, Sorted) => (Combine::Max, 0.into()),
            (Min, Unsorted) => (Combine::Min, greatest(x.dtype())?),
            (Max, Unsorted) => (Combine::Max, opposite_of_greatest(x.dtype())?),
        };
        segments.combine_into(how, &x, vacant, y)
    })
}

fn opposite_of_greatest(dtype: DType) -> Result<Scalar> {
    Ok(match greatest(dtype)? {
        Scalar::Real(value) => Scalar::Real(-value),
        Scalar::Integer(_) if dtype.is_unsigned() || dtype == DType::Bool => Scalar::Integer(0),
        Scalar::Integer(value) => Scalar::Integer(-value),
    })
}

/// Every row that ties for a minimum or maximum gets the whole gradient.
///
/// `ids_gradient` means nothing. As on nd4j-native, it is a copy of sorted ids, or zeros for a sum or unsorted ones.
fn backward(call: &Call, order: Ids, fold: Fold) -> Result<Planned> {
    let (x, ids) = operands(call)?;
    let gradient = call.numeric_input(2, "gradient")?;
    let count = gradient.shape().first().copied().unwrap_or(1);
    let fits = gradient.shape().get(1..).unwrap_or_default() == &x.shape()[1..];
    ensure!(fits, "the rows of gradient, {gradient:?}, must have the shape of those of x, {x:?}");
    let gradient = gradient.reshape(&with_rows(count, &x.shape()[1..]))?;
    call.plan_many(&[Spec::like(&call.inputs[0]), Spec::like(ids)], |outputs| {
        let segments = Segments::new(ids, count)?;
        let x_gradient = outputs[0].reshape(x.shape())?;
        match fold {
            Sum => gradient.take_into(&segments.ids, 0, &x_gradient)?,
            Mean | SqrtN => {
                let shares = gradient.like(x.dtype())?;
                segments.scale_into(fold, &gradient, &shares)?;
                shares.take_into(&segments.ids, 0, &x_gradient)?;
            }
            Min | Max => {
                let best = segments.combined(if fold == Min { Combine::Min } else { Combine::Max }, &x)?;
                let operands = [&x, &segments.spread(&best)?, &segments.spread(&gradient)?];
                x_gradient.compute(operands, |[x, best, gradient]| x.eq(best).select(gradient, 0))?;
            }
            Product => product_gradient(&segments, &x, &gradient, &x_gradient)?,
        }
        if order == Sorted && fold != Sum { outputs[1].assign(ids) } else { outputs[1].fill(0) }
    })
}

/// The gradient times the product of the segment's other rows. Zeros are counted, so that none is divided by.
fn product_gradient(segments: &Segments, x: &Tensor, gradient: &Tensor, x_gradient: &Tensor) -> Result {
    let has_zeros = reduce(Reduction::Max, &axes(&[], x.rank())?, [x], |[x]| x.eq(0))?.item::<f64>("the test")? != 0.0;
    let factors = if has_zeros { map_as(DType::F64, [x], |[x]| x.eq(0).select(1, x))? } else { x.cast(DType::F64)? };
    let products = segments.combined(Combine::Multiply, &factors)?;
    products.compute([&products, gradient], |[product, gradient]| product * gradient)?;
    if !has_zeros {
        return x_gradient.compute([&segments.spread(&products)?, &factors], |[product, factor]| product / factor);
    }
    let zeros = segments.combined(Combine::Add, &map_as(DType::I64, [x], |[x]| x.eq(0))?)?;
    let operands = [x, &factors, &segments.spread(&products)?, &segments.spread(&zeros)?];
    x_gradient.compute(operands, |[x, factor, product, zeros]| zeros.eq(x.eq(0)).select(product / factor, 0))
}
