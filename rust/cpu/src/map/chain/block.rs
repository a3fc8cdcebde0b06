//! Running the steps along rows, a block of vectors at a time, with the accumulator in registers.

use nd4j_core::expr::Instruction;
use pulp::{Simd, WithSimd};

use super::packed::Packed;
use super::steps::{Action, Step};
use crate::tile::{Place, Tile};

/// The vectors in a block take half of the CPU's registers: these many if it has 32, and else [`FEW_VECTORS`].
const MANY_VECTORS: usize = 16;
const FEW_VECTORS: usize = 8;

/// The room for the widest vector.
pub(super) const VECTOR_BYTES: usize = 64;

/// The room that a temporary needs.
pub(super) const BLOCK_BYTES: usize = MANY_VECTORS * VECTOR_BYTES;

/// Where a home's elements lie.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    address: usize,
    /// What each column of the row adds to the address.
    advance: u32,
    /// Whether one vector stands for all. Reading it just once makes a step several times cheaper.
    uniform: bool,
}

impl Cursor {
    /// One block that serves for every block of the row.
    pub(super) fn temporary(address: usize) -> Cursor {
        Cursor { address, advance: 0, uniform: false }
    }

    /// One vector that repeats one number.
    pub(super) fn uniform(address: usize) -> Cursor {
        Cursor { address, advance: 0, uniform: true }
    }

    /// A whole row of this type.
    pub(super) fn streaming<Element>() -> Cursor {
        Cursor { address: 0, advance: size_of::<Element>() as u32, uniform: false }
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
    /// place, whose column stride is 1 if its cursor streams, and else 0. A temporary has [`BLOCK_BYTES`] of its
    /// own. A uniform cursor has [`VECTOR_BYTES`], and a constant's are filled. Only the homes of
    /// [`Action::StoreTruth`] stream bytes, and no other step names them.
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
                if cursor.uniform {
                    let start = (place.start as *const T).wrapping_offset(row * place.row_stride);
                    // SAFETY: the row has its one number, and the cursor has room for a vector.
                    unsafe { T::store::<S>(cursor.address as *mut T, T::splat(simd, *start)) };
                } else {
                    cursor.address = place.start.wrapping_add_signed(row * place.row_stride * cursor.advance as isize);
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
                    ((cursor.address + column * cursor.advance as usize) as *mut T, cursor.uniform)
                }};
            }
            // A source is where its vectors start, and how far apart they lie. Whole blocks get code for each distance.
            macro_rules! with_source {
                ($source:ident = $which:literal, $body:expr) => {{
                    let (start, uniform) = cursor!($which);
                    if uniform && !PARTIAL {
                        let $source = (start, 0);
                        $body
                    } else {
                        let $source = (start, if uniform { 0 } else { lanes });
                        $body
                    }
                }};
            }
            macro_rules! read {
                ($source:ident, $k:ident) => {
                    // SAFETY: no element past the block's `count` is read, nor past a uniform home's one vector.
                    unsafe { read::<T, S, PARTIAL>(simd, $source.0.wrapping_add($k * $source.1), $k * lanes, count) }
                };
            }
            macro_rules! each {
                (|$a:tt| $body:expr) => {
                    each!($a; ; $body)
                };
                (|$a:tt, $x:ident| $body:expr) => {
                    with_source!($x = 0, each!($a; $x; $body))
                };
                (|$a:tt, $x:ident, $y:ident| $body:expr) => {
                    with_source!($x = 0, with_source!($y = 1, each!($a; $x, $y; $body)))
                };
                ($a:tt; $($source:ident),*; $body:expr) => {
                    for k in 0..VECTORS {
                        let $a = accumulator[k];
                        $(let $source = read!($source, k);)*
                        accumulator[k] = $body;
                    }
                };
            }
            // Against one number that is not NaN, a single comparison both picks the extreme and keeps a NaN.
            macro_rules! extreme {
                (|$a:ident, $x:ident| $bounded:expr, $general:expr) => {{
                    let (start, uniform) = cursor!(0);
                    // SAFETY: a uniform home has a vector.
                    if uniform && !PARTIAL && !unsafe { *start }.is_nan() {
                        let $x = (start, 0);
                        each!($a; $x; T::if_at_most(simd, $bounded, [$x, $a]))
                    } else {
                        let $x = (start, if uniform { 0 } else { lanes });
                        each!($a; $x; T::if_equal(simd, [$a, $a], [T::if_less(simd, $general, [$a, $x]), $a]))
                    }
                }};
            }
            match step.action {
                Action::Load => each!(|_, x| x),
                Action::Store => {
                    let (start, _) = cursor!(0);
                    for (k, &vector) in accumulator.iter().enumerate() {
                        // SAFETY: only outputs and temporaries are stored to, and no element past `count`.
                        unsafe {
                            write::<T, S, PARTIAL>(simd, start.wrapping_add(k * lanes), k * lanes, count, vector)
                        };
                    }
                }
                Action::StoreTruth => {
                    let (start, _) = cursor!(0);
                    // SAFETY: the home is a row of bytes, which has these `count`.
                    unsafe { write_truths::<T, S, VECTORS>(start.cast(), count, accumulator) };
                }
                Action::Neg => each!(|a| T::negated(simd, a)),
                Action::Abs => each!(|a| T::magnitude(simd, a)),
                Action::Sqrt => each!(|a| T::root(simd, a)),
                Action::Square => each!(|a| T::multiply(simd, a, a)),
                Action::IsNan => each!(|a| T::if_equal(simd, [a, a], [zero, one])),
                Action::Add => each!(|a, x| T::sum(simd, a, x)),
                Action::Sub => each!(|a, x| T::difference(simd, a, x)),
                Action::SubFrom => each!(|a, x| T::difference(simd, x, a)),
                Action::Mul => each!(|a, x| T::multiply(simd, a, x)),
                Action::Div => each!(|a, x| T::quotient(simd, a, x)),
                Action::DivInto => each!(|a, x| T::quotient(simd, x, a)),
                Action::Min => extreme!(|a, x| [x, a], [a, x]),
                Action::Max => extreme!(|a, x| [a, x], [x, a]),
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
                        let (start, uniform) = if instruction.arguments().len() == 3 { cursor!(1) } else { cursor!(0) };
                        let y = (start, if uniform { 0 } else { lanes });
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

/// # Safety
/// `count` bytes can be written, and the block has as many elements.
#[inline(always)]
unsafe fn write_truths<T: Packed, S: Simd, const VECTORS: usize>(
    to: *mut u8,
    count: usize,
    block: [T::Vector<S>; VECTORS],
) {
    /// This many vectors of FLOATs make one of bytes.
    const GROUP: usize = 4;
    let width = GROUP * T::lanes::<S>();
    for group in 0..VECTORS / GROUP {
        let vectors: [T::Vector<S>; GROUP] = std::array::from_fn(|k| block[group * GROUP + k]);
        let values: &[T] = bytemuck::cast_slice(&vectors);
        let mut bytes = [0; VECTOR_BYTES];
        for lane in 0..width {
            bytes[lane] = u8::from(values[lane] != T::ZERO);
        }
        let first = (group * width).min(count);
        // SAFETY: no byte past `count` is written.
        unsafe { to.add(first).copy_from_nonoverlapping(bytes.as_ptr(), width.min(count - first)) };
    }
}
