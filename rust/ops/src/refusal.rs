//! The message of a refused call. Many checks lie below the op, and know only shapes and numbers, so each message also
//! lists the call's arguments under the names that the op's signature gives them.

use nd4j_core::Error;
use nd4j_tensor::Tensor;

use crate::call::Call;
use crate::registry::Op;
use crate::signature::Signature;

/// Of each kind of argument, no more are listed.
const MOST_LISTED: usize = 24;

/// Integer arrays up to this length, which are mostly shapes, axes and indices, are shown with their elements.
const MOST_SHOWN_ELEMENTS: usize = 8;

/// `cause`, with the op's name and, if the caller is to blame, the arguments.
#[cold]
pub(crate) fn refusal(op: &Op, call: &Call, cause: Error) -> Error {
    let cause = match cause {
        Error::Invalid(_) | Error::IndexOutOfRange { .. } | Error::DivisionByZero => {
            Error::Invalid(format!("{cause} (called with {})", arguments(op, call)))
        }
        other => other,
    };
    Error::InOp { op: op.name, cause: Box::new(cause) }
}

fn arguments(op: &Op, call: &Call) -> String {
    let signature = Signature::of(op);
    let lists = [
        list("inputs", signature.inputs(), call.inputs, input),
        list("integers", signature.labelled("i:"), call.ints, i64::to_string),
        list("reals", signature.labelled("t:"), call.reals, |real| format!("{real:?}")),
        list("booleans", signature.labelled("b:"), call.bools, bool::to_string),
        list("types", signature.labelled("d:"), call.dtypes, ToString::to_string),
        list("outputs", signature.outputs(), call.outputs, |output| format!("{output:?}")),
    ];
    let lists: Vec<String> = lists.into_iter().flatten().collect();
    if lists.is_empty() { "no arguments".into() } else { lists.join("; ") }
}

fn input(array: &Tensor) -> String {
    let shown = array.dtype().is_integer() && (1..=MOST_SHOWN_ELEMENTS).contains(&array.len());
    match shown.then(|| array.to_vec::<i64>()) {
        Some(Ok(elements)) => format!("{array:?} holding {elements:?}"),
        _ => format!("{array:?}"),
    }
}

fn list<T>(kind: &str, names: Vec<&str>, values: &[T], show: impl Fn(&T) -> String) -> Option<String> {
    let names = certain_names(&names, values.len());
    let mut items: Vec<String> = values.iter().take(MOST_LISTED).map(show).collect();
    for (item, name) in items.iter_mut().zip(names) {
        *item = format!("{} = {item}", name.trim_end_matches('?'));
    }
    if values.len() > MOST_LISTED {
        items.push(format!("and {} more", values.len() - MOST_LISTED));
    }
    (!values.is_empty()).then(|| format!("{kind} {}", items.join(", ")))
}

/// The first names, as far as their positions do not depend on which of the optional arguments were given.
fn certain_names<'a>(names: &'a [&'a str], given: usize) -> &'a [&'a str] {
    let fixed = names.iter().take_while(|name| !name.ends_with("...")).count();
    let required = names[..fixed].iter().take_while(|name| !name.ends_with('?')).count();
    if fixed == names.len() && given == fixed { names } else { &names[..required] }
}

#[cfg(test)]
mod tests {
    use nd4j_core::DType;

    use super::*;
    use crate::{Context, named};

    #[test]
    fn a_message_lists_the_arguments() {
        let (device, context) = (nd4j_cpu::device(), Context::default());
        let x = Tensor::full(device, DType::F32, &[4, 3], 1.0).unwrap();
        let inputs = [x, Tensor::from_slice(device, &[2], &[1, 7]).unwrap()];
        let call = Call { inputs: &inputs, ints: &[0], ..Call::new(device, &context) };
        assert_eq!(
            named("gather").unwrap().execute(&call).unwrap_err().to_string(),
            "gather: index 7 is out of range for an axis of length 4 \
             (called with inputs x = FLOAT[4, 3], INT[2] holding [1, 7]; integers 0)"
        );
    }

    #[test]
    fn a_name_is_used_only_where_it_is_certain() {
        let names = ["input", "weights", "bias?", "dOutput"];
        assert_eq!(certain_names(&names, 4), names);
        assert_eq!(certain_names(&names, 3), ["input", "weights"]);
        assert_eq!(certain_names(&["exclusive", "axes..."], 2), ["exclusive"]);
    }
}
