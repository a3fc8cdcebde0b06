//! What tells one row of the op table from another.

use std::fmt::Write;

use nd4j_core::View;
use nd4j_core::watch::{Kernel, Transfer};

/// A `concat` may have thousands of inputs.
const MOST_LISTED: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Signature {
    pub name: &'static str,
    pub gpu: Option<usize>,
    /// Types and shapes, such as `FLOAT[2,3] FLOAT[3] -> FLOAT[2,3]`.
    pub operands: String,
}

impl Signature {
    pub(crate) fn of_kernel(kernel: &Kernel) -> Signature {
        let mut operands = String::with_capacity(64);
        describe(kernel.inputs, &mut operands);
        operands.push_str("-> ");
        describe(kernel.outputs, &mut operands);
        operands.pop();
        Signature { name: kernel.name, gpu: kernel.device.gpu(), operands }
    }

    pub(crate) fn of_transfer(transfer: &Transfer) -> Signature {
        let name = if transfer.to.gpu.is_some() { "upload" } else { "download" };
        Signature { name, gpu: transfer.device.gpu(), operands: format!("{} bytes", transfer.bytes) }
    }

    /// The device, as `nd4j.rust.device` names it.
    pub(crate) fn device(&self) -> String {
        self.gpu.map_or("cpu".into(), |gpu| format!("cuda:{gpu}"))
    }
}

/// Appends each array and a space. Writing to a string cannot fail.
fn describe(arrays: &[&View], text: &mut String) {
    for array in arrays.iter().take(MOST_LISTED) {
        _ = write!(text, "{}[", array.dtype());
        for (axis, length) in array.shape().iter().enumerate() {
            _ = write!(text, "{}{length}", if axis == 0 { "" } else { "," });
        }
        text.push_str("] ");
    }
    if arrays.len() > MOST_LISTED {
        _ = write!(text, "and {} more ", arrays.len() - MOST_LISTED);
    }
}
