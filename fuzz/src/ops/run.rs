//! Running one call, and checking what any call must do: not panic, and write nothing but the elements of its outputs,
//! and those only if it succeeds.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};

use nd4j_core::{DType, Device, Error, RandomState, Scalar};
use nd4j_ops::{Call, Context, Spec};
use nd4j_tensor::Tensor;

use super::array::{Array, STRINGS};
use super::case::Case;
use super::corpus::Subject;
use super::memory::{Picture, Place, dense, evenly, scattered};
use crate::Choices;

/// What went wrong, in words.
pub(super) type Fault = String;

/// The elements of each output, or why the call was refused.
pub(super) type Outcome = nd4j_core::Result<Vec<Vec<Scalar>>>;

/// A case whose arrays have their places in memory.
pub(super) struct Run<'a> {
    subject: &'a Subject,
    case: &'a Case,
    device: &'static dyn Device,
    /// For each input, and then for each of the case's outputs.
    places: Vec<Place>,
}

impl<'a> Run<'a> {
    /// Each array lies in row-major order, in a buffer of its own, on the CPU.
    pub fn dense(subject: &'a Subject, case: &'a Case) -> Run<'a> {
        let places = case.arrays().enumerate().map(|(buffer, array)| Place { buffer, layout: dense(&array.shape) });
        Run { subject, case, device: nd4j_cpu::device(), places: places.collect() }
    }

    /// Each array has any layout. With `may_overlap`, an output may lie over an input.
    pub fn scattered(self, device: &'static dyn Device, may_overlap: bool, choices: &mut Choices) -> Run<'a> {
        let Run { case, mut places, .. } = self;
        for (position, (array, place)) in case.arrays().zip(&mut places).enumerate() {
            let only_read = (case.updated..case.inputs.len()).contains(&position) && !self.subject.traits.uses_up_input;
            let repeats = only_read && array.values.len() == 1 && choices.one_in(2);
            place.layout = if repeats { evenly(&array.shape, 0) } else { scattered(&array.shape, choices) };
        }
        if may_overlap && !case.inputs.is_empty() && !case.outputs.is_empty() && choices.one_in(3) {
            let (input, output) = (choices.below(case.inputs.len()), choices.below(case.outputs.len()));
            let Place { buffer, layout } = places[input].clone();
            let place = &mut places[case.inputs.len() + output];
            if case.inputs[input].dtype == case.outputs[output].dtype && !layout.is_broadcast() {
                place.buffer = buffer;
                if layout.shape() == place.layout.shape() && !choices.one_in(3) {
                    place.layout = layout;
                }
            }
        }
        Run { places, device, ..self }
    }

    /// One array, which may be an output, has elements that share memory. The result then has no meaning.
    pub fn tangled(mut self, device: &'static dyn Device, choices: &mut Choices) -> Run<'a> {
        if let Some(place) = choices.among(&mut self.places) {
            place.layout = evenly(place.layout.shape(), choices.below(2) as isize);
        }
        Run { device, ..self }
    }

    /// Where the arrays lie, for a report.
    pub fn describe(&self) -> String {
        let describe =
            |Place { buffer, layout }: &Place| format!("#{buffer}+{}{:?}", layout.offset(), layout.strides());
        self.places.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    /// Makes a shape query.
    pub fn query(&self) -> Result<nd4j_core::Result<Vec<Spec>>, Fault> {
        let before = self.picture();
        let (specs, after) = self.call(&before, |call| self.subject.op.output_specs(call))?;
        match before.difference(&after) {
            Some(buffer) => Err(format!("a shape query wrote to {}", self.name(buffer))),
            None => Ok(specs),
        }
    }

    /// Runs the op.
    pub fn execute(&self) -> Result<Outcome, Fault> {
        let mut expected = self.picture();
        let (result, after) = self.call(&expected, |call| {
            self.subject.op.execute(call)?;
            Ok(call.context.strings.borrow().len())
        })?;
        // Nothing can be promised of the outputs if working memory runs out half-way.
        if result.as_ref().err().is_none_or(is_exhaustion) {
            let used_up = self.operands().take(usize::from(self.subject.traits.uses_up_input));
            self.outputs().chain(used_up).for_each(|(array, place)| expected.adopt(&after, array, place));
        }
        match (result, expected.difference(&after)) {
            (Err(error), Some(buffer)) => Err(format!("wrote to {} before it failed with: {error}", self.name(buffer))),
            (Ok(_), Some(buffer)) => Err(format!("wrote outside the outputs, to {}", self.name(buffer))),
            (Err(error), None) => Ok(Err(error)),
            (Ok(strings), None) => self
                .outputs()
                .map(|(array, place)| lawful(array, after.load(array, place), strings))
                .collect::<Result<_, _>>()
                .map(Ok),
        }
    }

    fn operands(&self) -> impl Iterator<Item = (&Array, &Place)> {
        self.case.arrays().zip(&self.places)
    }

    fn outputs(&self) -> impl Iterator<Item = (&Array, &Place)> {
        self.operands().take(self.case.updated).chain(self.operands().skip(self.case.inputs.len()))
    }

    fn name(&self, buffer: usize) -> String {
        match buffer.checked_sub(self.case.inputs.len()) {
            Some(output) => format!("the buffer of output {}", self.case.updated + output),
            None => format!("the buffer of input {buffer}"),
        }
    }

    /// The inputs go last, since an output may lie over one.
    fn picture(&self) -> Picture {
        let mut picture = Picture::default();
        let operands: Vec<_> = self.operands().collect();
        operands.iter().rev().for_each(|(array, place)| picture.store(array, place));
        picture
    }

    fn call<T>(&self, picture: &Picture, action: impl FnOnce(&Call) -> T) -> Result<(T, Picture), Fault> {
        let buffers = picture.upload(self.device);
        let tensor = |(array, place): (&Array, &Place)| {
            let view = buffers[place.buffer].reinterpret(array.dtype, place.layout.clone());
            Tensor::new(self.device, view.expect("the buffer was made to fit"))
        };
        let case = self.case;
        let inputs: Vec<Tensor> = self.operands().take(case.inputs.len()).map(tensor).collect();
        let outputs: Vec<Tensor> = self.outputs().map(tensor).collect();
        let shapeless: Vec<usize> = (0..inputs.len()).filter(|&input| case.inputs[input].shapeless).collect();
        let context = Context {
            random: Cell::new(RandomState { root: 119, node: 5 }),
            strings: RefCell::new(STRINGS.map(String::from).to_vec()),
        };
        let mut call = Call::new(self.device, &context);
        (call.inputs, call.outputs, call.shapeless_inputs) = (&inputs, &outputs, &shapeless);
        (call.ints, call.reals, call.bools, call.dtypes) = (&case.ints, &case.reals, &case.bools, &case.dtypes);
        let result = catch_unwind(AssertUnwindSafe(|| action(&call))).map_err(|_| "panicked")?;
        Ok((result, Picture::download(&buffers)))
    }
}

pub(super) fn is_exhaustion(error: &Error) -> bool {
    matches!(error.root(), Error::OutOfMemory { .. })
}

/// Checks that a BOOL is 0 or 1, and that a string is in the table.
fn lawful(array: &Array, elements: Vec<Scalar>, strings: usize) -> Result<Vec<Scalar>, Fault> {
    let bound = match array.dtype {
        DType::Bool => 2,
        DType::Utf8 => strings as i64,
        _ => return Ok(elements),
    };
    match elements.iter().find(|element| !matches!(element, Scalar::Integer(code) if (0..bound).contains(code))) {
        Some(element) => Err(format!("stored {element:?} in an output of type {}", array.dtype)),
        None => Ok(elements),
    }
}
