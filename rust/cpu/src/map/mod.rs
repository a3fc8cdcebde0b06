//! The `map` primitive. A program runs a tile at a time, one tight SIMD loop for each instruction.

mod functions;
mod machine;

use std::sync::atomic::{AtomicBool, Ordering};

use nd4j_core::expr::Program;
use nd4j_core::{Error, Result, View, ensure};
use smallvec::SmallVec;

pub(crate) use functions::Functions;
pub(crate) use machine::{Machine, Schedule};

use crate::number::with_number;
use crate::pool::for_each_range;
use crate::tile::{Operand, Tiling, store};

pub(crate) fn map(program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
    check_outputs(program, outputs)?;
    let mut views: SmallVec<[&View; 8]> = SmallVec::from_slice(outputs);
    views.extend_from_slice(inputs);
    let tiling = Tiling::new(&views)?;
    if outputs[0].is_empty() {
        return Ok(());
    }
    let mut operands: SmallVec<[Operand; 8]> = SmallVec::new();
    for (position, view) in views.iter().enumerate() {
        let written = position < outputs.len();
        operands.push(if written { tiling.output(position, view)? } else { tiling.input(position, view)? });
    }
    let (outputs, inputs) = operands.split_at(outputs.len());
    let schedule = Schedule::new(program, inputs.len())?;
    with_number!(program.compute(), T => run::<T>(&schedule, &tiling, inputs, outputs))
}

/// Fails unless the outputs have one shape, and there is one for each result.
#[inline]
pub(crate) fn check_outputs(program: &Program, outputs: &[&View]) -> Result {
    let results = program.results().len();
    ensure!(results > 0 && results == outputs.len(), "{results} results cannot fill {} outputs", outputs.len());
    for output in &outputs[1..] {
        let (first, shape) = (outputs[0].shape(), output.shape());
        ensure!(shape == first, "the outputs must have one shape, not {first:?} and {shape:?}");
    }
    Ok(())
}

fn run<T: Functions>(schedule: &Schedule, tiling: &Tiling, inputs: &[Operand], outputs: &[Operand]) -> Result {
    let tile = tiling.tile(schedule.capacity::<T>());
    let divided_by_zero = AtomicBool::new(false);
    for_each_range(tiling.count(tile), schedule.grain(tile.len()), |numbers| {
        let defined = schedule.with_machine::<T>(inputs, tile.len(), |machine| {
            tiling.for_each(tile, numbers, |offsets, tile| {
                let (output_offsets, input_offsets) = offsets.split_at(outputs.len());
                let target = outputs[0].in_place(T::DTYPE, output_offsets[0], tile).filter(|_| outputs.len() == 1);
                // SAFETY: the tiling yields only tiles inside the views and within the machine's capacity, and gives
                // each task different ones of the outputs.
                unsafe {
                    machine.evaluate(input_offsets, tile, target);
                    for (result, (output, &offset)) in outputs.iter().zip(output_offsets).enumerate() {
                        let values = machine.result(result, tile);
                        if Some(values.as_ptr() as usize) != target {
                            store(values, output, offset, tile);
                        }
                    }
                }
            });
        });
        if !defined {
            divided_by_zero.store(true, Ordering::Relaxed);
        }
    });
    if divided_by_zero.into_inner() { Err(Error::DivisionByZero) } else { Ok(()) }
}
