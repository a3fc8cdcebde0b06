//! The few calls of the CUDA runtime and of cuBLAS that programs need beside cuDNN.
//!
//! They show one device, number 0, which is the caller's: the CPU or a GPU.

pub(crate) mod blas;
pub(crate) mod device;
pub(crate) mod memory;
pub(crate) mod stream;

use nd4j_core::Result;

use crate::table::argument::Argument;
use crate::table::frame::{Caller, Reader};

/// The caller, for the runtime's calls, which have no handle. It takes no C parameter.
struct Current<'a>(&'a dyn Caller);

impl<'a> Argument<'a> for Current<'a> {
    type Parts<Rest> = Rest;
    const RECORDS: usize = 0;

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        Ok(Current(reader.caller()))
    }
}
