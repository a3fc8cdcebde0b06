//! Finding an integer division by zero before anything is written. A device finds it too, but only as it goes.

use nd4j_core::expr::{Binary, Compute, Instruction, Program, Recorder, Register};
use nd4j_core::{DType, Device, Dims, Error, Reduction, Result, Scalar, View, broadcast_shapes};

use crate::Tensor;

/// Fails if `program` would divide an integer by zero at any element of `inputs`.
#[inline]
pub(crate) fn check_divisors(device: &'static dyn Device, program: &Program, inputs: &[&View]) -> Result {
    if matches!(program.compute(), Compute::F32 | Compute::F64) {
        return Ok(());
    }
    for instruction in program.instructions() {
        if let Instruction::Binary(Binary::Div | Binary::Rem | Binary::FloorDiv | Binary::FloorMod, [_, divisor]) =
            *instruction
            && is_ever_zero(device, program, divisor, inputs)?
        {
            return Err(Error::DivisionByZero);
        }
    }
    Ok(())
}

fn is_ever_zero(device: &'static dyn Device, program: &Program, value: Register, inputs: &[&View]) -> Result<bool> {
    if inputs.iter().any(|input| input.is_empty()) {
        return Ok(false);
    }
    match program.instructions()[value as usize] {
        Instruction::Constant(Scalar::Integer(integer)) => return Ok(integer == 0),
        Instruction::Constant(Scalar::Real(real)) => return Ok(real as i64 == 0),
        Instruction::Input(input) if inputs[input as usize].len() == 1 => {
            return Ok(Tensor::new(device, inputs[input as usize].clone()).item::<i64>("the divisor")? == 0);
        }
        _ => {}
    }
    let (recorder, mut needed) = (Recorder::new(program.compute()), Vec::new());
    let divisor = recorder.replay(program, &[value], &mut |input| {
        needed.push(inputs[input]);
        recorder.input(needed.len() - 1)
    });
    let is_zero = divisor[0].eq(0i64);
    let shape = needed.iter().try_fold(Dims::new(), |shape, input| broadcast_shapes(&shape, input.shape()))?;
    let found = Tensor::uninitialised(device, DType::I64, &[])?;
    device.reduce(Reduction::Max, &recorder.finish(&[is_zero]), &shape, &needed, &[&found])?;
    Ok(found.item::<i64>("the answer")? != 0)
}
