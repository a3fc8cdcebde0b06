//! Dropout. A mask is a function of the generator's two words, so those are all that states and reserves hold.

use std::sync::Arc;

use nd4j_core::RandomState;
use parking_lot::Mutex;

use crate::prelude::*;
use crate::space::{Reserve, retyped};

const STATE_WORDS: usize = 2;
const STATE_BYTES: usize = STATE_WORDS * size_of::<i64>();

/// Spreads the bits of a small seed: 2⁶⁴ over the golden ratio.
const SEED_MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

#[derive(Clone)]
pub(crate) struct Dropout {
    probability: f32,
    seed: i64,
    address: usize,
    /// The caller's copy of the generator, which follows each draw so that another descriptor can be restored from it.
    states: Option<Tensor>,
    generator: Arc<Mutex<RandomState>>,
}

impl Descriptor for Dropout {
    const NAME: &str = "a dropout descriptor";
}

/// Which elements one pass drops.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mask {
    probability: f64,
    state: RandomState,
}

fn save(state: RandomState, words: &Tensor) -> Result {
    words.write(&[state.root as i64, state.node as i64])
}

fn load(words: &Tensor) -> Result<RandomState> {
    let words = words.to_vec::<i64>()?;
    Ok(RandomState { root: words[0] as u64, node: words[1] as u64 })
}

impl Dropout {
    /// A descriptor whose generator starts from the seed, or goes on from where `states` has got to.
    fn new(probability: f32, given: Space, seed: i64, resumes: bool) -> Result<Dropout> {
        ensure!((0.0..=1.0).contains(&probability), "probability must be from 0 to 1, but is {probability}");
        let mut state = RandomState { root: 0, node: (seed as u64).wrapping_mul(SEED_MIXER) }.advanced(0);
        let (mut address, mut states) = (0, None);
        if let Some(pointer) = given.space {
            let words = retyped(&given.bytes("states", STATE_BYTES)?, 0, DType::I64, &[STATE_WORDS])?;
            if resumes {
                state = load(&words)?;
            } else {
                save(state, &words)?;
            }
            (address, states) = (pointer.address()?, pointer.outlives_call().then_some(words));
        }
        Ok(Dropout { probability, seed, address, states, generator: Arc::new(Mutex::new(state)) })
    }

    /// The place in a reserve space for a mask.
    pub(crate) fn cut(reserve: &mut Reserve) -> Result<Tensor> {
        reserve.take(DType::I64, &[STATE_WORDS])
    }
}

impl Mask {
    /// Draws a new mask, and keeps it in `kept`. With no descriptor it drops nothing.
    pub(crate) fn draw(dropout: Option<&Dropout>, kept: &Tensor) -> Result<Mask> {
        let Some(dropout) = dropout.filter(|dropout| dropout.probability > 0.0) else { return Ok(Mask::default()) };
        let mut generator = dropout.generator.lock();
        let mask = Mask { probability: dropout.probability.into(), state: *generator };
        *generator = generator.advanced(1);
        dropout.states.as_ref().map_or(Ok(()), |states| save(*generator, states))?;
        save(mask.state, kept).map(|()| mask)
    }

    /// The mask that was drawn into `kept`.
    pub(crate) fn recall(dropout: Option<&Dropout>, kept: &Tensor) -> Result<Mask> {
        match dropout.filter(|dropout| dropout.probability > 0.0) {
            Some(dropout) => Ok(Mask { probability: dropout.probability.into(), state: load(kept)? }),
            None => Ok(Mask::default()),
        }
    }

    /// Another mask from the same draw, for each of several uses.
    pub(crate) fn variant(self, number: usize) -> Mask {
        let node = self.state.node.wrapping_add(SEED_MIXER.wrapping_mul(number as u64));
        Mask { state: RandomState { node, ..self.state }, ..self }
    }

    /// Drops elements of `x` and scales up the rest. The gradient is the same function.
    pub(crate) fn apply(&self, x: &Tensor, y: &Tensor) -> Result {
        if self.probability == 0.0 {
            return y.assign(x);
        }
        let draws = Tensor::uniform(x.device(), self.state, x.shape())?;
        y.compute([x, &draws], |[x, draw]| draw.lt(self.probability).select(0.0, x * (1.0 - self.probability).recip()))
    }
}

calls!(
    fn cudnnCreateDropoutDescriptor(dropout: New<Dropout>) -> Result {
        dropout.create()
    }

    fn cudnnDestroyDropoutDescriptor(dropout: Slot<Dropout>) -> Result {
        dropout.destroy()
    }

    fn cudnnDropoutGetStatesSize(_handle: Handle, size: Out) -> Result {
        size.set(STATE_BYTES)
    }

    fn cudnnDropoutGetReserveSpaceSize(_x: TensorDescriptor, size: Out) -> Result {
        size.set(STATE_BYTES)
    }

    fn cudnnSetDropoutDescriptor(
        dropout: Slot<Dropout>,
        _handle: Handle,
        probability: f32,
        states: Space,
        seed: i64,
    ) -> Result {
        dropout.set(Dropout::new(probability, states, seed, false)?)
    }

    fn cudnnRestoreDropoutDescriptor(
        dropout: Slot<Dropout>,
        _handle: Handle,
        probability: f32,
        states: Space,
        seed: i64,
    ) -> Result {
        dropout.set(Dropout::new(probability, states, seed, true)?)
    }

    fn cudnnGetDropoutDescriptor(
        dropout: Dropout,
        _handle: Handle,
        probability: Get,
        states: Get,
        seed: Get,
    ) -> Result {
        probability.set(dropout.probability)?;
        states.set(dropout.address)?;
        seed.set(dropout.seed)
    }

    fn cudnnDropoutForward(handle: Handle, dropout: Dropout, x: Input, y: Output, reserve: Space) -> Result {
        check_alike(&[x.named(), y.named()])?;
        let kept = Dropout::cut(&mut Reserve::new(handle.device(), Some(&reserve)))?;
        Mask::draw(Some(&dropout), &kept)?.apply(&x, &y)
    }

    fn cudnnDropoutBackward(handle: Handle, dropout: Dropout, dy: Input, dx: Output, reserve: Space) -> Result {
        check_alike(&[dy.named(), dx.named()])?;
        let kept = Dropout::cut(&mut Reserve::new(handle.device(), Some(&reserve)))?;
        Mask::recall(Some(&dropout), &kept)?.apply(&dy, &dx)
    }
);
