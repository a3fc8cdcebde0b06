//! The element-wise part of one step of a gated recurrent unit, as formulas.

use nd4j_core::expr::Expr;

/// The gates of one unit. The reset gate scales the previous output after its product with the weights.
#[derive(Clone, Copy)]
pub struct GruCell<'a> {
    reset: Expr<'a>,
    update: Expr<'a>,
    candidate: Expr<'a>,
    recurrent_candidate: Expr<'a>,
}

impl<'a> GruCell<'a> {
    /// The cell whose weighted sums are the input's for the reset gate, the update gate and the candidate, and then
    /// the previous output's for the same three.
    pub fn new([reset, update, candidate, recurrent @ ..]: [Expr<'a>; 6]) -> GruCell<'a> {
        let reset = (reset + recurrent[0]).sigmoid();
        GruCell {
            reset,
            update: (update + recurrent[1]).sigmoid(),
            candidate: reset.mul_add(recurrent[2], candidate).tanh(),
            recurrent_candidate: recurrent[2],
        }
    }

    /// `update · previous + (1 − update) · candidate`.
    pub fn output(self, previous: Expr<'a>) -> Expr<'a> {
        self.update.mul_add(previous - self.candidate, self.candidate)
    }

    /// The gradients of the six sums, and then what reaches the previous output other than through them.
    pub fn backward(self, previous: Expr<'a>, doutput: Expr<'a>) -> [Expr<'a>; 7] {
        let GruCell { reset, update, candidate, recurrent_candidate } = self;
        let dcandidate = doutput * (1.0 - update) * (1.0 - candidate.square());
        let dupdate = doutput * (previous - candidate) * (update * (1.0 - update));
        let dreset = dcandidate * recurrent_candidate * (reset * (1.0 - reset));
        [dreset, dupdate, dcandidate, dreset, dupdate, dcandidate * reset, doutput * update]
    }
}
