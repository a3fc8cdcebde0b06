//! Access to a model's matrices.

use nd4j_core::{Device, Element, Result, View};

/// A matrix that is read and written a row at a time. A row out of range is an error.
pub trait Table<T> {
    fn rows(&self) -> usize;

    fn read(&self, row: usize, values: &mut [T]) -> Result;

    fn write(&self, row: usize, values: &[T]) -> Result;
}

/// A row-major array in the host's memory. A call to the device would cost more than the copy of a row.
pub struct HostTable {
    view: View,
    address: usize,
}

impl HostTable {
    /// `view`, which is on `device`, if it is such an array.
    pub fn of(device: &dyn Device, view: &View) -> Option<HostTable> {
        let address = view.address().ok().filter(|_| device.gpu().is_none() && view.is_row_major())?;
        Some(HostTable { view: view.clone(), address })
    }

    /// Copies out a row as long as `values`, and returns whether there is one of their type.
    #[inline(always)]
    pub fn read<T: Element>(&self, row: usize, values: &mut [T]) -> bool {
        let Some(start) = self.start::<T>(row, values.len()) else { return false };
        // SAFETY: the row lies inside the view, which keeps its memory, and `values` is no part of any array.
        unsafe { start.copy_to_nonoverlapping(values.as_mut_ptr(), values.len()) };
        true
    }

    /// Overwrites a row as long as `values`, and returns whether there is one of their type.
    #[inline(always)]
    pub fn write<T: Element>(&self, row: usize, values: &[T]) -> bool {
        let Some(start) = self.start::<T>(row, values.len()) else { return false };
        // SAFETY: as for `read`.
        unsafe { start.copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        true
    }

    #[inline(always)]
    fn start<T: Element>(&self, row: usize, width: usize) -> Option<*mut T> {
        let first = row.checked_mul(width)?;
        let inside = self.view.dtype() == T::DTYPE && width > 0 && first.checked_add(width)? <= self.view.len();
        inside.then(|| (self.address as *mut T).wrapping_add(first))
    }
}
