//! Distances and similarities between two tensors, which are broadcast against each other.

use nd4j_core::broadcast_shapes;

use super::statistic::{is_well_scaled, length_from, usable_scale, working_like};
use crate::elementwise::comparison::{self, is_finite};
use crate::prelude::*;

/// Reduces its first two arguments into its third, over the axes along which that would repeat.
pub(crate) trait Distance: Fn(&Tensor, &Tensor, &Tensor) -> Result {}

impl<F: Fn(&Tensor, &Tensor, &Tensor) -> Result> Distance for F {}

pub(crate) fn dot(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    reduce_into(Reduction::Sum, [output], [x, y], |[x, y]| [x * y])
}

pub(crate) fn manhattan(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    reduce_into(Reduction::Sum, [output], [x, y], |[x, y]| [(x - y).abs()])
}

pub(crate) fn euclidean(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    length_from(Reduction::Sum, x.apart_from(output)?.as_ref(), Some(y.apart_from(output)?.as_ref()), output)
}

pub(crate) fn cosine_similarity(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    output.compute(inner_products(x, y, output)?.each_ref(), similarity)
}

pub(crate) fn cosine(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    output.compute(inner_products(x, y, output)?.each_ref(), |products| 1.0 - similarity(products))
}

/// `x · y`, `x · x` and `y · y`. If the squares overflow or vanish, each side is scaled by its greatest magnitude.
fn inner_products(x: &Tensor, y: &Tensor, output: &Tensor) -> Result<[Tensor; 3]> {
    let products = [working_like(output)?, working_like(output)?, working_like(output)?];
    reduce_into(Reduction::Sum, products.each_ref(), [x, y], |[x, y]| [x * y, x.square(), y.square()])?;
    if !(is_well_scaled(&products[1])? && is_well_scaled(&products[2])?) {
        let (x_scale, y_scale) = (working_like(output)?, working_like(output)?);
        reduce_into(Reduction::Max, [&x_scale, &y_scale], [x, y], |[x, y]| [x.abs(), y.abs()])?;
        reduce_into(Reduction::Sum, products.each_ref(), [x, y, &x_scale, &y_scale], |[x, y, x_scale, y_scale]| {
            let (x, y) = (x / usable_scale(x_scale), y / usable_scale(y_scale));
            [x * y, x.square(), y.square()]
        })?;
    }
    Ok(products)
}

fn similarity([cross, x_squares, y_squares]: [Expr; 3]) -> Expr {
    cross / (x_squares.sqrt() * y_squares.sqrt())
}

/// `1 - Σ min(x, y) / Σ max(x, y)`.
pub(crate) fn jaccard(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    let (common, either) = (working_like(output)?, working_like(output)?);
    reduce_into(Reduction::Sum, [&common, &either], [x, y], |[x, y]| [x.min(y), x.max(y)])?;
    output.compute([&common, &either], |[common, either]| 1.0 - common / either)
}

/// The fraction of elements that differ.
pub(crate) fn hamming(x: &Tensor, y: &Tensor, output: &Tensor) -> Result {
    // A real output would have LONG elements compared as DOUBLE.
    let differing = output.like(DType::I64)?;
    reduce_into(Reduction::Sum, [&differing], [x, y], |[x, y]| [x.ne(y)])?;
    let count = broadcast_shapes(x.shape(), y.shape())?.iter().product::<usize>() / output.len();
    output.compute([&differing], |[differing]| differing / count as f64)
}

/// The number of elements that differ by more than `epsilon`, both absolutely and relatively.
pub(crate) fn mismatches(epsilon: f64) -> impl Distance {
    move |x: &Tensor, y: &Tensor, output: &Tensor| {
        if x.dtype().is_integer() && y.dtype().is_integer() && epsilon.abs() < 1.0 {
            // A relative tolerance would make 1000000 equal 1000001.
            return output
                .write_as(DType::I64, |count| reduce_into(Reduction::Sum, [count], [x, y], |[x, y]| [x.ne(y)]));
        }
        reduce_into(Reduction::Sum, [output], [x, y], |[x, y]| {
            let (gap, size) = (comparison::distance(x, y), x.abs().max(y.abs()).max(1.0));
            [!gap.le(is_finite(size).select(size * epsilon.abs(), 0.0))]
        })
    }
}
