//! Lists of arrays.
//!
//! A call can pass only arrays, so a list is its elements stacked along axis 0, and an op that changes a list returns
//! a new one. A list without data, such as one of shape `[3, 0]`, takes its elements' shape and type from the first
//! that is written. SameDiff keeps its `TensorArray`s in Java, and needs of these ops only their descriptors.

use nd4j_core::Combine;

use super::gather::plan_taken;
use super::indices::length_needed;
use crate::prelude::*;
use crate::shape::copying::{flat, with_rows};

pub(super) const OPS: &[Op] = &[
    op("create_list", "size?, element_shape?; i: size?; d: type? -> list, size", create).also(&[
        "TensorArrayCreateV3",
        "TensorArrayV3",
        "tensorarraycreatev3",
        "tensorarrayv3",
    ]),
    op("clone_list", "list -> copy", copy).also(&["TensorArrayIdentityV3", "tensorarrayidentityv3"]),
    op("stack_list", "list -> stacked", copy).also(&["TensorArrayConcatV3", "tensorarrayconcatv3"]),
    op("unstack_list", "x; i: axis? -> list", unstack),
    op("split_list", "list?, x, sizes -> list", split).also(&["TensorArraySplitV3", "tensorarraysplitv3"]),
    op("size_list", "list -> size", size).also(&["TensorArraySizeV3", "tensorarraysizev3"]),
    op("read_list", "list, index?; i: index? -> element", read).also(&["TensorArrayReadV3", "tensorarrayreadv3"]),
    op("gather_list", "list, indices -> stacked", pick).also(&["TensorArrayGatherV3", "tensorarraygatherv3"]),
    op("pick_list", "list, indices?; i: indices... -> stacked", pick),
    op("write_list", "list, element, index?; i: index? -> list", write)
        .also(&["TensorArrayWriteV3", "tensorarraywritev3"]),
    op("scatter_list", "list, indices_then_elements... -> list", scatter)
        .also(&["TensorArrayScatterV3", "tensorarrayscatterv3"]),
    op("delete_list", "list, index? -> list", delete),
];

/// The list that is input 0, and its size.
fn list<'a>(call: &Call<'a>) -> Result<(&'a Tensor, usize)> {
    let list = call.input(0, "list")?;
    ensure!(list.rank() > 0, "list must have rank 1 or more, but is a scalar");
    Ok((list, list.shape()[0]))
}

/// The index that is the input at `position`, or else the integer argument.
fn index(call: &Call, position: usize) -> Result<Tensor> {
    let index = call.input_or_int(position, 0, "index")?;
    Tensor::from_slice(call.device, &[], &[index])
}

/// A list of `size` elements (none by default) that hold zeros, FLOAT by default, and its size as INT.
fn create(call: &Call) -> Result<Planned> {
    let size = length(call.scalar_input_or(0, "size", call.int_or(0, 0))?, "size")?;
    let element = call.inputs.get(1).map_or(Ok(vec![0]), Tensor::to_vec)?;
    let list = Spec::new(call.dtype_or(0, DType::F32), &with_rows(size, &lengths(&element, "element_shape")?));
    call.plan_many(&[list, Spec::new(DType::I32, &[])], |outputs| {
        outputs[0].fill(0)?;
        outputs[1].fill(size as i64)
    })
}

fn copy(call: &Call) -> Result<Planned> {
    call.plan_copies(&[list(call)?.0.clone()])
}

/// The list of the slices of `x` along `axis` (0 by default).
fn unstack(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_copies(&[x.move_axis(axis(call.int_or(0, 0), x.rank())?, 0)?])
}

/// The list of the parts of `x` that have `sizes` rows. A list's elements have one shape, so the sizes must be equal.
fn split(call: &Call) -> Result<Planned> {
    let first = usize::from(call.inputs.len() > 2);
    let x = call.input(first, "x")?;
    let sizes = call.lengths_input(first + 1, "sizes")?;
    let (rows, size) = (x.length_of(0)?, sizes.first().copied().unwrap_or(0));
    let fits = sizes.iter().all(|&other| other == size) && size.checked_mul(sizes.len()) == Some(rows);
    ensure!(fits, "sizes must be equal and add up to the {rows} rows of x, but are {sizes:?}");
    call.plan_copies(&[x.reshape(&with_rows(sizes.len(), &with_rows(size, &x.shape()[1..])))?])
}

/// The number of elements, as INT.
fn size(call: &Call) -> Result<Planned> {
    let (_, size) = list(call)?;
    call.plan_direct(Spec::new(DType::I32, &[]), |y| y.fill(size as i64))
}

/// The element at `index`.
fn read(call: &Call) -> Result<Planned> {
    plan_taken(call, list(call)?.0, &index(call, 1)?, 0)
}

/// The elements at `indices`, stacked.
fn pick(call: &Call) -> Result<Planned> {
    let indices = call.input_or_ints(1, 0)?;
    plan_taken(call, list(call)?.0, &Tensor::vector(call.device, &indices)?, 0)
}

/// Plans the list with the rows of `elements` at `indices`. It grows to hold them, with zeros in any gap.
fn plan_written(call: &Call, indices: &Tensor, elements: &Tensor) -> Result<Planned> {
    let (list, size) = list(call)?;
    ensure!(elements.length_of(0)? == indices.len(), "{} indices cannot place {elements:?}", indices.len());
    let element = &elements.shape()[1..];
    let fits = list.is_empty() || (list.dtype() == elements.dtype() && &list.shape()[1..] == element);
    ensure!(fits, "the list {list:?} cannot hold a {} element of shape {element:?}", elements.dtype());
    let grown = size.max(length_needed(indices, "index")?);
    call.plan(Spec::new(elements.dtype(), &with_rows(grown, element)), |written| {
        written.fill(0)?;
        if !list.is_empty() {
            written.narrow(0, 0, size)?.assign(list)?;
        }
        written.put(Combine::Assign, elements, indices, 0)
    })
}

/// The list with `element` at `index`.
fn write(call: &Call) -> Result<Planned> {
    plan_written(call, &index(call, 2)?, &call.input(1, "element")?.insert_axis(0)?)
}

/// The list with row `k` of `elements` at `indices[k]`.
fn scatter(call: &Call) -> Result<Planned> {
    plan_written(call, &flat(call.numeric_input(1, "indices")?)?, call.input(2, "elements")?)
}

/// The list without the element at `index`. A negative one counts from the end, and the default is the last.
fn delete(call: &Call) -> Result<Planned> {
    let (list, size) = list(call)?;
    let index = call.scalar_input_or(1, "index", -1)?;
    ensure!((-(size as i64)..size as i64).contains(&index), "index {index} is out of range for a list of {size}");
    let before = index.rem_euclid(size as i64) as usize;
    let after = size - 1 - before;
    call.plan(Spec::new(list.dtype(), &with_rows(size - 1, &list.shape()[1..])), |rest| {
        rest.narrow(0, 0, before)?.assign(&list.narrow(0, 0, before)?)?;
        rest.narrow(0, before, after)?.assign(&list.narrow(0, before + 1, after)?)
    })
}
