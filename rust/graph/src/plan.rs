//! Running a plan.

use nd4j_core::watch::Kernel;
use nd4j_core::{DType, Device, Layout, Result, View, ensure};
use nd4j_ops::Call;
use nd4j_tensor::Tensor;
use smallvec::{SmallVec, smallvec};

use crate::arena::Arena;
use crate::step::{Block, Operand, Step, Work};

type Bytes = SmallVec<[u8; 64]>;

/// What an input or an output was when the plan was made.
pub(crate) struct Expectation {
    dtype: DType,
    layout: Layout,
    contents: Option<Bytes>,
}

impl Expectation {
    pub(crate) fn new(dtype: DType, layout: Layout) -> Expectation {
        Expectation { dtype, layout, contents: None }
    }

    /// Expects the elements of `array` too.
    pub(crate) fn hold_to(&mut self, array: &Tensor) -> Result {
        self.contents = Some(contents(array)?);
        Ok(())
    }

    fn check(&self, array: &Tensor) -> Result {
        let alike = array.dtype() == self.dtype && array.offset() == self.layout.offset();
        ensure!(alike && array.steps_like(&self.layout), "{array:?} does not lie as planned: {:?}", self.layout);
        if let Some(expected) = &self.contents {
            ensure!(contents(array)? == *expected, "a constant {array:?} has changed since the plan was made");
        }
        Ok(())
    }
}

/// The bytes of a small array. A GPU's usually has its original on the host, which is read without waiting.
fn contents(array: &Tensor) -> Result<Bytes> {
    if let Some((host, original)) = array.original() {
        return contents(&Tensor::new(host, original));
    }
    let mut bytes = smallvec![0; array.len() * array.dtype().size()];
    array.device().download(array.row_major()?.view(), &mut bytes)?;
    Ok(bytes)
}

/// The steps that compute a graph's outputs from inputs of given types and layouts. Between runs it holds no array
/// but its small constants.
pub struct Plan {
    device: &'static dyn Device,
    inputs: Vec<Expectation>,
    outputs: Vec<Expectation>,
    blocks: Vec<Block>,
    /// The offsets of their scratch operands count from the start of the arena.
    pub(crate) steps: Vec<Step>,
    pub(crate) arena_bytes: usize,
}

impl Plan {
    pub(crate) fn new(
        device: &'static dyn Device,
        inputs: Vec<Expectation>,
        outputs: Vec<Expectation>,
        blocks: Vec<Block>,
        mut steps: Vec<Step>,
    ) -> Result<Plan> {
        let arena = Arena::new(&blocks, &steps);
        for operand in steps.iter_mut().flat_map(|step| step.inputs.iter_mut().chain(&mut step.outputs)) {
            let (layout, start) = (&operand.layout, arena.starts[operand.block] / operand.dtype.size());
            operand.layout = Layout::new(layout.shape(), layout.strides(), layout.offset() + start as isize)?;
        }
        Ok(Plan { device, inputs, outputs, blocks, steps, arena_bytes: arena.bytes })
    }

    /// Fills the call's outputs, which lie apart from each other and from its inputs.
    ///
    /// Its integer argument 0 is the node word for the ops that have generators of their own. It fails if the arrays
    /// are not as planned, or if an op's results now have another shape.
    pub fn run(&self, call: &Call) -> Result {
        ensure!(call.device.gpu() == self.device.gpu(), "the plan was made for another device");
        for (arrays, expectations) in [(call.inputs, &self.inputs), (call.outputs, &self.outputs)] {
            ensure!(arrays.len() == expectations.len(), "{} arrays for {}", arrays.len(), expectations.len());
            expectations.iter().zip(arrays).try_for_each(|(expectation, array)| expectation.check(array))?;
        }
        let mut own_node = call.ints.first().map_or(0, |&node| node as u64);
        let arena = Tensor::uninitialised(self.device, DType::U8, &[self.arena_bytes])?;
        let mut arrays = Vec::new();
        for step in &self.steps {
            arrays.clear();
            for operand in step.operands() {
                arrays.push(self.locate(operand, call, &arena)?);
            }
            let mut part = Call::new(self.device, call.context);
            (part.inputs, part.outputs) = arrays.split_at(step.inputs.len());
            run_step(step, &part, &mut own_node)?;
        }
        Ok(())
    }

    fn locate(&self, operand: &Operand, call: &Call, arena: &Tensor) -> Result<Tensor> {
        let memory = match &self.blocks[operand.block] {
            Block::Input(number) => &call.inputs[*number],
            Block::Output(number) => &call.outputs[*number],
            Block::Constant(values) => values,
            Block::Scratch(_) => arena,
        };
        Ok(Tensor::new(self.device, memory.reinterpret(operand.dtype, operand.layout.clone())?))
    }
}

fn run_step(step: &Step, call: &Call, own_node: &mut u64) -> Result {
    let inputs: SmallVec<[&View; 8]> = call.inputs.iter().map(Tensor::view).collect();
    let outputs: SmallVec<[&View; 8]> = call.outputs.iter().map(Tensor::view).collect();
    let (device, kernel) = (call.device, Kernel::new(step.name, call.device, &inputs, &outputs));
    match &step.work {
        Work::Copy => kernel.run(|| device.copy(inputs[0], outputs[0])),
        Work::Map(program) => kernel.run(|| device.map(program, &inputs, &outputs)),
        Work::Reduce { how, program, shape } => kernel.run(|| device.reduce(*how, program, shape, &inputs, &outputs)),
        Work::Gemm { alpha, beta } => kernel.run(|| device.gemm(*alpha, inputs[0], inputs[1], *beta, outputs[0])),
        Work::Op(invocation) => invocation.run(call, own_node),
    }
}
