//! Threads that share a row, a column or a channel, as `kernels/include/team.cuh` reads them.

use crate::launch::{Grid, WARP};

const THREADS: usize = 256;
const MOST_THREADS: usize = 512;

/// Teams that lie side by side read whole sectors of memory as long as a block has this many.
const FEWEST_SIDE_BY_SIDE: usize = 8;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Teams {
    size: u32,
    distance: u32,
    per_block: u32,
}

impl Teams {
    /// Teams of about `wanted` threads, for `count` lanes.
    ///
    /// Neighbouring threads read neighbouring elements: those of one lane if it is `contiguous`, else of several.
    pub(super) fn new(wanted: usize, count: usize, contiguous: bool) -> Teams {
        let side_by_side = if contiguous { 1 } else { count.next_power_of_two().min(FEWEST_SIDE_BY_SIDE) };
        let size = wanted.next_power_of_two().min(MOST_THREADS / side_by_side);
        let threads = (size * count.next_power_of_two()).clamp(WARP, THREADS).max(size * side_by_side);
        let per_block = (threads / size) as u32;
        Teams { size: size as u32, distance: if contiguous { 1 } else { per_block }, per_block }
    }

    pub(super) fn size(&self) -> usize {
        self.size as usize
    }

    /// A row of blocks with at least `count` teams.
    pub(super) fn grid(&self, count: usize) -> Grid {
        Grid::new(count.div_ceil(self.per_block as usize), (self.size * self.per_block) as usize)
    }
}
