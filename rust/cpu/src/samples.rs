//! Operands for tests of products and windows, made and read without the kernels under test.

use nd4j_core::{DType, Layout, View};

/// What the memory between a sample's elements holds.
const GAP: f64 = 1e30;

/// The byte that stands for it in a BOOL array.
const GAP_BYTE: u8 = 77;

/// A FLOAT or DOUBLE array of small integers, or a BOOL one, in any layout.
pub(crate) struct Sample {
    view: View,
    memory: View,
}

impl Sample {
    pub(crate) fn new(dtype: DType, layout: Layout, seed: u64) -> Sample {
        let length = if layout.is_empty() { 0 } else { layout.span().unwrap().1 as usize + 17 };
        let memory = View::allocate(crate::device(), dtype, Layout::row_major(&[length]).unwrap()).unwrap();
        let sample = Sample { view: memory.with_layout(layout).unwrap(), memory };
        (0..length).for_each(|position| sample.set(position, GAP));
        let mut state = seed;
        for position in sample.positions() {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            sample.set(position, (state >> 61) as f64 - 3.0);
        }
        sample
    }

    /// The elements in row-major order.
    pub(crate) fn values(&self) -> Vec<f64> {
        self.positions().into_iter().map(|position| self.get(position)).collect()
    }

    /// Makes the elements inexact, so that the order of a sum shows in its rounding.
    pub(crate) fn inexact(self) -> Sample {
        self.positions().into_iter().for_each(|position| self.set(position, self.get(position) / 7.0));
        self
    }

    /// Asserts that `compute` writes the same bits here on one thread as on all.
    pub(crate) fn assert_independent_of_threads(&self, compute: impl Fn()) {
        let [alone, shared] = [1, usize::MAX].map(|threads| {
            crate::set_threads(threads);
            self.poison();
            compute();
            self.values()
        });
        assert!(alone == shared, "the thread count changed a result of shape {:?}", self.shape());
    }

    /// Fills the array with NaN, to show up a kernel that reads it or skips an element.
    pub(crate) fn poison(&self) {
        self.positions().into_iter().for_each(|position| self.set(position, f64::NAN));
    }

    pub(crate) fn assert_gaps_untouched(&self) {
        let gaps = (0..self.memory.len()).filter(|&position| self.get(position) as f32 == GAP as f32).count();
        assert_eq!(gaps, self.memory.len() - self.len(), "memory outside the array was written");
    }

    fn positions(&self) -> Vec<usize> {
        let positions =
            self.shape().iter().zip(self.strides()).fold(vec![self.offset()], |outer, (&length, stride)| {
                outer.iter().flat_map(|start| (0..length as isize).map(move |index| start + index * stride)).collect()
            });
        positions.into_iter().map(|position| position as usize).collect()
    }

    fn get(&self, position: usize) -> f64 {
        let address = self.memory.address().unwrap() + position * self.dtype().size();
        // SAFETY: every caller's position lies inside `memory`, which has this type.
        unsafe {
            match self.dtype() {
                DType::Bool if *(address as *const u8) == GAP_BYTE => GAP,
                DType::Bool => f64::from(*(address as *const u8)),
                DType::F32 => f64::from(*(address as *const f32)),
                _ => *(address as *const f64),
            }
        }
    }

    fn set(&self, position: usize, value: f64) {
        let address = self.memory.address().unwrap() + position * self.dtype().size();
        // SAFETY: as for `get`.
        unsafe {
            match self.dtype() {
                DType::Bool => *(address as *mut u8) = if value == GAP { GAP_BYTE } else { u8::from(value > 0.0) },
                DType::F32 => *(address as *mut f32) = value as f32,
                _ => *(address as *mut f64) = value,
            }
        }
    }
}

impl std::ops::Deref for Sample {
    type Target = View;

    fn deref(&self) -> &View {
        &self.view
    }
}
