//! The operands of device primitives.

use std::ops::Deref;
use std::sync::Arc;

use crate::{DType, Device, Error, Layout, RandomState, Result, bail, ensure, invalid};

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
    /// Another device's block with the same contents. Neither is written once it is filled.
    original: Option<Arc<Allocation>>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the block came from this device's `allocate` with this size, and no view of it is left.
        unsafe { self.device.free(self.address, self.bytes) }
    }
}

#[derive(Clone)]
enum Source {
    Memory { address: usize, bytes: usize, owner: Option<Arc<Allocation>> },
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
    /// Worked out once, since every op asks them of every operand.
    facts: Facts,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    len: usize,
    /// The addresses from the first byte of any element to just past the last; both zero if there are none.
    low: usize,
    high: usize,
    row_major: bool,
    broadcast: bool,
}

impl View {
    /// A view of memory that the caller owns.
    ///
    /// # Safety
    /// `bytes` bytes from `address` must stay valid for reads and writes on the device while this view, or any view
    /// made from it, is used.
    #[inline]
    pub unsafe fn borrowed(address: usize, bytes: usize, dtype: DType, layout: Layout) -> Result<View> {
        View::checked(Source::Memory { address, bytes, owner: None }, dtype, layout)
    }

    /// A view of new memory with unspecified contents. `layout` must be dense and start at zero.
    pub fn allocate(device: &'static dyn Device, dtype: DType, layout: Layout) -> Result<View> {
        let bytes = layout.len() * dtype.size();
        let address = device.allocate(bytes)?;
        let owner = Arc::new(Allocation { device, address, bytes, original: None });
        View::checked(Source::Memory { address, bytes, owner: Some(owner) }, dtype, layout)
    }

    /// A view of new memory, like one that [`View::allocate`] gave, which it remembers as its [`View::original`].
    ///
    /// The caller fills it with the same bytes, and from then on neither is written.
    pub fn allocate_copy(device: &'static dyn Device, original: &View) -> Result<View> {
        let Source::Memory { bytes, owner: Some(owner), .. } = &original.source else {
            bail!("only a view that owns its memory can be an original");
        };
        let (address, bytes) = (device.allocate(*bytes)?, *bytes);
        let owner = Arc::new(Allocation { device, address, bytes, original: Some(owner.clone()) });
        View::checked(Source::Memory { address, bytes, owner: Some(owner) }, original.dtype, original.layout.clone())
    }

    /// The same elements on the device that they were copied from, if the memory came from [`View::allocate_copy`].
    #[inline]
    pub fn original(&self) -> Option<(&'static dyn Device, View)> {
        let Source::Memory { owner, .. } = &self.source else { return None };
        let block = owner.as_ref()?.original.as_ref()?;
        let source = Source::Memory { address: block.address, bytes: block.bytes, owner: Some(block.clone()) };
        Some((block.device, View::checked(source, self.dtype, self.layout.clone()).ok()?))
    }

    /// A view with no memory. Only the inputs of `copy`, `map` and `reduce` may be generated.
    pub fn generated(generator: Generator, layout: Layout) -> View {
        let dtype = match generator {
            Generator::Counter => DType::I64,
            Generator::Uniform(_) => DType::F32,
            Generator::Bits(_) => DType::U32,
        };
        View { source: Source::Generated(generator), dtype, facts: Facts::of(&layout), layout }
    }

    /// The same memory under another layout.
    #[inline]
    pub fn with_layout(&self, layout: Layout) -> Result<View> {
        View::checked(self.source.clone(), self.dtype, layout)
    }

    /// The same bytes as elements of another type. `layout` counts in that type.
    pub fn reinterpret(&self, dtype: DType, layout: Layout) -> Result<View> {
        self.address()?;
        View::checked(self.source.clone(), dtype, layout)
    }

    #[inline(always)]
    fn checked(source: Source, dtype: DType, layout: Layout) -> Result<View> {
        let mut facts = Facts::of(&layout);
        if let Source::Memory { address, bytes, .. } = source
            && facts.len > 0
        {
            let shift = dtype.size().trailing_zeros();
            let capacity = bytes >> shift;
            let Some((low, high)) = layout.span().filter(|&(low, high)| low >= 0 && (high as usize) < capacity) else {
                return Err(overrun(&layout, capacity));
            };
            ensure!(address.trailing_zeros() >= shift, "address {address:#x} is not aligned for {dtype}");
            (facts.low, facts.high) = (address + ((low as usize) << shift), address + ((high as usize + 1) << shift));
        }
        Ok(View { source, dtype, layout, facts })
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.facts.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.facts.len == 0
    }

    /// Whether the elements are dense in C order.
    #[inline]
    pub fn is_row_major(&self) -> bool {
        self.facts.row_major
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
        if self.facts.broadcast && !self.is_empty() {
            bail!("an output of shape {:?} and strides {:?} repeats elements", self.shape(), self.strides());
        }
        self.address()
    }

    /// Whether the two views may share an element. Interleaved views count as overlapping.
    #[inline]
    pub fn overlaps(&self, other: &View) -> bool {
        self.facts.low < other.facts.high && other.facts.low < self.facts.high
    }

    /// Whether an element-wise pass that writes `output` could change an element of this view before reading it.
    #[inline]
    pub fn is_clobbered_by(&self, output: &View) -> bool {
        self.overlaps(output) && !self.coincides(output)
    }

    /// Whether each index names the same bytes in both views.
    #[inline]
    pub fn coincides(&self, other: &View) -> bool {
        let stored = self.facts.high != 0;
        stored && (self.facts.low, self.facts.high) == (other.facts.low, other.facts.high) && self.steps_like(other)
    }
}

impl Facts {
    #[inline(always)]
    fn of(layout: &Layout) -> Facts {
        let row_major = layout.is_row_major();
        Facts { len: layout.len(), row_major, broadcast: !row_major && layout.is_broadcast(), ..Facts::default() }
    }
}

#[cold]
fn overrun(layout: &Layout, capacity: usize) -> Error {
    let (shape, strides, offset) = (layout.shape(), layout.strides(), layout.offset());
    invalid!(
        "an array of shape {shape:?}, strides {strides:?} and offset {offset} reaches outside its buffer of {capacity} elements"
    )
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
