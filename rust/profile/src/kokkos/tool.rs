//! A Kokkos tool's C interface: a shared library of callbacks, each of them optional.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr;

use nd4j_core::watch::{Pattern, Place};

const INTERFACE_VERSION: u64 = 20240906;

/// A memory space's name, which is passed by value.
#[repr(C)]
struct Space([u8; 64]);

#[repr(C)]
struct Settings {
    requires_global_fencing: bool,
    padding: [bool; 255],
}

/// What a tool may ask of its host. Only the first is defined.
#[repr(C)]
struct Actions {
    fence: extern "C" fn(u32),
    padding: [usize; 31],
}

type Text = *const c_char;
type Begin = unsafe extern "C" fn(Text, u32, *mut u64);
type End = unsafe extern "C" fn(u64);
type Plain = unsafe extern "C" fn();
type Memory = unsafe extern "C" fn(Space, Text, usize, u64);
type BeginCopy = unsafe extern "C" fn(Space, Text, usize, Space, Text, usize, u64);

/// A tool that is initialised. Its methods are safe as far as the tool is, if one thread at a time calls them.
pub(super) struct Tool {
    /// For general kernels, reductions and scans.
    kernels: [(Option<Begin>, Option<End>); 3],
    push_region: Option<unsafe extern "C" fn(Text)>,
    pop_region: Option<Plain>,
    allocate: Option<Memory>,
    deallocate: Option<Memory>,
    begin_copy: Option<BeginCopy>,
    end_copy: Option<Plain>,
    finalize: Option<Plain>,
    pub requires_fencing: bool,
}

/// Filter tools chain to others by looking symbols up globally.
///
/// # Safety
/// The library's initialisers are safe to run.
#[cfg(unix)]
unsafe fn open(path: &str) -> Result<libloading::Library, libloading::Error> {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
    // SAFETY: the caller vouches for the library's initialisers.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }.map(Into::into)
}

/// # Safety
/// The library's initialisers are safe to run.
#[cfg(not(unix))]
unsafe fn open(path: &str) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller vouches for the library's initialisers.
    unsafe { libloading::Library::new(path) }
}

/// # Safety
/// If the library has `kokkosp_<name>`, it is a function of type `F`.
unsafe fn callback<F: Copy>(library: &'static libloading::Library, name: &str) -> Option<F> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    unsafe { library.get::<F>(format!("kokkosp_{name}").as_bytes()) }.ok().map(|symbol| *symbol)
}

impl Tool {
    /// Loads and initialises a tool, and hands it `arguments` as its `argv`. It is never unloaded.
    ///
    /// # Safety
    /// The library's `kokkosp_` symbols have the types that Kokkos gives them.
    pub(super) unsafe fn load(
        path: &str,
        arguments: &[&str],
        fence: extern "C" fn(u32),
    ) -> Result<Tool, libloading::Error> {
        let mut settings = Settings { requires_global_fencing: true, padding: [false; 255] };
        // A tool may keep pointers to its arguments.
        let mut argv: Vec<*mut c_char> = arguments.iter().map(|argument| c_text(argument).into_raw()).collect();
        argv.push(ptr::null_mut());

        // SAFETY: the types are those of Kokkos's C interface, and the calls come in the order that it sets.
        unsafe {
            let library = &*Box::leak(Box::new(open(path)?));
            if let Some(init) = callback::<unsafe extern "C" fn(c_int, u64, u32, *mut c_void)>(library, "init_library")
            {
                init(0, INTERFACE_VERSION, 0, ptr::null_mut());
            }
            if let Some(ask) = callback::<unsafe extern "C" fn(u32, *mut Settings)>(library, "request_tool_settings") {
                ask(1, &mut settings);
            }
            if let Some(provide) =
                callback::<unsafe extern "C" fn(u32, Actions)>(library, "provide_tool_programming_interface")
            {
                provide(1, Actions { fence, padding: [0; 31] });
            }
            if let Some(parse) = callback::<unsafe extern "C" fn(c_int, *mut *mut c_char)>(library, "parse_args") {
                parse(arguments.len() as c_int, argv.leak().as_mut_ptr());
            }
            let begin_and_end = |kind| {
                (
                    callback(library, &format!("begin_parallel_{kind}")),
                    callback(library, &format!("end_parallel_{kind}")),
                )
            };
            Ok(Tool {
                kernels: ["for", "reduce", "scan"].map(begin_and_end),
                push_region: callback(library, "push_profile_region"),
                pop_region: callback(library, "pop_profile_region"),
                allocate: callback(library, "allocate_data"),
                deallocate: callback(library, "deallocate_data"),
                begin_copy: callback(library, "begin_deep_copy"),
                end_copy: callback(library, "end_deep_copy"),
                finalize: callback(library, "finalize_library"),
                requires_fencing: settings.requires_global_fencing,
            })
        }
    }

    fn kernel_callbacks(&self, pattern: Pattern) -> (Option<Begin>, Option<End>) {
        match pattern {
            Pattern::General | Pattern::Copy => self.kernels[0],
            Pattern::Reduction => self.kernels[1],
            Pattern::Scan => self.kernels[2],
        }
    }

    /// Returns the tool's number for the kernel.
    pub(super) fn begin_kernel(&self, pattern: Pattern, name: &str, gpu: Option<usize>) -> u64 {
        let mut id = 0;
        if let (Some(begin), _) = self.kernel_callbacks(pattern) {
            // SAFETY: the name and the number outlive the call.
            unsafe { begin(c_text(name).as_ptr(), device_id(gpu), &mut id) };
        }
        id
    }

    pub(super) fn end_kernel(&self, pattern: Pattern, id: u64) {
        if let (_, Some(end)) = self.kernel_callbacks(pattern) {
            // SAFETY: `load`'s caller vouched for the type.
            unsafe { end(id) };
        }
    }

    pub(super) fn push_region(&self, name: &str) {
        if let Some(push) = self.push_region {
            // SAFETY: the name outlives the call.
            unsafe { push(c_text(name).as_ptr()) };
        }
    }

    pub(super) fn pop_region(&self) {
        call(self.pop_region);
    }

    pub(super) fn allocate(&self, label: &str, block: Place, bytes: usize) {
        report_memory(self.allocate, label, block, bytes);
    }

    pub(super) fn deallocate(&self, label: &str, block: Place, bytes: usize) {
        report_memory(self.deallocate, label, block, bytes);
    }

    pub(super) fn begin_copy(&self, from: Place, to: Place, bytes: usize) {
        if let Some(begin) = self.begin_copy {
            let (source, target) = (c"source".as_ptr(), c"target".as_ptr());
            // SAFETY: the labels are static.
            unsafe { begin(space(to), target, to.address, space(from), source, from.address, bytes as u64) };
        }
    }

    pub(super) fn end_copy(&self) {
        call(self.end_copy);
    }

    pub(super) fn finalize(self) {
        call(self.finalize);
    }
}

fn call(callback: Option<Plain>) {
    if let Some(callback) = callback {
        // SAFETY: `load`'s caller vouched for the type.
        unsafe { callback() };
    }
}

fn report_memory(callback: Option<Memory>, label: &str, block: Place, bytes: usize) {
    if let Some(callback) = callback {
        // SAFETY: the label outlives the call.
        unsafe { callback(space(block), c_text(label).as_ptr(), block.address, bytes as u64) };
    }
}

/// Stock tools abort on a space that they do not know, so all GPUs share one name.
fn space(place: Place) -> Space {
    let name: &CStr = if place.gpu.is_some() { c"Cuda" } else { c"Host" };
    let mut space = Space([0; 64]);
    space.0[..name.count_bytes()].copy_from_slice(name.to_bytes());
    space
}

/// The execution space's type, the device's number, and instance 1, which is Kokkos's default.
fn device_id(gpu: Option<usize>) -> u32 {
    const CUDA: u32 = 2;
    const THREADS: u32 = 6;
    gpu.map_or(THREADS << 24, |gpu| CUDA << 24 | (gpu as u32) << 17) | 1
}

/// Tools print names as they are, even inside JSON, and the stock kernel timer ends the process on an empty one.
fn c_text(text: &str) -> CString {
    let text = if text.is_empty() { "(unnamed)" } else { text };
    CString::new(text.replace(|letter: char| letter.is_control() || letter == '"' || letter == '\\', "\u{FFFD}"))
        .unwrap_or_default()
}
