//! The operands of device primitives.

use std::ops::{Deref, Range};
use std::sync::Arc;

use crate::{DType, Device, Error, Layout, RandomState, Result, bail, ensure};

/// Elements that are computed from their position instead of read from memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Generator {
    /// The position itself, as LONG.
    Counter,
    /// [`RandomState::uniform`] of the position, as FLOAT.
    Uniform(RandomState),
    /// [`RandomState::bits`] of the position, as UINT32.
    Bits(RandomState),
}

/// Device memory that is freed when the last view of it goes.
struct Allocation {
    device: &'static dyn Device,
    address: usize,
    bytes: usize,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the block came from this device's `allocate` with this size, and no view of it is left.
        unsafe { self.device.free(self.address, self.bytes) }
    }
}

#[derive(Clone)]
enum Source {
    Memory { address: usize, bytes: usize, _owner: Option<Arc<Allocation>> },
    Generated(Generator),
}

/// A type and a [`Layout`] over device memory, or over a [`Generator`].
///
/// Every position of the layout lies inside the memory: constructors check it, so devices need not. Views may alias
/// and are written through shared references, so a device never holds `&` and `&mut` slices of two views at once
/// unless it knows that they are apart.
#[derive(Clone)]
pub struct View {
    source: Source,
    dtype: DType,
    layout: Layout,
}

impl View {
    /// A view of memory that the caller owns.
    ///
    /// # Safety
    /// `bytes` bytes from `address` must stay valid for reads and writes on the device while this view, or any view
    /// made from it, is used.
    #[inline]
    pub unsafe fn borrowed(address: usize, bytes: usize, dtype: DType, layout: Layout) -> Result<View> {
        View { source: Source::Memory { address, bytes, _owner: None }, dtype, layout }.checked()
    }

    /// A view of new memory with unspecified contents. `layout` must be dense and start at zero.
    pub fn allocate(device: &'static dyn Device, dtype: DType, layout: Layout) -> Result<View> {
        let bytes = layout.len() * dtype.size();
        let address = device.allocate(bytes)?;
        let owner = Arc::new(Allocation { device, address, bytes });
        View { source: Source::Memory { address, bytes, _owner: Some(owner) }, dtype, layout }.checked()
    }

    /// A view with no memory. Only the inputs of `copy`, `map` and `reduce` may be generated.
    pub fn generated(generator: Generator, layout: Layout) -> View {
        let dtype = match generator {
            Generator::Counter => DType::I64,
            Generator::Uniform(_) => DType::F32,
            Generator::Bits(_) => DType::U32,
        };
        View { source: Source::Generated(generator), dtype, layout }
    }

    /// The same memory under another layout.
    #[inline]
    pub fn with_layout(&self, layout: Layout) -> Result<View> {
        View { source: self.source.clone(), dtype: self.dtype, layout }.checked()
    }

    /// The same bytes as elements of another type. `layout` counts in that type.
    pub fn reinterpret(&self, dtype: DType, layout: Layout) -> Result<View> {
        self.address()?;
        View { source: self.source.clone(), dtype, layout }.checked()
    }

    #[inline]
    fn checked(self) -> Result<View> {
        if let Source::Memory { address, bytes, .. } = self.source
            && !self.layout.is_empty()
        {
            let shift = self.dtype.size().trailing_zeros();
            let capacity = bytes >> shift;
            ensure!(
                self.layout.span().is_some_and(|(low, high)| low >= 0 && (high as usize) < capacity),
                "an array of shape {:?}, strides {:?} and offset {} reaches outside its buffer of {capacity} elements",
                self.shape(),
                self.strides(),
                self.offset()
            );
            ensure!(address.trailing_zeros() >= shift, "address {address:#x} is not aligned for {}", self.dtype);
        }
        Ok(self)
    }

    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// What computes the elements, if they are not in memory.
    #[inline]
    pub fn generator(&self) -> Option<Generator> {
        match self.source {
            Source::Generated(generator) => Some(generator),
            Source::Memory { .. } => None,
        }
    }

    /// The device address of the element at index zero: the layout's offset is already added.
    #[inline]
    pub fn address(&self) -> Result<usize> {
        match self.source {
            Source::Memory { address, .. } => {
                Ok(address.wrapping_add_signed(self.offset().wrapping_mul(self.dtype.size() as isize)))
            }
            Source::Generated(_) => Err(Error::Unsupported("this operand must be stored, not generated".into())),
        }
    }

    /// Like [`View::address`], for a view that will be written: its elements must not repeat.
    #[inline]
    pub fn output_address(&self) -> Result<usize> {
        if self.is_broadcast() && !self.is_empty() {
            bail!("an output of shape {:?} and strides {:?} repeats elements", self.shape(), self.strides());
        }
        self.address()
    }

    #[inline]
    fn byte_range(&self) -> Option<Range<usize>> {
        let Source::Memory { address, .. } = self.source else { return None };
        if self.is_empty() {
            return None;
        }
        let (low, high) = self.span()?;
        Some(address + low as usize * self.dtype.size()..address + (high as usize + 1) * self.dtype.size())
    }

    /// Whether the two views may share an element. Interleaved views count as overlapping.
    #[inline]
    pub fn overlaps(&self, other: &View) -> bool {
        match (self.byte_range(), other.byte_range()) {
            (Some(mine), Some(theirs)) => mine.start < theirs.end && theirs.start < mine.end,
            _ => false,
        }
    }

    /// Whether each index names the same bytes in both views.
    #[inline]
    pub fn coincides(&self, other: &View) -> bool {
        matches!((&self.source, &other.source), (Source::Memory { .. }, Source::Memory { .. }))
            && self.address().ok() == other.address().ok()
            && self.dtype.size() == other.dtype.size()
            && self.steps_like(other)
    }
}

impl Deref for View {
    type Target = Layout;

    #[inline]
    fn deref(&self) -> &Layout {
        &self.layout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_must_lie_inside_its_buffer() {
        let buffer = [0f32; 6];
        let view = |shape: &[usize], strides: &[isize], offset| {
            let layout = Layout::new(shape, strides, offset).unwrap();
            // SAFETY: the views are never read or written.
            unsafe { View::borrowed(buffer.as_ptr() as usize, 24, DType::F32, layout) }
        };
        assert!(view(&[2, 3], &[3, 1], 0).is_ok());
        assert!(view(&[2, 3], &[-3, 1], 3).is_ok());
        assert!(view(&[2, 3], &[3, 1], 1).is_err());
        assert!(view(&[2, 3], &[-3, 1], 2).is_err());
        assert!(view(&[3], &[isize::MAX], 0).is_err());
        assert!(!view(&[3], &[1], 0).unwrap().overlaps(&view(&[3], &[1], 3).unwrap()));
        assert!(view(&[3], &[1], 0).unwrap().overlaps(&view(&[3], &[1], 2).unwrap()));
    }
}
