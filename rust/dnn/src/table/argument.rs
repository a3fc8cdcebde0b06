//! The plainest parameters: numbers, codes, lists, and places for results.

use nd4j_core::{Dims, Error, Result, Scalar, ensure, invalid};

use super::entry::{Object, kind};
use super::frame::{Form, Reader, Record};

/// The type of a call's parameter. Taking one from a frame checks it.
pub(crate) trait Argument<'a>: Sized {
    /// Its C parameters, as nested pairs that end in `Rest`.
    type Parts<Rest>;
    /// How many those are.
    const RECORDS: usize = 1;

    fn take(reader: &mut Reader<'a>) -> Result<Self>;
}

/// An argument is absent if its last part is null: a tensor's data, whatever its descriptor.
impl<'a, T: Argument<'a>> Argument<'a> for Option<T> {
    type Parts<Rest> = T::Parts<Rest>;
    const RECORDS: usize = T::RECORDS;

    #[inline(never)]
    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        let mut ahead = reader.clone();
        if (0..T::RECORDS).try_fold(false, |_, _| ahead.record().map(|record| record.is_null()))? {
            *reader = ahead;
            return Ok(None);
        }
        T::take(reader).map(Some)
    }
}

/// Implements [`Argument`] for types that come from one record.
macro_rules! simple_arguments {
    ($($type:ty as $part:ty => $take:expr;)+) => {
        $(impl<'a> Argument<'a> for $type {
            type Parts<Rest> = ($part, Rest);

            fn take(reader: &mut Reader<'a>) -> Result<Self> {
                let take: fn(Record<'a>) -> Result<Self> = $take;
                take(reader.record()?)
            }
        })+
    };
}

simple_arguments! {
    i32 as i32 => |record| i32::try_from(record.integer()?).map_err(|_| record.is_not("an int"));
    i64 as i64 => |record| record.integer();
    f32 as f32 => |record| Ok(record.real()? as f32);
    f64 as f64 => |record| record.real();
    usize as i32 => |record| count(record.name, record.integer()?);
    Bytes as i64 => |record| size(record.name, record.integer()?).map(Bytes);
    List<'a> as Object<{ kind::LIST }> => |record| Ok(List(record));
}

/// A `size_t`. A `usize` parameter is an `int` that must not be negative.
#[derive(Clone, Copy)]
pub(crate) struct Bytes(pub(crate) usize);

fn size(name: &str, value: i64) -> Result<usize> {
    usize::try_from(value).map_err(|_| invalid!("{name} must not be negative, but is {value}"))
}

/// A value that must fit an `int`, and not be negative.
pub(crate) fn count(name: &str, value: i64) -> Result<usize> {
    ensure!(value <= i32::MAX.into(), "{name} must fit an int, but is {value}");
    size(name, value)
}

/// Fails if any of `values` is zero.
pub(crate) fn positive(name: &str, values: &[usize]) -> Result {
    ensure!(!values.contains(&0), "{name} must be positive, not {values:?}");
    Ok(())
}

/// One of cuDNN's enums.
pub(crate) trait Coded: Copy {
    fn from_code(name: &str, code: i64) -> Result<Self>;
    fn code(self) -> i64;
}

#[cold]
pub(crate) fn unknown_code(name: &str, code: i64) -> Error {
    invalid!("{name} is {code}, which names nothing")
}

/// An enum with codes below `COUNT` that is checked and stored, but changes no result.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choice<const COUNT: i64>(i64);

impl<const COUNT: i64> Coded for Choice<COUNT> {
    fn from_code(name: &str, code: i64) -> Result<Self> {
        if (0..COUNT).contains(&code) { Ok(Choice(code)) } else { Err(unknown_code(name, code)) }
    }

    fn code(self) -> i64 {
        self.0
    }
}

coded_argument!(Choice<COUNT> where COUNT);

/// An array of integers or handles, whose length another argument gives.
#[derive(Clone, Copy)]
pub(crate) struct List<'a>(pub(crate) Record<'a>);

impl List<'_> {
    /// The first `length` elements.
    pub(crate) fn integers(&self, length: usize) -> Result<Vec<i64>> {
        let words = self.0.first(length)?;
        ensure!(self.0.form == Form::Integers, "{} must hold integers, not reals", self.0.name);
        Ok(words.to_vec())
    }

    /// The first `length` elements, which must not be negative.
    pub(crate) fn counts(&self, length: usize) -> Result<Dims> {
        self.integers(length)?.into_iter().map(|value| count(self.0.name, value)).collect()
    }
}

/// What a call can store for its caller.
pub(crate) trait Storable: Copy {
    fn scalar(self) -> Scalar;
}

impl<T: Coded> Storable for T {
    fn scalar(self) -> Scalar {
        Scalar::Integer(self.code())
    }
}

macro_rules! storable_numbers {
    ($($type:ty => $wide:ty),+) => {
        $(impl Storable for $type {
            fn scalar(self) -> Scalar {
                Scalar::from(self as $wide)
            }
        })+
    };
}

storable_numbers!(i32 => i64, i64 => i64, isize => i64, usize => i64, u64 => i64, f32 => f64, f64 => f64);

/// A place for results. It must not be null.
pub(crate) type Out<'a> = Place<'a, false>;

/// A place for what a descriptor holds. It is null if the caller does not want that.
pub(crate) type Get<'a> = Place<'a, true>;

#[derive(Clone, Copy)]
pub(crate) struct Place<'a, const OPTIONAL: bool>(pub(crate) Record<'a>);

impl<'a, const OPTIONAL: bool> Argument<'a> for Place<'a, OPTIONAL> {
    type Parts<Rest> = (Object<{ kind::RESULT }>, Rest);

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        let record = reader.record()?;
        if !OPTIONAL {
            record.first(0)?;
        }
        Ok(Place(record))
    }
}

impl<const OPTIONAL: bool> Place<'_, OPTIONAL> {
    pub(crate) fn set(&self, value: impl Storable) -> Result {
        self.set_scalars(&[value.scalar()])
    }

    pub(crate) fn set_all(&self, values: &[impl Storable]) -> Result {
        self.set_first(values.len(), values)
    }

    /// Stores as many of `values` as the caller has asked for.
    pub(crate) fn set_first(&self, requested: usize, values: &[impl Storable]) -> Result {
        self.set_scalars(&values.iter().take(requested).map(|value| value.scalar()).collect::<Vec<_>>())
    }

    #[inline(never)]
    fn set_scalars(&self, values: &[Scalar]) -> Result {
        if self.0.is_null() { Ok(()) } else { self.0.store(values) }
    }
}

/// Stores one of `values` in each of `places`. `name` is for the message if their numbers differ.
pub(crate) fn spread<const OPTIONAL: bool>(name: &str, values: &[impl Storable], places: &[Place<OPTIONAL>]) -> Result {
    ensure!(values.len() == places.len(), "{name} has {} dimensions, not {}", values.len(), places.len());
    places.iter().zip(values).try_for_each(|(place, &value)| place.set(value))
}
