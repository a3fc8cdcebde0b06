//! The one source of variety, which a seed or a fuzzer can drive.

use fastrand::Rng;

/// Choices that follow a fuzzer's bytes while those last, and a seeded generator after.
pub struct Choices<'a> {
    bytes: &'a [u8],
    generator: Rng,
}

impl<'a> Choices<'a> {
    pub fn seeded(seed: u64) -> Choices<'a> {
        Choices { bytes: &[], generator: Rng::with_seed(seed) }
    }

    pub fn following(bytes: &'a [u8]) -> Choices<'a> {
        Choices { bytes, generator: Rng::with_seed(0) }
    }

    /// A number less than `bound`, which is from 1 to 65,536.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        match self.bytes.split_off(..if bound > 256 { 2 } else { 1 }) {
            Some(bytes) => bytes.iter().fold(0, |number, &byte| number << 8 | usize::from(byte)) % bound,
            None => self.generator.usize(..bound),
        }
    }

    /// True once in `times`.
    pub(crate) fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == times - 1
    }

    pub(crate) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// One of `items`, to change, if there are any.
    pub(crate) fn among<'b, T>(&mut self, items: &'b mut [T]) -> Option<&'b mut T> {
        items.get_mut(self.below(items.len().clamp(1, 1 << 16)))
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
    }
}
