//! NumPy's npy files, in versions 1 to 3, and npz archives of them. The elements go straight to the caller's memory,
//! which is asked for only once the file is known to be long enough.

mod archive;
mod header;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use nd4j_core::{DType, Error, Result, element_count, ensure, invalid};

pub use archive::Archive;
use header::Header;
pub use header::header;

/// One npy array whose header has been read, and whose elements are known to be there.
pub struct Array<'a> {
    pub dtype: DType,
    pub shape: Vec<usize>,
    pub column_major: bool,
    bytes: usize,
    byte_swapped: bool,
    reader: Box<dyn Read + 'a>,
    /// Whether nothing may follow the elements. A plain file may go on with another array.
    ends_reader: bool,
}

impl<'a> Array<'a> {
    /// Reads the header from `reader`, which has `size` bytes in all.
    pub fn open(mut reader: impl Read + 'a, size: u64) -> Result<Array<'a>> {
        let (Header { dtype, byte_swapped, column_major, shape }, header_bytes) = Header::read(&mut reader)?;
        let bytes = element_count(&shape)? * dtype.size();
        let present = size.saturating_sub(header_bytes as u64);
        ensure!(bytes as u64 <= present, "truncated: {dtype} {shape:?} needs {bytes} bytes, but {present} are there");
        Ok(Array { dtype, shape, column_major, bytes, byte_swapped, reader: Box::new(reader), ends_reader: false })
    }

    /// Fills `elements`, which must be just large enough, in the stored order and the machine's byte order.
    pub fn read_into(mut self, elements: &mut [u8]) -> Result {
        ensure!(elements.len() == self.bytes, "the array has {} bytes, not {}", self.bytes, elements.len());
        self.reader.read_exact(elements).map_err(unreadable)?;
        // An archive compares an entry's checksum only when it is read to its end.
        if self.ends_reader && self.reader.read(&mut [0]).map_err(unreadable)? != 0 {
            return Err(invalid!("corrupt: the entry goes on after its {} {:?} array", self.dtype, self.shape));
        }
        if self.byte_swapped {
            elements.chunks_exact_mut(self.dtype.size()).for_each(<[u8]>::reverse);
        }
        if self.dtype == DType::Bool {
            elements.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
        }
        Ok(())
    }
}

fn unreadable(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::UnexpectedEof => invalid!("truncated: the data ends early"),
        _ => invalid!("{cause}"),
    }
}

/// A file that holds one array or several.
pub enum Stored {
    Npy(File),
    Npz(Archive<BufReader<File>>),
}

impl Stored {
    /// Opens an npy file.
    pub fn npy(path: &Path) -> Result<Stored> {
        File::open(path).map(Stored::Npy).map_err(unreadable)
    }

    /// Opens an npz archive, compressed or not.
    pub fn npz(path: &Path) -> Result<Stored> {
        Archive::open(BufReader::new(File::open(path).map_err(unreadable)?)).map(Stored::Npz)
    }

    /// The name of the array at `index` of an archive, or `None` past the last.
    pub fn name(&self, index: usize) -> Option<&str> {
        let Stored::Npz(archive) = self else { return None };
        archive.name(index)
    }

    /// The array at `index` of an archive, or an npy file's only one.
    pub fn array(&mut self, index: usize) -> Result<Array<'_>> {
        match self {
            Stored::Npy(file) => {
                file.rewind().map_err(unreadable)?;
                let size = file.metadata().map_err(unreadable)?.len();
                Array::open(file, size)
            }
            Stored::Npz(archive) => archive.array(index),
        }
    }
}

#[cfg(test)]
mod tests;
