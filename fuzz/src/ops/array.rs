//! An operand as plain values, tied to no memory and no device.

use std::fmt;
use std::str::FromStr;

use half::{bf16, f16};
use nd4j_core::{DType, Scalar};

/// The strings that the elements of every UTF8 array index.
pub(super) const STRINGS: [&str; 4] = ["one two", " ", "", "größe,3"];

#[derive(Clone, Debug)]
pub(super) struct Array {
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// Whether this is `Nd4j.empty(type)`. The shape is then `[0]`.
    pub shapeless: bool,
    /// Never empty. They repeat, in row-major order, to fill the shape.
    pub values: Vec<Scalar>,
}

impl Array {
    pub fn filled(dtype: DType, shape: &[usize], value: i64) -> Array {
        Array { dtype, shape: shape.to_vec(), shapeless: false, values: vec![value.into()] }
    }

    /// The number of elements, or the greatest number if that overflows.
    pub fn len(&self) -> usize {
        self.shape.iter().fold(1, |count, &length| count.saturating_mul(length))
    }

    pub fn set_shape(&mut self, shape: Vec<usize>) {
        (self.shape, self.shapeless) = (shape, false);
    }

    /// Each of the values as it is stored, in the low bytes.
    pub fn stored(&self) -> Vec<[u8; 8]> {
        self.values.iter().map(|&value| store(self.dtype, value).to_le_bytes()).collect()
    }

    /// The same array with the values that its type can hold.
    pub fn rounded(&self) -> Array {
        let values = self.stored().iter().map(|bytes| load(self.dtype, &bytes[..self.dtype.size()])).collect();
        Array { values, ..self.clone() }
    }
}

pub(super) fn real(value: Scalar) -> f64 {
    match value {
        Scalar::Real(real) => real,
        Scalar::Integer(integer) => integer as f64,
    }
}

fn store(dtype: DType, value: Scalar) -> u64 {
    let integer = if let Scalar::Integer(integer) = value { integer } else { real(value) as i64 };
    match dtype {
        DType::Bool => u64::from(integer != 0),
        DType::F16 => f16::from_f64(real(value)).to_bits().into(),
        DType::BF16 => bf16::from_f64(real(value)).to_bits().into(),
        DType::F32 => (real(value) as f32).to_bits().into(),
        DType::F64 => real(value).to_bits(),
        DType::Utf8 => integer as u64 % STRINGS.len() as u64,
        _ => integer as u64,
    }
}

/// The element that `bytes` store.
pub(super) fn load(dtype: DType, bytes: &[u8]) -> Scalar {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    let bits = u64::from_le_bytes(word);
    match dtype {
        DType::F16 => f16::from_bits(bits as u16).to_f64().into(),
        DType::BF16 => bf16::from_bits(bits as u16).to_f64().into(),
        DType::F32 => f64::from(f32::from_bits(bits as u32)).into(),
        DType::F64 => f64::from_bits(bits).into(),
        DType::I8 => i64::from(bits as i8).into(),
        DType::I16 => i64::from(bits as i16).into(),
        DType::I32 => i64::from(bits as i32).into(),
        _ => (bits as i64).into(),
    }
}

pub(super) fn all_types() -> Vec<DType> {
    [&DType::NUMERIC[..], &[DType::Utf8]].concat()
}

pub(super) fn parse_type(name: &str) -> Result<DType, String> {
    all_types().into_iter().find(|dtype| dtype.to_string() == name).ok_or_else(|| format!("{name} is no data type"))
}

/// Reads items with commas between them.
pub(super) fn parse_list<T: FromStr>(text: &str) -> Result<Vec<T>, String> {
    text.split_terminator(',').map(|item| item.parse().map_err(|_| format!("cannot read {item}"))).collect()
}

pub(super) fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}

/// Reads `FLOAT[2,3]=1,2.5`. Without a shape the array is `Nd4j.empty`, and without values it has a few tame ones.
impl FromStr for Array {
    type Err = String;

    fn from_str(text: &str) -> Result<Array, String> {
        let (form, values) = text.split_once('=').unwrap_or((text, "1.5,-2,0.25,3,-0.75,1,2.25"));
        let (name, shape) = form.trim_end_matches(']').split_once('[').unwrap_or((form, "0"));
        let exact = |(real, text): (f64, &str)| text.parse().map_or(Scalar::Real(real), Scalar::Integer);
        let mut values: Vec<Scalar> = parse_list(values)?.into_iter().zip(values.split(',')).map(exact).collect();
        if values.is_empty() {
            values.push(Scalar::Integer(0));
        }
        Ok(Array { dtype: parse_type(name)?, shape: parse_list(shape)?, shapeless: !form.contains('['), values })
    }
}

impl fmt::Display for Array {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shapeless {
            return write!(formatter, "{}", self.dtype);
        }
        let values = self.values.iter().take(self.len()).map(|value| match value {
            Scalar::Real(real) => format!("{real:?}"),
            Scalar::Integer(integer) => integer.to_string(),
        });
        write!(formatter, "{}[{}]={}", self.dtype, joined(&self.shape), joined(values))
    }
}
