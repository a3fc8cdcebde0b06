//! The runtime's memory. Each pointer says which side it is on, so a copy's direction is only checked against that.

use super::Current;
use super::stream::Stream;
use crate::memory::BLOCKS;
use crate::prelude::*;

/// Copies pass through the host in pieces of this size, so that Java's heap is never held still for long.
const PIECE_BYTES: usize = 1 << 18;

choices!(
    enum Direction {
        HostToHost = 0,
        HostToDevice = 1,
        DeviceToHost = 2,
        DeviceToDevice = 3,
        Inferred = 4,
    }
);

/// One end of a copy.
enum End {
    Host { region: usize },
    Device(Tensor),
}

impl End {
    fn of(pointer: Memory, bytes: usize) -> Result<End> {
        if pointer.is_on_host() {
            Ok(End::Host { region: pointer.host_region(bytes)? })
        } else {
            pointer.bytes(bytes).map(End::Device)
        }
    }
}

calls!(
    fn cudaMalloc(current: Current, pointer: Out, size: Bytes) -> Result {
        pointer.set(0)?;
        if size.0 == 0 {
            return Ok(());
        }
        let layout = Layout::row_major(&[size.0]).map_err(|_| Error::OutOfMemory { bytes: size.0 })?;
        let block = Tensor::allocate(current.0.device(), DType::U8, layout)?;
        let address = block.address()?;
        BLOCKS.write().insert(address, block);
        pointer.set(address)
    }

    fn cudaFree(pointer: Option<Memory>) -> Result {
        let Some(address) = pointer.map(|pointer| pointer.address()).transpose()? else { return Ok(()) };
        let block = BLOCKS.write().remove(&address);
        block.map(drop).ok_or_else(|| invalid!("pointer is {address:#x}, which cudaMalloc did not give or is freed"))
    }

    /// It stores the size, and Java makes a direct buffer of that for the pointer.
    fn cudaMallocHost(pointer: Out, size: Bytes) -> Result {
        if size.0 > i32::MAX as usize { Err(Error::OutOfMemory { bytes: size.0 }) } else { pointer.set(size.0) }
    }

    fn cudaHostAlloc(pointer: Out, size: Bytes, _flags: i32) -> Result {
        cudaMallocHost(pointer, size)
    }

    /// The collector frees the buffer.
    fn cudaFreeHost(pointer: Option<Memory>) -> Result {
        pointer.map_or(Ok(()), |pointer| pointer.host_region(0).map(drop))
    }

    fn cudaMemcpy(
        current: Current,
        to: Option<Memory>,
        from: Option<Memory>,
        size: Bytes,
        direction: Direction,
    ) -> Result {
        let (size, caller) = (size.0, current.0);
        if size == 0 {
            return Ok(());
        }
        let (Some(to), Some(from)) = (to, from) else { bail!("to or from is null") };
        let actual = i32::from(!to.is_on_host()) + 2 * i32::from(!from.is_on_host());
        let agrees = direction == Direction::Inferred || direction as i32 == actual;
        ensure!(agrees, "direction is {direction:?}, which is not where the pointers lead");
        let (to, from) = (End::of(to, size)?, End::of(from, size)?);
        if let (End::Device(to), End::Device(from)) = (&to, &from) {
            return to.assign(from);
        }
        let mut buffer = vec![0u8; size.min(PIECE_BYTES)];
        for start in (0..size).step_by(PIECE_BYTES) {
            let piece = &mut buffer[..PIECE_BYTES.min(size - start)];
            match &from {
                End::Host { region } => caller.read(*region, start, piece),
                End::Device(bytes) => bytes.read_at(start, piece),
            }?;
            match &to {
                End::Host { region } => caller.write(*region, start, piece),
                End::Device(bytes) => bytes.write_at(start, piece),
            }?;
        }
        Ok(())
    }

    fn cudaMemcpyAsync(
        current: Current,
        to: Option<Memory>,
        from: Option<Memory>,
        size: Bytes,
        direction: Direction,
        _stream: Option<Stream>,
    ) -> Result {
        cudaMemcpy(current, to, from, size, direction)
    }

    fn cudaMemset(pointer: Option<Destination>, value: i32, size: Bytes) -> Result {
        match pointer {
            _ if size.0 == 0 => Ok(()),
            Some(pointer) => pointer.bytes(size.0)?.fill(i64::from(value as u8)),
            None => bail!("pointer is null"),
        }
    }

    fn cudaMemsetAsync(pointer: Option<Destination>, value: i32, size: Bytes, _stream: Option<Stream>) -> Result {
        cudaMemset(pointer, value, size)
    }
);
