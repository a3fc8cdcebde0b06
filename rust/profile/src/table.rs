//! Time and bytes for each op and shape.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::signature::Signature;

/// Past this, an op's new shapes share one row. The ops themselves are a fixed set.
const MOST_ROWS: usize = 10_000;

#[derive(Default)]
pub(crate) struct Table {
    rows: HashMap<Arc<Signature>, Row>,
}

struct Row {
    signature: Arc<Signature>,
    calls: u64,
    time: Duration,
    bytes: u64,
}

impl Table {
    /// Counts a call, and returns its row's signature for the timeline to share.
    pub(crate) fn add(&mut self, signature: &Signature, time: Duration, bytes: usize) -> Arc<Signature> {
        let row = match self.rows.get_mut(signature) {
            Some(row) => row,
            None => self.row_for_new(signature),
        };
        row.calls += 1;
        row.time += time;
        row.bytes = row.bytes.saturating_add(bytes as u64).min(i64::MAX as u64);
        row.signature.clone()
    }

    fn row_for_new(&mut self, signature: &Signature) -> &mut Row {
        let operands = if self.rows.len() < MOST_ROWS { &signature.operands } else { "(other shapes)" };
        let signature = Arc::new(Signature { operands: operands.into(), ..*signature });
        self.rows.entry(signature.clone()).or_insert(Row { signature, calls: 0, time: Duration::ZERO, bytes: 0 })
    }

    /// An array with an object for each row, in no order.
    pub(crate) fn to_json(&self) -> Value {
        let to_json = |row: &Row| {
            json!({
                "op": row.signature.name,
                "device": row.signature.device(),
                "operands": row.signature.operands,
                "calls": row.calls,
                "nanos": row.time.as_nanos() as u64,
                "bytes": row.bytes,
            })
        };
        self.rows.values().map(to_json).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_past_the_limit_share_a_row_and_no_call_is_lost() {
        let mut table = Table::default();
        for length in (0..MOST_ROWS + 500).chain([7]) {
            let signature = Signature { name: "add", gpu: None, operands: format!("FLOAT[{length}]") };
            table.add(&signature, Duration::from_nanos(3), 10);
        }
        let rows = table.to_json();
        let rows = rows.as_array().unwrap();
        let totals = |operands: &str| {
            let row = rows.iter().find(|row| row["operands"] == operands).unwrap();
            ["calls", "nanos", "bytes"].map(|column| row[column].as_u64().unwrap())
        };
        assert_eq!(rows.len(), MOST_ROWS + 1);
        assert_eq!(totals("(other shapes)"), [500, 1500, 5000]);
        assert_eq!(totals("FLOAT[7]"), [2, 6, 20]);
    }
}
