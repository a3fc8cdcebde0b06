//! Steps of Barnes-Hut t-SNE and of its trees.
//!
//! The affinities are a sparse matrix in compressed rows: where each row starts, and each entry's column and value.

use std::ops::Range;

use nd4j_core::Combine;
use nd4j_core::host;
use nd4j_host::sparse;

use crate::prelude::*;
use crate::shape::copying::flat;

pub(super) const OPS: &[Op] = &[
    op("barnes_gains", "gains, gradient, step -> new_gains", gains),
    op("barnes_edge_forces", "row_starts, columns, values, points; i: rows -> forces", edge_forces),
    op("barnes_symmetrized", "row_starts, columns, values; i: rows? -> row_starts, columns, values", symmetrized),
    op("cell_contains", "centre, half_width, point; i: dimensions -> contains", cell_contains),
    op("knn_mindistance", "point, lowest, highest -> distance", distance_to_box),
];

/// Raises the gain where the gradient and the last step differ in sign, and lowers it elsewhere.
fn gains(call: &Call) -> Result<Planned> {
    let gains = call.numeric_input(0, "gains")?;
    let gradient = call.numeric_input(1, "gradient")?.expect_shape("gradient", gains.shape())?;
    let step = call.numeric_input(2, "step")?.expect_shape("step", gains.shape())?;
    call.plan_direct(Spec::like(gains), |output| {
        output.compute([gains, gradient, step], |[gain, gradient, step]| {
            gradient.sign().ne(step.sign()).select(gain + 0.2, gain * 0.8).max(0.01)
        })
    })
}

/// For each of the first `rows` points, the sum over its entries of `value · gap / (1 + ‖gap‖²)`, where the gap is the
/// point minus the entry's point. The other points get zeros.
fn edge_forces(call: &Call) -> Result<Planned> {
    let affinities = Affinities::new(call, call.size(0, "rows")?)?;
    let points = call.float_input(3, "points")?;
    points.dims::<2>("points")?;
    call.plan(Spec::like(points), |forces| {
        let rows = affinities.rows()?;
        let owners = rows.iter().enumerate().flat_map(|(row, entries)| entries.clone().map(move |_| row));
        let owners = indices(call, owners)?;
        let (first, count) = (rows.first().map_or(0, |entries| entries.start), owners.len());
        let points = points.cast(points.dtype().widened())?;
        let (gaps, others) = (points.take(&owners, 0)?, points.take(&affinities.columns.narrow(0, first, count)?, 0)?);
        gaps.compute([&gaps, &others], |[own, other]| own - other)?;
        let squares = reduce(Reduction::Sum, &[1], [&gaps], |[gap]| gap.square())?;
        let values = affinities.values.narrow(0, first, count)?.insert_axis(1)?;
        gaps.compute([&gaps, &values, &squares], |[gap, value, square]| gap * value / (square + 1.0))?;
        forces.write_as(points.dtype(), |forces| {
            forces.fill(0.0)?;
            forces.put(Combine::Add, &gaps, &owners, 0)
        })
    })
}

/// The mean of the matrix and its transpose, as three row vectors.
fn symmetrized(call: &Call) -> Result<Planned> {
    let all_rows = call.input(0, "row_starts")?.len().saturating_sub(1);
    let affinities = Affinities::new(call, length(call.int_or(0, all_rows as i64), "rows")?)?;
    let rows = sparse::symmetrise(&affinities.rows()?, &affinities.columns.to_vec()?)?;
    let entries = host::collected(rows.iter().flatten().copied())?;
    let specs = [
        Spec::new(DType::I32, &[1, rows.len() + 1]),
        Spec::new(DType::I32, &[1, entries.len()]),
        Spec::new(affinities.values.dtype(), &[1, entries.len()]),
    ];
    call.plan_many(&specs, |outputs| {
        let ends = rows.iter().scan(0, |end, row| {
            *end += row.len();
            Some(*end)
        });
        outputs[0].assign(&indices(call, std::iter::once(0).chain(ends))?)?;
        outputs[1].assign(&indices(call, entries.iter().map(|entry| entry.column))?)?;
        // A zero after the values stands for each mirror that is missing.
        let missing = affinities.values.len();
        let values = affinities.values.zeros(&[missing + 1])?;
        values.narrow(0, 0, missing)?.assign(&affinities.values)?;
        let own = values.take(&indices(call, entries.iter().map(|entry| entry.source))?, 0)?;
        let mirror = values.take(&indices(call, entries.iter().map(|entry| entry.mirror.unwrap_or(missing)))?, 0)?;
        outputs[2].compute([&own, &mirror], |[own, mirror]| (own + mirror) / 2.0)
    })
}

/// Whether the point is within `half_width` of the centre in each of the first `dimensions` coordinates.
fn cell_contains(call: &Call) -> Result<Planned> {
    let dimensions = call.size(0, "dimensions")?;
    let coordinates = |position, name| {
        let input = call.numeric_input(position, name)?;
        ensure!(input.len() >= dimensions, "{name} needs {dimensions} elements, but has shape {:?}", input.shape());
        flat(input)?.narrow(0, 0, dimensions)
    };
    let inputs = [coordinates(0, "centre")?, coordinates(1, "half_width")?, coordinates(2, "point")?];
    call.plan(Spec::new(DType::Bool, &[]), |contains| {
        let outside = reduce(Reduction::Sum, &[0], inputs.each_ref(), |[centre, half_width, point]| {
            point.lt(centre - half_width).or(point.gt(centre + half_width))
        })?;
        contains.compute([&outside.select(0, 0)?], |[outside]| !outside)
    })
}

/// The distance from a point to the nearest point of a box.
fn distance_to_box(call: &Call) -> Result<Planned> {
    let point = flat(call.float_input(0, "point")?)?;
    let (lowest, highest) = (flat(call.float_input(1, "lowest")?)?, flat(call.float_input(2, "highest")?)?);
    let inputs =
        [&point, lowest.expect_shape("lowest", point.shape())?, highest.expect_shape("highest", point.shape())?];
    call.plan(Spec::new(point.dtype(), &[]), |distance| {
        let square =
            reduce(Reduction::Sum, &[0], inputs, |[point, low, high]| (point - point.clamp(low, high)).square())?;
        distance.compute([&square.select(0, 0)?], |[square]| square.sqrt())
    })
}

struct Affinities {
    row_starts: Tensor,
    columns: Tensor,
    values: Tensor,
}

impl Affinities {
    /// The first `rows` rows of the matrix in the first three inputs.
    fn new(call: &Call, rows: usize) -> Result<Affinities> {
        let row_starts = flat(call.integer_input(0, "row_starts")?)?;
        ensure!(rows < row_starts.len(), "rows is {rows}, but row_starts has {} elements", row_starts.len());
        Ok(Affinities {
            row_starts: row_starts.narrow(0, 0, rows + 1)?,
            columns: flat(call.integer_input(1, "columns")?)?,
            values: flat(call.numeric_input(2, "values")?)?,
        })
    }

    fn rows(&self) -> Result<Vec<Range<usize>>> {
        sparse::row_ranges(&self.row_starts.to_vec()?, self.columns.len().min(self.values.len()))
    }
}

fn indices(call: &Call, values: impl Iterator<Item = usize>) -> Result<Tensor> {
    let values = host::collected(values.map(|value| value as i64))?;
    Tensor::vector(call.device, &values)
}
