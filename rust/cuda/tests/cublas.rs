//! Products that are large enough for cuBLAS. Without a real driver they run on a stand-in for it.

mod support;

use nd4j_core::DType::{self, BF16, F16, F32, F64};
use nd4j_core::{Device, Result};
use nd4j_tensor::{Tensor, gemm};

/// `[matrices, rows, columns]` of small integers, with a gap after each row, or after each column if `turned`.
fn matrices(on: &'static dyn Device, dtype: DType, shape: [usize; 3], turned: bool) -> Result<Tensor> {
    let [count, lines, length] = if turned { [shape[0], shape[2], shape[1]] } else { shape };
    let values: Vec<i64> = (0..count * lines * (length + 3)).map(|k| (k * k % 1009 % 7) as i64 - 3).collect();
    let whole = Tensor::from_slice(on, &[count, lines, length + 3], &values)?.cast(dtype)?;
    whole.narrow(2, 0, length)?.transpose_if(turned)
}

#[test]
fn large_products_agree_with_our_kernels() -> Result {
    // SAFETY: a driver and cuBLAS run only their own initialisers.
    let standin = unsafe {
        let folder = (!cudarc::driver::sys::is_culib_present()).then(support::load_standin);
        folder.map(|folder| libloading::Library::new(folder.join("cublas/libcublas.so")).unwrap())
    };
    let (gpu, [rows, steps, columns]) = (support::gpu(), [200, 340, 250]);
    let cases = [
        (F32, [false, false, false], [1, 1], 0.0),
        (F32, [true, false, true], [2, 1], 2.0),
        (F64, [false, true, false], [1, 2], 2.0),
        (F16, [true, true, true], [1, 1], 0.0),
        (BF16, [false, false, true], [1, 1], 2.0),
    ];
    for (number, case @ (dtype, turned, counts, beta)) in cases.into_iter().enumerate() {
        let a = matrices(gpu, dtype, [counts[0], rows, steps], turned[0])?;
        let b = matrices(gpu, dtype, [counts[1], steps, columns], turned[1])?;
        let output = || matrices(gpu, dtype, [counts[0].max(counts[1]), rows, columns], turned[2]);
        let (theirs, ours) = (output()?, output()?);
        gemm(0.5, &a, &b, beta, &theirs)?;
        // The same sums, backwards. cuBLAS takes no negative strides, which a later cast would remove.
        let wide = |factor: &Tensor, axis| factor.cast(dtype.widened())?.flip(axis);
        gemm(0.5, &wide(&a, 2)?, &wide(&b, 1)?, beta, &ours)?;
        assert!(theirs.to_vec::<f64>()? == ours.to_vec::<f64>()?, "{case:?}");
        if let Some(standin) = &standin {
            // SAFETY: the stand-in exports a function of this type.
            let products = unsafe { standin.get::<unsafe extern "C" fn() -> u64>(b"standin_products").unwrap()() };
            assert_eq!(products, number as u64 + 1, "{case:?}");
        }
    }
    Ok(())
}
