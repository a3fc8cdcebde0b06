//! Seeds: the generator's own, and those that single calls bring.

use nd4j_core::RandomState;

use crate::prelude::*;

pub(super) const OPS: &[Op] =
    &[op("set_seed", "seed?; i: seed? -> zero", set_seed), op("get_seed", "-> seed", get_seed)];

/// The state that `Random.setSeed` makes.
pub(super) fn seeded(seed: i64) -> RandomState {
    const SCRAMBLE: i64 = 0xDEAD_BEEF_u32 as i32 as i64;
    RandomState { root: seed as u64, node: (seed ^ SCRAMBLE) as u64 }
}

/// The state for an op whose integer argument 0 may be a seed, which then stands in for the generator's position.
pub(super) fn state_for(call: &Call, draws: usize) -> RandomState {
    match call.int_or(0, 0) {
        0 => call.draw(draws),
        seed => RandomState { node: seed as u64, ..call.context.random.get() },
    }
}

fn set_seed(call: &Call) -> Result<Planned> {
    let seed = match call.ints.first() {
        Some(&seed) => seed,
        None => call.integer_input(0, "seed")?.item("seed")?,
    };
    call.plan_direct(Spec::new(DType::F32, &[]), |zero| {
        call.context.random.set(seeded(seed));
        zero.fill(0.0)
    })
}

fn get_seed(call: &Call) -> Result<Planned> {
    call.plan_direct(Spec::new(DType::I64, &[]), |seed| seed.fill(call.context.random.get().root as i64))
}
