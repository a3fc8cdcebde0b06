//! Joining an element-wise step to the one step that reads its result, so that the result is never stored.
//!
//! Only results that are stored exactly are joined, and instructions are neither merged nor reordered. So the values
//! keep every bit.

use std::collections::BTreeSet;

use nd4j_core::expr::{Compute, Expr, Program, Recorder};
use nd4j_core::{DType, Result};
use nd4j_tensor::Tensor;
use parking_lot::Mutex;

use crate::step::{Block, Operand, Step, Work};

/// Beyond these, the CPU's tiles grow short and its prefetchers run out of streams.
const MOST_INSTRUCTIONS: usize = 64;
const MOST_INPUTS: usize = 8;

/// The steps, with each chain of formulas made one.
pub(crate) fn fuse(steps: Vec<Step>, blocks: &[Block]) -> Result<Vec<Step>> {
    let steps = steps.into_iter().map(|step| with_constants_inlined(step, blocks).map(Some));
    let mut steps: Vec<Option<Step>> = steps.collect::<Result<_>>()?;
    let mut uses = Uses::of(&steps, blocks.len());
    for position in (0..steps.len()).rev() {
        let Some(mut consumer) = steps[position].take() else { continue };
        let mut input = 0;
        while let Some(operand) = consumer.inputs.get(input) {
            if matches!(blocks[operand.block], Block::Scratch(_))
                && let Some(earlier) = uses.sole_producer(operand.block, position, &steps)
                && let Some(producer) = &steps[earlier]
                && let Some(joined) = join(producer, &consumer, input)?
            {
                uses.move_reads(producer, earlier, position);
                (steps[earlier], consumer, input) = (None, joined, 0);
            } else {
                input += 1;
            }
        }
        steps[position] = Some(consumer);
    }
    Ok(steps.into_iter().flatten().collect())
}

/// The positions of the steps that read and that write each block.
struct Uses {
    readers: Vec<BTreeSet<usize>>,
    writers: Vec<BTreeSet<usize>>,
}

impl Uses {
    fn of(steps: &[Option<Step>], blocks: usize) -> Uses {
        let mut uses = Uses { readers: vec![BTreeSet::new(); blocks], writers: vec![BTreeSet::new(); blocks] };
        for (position, step) in steps.iter().flatten().enumerate() {
            step.inputs.iter().for_each(|input| _ = uses.readers[input.block].insert(position));
            step.outputs.iter().for_each(|output| _ = uses.writers[output.block].insert(position));
        }
        uses
    }

    /// The one step that writes `block`, if only `consumer` reads it, and that step's inputs stay as they are.
    fn sole_producer(&self, block: usize, consumer: usize, steps: &[Option<Step>]) -> Option<usize> {
        let &producer = self.writers[block].first()?;
        let alone = self.writers[block].len() == 1 && self.readers[block].iter().eq([&consumer]);
        let settled = |input: &Operand| self.writers[input.block].last().is_none_or(|&last| last < producer);
        (alone && steps[producer].as_ref()?.inputs.iter().all(settled)).then_some(producer)
    }

    fn move_reads(&mut self, step: &Step, from: usize, to: usize) {
        for input in &step.inputs {
            self.readers[input.block].remove(&from);
            self.readers[input.block].insert(to);
        }
    }
}

/// What a primitive computes of each element.
fn formula(step: &Step) -> Option<Program> {
    match &step.work {
        Work::Map(program) | Work::Reduce { program, .. } => Some(program.clone()),
        Work::Copy => {
            let recorder = Recorder::new(Compute::covering(step.operands().map(|operand| operand.dtype)));
            Some(recorder.finish(&[recorder.input(0)]).clone())
        }
        Work::Gemm { .. } | Work::Op(_) => None,
    }
}

/// `step` with another formula.
fn with_formula(step: &Step, program: Program, inputs: Vec<Operand>) -> Step {
    let work = match &step.work {
        Work::Reduce { how, shape, .. } => Work::Reduce { how: *how, program, shape: shape.clone() },
        _ => Work::Map(program),
    };
    Step { name: step.name, work, inputs, outputs: step.outputs.clone() }
}

/// The step without unused or repeated inputs, and with single known floats written into its formula.
fn with_constants_inlined(step: Step, blocks: &[Block]) -> Result<Step> {
    let (Work::Map(program) | Work::Reduce { program, .. }) = &step.work else { return Ok(step) };
    let number = |input: &Operand| match &blocks[input.block] {
        Block::Constant(values) if values.len() == 1 && input.dtype.is_float() => {
            Tensor::bitcast(values, input.dtype)?.item::<f64>("constant").map(Some)
        }
        _ => Ok(None),
    };
    let numbers: Vec<Option<f64>> = step.inputs.iter().map(number).collect::<Result<_>>()?;
    let recorder = Recorder::new(program.compute());
    let mut inputs = Inputs::new(&recorder);
    let results = recorder.replay(program, program.results(), &mut |input| match numbers[input] {
        Some(number) => recorder.constant(number),
        None => inputs.read(&step.inputs[input]),
    });
    Ok(with_formula(&step, recorder.finish(&results).clone(), inputs.operands))
}

/// `consumer` with the formula of `producer` in place of its input with this number.
fn join(producer: &Step, consumer: &Step, number: usize) -> Result<Option<Step>> {
    let (Work::Copy | Work::Map(_), [stored]) = (&producer.work, &producer.outputs[..]) else { return Ok(None) };
    let (Some(first), Some(second)) = (formula(producer), formula(consumer)) else { return Ok(None) };
    let read = &consumer.inputs[number];
    let elements = match &consumer.work {
        Work::Reduce { shape, .. } => shape.iter().product(),
        _ => consumer.outputs[0].layout.len(),
    };
    let read_once = consumer.inputs.iter().filter(|input| input.block == read.block).count() == 1;
    let exact = first.compute() == second.compute() && stores_exactly(first.compute(), stored.dtype);
    if !read_once || !exact || read.dtype != stored.dtype || read.layout.len() != elements {
        return Ok(None);
    }
    let Some(sources) = lined_up(&producer.inputs, stored, read)? else { return Ok(None) };

    let recorder = Recorder::new(second.compute());
    let mut inputs = Inputs::new(&recorder);
    let results = recorder.replay(&second, second.results(), &mut |input| {
        if input != number {
            return inputs.read(&consumer.inputs[input]);
        }
        let value = recorder.replay(&first, first.results(), &mut |input| inputs.read(&sources[input]))[0];
        if stored.dtype == DType::Bool { value.ne(0.0) } else { value }
    });
    let program = recorder.finish(&results).clone();
    if program.instructions().len() > MOST_INSTRUCTIONS || inputs.operands.len() > MOST_INPUTS {
        return Ok(None);
    }
    let name = interned(format!("{}+{}", producer.name, consumer.name));
    Ok(Some(Step { name, ..with_formula(consumer, program, inputs.operands) }))
}

/// Whether storing a value as `dtype` does no more to it than a formula can.
fn stores_exactly(compute: Compute, dtype: DType) -> bool {
    matches!(
        (compute, dtype),
        (Compute::F32, DType::F32) | (Compute::F64, DType::F64) | (Compute::I64, DType::I64) | (_, DType::Bool)
    )
}

/// The inputs from which `stored` is computed, arranged as `read` arranges its elements.
fn lined_up(inputs: &[Operand], stored: &Operand, read: &Operand) -> Result<Option<Vec<Operand>>> {
    let (from, to) = (&stored.layout, &read.layout);
    if from.offset() != to.offset() {
        return Ok(None);
    }
    if from.steps_like(to) {
        return Ok(Some(inputs.to_vec()));
    }
    if !from.is_row_major() || !to.is_row_major() || from.len() != to.len() {
        return Ok(None);
    }
    let reshaped = |input: &Operand| {
        Ok(input.layout.broadcast_to(from.shape())?.reshape(to.shape())?.map(|layout| input.with_layout(layout)))
    };
    inputs.iter().map(reshaped).collect()
}

/// The inputs of a formula that is being recorded, each once.
struct Inputs<'a> {
    recorder: &'a Recorder,
    operands: Vec<Operand>,
    values: Vec<Expr<'a>>,
}

impl<'a> Inputs<'a> {
    fn new(recorder: &'a Recorder) -> Inputs<'a> {
        Inputs { recorder, operands: Vec::new(), values: Vec::new() }
    }

    fn read(&mut self, operand: &Operand) -> Expr<'a> {
        if let Some(position) = self.operands.iter().position(|known| known == operand) {
            return self.values[position];
        }
        let value = self.recorder.input(self.operands.len());
        self.operands.push(operand.clone());
        self.values.push(value);
        value
    }
}

/// A profile keeps names for good, so each is made once for all plans.
fn interned(name: String) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock();
    if let Some(&known) = names.get(name.as_str()) {
        return known;
    }
    let name = name.leak();
    names.insert(name);
    name
}
