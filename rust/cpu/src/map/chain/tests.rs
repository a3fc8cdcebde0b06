//! The accumulator machine against the machine that runs one instruction at a time.

use nd4j_core::expr::{Binary, Compute, Expr, Program, Recorder, Ternary, Unary};
use nd4j_core::{DType, Layout, View};

use crate::map::{by_instruction, in_registers};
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

/// The bits of both outputs. With `in_place`, they are the first two inputs.
fn results(program: &Program, dtype: DType, shape: [usize; 2], in_place: bool, chained: bool) -> Vec<u64> {
    let [rows, columns] = shape;
    let layout = |strides: [usize; 2]| Layout::new(&shape, &strides.map(|stride| stride as isize), 0).unwrap();
    let third = [[0, 1], [1, 0], [0, 0], [2 * columns, 2]][rows % 4];
    let strides = [[columns, 1], [columns + 3, 1], third, [columns, 1], [3 * columns, 3]];
    let samples: Vec<Sample> = (0..).zip(strides).map(|(seed, each)| Sample::new(dtype, layout(each), seed)).collect();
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
    let bits = |value: f64| if value.is_nan() { u64::MAX } else { value.to_bits() };
    samples[outputs].iter().flat_map(Sample::values).map(bits).collect()
}

#[test]
fn both_machines_give_the_same_bits() {
    let shapes = [[4, 131], [5, 200], [2, 2100], [3, 129], [60, 5], [61, 37], [62, 3], [63, 16]];
    for seed in 0..400 {
        let dtype = [DType::F32, DType::F64][seed / 16 % 2];
        let recorder = Recorder::new(Compute::covering([dtype]));
        let program = recorder.finish(&record(&recorder, seed as u64));
        let run = |chained| results(&program, dtype, shapes[seed % 8], seed / 8 % 2 == 0, chained);
        assert!(run(true) == run(false), "seed {seed}: {program:?}");
    }
}
