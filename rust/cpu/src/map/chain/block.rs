//! Running the steps along rows, a block of vectors at a time, with the accumulator in registers.

use nd4j_core::expr::Instruction;
use pulp::{Simd, WithSimd};

use super::packed::Packed;
use super::steps::{Action, Step};
use crate::tile::{Place, Tile};

/// The vectors in a block take half of the CPU's registers: these many if it has 32, and else [`FEW_VECTORS`].
const MANY_VECTORS: usize = 16;
const FEW_VECTORS: usize = 8;

/// The room that a home needs if it is a temporary, or repeats one number.
pub(super) const BLOCK_BYTES: usize = MANY_VECTORS * 64;

/// Where a home's elements lie.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    address: usize,
    /// Masks the offset of a block in the row: it is all ones or zero.
    advance: usize,
}

impl Cursor {
    /// One block that serves for every block of the row.
    pub(super) fn resting(address: usize) -> Cursor {
        Cursor { address, advance: 0 }
    }

    /// A whole row.
    pub(super) fn streaming() -> Cursor {
        Cursor { address: 0, advance: usize::MAX }
    }
}

/// The work on one tile.
pub(super) struct Rows<'a, T> {
    steps: &'a [Step],
    instructions: &'a [Instruction],
    cursors: &'a mut [Cursor],
    places: &'a [Place],
    tile: Tile,
    element: std::marker::PhantomData<T>,
}

impl<'a, T> Rows<'a, T> {
    /// # Safety
    /// There is a cursor for each home of the steps, and the first of them go with `places`. The tile is valid at each
    /// place, whose column stride is 1 if its cursor streams, and else 0. Other cursors have [`BLOCK_BYTES`] of their
    /// own, and a constant's are filled.
    pub(super) unsafe fn new(
        steps: &'a [Step],
        instructions: &'a [Instruction],
        cursors: &'a mut [Cursor],
        places: &'a [Place],
        tile: Tile,
    ) -> Rows<'a, T> {
        Rows { steps, instructions, cursors, places, tile, element: std::marker::PhantomData }
    }
}

impl<T: Packed> WithSimd for Rows<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (lanes, columns) = (T::lanes::<S>(), self.tile.columns);
        for row in 0..self.tile.rows as isize {
            for (cursor, place) in self.cursors.iter_mut().zip(self.places) {
                let start = (place.start as *const T).wrapping_offset(row * place.row_stride);
                if place.column_stride == 0 {
                    // SAFETY: the row has its one number, and the cursor has room for a block, aligned to a line.
                    unsafe { *(cursor.address as *mut _) = [T::splat(simd, *start); MANY_VECTORS] };
                } else {
                    cursor.address = start as usize;
                }
            }
            let mut column = 0;
            // SAFETY: each block lies inside the row.
            unsafe {
                let block = lanes * if S::REGISTER_COUNT >= 32 { MANY_VECTORS } else { FEW_VECTORS };
                while column + block <= columns {
                    if S::REGISTER_COUNT >= 32 {
                        self.run::<S, MANY_VECTORS, false>(simd, column, block);
                    } else {
                        self.run::<S, FEW_VECTORS, false>(simd, column, block);
                    }
                    column += block;
                }
                while column < columns {
                    self.run::<S, FEW_VECTORS, true>(simd, column, (columns - column).min(FEW_VECTORS * lanes));
                    column += FEW_VECTORS * lanes;
                }
            }
        }
    }
}

impl<T: Packed> Rows<'_, T> {
    /// Runs every step on `count` elements from `column` on, which are a whole block unless `PARTIAL`.
    ///
    /// # Safety
    /// The cursors are at a row that has those elements.
    #[inline(always)]
    unsafe fn run<S: Simd, const VECTORS: usize, const PARTIAL: bool>(&self, simd: S, column: usize, count: usize) {
        let (zero, one, lanes) = (T::splat(simd, T::ZERO), T::splat(simd, T::ONE), T::lanes::<S>());
        let mut accumulator = [zero; VECTORS];
        for step in self.steps {
            macro_rules! cursor {
                ($which:literal) => {{
                    // SAFETY: every home has a cursor.
                    let cursor = unsafe { self.cursors.get_unchecked(step.homes[$which] as usize) };
                    (cursor.address + ((column * size_of::<T>()) & cursor.advance)) as *mut T
                }};
            }
            macro_rules! read {
                ($cursor:ident, $k:ident) => {
                    // SAFETY: no element past the block's `count` is read.
                    unsafe { read::<T, S, PARTIAL>(simd, $cursor.wrapping_add($k * lanes), $k * lanes, count) }
                };
            }
            macro_rules! each {
                (|$a:tt $(, $x:ident $(, $y:ident)?)?| $body:expr) => {{
                    $(let $x = cursor!(0); $(let $y = cursor!(1);)?)?
                    for k in 0..VECTORS {
                        let $a = accumulator[k];
                        $(let $x = read!($x, k); $(let $y = read!($y, k);)?)?
                        accumulator[k] = $body;
                    }
                }};
            }
            match step.action {
                Action::Load => each!(|_, x| x),
                Action::Store => {
                    let start = cursor!(0);
                    for (k, &vector) in accumulator.iter().enumerate() {
                        // SAFETY: only outputs and temporaries are stored to, and no element past `count`.
                        unsafe {
                            write::<T, S, PARTIAL>(simd, start.wrapping_add(k * lanes), k * lanes, count, vector)
                        };
                    }
                }
                Action::Neg => each!(|a| T::negated(simd, a)),
                Action::Abs => each!(|a| T::magnitude(simd, a)),
                Action::Sqrt => each!(|a| T::root(simd, a)),
                Action::Square => each!(|a| T::multiply(simd, a, a)),
                Action::Add => each!(|a, x| T::sum(simd, a, x)),
                Action::Sub => each!(|a, x| T::difference(simd, a, x)),
                Action::SubFrom => each!(|a, x| T::difference(simd, x, a)),
                Action::Mul => each!(|a, x| T::multiply(simd, a, x)),
                Action::Div => each!(|a, x| T::quotient(simd, a, x)),
                Action::DivInto => each!(|a, x| T::quotient(simd, x, a)),
                Action::Min => each!(|a, x| T::if_equal(simd, [a, a], [T::if_less(simd, [a, x], [a, x]), a])),
                Action::Max => each!(|a, x| T::if_equal(simd, [a, a], [T::if_less(simd, [x, a], [a, x]), a])),
                Action::Equal => each!(|a, x| T::if_equal(simd, [a, x], [one, zero])),
                Action::NotEqual => each!(|a, x| T::if_equal(simd, [a, x], [zero, one])),
                Action::Less => each!(|a, x| T::if_less(simd, [a, x], [one, zero])),
                Action::Greater => each!(|a, x| T::if_less(simd, [x, a], [one, zero])),
                Action::LessOrEqual => each!(|a, x| T::if_at_most(simd, [a, x], [one, zero])),
                Action::GreaterOrEqual => each!(|a, x| T::if_at_most(simd, [x, a], [one, zero])),
                Action::MulAdd => each!(|a, x, y| T::fused(simd, a, x, y)),
                Action::AddProduct => each!(|a, x, y| T::fused(simd, x, y, a)),
                Action::Select => each!(|a, x, y| T::if_equal(simd, [a, zero], [y, x])),
                Action::KeepIf => each!(|a, x, y| T::if_equal(simd, [x, zero], [y, a])),
                Action::KeepUnless => each!(|a, x, y| T::if_equal(simd, [x, zero], [a, y])),
                Action::Call => {
                    let instruction = &self.instructions[step.position as usize];
                    let first = accumulator;
                    let mut result = [zero; VECTORS];
                    if let Instruction::Unary(function, _) = *instruction {
                        T::unary(function, &mut bytemuck::cast_slice_mut(&mut result)[..count], leading(&first, count));
                    } else {
                        each!(|_, x| x);
                        let second = accumulator;
                        let y = if instruction.arguments().len() == 3 { cursor!(1) } else { cursor!(0) };
                        let mut third = [zero; VECTORS];
                        for (k, vector) in third.iter_mut().enumerate() {
                            *vector = read!(y, k);
                        }
                        let arguments = [leading(&first, count), leading(&second, count), leading(&third, count)];
                        call::<T>(instruction, &mut bytemuck::cast_slice_mut(&mut result)[..count], arguments);
                    }
                    accumulator = result;
                }
            }
        }
    }
}

#[inline(always)]
fn leading<T: Packed, Vector: bytemuck::Pod>(block: &[Vector], count: usize) -> &[T] {
    &bytemuck::cast_slice(block)[..count]
}

fn call<T: Packed>(instruction: &Instruction, result: &mut [T], [x, y, z]: [&[T]; 3]) {
    match *instruction {
        // Only integers can be divided by zero in error.
        Instruction::Binary(function, _) => _ = T::binary(function, result, x, y),
        Instruction::Ternary(function, _) => T::ternary(function, result, x, y, z),
        _ => unreachable!("only functions of several values come here"),
    }
}

/// The vector that starts at element `first` of a block of `count`.
///
/// # Safety
/// Those of its elements that lie inside the block can be read at `from`.
#[inline(always)]
unsafe fn read<T: Packed, S: Simd, const PARTIAL: bool>(
    simd: S,
    from: *const T,
    first: usize,
    count: usize,
) -> T::Vector<S> {
    // SAFETY: the caller answers for the lanes that each branch reads.
    unsafe {
        if !PARTIAL || first + T::lanes::<S>() <= count {
            T::load::<S>(from)
        } else if first < count {
            T::load_first(simd, from, count - first)
        } else {
            T::splat(simd, T::ONE)
        }
    }
}

/// # Safety
/// As for [`read`], but for writes.
#[inline(always)]
unsafe fn write<T: Packed, S: Simd, const PARTIAL: bool>(
    simd: S,
    to: *mut T,
    first: usize,
    count: usize,
    vector: T::Vector<S>,
) {
    // SAFETY: the caller answers for the lanes that each branch writes.
    unsafe {
        if !PARTIAL || first + T::lanes::<S>() <= count {
            T::store::<S>(to, vector);
        } else if first < count {
            T::store_first(simd, to, count - first, vector);
        }
    }
}
