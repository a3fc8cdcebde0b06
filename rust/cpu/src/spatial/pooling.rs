//! Max and average pooling, and their gradients. The operands are as [`planes::for_each_block`] needs them.

use nd4j_core::fast::Pooling;
use nd4j_core::{Result, View, WindowAxis};

use super::planes::{self, CHANNELS, Operands, Pixel, fold_windows, pixel};
use crate::simd::vectorised;
use crate::vector::Lanes;

pub(super) fn max<T: Lanes>(window: &[WindowAxis], input: &View, output: &View) -> Result {
    let operands = Operands { input: Some(input), output: Some(output), ..Operands::default() };
    planes::for_any_channels(window, operands, T::LEAST, &|block| {
        vectorised(
            #[inline(always)]
            || {
                fold_windows(block.input, block.windows, [T::LEAST; CHANNELS], greater, |position, best| {
                    block.positions[position] = best
                });
            },
        )
    })
}

pub(super) fn max_backward<T: Lanes>(window: &[WindowAxis], input: &View, gradient: &View, result: &View) -> Result {
    let operands =
        Operands { input: Some(input), output: None, output_gradient: Some(gradient), input_gradient: Some(result) };
    planes::for_any_channels(window, operands, T::LEAST, &|block| {
        vectorised(
            #[inline(always)]
            || {
                fold_windows(
                    block.input,
                    block.windows,
                    [T::LEAST; CHANNELS],
                    greater,
                    #[inline(always)]
                    |position, best| {
                        // The first tap that holds the maximum takes the gradient, and leaves none for the others.
                        let (start, mut left) = (block.windows.starts[position], block.positions[position]);
                        for tap in block.windows.taps {
                            let (value, sum) = (block.input[start + tap], &mut block.input_gradient[start + tap]);
                            let wins = |lane: usize| (value[lane] == best[lane]) | value[lane].is_nan();
                            *sum = pixel(|lane| sum[lane] + if wins(lane) { left[lane] } else { T::ZERO });
                            left = pixel(|lane| if wins(lane) { T::ZERO } else { left[lane] });
                        }
                    },
                );
            },
        )
    })
}

pub(super) fn average<T: Lanes>(window: &[WindowAxis], counts_padding: bool, input: &View, output: &View) -> Result {
    let divisors = Pooling::divisors(window, counts_padding, input, output);
    let operands = Operands { input: Some(input), output: Some(output), ..Operands::default() };
    planes::for_any_channels(window, operands, T::ZERO, &|block| {
        vectorised(
            #[inline(always)]
            || {
                let add = |sum: Pixel<T>, _, value: Pixel<T>| pixel(|lane| sum[lane] + value[lane]);
                fold_windows(block.input, block.windows, [T::ZERO; CHANNELS], add, |position, sum| {
                    let divisor = T::from_f64(divisors[position]);
                    block.positions[position] = pixel(|lane| sum[lane].divided(divisor));
                });
            },
        )
    })
}

pub(super) fn average_backward<T: Lanes>(
    window: &[WindowAxis],
    counts_padding: bool,
    gradient: &View,
    result: &View,
) -> Result {
    let divisors = Pooling::divisors(window, counts_padding, result, gradient);
    let operands = Operands { output_gradient: Some(gradient), input_gradient: Some(result), ..Operands::default() };
    planes::for_any_channels(window, operands, T::ZERO, &|block| {
        vectorised(
            #[inline(always)]
            || {
                for ((gradient, start), &divisor) in block.positions.iter().zip(block.windows.starts).zip(&divisors) {
                    let share = pixel(|lane| gradient[lane].divided(T::from_f64(divisor)));
                    for tap in block.windows.taps {
                        let sum = &mut block.input_gradient[start + tap];
                        *sum = pixel(|lane| sum[lane] + share[lane]);
                    }
                }
            },
        )
    })
}

#[inline(always)]
fn greater<T: Lanes>(best: Pixel<T>, _tap: usize, value: Pixel<T>) -> Pixel<T> {
    pixel(|lane| best[lane].greatest(value[lane]))
}
