//! What can only be arranged or seen on the stand-in driver: several devices, little memory, and who waits.

#[expect(dead_code, reason = "these tests never take a real GPU")]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use nd4j_core::{DType, Device, Error, Reduction, ScanOrder, Scanned};
use nd4j_cuda::{Cuda, Transfers};
use nd4j_tensor::{Tensor, map};

const DEVICES: usize = 6;
const MEMORY: usize = 16 << 20;

fn standin() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        // SAFETY: the other threads are tests, which come here before they call anything that reads the environment.
        unsafe {
            std::env::set_var("STANDIN_DEVICES", DEVICES.to_string());
            std::env::set_var("STANDIN_MEMORY", MEMORY.to_string());
        }
        support::load_standin()
    })
}

/// Each test has devices of its own.
fn device(ordinal: usize) -> &'static Cuda {
    standin();
    nd4j_cuda::device(ordinal).unwrap()
}

/// The number of kernels and copies that the calling thread's device has run. It runs none until something waits.
fn finished_jobs() -> u64 {
    let mut jobs = 0;
    // SAFETY: the stand-in exports a function of this type.
    unsafe {
        let count = cudarc::driver::sys::culib().get::<unsafe extern "C" fn(*mut u64) -> i32>(b"standin_finished_jobs");
        assert_eq!(count.unwrap()(&mut jobs), 0);
    }
    jobs
}

#[test]
fn the_standin_catches_what_it_should() {
    let output = Command::new(standin().join("selftest")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[test]
fn only_downloads_and_ops_that_can_fail_wait() {
    let cuda = device(0);
    let x = Tensor::from_slice(cuda, &[2, 3], &[6, 5, 4, 3, 2, 1]).unwrap();
    let halves = map([&x], |[x]| x / 2i64).unwrap().cast(DType::F32).unwrap();
    halves.compute([&halves], |[x]| x / (x * x + 1.0)).unwrap();
    x.sort_into(1, false, &x).unwrap();
    x.scan_into(Scanned::Sum, ScanOrder::Inclusive, 1, &x).unwrap();
    let sums = x.reduce(Reduction::Sum, &[1]).unwrap();
    assert_eq!(finished_jobs(), 0);
    map([&x], |[x]| x / x).unwrap();
    assert!(finished_jobs() > 0);
    assert_eq!(sums.to_vec::<i32>().unwrap(), [28, 10]);
    // One download is the answer to whether a divisor is zero.
    assert_eq!(cuda.transfers(), Transfers { uploads: 1, uploaded_bytes: 24, downloads: 2, downloaded_bytes: 16 });
}

#[test]
fn memory_runs_out_with_an_error_and_comes_back() {
    let cuda = device(1);
    let allocate = |bytes: usize| Tensor::uninitialised(cuda, DType::U8, &[bytes]);
    // The kernel is loaded while there is room for it.
    allocate(1024).unwrap().fill(1i64).unwrap();
    let small: Vec<_> = (0..24).map(|_| allocate(MEMORY / 32).unwrap()).collect();
    assert_eq!(cuda.memory().unwrap().free, MEMORY / 4);
    assert!(matches!(allocate(MEMORY / 2), Err(Error::OutOfMemory { bytes }) if bytes == MEMORY / 2));
    assert!(matches!(cuda.allocate(usize::MAX), Err(Error::OutOfMemory { .. })));
    // These are now kept for reuse, and must make way.
    drop(small);
    assert_eq!(cuda.memory().unwrap().free, MEMORY);
    allocate(MEMORY).unwrap().fill(1i64).unwrap();
    let memory = cuda.memory().unwrap();
    assert_eq!((memory.free, memory.total), (MEMORY, MEMORY));
}

#[test]
fn kept_blocks_make_way_for_a_kernel() {
    let allocate = || Tensor::uninitialised(device(5), DType::U8, &[MEMORY / 32]).unwrap();
    let x = allocate();
    drop((1..32).map(|_| allocate()).collect::<Vec<_>>());
    x.fill(7i64).unwrap();
    assert_eq!(x.to_vec::<u8>().unwrap()[9], 7);
}

#[test]
fn threads_move_between_devices() {
    let made: Vec<Vec<Tensor>> = std::thread::scope(|scope| {
        let work = |thread: usize| {
            let on = |turn: usize| device(2 + (thread + turn) % 3);
            (0..50).map(|turn| Tensor::full(on(turn), DType::F32, &[500], (thread * turn) as f64).unwrap()).collect()
        };
        let threads: Vec<_> = (0..4).map(|thread| scope.spawn(move || work(thread))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    for (thread, tensors) in made.iter().enumerate() {
        for (turn, tensor) in tensors.iter().enumerate() {
            let sum = tensor.reduce(Reduction::Sum, &[0]).unwrap().item::<f64>("the sum").unwrap();
            assert_eq!(sum, (500 * thread * turn) as f64);
        }
    }
}

#[test]
fn a_device_that_is_not_there_is_named() {
    standin();
    assert_eq!(nd4j_cuda::device_count().unwrap(), DEVICES);
    let error = nd4j_cuda::device(DEVICES).err().unwrap();
    assert_eq!(error.to_string(), "there is no CUDA device 6: the driver has 6, from 0");
}
