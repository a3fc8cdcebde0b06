//! Which kernel runs a contraction, and on what grid. That depends only on shapes and the GPU, so results repeat.

use std::sync::LazyLock;

use nd4j_core::DType;

use super::contraction::Parameters;
use crate::Cuda;
use crate::launch::{Grid, Kernel, Module, WARP, module};

pub(super) const THREADS: usize = 256;

/// The first compute capability with tensor cores for BFLOAT16 and TF32.
pub(super) const AMPERE: u32 = 80;

/// The first with the instruction for DOUBLE that the kernels use.
const HOPPER: u32 = 90;

/// The bytes of each row and column in a stage of `staged.cuh`, and the most stages that it takes.
const STAGE_DEPTH_BYTES: usize = 128;
const MOST_STAGES: usize = 4;

/// With so few rows or columns, or so few outputs in a matrix, tiles would be almost empty.
const THIN_SIDE: usize = 4;
const SMALL_MATRIX: usize = 128;

/// The blocks that keep a multiprocessor busy.
const RESIDENT_DIRECT_BLOCKS: usize = 4;

/// A part is a whole number of any engine's slabs, and long enough to be worth storing its sums.
const PART_GRANULE: usize = 64;
const SHORTEST_PART: usize = 128;
const MOST_PARTS: usize = 512;

/// Loading an element of a factor takes as long as this many products.
const LOAD_COST: usize = 24;

/// The steps that a thread of `direct` should have at least.
const SHORTEST_SHARE: usize = 8;

static FLOAT_MODULE: Module = module!("product_float");
static DOUBLE_MODULE: Module = module!("product_double");
static TURING_MODULE: Module = module!("product_turing");
static AMPERE_MODULE: Module = module!("product_ampere");
static STAGED_MODULE: Module = module!("product_staged");
static HOPPER_MODULE: Module = module!("product_hopper");
static DIRECT_MODULE: Module = module!("product_direct");

struct Tiled {
    kernel: Kernel<Parameters>,
    /// The rows and columns of its tile.
    sides: [usize; 2],
    /// The blocks that keep a multiprocessor busy.
    resident: usize,
}

/// From the fastest to the smallest.
static FLOAT: [Tiled; 5] = [
    Tiled { kernel: Kernel::new(&FLOAT_MODULE, c"product_f32_128x128"), sides: [128, 128], resident: 2 },
    Tiled { kernel: Kernel::new(&FLOAT_MODULE, c"product_f32_64x128"), sides: [64, 128], resident: 3 },
    Tiled { kernel: Kernel::new(&FLOAT_MODULE, c"product_f32_128x64"), sides: [128, 64], resident: 3 },
    Tiled { kernel: Kernel::new(&FLOAT_MODULE, c"product_f32_96x96"), sides: [96, 96], resident: 3 },
    Tiled { kernel: Kernel::new(&FLOAT_MODULE, c"product_f32_64x64"), sides: [64, 64], resident: 3 },
];
static DOUBLE: Tiled = Tiled { kernel: Kernel::new(&DOUBLE_MODULE, c"product_f64"), sides: [64, 64], resident: 2 };
static TURING_HALF: Tiled =
    Tiled { kernel: Kernel::new(&TURING_MODULE, c"product_f16_turing"), sides: [128, 128], resident: 2 };
static HALF: Tiled = Tiled { kernel: Kernel::new(&AMPERE_MODULE, c"product_f16"), sides: [128, 128], resident: 2 };
static BFLOAT: Tiled = Tiled { kernel: Kernel::new(&AMPERE_MODULE, c"product_bf16"), sides: [128, 128], resident: 2 };
static TF32: Tiled = Tiled { kernel: Kernel::new(&AMPERE_MODULE, c"product_tf32"), sides: [128, 128], resident: 2 };
static STAGED_HALF: Tiled =
    Tiled { kernel: Kernel::roomy(&STAGED_MODULE, c"product_staged_f16"), sides: [128, 256], resident: 1 };
static STAGED_BFLOAT: Tiled =
    Tiled { kernel: Kernel::roomy(&STAGED_MODULE, c"product_staged_bf16"), sides: [128, 256], resident: 1 };
static STAGED_DOUBLE: Tiled =
    Tiled { kernel: Kernel::roomy(&HOPPER_MODULE, c"product_staged_f64"), sides: [128, 128], resident: 1 };

/// For FLOAT, DOUBLE, HALF and BFLOAT16.
static DIRECT: [Kernel<Parameters>; 4] = [
    Kernel::new(&DIRECT_MODULE, c"product_direct_f32"),
    Kernel::new(&DIRECT_MODULE, c"product_direct_f64"),
    Kernel::new(&DIRECT_MODULE, c"product_direct_f16"),
    Kernel::new(&DIRECT_MODULE, c"product_direct_bf16"),
];
static FINISH: [Kernel<Parameters>; 4] = [
    Kernel::new(&DIRECT_MODULE, c"product_finish_f32"),
    Kernel::new(&DIRECT_MODULE, c"product_finish_f64"),
    Kernel::new(&DIRECT_MODULE, c"product_finish_f16"),
    Kernel::new(&DIRECT_MODULE, c"product_finish_bf16"),
];

/// The sizes of a contraction that has some outputs.
pub(super) struct Problem {
    /// A float type. BFLOAT16 needs [`AMPERE`].
    pub(super) dtype: DType,
    pub(super) matrices: usize,
    pub(super) sides: [usize; 2],
    pub(super) steps: usize,
    /// Whether the larger factor is best read along the steps.
    pub(super) along_steps: bool,
    /// Whether both factors are read in vectors and have no padding, and the steps are one loop.
    pub(super) dense: bool,
}

pub(super) struct Plan {
    pub(super) kernel: &'static Kernel<Parameters>,
    /// Adds up the parts, if there are several.
    pub(super) finish: &'static Kernel<Parameters>,
    pub(super) grid: Grid,
    pub(super) parts: usize,
    pub(super) steps_per_part: usize,
    pub(super) tiles: [usize; 2],
    pub(super) sharers: usize,
    pub(super) sharer_distance: usize,
    pub(super) stages: usize,
}

/// Whether FLOAT factors may be rounded to TF32's ten bits of fraction, which the user has to ask for.
pub(super) fn uses_tf32(cuda: &Cuda) -> bool {
    static ASKED: LazyLock<bool> = LazyLock::new(|| std::env::var("ND4J_RUST_TF32").is_ok_and(|value| value == "1"));
    *ASKED && cuda.capability >= AMPERE
}

pub(super) fn plan(cuda: &Cuda, problem: &Problem) -> Plan {
    let format = match problem.dtype {
        DType::F64 => 1,
        DType::F16 => 2,
        DType::BF16 => 3,
        _ => 0,
    };
    let [rows, columns] = problem.sides;
    let (kernel, tiles, sharers, blocks, wanted_blocks);
    let (mut stages, mut stage_bytes) = (0, 0);
    if rows.min(columns) <= THIN_SIDE || rows * columns <= SMALL_MATRIX {
        let outputs = problem.matrices * rows * columns;
        wanted_blocks = cuda.multiprocessors * RESIDENT_DIRECT_BLOCKS;
        (kernel, tiles, sharers) = (&DIRECT[format], [0; 2], count_sharers(problem, outputs, wanted_blocks));
        blocks = outputs.div_ceil(THREADS / sharers);
    } else {
        let mut tiled = choose_tile(cuda, problem);
        let better =
            |staged: &&Tiled| staged.fills(cuda, problem) && staged.cost(problem) <= tiled.cost(problem) / 4 * 5;
        if let Some(staged) = staged_tile(cuda, problem).filter(better) {
            tiled = staged;
            stage_bytes = (tiled.sides[0] + tiled.sides[1]) * STAGE_DEPTH_BYTES;
            stages = (cuda.most_shared_bytes / stage_bytes).min(MOST_STAGES);
        }
        wanted_blocks = cuda.multiprocessors * tiled.resident;
        (kernel, tiles, sharers) = (&tiled.kernel, tiled.cover(problem), 1);
        blocks = tiled.blocks(problem);
    }
    let longest_cut = problem.steps / SHORTEST_PART.max(sharers * SHORTEST_SHARE);
    let wanted_parts = (wanted_blocks / blocks).min(longest_cut).clamp(1, MOST_PARTS);
    let steps_per_part = problem.steps.div_ceil(wanted_parts).max(1).next_multiple_of(PART_GRANULE);
    let parts = problem.steps.div_ceil(steps_per_part).max(1);
    let sharer_distance = if problem.along_steps { 1 } else { THREADS / sharers };
    let finish = &FINISH[format];
    let grid = Grid { shared_bytes: stages * stage_bytes, ..Grid::new(blocks * parts, THREADS) };
    Plan { kernel, finish, grid, parts, steps_per_part, tiles, sharers, sharer_distance, stages }
}

/// The threads that share a sum: enough to fill the GPU, while the reads of a warp stay coalesced.
fn count_sharers(problem: &Problem, outputs: usize, wanted_blocks: usize) -> usize {
    let filling = (wanted_blocks * THREADS / outputs).clamp(1, THREADS);
    let coalesced = if problem.along_steps {
        filling.max(WARP)
    } else {
        filling.min(THREADS / outputs.next_power_of_two().min(WARP))
    };
    1 << coalesced.min(problem.steps / SHORTEST_SHARE).max(1).ilog2()
}

fn choose_tile(cuda: &Cuda, problem: &Problem) -> &'static Tiled {
    match problem.dtype {
        DType::F64 => &DOUBLE,
        DType::F16 if cuda.capability < AMPERE => &TURING_HALF,
        DType::F16 => &HALF,
        DType::BF16 => &BFLOAT,
        _ if uses_tf32(cuda) => &TF32,
        _ => {
            let [larger @ .., smallest] = &FLOAT;
            let filling = larger.iter().filter(|tiled| tiled.fills(cuda, problem)).chain([smallest]);
            filling.min_by_key(|tiled| tiled.cost(problem)).unwrap_or(smallest)
        }
    }
}

/// Every GPU from Ampere on has room for two stages of these.
fn staged_tile(cuda: &Cuda, problem: &Problem) -> Option<&'static Tiled> {
    match problem.dtype {
        _ if !problem.dense || cuda.capability < AMPERE => None,
        DType::F16 => Some(&STAGED_HALF),
        DType::BF16 => Some(&STAGED_BFLOAT),
        DType::F64 if cuda.capability >= HOPPER => Some(&STAGED_DOUBLE),
        _ => None,
    }
}

impl Tiled {
    /// Whether it gives each multiprocessor work.
    fn fills(&self, cuda: &Cuda, problem: &Problem) -> bool {
        let long_parts = (problem.steps / (4 * SHORTEST_PART)).max(1);
        self.blocks(problem).saturating_mul(long_parts) >= cuda.multiprocessors
    }

    /// A measure of a step's time: the products of all the tiles, used or not, and their loads.
    fn cost(&self, problem: &Problem) -> usize {
        let [rows, columns] = self.sides;
        self.blocks(problem).saturating_mul(rows * columns + LOAD_COST * (rows + columns))
    }

    fn cover(&self, problem: &Problem) -> [usize; 2] {
        [0, 1].map(|side| problem.sides[side].div_ceil(self.sides[side]))
    }

    fn blocks(&self, problem: &Problem) -> usize {
        problem.matrices * self.cover(problem).iter().product::<usize>()
    }
}
