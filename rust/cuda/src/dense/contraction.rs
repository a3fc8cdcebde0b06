//! Sums of products over any axes, in the form that `kernels/include/product/contraction.cuh` reads.

use nd4j_core::{DType, Dims, Layout, Loops, Result, Strides, View};
use smallvec::SmallVec;

use super::factor::{Factor, KernelFactor};
use super::schedule::{self, Problem, THREADS};
use crate::Cuda;
use crate::launch::Grid;
use crate::loops::{Divisor, KernelLoops};

/// What moves along an [`Axis`]: the two factors, the output, what is added to it, and the code of [`super::factor::Bounds`].
pub(super) const LEFT: usize = 0;
pub(super) const RIGHT: usize = 1;
pub(super) const OUTPUT: usize = 2;
pub(super) const ADDEND: usize = 3;
pub(super) const CODE: usize = 4;
pub(super) const ROLES: usize = 5;

/// The most axes of the rows, of the columns and of the steps.
pub(super) const MOST_AXES: usize = 4;
const MOST_BATCH_AXES: usize = 12;

const VECTOR_BYTES: usize = 16;

/// The sums that a thread stores at once.
const OUTPUT_RUN: usize = 4;

/// One loop of a contraction.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) length: usize,
    pub(super) strides: [isize; ROLES],
}

impl Axis {
    /// An axis along which only the given roles move.
    pub(super) fn new<const N: usize>(length: usize, moving: [(usize, isize); N]) -> Axis {
        let mut strides = [0; ROLES];
        moving.into_iter().for_each(|(role, stride)| strides[role] = stride);
        Axis { length, strides }
    }
}

pub(super) type Axes = SmallVec<[Axis; MOST_AXES]>;

/// `output = alpha · Σ left · right + beta · addend`, summed over the steps. All operands have one type.
pub(super) struct Contraction {
    pub(super) dtype: DType,
    pub(super) factors: [Factor; 2],
    pub(super) output: usize,
    pub(super) alpha: f64,
    /// Its address, and `beta`.
    pub(super) addend: Option<(usize, f64)>,
    /// The axes of the output along which only the left factor moves (rows), and only the right one (columns).
    pub(super) sides: [Axes; 2],
    pub(super) steps: Axes,
    /// The other axes of the output.
    pub(super) batch: Axes,
}

/// The kernels' `Contraction`.
#[repr(C)]
pub(super) struct Parameters {
    factors: [KernelFactor; 2],
    output: usize,
    addend: usize,
    partial_sums: usize,
    alpha: f64,
    beta: f64,
    steps_per_part: usize,
    parts: Divisor,
    output_vectors: usize,
    sides: [KernelLoops<ROLES, MOST_AXES>; 2],
    tiles: [Divisor; 2],
    steps: KernelLoops<ROLES, MOST_AXES>,
    batch: KernelLoops<ROLES, MOST_BATCH_AXES>,
    sharers: u32,
    sharer_distance: u32,
    side_lengths: [Divisor; 2],
    stages: u32,
}

impl Contraction {
    /// Queues the work.
    ///
    /// # Safety
    /// Every turn of the axes names elements of the operands, but where a factor's bounds exclude it. Each element of
    /// the output is named once.
    pub(super) unsafe fn run(mut self, cuda: &Cuda) -> Result {
        let mut sides = [loops(&self.sides[LEFT], OUTPUT)?, loops(&self.sides[RIGHT], OUTPUT)?];
        // Neighbouring threads store neighbouring columns, so the columns must be the output's faster side.
        let exchanged = density(&sides[LEFT], OUTPUT) > density(&sides[RIGHT], OUTPUT);
        if exchanged {
            self.factors.swap(LEFT, RIGHT);
            let all = self.sides.iter_mut().chain([&mut self.steps, &mut self.batch]);
            all.flatten().for_each(|axis| axis.strides.swap(LEFT, RIGHT));
            sides = [loops(&self.sides[RIGHT], OUTPUT)?, loops(&self.sides[LEFT], OUTPUT)?];
        }
        // The steps follow the factor that came as the right one, which in a convolution is the image.
        let steps = loops(&self.steps, if exchanged { LEFT } else { RIGHT })?;
        let batch = loops(&self.batch, OUTPUT)?;
        let outputs = batch.count() * sides[LEFT].count() * sides[RIGHT].count();
        if outputs == 0 {
            return Ok(());
        }
        let factors = [LEFT, RIGHT].map(|role| self.describe(role, &sides[role], &steps, &batch));
        let lengths = sides.each_ref().map(Loops::count);
        let problem = Problem {
            dtype: self.dtype,
            matrices: batch.count(),
            sides: lengths,
            steps: steps.count(),
            along_steps: factors[usize::from(lengths[RIGHT] > lengths[LEFT])].along_steps != 0,
            dense: steps.lengths().len() == 1
                && factors.iter().all(|factor| factor.vectors != 0)
                && !self.factors.iter().any(Factor::is_padded),
        };
        let plan = schedule::plan(cuda, &problem);
        let partial_sums = (plan.parts > 1).then(|| cuda.scratch(self.dtype.widened(), &[plan.parts, outputs]));
        let partial_sums = partial_sums.transpose()?;
        let (addend, beta) = self.addend.unwrap_or_default();
        let output_vectors = self.output.is_multiple_of(OUTPUT_RUN * self.dtype.size())
            && has_runs(OUTPUT_RUN, OUTPUT, false, &sides[RIGHT], [&sides[LEFT], &batch]);
        let parameters = Parameters {
            factors,
            output: self.output,
            addend,
            partial_sums: partial_sums.as_ref().map_or(Ok(0), View::address)?,
            alpha: self.alpha,
            beta,
            steps_per_part: plan.steps_per_part,
            parts: Divisor::new(plan.parts),
            output_vectors: output_vectors.into(),
            sides: [KernelLoops::new(&sides[LEFT])?, KernelLoops::new(&sides[RIGHT])?],
            tiles: plan.tiles.map(Divisor::new),
            steps: KernelLoops::new(&steps)?,
            batch: KernelLoops::new(&batch)?,
            sharers: plan.sharers as u32,
            sharer_distance: plan.sharer_distance as u32,
            side_lengths: lengths.map(Divisor::new),
            stages: plan.stages as u32,
        };
        // SAFETY: the caller vouches for the operands, vectors are known to be aligned, and each part has its own sums.
        unsafe {
            cuda.launch(plan.kernel, plan.grid, &parameters)?;
            if plan.parts > 1 {
                cuda.launch(plan.finish, Grid::covering(outputs, THREADS), &parameters)?;
            }
        }
        Ok(())
    }

    /// A factor, with the best way to read it.
    fn describe(&self, role: usize, side: &Loops, steps: &Loops, batch: &Loops) -> KernelFactor {
        let factor = self.factors[role];
        let width = VECTOR_BYTES / self.dtype.size();
        let aligned = factor.address.is_multiple_of(VECTOR_BYTES) && factor.origin % width as isize == 0;
        let vectors = |along, across| aligned && has_runs(width, role, factor.is_padded(), along, [across, batch]);
        let along_steps = (vectors(steps, side), density(steps, role)) > (vectors(side, steps), density(side, role));
        factor.for_kernel(along_steps, if along_steps { vectors(steps, side) } else { vectors(side, steps) })
    }
}

/// Loops over `axes`, in the order in which `leader` lies in memory.
pub(super) fn loops(axes: &[Axis], leader: usize) -> Result<Loops> {
    let shape: Dims = axes.iter().map(|axis| axis.length).collect();
    let layout = |role: usize| Layout::new(&shape, &axes.iter().map(|axis| axis.strides[role]).collect::<Strides>(), 0);
    let layouts = [layout(LEFT)?, layout(RIGHT)?, layout(OUTPUT)?, layout(ADDEND)?, layout(CODE)?];
    let mut order: Dims = (0..axes.len()).rev().collect();
    order.sort_by_key(|&axis| axes[axis].strides[leader].unsigned_abs());
    Loops::over(&shape, &layouts.each_ref(), &order)
}

/// How many turns, from the first, step evenly through `role`, and the levels that they take.
///
/// If the role is `padded`, the turns must also be all inside it or all outside.
fn even_run(loops: &Loops, role: usize, padded: bool) -> (usize, usize) {
    let (mut run, mut levels) = (1, 0);
    for (level, &length) in loops.lengths().iter().enumerate() {
        let strides = loops.strides(level);
        if strides[role] != loops.strides(0)[role].wrapping_mul(run as isize) || (padded && strides[CODE] != 0) {
            break;
        }
        (run, levels) = (run * length, level + 1);
    }
    (run, levels)
}

/// A measure of how much of each memory transaction is used when neighbouring threads take neighbouring turns.
pub(super) fn density(loops: &Loops, role: usize) -> usize {
    const SECTOR: usize = 8;
    let (run, stride) = (even_run(loops, role, false).0, loops.strides(0)[role].unsigned_abs());
    if run <= 1 { 0 } else { (run.min(SECTOR) * SECTOR / stride.max(1)).max(1) }
}

/// Whether `role` is made of runs of `width` neighbours along the turns of `along`, each at a multiple of `width`.
fn has_runs(width: usize, role: usize, padded: bool, along: &Loops, across: [&Loops; 2]) -> bool {
    let (run, levels) = even_run(along, role, padded);
    let aligned = |loops: &Loops, first: usize| {
        (first..loops.lengths().len()).all(|level| loops.strides(level)[role] % width as isize == 0)
    };
    along.strides(0)[role] == 1
        && run.is_multiple_of(width)
        && aligned(along, levels)
        && across.iter().all(|loops| aligned(loops, 0))
}
