//! The `scan` primitive. It runs down the rows of tiles whose columns are neighbouring lanes.

use nd4j_core::operands::{across_lanes, check_same_type};
use nd4j_core::{Result, ScanOrder, Scanned, View};

use crate::number::Number;
use crate::pool::for_each_range;
use crate::tile::{LONG_ROW, Operand, Tile, load, store};

/// The least number of elements that is worth a thread.
const GRAIN: usize = 8 << 10;

const TILE_ELEMENTS: usize = 4 * LONG_ROW;

pub(crate) fn scan(what: Scanned, order: ScanOrder, input: &View, axis: usize, output: &View) -> Result {
    check_same_type(input, output)?;
    // Wrapping sums and products have the same bits whether they are signed or not.
    match (input.dtype().is_float(), what) {
        (true, Scanned::Sum) => run(order, input, axis, output, 0.0, f64::plus),
        (true, Scanned::Product) => run(order, input, axis, output, 1.0, f64::times),
        (false, Scanned::Sum) => run(order, input, axis, output, 0, i64::plus),
        (false, Scanned::Product) => run(order, input, axis, output, 1, i64::times),
    }
}

fn run<T: Number>(
    order: ScanOrder,
    input: &View,
    axis: usize,
    output: &View,
    start: T,
    join: impl Fn(T, T) -> T + Sync,
) -> Result {
    let mut outer = across_lanes(&[input, output], axis)?;
    if input.is_empty() {
        return Ok(());
    }
    let (length, down) = (input.shape()[axis], [input.strides()[axis], output.strides()[axis]]);
    let (lanes, across) = outer.remove(0);
    let (source, target) = (Operand::input(input, down[0], across[0])?, Operand::output(output, down[1], across[1])?);
    let width = if down[0].abs() < across[0].abs() && length >= 32 { 1 } else { lanes.min(LONG_ROW) };
    let (strips, depth) = (lanes.div_ceil(width), TILE_ELEMENTS / width);
    let step = |total: &mut T, value: &mut T| {
        let next = join(*total, *value);
        *value = if order == ScanOrder::Inclusive { next } else { *total };
        *total = next;
    };
    for_each_range(outer.count() * strips, GRAIN / (width * length), |jobs| {
        let (mut values, mut totals) = ([start; TILE_ELEMENTS], [start; LONG_ROW]);
        for job in jobs {
            let (base, lane) = (outer.offsets(job / strips), job % strips * width);
            let totals = &mut totals[..width.min(lanes - lane)];
            totals.fill(start);
            for row in (0..length).step_by(depth) {
                let tile = Tile { rows: depth.min(length - row), columns: totals.len() };
                let offset = |k: usize| base[k] + lane as isize * across[k] + row as isize * down[k];
                let values = &mut values[..tile.len()];
                // SAFETY: the tile lies inside the input, and `values` is our own memory of its size.
                unsafe { load(&source, offset(0), tile, values) };
                match totals {
                    [only] => {
                        let mut total = *only;
                        values.iter_mut().for_each(|value| step(&mut total, value));
                        *only = total;
                    }
                    _ => values.chunks_exact_mut(tile.columns).for_each(|row| {
                        totals.iter_mut().zip(row).for_each(|(total, value)| step(total, value));
                    }),
                }
                // SAFETY: as for the load, and each job has its own lanes.
                unsafe { store(values, &target, offset(1), tile) };
            }
        }
    });
    Ok(())
}
