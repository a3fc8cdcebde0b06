//! The `copy` primitive, on `kernels/copy.cu`.

use nd4j_core::{Loops, Result, View, operands};

use crate::Cuda;
use crate::launch::{Grid, Kernel, Module, module};
use crate::loops::{Divisor, KernelLoops};

const THREADS: usize = 256;
const WORDS_PER_THREAD: usize = 4;

/// The sides of the transposing kernels' tiles. The larger is faster, where a matrix fills it.
const TILES: [usize; 2] = [32, 64];

/// With a shorter side most of a tile would be empty, and the cache serves the plain copy well.
const SHORTEST_SIDE: usize = 8;

static MODULE: Module = module!("copy");

/// By the logarithm of a word's bytes.
static COPY: [Kernel<Copy>; 5] = [
    Kernel::new(&MODULE, c"copy_1"),
    Kernel::new(&MODULE, c"copy_2"),
    Kernel::new(&MODULE, c"copy_4"),
    Kernel::new(&MODULE, c"copy_8"),
    Kernel::new(&MODULE, c"copy_16"),
];
static TRANSPOSE: [[Kernel<Transpose>; 4]; 2] = [
    [
        Kernel::new(&MODULE, c"transpose_1_by_32"),
        Kernel::new(&MODULE, c"transpose_2_by_32"),
        Kernel::new(&MODULE, c"transpose_4_by_32"),
        Kernel::new(&MODULE, c"transpose_8_by_32"),
    ],
    [
        Kernel::new(&MODULE, c"transpose_1_by_64"),
        Kernel::new(&MODULE, c"transpose_2_by_64"),
        Kernel::new(&MODULE, c"transpose_4_by_64"),
        Kernel::new(&MODULE, c"transpose_8_by_64"),
    ],
];

#[repr(C)]
struct Copy {
    target: usize,
    source: usize,
    loops: KernelLoops<2>,
}

#[repr(C)]
struct Side {
    length: usize,
    tiles: Divisor,
    target_stride: isize,
    source_stride: isize,
}

impl Side {
    fn take(loops: &mut Loops, level: usize, tile: usize) -> Side {
        let (length, strides) = loops.remove(level);
        Side {
            length,
            tiles: Divisor::new(length.div_ceil(tile)),
            target_stride: strides[0],
            source_stride: strides[1],
        }
    }
}

#[repr(C)]
struct Transpose {
    batch: Copy,
    written: Side,
    read: Side,
}

pub(crate) fn copy(cuda: &Cuda, from: &View, to: &View) -> Result {
    if from.dtype() != to.dtype() || from.generator().is_some() {
        return operands::cast(cuda, from, to);
    }
    let mut loops = Loops::plan(to.shape(), &[to.layout(), from.layout()])?;
    let (target, source, size) = (to.output_address()?, from.address()?, to.dtype().size());
    if to.is_empty() {
        return Ok(());
    }
    if let Some(level) = crossing_level(&loops, 1) {
        let large = usize::from(loops.lengths()[level].min(loops.lengths()[0]) >= TILES[1]);
        let (read, written) = (Side::take(&mut loops, level, TILES[large]), Side::take(&mut loops, 0, TILES[large]));
        let kernel = &TRANSPOSE[large][size.ilog2() as usize];
        let grid = Grid::new(loops.count() * read.tiles.value * written.tiles.value, THREADS);
        let batch = Copy { target, source, loops: KernelLoops::new(&loops)? };
        // SAFETY: the sides and the batch together are the loops over both views.
        return unsafe { cuda.launch(kernel, grid, &Transpose { batch, written, read }) };
    }
    let mut copy = Copy { target, source, loops: KernelLoops::new(&loops)? };
    let width = copy.loops.widen(size, &[target, source], 0);
    let grid = Grid::new(copy.loops.count.div_ceil(THREADS * WORDS_PER_THREAD), THREADS);
    // SAFETY: the loops stay inside both views, whose words are aligned.
    unsafe { cuda.launch(&COPY[width.ilog2() as usize], grid, &copy) }
}

/// The outer loop along which `operand` runs fastest, if tiles across it and the innermost loop are worth their cost.
pub(crate) fn crossing_level(loops: &Loops, operand: usize) -> Option<usize> {
    let step = |level: usize| loops.strides(level)[operand].unsigned_abs();
    let long = |level: usize| loops.lengths()[level] >= SHORTEST_SIDE;
    let fastest = (1..loops.lengths().len()).filter(|&level| step(level) != 0).min_by_key(|&level| step(level))?;
    (step(fastest) < step(0) && long(fastest) && long(0)).then_some(fastest)
}
