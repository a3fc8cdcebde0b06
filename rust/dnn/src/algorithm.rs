//! Algorithm objects: a choice of algorithm that can be saved, and how it performed.

use std::time::Instant;

use crate::handles;
use crate::prelude::*;

/// Marks the bytes that `cudnnSaveAlgorithm` wrote.
const SAVED_MARK: i32 = i32::from_le_bytes(*b"algo");
const SAVED_BYTES: usize = 2 * size_of::<i32>();

#[derive(Clone)]
pub(crate) struct Algorithm(i32);

impl Descriptor for Algorithm {
    const NAME: &str = "an algorithm descriptor";
}

#[derive(Clone)]
struct Performance {
    algorithm: u64,
    /// The descriptor that a search fills in. It goes when this does.
    own: u64,
    status: i32,
    milliseconds: f32,
    memory: usize,
}

impl Descriptor for Performance {
    const NAME: &str = "an algorithm's performance";
}

/// How long `work` takes the device.
pub(crate) fn milliseconds(device: &dyn Device, work: impl FnOnce() -> Result) -> Result<f32> {
    device.synchronise()?;
    let start = Instant::now();
    work()?;
    device.synchronise()?;
    Ok(start.elapsed().as_secs_f32() * 1e3)
}

arguments!(
    /// Where a search among an RNN's algorithms reports. There is one algorithm to find.
    pub(crate) struct Search<'a> {
        _intensity: f32,
        requested: usize,
        returned: Out<'a>,
        results: List<'a>,
    }
);

impl Search<'_> {
    pub(crate) const ALGORITHMS: usize = 1;

    /// Runs `work` once, and reports its time.
    pub(crate) fn time(&self, handle: Handle, work: impl FnOnce() -> Result) -> Result {
        positive("requested", &[self.requested])?;
        let result = Slot::<Performance>::all(self.results, Self::ALGORITHMS)?.remove(0);
        let (own, milliseconds) = (result.get()?.own, milliseconds(handle.device(), work)?);
        result.set(Performance { algorithm: own, own, status: 0, milliseconds, memory: 0 })?;
        self.returned.set(Self::ALGORITHMS)
    }
}

calls!(
    fn cudnnCreateAlgorithmDescriptor(descriptor: New<Algorithm>) -> Result {
        descriptor.create_with(Algorithm(0))
    }

    fn cudnnDestroyAlgorithmDescriptor(descriptor: Slot<Algorithm>) -> Result {
        descriptor.destroy()
    }

    fn cudnnSetAlgorithmDescriptor(descriptor: Slot<Algorithm>, algorithm: i32) -> Result {
        descriptor.set(Algorithm(algorithm))
    }

    fn cudnnGetAlgorithmDescriptor(descriptor: Algorithm, algorithm: Out) -> Result {
        algorithm.set(descriptor.0)
    }

    fn cudnnCopyAlgorithmDescriptor(source: Algorithm, destination: Slot<Algorithm>) -> Result {
        destination.set(source)
    }

    fn cudnnCreateAlgorithmPerformance(performances: Out, count: usize) -> Result {
        performances.0.first(count)?;
        let create = |_| {
            let own = handles::create(Some(Algorithm(0)));
            handles::create(Some(Performance { algorithm: own, own, status: 0, milliseconds: 0.0, memory: 0 }))
        };
        performances.set_all(&(0..count).map(create).collect::<Vec<_>>())
    }

    fn cudnnDestroyAlgorithmPerformance(performances: List, count: usize) -> Result {
        for performance in Slot::<Performance>::all(performances, count)? {
            if let Some(Performance { own, .. }) = performance.optional()? {
                handles::discard(own);
            }
            performance.destroy()?;
        }
        Ok(())
    }

    fn cudnnSetAlgorithmPerformance(
        performance: Slot<Performance>,
        algorithm: Slot<Algorithm>,
        status: i32,
        milliseconds: f32,
        memory: Bytes,
    ) -> Result {
        algorithm.get()?;
        let (algorithm, memory) = (algorithm.handle(), memory.0);
        performance.set(Performance { algorithm, status, milliseconds, memory, ..performance.get()? })
    }

    fn cudnnGetAlgorithmPerformance(
        performance: Performance,
        algorithm: Get,
        status: Get,
        milliseconds: Get,
        memory: Get,
    ) -> Result {
        algorithm.set(performance.algorithm)?;
        status.set(performance.status)?;
        milliseconds.set(performance.milliseconds)?;
        memory.set(performance.memory)
    }

    fn cudnnGetAlgorithmSpaceSize(_handle: Handle, _descriptor: Algorithm, size: Out) -> Result {
        size.set(SAVED_BYTES)
    }

    fn cudnnSaveAlgorithm(_handle: Handle, descriptor: Algorithm, space: Memory, size: Bytes) -> Result {
        ensure!(size.0 >= SAVED_BYTES, "size must be at least {SAVED_BYTES}, but is {}", size.0);
        space.write(&[SAVED_MARK, descriptor.0])
    }

    fn cudnnRestoreAlgorithm(_handle: Handle, space: Memory, size: Bytes, descriptor: Slot<Algorithm>) -> Result {
        ensure!(size.0 >= SAVED_BYTES, "size must be at least {SAVED_BYTES}, but is {}", size.0);
        match space.read(2)?[..] {
            [SAVED_MARK, algorithm] => descriptor.set(Algorithm(algorithm)),
            _ => bail!("space does not hold a saved algorithm"),
        }
    }
);
