//! Repeating whole arrays, or their slices.

use nd4j_core::element_count;
use nd4j_core::host;

use super::copying::plan_view;
use crate::arguments::total_length;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("tile", "x, repeats?; i: repeats... -> y", tile),
    op("tile_bp", "x, repeats?, gradient; i: repeats... -> x_gradient", tile_bp),
    op("tile_to_shape", "x; i: shape... -> y", tile_to_shape),
    op("tile_to_shape_bp", "x, gradient; i: shape... -> x_gradient", tile_to_shape_bp),
    op("broadcast_to", "x, shape -> y", broadcast_to),
    op("repeat", "x, repeats?; i: repeats..., axis? -> y", repeat),
    op("meshgrid", "vectors...; i: cartesian? -> grids...", meshgrid),
];

/// Two shapes that split each axis into the number of a copy and the position in it.
struct Tiling {
    /// For the array that is repeated: every other length is 1.
    once: Dims,
    repeated: Dims,
}

impl Tiling {
    fn new(tile: &[usize], whole: &[usize]) -> Result<Tiling> {
        let misfit = || invalid!("copies of shape {tile:?} cannot make up shape {whole:?}");
        let added = whole.len().checked_sub(tile.len()).ok_or_else(misfit)?;
        let mut tiling = Tiling { once: Dims::new(), repeated: Dims::new() };
        for (&length, &total) in std::iter::repeat_n(&1, added).chain(tile).zip(whole) {
            let copies = total / length.max(1);
            if copies * length != total {
                return Err(misfit());
            }
            tiling.once.extend([1, length]);
            tiling.repeated.extend([copies, length]);
        }
        Ok(tiling)
    }
}

/// Plans as many copies of `x` as fill `shape`.
pub(crate) fn plan_tiled(call: &Call, x: &Tensor, shape: &[usize]) -> Result<Planned> {
    let tiling = Tiling::new(x.shape(), shape)?;
    let spec = Spec::new(x.dtype(), shape).ordered_like(x);
    call.plan_direct(spec, |y| y.reshape(&tiling.repeated)?.assign(&x.reshape(&tiling.once)?))
}

fn plan_summed(call: &Call, x: &Tensor, gradient: &Tensor) -> Result<Planned> {
    let tiling = Tiling::new(x.shape(), gradient.shape())?;
    call.plan_direct(Spec::like(x), |x_gradient| {
        gradient.reshape(&tiling.repeated)?.reduce_into(Reduction::Sum, &x_gradient.reshape(&tiling.once)?)
    })
}

/// The shape of `x` tiled: by the integer arguments if there is one for each axis, else by `repeats`.
fn tiled_shape(call: &Call, x: &Tensor, repeats: Option<&Tensor>) -> Result<Dims> {
    let repeats = match repeats {
        Some(repeats) if call.ints.len() != x.rank() => repeats.to_vec()?,
        _ => call.ints.to_vec(),
    };
    ensure!(repeats.len() == x.rank(), "repeats must have one count for each axis of {x:?}, but is {repeats:?}");
    ensure!(repeats.iter().all(|&count| count > 0), "repeats must be positive, but is {repeats:?}");
    let shape: Dims = x.shape().iter().zip(&repeats).map(|(length, &n)| length.saturating_mul(n as usize)).collect();
    element_count(&shape)?;
    Ok(shape)
}

/// `repeats[k]` copies of `x` along each axis `k`.
fn tile(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_tiled(call, x, &tiled_shape(call, x, call.inputs.get(1))?)
}

/// The sum of the tiles of `gradient`.
fn tile_bp(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let repeats = call.inputs.get(1).filter(|_| call.inputs.len() > 2);
    let gradient = call.numeric_input(if repeats.is_some() { 2 } else { 1 }, "gradient")?;
    plan_summed(call, x, &output_gradient(gradient, &tiled_shape(call, x, repeats)?)?)
}

/// As many copies of `x` as fill `shape`.
fn tile_to_shape(call: &Call) -> Result<Planned> {
    plan_tiled(call, call.input(0, "x")?, &lengths(call.ints, "shape")?)
}

/// The sum of the tiles of `gradient`.
fn tile_to_shape_bp(call: &Call) -> Result<Planned> {
    plan_summed(call, call.numeric_input(0, "x")?, call.numeric_input(1, "gradient")?)
}

/// `x` broadcast to `shape`, by NumPy's rules.
fn broadcast_to(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let shape = call.lengths_input(1, "shape")?;
    plan_view(call, &x.broadcast_to(&shape)?, x)
}

/// Each slice of `x` along `axis`, several times over. `repeats` is one count for all, or one for each.
fn repeat(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let (&along, repeats) = call.ints.split_last().ok_or_else(|| invalid!("axis (integer argument) is missing"))?;
    let along = axis(along, x.rank())?;
    let repeats = match call.inputs.get(1) {
        Some(given) if repeats.is_empty() => lengths(&given.to_vec()?, "repeats")?,
        _ => lengths(repeats, "repeats")?,
    };
    let mut shape = Dims::from_slice(x.shape());
    if let [count] = repeats[..] {
        let mut split = shape.clone();
        split.insert(along + 1, count);
        shape[along] = shape[along].saturating_mul(count);
        let spec = Spec::new(x.dtype(), &shape).ordered_like(x);
        return call.plan_direct(spec, |y| y.reshape(&split)?.assign(&x.insert_axis(along + 1)?));
    }
    ensure!(repeats.len() == shape[along], "repeats must have 1 or {} counts, but has {}", shape[along], repeats.len());
    shape[along] = total_length(repeats.iter().copied())?;
    call.plan_direct(Spec::new(x.dtype(), &shape).ordered_like(x), |y| {
        let sources = repeats.iter().zip(0i64..).flat_map(|(&count, source)| std::iter::repeat_n(source, count));
        let sources = host::collected(sources)?;
        x.take_into(&Tensor::vector(call.device, &sources)?, along, y)
    })
}

/// Arrays with an axis for each input, in which grid `k` repeats the elements of input `k` along all the others.
///
/// The first two axes change places if `cartesian`, which is the default.
fn meshgrid(call: &Call) -> Result<Planned> {
    let swapped = call.int_or(0, 1) != 0 && call.inputs.len() > 1;
    let own_axis = |input: usize| if swapped && input < 2 { 1 - input } else { input };
    let shape: Dims = (0..call.inputs.len()).map(|axis| call.inputs[own_axis(axis)].len()).collect();
    let specs: Vec<Spec> = call.inputs.iter().map(|vector| Spec::new(vector.dtype(), &shape)).collect();
    call.plan_many(&specs, |grids| {
        for (input, (grid, vector)) in grids.iter().zip(call.inputs).enumerate() {
            let mut along = Dims::from_elem(1, shape.len());
            along[own_axis(input)] = vector.len();
            grid.assign(&vector.reshape(&along)?)?;
        }
        Ok(())
    })
}
