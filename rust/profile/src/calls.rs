//! The latest calls with all their arguments: NativeOps' op traces.

use std::collections::VecDeque;

use nd4j_core::watch::Kernel;
use nd4j_core::{DType, Layout, View};
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::listeners;

const MOST_CALLS: usize = 10_000;

static KEPT: Mutex<Kept> = Mutex::new(Kept { calls: VecDeque::new(), ever: 0 });

struct Kept {
    calls: VecDeque<Call>,
    ever: u64,
}

struct Call {
    /// From 1, and never used again.
    number: u64,
    name: &'static str,
    inputs: Vec<(DType, Layout)>,
    outputs: Vec<(DType, Layout)>,
    ints: Vec<i64>,
    reals: Vec<f64>,
    bools: Vec<bool>,
    dtypes: Vec<DType>,
}

/// Starts or stops keeping calls. Those already kept stay.
pub fn keep(enabled: bool) {
    listeners::change(|listeners| listeners.keeps_calls = enabled);
}

/// Forgets the calls that are kept.
pub fn purge() {
    KEPT.lock().calls = VecDeque::new();
}

/// The calls as a JSON array, the oldest first. Types are ND4J's codes. Reals are bit patterns, as JSON has no NaN.
pub fn to_json() -> String {
    let texts: Vec<String> = KEPT.lock().calls.iter().map(|call| call.to_json().to_string()).collect();
    format!("[{}]", texts.join(","))
}

pub(crate) fn add(kernel: &Kernel) {
    let forms = |views: &[&View]| views.iter().map(|view| (view.dtype(), view.layout().clone())).collect();
    let mut kept = KEPT.lock();
    if kept.calls.len() == MOST_CALLS {
        kept.calls.pop_front();
    }
    kept.ever += 1;
    let number = kept.ever;
    kept.calls.push_back(Call {
        number,
        name: kernel.name,
        inputs: forms(kernel.inputs),
        outputs: forms(kernel.outputs),
        ints: kernel.ints.to_vec(),
        reals: kernel.reals.to_vec(),
        bools: kernel.bools.to_vec(),
        dtypes: kernel.dtypes.to_vec(),
    });
}

impl Call {
    fn to_json(&self) -> Value {
        let form = |(dtype, layout): &(DType, Layout)| json!({"type": dtype.code(), "shape": layout.shape(), "strides": layout.strides()});
        json!({
            "number": self.number,
            "op": self.name,
            "inputs": self.inputs.iter().map(form).collect::<Value>(),
            "outputs": self.outputs.iter().map(form).collect::<Value>(),
            "ints": self.ints,
            "reals": self.reals.iter().map(|real| real.to_bits() as i64).collect::<Value>(),
            "bools": self.bools,
            "types": self.dtypes.iter().map(|dtype| dtype.code()).collect::<Value>(),
        })
    }
}
