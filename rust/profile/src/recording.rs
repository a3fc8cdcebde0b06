//! One stretch of profiling. Several may run at once.

use std::collections::HashMap;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use serde_json::json;

use crate::regions::{self, Region};
use crate::signature::Signature;
use crate::table::Table;
use crate::timeline::{Event, Timeline};
use crate::{listeners, threads};

/// The op table and the timeline of all threads, from its start to its stop.
pub struct Recording {
    start: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    table: Table,
    timeline: Timeline,
    bytes_in_use: HashMap<Option<usize>, i64>,
    stop: Option<Instant>,
}

impl Recording {
    /// Starts to record. The memory counters start from `bytes_in_use`: the host's, then each GPU's.
    pub fn start(bytes_in_use: &[i64]) -> Arc<Recording> {
        let recording = Arc::new(Recording { start: Instant::now(), state: Mutex::default() });
        for (index, &bytes) in bytes_in_use.iter().enumerate() {
            recording.add_memory(index.checked_sub(1), bytes);
        }
        listeners::change(|listeners| listeners.recordings.push(recording.clone()));
        recording
    }

    /// Stops, unless it has. Regions that are open end here.
    pub fn stop(&self) {
        listeners::change(|listeners| listeners.recordings.retain(|other| !std::ptr::eq(&**other, self)));
        let now = Instant::now();
        self.add_regions(&regions::open_where(|_| true), now);
        self.state.lock().stop.get_or_insert(now);
    }

    /// The table so far as JSON: `nanos` since the start, the timeline's `dropped` events, and the `rows`.
    pub fn table_json(&self) -> String {
        let state = self.state.lock();
        let nanos = (state.stop.unwrap_or_else(Instant::now) - self.start).as_nanos() as u64;
        json!({"nanos": nanos, "dropped": state.timeline.dropped, "rows": state.table.to_json()}).to_string()
    }

    /// Writes the timeline so far for Perfetto. Ops go on meanwhile.
    pub fn write_trace(&self, output: impl Write) -> io::Result<()> {
        let state = self.state.lock();
        let (mut timeline, running) = (state.timeline.clone(), state.stop.is_none());
        drop(state);
        self.place_regions(&mut timeline, &regions::open_where(|_| running), Instant::now());
        timeline.write_json(output)
    }

    pub(crate) fn add_work(&self, signature: &Signature, bytes: usize, span: &Range<Instant>) {
        let (thread, length) = (threads::current(), span.end - span.start);
        self.update(|state| {
            let signature = state.table.add(signature, length, bytes);
            state.timeline.add(span.start - self.start, Event::Work { signature, thread, length });
        });
    }

    pub(crate) fn add_memory(&self, gpu: Option<usize>, change: i64) {
        self.update(|state| {
            // A block that the starting count did not include may be freed.
            let bytes_in_use = state.bytes_in_use.entry(gpu).or_default();
            *bytes_in_use = (*bytes_in_use + change).max(0);
            state.timeline.add(self.start.elapsed(), Event::Memory { gpu, bytes_in_use: *bytes_in_use });
        });
    }

    pub(crate) fn add_regions(&self, regions: &[Region], end: Instant) {
        self.update(|state| self.place_regions(&mut state.timeline, regions, end));
    }

    fn place_regions(&self, timeline: &mut Timeline, regions: &[Region], end: Instant) {
        for region in regions {
            let Region { name, thread, start, .. } = region.clone();
            let start = start.max(self.start);
            timeline.add(start - self.start, Event::Region { name, thread, length: end - start });
        }
    }

    /// An op that was running at the stop must not change results that the user has already seen.
    fn update(&self, edit: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        if state.stop.is_none() {
            edit(&mut state);
        }
    }
}
