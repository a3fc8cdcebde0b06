//! Element types.

use std::fmt;

use crate::{Result, invalid};

/// How an element is stored. The discriminants are ND4J's `DataType.toInt()` codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DType {
    Bool = 1,
    F16 = 3,
    F32 = 5,
    F64 = 6,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    I64 = 10,
    U8 = 11,
    U16 = 12,
    U32 = 13,
    U64 = 14,
    BF16 = 17,
    /// An 8-byte index into the call's string table, so that ops that only move elements work on strings.
    Utf8 = 50,
}

use DType::*;

impl DType {
    /// The thirteen types that hold numbers or booleans.
    pub const NUMERIC: [DType; 13] = [Bool, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, BF16];

    /// The type with ND4J's code `code`.
    #[inline]
    pub fn from_code(code: i64) -> Result<DType> {
        Ok(match code {
            1 => Bool,
            3 => F16,
            5 => F32,
            6 => F64,
            7 => I8,
            8 => I16,
            9 => I32,
            10 => I64,
            11 => U8,
            12 => U16,
            13 => U32,
            14 => U64,
            17 => BF16,
            50 => Utf8,
            _ => return Err(invalid!("{code} is not the code of a supported data type")),
        })
    }

    /// ND4J's code for this type.
    pub fn code(self) -> i64 {
        self as i64
    }

    /// Bytes per element.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Bool | I8 | U8 => 1,
            F16 | BF16 | I16 | U16 => 2,
            F32 | I32 | U32 => 4,
            F64 | I64 | U64 | Utf8 => 8,
        }
    }

    /// Whether this is one of the four floating-point types.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, F16 | BF16 | F32 | F64)
    }

    /// Whether this is a signed or unsigned integer type.
    #[inline]
    pub fn is_integer(self) -> bool {
        self.is_unsigned() || matches!(self, I8 | I16 | I32 | I64)
    }

    /// Whether this is an unsigned integer type.
    #[inline]
    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64)
    }

    /// The type for intermediate results: FLOAT for the half types, otherwise this type.
    pub fn widened(self) -> DType {
        if matches!(self, F16 | BF16) { F32 } else { self }
    }

    /// The type of a real-valued result: this one if it is a float, else FLOAT.
    pub fn floating(self) -> DType {
        if self.is_float() { self } else { F32 }
    }

    /// The type for real-valued intermediate results: a float [`widened`](DType::widened), else DOUBLE.
    pub fn widened_real(self) -> DType {
        if self.is_float() { self.widened() } else { F64 }
    }

    /// A type that can stand for both: floats beat integers, integers beat booleans, and then the wider wins.
    #[inline]
    pub fn promote(self, other: DType) -> DType {
        let rank = |dtype: DType| (dtype.is_float(), dtype != Bool, dtype.size());
        if rank(other) > rank(self) { other } else { self }
    }
}

impl fmt::Display for DType {
    /// Writes the name that Java users know.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Bool => "BOOL",
            F16 => "HALF",
            F32 => "FLOAT",
            F64 => "DOUBLE",
            I8 => "BYTE",
            I16 => "SHORT",
            I32 => "INT",
            I64 => "LONG",
            U8 => "UBYTE",
            U16 => "UINT16",
            U32 => "UINT32",
            U64 => "UINT64",
            BF16 => "BFLOAT16",
            Utf8 => "UTF8",
        })
    }
}

/// A Rust number in which host code can read and write a tensor's elements.
pub trait Element: bytemuck::Pod + Send + Sync {
    /// The type that stores it.
    const DTYPE: DType;
}

macro_rules! elements {
    ($($rust:ty => $dtype:ident),+) => {
        $(impl Element for $rust {
            const DTYPE: DType = $dtype;
        })+
    };
}

elements!(f32 => F32, f64 => F64, i8 => I8, i16 => I16, i32 => I32, i64 => I64);
elements!(u8 => U8, u16 => U16, u32 => U32, u64 => U64);
