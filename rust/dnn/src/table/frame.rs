//! A call's arguments as 64-bit words, written by Java's `CudnnFrame`: one record for each C parameter.
//!
//! A record's first word holds its form in the low byte, and above that the number of words that follow.
//!
//! | Form | Words |
//! |---|---|
//! | null | none |
//! | integers | numbers, handles or a device address; a single number is a list of one |
//! | reals | the bits of an `f64` each |
//! | array | the number of a region of the device's memory, its address and bytes, a type's code, a shape and strides |
//! | host | the number of a region of the host's memory, and its size in bytes |
//!
//! A call stores its results over the words of the records that it is given for them.

use std::cell::Cell;

use nd4j_core::{DType, Device, Dims, Error, Layout, Result, Scalar, Strides, View, ensure, invalid};

use super::argument::Argument;

/// Whoever makes a call: it has the device, and lends regions of memory for the length of the call.
pub trait Caller {
    fn device(&self) -> &'static dyn Device;

    /// A view of a region of the device's memory. It fails if the layout reaches outside it.
    fn view(&self, region: usize, dtype: DType, layout: Layout) -> Result<View>;

    /// The largest region that starts at an address which an earlier call was given as an array's, and its bytes.
    fn region_at(&self, address: usize) -> Option<(usize, usize)>;

    /// Fills `bytes` from a region of the host's memory, from byte `start` on. It fails if they are not all there.
    fn read(&self, region: usize, start: usize, bytes: &mut [u8]) -> Result;

    /// The reverse of [`Caller::read`].
    fn write(&self, region: usize, start: usize, bytes: &[u8]) -> Result;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Null,
    Integers,
    Reals,
    Array,
    Host,
}

const FORMS: [Form; 5] = [Form::Null, Form::Integers, Form::Reals, Form::Array, Form::Host];
const COUNT_SHIFT: u32 = 8;

/// One argument.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) name: &'static str,
    pub(crate) form: Form,
    pub(crate) words: &'a [Cell<i64>],
    pub(crate) caller: &'a dyn Caller,
}

impl Record<'_> {
    pub(crate) fn is_null(&self) -> bool {
        self.form == Form::Null
    }

    /// The error for an argument that is not `wanted`.
    #[cold]
    pub(crate) fn is_not(&self, wanted: &str) -> Error {
        let given = match self.form {
            Form::Null => "null",
            Form::Integers | Form::Reals => "a number, a list or a pointer to the device",
            Form::Array => "an INDArray",
            Form::Host => "the host's memory",
        };
        invalid!("{} must be {wanted}, but is {given}", self.name)
    }

    /// The word at a position that the form says is there.
    pub(crate) fn word(&self, position: usize) -> i64 {
        self.words[position].get()
    }

    /// An array's own type and layout.
    pub(crate) fn array_layout(&self) -> Result<(DType, Layout)> {
        let (Form::Array, [_, _, _, dtype, axes @ ..]) = (self.form, self.words) else {
            return Err(self.is_not("an INDArray"));
        };
        let (shape, strides) = axes.split_at(axes.len() / 2);
        let shape: Dims = shape.iter().map(|length| length.get() as usize).collect();
        let strides: Strides = strides.iter().map(|stride| stride.get() as isize).collect();
        Ok((DType::from_code(dtype.get())?, Layout::new(&shape, &strides, 0)?))
    }

    pub(crate) fn integer(&self) -> Result<i64> {
        match (self.form, self.words) {
            (Form::Integers, [word]) => Ok(word.get()),
            _ => Err(self.is_not("an integer")),
        }
    }

    pub(crate) fn real(&self) -> Result<f64> {
        match (self.form, self.words) {
            (Form::Reals, [word]) => Ok(f64::from_bits(word.get() as u64)),
            _ => Ok(self.integer().map_err(|_| self.is_not("a number"))? as f64),
        }
    }

    /// The first `count` words of a list.
    pub(crate) fn first(&self, count: usize) -> Result<&[Cell<i64>]> {
        if !matches!(self.form, Form::Integers | Form::Reals) {
            return Err(self.is_not("an array"));
        }
        let length = self.words.len();
        ensure!(count <= length, "{} needs {count} elements, but has {length}", self.name);
        Ok(&self.words[..count])
    }

    /// Overwrites the first elements of a list.
    pub(crate) fn store(&self, values: &[Scalar]) -> Result {
        for (word, &value) in self.first(values.len())?.iter().zip(values) {
            word.set(match (self.form, value) {
                (Form::Integers, Scalar::Integer(value)) => value,
                (Form::Integers, Scalar::Real(_)) => return Err(self.is_not("an array of reals")),
                (_, Scalar::Integer(value)) => (value as f64).to_bits() as i64,
                (_, Scalar::Real(value)) => value.to_bits() as i64,
            });
        }
        Ok(())
    }
}

/// Goes through a frame's records.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    pub(crate) caller: &'a dyn Caller,
    rest: &'a [Cell<i64>],
    name: &'static str,
}

impl<'a> Reader<'a> {
    pub(super) fn new(caller: &'a dyn Caller, rest: &'a [Cell<i64>]) -> Reader<'a> {
        Reader { caller, rest, name: "" }
    }

    /// The next argument, whose errors give `name`.
    #[inline(never)]
    pub(crate) fn take<T: Argument<'a>>(&mut self, name: &'static str) -> Result<T> {
        self.name = name.strip_prefix('_').unwrap_or(name);
        T::take(self)
    }

    pub(crate) fn record(&mut self) -> Result<Record<'a>> {
        let mut next = || {
            let head = self.rest.split_off_first()?.get() as usize;
            Some((*FORMS.get(head as u8 as usize)?, self.rest.split_off(..head >> COUNT_SHIFT)?))
        };
        let (form, words) = next().ok_or_else(|| invalid!("{} is missing", self.name))?;
        Ok(Record { name: self.name, form, words, caller: self.caller })
    }
}
