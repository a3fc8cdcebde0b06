//! The operands that a contraction multiplies, and their padding.

use nd4j_core::{DType, Result, View};

/// The coordinates of a factor that may leave it, as bit fields of one code. Elements outside read as zero.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    origin: u32,
    lengths: u32,
    guards: u32,
}

impl Bounds {
    /// Only the lowest field, in which the kernels count up to two places past the end of their loops.
    const NONE: Bounds = Bounds { origin: 4, lengths: 1, guards: 4 };

    /// Watches a coordinate that starts at `start`, ranges from `least` to `greatest`, and must lie in `0..length`.
    ///
    /// Returns what one unit of it adds to the code, or `None` if the code has no room for it.
    pub(super) fn watch(&mut self, start: isize, [least, greatest]: [isize; 2], length: usize) -> Option<isize> {
        let length = length as isize;
        if least >= 0 && greatest < length {
            return Some(0);
        }
        let unit = 2isize << self.guards.ilog2();
        let bias = ((greatest + 1).max(length - least) as usize).next_power_of_two() as isize;
        self.guards |= u32::try_from(bias.checked_mul(unit)?).ok()?;
        self.origin = self.origin.wrapping_add(((start + bias) * unit) as u32);
        self.lengths = self.lengths.wrapping_add((length * unit) as u32);
        Some(unit)
    }

    /// The guard of the field to which a coordinate's move adds `step`, or zero if it adds nothing.
    pub(super) fn guard_of(&self, step: isize) -> u32 {
        let above = (step != 0).then(|| self.guards & u32::MAX << step.unsigned_abs().ilog2());
        above.map_or(0, |guards| guards & guards.wrapping_neg())
    }
}

/// An operand that is multiplied.
#[derive(Clone, Copy)]
pub(super) struct Factor {
    pub(super) address: usize,
    /// The position at the first turn of all loops, which may be in the padding.
    pub(super) origin: isize,
    pub(super) bounds: Bounds,
}

impl Factor {
    pub(super) fn of(view: &View) -> Result<Factor> {
        Ok(Factor { address: view.address()?, origin: 0, bounds: Bounds::NONE })
    }

    pub(super) fn is_padded(&self) -> bool {
        self.bounds.guards != Bounds::NONE.guards
    }

    /// Moves the origin by some elements, which add `code`.
    pub(super) fn advance(&mut self, elements: isize, code: isize) {
        self.origin = self.origin.wrapping_add(elements);
        self.bounds.origin = self.bounds.origin.wrapping_add(code as u32);
    }

    /// The origin's address.
    pub(super) fn first_address(&self, dtype: DType) -> usize {
        self.address.wrapping_add_signed(self.origin.wrapping_mul(dtype.size() as isize))
    }

    pub(super) fn for_kernel(&self, along_steps: bool, vectors: bool) -> KernelFactor {
        KernelFactor {
            data: self.address,
            origin: Place { offset: self.origin, code: self.bounds.origin },
            lengths: self.bounds.lengths,
            guards: self.bounds.guards,
            along_steps: along_steps.into(),
            vectors: vectors.into(),
        }
    }
}

#[repr(C, align(16))]
pub(super) struct KernelFactor {
    data: usize,
    origin: Place,
    lengths: u32,
    guards: u32,
    pub(super) along_steps: u32,
    pub(super) vectors: u32,
}

#[repr(C, align(16))]
struct Place {
    offset: isize,
    code: u32,
}
