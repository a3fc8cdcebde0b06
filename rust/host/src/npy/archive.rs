//! npz: a zip archive, with zip64 if need be, that has an npy file for each array.

use std::io::{Read, Seek, SeekFrom};

use nd4j_core::{Result, ensure, invalid};
use zip::ZipArchive;

use super::{Array, unreadable};

/// The most that deflate can do, and nearly what it does to an array of zeros. So an archive that claims more is
/// corrupt, or has entries that share their bytes.
const MOST_EXPANSION: u64 = 1032;

/// An npz archive whose directory has been read.
pub struct Archive<R> {
    zip: ZipArchive<R>,
    /// The entries that hold arrays.
    entries: Vec<usize>,
}

impl<R: Read + Seek> Archive<R> {
    /// Reads the directory, and checks the sizes that it claims.
    pub fn open(mut reader: R) -> Result<Archive<R>> {
        let size = reader.seek(SeekFrom::End(0)).map_err(unreadable)?;
        let mut zip = ZipArchive::new(reader).map_err(|cause| invalid!("truncated, or not an npz file: {cause}"))?;
        let (mut entries, mut expanded) = (Vec::new(), 0u64);
        for index in 0..zip.len() {
            let entry = zip.by_index_raw(index).map_err(|cause| invalid!("entry {index} is corrupt: {cause}"))?;
            // Zip tools add entries for folders, and that of macOS for each file's attributes.
            if !entry.is_dir() && !entry.name().starts_with("__MACOSX/") {
                entries.push(index);
                expanded = expanded.saturating_add(entry.size());
            }
        }
        ensure!(
            expanded / MOST_EXPANSION <= size,
            "corrupt: its {size} bytes claim to hold {expanded}, and the limit is {MOST_EXPANSION} times as many"
        );
        Ok(Archive { zip, entries })
    }

    /// The name of the array at `index`, or `None` past the last.
    pub fn name(&self, index: usize) -> Option<&str> {
        let name = self.zip.name_for_index(*self.entries.get(index)?)?;
        Some(name.strip_suffix(".npy").unwrap_or(name))
    }

    /// The array at `index`.
    pub fn array(&mut self, index: usize) -> Result<Array<'_>> {
        let entry = *self.entries.get(index).ok_or_else(|| invalid!("the archive has no array {index}"))?;
        let entry = self.zip.by_index(entry).map_err(|cause| invalid!("{cause}"))?;
        let size = entry.size();
        Ok(Array { ends_reader: true, ..Array::open(entry, size)? })
    }
}
