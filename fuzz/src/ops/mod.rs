//! The property of every op: a call gives a right result, or a clean error.
//!
//! A [`Case`] starts as a valid call from the [`Corpus`], and is changed in ways that may or may not keep it valid.
//! [`judge`] runs it on dense arrays, on scattered ones and in a wider type, and compares.

mod array;
mod case;
mod corpus;
mod judge;
mod memory;
mod mutate;
mod run;

use std::env;
use std::sync::LazyLock;

use crate::Choices;

pub use case::Case;
pub use corpus::{Corpus, Subject};
pub use judge::{Verdict, judge};

/// Judges the case that a fuzzer's bytes choose, and panics at a fault. `RECORD_CALLS` names the file of calls.
pub fn any_op(bytes: &[u8]) {
    static CORPUS: LazyLock<Corpus> = LazyLock::new(|| {
        let records = env::var_os("RECORD_CALLS").expect("RECORD_CALLS must be set");
        Corpus::read(records.as_ref()).unwrap_or_else(|error| panic!("{error}"))
    });
    let mut choices = Choices::following(bytes);
    let subject = &CORPUS.subjects[choices.below(CORPUS.subjects.len())];
    if !subject.prints()
        && let Err(fault) = judge(subject, subject.mutant(&mut choices), nd4j_cpu::device(), &mut choices)
    {
        panic!("{fault}");
    }
}
