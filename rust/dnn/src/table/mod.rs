//! The table of calls.
//!
//! A caller writes a call's arguments as a [`frame`], finds the call by name, and runs it. Each row also has a C
//! function with the call's own parameter list (see [`entry`]), to which a JVM can bind a native method.

#[macro_use]
mod macros;

pub(crate) mod argument;
pub mod entry;
pub mod frame;
mod watch;

use std::sync::LazyLock;

use self::entry::Signature;
use self::frame::{Caller, Frame, Reader};
use crate::status::Refusal;

/// A row of the table.
pub struct Call {
    /// The name in cuDNN, the CUDA runtime or cuBLAS.
    pub name: &'static str,
    pub(crate) signature: fn() -> Signature,
    pub(crate) body: for<'a> fn(&mut Reader<'a>) -> Result<Answer, Refusal>,
}

/// What a call gives back.
#[derive(Debug, Default)]
pub struct Answer {
    /// The status, or else the number that the call returns.
    pub number: i64,
    /// Why the call failed, or else the text that it returns.
    pub text: Option<String>,
    /// Words to store in the frame, each after its position.
    pub results: Vec<(usize, i64)>,
}

impl Call {
    /// The call's C parameters and entry point.
    pub fn signature(&self) -> Signature {
        (self.signature)()
    }

    /// Runs the call on the arguments in `words`.
    pub fn run(&self, caller: &dyn Caller, words: &[i64]) -> Answer {
        let frame = Frame { caller, words, results: Default::default() };
        let mut reader = Reader::new(&frame);
        let watched = nd4j_core::watch::watcher().is_some();
        let outcome = if watched { watch::run(self, reader) } else { (self.body)(&mut reader) };
        let answer = outcome.map(|answer| Answer { results: frame.results.take(), ..answer });
        answer.unwrap_or_else(|Refusal { status, cause }| {
            let number = status.code(self.name);
            crate::runtime::device::note_failure(self.name, number);
            Answer { number, text: Some(format!("{}: {cause}", self.name)), results: Vec::new() }
        })
    }
}

/// Every call, in the order of their names.
pub fn calls() -> &'static [&'static Call] {
    static CALLS: LazyLock<Vec<&Call>> = LazyLock::new(|| {
        let mut calls: Vec<&Call> =
            crate::FAMILIES.iter().flat_map(|(_, files)| files.iter().copied().flatten()).collect();
        calls.sort_unstable_by_key(|call| call.name);
        calls
    });
    &CALLS
}

/// The position in [`calls`] of the call with this name.
pub fn position(name: &str) -> Option<usize> {
    calls().binary_search_by_key(&name, |call| call.name).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown() -> String {
        let mut table = String::from("| Family | Count | Calls |\n|---|---|---|\n");
        for (family, files) in crate::FAMILIES {
            let names: Vec<String> = files.iter().copied().flatten().map(|call| format!("`{}`", call.name)).collect();
            table += &format!("| {family} | {} | {} |\n", names.len(), names.join(", "));
        }
        table
    }

    #[test]
    fn the_table_has_each_of_cudnns_calls_once() {
        assert_eq!(calls().iter().filter(|call| call.name.starts_with("cudnn")).count(), 263);
        assert!(calls().windows(2).all(|pair| pair[0].name != pair[1].name));
    }

    /// The table ends the page. With `UPDATE_DOCS` set, this rewrites it.
    #[test]
    fn the_manual_lists_the_table() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cudnn.md");
        let page = std::fs::read_to_string(path).unwrap();
        let start = page.find("| Family | Count |").unwrap();
        if std::env::var_os("UPDATE_DOCS").is_some() {
            return std::fs::write(path, format!("{}{}", &page[..start], markdown())).unwrap();
        }
        assert!(page[start..] == markdown(), "docs/cudnn.md is stale: run this test with UPDATE_DOCS=1");
    }
}
