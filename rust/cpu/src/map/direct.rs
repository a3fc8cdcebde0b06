//! One cheap instruction on rows of floats, run where the operands lie.
//!
//! These are the commonest ops and are bound by memory, so the machine's copy for a result that overwrites an
//! operand, and its tile of a repeated number, would each cost them a third of their speed.

use nd4j_core::DType;
use nd4j_core::expr::{Binary, Instruction, Program, Unary};

use crate::number::Number;
use crate::pool::for_each_range;
use crate::simd::vectorised;
use crate::tile::{Place, Tile, Tiling};

/// Elements that are read before any is written, so that the loop vectorises although the output may be an input.
const LANES: usize = 16;

const TILE_ELEMENTS: usize = 8192;

/// The least number of elements that is worth a thread.
const GRAIN: usize = 16 << 10;

#[derive(Clone, Copy)]
enum Argument<T> {
    /// The position among the tiling's operands.
    Operand(usize),
    Constant(T),
}

#[derive(Clone, Copy)]
enum Function {
    Move,
    Neg,
    Abs,
    Binary(Binary),
    /// A comparison whose output is BOOL.
    Test(Binary),
}

/// Runs a program with one output if it is of this kind, and returns whether it was.
#[inline]
pub(super) fn run<T: Number>(program: &Program, tiling: &Tiling) -> bool {
    use Binary::*;
    let (instructions, operands) = (program.instructions(), tiling.operands());
    let (result, truths) = (program.results()[0], operands[0].is_stored_as(DType::Bool));
    let (function, arguments) = match (instructions[result as usize], truths) {
        (Instruction::Input(_) | Instruction::Constant(_), false) => (Function::Move, [result; 2]),
        (Instruction::Unary(Unary::Neg, [x]), false) => (Function::Neg, [x; 2]),
        (Instruction::Unary(Unary::Abs, [x]), false) => (Function::Abs, [x; 2]),
        (Instruction::Binary(function @ (Add | Sub | Mul | Div | Min | Max), arguments), false) => {
            (Function::Binary(function), arguments)
        }
        (Instruction::Binary(function @ (Equal | NotEqual | Less | LessOrEqual), arguments), _) => {
            (if truths { Function::Test(function) } else { Function::Binary(function) }, arguments)
        }
        _ => return false,
    };
    let usable = |position: usize, steps: &[isize]| {
        let operand = &operands[position];
        operand.is_stored_as(T::DTYPE) && steps.contains(&operand.at(0).column_stride)
    };
    let argument = |register: u32| match instructions[register as usize] {
        Instruction::Constant(value) => Some(Argument::Constant(T::from_scalar(value))),
        Instruction::Input(input) => Some(input as usize + 1).filter(|&at| usable(at, &[0, 1])).map(Argument::Operand),
        _ => None,
    };
    let tile = tiling.tile(TILE_ELEMENTS);
    let writable = if truths { operands[0].at(0).column_stride == 1 } else { usable(0, &[1]) };
    let suits = T::DTYPE.is_float() && writable && (tile.rows == 1 || tile.columns >= 2 * LANES);
    let (true, Some(x), Some(y)) = (suits, argument(arguments[0]), argument(arguments[1])) else { return false };
    for_each_range(tiling.count(tile), GRAIN >> tile.len().ilog2(), |numbers| {
        tiling.for_each(tile, numbers, |offsets, tile| {
            let place = |argument: &Argument<T>| match argument {
                Argument::Operand(position) => operands[*position].at(offsets[*position]),
                Argument::Constant(value) => {
                    Place { start: std::ptr::from_ref(value) as usize, row_stride: 0, column_stride: 0 }
                }
            };
            // SAFETY: the tiling yields only tiles inside the views, and gives each task different ones of the output.
            // A constant's place repeats a value that outlives the pass.
            unsafe { apply::<T>(function, [operands[0].at(offsets[0]), place(&x), place(&y)], tile) };
        });
    });
    true
}

/// # Safety
/// As for [`rows`]. The output is of bytes for a test, and else of `T`.
unsafe fn apply<T: Number>(function: Function, places: [Place; 3], tile: Tile) {
    vectorised(
        #[inline(always)]
        // SAFETY: the caller makes the same promise.
        || unsafe {
            match function {
                Function::Move => rows(places, tile, |x: T, _| x),
                Function::Neg => rows(places, tile, |x: T, _| T::from_f64(-x.to_f64())),
                Function::Abs => rows(places, tile, |x: T, _| T::from_f64(x.to_f64().abs())),
                Function::Binary(Binary::Add) => rows(places, tile, T::plus),
                Function::Binary(Binary::Sub) => rows(places, tile, T::minus),
                Function::Binary(Binary::Mul) => rows(places, tile, T::times),
                Function::Binary(Binary::Div) => rows(places, tile, T::divided),
                Function::Binary(Binary::Min) => rows(places, tile, T::least),
                Function::Binary(Binary::Max) => rows(places, tile, T::greatest),
                Function::Binary(comparison) => compare::<T, T>(comparison, places, tile, T::from_bool),
                Function::Test(comparison) => compare::<T, u8>(comparison, places, tile, u8::from),
            }
        },
    );
}

/// # Safety
/// As for [`rows`].
#[inline(always)]
unsafe fn compare<T: Number, Output: Copy>(
    comparison: Binary,
    places: [Place; 3],
    tile: Tile,
    truth: impl Fn(bool) -> Output,
) {
    // SAFETY: the caller makes the same promise.
    unsafe {
        match comparison {
            Binary::Equal => rows(places, tile, |x: T, y| truth(x == y)),
            Binary::NotEqual => rows(places, tile, |x: T, y| truth(x != y)),
            Binary::Less => rows(places, tile, |x: T, y| truth(x < y)),
            _ => rows(places, tile, |x: T, y| truth(x <= y)),
        }
    }
}

/// # Safety
/// The tile is valid at the output's place and at both inputs'. The output's column stride is 1, and theirs 0 or 1.
#[inline(always)]
unsafe fn rows<T: Number, Output: Copy>(places: [Place; 3], tile: Tile, function: impl Fn(T, T) -> Output) {
    let whole = tile.columns / LANES * LANES;
    let [x_step, y_step] = [places[1].column_stride as usize, places[2].column_stride as usize];
    for row in 0..tile.rows as isize {
        let start = |place: Place| (place.start as *mut T).wrapping_offset(row * place.row_stride);
        let output = (places[0].start as *mut Output).wrapping_offset(row * places[0].row_stride);
        let (x, y) = (start(places[1]), start(places[2]));
        // SAFETY: every access is to one of the row's columns, or to a local copy of its repeated number.
        unsafe {
            let (x_repeated, y_repeated) = ([*x; LANES], [*y; LANES]);
            let x = if x_step == 0 { x_repeated.as_ptr() } else { x };
            let y = if y_step == 0 { y_repeated.as_ptr() } else { y };
            for column in (0..whole).step_by(LANES) {
                let values = x.add(column * x_step).cast::<[T; LANES]>().read();
                let others = y.add(column * y_step).cast::<[T; LANES]>().read();
                let mut results = [function(T::ONE, T::ONE); LANES];
                for lane in 0..LANES {
                    results[lane] = function(values[lane], others[lane]);
                }
                output.add(column).cast::<[Output; LANES]>().write(results);
                // Without this barrier the compiler vectorises across turns instead, with gathers and scatters.
                std::hint::black_box(());
            }
            for column in whole..tile.columns {
                *output.add(column) = function(*x.add(column * x_step), *y.add(column * y_step));
            }
        }
    }
}
