//! The accumulator machine, and the loops for single instructions, against the machine that runs tiles.

use nd4j_core::expr::{Binary, Compute, Expr, Program, Recorder, Ternary, Unary};
use nd4j_core::{DType, Layout, View, invalid};

use crate::map::{by_instruction, direct, in_registers};
use crate::number::with_number;
use crate::samples::Sample;
use crate::tile::Tiling;

const INPUTS: usize = 3;
const OUTPUTS: usize = 2;

/// Records a program whose values are used once, twice, late or never. Zeros in the inputs breed NaN and infinities.
fn record(recorder: &Recorder, seed: u64) -> [Expr<'_>; OUTPUTS] {
    use {Binary::*, Ternary::*, Unary::*};
    let mut state = seed;
    let mut draw = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let mut values: Vec<Expr> = (0..INPUTS).map(|input| recorder.input(input)).collect();
    for _ in 0..draw(12) {
        let [x, y, z] = [(); 3].map(|()| values[if draw(2) == 0 { values.len() - 1 } else { draw(values.len()) }]);
        let binary = [Add, Sub, Mul, Div, Min, Max, Equal, NotEqual, Less, LessOrEqual, FloorMod];
        values.push(match draw(8) {
            0 => recorder.constant(draw(5) as f64 - 1.5),
            1 => x.unary([Neg, Abs, Sqrt, Tanh][draw(4)]),
            2 | 3 => x.ternary([MulAdd, Select, MulAdd, Select, Betainc][draw(5)], y, z),
            _ => x.binary(binary[draw(binary.len())], y),
        });
    }
    [values[values.len() - 1], values[draw(values.len())]]
}

/// The bits of both outputs. With `in_place`, they are the first two inputs. The first is BOOL for some shapes.
fn results(program: &Program, dtype: DType, shape: [usize; 2], in_place: bool, chained: bool) -> Vec<u64> {
    let [rows, columns] = shape;
    let layout = |strides: [usize; 2]| Layout::new(&shape, &strides.map(|stride| stride as isize), 0).unwrap();
    let third = [[0, 1], [1, 0], [0, 0], [2 * columns, 2]][rows % 4];
    let strides = [[columns, 1], [columns + 3, 1], third, [columns, 1], [3 * columns, 3]];
    let truths = (columns % 2 == 1).then_some(if in_place { 0 } else { INPUTS });
    let dtype = |seed: usize| if truths == Some(seed) { DType::Bool } else { dtype };
    let sample = |(seed, each)| Sample::new(dtype(seed), layout(each), seed as _);
    let samples: Vec<Sample> = strides.into_iter().enumerate().map(sample).collect();
    let views: Vec<&View> = samples.iter().map(|sample| &**sample).collect();
    let outputs = if in_place { 0..OUTPUTS } else { INPUTS..INPUTS + OUTPUTS };
    Tiling::with(&views[outputs.clone()], &views[..INPUTS], |tiling| {
        if chained {
            assert!(in_registers(program, tiling));
            return Ok(());
        }
        with_number!(program.compute(), T => by_instruction::<T>(program, tiling, rows * columns))
    })
    .unwrap();
    samples[outputs.clone()].iter().for_each(Sample::assert_gaps_untouched);
    samples[outputs].iter().flat_map(Sample::values).map(bits_of).collect()
}

fn bits_of(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { value.to_bits() }
}

#[test]
fn both_machines_give_the_same_bits() {
    let shapes = [[4, 131], [5, 600], [2, 2100], [3, 529], [60, 5], [61, 37], [62, 13], [63, 16]];
    for seed in 0..400 {
        let dtype = [DType::F32, DType::F64][seed / 16 % 2];
        let recorder = Recorder::new(Compute::covering([dtype]));
        let program = recorder.finish(&record(&recorder, seed as u64));
        let run = |chained| results(&program, dtype, shapes[seed % 8], seed / 8 % 2 == 0, chained);
        assert!(run(true) == run(false), "seed {seed}: {program:?}");
    }
}

#[test]
fn single_instructions_give_the_same_bits_where_the_operands_lie() {
    use Binary::*;
    let shape = [3, 37];
    let sample = |dtype, strides: [isize; 2], seed| Sample::new(dtype, Layout::new(&shape, &strides, 0).unwrap(), seed);
    for (dtype, strides) in [(DType::F32, [40, 1]), (DType::F64, [40, 1]), (DType::F32, [1, 0])] {
        let (x, y) = (sample(dtype, [37, 1], 1), sample(dtype, strides, 2));
        // Quotients of small integers bring NaN, the infinities and both zeros.
        let recorder = Recorder::new(Compute::covering([dtype]));
        let quotient = recorder.finish(&[recorder.input(0) / recorder.input(1)]);
        crate::map::map(&quotient, &[&x, &sample(dtype, [37, 1], 3)], &[&x]).unwrap();
        let binary = [Add, Sub, Mul, Div, Min, Max, Equal, NotEqual, Less, LessOrEqual];
        let cases = (0..binary.len() + 4).map(|case| (case, dtype)).chain((6..10).map(|case| (case, DType::Bool)));
        for (case, result) in cases {
            let recorder = Recorder::new(Compute::covering([dtype]));
            let (first, second) = (recorder.input(0), recorder.input(1));
            let program = recorder.finish(&[match case.checked_sub(binary.len()) {
                None => first.binary(binary[case], second),
                Some(other) => [-first, first.abs(), second, recorder.constant(1.5)][other],
            }]);
            let bits = |directly: bool| {
                let output = sample(result, [39, 1], 4);
                Tiling::with(&[&output], &[&x, &y], |tiling| {
                    with_number!(program.compute(), T => match directly {
                        true => direct::run::<T>(&program, tiling).then_some(()).ok_or_else(|| invalid!("declined")),
                        false => by_instruction::<T>(&program, tiling, output.len()),
                    })
                })
                .unwrap();
                output.assert_gaps_untouched();
                output.values().into_iter().map(bits_of).collect::<Vec<_>>()
            };
            assert_eq!(bits(true), bits(false), "{program:?} into {result}");
        }
    }
}
