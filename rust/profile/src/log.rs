//! Text logs that outlive a crash: each line goes to the system at once, and an op's before it runs.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;

use crate::{listeners, threads};

/// A log that grows past this keeps only its last quarter.
const MOST_BYTES: u64 = 64 << 20;

/// A file of bounded size with a line for each note: the time, the thread and the text.
pub struct Log {
    most_bytes: u64,
    state: Mutex<State>,
}

struct State {
    file: File,
    bytes: u64,
    /// A full disk must not fail an op, so the error waits for [`Log::sync`].
    failure: Option<io::Error>,
}

/// Sets the log in which each op is noted, or `None` for no log.
pub fn set_op_log(log: Option<Arc<Log>>) {
    listeners::change(|listeners| listeners.op_log = log);
}

impl Log {
    /// Continues a file that exists.
    pub fn open(path: &Path) -> io::Result<Log> {
        let mut file = OpenOptions::new().read(true).write(true).open(path)?;
        let bytes = file.seek(SeekFrom::End(0))?;
        Ok(Log { most_bytes: MOST_BYTES, state: Mutex::new(State { file, bytes, failure: None }) })
    }

    /// Adds a line. Control characters are escaped, so that no text can pass for a line of its own.
    pub fn note(&self, text: &str) {
        let seconds = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let line = format!("{seconds:.6} {:?} {}\n", threads::current().name, text.escape_debug());
        let mut state = self.state.lock();
        if let Err(failure) = state.append(&line, self.most_bytes) {
            state.failure = Some(failure);
        }
    }

    /// Waits until the lines are on the disk. Fails if any line since the last call could not be written.
    pub fn sync(&self) -> io::Result<()> {
        let mut state = self.state.lock();
        state.failure.take().map_or_else(|| state.file.sync_data(), Err)
    }
}

impl State {
    fn append(&mut self, line: &str, most_bytes: u64) -> io::Result<()> {
        if self.bytes > most_bytes {
            self.keep_last(most_bytes / 4)?;
        }
        self.file.write_all(line.as_bytes())?;
        self.bytes += line.len() as u64;
        Ok(())
    }

    fn keep_last(&mut self, bytes: u64) -> io::Result<()> {
        let mut tail = Vec::new();
        self.file.seek(SeekFrom::Start(self.bytes - bytes))?;
        self.file.read_to_end(&mut tail)?;
        let whole_lines = tail.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
        self.file.rewind()?;
        self.file.write_all(whole_lines)?;
        self.bytes = whole_lines.len() as u64;
        self.file.set_len(self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_stays_small_and_keeps_its_latest_lines_whole() {
        let path = std::env::temp_dir().join(format!("nd4j-rust-log-test-{}", std::process::id()));
        File::create_new(&path).unwrap();
        let log = Log { most_bytes: 4000, ..Log::open(&path).unwrap() };
        for number in 0..500 {
            log.note(&format!("one\nline {number}"));
        }
        log.sync().unwrap();
        let text = std::fs::read_to_string(&path).unwrap();
        std::fs::remove_file(&path).unwrap();

        assert!((800..4200).contains(&text.len()), "{} bytes", text.len());
        for (line, number) in text.lines().rev().zip((0..500).rev()) {
            let (seconds, rest) = line.split_once(' ').unwrap();
            assert!(seconds.parse::<f64>().unwrap() > 1e9, "{line}");
            assert!(rest.ends_with(&format!("\" one\\nline {number}")), "{line}");
        }
    }
}
