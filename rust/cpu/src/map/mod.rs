//! The `map` primitive. A program runs a tile at a time, one tight SIMD loop for each instruction, unless it is a
//! single cheap instruction ([`direct`]) or a long pass over floats ([`chain`]) or truth values ([`logic`]).
//! Before a long pass, what depends only on scalars is computed once ([`folding`]).

mod chain;
mod direct;
mod folding;
mod functions;
mod logic;
mod machine;

use std::sync::atomic::{AtomicBool, Ordering};

use nd4j_core::expr::{Compute, Program};
use nd4j_core::operands::check_outputs;
use nd4j_core::{Error, Result, View};

pub(crate) use functions::Functions;
pub(crate) use machine::{Machine, Schedule};

use crate::number::with_number;
use crate::pool::for_each_range;
use crate::tile::{Tiling, store};

pub(crate) fn map(program: &Program, inputs: &[&View], outputs: &[&View]) -> Result {
    check_outputs(program, outputs)?;
    Tiling::with(
        outputs,
        inputs,
        |tiling| with_number!(program.compute(), T => run::<T>(program, tiling, inputs, outputs)),
    )
}

fn run<T: Functions>(program: &Program, tiling: &Tiling, inputs: &[&View], outputs: &[&View]) -> Result {
    if outputs.len() == 1 && direct::run::<T>(program, tiling) {
        return Ok(());
    }
    if outputs[0].len() >= chain::LEAST_ELEMENTS {
        return run_long::<T>(program, tiling, inputs, outputs[0].len());
    }
    by_instruction::<T>(program, tiling, outputs[0].len())
}

#[inline(never)]
fn run_long<T: Functions>(program: &Program, tiling: &Tiling, inputs: &[&View], elements: usize) -> Result {
    let folded = folding::fold::<T>(program, inputs);
    if folded.as_ref().is_some_and(|folded| folded.results().len() == 1 && direct::run::<T>(folded, tiling)) {
        return Ok(());
    }
    let program = folded.as_ref().unwrap_or(program);
    if in_registers(program, tiling) { Ok(()) } else { by_instruction::<T>(program, tiling, elements) }
}

fn in_registers(program: &Program, tiling: &Tiling) -> bool {
    match program.compute() {
        Compute::F32 => chain::run::<f32>(program, tiling),
        Compute::F64 => chain::run::<f64>(program, tiling),
        Compute::I64 => logic::run(program, tiling),
        Compute::U64 => false,
    }
}

#[inline]
fn by_instruction<T: Functions>(program: &Program, tiling: &Tiling, elements: usize) -> Result {
    let schedule = Schedule::new(program, elements);
    let (outputs, inputs) = tiling.operands().split_at(program.results().len());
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
