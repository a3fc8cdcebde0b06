//! Filter descriptors: `[output channels, input channels of a group, taps..]`, dense in a format.

use super::descriptor::{Format, Four, GetFour, checked_rank};
use crate::prelude::*;
use crate::table::frame::Record;

#[derive(Clone)]
pub(crate) struct FilterDescriptor {
    pub(crate) tensor: TensorDescriptor,
    pub(crate) format: Format,
}

impl Descriptor for FilterDescriptor {
    const NAME: &str = "a filter descriptor";

    fn of_array(record: &Record) -> Result<FilterDescriptor> {
        let tensor = TensorDescriptor::of_array(record)?;
        let channels_last = tensor.layout.strides().get(1) == Some(&1) && !tensor.layout.is_row_major();
        Ok(FilterDescriptor {
            tensor,
            format: if channels_last { Format::ChannelsLast } else { Format::ChannelsFirst },
        })
    }
}

impl FilterDescriptor {
    pub(crate) fn new(format: Format, dtype: DType, shape: &[usize]) -> Result<FilterDescriptor> {
        Ok(FilterDescriptor { tensor: TensorDescriptor::packed(format, dtype, shape)?, format })
    }
}

impl From<FilterDescriptor> for TensorDescriptor {
    fn from(filter: FilterDescriptor) -> TensorDescriptor {
        filter.tensor
    }
}

calls!(
    fn cudnnCreateFilterDescriptor(filter: New<FilterDescriptor>) -> Result {
        filter.create()
    }

    fn cudnnDestroyFilterDescriptor(filter: Slot<FilterDescriptor>) -> Result {
        filter.destroy()
    }

    fn cudnnSetFilter4dDescriptor(filter: Slot<FilterDescriptor>, dtype: DType, format: Format, shape: Four) -> Result {
        filter.set(FilterDescriptor::new(format, dtype, &shape.values())?)
    }

    fn cudnnGetFilter4dDescriptor(filter: FilterDescriptor, dtype: Get, format: Get, shape: GetFour) -> Result {
        dtype.set(filter.tensor.dtype)?;
        format.set(filter.format)?;
        shape.set("filter", filter.tensor.shape())
    }

    fn cudnnSetFilterNdDescriptor(
        filter: Slot<FilterDescriptor>,
        dtype: DType,
        format: Format,
        rank: usize,
        shape: List,
    ) -> Result {
        filter.set(FilterDescriptor::new(format, dtype, &shape.counts(checked_rank(rank)?)?)?)
    }

    fn cudnnGetFilterNdDescriptor(
        filter: FilterDescriptor,
        requested: usize,
        dtype: Get,
        format: Get,
        rank: Get,
        shape: Get,
    ) -> Result {
        dtype.set(filter.tensor.dtype)?;
        format.set(filter.format)?;
        rank.set(filter.tensor.layout.rank())?;
        shape.set_first(requested, filter.tensor.shape())
    }

    fn cudnnGetFilterSizeInBytes(filter: FilterDescriptor, size: Out) -> Result {
        size.set(filter.tensor.bytes())
    }
);
