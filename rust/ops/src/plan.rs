//! The driver: answers shape queries, checks the caller's outputs, and deals with empty arrays, output casts and
//! overlap once for all ops.

use nd4j_core::{DType, Dims, Result, element_count, ensure, invalid};
use nd4j_tensor::Tensor;

use crate::call::Call;

/// The memory order in which Java allocates an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

/// The type and shape of an output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    pub dtype: DType,
    pub shape: Dims,
    pub order: Order,
    /// Whether Java makes it with `Nd4j.empty(type)`. The shape is then `[0]`.
    pub shapeless: bool,
}

impl Spec {
    /// A row-major output.
    #[inline]
    pub(crate) fn new(dtype: DType, shape: &[usize]) -> Spec {
        Spec { dtype, shape: Dims::from_slice(shape), order: Order::RowMajor, shapeless: false }
    }

    /// An output with the type, shape and order of `model`.
    #[inline]
    pub(crate) fn like(model: &Tensor) -> Spec {
        Spec::new(model.dtype(), model.shape()).ordered_like(model)
    }

    /// `Nd4j.empty(type)`. An output of shape `[0]` is also that whenever an input is.
    pub(crate) fn shapeless(dtype: DType) -> Spec {
        Spec { shapeless: true, ..Spec::new(dtype, &[0]) }
    }

    #[inline]
    pub(crate) fn with_dtype(self, dtype: DType) -> Spec {
        Spec { dtype, ..self }
    }

    /// Takes F order if the long axes of `model` lie that way.
    #[inline]
    pub(crate) fn ordered_like(self, model: &Tensor) -> Spec {
        let mut strides = model.shape().iter().zip(model.strides()).filter(|(length, _)| **length > 1);
        let columns = matches!((strides.next(), strides.next_back()), (Some((_, first)), Some((_, last))) if 0 < *first && first < last);
        Spec { order: if columns { Order::ColumnMajor } else { Order::RowMajor }, ..self }
    }
}

/// Proof that an op gave its call a plan.
pub(crate) struct Planned(());

/// What an op's work can cope with by itself.
#[derive(Clone, Copy, PartialEq)]
enum Work {
    /// It needs outputs of the planned type that lie apart from the inputs.
    Isolated,
    /// It takes outputs of any type that may overlap the inputs.
    SinglePass,
}

impl Call<'_> {
    /// Plans one output. `work` gets a tensor with the shape and type of `spec` and any strides, that overlaps no
    /// input, and must write all of it. It does not run for a shape query or an empty output.
    #[inline]
    pub(crate) fn plan(&self, spec: Spec, work: impl FnOnce(&Tensor) -> Result) -> Result<Planned> {
        self.plan_many(&[spec], |outputs| work(&outputs[0]))
    }

    /// [`Call::plan`] for several outputs. `work` runs unless all are empty.
    #[inline]
    pub(crate) fn plan_many(&self, specs: &[Spec], work: impl FnOnce(&[Tensor]) -> Result) -> Result<Planned> {
        self.plan_as(Work::Isolated, specs, work)
    }

    /// [`Call::plan`] for work that is a single tensor call (`compute`, `assign`, `reduce_into`, `gemm`), or that
    /// updates an input in place. The output comes as the caller gave it: it may overlap inputs, and have another type.
    #[inline]
    pub(crate) fn plan_direct(&self, spec: Spec, work: impl FnOnce(&Tensor) -> Result) -> Result<Planned> {
        self.plan_many_direct(&[spec], |outputs| work(&outputs[0]))
    }

    /// [`Call::plan_direct`] for several outputs.
    #[inline]
    pub(crate) fn plan_many_direct(&self, specs: &[Spec], work: impl FnOnce(&[Tensor]) -> Result) -> Result<Planned> {
        self.plan_as(Work::SinglePass, specs, work)
    }

    /// [`Call::plan_direct`] for an op whose one output the caller always gives, and whose shape is the caller's choice.
    #[inline]
    pub(crate) fn plan_given(&self, work: impl FnOnce(&Tensor) -> Result) -> Result<Planned> {
        ensure!(!holds_strings(self.outputs), "the output must have a numeric type, but is {}", DType::Utf8);
        self.plan_given_of_any_type(work)
    }

    /// [`Call::plan_given`] for work that only moves elements, so that the output may hold strings.
    #[inline]
    pub(crate) fn plan_given_of_any_type(&self, work: impl FnOnce(&Tensor) -> Result) -> Result<Planned> {
        let output = self.outputs.first().ok_or_else(|| invalid!("the output array must be given"))?;
        if self.query.is_some() {
            return self.plan_direct(Spec::like(output), work);
        }
        if !output.is_empty() {
            work(output)?;
        }
        Ok(Planned(()))
    }

    /// Plans outputs that are copies of `results`: views of the inputs, or values whose shape depends on the data.
    pub(crate) fn plan_copies(&self, results: &[Tensor]) -> Result<Planned> {
        let specs: Vec<Spec> = results.iter().map(|result| Spec::new(result.dtype(), result.shape())).collect();
        let work = if results.len() == 1 { Work::SinglePass } else { Work::Isolated };
        self.plan_as(work, &specs, |outputs| outputs.iter().zip(results).try_for_each(|(to, from)| to.assign(from)))
    }

    #[inline]
    fn plan_as(&self, kind: Work, specs: &[Spec], work: impl FnOnce(&[Tensor]) -> Result) -> Result<Planned> {
        let mut work = Some(work);
        self.drive(kind, specs, &mut |outputs| work.take().map_or(Ok(()), |work| work(outputs)))?;
        Ok(Planned(()))
    }

    fn drive(&self, kind: Work, specs: &[Spec], work: &mut dyn FnMut(&[Tensor]) -> Result) -> Result {
        if let Some(answer) = self.query {
            for spec in specs {
                element_count(&spec.shape)?;
                let inherited = spec.shape[..] == [0] && !self.shapeless_inputs.is_empty();
                answer.borrow_mut().push(Spec { shapeless: spec.shapeless || inherited, ..spec.clone() });
            }
            return Ok(());
        }
        if self.outputs.len() < specs.len() {
            return self.drive_with_scratch(kind, specs, work);
        }
        let given = &self.outputs[..specs.len()];
        for (position, (output, spec)) in given.iter().zip(specs).enumerate() {
            check_output(position, output, spec)?;
        }
        if !given.is_empty() && given.iter().all(|output| output.is_empty()) {
            return Ok(());
        }
        // Ops cast as they go, which can fail only where a string meets a number.
        if holds_strings(self.inputs) {
            return undone_on_failure(given, || self.fill_outputs(kind, given, specs, work));
        }
        self.fill_outputs(kind, given, specs, work)
    }

    #[inline]
    fn fill_outputs(
        &self,
        kind: Work,
        given: &[Tensor],
        specs: &[Spec],
        work: &mut dyn FnMut(&[Tensor]) -> Result,
    ) -> Result {
        let needs_copy = |output: &Tensor, spec: &Spec| {
            kind == Work::Isolated
                && (output.dtype() != spec.dtype || self.inputs.iter().any(|input| input.overlaps(output)))
        };
        if given.iter().zip(specs).all(|(output, spec)| output.shape() == &spec.shape[..] && !needs_copy(output, spec))
        {
            return work(given);
        }
        let shaped = given.iter().zip(specs).map(|(output, spec)| output.reshape(&spec.shape));
        let shaped: Vec<Tensor> = shaped.collect::<Result<_>>()?;
        let staged = shaped
            .iter()
            .zip(specs)
            .map(|(output, spec)| if needs_copy(output, spec) { output.like(spec.dtype) } else { Ok(output.clone()) });
        let staged: Vec<Tensor> = staged.collect::<Result<_>>()?;
        work(&staged)?;
        shaped.iter().zip(&staged).try_for_each(|(output, result)| output.assign(result))
    }

    /// A caller may leave out the last outputs, as on nd4j-native. They are computed and dropped.
    #[cold]
    fn drive_with_scratch(&self, kind: Work, specs: &[Spec], work: &mut dyn FnMut(&[Tensor]) -> Result) -> Result {
        let mut outputs = self.outputs.to_vec();
        for spec in &specs[outputs.len()..] {
            outputs.push(Tensor::uninitialised(self.device, spec.dtype, &spec.shape)?);
        }
        Call { outputs: &outputs, ..*self }.drive(kind, specs, work)
    }
}

#[inline]
fn holds_strings(arrays: &[Tensor]) -> bool {
    arrays.iter().any(|array| array.dtype() == DType::Utf8)
}

/// Runs work that may fail half-way, and then puts the outputs back as they were. It costs a copy of them.
#[cold]
pub(crate) fn undone_on_failure(outputs: &[Tensor], work: impl FnOnce() -> Result) -> Result {
    let originals: Vec<Tensor> = outputs.iter().map(Tensor::duplicate).collect::<Result<_>>()?;
    work().or_else(|error| {
        outputs.iter().zip(&originals).try_for_each(|(output, original)| output.assign(original))?;
        Err(error)
    })
}

/// An output may differ from its plan only in axes of length 1, so that reshaping it is always a view.
#[inline]
fn check_output(position: usize, output: &Tensor, spec: &Spec) -> Result {
    let long = |length: &&usize| **length != 1;
    let fits = output.shape() == &spec.shape[..]
        || output.shape().iter().filter(long).eq(spec.shape.iter().filter(long))
        || (output.is_empty() && spec.shape.contains(&0));
    ensure!(fits, "output {position} must have shape {:?}, but has shape {:?}", spec.shape, output.shape());
    ensure!(
        (output.dtype() == DType::Utf8) == (spec.dtype == DType::Utf8),
        "output {position} must have type {}, but is {}",
        spec.dtype,
        output.dtype()
    );
    output.output_address().map(drop)
}
