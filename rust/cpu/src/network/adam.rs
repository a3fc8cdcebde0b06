//! Adam's step in one compiled loop, in which the square root and the division overlap the traffic to memory.

use nd4j_core::fast::Adam;
use nd4j_core::{Result, View};

use crate::math::Real;
use crate::number::Number;
use crate::pool::{self, Shared};
use crate::simd::vectorised;

/// Elements that are read before any is written, so that the loop vectorises although the outputs may be the inputs.
const LANES: usize = 16;

/// The least number of elements that is worth a thread.
const GRAIN: usize = 4 << 10;

/// See [`NetworkPaths::adam`](nd4j_core::fast::NetworkPaths::adam).
pub(super) fn step<T: Number + Real>(adam: Adam, inputs: [&View; 3], outputs: [&View; 3]) -> Result<bool> {
    let first = inputs[0];
    let suits = |view: &&View| view.dtype() == T::DTYPE && view.generator().is_none() && view.steps_like(first);
    let clobbered = inputs.iter().any(|input| outputs.iter().any(|output| input.is_clobbered_by(output)));
    if !(first.is_row_major() || first.is_column_major()) || !inputs.iter().chain(&outputs).all(suits) || clobbered {
        return Ok(false);
    }
    let from = [inputs[0].address()?, inputs[1].address()?, inputs[2].address()?].map(Shared::<T>::at);
    let to = [outputs[0].address()?, outputs[1].address()?, outputs[2].address()?].map(Shared::<T>::at);
    let whole = first.len() / LANES;
    pool::for_each_range(whole, GRAIN / LANES, |vectors| {
        vectorised(
            #[inline(always)]
            || {
                let (from, to, factors) = (from, to, factors(adam));
                for vector in vectors {
                    // SAFETY: all six views are dense and lie alike, and each task has its own part of them.
                    unsafe { advance::<T, LANES>(factors, from, to, vector * LANES) };
                    // Without this barrier the compiler vectorises across turns instead, with gathers and scatters.
                    std::hint::black_box(());
                }
            },
        );
    });
    vectorised(
        #[inline(always)]
        || {
            for position in whole * LANES..first.len() {
                // SAFETY: as above.
                unsafe { advance::<T, 1>(factors(adam), from, to, position) };
            }
        },
    );
    Ok(true)
}

#[inline(always)]
fn factors<T: Real>(adam: Adam) -> [T; 6] {
    [adam.rate, adam.beta1, 1.0 - adam.beta1, adam.beta2, 1.0 - adam.beta2, adam.epsilon].map(T::of)
}

/// # Safety
/// `N` elements from `position` on are valid at each place.
#[inline(always)]
unsafe fn advance<T: Real, const N: usize>(
    [rate, beta1, rest1, beta2, rest2, epsilon]: [T; 6],
    from: [Shared<T>; 3],
    to: [Shared<T>; 3],
    position: usize,
) {
    let at = |place: Shared<T>| place.offset(position as isize).cast::<[T; N]>();
    // SAFETY: the caller answers for the elements.
    let (mut values, mut squares, mut mean) = unsafe { (at(from[0]).read(), at(from[1]).read(), at(from[2]).read()) };
    for lane in 0..N {
        let gradient = values[lane];
        mean[lane] = mean[lane].mul_add(beta1, gradient * rest1);
        squares[lane] = squares[lane].mul_add(beta2, gradient * gradient * rest2);
        values[lane] = mean[lane] * rate / (squares[lane].sqrt() + epsilon);
    }
    // SAFETY: as above.
    unsafe {
        at(to[0]).write(values);
        at(to[1]).write(squares);
        at(to[2]).write(mean);
    }
}
