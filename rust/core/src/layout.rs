//! Where an array's elements lie. Every view (reshape, permute, slice, broadcast, flip, diagonal) is arithmetic here.

use smallvec::SmallVec;

use crate::{Error, Result, bail, ensure, invalid};

/// A shape or a list of axes. Usual ranks need no allocation.
pub type Dims = SmallVec<[usize; 6]>;

/// Strides, in elements.
pub type Strides = SmallVec<[isize; 6]>;

/// Maps an index to `offset + Σ index[axis] · strides[axis]`, in elements.
#[derive(Debug, PartialEq, Eq)]
pub struct Layout {
    shape: Dims,
    strides: Strides,
    offset: isize,
}

impl Clone for Layout {
    #[inline]
    fn clone(&self) -> Layout {
        // `SmallVec::clone` goes element by element.
        Layout { shape: copied(&self.shape), strides: copied(&self.strides), ..*self }
    }
}

/// NumPy's limit. It is twice libnd4j's, so an op may split every axis of any array that nd4j-native takes.
const MOST_AXES: usize = 64;

/// The number of elements in `shape`, or an error if it has too many axes or strides for it would overflow.
#[inline]
pub fn element_count(shape: &[usize]) -> Result<usize> {
    let bound = shape.iter().try_fold(1usize, |count, &length| count.checked_mul(length.max(1)));
    if shape.len() > MOST_AXES || bound.is_none_or(|count| count >= 1 << 59) {
        return Err(too_large(shape));
    }
    Ok(shape.iter().product())
}

#[cold]
fn too_large(shape: &[usize]) -> Error {
    if shape.len() > MOST_AXES {
        return invalid!("a shape has rank {}: the limit is {MOST_AXES}", shape.len());
    }
    invalid!("shape {shape:?} has too many elements")
}

/// A copy of a short list. A call to `memcpy`, and reading back what it wrote, would take several times as long.
#[inline(always)]
fn copied<T: Copy + Default>(values: &[T]) -> SmallVec<[T; 6]> {
    if values.len() > 6 {
        return SmallVec::from_slice(values);
    }
    SmallVec::from_buf_and_len(std::array::from_fn(|k| values.get(k).copied().unwrap_or_default()), values.len())
}

/// The shape that both shapes broadcast to, by NumPy's rules.
pub fn broadcast_shapes(first: &[usize], second: &[usize]) -> Result<Dims> {
    let (long, short) = if first.len() >= second.len() { (first, second) } else { (second, first) };
    let mut shape = copied(long);
    for (length, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *length == 1 {
            *length = other;
        } else {
            ensure!(other == 1 || other == *length, "shapes {first:?} and {second:?} cannot be broadcast together");
        }
    }
    Ok(shape)
}

impl Layout {
    /// A layout from its parts.
    #[inline]
    pub fn new(shape: &[usize], strides: &[isize], offset: isize) -> Result<Layout> {
        ensure!(shape.len() == strides.len(), "shape {shape:?} and strides {strides:?} differ in rank");
        element_count(shape)?;
        Ok(Layout { shape: copied(shape), strides: copied(strides), offset })
    }

    /// The dense layout whose last axis varies fastest (C order).
    #[inline]
    pub fn row_major(shape: &[usize]) -> Result<Layout> {
        Layout::dense(shape, (0..shape.len()).rev())
    }

    /// The dense layout whose first axis varies fastest (F order).
    pub fn column_major(shape: &[usize]) -> Result<Layout> {
        Layout::dense(shape, 0..shape.len())
    }

    /// The dense layout of this shape whose axes lie in memory in the same order as this layout's.
    pub fn compacted(&self) -> Result<Layout> {
        let mut axes: Dims = (0..self.rank()).rev().collect();
        if !self.is_broadcast() {
            axes.sort_by_key(|&axis| self.strides[axis].unsigned_abs());
        }
        Layout::dense(&self.shape, axes.into_iter())
    }

    #[inline]
    fn dense(shape: &[usize], fastest_first: impl Iterator<Item = usize>) -> Result<Layout> {
        element_count(shape)?;
        let mut strides = Strides::from_elem(0, shape.len());
        let mut step = 1;
        for axis in fastest_first {
            strides[axis] = step;
            step *= shape[axis].max(1) as isize;
        }
        Ok(Layout { shape: copied(shape), strides, offset: 0 })
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    /// The position of the element at index zero.
    #[inline]
    pub fn offset(&self) -> isize {
        self.offset
    }

    #[inline]
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// Whether the elements are dense in C order.
    #[inline]
    pub fn is_row_major(&self) -> bool {
        is_dense(self.axes().rev()) || self.is_empty()
    }

    /// Whether the elements are dense in F order.
    #[inline]
    pub fn is_column_major(&self) -> bool {
        is_dense(self.axes()) || self.is_empty()
    }

    /// Whether some axis repeats one element.
    #[inline]
    pub fn is_broadcast(&self) -> bool {
        self.axes().any(|(length, stride)| length > 1 && stride == 0)
    }

    #[inline]
    fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    /// The least and the greatest position of a layout that has elements, or `None` if they overflow.
    #[inline]
    pub fn span(&self) -> Option<(isize, isize)> {
        self.axes().try_fold((self.offset, self.offset), |(low, high), (length, stride)| {
            let reach = (length as isize - 1).checked_mul(stride)?;
            Some((low.checked_add(reach.min(0))?, high.checked_add(reach.max(0))?))
        })
    }

    /// Whether both layouts step alike through the same shape. Offsets are not compared.
    #[inline]
    pub fn steps_like(&self, other: &Layout) -> bool {
        let alike = |((length, stride), theirs): ((usize, isize), (usize, isize))| {
            length == theirs.0 && (length == 1 || stride == theirs.1)
        };
        self.rank() == other.rank() && self.axes().zip(other.axes()).all(alike)
    }

    /// The length of `axis`, or an error if there is no such axis.
    #[inline]
    pub fn length_of(&self, axis: usize) -> Result<usize> {
        self.shape.get(axis).copied().ok_or_else(|| invalid!("axis {axis} is out of range for shape {:?}", self.shape))
    }

    /// The layout whose axis `k` is this layout's axis `axes[k]`.
    pub fn permute(&self, axes: &[usize]) -> Result<Layout> {
        let whole = axes.len() == self.rank() && (0..self.rank()).all(|axis| axes.contains(&axis));
        ensure!(whole, "{axes:?} is not a permutation of the axes of shape {:?}", self.shape);
        let shape = axes.iter().map(|&axis| self.shape[axis]).collect();
        let strides = axes.iter().map(|&axis| self.strides[axis]).collect();
        Ok(Layout { shape, strides, offset: self.offset })
    }

    /// Keeps `count` elements of `axis`: `start`, `start + step` and so on. A negative step runs backwards.
    pub fn slice(&self, axis: usize, start: usize, count: usize, step: isize) -> Result<Layout> {
        let length = self.length_of(axis)?;
        let mut sliced = self.clone();
        sliced.shape[axis] = count;
        if count > 0 {
            let last = start as i128 + (count as i128 - 1) * step as i128;
            ensure!(
                start < length && count <= length && (0..length as i128).contains(&last),
                "{count} elements from {start} in steps of {step} do not fit axis {axis} of shape {:?}",
                self.shape
            );
            sliced.offset += start as isize * self.strides[axis];
        }
        if count > 1 {
            sliced.strides[axis] *= step;
        }
        Ok(sliced)
    }

    /// Fixes `axis` at `index`, and drops the axis.
    pub fn select(&self, axis: usize, index: usize) -> Result<Layout> {
        let mut selected = self.slice(axis, index, 1, 1)?;
        selected.shape.remove(axis);
        selected.strides.remove(axis);
        Ok(selected)
    }

    /// Inserts an axis of length 1 before `axis`.
    pub fn insert_axis(&self, axis: usize) -> Result<Layout> {
        ensure!(axis <= self.rank(), "cannot insert axis {axis} into shape {:?}", self.shape);
        let mut expanded = self.clone();
        expanded.shape.insert(axis, 1);
        expanded.strides.insert(axis, 0);
        Ok(expanded)
    }

    /// Replaces two axes by their diagonal, which becomes the last axis.
    pub fn diagonal(&self, first: usize, second: usize) -> Result<Layout> {
        let length = self.length_of(first)?.min(self.length_of(second)?);
        ensure!(first != second, "a diagonal needs two different axes, not axis {first} twice");
        let others = self.axes().enumerate().filter(|(axis, _)| *axis != first && *axis != second);
        let diagonal = (length, self.strides[first].wrapping_add(self.strides[second]));
        let (shape, strides) = others.map(|(_, axis)| axis).chain([diagonal]).unzip();
        Ok(Layout { shape, strides, offset: self.offset })
    }

    /// The stride along `axis` of `shape` once this layout is broadcast to it.
    #[inline]
    pub fn broadcast_stride(&self, shape: &[usize], axis: usize) -> isize {
        match (axis + self.rank()).checked_sub(shape.len()) {
            Some(own) if self.shape[own] != 1 => self.strides[own],
            _ => 0,
        }
    }

    /// Fails unless this layout can be broadcast to `shape`.
    #[inline]
    pub fn check_broadcast(&self, shape: &[usize]) -> Result {
        let mut lengths = self.shape.iter().rev().zip(shape.iter().rev());
        if self.rank() > shape.len() || lengths.any(|(&own, &wanted)| own != wanted && own != 1) {
            bail!("shape {:?} cannot be broadcast to {shape:?}", self.shape);
        }
        Ok(())
    }

    /// Repeats elements, by NumPy's rules, to fill `shape`.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Layout> {
        self.check_broadcast(shape)?;
        let strides: Strides = (0..shape.len()).map(|axis| self.broadcast_stride(shape, axis)).collect();
        Layout::new(shape, &strides, self.offset)
    }

    /// The same elements, in row-major order, under another shape; `None` if no strides can express that.
    pub fn reshape(&self, shape: &[usize]) -> Result<Option<Layout>> {
        let mut reshaped = Layout::row_major(shape)?;
        ensure!(reshaped.len() == self.len(), "shape {:?} cannot be reshaped to {shape:?}", self.shape);
        reshaped.offset = self.offset;
        if self.is_empty() || self.is_row_major() {
            return Ok(Some(reshaped));
        }
        // From the fastest axis outwards, each new axis is cut from a run of evenly spaced elements.
        let mut old = self.axes().rev().filter(|&(length, _)| length != 1);
        let (mut run, mut step) = (1, 1);
        for (axis, &length) in shape.iter().enumerate().rev() {
            while run % length != 0 {
                let Some((next_length, next_stride)) = old.next() else { return Ok(None) };
                if run == 1 {
                    step = next_stride;
                } else if next_stride != step * run as isize {
                    return Ok(None);
                }
                run *= next_length;
            }
            reshaped.strides[axis] = step;
            step *= length as isize;
            run /= length;
        }
        Ok(Some(reshaped))
    }
}

#[inline]
fn is_dense(fastest_first: impl Iterator<Item = (usize, isize)>) -> bool {
    let mut step = 1;
    for (length, stride) in fastest_first {
        if length != 1 && stride != step {
            return false;
        }
        step *= length as isize;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(layout: &Layout) -> Vec<isize> {
        layout.axes().fold(vec![layout.offset], |outer, (length, stride)| {
            outer.iter().flat_map(|start| (0..length as isize).map(move |k| start + k * stride)).collect()
        })
    }

    #[test]
    fn reshape_keeps_row_major_order_or_declines() {
        let padded = Layout::row_major(&[4, 6, 5]).unwrap().slice(2, 1, 4, 1).unwrap();
        for shape in [&[24, 4][..], &[2, 12, 2, 2], &[3, 8, 1, 4]] {
            assert_eq!(positions(&padded.reshape(shape).unwrap().unwrap()), positions(&padded));
        }
        assert_eq!(padded.reshape(&[4, 24]).unwrap(), None);
        assert!(padded.reshape(&[5, 24]).is_err());
    }

    #[test]
    fn views_address_the_right_elements() {
        let matrix = Layout::row_major(&[2, 3]).unwrap();
        assert_eq!(positions(&matrix.permute(&[1, 0]).unwrap()), [0, 3, 1, 4, 2, 5]);
        assert_eq!(positions(&matrix.slice(1, 2, 2, -2).unwrap()), [2, 0, 5, 3]);
        assert_eq!(positions(&matrix.diagonal(0, 1).unwrap()), [0, 4]);
        assert_eq!(positions(&matrix.select(0, 1).unwrap().broadcast_to(&[2, 3]).unwrap()), [3, 4, 5, 3, 4, 5]);
    }

    #[test]
    fn an_empty_layout_is_dense_in_both_orders() {
        let empty = Layout::row_major(&[6, 0, 2]).unwrap();
        assert!(empty.is_row_major() && empty.is_column_major());
    }

    #[test]
    fn bad_views_are_refused() {
        let matrix = Layout::row_major(&[2, 3]).unwrap();
        assert!(matrix.slice(1, 1, 2, 2).is_err());
        assert!(matrix.slice(1, 1, 3, -1).is_err());
        assert!(matrix.permute(&[0, 0]).is_err());
        assert!(matrix.broadcast_to(&[2, 4]).is_err());
        assert!(Layout::row_major(&[1 << 40, 0, 1 << 40]).is_err());
        assert!(Layout::row_major(&[1; 64]).is_ok() && Layout::row_major(&[1; 65]).is_err());
    }
}
