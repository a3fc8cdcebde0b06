//! The `map` primitive, on `kernels/single.cu` where that serves, else on the interpreter.

use std::iter;

use nd4j_core::expr::{Compute, Instruction, Program, Register};
use nd4j_core::{DType, Layout, Loops, Result, View, operands};
use smallvec::SmallVec;

use crate::Cuda;
use crate::array::{Array, PACK};
use crate::copy::{copy, crossing_level};
use crate::launch::{Grid, Kernel, Module, module};
use crate::program::{self, Job, KernelProgram, MODULES, SIMPLE_MODULE, Schedule, is_common, packs_per_thread};

const SINGLE_THREADS: usize = 256;

/// Inputs this large that lie across the output are transposed first. Smaller ones stay in the cache.
const TRANSPOSED_FROM: usize = 64 << 10;

static SINGLE_MODULE: Module = module!("single");
static SINGLE_F16: Kernel<Single> = Kernel::new(&SINGLE_MODULE, c"single_f16");
static SINGLE_BF16: Kernel<Single> = Kernel::new(&SINGLE_MODULE, c"single_bf16");
static SINGLE_F32: Kernel<Single> = Kernel::new(&SINGLE_MODULE, c"single_f32");
static SINGLE_F64: Kernel<Single> = Kernel::new(&SINGLE_MODULE, c"single_f64");

static SIMPLE_MAP: Kernel<Map> = Kernel::new(&SIMPLE_MODULE, c"map_simple_f32");

/// In the order of [`Compute`].
static MAP: [Kernel<Map>; 4] = [
    Kernel::new(&MODULES[0], c"map_f32"),
    Kernel::new(&MODULES[1], c"map_f64"),
    Kernel::new(&MODULES[2], c"map_i64"),
    Kernel::new(&MODULES[3], c"map_u64"),
];

#[repr(C)]
struct Map {
    packs: usize,
    program: KernelProgram,
}

#[derive(Default)]
#[repr(C)]
struct Argument {
    array: Array,
    stride: isize,
    constant: u64,
}

#[repr(C)]
struct Single {
    count: usize,
    operation: u16,
    output: Array,
    first: Argument,
    second: Argument,
}

pub(crate) fn map(cuda: &Cuda, program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
    operands::check_outputs(program, outputs)?;
    let loops = plan(inputs, outputs)?;
    let count = outputs[0].len();
    if count == 0 {
        return Ok(());
    }
    let crosses = |input: usize| {
        let stored = inputs[input].generator().is_none();
        let whole = inputs[input].len() == count && !inputs[input].is_broadcast();
        stored && whole && crossing_level(&loops, outputs.len() + input).is_some()
    };
    if count < TRANSPOSED_FROM || !(0..inputs.len()).any(crosses) {
        return run(cuda, program, &loops, inputs, outputs);
    }
    let mut turned: Vec<View> = inputs.iter().map(|&input| input.clone()).collect();
    for input in (0..inputs.len()).filter(|&input| crosses(input)) {
        turned[input] = View::allocate(cuda.forever()?, inputs[input].dtype(), outputs[0].compacted()?)?;
        copy(cuda, inputs[input], &turned[input])?;
    }
    let inputs: Vec<&View> = turned.iter().collect();
    run(cuda, program, &plan(&inputs, outputs)?, &inputs, outputs)
}

fn plan(inputs: &[&View], outputs: &[&View]) -> Result<Loops> {
    let layouts: SmallVec<[&Layout; 8]> = outputs.iter().chain(inputs).map(|view| view.layout()).collect();
    Loops::plan(outputs[0].shape(), &layouts)
}

fn run(cuda: &Cuda, program: &Program, loops: &Loops, inputs: &[&View], outputs: &[&View]) -> Result {
    let (compute, row) = (program.compute(), loops.lengths()[0]);
    let packs = loops.count() / row * row.div_ceil(PACK);
    let threads = packs.div_ceil(packs_per_thread(compute));
    if let Some(kernel) = single_kernel(compute, outputs[0].dtype())
        && let Some(single) = Single::matching(program, loops, inputs, outputs)
    {
        // SAFETY: each operand is dense over the count, or repeats one element.
        return unsafe { cuda.launch(kernel, Grid::covering(threads, SINGLE_THREADS), &single) };
    }
    let schedule = &Schedule::storing(program)?;
    let job = Job { schedule, nests: &[loops], outputs, inputs };
    let simple = job.is_simple(program);
    job.run(cuda, Grid::covering(threads, schedule.most_threads()), |grid, program| {
        let kernel = if simple && program.is_compact() { &SIMPLE_MAP } else { &MAP[compute as usize] };
        // SAFETY: the job's loops stay inside the views, and the simple kernel has been found to read them rightly.
        unsafe { cuda.launch(kernel, grid, &Map { packs, program }) }
    })
}

fn single_kernel(compute: Compute, dtype: DType) -> Option<&'static Kernel<Single>> {
    match (compute, dtype) {
        (Compute::F32, DType::F16) => Some(&SINGLE_F16),
        (Compute::F32, DType::BF16) => Some(&SINGLE_BF16),
        (Compute::F32, DType::F32) => Some(&SINGLE_F32),
        (Compute::F64, DType::F64) => Some(&SINGLE_F64),
        _ => None,
    }
}

impl Single {
    /// The parameters, if this is a fill, or one common function of inputs and constants, on dense arrays of one type.
    fn matching(program: &Program, loops: &Loops, inputs: &[&View], outputs: &[&View]) -> Option<Single> {
        let (compute, instructions, strides) = (program.compute(), program.instructions(), loops.strides(0));
        let (&[output], &[count]) = (outputs, loops.lengths()) else { return None };
        if strides[0] != 1 && count > 1 {
            return None;
        }
        let argument = |register: Register| match instructions[register as usize] {
            Instruction::Constant(value) => {
                Some(Argument { constant: program::constant_bits(compute, value), ..Argument::default() })
            }
            Instruction::Input(input) => {
                let view = inputs.get(input as usize).filter(|view| view.dtype() == output.dtype())?;
                let stride = Some(strides[1 + input as usize]).filter(|stride| matches!(stride, 0 | 1))?;
                Some(Argument { array: Array::input(view).ok()?.in_packs(stride, iter::empty()), stride, constant: 0 })
            }
            _ => None,
        };
        let result = program.results()[0];
        let instruction = &instructions[result as usize];
        let (operation, first, second) = match *instruction {
            Instruction::Input(_) | Instruction::Constant(_) => (program::MOVE, argument(result)?, Argument::default()),
            Instruction::Ternary(..) => return None,
            _ if !is_common(compute, instruction) => return None,
            Instruction::Binary(_, [x, y]) => (program::operation(instruction), argument(x)?, argument(y)?),
            _ => (program::operation(instruction), argument(instruction.arguments()[0])?, Argument::default()),
        };
        Some(Single { count, operation, output: Array::output(output).ok()?.in_packs(1, iter::empty()), first, second })
    }
}
