//! Long passes over dense truth values. Any formula of one or two is a table of four answers, which bytes can look up
//! without being widened to the 64 bits that the program computes in.

use nd4j_core::DType;
use nd4j_core::expr::{Instruction, Program};

use super::Functions;
use crate::number::Number;
use crate::pool::for_each_range;
use crate::simd::vectorised;
use crate::tile::{Operand, Tiling};

/// Elements that are read before any is written, so that the loop vectorises although the output may be an input.
const LANES: usize = 64;

/// The least number of elements that is worth a thread.
const GRAIN: usize = 128 << 10;

/// Runs a program on LONG if it is of this kind, and returns whether it was.
pub(super) fn run(program: &Program, tiling: &Tiling) -> bool {
    let (operands, matrix) = (tiling.operands(), tiling.matrix());
    let is_dense = |operand: &Operand| operand.in_place(DType::Bool, 0, matrix).is_some();
    let suits = program.results().len() == 1 && matches!(operands.len(), 2 | 3);
    if !suits || !tiling.is_one_matrix() || !operands.iter().all(is_dense) {
        return false;
    }
    let Some(table) = truth_table(program) else { return false };
    let places = [0, 1, operands.len() - 1].map(|position| operands[position].at(0).start);
    let whole = matrix.len() / LANES;
    for_each_range(whole, GRAIN / LANES, |vectors| {
        vectorised(
            #[inline(always)]
            move || {
                for vector in vectors {
                    // SAFETY: the operands are dense, and each task has its own part of the output.
                    unsafe { look_up::<LANES>(table, places, vector * LANES) };
                    // Without this barrier the compiler vectorises across turns instead, with gathers and scatters.
                    std::hint::black_box(());
                }
            },
        );
    });
    for position in whole * LANES..matrix.len() {
        // SAFETY: the operands are dense.
        unsafe { look_up::<1>(table, places, position) };
    }
    true
}

/// The answers for (false, false), (false, true), (true, false) and (true, true), unless one divides by zero.
fn truth_table(program: &Program) -> Option<[u8; 4]> {
    let mut values: Vec<[i64; 4]> = Vec::with_capacity(program.instructions().len());
    for instruction in program.instructions() {
        let (mut result, of) = ([0; 4], |register: u32| &values[register as usize]);
        match *instruction {
            Instruction::Input(0) => result = [0, 0, 1, 1],
            Instruction::Input(_) => result = [0, 1, 0, 1],
            Instruction::Constant(value) => result = [i64::from_scalar(value); 4],
            Instruction::Unary(function, [x]) => i64::unary(function, &mut result, of(x)),
            Instruction::Binary(function, [x, y]) => i64::binary(function, &mut result, of(x), of(y)).then_some(())?,
            Instruction::Ternary(function, [x, y, z]) => i64::ternary(function, &mut result, of(x), of(y), of(z)),
        }
        values.push(result);
    }
    Some(values[program.results()[0] as usize].map(|answer| u8::from(answer != 0)))
}

/// # Safety
/// `N` bytes from `position` on are valid at the output's address and at both inputs'.
#[inline(always)]
unsafe fn look_up<const N: usize>(table: [u8; 4], [output, x, y]: [usize; 3], position: usize) {
    let at = |address: usize| (address + position) as *mut [u8; N];
    // SAFETY: the caller answers for the bytes.
    let (mut values, others) = unsafe { (at(x).read(), at(y).read()) };
    let [neither, second, first, both] = table;
    for lane in 0..N {
        // Masks, since the compiler would turn a choice among the four back into a load from the table.
        let (x, y) = (u8::from(values[lane] != 0), u8::from(others[lane] != 0));
        let (not_x, not_y) = (x ^ 1, y ^ 1);
        values[lane] = not_x & (not_y & neither | y & second) | x & (not_y & first | y & both);
    }
    // SAFETY: as above.
    unsafe { at(output).write(values) };
}
