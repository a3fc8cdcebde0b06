//! Operands of any type, in the form that `kernels/include/array.cuh` reads.

use bytemuck::{Pod, Zeroable};
use nd4j_core::{Generator, Result, View};

/// A thread takes this many neighbours along the innermost loop.
pub(crate) const PACK: usize = 4;

/// The formats that follow the codes of the types.
const COUNTER: u16 = 100;
const UNIFORM: u16 = 101;
const RANDOM_BITS: u16 = 102;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Array {
    address: usize,
    format: u16,
    width: u16,
    packed: u32,
}

impl Array {
    /// A stored view that is read.
    #[inline]
    pub(crate) fn input(view: &View) -> Result<Array> {
        let (format, width) = (view.dtype().code() as u16, view.dtype().size() as u16);
        Ok(Array { address: view.address()?, format, width, packed: 0 })
    }

    #[inline]
    pub(crate) fn output(view: &View) -> Result<Array> {
        view.output_address()?;
        Array::input(view)
    }

    /// A program's input, which may be generated.
    #[inline]
    pub(crate) fn stored_or_generated(view: &View) -> Result<Array> {
        let format = match view.generator() {
            None => return Array::input(view),
            Some(Generator::Counter) => COUNTER,
            Some(Generator::Uniform(_)) => UNIFORM,
            Some(Generator::Bits(_)) => RANDOM_BITS,
        };
        Ok(Array { address: view.offset() as usize, format, width: 1, packed: 0 })
    }

    pub(crate) fn is_packed(&self) -> bool {
        self.packed != 0
    }

    /// Lets packs move as vectors, if they are dense and aligned in loops with these strides.
    #[inline]
    pub(crate) fn in_packs(self, inner: isize, mut outer: impl Iterator<Item = isize>) -> Array {
        let aligned = self.address.is_multiple_of((PACK * usize::from(self.width)).min(16));
        Array { packed: u32::from(inner == 1 && aligned && outer.all(|stride| stride % PACK as isize == 0)), ..self }
    }
}
