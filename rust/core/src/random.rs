//! ND4J's counter-based random generator. The constants are those that give nd4j-native's numbers for a seed.

/// The generator's two state words. A draw depends only on them and on an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RandomState {
    pub root: u64,
    pub node: u64,
}

impl RandomState {
    /// The 32 random bits at `index`.
    #[inline(always)]
    pub fn bits(self, index: u64) -> u32 {
        // Only the low halves reach the result, so 32-bit lanes suffice.
        let (root, node) = (self.root as u32, self.node as u32);
        let counter = (index as u32).wrapping_add(2);
        let first = root | counter.wrapping_mul(node.wrapping_add(24_243_287));
        let second = node ^ counter.wrapping_mul(first.wrapping_add(723_829));
        (first ^ second).wrapping_mul(0x9E37_79BB).rotate_left(5).wrapping_mul(5)
    }

    /// The draw at `index`: a multiple of 2⁻²³ in [0, 1).
    #[inline(always)]
    pub fn uniform(self, index: u64) -> f32 {
        f32::from_bits(1f32.to_bits() | (self.bits(index) >> 9)) - 1.0
    }

    /// The draw at `index` as an INT that is not negative.
    pub fn int(self, index: u64) -> i32 {
        fold(self.bits(index).into(), i32::MAX as u64) as i32
    }

    /// The draw at `index` as a LONG that is not negative.
    pub fn long(self, index: u64) -> i64 {
        let (high, low) = (self.bits(index), self.bits(index.rotate_left(32)));
        fold(u64::from(high) << 32 | u64::from(low), i64::MAX as u64) as i64
    }

    /// The state that follows an op that drew `draws` numbers.
    #[must_use]
    pub fn advanced(self, draws: u64) -> RandomState {
        let low = self.node as u32;
        let mixed = (self.node >> 32) as u32 ^ low;
        let next = u64::from(mixed.rotate_left(13)) << 32 | u64::from(low.rotate_left(26) ^ mixed ^ (mixed << 9));
        RandomState { root: self.root, node: next ^ draws ^ 0xDEAD_BEEF }
    }
}

/// Folds bits into `0..=most` as nd4j-native does. They are at most `2 most + 1`.
#[inline]
fn fold(bits: u64, most: u64) -> u64 {
    // The remainder of the greater ones, without a branch that would be mispredicted every other time.
    bits - most * (u64::from(bits > most) + u64::from(bits >= 2 * most))
}
