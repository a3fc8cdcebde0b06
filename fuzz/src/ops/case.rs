//! The arguments of one call, and their form as text, which fuzz/calls.txt describes.

use std::fmt;

use nd4j_core::DType;

use super::array::{Array, joined, parse_list, parse_type};

/// The arguments of one call.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub(super) inputs: Vec<Array>,
    /// This many of the inputs are also the first outputs.
    pub(super) updated: usize,
    /// The other outputs. If there are none at all, the op's shape query gives them.
    pub(super) outputs: Vec<Array>,
    pub(super) ints: Vec<i64>,
    pub(super) reals: Vec<f64>,
    pub(super) bools: Vec<bool>,
    pub(super) dtypes: Vec<DType>,
}

impl Case {
    /// Adds the argument that `word` spells.
    pub(super) fn add(&mut self, word: &str) -> Result<(), String> {
        match word.split_once(':') {
            Some(("in", array)) => self.inputs.push(array.parse()?),
            Some(("out", array)) => self.outputs.push(array.parse()?),
            Some(("updated", count)) => self.updated = count.parse().map_err(|_| format!("cannot read {count}"))?,
            Some(("i", list)) => self.ints = parse_list(list)?,
            Some(("t", list)) => self.reals = parse_list(list)?,
            Some(("b", list)) => self.bools = parse_list(list)?,
            Some(("d", list)) => self.dtypes = list.split_terminator(',').map(parse_type).collect::<Result<_, _>>()?,
            _ => return Err(format!("cannot read {word}")),
        }
        Ok(())
    }

    pub(super) fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.inputs.iter().chain(&self.outputs)
    }

    pub(super) fn arrays_mut(&mut self) -> impl Iterator<Item = &mut Array> {
        self.inputs.iter_mut().chain(&mut self.outputs)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut words: Vec<String> = self.inputs.iter().map(|input| format!("in:{input}")).collect();
        if self.updated > 0 {
            words.push(format!("updated:{}", self.updated));
        }
        words.extend(self.outputs.iter().map(|output| format!("out:{output}")));
        let reals = joined(self.reals.iter().map(|real| format!("{real:?}")));
        let lists = [("i", joined(&self.ints)), ("t", reals), ("b", joined(&self.bools)), ("d", joined(&self.dtypes))];
        words.extend(lists.iter().filter(|(_, list)| !list.is_empty()).map(|(kind, list)| format!("{kind}:{list}")));
        formatter.write_str(&words.join(" "))
    }
}
