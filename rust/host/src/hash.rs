//! The hash behind `INDArray.hashCode`. It gives nd4j-native's numbers, which programs may have stored.

const BLOCK: usize = 32;

/// As Java's `Arrays.hashCode`, in 64 bits.
fn polynomial(words: impl IntoIterator<Item = i64>) -> i64 {
    words.into_iter().fold(1, |hash: i64, word| hash.wrapping_mul(31).wrapping_add(word))
}

/// One level of an array's hash, from a word for each element.
pub enum Level {
    /// The array's hash.
    Last(i64),
    /// The hashes of its blocks, which are hashed in turn as an array of the same type.
    Blocks(Vec<i64>),
}

/// The positions of the only words, of `length`, that count: blocks that start as far apart as there are blocks.
///
/// Once one block would hold all their hashes, the first is the answer.
pub fn hashed_positions(length: usize) -> Vec<i64> {
    let count = length.div_ceil(BLOCK);
    let starts = (0..length).step_by(count.max(1)).take(if count <= BLOCK { 1 } else { count });
    starts.flat_map(|start| start..length.min(start + BLOCK)).map(|position| position as i64).collect()
}

/// Hashes `length` words, given those at the [`hashed_positions`].
pub fn hash_level(length: usize, words: &[i64]) -> Level {
    let count = length.div_ceil(BLOCK);
    if count <= BLOCK {
        return Level::Last(polynomial(words.iter().copied()));
    }
    // Only the last block that starts inside the array can be short. Those after it are empty.
    let mut hashes: Vec<i64> = words.chunks(BLOCK).map(|block| polynomial(block.iter().copied())).collect();
    hashes.resize(count, polynomial([]));
    Level::Blocks(hashes)
}

/// The word that stands for a string.
pub fn string_hash(string: &str) -> i64 {
    polynomial(string.bytes().map(i64::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_array_hashes_as_in_java() {
        assert!(matches!(hash_level(0, &[]), Level::Last(1)));
        assert!(matches!(hash_level(3, &[1, 2, 3]), Level::Last(30817)));
    }
}
