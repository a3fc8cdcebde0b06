//! The descriptors that callers hold. A handle is a number that is never used twice, so one that is null, destroyed
//! or of another kind is always told from a live one.
//!
//! A call works on its own copy of a descriptor: another thread may change or destroy the original meanwhile.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicU64, Ordering};

use nd4j_core::{Error, Result, invalid};
use parking_lot::RwLock;

use crate::table::argument::{Argument, List, Out};
use crate::table::entry::{Object, kind};
use crate::table::frame::{Form, Reader, Record};

/// What a handle stands for. As a parameter, it must be live and set.
pub(crate) trait Descriptor: Clone + Send + Sync + 'static {
    /// The kind, with its article, for messages.
    const NAME: &str;

    /// The descriptor that an array stands for, when it is given in place of one.
    fn of_array(record: &Record) -> Result<Self> {
        Err(record.is_not(Self::NAME))
    }
}

struct Entry {
    name: &'static str,
    /// An `Option` of the descriptor, which is `None` until it is set.
    value: Box<dyn Any + Send + Sync>,
}

static ENTRIES: RwLock<BTreeMap<u64, Entry>> = RwLock::new(BTreeMap::new());

/// Handles start far above any count or code that might be passed by mistake.
static NEXT: AtomicU64 = AtomicU64::new(1 << 56);

/// Makes a handle.
pub(crate) fn create<T: Descriptor>(value: Option<T>) -> u64 {
    let handle = NEXT.fetch_add(1, Ordering::Relaxed);
    ENTRIES.write().insert(handle, Entry { name: T::NAME, value: Box::new(value) });
    handle
}

/// Ends a handle, if it is live.
pub(crate) fn discard(handle: u64) {
    ENTRIES.write().remove(&handle);
}

/// A handle as a parameter, for calls that set, destroy or remember a descriptor. It is checked when it is used.
#[derive(Clone)]
pub(crate) struct Slot<T> {
    name: &'static str,
    handle: u64,
    kind: PhantomData<T>,
}

impl<T: Descriptor> Slot<T> {
    pub(crate) fn new(name: &'static str, handle: u64) -> Slot<T> {
        Slot { name, handle, kind: PhantomData }
    }

    fn of(record: &Record) -> Result<Slot<T>> {
        let handle = if record.is_null() { 0 } else { record.integer().map_err(|_| record.is_not(T::NAME))? };
        Ok(Slot::new(record.name, handle as u64))
    }

    /// The first `count` of a list of handles.
    pub(crate) fn all(list: List, count: usize) -> Result<Vec<Slot<T>>> {
        Ok(list.integers(count)?.into_iter().map(|handle| Slot::new(list.0.name, handle as u64)).collect())
    }

    /// The handle, which is 0 for null.
    pub(crate) fn handle(&self) -> u64 {
        self.handle
    }

    /// The descriptor, or `None` if it has not been set.
    pub(crate) fn peek(&self) -> Result<Option<T>> {
        let entries = ENTRIES.read();
        let entry = entries.get(&self.handle);
        let value = entry.and_then(|entry| entry.value.downcast_ref::<Option<T>>());
        value.cloned().ok_or_else(|| misuse(self.name, T::NAME, self.handle, entry.map(|entry| entry.name)))
    }

    pub(crate) fn get(&self) -> Result<T> {
        self.peek()?.ok_or_else(|| invalid!("{} is {} that has not been set", self.name, T::NAME))
    }

    /// The descriptor, or `None` if the handle is null.
    pub(crate) fn optional(&self) -> Result<Option<T>> {
        if self.handle == 0 { Ok(None) } else { self.get().map(Some) }
    }

    pub(crate) fn set(&self, value: T) -> Result {
        let mut entries = ENTRIES.write();
        let entry = entries.get_mut(&self.handle);
        let found = entry.as_ref().map(|entry| entry.name);
        let place = entry.and_then(|entry| entry.value.downcast_mut::<Option<T>>());
        *place.ok_or_else(|| misuse(self.name, T::NAME, self.handle, found))? = Some(value);
        Ok(())
    }

    /// Changes part of the descriptor. One that has not been set starts from its default.
    pub(crate) fn update(&self, change: impl FnOnce(&mut T)) -> Result
    where
        T: Default,
    {
        let mut value = self.peek()?.unwrap_or_default();
        change(&mut value);
        self.set(value)
    }

    /// As in cuDNN, destroying null does nothing.
    pub(crate) fn destroy(&self) -> Result {
        if self.handle != 0 {
            self.peek()?;
            discard(self.handle);
        }
        Ok(())
    }
}

#[cold]
fn misuse(name: &str, wanted: &str, handle: u64, found: Option<&str>) -> Error {
    let given = found.unwrap_or(if handle == 0 { "null" } else { "destroyed, or was never created" });
    invalid!("{name} must be {wanted}, but is {given}")
}

impl<'a, T: Descriptor> Argument<'a> for Slot<T> {
    type Parts<Rest> = (Object<{ kind::HANDLE }>, Rest);

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        Slot::of(&reader.record()?)
    }
}

impl<'a, T: Descriptor> Argument<'a> for T {
    type Parts<Rest> = (Object<{ kind::HANDLE }>, Rest);

    #[inline(never)]
    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        let record = reader.record()?;
        if record.form == Form::Array { T::of_array(&record) } else { Slot::of(&record)?.get() }
    }
}

/// The place for a new handle.
pub(crate) struct New<'a, T>(Out<'a>, PhantomData<T>);

impl<T: Descriptor> New<'_, T> {
    /// Makes a descriptor that is not yet set.
    pub(crate) fn create(&self) -> Result {
        self.0.set(create::<T>(None))
    }

    pub(crate) fn create_with(&self, value: T) -> Result {
        self.0.set(create(Some(value)))
    }
}

impl<'a, T> Argument<'a> for New<'a, T> {
    type Parts<Rest> = (Object<{ kind::RESULT }>, Rest);

    fn take(reader: &mut Reader<'a>) -> Result<Self> {
        let place = Out::take(reader)?;
        place.0.first(1)?;
        Ok(New(place, PhantomData))
    }
}
