//! Reads an op's signature, for ND4J's op descriptors.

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

fn arity(signature: &str) -> Arity {
    let (arguments, outputs) = signature.split_once("->").unwrap_or((signature, ""));
    let sections = || arguments.split(';').map(str::trim);
    let labelled = |label| sections().find_map(|section| section.strip_prefix(label)).unwrap_or("");
    Arity {
        inputs: required(sections().find(|section| !section.contains(':')).unwrap_or("")),
        outputs: required(outputs),
        reals: required(labelled("t:")),
        ints: required(labelled("i:")),
    }
}

fn required(list: &str) -> i32 {
    let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
    let count = names.filter(|name| !name.ends_with('?') && !name.ends_with("...")).count();
    if count == 0 && list.contains("...") { -1 } else { count as i32 }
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
