//! A descriptor of the graph API: a kind, and a list of values for each attribute that has been set.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::attributes::{Element, Kind, describe};
use crate::context::Context;
use crate::prelude::*;
use crate::table::argument::{Coded, count};

#[derive(Clone)]
pub(super) enum Values {
    /// Also codes, truth values, handles and addresses.
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    /// Finalised descriptors, which stay as they are if the caller destroys its own.
    Nodes(Vec<Arc<Node>>),
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) kind: Kind,
    pub(super) finalised: bool,
    pub(super) attributes: BTreeMap<i32, Values>,
}

impl Descriptor for Arc<Node> {
    const NAME: &str = "a backend descriptor";
}

impl Values {
    pub(super) fn read(of: Element, count: usize, elements: Memory) -> Result<Values> {
        let handles = || elements.read::<u64>(count);
        Ok(match of {
            Element::Float => Values::Reals(elements.read::<f32>(count)?.into_iter().map(f64::from).collect()),
            Element::Double => Values::Reals(elements.read(count)?),
            Element::Boolean => Values::Integers(elements.read::<u8>(count)?.into_iter().map(i64::from).collect()),
            Element::Int64 | Element::Pointer => Values::Integers(elements.read(count)?),
            Element::Handle => {
                handles()?
                    .into_iter()
                    .try_for_each(|handle| Slot::<Context>::new("an element", handle).get().map(drop))?;
                Values::Integers(elements.read(count)?)
            }
            Element::Descriptor => {
                let nodes = handles()?.into_iter().map(|handle| Slot::<Arc<Node>>::new("an element", handle).get());
                let nodes: Vec<Arc<Node>> = nodes.collect::<Result<_>>()?;
                ensure!(nodes.iter().all(|node| node.finalised), "an element has not been finalised");
                Values::Nodes(nodes)
            }
            _ => Values::Integers(elements.read::<i32>(count)?.into_iter().map(i64::from).collect()),
        })
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Values::Integers(values) => values.len(),
            Values::Reals(values) => values.len(),
            Values::Nodes(values) => values.len(),
        }
    }

    /// Stores the first `count` values. Descriptors are copied into the caller's own, which `elements` lists.
    pub(super) fn write(&self, of: Element, count: usize, elements: Memory) -> Result {
        fn narrowed<T: Copy, U: bytemuck::Pod>(values: &[T], narrow: fn(T) -> U, elements: Memory) -> Result {
            elements.write(&values.iter().copied().map(narrow).collect::<Vec<_>>())
        }
        match (self, of) {
            (Values::Reals(values), Element::Float) => narrowed(&values[..count], |value| value as f32, elements),
            (Values::Reals(values), _) => elements.write(&values[..count]),
            (Values::Integers(values), Element::Int64 | Element::Pointer | Element::Handle) => {
                elements.write(&values[..count])
            }
            (Values::Integers(values), Element::Boolean) => narrowed(&values[..count], |value| value as u8, elements),
            (Values::Integers(values), _) => narrowed(&values[..count], |value| value as i32, elements),
            (Values::Nodes(nodes), _) => {
                elements.read::<u64>(count)?.into_iter().zip(nodes).try_for_each(|(handle, node)| {
                    let slot = Slot::<Arc<Node>>::new("an element", handle);
                    let given = slot.get()?.kind;
                    ensure!(given == node.kind, "an element must be of the kind {:?}, not {given:?}", node.kind);
                    slot.set(node.clone())
                })
            }
        }
    }
}

pub(super) fn name(attribute: i32) -> &'static str {
    describe(attribute).map_or("an attribute", |(name, ..)| name)
}

impl Node {
    pub(super) fn new(kind: Kind) -> Node {
        Node { kind, finalised: false, attributes: BTreeMap::new() }
    }

    /// A finalised descriptor that the library makes for its caller.
    pub(super) fn made<const N: usize>(kind: Kind, attributes: [(i32, Values); N]) -> Values {
        Values::Nodes(vec![Arc::new(Node { kind, finalised: true, attributes: attributes.into() })])
    }

    /// Fails unless this kind has the attribute, with elements of that type. FLOAT and DOUBLE serve for each other.
    pub(super) fn check_attribute(&self, attribute: i32, given: Element) -> Result {
        let (name, _, expected) = describe(attribute)
            .filter(|&(_, kind, _)| kind == self.kind)
            .ok_or_else(|| invalid!("a descriptor of the kind {:?} has no attribute {attribute}", self.kind))?;
        let fits = given == expected || (given, expected) == (Element::Float, Element::Double);
        ensure!(fits, "{name} has elements of the type {expected:?}, not {given:?}");
        Ok(())
    }

    fn missing(&self, attribute: i32) -> Error {
        invalid!("a descriptor of the kind {:?} needs {}", self.kind, name(attribute))
    }

    pub(super) fn integers(&self, attribute: i32) -> Result<&[i64]> {
        match self.attributes.get(&attribute) {
            Some(Values::Integers(values)) if !values.is_empty() => Ok(values),
            _ => Err(self.missing(attribute)),
        }
    }

    pub(super) fn integer_or(&self, attribute: i32, default: i64) -> i64 {
        self.integers(attribute).map_or(default, |values| values[0])
    }

    pub(super) fn counts(&self, attribute: i32) -> Result<Dims> {
        self.integers(attribute)?.iter().map(|&value| count(name(attribute), value)).collect()
    }

    pub(super) fn choice<T: Coded>(&self, attribute: i32) -> Result<T> {
        T::from_code(name(attribute), self.integers(attribute)?[0])
    }

    pub(super) fn real_or(&self, attribute: i32, default: f64) -> f64 {
        match self.attributes.get(&attribute) {
            Some(Values::Reals(values)) => values.first().copied().unwrap_or(default),
            _ => default,
        }
    }

    pub(super) fn nodes(&self, attribute: i32) -> Result<&[Arc<Node>]> {
        match self.attributes.get(&attribute) {
            Some(Values::Nodes(nodes)) if !nodes.is_empty() => Ok(nodes),
            _ => Err(self.missing(attribute)),
        }
    }

    /// The descriptor that an attribute holds, which must be of a kind.
    pub(super) fn node(&self, attribute: i32, kind: Kind) -> Result<&Arc<Node>> {
        let node = &self.nodes(attribute)?[0];
        ensure!(node.kind == kind, "{} must be of the kind {kind:?}, not {:?}", name(attribute), node.kind);
        Ok(node)
    }
}
