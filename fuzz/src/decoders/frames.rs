//! Call frames, in the format that rust/jni/src/frame.rs gives.
//!
//! The library trusts a frame's header, and each buffer's address and size, which only the backend's Java writes. All
//! else comes from users' arrays, and is left to the fuzzer.

use nd4j_ops::{Context, named};

use crate::Choices;
use crate::frame::Frame;

/// They take arrays of any layout straight to the primitives.
const OPS: [&str; 10] =
    ["rust.copy", "rust.fill", "rust.sort", "add", "cast", "concat", "cumsum", "gather", "matmul", "reduce_sum"];

const BUFFER_WORDS: usize = 32;

/// A broadcast array can be far longer than its buffer. With a longer one than this, only the shapes are asked for.
const MOST_ELEMENTS: usize = 64;

const SHAPELESS: usize = 1 << 16;

/// No frame makes an op touch memory outside its buffers, which AddressSanitizer would see.
pub fn frames(bytes: &[u8]) {
    let mut choices = Choices::following(bytes);
    let op = named(choices.pick(&OPS)).expect("the op exists");
    let mut buffers = [0, 1, 2].map(|value| vec![value as u64; BUFFER_WORDS]);
    let addresses = buffers.each_mut().map(|buffer| buffer.as_mut_ptr() as usize);
    let mut writer = Writer { choices, addresses, words: Vec::new(), longest: 0 };
    (0..writer.choices.below(8)).for_each(|_| writer.record());
    let Writer { mut choices, words: mut records, longest, .. } = writer;
    if choices.one_in(8) {
        records.truncate(choices.below(records.len() + 1));
    }

    let (length, spare) = (6 + records.len(), choices.below(16));
    let header = [std::ptr::from_ref(op) as usize, length, length + spare, 0, 0, usize::MAX];
    let mut words = [&header[..], &records, &vec![0; spare]].concat();
    // SAFETY: the header is true, and each record names a part of one of the buffers, which outlive the frame.
    let mut frame = unsafe { Frame::at(words.as_mut_ptr() as usize) };
    let context = Context::default();
    let query = frame.describe_outputs(&context).map(|needed| assert!(needed > length));
    let execution = if longest <= MOST_ELEMENTS { frame.execute(&context) } else { Ok(()) };
    for error in [query, execution].into_iter().filter_map(Result::err) {
        assert!(error.to_string().starts_with(op.name), "{error}");
    }
}

struct Writer<'a> {
    choices: Choices<'a>,
    addresses: [usize; 3],
    words: Vec<usize>,
    /// The most elements in any array, were its empty axes of length 1.
    longest: usize,
}

impl Writer<'_> {
    fn record(&mut self) {
        let (kind, dtype) = (self.choices.pick(&[0, 0, 0, 1, 1, 2, 3, 4, 5, 6, 7]), self.choices.below(52));
        let count = if self.choices.one_in(32) { self.choices.below(70) } else { self.choices.below(4) };
        let head = kind | dtype << 8 | count << 32;
        match kind {
            0..=2 if self.choices.one_in(16) => self.words.push(head | SHAPELESS),
            0 | 1 => {
                let start = self.choices.pick(&[0, 0, 0, 1, 2, 4, 8, 64]);
                let address = self.choices.pick(&self.addresses) + start;
                self.words.extend([head, address, BUFFER_WORDS * size_of::<u64>() - start]);
                let numbers = self.numbers(1 + 2 * count);
                let elements = numbers[1..=count].iter().fold(1usize, |all, &length| all.saturating_mul(length.max(1)));
                self.longest = self.longest.max(elements);
                self.words.extend(numbers);
            }
            _ => {
                let numbers = self.numbers(if kind == 2 { 1 } else { count });
                self.words.extend([head].into_iter().chain(numbers));
            }
        }
    }

    /// Mostly small numbers, and else those near a power of two or its negative.
    fn numbers(&mut self, count: usize) -> Vec<usize> {
        let number = |choices: &mut Choices| match choices.below(16) {
            small @ 0..12 => small.wrapping_sub(3),
            _ => (choices.pick(&[1, usize::MAX]) << choices.below(64)).wrapping_sub(choices.below(2)),
        };
        (0..count).map(|_| number(&mut self.choices)).collect()
    }
}
