//! The hash behind `INDArray.hashCode`. It gives nd4j-native's numbers, which programs may have stored.

const BLOCK: usize = 32;

/// As Java's `Arrays.hashCode`, in 64 bits.
fn polynomial(words: impl IntoIterator<Item = i64>) -> i64 {
    words.into_iter().fold(1, |hash: i64, word| hash.wrapping_mul(31).wrapping_add(word))
}

/// The hash of an array's elements, each widened to a word.
///
/// Blocks of words are hashed, then blocks of those hashes, until one block would hold them all; the first of them is
/// the answer. The blocks of a level start as far apart as there are blocks.
pub fn array_hash(words: &[i64]) -> i64 {
    let count = words.len().div_ceil(BLOCK);
    let block = |number: usize| polynomial(words.iter().skip(number.saturating_mul(count)).take(BLOCK).copied());
    if count <= BLOCK { block(0) } else { array_hash(&(0..count).map(block).collect::<Vec<_>>()) }
}

/// The word that stands for a string in [`array_hash`].
pub fn string_hash(string: &str) -> i64 {
    polynomial(string.bytes().map(i64::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_array_hashes_as_in_java() {
        assert_eq!(array_hash(&[]), 1);
        assert_eq!(array_hash(&[1, 2, 3]), 30817);
    }
}
