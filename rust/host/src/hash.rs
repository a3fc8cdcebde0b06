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

/// Hashes blocks of words, which start as far apart as there are blocks.
///
/// Once one block would hold all their hashes, the first is the answer.
pub fn hash_level(words: &[i64]) -> Level {
    let count = words.len().div_ceil(BLOCK);
    let block = |number: usize| polynomial(words.iter().skip(number.saturating_mul(count)).take(BLOCK).copied());
    if count <= BLOCK { Level::Last(block(0)) } else { Level::Blocks((0..count).map(block).collect()) }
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
        assert!(matches!(hash_level(&[]), Level::Last(1)));
        assert!(matches!(hash_level(&[1, 2, 3]), Level::Last(30817)));
    }
}
