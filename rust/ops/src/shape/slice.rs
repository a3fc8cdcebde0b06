//! Rectangular and strided parts of an array, and their gradients.

use super::copying::copy_reshaped;
use crate::prelude::*;

pub(super) const OPS: &[Op] = &[
    op("slice", "x, begin?, size?; i: begin..., size... -> y", slice),
    op("slice_bp", "x, begin?, size?, gradient; i: begin..., size... -> x_gradient", slice_bp),
    op(
        "strided_slice",
        "x, begin?, end?, strides?; \
         i: begin_mask, ellipsis_mask, end_mask, new_axis_mask, shrink_axis_mask, begin..., end..., strides...; \
         d: type? -> y",
        strided_slice,
    )
    .also(&["stridedslice"]),
    op(
        "strided_slice_bp",
        "x, gradient, begin?, end?, strides?; \
         i: begin_mask, ellipsis_mask, end_mask, new_axis_mask, shrink_axis_mask, begin..., end..., strides... \
         -> x_gradient",
        strided_slice_bp,
    ),
    op("create_view", "x, subscripts... -> y", create_view),
];

/// Plans zeros in the shape of `x`, with `gradient` in the part that `select` picks.
fn plan_embedded(
    call: &Call,
    x: &Tensor,
    gradient: &Tensor,
    select: impl Fn(&Tensor) -> Result<Tensor>,
) -> Result<Planned> {
    let part = select(x)?;
    ensure!(gradient.len() == part.len(), "gradient must have shape {:?}, but is {gradient:?}", part.shape());
    call.plan(Spec::like(x), |x_gradient| {
        x_gradient.fill(0)?;
        copy_reshaped(gradient, &select(x_gradient)?)
    })
}

/// Where a slice begins on each axis, and its size there: -1 stands for all that is left.
struct Block {
    begin: Vec<i64>,
    size: Vec<i64>,
}

impl Block {
    /// Reads two `arrays` if they are given, else the integer arguments.
    fn new(call: &Call, arrays: &[Tensor], rank: usize) -> Result<Block> {
        let block = match arrays {
            [begin, size] => Block { begin: begin.to_vec()?, size: size.to_vec()? },
            _ => {
                let part = |start| call.ints_from(start).iter().take(rank).copied().collect();
                Block { begin: part(0), size: part(rank) }
            }
        };
        let Block { begin, size } = &block;
        ensure!(begin.len() == rank && size.len() == rank, "begin {begin:?} and size {size:?} must have length {rank}");
        Ok(block)
    }

    fn of(&self, x: &Tensor) -> Result<Tensor> {
        let mut part = x.clone();
        for (axis, (&begin, &size)) in self.begin.iter().zip(&self.size).enumerate() {
            let left = (x.shape()[axis] as i64).saturating_sub(begin);
            let count = if size == -1 { left } else { size };
            let fits = begin >= 0 && (0..=left).contains(&count);
            ensure!(fits, "begin {:?} and size {:?} do not fit shape {:?}", self.begin, self.size, x.shape());
            part = part.narrow(axis, begin as usize, count as usize)?;
        }
        Ok(part)
    }
}

/// The block of `x` that starts at `begin` and has shape `size`.
fn slice(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    call.plan_copies(&[Block::new(call, &call.inputs[1..], x.rank())?.of(x)?])
}

fn slice_bp(call: &Call) -> Result<Planned> {
    let x = call.numeric_input(0, "x")?;
    let last = call.inputs.len().max(2) - 1;
    let gradient = call.numeric_input(last, "gradient")?;
    let block = Block::new(call, &call.inputs[1..last], x.rank())?;
    plan_embedded(call, x, gradient, |x| block.of(x))
}

/// One item between NumPy's square brackets.
#[derive(Clone, Copy, PartialEq)]
enum Subscript {
    Range { begin: Option<i64>, end: Option<i64>, step: i64 },
    Index(i64),
    NewAxis,
    Ellipsis,
}

/// The subscripts of a call. Bit `k` of each mask speaks of subscript `k`; `arrays` holds the bounds unless the
/// integer arguments do.
fn subscripts(call: &Call, arrays: &[Tensor]) -> Result<Vec<Subscript>> {
    let (begin_mask, ellipsis_mask) = (call.int(0, "begin_mask")?, call.int(1, "ellipsis_mask")?);
    let (end_mask, new_axis_mask) = (call.int(2, "end_mask")?, call.int(3, "new_axis_mask")?);
    let shrink_axis_mask = call.int(4, "shrink_axis_mask")?;
    let (begin, end, strides): (Vec<i64>, Vec<i64>, Vec<i64>) = match (call.ints_from(5), arrays) {
        ([], [begin, end]) => (begin.to_vec()?, end.to_vec()?, vec![1; begin.len()]),
        ([], [begin, end, strides, ..]) => (begin.to_vec()?, end.to_vec()?, strides.to_vec()?),
        ([], _) => bail!("begin, end and strides are missing"),
        (bounds, _) => {
            let count = bounds.len() / 3;
            (bounds[..count].to_vec(), bounds[count..2 * count].to_vec(), bounds[2 * count..].to_vec())
        }
    };
    let alike = begin.len() == end.len() && end.len() == strides.len();
    ensure!(alike, "begin {begin:?}, end {end:?} and strides {strides:?} differ in length");
    let subscript = |k: usize| {
        let set = |mask: i64| k < 64 && (mask >> k) & 1 == 1;
        if set(ellipsis_mask) {
            Subscript::Ellipsis
        } else if set(new_axis_mask) {
            Subscript::NewAxis
        } else if set(shrink_axis_mask) {
            Subscript::Index(begin[k])
        } else {
            let (begin, end) = ((!set(begin_mask)).then_some(begin[k]), (!set(end_mask)).then_some(end[k]));
            Subscript::Range { begin, end, step: strides[k] }
        }
    };
    Ok((0..begin.len()).map(subscript).collect())
}

/// How many of the array's axes the subscripts name.
fn named_axes(subscripts: &[Subscript]) -> usize {
    subscripts.iter().filter(|subscript| matches!(subscript, Subscript::Range { .. } | Subscript::Index(_))).count()
}

fn subscripted(x: &Tensor, subscripts: &[Subscript]) -> Result<Tensor> {
    let named = named_axes(subscripts);
    ensure!(named <= x.rank(), "{named} axes cannot be sliced in shape {:?}", x.shape());
    let ellipses = subscripts.iter().filter(|&&subscript| subscript == Subscript::Ellipsis).count();
    ensure!(ellipses <= 1, "ellipsis_mask may have one bit set, but has {ellipses}");
    let (mut part, mut axis) = (x.clone(), 0);
    for subscript in subscripts {
        match *subscript {
            Subscript::Ellipsis => axis += x.rank() - named,
            Subscript::Index(index) => part = point(&part, axis, index)?,
            Subscript::NewAxis => (part, axis) = (part.insert_axis(axis)?, axis + 1),
            Subscript::Range { begin, end, step } => (part, axis) = (range(&part, axis, begin, end, step)?, axis + 1),
        }
    }
    Ok(part)
}

/// `x` fixed at `index` of `axis`. A negative index counts from the end.
fn point(x: &Tensor, axis: usize, index: i64) -> Result<Tensor> {
    let length = x.length_of(axis)? as i64;
    ensure!((-length..length).contains(&index), "index {index} is out of range for an axis of length {length}");
    x.select(axis, index.rem_euclid(length) as usize)
}

/// `begin:end:step` along `axis`, as in NumPy: negative bounds count from the end, and all are clamped.
fn range(x: &Tensor, axis: usize, begin: Option<i64>, end: Option<i64>, step: i64) -> Result<Tensor> {
    ensure!(step != 0, "a stride must not be 0");
    let length = x.length_of(axis)? as i64;
    let (first, past) = if step > 0 { (0, length) } else { (length - 1, -1) };
    let clamped = |bound: i64| if bound < 0 { bound + length } else { bound }.clamp(first.min(past), first.max(past));
    let (begin, end) = (begin.map_or(first, clamped), end.map_or(past, clamped));
    let count = (((end - begin) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs());
    x.slice(axis, begin.max(0) as usize, count as usize, step as isize)
}

/// `x[begin:end:strides]`, as in NumPy and TensorFlow.
fn strided_slice(call: &Call) -> Result<Planned> {
    let x = call.input(0, "x")?;
    let subscripts = subscripts(call, &call.inputs[1..])?;
    let dtype = call.dtype_or(0, x.dtype());
    // nd4j-native answers `Nd4j.empty` for a slice of a scalar, and for one that keeps nothing of any axis.
    if x.rank() == 0 && named_axes(&subscripts) > 0 {
        return call.plan(Spec::shapeless(dtype), |_| Ok(()));
    }
    let part = subscripted(x, &subscripts)?;
    let nothing = part.is_empty() && part.rank() == x.rank() && part.shape().iter().all(|&length| length == 0);
    call.plan_direct(if nothing { Spec::shapeless(dtype) } else { Spec::new(dtype, part.shape()) }, |y| y.assign(&part))
}

fn strided_slice_bp(call: &Call) -> Result<Planned> {
    let (x, gradient) = (call.numeric_input(0, "x")?, call.numeric_input(1, "gradient")?);
    let subscripts = subscripts(call, &call.inputs[2..])?;
    plan_embedded(call, x, gradient, |x| subscripted(x, &subscripts))
}

/// A copy of the part of `x` that `subscripts` pick. Each is a vector from one of `CreateView`'s factory methods.
fn create_view(call: &Call) -> Result<Planned> {
    const POINT: i64 = 0;
    const INTERVAL: i64 = 1;
    const ALL: i64 = 2;
    const NEW_AXIS: i64 = 3;
    let x = call.input(0, "x")?;
    let decoded = |encoded: &Tensor| match encoded.to_vec::<i64>()?[..] {
        [POINT, _, _, index, ..] => Ok(Subscript::Index(index)),
        [INTERVAL, _, _, begin, end, step, inclusive] => {
            let past = if inclusive > 0 { end.saturating_add(step.signum()) } else { end };
            // One past the last or the first element would count from the wrong end.
            Ok(Subscript::Range { begin: Some(begin), end: ((past < 0) == (end < 0)).then_some(past), step })
        }
        [ALL, ..] => Ok(Subscript::Range { begin: None, end: None, step: 1 }),
        [NEW_AXIS, ..] => Ok(Subscript::NewAxis),
        ref other => bail!("{other:?} does not encode a subscript"),
    };
    let subscripts: Vec<Subscript> = call.inputs[1..].iter().map(decoded).collect::<Result<_>>()?;
    call.plan_copies(&[subscripted(x, &subscripts)?])
}
