//! Running a program on one tile, with its intermediate values in the first-level cache.

use std::mem::MaybeUninit;
use std::slice;

use nd4j_core::expr::{Binary, Instruction, Program, Ternary, Unary};
use smallvec::SmallVec;

use super::Functions;
use crate::tile::{MOST_ELEMENTS, Operand, Tile, load};

/// Bytes for all of a program's values together. Programs with hundreds of inputs take more, from the heap.
const SCRATCH_BYTES: usize = 24 << 10;

/// The least work, in additions, that is worth a thread.
const GRAIN: usize = 48 << 10;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "only gives the size")] MaybeUninit<[u8; 64]>);

/// A program, with a slot of scratch memory assigned to each of its values.
pub(crate) struct Schedule<'a> {
    program: &'a Program,
    /// Empty if each value has the slot of its own number.
    slots: SmallVec<[u32; 24]>,
    slot_count: usize,
    cost: usize,
}

impl<'a> Schedule<'a> {
    /// The schedule for a pass over `elements` elements.
    #[inline(always)]
    pub(crate) fn new(program: &'a Program, elements: usize) -> Schedule<'a> {
        let instructions = program.instructions();
        let mut schedule =
            Schedule { program, slots: SmallVec::new(), slot_count: instructions.len(), cost: cost(program) };
        // Sharing slots buys larger tiles, which a pass that fits one tile has no use for.
        if instructions.len() > 4 && elements > schedule.capacity::<f64>() {
            schedule.share_slots();
        }
        schedule
    }

    /// Lets a value take the slot of one that is no longer needed. Constants keep theirs, to be filled only once.
    fn share_slots(&mut self) {
        let instructions = self.program.instructions();
        let mut last_use: SmallVec<[usize; 32]> = SmallVec::from_elem(usize::MAX, instructions.len());
        for (position, instruction) in instructions.iter().enumerate() {
            instruction.arguments().iter().for_each(|&argument| last_use[argument as usize] = position);
        }
        self.program.results().iter().for_each(|&result| last_use[result as usize] = usize::MAX);
        let is_constant = |position: usize| matches!(instructions[position], Instruction::Constant(_));
        let mut free: SmallVec<[u32; 16]> = SmallVec::new();
        self.slot_count = 0;
        for (position, instruction) in instructions.iter().enumerate() {
            let reused = if is_constant(position) { None } else { free.pop() };
            self.slots.push(reused.unwrap_or(self.slot_count as u32));
            self.slot_count += usize::from(reused.is_none());
            // Freed only now, so that no instruction writes the slot that it reads.
            for argument in instruction.arguments().iter().map(|&argument| argument as usize) {
                if last_use[argument] == position && !is_constant(argument) {
                    last_use[argument] = usize::MAX;
                    free.push(self.slots[argument]);
                }
            }
        }
    }

    /// The most elements in a tile: a power of two.
    #[inline]
    pub(crate) fn capacity<T>(&self) -> usize {
        1 << ((SCRATCH_BYTES / size_of::<T>()) as u32 / self.slot_count as u32).clamp(64, MOST_ELEMENTS as u32).ilog2()
    }

    /// The least number of pieces of `elements` elements that is worth a thread.
    #[inline]
    pub(crate) fn grain(&self, elements: usize) -> usize {
        grain(self.cost, elements)
    }

    /// Gives `work` a machine for tiles of up to `capacity` elements. Returns false if it divided an integer by zero.
    #[inline]
    pub(crate) fn with_machine<T: Functions>(
        &self,
        inputs: &[Operand],
        capacity: usize,
        work: impl FnOnce(&mut Machine<T>),
    ) -> bool {
        let slot_bytes = (capacity * size_of::<T>()).next_multiple_of(size_of::<CacheLine>());
        with_scratch(slot_bytes * self.slot_count, |scratch| {
            let mut machine =
                Machine { schedule: self, inputs, scratch, slot_bytes, values: SmallVec::new(), defined: true };
            for (position, instruction) in self.program.instructions().iter().enumerate() {
                let slot = machine.slot(position);
                if let Instruction::Constant(value) = *instruction {
                    // SAFETY: each slot has room for `capacity` elements, and nothing else refers to it.
                    T::fill(unsafe { slice::from_raw_parts_mut(slot, capacity) }, T::from_scalar(value));
                }
                machine.values.push(slot);
            }
            work(&mut machine);
            machine.defined
        })
    }
}

/// Lends `work` the address of `bytes` uninitialised bytes that start a cache line.
#[inline(always)]
pub(super) fn with_scratch<R>(bytes: usize, work: impl FnOnce(usize) -> R) -> R {
    let mut stack = [CacheLine(MaybeUninit::uninit()); SCRATCH_BYTES / size_of::<CacheLine>()];
    let mut heap = Vec::<CacheLine>::new();
    let scratch = if bytes <= SCRATCH_BYTES {
        stack.as_mut_ptr()
    } else {
        heap.reserve(bytes.div_ceil(size_of::<CacheLine>()));
        heap.as_mut_ptr()
    };
    work(scratch as usize)
}

/// The least number of pieces of `elements` elements, each of this [`cost`], that is worth a thread.
#[inline]
pub(super) fn grain(cost: usize, elements: usize) -> usize {
    GRAIN >> (cost * elements.max(1)).ilog2()
}

/// Roughly how many additions one element of a program takes as long as.
#[inline]
pub(super) fn cost(program: &Program) -> usize {
    1 + program.instructions().iter().map(instruction_cost).sum::<usize>()
}

#[inline]
fn instruction_cost(instruction: &Instruction) -> usize {
    use {Binary::*, Unary::*};
    match instruction {
        Instruction::Constant(_) => 0,
        Instruction::Unary(Neg | Abs | Sign | Floor | Ceil | Trunc | Round | Rint | Sqrt, _) => 1,
        Instruction::Unary(Exp | Expm1 | Log | Log1p | Sigmoid | Tanh | Erf | Sin | Cos, _) => 4,
        Instruction::Unary(..) | Instruction::Binary(Rem | FloorMod | Pow | Atan2, _) => 60,
        Instruction::Binary(Igamma | Igammac | Zeta, _) | Instruction::Ternary(Ternary::Betainc, _) => 1000,
        _ => 1,
    }
}

/// One thread's state for running a program.
pub(crate) struct Machine<'a, T> {
    schedule: &'a Schedule<'a>,
    inputs: &'a [Operand<'a>],
    scratch: usize,
    slot_bytes: usize,
    /// Where each instruction's values are: in its slot, or in an operand.
    values: SmallVec<[*const T; 32]>,
    defined: bool,
}

impl<T: Functions> Machine<'_, T> {
    #[inline(always)]
    fn slot(&self, position: usize) -> *mut T {
        let slot = self.schedule.slots.get(position).map_or(position, |&slot| slot as usize);
        (self.scratch + slot * self.slot_bytes) as *mut T
    }

    /// Runs the program on the inputs' tiles at `offsets`. The only result may be computed straight into `target`.
    ///
    /// # Safety
    /// The tiles lie inside the inputs, and within the machine's capacity. `target` has room for the tile.
    pub(crate) unsafe fn evaluate(&mut self, offsets: &[isize], tile: Tile, target: Option<usize>) {
        let program = self.schedule.program;
        let (length, results) = (tile.len(), program.results());
        let last = program.instructions().len() - 1;
        let overlaps = |first: usize, second: usize| first.abs_diff(second) < length * size_of::<T>();
        for (position, instruction) in program.instructions().iter().enumerate() {
            let target = target.filter(|&target| {
                let reads = |&argument: &u32| overlaps(self.values[argument as usize] as usize, target);
                position == last && results == [last as u32] && !instruction.arguments().iter().any(reads)
            });
            let place = match *instruction {
                Instruction::Constant(_) => continue,
                Instruction::Input(input) => {
                    let (operand, offset) = (&self.inputs[input as usize], offsets[input as usize]);
                    // An input that is itself a result is copied, since storing another result may overwrite it.
                    let exposed = results.len() > 1 && results.contains(&(position as u32));
                    if let Some(address) = operand.in_place(T::DTYPE, offset, tile).filter(|_| !exposed) {
                        self.values[position] = address as *const T;
                        continue;
                    }
                    self.slot(position)
                }
                _ => target.map_or(self.slot(position), |target| target as *mut T),
            };
            // SAFETY: earlier values are `length` elements each. `place` is as long, and lies apart from this
            // instruction's arguments: slots by the schedule, and the target by the test above.
            unsafe {
                let output = slice::from_raw_parts_mut(place, length);
                let read = |argument: u32| slice::from_raw_parts(self.values[argument as usize], length);
                match *instruction {
                    Instruction::Input(input) => {
                        load(&self.inputs[input as usize], offsets[input as usize], tile, output)
                    }
                    Instruction::Unary(function, [x]) => T::unary(function, output, read(x)),
                    Instruction::Binary(function, [x, y]) => {
                        self.defined &= T::binary(function, output, read(x), read(y))
                    }
                    Instruction::Ternary(function, [x, y, z]) => {
                        T::ternary(function, output, read(x), read(y), read(z))
                    }
                    Instruction::Constant(_) => {}
                }
            }
            self.values[position] = place;
        }
    }

    /// The values of result number `result`.
    ///
    /// # Safety
    /// `tile` is the one last evaluated.
    #[inline]
    pub(crate) unsafe fn result(&self, result: usize, tile: Tile) -> &[T] {
        // SAFETY: `evaluate` left `tile.len()` values there.
        unsafe { slice::from_raw_parts(self.values[self.schedule.program.results()[result] as usize], tile.len()) }
    }
}
