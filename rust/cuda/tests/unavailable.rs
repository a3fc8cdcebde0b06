//! The messages for a machine that cannot run CUDA. This needs a process in which no driver has started.

#[expect(dead_code, reason = "this test never takes a real GPU")]
mod support;

#[test]
fn no_driver_and_no_device_each_give_a_message() {
    let message = || nd4j_cuda::device(0).err().unwrap().to_string();
    // SAFETY: a driver runs only its own initialisers, and this is the only test in the process.
    unsafe {
        if !cudarc::driver::sys::is_culib_present() {
            assert_eq!(message(), "CUDA is not available: no NVIDIA driver is installed (libcuda was not found)");
            support::load_standin();
        }
        std::env::set_var("STANDIN_DEVICES", "0");
        std::env::set_var("CUDA_VISIBLE_DEVICES", "");
    }
    assert_eq!(message(), "CUDA is not available: the NVIDIA driver finds no GPU");
}
