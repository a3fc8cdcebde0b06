//! The coordinates of a sparse array: a matrix with a row of indices for each stored value.
//!
//! The integer arguments of the conversions are the dense array's shape and then its strides.

use crate::indexing::indices::checked;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("rust.sort_coordinates", "-> coordinates, values", sort_coordinates),
    op("rust.ravel_coordinates", "coordinates; i: mode, shape..., strides... -> positions", ravel),
    op("rust.unravel_positions", "positions; i: shape..., strides... -> coordinates", unravel),
];

/// Sorts the rows of `coordinates` in lexicographic order, in place, and `values` with them.
fn sort_coordinates(call: &Call) -> Result<Planned> {
    let [coordinates, values] = call.outputs else { bail!("coordinates and values must be given as the outputs") };
    let [count, rank] = coordinates.dims("coordinates")?;
    values.expect_shape("values", &[count])?;
    call.plan_many_direct(&[Spec::like(coordinates), Spec::like(values)], |_| {
        // Each sort is stable, so the first column, which comes last, counts most.
        let mut order = Tensor::counter(call.device, &[count])?;
        for axis in (0..rank).rev() {
            let (_, moves) = coordinates.select(1, axis)?.take(&order, 0)?.sort_with_indices(0, false)?;
            order = order.take(&moves, 0)?;
        }
        coordinates.take_into(&order, 0, coordinates)?;
        values.take_into(&order, 0, values)
    })
}

/// The length and the stride of each axis.
fn dense_axes(numbers: &[i64]) -> Result<Vec<(i64, i64)>> {
    ensure!(numbers.iter().all(|&number| number > 0), "shape and strides must be positive, but are {numbers:?}");
    let (shape, strides) = numbers.split_at(numbers.len() / 2);
    Ok(shape.iter().copied().zip(strides.iter().copied()).collect())
}

/// Each row's position in the dense array. An index outside its axis is wrapped in mode 1, clipped in mode 2, and
/// else an error.
fn ravel(call: &Call) -> Result<Planned> {
    let (coordinates, mode) = (call.integer_input(0, "coordinates")?, call.int(0, "mode")?);
    let axes = dense_axes(call.ints_from(1))?;
    let [count, _] = coordinates.dims("coordinates")?;
    call.plan_direct(Spec::new(DType::I64, &[count]), |positions| {
        let sums = positions.zeros(&[count])?;
        for (axis, &(length, stride)) in axes.iter().enumerate() {
            let indices = match (mode, coordinates.select(1, axis)?) {
                (1, indices) => map([&indices], |[index]| index.floor_mod(length))?,
                (2, indices) => map([&indices], |[index]| index.clamp(0, length - 1))?,
                (_, indices) => checked(&indices, length as usize)?,
            };
            sums.compute([&sums, &indices], |[sum, index]| sum + index * stride)?;
        }
        positions.assign(&sums)
    })
}

/// The reverse of [`ravel`].
fn unravel(call: &Call) -> Result<Planned> {
    let (positions, axes) = (call.integer_input(0, "positions")?, dense_axes(call.ints)?);
    let [count] = positions.dims("positions")?;
    call.plan(Spec::new(DType::I64, &[count, axes.len()]), |coordinates| {
        let total = axes.iter().fold(1usize, |total, &(length, _)| total.saturating_mul(length as usize));
        let positions = checked(positions, total)?;
        axes.iter().enumerate().try_for_each(|(axis, &(length, stride))| {
            coordinates.select(1, axis)?.compute([&positions], |[position]| position / stride % length)
        })
    })
}
