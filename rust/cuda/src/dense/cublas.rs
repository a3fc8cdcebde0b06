//! Large matrix products on cuBLAS, where it is installed.

use std::ffi::c_void;
use std::ptr;

use cudarc::cublas::sys::{self, cublasComputeType_t as Compute, cublasStatus_t as Status, cudaDataType_t as Type};
use nd4j_core::{DType, Error, Layout, Loops, Result, View};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

use super::schedule::uses_tf32;
use crate::Cuda;
use crate::context::MOST_DEVICES;
use crate::driver::Handle;

/// A product of fewer multiplications takes our kernels less time than cuBLAS takes to choose one of its own.
const LEAST_WORK: usize = 1 << 24;

/// A matrix as BLAS has it: column-major, perhaps to be transposed.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Matrix {
    transposed: bool,
    leading: i32,
}

impl Matrix {
    /// The last two axes of `layout`, exchanged if `turned`.
    fn of(layout: &Layout, turned: bool) -> Option<Matrix> {
        let axis = |second: bool| layout.rank() - 2 + usize::from(second != turned);
        [false, true].into_iter().find_map(|transposed| {
            let (inner, outer) = (axis(transposed), axis(!transposed));
            let (length, strides) = (layout.shape()[inner] as isize, layout.strides());
            let leading = if layout.shape()[outer] == 1 { length } else { strides[outer] };
            let fits = (length == 1 || strides[inner] == 1) && leading >= length;
            Some(Matrix { transposed, leading: leading.try_into().ok().filter(|_| fits)? })
        })
    }

    fn operation(self) -> sys::cublasOperation_t {
        if self.transposed { sys::cublasOperation_t::CUBLAS_OP_T } else { sys::cublasOperation_t::CUBLAS_OP_N }
    }
}

/// A product as BLAS has it. Its output must be column-major, so a row-major one is computed as `bᵀ × aᵀ`.
#[derive(Debug, PartialEq)]
struct Call {
    /// Which of `a` (0) and `b` (1) is the first factor, and which the second.
    order: [usize; 2],
    /// The first factor, the second and the output.
    matrices: [Matrix; 3],
    /// `m`, `n` and `k`.
    sizes: [i32; 3],
}

impl Call {
    fn of(factors: [&Layout; 2], output: &Layout) -> Option<Call> {
        let turned = Matrix::of(output, false)?.transposed;
        let order = if turned { [1, 0] } else { [0, 1] };
        let matrix = |layout| Matrix::of(layout, turned);
        let length = |layout: &Layout, axis: usize| layout.shape()[layout.rank() - 2 + axis].try_into().ok();
        Some(Call {
            order,
            matrices: [matrix(factors[order[0]])?, matrix(factors[order[1]])?, matrix(output)?],
            sizes: [length(output, order[0])?, length(output, order[1])?, length(factors[0], 1)?],
        })
    }
}

/// Queues a checked product, or returns `false`. The operands of `batch` are the output, `a` and `b`.
pub(super) fn gemm(
    cuda: &Cuda,
    alpha: f64,
    a: &View,
    b: &View,
    beta: f64,
    output: &View,
    batch: &Loops,
) -> Result<bool> {
    static HANDLES: [OnceCell<Option<Mutex<Handle<sys::cublasContext>>>>; MOST_DEVICES] =
        [const { OnceCell::new() }; MOST_DEVICES];
    let (work, strides) = (output.len().saturating_mul(a.shape()[a.rank() - 1]), batch.strides(0));
    if work < LEAST_WORK || batch.lengths().len() > 1 || strides.iter().any(|&stride| stride < 0) {
        return Ok(false);
    }
    let (Some(call), Ok(count)) = (Call::of([a, b], output), i32::try_from(batch.count())) else { return Ok(false) };
    let stream = cuda.bind()?;
    let Some(handle) = HANDLES[cuda.ordinal].get_or_init(|| open(stream.cast()).map(Mutex::new)) else {
        return Ok(false);
    };
    let (dtype, compute) = match output.dtype() {
        DType::F64 => (Type::CUDA_R_64F, Compute::CUBLAS_COMPUTE_64F),
        DType::F16 => (Type::CUDA_R_16F, Compute::CUBLAS_COMPUTE_32F),
        DType::BF16 => (Type::CUDA_R_16BF, Compute::CUBLAS_COMPUTE_32F),
        _ if uses_tf32(cuda) => (Type::CUDA_R_32F, Compute::CUBLAS_COMPUTE_32F_FAST_TF32),
        _ => (Type::CUDA_R_32F, Compute::CUBLAS_COMPUTE_32F),
    };
    let (wide, narrow) = ([alpha, beta], [alpha as f32, beta as f32]);
    let scalar = |k: usize| -> *const c_void {
        if output.dtype() == DType::F64 { ptr::from_ref(&wide[k]).cast() } else { ptr::from_ref(&narrow[k]).cast() }
    };
    let addresses = [a.address()?, b.address()?];
    let Call { order, matrices: [first, second, result], sizes: [m, n, k] } = call;
    // SAFETY: the matrices are the views' own, the scalars have the type computed in, and the device is bound.
    let status = unsafe {
        sys::cublasGemmStridedBatchedEx(
            handle.lock().0,
            first.operation(),
            second.operation(),
            m,
            n,
            k,
            scalar(0),
            addresses[order[0]] as *const c_void,
            dtype,
            first.leading,
            strides[1 + order[0]] as i64,
            addresses[order[1]] as *const c_void,
            dtype,
            second.leading,
            strides[1 + order[1]] as i64,
            scalar(1),
            output.address()? as *mut c_void,
            dtype,
            result.leading,
            strides[0] as i64,
            count,
            compute,
            sys::cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
        )
    };
    match status {
        Status::CUBLAS_STATUS_SUCCESS => Ok(true),
        Status::CUBLAS_STATUS_NOT_SUPPORTED
        | Status::CUBLAS_STATUS_ARCH_MISMATCH
        | Status::CUBLAS_STATUS_ALLOC_FAILED => Ok(false),
        _ => Err(Error::Device(format!("cuBLAS failed while multiplying matrices: {status:?}"))),
    }
}

/// A handle for the bound device, or `None` if cuBLAS is switched off, is absent or does not work with this driver.
fn open(stream: sys::cudaStream_t) -> Option<Handle<sys::cublasContext>> {
    if std::env::var("ND4J_RUST_CUBLAS").is_ok_and(|value| value == "0") {
        return None;
    }
    let mut handle = ptr::null_mut();
    // Without this, cuBLAS may add up parts of a half product in half precision.
    let mode = sys::cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    // SAFETY: loading cuBLAS runs only its own initialisers, and each call is made only if those before it succeeded.
    let opened = unsafe {
        sys::is_culib_present()
            && sys::cublasCreate_v2(&mut handle) == Status::CUBLAS_STATUS_SUCCESS
            && sys::cublasSetStream_v2(handle, stream) == Status::CUBLAS_STATUS_SUCCESS
            && sys::cublasSetMathMode(handle, mode) == Status::CUBLAS_STATUS_SUCCESS
    };
    opened.then_some(Handle(handle))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Row-major, column-major, and both with gaps between their lines.
    fn layouts(rows: usize, columns: usize) -> [Layout; 4] {
        let (tall, wide) = (rows as isize, columns as isize);
        [[wide, 1], [1, tall], [wide + 3, 1], [1, tall + 2]]
            .map(|strides| Layout::new(&[rows, columns], &strides, 0).unwrap())
    }

    /// Where BLAS finds an element of `op(matrix)`, which has `shape`.
    fn blas_position(matrix: Matrix, shape: [i32; 2], [row, column]: [i32; 2]) -> isize {
        assert!(matrix.leading >= shape[usize::from(matrix.transposed)], "BLAS would refuse {matrix:?}");
        (if matrix.transposed { column + row * matrix.leading } else { row + column * matrix.leading }) as isize
    }

    fn assert_same_terms(a: &Layout, b: &Layout, output: &Layout) {
        let Call { order, matrices: [first, second, result], sizes: [m, n, k] } = Call::of([a, b], output).unwrap();
        assert!(!result.transposed);
        let mut theirs = Vec::new();
        for (i, j, l) in (0..m * n * k).map(|turn| (turn % m, turn / m % n, turn / m / n)) {
            let mut term = [0, 0, blas_position(result, [m, n], [i, j])];
            term[order[0]] = blas_position(first, [m, k], [i, l]);
            term[order[1]] = blas_position(second, [k, n], [l, j]);
            theirs.push(term);
        }
        let at =
            |layout: &Layout, row, column| row as isize * layout.strides()[0] + column as isize * layout.strides()[1];
        let (rows, columns) = (output.shape()[0], output.shape()[1]);
        let turns =
            (0..output.len() * a.shape()[1]).map(|turn| (turn % rows, turn / rows % columns, turn / output.len()));
        let mut ours: Vec<_> = turns.map(|(i, j, l)| [at(a, i, l), at(b, l, j), at(output, i, j)]).collect();
        theirs.sort();
        ours.sort();
        assert_eq!(theirs, ours, "{a:?} × {b:?} = {output:?}");
    }

    #[test]
    fn blas_is_asked_for_the_same_terms_in_every_layout() {
        for [rows, steps, columns] in [[2, 3, 4], [1, 3, 4], [2, 1, 4], [2, 3, 1], [1, 3, 1]] {
            for a in layouts(rows, steps) {
                for b in layouts(steps, columns) {
                    layouts(rows, columns).iter().for_each(|output| assert_same_terms(&a, &b, output));
                }
            }
        }
    }

    #[test]
    fn other_strides_are_declined() {
        for strides in [[6, 2], [0, 1], [-3, 1], [2, 1], [1 << 31, 1]] {
            assert_eq!(Matrix::of(&Layout::new(&[4, 3], &strides, 0).unwrap(), false), None, "{strides:?}");
        }
    }
}
