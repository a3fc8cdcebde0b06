//! Casts between HALF and FLOAT. The `half` crate makes a call for every eight elements, so x86 has loops of its own.

use half::f16;
use half::slice::HalfFloatSliceExt;

/// The slices have one length.
pub(super) fn widen(halves: &[f16], floats: &mut [f32]) {
    #[cfg(target_arch = "x86_64")]
    if std::is_x86_feature_detected!("f16c") {
        // SAFETY: the CPU has the instructions.
        return unsafe { f16c::widen(halves, floats) };
    }
    halves.convert_to_f32_slice(floats);
}

/// The slices have one length.
pub(super) fn narrow(floats: &[f32], halves: &mut [f16]) {
    #[cfg(target_arch = "x86_64")]
    if std::is_x86_feature_detected!("f16c") {
        // SAFETY: the CPU has the instructions.
        return unsafe { f16c::narrow(floats, halves) };
    }
    halves.convert_from_f32_slice(floats);
}

#[cfg(target_arch = "x86_64")]
mod f16c {
    use std::arch::x86_64::{_MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph};

    use bytemuck::cast;

    use super::*;

    #[target_feature(enable = "f16c")]
    pub(super) fn widen(halves: &[f16], floats: &mut [f32]) {
        let ((halves, last_halves), (floats, last_floats)) = (halves.as_chunks::<8>(), floats.as_chunks_mut::<8>());
        for (floats, halves) in floats.iter_mut().zip(halves) {
            *floats = cast(_mm256_cvtph_ps(cast(halves.map(f16::to_bits))));
        }
        last_halves.convert_to_f32_slice(last_floats);
    }

    #[target_feature(enable = "f16c")]
    pub(super) fn narrow(floats: &[f32], halves: &mut [f16]) {
        let ((floats, last_floats), (halves, last_halves)) = (floats.as_chunks::<8>(), halves.as_chunks_mut::<8>());
        for (halves, &floats) in halves.iter_mut().zip(floats) {
            let bits: [u16; 8] = cast(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast(floats)));
            *halves = bits.map(f16::from_bits);
        }
        last_halves.convert_from_f32_slice(last_floats);
    }
}
