//! The table of named ops.

use std::collections::HashMap;

use nd4j_core::{Error, Result};
use once_cell::sync::Lazy;

use crate::call::Call;
use crate::plan::{Planned, Spec};
use crate::refusal::refusal;

const FAMILIES: &[&[&[Op]]] = &[
    crate::codec::OPS,
    crate::elementwise::OPS,
    crate::image::OPS,
    crate::indexing::OPS,
    crate::internal::OPS,
    crate::linalg::OPS,
    crate::loss::OPS,
    crate::inspection::OPS,
    crate::nlp::OPS,
    crate::normalisation::OPS,
    crate::product::OPS,
    crate::random::OPS,
    crate::recurrent::OPS,
    crate::reduction::OPS,
    crate::shape::OPS,
    crate::spatial::OPS,
    crate::text::OPS,
    crate::updater::OPS,
];

/// A registered op.
#[derive(Clone, Copy)]
pub struct Op {
    pub name: &'static str,
    pub synonyms: &'static [&'static str],
    /// The arguments, as `inputs; i: integers; t: reals; b: booleans; d: data types -> outputs`.
    ///
    /// Empty sections are left out. `name?` is optional, and `name...` stands for any number. For example:
    /// `x, axes?; i: exclusive, reverse, axes... -> y`.
    pub signature: &'static str,
    function: fn(&Call) -> Result<Planned>,
}

/// A row for a family's table. See [`Op::signature`].
pub(crate) const fn op(name: &'static str, signature: &'static str, function: fn(&Call) -> Result<Planned>) -> Op {
    Op { name, synonyms: &[], signature, function }
}

impl Op {
    /// Gives the op other names.
    pub(crate) const fn also(self, synonyms: &'static [&'static str]) -> Op {
        Op { synonyms, ..self }
    }

    /// Runs the op into the call's outputs.
    #[inline]
    pub fn execute(&self, call: &Call) -> Result {
        match nd4j_core::watch::watcher() {
            Some(_) => crate::watched::execute(self, call),
            None => self.execute_unwatched(call),
        }
    }

    #[inline]
    pub(crate) fn execute_unwatched(&self, call: &Call) -> Result {
        (self.function)(call).map(drop).map_err(|cause| refusal(self, call, cause))
    }

    /// The outputs that the call needs.
    pub fn output_specs(&self, call: &Call) -> Result<Vec<Spec>> {
        let specs = std::cell::RefCell::default();
        self.execute_unwatched(&Call { query: Some(&specs), ..*call })?;
        Ok(specs.into_inner())
    }
}

/// Every named op, once.
pub fn named_ops() -> impl Iterator<Item = &'static Op> {
    FAMILIES.iter().copied().flatten().copied().flatten()
}

/// The op with this name or synonym.
pub fn named(name: &str) -> Result<&'static Op> {
    static BY_NAME: Lazy<HashMap<&str, &Op>> = Lazy::new(|| {
        let synonyms = named_ops().flat_map(|op| op.synonyms.iter().map(move |&synonym| (synonym, op)));
        synonyms.chain(named_ops().map(|op| (op.name, op))).collect()
    });
    BY_NAME.get(name).copied().ok_or_else(|| Error::Unsupported(format!("there is no op named {name:?}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_registered_twice() {
        let mut seen = std::collections::HashSet::new();
        for name in named_ops().flat_map(|op| op.synonyms.iter().chain([&op.name])) {
            assert!(seen.insert(name), "{name} is registered twice");
        }
    }
}
