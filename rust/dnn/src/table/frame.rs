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
//! | next | none: the same array as in the next record |
//!
//! A call's results are words to store over those of the records that it is given for them.

use std::cell::RefCell;

use nd4j_core::{DType, Device, Error, Layout, Result, Scalar, ensure, invalid};
use nd4j_tensor::Tensor;

use super::argument::Argument;

/// Whoever makes a call: it has the device, and lends regions of memory for the length of the call.
pub trait Caller {
    fn device(&self) -> &'static dyn Device;

    /// A tensor at the start of a region of the device's memory. It fails if that would reach outside the region.
    fn tensor(&self, region: usize, dtype: DType, shape: &[usize], strides: &[isize]) -> Result<Tensor>;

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
const NEXT: i64 = FORMS.len() as i64;
const COUNT_SHIFT: u32 = 8;

/// A call's records, and the results that it has given so far.
pub(super) struct Frame<'a> {
    pub(super) caller: &'a dyn Caller,
    pub(super) words: &'a [i64],
    pub(super) results: RefCell<Vec<(usize, i64)>>,
}

/// An array that the caller lends.
#[derive(Clone, Copy)]
pub(crate) struct Array<'a> {
    pub(crate) region: usize,
    pub(crate) address: usize,
    pub(crate) bytes: usize,
    pub(crate) dtype: DType,
    pub(crate) shape: &'a [usize],
    pub(crate) strides: &'a [isize],
}

impl Array<'_> {
    pub(crate) fn layout(&self) -> Result<Layout> {
        Layout::new(self.shape, self.strides, 0)
    }
}

/// One argument.
#[derive(Clone, Copy)]
pub(crate) struct Record<'a> {
    pub(crate) name: &'static str,
    pub(crate) form: Form,
    pub(crate) words: &'a [i64],
    frame: &'a Frame<'a>,
}

impl<'a> Record<'a> {
    pub(crate) fn caller(&self) -> &'a dyn Caller {
        self.frame.caller
    }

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

    #[inline]
    pub(crate) fn array(&self) -> Result<Array<'a>> {
        let (Form::Array, &[region, address, bytes, dtype, ref axes @ ..]) = (self.form, self.words) else {
            return Err(self.is_not("an INDArray"));
        };
        let (shape, strides) = axes.split_at(axes.len() / 2);
        Ok(Array {
            region: region as usize,
            address: address as usize,
            bytes: bytes as usize,
            dtype: DType::from_code(dtype)?,
            shape: bytemuck::cast_slice(shape),
            strides: bytemuck::cast_slice(strides),
        })
    }

    #[inline]
    pub(crate) fn integer(&self) -> Result<i64> {
        match (self.form, self.words) {
            (Form::Integers, &[word]) => Ok(word),
            _ => Err(self.is_not("an integer")),
        }
    }

    pub(crate) fn real(&self) -> Result<f64> {
        match (self.form, self.words) {
            (Form::Reals, &[word]) => Ok(f64::from_bits(word as u64)),
            _ => Ok(self.integer().map_err(|_| self.is_not("a number"))? as f64),
        }
    }

    /// The first `count` words of a list.
    pub(crate) fn first(&self, count: usize) -> Result<&[i64]> {
        if !matches!(self.form, Form::Integers | Form::Reals) {
            return Err(self.is_not("an array"));
        }
        let length = self.words.len();
        ensure!(count <= length, "{} needs {count} elements, but has {length}", self.name);
        Ok(&self.words[..count])
    }

    /// Overwrites the first elements of a list.
    pub(crate) fn store(&self, values: &[Scalar]) -> Result {
        let start = (self.first(values.len())?.as_ptr().addr() - self.frame.words.as_ptr().addr()) / size_of::<i64>();
        for (position, &value) in (start..).zip(values) {
            let word = match (self.form, value) {
                (Form::Integers, Scalar::Integer(value)) => value,
                (Form::Integers, Scalar::Real(_)) => return Err(self.is_not("an array of reals")),
                (_, Scalar::Integer(value)) => (value as f64).to_bits() as i64,
                (_, Scalar::Real(value)) => value.to_bits() as i64,
            };
            self.frame.results.borrow_mut().push((position, word));
        }
        Ok(())
    }
}

/// Goes through a frame's records.
#[derive(Clone)]
pub(crate) struct Reader<'a> {
    frame: &'a Frame<'a>,
    rest: &'a [i64],
    name: &'static str,
}

impl<'a> Reader<'a> {
    pub(super) fn new(frame: &'a Frame<'a>) -> Reader<'a> {
        Reader { frame, rest: frame.words, name: "" }
    }

    pub(crate) fn caller(&self) -> &'a dyn Caller {
        self.frame.caller
    }

    /// The next argument, whose errors give `name`.
    #[inline(always)]
    pub(crate) fn take<T: Argument<'a>>(&mut self, name: &'static str) -> Result<T> {
        self.name = name.strip_prefix('_').unwrap_or(name);
        T::take(self)
    }

    /// Passes the next record if it only stands for the one after it, and tells whether it did.
    #[inline]
    pub(crate) fn skip_stand_in(&mut self) -> bool {
        let stands_in = self.rest.first() == Some(&NEXT);
        self.rest = &self.rest[usize::from(stands_in)..];
        stands_in
    }

    #[inline]
    pub(crate) fn record(&mut self) -> Result<Record<'a>> {
        let stands_in = self.skip_stand_in();
        let mut rest = self.rest;
        let mut next = || {
            let head = *rest.split_off_first()? as usize;
            Some((*FORMS.get(head as u8 as usize)?, rest.split_off(..head >> COUNT_SHIFT)?))
        };
        let Some((form, words)) = next() else { return Err(self.missing()) };
        if !stands_in {
            self.rest = rest;
        }
        Ok(Record { name: self.name, form, words, frame: self.frame })
    }

    #[cold]
    fn missing(&self) -> Error {
        invalid!("{} is missing", self.name)
    }
}
