//! Picking elements by a condition.

use nd4j_core::{Combine, ScanOrder, Scanned};
use nd4j_tensor::total;

use crate::elementwise::condition::Condition;
use crate::prelude::*;
use crate::shape::copying::{flat, with_shaped_outputs};

pub(super) const OPS: &[Op] = &[
    op("Where", "condition, x?, y? -> result", where_tensorflow),
    op("where_np", "condition, x?, y? -> result, further_coordinates...", where_numpy),
    op("choose", "x, bound?; i: condition; t: bound? -> chosen, count", choose),
];

/// How far apart two numbers may be for `choose` to call them equal.
const EQUALITY_MARGIN: f64 = 1e-5;

/// The number of elements of `mask` that are not zero.
pub(crate) fn count_true(mask: &Tensor) -> Result<usize> {
    Ok(total::<i64, _>([mask], |[mask]| mask.ne(0))? as usize)
}

/// For each element of `mask`, in row-major order, how many before it are not zero.
pub(super) fn true_before(mask: &Tensor) -> Result<Tensor> {
    let counts = Tensor::uninitialised(mask.device(), DType::I64, mask.shape())?;
    counts.compute([mask], |[mask]| mask.ne(0))?;
    let counts = flat(&counts)?;
    counts.scan_into(Scanned::Sum, ScanOrder::Exclusive, 0, &counts)?;
    Ok(counts)
}

/// The `count` elements of `values` at which `mask` is not zero, in row-major order.
pub(crate) fn compact(values: &Tensor, mask: &Tensor, count: usize) -> Result<Tensor> {
    // An element that is not kept lands where the next kept one overwrites it, or in the spare place at the end.
    let kept = values.scratch(&[count + 1])?;
    kept.scatter(Combine::Assign, &flat(values)?, &true_before(mask)?, 0)?;
    kept.narrow(0, 0, count)
}

/// The row-major positions of the `count` elements of `mask` that are not zero.
pub(crate) fn true_positions(mask: &Tensor, count: usize) -> Result<Tensor> {
    compact(&Tensor::counter(mask.device(), &[mask.len()])?, mask, count)
}

/// Writes to `coordinates[k]` the indices along axis `k` of the `count` elements of `mask` that are not zero.
fn write_coordinates(mask: &Tensor, count: usize, coordinates: &[Tensor]) -> Result {
    let positions = true_positions(mask, count)?;
    let mut stride = 1;
    for (vector, &length) in coordinates.iter().zip(mask.shape()).rev() {
        vector.compute([&positions], |[position]| position / stride % length as i64)?;
        stride *= length as i64;
    }
    Ok(())
}

/// Plans `x` where `condition` holds and `y` elsewhere. `condition` has their shape, or one element for each row.
fn plan_selected(call: &Call, condition: &Tensor, x: &Tensor, y: &Tensor) -> Result<Planned> {
    y.expect_shape("y", x.shape())?;
    ensure!((x.dtype() == DType::Utf8) == (y.dtype() == DType::Utf8), "x is {x:?}, but y is {y:?}");
    let mut shape = Dims::from_slice(x.shape());
    if condition.shape() != x.shape() {
        let rows = x.shape().first().copied().unwrap_or(1);
        ensure!(condition.len() == rows, "condition {condition:?} has neither the shape nor the rows of x, {x:?}");
        shape.iter_mut().skip(1).for_each(|length| *length = 1);
    }
    call.plan_direct(Spec::like(x), |result| {
        let condition = condition.cast(DType::Bool)?.reshape(&shape)?;
        result.compute([&condition, x, y], |[condition, x, y]| condition.select(x, y))
    })
}

/// With `x` and `y`, picks `x` where `condition` holds and `y` elsewhere.
///
/// Alone, gives a LONG matrix with a row of coordinates for each place where it holds, or `Nd4j.empty` if none.
fn where_tensorflow(call: &Call) -> Result<Planned> {
    let condition = call.numeric_input(0, "condition")?;
    if call.inputs.len() > 1 {
        return plan_selected(call, condition, call.input(1, "x")?, call.input(2, "y")?);
    }
    let count = count_true(condition)?;
    let spec = if count == 0 { Spec::shapeless(DType::I64) } else { Spec::new(DType::I64, &[count, condition.rank()]) };
    call.plan(spec, |rows| {
        let columns = (0..condition.rank()).map(|axis| rows.select(1, axis));
        write_coordinates(condition, count, &columns.collect::<Result<Vec<_>>>()?)
    })
}

/// With `x` and `y`, NumPy's `place`: where `condition` holds, `x` is replaced by the next element of `y`.
///
/// Alone, gives a LONG vector for each axis with the coordinates of those places, or one `Nd4j.empty` if none.
fn where_numpy(call: &Call) -> Result<Planned> {
    let condition = call.numeric_input(0, "condition")?;
    if call.inputs.len() == 1 {
        return match count_true(condition)? {
            0 => call.plan(Spec::shapeless(DType::I64), |_| Ok(())),
            count => call.plan_many(&vec![Spec::new(DType::I64, &[count]); condition.rank().max(1)], |coordinates| {
                write_coordinates(
                    &if condition.rank() == 0 { flat(condition)? } else { condition.clone() },
                    count,
                    coordinates,
                )
            }),
        };
    }
    let (x, y) = (call.input(1, "x")?, call.input(2, "y")?);
    if condition.shape() != x.shape() {
        return plan_selected(call, condition, x, y);
    }
    ensure!((x.dtype() == DType::Utf8) == (y.dtype() == DType::Utf8), "x is {x:?}, but y is {y:?}");
    call.plan_direct(Spec::like(x), |result| {
        let replacements = match y.len() {
            0 if count_true(condition)? == 0 => return result.assign(x),
            0 => bail!("y has no element to put in"),
            1 => y.reshape(&[])?,
            available => {
                let turns = true_before(condition)?;
                turns.compute([&turns], |[turn]| turn % available as i64)?;
                flat(y)?.take(&turns.reshape(x.shape())?, 0)?
            }
        };
        result.compute([&condition.cast(DType::Bool)?, &replacements, x], |[condition, new, old]| {
            condition.select(new, old)
        })
    })
}

/// The elements of `x` that meet `condition` (a code of ND4J's `Conditions`) against `bound`, and their number.
///
/// `bound` is a number, or has as many elements as `x`. If only `x` has one element, the two change roles.
fn choose(call: &Call) -> Result<Planned> {
    let first = call.numeric_input(0, "x")?;
    let (x, bound) = match call.inputs.get(1) {
        None => (
            first,
            Tensor::full(
                call.device,
                if first.dtype().is_float() { first.dtype() } else { DType::F64 },
                &[],
                call.real(0, "bound")?,
            )?,
        ),
        Some(second) if first.len() == 1 => (second, first.reshape(&[])?),
        Some(second) if second.len() == 1 => (first, second.reshape(&[])?),
        Some(second) => (first, second.reshape(first.shape())?),
    };
    let condition = Condition::new(call.int(0, "condition")?, 0.0, EQUALITY_MARGIN, x.dtype())?;
    let mask = map_as(DType::Bool, [x, &bound], |[x, bound]| condition.holds_against(x, bound))?;
    let count = count_true(&mask)?;
    let specs = [Spec::new(first.dtype(), &[count]), Spec::new(DType::I64, &[])];
    with_shaped_outputs(call).plan_many(&specs, |outputs| {
        outputs[0].assign(&compact(x, &mask, count)?)?;
        outputs[1].fill(count as i64)
    })
}
