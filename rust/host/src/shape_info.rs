//! libnd4j's shape information: an array's layout and type as 64-bit words.
//!
//! The words are the rank, the shape, the strides, flags, the element-wise stride, and the order as a character.

use nd4j_core::{DType, Dims, Layout, Result, bail, ensure, invalid};

/// libnd4j's limit.
pub const MOST_AXES: usize = 32;

const SPARSE: i64 = 1 << 1;
const COMPRESSED: i64 = 1 << 2;
const EMPTY: i64 = 1 << 3;
const UNSIGNED: i64 = 1 << 23;

/// Each type's bit in the flags, and the type without and with the unsigned bit.
const TYPES: [(u32, DType, DType); 10] = [
    (11, DType::BF16, DType::BF16),
    (12, DType::F16, DType::F16),
    (13, DType::F32, DType::F32),
    (14, DType::F64, DType::F64),
    (15, DType::I8, DType::U8),
    (16, DType::I16, DType::U16),
    (17, DType::I32, DType::U32),
    (18, DType::I64, DType::U64),
    (19, DType::Bool, DType::Bool),
    (20, DType::Utf8, DType::Utf8),
];

/// What shape information says of an array.
#[derive(Debug)]
pub struct ShapeInfo {
    pub dtype: DType,
    pub layout: Layout,
    /// The number of elements from the array's first to its last in memory, or 0 if it is empty. Their bytes fit in an
    /// `isize`.
    pub extent: usize,
}

/// Reads and checks shape information. Words after its last are ignored.
pub fn decode(words: &[i64]) -> Result<ShapeInfo> {
    let Some((&rank, rest)) = words.split_first() else { bail!("the shape information is empty") };
    let rank = usize::try_from(rank).ok().filter(|&rank| rank <= MOST_AXES).ok_or_else(|| {
        invalid!("the shape information gives rank {rank}, but the rank must be from 0 to {MOST_AXES}")
    })?;
    let Some((axes, &[flags, _, order, ..])) = rest.split_at_checked(2 * rank) else {
        bail!("shape information of rank {rank} has {} words, but {} are there", 2 * rank + 4, words.len());
    };
    ensure!([b'c', b'f', b'a'].map(i64::from).contains(&order), "the order must be 'c' or 'f', but has code {order}");
    let dtype = element_type(flags)?;

    let (shape, strides) = axes.split_at(rank);
    ensure!(shape.iter().all(|&length| length >= 0), "shape {shape:?} has a negative length");
    let lengths: Dims = shape.iter().map(|&length| length as usize).collect();
    let steps: Vec<isize> = strides.iter().map(|&stride| stride as isize).collect();
    let layout = Layout::new(&lengths, &steps, 0)?;
    if flags & EMPTY != 0 || layout.is_empty() {
        return Ok(ShapeInfo { dtype, layout, extent: 0 });
    }
    match layout.span() {
        Some((0, last)) if last < isize::MAX / 8 => Ok(ShapeInfo { dtype, layout, extent: last as usize + 1 }),
        _ => bail!("strides {strides:?} of shape {shape:?} run backwards or too far"),
    }
}

fn element_type(flags: i64) -> Result<DType> {
    ensure!(flags & (SPARSE | COMPRESSED) == 0, "flags {flags:#x} are those of a sparse or compressed array");
    let mut named = TYPES.iter().filter(|(bit, ..)| flags >> bit & 1 == 1);
    match (named.next(), named.next()) {
        (Some(&(_, signed, unsigned)), None) => Ok(if flags & UNSIGNED == 0 { signed } else { unsigned }),
        _ => bail!("flags {flags:#x} must name exactly one data type"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: i64 = 8192;
    const C: i64 = b'c' as i64;

    #[test]
    fn the_extent_follows_the_strides() {
        let view = decode(&[2, 3, 4, 10, 2, FLOAT, 0, C]).unwrap();
        assert_eq!((view.dtype, view.layout.shape(), view.extent), (DType::F32, &[3, 4][..], 27));
        let scalar = decode(&[0, 131_072 | UNSIGNED, 1, C]).unwrap();
        assert_eq!((scalar.dtype, scalar.extent), (DType::U32, 1));
    }

    #[test]
    fn an_empty_array_spans_nothing() {
        assert_eq!(decode(&[0, FLOAT | EMPTY, 1, C]).unwrap().extent, 0);
        assert_eq!(decode(&[2, 0, 4, 4, 1, FLOAT, 1, C]).unwrap().extent, 0);
    }

    #[test]
    fn corrupt_words_are_refused() {
        let cases: [(&[i64], &str); 10] = [
            (&[], "empty"),
            (&[-1, FLOAT, 1, C], "rank -1"),
            (&[33, FLOAT, 1, C], "rank 33"),
            (&[1, 3, 1, FLOAT, 1], "5 are there"),
            (&[1, 3, 1, FLOAT, 1, 0], "order"),
            (&[1, 3, 1, 0, 1, C], "one data type"),
            (&[1, 3, 1, FLOAT | 16_384, 1, C], "one data type"),
            (&[1, -3, 1, FLOAT, 1, C], "negative"),
            (&[1, 3, -1, FLOAT, 1, C], "backwards"),
            (&[1, 3, i64::MAX, FLOAT, 1, C], "too far"),
        ];
        for (words, problem) in cases {
            let message = decode(words).unwrap_err().to_string();
            assert!(message.contains(problem), "{words:?}: {message}");
        }
    }
}
