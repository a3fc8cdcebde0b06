//! `unfold`: a copy of the strided view that an image's windows are.

use nd4j_core::{Device, Loops, Result, View, WindowAxis, unfolding};

use crate::Cpu;
use crate::number::with_word;
use crate::pool::{self, Shared};

/// An innermost loop of fewer turns is replaced by a list of offsets, of this length at most.
const SHORT_RUN: usize = 16;
const MOST_LISTED: usize = 1024;

/// Elements that are worth a thread.
const GRAIN: usize = 16 << 10;

/// See [`Device::unfold`].
pub(crate) fn unfold(input: &View, window: &[WindowAxis], fill: f64, columns: &View) -> Result {
    let windows = unfolding::windows(crate::device(), input, window, fill, columns)?;
    if columns.is_empty() {
        return Ok(());
    }
    let loops = Loops::plan(columns.shape(), &[columns, &windows])?;
    if loops.lengths()[0] >= SHORT_RUN {
        return Cpu.copy(&windows, columns);
    }
    with_word!(columns.dtype().size(), Word => copy_listed::<Word>(loops, &windows, columns))
}

/// Copies through a list of the offsets in the innermost `loops`, which are too short to run well. That is so when
/// the taps of a window lie side by side in `columns`, as DL4J has them.
fn copy_listed<Word: Copy>(mut loops: Loops, windows: &View, columns: &View) -> Result {
    let mut listed = vec![(0, 0)];
    while loops.count() > 1 && listed.len() * loops.lengths()[0] <= MOST_LISTED {
        let (length, strides) = loops.remove(0);
        let turn = |turn: isize| {
            let (to_offset, from_offset) = (turn * strides[0], turn * strides[1]);
            listed.iter().map(move |(to, from)| (to + to_offset, from + from_offset))
        };
        listed = (0..length as isize).flat_map(turn).collect();
    }
    let (source, target) = (Shared::<Word>::at(windows.address()?), Shared::<Word>::at(columns.output_address()?));
    pool::for_each_range(loops.count(), GRAIN / listed.len(), |turns| {
        loops.for_each(turns, |offsets| {
            let (target, source) = (target.offset(offsets[0]), source.offset(offsets[1]));
            for &(to, from) in &listed {
                // SAFETY: the loops and the list together give each index of the two views once.
                unsafe { *target.offset(to) = *source.offset(from) };
            }
        });
    });
    Ok(())
}
