//! Reducing all of a few dense elements to one number. Planning loops for that would take longer than running them.

use nd4j_core::expr::Program;
use nd4j_core::{Error, Reduction, Result, View};
use smallvec::SmallVec;

use super::totals::Totals;
use crate::map::{Functions, Schedule};
use crate::tile::{Operand, Tile};

/// The most elements and instructions, which together fit in a machine's scratch memory.
const MOST_ELEMENTS: usize = 256;
const MOST_INSTRUCTIONS: usize = 12;

const MOST_INPUTS: usize = 4;

#[inline]
pub(super) fn applies(how: Reduction, program: &Program, shape: &[usize], inputs: &[&View], outputs: &[&View]) -> bool {
    let ([output], [first, others @ ..]) = (outputs, inputs) else { return false };
    // Positions count in row-major order.
    let any_order = !matches!(how, Reduction::ArgMin | Reduction::ArgMax);
    output.len() == 1
        && output.rank() <= shape.len()
        && (1..=MOST_ELEMENTS).contains(&first.len())
        && program.instructions().len() <= MOST_INSTRUCTIONS
        && inputs.len() <= MOST_INPUTS
        && first.shape().iter().eq(shape)
        && (first.is_row_major() || (any_order && first.is_column_major()))
        && others.iter().all(|other| other.steps_like(first))
}

/// For operands to which this [`applies`].
pub(super) fn run<T: Functions>(how: Reduction, program: &Program, inputs: &[&View], output: &View) -> Result {
    let tile = Tile::row(inputs[0].len());
    let mut operands: SmallVec<[Operand; MOST_INPUTS]> = SmallVec::new();
    for input in inputs {
        operands.push(Operand::input(input, 0, 1)?);
    }
    let output = [Operand::output(output, 0, 1)?];
    let mut totals = Totals::<T>::new(how, 1, 1);
    let defined = Schedule::new(program, tile.len()).with_machine::<T>(&operands, tile.len(), |machine| {
        // SAFETY: the tile is all of each input, and the machine was made for it.
        let values = unsafe {
            machine.evaluate(&[0; MOST_INPUTS], tile, None);
            machine.result(0, tile)
        };
        totals.add(0, 0..1, values, tile, true, 0);
    });
    // SAFETY: the output has one element.
    unsafe { totals.store(tile.len(), &output, &[0], Tile::row(1)) };
    if defined { Ok(()) } else { Err(Error::DivisionByZero) }
}
