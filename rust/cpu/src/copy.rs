//! The `copy` primitive.

use nd4j_core::expr::{Compute, Recorder};
use nd4j_core::{DType, Result, View, operands};

use crate::pool::for_each_range;
use crate::tile::{Tiling, move_tile};

/// Elements in a tile. Nothing is staged, so it need not fit the first-level cache.
const TILE_ELEMENTS: usize = 8192;

/// The least number of bytes that is worth a thread.
const GRAIN_BYTES: usize = 64 << 10;

pub(crate) fn copy(from: &View, to: &View) -> Result {
    if is_one_conversion(from.dtype(), to.dtype()) {
        let recorder = Recorder::new(Compute::F32);
        return crate::map::map(&recorder.finish(&[recorder.input(0)]), &[from], &[to]);
    }
    if from.dtype() != to.dtype() || from.generator().is_some() {
        return operands::cast(&crate::Cpu, from, to);
    }
    Tiling::with(&[to], &[from], |tiling| {
        let (target, source) = (&tiling.operands()[0], &tiling.operands()[1]);
        let (width, tile) = (to.dtype().size(), tiling.tile(TILE_ELEMENTS));
        for_each_range(tiling.count(tile), GRAIN_BYTES >> (tile.len() * width).ilog2(), |numbers| {
            // SAFETY: the tiling yields only tiles inside the views, and gives each task different ones of the output.
            tiling.for_each(tile, numbers, |at, tile| unsafe {
                move_tile(width, source.at(at[1]), target.at(at[0]), tile)
            });
        });
        Ok(())
    })
}

/// Whether a cast to or from FLOAT gives the same without the step through DOUBLE that its other type asks for.
#[inline]
fn is_one_conversion(from: DType, to: DType) -> bool {
    matches!((from, to), (DType::I32 | DType::U32 | DType::F64, DType::F32) | (DType::F32, DType::I32 | DType::I64))
}
