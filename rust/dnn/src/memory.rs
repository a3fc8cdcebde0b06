//! Pointers. Each is traced to memory of known size: an array that the caller lends, or a block from `cudaMalloc`.

use std::collections::BTreeMap;

use bytemuck::Pod;
use half::{bf16, f16};
use nd4j_core::{DType, Device, Layout, Result, ensure, invalid};
use nd4j_tensor::Tensor;
use parking_lot::RwLock;

use crate::table::argument::{Argument, Bytes};
use crate::table::entry::{Object, kind};
use crate::table::frame::{Array, Caller, Form, Reader, Record};
use crate::tensor::descriptor::TensorDescriptor;

/// The blocks from `cudaMalloc`, as bytes, by address. A call that uses one keeps it alive, even if it is freed.
pub(crate) static BLOCKS: RwLock<BTreeMap<usize, Tensor>> = RwLock::new(BTreeMap::new());

/// Device memory that a call reads.
pub(crate) type Source<'a> = Pointer<'a, { kind::SOURCE }>;

/// Device memory that a call writes.
pub(crate) type Destination<'a> = Pointer<'a, { kind::DESTINATION }>;

/// The host's memory, or whatever other arguments say that it is.
pub(crate) type Memory<'a> = Pointer<'a, { kind::MEMORY }>;

/// A pointer that is not null.
#[derive(Clone, Copy)]
pub(crate) struct Pointer<'a, const KIND: u8>(Target<'a>);

impl<'a, const KIND: u8> Argument<'a> for Pointer<'a, KIND> {
    type Parts<Rest> = (Object<KIND>, Rest);

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        Target::of(&reader.record()?).map(Pointer)
    }
}

impl<'a, const KIND: u8> std::ops::Deref for Pointer<'a, KIND> {
    type Target = Target<'a>;

    fn deref(&self) -> &Target<'a> {
        &self.0
    }
}

/// What a pointer points to.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub(crate) name: &'static str,
    caller: &'a dyn Caller,
    place: Place<'a>,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Address(usize),
    Array(Array<'a>),
    Host { region: usize, bytes: usize },
}

impl<'a> Target<'a> {
    pub(crate) fn of(record: &Record<'a>) -> Result<Target<'a>> {
        let place = match (record.form, record.words) {
            (Form::Integers, &[address]) => Place::Address(address as usize),
            (Form::Array, _) => Place::Array(record.array()?),
            (Form::Host, &[region, bytes]) => Place::Host { region: region as usize, bytes: bytes as usize },
            _ => return Err(record.is_not("a pointer")),
        };
        Ok(Target { name: record.name, caller: record.caller(), place })
    }

    /// What lies at an address that an earlier call was given.
    pub(crate) fn at(name: &'static str, caller: &'a dyn Caller, address: usize) -> Target<'a> {
        Target { name, caller, place: Place::Address(address) }
    }

    /// The same place, under another name in messages.
    pub(crate) fn renamed(&self, name: &'static str) -> Target<'a> {
        Target { name, ..*self }
    }

    pub(crate) fn is_on_host(&self) -> bool {
        matches!(self.place, Place::Host { .. })
    }

    /// The address on the device, for the caller or for a later call.
    pub(crate) fn address(&self) -> Result<usize> {
        match self.place {
            Place::Address(address) | Place::Array(Array { address, .. }) => Ok(address),
            Place::Host { .. } => Err(invalid!("{} must point to the device's memory, not the host's", self.name)),
        }
    }

    /// Whether the memory stays valid after the call, as a block from `cudaMalloc` does while it is held.
    pub(crate) fn outlives_call(&self) -> bool {
        matches!(self.place, Place::Address(address) if self.caller.region_at(address).is_none())
    }

    /// The tensor that `descriptor` describes.
    pub(crate) fn described(&self, descriptor: &TensorDescriptor) -> Result<Tensor> {
        if descriptor.of_array && matches!(self.place, Place::Array(_)) {
            return self.dense(descriptor.dtype, descriptor.shape());
        }
        self.tensor(descriptor.dtype, descriptor.layout.clone())
    }

    /// A tensor that has no descriptor: an array of that shape, or else the start of row-major memory.
    pub(crate) fn dense(&self, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        if let Place::Array(array) = &self.place {
            if array.shape == shape {
                self.check_type(dtype)?;
                return self.caller.tensor(array.region, dtype, shape, array.strides);
            }
            self.check_dense(array)?;
        }
        self.tensor(dtype, Layout::row_major(shape)?)
    }

    /// A vector of `count` weights, in a space whose size the caller states.
    pub(crate) fn sized(&self, dtype: DType, count: usize, Bytes(size): Bytes) -> Result<Tensor> {
        let needed = count * dtype.size();
        ensure!(needed <= size, "{} needs {needed} bytes, but its size is given as {size}", self.name);
        self.dense(dtype, &[count])
    }

    /// The address of an element of a dense vector.
    pub(crate) fn element_address(&self, dtype: DType, index: usize) -> Result<usize> {
        self.bytes(0)?;
        Ok(self.address()? + index * dtype.size())
    }

    fn check_dense(&self, array: &Array) -> Result {
        let Array { shape, strides, .. } = array;
        ensure!(
            array.layout()?.is_row_major(),
            "{} must be dense in C order, but has shape {shape:?} and strides {strides:?}",
            self.name
        );
        Ok(())
    }

    /// The elements under `layout`, which starts at zero. An array must hold that type, or else plain bytes.
    pub(crate) fn tensor(&self, dtype: DType, layout: Layout) -> Result<Tensor> {
        self.check_type(dtype)?;
        self.reinterpreted(dtype, layout)
    }

    fn check_type(&self, dtype: DType) -> Result {
        if let Place::Array(Array { dtype: held, .. }) = self.place {
            let fits = held == dtype || matches!(held, DType::U8 | DType::I8);
            ensure!(fits, "{} must hold {dtype}, but holds {held}", self.name);
        }
        Ok(())
    }

    /// The first `count` bytes, whatever they hold.
    pub(crate) fn bytes(&self, count: usize) -> Result<Tensor> {
        if let Place::Array(array) = &self.place {
            self.check_dense(array)?;
        }
        self.reinterpreted(DType::U8, Layout::row_major(&[count])?)
    }

    fn reinterpreted(&self, dtype: DType, layout: Layout) -> Result<Tensor> {
        let (device, address) = (self.caller.device(), self.address()?);
        let lent = match self.place {
            Place::Array(Array { region, bytes, .. }) => Some((region, bytes)),
            _ => self.caller.region_at(address),
        };
        if let Some((region, bytes)) = lent {
            self.check_extent(dtype, &layout, bytes)?;
            return self.caller.tensor(region, dtype, layout.shape(), layout.strides());
        }
        let (block, start) = self.block(address, device)?;
        self.check_extent(dtype, &layout, block.len() - start)?;
        ensure!(start.is_multiple_of(dtype.size()), "{} is not aligned for {dtype}", self.name);
        let layout = Layout::new(layout.shape(), layout.strides(), (start / dtype.size()) as isize)?;
        Ok(Tensor::new(device, block.reinterpret(dtype, layout)?))
    }

    /// The block that `address` lies in, and how far in.
    fn block(&self, address: usize, device: &'static dyn Device) -> Result<(Tensor, usize)> {
        let blocks = BLOCKS.read();
        let nearest = blocks.range(..=address).next_back().map(|(start, block)| (block.clone(), address - start));
        let found = nearest.filter(|(block, start)| *start <= block.len() && block.device().gpu() == device.gpu());
        found.ok_or_else(|| invalid!("{} is {address:#x}, which is not allocated on this device", self.name))
    }

    fn check_extent(&self, dtype: DType, layout: &Layout, bytes: usize) -> Result {
        let needed = if layout.is_empty() { 0 } else { span_bytes(dtype, layout) };
        ensure!(needed <= bytes, "{} needs {needed} bytes, but has {bytes}", self.name);
        Ok(())
    }

    /// The region of the host's memory, which must have `needed` bytes.
    pub(crate) fn host_region(&self, needed: usize) -> Result<usize> {
        let Place::Host { region, bytes } = self.place else {
            return Err(invalid!("{} must point to the host's memory, not the device's", self.name));
        };
        ensure!(needed <= bytes, "{} needs {needed} bytes, but has {bytes}", self.name);
        Ok(region)
    }

    /// The first `count` elements of the host's memory.
    pub(crate) fn read<T: Pod>(&self, count: usize) -> Result<Vec<T>> {
        let region = self.host_region(count.saturating_mul(size_of::<T>()))?;
        let mut values = nd4j_core::host::zeroed::<T>(count)?;
        self.caller.read(region, 0, bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    /// The first element of the host's memory.
    pub(crate) fn item<T: Pod>(&self) -> Result<T> {
        Ok(self.read(1)?[0])
    }

    /// The number of type `dtype` at the start of the host's memory.
    pub(crate) fn read_number(&self, dtype: DType) -> Result<f64> {
        Ok(match dtype {
            DType::F64 => self.item()?,
            DType::F32 => self.item::<f32>()?.into(),
            DType::F16 => self.item::<f16>()?.into(),
            DType::BF16 => self.item::<bf16>()?.into(),
            DType::I8 => self.item::<i8>()?.into(),
            DType::U8 => self.item::<u8>()?.into(),
            DType::I32 => self.item::<i32>()?.into(),
            _ => self.item::<i64>()? as f64,
        })
    }

    /// Stores a float of type `dtype` at the start of the host's memory.
    pub(crate) fn write_float(&self, dtype: DType, value: f64) -> Result {
        match dtype {
            DType::F32 => self.write(&[value as f32]),
            DType::F16 => self.write(&[f16::from_f64(value)]),
            DType::BF16 => self.write(&[bf16::from_f64(value)]),
            _ => self.write(&[value]),
        }
    }

    /// Overwrites the first elements of the host's memory.
    pub(crate) fn write<T: Pod>(&self, values: &[T]) -> Result {
        self.caller.write(self.host_region(size_of_val(values))?, 0, bytemuck::cast_slice(values))
    }
}

/// The bytes from a layout's first element to the end of its last.
pub(crate) fn span_bytes(dtype: DType, layout: &Layout) -> usize {
    layout.span().map_or(usize::MAX, |(_, last)| (last as usize + 1).saturating_mul(dtype.size()))
}
