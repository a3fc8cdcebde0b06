//! Turns a program into the interpreter's steps, and gives slots to the values that must wait.

use nd4j_core::expr::{Binary, Compute, Instruction, Program, Register, Ternary, Unary};
use nd4j_core::{Error, Result, Scalar};
use smallvec::{SmallVec, smallvec};

/// The start of the kernels' `Operation`. The functions of one, two and three values follow, each in its own order.
pub(crate) const LOAD: u16 = 0;
pub(crate) const STORE: u16 = 1;
pub(crate) const MOVE: u16 = 2;
const FIRST_UNARY: u16 = 3;
const FIRST_BINARY: u16 = FIRST_UNARY + Unary::CountOnes as u16 + 1;
const FIRST_TERNARY: u16 = FIRST_BINARY + Binary::Zeta as u16 + 1;

// The kernels' list ends here: a function that is added to the language must be added there.
const _: () = assert!(FIRST_TERNARY + Ternary::Betainc as u16 == 59);

pub(super) const NO_SLOT: u16 = u16::MAX;

/// The kernels' code for an instruction.
pub(crate) fn operation(instruction: &Instruction) -> u16 {
    match *instruction {
        Instruction::Input(_) => LOAD,
        Instruction::Constant(_) => MOVE,
        Instruction::Unary(function, _) => FIRST_UNARY + function as u16,
        Instruction::Binary(function, _) => FIRST_BINARY + function as u16,
        Instruction::Ternary(function, _) => FIRST_TERNARY + function as u16,
    }
}

/// The bits of a constant in a compute type.
pub(crate) fn constant_bits(compute: Compute, value: Scalar) -> u64 {
    match (compute, value) {
        (Compute::F32, Scalar::Real(value)) => (value as f32).to_bits().into(),
        (Compute::F32, Scalar::Integer(value)) => (value as f32).to_bits().into(),
        (Compute::F64, Scalar::Real(value)) => value.to_bits(),
        (Compute::F64, Scalar::Integer(value)) => (value as f64).to_bits(),
        (Compute::I64, Scalar::Real(value)) => value as i64 as u64,
        (Compute::U64, Scalar::Real(value)) => value as u64,
        (Compute::I64 | Compute::U64, Scalar::Integer(value)) => value as u64,
    }
}

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Unused,
    Constant(u64),
    /// The result of the step with this number.
    Step(u32),
    Input(u32),
    Output(u32),
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) operation: u16,
    pub(super) slot: u16,
    pub(super) arguments: [Argument; 3],
    /// The last step that reads the result, or zero.
    last_use: u32,
}

/// The steps that compute some of a program's results.
pub(crate) struct Schedule {
    pub(super) steps: SmallVec<[Step; 32]>,
    pub(super) slots: usize,
    /// Whether an integer might be divided by zero.
    pub(super) may_fail: bool,
}

impl Schedule {
    /// Stores result `k` in output `k`. All loads come before the first store, since operands may coincide.
    pub(crate) fn storing(program: &Program) -> Result<Schedule> {
        let (mut schedule, results) = Schedule::computing(program, program.results());
        for (output, result) in (0..).zip(results) {
            schedule.push(STORE, [result, Argument::Output(output), Argument::Unused]);
        }
        schedule.assign_slots()
    }

    /// Ends with the step that computes one result.
    pub(crate) fn yielding(program: &Program, result: Register) -> Result<Schedule> {
        let (mut schedule, results) = Schedule::computing(program, &[result]);
        if schedule.steps.is_empty() {
            schedule.push(MOVE, [results[0], Argument::Unused, Argument::Unused]);
        }
        schedule.assign_slots()
    }

    /// Leaves out what `results` do not need, and loads each input just before its first use.
    fn computing(program: &Program, results: &[Register]) -> (Schedule, SmallVec<[Argument; 4]>) {
        let instructions = program.instructions();
        let mut needed: SmallVec<[bool; 64]> = smallvec![false; instructions.len()];
        results.iter().for_each(|&result| needed[result as usize] = true);
        for (position, instruction) in instructions.iter().enumerate().rev() {
            if needed[position] {
                instruction.arguments().iter().for_each(|&argument| needed[argument as usize] = true);
            }
        }
        let mut schedule = Schedule { steps: SmallVec::new(), slots: 0, may_fail: false };
        let mut values: SmallVec<[Argument; 32]> = SmallVec::new();
        for (instruction, needed) in instructions.iter().zip(needed) {
            let value = match *instruction {
                _ if !needed => Argument::Unused,
                Instruction::Input(input) => Argument::Input(input),
                Instruction::Constant(value) => Argument::Constant(constant_bits(program.compute(), value)),
                _ => {
                    let mut arguments = [Argument::Unused; 3];
                    for (argument, &register) in arguments.iter_mut().zip(instruction.arguments()) {
                        *argument = schedule.loaded(&mut values[register as usize]);
                    }
                    schedule.may_fail |= may_fail(program.compute(), instruction, arguments[1]);
                    schedule.push(operation(instruction), arguments)
                }
            };
            values.push(value);
        }
        let results = results.iter().map(|&result| schedule.loaded(&mut values[result as usize])).collect();
        (schedule, results)
    }

    fn loaded(&mut self, value: &mut Argument) -> Argument {
        if let Argument::Input(_) = value {
            *value = self.push(LOAD, [Argument::Unused, *value, Argument::Unused]);
        }
        *value
    }

    fn push(&mut self, operation: u16, arguments: [Argument; 3]) -> Argument {
        let number = self.steps.len() as u32;
        for argument in arguments {
            if let Argument::Step(earlier) = argument {
                self.steps[earlier as usize].last_use = number;
            }
        }
        self.steps.push(Step { operation, slot: NO_SLOT, arguments, last_use: 0 });
        Argument::Step(number)
    }

    /// A step reads all its arguments before it writes, so it may take the slot of one of them.
    fn assign_slots(mut self) -> Result<Schedule> {
        let mut free: SmallVec<[u16; 16]> = SmallVec::new();
        for number in 0..self.steps.len() {
            for argument in self.steps[number].arguments {
                let Argument::Step(earlier) = argument else { continue };
                let earlier = &mut self.steps[earlier as usize];
                if earlier.last_use as usize == number && earlier.slot != NO_SLOT {
                    earlier.last_use = 0;
                    free.push(earlier.slot);
                }
            }
            if self.steps[number].last_use as usize > number + 1 {
                self.steps[number].slot = free.pop().unwrap_or_else(|| {
                    self.slots += 1;
                    (self.slots - 1) as u16
                });
            }
        }
        if self.slots >= NO_SLOT.into() {
            return Err(Error::Unsupported(format!(
                "a formula holds {} values at once, too many for CUDA",
                self.slots
            )));
        }
        Ok(self)
    }
}

fn may_fail(compute: Compute, instruction: &Instruction, divisor: Argument) -> bool {
    matches!(compute, Compute::I64 | Compute::U64)
        && matches!(
            instruction,
            Instruction::Binary(Binary::Div | Binary::Rem | Binary::FloorDiv | Binary::FloorMod, _)
        )
        && !matches!(divisor, Argument::Constant(1..))
}
