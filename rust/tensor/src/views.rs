//! Views: other ways to index the same memory.

use nd4j_core::{DType, Dims, Layout, Result, ensure, invalid};

use crate::Tensor;

impl Tensor {
    /// The same memory under any layout that stays inside it.
    #[inline]
    pub fn with_layout(&self, layout: Layout) -> Result<Tensor> {
        Ok(Tensor::new(self.device(), self.view().with_layout(layout)?))
    }

    /// The same bits as another type of the same size.
    pub fn bitcast(&self, dtype: DType) -> Result<Tensor> {
        ensure!(dtype.size() == self.dtype().size(), "{} and {dtype} differ in size", self.dtype());
        Ok(Tensor::new(self.device(), self.reinterpret(dtype, self.layout().clone())?))
    }

    /// The view whose axis `k` is this tensor's axis `axes[k]`.
    pub fn permute(&self, axes: &[usize]) -> Result<Tensor> {
        self.with_layout(self.layout().permute(axes)?)
    }

    /// Exchanges two axes.
    pub fn swap_axes(&self, first: usize, second: usize) -> Result<Tensor> {
        self.length_of(first.max(second))?;
        let mut axes: Dims = (0..self.rank()).collect();
        axes.swap(first, second);
        self.permute(&axes)
    }

    /// Exchanges the last two axes.
    pub fn transpose(&self) -> Result<Tensor> {
        ensure!(self.rank() >= 2, "shape {:?} has no two axes to transpose", self.shape());
        self.swap_axes(self.rank() - 2, self.rank() - 1)
    }

    /// Exchanges the last two axes if `transposed`.
    pub fn transpose_if(&self, transposed: bool) -> Result<Tensor> {
        if transposed { self.transpose() } else { Ok(self.clone()) }
    }

    /// The view with all axes in reverse order.
    pub fn reverse_axes(&self) -> Result<Tensor> {
        self.permute(&(0..self.rank()).rev().collect::<Dims>())
    }

    /// Reverses the axes if `model` is dense only in F order, so that row-major order is the order of its memory.
    pub fn in_memory_order_of(&self, model: &Tensor) -> Result<Tensor> {
        if model.is_row_major() || !model.is_column_major() {
            return Ok(self.clone());
        }
        self.reverse_axes()
    }

    /// Moves axis `from` to position `to`, and keeps the others in order.
    pub fn move_axis(&self, from: usize, to: usize) -> Result<Tensor> {
        self.length_of(from.max(to))?;
        let mut axes: Dims = (0..self.rank()).filter(|&axis| axis != from).collect();
        axes.insert(to, from);
        self.permute(&axes)
    }

    /// Keeps `count` elements of `axis`: `start`, `start + step` and so on. A negative step runs backwards.
    pub fn slice(&self, axis: usize, start: usize, count: usize, step: isize) -> Result<Tensor> {
        self.with_layout(self.layout().slice(axis, start, count, step)?)
    }

    /// Keeps `count` adjacent elements of `axis`, from `start`.
    pub fn narrow(&self, axis: usize, start: usize, count: usize) -> Result<Tensor> {
        self.slice(axis, start, count, 1)
    }

    /// Reverses `axis`.
    pub fn flip(&self, axis: usize) -> Result<Tensor> {
        let length = self.length_of(axis)?;
        self.slice(axis, length.saturating_sub(1), length, -1)
    }

    /// Fixes `axis` at `index`, and drops the axis.
    pub fn select(&self, axis: usize, index: usize) -> Result<Tensor> {
        self.with_layout(self.layout().select(axis, index)?)
    }

    /// The `N` slices along `axis`, which must have that length, each without the axis.
    pub fn unstack<const N: usize>(&self, axis: usize) -> Result<[Tensor; N]> {
        let slices = (0..self.length_of(axis)?.min(N + 1)).map(|index| self.select(axis, index));
        let slices: Vec<Tensor> = slices.collect::<Result<_>>()?;
        slices.try_into().map_err(|_| invalid!("axis {axis} of shape {:?} must have length {N}", self.shape()))
    }

    /// Inserts an axis of length 1 before `axis`.
    pub fn insert_axis(&self, axis: usize) -> Result<Tensor> {
        self.with_layout(self.layout().insert_axis(axis)?)
    }

    /// Replaces two axes by their diagonal, which becomes the last axis.
    pub fn diagonal(&self, first: usize, second: usize) -> Result<Tensor> {
        self.with_layout(self.layout().diagonal(first, second)?)
    }

    /// Repeats elements, by NumPy's rules, to fill `shape`.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Tensor> {
        self.with_layout(self.layout().broadcast_to(shape)?)
    }

    /// The same elements in row-major order under another shape, for reading: a view if possible, else a copy.
    pub fn reshape(&self, shape: &[usize]) -> Result<Tensor> {
        match self.layout().reshape(shape)? {
            Some(layout) => self.with_layout(layout),
            None => self.row_major()?.reshape(shape),
        }
    }

    /// Has `write` overwrite this tensor as if it had `shape`: through a view if possible, else through a copy.
    ///
    /// Splitting axes, and adding or dropping axes of length 1, never needs the copy.
    pub fn write_reshaped(&self, shape: &[usize], write: impl FnOnce(&Tensor) -> Result) -> Result {
        if let Some(layout) = self.layout().reshape(shape)? {
            return write(&self.with_layout(layout)?);
        }
        let scratch = self.scratch(shape)?;
        write(&scratch)?;
        self.assign(&scratch.reshape(self.shape())?)
    }
}
