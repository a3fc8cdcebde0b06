//! The named reductions along axes.

use nd4j_tensor::{kept_shape, reduced_shape};

use super::position::*;
use super::statistic::*;
use crate::prelude::*;

const REDUCE: &str = "x, axes?; i: axes...; t: keep_dims?; b: keep_dims? -> y";
const SPREAD: &str = "x, axes?; i: axes...; t: keep_dims?, bias_corrected?; b: keep_dims?, bias_corrected? -> y";
const FIND: &str = "x, axes?; i: axes...; b: keep_dims?; d: type? -> positions";

pub(super) const OPS: &[Op] = &[
    op("reduce_sum", REDUCE, |call| same_type(call, &sum)),
    op("reduce_prod", REDUCE, |call| same_type(call, &product)),
    op("reduce_max", REDUCE, |call| same_type(call, &greatest)),
    op("reduce_min", REDUCE, |call| same_type(call, &least)),
    op("reduce_mean", REDUCE, |call| real(call, &mean)),
    op("reduce_norm1", REDUCE, |call| real(call, &norm1)),
    op("reduce_norm2", REDUCE, |call| real(call, &norm2)),
    op("reduce_sqnorm", REDUCE, |call| real(call, &squared_norm)),
    op("reduce_norm_max", REDUCE, |call| real(call, &greatest_magnitude)),
    op("reduce_logsumexp", REDUCE, |call| real(call, &log_sum_exp)),
    op("reduce_variance", SPREAD, |call| real(call, &variance(bias_corrected(call)))),
    op("reduce_stdev", SPREAD, |call| real(call, &standard_deviation(bias_corrected(call)))),
    op("argmax", FIND, |call| find(call, &position_of_greatest)),
    op("argmin", FIND, |call| find(call, &position_of_least)),
    op("argamax", FIND, |call| find(call, &position_of_greatest_magnitude)),
    op("argamin", FIND, |call| find(call, &position_of_least_magnitude)),
    op("ismax", "x; i: axes... -> marks", mark_greatest).also(&["IsMax"]),
    op("norm", "x, axes?; i: axes...; t: mode, p? -> y", norm),
    op("zero_fraction", "x -> fraction", zero_fraction),
];

/// The axes of `x` in input `position` or, if there is none, in the integer arguments.
pub(super) fn reduced_axes(call: &Call, x: &Tensor, position: usize) -> Result<Dims> {
    match call.inputs.get(position) {
        Some(list) => axes(&list.to_vec()?, x.rank()),
        None => axes(call.ints, x.rank()),
    }
}

/// A switch that callers give as a boolean argument or, if there are none, as a real one.
fn flag(call: &Call, position: usize) -> bool {
    if call.bools.is_empty() { call.real_or(position, 0.0) != 0.0 } else { call.bool_or(position, false) }
}

pub(super) fn bias_corrected(call: &Call) -> bool {
    flag(call, 1)
}

fn same_type(call: &Call, statistic: &dyn Statistic) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    reduction(call, x, x.dtype(), statistic)
}

fn real(call: &Call, statistic: &dyn Statistic) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    reduction(call, x, x.dtype().floating(), statistic)
}

fn reduction(call: &Call, x: &Tensor, dtype: DType, statistic: &dyn Statistic) -> Result<Planned> {
    let axes = reduced_axes(call, x, 1)?;
    let spec = Spec::new(dtype, &reduced_shape(x.shape(), &axes, flag(call, 0))).ordered_like(x);
    plan_statistic(call, spec, x, &axes, statistic)
}

fn find(call: &Call, statistic: &dyn Statistic) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let (axes, dtype) = (reduced_axes(call, x, 1)?, call.dtype_or(0, DType::I64));
    ensure!(dtype.is_integer(), "the type of positions must be an integer type, but is {dtype}");
    ensure!(axes.iter().all(|&axis| x.shape()[axis] > 0), "axes {axes:?} of shape {:?} have no elements", x.shape());
    let spec = Spec::new(dtype, &reduced_shape(x.shape(), &axes, call.bool_or(0, false)));
    plan_statistic(call, spec, x, &axes, statistic)
}

/// 1 at the first greatest element of each tensor along the axes, else 0.
fn mark_greatest(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let axes = axes(call.ints, x.rank())?;
    call.plan_direct(Spec::like(x), |marks| {
        let greatest = x.reduce(Reduction::ArgMax, &axes)?;
        marks.compute([&positions(x, &greatest)?, &greatest], |[position, greatest]| position.eq(greatest))
    })
}

/// Mode 0 is Frobenius's norm, 1 and 3 the Euclidean, 2 the sum and 4 the greatest of magnitudes. The rest are p-norms.
fn norm(call: &Call) -> Result<Planned> {
    let (x, mode) = (call.numeric_input(0, "x")?, call.real(0, "mode")?);
    let axes = reduced_axes(call, x, 1)?;
    let p_norm = norm_p(call.real_or(1, mode));
    let statistic: &dyn Statistic = match mode as i64 {
        0 if axes.len() != 2 => bail!("Frobenius's norm needs two axes, not {axes:?}"),
        0 | 1 | 3 => &norm2,
        2 => &norm1,
        4 => &greatest_magnitude,
        _ => &p_norm,
    };
    // With no axes named, nd4j-native's result is FLOAT whatever the input is.
    let dtype = if call.ints.is_empty() && call.inputs.len() == 1 { DType::F32 } else { x.dtype().floating() };
    plan_statistic(call, Spec::new(dtype, &reduced_shape(x.shape(), &axes, false)), x, &axes, statistic)
}

fn zero_fraction(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan_direct(Spec::new(DType::F64, &[]), |fraction| fold(Reduction::Mean, x, fraction, &|x| !x))
}

/// Plans a statistic over `axes` of `x`. `spec` may keep those axes or not.
fn plan_statistic(call: &Call, spec: Spec, x: &Tensor, axes: &[usize], statistic: &dyn Statistic) -> Result<Planned> {
    call.plan_direct(spec, |output| output.write_reshaped(&kept_shape(x.shape(), axes), |output| statistic(x, output)))
}
