//! The primitives that a device provides, and from which every op is made.

use crate::expr::Program;
use crate::fast::{NetworkPaths, SpatialPaths};
use crate::{Result, View, WindowAxis, ensure};

/// How [`Device::reduce`] folds many values into one. `Min`, `Max` and their indices let NaN win.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    /// The sum divided by the count, before it is rounded to the output's type.
    Mean,
    Product,
    Min,
    Max,
    /// The row-major position, among the reduced axes, of the first least value.
    ArgMin,
    /// The row-major position, among the reduced axes, of the first greatest value.
    ArgMax,
}

/// How [`Device::scatter`] joins the target's element (left) and an update (right).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combine {
    Assign,
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

/// What [`Device::scan`] accumulates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scanned {
    Sum,
    Product,
}

/// Whether each result of [`Device::scan`] takes in its own element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanOrder {
    Inclusive,
    Exclusive,
}

/// Memory and ten primitives on strided operands of any type.
///
/// The caller supplies outputs. A device checks shapes, types and indices, so no arguments make it touch memory
/// outside its operands. An output must not overlap an input unless the method says so; if it does, the values are
/// unspecified. Results do not depend on the number of threads.
pub trait Device: SpatialPaths + NetworkPaths + Send + Sync {
    /// A line that tells a user what computes, such as `CPU (AVX-512, 8 threads)`.
    fn describe(&self) -> String;

    /// The GPU's number, or `None` for the CPU.
    fn gpu(&self) -> Option<usize> {
        None
    }

    /// Runs `task(0)` to `task(count - 1)` on the host, in any order, on whichever threads the device has there.
    fn for_each_host_task(&self, count: usize, task: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(task);
    }

    /// The address of `bytes` new bytes with unspecified contents, aligned for any element.
    fn allocate(&self, bytes: usize) -> Result<usize>;

    /// Gives memory back.
    ///
    /// # Safety
    /// `address` came from `allocate(bytes)` on this device, and is not used again.
    unsafe fn free(&self, address: usize, bytes: usize);

    /// Copies host bytes into a row-major view, from its element `first` on. They must fit.
    fn upload_at(&self, bytes: &[u8], to: &View, first: usize) -> Result;

    /// Fills host bytes from a row-major view, from its element `first` on. It must have enough.
    fn download_at(&self, from: &View, first: usize, bytes: &mut [u8]) -> Result;

    /// Copies host bytes into a row-major view of exactly their size.
    fn upload(&self, bytes: &[u8], to: &View) -> Result {
        check_size(to, bytes.len())?;
        self.upload_at(bytes, to, 0)
    }

    /// Copies a row-major view into host bytes of exactly its size.
    fn download(&self, from: &View, bytes: &mut [u8]) -> Result {
        check_size(from, bytes.len())?;
        self.download_at(from, 0, bytes)
    }

    /// Waits until all work is done.
    fn synchronise(&self) -> Result;

    /// Broadcasts `from` to the shape of `to`, casts it and stores it. The views may coincide.
    ///
    /// Floats become integers by truncation, integers narrow by wrapping, and any non-zero value is true.
    fn copy(&self, from: &View, to: &View) -> Result;

    /// Stores result `k` of `program` in `outputs[k]`, element by element.
    ///
    /// The outputs have one shape, and the inputs are broadcast to it. An input may coincide with an output.
    fn map(&self, program: &Program, inputs: &[&View], outputs: &[&View]) -> Result;

    /// Reduces result `k` of `program` into `outputs[k]`.
    ///
    /// The inputs are broadcast to `shape`. The outputs have one shape that broadcasts to it too, and the axes along
    /// which they would repeat are the ones reduced. Floats are accumulated in DOUBLE.
    fn reduce(&self, how: Reduction, program: &Program, shape: &[usize], inputs: &[&View], outputs: &[&View])
    -> Result;

    /// `output[.., i, ..] = source[.., indices[.., i, ..], ..]`, where `i` is the index along `axis`.
    ///
    /// All three have one rank. `indices` is LONG. It, and the other axes of `source`, are broadcast to the output.
    fn gather(&self, source: &View, indices: &View, axis: usize, output: &View) -> Result;

    /// Combines `updates[.., i, ..]` into `target[.., indices[.., i, ..], ..]`, in order of `i`.
    ///
    /// All three have one rank, and `updates` has the target's type and, but for `axis`, its shape. `indices` is LONG,
    /// and is broadcast to `updates`. Nothing is written if an index is out of range.
    fn scatter(&self, how: Combine, updates: &View, indices: &View, axis: usize, target: &View) -> Result;

    /// `output = alpha · a × b + beta · output` over the last two axes. Leading axes are broadcast to the output's.
    ///
    /// All three are FLOAT or all DOUBLE. The output is not read if `beta` is zero.
    fn gemm(&self, alpha: f64, a: &View, b: &View, beta: f64, output: &View) -> Result;

    /// [`Device::gemm`] for three HALF or three BFLOAT16 operands, summed in FLOAT. This is a [fast path](crate::fast):
    /// if a device declines it, the caller widens the operands.
    fn half_gemm(&self, _alpha: f64, _a: &View, _b: &View, _beta: f64, _output: &View) -> Result<bool> {
        Ok(false)
    }

    /// Copies the windows of `input`, `[batch, channels, spatial..]`, into `columns`,
    /// `[batch, channels, taps.., positions..]`, of the same type. Padding reads as `fill`.
    fn unfold(&self, input: &View, window: &[WindowAxis], fill: f64, columns: &View) -> Result;

    /// The reverse of `unfold`: overwrites each element of `output` with the sum of its places in `columns`.
    fn fold(&self, columns: &View, window: &[WindowAxis], output: &View) -> Result;

    /// The running sum or product along `axis`. The views have one shape and type, and may coincide.
    fn scan(&self, what: Scanned, order: ScanOrder, input: &View, axis: usize, output: &View) -> Result;

    /// Sorts stably along `axis`, with NaN above all numbers, into `values` (the input's type; it may coincide with
    /// the input) and their former positions into `indices` (LONG).
    fn sort(
        &self,
        input: &View,
        axis: usize,
        descending: bool,
        values: Option<&View>,
        indices: Option<&View>,
    ) -> Result;
}

fn check_size(view: &View, bytes: usize) -> Result {
    let (dtype, shape) = (view.dtype(), view.shape());
    ensure!(view.len() * dtype.size() == bytes, "{bytes} host bytes do not match a {dtype} array of shape {shape:?}");
    Ok(())
}
