//! Repeatable test data.

use nd4j_core::RandomState;

pub(crate) struct Draws {
    state: RandomState,
    position: u64,
}

impl Draws {
    pub(crate) fn new(seed: u64) -> Draws {
        Draws { state: RandomState { root: seed + 119, node: seed ^ 0xdead_beef }, position: 0 }
    }

    /// A number in [0, 1).
    pub(crate) fn next(&mut self) -> f64 {
        self.position += 1;
        self.state.uniform(self.position).into()
    }
}
