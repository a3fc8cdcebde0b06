//! NumPy's npy files, and npz archives of them. npyz parses the headers; the elements go straight to the caller's
//! memory.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use nd4j_core::{DType, Error, Result, bail, element_count, ensure, invalid};
use npyz::{Endianness, NpyHeader, Order, TypeChar};
use zip::ZipArchive;

const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy's own default limit.
const MOST_HEADER_BYTES: usize = 10_000;

/// The header's parser recurses on brackets. A plain array's header has two.
const MOST_BRACKETS: usize = 16;

const HEADER_ALIGNMENT: usize = 64;

const TYPES: [(DType, TypeChar); 12] = [
    (DType::Bool, TypeChar::Bool),
    (DType::F16, TypeChar::Float),
    (DType::F32, TypeChar::Float),
    (DType::F64, TypeChar::Float),
    (DType::I8, TypeChar::Int),
    (DType::I16, TypeChar::Int),
    (DType::I32, TypeChar::Int),
    (DType::I64, TypeChar::Int),
    (DType::U8, TypeChar::Uint),
    (DType::U16, TypeChar::Uint),
    (DType::U32, TypeChar::Uint),
    (DType::U64, TypeChar::Uint),
];

/// One npy array whose header has been read, and whose elements are known to be there.
pub struct Array<'a> {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub column_major: bool,
    bytes: usize,
    byte_swapped: bool,
    reader: Box<dyn Read + 'a>,
}

impl<'a> Array<'a> {
    /// Reads the header from `reader`, which has `size` bytes in all.
    pub fn open(mut reader: impl Read + 'a, size: u64) -> Result<Array<'a>> {
        let text = read_header(&mut reader)?;
        let header = NpyHeader::from_reader(&text[..]).map_err(|cause| invalid!("bad npy header: {cause}"))?;
        let (dtype, byte_swapped) = element_type(&header.dtype())?;
        let shape: Vec<usize> = header.shape().iter().map(|&length| length as usize).collect();
        let bytes = element_count(&shape)?.saturating_mul(dtype.size());
        let present = size.saturating_sub(text.len() as u64);
        ensure!(bytes as u64 <= present, "truncated: {dtype} {shape:?} needs {bytes} bytes, but {present} are there");
        let column_major = header.order() == Order::Fortran;
        Ok(Array { dtype, shape, column_major, bytes, byte_swapped, reader: Box::new(reader) })
    }

    /// Fills `elements`, which must be just large enough, in the stored order and the machine's byte order.
    pub fn read_into(mut self, elements: &mut [u8]) -> Result {
        ensure!(elements.len() == self.bytes, "the array has {} bytes, not {}", self.bytes, elements.len());
        self.reader.read_exact(elements).map_err(unreadable)?;
        if self.byte_swapped {
            elements.chunks_exact_mut(self.dtype.size()).for_each(<[u8]>::reverse);
        }
        if self.dtype == DType::Bool {
            elements.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(())
    }
}

/// Everything before the elements, once it is known to be small and flat enough to parse.
fn read_header(reader: &mut impl Read) -> Result<Vec<u8>> {
    let mut header = Vec::new();
    let mut read = |count: usize| {
        let start = header.len();
        header.resize(start + count, 0);
        reader.read_exact(&mut header[start..]).map(|()| header[start..].to_vec()).map_err(unreadable)
    };
    let preamble = read(MAGIC.len() + 2)?;
    ensure!(preamble.starts_with(MAGIC), "not an npy file: it does not start with \\x93NUMPY");
    let length_field = read(if preamble[MAGIC.len()] == 1 { 2 } else { 4 })?;
    let length = length_field.iter().rev().fold(0, |length, &byte| length << 8 | usize::from(byte));
    ensure!(length <= MOST_HEADER_BYTES, "the npy header has {length} bytes: the limit is {MOST_HEADER_BYTES}");
    let text = read(length)?;
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > MOST_BRACKETS {
        bail!("ND4J has no type for the structured dtype in {}", String::from_utf8_lossy(&text).trim_end());
    }
    Ok(header)
}

/// The element type, and whether its bytes are in the other order than the machine's.
fn element_type(stored: &npyz::DType) -> Result<(DType, bool)> {
    if let npyz::DType::Plain(plain) = stored {
        let matches = |(dtype, kind): &&(DType, TypeChar)| {
            *kind == plain.type_char() && dtype.size() as u64 == plain.size_field()
        };
        if let Some(&(dtype, _)) = TYPES.iter().find(matches) {
            return Ok((dtype, ![Endianness::of_machine(), Endianness::Irrelevant].contains(&plain.endianness())));
        }
    }
    bail!("ND4J has no type for NumPy's dtype {}", stored.descr())
}

fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => invalid!("truncated: the data ends early"),
        _ => invalid!("{cause}"),
    }
}

/// The header of a row-major array, spelt as NumPy spells it: nd4j-native misreads npyz's trailing comma in a shape.
pub fn header(dtype: DType, shape: &[usize]) -> Result<Vec<u8>> {
    let Some((_, kind)) = TYPES.iter().find(|known| known.0 == dtype) else { bail!("NumPy has no dtype for {dtype}") };
    let order = if dtype.size() == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
    let descr = format!("{}{}{}", order.to_str(), kind.to_str(), dtype.size());
    let lengths: Vec<String> = shape.iter().map(usize::to_string).collect();
    let tuple = lengths.join(", ") + if shape.len() == 1 { "," } else { "" };
    let text = format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({tuple}), }}");

    let preamble = MAGIC.len() + 4;
    let length = (preamble + text.len() + 1).next_multiple_of(HEADER_ALIGNMENT) - preamble;
    ensure!(length <= MOST_HEADER_BYTES, "rank {} is too high for an npy header", shape.len());
    let padded = format!("{text:<width$}\n", width = length - 1);
    Ok([MAGIC, &[1, 0], &(length as u16).to_le_bytes(), padded.as_bytes()].concat())
}

/// A file that holds one array or several.
pub enum Stored {
    Npy(File),
    Npz(ZipArchive<BufReader<File>>),
}

impl Stored {
    /// Opens an npy file.
    pub fn npy(path: &Path) -> Result<Stored> {
        File::open(path).map(Stored::Npy).map_err(unreadable)
    }

    /// Opens an npz archive, compressed or not.
    pub fn npz(path: &Path) -> Result<Stored> {
        let file = BufReader::new(File::open(path).map_err(unreadable)?);
        ZipArchive::new(file).map(Stored::Npz).map_err(|cause| invalid!("not an npz file: {cause}"))
    }

    /// The name of the array at `index` of an archive, or `None` past the last.
    pub fn name(&self, index: usize) -> Option<&str> {
        let Stored::Npz(archive) = self else { return None };
        archive.name_for_index(index).map(|name| name.strip_suffix(".npy").unwrap_or(name))
    }

    /// The array at `index` of an archive, or an npy file's only one.
    pub fn array(&mut self, index: usize) -> Result<Array<'_>> {
        match self {
            Stored::Npy(file) => {
                file.rewind().map_err(unreadable)?;
                let size = file.metadata().map_err(unreadable)?.len();
                Array::open(file, size)
            }
            Stored::Npz(archive) => {
                let entry = archive.by_index(index).map_err(|cause| invalid!("{cause}"))?;
                let size = entry.size();
                Array::open(Checked { entry, left: size }, size)
            }
        }
    }
}

/// An archive's entry that reads on past its last byte, because only then is its checksum compared.
struct Checked<R> {
    entry: R,
    left: u64,
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.entry.read(buffer)?;
        self.left = self.left.saturating_sub(count as u64);
        if self.left == 0 && self.entry.read(&mut [0])? != 0 {
            return Err(io::Error::other("the entry is longer than the archive says"));
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(version: u8, text: &str, elements: &[u8]) -> Vec<u8> {
        let length = (text.len() as u32).to_le_bytes();
        [MAGIC, &[version, 0], &length[..if version == 1 { 2 } else { 4 }], text.as_bytes(), elements].concat()
    }

    fn open(bytes: &[u8]) -> Result<Array<'_>> {
        Array::open(bytes, bytes.len() as u64)
    }

    fn refusal(bytes: &[u8]) -> String {
        open(bytes).err().expect("the file is refused").to_string()
    }

    #[test]
    fn big_endian_elements_are_swapped_in_every_version() {
        for version in 1..=3 {
            let bytes = file(version, "{'descr': '>i2', 'fortran_order': True, 'shape': (1, 2), }\n", &[1, 2, 3, 4]);
            let array = open(&bytes).unwrap();
            assert_eq!((array.dtype, &array.shape[..], array.column_major), (DType::I16, &[1, 2][..], true));
            let mut elements = [0; 4];
            array.read_into(&mut elements).unwrap();
            assert_eq!(elements[..], [0x0102_i16.to_ne_bytes(), 0x0304_i16.to_ne_bytes()].concat());
        }
    }

    #[test]
    fn a_header_is_spelt_as_numpy_spells_it() {
        for (shape, tuple) in [(&[][..], "()"), (&[3], "(3,)"), (&[2, 3], "(2, 3)")] {
            let bytes = header(DType::U8, shape).unwrap();
            let text = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {tuple}, }}");
            assert!(bytes[10..].starts_with(text.as_bytes()) && bytes.ends_with(b" \n"));
            assert_eq!((bytes.len(), &bytes[6..10]), (128, &[1, 0, 118, 0][..]));
        }
    }

    #[test]
    fn bad_files_are_refused_with_the_cause() {
        let of = |descr: &str, shape: &str| format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}");
        assert!(refusal(&file(1, &of("'<c8'", "(1,)"), &[0; 8])).contains("<c8"));
        assert!(refusal(&file(1, &of("[('a', '<f4')]", "(1,)"), &[0; 4])).contains("'a'"));
        assert!(refusal(&file(1, &of("'<f4'", "(3,)"), &[0; 11])).contains("needs 12 bytes, but 11"));
        assert!(refusal(&file(1, &"[".repeat(5000), &[])).contains("structured"));
        assert!(refusal(&[MAGIC, &[2, 0], &[255; 4]].concat()).contains("limit"));
        assert!(refusal(b"PK\x03\x04 an archive").contains("not an npy file"));
        assert!(refusal(MAGIC).contains("truncated"));
    }
}
