//! Every op, each with the calls from which its cases start.

use std::fs;
use std::path::Path;

use nd4j_ops::{Family, Op, named, named_ops, numbered};

use super::array::Array;
use super::case::Case;
use super::mutate::mutate;
use crate::Choices;

/// Above the number of any numbered op.
const NUMBERS: usize = 100;

/// Every named and numbered op.
pub struct Corpus {
    pub subjects: Vec<Subject>,
}

/// An op under test.
pub struct Subject {
    /// The op's name, after its family and a dot if it is numbered.
    pub name: String,
    pub(super) op: &'static Op,
    pub(super) traits: Traits,
    calls: Vec<Case>,
}

/// Where an op, by its definition, departs from the rule. fuzz/calls.txt says what each means.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub by_layout: bool,
    pub by_type: bool,
    pub not_unique: bool,
    pub reads_outputs: bool,
    pub uses_up_input: bool,
    pub prints: bool,
    pub never_runs: bool,
}

impl Corpus {
    /// Reads fuzz/calls.txt, and the calls of the op records from the file that `:tests:writeRecordCalls` writes.
    pub fn read(records: &Path) -> Result<Corpus, String> {
        let mut subjects: Vec<Subject> = named_ops().map(|op| Subject::new(op.name.into(), op)).collect();
        for family in Family::ALL {
            let ops = (0..NUMBERS).filter_map(|number| numbered(family, number).ok());
            subjects.extend(ops.map(|op| Subject::new(format!("{family:?}.{}", op.name), op)));
        }
        let mut corpus = Corpus { subjects };
        let recorded = fs::read_to_string(records).map_err(|cause| format!("{}: {cause}", records.display()))?;
        let lines = include_str!("../../calls.txt").lines().chain(recorded.lines());
        for line in lines.filter(|line| !line.starts_with('#')) {
            corpus.add(line).map_err(|cause| format!("{cause}, in: {line}"))?;
        }
        Ok(corpus)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_whitespace();
        for pattern in words.next().unwrap_or_default().split_terminator('|') {
            let pattern = named(pattern).map_or(pattern, |op| op.name);
            let mut chosen = self.subjects.iter_mut().filter(|subject| subject.matches(pattern)).peekable();
            chosen.peek().ok_or_else(|| format!("no op is named {pattern}"))?;
            chosen.try_for_each(|subject| subject.add(words.clone()))?;
        }
        Ok(())
    }
}

impl Subject {
    fn new(name: String, op: &'static Op) -> Subject {
        Subject { name, op, traits: Traits::default(), calls: Vec::new() }
    }

    /// Whether `pattern` is the name, or a start of it and a star.
    pub fn matches(&self, pattern: &str) -> bool {
        pattern.strip_suffix('*').map_or(self.name == pattern, |start| self.name.starts_with(start))
    }

    /// Whether the op's purpose is to print.
    pub fn prints(&self) -> bool {
        self.traits.prints
    }

    /// Whether every call is refused, since SameDiff runs the op itself or the op has no meaning.
    pub fn never_runs(&self) -> bool {
        self.traits.never_runs
    }

    /// The corpus's own call with this number, while those last, and else a mutant.
    pub fn case(&self, number: usize, choices: &mut Choices) -> Case {
        self.calls.get(number).cloned().unwrap_or_else(|| self.mutant(choices))
    }

    /// One of the corpus's calls, changed.
    pub fn mutant(&self, choices: &mut Choices) -> Case {
        let mut case = match self.calls.len() {
            0 => self.guess(),
            count => self.calls[choices.below(count)].clone(),
        };
        mutate(&mut case, choices);
        case
    }

    /// A call with as many arguments as the signature asks for.
    fn guess(&self) -> Case {
        let arity = self.op.arity();
        let count = |required: i32| required.unsigned_abs() as usize;
        Case {
            inputs: vec![Array::filled(nd4j_core::DType::F32, &[3, 3], 1); count(arity.inputs)],
            ints: vec![1; count(arity.ints)],
            reals: vec![0.5; count(arity.reals)],
            ..Case::default()
        }
    }

    fn add<'a>(&mut self, words: impl Iterator<Item = &'a str>) -> Result<(), String> {
        let mut call = None;
        for word in words {
            match word {
                "by-layout" => self.traits.by_layout = true,
                "by-type" => self.traits.by_type = true,
                "not-unique" => self.traits.not_unique = true,
                "reads-outputs" => self.traits.reads_outputs = true,
                "uses-up-input" => self.traits.uses_up_input = true,
                "prints" => self.traits.prints = true,
                "never-runs" => self.traits.never_runs = true,
                _ => call.get_or_insert_with(Case::default).add(word)?,
            }
        }
        self.calls.extend(call);
        Ok(())
    }
}
