//! Vectors whose length comes from the caller. `vec!` and `collect` end the process when memory runs out; these
//! honour the limits, have garbage collected, and then return [`Error::OutOfMemory`](crate::Error::OutOfMemory).

use bytemuck::Zeroable;

use crate::{Result, reclaim};

fn obtain<T>(length: usize, mut attempt: impl FnMut() -> Option<Vec<T>>) -> Result<Vec<T>> {
    let bytes = length.saturating_mul(size_of::<T>());
    reclaim::admit(bytes)?;
    attempt().map_or_else(|| reclaim::retry(bytes, || Ok(attempt())), Ok)
}

/// An empty vector with room for `capacity` values.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>> {
    obtain(capacity, || {
        let mut values = Vec::new();
        values.try_reserve_exact(capacity).ok().map(|()| values)
    })
}

/// `length` zeros.
pub fn zeroed<T: Zeroable>(length: usize) -> Result<Vec<T>> {
    obtain(length, || bytemuck::allocation::try_zeroed_vec(length).ok())
}

/// `length` copies of `value`.
pub fn filled<T: Clone>(value: T, length: usize) -> Result<Vec<T>> {
    let mut values = with_capacity(length)?;
    values.resize(length, value);
    Ok(values)
}

/// Appends a value, doubling the room if there is none.
pub fn push<T>(values: &mut Vec<T>, value: T) -> Result {
    if values.len() == values.capacity() {
        let mut larger = with_capacity(values.len().saturating_mul(2).max(4))?;
        larger.append(values);
        *values = larger;
    }
    values.push(value);
    Ok(())
}

/// All the values of an iterator.
pub fn collected<T>(values: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut values = values.into_iter();
    let (least, most) = values.size_hint();
    let mut all = with_capacity(least)?;
    if most == Some(least) {
        all.extend(values);
    } else {
        values.try_for_each(|value| push(&mut all, value))?;
    }
    Ok(all)
}

/// All the values of an iterator, or its first error.
pub fn try_collected<T>(values: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut values = values.into_iter();
    let mut all = with_capacity(values.size_hint().0)?;
    values.try_for_each(|value| push(&mut all, value?))?;
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    #[test]
    fn an_impossible_length_is_an_error() {
        for length in [1 << 58, usize::MAX] {
            assert!(matches!(filled(1u64, length), Err(Error::OutOfMemory { .. })));
            assert!(matches!(zeroed::<u64>(length), Err(Error::OutOfMemory { .. })));
            assert!(matches!(collected(0..length), Err(Error::OutOfMemory { .. })));
        }
    }

    #[test]
    fn values_of_unknown_count_keep_their_order() {
        let odd = collected((0..20).filter(|value| value % 2 == 1)).unwrap();
        assert_eq!(odd, [1, 3, 5, 7, 9, 11, 13, 15, 17, 19]);
        assert_eq!(try_collected([Ok(1), Ok(2)]).unwrap(), [1, 2]);
        assert!(matches!(try_collected([Ok(1), Err(Error::DivisionByZero)]), Err(Error::DivisionByZero)));
    }
}
