//! Collecting a graph's op calls as steps.

use nd4j_core::{DType, Device, Layout, RandomState, Result, ensure, invalid};
use nd4j_ops::{Call, Context, Op};
use nd4j_tensor::Tensor;

use crate::fusion::fuse;
use crate::invocation::Invocation;
use crate::plan::{Expectation, Plan};
use crate::probe::{self, Notes, Probe, phantom};
use crate::step::{Block, Operand, Step, Work, without_dead};

/// The most elements in an array whose values a plan builds on: enough for shapes, axes and paddings.
const MOST_KNOWN_ELEMENTS: usize = 64;

/// Ops that do more than turn their inputs into their outputs, so that they may not be tried out.
const WITH_EFFECTS: &[&str] = &["get_seed", "set_seed", "print_variable", "print_affinity"];

/// Ops that read an F-ordered input in the order of its memory, so that a view may not stand in for a copy.
const READING_MEMORY_ORDER: &[&str] =
    &["batched_gemm", "encode_bitmap", "decode_bitmap", "encode_threshold", "decode_threshold"];

/// Where an input of a recorded call comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The output with this number, among those of all recorded calls up to and including this one.
    Computed(usize),
    /// The plan's input with this number. Inputs are numbered in the order of their first use.
    Input(usize),
    /// An input that is expected to keep its values. A run fails if the plan has built on them, and they have changed.
    Constant(usize),
}

/// The random generator from which a recorded call draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    /// That of the call that runs the plan.
    Shared,
    /// One that belongs to the op.
    Own,
}

/// An array of the graph.
#[derive(Clone)]
struct Value {
    operand: Operand,
    /// Its elements, if they are the same in every run.
    known: Option<Tensor>,
}

/// The calls of one run of a graph, so far. After an error it is of no more use.
pub struct Recording {
    device: &'static dyn Device,
    blocks: Vec<Block>,
    steps: Vec<Step>,
    inputs: Vec<Value>,
    expectations: Vec<Expectation>,
    computed: Vec<Value>,
}

impl Recording {
    pub fn new(device: &'static dyn Device) -> Recording {
        Recording { device, blocks: vec![], steps: vec![], inputs: vec![], expectations: vec![], computed: vec![] }
    }

    /// Appends a call, whose inputs hold their true values. It is not run, and its outputs are not touched.
    pub fn add(&mut self, op: &'static Op, call: &Call, origins: &[Origin], generator: Generator) -> Result {
        ensure!(origins.len() == call.inputs.len(), "{} origins for {} inputs", origins.len(), call.inputs.len());
        ensure!(self.device.gpu() == call.device.gpu(), "the graph has moved to another device");
        let strings = call.inputs.iter().chain(call.outputs).any(|array| array.dtype() == DType::Utf8);
        ensure!(!strings, "strings cannot be planned");
        let first = self.computed.len();
        for output in call.outputs {
            ensure!(output.is_row_major() && !output.is_empty(), "output {output:?} is empty or not row-major");
            let operand = self.scratch(output.dtype(), output.shape())?;
            self.computed.push(Value { operand, known: None });
        }
        let inputs = origins.iter().zip(call.inputs).map(|(&origin, array)| self.value(origin, array));
        let mut inputs: Vec<Value> = inputs.collect::<Result<_>>()?;
        let outputs: Vec<Operand> = self.computed[first..].iter().map(|value| value.operand.clone()).collect();
        if READING_MEMORY_ORDER.contains(&op.name) {
            inputs.iter_mut().try_for_each(|input| self.make_row_major(op, input))?;
        }

        let on_probe = |value: &Value| match &value.known {
            Some(known) => Ok(Tensor::new(&Probe, known.view().clone())),
            None => phantom(&value.operand),
        };
        let arguments: Vec<Tensor> = inputs.iter().map(on_probe).collect::<Result<_>>()?;
        let phantoms: Vec<Tensor> = outputs.iter().map(phantom).collect::<Result<_>>()?;
        if !WITH_EFFECTS.contains(&op.name) {
            if let Ok(results) = self.precompute(op, call, &arguments) {
                self.keep_constants(first, results);
                return Ok(());
            }
            if let Ok(notes) = self.try_out(call, &arguments, &phantoms, |call| op.execute(call)) {
                return self.keep_primitives(op, first, notes);
            }
        }
        let shapes_vary = self.try_out(call, &arguments, &phantoms, |call| op.output_specs(call).map(drop)).is_err();
        let work = Work::Op(Invocation::new(op, call, generator, shapes_vary)?);
        let inputs = inputs.into_iter().map(|input| input.operand).collect();
        self.steps.push(Step { name: op.name, work, inputs, outputs });
        Ok(())
    }

    /// The plan whose outputs are the computed arrays with these numbers, each in row-major order.
    pub fn finish(mut self, results: &[usize]) -> Result<Plan> {
        let mut outputs = Vec::new();
        for (number, &result) in results.iter().enumerate() {
            let value = self.computed.get(result).ok_or_else(|| invalid!("there is no computed array {result}"))?;
            let mut operand = value.operand.clone();
            if !operand.fills(&self.blocks) {
                operand = self.copy("copy", operand)?;
            }
            self.blocks[operand.block] = Block::Output(number);
            outputs.push(Expectation::new(operand.dtype, Layout::row_major(operand.layout.shape())?));
        }
        let steps = fuse(without_dead(self.steps, &self.blocks), &self.blocks)?;
        Plan::new(self.device, self.expectations, outputs, self.blocks, steps)
    }

    fn push_block(&mut self, block: Block) -> usize {
        self.blocks.push(block);
        self.blocks.len() - 1
    }

    fn scratch(&mut self, dtype: DType, shape: &[usize]) -> Result<Operand> {
        let layout = Layout::row_major(shape)?;
        Ok(Operand { block: self.push_block(Block::Scratch(layout.len() * dtype.size())), dtype, layout })
    }

    fn copy(&mut self, name: &'static str, from: Operand) -> Result<Operand> {
        let to = self.scratch(from.dtype, from.layout.shape())?;
        self.steps.push(Step { name, work: Work::Copy, inputs: vec![from], outputs: vec![to.clone()] });
        Ok(to)
    }

    fn make_row_major(&mut self, op: &Op, input: &mut Value) -> Result {
        let is_view = self.inputs.iter().all(|given| given.operand != input.operand);
        if is_view && !input.operand.layout.is_row_major() {
            input.operand = self.copy(op.name, input.operand.clone())?;
        }
        Ok(())
    }

    /// The value that `array` holds in the recorded run.
    fn value(&mut self, origin: Origin, array: &Tensor) -> Result<Value> {
        let value = match origin {
            Origin::Computed(number) => self.computed.get(number),
            Origin::Input(number) | Origin::Constant(number) => {
                if number == self.inputs.len() {
                    self.push_input(array, origin == Origin::Constant(number))?;
                }
                self.inputs.get(number)
            }
        };
        let fits =
            |value: &&Value| value.operand.dtype == array.dtype() && value.operand.layout.shape() == array.shape();
        value.filter(fits).cloned().ok_or_else(|| invalid!("{origin:?} is no array like {array:?}"))
    }

    fn push_input(&mut self, array: &Tensor, constant: bool) -> Result {
        let mut expectation = Expectation::new(array.dtype(), array.layout().clone());
        let known = constant && array.len() <= MOST_KNOWN_ELEMENTS;
        if known {
            expectation.hold_to(array)?;
        }
        self.expectations.push(expectation);
        let operand = Operand::like(array, self.push_block(Block::Input(self.inputs.len())));
        self.inputs.push(Value { operand, known: known.then(|| array.duplicate()).transpose()? });
        Ok(())
    }

    /// Runs `action` on the probe. It fails if it reads a phantom, or draws random numbers.
    fn try_out(
        &self,
        model: &Call,
        inputs: &[Tensor],
        outputs: &[Tensor],
        action: impl FnOnce(&Call) -> Result,
    ) -> Result<Notes> {
        let context = Context::default();
        let mut call = *model;
        (call.device, call.context, call.inputs, call.outputs) = (&Probe, &context, inputs, outputs);
        let notes = probe::observe(self.device, self.blocks.len(), || action(&call))?;
        ensure!(context.random.get() == RandomState::default(), "the op draws random numbers");
        Ok(notes)
    }

    /// The op's results, if they are small and follow from shapes and known values.
    fn precompute(&self, op: &Op, call: &Call, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        ensure!(call.outputs.iter().all(|output| output.len() <= MOST_KNOWN_ELEMENTS), "the results are not small");
        let results = call.outputs.iter().map(|output| output.scratch(output.shape()));
        let results: Vec<Tensor> = results.collect::<Result<_>>()?;
        let outputs: Vec<Tensor> = results.iter().map(|result| Tensor::new(&Probe, result.view().clone())).collect();
        self.try_out(call, arguments, &outputs, |call| op.execute(call))?;
        Ok(results)
    }

    fn keep_constants(&mut self, first: usize, results: Vec<Tensor>) {
        for (value, result) in self.computed[first..].iter_mut().zip(results) {
            self.blocks[value.operand.block] = Block::Constant(result.clone());
            value.known = Some(result);
        }
    }

    /// Keeps an op's primitives. An output that is only a copy becomes a view, which leaves that copy dead.
    fn keep_primitives(&mut self, op: &Op, first: usize, notes: Notes) -> Result {
        self.blocks.extend(notes.constants);
        for value in &mut self.computed[first..] {
            let writes = |step: &&Step| step.outputs.iter().any(|output| output.block == value.operand.block);
            let writers: Vec<&Step> = notes.steps.iter().filter(writes).collect();
            if let [writer] = writers[..]
                && let Some(view) = as_view(writer, &value.operand, &self.blocks)?
                && notes.steps.iter().flat_map(|step| &step.outputs).all(|output| output.block != view.block)
            {
                value.operand = view;
            }
        }
        self.steps.extend(notes.steps.into_iter().map(|step| Step { name: op.name, ..step }));
        Ok(())
    }
}

/// The view that has the elements of `array`, if `writer` only copies them.
///
/// Repeats and negative strides are left as copies: the fused paths of ops decline them.
fn as_view(writer: &Step, array: &Operand, blocks: &[Block]) -> Result<Option<Operand>> {
    let (Work::Copy, [from], [to]) = (&writer.work, &writer.inputs[..], &writer.outputs[..]) else { return Ok(None) };
    let source = from.layout.broadcast_to(to.layout.shape())?;
    let plain = !source.is_broadcast() && source.strides().iter().all(|&stride| stride >= 0);
    if !plain || !to.fills(blocks) || from.dtype != to.dtype || to.dtype != array.dtype {
        return Ok(None);
    }
    Ok(source.reshape(array.layout.shape())?.map(|layout| from.with_layout(layout)))
}
