//! What precedes the elements: a magic string, a version, a length, and a Python dictionary.

use std::io::Read;

use nd4j_core::{DType, Result, bail, element_count, ensure, invalid};
use py_literal::Value;

use super::unreadable;

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own default limit. An array of the highest rank needs less than a sixth of it.
const MOST_BYTES: usize = 10_000;

/// Those of the dictionary and the shape. More mean a structured type, and the parser's time is exponential in them.
const MOST_BRACKETS: usize = 2;

/// A message quotes no more of a header.
const MOST_QUOTED: usize = 200;

const ALIGNMENT: usize = 64;

/// NumPy's ways to spell each type: by kind and size, as it writes them itself; by letter; and by name.
const TYPES: [(DType, [&str; 3]); 12] = [
    (DType::Bool, ["b1", "?", "bool"]),
    (DType::F16, ["f2", "e", "float16"]),
    (DType::F32, ["f4", "f", "float32"]),
    (DType::F64, ["f8", "d", "float64"]),
    (DType::I8, ["i1", "b", "int8"]),
    (DType::I16, ["i2", "h", "int16"]),
    (DType::I32, ["i4", "i", "int32"]),
    (DType::I64, ["i8", "q", "int64"]),
    (DType::U8, ["u1", "B", "uint8"]),
    (DType::U16, ["u2", "H", "uint16"]),
    (DType::U32, ["u4", "I", "uint32"]),
    (DType::U64, ["u8", "Q", "uint64"]),
];

/// The marks for the machine's byte order, and for the other.
const ORDERS: [char; 2] = if cfg!(target_endian = "little") { ['<', '>'] } else { ['>', '<'] };

pub(super) struct Header {
    pub dtype: DType,
    /// Whether the elements' bytes are in the other order than the machine's.
    pub byte_swapped: bool,
    pub column_major: bool,
    pub shape: Vec<usize>,
}

impl Header {
    /// Reads up to the first element. Also gives the number of bytes read.
    pub fn read(reader: &mut impl Read) -> Result<(Header, usize)> {
        let mut read = |count: usize| {
            let mut bytes = vec![0; count];
            reader.read_exact(&mut bytes).map(|()| bytes).map_err(unreadable)
        };
        // A byte at a time, since memory of unknown size may end at once if it holds something else.
        for &expected in MAGIC {
            ensure!(read(1)? == [expected], "not an npy file: it does not start with \\x93NUMPY");
        }
        let width = match read(2)?[..] {
            [1, 0] => 2,
            [2 | 3, 0] => 4,
            ref other => bail!("the npy version is {}.{}: only 1.0, 2.0 and 3.0 are known", other[0], other[1]),
        };
        let length = read(width)?.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
        ensure!(length <= MOST_BYTES, "the npy header has {length} bytes: the limit is {MOST_BYTES}");
        // The versions differ in their encoding only beyond ASCII, which only a structured type needs.
        let text = String::from_utf8_lossy(&read(length)?).trim().to_owned();
        let header =
            Header::parse(&text).map_err(|cause| invalid!("{cause}, in the npy header {text:.MOST_QUOTED$}"))?;
        Ok((header, MAGIC.len() + 2 + width + length))
    }

    fn parse(text: &str) -> Result<Header> {
        ensure!(text.matches(['(', '[', '{']).count() <= MOST_BRACKETS, "ND4J has no type for the structured dtype");
        let Ok(Value::Dict(entries)) = as_python_3(text).parse() else { bail!("there is no Python dictionary") };
        let entry = |key: &str| {
            let found = entries.iter().rfind(|(name, _)| name.as_string().is_some_and(|name| name == key));
            found.map(|(_, value)| value).ok_or_else(|| invalid!("'{key}' is missing"))
        };
        let descr = entry("descr")?.as_string().ok_or_else(|| invalid!("'descr' is no string"))?;
        let name = descr.strip_prefix(['<', '>', '=', '|']).unwrap_or(descr);
        let Some(&(dtype, _)) = TYPES.iter().find(|(_, names)| names.contains(&name)) else {
            bail!("ND4J has no type for NumPy's dtype {descr:.MOST_QUOTED$}");
        };
        let column_major =
            entry("fortran_order")?.as_boolean().ok_or_else(|| invalid!("'fortran_order' is no bool"))?;
        let length = |value: &Value| usize::try_from(value.as_integer()?).ok();
        let shape = entry("shape")?.as_tuple().and_then(|lengths| lengths.iter().map(length).collect());
        let shape = shape.ok_or_else(|| invalid!("'shape' is no tuple of lengths"))?;
        Ok(Header { dtype, byte_swapped: descr.starts_with(ORDERS[1]), column_major, shape })
    }
}

/// The literal on one line, and without the `L` that Python 2 puts after a long integer.
fn as_python_3(text: &str) -> String {
    let mut modern = String::new();
    for character in text.chars() {
        if character != 'L' || !modern.ends_with(|last: char| last.is_ascii_digit()) {
            modern.push(if character.is_ascii_whitespace() { ' ' } else { character });
        }
    }
    modern
}

/// The header of a row-major array, spelt as NumPy spells it, since nd4j-native misreads any other spelling.
pub fn header(dtype: DType, shape: &[usize]) -> Result<Vec<u8>> {
    element_count(shape)?;
    let Some((_, [name, ..])) = TYPES.iter().find(|known| known.0 == dtype) else {
        bail!("NumPy has no dtype for {dtype}")
    };
    let order = if dtype.size() == 1 { '|' } else { ORDERS[0] };
    let lengths: Vec<String> = shape.iter().map(usize::to_string).collect();
    let tuple = lengths.join(", ") + if shape.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': '{order}{name}', 'fortran_order': False, 'shape': ({tuple}), }}");

    let preamble = MAGIC.len() + 4;
    let length = (preamble + text.len() + 1).next_multiple_of(ALIGNMENT) - preamble;
    let padded = format!("{text:<width$}\n", width = length - 1);
    Ok([MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat())
}
