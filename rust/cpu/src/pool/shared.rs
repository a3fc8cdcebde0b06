//! The pointer through which a job's tasks reach an array.

/// A pointer that tasks share. Whoever dereferences it shows that the tasks touch different elements.
#[derive(Debug)]
pub(crate) struct Shared<T>(*mut T);

// SAFETY: this is only an address; each dereference is `unsafe` and answers for races itself.
unsafe impl<T> Send for Shared<T> {}
// SAFETY: as for `Send`.
unsafe impl<T> Sync for Shared<T> {}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Shared<T> {}

impl<T> Shared<T> {
    /// The pointer to a device address.
    #[inline(always)]
    pub(crate) fn at(address: usize) -> Shared<T> {
        Shared(address as *mut T)
    }

    /// The pointer `elements` further on.
    #[inline(always)]
    pub(crate) fn offset(self, elements: isize) -> *mut T {
        self.0.wrapping_offset(elements)
    }
}
