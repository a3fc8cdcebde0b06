//! Workspaces, and the reserve spaces in which a forward pass leaves tensors for the backward one.

use nd4j_core::element_count;

use crate::prelude::*;

arguments!(
    /// A workspace or a reserve space. No call here needs a workspace: each takes its temporaries from the device.
    pub(crate) struct Space<'a> {
        pub(crate) space: Option<Destination<'a>>,
        pub(crate) space_size: Bytes,
    }

    /// A [`Space`] as the newer calls give it.
    pub(crate) struct SpaceSizeFirst<'a> {
        pub(crate) space_size: Bytes,
        pub(crate) space: Option<Destination<'a>>,
    }
);

impl<'a> From<SpaceSizeFirst<'a>> for Space<'a> {
    fn from(SpaceSizeFirst { space_size, space }: SpaceSizeFirst<'a>) -> Space<'a> {
        Space { space, space_size }
    }
}

impl Space<'_> {
    /// Its first `needed` bytes. `name` is for messages.
    pub(crate) fn bytes(&self, name: &'static str, needed: usize) -> Result<Tensor> {
        let (space, Bytes(size)) = (self.space.ok_or_else(|| invalid!("{name} is null"))?, self.space_size);
        ensure!(needed <= size, "{name} needs {needed} bytes, but its size is given as {size}");
        space.renamed(name).bytes(needed)
    }
}

/// Cuts a reserve space into the tensors that a forward pass leaves for the backward one.
///
/// The same code then measures the space, by cutting up none.
pub(crate) struct Reserve<'a> {
    device: &'static dyn Device,
    supply: Supply<'a>,
    used: usize,
}

enum Supply<'a> {
    Measuring,
    Temporary,
    Given(&'a Space<'a>),
}

impl<'a> Reserve<'a> {
    /// Each part starts on a cache line of its own.
    const ALIGNMENT: usize = 64;

    /// Takes the parts from `space` or, for a pass that no backward one follows, from new memory.
    pub(crate) fn new(device: &'static dyn Device, space: Option<&'a Space<'a>>) -> Reserve<'a> {
        Reserve { device, supply: space.map_or(Supply::Temporary, Supply::Given), used: 0 }
    }

    /// The bytes that `cut` takes.
    pub(crate) fn measure<T>(
        device: &'static dyn Device,
        cut: impl FnOnce(&mut Reserve) -> Result<T>,
    ) -> Result<usize> {
        let mut reserve = Reserve { device, supply: Supply::Measuring, used: 0 };
        cut(&mut reserve)?;
        Ok(reserve.used)
    }

    /// Whether a backward pass can follow.
    pub(crate) fn lasts(&self) -> bool {
        !matches!(self.supply, Supply::Temporary)
    }

    /// The next part, which is row-major. An empty one may not be written.
    pub(crate) fn take(&mut self, dtype: DType, shape: &[usize]) -> Result<Tensor> {
        let start = self.used.next_multiple_of(Self::ALIGNMENT);
        self.used = start + element_count(shape)? * dtype.size();
        element_count(&[self.used])?;
        match self.supply {
            Supply::Measuring => Tensor::counter(self.device, shape),
            Supply::Temporary if self.used == start => Tensor::counter(self.device, shape),
            Supply::Temporary => Tensor::uninitialised(self.device, dtype, shape),
            Supply::Given(space) => retyped(&space.bytes("reserve", self.used)?, start, dtype, shape),
        }
    }
}

/// A row-major tensor in a run of bytes, from byte `start` on.
pub(crate) fn retyped(bytes: &Tensor, start: usize, dtype: DType, shape: &[usize]) -> Result<Tensor> {
    let first = bytes.offset() as usize + start;
    ensure!(first.is_multiple_of(dtype.size()), "a space is not aligned for {dtype}");
    let layout = Layout::new(shape, Layout::row_major(shape)?.strides(), (first / dtype.size()) as isize)?;
    Ok(Tensor::new(bytes.device(), bytes.reinterpret(dtype, layout)?))
}
