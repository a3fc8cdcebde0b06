//! Computing once, before a pass, the values that depend only on constants and on inputs of one element.

use std::slice;

use nd4j_core::expr::{Expr, Instruction, Program, Recorder, Ternary};
use nd4j_core::{Scalar, View};
use smallvec::SmallVec;

use super::Functions;
use crate::tile::{Operand, Tile, load};

/// The program with constants in place of such values, if it computes any.
pub(super) fn fold<T: Functions>(program: &Program, inputs: &[&View]) -> Option<Program> {
    let instructions = program.instructions();
    let is_scalar = |register: &u32| match instructions[*register as usize] {
        Instruction::Input(input) => inputs[input as usize].len() == 1,
        other => matches!(other, Instruction::Constant(_)),
    };
    // Whatever can be saved starts from one such instruction.
    let saves = |instruction: &Instruction| match instruction {
        Instruction::Input(_) | Instruction::Constant(_) => false,
        Instruction::Ternary(Ternary::Select, [condition, ..]) => is_scalar(condition),
        _ => instruction.arguments().iter().all(is_scalar),
    };
    if !instructions.iter().any(saves) {
        return None;
    }
    let mut known: SmallVec<[Option<T>; 32]> = SmallVec::new();
    let recorder = Recorder::new(program.compute());
    let mut values: SmallVec<[Expr; 32]> = SmallVec::new();
    for instruction in instructions {
        let value = evaluate(instruction, &known, inputs);
        let of = |register: u32| values[register as usize];
        let recorded = match (*instruction, value) {
            (Instruction::Constant(number), _) => recorder.constant(number),
            (_, Some(value)) if T::DTYPE.is_float() => recorder.constant(Scalar::Real(value.to_f64())),
            (_, Some(value)) => recorder.constant(Scalar::Integer(value.to_i64())),
            (Instruction::Ternary(Ternary::Select, [x, y, z]), None) if known[x as usize].is_some() => {
                of(if known[x as usize] == Some(T::ZERO) { z } else { y })
            }
            (other, None) => recorder.repeat(other, of),
        };
        values.push(recorded);
        known.push(value);
    }
    let results: SmallVec<[Expr; 4]> = program.results().iter().map(|&result| values[result as usize]).collect();
    Some(recorder.finish(&results).clone())
}

/// The instruction's value if it is the same everywhere. A division by zero is left for the pass to report.
fn evaluate<T: Functions>(instruction: &Instruction, known: &[Option<T>], inputs: &[&View]) -> Option<T> {
    let of = |register: u32| known[register as usize].as_ref().map(slice::from_ref);
    let mut value = [T::ZERO];
    match *instruction {
        Instruction::Constant(number) => value = [T::from_scalar(number)],
        Instruction::Input(input) => {
            let scalar = Some(inputs[input as usize]).filter(|input| input.len() == 1)?;
            // SAFETY: the view has this one element.
            unsafe { load(&Operand::input(scalar, 0, 0).ok()?, 0, Tile::row(1), &mut value) };
        }
        Instruction::Unary(function, [x]) => T::unary(function, &mut value, of(x)?),
        Instruction::Binary(function, [x, y]) => T::binary(function, &mut value, of(x)?, of(y)?).then_some(())?,
        Instruction::Ternary(function, [x, y, z]) => T::ternary(function, &mut value, of(x)?, of(y)?, of(z)?),
    }
    Some(value[0])
}

#[cfg(test)]
mod tests {
    use nd4j_core::expr::Compute;
    use nd4j_core::{DType, Layout};

    use super::*;
    use crate::samples::Sample;

    #[test]
    fn only_what_depends_on_scalars_becomes_a_constant() {
        let [x, y] = [&[5][..], &[]].map(|shape| Sample::new(DType::F64, Layout::row_major(shape).unwrap(), 1));
        let recorder = Recorder::new(Compute::F64);
        let program = recorder.finish(&[recorder.input(0) * (recorder.input(1) + 3.0).square()]);
        let folded = fold::<f64>(&program, &[&x, &y]).unwrap();
        let sum = y.values()[0] + 3.0;
        let &[.., factor, product] = folded.instructions() else { panic!("{folded:?}") };
        assert_eq!(factor, Instruction::Constant(Scalar::Real(sum * sum)));
        assert_eq!(Some(&product), program.instructions().last());
        assert!(fold::<f64>(&program, &[&x, &x]).is_none());
    }

    #[test]
    fn an_integer_division_by_zero_is_kept() {
        let recorder = Recorder::new(Compute::I64);
        let program = recorder.finish(&[recorder.constant(1) / 0]);
        assert_eq!(fold::<i64>(&program, &[]).unwrap().instructions(), program.instructions());
    }
}
