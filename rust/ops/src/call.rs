//! One call of an op: its arguments, and how an op reads them.

use std::cell::{Cell, RefCell};

use nd4j_core::{DType, Device, Dims, Element, RandomState, Result, ensure, invalid};
use nd4j_tensor::Tensor;

use crate::arguments;
use crate::plan::Spec;

/// What a call may change beside its outputs.
#[derive(Default)]
pub struct Context {
    /// The random generator. An op that draws from it leaves it advanced.
    pub random: Cell<RandomState>,
    /// The strings that the elements of UTF8 tensors index. An op appends those that it makes.
    pub strings: RefCell<Vec<String>>,
}

/// The arguments of one call. Each reader takes the argument's name, for its error message.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub device: &'static dyn Device,
    pub context: &'a Context,
    pub inputs: &'a [Tensor],
    /// The arrays that the caller supplies for the results. A shape query may have none.
    pub outputs: &'a [Tensor],
    pub ints: &'a [i64],
    pub reals: &'a [f64],
    pub bools: &'a [bool],
    pub dtypes: &'a [DType],
    /// The positions of the inputs that are `Nd4j.empty(type)`: rank 0 in Java but with no element. Here, and as
    /// outputs, such arrays have shape `[0]`.
    pub shapeless_inputs: &'a [usize],
    /// Where a shape query collects its answer.
    pub(crate) query: Option<&'a RefCell<Vec<Spec>>>,
}

impl<'a> Call<'a> {
    /// A call with no arguments. Set the fields that it needs.
    #[inline]
    pub fn new(device: &'static dyn Device, context: &'a Context) -> Call<'a> {
        Call {
            device,
            context,
            inputs: &[],
            outputs: &[],
            ints: &[],
            reals: &[],
            bools: &[],
            dtypes: &[],
            shapeless_inputs: &[],
            query: None,
        }
    }

    /// An input of any type.
    #[inline]
    pub(crate) fn input(&self, position: usize, name: &str) -> Result<&'a Tensor> {
        required(self.inputs, "input", position, name)
    }

    /// An input that holds numbers or booleans.
    #[inline]
    pub(crate) fn numeric_input(&self, position: usize, name: &str) -> Result<&'a Tensor> {
        self.typed_input(position, name, "a numeric", |dtype| dtype != DType::Utf8)
    }

    /// An input of a floating-point type.
    #[inline]
    pub(crate) fn float_input(&self, position: usize, name: &str) -> Result<&'a Tensor> {
        self.typed_input(position, name, "a floating-point", DType::is_float)
    }

    /// An input of an integer type.
    pub(crate) fn integer_input(&self, position: usize, name: &str) -> Result<&'a Tensor> {
        self.typed_input(position, name, "an integer", DType::is_integer)
    }

    #[inline]
    fn typed_input(&self, position: usize, name: &str, kind: &str, accepts: fn(DType) -> bool) -> Result<&'a Tensor> {
        let input = self.input(position, name)?;
        ensure!(accepts(input.dtype()), "{name} (input {position}) must have {kind} type, but is {}", input.dtype());
        Ok(input)
    }

    /// An input that may be left out, or given as an empty array.
    pub(crate) fn optional_input(&self, position: usize) -> Option<&'a Tensor> {
        self.inputs.get(position).filter(|input| !input.is_empty())
    }

    /// An input that holds a shape, or another list of lengths.
    pub(crate) fn lengths_input(&self, position: usize, name: &str) -> Result<Dims> {
        arguments::lengths(&self.numeric_input(position, name)?.to_vec()?, name)
    }

    /// The number in an input of one element, or `default` if that is left out.
    pub(crate) fn scalar_input_or<T: Element>(&self, position: usize, name: &str, default: T) -> Result<T> {
        self.inputs.get(position).map_or(Ok(default), |scalar| scalar.item(name))
    }

    /// A number that callers give either as an input or, failing that, as an integer argument.
    pub(crate) fn input_or_int(&self, input: usize, int: usize, name: &str) -> Result<i64> {
        self.inputs.get(input).map_or_else(|| self.int(int, name), |scalar| scalar.item(name))
    }

    /// A number that callers give either as an input or, failing that, as a real argument.
    pub(crate) fn input_or_real(&self, input: usize, real: usize, name: &str) -> Result<f64> {
        self.inputs.get(input).map_or_else(|| self.real(real, name), |scalar| scalar.item(name))
    }

    #[inline]
    pub(crate) fn int(&self, position: usize, name: &str) -> Result<i64> {
        required(self.ints, "integer argument", position, name).copied()
    }

    pub(crate) fn int_or(&self, position: usize, default: i64) -> i64 {
        self.ints.get(position).copied().unwrap_or(default)
    }

    /// An integer argument that must not be negative.
    pub(crate) fn size(&self, position: usize, name: &str) -> Result<usize> {
        arguments::length(self.int(position, name)?, name)
    }

    /// An integer argument that must be at least 1.
    pub(crate) fn positive(&self, position: usize, name: &str) -> Result<usize> {
        let value = self.int(position, name)?;
        ensure!(value > 0, "{name} must be positive, but is {value}");
        Ok(value as usize)
    }

    /// The integer arguments from `position` on.
    pub(crate) fn ints_from(&self, position: usize) -> &'a [i64] {
        self.ints.get(position..).unwrap_or_default()
    }

    /// A list that callers give either as an input or, failing that, as the integer arguments from `first_int` on.
    pub(crate) fn input_or_ints(&self, input: usize, first_int: usize) -> Result<Vec<i64>> {
        match self.inputs.get(input) {
            Some(list) => list.to_vec(),
            None => Ok(self.ints_from(first_int).to_vec()),
        }
    }

    pub(crate) fn real(&self, position: usize, name: &str) -> Result<f64> {
        required(self.reals, "floating-point argument", position, name).copied()
    }

    pub(crate) fn real_or(&self, position: usize, default: f64) -> f64 {
        self.reals.get(position).copied().unwrap_or(default)
    }

    pub(crate) fn bool_or(&self, position: usize, default: bool) -> bool {
        self.bools.get(position).copied().unwrap_or(default)
    }

    pub(crate) fn dtype_or(&self, position: usize, default: DType) -> DType {
        self.dtypes.get(position).copied().unwrap_or(default)
    }

    /// The generator's state for an op that makes `draws` draws. The call's own state moves past them.
    pub(crate) fn draw(&self, draws: usize) -> RandomState {
        self.context.random.replace(self.context.random.get().advanced(draws as u64))
    }
}

#[inline]
fn required<'a, T>(values: &'a [T], kind: &str, position: usize, name: &str) -> Result<&'a T> {
    values.get(position).ok_or_else(|| invalid!("{name} ({kind} {position}) is missing: {} given", values.len()))
}
