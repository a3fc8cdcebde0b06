//! Finding a driver for tests.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use nd4j_cuda::Cuda;

/// A real GPU if there is a driver, else the stand-in's.
pub fn gpu() -> &'static Cuda {
    static DRIVER: Once = Once::new();
    DRIVER.call_once(|| {
        // SAFETY: a driver runs only its own initialisers.
        if !unsafe { cudarc::driver::sys::is_culib_present() } {
            load_standin();
        }
    });
    nd4j_cuda::device(0).unwrap()
}

/// Builds and loads the stand-in driver, which from then on answers to the real one's name. Returns its folder.
pub fn load_standin() -> PathBuf {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../kernels/standin/build.sh");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("standin");
    assert!(Command::new(script).arg(&folder).status().unwrap().success(), "the stand-in driver did not build");
    // SAFETY: its initialisers only list its kernels.
    std::mem::forget(unsafe { libloading::Library::new(folder.join("libcuda.so.1")) }.unwrap());
    folder
}
