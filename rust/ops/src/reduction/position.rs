//! Reductions that find an element. Its position is counted in row-major order among the reduced axes.

use super::statistic::{Statistic, fold};
use crate::elementwise::formula::Unary;
use crate::prelude::*;

pub(crate) fn position_of_greatest(x: &Tensor, output: &Tensor) -> Result {
    x.reduce_into(Reduction::ArgMax, output)
}

pub(crate) fn position_of_least(x: &Tensor, output: &Tensor) -> Result {
    x.reduce_into(Reduction::ArgMin, output)
}

pub(crate) fn position_of_greatest_magnitude(x: &Tensor, output: &Tensor) -> Result {
    fold(Reduction::ArgMax, x, output, &|x| x.abs())
}

pub(crate) fn position_of_least_magnitude(x: &Tensor, output: &Tensor) -> Result {
    fold(Reduction::ArgMin, x, output, &|x| x.abs())
}

/// The first position at which the test holds, or -1.
pub(crate) fn first_position(test: impl Unary) -> impl Statistic {
    move |x: &Tensor, output: &Tensor| {
        let (holds, positions) = (map_as(DType::Bool, [x], |[x]| test(x))?, positions(x, output)?);
        let (first, none) = (output.like(DType::I64)?, i64::MAX);
        reduce_into(Reduction::Min, [&first], [&holds, &positions], |[holds, at]| [holds.select(at, none)])?;
        output.compute([&first], |[first]| first.eq(none).select(-1, first))
    }
}

/// The last position at which the test holds, or -1.
pub(crate) fn last_position(test: impl Unary) -> impl Statistic {
    move |x: &Tensor, output: &Tensor| {
        if x.is_empty() {
            return output.fill(-1);
        }
        let (holds, positions) = (map_as(DType::Bool, [x], |[x]| test(x))?, positions(x, output)?);
        reduce_into(Reduction::Max, [output], [&holds, &positions], |[holds, at]| [holds.select(at, -1)])
    }
}

/// The position of each element of `x` among those that are reduced with it into `output`.
pub(super) fn positions(x: &Tensor, output: &Tensor) -> Result<Tensor> {
    let mut shape = Dims::from_slice(x.shape());
    for (length, &kept) in shape.iter_mut().rev().zip(output.shape().iter().rev()) {
        if kept != 1 {
            *length = 1;
        }
    }
    Tensor::counter(x.device(), &shape)
}
