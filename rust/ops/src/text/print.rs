//! Printing arrays to the process's standard output. Each op's result is the INT 0.

use std::io::Write;

use nd4j_core::reclaim;

use super::strings::{read_string, read_strings};
use crate::prelude::*;

/// About what an element takes as a string of its own, and then in the lines that hold it.
const BYTES_PER_ELEMENT: usize = 128;

pub(super) const OPS: &[Op] = &[
    op("print_variable", "x, message? -> status", print_variable),
    op("print_affinity", "x -> status", print_affinity),
];

fn plan_printed(call: &Call, line: impl FnOnce() -> Result<String>) -> Result<Planned> {
    // A call in place has `x` for its output, which must stay as it is.
    let in_place = call.outputs.first().filter(|output| output.coincides(&call.inputs[0]));
    call.plan_direct(in_place.map_or(Spec::new(DType::I32, &[]), Spec::like), |status| {
        writeln!(std::io::stdout(), "{}", line()?).map_err(|cause| invalid!("cannot print: {cause}"))?;
        if in_place.is_some() { Ok(()) } else { status.fill(0) }
    })
}

/// Prints `message` and the elements of `x`.
fn print_variable(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_printed(call, || {
        let message = if call.inputs.len() > 1 { read_string(call, 1, "message")? + ": " } else { String::new() };
        Ok(message + &nested(&elements(call, x)?, x.shape()))
    })
}

/// Prints the device that holds `x`.
fn print_affinity(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    plan_printed(call, || Ok(format!("{x:?} is on {}", x.device().describe())))
}

fn elements(call: &Call, x: &Tensor) -> Result<Vec<String>> {
    fn each<T: ToString>(values: Vec<T>) -> Vec<String> {
        values.iter().map(T::to_string).collect()
    }
    reclaim::admit(x.len().saturating_mul(BYTES_PER_ELEMENT))?;
    match x.dtype().widened() {
        DType::Utf8 => Ok(read_strings(call, x, "x")?.iter().map(|string| format!("{string:?}")).collect()),
        DType::Bool => Ok(each(x.to_vec::<u8>()?.iter().map(|&value| value != 0).collect())),
        DType::F32 => x.to_vec::<f32>().map(each),
        DType::F64 => x.to_vec::<f64>().map(each),
        DType::U64 => x.to_vec::<u64>().map(each),
        _ => x.to_vec::<i64>().map(each),
    }
}

/// The elements in a pair of brackets for each axis.
fn nested(elements: &[String], shape: &[usize]) -> String {
    match shape.split_first() {
        _ if elements.is_empty() => "[]".into(),
        None => elements[0].clone(),
        Some((length, rest)) => {
            let rows: Vec<String> = elements.chunks(elements.len() / length).map(|row| nested(row, rest)).collect();
            format!("[{}]", rows.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_axis_has_its_brackets() {
        let elements = ["1", "2", "3", "4", "5", "6"].map(String::from);
        assert_eq!(nested(&elements, &[2, 1, 3]), "[[[1, 2, 3]], [[4, 5, 6]]]");
        assert_eq!(nested(&elements[..1], &[]), "1");
        assert_eq!(nested(&[], &[0, 3]), "[]");
    }
}
