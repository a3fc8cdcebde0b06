//! Changes to a call: gentle ones, which tend to keep it valid, and harsh ones, which tend not to.

use nd4j_core::{DType, Scalar, element_count};

use super::array::{Array, all_types, real};
use super::case::Case;
use crate::Choices;

/// No operand has more elements.
pub(super) const MOST_ELEMENTS: usize = 1 << 16;

/// Round the widths of vectors and tiles.
const LENGTHS: [usize; 16] = [0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 16, 17, 33];
/// Enough for several tiles and, with the other axes, several threads.
const LONG_LENGTHS: [usize; 3] = [65, 257, 1031];

const FLOAT_TYPES: [DType; 5] = [DType::F16, DType::BF16, DType::F32, DType::F32, DType::F64];

const EXTREME_INTEGERS: [i64; 13] = [
    -129,
    255,
    1 << 24,
    i32::MAX as i64,
    i32::MIN as i64,
    1 << 31,
    1 << 32,
    1 << 40,
    -(1 << 40),
    1 << 62,
    i64::MAX,
    i64::MIN,
    i64::MIN + 1,
];
const REALS: [f64; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    2.0,
    100.0,
    1e-40,
    3e9,
    1e19,
    -1e19,
    1e38,
    1e300,
    f64::INFINITY,
    -f64::INFINITY,
    f64::NAN,
];

type Mutation = fn(&mut Case, &mut Choices);

const GENTLE: [Mutation; 8] =
    [resize, resize, resize, retype_floats, retype_floats, retype_alike, reshape_all, flip_bool];

const HARSH: [Mutation; 12] = [
    |case, choices| change_array(case, choices, change_type),
    |case, choices| change_array(case, choices, change_shape),
    |case, choices| change_array(case, choices, change_shape),
    |case, choices| change_array(case, choices, change_values),
    |case, choices| change_array(case, choices, change_values),
    change_inputs,
    change_int,
    change_int,
    change_int,
    |case, choices| change_list(&mut case.ints, integer(choices), choices),
    |case, choices| change_list(&mut case.reals, choices.pick(&REALS), choices),
    |case, choices| change_list(&mut case.dtypes, choices.pick(&all_types()), choices),
];

pub(super) fn mutate(case: &mut Case, choices: &mut Choices) {
    let (gentle, harsh) = (choices.pick(&[0, 1, 1, 2, 3]), choices.pick(&[0, 0, 1, 1, 1, 2, 3]));
    for mutations in [vec![&GENTLE[..]; gentle], vec![&HARSH[..]; harsh]].concat() {
        let mut mutant = case.clone();
        choices.pick(mutations)(&mut mutant, choices);
        if mutant.arrays().all(can_be_made) {
            *case = mutant;
        }
    }
}

/// Gives one of the outputs another type or shape, or leaves it out.
pub(super) fn spoil_outputs(outputs: &mut Vec<Array>, choices: &mut Choices) {
    if choices.one_in(5) {
        outputs.pop();
    } else if let Some(output) = choices.among(outputs) {
        let mut spoilt = output.clone();
        choices.pick(&[change_type as fn(&mut Array, &mut Choices), change_shape])(&mut spoilt, choices);
        if can_be_made(&spoilt) {
            *output = spoilt;
        }
    }
}

fn can_be_made(array: &Array) -> bool {
    element_count(&array.shape).is_ok_and(|count| count <= MOST_ELEMENTS)
}

fn integer(choices: &mut Choices) -> i64 {
    if choices.one_in(3) { choices.pick(&EXTREME_INTEGERS) } else { choices.below(11) as i64 - 4 }
}

/// Replaces one length by another on every axis that has it, and perhaps in the integer arguments too.
fn resize(case: &mut Case, choices: &mut Choices) {
    let mut lengths: Vec<usize> = case.arrays().flat_map(|array| array.shape.clone()).collect();
    let Some(&mut old) = choices.among(&mut lengths) else { return };
    let new = if choices.one_in(40) { choices.pick(&LONG_LENGTHS) } else { choices.pick(&LENGTHS) };
    for array in case.arrays_mut().filter(|array| !array.shapeless) {
        array.shape.iter_mut().filter(|length| **length == old).for_each(|length| *length = new);
    }
    if choices.one_in(3) {
        case.ints.iter_mut().filter(|int| **int == old as i64).for_each(|int| *int = new as i64);
    }
}

fn retype_floats(case: &mut Case, choices: &mut Choices) {
    let dtype = choices.pick(&FLOAT_TYPES);
    case.arrays_mut().filter(|array| array.dtype.is_float()).for_each(|array| array.dtype = dtype);
}

/// Replaces one type by any other in every array that has it.
fn retype_alike(case: &mut Case, choices: &mut Choices) {
    let mut dtypes: Vec<DType> = case.arrays().map(|array| array.dtype).collect();
    let Some(&mut old) = choices.among(&mut dtypes) else { return };
    let new = choices.pick(&all_types());
    case.arrays_mut().filter(|array| array.dtype == old).for_each(|array| array.dtype = new);
}

/// Gives the arrays of the highest rank a first axis more or less.
fn reshape_all(case: &mut Case, choices: &mut Choices) {
    let rank = case.arrays().map(|array| array.shape.len()).max().unwrap_or(0);
    let (grows, length) = (rank == 0 || choices.one_in(2), choices.below(4));
    for array in case.arrays_mut().filter(|array| array.shape.len() == rank) {
        array.set_shape(if grows { [&[length], &array.shape[..]].concat() } else { array.shape[1..].to_vec() });
    }
}

fn flip_bool(case: &mut Case, choices: &mut Choices) {
    let position = choices.below(case.bools.len() + 2);
    case.bools.resize(case.bools.len().max(position + 1), false);
    case.bools[position] ^= true;
}

fn change_array(case: &mut Case, choices: &mut Choices, change: fn(&mut Array, &mut Choices)) {
    if let Some(array) = choices.among(&mut case.arrays_mut().collect::<Vec<_>>()) {
        change(array, choices);
    }
}

fn change_type(array: &mut Array, choices: &mut Choices) {
    array.dtype = choices.pick(&all_types());
}

fn change_shape(array: &mut Array, choices: &mut Choices) {
    let mut shape = array.shape.clone();
    match choices.below(12) {
        0 => shape.clear(),
        1 => shape = vec![array.len()],
        2 => shape.reverse(),
        3 => shape.resize(choices.pick(&[7, 9, 32, 64]), 1),
        4 => {
            (array.shape, array.shapeless) = (vec![0], true);
            return;
        }
        5 => {
            // Only an empty array can have so long an axis.
            change_list(&mut shape, 1 << choices.pick(&[31, 40]), choices);
            change_list(&mut shape, 0, choices);
        }
        _ => change_list(&mut shape, choices.pick(&LENGTHS), choices),
    }
    array.set_shape(shape);
}

fn change_values(array: &mut Array, choices: &mut Choices) {
    let value: Scalar = if array.dtype.is_float() { choices.pick(&REALS).into() } else { integer(choices).into() };
    match choices.below(8) {
        0 | 1 => array.values = vec![value],
        2 => array.values.reverse(),
        3 => array.values.iter_mut().for_each(|value| *value = (-real(*value)).into()),
        _ => *choices.among(&mut array.values).expect("an array has values") = value,
    }
}

fn change_inputs(case: &mut Case, choices: &mut Choices) {
    let extra = match choices.among(&mut case.inputs) {
        Some(input) if choices.one_in(2) => input.clone(),
        _ => Array::filled(choices.pick(&[DType::I64, DType::F32]), &vec![1; choices.below(2)], integer(choices)),
    };
    change_list(&mut case.inputs, extra, choices);
    case.updated = case.updated.min(case.inputs.len());
}

/// Sets one integer argument or a few neighbours, such as the height and width of a kernel.
fn change_int(case: &mut Case, choices: &mut Choices) {
    let (value, first) = (integer(choices), choices.below(case.ints.len().max(1)));
    case.ints.resize(case.ints.len().max(1), 0);
    case.ints.iter_mut().skip(first).take(choices.pick(&[1, 1, 1, 2, 3])).for_each(|int| *int = value);
}

/// Adds `item`, or puts it in the place of another, or drops one.
fn change_list<T>(list: &mut Vec<T>, item: T, choices: &mut Choices) {
    let position = choices.below(list.len() + 1);
    match choices.below(6) {
        _ if position == list.len() => list.push(item),
        0 => list.insert(position, item),
        1 => drop(list.remove(position)),
        _ => list[position] = item,
    }
}
