//! Tensors as parameters: a descriptor, and the pointer that follows it.

use std::marker::PhantomData;
use std::ops::Deref;

use nd4j_core::{Result, ensure};
use nd4j_tensor::Tensor;

use crate::handles::Descriptor;
use crate::memory::Pointer;
use crate::status::unsupported;
use crate::table::argument::Argument;
use crate::table::entry::{Object, kind};
use crate::table::frame::{Array, Reader};
use crate::tensor::descriptor::TensorDescriptor;
use crate::tensor::filter::FilterDescriptor;

pub(crate) type Input = Operand<TensorDescriptor, { kind::SOURCE }>;
pub(crate) type Output = Operand<TensorDescriptor, { kind::DESTINATION }>;
pub(crate) type FilterInput = Operand<FilterDescriptor, { kind::SOURCE }>;
pub(crate) type FilterOutput = Operand<FilterDescriptor, { kind::DESTINATION }>;

/// A tensor whose memory is known to hold all that its descriptor, of type `D`, describes.
pub(crate) struct Operand<D, const KIND: u8> {
    name: &'static str,
    tensor: Tensor,
    descriptor: PhantomData<D>,
}

impl<'a, D: Descriptor + Into<TensorDescriptor>, const KIND: u8> Argument<'a> for Operand<D, KIND> {
    type Parts<Rest> = (Object<{ kind::HANDLE }>, (Object<KIND>, Rest));
    const RECORDS: usize = 2;

    #[inline(never)]
    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        if reader.skip_stand_in() {
            let record = reader.record()?;
            let Array { region, dtype, shape, strides, .. } = record.array()?;
            let tensor = record.caller().tensor(region, dtype, shape, strides)?;
            return Ok(Operand { name: record.name, tensor, descriptor: PhantomData });
        }
        let TensorDescriptor { dtype, layout, .. } = D::take(reader)?.into();
        let data = Pointer::<KIND>::take(reader)?;
        Ok(Operand { name: data.name, tensor: data.tensor(dtype, layout)?, descriptor: PhantomData })
    }
}

impl<D, const KIND: u8> Deref for Operand<D, KIND> {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.tensor
    }
}

impl<D, const KIND: u8> Operand<D, KIND> {
    /// The tensor with its parameter's name, for the checks.
    pub(crate) fn named(&self) -> (&'static str, &Tensor) {
        (self.name, &self.tensor)
    }
}

/// Fails unless the tensors all have one type, and that is a float.
pub(crate) fn check_floats(operands: &[(&str, &Tensor)]) -> Result {
    let (first, dtype) = (operands[0].0, operands[0].1.dtype());
    for (name, tensor) in operands {
        ensure!(tensor.dtype() == dtype, "{name} holds {}, but {first} holds {dtype}", tensor.dtype());
    }
    if dtype.is_float() { Ok(()) } else { unsupported(format_args!("computing on {dtype}")) }
}

/// Fails unless the tensors all have one shape and one float type.
pub(crate) fn check_alike(operands: &[(&str, &Tensor)]) -> Result {
    for (name, tensor) in operands {
        tensor.expect_shape(name, operands[0].1.shape())?;
    }
    check_floats(operands)
}
