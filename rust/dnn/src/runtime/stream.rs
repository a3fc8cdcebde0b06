//! Streams and events. A device does all its work in the order in which it was asked, which is an order that any set of
//! streams allows; so a stream is only a name. Recording an event waits for the device, and notes the time.

use std::time::Instant;

use super::Current;
use crate::prelude::*;

#[derive(Clone)]
pub(crate) struct Stream;

impl Descriptor for Stream {
    const NAME: &str = "a stream";
}

#[derive(Clone)]
struct Event(Option<Instant>);

impl Descriptor for Event {
    const NAME: &str = "an event";
}

calls!(
    fn cudaStreamCreate(stream: New<Stream>) -> Result {
        stream.create_with(Stream)
    }

    fn cudaStreamCreateWithFlags(stream: New<Stream>, _flags: i32) -> Result {
        stream.create_with(Stream)
    }

    fn cudaStreamDestroy(stream: Slot<Stream>) -> Result {
        stream.destroy()
    }

    fn cudaStreamSynchronize(current: Current, _stream: Option<Stream>) -> Result {
        current.0.device().synchronise()
    }

    fn cudaStreamQuery(current: Current, _stream: Option<Stream>) -> Result {
        current.0.device().synchronise()
    }

    fn cudaStreamWaitEvent(_stream: Option<Stream>, _event: Event, _flags: i32) -> Result {
        Ok(())
    }

    fn cudaEventCreate(event: New<Event>) -> Result {
        event.create_with(Event(None))
    }

    fn cudaEventCreateWithFlags(event: New<Event>, _flags: i32) -> Result {
        event.create_with(Event(None))
    }

    fn cudaEventDestroy(event: Slot<Event>) -> Result {
        event.destroy()
    }

    fn cudaEventRecord(current: Current, event: Slot<Event>, _stream: Option<Stream>) -> Result {
        current.0.device().synchronise()?;
        event.set(Event(Some(Instant::now())))
    }

    fn cudaEventSynchronize(_event: Event) -> Result {
        Ok(())
    }

    fn cudaEventQuery(_event: Event) -> Result {
        Ok(())
    }

    fn cudaEventElapsedTime(milliseconds: Out, start: Event, end: Event) -> Result {
        let (Some(start), Some(end)) = (start.0, end.0) else { bail!("start or end has not been recorded") };
        milliseconds.set((end.duration_since(start).as_secs_f64() - start.duration_since(end).as_secs_f64()) * 1e3)
    }
);
