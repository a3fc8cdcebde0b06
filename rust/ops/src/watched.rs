//! Running an op in view of a profiler.

use nd4j_core::watch::{Kernel, Pattern};
use nd4j_core::{Result, View};
use nd4j_tensor::Tensor;

use crate::call::Call;
use crate::numbered::is_numbered_reduction;
use crate::registry::Op;

/// Runs `op` as a [`Kernel`]. It is out of line, so that an unwatched call does not pay for its stack frame.
#[cold]
#[inline(never)]
pub(crate) fn execute(op: &Op, call: &Call) -> Result {
    let inputs: Vec<&View> = call.inputs.iter().map(Tensor::view).collect();
    let outputs: Vec<&View> = call.outputs.iter().map(Tensor::view).collect();
    let Call { ints, reals, bools, dtypes, .. } = *call;
    let arrays = Kernel::new(op.name, call.device, &inputs, &outputs);
    Kernel { pattern: pattern(op), ints, reals, bools, dtypes, ..arrays }.run(|| op.execute_unwatched(call))
}

fn pattern(op: &Op) -> Pattern {
    match op.name {
        "rust.copy" => Pattern::Copy,
        "cumsum" | "cumprod" => Pattern::Scan,
        "argmax" | "argmin" | "argamax" | "argamin" => Pattern::Reduction,
        name if name.starts_with("reduce_") && !name.ends_with("_bp") => Pattern::Reduction,
        _ if is_numbered_reduction(op) => Pattern::Reduction,
        _ => Pattern::General,
    }
}
