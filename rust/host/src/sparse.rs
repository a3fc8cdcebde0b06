//! The structure of sparse matrices in compressed rows.

use std::collections::HashMap;
use std::ops::Range;

use nd4j_core::{Result, ensure, host, reclaim};

/// The entries of each row, from where each starts and where the last ends, among `entries` entries.
pub fn row_ranges(starts: &[i64], entries: usize) -> Result<Vec<Range<usize>>> {
    let range = |pair: &[i64]| {
        let (start, end) = (pair[0], pair[1]);
        ensure!(0 <= start && start <= end && end <= entries as i64, "a row spans {start}..{end} of {entries} entries");
        Ok(start as usize..end as usize)
    };
    host::try_collected(starts.windows(2).map(range))
}

/// An entry of the sum of a matrix and its transpose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SymmetricEntry {
    pub column: usize,
    /// The original entry that makes it.
    pub source: usize,
    /// The original entry across the diagonal from `source`, if there is one.
    pub mirror: Option<usize>,
}

/// The rows of the sum of a square matrix and its transpose. Each has its entries in the order in which they are met.
pub fn symmetrise(rows: &[Range<usize>], columns: &[i64]) -> Result<Vec<Vec<SymmetricEntry>>> {
    let count: usize = rows.iter().map(Range::len).sum();
    // The table and the rows of the sum each hold an entry about twice.
    reclaim::admit(count.saturating_mul(4 * size_of::<SymmetricEntry>()))?;
    let mut places = host::with_capacity(count)?;
    for (row, entries) in rows.iter().enumerate() {
        for entry in entries.clone() {
            let column = columns[entry];
            ensure!((0..rows.len() as i64).contains(&column), "column {column} is outside {} rows", rows.len());
            places.push(((row, column as usize), entry));
        }
    }
    let entry_at: HashMap<(usize, usize), usize> = places.iter().copied().collect();
    let mut sum = host::filled(Vec::new(), rows.len())?;
    for ((row, column), source) in places {
        let mirror = entry_at.get(&(column, row)).copied();
        if mirror.is_none() || row <= column {
            sum[row].push(SymmetricEntry { column, source, mirror });
            if row != column {
                sum[column].push(SymmetricEntry { column: row, source, mirror });
            }
        }
    }
    Ok(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_entry_appears_on_both_sides_once() {
        let rows = row_ranges(&[0, 2, 3, 4], 4).unwrap();
        let entry = |column, source, mirror| SymmetricEntry { column, source, mirror };
        let expected = [
            vec![entry(1, 0, Some(2)), entry(2, 1, None)],
            vec![entry(0, 0, Some(2))],
            vec![entry(0, 1, None), entry(2, 3, Some(3))],
        ];
        assert_eq!(symmetrise(&rows, &[1, 2, 0, 2]).unwrap(), expected);
        assert!(symmetrise(&rows, &[1, 3, 0, 2]).is_err());
        assert!(row_ranges(&[0, 5], 4).is_err());
    }
}
