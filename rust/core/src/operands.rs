//! What every device does with a primitive's operands before it computes: checks them, and plans loops over them.

use smallvec::SmallVec;

use crate::expr::{Compute, Program, Recorder};
use crate::{DType, Device, Dims, Layout, Loops, Reduction, Result, View, ensure};

/// The address of element `first` of a row-major view that must have `bytes` from there, or `None` if that is none.
#[inline]
pub fn transfer_address(view: &View, first: usize, bytes: usize) -> Result<Option<usize>> {
    let size = view.dtype().size();
    let fits = view.len().checked_sub(first).is_some_and(|rest| bytes <= rest * size) && view.is_row_major();
    ensure!(fits, "{bytes} bytes do not lie row-major from element {first} of an array of shape {:?}", view.shape());
    Ok(Some(view.address()?.wrapping_add(first * size)).filter(|_| bytes > 0))
}

/// Does a copy that changes the type, or whose source is generated, as a `map`.
#[inline]
pub fn cast(device: &impl Device, from: &View, to: &View) -> Result {
    let (old, new) = (from.dtype(), to.dtype());
    ensure!(old != DType::Utf8 && new != DType::Utf8, "{old} cannot be cast to {new}");
    let recorder = Recorder::new(Compute::covering([old, new]));
    device.map(&recorder.finish(&[recorder.input(0)]), &[from], &[to])
}

/// Fails unless the outputs have one shape, and there is one for each result.
#[inline]
pub fn check_outputs(program: &Program, outputs: &[&View]) -> Result {
    let results = program.results().len();
    ensure!(results > 0 && results == outputs.len(), "{results} results cannot fill {} outputs", outputs.len());
    for output in &outputs[1..] {
        let (first, shape) = (outputs[0].shape(), output.shape());
        ensure!(shape == first, "the outputs must have one shape, not {first:?} and {shape:?}");
    }
    Ok(())
}

/// The loops over a reduction's kept axes, and over its reduced ones. Their operands are the inputs, then the outputs.
#[inline]
pub fn reduction_loops(how: Reduction, shape: &[usize], inputs: &[&View], outputs: &[&View]) -> Result<(Loops, Loops)> {
    let layouts: SmallVec<[&Layout; 8]> = inputs.iter().chain(outputs).map(|view| view.layout()).collect();
    let (mut kept, mut reduced) = (Dims::new(), Dims::new());
    let mut output_lengths = outputs[0].shape().iter().rev();
    for axis in (0..shape.len()).rev() {
        if output_lengths.next().is_some_and(|&length| length != 1) { kept.push(axis) } else { reduced.push(axis) }
    }
    let positions = matches!(how, Reduction::ArgMin | Reduction::ArgMax);
    Loops::sort_axes(shape, &layouts, &mut kept);
    if !positions {
        Loops::sort_axes(shape, &layouts, &mut reduced);
    }
    let (kept, reduced) = (Loops::over(shape, &layouts, &kept)?, Loops::over(shape, &layouts, &reduced)?);
    let found = !positions || reduced.count() > 0 || outputs[0].is_empty();
    ensure!(found, "an array of shape {shape:?} has no elements to find an extreme among");
    Ok((kept, reduced))
}

/// Checks the types and ranks of a gather or a scatter, and returns the layout of `indexed` at position 0 of `axis`.
///
/// `plain` is the operand that is walked in order: a gather's output, or a scatter's updates.
pub fn first_slice(plain: &View, indices: &View, indexed: &View, axis: usize) -> Result<Layout> {
    ensure!(indices.dtype() == DType::I64, "indices must be LONG, not {}", indices.dtype());
    check_same_type(plain, indexed)?;
    ensure!(
        plain.rank() == indexed.rank() && indices.rank() == indexed.rank(),
        "indices of shape {:?} cannot link the shapes {:?} and {:?}",
        indices.shape(),
        indexed.shape(),
        plain.shape()
    );
    indexed.length_of(axis)?;
    let mut shape = Dims::from_slice(indexed.shape());
    shape[axis] = 1;
    Layout::new(&shape, indexed.strides(), 0)
}

/// Fails unless a scatter's updates have the target's shape but for `axis`. They are known to have its rank.
pub fn check_updates(updates: &View, axis: usize, target: &View) -> Result {
    let (given, wanted) = (updates.shape(), target.shape());
    let fit = (0..wanted.len()).all(|other| other == axis || given[other] == wanted[other]);
    ensure!(fit, "updates of shape {given:?} do not fit shape {wanted:?}");
    Ok(())
}

/// Fails unless the views have one type.
pub fn check_same_type(first: &View, second: &View) -> Result {
    ensure!(first.dtype() == second.dtype(), "the types {} and {} differ", first.dtype(), second.dtype());
    Ok(())
}

/// A layout with each repeating axis cut down to one element.
pub fn without_repeats(layout: &Layout) -> Result<Layout> {
    let axes = layout.shape().iter().zip(layout.strides());
    let shape: Dims = axes.map(|(&length, &stride)| if stride == 0 { length.min(1) } else { length }).collect();
    Layout::new(&shape, layout.strides(), layout.offset())
}

/// Loops over all axes but `axis` of views that must have one shape, in the first one's memory order.
pub fn across_lanes(views: &[&View], axis: usize) -> Result<Loops> {
    let shape = views[0].shape();
    views[0].length_of(axis)?;
    for view in views {
        ensure!(view.shape() == shape, "the shapes {shape:?} and {:?} must be equal", view.shape());
    }
    let layouts: SmallVec<[&Layout; 3]> = views.iter().map(|view| view.layout()).collect();
    let mut others: Dims = (0..shape.len()).rev().filter(|&other| other != axis).collect();
    Loops::sort_axes(shape, &layouts, &mut others);
    Loops::over(shape, &layouts, &others)
}

/// The loops over a sort's lanes. Their operands are the input, the values and the indices; the input stands in for
/// an output that is not wanted.
pub fn sort_lanes(input: &View, axis: usize, values: Option<&View>, indices: Option<&View>) -> Result<Loops> {
    ensure!(input.dtype() != DType::Utf8, "UTF8 cannot be sorted");
    across_lanes(&[input, values.unwrap_or(input), indices.unwrap_or(input)], axis)
}

/// Fails unless `a × b` fits `output` in the last two axes, and all three have the same one of `dtypes`.
#[inline]
pub fn check_product(a: &View, b: &View, output: &View, dtypes: [DType; 2]) -> Result {
    let fits = match (a.shape(), b.shape(), output.shape()) {
        ([.., a_rows, a_columns], [.., b_rows, b_columns], [.., rows, columns]) => {
            a_rows == rows && a_columns == b_rows && b_columns == columns
        }
        _ => false,
    };
    ensure!(fits, "shapes {:?} and {:?} cannot be multiplied into {:?}", a.shape(), b.shape(), output.shape());
    let ([first, second], [a, b, output]) = (dtypes, [a, b, output].map(View::dtype));
    let alike = a == b && b == output && dtypes.contains(&a);
    ensure!(alike, "a matrix product takes all {first} or all {second}, not {a}, {b} and {output}");
    Ok(())
}

/// All but the last two axes of a product's operand.
pub fn leading_axes(layout: &Layout) -> Result<Layout> {
    let rank = layout.rank() - 2;
    Layout::new(&layout.shape()[..rank], &layout.strides()[..rank], 0)
}
