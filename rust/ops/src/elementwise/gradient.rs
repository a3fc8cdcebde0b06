//! Gradients of the arithmetic on two arrays. Each is summed over the axes along which its array was broadcast.

use nd4j_core::broadcast_shapes;

use super::arithmetic::power_derivative;
use crate::prelude::*;

const SIGNATURE: &str = "x, y, gradient -> dx, dy";

pub(super) const OPS: &[Op] = &[
    op("add_bp", SIGNATURE, |call| linear(call, [1.0, 1.0])),
    op("subtract_bp", SIGNATURE, |call| linear(call, [1.0, -1.0])),
    op("reversesubtract_bp", SIGNATURE, |call| linear(call, [-1.0, 1.0])),
    op("assign_bp", SIGNATURE, |call| linear(call, [0.0, 1.0])),
    op("floordiv_bp", SIGNATURE, |call| linear(call, [0.0, 0.0])),
    op("multiply_bp", SIGNATURE, |call| symmetric(call, &|[_, other, gradient]| gradient * other)),
    op("squaredsubtract_bp", SIGNATURE, |call| {
        symmetric(call, &|[own, other, gradient]| (own - other) * gradient * 2.0)
    }),
    op("maximum_bp", SIGNATURE, |call| symmetric(call, &|[own, other, gradient]| own.ge(other).select(gradient, 0.0))),
    op("minimum_bp", SIGNATURE, |call| symmetric(call, &|[own, other, gradient]| own.le(other).select(gradient, 0.0))),
    op("divide_bp", SIGNATURE, |call| backward(call, [&quotient_by_dividend, &quotient_by_divisor])),
    op("realdiv_bp", SIGNATURE, |call| backward(call, [&quotient_by_dividend, &quotient_by_divisor])),
    op("reversedivide_bp", SIGNATURE, |call| backward(call, [&quotient_by_divisor, &quotient_by_dividend])),
    op("mod_bp", SIGNATURE, |call| backward(call, [&modulo_by_dividend, &modulo_by_divisor])),
    op("floormod_bp", SIGNATURE, |call| backward(call, [&modulo_by_dividend, &modulo_by_divisor])),
    op("reversemod_bp", SIGNATURE, |call| backward(call, [&modulo_by_divisor, &modulo_by_dividend])),
    op("Pow_bp", SIGNATURE, power_backward),
];

/// One operand's gradient, from that operand, the other one and the incoming gradient.
type Partial<'f> = &'f dyn for<'a> Fn([Expr<'a>; 3]) -> Expr<'a>;

fn quotient_by_dividend([_, divisor, gradient]: [Expr; 3]) -> Expr {
    gradient / divisor
}

fn quotient_by_divisor([divisor, dividend, gradient]: [Expr; 3]) -> Expr {
    -(gradient / divisor) * (dividend / divisor)
}

fn modulo_by_dividend([_, _, gradient]: [Expr; 3]) -> Expr {
    gradient
}

fn modulo_by_divisor([divisor, dividend, gradient]: [Expr; 3]) -> Expr {
    -gradient * dividend.floor_div(divisor)
}

/// The exponent gets no gradient from a base that has no logarithm.
fn power_backward(call: &Call) -> Result<Planned> {
    let derivative = power_derivative(call)?;
    let by_base: Partial = &|[base, exponent, gradient]| derivative(base, exponent) * gradient;
    let by_exponent: Partial =
        &|[exponent, base, gradient]| base.le(0.0).select(0.0, base.pow(exponent) * base.log() * gradient);
    backward(call, [by_base, by_exponent])
}

/// For a function whose derivatives are these constants. It does not read `x` or `y`.
fn linear(call: &Call, derivatives: [f64; 2]) -> Result<Planned> {
    plan_gradients(call, &|operand, _, gradient, output| match derivatives[operand] {
        0.0 => output.fill(0.0),
        1.0 => sum_to(output, [gradient], |[gradient]| gradient),
        derivative => sum_to(output, [gradient], |[gradient]| gradient * derivative),
    })
}

/// For a function that is the same with its operands exchanged.
fn symmetric(call: &Call, partial: Partial) -> Result<Planned> {
    backward(call, [partial, partial])
}

fn backward(call: &Call, partials: [Partial; 2]) -> Result<Planned> {
    plan_gradients(call, &|operand, operands, gradient, output| {
        sum_to(output, [operands[operand], operands[1 - operand], gradient], partials[operand])
    })
}

/// Writes the gradient of the operand with this number, given both operands and the incoming gradient at full size.
type Write<'f> = &'f dyn Fn(usize, [&Tensor; 2], &Tensor, &Tensor) -> Result;

fn plan_gradients(call: &Call, write: Write) -> Result<Planned> {
    let (x, y) = (call.numeric_input(0, "x")?, call.numeric_input(1, "y")?);
    let gradient = call.numeric_input(2, "gradient")?;
    let shape = broadcast_shapes(&broadcast_shapes(x.shape(), y.shape())?, gradient.shape())?;
    let specs = [x, y].map(|operand| Spec::like(operand).with_dtype(operand.dtype().floating()));
    call.plan_many(&specs, |outputs| {
        let gradient = gradient.broadcast_to(&shape)?;
        outputs.iter().enumerate().try_for_each(|(operand, output)| write(operand, [x, y], &gradient, output))
    })
}

/// Overwrites `output` with a formula, summed over the axes along which `output` would repeat.
pub(super) fn sum_to<const N: usize>(
    output: &Tensor,
    inputs: [&Tensor; N],
    formula: impl for<'a> FnOnce([Expr<'a>; N]) -> Expr<'a>,
) -> Result {
    if inputs.iter().all(|input| input.shape() == output.shape() || input.rank() == 0) {
        return output.compute(inputs, formula);
    }
    reduce_into(Reduction::Sum, [output], inputs, |values| [formula(values)])
}
