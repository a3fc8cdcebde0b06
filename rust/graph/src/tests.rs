//! What plans are made of. The JUnit tests compare their results with SameDiff's on many more graphs.

use nd4j_core::{DType, Result};
use nd4j_ops::{Call, Context};
use nd4j_tensor::Tensor;

use crate::step::Work;
use crate::{Generator, Origin, Plan, Recording};

/// Runs ops one by one, and records them.
struct Graph {
    recording: Recording,
    inputs: Vec<Tensor>,
    computed: Vec<Tensor>,
}

impl Graph {
    fn new(inputs: &[Tensor]) -> Graph {
        Graph { recording: Recording::new(nd4j_cpu::device()), inputs: inputs.to_vec(), computed: Vec::new() }
    }

    fn op(&mut self, name: &str, origins: &[Origin], ints: &[i64]) -> Origin {
        let array = |origin: &Origin| match *origin {
            Origin::Computed(number) => self.computed[number].clone(),
            Origin::Input(number) | Origin::Constant(number) => self.inputs[number].clone(),
        };
        let inputs: Vec<Tensor> = origins.iter().map(array).collect();
        let (op, context) = (nd4j_ops::named(name).unwrap(), Context::default());
        let mut call = Call::new(nd4j_cpu::device(), &context);
        (call.inputs, call.ints) = (&inputs, ints);
        let specs = op.output_specs(&call).unwrap();
        let allocate = |spec: &nd4j_ops::Spec| Tensor::uninitialised(call.device, spec.dtype, &spec.shape).unwrap();
        let outputs: Vec<Tensor> = specs.iter().map(allocate).collect();
        call.outputs = &outputs;
        self.recording.add(op, &call, origins, Generator::Shared).unwrap();
        op.execute(&call).unwrap();
        self.computed.extend_from_slice(&outputs);
        Origin::Computed(self.computed.len() - outputs.len())
    }

    /// The plan for the last array, and that array.
    fn finish(mut self) -> (Plan, Tensor) {
        (self.recording.finish(&[self.computed.len() - 1]).unwrap(), self.computed.pop().unwrap())
    }
}

fn run(plan: &Plan, inputs: &[Tensor], model: &Tensor) -> Result<Vec<f32>> {
    let (context, outputs) = (Context::default(), [model.scratch(model.shape())?]);
    let mut call = Call::new(nd4j_cpu::device(), &context);
    (call.inputs, call.outputs) = (inputs, &outputs);
    plan.run(&call)?;
    outputs[0].to_vec()
}

fn floats(shape: &[usize], values: &[f32]) -> Tensor {
    Tensor::from_slice(nd4j_cpu::device(), shape, values).unwrap()
}

fn longs(values: &[i64]) -> Tensor {
    Tensor::from_slice(nd4j_cpu::device(), &[values.len()], values).unwrap()
}

fn names(plan: &Plan) -> Vec<&str> {
    plan.steps.iter().map(|step| step.name).collect()
}

#[test]
fn a_chain_through_a_reshape_into_a_sum_is_one_pass() {
    let mut graph = Graph::new(&[floats(&[2, 2], &[0.0; 4]), floats(&[], &[2.0])]);
    let doubled = graph.op("multiply", &[Origin::Input(0), Origin::Constant(1)], &[]);
    let flat = graph.op("reshape", &[doubled], &[4]);
    let squares = graph.op("multiply", &[flat, flat], &[]);
    graph.op("reduce_sum", &[squares], &[]);
    let (plan, sum) = graph.finish();
    assert_eq!((names(&plan), plan.arena_bytes), (vec!["multiply+multiply+reduce_sum"], 0));
    assert_eq!(run(&plan, &[floats(&[2, 2], &[1.0, 2.0, 3.0, 4.0]), floats(&[], &[2.0])], &sum).unwrap(), [120.0]);
}

#[test]
fn a_half_precision_result_is_still_rounded() {
    let inputs = [floats(&[1], &[2049.0])];
    let mut graph = Graph::new(&inputs);
    let half = graph.op("cast", &[Origin::Input(0)], &[DType::F16.code()]);
    graph.op("cast", &[half], &[DType::F32.code()]);
    let (plan, rounded) = graph.finish();
    assert_eq!(run(&plan, &inputs, &rounded).unwrap(), [2048.0]);
}

#[test]
fn shapes_are_computed_once_and_rearrangements_are_views() {
    let mut graph = Graph::new(&[floats(&[2, 2], &[0.0; 4])]);
    let shape = graph.op("shape_of", &[Origin::Input(0)], &[]);
    let same = graph.op("reshape", &[Origin::Input(0), shape], &[]);
    let transposed = graph.op("permute", &[same], &[1, 0]);
    graph.op("matmul", &[transposed, same], &[]);
    let (plan, product) = graph.finish();
    assert_eq!(names(&plan), ["matmul"]);
    assert_eq!(run(&plan, &[floats(&[2, 2], &[1.0, 2.0, 3.0, 4.0])], &product).unwrap(), [10.0, 14.0, 14.0, 20.0]);
}

#[test]
fn a_long_chain_takes_turns_in_two_buffers() {
    let inputs = [floats(&[4, 4], &[0.25; 16])];
    let mut graph = Graph::new(&inputs);
    (0..10).fold(Origin::Input(0), |power, _| graph.op("matmul", &[power, Origin::Input(0)], &[]));
    let (plan, power) = graph.finish();
    assert_eq!(plan.arena_bytes, 2 * 64);
    assert_eq!(run(&plan, &inputs, &power).unwrap(), [0.25; 16]);
}

#[test]
fn a_gradient_that_nothing_needs_is_not_computed() {
    let inputs = [floats(&[1, 2], &[1.0, 2.0]), floats(&[2, 1], &[5.0, 6.0]), floats(&[1, 1], &[3.0])];
    let mut graph = Graph::new(&inputs);
    graph.op("matmul_bp", &[Origin::Input(0), Origin::Input(1), Origin::Input(2)], &[]);
    let (plan, second_gradient) = graph.finish();
    assert_eq!(plan.steps.len(), 1);
    assert!(matches!(plan.steps[0].work, Work::Gemm { .. }));
    assert_eq!(run(&plan, &inputs, &second_gradient).unwrap(), [3.0, 6.0]);
}

#[test]
fn a_changed_constant_or_shape_fails_the_run() {
    let x = floats(&[2], &[1.0, 2.0]);
    for (shape, complaint) in [(Origin::Constant(1), "has changed"), (Origin::Input(1), "planned for shapes")] {
        let mut graph = Graph::new(&[x.clone(), longs(&[1, 2])]);
        graph.op("reshape", &[Origin::Input(0), shape], &[]);
        let (plan, row) = graph.finish();
        assert_eq!(run(&plan, &[x.clone(), longs(&[1, 2])], &row).unwrap(), [1.0, 2.0]);
        let message = run(&plan, &[x.clone(), longs(&[2, 1])], &row).unwrap_err().to_string();
        assert!(message.contains(complaint), "{message}");
    }
}
