//! Reads an op's signature, for ND4J's op descriptors and for messages.

use crate::registry::Op;

/// How many arguments of each kind an op needs. As in ND4J's descriptors, -1 stands for any number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    pub inputs: i32,
    pub outputs: i32,
    pub reals: i32,
    pub ints: i32,
}

impl Op {
    /// Whether ND4J knows the op. The others serve only this backend's own Java.
    pub fn is_public(&self) -> bool {
        !self.name.starts_with("rust.")
    }

    /// The numbers of arguments that the signature requires.
    pub fn arity(&self) -> Arity {
        arity(self.signature)
    }
}

/// The lists of names in a signature. Each name keeps its `?` or `...`.
pub(crate) struct Signature(&'static str);

impl Signature {
    pub(crate) fn of(op: &Op) -> Signature {
        Signature(op.signature)
    }

    pub(crate) fn inputs(&self) -> Vec<&'static str> {
        names(self.sections().find(|section| !section.contains(':')))
    }

    /// The arguments after a label such as `i:`.
    pub(crate) fn labelled(&self, label: &str) -> Vec<&'static str> {
        names(self.sections().find_map(|section| section.strip_prefix(label)))
    }

    pub(crate) fn outputs(&self) -> Vec<&'static str> {
        names(self.0.split("->").nth(1))
    }

    fn sections(&self) -> impl Iterator<Item = &'static str> {
        self.0.split("->").take(1).flat_map(|arguments| arguments.split(';')).map(str::trim)
    }
}

fn names(list: Option<&'static str>) -> Vec<&'static str> {
    list.unwrap_or("").split(',').map(str::trim).filter(|name| !name.is_empty()).collect()
}

fn arity(signature: &'static str) -> Arity {
    let signature = Signature(signature);
    Arity {
        inputs: required(&signature.inputs()),
        outputs: required(&signature.outputs()),
        reals: required(&signature.labelled("t:")),
        ints: required(&signature.labelled("i:")),
    }
}

fn required(names: &[&str]) -> i32 {
    let count = names.iter().filter(|name| !name.ends_with('?') && !name.ends_with("...")).count();
    if count == 0 && names.iter().any(|name| name.ends_with("...")) { -1 } else { count as i32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_required_names_count() {
        let cumsum = arity("x, axes?; i: exclusive, reverse, axes... -> y");
        assert_eq!(cumsum, Arity { inputs: 1, outputs: 1, reals: 0, ints: 2 });
        assert_eq!(arity("xs...; t: scale? -> ys..."), Arity { inputs: -1, outputs: -1, reals: 0, ints: 0 });
        assert_eq!(arity("t: start, stop; d: type? -> y"), Arity { inputs: 0, outputs: 1, reals: 2, ints: 0 });
    }
}
