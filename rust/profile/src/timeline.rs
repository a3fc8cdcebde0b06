//! The latest events, and their JSON in the Trace Event Format that Perfetto reads.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::signature::Signature;
use crate::threads::Thread;

/// They take about 16 MB here, and about 40 MB as JSON.
const MOST_EVENTS: usize = 1 << 18;

#[derive(Clone)]
pub(crate) enum Event {
    Work { signature: Arc<Signature>, thread: Arc<Thread>, length: Duration },
    Region { name: Arc<str>, thread: Arc<Thread>, length: Duration },
    Memory { gpu: Option<usize>, bytes_in_use: i64 },
}

#[derive(Clone, Default)]
pub(crate) struct Timeline {
    /// Each with its start, counted from the recording's.
    events: VecDeque<(Duration, Event)>,
    pub dropped: u64,
}

impl Timeline {
    pub(crate) fn add(&mut self, start: Duration, event: Event) {
        if self.events.len() == MOST_EVENTS {
            self.events.pop_front();
            self.dropped += 1;
        }
        self.events.push_back((start, event));
    }

    pub(crate) fn write_json(&self, mut output: impl Write) -> io::Result<()> {
        let process = std::process::id();
        let title = match self.dropped {
            0 => "nd4j-rust".into(),
            dropped => format!("nd4j-rust ({dropped} earlier events dropped)"),
        };
        let first = json!({"ph": "M", "name": "process_name", "pid": process, "args": {"name": title}});
        write!(output, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{first}")?;
        for mut event in self.thread_names().chain(self.events.iter().map(|(start, event)| event.to_json(*start))) {
            event["pid"] = process.into();
            write!(output, ",\n{event}")?;
        }
        output.write_all(b"\n]}\n")?;
        output.flush()
    }

    fn thread_names(&self) -> impl Iterator<Item = Value> {
        let mut names = BTreeMap::new();
        for (_, event) in &self.events {
            if let Event::Work { thread, .. } | Event::Region { thread, .. } = event {
                names.insert(thread.id, &*thread.name);
            }
        }
        names.into_iter().map(|(id, name)| json!({"ph": "M", "name": "thread_name", "tid": id, "args": {"name": name}}))
    }
}

impl Event {
    fn to_json(&self, start: Duration) -> Value {
        let slice = |category: &str, name: &str, thread: &Thread, length: Duration| {
            json!({
                "ph": "X",
                "cat": category,
                "name": name,
                "tid": thread.id,
                "ts": microseconds(start),
                "dur": microseconds(length),
            })
        };
        match self {
            Event::Region { name, thread, length } => slice("region", name, thread, *length),
            Event::Work { signature, thread, length } => {
                let mut event = slice("op", signature.name, thread, *length);
                event["args"] = json!({"operands": signature.operands, "device": signature.device()});
                event
            }
            Event::Memory { gpu, bytes_in_use } => {
                let name = gpu.map_or("Host memory".into(), |gpu| format!("GPU {gpu} memory"));
                json!({"ph": "C", "name": name, "ts": microseconds(start), "args": {"bytes": bytes_in_use}})
            }
        }
    }
}

fn microseconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        const HOSTILE: &str = "\"}]}\\\n\0</script>\u{2028}é😀";
        let thread = Arc::new(Thread { id: 4, name: HOSTILE.into() });
        let signature = Arc::new(Signature { name: HOSTILE, gpu: Some(1), operands: HOSTILE.into() });
        let (mut timeline, length) = (Timeline::default(), Duration::from_nanos(1500));
        timeline.add(Duration::ZERO, Event::Region { name: HOSTILE.into(), thread: thread.clone(), length });
        timeline.add(Duration::from_micros(2), Event::Work { signature, thread, length });

        let mut text = Vec::new();
        timeline.write_json(&mut text).unwrap();
        let trace: Value = serde_json::from_slice(&text).unwrap();
        let [_, thread, region, op] = &trace["traceEvents"].as_array().unwrap()[..] else { panic!("{trace}") };
        for name in [&thread["args"]["name"], &region["name"], &op["name"], &op["args"]["operands"]] {
            assert_eq!(name, HOSTILE);
        }
        assert_eq!([&op["ts"], &op["dur"], &op["args"]["device"]], [&json!(2.0), &json!(1.5), &json!("cuda:1")]);
    }

    #[test]
    fn the_oldest_events_give_way() {
        let mut timeline = Timeline::default();
        for number in 0..MOST_EVENTS as u64 + 3 {
            timeline.add(Duration::from_nanos(number), Event::Memory { gpu: None, bytes_in_use: 0 });
        }
        assert_eq!((timeline.events.len(), timeline.dropped), (MOST_EVENTS, 3));
        assert_eq!(timeline.events[0].0, Duration::from_nanos(3));
    }
}
