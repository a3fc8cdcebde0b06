//! A graph's operations: read from their descriptors, checked, put in order, and run one after another.

use std::collections::BTreeMap;

use super::attributes::*;
use super::node::{Node, name};
use super::pointwise::Pointwise;
use crate::convolution::descriptor::ConvolutionDescriptor;
use crate::fused::plans::sum_and_squares;
use crate::prelude::*;
use crate::tensor::reduce::Reducer;

/// A tensor of a graph. A virtual one lives only while the graph runs.
pub(super) struct Edge {
    id: i64,
    descriptor: TensorDescriptor,
    is_virtual: bool,
}

impl Edge {
    pub(super) fn of(node: &Node) -> Result<Edge> {
        if node.integer_or(VECTOR_COUNT, 1) != 1 || node.integer_or(IS_BY_VALUE, 0) != 0 {
            return unsupported("a tensor that is vectorised or passed by value");
        }
        let (shape, strides) = (node.counts(DIMENSIONS)?, node.counts(STRIDES)?);
        ensure!(shape.len() == strides.len(), "DIMENSIONS {shape:?} and STRIDES {strides:?} differ in length");
        Ok(Edge {
            id: node.integers(UNIQUE_ID)?[0],
            descriptor: TensorDescriptor::strided(node.choice(DATA_TYPE)?, &shape, &strides)?,
            is_virtual: node.integer_or(IS_VIRTUAL, 0) != 0,
        })
    }
}

/// The geometry that a convolution descriptor gives, in one group.
pub(super) fn convolution(node: &Node) -> Result<ConvolutionDescriptor> {
    let axes = node.counts(SPATIAL_DIMS)?[0];
    let list = |attribute| {
        let values = node.counts(attribute)?;
        ensure!(values.len() == axes, "{} must have {axes} elements, but is {values:?}", name(attribute));
        Ok(values)
    };
    let (before, after, strides, dilations) =
        (list(PRE_PADDINGS)?, list(POST_PADDINGS)?, list(FILTER_STRIDES)?, list(DILATIONS)?);
    positive("FILTER_STRIDES", &strides)?;
    positive("DILATIONS", &dilations)?;
    Ok(ConvolutionDescriptor {
        before,
        after,
        strides,
        dilations,
        mode: node.choice(CONVOLUTION_MODE)?,
        ..Default::default()
    })
}

/// The shape of a convolution's input, filter or output with any axis of groups merged into its channels.
fn ungrouped(shape: &[usize], is_filter: bool, axes: usize) -> Dims {
    let mut merged = Dims::from_slice(shape);
    if shape.len() == axes + 3 {
        let axis = usize::from(!is_filter);
        let groups = merged.remove(axis);
        merged[axis] *= groups;
    }
    merged
}

/// Which operand of a convolution an operation computes. The discriminant is its position among the three.
#[derive(Clone, Copy, PartialEq)]
enum Computed {
    Input,
    Filter,
    Output,
}

enum Work {
    Convolution { convolution: Box<ConvolutionDescriptor>, result: Computed, alpha: f64, beta: f64 },
    Pointwise { function: Pointwise, alphas: [f64; 2] },
    Matmul,
    Reduction(Reducer),
    Statistics,
}

pub(super) struct Operation {
    work: Work,
    inputs: Vec<Edge>,
    outputs: Vec<Edge>,
}

impl Operation {
    pub(super) fn of(node: &Node) -> Result<Operation> {
        let edges = |attributes: &[i32]| -> Result<Vec<Edge>> {
            attributes.iter().map(|&attribute| Edge::of(node.node(attribute, Kind::Tensor)?)).collect()
        };
        let convolving = |[alpha, beta, descriptor]: [i32; 3], operands: [i32; 3], result: Computed| {
            let (mut convolution, mut inputs) =
                (convolution(node.node(descriptor, Kind::Convolution)?)?, edges(&operands)?);
            let [x, w, y] =
                [0, 1, 2].map(|k| ungrouped(inputs[k].descriptor.shape(), k == 1, convolution.strides.len()));
            convolution.groups = x.get(1).zip(w.get(1)).map_or(1, |(all, each)| (all / each).max(1));
            convolution.checked_window(&x, &w, &y)?;
            let (alpha, beta, outputs) =
                (node.real_or(alpha, 1.0), node.real_or(beta, 0.0), vec![inputs.remove(result as usize)]);
            Ok(Operation {
                work: Work::Convolution { convolution: convolution.into(), result, alpha, beta },
                inputs,
                outputs,
            })
        };
        let (work, inputs, outputs): (Work, &[i32], &[i32]) = match node.kind {
            Kind::ForwardOperation => {
                return convolving(
                    [FORWARD_ALPHA, FORWARD_BETA, FORWARD_CONVOLUTION],
                    [FORWARD_X, FORWARD_W, FORWARD_Y],
                    Computed::Output,
                );
            }
            Kind::BackwardDataOperation => {
                let operands = [BWD_DATA_DX, BWD_DATA_W, BWD_DATA_DY];
                return convolving([BWD_DATA_ALPHA, BWD_DATA_BETA, BWD_DATA_CONVOLUTION], operands, Computed::Input);
            }
            Kind::BackwardFilterOperation => {
                let operands = [BWD_FILTER_X, BWD_FILTER_DW, BWD_FILTER_DY];
                return convolving(
                    [BWD_FILTER_ALPHA, BWD_FILTER_BETA, BWD_FILTER_CONVOLUTION],
                    operands,
                    Computed::Filter,
                );
            }
            Kind::PointwiseOperation => {
                let function = Pointwise::of(node.node(POINTWISE_DESCRIPTOR, Kind::Pointwise)?)?;
                let work = Work::Pointwise {
                    function,
                    alphas: [POINTWISE_ALPHA1, POINTWISE_ALPHA2].map(|alpha| node.real_or(alpha, 1.0)),
                };
                match function {
                    Pointwise::Backward(_) => (work, &[POINTWISE_X, POINTWISE_DY], &[POINTWISE_DX]),
                    Pointwise::Arithmetic(op, _) if op.is_binary() => {
                        (work, &[POINTWISE_X, POINTWISE_B], &[POINTWISE_Y])
                    }
                    _ => (work, &[POINTWISE_X], &[POINTWISE_Y]),
                }
            }
            Kind::MatmulOperation if node.integer_or(IRREGULARLY_STRIDED_BATCH_COUNT, 0) != 0 => {
                return unsupported("an irregularly strided batch");
            }
            Kind::MatmulOperation => (Work::Matmul, &[MATMUL_A, MATMUL_B], &[MATMUL_C]),
            Kind::ReductionOperation => {
                let reducer = node.node(REDUCTION_DESCRIPTOR, Kind::Reduction)?.choice(REDUCTION_OPERATOR)?;
                (Work::Reduction(reducer), &[REDUCTION_X], &[REDUCTION_Y])
            }
            Kind::StatisticsOperation => (Work::Statistics, &[GENSTATS_X], &[GENSTATS_SUM, GENSTATS_SQSUM]),
            other => bail!("a descriptor of the kind {other:?} is not an operation"),
        };
        let operation = Operation { work, inputs: edges(inputs)?, outputs: edges(outputs)? };
        operation.check_shapes().map(|()| operation)
    }

    fn check_shapes(&self) -> Result {
        let (first, output) = (&self.inputs[0].descriptor.layout, &self.outputs[0].descriptor.layout);
        match self.work {
            Work::Matmul => {
                let (expected, given) =
                    (nd4j_tensor::product_shape(first.shape(), self.inputs[1].descriptor.shape())?, output.shape());
                ensure!(&expected[..] == given, "the product must have shape {expected:?}, but has shape {given:?}");
                Ok(())
            }
            Work::Pointwise { .. } => {
                self.inputs.iter().try_for_each(|input| input.descriptor.layout.check_broadcast(output.shape()))
            }
            _ => self.outputs.iter().try_for_each(|output| output.descriptor.layout.check_broadcast(first.shape())),
        }
    }

    fn run(&self, inputs: &[Tensor], outputs: &[Tensor]) -> Result {
        let into_output = Blend::overwriting(&outputs[0]);
        match self.work {
            Work::Convolution { ref convolution, result, alpha, beta } => {
                let axes = convolution.strides.len();
                let input = |k: usize, is_filter| inputs[k].reshape(&ungrouped(inputs[k].shape(), is_filter, axes));
                let (first, second) = (input(0, result == Computed::Input)?, input(1, result == Computed::Output)?);
                let merged = outputs[0].reshape(&ungrouped(outputs[0].shape(), result == Computed::Filter, axes))?;
                let blend = Blend { alpha, beta, output: &merged };
                match result {
                    Computed::Input => convolution.backward_data(&first, &second, blend),
                    Computed::Filter => convolution.backward_filter(&first, &second, blend),
                    Computed::Output => convolution.forward(&first, &second, None, blend),
                }?;
                // This does nothing unless merging the groups took a copy.
                outputs[0].assign(&merged.reshape(outputs[0].shape())?)
            }
            Work::Pointwise { function, alphas } => into_output
                .compute([&inputs[0], &inputs[inputs.len() - 1]], |[first, second]| {
                    function.apply(first * alphas[0], second * alphas[1])
                }),
            Work::Matmul => into_output.write(|output| gemm(1.0, &inputs[0], &inputs[1], 0.0, output)),
            Work::Reduction(reducer) => reducer.reduce(NanPropagation::Propagate, &inputs[0], into_output),
            Work::Statistics => sum_and_squares(&inputs[0], [outputs.first(), outputs.get(1)]),
        }
    }
}

/// A graph's operations, each after those that make its inputs.
pub(super) fn schedule(graph: &Node) -> Result<Vec<Operation>> {
    let mut waiting: Vec<Operation> =
        graph.nodes(GRAPH_OPS)?.iter().map(|node| Operation::of(node)).collect::<Result<_>>()?;
    let mut shapes = BTreeMap::new();
    for Edge { id, descriptor, .. } in
        waiting.iter().flat_map(|operation| operation.inputs.iter().chain(&operation.outputs))
    {
        let first = *shapes.entry(id).or_insert(descriptor.shape());
        ensure!(first == descriptor.shape(), "tensor {id} has the shapes {first:?} and {:?}", descriptor.shape());
    }
    let mut ordered: Vec<Operation> = Vec::new();
    while !waiting.is_empty() {
        let makes = |operation: &Operation, edge: &Edge| operation.outputs.iter().any(|output| output.id == edge.id);
        let is_ready = |&index: &usize| {
            let others = || waiting.iter().enumerate().filter(move |&(other, _)| other != index);
            waiting[index].inputs.iter().all(|input| {
                let exists = !input.is_virtual || ordered.iter().any(|earlier| makes(earlier, input));
                exists && !others().any(|(_, other)| makes(other, input))
            })
        };
        let next = (0..waiting.len()).find(is_ready);
        let next =
            next.ok_or_else(|| invalid!("the graph has a cycle, or a virtual tensor that no operation makes"))?;
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

/// Runs a graph on the pointers of a variant pack.
pub(super) fn execute(handle: Handle, graph: &Node, pack: &Node) -> Result {
    let addresses: BTreeMap<&i64, &i64> =
        pack.integers(UNIQUE_IDS)?.iter().zip(pack.integers(DATA_POINTERS)?).collect();
    let (operations, mut virtuals) = (schedule(graph)?, BTreeMap::new());
    let mut tensor = |Edge { id, descriptor, is_virtual }: &Edge| {
        if !is_virtual {
            let address =
                addresses.get(id).ok_or_else(|| invalid!("the variant pack has no pointer for tensor {id}"))?;
            return handle.memory_at("a pointer of the variant pack", **address as usize).described(descriptor);
        }
        if !virtuals.contains_key(id) {
            let fresh = Tensor::allocate(handle.device(), descriptor.dtype, descriptor.layout.compacted()?)?;
            fresh.fill(0.0)?;
            virtuals.insert(*id, fresh);
        }
        Ok(virtuals[id].clone())
    };
    // Every pointer is checked before any is written.
    let mut tensors = |edges: &[Edge]| edges.iter().map(&mut tensor).collect::<Result<Vec<_>>>();
    let operands = operations.iter().map(|operation| Ok((tensors(&operation.inputs)?, tensors(&operation.outputs)?)));
    let operands: Vec<_> = operands.collect::<Result<_>>()?;
    operations.iter().zip(operands).try_for_each(|(operation, (inputs, outputs))| operation.run(&inputs, &outputs))
}
