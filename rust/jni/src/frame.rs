//! The call frame: one op call as 64-bit words in off-heap memory, written by Java's `Frame`.
//!
//! A [`Header`] comes first, then records in any order. A record's first word, its head, holds the kind in bits 0-7, a
//! data type's code in bits 8-15, flags in bits 16-31, and a count in bits 32-63. After it come:
//!
//! | Kind | Count | Words |
//! |---|---|---|
//! | input, output | rank | buffer's address, buffer's bytes, offset, shape, strides; none if shapeless |
//! | scalar (an input of rank 0) | 1 | the element, in the low bytes |
//! | ints, reals, bools, types | length | one for each argument |
//!
//! On a GPU the addresses are the GPU's, but for small inputs that are flagged as lying on the host.
//!
//! A shape query's answer follows the records: the number of outputs, then a head and the shape for each.

use std::slice;

use nd4j_core::{DType, Device, Layout, RandomState, Result, View, bail, invalid};
use nd4j_cuda::Cuda;
use nd4j_ops::{Call, Context, Op, Order, Spec};
use nd4j_tensor::Tensor;
use smallvec::SmallVec;

use crate::constants::constant;

const _: () = assert!(size_of::<usize>() == 8 && cfg!(target_endian = "little"), "words are read as they lie");

const INPUT: u8 = 0;
const OUTPUT: u8 = 1;
const SCALAR: u8 = 2;
const INTS: u8 = 3;
const REALS: u8 = 4;
const BOOLS: u8 = 5;
const TYPES: u8 = 6;

const TYPE_SHIFT: u32 = 8;
const COUNT_SHIFT: u32 = 32;
const SHAPELESS: usize = 1 << 16;
const COLUMN_MAJOR: usize = 1 << 17;
const ON_HOST: usize = 1 << 18;

const HEADER_WORDS: usize = size_of::<Header>() / size_of::<usize>();

#[repr(C)]
struct Header {
    op: &'static Op,
    /// The words that the header and the records take.
    length: usize,
    /// The words that there is room for.
    capacity: usize,
    root_state: u64,
    node_state: u64,
    /// Negative for the CPU.
    gpu: isize,
}

/// A frame, for the length of one JNI call.
pub struct Frame<'a> {
    header: &'a mut Header,
    records: &'a [usize],
    spare: &'a mut [usize],
}

/// A frame's records, sorted by kind. Usual calls fit without allocation.
#[derive(Default)]
struct Arguments {
    inputs: SmallVec<[Tensor; 6]>,
    outputs: SmallVec<[Tensor; 4]>,
    ints: SmallVec<[i64; 16]>,
    reals: SmallVec<[f64; 8]>,
    bools: SmallVec<[bool; 16]>,
    dtypes: SmallVec<[DType; 16]>,
    shapeless_inputs: SmallVec<[usize; 8]>,
}

impl Frame<'_> {
    /// The frame at `address`.
    ///
    /// # Safety
    /// A frame with a true header must lie there, and nothing else may use it while the result lives. The buffers that
    /// its records name must stay valid on the device for as long.
    #[inline]
    pub unsafe fn at(address: usize) -> Self {
        let words = address as *mut usize;
        // SAFETY: the header, the records and the rest are three separate parts of the caller's `capacity` words.
        unsafe {
            let header = &mut *words.cast::<Header>();
            let records = slice::from_raw_parts(words.add(HEADER_WORDS), header.length - HEADER_WORDS);
            let spare = slice::from_raw_parts_mut(words.add(header.length), header.capacity - header.length);
            Frame { header, records, spare }
        }
    }

    /// Runs the call, and leaves the generator's new state in the header.
    #[inline]
    pub fn execute(&mut self, context: &Context) -> Result {
        self.execute_with(context, Op::execute)
    }

    /// [`Frame::execute`], with `action` in place of the op's own work.
    #[inline]
    pub fn execute_with(&mut self, context: &Context, action: impl FnOnce(&'static Op, &Call) -> Result) -> Result {
        context.random.set(RandomState { root: self.header.root_state, node: self.header.node_state });
        self.with_call(context, action)?;
        let RandomState { root, node } = context.random.get();
        (self.header.root_state, self.header.node_state) = (root, node);
        Ok(())
    }

    /// Writes the outputs that the call needs after it, if they fit. Returns the capacity that this takes.
    pub fn describe_outputs(&mut self, context: &Context) -> Result<usize> {
        let specs = self.with_call(context, Op::output_specs)?;
        let mut answer: SmallVec<[usize; 32]> = SmallVec::new();
        answer.push(specs.len());
        for spec in &specs {
            let shape = if spec.shapeless { &[] } else { &spec.shape[..] };
            answer.push(shape.len() << COUNT_SHIFT | flags(spec) | (spec.dtype.code() as usize) << TYPE_SHIFT);
            answer.extend_from_slice(shape);
        }
        if let Some(room) = self.spare.get_mut(..answer.len()) {
            room.copy_from_slice(&answer);
        }
        Ok(self.header.length + answer.len())
    }

    #[inline]
    fn with_call<T>(&self, context: &Context, action: impl FnOnce(&'static Op, &Call) -> Result<T>) -> Result<T> {
        let op = self.header.op;
        let gpu = usize::try_from(self.header.gpu).ok().map(nd4j_cuda::device).transpose()?;
        let device: &dyn Device = if let Some(gpu) = gpu { gpu } else { nd4j_cpu::device() };
        let mut arguments = Arguments::default();
        self.decode(device, gpu, &mut arguments)
            .map_err(|cause| nd4j_core::Error::InOp { op: op.name, cause: cause.into() })?;
        let mut call = Call::new(device, context);
        call.inputs = &arguments.inputs;
        call.outputs = &arguments.outputs;
        call.ints = &arguments.ints;
        call.reals = &arguments.reals;
        call.bools = &arguments.bools;
        call.dtypes = &arguments.dtypes;
        call.shapeless_inputs = &arguments.shapeless_inputs;
        action(op, &call)
    }

    fn decode(&self, device: &'static dyn Device, gpu: Option<&'static Cuda>, arguments: &mut Arguments) -> Result {
        let mut rest = self.records;
        while let Some(&head) = rest.split_off_first() {
            let (kind, count) = (head as u8, head >> COUNT_SHIFT);
            match kind {
                INPUT | OUTPUT | SCALAR => {
                    if kind == INPUT && head & SHAPELESS != 0 {
                        arguments.shapeless_inputs.push(arguments.inputs.len());
                    }
                    let words = rest;
                    let tensor = Tensor::new(device, self.decode_view(head, &mut rest)?);
                    if kind == OUTPUT {
                        arguments.outputs.push(tensor)
                    } else {
                        arguments.inputs.push(tensor)
                    }
                    if let Some(gpu) = gpu
                        && (kind == SCALAR || head & ON_HOST != 0)
                    {
                        self.send_last_input(gpu, kind, words, &mut arguments.inputs)?;
                    }
                }
                // Most lists have an element or two, for which `extend` costs several times as much as `push`.
                INTS => take(&mut rest, count)?.iter().for_each(|&word| arguments.ints.push(word as i64)),
                REALS => take(&mut rest, count)?.iter().for_each(|&word| arguments.reals.push(bytemuck::cast(word))),
                BOOLS => take(&mut rest, count)?.iter().for_each(|&word| arguments.bools.push(word != 0)),
                TYPES => {
                    for &code in take(&mut rest, count)? {
                        arguments.dtypes.push(DType::from_code(code as i64)?);
                    }
                }
                _ => bail!("the call frame has a record of unknown kind {kind}"),
            }
        }
        Ok(())
    }

    /// Replaces an input that lies on the host by a copy on the GPU. `words` follow its record's head.
    ///
    /// It is kept out of `decode_view`, where a second way to make the view would cost the CPU a copy of each.
    #[inline(never)]
    fn send_last_input(&self, gpu: &'static Cuda, kind: u8, words: &[usize], inputs: &mut [Tensor]) -> Result {
        let input = inputs.last_mut().ok_or_else(|| invalid!("the call frame has an output on the host"))?;
        let contents = match kind {
            SCALAR => bytemuck::cast_slice(&words[..1]),
            // SAFETY: whoever made this frame vouched for its buffers.
            _ => unsafe { slice::from_raw_parts(words[0] as *const u8, words[1]) },
        };
        *input = Tensor::new(gpu, constant(gpu, contents, input)?);
        Ok(())
    }

    #[inline(always)]
    fn decode_view(&self, head: usize, rest: &mut &[usize]) -> Result<View> {
        let dtype = DType::from_code(i64::from((head >> TYPE_SHIFT) as u8))?;
        let rank = head >> COUNT_SHIFT;
        let (address, bytes, layout) = if head & SHAPELESS != 0 {
            (0, 0, Layout::row_major(&[0])?)
        } else if head as u8 == SCALAR {
            (take(rest, 1)?.as_ptr() as usize, size_of::<usize>(), Layout::new(&[], &[], 0)?)
        } else {
            let words = take(rest, 3 + 2 * rank)?;
            let (shape, strides) = words[3..].split_at(rank);
            (words[0], words[1], Layout::new(shape, bytemuck::cast_slice(strides), words[2] as isize)?)
        };
        // SAFETY: whoever made this frame vouched for its buffers, and a scalar lies in the frame itself and is an
        // input, which no op writes. The views go when `with_call` returns.
        unsafe { View::borrowed(address, bytes, dtype, layout) }
    }
}

#[inline]
fn take<'a>(rest: &mut &'a [usize], count: usize) -> Result<&'a [usize]> {
    rest.split_off(..count).ok_or_else(|| invalid!("the call frame ends inside a record"))
}

fn flags(spec: &Spec) -> usize {
    let order = if spec.order == Order::ColumnMajor { COLUMN_MAJOR } else { 0 };
    if spec.shapeless { SHAPELESS } else { order }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: usize = (DType::F32 as usize) << TYPE_SHIFT;

    /// The record of a vector that claims `length` elements of `buffer`.
    fn vector(kind: u8, buffer: &mut [f32], length: usize) -> [usize; 6] {
        [1 << COUNT_SHIFT | FLOAT | kind as usize, buffer.as_mut_ptr() as usize, size_of_val(buffer), 0, length, 1]
    }

    /// Gives `action` a frame with `spare` free words, and returns its result and those words.
    fn with_frame<T>(op: &str, records: &[usize], spare: usize, action: impl FnOnce(Frame) -> T) -> (T, Vec<usize>) {
        let length = HEADER_WORDS + records.len();
        let op = std::ptr::from_ref(nd4j_ops::named(op).unwrap()) as usize;
        let mut words = [&[op, length, length + spare, 0, 0, usize::MAX], records, &vec![0; spare]].concat();
        // SAFETY: the header is true, and each test's buffers outlive this call.
        let result = action(unsafe { Frame::at(words.as_mut_ptr() as usize) });
        (result, words.split_off(length))
    }

    fn execute(op: &str, records: &[usize]) -> Result {
        with_frame(op, records, 0, |mut frame| frame.execute(&Context::default())).0
    }

    #[test]
    fn a_scalar_rides_in_the_frame() {
        let (mut x, mut z) = ([1.0, 2.0], [0.0; 2]);
        let scalar = [1 << COUNT_SHIFT | FLOAT | SCALAR as usize, 0.5f32.to_bits() as usize];
        execute("subtract", &[&vector(OUTPUT, &mut z, 2)[..], &vector(INPUT, &mut x, 2), &scalar].concat()).unwrap();
        assert_eq!(z, [0.5, 1.5]);
    }

    #[test]
    fn a_view_beyond_its_buffer_or_a_cut_record_is_refused() {
        let mut z = [0.0; 2];
        let message = execute("rust.fill", &vector(OUTPUT, &mut z, 3)).unwrap_err().to_string();
        assert!(message.starts_with("rust.fill: ") && message.contains("outside its buffer"), "{message}");
        let message = execute("rust.fill", &vector(OUTPUT, &mut z, 2)[..5]).unwrap_err().to_string();
        assert!(message.contains("ends inside a record"), "{message}");
    }

    #[test]
    fn an_answer_is_written_only_if_it_fits() {
        let mut x = [0.0; 7];
        let input = vector(INPUT, &mut x, 7);
        let describe = |spare| {
            with_frame("identity", &input, spare, |mut frame| frame.describe_outputs(&Context::default()).unwrap())
        };
        let needed = HEADER_WORDS + input.len() + 3;
        assert_eq!(describe(2), (needed, vec![0, 0]));
        assert_eq!(describe(3), (needed, vec![1, 1 << COUNT_SHIFT | FLOAT, 7]));
    }
}
