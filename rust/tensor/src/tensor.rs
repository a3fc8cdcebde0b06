//! The tensor handle.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use nd4j_core::{Device, Dims, Result, View, bail};

/// A [`View`] and the device that holds it. It dereferences to the view and its layout: `x.dtype()`, `x.shape()`.
#[derive(Clone)]
pub struct Tensor {
    view: View,
    device: &'static dyn Device,
}

impl Tensor {
    #[inline]
    pub fn new(device: &'static dyn Device, view: View) -> Tensor {
        Tensor { view, device }
    }

    #[inline]
    pub fn device(&self) -> &'static dyn Device {
        self.device
    }

    #[inline]
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The shape, which must have rank `N`. `name` is for the message.
    pub fn dims<const N: usize>(&self, name: &str) -> Result<[usize; N]> {
        match self.shape().try_into() {
            Ok(dims) => Ok(dims),
            Err(_) => bail!("{name} must have rank {N}, but has shape {:?}", self.shape()),
        }
    }

    /// Fails unless the shape is `shape`. `name` is for the message.
    pub fn expect_shape(&self, name: &str, shape: &[usize]) -> Result<&Tensor> {
        if self.shape() != shape {
            bail!("{name} must have shape {shape:?}, but has shape {:?}", self.shape());
        }
        Ok(self)
    }

    /// This shape with every axis but `axis` set to 1: that of a vector which is broadcast along the others.
    pub fn shape_along(&self, axis: usize) -> Result<Dims> {
        let mut shape = Dims::from_elem(1, self.rank());
        let length = self.length_of(axis)?;
        shape[axis] = length;
        Ok(shape)
    }

    /// The number of elements that `axes` span. They must be in range.
    pub fn size_along(&self, axes: &[usize]) -> usize {
        axes.iter().map(|&axis| self.shape()[axis]).product()
    }

    /// This tensor, or a copy of it if it is generated or if writing `output` could change it.
    pub fn apart_from(&self, output: &Tensor) -> Result<Cow<'_, Tensor>> {
        if self.generator().is_some() || self.overlaps(output) {
            return self.duplicate().map(Cow::Owned);
        }
        Ok(Cow::Borrowed(self))
    }
}

impl Deref for Tensor {
    type Target = View;

    #[inline]
    fn deref(&self) -> &View {
        &self.view
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{:?}", self.dtype(), self.shape())
    }
}
