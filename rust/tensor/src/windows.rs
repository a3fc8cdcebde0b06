//! Sliding windows over images, `[batch, channels, spatial..]`, as columns, `[batch, channels, taps.., positions..]`.

use nd4j_core::{Dims, Result, WindowAxis, element_count};

use crate::Tensor;

/// Columns are made for this many elements at a time, unless one image has more.
const MOST_COLUMN_ELEMENTS: usize = 4 << 20;

impl Tensor {
    /// Copies the windows of this image into `columns`. Padding reads as `fill`.
    pub fn unfold_into(&self, window: &[WindowAxis], fill: f64, columns: &Tensor) -> Result {
        columns.write_as(self.dtype(), |columns| {
            self.device().unfold(self.apart_from(columns)?.view(), window, fill, columns)
        })
    }

    /// Overwrites each element of `image` with the sum of its places in these columns.
    pub fn fold_into(&self, window: &[WindowAxis], image: &Tensor) -> Result {
        image.write_as(self.dtype(), |image| self.device().fold(self.apart_from(image)?.view(), window, image))
    }
}

/// A run of images, with room for their columns.
pub(crate) struct Chunk<'a> {
    window: &'a [WindowAxis],
    first: usize,
    /// Row-major, so that any reshaping of them is a view.
    pub(crate) columns: Tensor,
}

impl Chunk<'_> {
    /// This chunk's part of a batch.
    pub(crate) fn of(&self, batch: &Tensor) -> Result<Tensor> {
        batch.narrow(0, self.first, self.columns.shape()[0])
    }

    /// Fills the columns from this chunk's part of `images`.
    pub(crate) fn unfold(&self, images: &Tensor, fill: f64) -> Result {
        self.of(images)?.unfold_into(self.window, fill, &self.columns)
    }

    /// Sums the columns into this chunk's part of `images`.
    pub(crate) fn fold(&self, images: &Tensor) -> Result {
        self.columns.fold_into(self.window, &self.of(images)?)
    }
}

/// Cuts `images` into chunks whose columns, of the images' type, take bounded memory. `output` gives the positions.
pub(crate) fn for_each_chunk(
    window: &[WindowAxis],
    images: &Tensor,
    output: &Tensor,
    mut work: impl FnMut(&Chunk) -> Result,
) -> Result {
    let taps = window.iter().map(|axis| axis.size);
    let mut shape: Dims = images.shape()[..2].iter().copied().chain(taps).collect();
    shape.extend_from_slice(&output.shape()[2..]);
    let batch = shape[0];
    shape[0] = (MOST_COLUMN_ELEMENTS / element_count(&shape[1..])?.max(1)).max(1).min(batch);
    let columns = images.scratch(&shape)?;
    for first in (0..batch).step_by(shape[0].max(1)) {
        work(&Chunk { window, first, columns: columns.narrow(0, 0, shape[0].min(batch - first))? })?;
    }
    Ok(())
}
