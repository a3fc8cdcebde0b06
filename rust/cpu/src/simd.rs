//! Choosing the instruction set at run time.

use once_cell::sync::Lazy;
use pulp::Arch;

/// The best instruction set that the CPU has. `ND4J_RUST_SIMD=avx2` or `=scalar` caps it.
static ARCH: Lazy<Arch> = Lazy::new(|| match (std::env::var("ND4J_RUST_SIMD").as_deref(), Arch::new()) {
    (Ok("scalar"), _) => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    (Ok("avx2"), Arch::V4(avx512)) => Arch::V3(*avx512),
    (_, best) => best,
});

#[inline(always)]
pub(crate) fn arch() -> Arch {
    *ARCH
}

/// Compiles `body` once for each instruction set, and runs the one in use.
///
/// Only what is inlined into it gets vectorised: mark the closure, and what it calls, `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<R>(body: impl FnOnce() -> R) -> R {
    arch().dispatch(body)
}

/// The name of the instruction set in use.
pub(crate) fn name() -> &'static str {
    match arch() {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "AVX2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "NEON",
        _ => "baseline",
    }
}

/// Asks the CPU to fetch the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and every x86-64 CPU has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address as *const i8);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
