//! `output = alpha · result + beta · output`, with which most calls end. A zero `beta` never reads the output.

use nd4j_core::expr::Expr;
use nd4j_core::{DType, Result};
use nd4j_tensor::{Tensor, map_slices};

use crate::memory::Target;
use crate::table::argument::Argument;
use crate::table::entry::{Object, kind};
use crate::table::frame::{Form, Reader, Record};

/// A scaling factor: a number, or a pointer to one on the host.
#[derive(Clone, Copy)]
pub(crate) struct Scale<'a>(Record<'a>);

impl<'a> Argument<'a> for Scale<'a> {
    type Parts<Rest> = (Object<{ kind::MEMORY }>, Rest);

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        reader.record().map(Scale)
    }
}

impl Scale<'_> {
    /// The factor for a tensor of this type. A pointer leads to a `double` for DOUBLE, and else to a `float`.
    pub(crate) fn for_type(&self, dtype: DType) -> Result<f64> {
        self.stored_as(if dtype == DType::F64 { dtype } else { DType::F32 })
    }

    /// The number, given the type that a pointer leads to.
    pub(crate) fn stored_as(&self, dtype: DType) -> Result<f64> {
        if self.0.form == Form::Reals {
            return self.0.real();
        }
        Target::of(&self.0)?.read_number(dtype)
    }
}

/// An output, and how a result goes into it.
#[derive(Clone, Copy)]
pub(crate) struct Blend<'a> {
    pub(crate) alpha: f64,
    pub(crate) beta: f64,
    pub(crate) output: &'a Tensor,
}

/// A formula of any number of inputs.
type Formula<'f> = &'f dyn for<'a> Fn(&[Expr<'a>]) -> Expr<'a>;

impl<'a> Blend<'a> {
    #[inline]
    pub(crate) fn new(alpha: Scale, beta: Scale, output: &'a Tensor) -> Result<Blend<'a>> {
        Ok(Blend { alpha: alpha.for_type(output.dtype())?, beta: beta.for_type(output.dtype())?, output })
    }

    /// The result replaces the output.
    pub(crate) fn overwriting(output: &'a Tensor) -> Blend<'a> {
        Blend { alpha: 1.0, beta: 0.0, output }
    }

    fn overwrites(&self) -> bool {
        self.alpha == 1.0 && self.beta == 0.0 && self.output.dtype().is_float()
    }

    /// Has `write` store the result: in the output itself if it can, or else in a tensor like it.
    pub(crate) fn write(&self, write: impl FnOnce(&Tensor) -> Result) -> Result {
        if self.overwrites() {
            return write(self.output);
        }
        let result = self.output.like(self.output.dtype().widened_real())?;
        write(&result)?;
        self.assign(&result)
    }

    /// Blends in `result`, which is broadcast.
    pub(crate) fn assign(&self, result: &Tensor) -> Result {
        if self.overwrites() { self.output.assign(result) } else { self.compute([result], |[result]| result) }
    }

    /// Blends in a formula of `inputs`, in the same pass.
    pub(crate) fn compute<const N: usize>(
        &self,
        inputs: [&Tensor; N],
        formula: impl for<'e> Fn([Expr<'e>; N]) -> Expr<'e>,
    ) -> Result {
        self.compute_any(&inputs, &|values| formula(std::array::from_fn(|input| values[input])))
    }

    /// [`Blend::compute`] for a number of inputs that is known only at run time.
    pub(crate) fn compute_any(&self, inputs: &[&Tensor], formula: Formula) -> Result {
        if self.overwrites() {
            return map_slices(self.output, inputs, formula);
        }
        if !self.output.dtype().is_float() {
            return self.compute_integers(inputs, formula);
        }
        let prior = (self.beta != 0.0).then_some(self.output);
        let inputs: Vec<&Tensor> = inputs.iter().copied().chain(prior).collect();
        map_slices(self.output, &inputs, |values| {
            let result = formula(values) * self.alpha;
            if prior.is_some() { values[values.len() - 1].mul_add(self.beta, result) } else { result }
        })
    }

    /// An integer output is rounded to the nearest value that it can hold.
    fn compute_integers(&self, inputs: &[&Tensor], formula: Formula) -> Result {
        let wide = self.output.like(DType::F64)?;
        if self.beta != 0.0 {
            wide.assign(self.output)?;
        }
        Blend { output: &wide, ..*self }.compute_any(inputs, formula)?;
        let dtype = self.output.dtype();
        let values = 2f64.powi(8 * dtype.size() as i32);
        let least = if dtype.is_unsigned() { 0.0 } else { -values / 2.0 };
        self.output.compute([&wide], |[value]| value.rint().clamp(least, least + values - 1.0))
    }
}
