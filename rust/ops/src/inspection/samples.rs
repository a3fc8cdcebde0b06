//! The ops that ND4J registers for its own tests. Of some, only the output's shape is laid down.

use nd4j_tensor::{kept_shape, reduced_shape};

use crate::arguments::first_element;
use crate::prelude::*;
use crate::shape::tile::plan_tiled;

pub(super) const OPS: &[Op] = &[
    op("test_scalar", "x -> y", test_scalar),
    op("test_output_reshape", "x -> y", |call| call.plan_copies(&[call.input(0, "x")?.clone()])),
    op("testop2i2o", "first, second -> first_plus_1, second_plus_2", two_in_two_out).also(&["TestOp2i2o"]),
    op("testcustom", "x -> y", test_custom),
    op("testreduction", "x; i: axes... -> sums", test_reduction),
];

/// The first element plus 2, as a 1 by 1 matrix.
fn test_scalar(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    call.plan(Spec::new(x.dtype(), &[1, 1]), |y| y.fill(first_element::<f64>(x, "x")? + 2.0))
}

fn two_in_two_out(call: &Call) -> Result<Planned> {
    let (first, second) = (call.numeric_input(0, "first")?, call.numeric_input(1, "second")?);
    call.plan_many(&[Spec::like(first), Spec::like(second)], |outputs| {
        outputs[0].compute([first], |[x]| x + 1)?;
        outputs[1].compute([second], |[x]| x + 2)
    })
}

/// `x` twice along every axis.
fn test_custom(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_tiled(call, x, &x.shape().iter().map(|length| 2 * length).collect::<Dims>())
}

/// The sums of `x` over `axes`.
fn test_reduction(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let chosen = axes(call.ints, x.rank())?;
    call.plan_direct(Spec::new(x.dtype(), &reduced_shape(x.shape(), &chosen, false)), |sums| {
        x.reduce_into(Reduction::Sum, &sums.reshape(&kept_shape(x.shape(), &chosen))?)
    })
}
