//! The form in which a device receives an expression.

use smallvec::SmallVec;

use crate::{DType, Scalar};

/// The type in which a program computes. Inputs are cast to it on loading, and results from it on storing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compute {
    F32,
    F64,
    I64,
    U64,
}

impl Compute {
    /// The narrowest type that holds the values of all these operands. Floats win over integers.
    #[inline]
    pub fn covering(dtypes: impl IntoIterator<Item = DType>) -> Compute {
        let (mut float, mut wide, mut unsigned) = (false, false, false);
        for dtype in dtypes {
            float |= dtype.is_float();
            wide |= dtype.size() >= 4 && dtype != DType::F32;
            unsigned |= dtype == DType::U64;
        }
        match (float, wide, unsigned) {
            (true, false, _) => Compute::F32,
            (true, true, _) => Compute::F64,
            (false, _, false) => Compute::I64,
            (false, _, true) => Compute::U64,
        }
    }
}

/// Functions of one value. In an integer program, those that are defined on reals go through DOUBLE and truncate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Neg,
    Abs,
    /// -1, 0 or 1; NaN for NaN.
    Sign,
    Floor,
    Ceil,
    Trunc,
    /// To the nearest integer, ties away from zero.
    Round,
    /// To the nearest integer, ties to even.
    Rint,
    Sqrt,
    Exp,
    Expm1,
    Log,
    Log1p,
    Sigmoid,
    Tanh,
    Erf,
    Erfc,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    Lgamma,
    Digamma,
    /// The number of set bits of the value as a 64-bit integer.
    CountOnes,
}

/// Functions of two values. Integer arithmetic wraps, and integer division by zero is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    /// Truncates integers.
    Div,
    /// The remainder with the sign of the dividend.
    Rem,
    FloorDiv,
    /// The remainder with the sign of the divisor.
    FloorMod,
    Pow,
    /// NaN if either value is.
    Min,
    /// NaN if either value is.
    Max,
    Atan2,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// Bit operations act on the values as 64-bit integers.
    BitAnd,
    BitOr,
    BitXor,
    /// Shifts take their count modulo 64.
    ShiftLeft,
    /// Keeps the sign in an I64 program.
    ShiftRight,
    /// The regularised lower incomplete gamma function P(a, x).
    Igamma,
    /// The regularised upper incomplete gamma function Q(a, x).
    Igammac,
    /// Hurwitz's zeta function ζ(s, q).
    Zeta,
}

/// Functions of three values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ternary {
    /// The second value if the first is true, else the third.
    Select,
    /// `a · b + c`, rounded once.
    MulAdd,
    /// The regularised incomplete beta function I(a, b, x).
    Betainc,
}

/// The position of an earlier instruction, which stands for its value.
pub type Register = u32;

/// One step of a program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Instruction {
    /// The element of the input with this number.
    Input(u32),
    Constant(Scalar),
    Unary(Unary, [Register; 1]),
    Binary(Binary, [Register; 2]),
    Ternary(Ternary, [Register; 3]),
}

impl Instruction {
    /// The values that this instruction reads.
    #[inline]
    pub fn arguments(&self) -> &[Register] {
        match self {
            Instruction::Input(_) | Instruction::Constant(_) => &[],
            Instruction::Unary(_, arguments) => arguments,
            Instruction::Binary(_, arguments) => arguments,
            Instruction::Ternary(_, arguments) => arguments,
        }
    }
}

/// Straight-line code in which each instruction reads only earlier ones. A [`Recorder`](super::Recorder) makes it.
#[derive(Clone, Debug)]
pub struct Program {
    pub(super) compute: Compute,
    pub(super) instructions: SmallVec<[Instruction; 16]>,
    pub(super) results: SmallVec<[Register; 4]>,
}

impl Program {
    #[inline]
    pub fn compute(&self) -> Compute {
        self.compute
    }

    #[inline]
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// The value for each output.
    #[inline]
    pub fn results(&self) -> &[Register] {
        &self.results
    }
}
