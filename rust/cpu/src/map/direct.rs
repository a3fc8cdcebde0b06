//! One arithmetic instruction on rows of floats, run where the operands lie.
//!
//! These are the commonest ops and are bound by memory, so the machine's copy for a result that overwrites an
//! operand, and its tile of a repeated number, would each cost them a third of their speed.

use nd4j_core::expr::{Binary, Instruction, Program};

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

/// Runs a program with one output if it is of this kind, and returns whether it was.
#[inline]
pub(super) fn run<T: Number>(program: &Program, tiling: &Tiling) -> bool {
    let (instructions, operands) = (program.instructions(), tiling.operands());
    let Instruction::Binary(function, arguments) = instructions[program.results()[0] as usize] else { return false };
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
    let simple = matches!(function, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div | Binary::Max);
    let suits = simple && T::DTYPE.is_float() && usable(0, &[1]) && (tile.rows == 1 || tile.columns >= 2 * LANES);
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
/// As for [`rows`].
unsafe fn apply<T: Number>(function: Binary, places: [Place; 3], tile: Tile) {
    vectorised(
        #[inline(always)]
        // SAFETY: the caller makes the same promise.
        || unsafe {
            match function {
                Binary::Add => rows(places, tile, T::plus),
                Binary::Sub => rows(places, tile, T::minus),
                Binary::Mul => rows(places, tile, T::times),
                Binary::Div => rows(places, tile, T::divided),
                _ => rows(places, tile, T::greatest),
            }
        },
    );
}

/// # Safety
/// The tile is valid at the output's place and at both inputs'. The output's column stride is 1, and theirs 0 or 1.
#[inline(always)]
unsafe fn rows<T: Number>(places: [Place; 3], tile: Tile, function: impl Fn(T, T) -> T) {
    let whole = tile.columns / LANES * LANES;
    let [x_step, y_step] = [places[1].column_stride as usize, places[2].column_stride as usize];
    for row in 0..tile.rows as isize {
        let start = |place: Place| (place.start as *mut T).wrapping_offset(row * place.row_stride);
        let (output, x, y) = (start(places[0]), start(places[1]), start(places[2]));
        // SAFETY: every access is to one of the row's columns, or to a local copy of its repeated number.
        unsafe {
            let (x_repeated, y_repeated) = ([*x; LANES], [*y; LANES]);
            let x = if x_step == 0 { x_repeated.as_ptr() } else { x };
            let y = if y_step == 0 { y_repeated.as_ptr() } else { y };
            for column in (0..whole).step_by(LANES) {
                let mut values = x.add(column * x_step).cast::<[T; LANES]>().read();
                let others = y.add(column * y_step).cast::<[T; LANES]>().read();
                for lane in 0..LANES {
                    values[lane] = function(values[lane], others[lane]);
                }
                output.add(column).cast::<[T; LANES]>().write(values);
                // Without this barrier the compiler vectorises across turns instead, with gathers and scatters.
                std::hint::black_box(());
            }
            for column in whole..tile.columns {
                *output.add(column) = function(*x.add(column * x_step), *y.add(column * y_step));
            }
        }
    }
}
