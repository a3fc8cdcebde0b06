//! Programs in the form that `kernels/include/program.cuh` reads.

mod schedule;
mod simple;

use std::iter;

use bytemuck::{Pod, Zeroable};
use nd4j_core::expr::Compute;
use nd4j_core::{DType, Error, Generator, Loops, RandomState, Result, View, invalid};
use smallvec::SmallVec;

pub(crate) use schedule::{MOVE, Schedule, constant_bits, operation};
pub(crate) use simple::{SIMPLE_MODULE, is_common};

use crate::Cuda;
use crate::array::{Array, PACK};
use crate::launch::{Grid, Module, WARP, module};
use crate::loops::Divisor;
use schedule::Argument;
use simple::SIMPLE_LOOPS;

/// The interpreter for each compute type, in the order of [`Compute`].
pub(crate) static MODULES: [Module; 4] =
    [module!("program_f32"), module!("program_f64"), module!("program_i64"), module!("program_u64")];

/// The bytes of elements that a thread takes through each step.
const THREAD_BYTES: usize = 32;

const MOST_THREADS: usize = 256;

/// The shared memory that slots may take. A reduction needs some too.
const MOST_SLOT_BYTES: usize = 40 << 10;

const INLINE_WORDS: usize = 192;

/// The flag of an argument that names a constant's word, and the argument that names the result of the step before.
const CONSTANT: u32 = 1 << 31;
const PREVIOUS: u32 = CONSTANT - 1;

/// The type that holds a compute type's values as they are.
pub(crate) fn own_dtype(compute: Compute) -> DType {
    match compute {
        Compute::F32 => DType::F32,
        Compute::F64 => DType::F64,
        Compute::I64 => DType::I64,
        Compute::U64 => DType::U64,
    }
}

/// The number of packs that a thread takes at once.
pub(crate) fn packs_per_thread(compute: Compute) -> usize {
    THREAD_BYTES / (PACK * own_dtype(compute).size())
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Step {
    operation: u16,
    slot: u16,
    arguments: [u32; 3],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Operand {
    array: Array,
    root: u32,
    node: u32,
}

/// The kernels' `Program`.
#[repr(C)]
pub(crate) struct KernelProgram {
    row_length: usize,
    row_packs: Divisor,
    outer_loops: u32,
    steps: u32,
    fault: usize,
    overflow: usize,
    slots: usize,
    spilled: usize,
    words: [u64; INLINE_WORDS],
}

/// A schedule with its operands.
pub(crate) struct Job<'a> {
    pub(crate) schedule: &'a Schedule,
    /// Nests of loops, the first of them innermost. Their operands are the outputs here, and then the inputs.
    pub(crate) nests: &'a [&'a Loops],
    pub(crate) outputs: &'a [&'a View],
    pub(crate) inputs: &'a [&'a View],
}

#[derive(Default)]
struct Table(SmallVec<[u64; INLINE_WORDS]>);

impl Table {
    /// Appends whole words, and returns the number of the first.
    fn push<T: Pod>(&mut self, value: T) -> u32 {
        let first = self.0.len();
        self.0.resize(first + size_of::<T>() / size_of::<u64>(), 0);
        self.set(first, value);
        first as u32
    }

    fn set<T: Pod>(&mut self, first: usize, value: T) {
        bytemuck::cast_slice_mut(&mut self.0[first..])[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&value));
    }
}

impl Schedule {
    /// The most threads in a block whose slots fit in shared memory, or a warp if none do.
    pub(crate) fn most_threads(&self) -> usize {
        1 << (MOST_SLOT_BYTES / (self.slots.max(1) * THREAD_BYTES)).clamp(WARP, MOST_THREADS).ilog2()
    }
}

impl Job<'_> {
    /// Has `launch` queue the kernel that runs this job. It may be given fewer blocks in x than `grid` has.
    pub(crate) fn run(
        &self,
        cuda: &Cuda,
        mut grid: Grid,
        launch: impl FnOnce(Grid, KernelProgram) -> Result,
    ) -> Result {
        let (table, row_length) = (self.table()?.0, self.nests[0].lengths()[0]);
        let mut program = KernelProgram {
            row_length,
            row_packs: Divisor::new(row_length.div_ceil(PACK)),
            outer_loops: self.levels().count() as u32 - 1,
            steps: self.schedule.steps.len() as u32,
            fault: 0,
            overflow: 0,
            slots: self.schedule.slots,
            spilled: 0,
            words: [0; INLINE_WORDS],
        };
        let (spilled, overflow);
        // The simple kernels read the last operand's strides even for loops that are not there.
        if table.len() + SIMPLE_LOOPS <= INLINE_WORDS {
            program.words[..table.len()].copy_from_slice(&table);
        } else {
            spilled = cuda.scratch(DType::U64, &[table.len()])?;
            program.spilled = spilled.address()?;
            // SAFETY: the scratch memory has as many words.
            unsafe { cuda.write_bytes(bytemuck::cast_slice(&table), program.spilled)? };
        }
        let slot_bytes = program.slots * THREAD_BYTES * grid.threads;
        if slot_bytes <= MOST_SLOT_BYTES {
            grid.shared_bytes = slot_bytes;
        } else {
            grid.blocks[0] = grid.blocks[0].min(cuda.blocks_at_once().div_ceil(grid.blocks[1]));
            overflow = cuda.scratch(DType::U8, &[grid.blocks[0], grid.blocks[1], slot_bytes])?;
            program.overflow = overflow.address()?;
        }
        if !self.schedule.may_fail {
            return launch(grid, program);
        }
        let fault = cuda.watch(|fault| {
            program.fault = fault;
            launch(grid, program)
        })?;
        fault.map_or(Ok(()), |_| Err(Error::DivisionByZero))
    }

    /// Each loop's length and strides, from the innermost out.
    fn levels(&self) -> impl Iterator<Item = (usize, &[isize])> + Clone {
        let nests = self.nests.iter();
        nests.flat_map(|nest| nest.lengths().iter().enumerate().map(|(level, &length)| (length, nest.strides(level))))
    }

    fn table(&self) -> Result<Table> {
        let (mut table, steps) = (Table::default(), &self.schedule.steps);
        for (length, _) in self.levels().skip(1) {
            table.push(Divisor::new(length));
        }
        let (first_step, step_words) = (table.0.len(), size_of::<Step>() / size_of::<u64>());
        table.0.extend(iter::repeat_n(0, steps.len() * step_words));
        for (number, step) in steps.iter().enumerate() {
            let mut arguments = [0; 3];
            for (word, argument) in arguments.iter_mut().zip(step.arguments) {
                *word = match argument {
                    Argument::Unused => continue,
                    Argument::Constant(bits) => CONSTANT | table.push(bits),
                    Argument::Step(earlier) if earlier as usize + 1 == number => PREVIOUS,
                    Argument::Step(earlier) => steps[earlier as usize].slot.into(),
                    Argument::Input(input) => self.push_input(&mut table, input as usize)?,
                    Argument::Output(output) => {
                        let array = Array::output(self.outputs[output as usize])?;
                        self.push_operand(&mut table, array, RandomState::default(), output as usize)
                    }
                };
            }
            table.set(first_step + number * step_words, Step { operation: step.operation, slot: step.slot, arguments });
        }
        Ok(table)
    }

    fn push_input(&self, table: &mut Table, input: usize) -> Result<u32> {
        let missing = || invalid!("a formula reads input {input}, but has only {}", self.inputs.len());
        let view = self.inputs.get(input).ok_or_else(missing)?;
        let state = match view.generator() {
            Some(Generator::Uniform(state) | Generator::Bits(state)) => state,
            _ => RandomState::default(),
        };
        Ok(self.push_operand(table, Array::stored_or_generated(view)?, state, self.outputs.len() + input))
    }

    fn push_operand(&self, table: &mut Table, array: Array, state: RandomState, operand: usize) -> u32 {
        let strides = self.levels().map(|(_, strides)| strides[operand]);
        let array = array.in_packs(self.nests[0].strides(0)[operand], strides.clone().skip(1));
        let first = table.push(Operand { array, root: state.root as u32, node: state.node as u32 });
        table.0.extend(strides.map(|stride| stride as u64));
        first
    }
}
