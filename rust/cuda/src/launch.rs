//! Loading and launching kernels. The driver compiles a module's PTX when one of its kernels first runs on a device.

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::ptr;

use cudarc::driver::sys;
use nd4j_core::{Error, Result};
use once_cell::sync::OnceCell;

use crate::Cuda;
use crate::context::MOST_DEVICES;
use crate::driver::{Handle, check, query};

/// The threads of a warp.
pub(crate) const WARP: usize = 32;

/// What every supported GPU allows.
const MOST_PARAMETER_BYTES: usize = 4096;
const MOST_BLOCKS: [usize; 3] = [i32::MAX as usize, 65_535, 65_535];

/// The PTX of one source in `kernels/`.
pub(crate) struct Module {
    /// Ends with a zero byte.
    ptx: &'static str,
    loaded: [OnceCell<Handle<sys::CUmod_st>>; MOST_DEVICES],
}

impl Module {
    pub(crate) const fn new(ptx: &'static str) -> Module {
        assert!(ptx.as_bytes()[ptx.len() - 1] == 0);
        Module { ptx, loaded: [const { OnceCell::new() }; MOST_DEVICES] }
    }
}

/// The [`Module`] built from `kernels/$name.cu`.
macro_rules! module {
    ($name:literal) => {
        $crate::launch::Module::new(concat!(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../../kernels/ptx/", $name, ".ptx")),
            "\0"
        ))
    };
}

pub(crate) use module;

/// A kernel whose one parameter is the `#[repr(C)]` struct `P`.
pub(crate) struct Kernel<P> {
    module: &'static Module,
    name: &'static CStr,
    /// Whether it may take all the shared memory that a block can have.
    roomy: bool,
    functions: [OnceCell<Handle<sys::CUfunc_st>>; MOST_DEVICES],
    parameters: PhantomData<fn(P)>,
}

impl<P> Kernel<P> {
    pub(crate) const fn new(module: &'static Module, name: &'static CStr) -> Kernel<P> {
        assert!(size_of::<P>() <= MOST_PARAMETER_BYTES);
        let functions = [const { OnceCell::new() }; MOST_DEVICES];
        Kernel { module, name, roomy: false, functions, parameters: PhantomData }
    }

    /// A kernel with no static shared memory, whose dynamic shared memory may be as large as the device allows.
    pub(crate) const fn roomy(module: &'static Module, name: &'static CStr) -> Kernel<P> {
        let mut kernel = Kernel::new(module, name);
        kernel.roomy = true;
        kernel
    }

    /// The device must be bound.
    #[cold]
    fn load(&self, cuda: &Cuda) -> Result<Handle<sys::CUfunc_st>> {
        let doing = &format!("loading kernel {:?}", self.name);
        // SAFETY: the PTX and the name end with a zero byte, and each query stores its value.
        unsafe {
            let load = |module| cuda.with_room(|| sys::cuModuleLoadData(module, self.module.ptx.as_ptr().cast()));
            let module = self.module.loaded[cuda.ordinal].get_or_try_init(|| query(doing, load).map(Handle))?;
            let find = |function| cuda.with_room(|| sys::cuModuleGetFunction(function, module.0, self.name.as_ptr()));
            let function = query(doing, find)?;
            if self.roomy {
                let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                check(doing, sys::cuFuncSetAttribute(function, limit, cuda.most_shared_bytes as i32))?;
            }
            Ok(Handle(function))
        }
    }
}

/// The blocks of a launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub(crate) blocks: [usize; 3],
    /// The threads of a block, which has one dimension.
    pub(crate) threads: usize,
    /// A block's dynamic shared memory. With its static shared memory, it may be 48 KiB at most, unless the
    /// kernel is [`Kernel::roomy`].
    pub(crate) shared_bytes: usize,
}

impl Grid {
    /// A row of blocks.
    pub(crate) fn new(blocks: usize, threads: usize) -> Grid {
        Grid { blocks: [blocks, 1, 1], threads, shared_bytes: 0 }
    }

    /// A row of blocks with at least `count` threads in all.
    pub(crate) fn covering(count: usize, threads: usize) -> Grid {
        let threads = threads.min(count.max(1).next_multiple_of(WARP));
        Grid::new(count.div_ceil(threads), threads)
    }
}

impl Cuda {
    /// Queues a kernel, unless the grid is empty.
    ///
    /// # Safety
    /// `P` is laid out as the kernel's parameter struct. On this grid and with these parameters, the kernel touches
    /// only memory that is allocated now.
    pub(crate) unsafe fn launch<P>(&self, kernel: &Kernel<P>, grid: Grid, parameters: &P) -> Result {
        const BUFFER_POINTER: usize = 1;
        const BUFFER_SIZE: usize = 2;
        if grid.blocks.contains(&0) {
            return Ok(());
        }
        if grid.blocks.iter().zip(MOST_BLOCKS).any(|(&blocks, most)| blocks > most) {
            let message = format!("the arrays are too large for kernel {:?}: {:?} blocks", kernel.name, grid.blocks);
            return Err(Error::Unsupported(message));
        }
        let stream = self.bind()?;
        let function = kernel.functions[self.ordinal].get_or_try_init(|| kernel.load(self))?.0;
        let size = size_of::<P>();
        let mut extra: [*const c_void; 5] = [
            ptr::without_provenance(BUFFER_POINTER),
            ptr::from_ref(parameters).cast(),
            ptr::without_provenance(BUFFER_SIZE),
            ptr::from_ref(&size).cast(),
            ptr::null(),
        ];
        let [x, y, z] = grid.blocks.map(|blocks| blocks as u32);
        let (threads, shared, extra) = (grid.threads as u32, grid.shared_bytes as u32, extra.as_mut_ptr().cast());
        // SAFETY: the driver copies the parameters before it returns, and the caller answers for what they name.
        let launch =
            || unsafe { sys::cuLaunchKernel(function, x, y, z, threads, 1, 1, shared, stream, ptr::null_mut(), extra) };
        match self.with_room(launch) {
            sys::CUresult::CUDA_SUCCESS => Ok(()),
            status => check(&format!("launching kernel {:?} on {grid:?}", kernel.name), status),
        }
    }
}
