//! Reading and splitting strings.

use nd4j_core::host;

use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("compat_string_split", "strings, delimiter -> coordinates, pieces", compat_string_split),
    op("split_string", "strings, delimiter -> pieces", split_string),
];

/// The elements of a UTF8 array, in row-major order. `name` is for the message.
pub(crate) fn read_strings(call: &Call, strings: &Tensor, name: &str) -> Result<Vec<String>> {
    ensure!(strings.dtype() == DType::Utf8, "{name} must have type UTF8, but is {}", strings.dtype());
    let table = call.context.strings.borrow();
    let string = |&entry: &i64| table.get(entry as usize).cloned().ok_or_else(|| invalid!("{name} is not initialised"));
    host::try_collected(strings.bitcast(DType::I64)?.to_vec()?.iter().map(string))
}

/// The first element of the UTF8 input at `position`.
pub(crate) fn read_string(call: &Call, position: usize, name: &str) -> Result<String> {
    let first = read_strings(call, call.input(position, name)?, name)?.into_iter().next();
    first.ok_or_else(|| invalid!("{name} must hold a string, but is empty"))
}

fn write_strings(call: &Call, strings: Vec<String>, output: &Tensor) -> Result {
    let mut table = call.context.strings.borrow_mut();
    let entries: Vec<i64> = (table.len() as i64..).take(strings.len()).collect();
    table.extend(strings);
    output.bitcast(DType::I64)?.write(&entries)
}

/// The pieces of each string, empty ones too. An empty delimiter parts all characters.
fn pieces(call: &Call) -> Result<Vec<Vec<String>>> {
    let delimiter = read_string(call, 1, "delimiter")?;
    let split = |string: &String| match delimiter.is_empty() {
        true => string.chars().map(String::from).collect(),
        false => string.split(&delimiter).map(String::from).collect(),
    };
    Ok(read_strings(call, call.input(0, "strings")?, "strings")?.iter().map(split).collect())
}

/// The pieces between the delimiters of all `strings`, in one vector.
fn split_string(call: &Call) -> Result<Planned> {
    let pieces = pieces(call)?.concat();
    call.plan(Spec::new(DType::Utf8, &[pieces.len()]), |output| write_strings(call, pieces, output))
}

/// `split_string`, and before it a LONG vector that holds for each piece its string's indices and its own number.
fn compat_string_split(call: &Call) -> Result<Planned> {
    let pieces = pieces(call)?;
    let shape = call.inputs[0].shape();
    let count: usize = pieces.iter().map(Vec::len).sum();
    let specs = [Spec::new(DType::I64, &[count * (shape.len() + 1)]), Spec::new(DType::Utf8, &[count])];
    call.plan_many(&specs, |outputs| {
        let mut coordinates = host::with_capacity(outputs[0].len())?;
        for (position, own) in pieces.iter().enumerate() {
            let index = |axis: usize| (position / shape[axis + 1..].iter().product::<usize>() % shape[axis]) as i64;
            for number in 0..own.len() as i64 {
                coordinates.extend((0..shape.len()).map(index).chain([number]));
            }
        }
        outputs[0].write(&coordinates)?;
        write_strings(call, pieces.concat(), &outputs[1])
    })
}
