//! Loops in the form that `kernels/include/loops.cuh` reads.

use bytemuck::{Pod, Zeroable};
use nd4j_core::{Error, Loops, Result};

const MOST_LOOPS: usize = 32;

/// The widest load or store, in bytes.
const WIDEST_WORD: usize = 16;

/// A number, with what a kernel needs to divide by it with one multiplication.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Divisor {
    pub(crate) value: usize,
    pub(crate) multiplier: u32,
    pub(crate) shift: u32,
}

impl Divisor {
    /// Zero is allowed, for loops that never run.
    pub(crate) fn new(value: usize) -> Divisor {
        // The multiplier serves only dividends below 2³¹, for which all larger divisors act alike.
        let divisor = value.clamp(1, 1 << 31) as u64;
        let shift = divisor.next_power_of_two().ilog2();
        Divisor { value, multiplier: ((((1 << shift) - divisor) << 32) / divisor + 1) as u32, shift }
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Level<const OPERANDS: usize> {
    length: Divisor,
    strides: [isize; OPERANDS],
}

/// The kernels' `Loops<OPERANDS, LEVELS>`.
#[derive(Clone)]
#[repr(C)]
pub(crate) struct KernelLoops<const OPERANDS: usize, const LEVELS: usize = MOST_LOOPS> {
    pub(crate) count: usize,
    depth: usize,
    levels: [Level<OPERANDS>; LEVELS],
}

impl<const OPERANDS: usize, const LEVELS: usize> KernelLoops<OPERANDS, LEVELS> {
    /// The loops for the first `OPERANDS` operands.
    pub(crate) fn new(loops: &Loops) -> Result<Self> {
        Self::starting_at(loops, 0)
    }

    /// The loops for `OPERANDS` operands, from number `first` on.
    pub(crate) fn starting_at(loops: &Loops, first: usize) -> Result<Self> {
        let depth = loops.lengths().len();
        if depth > LEVELS {
            return Err(Error::Unsupported(format!("CUDA takes arrays of {LEVELS} axes at most, not {depth}")));
        }
        let mut levels = [Level { length: Divisor::default(), strides: [0; OPERANDS] }; LEVELS];
        for (number, (level, &length)) in levels.iter_mut().zip(loops.lengths()).enumerate() {
            level.length = Divisor::new(length);
            level.strides.copy_from_slice(&loops.strides(number)[first..][..OPERANDS]);
        }
        Ok(KernelLoops { count: loops.count(), depth, levels })
    }

    /// Joins neighbouring elements into words as wide as alignment allows, and returns a word's bytes.
    ///
    /// The first operands, at `addresses`, have elements of `size` bytes and now count in words. The others must not
    /// move in the innermost loop. `stride` is a further step that the first operands take, in elements.
    pub(crate) fn widen(&mut self, size: usize, addresses: &[usize], stride: isize) -> usize {
        let (inner, outer) = self.levels[..self.depth].split_at_mut(1);
        let (inner, moved) = (&mut inner[0], addresses.len());
        if !inner.strides.iter().enumerate().all(|(operand, &stride)| stride == isize::from(operand < moved)) {
            return size;
        }
        let steps = outer.iter().flat_map(|level| &level.strides[..moved]).fold(stride, |bits, stride| bits | stride);
        let bytes = (steps as usize | inner.length.value).wrapping_mul(size);
        let width = 1 << addresses.iter().fold(bytes | WIDEST_WORD, |bits, address| bits | address).trailing_zeros();
        let shift = (width / size).ilog2();
        inner.length = Divisor::new(inner.length.value >> shift);
        outer.iter_mut().flat_map(|level| &mut level.strides[..moved]).for_each(|stride| *stride >>= shift);
        self.count >>= shift;
        width
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplying_divides_every_narrow_dividend() {
        let most = (1u64 << 31) - 1;
        for value in (1..200).chain([641, 65_535, 65_537, most - 1, most, most + 1, most + 2, 1 << 40]) {
            let Divisor { multiplier, shift, .. } = Divisor::new(value as usize);
            let last = most / value * value;
            for dividend in [0, 1, value - 1, value, last.saturating_sub(1), last, most].map(|near| near.min(most)) {
                let high = ((dividend * u64::from(multiplier)) >> 32) as u32;
                assert_eq!(u64::from((high + dividend as u32) >> shift), dividend / value, "{dividend} / {value}");
            }
        }
    }
}
