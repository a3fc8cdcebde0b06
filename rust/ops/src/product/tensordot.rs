//! The product of two tensors, summed over pairs of axes.

use nd4j_tensor::{gemm, other_axes};

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("tensormmul", "a, b; i: countsAndAxes... -> c", tensormmul).also(&["tensordot"]),
    op("tensormmul_bp", "a, b, dc; i: countsAndAxes... -> da, db", tensormmul_bp),
];

/// One factor, and how its axes become those of a matrix: the free ones its rows, the summed ones its columns.
struct Factor<'a> {
    tensor: &'a Tensor,
    /// The free axes in order, and then the summed ones as they were given.
    axes: Dims,
    free: Dims,
    summed: Dims,
}

impl<'a> Factor<'a> {
    /// Reads input `position`, with a count and that many axes from the front of `ints`.
    fn read(call: &Call<'a>, position: usize, name: &str, ints: &mut &[i64]) -> Result<Factor<'a>> {
        let tensor = call.numeric_input(position, name)?;
        let count = ints.split_off_first().ok_or_else(|| invalid!("the count of {name}'s axes is missing"))?;
        let given = ints.split_off(..length(*count, "the count of axes")?);
        let given = given.ok_or_else(|| invalid!("{count} axes of {name} are needed: {} given", ints.len()))?;
        let summed_axes: Dims = given.iter().map(|&value| axis(value, tensor.rank())).collect::<Result<_>>()?;
        let mut axes = other_axes(tensor.rank(), &summed_axes);
        let lengths = |axes: &[usize]| axes.iter().map(|&axis| tensor.shape()[axis]).collect();
        let (free, summed) = (lengths(&axes), lengths(&summed_axes));
        axes.extend(summed_axes);
        ensure!(axes.len() == tensor.rank(), "the axes of {name} must differ, but are {given:?}");
        Ok(Factor { tensor, axes, free, summed })
    }

    fn matrix_shape(&self) -> [usize; 2] {
        [self.free.iter().product(), self.summed.iter().product()]
    }

    fn matrix(&self) -> Result<Tensor> {
        self.tensor.permute(&self.axes)?.reshape(&self.matrix_shape())
    }

    /// Stores `left × right` in `gradient`, which has this factor's shape.
    fn write_gradient(&self, left: &Tensor, right: &Tensor, gradient: &Tensor) -> Result {
        gradient.permute(&self.axes)?.write_reshaped(&self.matrix_shape(), |matrix| gemm(1.0, left, right, 0.0, matrix))
    }
}

/// Both factors, and the shape of their product: the free axes of `a`, and then those of `b`.
fn factors<'a>(call: &Call<'a>) -> Result<(Factor<'a>, Factor<'a>, Dims)> {
    let mut ints = call.ints;
    let (a, b) = (Factor::read(call, 0, "a", &mut ints)?, Factor::read(call, 1, "b", &mut ints)?);
    ensure!(a.summed == b.summed, "the summed axes have lengths {:?} in a, but {:?} in b", a.summed, b.summed);
    let shape = a.free.iter().chain(&b.free).copied().collect();
    Ok((a, b, shape))
}

/// The arguments are a count and that many axes of `a`, and then the same for `b`.
fn tensormmul(call: &Call) -> Result<Planned> {
    let (a, b, shape) = factors(call)?;
    call.plan(Spec::new(a.tensor.dtype().promote(b.tensor.dtype()), &shape), |c| {
        let (a, b) = (a.matrix()?, b.matrix()?.transpose()?);
        c.write_reshaped(&[a.shape()[0], b.shape()[1]], |c| gemm(1.0, &a, &b, 0.0, c))
    })
}

/// The gradients of `tensormmul`. A `dc` of one element stands for that value everywhere.
fn tensormmul_bp(call: &Call) -> Result<Planned> {
    let (a, b, shape) = factors(call)?;
    let (dc, matrix_shape) = (call.numeric_input(2, "dc")?, [a.matrix_shape()[0], b.matrix_shape()[0]]);
    let fits = dc.len() == 1 || dc.len() == nd4j_core::element_count(&shape)?;
    ensure!(fits, "dc must have shape {shape:?}, but has shape {:?}", dc.shape());
    call.plan_many(&[Spec::like(a.tensor), Spec::like(b.tensor)], |gradients| {
        let dc = if dc.len() == 1 { dc.reshape(&[])?.broadcast_to(&matrix_shape)? } else { dc.reshape(&matrix_shape)? };
        a.write_gradient(&dc, &b.matrix()?, &gradients[0])?;
        b.write_gradient(&dc.transpose()?, &a.matrix()?, &gradients[1])
    })
}
