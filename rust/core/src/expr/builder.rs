//! Writing formulas.

use std::cell::{Ref, RefCell};
use std::ops;

use smallvec::SmallVec;

use super::{Binary, Compute, Instruction, Program, Register, Ternary, Unary};
use crate::Scalar;

/// Records the [`Expr`]s made from it as a [`Program`].
pub struct Recorder(RefCell<Program>);

impl Recorder {
    #[inline]
    pub fn new(compute: Compute) -> Recorder {
        Recorder(RefCell::new(Program { compute, instructions: SmallVec::new(), results: SmallVec::new() }))
    }

    /// The element of input number `input`.
    #[inline]
    pub fn input(&self, input: usize) -> Expr<'_> {
        self.record(Instruction::Input(input as u32))
    }

    /// A number. An integer program truncates a real one.
    #[inline]
    pub fn constant(&self, value: impl Into<Scalar>) -> Expr<'_> {
        self.record(Instruction::Constant(value.into()))
    }

    /// An instruction of another program. `argument` gives what stands here for each of that program's values.
    pub fn repeat<'a>(&'a self, instruction: Instruction, argument: impl Fn(Register) -> Expr<'a>) -> Expr<'a> {
        match instruction {
            Instruction::Input(_) | Instruction::Constant(_) => self.record(instruction),
            Instruction::Unary(function, [x]) => argument(x).unary(function),
            Instruction::Binary(function, [x, y]) => argument(x).binary(function, argument(y)),
            Instruction::Ternary(function, [x, y, z]) => argument(x).ternary(function, argument(y), argument(z)),
        }
    }

    /// The values `wanted` of another program, from just the instructions that they need. `input` gives what stands
    /// here for each of its inputs.
    pub fn replay<'a>(
        &'a self,
        program: &Program,
        wanted: &[Register],
        input: &mut dyn FnMut(usize) -> Expr<'a>,
    ) -> Vec<Expr<'a>> {
        let instructions = program.instructions();
        let mut needed = vec![false; instructions.len()];
        wanted.iter().for_each(|&register| needed[register as usize] = true);
        for (position, instruction) in instructions.iter().enumerate().rev() {
            if needed[position] {
                instruction.arguments().iter().for_each(|&argument| needed[argument as usize] = true);
            }
        }
        let value = |values: &[Option<Expr<'a>>], register: Register| {
            values[register as usize].expect("a needed instruction's arguments are needed")
        };
        let mut values = Vec::new();
        for (&instruction, needed) in instructions.iter().zip(needed) {
            let recorded = needed.then(|| match instruction {
                Instruction::Input(number) => input(number as usize),
                other => self.repeat(other, |register| value(&values, register)),
            });
            values.push(recorded);
        }
        wanted.iter().map(|&register| value(&values, register)).collect()
    }

    /// The program that computes `results`.
    #[inline]
    pub fn finish(&self, results: &[Expr<'_>]) -> Ref<'_, Program> {
        for result in results {
            let register = self.register(*result);
            self.0.borrow_mut().results.push(register);
        }
        self.0.borrow()
    }

    #[inline]
    fn register(&self, value: Expr<'_>) -> Register {
        assert!(std::ptr::eq(self, value.recorder), "an expression mixes two formulas");
        value.register
    }

    #[inline(always)]
    fn record(&self, instruction: Instruction) -> Expr<'_> {
        let instructions = &mut self.0.borrow_mut().instructions;
        instructions.push(instruction);
        Expr { recorder: self, register: instructions.len() as Register - 1 }
    }
}

/// A value in a formula. Using it twice computes it once.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    recorder: &'a Recorder,
    register: Register,
}

/// What can stand beside an [`Expr`] in a formula: another one, or an `f64`, `i64` or [`Scalar`] constant.
pub trait Operand<'a> {
    /// This value in the formula of `other`.
    fn beside(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Operand<'a> for Expr<'a> {
    #[inline]
    fn beside(self, _: Expr<'a>) -> Expr<'a> {
        self
    }
}

impl<'a, T: Into<Scalar>> Operand<'a> for T {
    #[inline]
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        other.recorder.constant(self)
    }
}

macro_rules! unary_methods {
    ($($method:ident => $function:ident),+ $(,)?) => {
        $(#[doc = concat!("See [`Unary::", stringify!($function), "`].")]
        #[inline]
        pub fn $method(self) -> Expr<'a> {
            self.unary(Unary::$function)
        })+
    };
}

macro_rules! binary_methods {
    ($($method:ident => $function:ident),+ $(,)?) => {
        $(#[doc = concat!("See [`Binary::", stringify!($function), "`].")]
        #[inline]
        pub fn $method(self, other: impl Operand<'a>) -> Expr<'a> {
            self.binary(Binary::$function, other)
        })+
    };
}

impl<'a> Expr<'a> {
    /// A constant in the same formula.
    pub fn constant(self, value: impl Into<Scalar>) -> Expr<'a> {
        self.recorder.constant(value)
    }

    /// The type in which the formula computes.
    pub fn compute(self) -> Compute {
        self.recorder.0.borrow().compute
    }

    /// `function(self)`.
    #[inline]
    pub fn unary(self, function: Unary) -> Expr<'a> {
        self.recorder.record(Instruction::Unary(function, [self.register]))
    }

    /// `function(self, other)`.
    #[inline]
    pub fn binary(self, function: Binary, other: impl Operand<'a>) -> Expr<'a> {
        self.recorder.record(Instruction::Binary(function, [self.register, self.argument(other)]))
    }

    /// `function(self, second, third)`.
    #[inline]
    pub fn ternary(self, function: Ternary, second: impl Operand<'a>, third: impl Operand<'a>) -> Expr<'a> {
        let arguments = [self.register, self.argument(second), self.argument(third)];
        self.recorder.record(Instruction::Ternary(function, arguments))
    }

    #[inline]
    fn argument(self, value: impl Operand<'a>) -> Register {
        self.recorder.register(value.beside(self))
    }

    unary_methods! {
        abs => Abs, sign => Sign, floor => Floor, ceil => Ceil, trunc => Trunc, round => Round, rint => Rint,
        sqrt => Sqrt, exp => Exp, expm1 => Expm1, log => Log, log1p => Log1p, sigmoid => Sigmoid, tanh => Tanh,
        erf => Erf, erfc => Erfc, sin => Sin, cos => Cos, tan => Tan, asin => Asin, acos => Acos, atan => Atan,
        sinh => Sinh, cosh => Cosh, asinh => Asinh, acosh => Acosh, atanh => Atanh, lgamma => Lgamma,
        digamma => Digamma, count_ones => CountOnes,
    }

    binary_methods! {
        floor_div => FloorDiv, floor_mod => FloorMod, pow => Pow, min => Min, max => Max, atan2 => Atan2,
        eq => Equal, ne => NotEqual, lt => Less, le => LessOrEqual, igamma => Igamma, igammac => Igammac, zeta => Zeta,
    }

    pub fn gt(self, other: impl Operand<'a>) -> Expr<'a> {
        other.beside(self).lt(self)
    }

    pub fn ge(self, other: impl Operand<'a>) -> Expr<'a> {
        other.beside(self).le(self)
    }

    /// `then` where this is true, else `otherwise`. Both are computed, but a NaN in the other does not leak.
    pub fn select(self, then: impl Operand<'a>, otherwise: impl Operand<'a>) -> Expr<'a> {
        self.ternary(Ternary::Select, then, otherwise)
    }

    /// `self · factor + addend`, in one instruction.
    pub fn mul_add(self, factor: impl Operand<'a>, addend: impl Operand<'a>) -> Expr<'a> {
        self.ternary(Ternary::MulAdd, factor, addend)
    }

    pub fn square(self) -> Expr<'a> {
        self * self
    }

    pub fn clamp(self, low: impl Operand<'a>, high: impl Operand<'a>) -> Expr<'a> {
        self.max(low).min(high)
    }

    pub fn is_nan(self) -> Expr<'a> {
        self.ne(self)
    }

    /// 1 where both are true, else 0.
    pub fn and(self, other: impl Operand<'a>) -> Expr<'a> {
        self.select(other.beside(self).ne(0.0), 0.0)
    }

    /// 1 where either is true, else 0.
    pub fn or(self, other: impl Operand<'a>) -> Expr<'a> {
        self.select(1.0, other.beside(self).ne(0.0))
    }
}

impl<'a> ops::Neg for Expr<'a> {
    type Output = Expr<'a>;

    fn neg(self) -> Expr<'a> {
        self.unary(Unary::Neg)
    }
}

/// Logical, not bitwise, negation.
impl<'a> ops::Not for Expr<'a> {
    type Output = Expr<'a>;

    fn not(self) -> Expr<'a> {
        self.eq(0.0)
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident => $function:ident),+ $(,)?) => {
        $(impl<'a, T: Operand<'a>> ops::$operator<T> for Expr<'a> {
            type Output = Expr<'a>;

            #[inline]
            fn $method(self, other: T) -> Expr<'a> {
                self.binary(Binary::$function, other)
            }
        }

        impl<'a> ops::$operator<Expr<'a>> for f64 {
            type Output = Expr<'a>;

            #[inline]
            fn $method(self, other: Expr<'a>) -> Expr<'a> {
                other.constant(self).binary(Binary::$function, other)
            }
        })+
    };
}

operators! {
    Add add => Add, Sub sub => Sub, Mul mul => Mul, Div div => Div, Rem rem => Rem, BitAnd bitand => BitAnd,
    BitOr bitor => BitOr, BitXor bitxor => BitXor, Shl shl => ShiftLeft, Shr shr => ShiftRight,
}
