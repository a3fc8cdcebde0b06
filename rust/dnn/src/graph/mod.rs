//! The graph API, which cuDNN also calls its backend API. Each graph has one engine, with no knobs and no workspace.

mod attributes;
mod node;
mod operation;
mod pointwise;

use std::sync::Arc;

use self::attributes::*;
use self::node::{Node, Values};
use self::operation::{Edge, Operation};
use self::pointwise::Pointwise;
use crate::prelude::*;
use crate::status::{Refusal, Status};
use crate::tensor::reduce::Reducer;

type Backend = Slot<Arc<Node>>;

fn single(value: i64) -> Values {
    Values::Integers(vec![value])
}

/// Checks a descriptor, and gives an attribute that the library works out for it, if it has one.
fn finalise(node: &Node) -> Result<Option<(i32, Values)>> {
    match node.kind {
        Kind::Graph => {
            node.integers(GRAPH_HANDLE)?;
            return operation::schedule(node).map(|_| Some((ENGINE_GLOBAL_COUNT, single(1))));
        }
        Kind::Heuristics => {
            let graph = Values::Nodes(vec![node.node(HEURISTICS_GRAPH, Kind::Graph)?.clone()]);
            let engine = Node::made(Kind::Engine, [(ENGINE_GRAPH, graph), (ENGINE_GLOBAL_INDEX, single(0))]);
            return Ok(Some((
                HEURISTICS_RESULTS,
                Node::made(Kind::EngineConfiguration, [(CONFIGURATION_ENGINE, engine)]),
            )));
        }
        Kind::Plan => return graph_of(node).map(|_| Some((WORKSPACE_SIZE, single(0)))),
        Kind::Engine => {
            let index = node.integer_or(ENGINE_GLOBAL_INDEX, 0);
            ensure!(index == 0, "ENGINE_GLOBAL_INDEX is {index}, but there is one engine");
            node.node(ENGINE_GRAPH, Kind::Graph).map(drop)
        }
        Kind::EngineConfiguration => node.node(CONFIGURATION_ENGINE, Kind::Engine).map(drop),
        Kind::VariantPack => {
            let (ids, pointers) = (node.integers(UNIQUE_IDS)?.len(), node.integers(DATA_POINTERS)?.len());
            ensure!(ids == pointers, "there are {ids} UNIQUE_IDS, but {pointers} DATA_POINTERS");
            Ok(())
        }
        Kind::Tensor => Edge::of(node).map(drop),
        Kind::Convolution => operation::convolution(node).map(drop),
        Kind::Pointwise => Pointwise::of(node).map(drop),
        Kind::Reduction => node.choice::<Reducer>(REDUCTION_OPERATOR).map(drop),
        Kind::Matmul | Kind::KnobChoice | Kind::KnobInfo | Kind::LayoutInfo | Kind::IntermediateInfo => Ok(()),
        _ => Operation::of(node).map(drop),
    }?;
    Ok(None)
}

fn graph_of(plan: &Node) -> Result<&Node> {
    let configuration = plan.node(PLAN_CONFIGURATION, Kind::EngineConfiguration)?;
    Ok(configuration.node(CONFIGURATION_ENGINE, Kind::Engine)?.node(ENGINE_GRAPH, Kind::Graph)?)
}

/// Attributes are set before a descriptor is finalised, and read after.
fn check_stage(node: &Node, finalised: bool) -> std::result::Result<(), Refusal> {
    if node.finalised == finalised {
        return Ok(());
    }
    let cause = format!("the descriptor has {} been finalised", if node.finalised { "already" } else { "not" });
    Err(Refusal { status: Status::NotInitialised, cause })
}

calls!(
    fn cudnnBackendCreateDescriptor(kind: Kind, descriptor: New<Arc<Node>>) -> Result {
        if matches!(kind, Kind::FinaliseStatisticsOperation | Kind::BatchNormWeightsOperation) {
            return unsupported(format_args!("a descriptor of the kind {kind:?}"));
        }
        descriptor.create_with(Node::new(kind).into())
    }

    fn cudnnBackendDestroyDescriptor(descriptor: Backend) -> Result {
        descriptor.destroy()
    }

    fn cudnnBackendInitialize(descriptor: Backend) -> Result {
        descriptor.set(Node::new(descriptor.get()?.kind).into())
    }

    fn cudnnBackendFinalize(descriptor: Backend) -> Result {
        let mut node = Arc::unwrap_or_clone(descriptor.get()?);
        let derived = finalise(&node)?;
        node.attributes.extend(derived);
        descriptor.set(Node { finalised: true, ..node }.into())
    }

    fn cudnnBackendSetAttribute(
        descriptor: Backend,
        attribute: i32,
        element_type: Element,
        count: Bytes,
        elements: Option<Memory>,
    ) -> std::result::Result<(), Refusal> {
        let mut node = Arc::unwrap_or_clone(descriptor.get()?);
        check_stage(&node, false)?;
        node.check_attribute(attribute, element_type)?;
        match elements {
            Some(elements) => node.attributes.insert(attribute, Values::read(element_type, count.0, elements)?),
            None if count.0 == 0 => node.attributes.remove(&attribute),
            None => return Err(invalid!("elements is null, but count is {}", count.0).into()),
        };
        Ok(descriptor.set(node.into())?)
    }

    /// With no elements requested, `count` gets the number that there are.
    fn cudnnBackendGetAttribute(
        descriptor: Arc<Node>,
        attribute: i32,
        element_type: Element,
        requested: Bytes,
        count: Get,
        elements: Option<Memory>,
    ) -> std::result::Result<(), Refusal> {
        check_stage(&descriptor, true)?;
        descriptor.check_attribute(attribute, element_type)?;
        let Some(values) = descriptor.attributes.get(&attribute) else { return Ok(count.set(0)?) };
        let Some(elements) = elements.filter(|_| requested.0 > 0) else { return Ok(count.set(values.len())?) };
        let given = values.len().min(requested.0);
        values.write(element_type, given, elements)?;
        Ok(count.set(given)?)
    }

    fn cudnnBackendExecute(handle: Handle, plan: Arc<Node>, pack: Arc<Node>) -> Result {
        for (name, node, kind) in [("plan", &plan, Kind::Plan), ("pack", &pack, Kind::VariantPack)] {
            ensure!(node.kind == kind && node.finalised, "{name} must be a finalised descriptor of the kind {kind:?}");
        }
        operation::execute(handle, graph_of(&plan)?, &pack)
    }
);
