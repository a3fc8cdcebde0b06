//! Operands in a device's memory, between guard zones, with a copy of every byte for comparison.

use nd4j_core::{Device, Layout, Scalar};
use nd4j_tensor::Tensor;

use super::array::{Array, load};
use crate::Choices;

/// In elements. Under AddressSanitizer a buffer has none, so that a stray read shows too.
const GUARD: usize = if cfg!(feature = "libfuzzer") { 0 } else { 32 };

/// What lies between and round the elements: NaN as any float, and out of range as any index.
const JUNK: u8 = 0xff;

/// Where an array's elements lie.
#[derive(Clone)]
pub(super) struct Place {
    pub buffer: usize,
    pub layout: Layout,
}

pub(super) fn dense(shape: &[usize]) -> Layout {
    shifted(&Layout::row_major(shape).expect("the shape was checked"), 0)
}

/// A layout with its axes in any order, with gaps, and with some running backwards.
pub(super) fn scattered(shape: &[usize], choices: &mut Choices) -> Layout {
    if shape.contains(&0) {
        return dense(shape);
    }
    let mut axes: Vec<usize> = (0..shape.len()).rev().collect();
    match choices.below(3) {
        0 => axes.reverse(),
        1 => choices.shuffle(&mut axes),
        _ => {}
    }
    let (mut strides, mut step, mut offset) = (vec![0; shape.len()], 1, choices.below(3) as isize);
    let mut gaps_left = choices.below(3);
    for axis in axes {
        if gaps_left > 0 && choices.one_in(2) {
            (step, gaps_left) = (step + 1, gaps_left - 1);
        }
        let backwards = choices.one_in(12);
        strides[axis] = if backwards { -step } else { step };
        offset += if backwards { step * (shape[axis] as isize - 1) } else { 0 };
        step *= shape[axis] as isize;
    }
    shifted(&Layout::new(shape, &strides, 0).expect("the shape was checked"), offset)
}

/// The layout with one stride on every axis. With 0 it is that of a broadcast scalar.
pub(super) fn evenly(shape: &[usize], stride: isize) -> Layout {
    shifted(&Layout::new(shape, &vec![stride; shape.len()], 0).expect("the shape was checked"), 0)
}

fn shifted(layout: &Layout, offset: isize) -> Layout {
    Layout::new(layout.shape(), layout.strides(), offset + GUARD as isize).expect("the layout exists")
}

/// The first byte of each element, in row-major order.
fn addresses(array: &Array, layout: &Layout) -> Vec<usize> {
    if layout.is_empty() {
        return Vec::new();
    }
    let mut positions = vec![layout.offset()];
    for (&length, &stride) in layout.shape().iter().zip(layout.strides()) {
        positions = positions.iter().flat_map(|start| (0..length as isize).map(move |k| start + k * stride)).collect();
    }
    positions.iter().map(|&position| position as usize * array.dtype.size()).collect()
}

/// The host's picture of some buffers.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Picture(Vec<Vec<u8>>);

impl Picture {
    /// Stores an array, in a buffer that grows to hold it.
    pub fn store(&mut self, array: &Array, place: &Place) {
        self.0.resize(self.0.len().max(place.buffer + 1), Vec::new());
        let (buffer, size, addresses) =
            (&mut self.0[place.buffer], array.dtype.size(), addresses(array, &place.layout));
        let end = addresses.iter().max().map_or(0, |last| last + size) + GUARD * size;
        buffer.resize(buffer.len().max(end), JUNK);
        for (&address, bytes) in addresses.iter().zip(array.stored().iter().cycle()) {
            buffer[address..address + size].copy_from_slice(&bytes[..size]);
        }
    }

    /// The elements of an array like `model`.
    pub fn load(&self, model: &Array, place: &Place) -> Vec<Scalar> {
        let element = |address: usize| load(model.dtype, &self.0[place.buffer][address..][..model.dtype.size()]);
        addresses(model, &place.layout).into_iter().map(element).collect()
    }

    /// Takes over the bytes of one array from another picture.
    pub fn adopt(&mut self, other: &Picture, model: &Array, place: &Place) {
        for address in addresses(model, &place.layout) {
            let bytes = address..address + model.dtype.size();
            self.0[place.buffer][bytes.clone()].copy_from_slice(&other.0[place.buffer][bytes]);
        }
    }

    /// The first buffer that is not the same in both pictures.
    pub fn difference(&self, other: &Picture) -> Option<usize> {
        self.0.iter().zip(&other.0).position(|(own, theirs)| own != theirs)
    }

    pub fn upload(&self, device: &'static dyn Device) -> Vec<Tensor> {
        let upload = |bytes: &Vec<u8>| Tensor::from_slice(device, &[bytes.len()], bytes).expect("a buffer is small");
        self.0.iter().map(upload).collect()
    }

    pub fn download(buffers: &[Tensor]) -> Picture {
        Picture(buffers.iter().map(|buffer| buffer.to_vec().expect("the device still works")).collect())
    }
}
