//! The jobs that `kernels/program_simple.cu` takes.

use nd4j_core::expr::{Binary, Compute, Instruction, Program, Ternary, Unary};
use nd4j_core::{DType, View};

use super::{Job, KernelProgram};
use crate::array::{Array, PACK};
use crate::launch::{Module, module};

pub(crate) static SIMPLE_MODULE: Module = module!("program_simple");

pub(super) const SIMPLE_LOOPS: usize = 3;

impl Job<'_> {
    /// Whether it has only common functions of FLOAT arrays, which lie in whole packs or repeat an element in each row.
    pub(crate) fn is_simple(&self, program: &Program) -> bool {
        let near = |number: usize| i32::try_from(number).is_ok();
        let fits = |(operand, view): (usize, &&View)| {
            let inner = self.nests[0].strides(0)[operand];
            let outer = self.levels().skip(1).map(|(_, strides)| strides[operand]);
            let repeats = inner == 0 && operand >= self.outputs.len();
            view.dtype() == DType::F32
                && view.generator().is_none()
                && view.span().is_some_and(|(low, high)| near(high.abs_diff(low)))
                && Array::input(view).is_ok_and(|array| repeats || array.in_packs(inner, outer).is_packed())
        };
        let known = |instruction: &Instruction| {
            matches!(instruction, Instruction::Input(_) | Instruction::Constant(_))
                || is_common(Compute::F32, instruction)
        };
        program.compute() == Compute::F32
            && self.levels().count() <= SIMPLE_LOOPS
            && self.nests[0].lengths()[0].is_multiple_of(PACK)
            && near(self.nests.iter().fold(1, |count, nest| nest.count().saturating_mul(count)))
            && self.outputs.iter().chain(self.inputs).enumerate().all(fits)
            && program.instructions().iter().all(known)
    }
}

impl KernelProgram {
    /// Whether the table is in the parameters and the slots are in shared memory, as the simple kernels also need.
    pub(crate) fn is_compact(&self) -> bool {
        self.spilled == 0 && self.overflow == 0
    }
}

/// Whether this is one of the functions of floats that the kernels' `apply_common` has.
pub(crate) fn is_common(compute: Compute, instruction: &Instruction) -> bool {
    use Binary::{Add, Div, Equal, Less, LessOrEqual, Max, Min, Mul, NotEqual, Sub};
    match instruction {
        Instruction::Unary(Unary::Neg | Unary::Abs | Unary::Sqrt, _) => true,
        Instruction::Unary(Unary::Exp | Unary::Log | Unary::Sigmoid | Unary::Tanh, _) => compute == Compute::F32,
        Instruction::Binary(Add | Sub | Mul | Div | Min | Max | Equal | NotEqual | Less | LessOrEqual, _) => true,
        Instruction::Ternary(Ternary::Select | Ternary::MulAdd, _) => true,
        _ => false,
    }
}
