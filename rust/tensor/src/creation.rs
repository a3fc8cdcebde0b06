//! New tensors. Each is made on the device of an existing one, or on a device named by the caller.

use nd4j_core::{DType, Device, Generator, Layout, RandomState, Result, Scalar, View};

use crate::Tensor;

impl Tensor {
    /// A tensor with a dense `layout` and unspecified contents.
    pub fn allocate(device: &'static dyn Device, dtype: DType, layout: Layout) -> Result<Tensor> {
        Ok(Tensor::new(device, View::allocate(device, dtype, layout)?))
    }

    /// A row-major tensor with unspecified contents.
    pub fn uninitialised(device: &'static dyn Device, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        Tensor::allocate(device, dtype, Layout::row_major(shape)?)
    }

    /// A row-major tensor filled with `value`.
    pub fn full(
        device: &'static dyn Device,
        dtype: DType,
        shape: &[usize],
        value: impl Into<Scalar>,
    ) -> Result<Tensor> {
        let tensor = Tensor::uninitialised(device, dtype, shape)?;
        tensor.fill(value)?;
        Ok(tensor)
    }

    /// A generated tensor: it takes no memory, and its views work like any other's.
    pub fn generated(device: &'static dyn Device, generator: Generator, layout: Layout) -> Tensor {
        Tensor::new(device, View::generated(generator, layout))
    }

    /// Each element's row-major position, as a generated LONG tensor.
    pub fn counter(device: &'static dyn Device, shape: &[usize]) -> Result<Tensor> {
        Ok(Tensor::generated(device, Generator::Counter, Layout::row_major(shape)?))
    }

    /// The draw in [0, 1) at each element's row-major position, as a generated FLOAT tensor.
    pub fn uniform(device: &'static dyn Device, state: RandomState, shape: &[usize]) -> Result<Tensor> {
        Ok(Tensor::generated(device, Generator::Uniform(state), Layout::row_major(shape)?))
    }

    /// Each element's index along `axis`, as a generated LONG tensor of this shape.
    pub fn coordinate(&self, axis: usize) -> Result<Tensor> {
        Tensor::counter(self.device(), &self.shape_along(axis)?)?.broadcast_to(self.shape())
    }

    /// A row-major tensor of this type and device, with unspecified contents.
    pub fn scratch(&self, shape: &[usize]) -> Result<Tensor> {
        Tensor::uninitialised(self.device(), self.dtype(), shape)
    }

    /// A row-major tensor of zeros, of this type and device.
    pub fn zeros(&self, shape: &[usize]) -> Result<Tensor> {
        Tensor::full(self.device(), self.dtype(), shape, 0.0)
    }

    /// A dense tensor of this shape and memory order, with unspecified contents.
    pub fn like(&self, dtype: DType) -> Result<Tensor> {
        Tensor::allocate(self.device(), dtype, self.compacted()?)
    }
}
