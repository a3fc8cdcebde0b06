//! Turning a program into steps for a machine with one accumulator.

use nd4j_core::Scalar;
use nd4j_core::expr::{Binary, Instruction, Program, Register, Ternary, Unary};
use smallvec::SmallVec;

/// Where a value lies: the outputs come first, then the inputs, then the constants and temporaries.
pub(super) type Home = u8;

/// What a step does to the accumulator `a`, with the values `x` and `y` in its homes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Load,
    Store,
    /// Stores a byte for each element, which is 1 unless that is zero.
    StoreTruth,
    Neg,
    Abs,
    Sqrt,
    Square,
    IsNan,
    Add,
    Sub,
    /// `x - a`.
    SubFrom,
    Mul,
    Div,
    /// `x / a`.
    DivInto,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    /// `a · x + y`.
    MulAdd,
    /// `x · y + a`.
    AddProduct,
    /// `if a { x } else { y }`.
    Select,
    /// `if x { a } else { y }`.
    KeepIf,
    /// `if x { y } else { a }`.
    KeepUnless,
    /// Has the instruction's own loop compute it, with `a` as the first argument.
    Call,
}

impl Action {
    /// Whether the accumulator is both of the instruction's arguments.
    fn reads_twice(self) -> bool {
        matches!(self, Action::Square | Action::IsNan)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub(super) action: Action,
    pub(super) homes: [Home; 2],
    /// The instruction that this step is part of.
    pub(super) position: u8,
}

/// A program as steps.
pub(super) struct Steps {
    pub(super) steps: SmallVec<[Step; 48]>,
    /// The homes after the operands: each holds a constant, or else is a temporary.
    pub(super) locals: SmallVec<[Option<Scalar>; 16]>,
    operands: usize,
    /// Where each value so far lies, unless it was only ever in the accumulator.
    homes: SmallVec<[Option<Home>; 32]>,
    accumulated: Option<Register>,
}

/// The action that computes `instruction` when argument number `held` is in the accumulator.
fn action(instruction: &Instruction, held: usize) -> Option<Action> {
    let by_argument: &[Action] = match instruction {
        Instruction::Unary(Unary::Neg, _) => &[Action::Neg],
        Instruction::Unary(Unary::Abs, _) => &[Action::Abs],
        Instruction::Unary(Unary::Sqrt, _) => &[Action::Sqrt],
        Instruction::Binary(Binary::Mul, [x, y]) if x == y => &[Action::Square],
        Instruction::Binary(Binary::NotEqual, [x, y]) if x == y => &[Action::IsNan],
        Instruction::Binary(Binary::Add, _) => &[Action::Add, Action::Add],
        Instruction::Binary(Binary::Sub, _) => &[Action::Sub, Action::SubFrom],
        Instruction::Binary(Binary::Mul, _) => &[Action::Mul, Action::Mul],
        Instruction::Binary(Binary::Div, _) => &[Action::Div, Action::DivInto],
        // The order of the arguments decides between two zeros.
        Instruction::Binary(Binary::Min, _) => &[Action::Min],
        Instruction::Binary(Binary::Max, _) => &[Action::Max],
        Instruction::Binary(Binary::Equal, _) => &[Action::Equal, Action::Equal],
        Instruction::Binary(Binary::NotEqual, _) => &[Action::NotEqual, Action::NotEqual],
        Instruction::Binary(Binary::Less, _) => &[Action::Less, Action::Greater],
        Instruction::Binary(Binary::LessOrEqual, _) => &[Action::LessOrEqual, Action::GreaterOrEqual],
        Instruction::Ternary(Ternary::MulAdd, _) => &[Action::MulAdd, Action::MulAdd, Action::AddProduct],
        Instruction::Ternary(Ternary::Select, _) => &[Action::Select, Action::KeepIf, Action::KeepUnless],
        Instruction::Input(_) | Instruction::Constant(_) => &[],
        _ => &[Action::Call],
    };
    by_argument.get(held).copied()
}

/// Whether the instruction is computed in registers.
pub(super) fn is_inline(instruction: &Instruction) -> bool {
    action(instruction, 0).is_some_and(|action| action != Action::Call)
}

/// The argument of `instruction` that can be taken from the accumulator, if that holds `value`.
fn held_argument(instruction: &Instruction, value: Register) -> Option<usize> {
    let held = instruction.arguments().iter().position(|&argument| argument == value)?;
    action(instruction, held).map(|_| held)
}

impl Steps {
    /// `coincide(input, output)` tells whether writing that output overwrites that input.
    /// `holds_truths(output)` tells whether its home is of bytes.
    pub(super) fn new(
        program: &Program,
        inputs: usize,
        coincide: impl Fn(usize, usize) -> bool,
        holds_truths: impl Fn(usize) -> bool,
    ) -> Steps {
        let (instructions, results) = (program.instructions(), program.results());
        let mut last_read: SmallVec<[usize; 32]> = (0..instructions.len()).collect();
        for (position, instruction) in instructions.iter().enumerate() {
            instruction.arguments().iter().for_each(|&argument| last_read[argument as usize] = position);
        }
        let overwrites_too_early = |output: usize, position: usize| {
            instructions.iter().zip(&last_read).any(|(instruction, &last)| {
                last > position && matches!(*instruction, Instruction::Input(input) if coincide(input as usize, output))
            })
        };
        let mut all = Steps {
            steps: SmallVec::new(),
            locals: SmallVec::new(),
            operands: results.len() + inputs,
            homes: SmallVec::new(),
            accumulated: None,
        };
        let mut late: SmallVec<[usize; 4]> = SmallVec::new();
        for (position, instruction) in instructions.iter().enumerate() {
            let value = position as Register;
            let home = match *instruction {
                Instruction::Input(input) => Some((results.len() + input as usize) as Home),
                Instruction::Constant(number) => Some(all.local(Some(number))),
                _ => None,
            };
            all.homes.push(home);
            if home.is_none() {
                all.compute(instruction, value);
            }
            for output in (0..results.len()).filter(|&output| results[output] == value) {
                all.load(value);
                if overwrites_too_early(output, position) {
                    late.push(output);
                    let temporary = all.local(None);
                    all.store(value, temporary);
                } else if holds_truths(output) {
                    all.push(Action::StoreTruth, [output as Home; 2], value);
                } else {
                    all.store(value, output as Home);
                }
            }
            let last = last_read[position];
            if all.homes[position].is_none() && last > position && !is_read_only_from_accumulator(program, value, last)
            {
                let temporary = all.local(None);
                all.store(value, temporary);
            }
        }
        for output in late {
            all.load(results[output]);
            let action = if holds_truths(output) { Action::StoreTruth } else { Action::Store };
            all.push(action, [output as Home; 2], results[output]);
        }
        all
    }

    fn compute(&mut self, instruction: &Instruction, value: Register) {
        let arguments = instruction.arguments();
        let held = self.accumulated.and_then(|accumulated| held_argument(instruction, accumulated)).unwrap_or(0);
        self.load(arguments[held]);
        let action = action(instruction, held).expect("every function has an action for its first argument");
        let mut homes = [0; 2];
        if !action.reads_twice() {
            let others = arguments.iter().enumerate().filter(|&(argument, _)| argument != held);
            homes.iter_mut().zip(others).for_each(|(home, (_, &other))| *home = self.home(other));
        }
        self.push(action, homes, value);
    }

    fn load(&mut self, value: Register) {
        if self.accumulated != Some(value) {
            self.push(Action::Load, [self.home(value); 2], value);
        }
    }

    fn store(&mut self, value: Register, home: Home) {
        self.push(Action::Store, [home; 2], value);
        self.homes[value as usize] = Some(home);
    }

    fn push(&mut self, action: Action, homes: [Home; 2], value: Register) {
        self.steps.push(Step { action, homes, position: value as u8 });
        self.accumulated = Some(value);
    }

    fn home(&self, value: Register) -> Home {
        self.homes[value as usize].expect("a value that is read from memory was stored")
    }

    fn local(&mut self, constant: Option<Scalar>) -> Home {
        self.locals.push(constant);
        (self.operands + self.locals.len() - 1) as Home
    }
}

/// Whether nothing but the next step reads `value`, and that once, so that it need not be stored.
fn is_read_only_from_accumulator(program: &Program, value: Register, last_read: usize) -> bool {
    let instructions = program.instructions();
    let makes_steps = |position: usize| {
        !instructions[position].arguments().is_empty() || program.results().contains(&(position as u32))
    };
    let reader = &instructions[last_read];
    let reads = reader.arguments().iter().filter(|&&argument| argument == value).count();
    !(value as usize + 1..last_read).any(makes_steps)
        && held_argument(reader, value).is_some()
        && (reads == 1 || action(reader, 0).is_some_and(Action::reads_twice))
}
