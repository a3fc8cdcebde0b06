//! Copies and casts, on the device and to and from the host.

use nd4j_core::{DType, Device, Element, Result, ensure, host};

use crate::Tensor;

impl Tensor {
    /// Overwrites this tensor with `source`, broadcast and cast.
    pub fn assign(&self, source: &Tensor) -> Result {
        if source.overlaps(self) {
            if !source.coincides(self) {
                return self.device().copy(source.duplicate()?.view(), self);
            }
            if source.dtype() == self.dtype() {
                return Ok(());
            }
        }
        self.device().copy(source, self)
    }

    /// A copy in new memory, in the same memory order.
    pub fn duplicate(&self) -> Result<Tensor> {
        self.copied_to(self.like(self.dtype())?)
    }

    /// The elements as `dtype`, for reading: this tensor if it has that type, else a copy.
    pub fn cast(&self, dtype: DType) -> Result<Tensor> {
        if self.dtype() == dtype { Ok(self.clone()) } else { self.copied_to(self.like(dtype)?) }
    }

    /// The elements in row-major memory, for reading: this tensor if it lies so, else a copy.
    pub fn row_major(&self) -> Result<Tensor> {
        self.row_major_as(self.dtype())
    }

    /// [`Tensor::row_major`] and [`Tensor::cast`] in one pass.
    pub fn row_major_as(&self, dtype: DType) -> Result<Tensor> {
        if self.dtype() == dtype && self.is_row_major() && self.generator().is_none() {
            return Ok(self.clone());
        }
        self.copied_to(Tensor::uninitialised(self.device(), dtype, self.shape())?)
    }

    fn copied_to(&self, copy: Tensor) -> Result<Tensor> {
        self.device().copy(self, &copy)?;
        Ok(copy)
    }

    /// Has `write` overwrite this tensor as if it had `dtype`: directly if it has, else through a copy.
    pub fn write_as(&self, dtype: DType, write: impl FnOnce(&Tensor) -> Result) -> Result {
        if self.dtype() == dtype {
            return write(self);
        }
        let scratch = self.like(dtype)?;
        write(&scratch)?;
        self.assign(&scratch)
    }

    /// A tensor of host values, given in row-major order.
    pub fn from_slice<T: Element>(device: &'static dyn Device, shape: &[usize], values: &[T]) -> Result<Tensor> {
        let tensor = Tensor::uninitialised(device, T::DTYPE, shape)?;
        tensor.write(values)?;
        Ok(tensor)
    }

    /// A vector of host values.
    pub fn vector<T: Element>(device: &'static dyn Device, values: &[T]) -> Result<Tensor> {
        Tensor::from_slice(device, &[values.len()], values)
    }

    /// Overwrites this tensor with host values, given in row-major order, and casts them.
    pub fn write<T: Element>(&self, values: &[T]) -> Result {
        ensure!(values.len() == self.len(), "{} values cannot fill shape {:?}", values.len(), self.shape());
        if self.dtype() == T::DTYPE && self.is_row_major() {
            return self.device().upload(bytemuck::cast_slice(values), self);
        }
        self.assign(&Tensor::from_slice(self.device(), self.shape(), values)?)
    }

    /// Overwrites a run of this vector's elements, from `first` on, with host values. A short run costs little.
    #[inline]
    pub fn write_at<T: Element>(&self, first: usize, values: &[T]) -> Result {
        if self.is_dense_vector_of(T::DTYPE) {
            return self.device().upload_at(bytemuck::cast_slice(values), self, first);
        }
        self.narrow(0, first, values.len())?.write(values)
    }

    /// Fills host `values` with a run of this vector's elements, from `first` on. A short run costs little.
    #[inline]
    pub fn read_at<T: Element>(&self, first: usize, values: &mut [T]) -> Result {
        if self.is_dense_vector_of(T::DTYPE) {
            return self.device().download_at(self, first, bytemuck::cast_slice_mut(values));
        }
        self.narrow(0, first, values.len())?.read(values)
    }

    #[inline]
    fn is_dense_vector_of(&self, dtype: DType) -> bool {
        self.dtype() == dtype && self.strides() == [1] && self.generator().is_none()
    }

    /// The elements on the host, in row-major order, cast to `T`.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        let mut values = host::zeroed(self.len())?;
        self.read(&mut values)?;
        Ok(values)
    }

    /// The only element, cast to `T`. `name` is for the message.
    pub fn item<T: Element>(&self, name: &str) -> Result<T> {
        ensure!(self.len() == 1, "{name} must have one element, but has shape {:?}", self.shape());
        let mut value = [T::zeroed()];
        self.read(&mut value)?;
        Ok(value[0])
    }

    /// Overwrites host `values` with the elements, in row-major order, cast to `T`.
    pub fn read<T: Element>(&self, values: &mut [T]) -> Result {
        if let Some((device, original)) = self.original() {
            return Tensor::new(device, original).read(values);
        }
        if self.dtype() == T::DTYPE && self.is_row_major() && self.generator().is_none() {
            return self.device().download(self, bytemuck::cast_slice_mut(values));
        }
        self.device().download(self.row_major_as(T::DTYPE)?.view(), bytemuck::cast_slice_mut(values))
    }
}
